//! Powers, as `exp2(y * log2(x))`.
//!
//! The product can reach 150, so the logarithm needs about 29 bits. It is kept as a sum of two floats, from the series
//! in `s = (m - 1) / (m + 1)`, of which only the first term needs the extra bits.

use std::f64::consts::LOG2_E;

use xebec_ir::Unary;

use super::coefficients::LOG2_RATIO;
use super::exponential::exp2_around;
use super::logarithm::Reduced;
use super::{ROUNDER, high_and_low};
use crate::expr::{Expr, two_to};

/// `x` to the power `y + y_low`, and a number that is NaN where `y * log2(x)` is. `y` may be infinite.
fn raise<'a>(x: Expr<'a>, y: Expr<'a>, y_low: Option<Expr<'a>>) -> (Expr<'a>, Expr<'a>) {
    let parts = Reduced::new(x);
    let (above, reciprocal) = (parts.significand - 1.0, (parts.significand + 1.0).reciprocal());
    let s = above * reciprocal;
    let s_low = (-s).fma(above, s.fma(-2.0, above)) * reciprocal;
    let (square, (slope, slope_low)) = (s * s, high_and_low(2.0 * LOG2_E));
    let high = s.fma(slope, parts.power);
    let rounding = s.fma(slope, parts.power - high);
    let small_terms = s_low.fma(square.fma(slope, slope), rounding);
    let low = square.polynomial(&LOG2_RATIO).fma(square, slope_low).fma(s, small_terms);

    // Any exponent this large saturates the result as an infinite one does, and makes no NaN on the way.
    let (bounded, whole_log) = (y.clamp(-two_to(64), two_to(64)), parts.or_special(high));
    let result = exp2_around(bounded.fma(whole_log + low, ROUNDER + 127.0), |whole| {
        let rest = bounded.fma(low, bounded.fma(whole_log, -whole));
        y_low.map_or(rest, |y_low| y_low.fma(high + low, rest))
    });
    (result, y * whole_log)
}

/// Gives a power of `|x|` the sign of `x` if `y` is an odd integer.
fn with_sign<'a>(magnitude: Expr<'a>, x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    let half = y.abs() * 0.5;
    magnitude.unless((half - half.unary(Unary::Floor)).eq(0.5), magnitude.flip_sign(x))
}

/// `x` to the power `y`.
pub fn pow<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    let complex = x.lt(0.0) & x.gt(f64::NEG_INFINITY) & y.ne(y.unary(Unary::Floor));
    let result = with_sign(raise(x.abs(), y, None).0, x, y);
    result.unless(complex | y.is_nan(), f64::NAN).unless(y.eq(0.0) | x.eq(1.0), 1.0)
}

/// `pow` under `-cl-fast-relaxed-math`, which leaves a fractional power of a negative number undefined.
pub fn relaxed_pow<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    let magnitude = (x.abs().unary(Unary::NativeLog2) * y).unary(Unary::NativeExp2);
    with_sign(magnitude, x, y).unless(y.eq(0.0), 1.0)
}

/// `x` to the power `y`, for `x` that is not negative.
pub fn powr<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    let (result, product) = raise(x, y, None);
    result.unless(product.is_nan(), product)
}

/// `x` to an integer power.
pub fn pown<'a>(x: Expr<'a>, n: Expr<'a>) -> Expr<'a> {
    let y = n.to_float(true);
    let (magnitude, _) = raise(x.abs(), y, Some((n - y.to_int(true)).to_float(true)));
    magnitude.flip_sign(x.bits() & (n << 31)).unless(n.eq(0), 1.0)
}

/// The `n`th root.
pub fn rootn<'a>(x: Expr<'a>, n: Expr<'a>) -> Expr<'a> {
    let degree = n.to_float(true);
    let y = degree.reciprocal();
    // For degree zero the low part is NaN, and so is the result.
    let (magnitude, _) = raise(x.abs(), y, Some((-y).fma(degree, 1.0) * y));
    magnitude.flip_sign(x.bits() & (n << 31)).unless(x.lt(0.0) & (n & 1).eq(0), f64::NAN)
}
