//! Rules for selects: logic, extensions, and integer minima, maxima and magnitudes.

use xebec_ir::evaluate::sign_extend;
use xebec_ir::{Binary, Cast, Flags, IntPredicate, Op, Type, Unary, Value};

use super::Folder;
use crate::analysis::known_bits::is_integer;

impl Folder<'_> {
    pub(super) fn simplify_select(&mut self, ty: Type, condition: Value, x: Value, y: Value) -> Option<Value> {
        if x == y || self.function[y].op.is_undefined() {
            return Some(x);
        }
        if self.function[x].op.is_undefined() {
            return Some(y);
        }
        if let Some(truth) = self.truth(condition) {
            return Some(if truth { x } else { y });
        }
        if let Some(inverse) = self.as_not(condition) {
            return Some(self.select(inverse, y, x));
        }
        let under = |arm: Value, side: usize| match &self.function[arm] {
            inner if inner.op == Op::Select && inner.operands[0] == condition => inner.operands[side],
            _ => arm,
        };
        if (under(x, 1), under(y, 2)) != (x, y) {
            return Some(self.select(condition, under(x, 1), under(y, 2)));
        }
        if ty == Type::BOOL {
            return self.select_as_logic(condition, x, y);
        }
        if is_integer(ty) && self.bits(y) == Some(0) {
            match self.bits(x) {
                Some(1) => return Some(self.cast(Cast::ZeroExtend, condition, ty)),
                Some(bits) if bits == ty.mask() => return Some(self.cast(Cast::SignExtend, condition, ty)),
                _ => {}
            }
        }
        let test = &self.function[condition];
        match (test.op, test.operands.as_slice()) {
            (Op::IntCompare(predicate), &[a, b]) if is_integer(ty) && self.ty(a) == ty => {
                self.select_integers(predicate, [a, b], x, y)
            }
            _ => None,
        }
    }

    fn select_as_logic(&mut self, condition: Value, x: Value, y: Value) -> Option<Value> {
        let x_truth = self.bits(x).or((x == condition).then_some(1));
        let y_truth = self.bits(y).or((y == condition).then_some(0));
        let (op, condition, other) = match (x_truth, y_truth) {
            (Some(1), _) => (Binary::Or, condition, y),
            (_, Some(0)) => (Binary::And, condition, x),
            (Some(_), _) => (Binary::And, self.not(condition), y),
            (_, Some(_)) => (Binary::Or, self.not(condition), x),
            (None, None) => return None,
        };
        Some(self.binary(op, condition, other))
    }

    /// `a predicate b ? x : y`.
    fn select_integers(&mut self, predicate: IntPredicate, [a, b]: [Value; 2], x: Value, y: Value) -> Option<Value> {
        use IntPredicate::*;
        let ty = self.ty(x);
        let (predicate, other) = match () {
            () if x == a => (predicate, y),
            () if y == a => (predicate.inverse(), x),
            () => return None,
        };
        // Now it is `a predicate b ? a : other`. Making an order strict has moved its constant by one.
        let number = |value| {
            let bits = self.bits(value)?;
            Some(if predicate.is_signed() { i128::from(sign_extend(ty.bits(), bits)) } else { i128::from(bits) })
        };
        let slack = if matches!(predicate, Ult | Slt | Uge | Sge) { -1 } else { 1 };
        if other == b || (!matches!(predicate, Eq | Ne) && number(b).is_some_and(|b| number(other) == Some(b + slack)))
        {
            let op = match predicate {
                Eq => return Some(b),
                Ne => return Some(a),
                Ult | Ule => Binary::UMin,
                Ugt | Uge => Binary::UMax,
                Slt | Sle => Binary::SMin,
                Sgt | Sge => Binary::SMax,
            };
            return Some(self.binary(op, a, other));
        }
        let keeps_positive = matches!((predicate, number(b)?), (Sgt, -1 | 0) | (Sge, 0 | 1));
        let negates = self.as_binary(other, Binary::Sub).is_some_and(|(zero, x)| x == a && self.bits(zero) == Some(0));
        (keeps_positive && negates).then(|| self.emit(Op::Unary(Unary::Abs), ty, &[a], Flags::empty()))
    }
}
