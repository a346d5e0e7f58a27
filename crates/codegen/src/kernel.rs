//! What the code generator gives back.

use xebec_ir::{FunctionId, Position, Property, Query, Sampler, Segment};

use crate::Needs;
use crate::explain::{Explanation, Spill};
use crate::payload::Payload;
use crate::registers::Geometry;

/// A kernel's machine code, and what the driver must know to dispatch it.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// Its own code, then that of its callees.
    pub text: Text,
    /// Where the driver starts when the hardware makes the local ids.
    pub second_entry: Option<u32>,
    /// The functions that it reaches by direct calls, callers first.
    pub callees: Vec<Callee>,
    /// Whether it has a stack, which then takes its private buffer and the end of its scratch memory.
    pub uses_stack: bool,
    /// Work-items in a thread.
    pub simd: u8,
    /// The size of the register file that the thread needs.
    pub register_count: u32,
    /// The cross-thread payload, by offset. Every parameter has a slot, except images and samplers.
    pub payload: Vec<Slot>,
    /// Leading bytes of the payload that must arrive in a register.
    pub inline_bytes: u32,
    /// Bytes of local ids that each thread needs: all three axes, or none.
    pub local_id_bytes: u32,
    /// The parameter that each entry of the binding table describes.
    pub bindings: Vec<u16>,
    /// What each entry of the sampler table describes.
    pub samplers: Vec<Sampler>,
    /// Bytes of local memory, not counting local pointer parameters.
    pub local_bytes: u32,
    /// Bytes of scratch memory for each thread.
    pub scratch_bytes: u32,
    /// How many of those are for spills, and for what calls save or pass there. The rest are private variables.
    pub spill_bytes: u32,
    /// Bytes of the driver's private buffer for each work-item.
    pub private_buffer_bytes: u32,
    /// What it and its callees do that the driver must know of.
    pub needs: Needs,
}

impl Kernel {
    pub(crate) fn new(
        text: Text,
        second_entry: Option<u32>,
        payload: Payload,
        geometry: &Geometry,
        scratch_bytes: u32,
        needs: Needs,
    ) -> Self {
        let id_rows = if payload.local_id_axes > 0 && !payload.computes_local_ids { 3 } else { 0 };
        Self {
            text,
            second_entry,
            callees: Vec::new(),
            uses_stack: false,
            simd: geometry.simd,
            register_count: geometry.register_count,
            inline_bytes: payload.inline_size,
            local_id_bytes: id_rows * geometry.id_registers * geometry.target.register_bytes,
            payload: payload.slots,
            bindings: payload.bindings,
            samplers: payload.samplers,
            local_bytes: payload.local_start,
            scratch_bytes,
            spill_bytes: scratch_bytes - payload.frame.scratch_bytes(geometry.simd),
            private_buffer_bytes: payload.frame.buffer_bytes(),
            needs,
        }
    }
}

/// The contents of one section of code.
#[derive(Clone, Debug, Default)]
pub struct Text {
    /// The instructions, with their padding.
    pub bytes: Vec<u8>,
    /// The bytes before the padding.
    pub length: u32,
    /// Immediates that the loader fills in.
    pub relocations: Vec<Relocation>,
    /// The byte offset at which each run of one source position starts.
    pub positions: Vec<(u32, Position)>,
    /// Each of its functions that spills.
    pub spills: Vec<Spill>,
    /// The byte offset of each function, and how it was compiled, if that was asked for.
    pub explanations: Vec<(u32, Explanation)>,
}

/// A function's copy in a kernel's code.
#[derive(Clone, Copy, Debug)]
pub struct Callee {
    /// Which function.
    pub function: FunctionId,
    /// Bytes from the start of the code.
    pub offset: u32,
    /// In bytes.
    pub size: u32,
}

/// The code of the functions that are reached by their addresses. It starts with a kernel that does nothing.
#[derive(Clone, Debug)]
pub struct Indirect {
    /// The code.
    pub text: Text,
    /// The widths that each function is built for.
    pub widths: Vec<u8>,
    /// The size of the register file that they need.
    pub register_count: u32,
    /// Where each is.
    pub variants: Vec<Variant>,
    /// The functions that they call directly, and that have no address.
    pub callees: Vec<Callee>,
    /// What any of them does.
    pub needs: Needs,
}

/// One entry to a function of the indirect group.
#[derive(Clone, Copy, Debug)]
pub struct Variant {
    /// Which function.
    pub function: FunctionId,
    /// `None` for the table of jumps that is the function's address if there are several widths.
    pub simd: Option<u8>,
    /// Bytes from the start of the code.
    pub offset: u32,
    /// In bytes.
    pub size: u32,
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
    /// A fact about the image or the sampler in this parameter.
    Property(u16, Property),
    /// The address of the buffer that holds every thread's private variables.
    PrivateBuffer,
    /// The answer to this query, which names axis X, and for as many further axes as the slot has dwords.
    Query(Query),
}

/// What the loader knows the address of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    /// Program-scope variables.
    Segment(Segment),
    /// A function of the indirect group.
    Function(FunctionId),
    /// No address, but the size of the driver's record in front of the payload.
    PayloadOffset,
}

/// A 32-bit immediate that is half of an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    /// Bytes from the start of the code to the immediate.
    pub offset: u32,
    /// Whose address.
    pub symbol: Symbol,
    /// Whether it is the high half.
    pub high: bool,
}
