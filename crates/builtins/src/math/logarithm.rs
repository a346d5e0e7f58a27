//! Logarithms: `x = 2^n * m` with `m` within a factor of √2 of one, and a polynomial in `m - 1`.
//!
//! The math unit's logarithm has an absolute error near one that is too large, but it supplies the special values.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, LOG10_2, LOG10_E};

use xebec_ir::Unary;

use super::coefficients::LOG1P;
use super::exponent::normalise;
use super::{FRACTION_MASK, high_and_low, power_bits};
use crate::expr::{Expr, two_to};

const LEAST_SIGNIFICAND: i64 = (FRAC_1_SQRT_2 as f32).to_bits() as i64;

/// A number taken apart. The first two parts are finite for any number.
pub struct Reduced<'a> {
    /// `n`, as a float.
    pub power: Expr<'a>,
    /// `m`.
    pub significand: Expr<'a>,
    /// The math unit's logarithm, which is the answer unless it is finite.
    special: Expr<'a>,
}

impl<'a> Reduced<'a> {
    /// Takes `x` apart.
    pub fn new(x: Expr<'a>) -> Self {
        let (normal, tiny) = normalise(x);
        let shifted = normal.bits() - LEAST_SIGNIFICAND;
        let power = shifted.shift_signed(23).to_float(true);
        Self {
            power: power.unless(tiny, power - 24.0),
            significand: ((shifted & FRACTION_MASK) + LEAST_SIGNIFICAND).as_float(),
            special: normal.unary(Unary::NativeLog2),
        }
    }

    /// `result`, unless the number is zero, negative, infinite or a NaN.
    pub fn or_special(&self, result: Expr<'a>) -> Expr<'a> {
        self.special.is_finite().select(result, self.special)
    }

    fn log_of_significand(&self) -> Expr<'a> {
        near_one(self.significand - 1.0)
    }
}

/// `log(1 + x)`, where `1 + x` is within a factor of √2 of one.
fn near_one(x: Expr) -> Expr {
    (x.polynomial(&LOG1P) * x).fma(x, x)
}

/// The natural logarithm.
pub fn log(x: Expr) -> Expr {
    let parts = Reduced::new(x);
    parts.or_special(parts.power.fma(LN_2, parts.log_of_significand()))
}

/// The logarithm to base two.
pub fn log2(x: Expr) -> Expr {
    let parts = Reduced::new(x);
    parts.or_special(parts.log_of_significand().fma(LOG2_E, parts.power))
}

/// The logarithm to base ten.
pub fn log10(x: Expr) -> Expr {
    let (parts, (high, low)) = (Reduced::new(x), high_and_low(LOG10_2));
    parts.or_special(parts.power.fma(high, parts.log_of_significand().fma(LOG10_E, parts.power * low)))
}

/// `factor * log(x)` to 13 bits: the math unit's logarithm, except very near one.
pub fn rough(x: Expr, factor: f64) -> Expr {
    let above = x - 1.0;
    let series = above.fma(-factor / 2.0, factor) * above;
    above.abs().lt(two_to(-6)).select(series, x.unary(Unary::NativeLog2) * (LN_2 * factor))
}

/// `log(1 + x)`.
pub fn log1p(x: Expr) -> Expr {
    let sum = x + 1.0;
    let power = (sum.bits() - LEAST_SIGNIFICAND) & !FRACTION_MASK;
    // The sum was rounded, so `m - 1` comes from `x` itself, as `x / 2^n + (1 / 2^n - 1)`. The factor of four keeps
    // `1 / 2^n` normal.
    let offset = (power.constant(power_bits(2)) - power).as_float().fma(0.25, -1.0);
    let result = power.to_float(true).fma(LN_2 * two_to(-23), near_one((x.bits() - power).as_float() + offset));
    let special = sum.unary(Unary::NativeLog2);
    special.is_finite().select(result, special).unless(x.eq(0.0), x)
}
