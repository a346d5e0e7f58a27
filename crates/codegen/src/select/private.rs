//! Addresses in private memory. The lanes' dwords lie side by side, so lanes that use one index touch one cache line.

use smallvec::smallvec;
use xebec_isa::{Condition, Opcode, Type};

use super::Selector;
use super::memory::Operands;
use crate::Contents;
use crate::machine::{Lanes, Op, Operand, Place, Shape};

impl Selector<'_> {
    /// The halves of the address of this thread's part of the driver's buffer, if private variables are there.
    pub(super) fn find_private_buffer(&mut self) -> Option<[Operand; 2]> {
        let frame = Some(self.payload.frame.in_buffer).filter(|&bytes| bytes > 0)?;
        self.lanes = Lanes::One;
        let state = self.compute(Op::ThreadState, Type::UD, &[]);
        // Close each gap between the bits of the thread's number, from the top.
        let bits = self.target.thread_number_bits;
        let mut number = self.binary(Opcode::And, Type::UD, state, Operand::immediate(bits));
        for gap in (0..bits.ilog2()).rev().filter(|gap| bits >> gap & 1 == 0) {
            let below = self.binary(Opcode::And, Type::UD, number, Operand::immediate((1 << gap) - 1));
            let above = self.binary(Opcode::And, Type::UD, number, Operand::immediate(u32::MAX << gap));
            let above = self.binary(Opcode::Shr, Type::UD, above, Operand::immediate(1));
            number = self.binary(Opcode::Or, Type::UD, above, below);
        }
        let size = self.in_register(Operand::at(Place::TimesWidth(frame)));
        let [low, high] = [(false, Type::D), (true, Type::UD)].map(|(high, ty)| {
            let half = self.function.new_uniform(Shape::Registers(1));
            self.push(Op::Multiply { high }, Lanes::One, &[half.typed(ty)], &[number.typed(ty), size.typed(ty)]);
            half
        });
        let start = self.payload.offset(Contents::PrivateBuffer);
        let base_high = self.binary(Opcode::Add, Type::UD, self.payload_at(start + 4, Type::UD), high);
        Some(self.add_to_wide([self.payload_at(start, Type::UD), base_high], low))
    }

    /// The address operands with which each lane reaches its byte `offset` of private memory.
    pub(super) fn private_address(&mut self, offset: Operand, whole_dword: bool) -> Operands {
        let offset = self.interleaved_offset(offset, whole_dword);
        match self.private_buffer {
            Some(base) => Operands::from_slice(&self.add_to_wide(base, offset)),
            None => smallvec![offset],
        }
    }

    pub(super) fn add_to_wide(&mut self, [low, high]: [Operand; 2], offset: Operand) -> [Operand; 2] {
        let sum = self.binary(Opcode::Add, Type::UD, offset, low);
        let carry = self.compare_registers(Condition::Less, sum, offset);
        [sum, self.binary(Opcode::Add, Type::D, high.typed(Type::D), carry.typed(Type::D).negated())]
    }

    /// Where each lane's byte `offset` of private memory is: `(offset & !3) * width + 4 * lane + (offset & 3)`.
    fn interleaved_offset(&mut self, offset: Operand, whole_dword: bool) -> Operand {
        let mut lanes = self.inputs.lane_offsets();
        let (dword, byte) = match offset.bits() {
            Some(bits) => (Operand::immediate(bits & !3), Operand::immediate(bits & 3)),
            None if whole_dword => (offset, Operand::immediate(0)),
            None => (
                self.binary(Opcode::And, Type::UD, offset, Operand::immediate(!3)),
                self.binary(Opcode::And, Type::UD, offset, Operand::immediate(3)),
            ),
        };
        if byte.bits() != Some(0) {
            lanes = self.binary(Opcode::Add, Type::UD, lanes, byte);
        }
        match dword.bits() {
            Some(0) => lanes,
            Some(bits) => self.binary(Opcode::Add, Type::UD, lanes, Operand::at(Place::TimesWidth(bits))),
            None => {
                let width = Operand::at(Place::TimesWidth(1)).typed(Type::UW);
                self.compute(Op::Alu(Opcode::Mad), Type::UD, &[lanes, dword, width])
            }
        }
    }
}
