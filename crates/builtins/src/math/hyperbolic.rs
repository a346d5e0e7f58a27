//! The hyperbolic functions and their inverses, in forms that do not cancel near zero.

use std::f64::consts::LN_2;

use xebec_ir::Builtin;

use super::coefficients::HYPERBOLIC_SINE;
use super::divide::refined;
use super::exponential::exp_parts;
use super::logarithm;
use super::root::refined_sqrt;
use crate::expr::{Expr, two_to};

fn log1p(x: Expr) -> Expr {
    if x.is_double() { x.call(Builtin::Log1p, &[]) } else { logarithm::log1p(x) }
}

/// `(exp(|x|) + sign * exp(-|x|)) / 2`, from a quarter of `exp(|x|)`, which overflows later than the result.
fn mean_of_exponentials(x: Expr, sign: f64) -> Expr {
    let (power, rest) = exp_parts(x.abs().min(89.5), 2);
    let quarter = power.fma(rest, power);
    quarter.reciprocal().fma(sign / 16.0, quarter) * 2.0
}

/// The hyperbolic sine.
pub fn sinh(x: Expr) -> Expr {
    let square = x * x;
    let series = (square.polynomial(&HYPERBOLIC_SINE) * square).fma(x, x);
    x.abs().gt(1.0).select(mean_of_exponentials(x, -1.0).flip_sign(x), series)
}

/// The hyperbolic cosine.
pub fn cosh(x: Expr) -> Expr {
    x.abs().gt(two_to(-12)).select(mean_of_exponentials(x, 1.0), x.fma(0.0, 1.0))
}

/// The hyperbolic tangent.
pub fn tanh(x: Expr) -> Expr {
    let (power, rest) = exp_parts(x.abs().min(10.0) * 2.0, 0);
    let less_one = power.fma(rest, power - 1.0);
    x.abs().gt(two_to(-13)).select(refined(less_one, less_one + 2.0).flip_sign(x), x)
}

/// `log(1 + near)`, or `log(2 * x)` if `x` is huge.
fn log_of_sum<'a>(x: Expr<'a>, near: Expr<'a>) -> Expr<'a> {
    let huge = x.gt(two_to(if x.is_double() { 54 } else { 25 }));
    let logarithm = log1p(near.unless(huge, x));
    logarithm.unless(huge, logarithm + LN_2)
}

/// The inverse hyperbolic sine.
pub fn asinh(x: Expr) -> Expr {
    let divisor = refined_sqrt(x.fma(x, 1.0)) + 1.0;
    log_of_sum(x.abs(), (x * x).fma(divisor.reciprocal(), x.abs())).flip_sign(x)
}

/// The inverse hyperbolic cosine.
pub fn acosh(x: Expr) -> Expr {
    log_of_sum(x, (x - 1.0) + refined_sqrt(x.fma(x, -1.0))).unless(x.lt(1.0), f64::NAN)
}

/// The inverse hyperbolic tangent.
pub fn atanh(x: Expr) -> Expr {
    // `2 * |x| / (1 - |x|)`, with the reciprocal's error in the smaller term.
    let twice = x.abs() * 2.0;
    let ratio = (twice * x.abs()).fma((1.0 - x.abs()).reciprocal(), twice);
    (log1p(ratio) * 0.5).flip_sign(x).unless(x.abs().gt(1.0), f64::NAN)
}
