//! Writes a packed dword one field at a time.
//!
//! The result may have been given the register of a source. That source's field then goes first, and takes no move if
//! it is in place. A source with several fields to move would be overwritten too soon, so the dword is then put
//! together in the spare slot.

use xebec_isa::{self as isa, Type};

use super::{Emitter, Group};
use crate::machine::{Instruction, Operand, Packing};

impl Emitter<'_> {
    pub(super) fn pack(&mut self, instruction: &Instruction, packing: Packing) {
        let (result, sources) = (instruction.results()[0], instruction.sources());
        let bytes = 4 / sources.len() as u8;
        let byte_of = |operand: Operand| {
            let register = self.register(operand, Group::ONE);
            u32::from(register.number) * self.geometry.target.register_bytes + u32::from(register.offset)
        };
        let start = byte_of(result);
        let (mut shared, mut apart) = (0_u8, 0_u8);
        for (index, &source) in sources.iter().enumerate() {
            if source.is_immediate() || byte_of(source) / 4 != start / 4 {
                apart |= 1 << index;
            } else if !packing.is_in_place(sources, index) {
                shared |= 1 << index;
            }
        }
        let is_staged = shared.count_ones() > 1;
        let rounds = if is_staged { [u8::MAX, 0] } else { [shared, apart] };
        let spare = self.partition.spare_slot();
        for index in rounds.into_iter().flat_map(|set| (0..sources.len()).filter(move |index| set >> index & 1 != 0)) {
            let types = if bytes == 1 { [Type::UB, Type::B] } else { [Type::UW, Type::W] };
            let ty = types[usize::from(packing.signed >> index & 1)];
            for group in self.groups(instruction.lanes, self.geometry.lanes) {
                let whole = if is_staged { self.slot(spare, group) } else { self.register(result, group) };
                let field = whole.at(whole.offset + bytes * index as u8).destination(ty).strided(4 / bytes);
                let mut machine = isa::Instruction::mov(group.count, field, self.source(sources[index], group));
                machine.saturate = packing.saturated >> index & 1 != 0;
                self.push_like(machine, instruction, group);
            }
        }
        for group in self.groups(instruction.lanes, self.geometry.lanes).filter(|_| is_staged) {
            let staged = self.slot(spare, group);
            let staged = if group.count == 1 { staged.scalar(Type::UD) } else { staged.vector(Type::UD) };
            self.push_like(
                isa::Instruction::mov(group.count, self.destination(result, group), staged),
                instruction,
                group,
            );
        }
    }
}
