//! Calls, and the other steps that use the convention's fixed registers.

use xebec_isa::message::Operation;
use xebec_isa::{self as isa, Condition, Destination, File, Indirect, Opcode, Region, Register, Source, Type};

use super::{Emitter, Group};
use crate::calls::convention::{DESCRIPTOR, FUSED_TARGET};
use crate::calls::{Patch, Registers, Role};
use crate::machine::{Call, Callee, Instruction, Lanes, Operand, Step};

/// The bit of sr0.0 that tells the second of two fused EUs from the first.
const SECOND_EU: u16 = 0x80;
/// A lane that no thread with calls through pointers uses on fused EUs.
const SPARE_LANE: u8 = 16;
/// The byte of sr0 at which the dispatch mask is.
const DISPATCH_MASK_BYTE: u8 = 8;

impl Emitter<'_> {
    pub(super) fn step(&mut self, instruction: &Instruction, step: Step) {
        let (result, source) = (instruction.results().first().copied(), instruction.sources().first().copied());
        let (result, source) = (|| result.expect("the step has a result"), || source.expect("the step has a source"));
        match step {
            Step::Pass { offset, stride } => self.pass(source(), offset.into(), stride, Lanes::Active),
            Step::Receive { offset, stride } => {
                let ty = [Type::UB, Type::UW].get(usize::from(stride) - 1).copied().unwrap_or(Type::UD);
                for (group, place) in self.rows(offset.into(), stride, Lanes::Active) {
                    let from = place.source(Region::strided(stride / ty.bytes() as u8), ty);
                    self.push(
                        isa::Instruction::mov(group.count, self.destination(result(), group), from)
                            .at_lane(group.first),
                    );
                }
            }
            Step::Call(index) => self.call(&self.function.calls[index as usize], instruction.sources()),
            // The end of the function returns. This step only keeps its address alive.
            Step::Return => {}
            Step::Read(pointer) => {
                let (to, from) = (self.destination(result(), Group::ONE), self.pointer(pointer).scalar(Type::UD));
                self.push(
                    match instruction.sources() {
                        &[offset] => {
                            isa::Instruction::binary(Opcode::Add, 1, to, from, self.source(offset, Group::ONE))
                        }
                        _ => isa::Instruction::mov(1, to, from),
                    }
                    .no_mask(),
                );
            }
            Step::Write(pointer) => self.set(self.pointer(pointer), self.source(source(), Group::ONE)),
            Step::SetStackLimit => self.set_stack_limit(self.source(source(), Group::ONE)),
            Step::CheckStack => self.check_stack(self.header_register(), 0, 0),
            Step::SetMarks(at) => {
                self.pass(source(), self.header_offset(), 4, Lanes::All);
                self.move_block(Operation::Store, self.header_register(), self.geometry.simd, at);
            }
            Step::HighestMark(at) => {
                self.move_block(Operation::Load, self.header_register(), self.geometry.simd, at);
                self.highest(result());
            }
            Step::Highest => {
                self.pass(Operand::immediate(0), self.header_offset(), 4, Lanes::All);
                self.pass(source(), self.header_offset(), 4, Lanes::Active);
                self.highest(result());
            }
            Step::FirstLane => self.first_lane(instruction, result(), source()),
        }
    }

    fn first_argument_register(&self) -> u32 {
        self.geometry.window.expect("only a group with calls has arguments").arguments().start
    }

    /// Bytes from the argument registers to the header.
    fn header_offset(&self) -> i32 {
        let registers = u32::from(self.header_register().number) - self.first_argument_register();
        (registers * self.geometry.target.register_bytes) as i32
    }

    /// Each group of lanes, with where its part of a row in the argument registers starts.
    fn rows(&self, offset: i32, stride: u8, lanes: Lanes) -> Vec<(Group, Register)> {
        let bytes = self.geometry.target.register_bytes;
        let start = (self.first_argument_register() * bytes).strict_add_signed(offset);
        // An operand spans at most two registers.
        let groups = self.groups(lanes, self.geometry.lanes.min((2 * bytes / u32::from(stride)) as u8));
        groups.map(|group| (group, self.register_at(start + u32::from(stride) * u32::from(group.first)))).collect()
    }

    fn pass(&mut self, source: Operand, offset: i32, stride: u8, lanes: Lanes) {
        for (group, place) in self.rows(offset, stride, lanes) {
            let to = place.destination(source.ty).strided(stride / source.ty.bytes() as u8);
            let copy = isa::Instruction::mov(group.count, to, self.source(source, group)).at_lane(group.first);
            self.push(if group.no_mask { copy.no_mask() } else { copy });
        }
    }

    /// The greatest of the row that starts at the header, by halves.
    fn highest(&mut self, result: Operand) {
        let row = self.header_register();
        let start = u32::from(row.number) * self.geometry.target.register_bytes;
        for count in (0..self.geometry.simd.ilog2()).rev().map(|power| 1_u8 << power) {
            let to = if count == 1 { self.destination(result, Group::ONE) } else { row.destination(Type::UD) };
            let read = |half: Register| if count == 1 { half.scalar(Type::UD) } else { half.vector(Type::UD) };
            let upper = self.register_at(start + 4 * u32::from(count));
            let select = isa::Instruction::binary(Opcode::Sel, count, to, read(row), read(upper));
            self.push(select.with_condition(Condition::GreaterOrEqual, isa::Flag(0)).no_mask());
        }
    }

    fn first_lane(&mut self, instruction: &Instruction, result: Operand, source: Operand) {
        assert!(self.geometry.halves() == 1, "the lanes of a call through a pointer are in one bank");
        let (index, flag) = (self.header_register(), self.flag(instruction.flag).register());
        self.set(index, flag.scalar(if self.geometry.simd > 16 { Type::UD } else { Type::UW }));
        self.push(
            isa::Instruction::unary(Opcode::Fbl, 1, index.destination(Type::UD), index.scalar(Type::UD)).no_mask(),
        );
        // The address must be in range even if no lane is on (IGC's workaround `resetA0`).
        self.scalar(Opcode::And, index, index.scalar(Type::UD), Source::uw(u16::from(self.geometry.simd) - 1));
        self.scalar(Opcode::Shl, index, index.scalar(Type::UD), Source::uw(2));
        let start = Source::uw(self.slot_byte(source.slot, Group::ONE) as u16);
        let address = Register::ADDRESS.destination(Type::UW);
        self.push(isa::Instruction::binary(Opcode::Add, 1, address, index.scalar(Type::UW), start).no_mask());
        let element = Source::indirect(Indirect { address: 0, offset: 0 }, Region::SCALAR, Type::UD);
        self.set(self.register(result, Group::ONE), element);
    }

    fn call(&mut self, call: &Call, address: &[Operand]) {
        let saved = self.live_registers(call) & call.clobbers;
        self.move_live(Operation::Store, saved);
        if call.callee == Callee::Pointer {
            self.restore_block_header();
        }
        match call.callee {
            Callee::Subroutine(id, link) => self.call_directly(Patch::Call(id), link),
            Callee::Stack(id) => self.call_directly(Patch::Call(id), DESCRIPTOR),
            Callee::Pointer if self.geometry.target.has_fused_eus => self.call_on_fused_eus(address[0]),
            Callee::Pointer => self.call_address(self.source(address[0], Group::ONE)),
        }
        if !matches!(call.callee, Callee::Subroutine(..)) {
            self.find_scratch();
        }
        self.move_live(Operation::Load, saved);
        self.clobbers |= call.clobbers;
        self.private_areas = 0;
    }

    /// Assignment tracks no slot beyond those of a [`Slots`](crate::machine::Slots), so those count as live.
    fn live_registers(&self, call: &Call) -> Registers {
        let (partition, halves) = (self.partition, self.geometry.halves());
        let is_live = |&slot: &u8| {
            (call.live_slots | self.parked_slots).checked_shr(slot.into()).is_none_or(|bits| bits & 1 != 0)
                || partition.spills && slot == partition.offsets_slot()
        };
        let slots = (0..partition.all_slots() as u8).filter(is_live);
        let starts = slots.flat_map(|slot| (0..halves).map(move |half| partition.register(slot, half)));
        let size = self.geometry.slot_registers() / u32::from(halves);
        let shift = partition.uniform_shift.checked_sub(self.shared_start());
        let uniforms = shift.map_or(0, |shift| call.live_uniforms << shift);
        starts.flat_map(|start| start..start + size).fold(uniforms, |all, register| all | self.set_of(register))
    }

    fn move_live(&mut self, operation: Operation, mut registers: Registers) {
        let (mut offset, link) = (self.function.scratch_bytes, self.partition.link_register());
        // Every subroutine of a long chain saves its return address, so that takes no more than its two dwords.
        if self.geometry.window.is_some_and(|window| window.role == Role::Subroutine)
            && registers & self.set_of(link.into()) != 0
        {
            self.move_block(operation, Register::general(link), 2, offset);
            (registers, offset) = (registers & !self.set_of(link.into()), offset + 8);
        }
        let alignment = if registers == 0 { 1 } else { self.geometry.target.register_bytes };
        self.move_registers(operation, registers, offset.next_multiple_of(alignment));
    }

    fn call_directly(&mut self, callee: Patch, link: u8) {
        let destination = Register::general(link).destination(Type::D);
        self.push_patched(
            isa::Instruction { destination, ..isa::Instruction::branch(Opcode::Call, self.geometry.simd) },
            callee,
        );
    }

    /// The target must start a register (workaround 1608127078).
    fn call_address(&mut self, mut address: Source) {
        if !self.geometry.target.has_register_calls {
            return self.call_by_distance(address);
        }
        let descriptor = Register::general(DESCRIPTOR);
        if address.operand.register().is_none_or(|register| register.offset != 0) {
            self.set(descriptor, address);
            address = descriptor.scalar(Type::D);
        }
        self.push(self.call_through(Opcode::Calla, address));
    }

    /// Without `calla` from a register, the target is counted from the call, as in IGC's `applyFusedCallWA`.
    fn call_by_distance(&mut self, address: Source) {
        let descriptor = Register::general(DESCRIPTOR);
        let (to, distance) = (descriptor.destination(Type::D), descriptor.scalar(Type::D));
        let add = |x, y| isa::Instruction::binary(Opcode::Add, 1, to, x, y).at_lane(SPARE_LANE).no_mask();
        let here = Register::new(File::InstructionPointer, 0, 0).scalar(Type::D);
        self.push_patched(add(here.negated(), Source::d(0)), Patch::Origin);
        self.push(add(distance, Source { ty: Type::D, ..address }));
        self.push_patched(self.call_through(Opcode::Call, distance), Patch::Landing);
    }

    fn call_through(&self, opcode: Opcode, target: Source) -> isa::Instruction {
        let mut call = isa::Instruction::branch(opcode, self.geometry.simd);
        call.destination = Register::general(DESCRIPTOR).destination(Type::D);
        call.sources[0] = Source { ty: Type::D, ..target };
        call
    }

    /// Marks the lanes beyond the thread's own as dispatched, so that an instruction for [`SPARE_LANE`] runs even on an
    /// EU with no lane on (IGC's `finishFusedCallWA_preSWSB`).
    pub(super) fn dispatch_spare_lanes(&mut self) {
        let mask = Register::STATE.at(DISPATCH_MASK_BYTE);
        self.scalar(Opcode::Or, mask, mask.scalar(Type::UD), Source::ud(u32::MAX << self.geometry.simd));
    }

    /// Two fused EUs always go to the first one's target. So each makes its own call, and the second hands its target
    /// to the first through cr0.2, which they share. The first reads it even with no lane on, and calls it from there.
    /// (IGC's `applyFusedCallWA`, in `visa/SWWA.cpp`.)
    fn call_on_fused_eus(&mut self, address: Operand) {
        let (address, flag) = (self.source(address, Group::ONE), isa::Flag(0));
        let (kept, shared) = (Register::general(FUSED_TARGET), Register::CONTROL.at(8));
        self.set(kept, Register::STATE.scalar(Type::UD));
        let test = isa::Instruction::binary(
            Opcode::And,
            16,
            Destination::null(Type::UW),
            kept.scalar(Type::UW),
            Source::uw(SECOND_EU),
        );
        self.push(test.with_condition(Condition::Equal, flag).no_mask());
        self.push(isa::Instruction::mov(1, shared.destination(Type::UD), address).predicated(flag, true).no_mask());
        self.push(
            isa::Instruction::mov(1, kept.destination(Type::UD), shared.scalar(Type::UD)).at_lane(SPARE_LANE).no_mask(),
        );

        let [second, end, after] = [(); 3].map(|()| self.listing.new_labels(1));
        let [goto, join] =
            [Opcode::Goto, Opcode::Join].map(|opcode| isa::Instruction::branch(opcode, self.geometry.simd));
        self.branch(goto.predicated(flag, true), second, Some(second));
        self.call_address(address);
        self.branch(goto, second, Some(end));
        self.listing.place(second);
        self.branch(join, end, None);
        self.call_address(kept.scalar(Type::UD));
        self.listing.place(end);
        self.branch(join, after, None);
        self.listing.place(after);
    }

    /// Saves or restores whole registers, at an offset in the frame in scratch memory.
    pub(super) fn move_registers(&mut self, operation: Operation, mut registers: Registers, mut offset: u32) {
        let bytes = self.geometry.target.register_bytes;
        while registers != 0 {
            let first = registers.trailing_zeros();
            let count = 1 << (registers >> first).trailing_ones().min(MAX_BLOCK_BYTES / bytes).ilog2();
            self.move_block(operation, self.shared_register(first as u8), (count * bytes / 4) as u8, offset);
            registers &= !(((1 << count) - 1) << first);
            offset += count * bytes;
        }
        self.scratch_end = self.scratch_end.max(offset);
    }
}

/// The most that IGC saves with one message.
const MAX_BLOCK_BYTES: u32 = 128;
