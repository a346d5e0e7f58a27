//! Messages: `send` and the shared functions behind it.
//!
//! Every memory message of either family comes down to an [`Access`], or for an image to an `ImageAccess`. It
//! completes at once; the scoreboard checker makes sure that the code could not tell.

mod access;
mod atomic;
pub(crate) mod block_2d;
mod image;
pub(crate) mod media_block;
mod spaces;
mod traffic;
mod transfer;

use std::ops::Range;

use xebec_isa::message::{Block2d, Cache, Lsc, MediaBlock, Operation, Typed};
use xebec_isa::{Descriptor, File, Instruction, Message, Operand, SharedFunction};

pub(crate) use access::Access;
use image::ImageAccess;
pub(crate) use spaces::{Space, Spaces};

use crate::fault::{Executed, FaultKind, trap};
use crate::lanes::Gate;
use crate::registers::Layout;
use crate::scoreboard::Footprint;

/// A `send`, with its descriptors decoded and its registers located.
pub(crate) struct Send {
    pub gate: Gate,
    pub request: Request,
    pub payload: Payload,
    pub result: Range<usize>,
    /// The queue that it joins: a shared function, and whether it is for local memory.
    pub unit: (SharedFunction, bool),
    /// Whether it is a global write that passes by the L1 cache (IGC, `insertFenceBeforeEOT`).
    pub needs_fence: bool,
    /// The memory that it writes, as a bit of [`memory_bit`].
    pub writes: u8,
    /// The same for the memory whose writes it commits, if it is a legacy fence.
    pub commits: u8,
    /// Whether its cache policy keeps its lines out of the L1 cache.
    bypasses_cache: bool,
}

/// Legacy fences tell local memory from all other.
pub(crate) fn memory_bit(is_local: bool) -> u8 {
    1 << u8::from(is_local)
}

pub(crate) enum Request {
    Access(Access),
    Image(ImageAccess),
    MediaBlock(MediaBlock),
    Block2d(Block2d),
    Fence,
    Barrier,
    EndOfThread,
}

/// The two sources, which a unit sees as one run of bytes.
pub(crate) struct Payload([Range<usize>; 2]);

impl Payload {
    /// Where a byte of the payload is in the registers.
    #[inline(always)]
    pub fn locate(&self, offset: usize) -> usize {
        let [first, second] = &self.0;
        let at = first.start + offset;
        if at < first.end { at } else { second.start + at - first.end }
    }

    fn size(&self) -> usize {
        self.0[0].len() + self.0[1].len()
    }
}

impl Send {
    pub fn new(layout: &Layout, instruction: &Instruction, fields: &xebec_isa::Send) -> Executed<(Send, Footprint)> {
        let (Some(first_length), Some(result_length)) = (fields.source0_length(), fields.destination_length()) else {
            return trap(FaultKind::Unsupported, "a message descriptor in a0");
        };
        if matches!(fields.extended, Descriptor::Address(_)) && !fields.surface_offset {
            return trap(FaultKind::Unsupported, "an extended descriptor in a0 that is not a surface's offset");
        }
        let registers = |operand: Operand, length: u8| match operand.register() {
            Some(register) if register.file == File::General => {
                layout.locate(register.at(0), usize::from(length) * layout.register_bytes)
            }
            _ => Ok(0..0),
        };
        let [first, second, _] = instruction.sources;
        let payload =
            Payload([registers(first.operand, first_length)?, registers(second.operand, fields.source1_length)?]);
        let result = registers(instruction.destination.operand, result_length)?;
        let message = match Message::decode(fields) {
            Ok(message) => message,
            Err(error) => return trap(FaultKind::Unsupported, error.to_string()),
        };
        let access = |access: Executed<Access>| access.map(Request::Access);
        let request = match message {
            Message::Lsc(lsc) => access(Access::from_lsc(layout, instruction, &lsc, payload.0[0].len()))?,
            Message::Scattered(scattered) => access(Access::from_scattered(layout, instruction, &scattered))?,
            Message::Block(block) => Request::Access(Access::from_block(layout, &block)),
            Message::Scratch(scratch) => access(Access::from_scratch(layout, instruction, &scratch))?,
            Message::Fence(_) | Message::LegacyFence(_) | Message::SamplerFlush => Request::Fence,
            Message::Barrier => Request::Barrier,
            Message::EndOfThread => Request::EndOfThread,
            Message::Typed(typed) => Request::Image(ImageAccess::from_typed(layout, &typed)?),
            Message::Block2d(block) => Request::Block2d(block),
            Message::MediaBlock(block) => Request::MediaBlock(block),
            Message::Sampler(sampler) => Request::Image(ImageAccess::from_sampler(layout, &sampler)?),
        };
        if fields.end_of_thread != matches!(request, Request::EndOfThread) {
            return trap(
                FaultKind::InvalidInstruction,
                "a compute thread ends with the gateway's message and `EOT` together",
            );
        }
        let (payload_needed, result_needed) = match &request {
            Request::Access(access) => access.sizes(),
            _ => (layout.register_bytes, 0),
        };
        if payload.size() < payload_needed || (!result.is_empty() && result.len() < result_needed) {
            return trap(FaultKind::InvalidInstruction, "the message's lengths are too short for what it moves");
        }
        let is_local = matches!(&request, Request::Access(access) if access.space == Space::Local);
        let unit = (fields.function, is_local || fields.function == SharedFunction::SharedLocal);
        let needs_fence = match (&request, message) {
            (Request::Access(Access { space: Space::Local | Space::Scratch | Space::ScratchHeap, .. }), _) => false,
            (Request::Access(Access { operation: Operation::Atomic { .. }, .. }), _) => result.is_empty(),
            (_, Message::Lsc(Lsc { operation: Operation::Store, cache, .. })) => {
                !matches!(cache, Cache::WriteBack | Cache::StreamingCached | Cache::StreamingUncached)
            }
            _ => false,
        };
        let writes = match (&request, message) {
            (Request::Access(access), _) if access.operation != Operation::Load => memory_bit(is_local),
            (_, Message::Typed(Typed { store: true, .. }) | Message::MediaBlock(MediaBlock { store: true, .. })) => {
                memory_bit(false)
            }
            _ => 0,
        };
        let commits = match message {
            Message::LegacyFence(fence) if fence.commit => memory_bit(fence.local),
            _ => 0,
        };
        let bypasses_cache =
            matches!(message, Message::Lsc(Lsc { cache: Cache::UncachedUncached | Cache::UncachedCached, .. }));
        let footprint = Footprint::of_ranges(instruction, layout, payload.0.clone(), result.clone());
        let gate = Gate::new(instruction);
        Ok((Send { gate, request, payload, result, unit, needs_fence, writes, commits, bypasses_cache }, footprint))
    }
}
