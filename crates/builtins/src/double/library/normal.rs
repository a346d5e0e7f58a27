//! The error function and its complement.

use std::f64::consts::{FRAC_1_PI, FRAC_2_SQRT_PI, PI, TAU};

use xebec_ir::Builtin;

use super::pair::Pair;
use super::{alternating, exponential, factorial, series};
use crate::expr::Expr;

/// `erf(x)`, up to one half.
fn near_zero(x: Expr) -> Expr {
    series(x * x, 13, |k| FRAC_2_SQRT_PI * alternating(k) / (factorial(k) * f64::from(2 * k + 1))) * x
}

pub fn erf(x: Expr) -> Expr {
    x.abs().gt(0.5).branch([near_zero(x)], || [(1.0 - x.abs().call(Builtin::Erfc, &[])).flip_sign(x)])[0]
}

/// Beyond one half, `erfc(x)` is `x exp(-x²) / π` times the integral of `exp(-t²) / (t² + x²)` over all `t`. The
/// trapezoid rule with steps of one half has an error of `exp(-4 π²)`, once the poles at `±ix` are accounted for.
pub fn erfc(x: Expr) -> Expr {
    let [result] = x.abs().gt(0.5).branch([1.0 - near_zero(x)], || {
        let distance = x.abs().min(28.0);
        let square = Pair::product(distance, distance);
        let terms = (0..=12).rev().map(|k| {
            let node = f64::from(k * k) / 4.0;
            x.constant(if k == 0 { 0.5 } else { libm::exp(-node) }) / (square.high + node)
        });
        let integral = terms.reduce(|sum, term| sum + term).expect("there are terms");
        let poles = x.constant(2.0) / (distance * (4.0 * PI)).call(Builtin::Expm1, &[]);
        let tail =
            (integral * distance * FRAC_1_PI).fma(exponential::of_pair(-square), distance.lt(TAU).select(-poles, 0.0));
        [tail.unless(x.lt(0.0), 2.0 - tail)]
    });
    result
}
