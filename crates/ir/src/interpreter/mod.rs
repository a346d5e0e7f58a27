//! Runs a kernel directly, before, between or after the lowering passes. It is the reference that passes answer to.
//!
//! Work-items run one after another, each until it waits at a barrier. An access outside an object, a misaligned one,
//! and a barrier that not all reach are faults. An undefined value, fresh memory, and the result of an instruction
//! that breaks a promise such as `nsw`, are all the same junk: a kernel that depends on them gives a visibly odd result.
//!
//! Each work-item is the only lane that runs an instruction, so [`FirstLane`](crate::Op::FirstLane) gives its operand.
//!
//! The IR must be valid, with its builtins expanded.

mod access;
mod calls;
mod compute;
mod dispatch;
mod item;
mod loader;
mod memory;
mod races;
mod registers;

pub use dispatch::run;

use crate::{FunctionId, FunctionPointer, Position, Segment};

/// The usual [`Launch::junk`].
const JUNK: u8 = 0xcd;

/// One enqueueing of a kernel.
#[derive(Clone, Debug)]
pub struct Launch {
    /// 1, 2 or 3.
    pub dimensions: u32,
    /// Work-items in each dimension.
    pub global_size: [u32; 3],
    /// Work-items in a group. The last group in a dimension may be smaller.
    pub local_size: [u32; 3],
    /// The first global id.
    pub global_offset: [u32; 3],
    /// The SIMD width.
    pub sub_group_size: u32,
    /// The most instructions that all work-items may execute together.
    pub step_limit: u64,
    /// Makes an integer division by zero a fault, where it would otherwise give junk.
    pub stop_at_division_by_zero: bool,
    /// Makes it a fault that two work-items touch one byte between two barriers, if one of them writes it.
    pub stop_at_races: bool,
    /// The byte that stands for any bits at all. Another one also moves the objects, so a result that stays the same
    /// is unlikely to depend on undefined values or on addresses.
    pub junk: u8,
    /// The memory that lowering has laid out.
    pub lowered: Lowered,
}

impl Launch {
    /// A launch over one to three dimensions, with no offset.
    pub fn new(global_size: &[u32], local_size: &[u32]) -> Self {
        let padded = |sizes: &[u32]| std::array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(1));
        Self {
            dimensions: global_size.len() as u32,
            global_size: padded(global_size),
            local_size: padded(local_size),
            global_offset: [0; 3],
            sub_group_size: 16,
            step_limit: 1 << 30,
            stop_at_division_by_zero: false,
            stop_at_races: false,
            junk: JUNK,
            lowered: Lowered::default(),
        }
    }

    fn junk_bits(&self) -> u64 {
        u64::from_le_bytes([self.junk; 8])
    }
}

/// What a lowered kernel reaches by offsets.
#[derive(Clone, Debug, Default)]
pub struct Lowered {
    /// Bytes of local memory from offset 0. Local arguments lie after them.
    pub local_size: u32,
    /// Bytes of each work-item's private memory from offset 0, or with a stack from the kernel's
    /// [`StackFrame`](crate::Op::StackFrame).
    pub private_size: u32,
    /// Whether private memory is on the stack, so that a private pointer is a global address. Code that is not lowered
    /// runs either way.
    pub uses_stack: bool,
    /// With a stack, the bytes from each callee's `StackFrame`. One that is not listed has none.
    pub frame_sizes: Vec<(FunctionId, u32)>,
    /// [`Segment::Constant`].
    pub constant: SegmentImage,
    /// [`Segment::Global`].
    pub global: SegmentImage,
}

/// The initial contents of a segment.
#[derive(Clone, Debug, Default)]
pub struct SegmentImage {
    /// Every byte.
    pub bytes: Vec<u8>,
    /// The offset of each pointer among them, with the segment and offset that it points to.
    pub pointers: Vec<(u64, Segment, u64)>,
    /// The pointers to functions among them.
    pub function_pointers: Vec<FunctionPointer>,
}

/// The value of a kernel's parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    /// A global or constant pointer to these bytes, which the run changes in place.
    Buffer(Vec<u8>),
    /// A pointer into another argument's buffer.
    Within {
        /// That argument's index.
        buffer: usize,
        /// In bytes.
        offset: u32,
    },
    /// A null global or constant pointer.
    Null,
    /// A local pointer to this many bytes for each work-group.
    Local(u32),
    /// A scalar, vector or struct, as it lies in memory.
    Value(Vec<u8>),
}

impl Argument {
    /// A buffer of 32-bit words.
    pub fn words(words: &[u32]) -> Self {
        Self::Buffer(words.iter().flat_map(|word| word.to_le_bytes()).collect())
    }

    /// A buffer's or a value's contents as 32-bit words.
    pub fn to_words(&self) -> Vec<u32> {
        match self {
            Self::Buffer(bytes) | Self::Value(bytes) => {
                bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// Why a run stopped.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("in function `{function}`{}: {reason}", work_item.map(|id| format!(", work-item {id:?}")).unwrap_or_default())]
pub struct Fault {
    /// A whole clause.
    pub reason: String,
    /// The function that was running.
    pub function: String,
    /// The global id, unless the launch itself is at fault.
    pub work_item: Option<[u32; 3]>,
    /// The instruction at fault.
    pub position: Position,
}
