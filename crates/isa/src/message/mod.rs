//! The meaning of a `send`: what it does, and how its payloads and result are laid out.
//!
//! Wherever a payload or result holds a value for each lane, one component (or address, or atomic operand) of all lanes
//! comes first, padded to whole registers, and then the next.

mod legacy;
mod lsc;

pub use legacy::{Block, LegacyFence, Scattered, ScatteredData, Scratch, Surface, Typed};
pub use lsc::{AddressSize, Cache, DataSize, Fence, FenceScope, Flush, Lsc, Shape, Space};

use crate::coded::coded;

/// A message to a shared function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Message {
    /// A load, store or atomic through the load/store cache.
    Lsc(Lsc),
    /// A fence of the load/store cache.
    Fence(Fence),
    /// A legacy access with an address for each lane.
    Scattered(Scattered),
    /// A legacy access to adjacent bytes.
    Block(Block),
    /// A legacy access to the thread's scratch space.
    Scratch(Scratch),
    /// A legacy fence.
    LegacyFence(LegacyFence),
    /// A legacy access to an image.
    Typed(Typed),
    /// A read through the sampler.
    Sampler(Sampler),
    /// The thread has reached the work-group's barrier. One register of payload names the barrier.
    Barrier,
    /// The thread ends. The payload is a copy of r0.
    EndOfThread,
}

/// What a memory message does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// Memory goes to the result.
    Load,
    /// The data payload goes to memory.
    Store,
    /// The data payload holds the operands.
    Atomic {
        /// The change to memory.
        operation: Atomic,
        /// Whether the old value is the result.
        returns: bool,
    },
}

coded! {
    /// An atomic operation, with the load/store cache's code.
    Atomic {
        Increment = 8, "iinc";
        Decrement = 9, "idec";
        Load = 10, "load";
        Exchange = 11, "store";
        Add = 12, "iadd";
        Subtract = 13, "isub";
        SignedMin = 14, "smin";
        SignedMax = 15, "smax";
        UnsignedMin = 16, "umin";
        UnsignedMax = 17, "umax";
        /// The first operand is the expected value, and the second the new one.
        CompareExchange = 18, "icas";
        FloatAdd = 19, "fadd";
        FloatSubtract = 20, "fsub";
        FloatMin = 21, "fmin";
        FloatMax = 22, "fmax";
        /// The first operand is the expected value, and the second the new one.
        FloatCompareExchange = 23, "fcas";
        And = 24, "and";
        Or = 25, "or";
        Xor = 26, "xor";
    }
}

impl Atomic {
    /// Operands in the data payload.
    pub const fn operand_count(self) -> u32 {
        match self {
            Atomic::Increment | Atomic::Decrement | Atomic::Load => 0,
            Atomic::CompareExchange | Atomic::FloatCompareExchange => 2,
            _ => 1,
        }
    }
}

/// A sampler message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// The message type, such as 2 for `sample_l` or 26 for `ld_lz`.
    pub kind: u8,
    /// The image's index in the binding table.
    pub surface: u8,
    /// The sampler state's index.
    pub sampler: u8,
    /// 8 or 16.
    pub lanes: u8,
    /// Whether the payload starts with a header register.
    pub header: bool,
    /// The registers sent and returned, which say how many parameters and channels there are.
    pub lengths: Lengths,
}

/// The registers that a message sends and gets back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lengths {
    /// Of the first source: the header and the addresses.
    pub address: u8,
    /// Of the second source: the data. Legacy units see the two sources as one payload, split anywhere.
    pub data: u8,
    /// Of the destination.
    pub result: u8,
}
