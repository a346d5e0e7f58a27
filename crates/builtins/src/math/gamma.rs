//! The gamma function and its logarithm.

use std::f64::consts::PI;

use xebec_ir::{Cast, Type, Unary};

use super::coefficients::{LOG_GAMMA, RECIPROCAL_GAMMA};
use super::divide::full_range;
use super::logarithm::log;
use super::trig::sinpi;
use crate::expr::{Expr, repeat, two_to};

/// `log(2 * π) / 2`.
const LOG_SQRT_TAU: f64 = 0.918_938_533_204_672_7;

/// Whether `x` is zero, a negative integer or minus infinity.
pub fn is_pole(x: Expr) -> Expr {
    x.le(0.0) & x.eq(x.unary(Unary::Floor))
}

fn is_negative(x: Expr) -> Expr {
    x.lt(0.0) & (x.unary(Unary::Floor).cast(Cast::FloatToSigned, Type::int(x.ty.bits())) & 1).ne(0)
}

/// The sign of the gamma function as an integer, which is zero at the poles.
pub fn sign(x: Expr) -> Expr {
    x.bits().resize(Type::I32, false).constant(1).unless(is_negative(x), -1).unless(is_pole(x), 0)
}

/// The gamma function. A loop takes `Γ(x + 1) = x * Γ(x)` up to 49 times, to an argument within one half of one.
pub fn tgamma(x: Expr) -> Expr {
    // Beyond these the result is zero or infinite.
    let bounded = x.clamp(-48.5, 36.0);
    let whole = bounded.unary(Unary::RoundEven);
    let (rest, rising) = (bounded - whole, whole.gt(0.0));
    // The factors are `rest + 1` up to `x - 1`, or `x` up to `rest`. Each is exact, the product's rounding errors are
    // summed beside it, and a long product starts small so as not to overflow.
    let (first, count) = (rising.select(rest + 1.0, bounded), rising.select(whole - 1.0, 1.0 - whole));
    let long = count.gt(16.0);
    let start = x.constant(1.0).unless(long, two_to(-100));
    let [product, error, ..] = repeat([start, x.constant(0.0), first, count], |[product, error, next, left]| {
        let factor = left.gt(0.0).select(next, 1.0);
        let rounded = product * factor;
        ([rounded, error.fma(factor, product.fma(factor, -rounded)), next + 1.0, left - 1.0], left.gt(1.0))
    });
    let (product, reciprocal) = (product + error, rest.polynomial(&RECIPROCAL_GAMMA).fma(rest, 1.0));
    let quotient = full_range(rising.select(product, start), rising.select(reciprocal, product * reciprocal));
    let magnitude = quotient.unless(rising & long, quotient * two_to(100)).abs();
    let result = magnitude.unless(is_negative(x), -magnitude).unless(is_pole(x) | x.is_nan(), f64::NAN);
    result.unless(x.eq(0.0), x.reciprocal())
}

/// The logarithm of the gamma function's magnitude. Near its zeros below -2, only the absolute error is small.
pub fn lgamma(x: Expr) -> Expr {
    let (size, log_size) = (x.abs(), log(x.abs()));
    let (large, reciprocal) = (size.gt(8.0), size.reciprocal());
    // Stirling's series, arranged not to overflow early, and for negative numbers the reflection formula.
    let correction = (reciprocal * reciprocal).fma(-1.0 / 360.0, 1.0 / 12.0).fma(reciprocal, LOG_SQRT_TAU - 0.5);
    let stirling = (size - 0.5).fma(log_size - 1.0, correction);
    let logarithm = log(large.select(sinpi(x) * size * (1.0 / PI), tgamma(x.unless(large, 1.0))).abs());
    let far = stirling.unless(x.lt(0.0), -logarithm - stirling);
    let between_zeros = (x - 1.5).polynomial(&LOG_GAMMA).fma((x - 1.0) * (x - 2.0), 0.0);
    let near = logarithm.unless(x.gt(0.75) & x.lt(2.5), between_zeros).unless(size.lt(two_to(-24)), -log_size);
    large.select(far, near).unless(is_pole(x), f64::INFINITY)
}
