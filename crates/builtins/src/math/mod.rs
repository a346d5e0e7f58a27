//! The math functions, for `float`. The trigonometric functions, the inverse ones and the lengths also serve `double`.
//!
//! Each is straight-line code unless it says otherwise, and sets no fast-math flag, since it counts on every rounding.
//! Special values mostly fall out of the arithmetic; where that takes a trick, a comment gives it.

mod arc;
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

use xebec_ir::Builtin;

use self::arc::{HALF_TURNS, RADIANS};
use crate::expr::{Expr, two_to};

/// A sum with this number is rounded to an integer, which then stands in the low bits.
const ROUNDER: f64 = 1.5 * two_to(23);

/// The exponent field of a `float`.
const EXPONENT_MASK: i64 = 0xff << 23;

/// The fraction field of a `float`.
const FRACTION_MASK: i64 = (1 << 23) - 1;

/// A function that has one formula for `float` and `double`.
pub fn in_either_type<'a>(builtin: Builtin, operands: &[Expr<'a>], divide: divide::Division) -> Option<Expr<'a>> {
    use Builtin as B;
    Some(match (builtin, operands) {
        (B::Sinpi, &[x]) => trig::sinpi(x),
        (B::Cospi, &[x]) => trig::cospi(x),
        (B::Tanpi, &[x]) => trig::tanpi(x),
        (B::Asin, &[x]) => arc::asin(x, RADIANS),
        (B::Acos, &[x]) => arc::acos(x, RADIANS),
        (B::Atan, &[x]) => arc::atan(x, RADIANS),
        (B::Atan2, &[y, x]) => arc::atan2(y, x, RADIANS, divide),
        (B::Asinpi, &[x]) => arc::asin(x, HALF_TURNS),
        (B::Acospi, &[x]) => arc::acos(x, HALF_TURNS),
        (B::Atanpi, &[x]) => arc::atan(x, HALF_TURNS),
        (B::Atan2pi, &[y, x]) => arc::atan2(y, x, HALF_TURNS, divide),
        (B::Asinh, &[x]) => hyperbolic::asinh(x),
        (B::Acosh, &[x]) => hyperbolic::acosh(x),
        (B::Atanh, &[x]) => hyperbolic::atanh(x),
        (B::Hypot, &[x, y]) => root::length(&[x, y]),
        _ => return None,
    })
}

/// The bits of the `float` that is two to this power.
const fn power_bits(power: i64) -> i64 {
    (power + 127) << 23
}

/// A constant as the nearest `float` and what that leaves.
const fn high_and_low(constant: f64) -> (f64, f64) {
    let high = constant as f32 as f64;
    (high, constant - high)
}
