//! SPIR-V's instructions as calls, in the form that the translator's "SPIR-V representation in LLVM IR" gives them.

use xebec_ir::{Builder, Builtin, IntPredicate, Op, Rounding, Type, Value};

use super::{Call, atomics, opencl, work_items};
use crate::common;

/// `name` is without `__spirv_`.
pub(super) fn instruction(builder: &mut Builder, name: &str, call: &Call) -> Option<Option<Value>> {
    // `_Rfloat4` gives a result type, which the call has too; the modes of a conversion follow it.
    let (name, suffix) = name.split_once("_R").unwrap_or((name, ""));
    let modes = suffix.split('_').skip(1);
    let value = match (name, call.operands) {
        ("ocl_prefetch", _) => return Some(None),
        ("ControlBarrier", &[waiting, scope, semantics]) => {
            let op =
                Op::Barrier(atomics::spirv_scope(builder, waiting), atomics::spirv_fence(builder, scope, semantics));
            builder.push(op, Type::Void, &[])
        }
        ("ControlBarrierArriveINTEL" | "ControlBarrierWaitINTEL", &[waiting, scope, semantics]) => {
            let fence = atomics::spirv_fence(builder, scope, semantics);
            let op = Op::half_barrier(name.contains("Arrive"), atomics::spirv_scope(builder, waiting), fence);
            builder.push(op, Type::Void, &[])
        }
        ("MemoryBarrier", &[scope, semantics]) => {
            builder.push(Op::Fence(atomics::spirv_fence(builder, scope, semantics)), Type::Void, &[])
        }
        _ if let Some(space) = name.strip_prefix("GenericCastToPtrExplicit_To") => {
            let pointer = Call { operands: call.operands.get(..1)?, ..*call };
            opencl::to_named_space(builder, &space.to_ascii_lowercase(), &pointer)?
        }
        ("GenericPtrMemSemantics", &[pointer]) => common::memory_semantics(builder, pointer),
        ("Dot", _) => call.becomes(builder, Op::Builtin(Builtin::Dot)),
        ("BitCount", _) => call.becomes(builder, Op::Builtin(Builtin::Popcount)),
        ("Any" | "All", &[x]) => {
            let holds = builder.compare_constant(IntPredicate::Ne, x, 0);
            builder.push(Op::Builtin(if name == "Any" { Builtin::Any } else { Builtin::All }), call.result, &[holds])
        }
        ("IsNan" | "IsInf" | "IsFinite" | "IsNormal", _) => {
            opencl::relational(builder, &name.to_ascii_lowercase(), call)?
        }
        ("SignBitSet", _) => opencl::relational(builder, "signbit", call)?,
        ("ConvertFToU" | "ConvertUToF" | "UConvert" | "FConvert", _) => {
            opencl::convert(builder, false, false, modes, call)?
        }
        ("ConvertFToS" | "ConvertSToF" | "SConvert", _) => opencl::convert(builder, true, true, modes, call)?,
        ("SatConvertSToU", _) => opencl::convert(builder, true, false, std::iter::once("sat"), call)?,
        ("SatConvertUToS", _) => opencl::convert(builder, false, true, std::iter::once("sat"), call)?,
        _ if let Some(name) = name.strip_prefix("BuiltIn") => {
            work_items::query(builder, work_items::opencl_name(name)?, call)?
        }
        _ if let Some(name) = name.strip_prefix("Atomic") => atomics::spirv_atomic(builder, name, call)?,
        _ => extended(builder, name.strip_prefix("ocl_")?, call)?,
    };
    Some(Some(value))
}

/// The OpenCL.std instructions, whose literal operands are passed as numbers.
fn extended(builder: &mut Builder, name: &str, call: &Call) -> Option<Value> {
    let (mut operands, mut rounding) = (call.operands, Rounding::NearestEven);
    if name.starts_with("vstore") && name.ends_with("_r") {
        let (&mode, rest) = operands.split_last()?;
        (operands, rounding) = (rest, common::rounding(builder.function.constant_bits(mode)?)?);
    }
    let builtin = match name {
        _ if name.starts_with("vstore_half") => Builtin::VstoreHalf(rounding),
        _ if name.starts_with("vstorea_half") => Builtin::VstoreaHalf(rounding),
        _ => Builtin::from_name(name)?,
    };
    if builtin.reads_memory() {
        operands = operands.get(..2)?;
    }
    let call = Call { operands, ..*call };
    Some(if builtin == Builtin::Ldexp {
        call.broadcast(builder, builtin)
    } else {
        call.becomes(builder, Op::Builtin(builtin))
    })
}
