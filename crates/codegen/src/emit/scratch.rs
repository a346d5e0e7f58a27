//! Reaching scratch memory, for spills and for what calls save.
//!
//! The load/store cache has a surface for it, which a0 names. The data port has none, so there each address includes
//! the start that r0.5 gives.

use xebec_isa::message::{Operation, Scratch};
use xebec_isa::{self as isa, Message, Opcode, Register, Source, Type};

use super::{Emitter, Group};
use crate::calls::convention::{Pointer, SCRATCH_STATE_BYTE};
use crate::machine::{Access, Instruction, Lanes, Varying};
use crate::payload::{SCRATCH_BYTE, SCRATCH_MASK, relay_bytes};

/// The bytes that the offset in a scratch block message's descriptor reaches.
const DESCRIPTOR_REACH: u32 = 128 * 1024;

impl Emitter<'_> {
    /// Scratch messages name their surface through a0, in units of 16 bytes (Mesa `brw_lower_fill_spill.cpp`).
    pub(super) fn set_up_scratch(&mut self) {
        if self.geometry.target.has_lsc {
            self.read_scratch_bits(self.save_address().at(SCRATCH_STATE_BYTE));
            self.find_scratch();
        }
    }

    fn read_scratch_bits(&mut self, to: Register) {
        self.scalar(Opcode::And, to, Register::general(0).at(SCRATCH_BYTE).scalar(Type::UD), Source::ud(SCRATCH_MASK));
    }

    /// Points a0 at the scratch surface again, since a stack function need not leave it alone.
    pub(super) fn find_scratch(&mut self) {
        if self.geometry.target.has_lsc {
            let state = self.save_address().at(SCRATCH_STATE_BYTE).scalar(Type::UD);
            self.scalar(Opcode::Shr, Register::ADDRESS.at(4 * Access::SCRATCH_DESCRIPTOR), state, Source::ud(4));
        }
    }

    /// Sets a dword to the address of a byte of the thread's frames in scratch memory.
    pub(super) fn set_scratch_address(&mut self, to: Register, offset: u32) {
        if self.geometry.target.has_lsc {
            return self.set(to, Source::ud(offset));
        }
        self.read_scratch_bits(to);
        let offset = offset + self.geometry.window.map_or(0, |_| relay_bytes(self.geometry.target));
        if offset > 0 {
            self.scalar(Opcode::Add, to, to.scalar(Type::UD), Source::ud(offset));
        }
    }

    /// Whether a spill's message can hold its place, and so needs no addresses.
    fn spills_by_descriptor(&self) -> bool {
        !self.geometry.target.has_lsc
            && self.geometry.window.is_none()
            && self.function.scratch_bytes <= DESCRIPTOR_REACH
    }

    /// Fills the slot with each lane's address in scratch memory, if the function's spills need it.
    pub(super) fn set_up_spills(&mut self) {
        if !self.partition.spills || self.spills_by_descriptor() {
            return;
        }
        let mut frame = self.geometry.window.map(|_| self.pointer(Pointer::ScratchFrame));
        if frame.is_none() && !self.geometry.target.has_lsc {
            let start = *frame.insert(self.take_header_register());
            self.set_scratch_address(start, 0);
        }
        let frame = frame.map(|frame| frame.scalar(Type::UD));
        let work = self.slot(self.partition.address_slot(), Group::ONE);
        self.lane_numbers(work, self.geometry.lanes);
        for group in self.groups(Lanes::All, self.geometry.lanes) {
            let offsets = self.slot(self.partition.offsets_slot(), group).destination(Type::UD);
            let (first, numbers) = (Source::uw(4 * u16::from(group.first)), work.vector(Type::UW));
            self.push(isa::Instruction::binary(Opcode::Shl, group.count, offsets, numbers, Source::ud(2)).no_mask());
            for start in (group.first > 0).then_some(first).into_iter().chain(frame) {
                let shifted = self.slot(self.partition.offsets_slot(), group).vector(Type::UD);
                self.push(isa::Instruction::binary(Opcode::Add, group.count, offsets, shifted, start).no_mask());
            }
        }
    }

    pub(super) fn spill_or_fill(&mut self, instruction: &Instruction, varying: Varying, slot: u8, store: bool) {
        let home = self.assignment.memory[varying].expect("a spilled varying has memory");
        let access = Access::scratch(if store { Operation::Store } else { Operation::Load }, 1);
        for group in self.groups(Lanes::Active, self.geometry.lanes) {
            let (message, address) = if self.spills_by_descriptor() {
                let (offset, bytes) = (home + 4 * u32::from(group.first), 4 * u16::from(group.count));
                let message = Message::Scratch(Scratch { store, offset, bytes, dword_lanes: store });
                if !store {
                    self.fill_whole(instruction, message, slot, group);
                    continue;
                }
                (message, Register::general(0))
            } else {
                let address = self.slot(self.partition.address_slot(), group);
                let offsets = self.slot(self.partition.offsets_slot(), group).vector(Type::UD);
                let to = address.destination(Type::UD);
                let sum = isa::Instruction::binary(Opcode::Add, group.count, to, offsets, Source::ud(home));
                self.push(sum.at_lane(group.first));
                (access.message(Lanes::Active, group.count, self.geometry.target), address)
            };
            let registers = transfer(access.operation, self.slot(slot, group), address);
            self.push_like(self.message(message, group.count, registers), instruction, group);
        }
    }

    /// IGC reads scratch blocks only with all of 16 lanes, and nothing says that a read heeds the mask. The slot's other
    /// lanes may hold another value, so the block arrives in the slot for addresses, which is idle.
    fn fill_whole(&mut self, instruction: &Instruction, message: Message, slot: u8, group: Group) {
        let whole = self.slot(self.partition.address_slot(), group);
        self.push(self.message(message, 16, [whole, Register::general(0), Register::NULL]).no_mask());
        let to = self.slot(slot, group).destination(Type::UD);
        self.push_like(isa::Instruction::mov(group.count, to, whole.vector(Type::UD)), instruction, group);
    }

    /// Stores or loads adjacent dwords at an offset in the frame in scratch memory.
    pub(super) fn move_block(&mut self, operation: Operation, first: Register, dwords: u8, offset: u32) {
        let frame = self.pointer(Pointer::ScratchFrame).scalar(Type::UD);
        self.scalar(Opcode::Add, self.save_address(), frame, Source::ud(offset));
        self.send_block(operation, first, dwords);
    }

    /// The same at the address that is in place already.
    pub(super) fn send_block(&mut self, operation: Operation, first: Register, dwords: u8) {
        let (address, target) = (self.save_address(), self.geometry.target);
        if !target.has_lsc && dwords > 1 {
            return self.scatter_block(operation, first, dwords, address);
        }
        let message = Access::scratch(operation, dwords).message(Lanes::One, 1, target);
        self.push(self.message(message, 1, transfer(operation, first, address)).no_mask());
    }

    /// The data port writes blocks only in aligned owords, so each dword takes a lane, a register at a time.
    pub(super) fn scatter_block(&mut self, operation: Operation, first: Register, dwords: u8, start: Register) {
        let work = if self.geometry.window.is_some() { self.save_address() } else { self.take_header_register() };
        let (numbers, addresses, lanes) = (work.at(16), work.destination(Type::UD), dwords.min(8));
        let message = Access::scratch(operation, 1).message(Lanes::All, lanes, self.geometry.target);
        self.lane_numbers(numbers, 8);
        for index in 0..dwords / lanes {
            let (start, numbers) = (start.scalar(Type::UD), numbers.vector(Type::UW));
            let next = match index {
                0 => isa::Instruction::ternary(Opcode::Mad, 8, addresses, start, numbers, Source::uw(4)),
                _ => isa::Instruction::binary(Opcode::Add, 8, addresses, work.vector(Type::UD), Source::uw(32)),
            };
            self.push(next.no_mask());
            let registers = transfer(operation, Register::general(first.number + index), work);
            self.push(self.message(message, lanes, registers).no_mask());
        }
    }
}

/// The result, address and data of a load or store.
fn transfer(operation: Operation, value: Register, address: Register) -> [Register; 3] {
    if operation == Operation::Store { [Register::NULL, address, value] } else { [value, address, Register::NULL] }
}
