//! Conversions to and from `double`, and rounding to whole numbers. The early stage builds directed rounding on these.

use xebec_ir::{Type, Unary, evaluate};

use super::format::{
    BIAS, FRACTION_BITS, IMPLIED, INFINITY, NAN, field, is_nan, is_special, is_zero, long, magnitude, round, round_to,
    sticky,
};
use crate::expr::Expr;

/// The bits of a word times two to a power, which is exact.
fn from_word<'a>(word: Expr<'a>, power: Expr<'a>) -> Expr<'a> {
    let shift = word.unary(Unary::LeadingZeros);
    let bits = (long(power - shift + (BIAS + 30)) << FRACTION_BITS) + (long(word << (shift & 31)) << 21);
    bits.unless(word.eq(0), 0)
}

/// From `float` or `half`.
pub fn extend(x: Expr) -> Expr {
    let bits = x.resize_float(Type::F32).bits();
    let size = bits & i64::from(i32::MAX);
    let exponent = (size >> 23).max(1);
    let finite = from_word(size - ((exponent - 1) << 23), exponent - 150);
    let special = (long(size) << 29) | finite.constant(NAN).unless(size.eq(0xff << 23), INFINITY);
    (finite.unless(exponent.eq(0xff), special) | (long(bits.sign_bit()) << 32)).as_float()
}

/// To the nearest `float` or `half`.
pub fn narrow(x: Expr, ty: Type) -> Expr {
    let bias = if ty == Type::F16 { 15 } else { 127 };
    // A denormal or a zero is far too small for its false leading one to count.
    let rounded = round_to(ty, field(x) - (BIAS - bias), ((x.bits() & (IMPLIED - 1)) | IMPLIED) << 10);
    let result = rounded.unless(is_nan(x), evaluate::from_f64(ty.bits(), f64::NAN) as i64);
    (result | (x.sign_bit() >> i64::from(64 - ty.bits()))).resize(Type::int(ty.bits()), false).as_float()
}

/// The nearest `double`.
pub fn from_integer(x: Expr, signed: bool) -> Expr {
    let x = x.resize(if x.ty.bits() <= 32 { Type::I32 } else { Type::I64 }, signed);
    let size = if signed { x.abs() } else { x };
    let bits = if x.ty == Type::I32 {
        from_word(size, x.constant(0))
    } else {
        let is_full = size.lt(0);
        round(is_full.resize(Type::I32, false) + (BIAS + 62), size.unless(is_full, sticky(size >> 1, size & 1)))
    };
    if signed { bits | x.resize(Type::I64, true).sign_bit() } else { bits }.as_float()
}

/// Rounds toward zero and saturates; NaN gives 0.
pub fn to_integer(x: Expr, ty: Type, signed: bool) -> Expr {
    let (power, negative) = (field(x) - BIAS, x.bits().lt(0));
    let size = (((x.bits() | IMPLIED) << 11) >> long(!power & 63)).resize(ty, false);
    let (greatest, overflows) =
        ((ty.mask() >> u32::from(signed)) as i64, power.ge(i64::from(ty.bits()) - i64::from(signed)));
    let above = size.unless(overflows, greatest);
    // Arithmetic on `i1` has been widened by now, and one bit is its own negative.
    let negated = || if ty == Type::BOOL { size } else { -size };
    let below = if signed { negated().unless(overflows, !greatest) } else { size.constant(0) };
    negative.select(below, above).unless(power.lt(0) | is_nan(x), 0)
}

/// `floor`, `ceil`, `trunc` or `rint`: an addition that may carry into the units, and a mask.
pub fn to_whole(op: Unary, x: Expr) -> Expr {
    let (bits, power) = (x.bits(), field(x) - BIAS);
    let mask = bits.constant(IMPLIED - 1) >> long(power.clamp(0, FRACTION_BITS));
    let (nudge, reaches_one) = match op {
        Unary::RoundEven => {
            let is_odd = (bits & (mask + 1)).ne(0);
            (((mask >> 1) + long(is_odd)) & mask, magnitude(x).gt(0.5_f64.to_bits() as i64))
        }
        Unary::Truncate => (bits.constant(0), is_special(x).constant(0)),
        _ => {
            let outward = if op == Unary::Floor { bits.lt(0) } else { bits.ge(0) };
            (outward.select(mask, 0), outward & !is_zero(x))
        }
    };
    let small = x.sign_bit() | reaches_one.select(bits.constant(BIAS << FRACTION_BITS), 0);
    power.lt(0).select(small, (bits + nudge) & !mask).as_float()
}
