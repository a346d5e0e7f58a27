//! Arithmetic whose result is defined to the bit, and the idioms that optimisers look for.

use xebec_ir::{Binary, Flags, FloatPredicate, IntPredicate, Op, Type, Unary, Value};

use super::Generator;
use super::expressions::Tree;
use crate::choices::Choose;

const PREDICATES: [IntPredicate; 10] = {
    use IntPredicate::*;
    [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge]
};

impl Generator<'_> {
    pub(super) fn arithmetic(&mut self, tree: &mut Tree) -> Value {
        match tree.ty.element() {
            Type::BOOL if tree.rng.one_in(40) => self.arithmetic_on_truth(tree),
            Type::BOOL => self.truth(tree),
            _ if tree.rng.one_in(10) => self.choose_by_comparing(tree),
            ty if ty.is_float() && tree.rng.one_in(8) => self.clamps(tree),
            ty if ty.is_float() => self.float(tree),
            _ if tree.ty == Type::I32 && tree.rng.one_in(16) => self.packed_word(tree),
            _ if tree.ty == Type::I32 && tree.rng.one_in(40) => self.choice_of_conversions(tree),
            _ => self.integer(tree),
        }
    }

    /// Two operands, of which the second is often a constant and sometimes the first again.
    fn pair(&mut self, tree: &mut Tree, ty: Type) -> (Value, Value) {
        let x = self.operand(tree, ty);
        match tree.rng.u32(..16) {
            0 => (x, x),
            1 => (self.literal(&mut tree.rng, ty), x),
            2..6 => (x, self.literal(&mut tree.rng, ty)),
            _ => (x, self.operand(tree, ty)),
        }
    }

    fn compare(&mut self, tree: &mut Tree, x: Value, y: Value) -> Value {
        let mut builder = self.build();
        if builder.ty(x).is_float() {
            builder.compare_floats(FloatPredicate::from_bits_truncate(tree.rng.u8(..16)), x, y)
        } else {
            builder.compare(tree.rng.pick(&PREDICATES), x, y)
        }
    }

    fn truth(&mut self, tree: &mut Tree) -> Value {
        match tree.rng.u32(..10) {
            0 | 1 => {
                let (x, y) = self.pair(tree, tree.ty);
                self.build().binary(tree.rng.pick(&[Binary::And, Binary::Or, Binary::Xor]), x, y)
            }
            2 | 3 => {
                let any = self.operand(tree, tree.ty.with_element(Type::I32));
                let masked = self.build().binary_constant(Binary::And, any, tree.rng.pick(&[1, 2, 3, 4, 8]));
                self.build().compare_constant(tree.rng.pick(&PREDICATES[..2]), masked, 0)
            }
            _ => {
                let ty = tree.ty.with_element(self.any_type(&mut tree.rng).element());
                let (x, y) = self.pair(tree, ty);
                self.compare(tree, x, y)
            }
        }
    }

    fn arithmetic_on_truth(&mut self, tree: &mut Tree) -> Value {
        use Binary::*;
        let (x, y) = self.pair(tree, tree.ty);
        self.build().binary(tree.rng.pick(&[Add, Sub, Mul, SMin, SMax, UMin, UMax, SMulHigh, RotateLeft]), x, y)
    }

    /// A minimum, a maximum, or something that only looks like one.
    fn choose_by_comparing(&mut self, tree: &mut Tree) -> Value {
        let (x, y) = self.pair(tree, tree.ty);
        let condition = self.compare(tree, x, y);
        let (x, y) = if tree.rng.bool() { (x, y) } else { (y, x) };
        self.build().select(condition, x, y)
    }

    fn float(&mut self, tree: &mut Tree) -> Value {
        use {Binary::*, Unary::*};
        let ty = tree.ty;
        match tree.rng.u32(..8) {
            0 | 1 => {
                let x = self.operand(tree, ty);
                self.build()
                    .unary(tree.rng.pick(&[FNeg, FNeg, FAbs, FAbs, Floor, Ceil, Truncate, RoundEven, Saturate]), x)
            }
            2 => {
                let ((x, y), z) = (self.pair(tree, ty), self.operand(tree, ty));
                self.build().fma(x, y, z)
            }
            _ => {
                let divides = u32::from(self.features.float_division && ty.element() == Type::F32 || ty == Type::F64);
                let op = tree.rng.weighted(&[
                    (4, FAdd),
                    (3, FSub),
                    (4, FMul),
                    (1, FMin),
                    (1, FMax),
                    (2 * divides, FDiv),
                    (divides, FRem),
                ]);
                let (x, y) = self.pair(tree, ty);
                self.build().binary(op, x, y)
            }
        }
    }

    fn integer(&mut self, tree: &mut Tree) -> Value {
        use {Binary::*, Unary::*};
        let ty = tree.ty;
        match tree.rng.u32(..20 + self.features.division) {
            0 => {
                let x = self.operand(tree, ty);
                self.build().unary(tree.rng.pick(&[Abs, Abs, CountOnes, LeadingZeros, TrailingZeros, ReverseBits]), x)
            }
            1..4 => self.shift(tree),
            4 | 5 => self.without_overflow(tree),
            6 => self.pack(tree),
            7..20 => {
                let (x, y) = self.pair(tree, ty);
                let common = tree.rng.pick(&[Add, Add, Sub, Mul, And, Or, Xor]);
                let rare = tree.rng.pick(&[RotateLeft, SMin, SMax, UMin, UMax, UMulHigh, SMulHigh]);
                self.build().binary(if tree.rng.one_in(5) { rare } else { common }, x, y)
            }
            _ => {
                // Neither 0 nor -1 may divide.
                let (x, y) = self.pair(tree, ty);
                let mut builder = self.build();
                let (next, three) = (builder.binary_constant(Add, y, 1), builder.constant(ty, 3));
                let is_unsafe = builder.compare_constant(IntPredicate::Ult, next, 2);
                let divisor = builder.select(is_unsafe, three, y);
                builder.binary(tree.rng.pick(&[UDiv, SDiv, URem, SRem]), x, divisor)
            }
        }
    }

    fn shift(&mut self, tree: &mut Tree) -> Value {
        let (ty, bits) = (tree.ty, u64::from(tree.ty.bits()));
        let x = self.operand(tree, ty);
        let amount = match tree.rng.u32(..4) {
            0 => self.constant(ty, tree.rng.u64(..bits) & !7),
            1 => self.constant(ty, tree.rng.u64(..bits)),
            _ => {
                let any = self.operand(tree, ty);
                self.build().binary_constant(Binary::And, any, (1 << bits.ilog2()) - 1)
            }
        };
        self.build().binary(tree.rng.pick(&[Binary::Shl, Binary::LShr, Binary::AShr]), x, amount)
    }

    /// An operation whose `nsw` or `nuw` holds, because its operands are narrow.
    fn without_overflow(&mut self, tree: &mut Tree) -> Value {
        let (ty, signed, op) = (tree.ty, tree.rng.bool(), tree.rng.pick(&[Binary::Add, Binary::Sub, Binary::Mul]));
        let spare = if op == Binary::Mul { ty.bits().div_ceil(2) } else { 1 };
        let (x, y) = self.pair(tree, ty);
        let mut builder = self.build();
        let operands = [x, y].map(|value| {
            builder.binary_constant(if signed { Binary::AShr } else { Binary::LShr }, value, spare.into())
        });
        let flags = if signed || op == Binary::Sub { Flags::NO_SIGNED_WRAP } else { Flags::NO_UNSIGNED_WRAP };
        builder.push_with(Op::Binary(op), ty, &operands, flags)
    }

    /// Two fields side by side, which may be parts of one value.
    fn pack(&mut self, tree: &mut Tree) -> Value {
        let (x, y) = self.pair(tree, tree.ty);
        let bits = u64::from(tree.ty.bits());
        let split = tree.rng.pick(&[8, 16, 24, 32, bits / 2, 1]).min(bits - 1);
        let mut builder = self.build();
        let high = builder.binary_constant(Binary::Shl, x, split);
        let low = match tree.rng.bool() {
            true => builder.binary_constant(Binary::And, y, (1 << split) - 1),
            false => builder.binary_constant(Binary::LShr, y, bits - split),
        };
        builder.binary(tree.rng.pick(&[Binary::Or, Binary::Or, Binary::Add, Binary::Xor]), high, low)
    }
}
