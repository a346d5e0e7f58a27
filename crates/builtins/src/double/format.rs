//! The bits of a `double`: taking them apart, and rounding a result into them.

use xebec_ir::{Binary, Cast, Type, Unary};

use crate::expr::Expr;

pub const SIGN: i64 = i64::MIN;
pub const FRACTION_BITS: i64 = 52;
/// The significand's leading one, which is not stored.
pub const IMPLIED: i64 = 1 << FRACTION_BITS;
pub const BIAS: i64 = 1023;
/// The exponent field of infinities and NaNs.
pub const SPECIAL: i64 = 0x7ff;
pub const INFINITY: i64 = SPECIAL << FRACTION_BITS;
/// What every invalid operation gives.
pub const NAN: i64 = INFINITY | IMPLIED >> 1;

/// A word or a truth value as an `i64`.
pub fn long(x: Expr) -> Expr {
    x.resize(Type::I64, false)
}

/// The bits without the sign.
pub fn magnitude(x: Expr) -> Expr {
    x.bits() & !SIGN
}

/// The exponent field, as a word.
pub fn field(x: Expr) -> Expr {
    (x.bits().words()[1] >> 20) & SPECIAL
}

pub fn is_special(x: Expr) -> Expr {
    field(x).eq(SPECIAL)
}

pub fn is_nan(x: Expr) -> Expr {
    magnitude(x).gt(INFINITY)
}

pub fn is_zero(x: Expr) -> Expr {
    magnitude(x).eq(0)
}

/// The leading zeros of an `i64`, as a word.
pub fn leading_zeros(x: Expr) -> Expr {
    x.unary(Unary::LeadingZeros).resize(Type::I32, false)
}

/// Sets the last bit if `rest` is not zero. That is all that rounding needs to know of the bits further down.
pub fn sticky<'a>(x: Expr<'a>, rest: Expr<'a>) -> Expr<'a> {
    x | long(rest.ne(0))
}

/// Shifts a number below 2^63 to the right by any amount that is not negative, and keeps a [`sticky`] bit.
pub fn shift_sticky<'a>(x: Expr<'a>, amount: Expr<'a>) -> Expr<'a> {
    let amount = amount.min(63);
    sticky(x >> long(amount), x << 1 << long(amount ^ 63))
}

/// The biased exponent and the significand, whose leading one is at [`IMPLIED`] even for a denormal. Zero has none.
pub fn unpack(x: Expr) -> [Expr; 2] {
    let (field, fraction) = (field(x), x.bits() & (IMPLIED - 1));
    field.eq(0).branch([field, fraction | IMPLIED], || {
        let shift = leading_zeros(fraction) - 11;
        [shift.constant(1) - shift, fraction << long(shift)]
    })
}

/// The bits of the `ty` nearest to `significand / 2^62` with this exponent, which has the bias of `ty`. The significand
/// is zero or has its leading one at bit 62.
pub fn round_to<'a>(ty: Type, exponent: Expr<'a>, significand: Expr<'a>) -> Expr<'a> {
    let (fraction_bits, special) = match ty {
        Type::F16 => (10, 0x1f),
        Type::F32 => (23, 0xff),
        _ => (FRACTION_BITS, SPECIAL),
    };
    let spare = 62 - fraction_bits;
    let [kept] = exponent.lt(1).branch([significand], || [shift_sticky(significand, exponent.constant(1) - exponent)]);
    let rounded = (kept + ((1 << (spare - 1)) - 1) + ((kept >> spare) & 1)) >> spare;
    // The leading one adds one to the field, and so does a carry out of the fraction.
    let bits = (long(exponent.max(1) - 1) << fraction_bits) + rounded;
    bits.unless(exponent.ge(special), special << fraction_bits).unless(significand.eq(0), 0)
}

/// The same for `double`, of any significand below 2^63. A sticky bit must stay below the rounding's half.
pub fn round<'a>(exponent: Expr<'a>, significand: Expr<'a>) -> Expr<'a> {
    let shift = (leading_zeros(significand) - 1) & 63;
    round_to(Type::F64, exponent - shift, significand << long(shift))
}

/// The high and the low half of the product of two unsigned `i64`s.
pub fn wide_product<'a>(x: Expr<'a>, y: Expr<'a>) -> [Expr<'a>; 2] {
    let [[x_low, x_high], [y_low, y_high]] = [x, y].map(Expr::words);
    let product = |x: Expr<'a>, y: Expr<'a>| (x * y).join(x.binary(Binary::UMulHigh, y));
    let lowest = product(x_low, y_low);
    let middle = product(x_high, y_low) + (lowest >> 32);
    let other_middle = product(x_low, y_high) + (middle & 0xffff_ffff);
    [product(x_high, y_high) + (middle >> 32) + (other_middle >> 32), lowest.words()[0].join(other_middle.words()[0])]
}

/// `x` times two to any power, rounded once.
pub fn ldexp<'a>(x: Expr<'a>, power: Expr<'a>) -> Expr<'a> {
    let [exponent, significand] = unpack(x);
    let scaled = round_to(Type::F64, exponent + power.clamp(-4096, 4096), significand << 10);
    (scaled | x.sign_bit()).as_float().unless(is_special(x), x)
}

/// The exponent, as an integer, with the special values of `float`'s.
pub fn ilogb(x: Expr) -> Expr {
    (unpack(x)[0] - BIAS).unless(is_special(x), i64::from(i32::MAX)).unless(is_zero(x), i64::from(i32::MIN))
}

/// The exponent, as a `double`.
pub fn logb(x: Expr) -> Expr {
    let exponent = (unpack(x)[0] - BIAS).cast(Cast::SignedToFloat, Type::F64);
    exponent.unless(is_special(x), x.abs()).unless(is_zero(x), f64::NEG_INFINITY)
}
