//! Reading other lanes' dwords, through the address register.

use std::ops::Range;

use xebec_isa::{self as isa, Indirect, Opcode, Region, Register, Source, Type};

use super::{Emitter, Group};
use crate::machine::Instruction;

/// The words of a0. The first half holds the descriptor of scratch memory, in a function that has any.
const ADDRESSES: u8 = 16;

impl Emitter<'_> {
    pub(super) fn shuffle(&mut self, instruction: &Instruction) {
        let &[result, source, lane] = &instruction.operands[..] else { unreachable!("a shuffle has two sources") };
        let first = self.free_addresses().start;
        for group in self.groups(instruction.lanes, self.geometry.lanes.min(ADDRESSES - first)) {
            let from = if let Some(lane) = lane.bits() {
                let lane = Group { first: (lane % u32::from(self.geometry.simd)) as u8, ..Group::ONE };
                self.slot(source.slot, lane).scalar(Type::UD)
            } else {
                self.point_at_lanes(first, source.slot, self.source(lane.typed(Type::UW), group), group);
                let region = if group.count == 1 { Region::SCALAR } else { Region::new(Region::ADDRESS_PER_ROW, 1, 0) };
                Source::indirect(Indirect { address: first, offset: 0 }, region, Type::UD)
            };
            self.push_like(
                isa::Instruction::mov(group.count, self.destination(result, group), from),
                instruction,
                group,
            );
        }
    }

    /// The words of a0 that may hold an address for each lane.
    pub(super) fn free_addresses(&self) -> Range<u8> {
        let is_shared = self.function.scratch_bytes > 0 || self.geometry.window.is_some();
        (if is_shared { ADDRESSES / 2 } else { 0 })..ADDRESSES
    }

    /// A place for a word from each of a group's dwords. Xe-HPC can pack words only to the same lanes of a register
    /// (IGC, `HWConformity::fixByteXBarRestriction`).
    pub(super) fn take_words_for(&mut self, group: Group) -> Register {
        let lanes = (self.geometry.target.register_bytes / 4) as u8;
        self.take_header_register().at(2 * (group.first % lanes))
    }

    /// Sets a group's addresses, from the `first` on, to where those lanes are in a slot.
    ///
    /// The addresses of lanes that are off must be in range too (IGC's workaround `resetA0`), whatever their numbers.
    fn point_at_lanes(&mut self, first: u8, slot: u8, mut lanes: Source, group: Group) {
        let (temporary, count) = (self.take_words_for(group), group.count);
        let so_far = if count == 1 { temporary.scalar(Type::UW) } else { temporary.vector(Type::UW) };
        let (start, per_bank) = (self.slot_byte(slot, Group::ONE), u32::from(self.geometry.lanes));
        let mut steps = Vec::new();
        let number = |value: u32| Source::uw(value as u16);
        if self.geometry.halves() > 1 {
            // The second bank's lanes count on past the slots that lie between.
            let second = self.slot_byte(slot, Group { first: self.geometry.lanes, ..Group::ONE });
            steps.push((Opcode::And, lanes, number(per_bank)));
            steps.push((Opcode::Mul, so_far, number((second - start) / (4 * per_bank) - 1)));
            steps.push((Opcode::Add, so_far, lanes));
            lanes = so_far;
        }
        steps.push((Opcode::Shl, lanes, number(2)));
        steps.push((Opcode::Add, so_far, number(start)));
        for (opcode, x, y) in steps {
            self.push(isa::Instruction::binary(opcode, count, temporary.destination(Type::UW), x, y).no_mask());
        }
        let target = self.geometry.target;
        let (to, in_range) =
            (Register::ADDRESS.at(2 * first), number(self.geometry.register_count * target.register_bytes - 4));
        self.push(isa::Instruction::binary(Opcode::And, count, to.destination(Type::UW), so_far, in_range).no_mask());
    }
}
