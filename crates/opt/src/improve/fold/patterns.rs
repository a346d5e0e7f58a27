//! What the rules look for in an operand.

use xebec_ir::{Binary, Cast, Instruction, Op, Type, Value};

use super::Folder;

impl Folder<'_> {
    pub(super) fn ty(&self, value: Value) -> Type {
        self.function.ty(value)
    }

    pub(super) fn bits(&self, value: Value) -> Option<u64> {
        self.function.constant_bits(value)
    }

    /// The order of a commutative operation's operands: the older first, and a constant last.
    pub(super) fn comes_second(&self, x: Value, y: Value) -> bool {
        let rank = |value| (self.bits(value).is_some(), self.block_of(value).is_some(), value);
        rank(x) > rank(y)
    }

    pub(super) fn as_binary(&self, value: Value, op: Binary) -> Option<(Value, Value)> {
        let instruction = &self.function[value];
        matches!(instruction.op, Op::Binary(found) if found == op)
            .then(|| (instruction.operands[0], instruction.operands[1]))
    }

    pub(super) fn with_constant(&self, value: Value, op: Binary) -> Option<(Value, u64)> {
        let (x, y) = self.as_binary(value, op)?;
        Some((x, self.bits(y)?))
    }

    /// The `x` of `x ^ -1`.
    pub fn as_not(&self, value: Value) -> Option<Value> {
        self.with_constant(value, Binary::Xor).filter(|&(_, bits)| bits == self.ty(value).mask()).map(|(x, _)| x)
    }

    /// The operand and amount of a shift by less than the width.
    pub(super) fn as_shift(&self, value: Value, op: Binary) -> Option<(Value, u64)> {
        self.with_constant(value, op).filter(|&(_, amount)| amount < self.ty(value).bits().into())
    }

    pub(super) fn as_cast(&self, value: Value, cast: Cast) -> Option<Value> {
        let instruction = &self.function[value];
        matches!(instruction.op, Op::Cast(found) if found == cast).then(|| instruction.operands[0])
    }

    /// The condition and the two constants of a select between constants, or of an extended `i1`.
    pub(super) fn as_choice(&self, value: Value) -> Option<(Value, u64, u64)> {
        let Instruction { op, ty, operands, .. } = &self.function[value];
        match op {
            Op::Select => Some((operands[0], self.bits(operands[1])?, self.bits(operands[2])?)),
            Op::Cast(Cast::ZeroExtend) if self.ty(operands[0]) == Type::BOOL => Some((operands[0], 1, 0)),
            Op::Cast(Cast::SignExtend) if self.ty(operands[0]) == Type::BOOL => Some((operands[0], ty.mask(), 0)),
            _ => None,
        }
    }
}
