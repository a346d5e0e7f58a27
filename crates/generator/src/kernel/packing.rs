//! Clamps and packed words, as `combine-min-max` and `pack-bytes` look for them, and shapes that only come close.

use xebec_ir::{Binary, Cast, FloatPredicate, Op, Type, Unary, Value, evaluate};

use super::Generator;
use super::expressions::Tree;
use crate::choices::Choose;

const BOUNDS: [f64; 12] = [0.0, 0.0, 0.0, 1.0, 1.0, 1.0, -0.0, 0.5, -1.0, 2.5, 255.0, f64::NAN];

impl Generator<'_> {
    /// A chain of minima, maxima, saturations and selects that look like them.
    pub(super) fn clamps(&mut self, tree: &mut Tree) -> Value {
        let mut value = self.operand(tree, tree.ty);
        let mut builder = self.build();
        for _ in 0..tree.rng.u32(1..6) {
            let bound = builder.float(tree.ty, tree.rng.pick(&BOUNDS));
            value = match tree.rng.u32(..8) {
                0 => builder.unary(Unary::Saturate, value),
                1..4 => {
                    let predicate = FloatPredicate::from_bits_truncate(tree.rng.u8(..16));
                    let (x, y) = if tree.rng.bool() { (value, bound) } else { (bound, value) };
                    let condition = builder.compare_floats(predicate, x, y);
                    builder.select(condition, value, bound)
                }
                _ => builder.binary(tree.rng.pick(&[Binary::FMin, Binary::FMax]), value, bound),
            };
        }
        value
    }

    /// A select between the conversions of a float and of the constant that it is compared with, or nearly that.
    pub(super) fn choice_of_conversions(&mut self, tree: &mut Tree) -> Value {
        let x = self.operand(tree, Type::F32);
        let (number, cast) = (tree.rng.pick(&BOUNDS), tree.rng.pick(&[Cast::FloatToSigned, Cast::FloatToUnsigned]));
        let mut builder = self.build();
        let bound = builder.float(Type::F32, number);
        let condition = builder.compare_floats(FloatPredicate::from_bits_truncate(tree.rng.u8(..16)), x, bound);
        let bits = evaluate::scalar(Op::Cast(cast), tree.ty, Type::F32, &[evaluate::from_f64(32, number)]).unwrap_or(0);
        let other = builder.constant(tree.ty, bits ^ u64::from(tree.rng.one_in(4)));
        let converted = builder.cast(cast, x, tree.ty);
        builder.select(condition, converted, other)
    }

    /// An `i32` of four bytes or two halves, some of which may be clamped, overlap, or come from one value.
    pub(super) fn packed_word(&mut self, tree: &mut Tree) -> Value {
        let width: u64 = tree.rng.pick(&[8, 8, 16]);
        let mut source = self.operand(tree, Type::I32);
        let mut fields = Vec::new();
        for start in (0..32).step_by(width as usize) {
            if start > 0 && !tree.rng.one_in(3) {
                source = self.operand(tree, Type::I32);
            }
            let field = self.bit_field(tree, source, width);
            fields.push(if start == 0 { field } else { self.build().binary_constant(Binary::Shl, field, start) });
        }
        while fields.len() > 1 {
            let [x, y] = [(); 2].map(|()| fields.swap_remove(tree.rng.usize(..fields.len())));
            fields.push(self.build().or(x, y));
        }
        fields[0]
    }

    fn bit_field(&mut self, tree: &mut Tree, mut x: Value, width: u64) -> Value {
        use Binary::*;
        let (rng, mut builder) = (&mut tree.rng, self.build());
        let (mask, sign): (u64, u64) = ((1 << width) - 1, 1 << (width - 1));
        let miss = u64::from(rng.one_in(8));
        let form = rng.u32(..12);
        if form < 7 && rng.one_in(4) {
            let real = builder.cast(Cast::SignedToFloat, x, Type::F32);
            x = builder.cast(rng.pick(&[Cast::FloatToSigned, Cast::FloatToUnsigned]), real, Type::I32);
        }
        let mut steps = match form {
            0 | 1 => [(SMax, 0), (rng.pick(&[SMin, UMin]), mask + miss)],
            2..6 => [(SMax, sign.wrapping_neg() - miss), (SMin, sign - 1)],
            6 => [(UMin, rng.pick(&[mask, sign - 1]) + miss), (Or, 0)],
            7 => return builder.constant(Type::I32, rng.u64(..=mask)),
            _ => [(rng.pick(&[LShr, AShr]), width * rng.u64(..32 / width) + miss), (Or, 0)],
        };
        rng.shuffle(&mut steps);
        let x = steps.into_iter().fold(x, |x, (op, bits)| builder.binary_constant(op, x, bits));
        if rng.one_in(4) {
            let (low, high) = (builder.binary_constant(And, x, sign - 1), builder.binary_constant(LShr, x, 32 - width));
            let high = builder.binary_constant(And, high, sign);
            return builder.or(low, high);
        }
        builder.binary_constant(And, x, if rng.one_in(12) { rng.pick(&[mask >> 1, 2 * mask + 1]) } else { mask })
    }
}
