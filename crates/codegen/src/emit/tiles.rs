//! 2D block messages, and the moves between their registers and the lanes.

use xebec_isa::message::Block2d;
use xebec_isa::{self as isa, Message, Region, Register};

use super::{Emitter, Group};
use crate::machine::{Instruction, Lanes, Operand};

impl Emitter<'_> {
    #[inline(never)]
    pub(super) fn tile(&mut self, instruction: &Instruction, message: Block2d) {
        let group = self.whole_sub_group();
        let register = |operand: Option<&Operand>| operand.map_or(Register::NULL, |&first| self.register(first, group));
        let (results, sources) = (instruction.results(), instruction.sources());
        let registers = [results.first(), sources.first(), sources.get(1)].map(register);
        self.push(self.message(Message::Block2d(message), group.count, registers));
    }

    /// Each lane's unit is `pitch` bytes after the one before, from this byte of the message's register or buffer on.
    #[inline(never)]
    pub(super) fn tile_unit(&mut self, instruction: &Instruction, store: bool, byte: u16, pitch: u8) {
        let (&[to, from], group) = (&instruction.operands[..], self.whole_sub_group()) else {
            unreachable!("a move has one source")
        };
        let rows = if store { to } else { from };
        let start = u32::from(self.register(rows, group).number) * self.geometry.target.register_bytes;
        let (place, stride) = (self.register_at(start + u32::from(byte)), pitch / rows.ty.bytes() as u8);
        let (to, from) = match store {
            true => (place.destination(rows.ty).strided(stride), self.source(from, group)),
            false => (self.destination(to, group), place.source(Region::strided(stride), rows.ty)),
        };
        self.push(isa::Instruction::mov(group.count, to, from));
    }

    fn whole_sub_group(&self) -> Group {
        self.groups(Lanes::Active, self.geometry.simd).next().expect("there are lanes")
    }
}
