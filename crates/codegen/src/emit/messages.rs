//! Messages: accesses, fences, barriers and the end of the thread.

use smallvec::SmallVec;
use xebec_isa::message::{Fence, LegacyFence};
use xebec_isa::{self as isa, Destination, Message, Opcode, Register, Source, SyncFunction, Type};

use super::{Emitter, Group};
use crate::machine::{Access, Instruction, Lanes, Operand, Space};
use crate::registers::WIDE_ATOMIC_ROWS;

/// What a legacy fence on global memory flushes, as IGC's do.
const INVALIDATE_L1: u8 = 1;
/// The bits of r0.2 that name the work-group's barrier, where its message does not count threads.
const BARRIER_ID: u32 = 0x7f00_0000;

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
        let target = self.geometry.target;
        if !target.has_lsc && instruction.lanes == Lanes::One && access.space == Space::Scratch && access.count > 1 {
            let first = self.register(*data.first().unwrap_or(&instruction.operands[0]), Group::ONE);
            return self.scatter_block(access.operation, first, access.count, self.register(address[0], Group::ONE));
        }
        let size = self.geometry.lanes.min(access.max_lanes(target));
        let is_split = size < self.geometry.lanes && instruction.lanes == Lanes::Active;
        for group in self.groups(instruction.lanes, size) {
            let address = match *address {
                [whole] => self.register(whole, group),
                [lanes, position, high] => self.stage_private_address([lanes, position], high, group),
                _ => {
                    let area = self.take_staging_area();
                    self.stage_address(area, address, group)
                }
            };
            let [result, mut payload] = [instruction.results(), data]
                .map(|operands| operands.first().map_or(Register::NULL, |&first| self.register(first, group)));
            if is_split {
                // Part of a slot is not adjacent to the same part of the next, but half of the staging area is free.
                self.private_areas = 0;
                if data.len() > 1 {
                    payload = Register::general(address.number + self.geometry.row_registers(size) as u8);
                    for (number, &operand) in (payload.number..).zip(data) {
                        let (to, from) = (Register::general(number).destination(Type::UD), self.source(operand, group));
                        self.push(isa::Instruction::mov(group.count, to, from).at_lane(group.first));
                    }
                }
            }
            let message = access.message(instruction.lanes, group.count, target);
            let send = self.message(message, group.count, [result, address, payload]);
            self.push_like(send, instruction, group);
        }
    }

    /// The staging area holds the address, up to two operands, and the answer.
    pub(super) fn wide_atomic(&mut self, instruction: &Instruction, access: Access) {
        let (address, data) = instruction.sources().split_at(access.space.address_parts());
        let lanes = self.geometry.lanes.min(access.max_lanes(self.geometry.target));
        let (size, message) =
            (self.geometry.row_registers(lanes), access.message(Lanes::Active, lanes, self.geometry.target));
        for group in self.groups(Lanes::Active, lanes) {
            let area = self.take_staging_area();
            let address = match address {
                &[offset] => self.register(offset, group),
                parts => self.stage_address(area, parts, group),
            };
            let data: Vec<Register> = (1..)
                .zip(data.chunks(2))
                .map(|(row, halves)| self.interleave(area + row * size, halves, group))
                .collect();
            let answer = area + (WIDE_ATOMIC_ROWS - 1) * size;
            let result = if instruction.result_count == 0 { Register::NULL } else { Register::general(answer as u8) };
            let registers = [result, address, data.first().copied().unwrap_or(Register::NULL)];
            self.push_like(self.message(message, group.count, registers), instruction, group);
            for (part, place, half) in self.places_of_halves(answer, instruction.results(), group) {
                let from = place.source(isa::Region::strided(2), Type::UD);
                self.push(isa::Instruction::mov(part.count, self.destination(half, part), from).at_lane(part.first));
            }
        }
    }

    pub(super) fn fence(&mut self, fence: Fence) {
        if self.geometry.target.has_lsc {
            self.send_and_wait(Message::Fence(fence), 1);
        } else {
            let local = fence.unit == isa::SharedFunction::SharedLocal;
            let flushes = if local { 0 } else { INVALIDATE_L1 };
            self.send_and_wait(Message::LegacyFence(LegacyFence { local, commit: true, flushes }), 8);
        }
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

    pub(super) fn barrier(&mut self, signals: bool, waits: bool) {
        if signals {
            self.signal_barrier();
        }
        if waits {
            self.push(isa::Instruction::sync(SyncFunction::Barrier).no_mask());
        }
    }

    /// Bytes 10 and 11 of the payload count the barrier's producers and consumers. Both are the work-group's threads,
    /// which r0 has in byte 11. Xe-LP has one barrier id instead (IGC `visa/VisaToG4/TranslateSendSync.cpp`).
    fn signal_barrier(&mut self) {
        let header = self.take_header_register();
        if self.geometry.target.barrier_counts_threads {
            self.copy_register(header, Source::ud(0));
            let threads = Register::general(0).at(11).scalar(Type::UB);
            self.push(isa::Instruction::mov(2, header.at(10).destination(Type::UB), threads).no_mask());
        } else {
            let (to, given) = (header.destination(Type::UD), Register::general(0).at(8).scalar(Type::UD));
            self.push(isa::Instruction::binary(Opcode::And, 8, to, given, Source::ud(BARRIER_ID)).no_mask());
        }
        self.push(self.message(Message::Barrier, 1, [Register::NULL, header, Register::NULL]).no_mask());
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

    /// Puts each lane's address in a staging area, from its halves or its terms.
    fn stage_address(&mut self, area: u32, parts: &[Operand], group: Group) -> Register {
        match *parts {
            [offset, base] if self.has_qwords(offset) => self.add_into(area, [offset, base], group),
            _ => self.interleave(area, parts, group),
        }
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
