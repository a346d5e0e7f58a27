//! Exact remainders, by long division of the significands in a loop.

use xebec_ir::Unary;

use super::exponent::{scale, split, two_to_the};
use crate::expr::{Expr, repeat};

/// The bits of the quotient that one round takes. An estimate of so few is within one of the truth, so that what it
/// leaves is smaller than the divisor, and exact.
const STEP_BITS: i64 = 19;

/// The remainder of `|x| / |y|`, and the last digits of the quotient, whose parity is that of the whole.
fn divide_magnitudes<'a>(x: Expr<'a>, y: Expr<'a>) -> (Expr<'a>, Expr<'a>) {
    let ((dividend, x_power), (divisor, y_power)) = (split(x), split(y));
    let reciprocal = divisor.reciprocal();
    let mut digits = dividend;
    let [rest, _] = repeat([dividend, (x_power - y_power).max(0)], |[rest, left]| {
        let step = left.min(STEP_BITS);
        let shifted = rest * two_to_the(step);
        digits = (shifted * reciprocal).unary(Unary::RoundEven);
        ([(-digits).fma(divisor, shifted), left - step], left.gt(STEP_BITS))
    });
    let (overshot, smaller) = (rest.lt(0.0), x.abs().lt(y.abs()));
    let rest = scale(rest.unless(overshot, rest + divisor), y_power).unless(smaller, x.abs());
    let defined = x.is_finite() & y.abs().gt(0.0);
    (defined.select(rest, f64::NAN), digits.unless(overshot, digits - 1.0).unless(smaller, 0.0))
}

/// The remainder of the quotient rounded toward zero.
pub fn fmod<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    divide_magnitudes(x, y).0.flip_sign(x)
}

/// The remainder of the quotient rounded to nearest even.
pub fn remainder<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    let (rest, digits) = divide_magnitudes(x, y);
    let other = y.abs() - rest;
    let odd = (digits.to_int(true) & 1).ne(0);
    rest.unless(rest.gt(other) | (rest.eq(other) & odd), -other).flip_sign(x)
}
