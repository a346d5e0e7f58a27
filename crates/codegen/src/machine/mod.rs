//! The machine IR: hardware operations on virtual registers, for any SIMD width.
//!
//! There are two kinds of register, with different rules.
//!
//! - A [`Varying`] holds one dword for each lane; narrower values sit in its low bytes, under junk. Every write is
//!   masked and every varying has the same layout, so a lane only ever touches its own dwords. Liveness can therefore
//!   follow the paths that lanes take. Varyings are in SSA form until they are assigned.
//! - A [`Uniform`] holds bytes for the whole thread and is written whatever the mask. It must survive along the path
//!   that the hardware takes, which is the order of the blocks. A uniform may be written in parts.
//!
//! Flags never live past the end of a block.

mod instruction;
mod messages;
mod op;
mod operand;

use smallvec::SmallVec;
use xebec_ir::{Axis, FunctionId, Id, Position, Table, define_id};

pub use self::instruction::{Flag, Instruction, Lanes, Predicate, Test};
pub use self::messages::{Access, ImageMessage, Space};
pub use self::op::{Op, Packing, Step};
pub use self::operand::{Bits, Operand, Place};
use crate::Needs;
use crate::calls::Registers;

define_id! {
    /// A virtual register with a dword for each lane.
    #[repr(Rust, packed(2))]
    pub struct Varying;
}

define_id! {
    /// A virtual register that all lanes share.
    #[repr(Rust, packed(2))]
    pub struct Uniform;
}

define_id! {
    /// A basic block. Ids are in layout order.
    pub struct Block;
}

/// A kernel, or a function that one calls.
#[derive(Debug, Default)]
pub struct Function {
    pub blocks: Table<Block, BlockData>,
    pub varying_count: usize,
    pub uniforms: Table<Uniform, Shape>,
    /// Bytes of scratch memory that it uses so far. In a group with calls they count from the start of its frame.
    pub scratch_bytes: u32,
    pub calls: Vec<Call>,
    /// Set by assignment if there are calls: the slots in use where each block starts, and where it ends.
    pub occupied: Table<Block, [Slots; 2]>,
    /// Whether it may have a matrix product.
    pub has_matrices: bool,
    /// Set by cleaning: whether any operand is a float.
    pub has_floats: bool,
    /// Set by cleaning: those that show in its instructions.
    pub needs: Needs,
}

/// A set of slots, which has room for all those of the usual register file.
pub type Slots = u128;

/// What a [`Step::Call`] goes to, and what it must save.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub callee: Callee,
    /// The registers that the callee may change.
    pub clobbers: Registers,
    /// Set by assignment: the registers of the uniforms that outlive the call, before the window moves them.
    pub live_uniforms: Registers,
    /// Set by assignment: the slots that outlive it, in the lanes that make it.
    pub live_slots: Slots,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    /// With the register for its return address.
    Subroutine(FunctionId, u8),
    Stack(FunctionId),
    /// The address is the call's source.
    Pointer,
}

impl Function {
    pub fn new_varying(&mut self) -> Operand {
        self.varying_count += 1;
        Operand::at(Place::Varying(Varying::new(self.varying_count - 1)))
    }

    pub fn new_uniform(&mut self, shape: Shape) -> Operand {
        let uniform = self.uniforms.push(shape);
        Operand::at(if shape.has_words() { Place::Words(uniform) } else { Place::Uniform(uniform) })
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.values().flat_map(|block| &block.instructions)
    }

    /// The accesses to memory and images, the operations on qwords and the matrix products: what needs room beside the slots.
    pub fn messages(&self) -> Vec<&Instruction> {
        let mut messages = Vec::new();
        let is_message = |instruction: &&Instruction| {
            matches!(
                instruction.op,
                Op::Access(_) | Op::Image(..) | Op::Wide(_) | Op::Join | Op::Tile(_) | Op::MatrixProduct(_)
            )
        };
        self.instructions().filter(is_message).for_each(|message| messages.push(message));
        messages
    }

    /// The phis of `to`, each with what it receives along the edge from `from`.
    pub fn phi_copies(&self, from: Block, to: Block) -> impl Iterator<Item = (Operand, Operand)> {
        let target = &self.blocks[to];
        let edge = if target.phis.is_empty() { None } else { target.predecessors.iter().position(|&p| p == from) };
        target.phis.iter().filter_map(move |phi| Some((phi.result, phi.sources[edge?]?)))
    }
}

/// The room that a [`Uniform`] needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// One dword, anywhere.
    Dword,
    /// So many whole registers, as messages need.
    Registers(u8),
    /// A word for each lane, in whole registers.
    Words,
    /// A qword for each lane, in whole registers. It is written under the mask, and read only in the same block.
    Qwords,
    /// r0, as the thread receives it.
    Header,
    /// The local ids along one axis, a word for each lane, where the thread receives them.
    LocalIds(Axis),
    /// This register of the cross-thread payload, where the thread receives it; or a subroutine's return address.
    Inline(u8),
}

impl Shape {
    fn has_words(self) -> bool {
        matches!(self, Self::Words | Self::LocalIds(_))
    }

    /// Whether the thread starts with it in a given register.
    pub fn is_received(self) -> bool {
        matches!(self, Self::Header | Self::LocalIds(_) | Self::Inline(_))
    }
}

#[derive(Debug, Default)]
pub struct BlockData {
    pub predecessors: SmallVec<[Block; 2]>,
    pub phis: Vec<Phi>,
    pub instructions: Vec<Instruction>,
    pub exit: Exit,
    pub position: Position,
    /// If this is a loop's header, the loop's last block, which has the only edge back.
    pub latch: Option<Block>,
    /// Whether it is in a loop, or a branch can pass it by.
    pub is_conditional: bool,
    /// What assignment adds on the edge to each of [`Exit::successors`].
    pub edge_moves: [Box<[Instruction]>; 2],
}

impl BlockData {
    /// Takes the instructions out of `code`. A short block gets a list of its own size, and leaves `code` its room.
    pub fn set_instructions(&mut self, code: &mut Vec<Instruction>) {
        /// The most instructions that are worth a copy to save memory.
        const SHORT: usize = 64;
        self.instructions = if code.len() <= SHORT { code.split_off(0) } else { std::mem::take(code) };
    }

    /// Adds an instruction at the end. Most blocks gain only a few, so their room does not double.
    pub fn append(&mut self, instruction: Instruction) {
        if self.instructions.len() == self.instructions.capacity() {
            self.instructions.reserve_exact(2 + self.instructions.len() / 8);
        }
        self.instructions.push(instruction);
    }
}

#[derive(Debug)]
pub struct Phi {
    pub result: Operand,
    /// One for each predecessor; `None` where any value will do. A varying phi has only varying sources.
    pub sources: SmallVec<[Option<Operand>; 2]>,
    /// Set by assignment: the result starts in its memory, not in a slot.
    pub in_memory: bool,
}

/// How a block ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Exit {
    /// The thread ends, or the function returns.
    #[default]
    End,
    Jump(Block),
    /// The lanes that pass the test go to the first target, which is the one to jump to; the rest to the second.
    Branch {
        test: Test,
        uniform: bool,
        targets: [Block; 2],
    },
}

impl Exit {
    pub fn successors(&self) -> &[Block] {
        match self {
            Self::End => &[],
            Self::Jump(target) => std::slice::from_ref(target),
            Self::Branch { targets, .. } => targets,
        }
    }
}
