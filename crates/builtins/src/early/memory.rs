//! The builtins that take a pointer. They become plain loads and stores, so that allocas can be promoted.

use xebec_ir::{Access, Builtin, Flags, Op, Type, Unary};

use super::convert::resize_float;
use super::float::{below_one, native};
use crate::expr::{Expr, through_float};
use crate::math::{exponent, gamma};

/// The `vload` and `vstore` families.
pub fn transfer<'a>(builtin: Builtin, ty: Type, operands: &[Expr<'a>]) -> Option<Expr<'a>> {
    use Builtin as B;
    let aligned = matches!(builtin, B::VloadaHalfn | B::VstoreaHalf(_));
    let load = |ty: Type, index: Expr<'a>, pointer: Expr<'a>| {
        let (address, access) = locate(ty, aligned, index, pointer);
        address.emit(Op::Load(access), ty, &[address.value])
    };
    let store = |data: Expr<'a>, index: Expr<'a>, pointer: Expr<'a>| {
        let (address, access) = locate(data.ty, aligned, index, pointer);
        address.emit(Op::Store(access), Type::Void, &[data.value, address.value])
    };
    Some(match (builtin, operands) {
        (B::Vloadn, &[index, pointer]) => load(ty, index, pointer),
        (B::VloadHalf | B::VloadHalfn | B::VloadaHalfn, &[index, pointer]) => {
            load(ty.with_element(Type::F16), index, pointer).resize_float(ty)
        }
        (B::Vstoren, &[data, index, pointer]) => store(data, index, pointer),
        (B::VstoreHalf(rounding) | B::VstoreaHalf(rounding), &[data, index, pointer]) => {
            store(resize_float(data, Type::F16, rounding), index, pointer)
        }
        _ => return None,
    })
}

/// Finds a value in an array of them: either packed, or each aligned as a whole, with three elements taking four places.
fn locate<'a>(ty: Type, aligned: bool, index: Expr<'a>, pointer: Expr<'a>) -> (Expr<'a>, Access) {
    let element = ty.bits().div_ceil(8);
    let packed = element * ty.lanes() as u32;
    let (stride, align) =
        if aligned { (packed.next_power_of_two(), packed.next_power_of_two()) } else { (packed, element) };
    let offset = Op::Offset(stride.into());
    let address =
        pointer.build(|builder| builder.push_with(offset, pointer.ty, &[pointer.value, index.value], Flags::IN_BOUNDS));
    (address, Access::aligned(align))
}

/// The math functions that store a second result.
pub fn second_result<'a>(builtin: Builtin, flags: Flags, operands: &[Expr<'a>]) -> Option<Expr<'a>> {
    use Builtin as B;
    let (first, second) = match (builtin, operands) {
        (B::Fract, &[x, _]) => {
            let whole = x.unary(Unary::Floor);
            let part = (x - whole).min(below_one(x.ty));
            (part.unless(x.eq(0.0) | x.is_nan(), x).unless(x.abs().eq(f64::INFINITY), x.sign_bit().as_float()), whole)
        }
        (B::Modf, &[x, _]) => {
            let whole = x.unary(Unary::Truncate);
            ((x - whole).unless(x.eq(whole), 0.0).copysign(x), whole)
        }
        (B::Frexp, &[x, _]) if x.is_double() => {
            let exponent = x.emit(Op::Builtin(B::Ilogb), x.ty.with_element(Type::I32), &[x.value]);
            let power = exponent::is_ordinary(x).select(exponent + 1, 0);
            (x.call(B::Ldexp, &[-power]), power)
        }
        (B::Frexp, &[x, _]) => {
            let wide = x.resize_float(Type::F32);
            let (fraction, power) = exponent::split(wide);
            let ordinary = exponent::is_ordinary(wide);
            (ordinary.select(fraction.copysign(wide), wide).resize_float(x.ty), ordinary.select(power, 0))
        }
        (B::Sincos, &[x, _]) => {
            let [sine, cosine] =
                [B::Sin, B::Cos].map(|part| native(part, flags, &[x]).unwrap_or_else(|| x.call(part, &[])));
            (sine, cosine)
        }
        (B::LgammaR, &[x, _]) => (x.call(B::Lgamma, &[]), gamma::sign(x.at_least_float())),
        (B::Remquo, &[x, y, _]) => {
            let remainder = x.call(B::Remainder, &[y]);
            (remainder, through_float(&[x, y, remainder], |wide| Some(low_quotient(wide[0], wide[1], wide[2])))?)
        }
        _ => return None,
    };
    let access = Access::aligned((second.ty.bits() / 8 * second.ty.lanes() as u32).next_power_of_two());
    second.emit(Op::Store(access), Type::Void, &[second.value, operands.last()?.value]);
    Some(first)
}

/// The low seven bits of the quotient that leaves this remainder, with the quotient's sign.
fn low_quotient<'a>(x: Expr<'a>, y: Expr<'a>, remainder: Expr<'a>) -> Expr<'a> {
    let reduced = x.call(Builtin::Fmod, &[y * 128.0]);
    let quotient = (reduced / y - remainder / y).unary(Unary::RoundEven).to_int(true);
    quotient.unless(quotient.abs().eq(128), 0)
}
