//! `double` in software: all of it, or what is left beside a machine's own operations.
//!
//! The operations of IEEE 754 are integer code. The library's functions are written in those operations and in each
//! other, so one expansion may leave more to expand, and the optimiser can make any of them a shared routine instead.
//! No expansion depends on what the hardware does with `float` denormals.

mod arithmetic;
mod convert;
mod format;
pub mod library;
mod order;
mod quotient;

use xebec_ir::{Binary, Builder, Builtin, Cast, Contents, Function, Instruction, Op, Rewrite, Type, Unary, Value};

use self::format::{SIGN, magnitude};
use crate::expr::{Expr, with_operands};

/// An operation on `double` that is long enough to be worth a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Routine {
    /// The same for all opcodes that compute the same.
    pub name: &'static str,
    /// Whether it is integer code alone, of one or two hundred instructions. Others are made of dozens of those.
    pub is_basic: bool,
}

impl Routine {
    /// The routine that computes each element of an instruction's result, after the early stage.
    pub fn of(instruction: &Instruction) -> Option<Self> {
        use Builtin as B;
        if instruction.ty.element() != Type::F64 {
            return None;
        }
        let (name, is_basic) = match canonical(instruction.op) {
            Op::Binary(Binary::FAdd) => ("add", true),
            Op::Binary(Binary::FSub) => ("subtract", true),
            Op::Binary(Binary::FMul) => ("multiply", true),
            Op::Binary(Binary::FDiv) => ("divide", true),
            Op::Unary(Unary::NativeReciprocal) => ("reciprocal", true),
            Op::Fma => ("fma", true),
            Op::Builtin(builtin @ (B::Sqrt | B::Ldexp | B::Logb | B::Fmod | B::Remainder)) => (builtin.name(), true),
            Op::Builtin(builtin) => (builtin.name(), false),
            _ => return None,
        };
        Some(Self { name, is_basic })
    }
}

/// There are no rough forms of the functions of `double`.
fn canonical(op: Op) -> Op {
    use Builtin as B;
    Op::Builtin(match op {
        Op::Binary(Binary::FRem) => B::Fmod,
        Op::Unary(Unary::NativeSqrt) => B::Sqrt,
        Op::Unary(Unary::NativeRsqrt) => B::Rsqrt,
        Op::Unary(Unary::NativeExp2) => B::Exp2,
        Op::Unary(Unary::NativeLog2) | Op::Builtin(B::HalfLog2) => B::Log2,
        Op::Unary(Unary::NativeSin) | Op::Builtin(B::HalfSin) => B::Sin,
        Op::Unary(Unary::NativeCos) | Op::Builtin(B::HalfCos) => B::Cos,
        Op::Builtin(B::HalfTan) => B::Tan,
        Op::Builtin(B::HalfLog) => B::Log,
        Op::Builtin(B::HalfLog10) => B::Log10,
        Op::Builtin(B::HalfPowr) => B::Powr,
        _ => return op,
    })
}

/// Whether a machine that has `double` computes each element of a value's result with one instruction.
pub fn is_native_double(function: &Function, value: Value) -> bool {
    use Binary::{FAdd, FMax, FMin, FMul, FSub};
    let Instruction { op, ty, ref operands, .. } = function[value];
    let Some(&first) = operands.first() else { return false };
    matches!(
        (op, function.ty(first).element(), ty.element()),
        (Op::Binary(FAdd | FSub | FMul | FMin | FMax) | Op::Fma | Op::FloatCompare(_), Type::F64, _)
            | (Op::Unary(Unary::FNeg | Unary::FAbs), Type::F64, _)
            | (Op::Cast(Cast::FloatExtend), Type::F32, Type::F64)
            | (Op::Cast(Cast::FloatTruncate), Type::F64, Type::F32)
            | (Op::Cast(Cast::SignedToFloat | Cast::UnsignedToFloat), Type::I32, Type::F64)
            | (Op::Cast(Cast::FloatToSigned | Cast::FloatToUnsigned), Type::F64, Type::I32)
    )
}

/// Writes out the arithmetic on `double` in a function of scalars, except [the machine's own](is_native_double) if it
/// `has_doubles`. This comes before the rest of the late stage.
pub fn expand_doubles(function: &mut Function, has_doubles: bool) {
    let mut is_left = function.may_have(Contents::DOUBLE);
    while std::mem::take(&mut is_left) {
        function.rewrite_all(|builder, value| {
            let stays = has_doubles && is_native_double(builder.function, value);
            let rewrite = if stays { Rewrite::Keep } else { expand_double(builder, value) };
            is_left |= rewrite != Rewrite::Keep;
            rewrite
        });
    }
}

/// Writes out one scalar operation on `double`, perhaps in terms of others, and perhaps in several blocks.
pub fn expand_double(builder: &mut Builder, value: Value) -> Rewrite {
    let Instruction { op, ty, ref operands, .. } = builder.function[value];
    if ty != Type::F64 && operands.first().is_none_or(|&x| builder.ty(x) != Type::F64) {
        return Rewrite::Keep;
    }
    with_operands(builder, value, |operands| expand(canonical(op), ty, operands))
        .map_or(Rewrite::Keep, Rewrite::Replace)
}

fn expand<'a>(op: Op, ty: Type, operands: &[Expr<'a>]) -> Option<Expr<'a>> {
    use Builtin as B;
    Some(match (op, operands) {
        (Op::Unary(Unary::FNeg), &[x]) => (x.bits() ^ SIGN).as_float(),
        (Op::Unary(Unary::FAbs), &[x]) => magnitude(x).as_float(),
        (Op::Unary(Unary::ArithmeticFence), &[x]) => x,
        (Op::Unary(Unary::Saturate), &[x]) => x.gt(0.0).select(x.min(1.0), 0.0),
        (Op::Unary(Unary::NativeReciprocal), &[x]) => quotient::divide(x.constant(1.0), x),
        (Op::Unary(op @ (Unary::Floor | Unary::Ceil | Unary::Truncate | Unary::RoundEven)), &[x]) => {
            convert::to_whole(op, x)
        }
        (Op::Binary(Binary::FAdd), &[x, y]) => arithmetic::add(x, y),
        (Op::Binary(Binary::FSub), &[x, y]) => arithmetic::add(x, -y),
        (Op::Binary(Binary::FMul), &[x, y]) => arithmetic::multiply(x, y),
        (Op::Binary(Binary::FDiv), &[x, y]) => quotient::divide(x, y),
        (Op::Binary(op @ (Binary::FMin | Binary::FMax)), &[x, y]) => order::extreme(x, y, op == Binary::FMax),
        (Op::Fma, &[x, y, z]) => arithmetic::fma(x, y, z),
        (Op::FloatCompare(predicate), &[x, y]) => order::compare(predicate, x, y),
        (Op::Cast(Cast::FloatExtend), &[x]) => convert::extend(x),
        (Op::Cast(Cast::FloatTruncate), &[x]) => convert::narrow(x, ty),
        (Op::Cast(cast @ (Cast::SignedToFloat | Cast::UnsignedToFloat)), &[x]) => {
            convert::from_integer(x, cast == Cast::SignedToFloat)
        }
        (Op::Cast(cast @ (Cast::FloatToSigned | Cast::FloatToUnsigned)), &[x]) => {
            convert::to_integer(x, ty, cast == Cast::FloatToSigned)
        }
        (Op::Builtin(B::Sqrt), &[x]) => quotient::sqrt(x),
        (Op::Builtin(B::Fmod), &[x, y]) => quotient::remainder(x, y, false),
        (Op::Builtin(B::Remainder), &[x, y]) => quotient::remainder(x, y, true),
        (Op::Builtin(B::Ldexp), &[x, power]) => format::ldexp(x, power),
        (Op::Builtin(B::Ilogb), &[x]) => format::ilogb(x),
        (Op::Builtin(B::Logb), &[x]) => format::logb(x),
        (Op::Builtin(builtin), _) => library::expand(builtin, operands)?,
        _ => return None,
    })
}
