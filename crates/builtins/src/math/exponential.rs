//! Exponentials: the nearest power of two is built from bits, and the rest is small.

use std::f64::consts::{LN_2, LN_10, LOG2_10, LOG2_E, LOG10_2};

use xebec_ir::Unary;

use super::coefficients::EXPM1;
use super::exponent::scale;
use super::{ROUNDER, high_and_low};
use crate::expr::{Expr, Operand, two_to};

/// Two to the power `x * (high + low)`, where `low` is under a fiftieth of `high`. If `x` may be infinite, the two must
/// have one sign.
fn exp2_of_product<'a>(x: Expr<'a>, high: impl Operand<'a>, low: impl Operand<'a>) -> Expr<'a> {
    exp2_around(x.fma(high, ROUNDER + 127.0), |whole| x.fma(low, x.fma(high, -whole)))
}

/// Two to the power of an integer plus the rest that `fraction` computes from it. `biased` is that integer plus
/// `ROUNDER + 127`. Beyond the normal range the rest grows, and the math unit overflows or underflows as it should.
pub fn exp2_around<'a>(biased: Expr<'a>, fraction: impl FnOnce(Expr<'a>) -> Expr<'a>) -> Expr<'a> {
    let biased = biased.clamp(ROUNDER + 1.0, ROUNDER + 254.0);
    fraction(biased - (ROUNDER + 127.0)).unary(Unary::NativeExp2) * (biased.bits() << 23).as_float()
}

/// `e` to the power `x`.
pub fn exp(x: Expr) -> Expr {
    let (high, low) = high_and_low(LOG2_E);
    exp2_of_product(x, high, low)
}

/// Ten to the power `x`, within about 1 ULP. The math unit would leave callers almost none of the 3 that are allowed.
pub fn exp10(x: Expr) -> Expr {
    let inner = x.clamp(-46.0, 39.0);
    let biased = inner.fma(LOG2_10, ROUNDER);
    let (whole, (step, step_low), (high, low)) = (biased - ROUNDER, high_and_low(LOG10_2), high_and_low(LN_10));
    let exact_rest = whole.fma(-step, inner);
    let rest = exact_rest.fma(high, exact_rest.fma(low, whole * (-step_low * LN_10)));
    scale(small_expm1(rest) + 1.0, whole.to_int(true)).unless(x.is_nan(), x)
}

/// `exp(x) - 1`, for `x` within half of `ln(2)` of zero.
fn small_expm1(x: Expr) -> Expr {
    (x.polynomial(&EXPM1) * x).fma(x, x)
}

/// A power of two `s` and a small `p` with `exp(x) / 2^shift = s + s * p`. The power must be a normal number. This is
/// longer than [`exp`], but has less than 1 ULP of error.
pub fn exp_parts(x: Expr, shift: u8) -> (Expr, Expr) {
    let bias = ROUNDER + 127.0 - f64::from(shift);
    let biased = x.fma(LOG2_E, bias);
    let (whole, (high, low)) = (biased - bias, high_and_low(LN_2));
    let rest = whole.fma(-low, whole.fma(-high, x));
    ((biased.bits() << 23).as_float(), small_expm1(rest))
}

/// `exp(x) - 1`.
pub fn expm1(x: Expr) -> Expr {
    // Half of it, because the power of two overflows a little before the result does.
    let (power, rest) = exp_parts(x.clamp(-20.0, 88.8), 1);
    x.abs().gt(two_to(-25)).select(power.fma(rest, power - 0.5) * 2.0, x)
}
