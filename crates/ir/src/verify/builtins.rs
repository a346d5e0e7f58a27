//! The signatures of OpenCL's library. As in OpenCL.std, no scalar stands for a vector: readers repeat it.

use super::operands::{is_integer, is_pointer};
use crate::{Builtin, Type};

pub(super) fn fits(builtin: Builtin, result: Type, types: &[Type]) -> bool {
    use Builtin::*;
    let same = |count: usize| types.len() == count && types.iter().all(|&ty| ty == result);
    let floats = |count: usize| same(count) && result.is_float();
    let integers = |count: usize| same(count) && result.is_int();
    let is_number = |ty: Type| ty.is_int() || ty.is_float();
    let like_result = |ty: Type| ty.with_element(result.element()) == result;
    let addressed = |address: &[Type]| matches!(*address, [index, pointer] if is_integer(index) && is_pointer(pointer));
    match builtin {
        Acos | Acosh | Acospi | Asin | Asinh | Asinpi | Atan | Atanh | Atanpi | Cbrt | Ceil | Cos | Cosh | Cospi
        | Erfc | Erf | Exp | Exp2 | Exp10 | Expm1 | Fabs | Floor | Lgamma | Log | Log2 | Log10 | Log1p | Logb
        | Rint | Round | Rsqrt | Sin | Sinh | Sinpi | Sqrt | Tan | Tanh | Tanpi | Tgamma | Trunc | HalfCos
        | HalfExp | HalfExp2 | HalfExp10 | HalfLog | HalfLog2 | HalfLog10 | HalfRecip | HalfRsqrt | HalfSin
        | HalfSqrt | HalfTan | NativeCos | NativeExp | NativeExp2 | NativeExp10 | NativeLog | NativeLog2
        | NativeLog10 | NativeRecip | NativeRsqrt | NativeSin | NativeSqrt | NativeTan | Degrees | Radians | Sign
        | Normalize | FastNormalize => floats(1),
        Atan2 | Atan2pi | Copysign | Fdim | Fmax | Fmin | Fmod | Hypot | Maxmag | Minmag | Nextafter | Pow | Powr
        | Remainder | HalfDivide | HalfPowr | NativeDivide | NativePowr | FmaxCommon | FminCommon | Step => floats(2),
        Fma | Mad | Fclamp | Mix | Smoothstep => floats(3),
        Cross => floats(2) && matches!(result.lanes(), 3 | 4),
        SAbs | UAbs | Clz | Ctz | Popcount => integers(1),
        SwapBytes => integers(1) && result.bits().is_multiple_of(16),
        SAbsDiff | UAbsDiff | SAddSat | UAddSat | SSubSat | USubSat | SHadd | UHadd | SRhadd | URhadd | SMax | UMax
        | SMin | UMin | SMulHi | UMulHi | Rotate | SMul24 | UMul24 => integers(2),
        SClamp | UClamp | SMadHi | UMadHi | SMadSat | UMadSat | SMad24 | UMad24 | FunnelShiftLeft
        | FunnelShiftRight => integers(3),
        Bitselect => same(3) && is_number(result),
        Select => matches!(*types, [x, y, c] if is_number(x) && x == result && y == x && c.is_int() && like_result(c)),
        Ilogb => matches!(*types, [x] if x.is_float() && result == x.with_element(Type::I32)),
        Nan => matches!(*types, [code] if code.is_int() && result.is_float() && like_result(code)),
        Ldexp | Pown | Rootn => result.is_float() && *types == [result, result.with_element(Type::I32)],
        Length | FastLength => matches!(*types, [x] if x.is_float() && result == x.element()),
        Distance | FastDistance | Dot => matches!(*types, [x, y] if x.is_float() && y == x && result == x.element()),
        UUpsample | SUpsample => {
            matches!(*types, [x, y] if x.is_int() && y == x && result == x.with_element(Type::int(x.bits() * 2)))
        }
        Shuffle => matches!(*types, [x, mask] if is_shuffle(x, mask, result)),
        Shuffle2 => matches!(*types, [x, y, mask] if y == x && is_shuffle(x, mask, result)),
        IsNan | IsInf | IsFinite | IsNormal | SignBit => {
            matches!(*types, [x] if x.is_float() && result == x.with_element(Type::BOOL))
        }
        Any | All => matches!(*types, [x] if x.element() == Type::BOOL && result == Type::BOOL),
        Convert(_) => matches!(*types, [x] if is_number(x) && is_number(result) && like_result(x)),
        Vloadn => is_number(result) && addressed(types),
        VloadHalf | VloadHalfn | VloadaHalfn => result.is_float() && addressed(types),
        Vstoren => matches!(types, [x, address @ ..] if is_number(*x) && result == Type::Void && addressed(address)),
        VstoreHalf(_) | VstoreaHalf(_) => {
            matches!(types, [x, address @ ..] if x.is_float() && result == Type::Void && addressed(address))
        }
        Fract | Frexp | LgammaR | Modf | Sincos => {
            matches!(*types, [x, to] if x.is_float() && x == result && is_pointer(to))
        }
        Printf => {
            let printable = |ty: &Type| ty.scalar().is_some();
            result == Type::I32
                && matches!(types, [format, rest @ ..] if is_pointer(*format) && rest.iter().all(printable))
        }
        Remquo => matches!(*types, [x, y, to] if x.is_float() && x == result && y == x && is_pointer(to)),
    }
}

fn is_shuffle(source: Type, mask: Type, result: Type) -> bool {
    source.is_vector() && mask.is_vector() && mask.is_int() && result == mask.with_element(source.element())
}
