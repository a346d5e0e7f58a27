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

use smallvec::SmallVec;
use xebec_ir::{Axis, FunctionId, Id, ImageBlock, Position, Table, define_id};
use xebec_isa::message::{
    self, AddressSize, Cache, DataSize, Fence, Lsc, Operation, Scattered, ScatteredData, Surface,
};
use xebec_isa::{Condition, Descriptor, MathFunction, Message, Opcode, Target, Type};

use crate::calls::Registers;
use crate::calls::convention::Pointer;
use crate::kernel::Symbol;

define_id! {
    /// A virtual register with a dword for each lane.
    pub struct Varying;
}

define_id! {
    /// A virtual register that all lanes share.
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

/// An operation on the calling convention's fixed registers. These keep their order among themselves and with memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Copies the source to the argument registers, from this byte on and with so many bytes for each lane.
    Pass {
        offset: i16,
        stride: u8,
    },
    /// The reverse.
    Receive {
        offset: i16,
        stride: u8,
    },
    /// With an index into [`Function::calls`].
    Call(u32),
    /// The last read of a subroutine's return address.
    Return,
    /// Gives a dword of the frame descriptor, plus the source if there is one.
    Read(Pointer),
    Write(Pointer),
    SetStackLimit,
    CheckStack,
    /// Gives every lane's mark, at this offset in the frame, the uniform source.
    SetMarks(u32),
    /// The greatest of those marks.
    HighestMark(u32),
    /// The greatest source among the active lanes.
    Highest,
    /// The source in the first lane whose flag is set.
    FirstLane,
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
    pub edge_moves: [Vec<Instruction>; 2],
    /// Set by assignment: the slots in use where the block starts, and where it ends.
    pub occupied: [Slots; 2],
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

/// A flag. Selection takes them in turn and reads only the last [`Flag::REMEMBERED`], so the number modulo the count of
/// real flags is a valid assignment at every width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flag(pub u8);

impl Flag {
    /// The flags that SIMD32 has.
    pub const REMEMBERED: usize = 2;
    /// The flags that narrower widths have.
    pub const COUNT: u8 = 4;

    /// The flag that is taken after this one.
    pub fn next(self) -> Self {
        Self((self.0 + 1) % Self::COUNT)
    }
}

/// A flag, read as it is or inverted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Test {
    pub flag: Flag,
    pub inverted: bool,
}

impl std::ops::Not for Test {
    type Output = Self;

    fn not(self) -> Self {
        Self { inverted: !self.inverted, ..self }
    }
}

/// Which lanes run an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lanes {
    /// Those that control flow has left on.
    Active,
    /// One, whatever the mask.
    One,
    /// Two, whatever the mask, on adjacent dwords of uniforms.
    Two,
    /// All, whatever the mask. Only a flag can be the result.
    All,
}

/// How an instruction reads its flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Predicate {
    None,
    IfSet,
    IfClear,
    /// If any lane's bit is set.
    IfAny,
}

/// The memory that a message reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// Global memory, by a 64-bit address.
    Flat,
    /// A buffer, by its index in the binding table.
    Binding(u8),
    Local,
    /// The thread's part of the driver's buffer, by two terms of a 64-bit address's low half, and its high half. That
    /// is the same throughout a function.
    Private,
    Scratch,
}

impl Space {
    /// The memory in which payloads are.
    pub const GENERAL_STATE: Self = Self::Binding(255);

    /// How many sources make up the address of an access by the active lanes.
    pub fn address_parts(self) -> usize {
        match self {
            Self::Flat => 2,
            Self::Private => 3,
            Self::Binding(_) | Self::Local | Self::Scratch => 1,
        }
    }
}

/// A load, store or atomic.
///
/// For active lanes, the results are `count` varyings and the sources are the [address](Space::address_parts) and then the
/// data. Results and data must each be in adjacent registers. For one lane, each of the three is a uniform.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub operation: Operation,
    pub space: Space,
    pub size: DataSize,
    pub count: u8,
    pub volatile: bool,
    /// Whether the address is a multiple of four, as a block access needs.
    pub aligned: bool,
}

impl Access {
    /// The dword of a0 that locates the thread's scratch space.
    pub const SCRATCH_DESCRIPTOR: u8 = 2;

    /// An access to dwords of scratch memory.
    pub const fn scratch(operation: Operation, count: u8) -> Self {
        Self { operation, space: Space::Scratch, size: DataSize::D32, count, volatile: false, aligned: true }
    }

    /// Whether it is a 64-bit atomic. Its data and its result are pairs of halves, which may be anywhere.
    pub fn is_wide(self) -> bool {
        self.size == DataSize::D64
    }

    /// The most lanes of one of its messages. The data port's atomics take only eight 64-bit addresses.
    pub fn max_lanes(self, target: &Target) -> u8 {
        let is_atomic = matches!(self.operation, Operation::Atomic { .. });
        if !target.has_lsc && is_atomic && self.space.address_parts() > 1 { 8 } else { target.message_lanes }
    }

    /// Bytes from one element to the next in the uniform that one lane loads or stores.
    pub fn uniform_pitch(target: &Target) -> u8 {
        if target.has_lsc { 4 } else { target.register_bytes as u8 }
    }

    /// The message for `count` of the lanes.
    pub fn message(self, lanes: Lanes, count: u8, target: &Target) -> Message {
        if target.has_lsc { self.through_cache(lanes, target) } else { self.through_data_port(count) }
    }

    /// Scratch memory has no surface there: IGC too adds its start to each address.
    fn through_data_port(self, count: u8) -> Message {
        let surface = match self.space {
            Space::Flat | Space::Private | Space::Scratch => Surface::Stateless { coherent: true },
            Space::Binding(index) => Surface::BindingTable(index),
            Space::Local => Surface::Local,
        };
        let data = match (self.operation, self.size) {
            (_, DataSize::D64) => ScatteredData::Qwords(1),
            (Operation::Atomic { .. }, _) => ScatteredData::Dwords(1),
            (_, DataSize::D32) if self.aligned || self.count > 1 => ScatteredData::Channels((1 << self.count) - 1),
            (_, size) => ScatteredData::Bytes(size.memory_bytes() as u8),
        };
        let (operation, a64) = (self.operation, self.space.address_parts() > 1);
        Message::Scattered(Scattered { operation, surface, a64, data, lanes: count.max(8), header: false })
    }

    fn through_cache(self, lanes: Lanes, target: &Target) -> Message {
        let space = match self.space {
            Space::Flat | Space::Private => message::Space::Flat,
            Space::Binding(index) => message::Space::BindingTable(index),
            Space::Local => message::Space::Local,
            Space::Scratch => message::Space::SurfaceState(Descriptor::Address(Self::SCRATCH_DESCRIPTOR)),
        };
        let cache = match self.operation {
            _ if self.space == Space::Local => Cache::Default,
            _ if space == message::Space::Flat && !target.names_cache_policies => Cache::Default,
            Operation::Load => Cache::CachedCached,
            Operation::Store => Cache::WriteBack,
            Operation::Atomic { .. } => Cache::Default,
        };
        let is_block = lanes == Lanes::One && self.size == DataSize::D32 && self.aligned;
        let shape = if is_block { message::Shape::Transposed(self.count) } else { message::Shape::Vector(self.count) };
        let address_size = if space == message::Space::Flat { AddressSize::A64 } else { AddressSize::A32 };
        Message::Lsc(Lsc { operation: self.operation, space, address_size, data_size: self.size, shape, cache })
    }
}

/// What an access to an image does. The results of a read are the first channels, in adjacent registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageMessage {
    /// The sources are the level of detail, and then the coordinates in adjacent registers.
    Sample { sampler: u8 },
    /// The sources are the coordinates; those after the first are in adjacent registers.
    Load { is_written: bool },
    /// The sources are the coordinates and four channels. Only the first must be a varying.
    Store,
    /// The sources are x and y, which are read in the first lane. The results hold each lane's elements.
    LoadBlock(ImageBlock),
    /// The sources are the same, and then the registers that hold the elements. A predicate guards only the messages.
    StoreBlock(ImageBlock),
}

/// What [`Op::Pack`] does to its sources, a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Packing {
    /// Those that are clamped to their field's range. The others are as wide as their fields.
    pub saturated: u8,
    /// Those whose range is signed.
    pub signed: u8,
}

impl Packing {
    /// Whether a source already stands in its register as it must in the result.
    pub fn is_in_place(self, sources: &[Operand], index: usize) -> bool {
        self.saturated >> index & 1 == 0 && usize::from(sources[index].offset % 4) == index * 4 / sources.len()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Alu(Opcode),
    Math(MathFunction),
    /// `bfn`, with its truth table.
    Boolean(u8),
    /// One half of a product of dwords, through the accumulator.
    Multiply {
        high: bool,
    },
    /// Puts four bytes or two words side by side, with one move for each.
    Pack(Packing),
    /// A varying's dword in the lane that the second source names.
    Shuffle,
    Access(Access),
    /// Reads an element of this type from a frame in registers or, if there is a second source, writes that there. The
    /// first is a constant offset into the work-item's variables, or else a byte of the frame: the first lane's if it is
    /// uniform, and each lane's own if it varies. Either lies within the frame.
    Private(Type),
    /// With the image's index in the binding table.
    Image(u8, ImageMessage),
    Fence(Fence),
    Barrier,
    /// Reads some of the cross-thread payload. The offset counts from the end of its inline part.
    LoadPayload {
        offset: u16,
        bytes: u16,
    },
    /// Each lane's own number, as words.
    LaneNumbers,
    /// sr0.0, which says where on the device the thread runs.
    ThreadState,
    /// Sets the flag for the active lanes and clears it for the others.
    ActiveLanes,
    /// The flag that its predicate names, as a number. It runs whatever the flag holds.
    FlagBits,
    /// Half of an address that the loader fills in.
    Address {
        symbol: Symbol,
        high: bool,
    },
    Linkage(Step),
    /// Added by assignment: copies one slot to another.
    Move {
        to: u8,
        from: u8,
    },
    /// Added by assignment: stores a slot in the memory of a varying.
    Spill {
        to: Varying,
        from: u8,
    },
    /// Added by assignment: loads a slot from the memory of a varying.
    Fill {
        to: u8,
        from: Varying,
    },
}

/// Where an operand is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Varying(Varying),
    /// One element, which every lane reads.
    Uniform(Uniform),
    /// Adjacent words, one for each lane.
    Words(Uniform),
    Immediate(u32),
    /// An immediate: this times the SIMD width.
    TimesWidth(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub place: Place,
    /// Bytes into the uniform, or into each lane's dword.
    pub offset: u8,
    pub ty: Type,
    pub negate: bool,
    pub absolute: bool,
    /// Set by liveness: the varying is dead after this instruction.
    pub dies: bool,
    /// Set by assignment: where the varying is at this instruction.
    pub slot: u8,
}

impl Operand {
    pub const fn at(place: Place) -> Self {
        Self { place, offset: 0, ty: Type::UD, negate: false, absolute: false, dies: false, slot: 0 }
    }

    pub const fn immediate(bits: u32) -> Self {
        Self::at(Place::Immediate(bits))
    }

    pub const fn typed(self, ty: Type) -> Self {
        Self { ty, ..self }
    }

    /// The element of type `ty` that is so many bytes further on.
    pub const fn part(self, bytes: u8, ty: Type) -> Self {
        match self.place {
            Place::Immediate(bits) => Self::immediate(bits >> (8 * bytes)).typed(ty),
            _ => Self { offset: self.offset + bytes, ty, ..self },
        }
    }

    /// The same with the sign changed, for an arithmetic instruction.
    pub const fn negated(self) -> Self {
        match self.place {
            Place::Immediate(bits) if self.ty.is_float() => {
                Self::immediate(bits ^ 1 << (8 * self.ty.bytes() - 1)).typed(self.ty)
            }
            Place::Immediate(bits) => Self::immediate(bits.wrapping_neg()).typed(self.ty),
            _ => Self { negate: !self.negate, ..self },
        }
    }

    pub const fn bits(self) -> Option<u32> {
        match self.place {
            Place::Immediate(bits) => Some(bits),
            _ => None,
        }
    }

    pub const fn is_immediate(self) -> bool {
        matches!(self.place, Place::Immediate(_) | Place::TimesWidth(_))
    }

    pub const fn varying(self) -> Option<Varying> {
        match self.place {
            Place::Varying(varying) => Some(varying),
            _ => None,
        }
    }

    pub const fn uniform(self) -> Option<Uniform> {
        match self.place {
            Place::Uniform(uniform) | Place::Words(uniform) => Some(uniform),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub op: Op,
    pub lanes: Lanes,
    /// The results, then the sources.
    pub operands: SmallVec<[Operand; 4]>,
    pub result_count: u8,
    pub flag: Flag,
    pub predicate: Predicate,
    pub condition: Option<Condition>,
    pub saturate: bool,
    /// Part of a rematerialised chain: the next instruction must stay right behind it.
    pub tied: bool,
    pub position: Position,
}

const _: () = assert!(size_of::<Instruction>() <= 96);

impl Instruction {
    #[inline]
    pub fn new(op: Op, lanes: Lanes, results: &[Operand], sources: &[Operand], position: Position) -> Self {
        let mut operands = SmallVec::from_slice(results);
        operands.extend_from_slice(sources);
        let (flag, predicate, result_count) = (Flag(0), Predicate::None, results.len() as u8);
        Self {
            op,
            lanes,
            operands,
            result_count,
            flag,
            predicate,
            condition: None,
            saturate: false,
            tied: false,
            position,
        }
    }

    pub fn results(&self) -> &[Operand] {
        &self.operands[..self.result_count.into()]
    }

    pub fn sources(&self) -> &[Operand] {
        &self.operands[self.result_count.into()..]
    }

    /// The results and the sources.
    pub fn operands_mut(&mut self) -> (&mut [Operand], &mut [Operand]) {
        self.operands.split_at_mut(self.result_count.into())
    }

    pub fn access(&self) -> Option<Access> {
        match self.op {
            Op::Access(access) => Some(access),
            _ => None,
        }
    }

    /// The sources that must be in adjacent registers.
    pub fn data(&self) -> &[Operand] {
        match self.op {
            Op::Access(access) if self.lanes == Lanes::Active && !access.is_wide() => {
                &self.sources()[access.space.address_parts()..]
            }
            Op::Image(_, ImageMessage::Sample { .. } | ImageMessage::Load { .. }) => &self.sources()[1..],
            _ => &[],
        }
    }

    /// Whether a result must not take the register of a source. A message may be replayed after it has begun to answer.
    pub fn keeps_sources(&self) -> bool {
        matches!(
            self.op,
            Op::Access(_)
                | Op::Shuffle
                | Op::Image(_, ImageMessage::Sample { .. } | ImageMessage::Load { .. } | ImageMessage::LoadBlock(_))
        )
    }

    pub fn predicate_on(&mut self, test: Test) {
        self.flag = test.flag;
        self.predicate = if test.inverted { Predicate::IfClear } else { Predicate::IfSet };
    }

    pub fn reads_flag(&self) -> bool {
        self.predicate != Predicate::None
    }

    pub fn writes_flag(&self) -> bool {
        self.op == Op::ActiveLanes || self.condition.is_some() && self.op != Op::Alu(Opcode::Sel)
    }

    /// Whether it leaves junk in any flag.
    pub fn clobbers_flags(&self) -> bool {
        matches!(self.op, Op::Linkage(Step::Call(_) | Step::CheckStack))
    }

    /// Whether it must run even if nothing reads its results.
    pub fn has_effects(&self) -> bool {
        match self.op {
            Op::Access(access) => access.operation != Operation::Load || access.volatile,
            Op::Fence(_) | Op::Barrier | Op::Image(_, ImageMessage::Store | ImageMessage::StoreBlock(_)) => true,
            Op::Private(_) => self.sources().len() > 1,
            Op::Linkage(step) => !matches!(step, Step::Receive { .. } | Step::Read(_)),
            _ => false,
        }
    }

    /// Whether this is arithmetic or a move that writes its whole result whenever it runs.
    pub fn is_plain_arithmetic(&self) -> bool {
        let arithmetic =
            matches!(self.op, Op::Alu(_) | Op::Math(_) | Op::Boolean(_) | Op::Multiply { .. } | Op::Pack(_))
                || matches!(self.op, Op::Private(_)) && !self.has_effects();
        arithmetic && (!self.reads_flag() || self.op == Op::Alu(Opcode::Sel))
    }

    /// The result and source of an unconditional `mov` that changes no bit.
    pub fn as_copy(&self) -> Option<(Operand, Operand)> {
        let (Op::Alu(Opcode::Mov), &[result, source]) = (self.op, &self.operands[..]) else { return None };
        let unchanged = result.ty == source.ty && !source.negate && !source.absolute && !self.saturate;
        (unchanged && !self.reads_flag() && !self.writes_flag()).then_some((result, source))
    }
}
