//! Messages: accesses, spills, fences, barriers and the end of the thread.

use smallvec::SmallVec;
use xebec_isa::message::{Fence, Operation};
use xebec_isa::{self as isa, Destination, Message, Opcode, Register, Source, SyncFunction, Type};

use super::{Emitter, Group};
use crate::machine::{Access, Instruction, Lanes, Operand, Varying};
use crate::registers::WIDE_ATOMIC_ROWS;

impl Emitter<'_> {
    pub(super) fn message(
        &self,
        message: Message,
        lanes: u8,
        [result, address, data]: [Register; 3],
    ) -> isa::Instruction {
        isa::Instruction::message(message, lanes, result, address, data, self.geometry.target)
    }

    pub(super) fn access(&mut self, instruction: &Instruction, access: Access) {
        let parts = if instruction.lanes == Lanes::Active { access.space.address_parts() } else { 1 };
        let (address, data) = instruction.sources().split_at(parts);
        for group in self.groups(instruction.lanes, self.geometry.lanes) {
            let address = match *address {
                [whole] => self.register(whole, group),
                [lanes, position, high] => self.stage_private_address([lanes, position], high, group),
                _ => self.stage_address(address, group),
            };
            let [result, data] = [instruction.results(), data]
                .map(|operands| operands.first().map_or(Register::NULL, |&first| self.register(first, group)));
            let send = self.message(access.message(instruction.lanes), group.count, [result, address, data]);
            self.push_like(send, instruction, group);
        }
    }

    /// The staging area holds the address, up to two operands, and the answer.
    pub(super) fn wide_atomic(&mut self, instruction: &Instruction, access: Access) {
        let (address, data) = instruction.sources().split_at(access.space.address_parts());
        let size = self.geometry.target.registers_for(8 * u32::from(self.geometry.lanes));
        for group in self.groups(Lanes::Active, self.geometry.lanes) {
            let area = self.take_staging_area();
            let address = match address {
                &[offset] => self.register(offset, group),
                halves => self.interleave(area, halves, group),
            };
            let data: Vec<Register> = (1..)
                .zip(data.chunks(2))
                .map(|(row, halves)| self.interleave(area + row * size, halves, group))
                .collect();
            let answer = area + (WIDE_ATOMIC_ROWS - 1) * size;
            let result = if instruction.result_count == 0 { Register::NULL } else { Register::general(answer as u8) };
            let registers = [result, address, data.first().copied().unwrap_or(Register::NULL)];
            self.push_like(self.message(access.message(Lanes::Active), group.count, registers), instruction, group);
            for (part, place, half) in self.places_of_halves(answer, instruction.results(), group) {
                let from = place.source(isa::Region::strided(2), Type::UD);
                self.push(isa::Instruction::mov(part.count, self.destination(half, part), from).at_lane(part.first));
            }
        }
    }

    pub(super) fn spill_or_fill(&mut self, instruction: &Instruction, varying: Varying, slot: u8, is_spill: bool) {
        let home = Source::ud(self.assignment.memory[varying].expect("a spilled varying has memory"));
        let operation = if is_spill { Operation::Store } else { Operation::Load };
        for group in self.groups(Lanes::Active, self.geometry.lanes) {
            let address = self.slot(self.partition.address_slot(), group);
            let offsets = self.slot(self.partition.offsets_slot(), group).vector(Type::UD);
            let sum = isa::Instruction::binary(Opcode::Add, group.count, address.destination(Type::UD), offsets, home);
            self.push(sum.at_lane(group.first));
            let slot = self.slot(slot, group);
            let registers = if is_spill { [Register::NULL, address, slot] } else { [slot, address, Register::NULL] };
            let send = self.message(Access::scratch(operation, 1).message(Lanes::Active), group.count, registers);
            self.push_like(send, instruction, group);
        }
    }

    pub(super) fn fence(&mut self, fence: Fence) {
        self.send_and_wait(Message::Fence(fence), 1);
        if fence.unit == isa::SharedFunction::TypedGlobal {
            self.send_and_wait(Message::SamplerFlush, 8);
        }
    }

    fn send_and_wait(&mut self, message: Message, lanes: u8) {
        let answer = self.take_header_register();
        self.push(self.message(message, lanes, [answer, Register::general(0), Register::NULL]).no_mask());
        // Reading the answer is what waits for it.
        self.push(isa::Instruction::mov(8, Destination::null(Type::UD), answer.vector(Type::UD)).no_mask());
    }

    /// Bytes 10 and 11 of the payload count the barrier's producers and consumers. Both are the work-group's threads,
    /// which r0 has in byte 11 (IGC `visa/VisaToG4/TranslateSendSync.cpp`).
    pub(super) fn barrier(&mut self) {
        let header = self.cleared_header();
        let threads = Register::general(0).at(11).scalar(Type::UB);
        self.push(isa::Instruction::mov(2, header.at(10).destination(Type::UB), threads).no_mask());
        self.push(self.message(Message::Barrier, 1, [Register::NULL, header, Register::NULL]).no_mask());
        self.push(isa::Instruction::sync(SyncFunction::Barrier).no_mask());
    }

    /// The message must be sent from the end of the register file.
    pub(super) fn end_thread(&mut self) {
        let header = Register::general((self.geometry.register_count - 1) as u8);
        self.copy_register(header, Register::general(0).vector(Type::UD));
        self.push(self.message(Message::EndOfThread, 8, [Register::NULL, header, Register::NULL]).no_mask());
    }

    pub(super) fn take_header_register(&mut self) -> Register {
        self.payload_header = None;
        self.header_register()
    }

    pub(super) fn cleared_header(&mut self) -> Register {
        let header = self.take_header_register();
        self.copy_register(header, Source::ud(0));
        header
    }

    pub(super) fn copy_register(&mut self, to: Register, from: Source) {
        let dwords = (self.geometry.target.register_bytes / 4) as u8;
        self.push(isa::Instruction::mov(dwords, to.destination(Type::UD), from).no_mask());
    }

    /// Interleaves the halves of each lane's address in the next staging area.
    fn stage_address(&mut self, halves: &[Operand], group: Group) -> Register {
        let area = self.take_staging_area();
        self.interleave(area, halves, group)
    }

    /// Adds the terms of each lane's low half in the next staging area. The high halves may still be there.
    fn stage_private_address(&mut self, terms: [Operand; 2], high: Operand, group: Group) -> Register {
        let bit = 1 << self.next_staging_area;
        let has_high_halves = self.private_areas & bit != 0;
        let area = self.take_staging_area();
        self.private_areas |= bit;
        for (part, place, _) in self.places_of_halves(area, &terms[..1], group) {
            let [to_low, to_high] = [0, 4].map(|offset| place.at(offset).destination(Type::UD).strided(2));
            let [x, y] = terms.map(|term| self.source(term, part));
            self.push(isa::Instruction::binary(Opcode::Add, part.count, to_low, x, y).at_lane(part.first));
            if !has_high_halves {
                self.push(isa::Instruction::mov(part.count, to_high, self.source(high, part)).no_mask());
            }
        }
        Register::general(area as u8)
    }

    /// The first register of the next staging area.
    pub(super) fn take_staging_area(&mut self) -> u32 {
        let area = self.partition.staging_start + self.next_staging_area * self.geometry.staging_registers;
        self.private_areas &= !(1 << self.next_staging_area);
        self.next_staging_area = (self.next_staging_area + 1) % self.partition.staging_areas;
        area
    }

    fn interleave(&mut self, start: u32, halves: &[Operand], group: Group) -> Register {
        for (part, place, half) in self.places_of_halves(start, halves, group) {
            let copy =
                isa::Instruction::mov(part.count, place.destination(Type::UD).strided(2), self.source(half, part));
            self.push(copy.at_lane(part.first));
        }
        Register::general(start as u8)
    }

    /// Where the halves are in a row of 64-bit elements, for as many lanes at a time as two registers hold.
    fn places_of_halves(
        &self,
        start: u32,
        halves: &[Operand],
        group: Group,
    ) -> SmallVec<[(Group, Register, Operand); 4]> {
        let bytes = self.geometry.target.register_bytes;
        let count = group.count.min((2 * bytes / 8) as u8);
        let mut places = SmallVec::new();
        for lane in (0..group.count).step_by(count.into()) {
            let part = Group { first: group.first + lane, count, ..group };
            for (offset, &half) in [0, 4].into_iter().zip(halves) {
                places.push((part, self.register_at(start * bytes + 8 * u32::from(lane) + offset), half));
            }
        }
        places
    }
}
