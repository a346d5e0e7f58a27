//! Operations on qwords. An operand spans at most two registers, so they run on fewer lanes at a time than others.

use xebec_isa::{self as isa, Destination, Opcode, Region, Register, Source, Type};

use super::{Emitter, Group};
use crate::machine::{Instruction, Lanes, Operand, Shape};

impl Emitter<'_> {
    #[inline(never)]
    pub(super) fn wide(&mut self, instruction: &Instruction, opcode: Opcode) {
        for group in self.groups_of_qwords(instruction.lanes) {
            let mut machine = isa::Instruction::new(opcode, group.count);
            for (source, &operand) in machine.sources.iter_mut().zip(instruction.sources()) {
                *source = self.wide_source(operand, group);
            }
            machine.destination = match instruction.results() {
                &[result] => self.wide_destination(result, group),
                _ => Destination::null(Type::DF),
            };
            machine.condition = instruction.condition;
            if instruction.writes_flag() {
                machine.flag = self.flag(instruction.flag);
            }
            self.push_like(machine, instruction, group);
        }
    }

    #[inline(never)]
    pub(super) fn join(&mut self, instruction: &Instruction) {
        let result = instruction.results()[0];
        for group in self.groups_of_qwords(instruction.lanes) {
            for (byte, &half) in [0, 4].into_iter().zip(instruction.sources()) {
                let to = self.wide_destination(result.part(byte, Type::UD), group);
                self.push_like(isa::Instruction::mov(group.count, to, self.source(half, group)), instruction, group);
            }
        }
    }

    /// Writes a sum of 64 bits for each of a group's lanes, from this register on.
    pub(super) fn add_into(&mut self, start: u32, terms: [Operand; 2], group: Group) -> Register {
        let is_inside = |part: &Group| (group.first..group.first + group.count).contains(&part.first);
        for part in self.groups_of_qwords(Lanes::Active).filter(is_inside) {
            let byte = start * self.geometry.target.register_bytes + 8 * u32::from(part.first - group.first);
            let [x, y] = terms.map(|term| self.wide_source(term, part));
            let sum =
                isa::Instruction::binary(Opcode::Add, part.count, self.register_at(byte).destination(Type::Q), x, y);
            self.push(sum.at_lane(part.first));
        }
        Register::general(start as u8)
    }

    pub(super) fn has_qwords(&self, operand: Operand) -> bool {
        operand.uniform().is_some_and(|uniform| self.function.uniforms[uniform] == Shape::Qwords)
    }

    fn groups_of_qwords(&self, lanes: Lanes) -> impl Iterator<Item = Group> + use<> {
        self.groups(lanes, (2 * self.geometry.target.register_bytes / 8) as u8)
    }

    /// Where a group's first lane has its element, and the stride, if the operand has a qword for each lane.
    fn in_qwords(&self, operand: Operand, group: Group) -> Option<(Register, u8)> {
        let uniform = operand.uniform().filter(|_| self.has_qwords(operand))?;
        let byte = self.uniform_byte(uniform) + 8 * u32::from(group.first) + u32::from(operand.offset);
        Some((self.register_at(byte), 8 / operand.ty.bytes() as u8))
    }

    fn wide_source(&self, operand: Operand, group: Group) -> Source {
        let Some((register, stride)) = self.in_qwords(operand, group) else { return self.source(operand, group) };
        let source = register.source(Region::strided(stride), operand.ty);
        Source { negate: operand.negate, absolute: operand.absolute, ..source }
    }

    /// A dword that is made from a qword takes a qword's room, even in one lane.
    fn wide_destination(&self, operand: Operand, group: Group) -> Destination {
        let stride = if operand.varying().is_some() { 1 } else { 8 / operand.ty.bytes() as u8 };
        let register = self.in_qwords(operand, group).map_or_else(|| self.register(operand, group), |place| place.0);
        register.destination(operand.ty).strided(stride)
    }
}
