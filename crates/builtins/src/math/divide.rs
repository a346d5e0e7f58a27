//! Floating-point division, from the math unit's reciprocal.

use xebec_ir::{Binary, Cast, Op, Unary};

use super::exponent::{is_ordinary, scale, split};
use super::{EXPONENT_MASK, power_bits};
use crate::expr::{Expr, two_to};
use crate::late::quotient::{finish_words, low_reciprocal};

/// `x / y` within 2.5 ULP, for any operands.
pub fn full_range<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    let constant = |operand: Expr| operand.constant_bits().map(|bits| f32::from_bits(bits as u32));
    match (constant(x), constant(y)) {
        (_, Some(divisor)) if (1.0 / divisor).is_normal() => return x * f64::from(1.0 / divisor),
        (Some(1.0), _) => return y.reciprocal(),
        (Some(-1.0), _) => return (-y).reciprocal(),
        _ => {}
    }
    // No integer, `half` or square root is huge or tiny.
    if let Op::Cast(Cast::SignedToFloat | Cast::UnsignedToFloat | Cast::FloatExtend) | Op::Unary(Unary::NativeSqrt) =
        y.definition().0
    {
        return x * y.reciprocal();
    }
    // The reciprocal of a huge or tiny divisor is denormal or infinite. So scale both operands until the divisor is
    // just under one: then the dividend overflows only if the quotient does.
    let field = y.bits() & EXPONENT_MASK;
    let factor = (field.constant(power_bits(126)) - field).max(power_bits(-126)).as_float();
    (x * factor) * (y * factor).reciprocal()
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
