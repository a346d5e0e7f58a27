//! The math functions, for `double`.
//!
//! Polynomials are evaluated in fixed point, where a term costs a tenth of an emulated `fma`. So they are simply
//! Taylor's series, whose coefficients are formulas. The inverse functions share the formulas of `float`.

mod exponential;
mod gamma;
mod logarithm;
mod normal;
mod pair;
mod power;
pub mod trig;

use std::f64::consts::FRAC_PI_4;

use xebec_ir::{Builtin, Cast, Type};

use super::format::{FRACTION_BITS, wide_product};
use crate::expr::{Expr, two_to};
use crate::math;
use crate::math::trig::{cos, sin, tan};

pub(super) fn expand<'a>(builtin: Builtin, operands: &[Expr<'a>]) -> Option<Expr<'a>> {
    use Builtin as B;
    Some(match (builtin, operands) {
        (B::Sin, &[x]) => sin(x, trig::reduce(x)),
        (B::Cos, &[x]) => cos(trig::reduce(x)),
        (B::Tan, &[x]) => tan(x, trig::reduce(x)),
        (B::Sinh, &[x]) => exponential::sinh(x),
        (B::Cosh, &[x]) => exponential::cosh(x),
        (B::Tanh, &[x]) => exponential::tanh(x),
        (B::Exp, &[x]) => exponential::exp(x),
        (B::Exp2, &[x]) => exponential::in_base(x, pair::LOG_OF_2),
        (B::Exp10, &[x]) => exponential::in_base(x, pair::LOG_OF_10),
        (B::Expm1, &[x]) => exponential::expm1(x),
        (B::Log, &[x]) => logarithm::log(x),
        (B::Log2, &[x]) => logarithm::log2(x),
        (B::Log10, &[x]) => logarithm::log10(x),
        (B::Log1p, &[x]) => logarithm::log1p(x),
        (B::Pow, &[x, y]) => power::pow(x, y),
        (B::Powr, &[x, y]) => power::powr(x, y),
        (B::Pown, &[x, n]) => x.call(B::Pow, &[from_integer(n)]),
        (B::Rootn, &[x, n]) => power::rootn(x, n),
        (B::Rsqrt, &[x]) => x.call(B::Sqrt, &[]).reciprocal(),
        (B::Cbrt, &[x]) => power::cbrt(x),
        (B::Erf, &[x]) => normal::erf(x),
        (B::Erfc, &[x]) => normal::erfc(x),
        (B::Tgamma, &[x]) => gamma::tgamma(x),
        (B::Lgamma, &[x]) => gamma::lgamma(x),
        _ => math::in_either_type(builtin, operands, |x, y| x / y)?,
    })
}

fn from_integer(n: Expr) -> Expr {
    n.cast(Cast::SignedToFloat, Type::F64)
}

fn factorial(n: u32) -> f64 {
    (1..=n).map(f64::from).product()
}

/// -1 to a power.
fn alternating(power: u32) -> f64 {
    if power.is_multiple_of(2) { 1.0 } else { -1.0 }
}

/// The sum of `coefficient(k) * x^k` over the first `terms`, within 2^-60 before it is rounded. `|x|` is below one, each
/// step of Horner's rule is below two, and the sum is not zero. Any other `x` gives some number.
fn series(x: Expr, terms: u32, coefficient: impl Fn(u32) -> f64) -> Expr {
    // The argument has 64 bits after the point, and the sums 62.
    let size = (x.abs().bits() + (64 << FRACTION_BITS)).as_float().cast(Cast::FloatToUnsigned, Type::I64);
    let is_negative = x.bits().lt(0);
    // Odd terms take the argument's sign, so that the products need only its magnitude.
    let fixed = (0..terms).rev().map(|power| {
        let term = (coefficient(power) * two_to(62)).round() as i64;
        if power % 2 == 1 { size.constant(term).unless(is_negative, -term) } else { size.constant(term) }
    });
    let sum = fixed.reduce(|sum, term| wide_product(sum, size)[0] - (sum.shift_signed(63) & size) + term);
    (from_integer(sum.expect("a series has a term")).bits() - (62 << FRACTION_BITS)).as_float()
}

/// `x + x³ P(x²)`, with the coefficients of `P`.
fn odd_series<'a>(x: Expr<'a>, square: Expr<'a>, terms: u32, coefficient: impl Fn(u32) -> f64) -> Expr<'a> {
    (series(square, terms, coefficient) * square).fma(x, x)
}

/// The arcsine of a number up to one half.
pub fn small_arcsine<'a>(x: Expr<'a>, square: Expr<'a>) -> Expr<'a> {
    let central = |k: u32| (1..=k).map(|j| f64::from(2 * j - 1) / f64::from(2 * j)).product::<f64>();
    odd_series(x, square, 24, |k| central(k + 1) / f64::from(2 * k + 3))
}

/// The arctangent of a slope from zero to one. Above one half it is measured from the diagonal.
pub fn small_arctangent(slope: Expr) -> Expr {
    let far = slope.gt(0.5);
    let [x] = far.branch([slope], || [(slope - 1.0) / (slope + 1.0)]);
    odd_series(x, x * x, 26, |k| -alternating(k) / f64::from(2 * k + 3)) + far.select(x.constant(FRAC_PI_4), 0.0)
}
