//! Logarithms: `x = 2^n * m` with `m` within a factor of √2 of one, and the series in `s = (m - 1) / (m + 1)`.

use std::f64::consts::{LOG2_E, LOG10_E, SQRT_2};

use xebec_ir::Type;

use super::pair::{LOG_OF_2, LOG10_OF_2, Pair};
use super::{from_integer, series};
use crate::double::format::{BIAS, FRACTION_BITS, IMPLIED, long, unpack};
use crate::expr::{Expr, two_to};

/// `n` and `s`, of the magnitude of a number that is finite and not zero.
fn reduce(x: Expr) -> (Expr, Pair) {
    let [exponent, significand] = unpack(x);
    let fraction = significand & (IMPLIED - 1);
    let halved = fraction.gt(SQRT_2.to_bits() as i64 & (IMPLIED - 1)).resize(Type::I32, false);
    let above = (fraction | (long(halved ^ BIAS) << FRACTION_BITS)).as_float() - 1.0;
    let reciprocal = (above + 2.0).reciprocal();
    let high = above * reciprocal;
    let low = (-high).fma(above, high.fma(-2.0, above)) * reciprocal;
    (from_integer(exponent + halved - BIAS), Pair { high, low })
}

/// `log(m)` without its first term, twice the high part of `s`.
fn tail(s: Pair) -> Expr {
    let square = s.high * s.high;
    (series(square, 10, |k| 2.0 / f64::from(2 * k + 3)) * square).fma(s.high, s.low * 2.0)
}

/// `result`, unless `x` is zero, negative, infinite or a NaN.
fn or_special<'a>(x: Expr<'a>, result: Expr<'a>) -> Expr<'a> {
    x.is_finite().select(result, x).unless(x.lt(0.0), f64::NAN).unless(x.eq(0.0), f64::NEG_INFINITY)
}

/// `log(x) + small`.
fn log_plus<'a>(x: Expr<'a>, small: Expr<'a>) -> Expr<'a> {
    let (power, s) = reduce(x);
    or_special(x, power.fma(LOG_OF_2.0, s.high.fma(2.0, power.fma(LOG_OF_2.1, tail(s) + small))))
}

pub fn log(x: Expr) -> Expr {
    log_plus(x, x.constant(-0.0))
}

pub fn log1p(x: Expr) -> Expr {
    let sum = Pair::sum(x, 1.0);
    log_plus(sum.high, sum.low / sum.high).unless(x.abs().lt(two_to(-53)), x)
}

pub fn log2(x: Expr) -> Expr {
    let (power, s) = reduce(x);
    or_special(x, s.high.fma(2.0, tail(s)).fma(LOG2_E, power))
}

pub fn log10(x: Expr) -> Expr {
    let (power, s) = reduce(x);
    or_special(x, power.fma(LOG10_OF_2.0, s.high.fma(2.0, tail(s)).fma(LOG10_E, power * LOG10_OF_2.1)))
}

/// `log(|x|)` to about 63 bits, of a number that is finite and not zero.
pub fn precise(x: Expr) -> Pair {
    let (power, s) = reduce(x);
    let square = s * s;
    // The constant is what the nearest `double` lacks of 2/3.
    let later = series(square.high, 11, |k| 2.0 / f64::from(2 * k + 5)).fma(square.high, two_to(-53) / 3.0);
    let tail = square * s * Pair::ordered_sum(x.constant(2.0 / 3.0), later);
    Pair::constant(x, LOG_OF_2).times(power) + (Pair { high: s.high * 2.0, low: s.low * 2.0 } + tail)
}
