//! The math functions, for `float`. The inverse functions and the lengths also serve `double`.
//!
//! Each is straight-line code unless it says otherwise, and sets no fast-math flag, since it counts on every rounding.
//! Special values mostly fall out of the arithmetic; where that takes a trick, a comment gives it.

pub mod arc;
mod coefficients;
pub mod divide;
pub mod exponent;
pub mod exponential;
pub mod gamma;
pub mod hyperbolic;
pub mod logarithm;
pub mod modulo;
pub mod normal;
pub mod power;
pub mod root;
pub mod trig;

use crate::expr::two_to;

/// A sum with this number is rounded to an integer, which then stands in the low bits.
const ROUNDER: f64 = 1.5 * two_to(23);

/// The exponent field of a `float`.
const EXPONENT_MASK: i64 = 0xff << 23;

/// The fraction field of a `float`.
const FRACTION_MASK: i64 = (1 << 23) - 1;

/// The bits of the `float` that is two to this power.
const fn power_bits(power: i64) -> i64 {
    (power + 127) << 23
}

/// A constant as the nearest `float` and what that leaves.
const fn high_and_low(constant: f64) -> (f64, f64) {
    let high = constant as f32 as f64;
    (high, constant - high)
}
