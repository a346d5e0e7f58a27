//! What the code generator is told, and what it gives back.

use std::time::Duration;

use xebec_ir::{Position, Query, Segment};
use xebec_isa::Target;
use xebec_opt::RegisterFile;

/// The user's choices.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The SIMD width, for kernels that do not require one. By default it is the widest that does not spill.
    pub simd: Option<u8>,
    /// Uses only this many registers, or the few that any instruction needs, so that tests can force spills.
    pub register_limit: Option<u32>,
    /// Checks the register assignment and validates every instruction. Debug builds always do.
    pub check: bool,
    /// Waits for everything after every instruction, to tell whether the scoreboard pass is at fault.
    pub plain_scoreboard: bool,
}

impl Options {
    /// The registers and widths that these choices leave, for the optimiser and the back end alike.
    pub fn register_file(&self, target: &Target) -> RegisterFile {
        RegisterFile {
            count: self.register_limit.unwrap_or(u32::MAX).min(target.register_count),
            register_bytes: target.register_bytes,
            widths: target.simd_widths,
            simd: self.simd,
        }
    }
}

/// A kernel's machine code, and what the driver must know to dispatch it.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// The instructions, with their padding.
    pub code: Vec<u8>,
    /// Where the driver starts when the hardware makes the local ids.
    pub second_entry: Option<u32>,
    /// Immediates that the loader fills in.
    pub relocations: Vec<Relocation>,
    /// The byte offset at which each run of one source position starts.
    pub positions: Vec<(u32, Position)>,
    /// Work-items in a thread.
    pub simd: u8,
    /// The size of the register file that the thread needs.
    pub register_count: u32,
    /// The cross-thread payload, by offset. Every parameter has a slot.
    pub payload: Vec<Slot>,
    /// Leading bytes of the payload that must arrive in a register.
    pub inline_bytes: u32,
    /// Bytes of local ids that each thread needs: all three axes, or none.
    pub local_id_bytes: u32,
    /// The parameter that each entry of the binding table describes.
    pub bindings: Vec<u16>,
    /// Bytes of local memory, not counting local pointer parameters.
    pub local_bytes: u32,
    /// Bytes of scratch memory for each thread: private memory, then spills.
    pub scratch_bytes: u32,
    /// How many of those are for spills.
    pub spill_bytes: u32,
    /// Bytes of private memory for each work-item that are in the driver's buffer, and not in scratch.
    pub private_buffer_bytes: u32,
    /// Whether it uses the work-group's barrier.
    pub has_barrier: bool,
    /// Whether it has atomics on global memory.
    pub has_global_atomics: bool,
    /// Whether it writes global memory other than through the binding table.
    pub has_flat_writes: bool,
    /// How long each stage took.
    pub times: Vec<(&'static str, Duration)>,
}

/// A part of the cross-thread payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    /// What the driver puts there.
    pub contents: Contents,
    /// Bytes from the start of the payload.
    pub offset: u32,
    /// In bytes.
    pub size: u32,
}

/// What the driver puts in a [`Slot`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    /// The parameter with this index: a whole value, a 64-bit address, or a 32-bit offset into local memory.
    Parameter(u16),
    /// Bytes from the start of this parameter's surface to where the parameter points.
    BufferOffset(u16),
    /// The address of the buffer that holds every thread's private variables.
    PrivateBuffer,
    /// The answer to this query, which names axis X, and for as many further axes as the slot has dwords.
    Query(Query),
}

/// A 32-bit immediate that is half of a segment's address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    /// Bytes from the start of the code to the immediate.
    pub offset: u32,
    /// Whose address.
    pub segment: Segment,
    /// Whether it is the high half.
    pub high: bool,
}
