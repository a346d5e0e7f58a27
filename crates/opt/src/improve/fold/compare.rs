//! Rules for integer comparisons. A constant comes second, and an order against it is strict.

use xebec_ir::{Binary, Cast, IntPredicate, Op, Type, Value, evaluate};

use super::Folder;

impl Folder<'_> {
    pub(super) fn simplify_compare(&mut self, predicate: IntPredicate, x: Value, y: Value) -> Option<Value> {
        use IntPredicate::*;
        let ty = self.ty(x);
        if x == y {
            return Some(self.constant(Type::BOOL, matches!(predicate, Eq | Ule | Uge | Sle | Sge).into()));
        }
        if self.comes_second(x, y) {
            return Some(self.compare(predicate.swapped(), y, x));
        }
        if let (Op::Parameter(index), Op::Constant(0), Eq | Ne) = (self.function[x].op, self.function[y].op, predicate)
            && self.function.parameters[index as usize].non_null
        {
            return Some(self.constant(Type::BOOL, (predicate == Ne).into()));
        }
        if !ty.is_int() {
            return None;
        }
        if let Some(truth) = self.decide(predicate, x, y) {
            return Some(self.constant(Type::BOOL, truth.into()));
        }
        if ty == Type::BOOL {
            return Some(self.compare_truths(predicate, x, y));
        }
        if let Some(bits) = self.bits(y)
            && let Some(simpler) = self.simplify_against_constant(predicate, ty, x, bits)
        {
            return Some(simpler);
        }
        if ty != Type::I64 {
            return None;
        }
        let predicate = match predicate {
            _ if self.fits_32_bits(x, true) && self.fits_32_bits(y, true) => predicate,
            _ if !self.fits_32_bits(x, false) || !self.fits_32_bits(y, false) => return None,
            Slt => Ult,
            Sle => Ule,
            Sgt => Ugt,
            Sge => Uge,
            unsigned => unsigned,
        };
        let [x, y] = [x, y].map(|side| self.cast(Cast::Truncate, side, Type::I32));
        Some(self.compare(predicate, x, y))
    }

    /// The result, if the operands' ranges settle it.
    fn decide(&self, predicate: IntPredicate, x: Value, y: Value) -> Option<bool> {
        use IntPredicate::*;
        let (x, y, holds) = match predicate {
            Eq | Ne => {
                let (x, y) = (self.known(x), self.known(y));
                return (x.ones & y.zeros | x.zeros & y.ones != 0).then_some(predicate == Ne);
            }
            Ult | Slt => (x, y, true),
            Uge | Sge => (x, y, false),
            Ugt | Sgt => (y, x, true),
            Ule | Sle => (y, x, false),
        };
        let [(x_least, x_greatest), (y_least, y_greatest)] = [x, y].map(|side| self.range(side, predicate.is_signed()));
        if x_greatest < y_least { Some(holds) } else { (x_least >= y_greatest).then_some(!holds) }
    }

    /// A comparison of two `i1`s, as logic. As a signed number, true is -1.
    fn compare_truths(&mut self, predicate: IntPredicate, x: Value, y: Value) -> Value {
        use IntPredicate::*;
        let (op, inverted, other) = match predicate {
            Ne => return self.binary(Binary::Xor, x, y),
            Eq => (Binary::Xor, y, x),
            Ult | Sgt => (Binary::And, x, y),
            Ugt | Slt => (Binary::And, y, x),
            Ule | Sge => (Binary::Or, x, y),
            Uge | Sle => (Binary::Or, y, x),
        };
        let inverted = self.not(inverted);
        self.binary(op, inverted, other)
    }

    /// The ranges have not settled it, so the constant is not at the end of the type's range that would.
    fn simplify_against_constant(&mut self, predicate: IntPredicate, ty: Type, x: Value, bits: u64) -> Option<Value> {
        use IntPredicate::*;
        if let Some((condition, if_true, if_false)) = self.as_choice(x) {
            let test = |side| evaluate::scalar(Op::IntCompare(predicate), Type::BOOL, ty, &[side, bits]);
            return Some(self.choose(Type::BOOL, condition, test(if_true)?, test(if_false)?));
        }
        let (predicate, x, bits) = match predicate {
            Ule => (Ult, x, bits.wrapping_add(1)),
            Sle => (Slt, x, bits.wrapping_add(1)),
            Uge => (Ugt, x, bits.wrapping_sub(1)),
            Sge => (Sgt, x, bits.wrapping_sub(1)),
            Ult if bits == 1 => (Eq, x, 0),
            Ugt if bits == 0 => (Ne, x, 0),
            Eq | Ne => return self.simplify_equality(predicate, x, bits),
            _ => return None,
        };
        Some(self.compare_constant(predicate, x, bits))
    }

    fn simplify_equality(&mut self, predicate: IntPredicate, x: Value, bits: u64) -> Option<Value> {
        if let Some((inner, flipped)) = self.with_constant(x, Binary::Xor) {
            return Some(self.compare_constant(predicate, inner, bits ^ flipped));
        }
        if bits != 0 {
            return (self.known(x).max() == bits && bits.is_power_of_two())
                .then(|| self.compare_constant(predicate.inverse(), x, 0));
        }
        if let Some((first, second)) = self.as_binary(x, Binary::Xor).or_else(|| self.as_binary(x, Binary::Sub)) {
            return Some(self.compare(predicate, first, second));
        }
        // Logic on truth values that were made integers.
        let Op::Binary(op @ (Binary::And | Binary::Or)) = self.function[x].op else { return None };
        let (first, second) = self.as_binary(x, op)?;
        let ((first, a, 0), (second, b, 0)) = (self.as_choice(first)?, self.as_choice(second)?) else { return None };
        (a & b != 0).then(|| {
            let any = self.binary(op, first, second);
            if predicate == IntPredicate::Ne { any } else { self.not(any) }
        })
    }
}
