//! What an instruction can do.

use xebec_isa::message::{Block2d, Fence};
use xebec_isa::{MathFunction, Opcode, Type};

use super::{Access, ImageMessage, Operand, Varying};
use crate::calls::convention::Pointer;
use crate::kernel::Symbol;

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
    /// Arithmetic or a move with operands of 64 bits, or among [`Shape::Qwords`](super::Shape::Qwords).
    Wide(Opcode),
    /// Makes qwords of a low and a high dword.
    Join,
    /// Puts four bytes or two words side by side, with one move for each.
    Pack(Packing),
    /// A varying's dword in the lane that the second source names.
    Shuffle,
    /// `dpas`. The sources are the three [matrices](super::Instruction::matrices), and the results adjacent varyings.
    MatrixProduct(xebec_ir::MatrixProduct),
    /// Puts the words of all lanes side by side: those of the first source, and those of the second if there is one.
    PairRows,
    /// A `mov` from `float` to bfloat16.
    ToBfloat,
    Access(Access),
    /// Reads an element of this type from a frame in registers or, if there is a second source, writes that there. The
    /// first is a constant offset into the work-item's variables, or else a byte of the frame: the first lane's if it is
    /// uniform, and each lane's own if it varies. Either lies within the frame.
    Private(Type),
    /// With the image's index in the binding table.
    Image(u8, ImageMessage),
    /// The sources are the header and a store's data. That, or a load's result, is adjacent varyings or one uniform.
    Tile(Block2d),
    /// Moves each lane's unit between a varying and such data.
    TileUnit {
        /// Whether the data is the result.
        store: bool,
        /// Where the first lane's is.
        byte: u16,
        /// Bytes from one lane's to the next.
        pitch: u8,
    },
    Fence(Fence),
    /// Signals the work-group's barrier, waits for it, or does both.
    Barrier {
        signals: bool,
        waits: bool,
    },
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
    /// With an index into [`Function::calls`](super::Function::calls).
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
