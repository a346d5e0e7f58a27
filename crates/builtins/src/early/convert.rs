//! Conversions with saturation or a rounding mode, in terms of the plain casts.
//!
//! Changing the hardware's rounding mode stalls the thread, so directed rounding is arithmetic: a float's neighbours
//! are one away when its bits are read as an integer.

use xebec_ir::{Binary, Cast, Conversion, Rounding, Type, Unary};

use super::float::precision;
use crate::expr::Expr;

/// Converts `x` to `ty`.
pub fn expand(conversion: Conversion, x: Expr, ty: Type) -> Expr {
    let Conversion { from_signed, to_signed, saturate, rounding } = conversion;
    match (x.ty.is_float(), ty.is_float()) {
        (false, false) if saturate => clamp_to(x, from_signed, ty, to_signed).resize(ty, from_signed),
        (false, false) => x.resize(ty, from_signed),
        (true, false) => {
            let whole = match rounding {
                Rounding::TowardZero => x,
                Rounding::NearestEven => x.unary(Unary::RoundEven),
                Rounding::Up => x.unary(Unary::Ceil),
                Rounding::Down => x.unary(Unary::Floor),
            };
            // These casts always saturate.
            whole.cast(if to_signed { Cast::FloatToSigned } else { Cast::FloatToUnsigned }, ty)
        }
        // Rounding twice in one direction is rounding once. To nearest, any integer that `half` can hold is exact first.
        (false, true) => resize_float(
            integer_to_float(x, if ty.bits() == 64 { Type::F64 } else { Type::F32 }, from_signed, rounding),
            ty,
            rounding,
        ),
        (true, true) => resize_float(x, ty, rounding),
    }
}

fn clamp_to(x: Expr, from_signed: bool, ty: Type, to_signed: bool) -> Expr {
    let greatest = ty.mask() >> u32::from(to_signed);
    let raised = match (from_signed, to_signed) {
        (true, false) => x.max(0),
        (true, true) if ty.bits() < x.ty.bits() => x.max(!greatest as i64),
        _ => x,
    };
    if greatest >= x.ty.mask() >> u32::from(from_signed) {
        return raised;
    }
    raised.binary(if from_signed { Binary::SMin } else { Binary::UMin }, greatest as i64)
}

fn integer_to_float(x: Expr, ty: Type, signed: bool, rounding: Rounding) -> Expr {
    let spare_bits = i64::from(x.ty.bits()) - precision(ty);
    if rounding == Rounding::NearestEven || spare_bits <= 0 {
        return x.cast(if signed { Cast::SignedToFloat } else { Cast::UnsignedToFloat }, ty);
    }
    let magnitude = if signed { x.abs() } else { x };
    let leading = magnitude.unary(Unary::LeadingZeros).binary(Binary::UMin, spare_bits);
    let lost = magnitude & (x.constant((1 << spare_bits) - 1) >> leading);
    let inward = (magnitude - lost).cast(Cast::UnsignedToFloat, ty);
    let outward = match (rounding, signed) {
        (Rounding::Up, false) => Some(lost.ne(0)),
        (Rounding::Up, true) => Some(lost.ne(0) & x.gt(0)),
        (Rounding::Down, true) => Some(lost.ne(0) & x.lt(0)),
        _ => None,
    };
    let rounded =
        outward.map_or(inward, |outward| (inward.bits() + outward.resize(Type::int(ty.bits()), false)).as_float());
    if signed { rounded.unless(x.lt(0), -rounded) } else { rounded }
}

/// Converts a float to another width.
pub fn resize_float(x: Expr, ty: Type, rounding: Rounding) -> Expr {
    let nearest = x.resize_float(ty);
    if rounding == Rounding::NearestEven || ty.bits() >= x.ty.bits() {
        return nearest;
    }
    let (bits, back) = (nearest.bits(), nearest.resize_float(x.ty));
    let upward = || bits.shift_signed(i64::from(ty.bits()) - 1) | 1;
    let rounded = match rounding {
        Rounding::Up => bits.unless(back.lt(x), bits + upward()),
        Rounding::Down => bits.unless(back.gt(x), bits - upward()),
        _ => bits.unless(back.abs().gt(x.abs()), bits - 1),
    };
    rounded.as_float()
}
