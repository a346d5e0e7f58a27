//! Integer arithmetic. Bytes and words are computed as dwords, and read at their own width where that matters.

use xebec_ir::{self as ir, Binary, Unary, Value};
use xebec_isa::{Condition, Opcode, Type};

use super::Selector;
use super::operands::{Reads, as_word, can_be_third, integer_type};
use crate::machine::{Lanes, Op, Operand};

impl Selector<'_> {
    pub(super) fn integer_unary(&mut self, op: Unary, x: Value) -> Operand {
        let opcode = match op {
            Unary::Abs => {
                let source = self.in_register(self.exact(x, true, Reads::Bytes));
                return self.compute(Op::Alu(Opcode::Mov), Type::D, &[Operand { absolute: true, ..source }]);
            }
            Unary::CountOnes => Opcode::Cbit,
            Unary::LeadingZeros => Opcode::Lzd,
            Unary::TrailingZeros => Opcode::Fbl,
            Unary::ReverseBits => Opcode::Bfrev,
            _ => unreachable!("{op:?} is a floating-point operation"),
        };
        let source = self.in_register(self.plain(x));
        let result = self.compute(Op::Alu(opcode), Type::UD, &[source]);
        // `fbl` gives all ones for zero.
        if opcode == Opcode::Fbl {
            self.extreme(Condition::Less, Type::UD, result, Operand::immediate(32))
        } else {
            result
        }
    }

    pub(super) fn integer_binary(&mut self, value: Value, op: Binary, x: Value, y: Value) -> Operand {
        if op == Binary::And
            && let Some(part) = self.as_extension(value, Reads::Bytes)
        {
            return self.copy(part);
        }
        match op {
            Binary::Add | Binary::Sub => self.sum(value, [(x, false), (y, op == Binary::Sub)]),
            Binary::Mul => self.product(x, y),
            Binary::And | Binary::Or | Binary::Xor => self.logic(op, x, y),
            Binary::Shl => {
                let (shifted, amount) = (self.low_bits(x, Reads::Bytes), self.shift_amount(y));
                self.binary(Opcode::Shl, Type::D, shifted, amount.typed(Type::D))
            }
            Binary::LShr | Binary::AShr | Binary::RotateLeft => {
                let signed = op == Binary::AShr;
                let whole = integer_type(32, signed);
                let shifted = match self.plain(x) {
                    known if known.is_immediate() => self.exact(x, signed, Reads::Bytes),
                    register => register.typed(integer_type(self.source.ty(x).bits(), signed)),
                };
                let opcode = match op {
                    Binary::LShr => Opcode::Shr,
                    Binary::AShr => Opcode::Asr,
                    _ => Opcode::Rol,
                };
                self.binary(opcode, whole, shifted, self.shift_amount(y).typed(whole))
            }
            Binary::SMin | Binary::SMax | Binary::UMin | Binary::UMax => {
                let signed = matches!(op, Binary::SMin | Binary::SMax);
                let is_least = matches!(op, Binary::SMin | Binary::UMin);
                let condition = if is_least { Condition::Less } else { Condition::GreaterOrEqual };
                let (x, y) = (self.exact(x, signed, Reads::Words), self.exact(y, signed, Reads::Words));
                self.extreme(condition, integer_type(32, signed), x, y)
            }
            Binary::UMulHigh | Binary::SMulHigh => {
                self.through_accumulator(x, y, integer_type(32, op == Binary::SMulHigh), true)
            }
            _ => unreachable!("lowering leaves no integer {op:?}"),
        }
    }

    /// The lesser or greater of two operands.
    pub(super) fn extreme(&mut self, condition: Condition, ty: Type, x: Operand, y: Operand) -> Operand {
        let result = self.commutative(Opcode::Sel, ty, x, y);
        self.last().condition = Some(condition);
        result
    }

    /// The hardware reads only the low five bits of a shift's amount, so a mask that keeps them can go.
    fn shift_amount(&self, amount: Value) -> Operand {
        match self.nearby(amount) {
            Some(ir::Instruction { op: ir::Op::Binary(Binary::And), operands, .. })
                if self.source.constant_bits(operands[1]).is_some_and(|mask| mask & 31 == 31) =>
            {
                self.plain(operands[0])
            }
            _ => self.plain(amount),
        }
    }

    pub(super) fn truncation(&mut self, x: Value, to: ir::Type) -> Operand {
        if to != ir::Type::BOOL {
            return self.saturating_truncation(x, to).unwrap_or_else(|| self.plain(x));
        }
        let bit = self.commutative(Opcode::And, Type::UD, self.plain(x), Operand::immediate(1));
        self.copy(bit.typed(Type::D).negated())
    }

    pub(super) fn extension(&mut self, value: Value, x: Value, signed: bool) -> Operand {
        if self.source.ty(x) == ir::Type::BOOL {
            return if signed { self.plain(x) } else { self.copy(self.plain(x).typed(Type::D).negated()) };
        }
        // The load/store cache fills the rest of a narrow load's dword with zeros.
        if !signed && self.target.has_lsc && matches!(self.source[x].op, ir::Op::Load(_)) {
            return self.plain(x);
        }
        let part = self.as_extension(value, Reads::Bytes).unwrap_or_else(|| self.exact(x, signed, Reads::Bytes));
        self.copy(part)
    }

    /// A `mad`, if that saves an instruction. `spares_move` says that the product costs more than a scalar move.
    pub(super) fn multiply_add(
        &mut self,
        product: &ir::Instruction,
        addend: Value,
        spares_move: bool,
    ) -> Option<Operand> {
        let (x, y) = (product.operands[0], product.operands[1]);
        let (whole, word) = if product.op == ir::Op::Binary(Binary::Shl) {
            let amount = self.source.constant_bits(y).filter(|&amount| amount < 16)?;
            (self.low_bits(x, Reads::Words), as_word(Operand::immediate(1 << amount))?)
        } else {
            self.narrow_factors(x, y)?
        };
        let addend = self.low_bits(addend, Reads::Words);
        let fits = spares_move || !addend.is_immediate() || !word.is_immediate() && as_word(addend).is_some();
        (fits && can_be_third(word)).then(|| self.ternary(Op::Alu(Opcode::Mad), Type::D, [addend, whole, word]))
    }

    /// The factors as a dword and a word, which is what the multiplier takes, if one of them fits in a word.
    fn narrow_factors(&mut self, x: Value, y: Value) -> Option<(Operand, Operand)> {
        [(x, y), (y, x)].into_iter().find_map(|(whole, word)| {
            let word = self.as_factor(word)?;
            Some((self.low_bits(whole, Reads::Words), word))
        })
    }

    fn as_factor(&mut self, value: Value) -> Option<Operand> {
        let operand = self.low_bits(value, Reads::Words);
        if operand.is_immediate() {
            return as_word(operand);
        }
        if operand.ty.bytes() == 2 {
            return Some(operand);
        }
        let source = self.source;
        let mut upper_zeros =
            || self.known_bits.get_or_insert_with(|| xebec_opt::known_bits(source))[value].zeros >> 16;
        let fits = source.ty(value).bits() <= 16 || upper_zeros() as u16 == u16::MAX;
        fits.then(|| operand.typed(Type::UW))
    }

    fn product(&mut self, x: Value, y: Value) -> Operand {
        if let Some((whole, word)) = self.narrow_factors(x, y) {
            return self.binary(Opcode::Mul, Type::D, whole, word);
        }
        if self.lanes == Lanes::One {
            return self.through_accumulator(x, y, Type::D, false);
        }
        // The accumulator holds eight lanes at a time, so for more it is shorter to multiply by each half.
        let (x, y) = self.factors(x, y, Type::D);
        let upper = self.compute(Op::Alu(Opcode::Mul), Type::D, &[x, y.part(2, Type::UW)]);
        let upper = self.binary(Opcode::Shl, Type::D, upper.typed(Type::D), Operand::immediate(16).typed(Type::D));
        self.compute(Op::Alu(Opcode::Mad), Type::D, &[upper.typed(Type::D), x, y.typed(Type::UW)])
    }

    fn through_accumulator(&mut self, x: Value, y: Value, ty: Type, high: bool) -> Operand {
        let (x, y) = self.factors(x, y, ty);
        // `mach` reads the accumulator at its result's own offset, so a scalar result must start a register.
        let result = if self.lanes == Lanes::One { self.fresh_register() } else { self.fresh() };
        self.push(Op::Multiply { high }, self.lanes, &[result.typed(ty)], &[x, y]);
        result
    }

    /// Two dwords, of which the first is in a register.
    fn factors(&mut self, x: Value, y: Value, ty: Type) -> (Operand, Operand) {
        let (x, y) = (self.plain(x).typed(ty), self.plain(y).typed(ty));
        let (x, y) = if x.is_immediate() { (y, x) } else { (x, y) };
        (self.in_register(x), y)
    }
}
