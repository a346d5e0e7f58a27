//! The layout of what the driver hands a thread.
//!
//! What the code reads comes first, so that it arrives inline or with the fewest loads. The driver also needs a slot
//! for each parameter that the code never reads; those come last and are not loaded.

use xebec_ir::{
    AddressSpace, Axis, Function, Handle, Op, Parameter, PixelOp, Position, Query, Refusal, Sampler, Surface, Type,
};
use xebec_isa::Target;

use crate::frame::Frame;
use crate::{Contents, Slot};

/// `CL_DEVICE_MAX_PARAMETER_SIZE` of Intel's driver.
const MAX_PARAMETER_BYTES: u32 = 2048;

/// How many samplers a message without a header can name, and `CL_DEVICE_MAX_SAMPLERS`.
const MAX_SAMPLERS: usize = 16;

/// The most bytes of one block read.
const MAX_BLOCK_BYTES: u32 = 128;

/// The bytes of r0 at which the work-group's id along each axis starts.
pub const GROUP_ID_OFFSETS: [u8; 3] = [4, 24, 28];
/// The byte of r0 that is, if the target has it, the thread's index in its work-group: r0.2[7:0] (IGC `visa/PrologEpilog.cpp`).
pub const THREAD_INDEX_BYTE: u8 = 8;

/// The byte of r0 at which the dword starts that locates the thread's scratch memory, and the bits that do.
pub const SCRATCH_BYTE: u8 = 20;
pub const SCRATCH_MASK: u32 = !0x3ff;

/// Room for the answers that a kernel relays to its callees.
pub const RELAY_BYTES: u32 = 512;

/// The driver rounds the cross-thread payload up to this, whatever the size of a register.
const SIZE_ALIGNMENT: u32 = 32;
/// The size of every register to `ocloc validate`, which is told of no device.
const NARROW_REGISTER_BYTES: u32 = 32;

/// The bits of r0.0 that are the payload's offset.
pub const PAYLOAD_OFFSET_MASK: u32 = !0x3f;

/// A called function has the default: nothing.
#[derive(Debug, Default)]
pub struct Payload {
    pub slots: Vec<Slot>,
    /// The parameter behind each entry of the binding table.
    pub bindings: Vec<u16>,
    /// What each entry of the sampler table describes.
    pub samplers: Vec<Sampler>,
    /// Bytes of the cross-thread payload.
    pub size: u32,
    /// Where the last slot ends that the code reads.
    read_size: u32,
    /// How many bytes travel in the dispatch command, and so need no load.
    pub inline_size: u32,
    /// How many axes of local ids the code needs, counted from X.
    pub local_id_axes: u32,
    /// Whether the prologue computes them, so that the driver gives none.
    pub computes_local_ids: bool,
    /// Where the memory of local pointer parameters starts. The driver counts their offsets from zero and leaves it to
    /// the code to skip the kernel's own variables (NEO, `Kernel::setArgLocal`).
    pub local_start: u32,
    pub frame: Frame,
    /// The queries that the kernel answers for its callees.
    pub relayed: Vec<Query>,
    /// Whether the driver puts its record for stack functions in front of the payload.
    pub follows_implicit_arguments: bool,
    /// The mode for denormals that the kernel demands, which its prologue sets.
    pub flush_denormals: Option<bool>,
}

impl Payload {
    pub fn new(
        function: &Function,
        local_size: u32,
        frame: Frame,
        relayed: Vec<Query>,
        target: &Target,
    ) -> Result<Self, Refusal> {
        let refuse = |reason: String| Refusal::new(function, Position::default(), reason);
        let mut wanted = Vec::new();
        for (index, parameter) in function.parameters.iter().enumerate() {
            let size = size_of_parameter(parameter).ok_or_else(|| {
                refuse(format!("kernel parameter {index} is an aggregate that is not passed `byval`"))
            })?;
            wanted.push((Slot { contents: Contents::Parameter(index as u16), offset: 0, size }, false));
        }
        let total: u64 = wanted.iter().map(|(slot, _)| u64::from(slot.size)).sum();
        if total > MAX_PARAMETER_BYTES.into() {
            return Err(refuse(format!("the parameters take {total} bytes; the driver allows {MAX_PARAMETER_BYTES}")));
        }

        let (mut bindings, mut local_id_axes) = (Vec::new(), 0);
        // The driver writes the state of every image and sampler that the host sets, so each has an entry.
        let mut samplers = Vec::new();
        for (index, parameter) in (0..).zip(&function.parameters) {
            match parameter.handle {
                Some(Handle::Image(..)) => bindings.push(index),
                Some(Handle::Sampler) => samplers.push(Sampler::Parameter(index)),
                None => {}
            }
        }
        for value in function.instructions() {
            let surface = match function[value].op {
                Op::Load(access) | Op::Store(access) | Op::LoadRows(access) | Op::StoreRows(access) => access.surface,
                Op::Atomic(atomic) => {
                    // The data port has 64-bit atomics only for 64-bit addresses.
                    if let Surface::Buffer(parameter) = atomic.surface {
                        wanted[usize::from(parameter)].1 |= !target.has_lsc;
                    }
                    atomic.surface
                }
                Op::Argument { parameter, .. } => {
                    wanted[usize::from(parameter)].1 = true;
                    continue;
                }
                Op::BufferOffset(parameter) => {
                    want(&mut wanted, Contents::BufferOffset(parameter), 4);
                    Surface::Buffer(parameter)
                }
                Op::Property(parameter, property) => {
                    want(&mut wanted, Contents::Property(parameter, property), 4);
                    continue;
                }
                Op::Pixel(_, PixelOp::Sample(sampler)) if !samplers.contains(&sampler) => {
                    samplers.push(sampler);
                    continue;
                }
                Op::Query(query) => {
                    local_id_axes = local_id_axes.max(want_answer(&mut wanted, query, target));
                    continue;
                }
                _ => continue,
            };
            if let Surface::Buffer(parameter) = surface
                && !bindings.contains(&parameter)
            {
                bindings.push(parameter);
            }
        }
        local_id_axes =
            relayed.iter().map(|&query| want_answer(&mut wanted, query, target)).fold(local_id_axes, u32::max);
        bindings.sort_unstable();
        if samplers.len() > MAX_SAMPLERS {
            return Err(refuse(format!("it has {} samplers; the driver allows {MAX_SAMPLERS}", samplers.len())));
        }
        wanted.retain(|(slot, _)| {
            !matches!(slot.contents, Contents::Parameter(index) if function.parameters[usize::from(index)].handle.is_some())
        });
        if frame.buffer_bytes() > 0 {
            want(&mut wanted, Contents::PrivateBuffer, 8);
        }

        wanted.sort_by_key(|&(slot, read)| (!read, slot.size > 16, slot.size != 8));
        let mut end = 0_u32;
        for (slot, _) in &mut wanted {
            slot.offset = end.next_multiple_of(if slot.size == 8 { 8 } else { 4 });
            end = slot.offset + slot.size;
        }
        let size = end.next_multiple_of(SIZE_ALIGNMENT);
        let read_size = wanted.iter().rfind(|(_, read)| *read).map_or(0, |(slot, _)| slot.offset + slot.size);
        let slots = wanted.into_iter().map(|(slot, _)| slot).collect();
        let is_local = |parameter: &&Parameter| parameter.ty == Type::pointer(AddressSpace::Local);
        let local_align = function.parameters.iter().filter(is_local).map(local_alignment).max();
        let local_start = local_size.next_multiple_of(local_align.unwrap_or(1));
        Ok(Self {
            slots,
            bindings,
            samplers,
            size,
            read_size,
            inline_size: size.min(target.inline_data_bytes),
            local_id_axes,
            computes_local_ids: false,
            local_start,
            frame,
            relayed,
            follows_implicit_arguments: false,
            flush_denormals: function.kernel.as_ref().and_then(|kernel| kernel.flush_denormals),
        })
    }

    /// Gives the `printf` buffer a slot, even if only stack functions print. Without one the driver makes no buffer.
    pub fn ask_for_printf_buffer(&mut self, target: &Target) {
        self.append(Contents::Query(Query::PrintfBufferLow), target);
    }

    /// Does without the driver's local ids where their rows are padded beyond 32 bytes, which is SIMD16 on Xe-HPC.
    ///
    /// `ocloc validate` takes every register to have 32 bytes, and so rejects such rows. IGC avoids that width unless
    /// the kernel requires it, and a binary of ours should pass wherever IGC's does. Stack functions read the driver's
    /// table of ids, with which the kernel must agree.
    pub fn choose_local_ids(&mut self, function: &Function, simd: u8, target: &Target) {
        let is_free = || function.kernel.as_ref().is_some_and(|kernel| kernel.required_sub_group_size.is_none());
        let is_padded = target.register_bytes > NARROW_REGISTER_BYTES.max(2 * u32::from(simd));
        if is_padded && self.local_id_axes > 0 && !self.follows_implicit_arguments && is_free() {
            self.computes_local_ids = true;
            self.append(Contents::Query(Query::LocalSize(Axis::X)), target);
        }
    }

    /// Adds a slot of two dwords, unless it is there.
    fn append(&mut self, contents: Contents, target: &Target) {
        if self.slots.iter().all(|slot| slot.contents != contents) {
            self.slots.push(Slot { contents, offset: self.size, size: 8 });
            self.size += SIZE_ALIGNMENT;
            self.inline_size = self.size.min(target.inline_data_bytes);
        }
    }

    /// How many bytes a thread finds in registers and has a use for.
    pub fn received_size(&self, target: &Target) -> u32 {
        if target.loads_own_payload { self.inline_size } else { self.read_size }
    }

    /// Where something that the code reads starts.
    pub fn offset(&self, contents: Contents) -> u32 {
        self.slots.iter().find(|slot| slot.contents == contents).expect("what is read has a slot").offset
    }

    /// A sampler's index in the sampler table.
    pub fn sampler_index(&self, sampler: Sampler) -> u8 {
        self.samplers.iter().position(|&other| other == sampler).expect("a sampler that is used has an entry") as u8
    }

    /// A parameter's index in the binding table.
    pub fn binding(&self, parameter: u16) -> u8 {
        self.bindings.binary_search(&parameter).expect("a buffer that is accessed is bound") as u8
    }
}

/// The offset and size of each read that fetches `total` bytes. A read's size is a power of two.
pub fn block_reads(total: u32) -> impl Iterator<Item = (u32, u32)> {
    let read_at = move |offset: u32| Some((offset, 1 << (total - offset).min(MAX_BLOCK_BYTES).checked_ilog2()?));
    std::iter::successors(read_at(0), move |&(offset, bytes)| read_at(offset + bytes))
}

/// Asks for a slot that the code reads. The driver fills only one of each kind.
fn want(wanted: &mut Vec<(Slot, bool)>, contents: Contents, size: u32) {
    match wanted.iter_mut().find(|(slot, _)| slot.contents == contents) {
        Some((slot, _)) => slot.size = slot.size.max(size),
        None => wanted.push((Slot { contents, offset: 0, size }, true)),
    }
}

/// Asks for what answers a query, and says how many axes of local ids that takes.
fn want_answer(wanted: &mut Vec<(Slot, bool)>, query: Query, target: &Target) -> u32 {
    match query {
        Query::LocalId(axis) => axis as u32 + 1,
        Query::SubGroupId if !target.has_thread_index => {
            want(wanted, Contents::Query(Query::LocalSize(Axis::X)), 8);
            3
        }
        // The prologue may come to need Y's too, and a slot cannot grow.
        Query::LocalSize(Axis::X) if target.register_bytes > NARROW_REGISTER_BYTES => {
            want(wanted, Contents::Query(query), 8);
            0
        }
        _ => {
            place_of_query(query).inspect(|&(contents, offset)| want(wanted, contents, offset + 4));
            0
        }
    }
}

/// Whether a called function gets the answer to a query from its kernel, in scratch memory.
pub fn is_relayed(query: Query, target: &Target) -> bool {
    !target.loads_own_payload && (query == Query::SubGroupId || !is_in_header(query))
}

/// What such answers take of scratch memory, ahead of the frames of a group with calls.
pub fn relay_bytes(target: &Target) -> u32 {
    if target.loads_own_payload { 0 } else { RELAY_BYTES }
}

/// Whether a thread can answer a query with no payload.
pub fn is_in_header(query: Query) -> bool {
    matches!(query, Query::GroupId(_) | Query::SubGroupId | Query::MaxSubGroupSize | Query::SubGroupLocalId)
}

/// The slot that answers a query, and the offset in it, unless the answer is not in the cross-thread payload.
pub fn place_of_query(query: Query) -> Option<(Contents, u32)> {
    let (first, axis) = match query {
        Query::LocalSize(axis) => (Query::LocalSize(Axis::X), axis),
        Query::EnqueuedLocalSize(axis) => (Query::EnqueuedLocalSize(Axis::X), axis),
        Query::GlobalSize(axis) => (Query::GlobalSize(Axis::X), axis),
        Query::GlobalOffset(axis) => (Query::GlobalOffset(Axis::X), axis),
        Query::GroupCount(axis) => (Query::GroupCount(Axis::X), axis),
        Query::WorkDimensions | Query::PrintfBufferLow => (query, Axis::X),
        Query::PrintfBufferHigh => (Query::PrintfBufferLow, Axis::Y),
        _ => return None,
    };
    Some((Contents::Query(first), 4 * axis as u32))
}

fn size_of_parameter(parameter: &Parameter) -> Option<u32> {
    match (parameter.by_value, parameter.ty) {
        (Some(by_value), _) => Some(by_value.size),
        (_, ty) if ty == Type::pointer(AddressSpace::Local) => Some(4),
        (_, ty) => Some((ty.scalar()?.size() * ty.lanes() as u32).next_power_of_two()),
    }
}

/// The alignment that the driver must give a local pointer parameter: at least that of `float4`, and at most that of
/// the widest type.
pub fn local_alignment(parameter: &Parameter) -> u32 {
    parameter.align.clamp(16, 128)
}
