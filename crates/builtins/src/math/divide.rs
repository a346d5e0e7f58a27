//! Floating-point division, from the math unit's reciprocal.

use xebec_ir::{Binary, Cast, Op, Unary};

use super::exponent::{is_ordinary, scale, split};
use super::{EXPONENT_MASK, power_bits};
use crate::expr::{Expr, two_to};
use crate::late::quotient::{finish_words, low_reciprocal};

/// [`full_range`], [`without_denormals`] or [`in_either_mode`].
pub type Division = for<'a> fn(Expr<'a>, Expr<'a>) -> Expr<'a>;

/// `x / y` within 2.5 ULP, for any operands.
pub fn full_range<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    unscaled(x, y).unwrap_or_else(|| {
        // The reciprocal of a huge or tiny divisor is denormal or infinite. So scale both operands until the divisor is
        // just under one: then the dividend overflows only if the quotient does.
        let field = y.bits() & EXPONENT_MASK;
        let factor = (field.constant(power_bits(126)) - field).max(power_bits(-126)).as_float();
        (x * factor) * (y * factor).reciprocal()
    })
}

/// The same where denormals are flushed, as the scaled dividend of the smallest normal quotients would be. No divisor
/// is tiny there, and a huge one is scaled alone.
pub fn without_denormals<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    unscaled(x, y).unwrap_or_else(|| {
        let factor = y.constant(1.0).unless(y.abs().gt(two_to(96)), two_to(-32));
        x * (y * factor).reciprocal() * factor
    })
}

/// The same whether denormals are flushed or not: a tiny divisor is scaled alone too.
pub fn in_either_mode<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    unscaled(x, y).unwrap_or_else(|| {
        let factor = y.constant(1.0).unless(y.abs().gt(two_to(96)), two_to(-32));
        let factor = factor.unless(y.abs().lt(two_to(-96)), two_to(32));
        x * (y * factor).reciprocal() * factor
    })
}

/// `x / y`, if it is plain that the operands need no scaling.
fn unscaled<'a>(x: Expr<'a>, y: Expr<'a>) -> Option<Expr<'a>> {
    let constant = |operand: Expr| operand.constant_bits().map(|bits| f32::from_bits(bits as u32));
    match (constant(x), constant(y), y.definition().0) {
        (_, Some(divisor), _) if (1.0 / divisor).is_normal() => Some(x * f64::from(1.0 / divisor)),
        (Some(1.0), ..) => Some(y.reciprocal()),
        (Some(-1.0), ..) => Some((-y).reciprocal()),
        // No integer, `half` or square root is huge or tiny.
        (
            ..,
            Op::Cast(Cast::SignedToFloat | Cast::UnsignedToFloat | Cast::FloatExtend) | Op::Unary(Unary::NativeSqrt),
        ) => Some(x * y.reciprocal()),
        _ => None,
    }
}

/// `x / y` within little more than 0.5 ULP, for moderate operands. Zero's sign is not kept.
pub fn refined<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    let reciprocal = y.reciprocal();
    let estimate = x * reciprocal;
    (-estimate).fma(y, x).fma(reciprocal, estimate)
}

/// `x / y` as IEEE 754 defines it: the significands are divided as integers, and the quotient is rounded as one.
pub fn correctly_rounded<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    let ((x_fraction, x_power), (y_fraction, y_power)) = (split(x), split(y));
    let [dividend, divisor] = [x_fraction, y_fraction].map(|fraction| (fraction * two_to(24)).to_int(false));
    let reciprocal = low_reciprocal(y_fraction * two_to(24));
    let first = (x_fraction * two_to(24 + 25) * reciprocal).to_int(false);
    // The true difference fits in a word, so the high words need not be computed.
    let [second, remainder] = finish_words((dividend << 25) - first * divisor, divisor, reciprocal);
    let quotient = ((first + second) << 1) | remainder.binary(Binary::UMin, 1);
    let power = x_power - y_power - 26;

    // Keep 24 bits, or fewer for a denormal.
    let length = quotient.constant(32) - quotient.unary(Unary::LeadingZeros);
    let dropped = (length - 24).max(power.constant(-149) - power).min(29);
    let under_half = (dropped.constant(1) << (dropped - 1)) - 1;
    let kept = (quotient + under_half + ((quotient >> dropped) & 1)) >> dropped;
    let magnitude = scale(kept.to_float(false), (power + dropped).clamp(-252, 254));
    let result = magnitude.flip_sign(x.bits() ^ y.bits());

    // For zeros, infinities and NaNs, only the sign of an ordinary divisor counts.
    let special = x * is_ordinary(y).select(y_fraction.copysign(y), y.reciprocal());
    (is_ordinary(x) & is_ordinary(y)).select(result, special)
}
