//! The gamma function and its logarithm: `Γ(x + 1) = x Γ(x)` up to where Stirling's series is good, and the reflection
//! formula for negative numbers.

use std::f64::consts::PI;

use xebec_ir::Builtin;

use super::pair::{Constant, Pair};
use super::{alternating, exponential, factorial, logarithm, series};
use crate::expr::{Expr, repeat, two_to};
use crate::math::gamma::is_pole;

/// `log(2 * π) / 2`.
const LOG_SQRT_TAU: Constant = (0.918_938_533_204_672_8, -3.878_294_158_067_241_4e-17);

/// Euler's constant.
const EULER: f64 = 0.577_215_664_901_532_9;

/// The Bernoulli numbers from the second, without the odd ones.
const BERNOULLI: [f64; 8] =
    [1.0 / 6.0, -1.0 / 30.0, 1.0 / 42.0, -1.0 / 30.0, 5.0 / 66.0, -691.0 / 2730.0, 7.0 / 6.0, -3617.0 / 510.0];

/// From here on those terms are enough.
const LARGE: f64 = 12.0;

/// Below this `Γ(x)` rounds as `1 / x` does.
const TINY: f64 = two_to(-56);

/// `log(Γ(x + n))` and `x (x + 1) ... (x + n - 1)`, for a positive `x`.
fn shifted(x: Expr) -> (Pair, Pair) {
    let (zero, one) = (x.constant(0.0), x.constant(1.0));
    let [count, high, low] = x.lt(LARGE).branch([zero, one, zero], || {
        repeat([zero, one, zero], |[count, high, low]| {
            let (product, next) = (Pair { high, low } * Pair::sum(x, count), count + 1.0);
            ([next, product.high, product.low], (x + next).lt(LARGE))
        })
    });
    let y = Pair::sum(x, count);
    let reciprocal = y.high.reciprocal();
    let term = |k: u32| BERNOULLI[k as usize] / f64::from((2 * k + 1) * (2 * k + 2));
    let correction = Pair::product(series(reciprocal * reciprocal, 8, term), reciprocal);
    let main = (y + Pair::of(x.constant(-0.5))) * log_of_pair(y) + -y;
    (main + (Pair::constant(x, LOG_SQRT_TAU) + correction), Pair { high, low })
}

fn log_of_pair(x: Pair) -> Pair {
    let Pair { high, low } = logarithm::precise(x.high);
    Pair { high, low: low + x.low / x.high }
}

/// `Γ(x) Γ(-x)`, for a negative `x`.
fn reflection(x: Expr) -> Expr {
    x.constant(-PI) / (x * x.call(Builtin::Sinpi, &[]))
}

pub fn tgamma(x: Expr) -> Expr {
    // Beyond this the result is zero or infinite.
    let ((logarithm, product), is_negative) = (shifted(x.abs().min(200.0)), x.lt(0.0));
    let (power, rest) = exponential::parts(logarithm.unless(is_negative, -logarithm));
    let (size, product) = (rest + 1.0, product.rounded());
    let [scaled] = is_negative.branch([size / product], || [size * product * reflection(x)]);
    let result = scaled.call(Builtin::Ldexp, &[power]).unless(is_pole(x) | x.is_nan(), f64::NAN);
    x.abs().lt(TINY).branch([result], || [x.reciprocal()])[0]
}

/// `ζ(s) - 1`: a direct sum, and Euler and Maclaurin's formula for the rest.
fn zeta_less_one(s: u32) -> f64 {
    const END: u32 = 16;
    let (term, end) = (|n: u32| libm::pow(n.into(), -f64::from(s)), f64::from(END));
    let corrections = BERNOULLI.iter().zip(1..).map(|(number, k)| {
        number / factorial(2 * k) * (s..s + 2 * k - 1).map(|factor| f64::from(factor) / end).product::<f64>()
    });
    let rest = term(END) * (corrections.sum::<f64>() + 0.5 + end / f64::from(s - 1));
    (2..END).rev().map(term).fold(rest, |sum, term| sum + term)
}

/// `log(Γ(x))` within a quarter of its zeros at one and two, from the series around two.
fn near_zeros(x: Expr) -> Expr {
    let is_first = x.lt(1.5);
    let t = x - is_first.select(x.constant(1.0), 2.0);
    let term = |k| if k == 0 { 1.0 - EULER } else { -alternating(k) * zeta_less_one(k + 1) / f64::from(k + 1) };
    series(t, 19, term).fma(t, is_first.select(-x.call(Builtin::Log, &[]), 0.0)) + 0.0
}

/// Near its zeros below -2, only the absolute error is small.
pub fn lgamma(x: Expr) -> Expr {
    let size = x.abs();
    let (logarithm, product) = shifted(size);
    let positive = (logarithm + -log_of_pair(product)).rounded();
    let is_near = ((size - 1.5).abs() - 0.5).abs().lt(0.25);
    let [positive] = is_near.branch([positive], || [near_zeros(size)]);
    let [result] = x.lt(0.0).branch([positive], || [reflection(x).abs().call(Builtin::Log, &[]) - positive]);
    let [result] = (size.lt(TINY) | size.gt(two_to(64))).branch([result], || {
        let logarithm = size.call(Builtin::Log, &[]);
        [size.lt(TINY).select(-logarithm, size * (logarithm - 1.0))]
    });
    result.unless(is_pole(x), f64::INFINITY).unless(x.is_nan(), x)
}
