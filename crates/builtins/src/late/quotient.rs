//! Integer division without a divider.
//!
//! A float product with the divisor's reciprocal gives about 19 bits of the quotient. The reciprocal is first made too
//! small by [`MARGIN`], so the estimate is never too large and the remainder never negative; dividing that remainder
//! gives the next 19 bits. Division by zero gives some value, and ends.

use xebec_ir::Type;

use super::integer::known_range;
use crate::expr::{Expr, repeat, two_to};

/// Twice the relative error of an estimate: up to six roundings of 2^-24 each, and the reciprocal's 2^-23.
const MARGIN: f64 = two_to(-20);

/// An estimate below two to this power is less than one away from the true quotient.
const EXACT_BITS: u32 = 17;

/// The quotient and the remainder.
pub fn divide<'a>(x: Expr<'a>, y: Expr<'a>, signed: bool) -> [Expr<'a>; 2] {
    let [(x_bits, x_signed), (y_bits, y_signed)] = [x, y].map(|operand| known_range(operand, signed));
    let (bits, signed) = (x_bits.max(y_bits), x_signed || y_signed);
    if bits <= EXACT_BITS {
        return short(x.resize(Type::I32, signed), y.resize(Type::I32, signed), signed)
            .map(|part| part.resize(x.ty, signed));
    }
    let magnitude = |operand: Expr<'a>, signed: bool| {
        let operand = operand.resize(if bits <= 32 { Type::I32 } else { Type::I64 }, signed);
        if signed { operand.abs() } else { operand }
    };
    let parts = if bits <= 32 { words } else { longs }(magnitude(x, x_signed), magnitude(y, y_signed));
    let [quotient, remainder] = parts.map(|part| part.resize(x.ty, false));
    let with_sign = |part: Expr<'a>, of: Expr<'a>| part.unless(of.lt(0), -part);
    [
        if signed { with_sign(quotient, x ^ y) } else { quotient },
        if x_signed { with_sign(remainder, x) } else { remainder },
    ]
}

/// A quotient this short is further from the next integer than the margin, so one estimate that errs outward is exact.
fn short<'a>(x: Expr<'a>, y: Expr<'a>, signed: bool) -> [Expr<'a>; 2] {
    let quotient = (x.to_float(signed) * (y.to_float(signed).reciprocal() * (1.0 + MARGIN))).to_int(signed);
    [quotient, x - quotient * y]
}

/// The reciprocal of a float, surely too small.
pub fn low_reciprocal(y: Expr) -> Expr {
    y.reciprocal() * (1.0 - MARGIN)
}

fn words<'a>(x: Expr<'a>, y: Expr<'a>) -> [Expr<'a>; 2] {
    let reciprocal = low_reciprocal(y.to_float(false));
    let first = (x.to_float(false) * reciprocal).to_int(false);
    let [second, remainder] = finish_words(x - first * y, y, reciprocal);
    [first + second, remainder]
}

/// Divides unsigned words whose quotient has at most [`EXACT_BITS`] bits, given the divisor's [`low_reciprocal`].
pub fn finish_words<'a>(x: Expr<'a>, y: Expr<'a>, reciprocal: Expr<'a>) -> [Expr<'a>; 2] {
    let estimate = (x.to_float(false) * reciprocal).to_int(false);
    correct(estimate, x - estimate * y, y)
}

/// Corrects a quotient that may be one too small.
fn correct<'a>(quotient: Expr<'a>, remainder: Expr<'a>, y: Expr<'a>) -> [Expr<'a>; 2] {
    let right = remainder.below(y);
    [right.select(quotient, quotient + 1), right.select(remainder, remainder - y)]
}

/// Goes round once for a quotient of up to 17 bits, and at most four times.
fn longs<'a>(x: Expr<'a>, y: Expr<'a>) -> [Expr<'a>; 2] {
    let roughly = |long: Expr<'a>| {
        let [low, high] = long.words().map(|word| word.to_float(false));
        high.fma(two_to(32), low)
    };
    let reciprocal = low_reciprocal(roughly(y));
    let [quotient, remainder] = repeat([x.constant(0), x], |[quotient, remainder]| {
        let estimate = roughly(remainder) * reciprocal;
        let high = (estimate * two_to(-32)).to_int(false);
        let part = high.to_float(false).fma(-two_to(32), estimate).to_int(false).join(high);
        let again = estimate.ge(two_to(EXACT_BITS.into())) & estimate.lt(f64::INFINITY);
        ([quotient + part, remainder - part * y], again)
    });
    correct(quotient, remainder, y)
}
