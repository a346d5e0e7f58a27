//! OpenCL C's library, by the names in its specification.

use xebec_ir::{Builder, Builtin, Cast, Conversion, FloatPredicate, IntPredicate, Op, Rounding, Type, Value};

use super::mangling::Symbol;
use super::{Call, atomics, transfers, work_items};
use crate::common;
use crate::spelling::{ROUNDINGS, SPACES};

pub(super) fn function(builder: &mut Builder, symbol: Symbol, call: &Call) -> Option<Option<Value>> {
    let (name, signed) = (symbol.name, symbol.is_signed);
    let value = if name == "get_fence" {
        common::by_space(builder, *call.operands.first()?, [atomics::LOCAL_FENCE, atomics::GLOBAL_FENCE])
    } else if let Some(name) = name.strip_prefix("get_") {
        work_items::query(builder, name, call)?
    } else if let Some(name) = name.strip_prefix("convert_") {
        let mut words = name.split('_');
        let to_signed = !words.next()?.starts_with('u');
        convert(builder, signed, to_signed, words, call)?
    } else if let Some(name) = name.strip_prefix("atomic_").or(name.strip_prefix("atom_")) {
        return atomics::opencl_atomic(builder, name, signed, call);
    } else if name == "prefetch" {
        return Some(None);
    } else {
        (atomics::opencl_synchronisation(builder, name, call))
            .or_else(|| transfers::vector_access(builder, name, call))
            .or_else(|| relational(builder, name, call))
            .or_else(|| arithmetic(builder, name, signed, call))?
    };
    Some(Some(value))
}

/// `to_global` and its like, which give null for a pointer into another space.
pub(super) fn to_named_space(builder: &mut Builder, space: &str, call: &Call) -> Option<Value> {
    let (space, &[pointer]) = (SPACES.read(space)?, call.operands) else { return None };
    Some(common::to_named_space(builder, pointer, space))
}

fn arithmetic(builder: &mut Builder, name: &str, signed: bool, call: &Call) -> Option<Value> {
    use Builtin::{
        Fclamp, Fmax, FmaxCommon, Fmin, FminCommon, Ldexp, Mix, SClamp, SMax, SMin, Smoothstep, Step, UClamp, UMax,
        UMin,
    };
    let is_float = builder.ty(*call.operands.first()?).is_float();
    let builtin = match name {
        "min" if is_float => FminCommon,
        "max" if is_float => FmaxCommon,
        "clamp" if is_float => Fclamp,
        "dot" if !is_float => return None,
        _ => Builtin::from_name(name)
            .or_else(|| Builtin::from_name(&format!("{}_{name}", if signed { 's' } else { 'u' })))?,
    };
    Some(match builtin {
        FminCommon | FmaxCommon | Fclamp | Fmin | Fmax | Ldexp | Mix | Step | Smoothstep | SMin | SMax | UMin
        | UMax | SClamp | UClamp => call.broadcast(builder, builtin),
        _ => call.becomes(builder, Op::Builtin(builtin)),
    })
}

/// `modes` are any of `sat` and the rounding modes.
pub(super) fn convert<'a>(
    builder: &mut Builder,
    from_signed: bool,
    to_signed: bool,
    modes: impl Iterator<Item = &'a str>,
    call: &Call,
) -> Option<Value> {
    let &[x] = call.operands else { return None };
    let (from, to) = (builder.ty(x), call.result);
    let usual = if to.is_float() { Rounding::NearestEven } else { Rounding::TowardZero };
    let (mut saturate, mut rounding) = (false, usual);
    for mode in modes {
        match mode {
            "sat" => saturate = true,
            _ => rounding = ROUNDINGS.read(mode)?,
        }
    }
    let is_exact = from.is_float() == to.is_float() && (to.is_int() || from.bits() <= to.bits());
    if saturate || rounding != usual && !is_exact {
        let conversion = Conversion { from_signed, to_signed, saturate, rounding };
        return Some(call.becomes(builder, Op::Builtin(Builtin::Convert(conversion))));
    }
    let cast = match (from.is_float(), to.is_float()) {
        (false, false) => return Some(builder.resize(x, to, from_signed)),
        (true, true) if from.bits() < to.bits() => Cast::FloatExtend,
        (true, true) => Cast::FloatTruncate,
        (true, false) if to_signed => Cast::FloatToSigned,
        (true, false) => Cast::FloatToUnsigned,
        (false, true) if from_signed => Cast::SignedToFloat,
        (false, true) => Cast::UnsignedToFloat,
    };
    Some(builder.cast(cast, x, to))
}

/// The tests that give 1 for a scalar and all ones for an element of a vector.
pub(super) fn relational(builder: &mut Builder, name: &str, call: &Call) -> Option<Value> {
    use FloatPredicate as Is;
    let &x = call.operands.first()?;
    let compare = |relations: FloatPredicate| Op::FloatCompare(relations);
    let op = match name {
        "isequal" => compare(Is::EQUAL),
        "isnotequal" => compare(!Is::EQUAL),
        "isgreater" => compare(Is::GREATER),
        "isgreaterequal" => compare(Is::GREATER | Is::EQUAL),
        "isless" => compare(Is::LESS),
        "islessequal" => compare(Is::LESS | Is::EQUAL),
        "islessgreater" => compare(Is::LESS | Is::GREATER),
        "isordered" => compare(!Is::UNORDERED),
        "isunordered" => compare(Is::UNORDERED),
        "isnan" => Op::Builtin(Builtin::IsNan),
        "isinf" => Op::Builtin(Builtin::IsInf),
        "isfinite" => Op::Builtin(Builtin::IsFinite),
        "isnormal" => Op::Builtin(Builtin::IsNormal),
        "signbit" => Op::Builtin(Builtin::SignBit),
        "any" | "all" => {
            let mut holds = builder.compare_constant(IntPredicate::Slt, x, 0);
            if builder.ty(x).is_vector() {
                holds = builder.push(Op::Builtin(Builtin::from_name(name)?), Type::BOOL, &[holds]);
            }
            return Some(builder.resize(holds, call.result, false));
        }
        _ => return None,
    };
    let holds = builder.push(op, builder.ty(x).with_element(Type::BOOL), call.operands);
    Some(builder.resize(holds, call.result, call.result.is_vector()))
}
