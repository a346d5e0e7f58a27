//! The OpenCL.std extended instructions, which become the IR's builtins.

use spirv::OpenclStd100Op as Std;
use xebec_ir::{Builtin, Flags, Op, Operands, Rounding, Type, Value};

use super::arithmetic::check_kind;
use super::{Body, Definition};
use crate::decorations::rounding;
use crate::error::{Result, bail, ensure};
use crate::words::{exactly, leading};

/// The builtins in the order of their numbers, from `acos`.
#[rustfmt::skip]
const FLOAT_FUNCTIONS: [Builtin; 111] = {
    use Builtin::*;
    [
        Acos, Acosh, Acospi, Asin, Asinh, Asinpi, Atan, Atan2, Atanh, Atanpi, Atan2pi, Cbrt, Ceil, Copysign, Cos, Cosh,
        Cospi, Erfc, Erf, Exp, Exp2, Exp10, Expm1, Fabs, Fdim, Floor, Fma, Fmax, Fmin, Fmod, Fract, Frexp, Hypot, Ilogb,
        Ldexp, Lgamma, LgammaR, Log, Log2, Log10, Log1p, Logb, Mad, Maxmag, Minmag, Modf, Nan, Nextafter, Pow, Pown,
        Powr, Remainder, Remquo, Rint, Rootn, Round, Rsqrt, Sin, Sincos, Sinh, Sinpi, Sqrt, Tan, Tanh, Tanpi, Tgamma,
        Trunc, HalfCos, HalfDivide, HalfExp, HalfExp2, HalfExp10, HalfLog, HalfLog2, HalfLog10, HalfPowr, HalfRecip,
        HalfRsqrt, HalfSin, HalfSqrt, HalfTan, NativeCos, NativeDivide, NativeExp, NativeExp2, NativeExp10, NativeLog,
        NativeLog2, NativeLog10, NativePowr, NativeRecip, NativeRsqrt, NativeSin, NativeSqrt, NativeTan, Fclamp,
        Degrees, FmaxCommon, FminCommon, Mix, Radians, Step, Smoothstep, Sign, Cross, Distance, Length, Normalize,
        FastDistance, FastLength, FastNormalize,
    ]
};

/// The same from `s_abs`.
#[rustfmt::skip]
const INTEGER_FUNCTIONS: [Builtin; 30] = {
    use Builtin::*;
    [
        SAbs, SAbsDiff, SAddSat, UAddSat, SHadd, UHadd, SRhadd, URhadd, SClamp, UClamp, Clz, Ctz, SMadHi, UMadSat,
        SMadSat, SMax, UMax, SMin, UMin, SMulHi, Rotate, SSubSat, USubSat, UUpsample, SUpsample, Popcount, SMad24,
        UMad24, SMul24, UMul24,
    ]
};

/// The same from `u_abs`.
const LATER_INTEGER_FUNCTIONS: [Builtin; 4] = [Builtin::UAbs, Builtin::UAbsDiff, Builtin::UMulHi, Builtin::UMadHi];

/// How many operands have the result's type, for the functions where the first does.
fn like_operands(builtin: Builtin) -> usize {
    use Builtin::*;
    match builtin {
        Fma | Mad | Fclamp | Mix | Smoothstep | SClamp | UClamp | SMadHi | UMadHi | SMadSat | UMadSat | SMad24
        | UMad24 | Bitselect => 3,
        Atan2 | Atan2pi | Copysign | Fdim | Fmax | Fmin | Fmod | Hypot | Maxmag | Minmag | Nextafter | Pow | Powr
        | Remainder | Remquo | HalfDivide | HalfPowr | NativeDivide | NativePowr | FmaxCommon | FminCommon | Step
        | Cross | SAbsDiff | UAbsDiff | SAddSat | UAddSat | SHadd | UHadd | SRhadd | URhadd | SMax | UMax | SMin
        | UMin | SMulHi | UMulHi | Rotate | SSubSat | USubSat | SMul24 | UMul24 | Select => 2,
        _ => 1,
    }
}

impl Body<'_, '_> {
    pub(super) fn library_call(&mut self, Definition { ty, decorations, operands, .. }: Definition) -> Result<Value> {
        let ([_, number], ids) = leading(operands)?;
        let Some(function) = Std::from_u32(number) else { bail!("OpenCL.std has no instruction {number}") };
        let from = |first: Std, table: &[Builtin]| table.get(number.checked_sub(first as u32)? as usize).copied();
        let integer = from(Std::s_abs, &INTEGER_FUNCTIONS).or(from(Std::u_abs, &LATER_INTEGER_FUNCTIONS));
        let builtin = match (function, from(Std::acos, &FLOAT_FUNCTIONS), integer) {
            (_, Some(builtin), _) => check_kind(ty, builtin != Builtin::Ilogb).map(|()| builtin)?,
            (_, _, Some(builtin)) => check_kind(ty, false).map(|()| builtin)?,
            (Std::printf, ..) => return self.printf(ty, ids),
            (Std::prefetch, ..) => return Ok(self.function.undefined(Type::Void)),
            (Std::vloadn | Std::vload_half | Std::vload_halfn | Std::vloada_halfn, ..) => {
                return self.vector_load(function, ty, ids);
            }
            (Std::shuffle, ..) => Builtin::Shuffle,
            (Std::shuffle2, ..) => Builtin::Shuffle2,
            (Std::bitselect, ..) => Builtin::Bitselect,
            (Std::select, ..) => Builtin::Select,
            _ => return self.vector_store(function, ids),
        };
        let arguments = self.arguments(builtin, ty, ids)?;
        let flags = if ty.is_float() { self.float_flags(decorations)? } else { Flags::empty() };
        Ok(self.builder().push_with(Op::Builtin(builtin), ty, &arguments, flags))
    }

    /// Checks the operands of a function that gives `ty`.
    fn arguments(&mut self, builtin: Builtin, ty: Type, ids: &[u32]) -> Result<Operands> {
        use Builtin::*;
        let first = self.operand(leading::<1>(ids)?.0[0])?.ty;
        let (int, int_of_same_width) = (ty.with_element(Type::I32), ty.with_element(Type::int(ty.bits())));
        let shuffles = |ty: Type| ty.is_vector() && ty.lanes() != 3;
        let like = like_operands(builtin);
        // The type and number of the leading operands, the type of a further one, and whether the result suits them.
        let (each, count, last, fits) = match builtin {
            Ilogb => (first, 1, None, first.is_float() && ty == first.with_element(Type::I32)),
            Nan => (int_of_same_width, 1, None, true),
            Ldexp | Pown | Rootn => (ty, 1, Some(int), true),
            Length | FastLength => (first, 1, None, first.element() == ty),
            Distance | FastDistance => (first, 2, None, first.element() == ty),
            Cross => (ty, 2, None, matches!(ty.lanes(), 3 | 4)),
            UUpsample | SUpsample => {
                (ty.with_element(Type::int(ty.bits() / 2)), 2, None, matches!(ty.bits(), 16 | 32 | 64))
            }
            SMad24 | UMad24 | SMul24 | UMul24 => (ty, like, None, ty == int),
            Shuffle | Shuffle2 => {
                let fits = shuffles(ty) && shuffles(first) && first.element() == ty.element();
                (first, if builtin == Shuffle { 1 } else { 2 }, Some(int_of_same_width), fits)
            }
            Select => (ty, 2, Some(int_of_same_width), ty.is_int() || ty.is_float()),
            _ => (ty, like, None, ty.is_int() || ty.is_float()),
        };
        ensure!(fits, "{} cannot make {} from {}", builtin.name(), ty, first);
        let total = count + usize::from(last.is_some() || builtin.writes_memory());
        ensure!(ids.len() == total, "{} takes {total} operands, not {}", builtin.name(), ids.len());
        let mut arguments = Operands::new();
        for (index, &id) in ids.iter().enumerate() {
            arguments.push(match if index < count { Some(each) } else { last } {
                Some(wanted) => self.widened(id, wanted)?,
                None => self.target(id)?.value,
            });
        }
        Ok(arguments)
    }

    /// OpenCL C lets a scalar stand for a vector in some functions, and translators do not always widen it.
    fn widened(&mut self, id: u32, wanted: Type) -> Result<Value> {
        let operand = self.operand(id)?;
        if operand.ty == wanted.element() { Ok(self.splat(operand.value, wanted)) } else { self.typed(id, wanted) }
    }

    fn element_index(&mut self, id: u32) -> Result<Value> {
        let index = self.integer(id)?;
        Ok(self.builder().resize(index, Type::I64, false))
    }

    fn vector_load(&mut self, function: Std, ty: Type, ids: &[u32]) -> Result<Value> {
        let ([index, pointer], width) = leading(ids)?;
        let builtin = match function {
            Std::vloadn => Builtin::Vloadn,
            Std::vload_half => Builtin::VloadHalf,
            // The translator also uses the vector forms with a width of one.
            _ if !ty.is_vector() => Builtin::VloadHalf,
            Std::vload_halfn => Builtin::VloadHalfn,
            _ => Builtin::VloadaHalfn,
        };
        let lanes = if function == Std::vload_half { exactly(width).map(|[]| 1)? } else { exactly::<1>(width)?[0] };
        let fits =
            if builtin == Builtin::Vloadn { ty.is_vector() && ty.bits() >= 8 } else { ty.element() == Type::F32 };
        ensure!(fits && lanes as usize == ty.lanes(), "{function:?} of {lanes} elements cannot make {}", ty);
        let operands = [self.element_index(index)?, self.pointer(pointer)?.value];
        Ok(self.builder().push(Op::Builtin(builtin), ty, &operands))
    }

    fn vector_store(&mut self, function: Std, ids: &[u32]) -> Result<Value> {
        let ([data, index, pointer], mode) = leading(ids)?;
        let data = self.operand(data)?;
        let rounding = match function {
            Std::vstore_half_r | Std::vstore_halfn_r | Std::vstorea_halfn_r => rounding(exactly::<1>(mode)?[0])?,
            _ => exactly(mode).map(|[]| Rounding::NearestEven)?,
        };
        let wide_float = data.ty.is_float() && data.ty.bits() > 16;
        let (builtin, fits) = match function {
            Std::vstoren => (Builtin::Vstoren, data.ty.is_vector() && data.ty.bits() >= 8),
            Std::vstorea_halfn | Std::vstorea_halfn_r if data.ty.is_vector() => {
                (Builtin::VstoreaHalf(rounding), wide_float)
            }
            _ => (Builtin::VstoreHalf(rounding), wide_float),
        };
        ensure!(fits, "{function:?} cannot store {}", data.ty);
        let operands = [data.value, self.element_index(index)?, self.target(pointer)?.value];
        Ok(self.builder().push(Op::Builtin(builtin), Type::Void, &operands))
    }
}
