//! The error function and its complement.

use xebec_ir::Unary;

use super::coefficients::{ERF, LOG2_ERFC, SCALED_ERFC};
use super::divide::refined;
use super::exponential::exp;
use crate::expr::Expr;

/// The error function.
pub fn erf(x: Expr) -> Expr {
    let complement = (x.abs().min(4.0) - 1.0).polynomial(&LOG2_ERFC).unary(Unary::NativeExp2);
    x.abs().gt(1.0).select((1.0 - complement).flip_sign(x), (x * x).polynomial(&ERF).fma(x, x))
}

/// The complement, as `exp(-x²)` times a function of `1 / (|x| + 2)` that varies slowly.
pub fn erfc(x: Expr) -> Expr {
    let distance = x.abs().min(10.1);
    let t = refined(x.constant(1.0), distance + 2.0);
    let slow = t.fma(-4.0, 1.0).polynomial(&SCALED_ERFC) * t;
    // The exponential magnifies the square's rounding error, so that is put back.
    let square = distance * distance;
    let tail = exp(-square) * (-distance).fma(distance, square).fma(slow, slow);
    tail.unless(x.lt(0.0), 2.0 - tail).unless(x.is_nan(), x)
}
