//! Rounding to bfloat16.

use xebec_ir::Value;
use xebec_isa::{Opcode, Type};

use super::Selector;
use crate::machine::{Op, Operand};

/// The highest bit of a bfloat16's fraction.
const QUIET: u32 = 0x40;

impl Selector<'_> {
    /// The type `bf` comes with the matrix engine (IGC `hasBFMixMode`).
    #[cold]
    pub(super) fn bfloat(&mut self, x: Value) -> Operand {
        let bits = self.in_register(self.plain(x));
        if !self.target.has_systolic {
            return self.bfloat_by_integers(bits);
        }
        let rounded = self.compute(Op::ToBfloat, Type::BF, &[bits.typed(Type::F)]);
        self.copy(rounded.typed(Type::UW))
    }

    fn bfloat_by_integers(&mut self, bits: Operand) -> Operand {
        let mut apply = |opcode, ty, x: Operand, y: Operand| self.binary(opcode, ty, x.typed(ty), y.typed(ty));
        let number = Operand::immediate;
        let high = apply(Opcode::Shr, Type::UD, bits, number(16));
        let odd = apply(Opcode::And, Type::UD, high, number(1));
        let bias = apply(Opcode::Add, Type::UD, odd, number(0x7fff));
        // A NaN is cut short and made quiet: rounding could carry it into the sign, or leave it no bit of its fraction.
        let magnitude = apply(Opcode::And, Type::UD, bits, number(0x7fff_ffff));
        let excess = apply(Opcode::Add, Type::D, magnitude, number(!f32::INFINITY.to_bits()));
        let is_number = apply(Opcode::Asr, Type::D, excess, number(31));
        let change = apply(Opcode::And, Type::UD, bias, is_number);
        let sum = apply(Opcode::Add, Type::UD, bits, change);
        let rounded = apply(Opcode::Shr, Type::UD, sum, number(16));
        let is_nan = apply(Opcode::Xor, Type::UD, is_number, number(u32::MAX));
        let quiet = apply(Opcode::And, Type::UD, is_nan, number(QUIET));
        apply(Opcode::Or, Type::UD, rounded, quiet)
    }
}
