//! What code must do about faults of the hardware. No simulator reveals these.
//!
//! Each goes by its id or name in IGC (`skuwa/`, `visa/SWWA.cpp`, `visa/HWCaps.inc`). One more, the `nop` after the end
//! of the thread, is in `layout.rs`.

use xebec_isa::message::{Cache, DataSize, Fence, FenceScope, Flush, Lsc, Operation, Shape, Space, Surface};
use xebec_isa::{
    Condition, Destination, Detail, File, Flag, Instruction, Message, Opcode, Region, Register, SharedFunction, Source,
    Target, Type, Violation,
};

use super::{Line, Listing, Options};

/// Changes and adds the instructions that the target's faults call for. Says whether the code has writes that pass by L1.
pub(super) fn apply(listing: &mut Listing, target: &Target, options: Options) -> bool {
    let faults = &target.workarounds;
    if faults.wide_fence_invalidates {
        listing.lines.iter_mut().for_each(|line| invalidate_in_wide_fence(&mut line.instruction, target));
    }
    let needs_fence = faults.fence_before_end && listing.lines.iter().any(|line| passes_by_l1(&line.instruction));
    if !listing.ends_thread() {
        return needs_fence;
    }
    if needs_fence || faults.fence_before_end && options.callees_pass_by_l1 {
        insert(listing, listing.lines.len() - 1, &awaited_fence(target, options));
    }
    if faults.select_before_end && options.large_register_file {
        insert(listing, listing.lines.len() - 1, &dummy_selects());
    }
    if faults.first_instruction_unmasked {
        unmask_entry(listing, 0);
        if let Some(entry) = listing.second_entry {
            unmask_entry(listing, listing.labels[entry.0 as usize] as usize);
        }
    }
    needs_fence
}

/// Puts `instructions` before line `index`, after any label there.
fn insert(listing: &mut Listing, index: usize, instructions: &[Instruction]) {
    let position = listing.lines[index].position;
    listing.lines.splice(index..index, instructions.iter().map(|&instruction| Line::new(instruction, position)));
    for line in listing.labels.iter_mut().filter(|line| **line as usize > index) {
        *line = line.saturating_add(instructions.len() as u32);
    }
}

#[inline]
fn message(instruction: &Instruction) -> Option<Message> {
    Message::decode(instruction.as_send()?).ok()
}

/// 14012437816: with no flush, the hardware narrows a global fence to the local scope.
fn invalidate_in_wide_fence(instruction: &mut Instruction, target: &Target) {
    if let Some(Message::Fence(fence @ Fence { unit: SharedFunction::UntypedGlobal, flush: Flush::None, .. })) =
        message(instruction)
        && fence.scope > FenceScope::Local
        && let Some(send) =
            Message::Fence(Fence { flush: Flush::Invalidate, ..fence }).encode(instruction.lanes, target)
    {
        instruction.detail = Detail::Send(send);
    }
}

/// 22013689345: these writes may be lost if the thread ends before they land.
fn passes_by_l1(instruction: &Instruction) -> bool {
    let Some(Message::Lsc(Lsc { operation, space, cache, .. })) = message(instruction) else { return false };
    let stays_in_l1 = matches!(cache, Cache::WriteBack | Cache::StreamingUncached | Cache::StreamingCached);
    match operation {
        _ if space == Space::Local => false,
        Operation::Load => false,
        Operation::Store => !stays_in_l1,
        Operation::Atomic { returns, .. } => !returns,
    }
}

/// The register below the one from which the thread's end is sent.
fn fence_result(target: &Target, options: Options) -> Register {
    let count = if options.large_register_file { target.max_register_count() } else { target.register_count };
    Register::general((count - 2) as u8)
}

/// The fence of 22013689345.
fn awaited_fence(target: &Target, options: Options) -> [Instruction; 2] {
    let result = fence_result(target, options);
    let fence = Fence { unit: SharedFunction::UntypedGlobal, scope: FenceScope::Tile, flush: Flush::NoneInScope };
    [
        Instruction::message(Message::Fence(fence), 1, result, Register::general(0), Register::NULL, target).no_mask(),
        Instruction::mov(8, Destination::null(Type::UD), result.vector(Type::UD)).no_mask(),
    ]
}

/// 14016880151: one `csel` in each pipe, which leaves r1 as it was.
fn dummy_selects() -> [Instruction; 2] {
    [(0, Type::W), (16, Type::F)].map(|(offset, ty)| {
        let register = Register::general(1).at(offset);
        let source = register.source(Region::new(4, 4, 1), ty);
        let select = Instruction::ternary(Opcode::Csel, 4, register.destination(ty), source, source, source);
        select.with_condition(Condition::Equal, Flag(0)).no_mask()
    })
}

/// 14015360517: a thread's first instruction must have a lane to run.
fn unmask_entry(listing: &mut Listing, index: usize) {
    if !listing.lines[index].instruction.no_mask {
        insert(listing, index, &[Instruction::mov(1, Destination::null(Type::UD), Source::ud(0)).no_mask()]);
    }
}

/// 14013672992 (the end of the thread) and `hasA0WARHWissue` (a write to a0).
pub(super) fn waits_for_all_pipes(instruction: &Instruction, target: &Target) -> bool {
    target.workarounds.end_waits_for_all_pipes && instruction.ends_thread()
        || target.workarounds.address_write_waits && instruction.destination.operand.is_in(File::Address)
}

/// The part that a message to local memory plays in `hasSLMWARIssue`, by which a write can overtake an earlier load.
#[derive(Clone, Copy, Default)]
pub(super) struct LocalAccess {
    /// Later writes must wait for this message's result.
    pub loads: bool,
    /// This message must wait for the results of earlier loads.
    pub waits_for_loads: bool,
}

pub(super) fn local_access(instruction: &Instruction, target: &Target) -> LocalAccess {
    let (is_local, is_fence) = match message(instruction).filter(|_| target.workarounds.local_write_waits_for_loads) {
        Some(Message::Lsc(access)) => (access.space == Space::Local, false),
        Some(Message::Scattered(access)) => (access.surface == Surface::Local, false),
        Some(Message::Block(access)) => (access.surface == Surface::Local, false),
        Some(Message::Fence(fence)) => (fence.unit == SharedFunction::SharedLocal, true),
        Some(Message::LegacyFence(fence)) => (fence.local, true),
        _ => (false, false),
    };
    let has_result = !instruction.destination.operand.is_null();
    LocalAccess { loads: is_local && has_result, waits_for_loads: is_local && (is_fence || !has_result) }
}

/// Refuses what only an earlier stage can avoid.
pub(super) fn check(instruction: &Instruction, target: &Target) -> Result<(), Violation> {
    let written = instruction.destination.operand.register();
    if target.workarounds.read_only_r0 && written.is_some_and(|register| register.at(0) == Register::general(0)) {
        return Err(Violation("r0 is read-only (workaround 14017131883)"));
    }
    match message(instruction).filter(|_| target.workarounds.narrow_scratch_elements) {
        Some(Message::Lsc(Lsc { space: Space::SurfaceState(_), data_size: DataSize::D64, .. })) => {
            Err(Violation("scratch space has no 64-bit elements (workaround 15010203763)"))
        }
        Some(Message::Lsc(Lsc { space: Space::SurfaceState(_), shape: Shape::Vector(8), .. })) => {
            Err(Violation("a lane cannot move 8 dwords of scratch space at once (workaround 18015444900)"))
        }
        _ => Ok(()),
    }
}
