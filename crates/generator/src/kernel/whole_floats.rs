//! Fast math and the math unit, on small whole numbers. However such a sum is regrouped or fused it stays exact, and
//! rounding to a whole number hides the unit's error and the sign of a zero.

use std::f64::consts::FRAC_PI_2;

use fastrand::Rng;
use xebec_ir::{Binary, Builder, Cast, Flags, FloatPredicate, Op, Type, Unary, Value};

use super::Generator;
use super::expressions::Tree;
use crate::choices::Choose;
use crate::kinds::Kind;

/// The greatest magnitude of a small float.
const SMALL: u32 = 8;
/// A `half` holds every whole number up to this.
const EXACT: u32 = 2048;

impl Generator<'_> {
    /// A whole number of at most [`SMALL`], and never -0.
    pub(super) fn small_float(&mut self, rng: &mut Rng, ty: Type, uniform: bool) -> Value {
        let any = self.expression(rng, ty.with_element(Type::I32), uniform);
        self.make_small(any, ty)
    }

    fn make_small(&mut self, any: Value, ty: Type) -> Value {
        let mut builder = self.build();
        let low = builder.binary_constant(Binary::And, any, (2 * SMALL - 1).into());
        let centred = builder.binary_constant(Binary::Sub, low, SMALL.into());
        builder.cast(Cast::SignedToFloat, centred, ty)
    }

    pub(super) fn through_whole_floats(&mut self, tree: &mut Tree) -> Value {
        let (words, kept) = (tree.ty.with_element(Type::I32), self.any_type(&mut tree.rng).element());
        let uses_unit = tree.rng.one_in(3);
        let ty = words.with_element(if kept.is_float() && !uses_unit { kept } else { Type::F32 });
        let [x, y] = [(); 2].map(|()| {
            let any = self.operand(tree, words);
            self.make_small(any, ty)
        });
        self.note(if uses_unit { Kind::MathUnit } else { Kind::FastMath }, true);
        let (builder, rng) = (&mut self.build(), &mut tree.rng);
        let result = if uses_unit { approximation(builder, rng, x, y) } else { fast_math(builder, rng, x, y) };
        let whole = builder.cast(Cast::FloatToSigned, result, words);
        self.convert(rng, whole, tree.ty)
    }
}

fn fast_math(builder: &mut Builder, rng: &mut Rng, x: Value, y: Value) -> Value {
    use Binary::{FAdd, FMax, FMin, FMul, FSub};
    let ty = builder.ty(x);
    // Each with a bound on its magnitude.
    let mut values = vec![(x, SMALL), (y, SMALL)];
    for _ in 0..rng.u32(2..7) {
        let flags = rng.pick(&[Flags::FAST, Flags::FAST, Flags::CONTRACT, Flags::NO_NANS | Flags::NO_SIGNED_ZEROS]);
        let constant = (builder.float(ty, rng.i32(-2..=3).into()), 3);
        let (last, other) = (values[values.len() - 1], if rng.one_in(3) { constant } else { rng.pick(&values) });
        let ((x, x_bound), (y, y_bound)) = if rng.bool() { (last, other) } else { (other, last) };
        let op = rng.pick(&[FAdd, FAdd, FSub, FMul, FMul, FMul, FMin, FMax]);
        let bound = if op == FMul { x_bound * y_bound } else { x_bound + y_bound };
        values.push(if bound <= EXACT && !rng.one_in(8) {
            (builder.push_with(Op::Binary(op), ty, &[x, y], flags), bound)
        } else if rng.bool() {
            (builder.unary(rng.pick(&[Unary::FNeg, Unary::ArithmeticFence]), x), x_bound)
        } else {
            let test = Op::FloatCompare(FloatPredicate::from_bits_truncate(rng.u8(..16)));
            let condition = builder.push_with(test, ty.with_element(Type::BOOL), &[x, y], flags);
            (builder.push_with(Op::Select, ty, &[condition, x, y], flags), x_bound.max(y_bound))
        });
    }
    values[values.len() - 1].0
}

fn approximation(builder: &mut Builder, rng: &mut Rng, x: Value, y: Value) -> Value {
    let ty = builder.ty(x);
    let [one, two, quarter_turn] = [1.0, 2.0, FRAC_PI_2].map(|number| builder.float(ty, number));
    let magnitude = builder.unary(Unary::FAbs, y);
    let positive = builder.fadd(magnitude, one);
    let (square, product) = (builder.fmul(positive, positive), builder.fmul(x, positive));
    let near = match rng.u32(..6) {
        0 => builder.unary(Unary::NativeSqrt, square),
        1 => {
            let inverse = builder.unary(Unary::NativeRsqrt, square);
            builder.fmul(product, inverse)
        }
        2 => builder.unary(Unary::NativeExp2, positive),
        // No logarithm of 1 to 9 is within 0.08 of a half.
        3 => builder.unary(Unary::NativeLog2, positive),
        4 => {
            let quarters = builder.binary(Binary::FMin, magnitude, two);
            let angle = builder.fmul(quarters, quarter_turn);
            builder.unary(rng.pick(&[Unary::NativeSin, Unary::NativeCos]), angle)
        }
        _ => {
            let flags = rng.pick(&[Flags::empty(), Flags::RECIPROCAL]);
            builder.push_with(Op::Binary(Binary::FDiv), ty, &[product, positive], flags)
        }
    };
    builder.unary(Unary::RoundEven, near)
}
