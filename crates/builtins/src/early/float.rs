//! The floating-point functions that are an opcode or a few.

use std::f64::consts::{LN_2, LOG2_10, LOG2_E, LOG10_2, PI};

use xebec_ir::{Builtin, Flags, Type, Unary, evaluate};

use crate::expr::{Expr, through_float, two_to};

/// The bits of a float's significand, with the implied one.
pub fn precision(ty: Type) -> i64 {
    match ty.bits() {
        16 => 11,
        32 => 24,
        _ => 53,
    }
}

/// The greatest number below one.
pub fn below_one(ty: Type) -> f64 {
    1.0 - two_to(-precision(ty))
}

/// The functions that are computed in their operands' own type.
pub fn any_width<'a>(builtin: Builtin, ty: Type, flags: Flags, operands: &[Expr<'a>]) -> Option<Expr<'a>> {
    use Builtin as B;
    if matches!(builtin, B::Mad | B::Fma | B::Fmin | B::Fmax | B::FminCommon | B::FmaxCommon | B::Fclamp | B::Mix) {
        operands[0].inherit_flags(flags);
    }
    Some(match (builtin, operands) {
        (B::Fabs, &[x]) => x.abs(),
        (B::Floor, &[x]) => x.unary(Unary::Floor),
        (B::Ceil, &[x]) => x.unary(Unary::Ceil),
        (B::Trunc, &[x]) => x.unary(Unary::Truncate),
        (B::Rint, &[x]) => x.unary(Unary::RoundEven),
        // Adding a whole half would carry the number just below it up to one.
        (B::Round, &[x]) => (x + x.constant(below_one(ty) / 2.0).copysign(x)).unary(Unary::Truncate),
        (B::Mad | B::Fma, &[x, y, z]) => x.fma(y, z),
        (B::Fmin | B::FminCommon, &[x, y]) => x.min(y),
        (B::Fmax | B::FmaxCommon, &[x, y]) => x.max(y),
        (B::Fclamp, &[x, low, high]) => x.clamp(low, high),
        (B::Maxmag, &[x, y]) => x.max(y).unless(x.abs().gt(y.abs()), x).unless(y.abs().gt(x.abs()), y),
        (B::Minmag, &[x, y]) => x.min(y).unless(x.abs().lt(y.abs()), x).unless(y.abs().lt(x.abs()), y),
        (B::Copysign, &[x, y]) => x.copysign(y),
        (B::Fdim, &[x, y]) => (x - y).unless(x.le(y), 0.0),
        (B::Mix, &[x, y, share]) => (y - x).fma(share, x),
        (B::Step, &[edge, x]) => x.constant(1.0).unless(x.lt(edge), 0.0),
        (B::Sign, &[x]) => x.eq(0.0).select(x, 0.0).unless(x.gt(0.0), 1.0).unless(x.lt(0.0), -1.0),
        (B::Nextafter, &[x, y]) => next_after(x, y),
        (B::Nan, &[code]) => {
            let quiet = evaluate::from_f64(ty.bits(), f64::NAN);
            (code.resize(Type::int(ty.bits()), false) | quiet as i64).as_float()
        }
        (B::IsNan, &[x]) => x.is_nan(),
        (B::IsInf, &[x]) => x.abs().eq(f64::INFINITY),
        (B::IsFinite, &[x]) => x.is_finite(),
        (B::IsNormal, &[x]) => {
            let least = evaluate::to_f64(x.ty.bits(), 1 << (precision(x.ty) - 1));
            x.abs().ge(least) & x.is_finite()
        }
        (B::SignBit, &[x]) => x.bits().lt(0),
        _ => return None,
    })
}

fn next_after<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    let bits = x.bits();
    let inward = x.lt(y) ^ x.gt(0.0);
    let next = (bits + bits.constant(1).unless(inward, -1)).unless(x.eq(0.0), y.sign_bit() | 1);
    next.as_float().unless(x.eq(y), y).unless(x.unordered(y), x + y)
}

/// The functions that are computed in `float`, mostly by the math unit. With the `afn` flag they include those whose
/// accuracy `-cl-fast-relaxed-math` lowers to the unit's.
pub fn native<'a>(builtin: Builtin, flags: Flags, operands: &[Expr<'a>]) -> Option<Expr<'a>> {
    use Builtin as B;
    // The specification relaxes nothing for `half`.
    let relaxed = flags.contains(Flags::APPROXIMATE) && operands[0].ty.element() == Type::F32;
    let formula: fn(&[Expr<'a>]) -> Expr<'a> = match (builtin, relaxed) {
        (B::NativeRecip | B::HalfRecip, _) => |x| x[0].reciprocal(),
        (B::NativeSqrt | B::HalfSqrt, _) | (B::Sqrt, true) => |x| x[0].unary(Unary::NativeSqrt),
        (B::NativeRsqrt | B::HalfRsqrt | B::Rsqrt, _) => |x| x[0].unary(Unary::NativeRsqrt),
        (B::NativeExp2 | B::HalfExp2 | B::Exp2, _) => |x| x[0].unary(Unary::NativeExp2),
        (B::NativeExp | B::HalfExp, _) | (B::Exp, true) => |x| (x[0] * LOG2_E).unary(Unary::NativeExp2),
        (B::NativeExp10 | B::HalfExp10, _) | (B::Exp10, true) => |x| (x[0] * LOG2_10).unary(Unary::NativeExp2),
        (B::NativeLog2, _) | (B::Log2, true) => |x| x[0].unary(Unary::NativeLog2),
        (B::NativeLog, _) | (B::Log, true) => |x| x[0].unary(Unary::NativeLog2) * LN_2,
        (B::NativeLog10, _) | (B::Log10, true) => |x| x[0].unary(Unary::NativeLog2) * LOG10_2,
        (B::NativeSin, _) | (B::Sin, true) => |x| x[0].unary(Unary::NativeSin),
        (B::NativeCos, _) | (B::Cos, true) => |x| x[0].unary(Unary::NativeCos),
        (B::NativeTan, _) | (B::Tan, true) => {
            |x| x[0].unary(Unary::NativeSin) * x[0].unary(Unary::NativeCos).reciprocal()
        }
        (B::Expm1, true) => |x| (x[0] * LOG2_E).unary(Unary::NativeExp2) - 1.0,
        (B::Log1p, true) => |x| (x[0] + 1.0).unary(Unary::NativeLog2) * LN_2,
        (B::NativeDivide, _) => |x| x[0] * x[1].reciprocal(),
        (B::HalfDivide, _) => |x| x[0] / x[1],
        // A negative base is outside the domain. Its magnitude costs nothing, and is what Intel's compiler takes.
        (B::NativePowr, _) => |x| (x[0].abs().unary(Unary::NativeLog2) * x[1]).unary(Unary::NativeExp2),
        (B::Powr, true) => |x| (x[0].unary(Unary::NativeLog2) * x[1]).unary(Unary::NativeExp2),
        (B::Degrees, _) => |x| x[0] * (180.0 / PI),
        (B::Radians, _) => |x| x[0] * (PI / 180.0),
        (B::Smoothstep, _) => |x| {
            let t = ((x[2] - x[0]) / (x[1] - x[0])).unary(Unary::Saturate);
            t * t * t.fma(-2.0, 3.0)
        },
        _ => return None,
    };
    operands[0].inherit_flags(flags);
    through_float(operands, |operands| Some(formula(operands)))
}
