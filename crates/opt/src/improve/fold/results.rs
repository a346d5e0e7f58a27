//! What the rules build their results with. Each instruction is simplified in its turn, and has no flags.

use xebec_ir::{Binary, Cast, Flags, IntPredicate, Op, Type, Value};

use super::Folder;

impl Folder<'_> {
    pub(super) fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.function.constant(ty, bits)
    }

    pub(super) fn binary(&mut self, op: Binary, x: Value, y: Value) -> Value {
        self.emit(Op::Binary(op), self.ty(x), &[x, y], Flags::empty())
    }

    pub(super) fn binary_constant(&mut self, op: Binary, x: Value, bits: u64) -> Value {
        let y = self.constant(self.ty(x), bits);
        self.binary(op, x, y)
    }

    pub(super) fn not(&mut self, x: Value) -> Value {
        self.binary_constant(Binary::Xor, x, u64::MAX)
    }

    pub(super) fn negate(&mut self, x: Value) -> Value {
        let zero = self.constant(self.ty(x), 0);
        self.binary(Binary::Sub, zero, x)
    }

    pub(super) fn compare(&mut self, predicate: IntPredicate, x: Value, y: Value) -> Value {
        self.emit(Op::IntCompare(predicate), Type::BOOL, &[x, y], Flags::empty())
    }

    pub(super) fn compare_constant(&mut self, predicate: IntPredicate, x: Value, bits: u64) -> Value {
        let y = self.constant(self.ty(x), bits);
        self.compare(predicate, x, y)
    }

    pub(super) fn select(&mut self, condition: Value, x: Value, y: Value) -> Value {
        self.emit(Op::Select, self.ty(x), &[condition, x, y], Flags::empty())
    }

    pub(super) fn choose(&mut self, ty: Type, condition: Value, if_true: u64, if_false: u64) -> Value {
        let (x, y) = (self.constant(ty, if_true), self.constant(ty, if_false));
        self.select(condition, x, y)
    }

    pub(super) fn cast(&mut self, cast: Cast, x: Value, ty: Type) -> Value {
        if self.ty(x) == ty { x } else { self.emit(Op::Cast(cast), ty, &[x], Flags::empty()) }
    }

    /// Truncates, or extends with `extension`.
    pub(super) fn resize(&mut self, extension: Cast, x: Value, ty: Type) -> Value {
        self.cast(if ty.bits() < self.ty(x).bits() { Cast::Truncate } else { extension }, x, ty)
    }
}
