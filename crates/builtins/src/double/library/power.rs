//! Powers, as `exp(y * log(x))` with the product in two doubles, and the cube root.

use xebec_ir::{Builtin, Type, Unary};

use super::pair::Pair;
use super::{exponential, from_integer, logarithm};
use crate::double::format::{BIAS, FRACTION_BITS, IMPLIED, long, unpack};
use crate::expr::{Expr, two_to};
use crate::math::exponent::is_ordinary;

/// `|x|` to the power `y`, which is not zero. `multiply` gives the product with `y`.
fn raise<'a>(x: Expr<'a>, y: Expr<'a>, multiply: impl FnOnce(Pair<'a>) -> Pair<'a>) -> Expr<'a> {
    let extreme = x.constant(f64::INFINITY).unless(x.eq(0.0) ^ y.lt(0.0), 0.0);
    is_ordinary(x)
        .select(exponential::of_pair(multiply(logarithm::precise(x))), extreme)
        .unless(x.unordered(y), f64::NAN)
}

fn is_whole(x: Expr) -> Expr {
    x.eq(x.unary(Unary::Truncate))
}

pub fn pow<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    // Any exponent this large saturates the result as an infinite one does, and makes no NaN on the way.
    let size = raise(x, y, |logarithm| logarithm.times(y.clamp(-two_to(70), two_to(70))));
    let result = size.unless(is_whole(y) & !is_whole(y * 0.5), size.flip_sign(x));
    result.unless(x.lt(0.0) & x.is_finite() & !is_whole(y), f64::NAN).unless(y.eq(0.0) | x.eq(1.0), 1.0)
}

pub fn powr<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    let undefined = x.lt(0.0) | (y.eq(0.0) & !is_ordinary(x)) | (x.eq(1.0) & !y.is_finite());
    x.abs().call(Builtin::Pow, &[y]).unless(undefined, f64::NAN)
}

pub fn rootn<'a>(x: Expr<'a>, n: Expr<'a>) -> Expr<'a> {
    let degree = from_integer(n);
    let high = degree.reciprocal();
    let size = raise(x, degree, |logarithm| logarithm * Pair { high, low: (-high).fma(degree, 1.0) * high });
    let is_even = (n & 1).eq(0);
    is_even.select(size, size.flip_sign(x)).unless(n.eq(0) | (is_even & x.lt(0.0)), f64::NAN)
}

/// The math unit's estimate for a number from 1 to 8, and three steps of Newton's method with the estimate's slope.
pub fn cbrt(x: Expr) -> Expr {
    let [exponent, significand] = unpack(x);
    // The bias is a multiple of three, and so is the addend that makes a denormal's exponent positive.
    let third = ((exponent + 54) * 21846) >> 16;
    let field = exponent + (54 + BIAS) - third * 3;
    let cube = ((significand & (IMPLIED - 1)) | (long(field) << FRACTION_BITS)).as_float();
    let estimate = (cube.resize_float(Type::F32).unary(Unary::NativeLog2) * (1.0 / 3.0)).unary(Unary::NativeExp2);
    let slope = (estimate * estimate * -3.0).reciprocal().resize_float(Type::F64);
    let root = (0..3).fold(estimate.resize_float(Type::F64), |root, _| {
        let square = Pair::product(root, root);
        square.low.fma(root, square.high.fma(root, -cube)).fma(slope, root)
    });
    is_ordinary(x).select(root.call(Builtin::Ldexp, &[third - (54 + BIAS) / 3]).flip_sign(x), x)
}
