//! Exponentials: the nearest power of two is built from bits, and the rest is small.

use std::f64::consts::{LN_2, LOG2_10, LOG2_E};

use xebec_ir::Unary;

use super::coefficients::EXPM1;
use super::{ROUNDER, high_and_low};
use crate::expr::{Expr, Operand, two_to};

/// Two to the power `x * (high + low)`, where `low` is under a fiftieth of `high`. If `x` may be infinite, the two must
/// have one sign.
pub fn exp2_of_product<'a>(x: Expr<'a>, high: impl Operand<'a>, low: impl Operand<'a>) -> Expr<'a> {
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

/// Ten to the power `x`.
pub fn exp10(x: Expr) -> Expr {
    let (high, low) = high_and_low(LOG2_10);
    exp2_of_product(x, high, low)
}

/// A power of two `s` and a small `p` with `exp(x) / 2^shift = s + s * p`. The power must be a normal number. This is
/// longer than [`exp`], but has less than 1 ULP of error.
pub fn exp_parts(x: Expr, shift: u8) -> (Expr, Expr) {
    let bias = ROUNDER + 127.0 - f64::from(shift);
    let biased = x.fma(LOG2_E, bias);
    let (whole, (high, low)) = (biased - bias, high_and_low(LN_2));
    let rest = whole.fma(-low, whole.fma(-high, x));
    ((biased.bits() << 23).as_float(), (rest.polynomial(&EXPM1) * rest).fma(rest, rest))
}

/// `exp(x) - 1`.
pub fn expm1(x: Expr) -> Expr {
    // Half of it, because the power of two overflows a little before the result does.
    let (power, rest) = exp_parts(x.clamp(-20.0, 88.8), 1);
    x.abs().gt(two_to(-25)).select(power.fma(rest, power - 0.5) * 2.0, x)
}
