//! Conversions between `float` and integers of any width, from those of 32-bit integers.

use xebec_ir::{Binary, Type, Unary};

use super::integer::known_range;
use crate::expr::{Expr, two_to};

/// The nearest `float`.
pub fn to_float(x: Expr, signed: bool) -> Expr {
    let (bits, signed) = known_range(x, signed);
    if bits <= 32 {
        return x.resize(Type::I32, signed).to_float(signed);
    }
    let long = x.resize(Type::I64, signed);
    let magnitude = if signed { long.abs() } else { long };
    // The top 32 significant bits round as the whole does, if their last one records whether any more follow.
    let shift = magnitude.words()[1].unary(Unary::LeadingZeros);
    let [rest, top] = (magnitude << shift.resize(Type::I64, false)).words();
    let scale = ((shift.constant(127 + 32) - shift) << 23).as_float();
    let result = (top | rest.binary(Binary::UMin, 1)).to_float(false) * scale;
    if signed { result.flip_sign(long.words()[1]) } else { result }
}

/// Rounds a `float` toward zero and saturates; NaN gives 0.
pub fn to_integer(x: Expr, ty: Type, signed: bool) -> Expr {
    let greatest = (ty.mask() >> u32::from(signed)) as i64;
    let whole = match (ty.bits() <= 32, signed) {
        (true, _) => x.to_int(signed),
        (false, false) => to_unsigned_long(x),
        (false, true) => {
            let (magnitude, negative) = (to_unsigned_long(x.abs()), x.lt(0.0));
            let fitted = magnitude.unless(negative, -magnitude);
            fitted.unless(x.ge(two_to(63)), i64::MAX).unless(x.lt(-two_to(63)), i64::MIN)
        }
    };
    if whole.ty == ty {
        return whole;
    }
    if signed { whole.clamp(!greatest, greatest) } else { whole.binary(Binary::UMin, greatest) }.resize(ty, false)
}

fn to_unsigned_long(x: Expr) -> Expr {
    let high = (x * two_to(-32)).unary(Unary::Truncate);
    // If the high word saturates, what is left after the greatest one that fits saturates the low word too.
    let rest = high.min(two_to(32) - 256.0).fma(-two_to(32), x);
    rest.to_int(false).join(high.to_int(false))
}
