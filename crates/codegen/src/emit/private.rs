//! Accesses to private variables that are in registers.
//!
//! An index goes through the address register. A source may have an address for each lane, but a destination has only
//! one (PRM, "Region Alignment Rules for Indirect Register Addressing"), so each lane's store is a move of its own.

use xebec_isa::{self as isa, Destination, File, Indirect, Opcode, Region, Register, Source, Span, Type};

use super::{Emitter, Group};
use crate::frame::Home;
use crate::machine::{Instruction, Op, Operand};

impl Emitter<'_> {
    /// The frame and the header register, if nothing else is addressed indirectly. An access to the frame then need
    /// not wait for every message that is under way.
    pub(super) fn indirect_reach(&self) -> Option<Span> {
        let target = self.geometry.target;
        let (start, end) =
            (self.geometry.frame_byte() as u16, (self.geometry.register_count * target.register_bytes) as u16);
        let shuffles = || self.function.instructions().any(|instruction| matches!(instruction.op, Op::Shuffle));
        (self.geometry.frame.is_in_registers() && !shuffles()).then_some(Span { file: File::General, start, end })
    }

    pub(super) fn private(&mut self, instruction: &Instruction, ty: Type) {
        let (position, data) = (instruction.sources()[0], instruction.sources().get(1).copied());
        if position.varying().is_some() {
            return self.private_by_lane(instruction, position, data, ty);
        }
        let (start, stride) = (self.geometry.frame_byte(), 4 / ty.bytes() as u8);
        let is_shared = self.geometry.frame.home == Home::SharedRegisters;
        let width = if is_shared { 1 } else { u32::from(self.geometry.simd) };
        let known = position.bits().map(|offset| start + (offset & !3) * width + (offset & 3));
        if known.is_none() {
            self.point_at(position, 0, Group::ONE);
        }
        for group in self.groups(instruction.lanes, self.geometry.lanes) {
            let skipped = if is_shared { 0 } else { 4 * group.first };
            let operand = match known {
                Some(byte) => isa::Operand::Register(self.register_at(byte + u32::from(skipped))),
                None => isa::Operand::Indirect(Indirect { address: 0, offset: skipped.into() }),
            };
            let (to, from) = match data {
                Some(data) => (Destination { operand, stride, ty }, self.source(data, group)),
                None => {
                    let region = if is_shared { Region::SCALAR } else { Region::strided(stride) };
                    (self.destination(instruction.results()[0], group), Source { operand, region, ty, ..Source::NONE })
                }
            };
            self.push_like(isa::Instruction::mov(group.count, to, from), instruction, group);
        }
    }

    fn private_by_lane(&mut self, instruction: &Instruction, position: Operand, data: Option<Operand>, ty: Type) {
        let addresses = self.free_addresses();
        // The lanes that are off need addresses too (IGC's workaround `resetA0`). Their stores land in the header.
        let header = self.take_header_register();
        let elsewhere = Source::uw(u16::from(header.number) * self.geometry.target.register_bytes as u16);
        for group in self.groups(instruction.lanes, self.geometry.lanes.min(addresses.len() as u8)) {
            let all = Register::ADDRESS.at(2 * addresses.start).destination(Type::UW);
            self.push(isa::Instruction::mov(group.count, all, elsewhere).no_mask());
            self.point_at(position, addresses.start, group);
            let Some(data) = data else {
                let each = Region::new(Region::ADDRESS_PER_ROW, 1, 0);
                let from = Source::indirect(Indirect { address: addresses.start, offset: 0 }, each, ty);
                let to = self.destination(instruction.results()[0], group);
                self.push_like(isa::Instruction::mov(group.count, to, from), instruction, group);
                continue;
            };
            for lane in 0..group.count {
                let operand = isa::Operand::Indirect(Indirect { address: addresses.start + lane, offset: 0 });
                let mut from = self.source(data, Group { first: group.first + lane, ..Group::ONE });
                if !from.is_immediate() {
                    from.region = Region::SCALAR;
                }
                let to = Destination { operand, stride: 4 / ty.bytes() as u8, ty };
                self.push(isa::Instruction::mov(1, to, from).no_mask());
            }
        }
    }

    /// Sets a group's addresses, from the `first` on, to its positions in the frame.
    fn point_at(&mut self, position: Operand, first: u8, group: Group) {
        let to = Register::ADDRESS.at(2 * first).destination(Type::UW);
        let (mut position, start) = (self.source(position.typed(Type::UW), group), self.geometry.frame_byte());
        if group.count > 1 && self.geometry.target.packs_in_place {
            let words = self.take_words_for(group);
            self.push(isa::Instruction::mov(group.count, words.destination(Type::UW), position).at_lane(group.first));
            position = words.vector(Type::UW);
        }
        let sum = isa::Instruction::binary(Opcode::Add, group.count, to, position, Source::uw(start as u16));
        self.push(if group.no_mask { sum.no_mask() } else { sum.at_lane(group.first) });
    }
}
