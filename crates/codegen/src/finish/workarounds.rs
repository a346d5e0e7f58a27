//! What code must do about faults of the hardware. No simulator reveals these.
//!
//! Each goes by its id or name in IGC (`skuwa/`, `visa/SWWA.cpp`, `visa/HWCaps.inc`). The `nop` after the end of the
//! thread is in `layout.rs`, two that only change waits are in `scoreboard/`, and the guards are in `guards.rs`.

use xebec_isa::message::{
    Cache, DataSize, Fence, FenceScope, Flush, LegacyFence, Lsc, Operation, Shape, Space, Surface,
};
use xebec_isa::{
    Condition, Destination, Detail, File, Flag, Footprint, Instruction, Message, Opcode, Operand, Region, Register,
    SharedFunction, Source, Target, Type, Violation,
};

use super::{Line, Listing, Options, Piece};

/// What the workarounds have seen of the lines so far.
#[derive(Default)]
pub(super) struct Workarounds {
    /// Whether the data port writes global memory, and local memory.
    written: [bool; 2],
    passes_by_l1: bool,
    last_in_float_pipe: Option<Instruction>,
}

impl Workarounds {
    /// Whether the code has writes to fence.
    pub(super) fn needs_fence(&self) -> bool {
        self.written.contains(&true) || self.passes_by_l1
    }

    /// Changes and adds the instructions that the target's faults call for.
    pub(super) fn apply(&mut self, listing: &mut Listing, piece: Piece, target: &Target, options: Options) {
        let faults = &target.workarounds;
        for Line { instruction, .. } in &mut listing.lines {
            let Some(message) = message(instruction) else { continue };
            if faults.wide_fence_invalidates {
                invalidate_in_wide_fence(instruction, &message, target);
            }
            if let Some(is_local) = written_memory(&message).filter(|_| faults.fence_all_writes_before_end) {
                self.written[usize::from(is_local)] = true;
            }
            self.passes_by_l1 |= faults.fence_before_end && passes_by_l1(&message);
        }
        if faults.stale_read_suppression {
            insert_where(listing, dummy_selects()[0], may_leave_stale_operands);
        }
        if faults.float_read_suppression {
            let last = &mut self.last_in_float_pipe;
            insert_where(listing, dummy_selects()[1], |instruction| switches_float_path(instruction, last));
        }
        if target.packs_in_place {
            spread_null_words(listing);
        }
        if listing.ends_thread() {
            self.before_end(listing, target, options);
        }
        if piece.starts_kernel && faults.first_instruction_unmasked {
            unmask_entry(listing, 0);
            if let Some(entry) = listing.second_entry.and_then(|entry| listing.line_of(entry)) {
                unmask_entry(listing, entry);
            }
        }
    }

    fn before_end(&self, listing: &mut Listing, target: &Target, options: Options) {
        let faults = &target.workarounds;
        let mut add = |instructions: &[Instruction]| insert(listing, listing.lines.len() - 1, instructions);
        if faults.fence_before_end && (self.needs_fence() || options.callees_need_fence) {
            let fence =
                Fence { unit: SharedFunction::UntypedGlobal, scope: FenceScope::Tile, flush: Flush::NoneInScope };
            add(&awaited(Message::Fence(fence), 1, target, options));
        }
        for (local, is_written) in [false, true].into_iter().zip(self.written) {
            if is_written || faults.fence_all_writes_before_end && options.callees_need_fence {
                let fence = Message::LegacyFence(LegacyFence { local, commit: true, flushes: 0 });
                add(&awaited(fence, 8, target, options));
            }
        }
        // 14010017096.
        if faults.clear_accumulator_before_end {
            add(&[Instruction::mov(16, Register::ACCUMULATOR.destination(Type::F), Source::f(0.0)).no_mask()]);
        }
        if faults.select_before_end && options.large_register_file {
            add(&dummy_selects());
        }
    }
}

/// Puts `instructions` before line `index`, after any label there.
fn insert(listing: &mut Listing, index: usize, instructions: &[Instruction]) {
    let position = listing.lines[index].position;
    listing.make_room(instructions.len());
    listing.lines.splice(index..index, instructions.iter().map(|&instruction| Line::new(instruction, position)));
    listing.move_labels(|_, line| if line > index { line + instructions.len() } else { line });
}

/// The same before each instruction that needs one.
fn insert_where(listing: &mut Listing, instruction: Instruction, mut needs: impl FnMut(&Instruction) -> bool) {
    let places: Vec<usize> = (0..listing.lines.len()).filter(|&line| needs(&listing.lines[line].instruction)).collect();
    listing.make_room(places.len());
    listing.move_labels(|_, line| line + places.partition_point(|&place| place < line));
    let lines = &mut listing.lines;
    let mut end = lines.len();
    // Each stretch moves once, from the last to the first, so no second listing is needed.
    lines.resize(end + places.len(), Line::new(instruction, 0));
    for (earlier, &place) in places.iter().enumerate().rev() {
        let line = Line::new(instruction, lines[place].position);
        lines.copy_within(place..end, place + earlier + 1);
        (lines[place + earlier], end) = (line, place);
    }
}

/// 16012061344: an operand that the EU has kept from the last instruction may be stale after one of these. A `csel`
/// replaces all that are kept.
fn may_leave_stale_operands(instruction: &Instruction) -> bool {
    let has_result = || instruction.as_send().is_some() && !instruction.destination.operand.is_null();
    instruction.opcode == Opcode::Goto || instruction.predicate.is_some() && has_result()
}

/// 16012061344 again: the instruction after one with an indirect source waits for it.
pub(super) fn holds_up_next(instruction: &Instruction, target: &Target) -> bool {
    target.workarounds.stale_read_suppression
        && instruction.sources.iter().any(|source| matches!(source.operand, Operand::Indirect(_)))
}

/// 14018126777: if two sources share a register, they depend on every byte of it.
pub(super) fn reads_whole_registers(footprint: &Footprint, target: &Target) -> bool {
    let general =
        || footprint.reads().iter().filter(|span| span.file == File::General).map(|span| span.registers(target));
    target.workarounds.stale_read_suppression
        && (1..).zip(general()).any(|(next, a)| general().skip(next).any(|b| a.start < b.end && b.start < a.end))
}

/// `fixReadSuppressioninFPU0`: plain moves and selects of halves take a path of their own through the float pipe, and
/// an operand that is kept from the other path is wrong. `last` follows the pipe's instructions.
fn switches_float_path(instruction: &Instruction, last: &mut Option<Instruction>) -> bool {
    let has_own_path = |instruction: &Instruction| {
        let is_plain = |source: &Source| source.ty == Type::HF && !source.negate && !source.absolute;
        matches!(instruction.opcode, Opcode::Mov | Opcode::Sel)
            && instruction.destination.ty == Type::HF
            && !instruction.saturate
            && instruction.used_sources().iter().all(is_plain)
    };
    instruction.destination.ty.is_float()
        && last.replace(*instruction).is_some_and(|last| {
            let mut pairs = last.used_sources().iter().zip(instruction.used_sources());
            has_own_path(&last) != has_own_path(instruction) && pairs.any(|(x, y)| x == y && !x.is_immediate())
        })
}

/// `fixByteXBarRestriction`: the hardware holds even a null result to the rules for packed words.
#[inline(never)]
fn spread_null_words(listing: &mut Listing) {
    for Line { instruction, .. } in &mut listing.lines {
        if instruction.packs_words() && instruction.destination.operand.is_null() {
            instruction.destination.stride = 2;
        }
    }
}

/// 1807084924: if the data port writes memory, whether that is local. Each kind needs a fence before the thread ends.
fn written_memory(message: &Message) -> Option<bool> {
    let (writes, is_local) = match message {
        Message::Scattered(access) => (access.operation != Operation::Load, access.surface == Surface::Local),
        Message::Block(access) => (access.store, access.surface == Surface::Local),
        Message::Scratch(access) => (access.store, false),
        Message::Typed(access) => (access.store, false),
        Message::MediaBlock(access) => (access.store, false),
        _ => return None,
    };
    writes.then_some(is_local)
}

#[inline]
fn message(instruction: &Instruction) -> Option<Message> {
    Message::decode(instruction.as_send()?).ok()
}

/// 14012437816: with no flush, the hardware narrows a global fence to the local scope.
fn invalidate_in_wide_fence(instruction: &mut Instruction, message: &Message, target: &Target) {
    if let Message::Fence(fence @ Fence { unit: SharedFunction::UntypedGlobal, flush: Flush::None, .. }) = *message
        && fence.scope > FenceScope::Local
        && let Some(send) =
            Message::Fence(Fence { flush: Flush::Invalidate, ..fence }).encode(instruction.lanes, target)
    {
        instruction.detail = Detail::Send(send);
    }
}

/// 22013689345: these writes may be lost if the thread ends before they land.
fn passes_by_l1(message: &Message) -> bool {
    let Message::Lsc(Lsc { operation, space, cache, .. }) = *message else { return false };
    let stays_in_l1 = matches!(cache, Cache::WriteBack | Cache::StreamingUncached | Cache::StreamingCached);
    match operation {
        _ if space == Space::Local => false,
        Operation::Load => false,
        Operation::Store => !stays_in_l1,
        Operation::Atomic { returns, .. } => !returns,
    }
}

/// A fence that returns into the register below the one from which the thread's end is sent.
fn awaited(fence: Message, lanes: u8, target: &Target, options: Options) -> [Instruction; 2] {
    let count = if options.large_register_file { target.max_register_count() } else { target.register_count };
    let result = Register::general((count - 2) as u8);
    [
        Instruction::message(fence, lanes, result, Register::general(0), Register::NULL, target).no_mask(),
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
#[derive(Clone, Copy)]
pub(super) struct LocalAccess {
    /// Later writes must wait for this message's result.
    pub loads: bool,
    /// This message must wait for the results of earlier loads.
    pub waits_for_loads: bool,
}

impl LocalAccess {
    pub const NONE: LocalAccess = LocalAccess { loads: false, waits_for_loads: false };
}

pub(super) fn local_access(instruction: &Instruction, target: &Target) -> LocalAccess {
    if instruction.as_send().is_none() || !target.workarounds.local_write_waits_for_loads {
        return LocalAccess::NONE;
    }
    let (is_local, is_fence) = match message(instruction) {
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
    if instruction.predicate.is_some() && holds_up_next(instruction, target) {
        return Err(Violation("an indirect source cannot be read under a predicate (workaround 16012061344)"));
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
