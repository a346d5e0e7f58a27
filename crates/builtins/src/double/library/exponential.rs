//! Exponentials and hyperbolic functions: `exp(x) = 2^n * (1 + p)`, with `p` from a series.

use std::f64::consts::LOG2_E;

use xebec_ir::{Builtin, Unary};

use super::pair::{Constant, LOG_OF_2, Pair};
use super::{factorial, odd_series, series};
use crate::expr::{Expr, two_to};

/// Beyond this every exponential has overflowed or vanished, even with the factors that `tgamma` gives it.
const LIMIT: f64 = 2000.0;

/// `n` as an integer, and `p`. A NaN gives those of a very negative number.
pub fn parts(x: Pair) -> (Expr, Expr) {
    let (high, low) = (x.high.clamp(-LIMIT, LIMIT), x.high.abs().lt(LIMIT).select(x.low, 0.0));
    let whole = (high * LOG2_E).unary(Unary::RoundEven);
    let (exact, small) = (whole.fma(-LOG_OF_2.0, high), whole.fma(-LOG_OF_2.1, low));
    let rest = exact + small;
    (whole.to_int(true), exact + (rest * rest).fma(series(rest, 13, |k| 1.0 / factorial(k + 2)), small))
}

/// `exp(x)`, of a number.
pub fn of_pair(x: Pair) -> Expr {
    let (power, rest) = parts(x);
    (rest + 1.0).call(Builtin::Ldexp, &[power])
}

pub fn exp(x: Expr) -> Expr {
    of_pair(Pair::of(x)).unless(x.is_nan(), x)
}

/// A power of the base that has this logarithm.
pub fn in_base(x: Expr, logarithm: Constant) -> Expr {
    of_pair(Pair::constant(x, logarithm).times(x)).unless(x.is_nan(), x)
}

pub fn expm1(x: Expr) -> Expr {
    // Half of it, because the power of two overflows a little before the result does.
    let (power, rest) = parts(Pair::of(x.clamp(-50.0, 710.0)));
    let half = x.constant(0.5).call(Builtin::Ldexp, &[power]);
    x.abs().gt(two_to(-54)).select(half.fma(rest, half - 0.5) * 2.0, x)
}

/// `(exp(|x|) + sign * exp(-|x|)) / 2`, from a quarter of `exp(|x|)`, which overflows later than the result.
fn mean_of_exponentials(x: Expr, sign: f64) -> Expr {
    let (power, rest) = parts(Pair::of(x.abs()));
    let quarter = (rest + 1.0).call(Builtin::Ldexp, &[power - 2]);
    quarter.reciprocal().fma(sign / 16.0, quarter) * 2.0
}

pub fn sinh(x: Expr) -> Expr {
    let near = odd_series(x, x * x, 9, |k| 1.0 / factorial(2 * k + 3));
    x.abs().ge(1.0).branch([near], || [mean_of_exponentials(x, -1.0).flip_sign(x)])[0]
}

pub fn cosh(x: Expr) -> Expr {
    mean_of_exponentials(x, 1.0).unless(x.abs().lt(two_to(-27)), 1.0).unless(x.is_nan(), x)
}

pub fn tanh(x: Expr) -> Expr {
    let less_one = (x.abs().min(20.0) * 2.0).call(Builtin::Expm1, &[]);
    x.abs().gt(two_to(-27)).select((less_one / (less_one + 2.0)).flip_sign(x), x)
}
