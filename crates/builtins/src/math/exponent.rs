//! Taking a float apart, and scaling it by powers of two.

use super::{FRACTION_MASK, power_bits};
use crate::expr::{Expr, two_to};

/// Whether `x` is finite and not zero.
pub fn is_ordinary(x: Expr) -> Expr {
    x.is_finite() & x.ne(0.0)
}

/// `x` times two to the 24th where it is negative or denormal, and whether it was.
pub fn normalise(x: Expr) -> (Expr, Expr) {
    let tiny = x.lt(two_to(-126));
    (x.unless(tiny, x * two_to(24)), tiny)
}

/// The fraction in 0.5..1 and the power of two whose product is `|x|`, if that is ordinary. For any other `x` they are
/// still such a fraction, and a power from -150 to 129.
pub fn split(x: Expr) -> (Expr, Expr) {
    let (normal, tiny) = normalise(x.abs());
    let bits = normal.bits();
    let power = (bits >> 23) - bits.constant(126).unless(tiny, 126 + 24);
    (((bits & FRACTION_MASK) | power_bits(-1)).as_float(), power)
}

/// Two to a power from -126 to 127.
pub fn two_to_the(power: Expr) -> Expr {
    ((power + 127) << 23).as_float()
}

/// `x` times two to a power from -252 to 254, rounded once.
pub fn scale<'a>(x: Expr<'a>, power: Expr<'a>) -> Expr<'a> {
    // The larger step comes last: if the first one rounds, the result is zero or infinite anyway.
    let last = power.clamp(-126, 127);
    x * two_to_the(power - last) * two_to_the(last)
}

/// `x` times two to any power, rounded once.
pub fn ldexp<'a>(x: Expr<'a>, power: Expr<'a>) -> Expr<'a> {
    let later = power.clamp(-252, 254);
    scale(x * two_to_the((power - later).clamp(-126, 127)), later)
}

/// The exponent, as an integer. `FP_ILOGB0` is `INT_MIN` and `FP_ILOGBNAN` is `INT_MAX`, as in clang's header.
pub fn ilogb(x: Expr) -> Expr {
    x.is_finite().select(split(x).1 - 1, i64::from(i32::MAX)).unless(x.eq(0.0), i64::from(i32::MIN))
}

/// The exponent, as a float.
pub fn logb(x: Expr) -> Expr {
    x.is_finite().select((split(x).1 - 1).to_float(true), x.abs()).unless(x.eq(0.0), f64::NEG_INFINITY)
}
