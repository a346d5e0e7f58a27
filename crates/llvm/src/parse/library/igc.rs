//! Those of IGC's intrinsics that have twins in OpenCL. The others stay calls.

use xebec_ir::{Axis, Builder, Cast, Op, Query, Scope, Type, Unary, Value};

use super::Call;
use crate::common;

/// The `DCL.SystemValue` for the local id in x. Those in y and z follow it.
const FIRST_LOCAL_ID: u64 = 17;

/// `name` is without `llvm.genx.GenISA.`, and with its types.
pub(super) fn intrinsic(builder: &mut Builder, name: &str, call: &Call) -> Option<Value> {
    match (&name.split('.').collect::<Vec<_>>()[..], call.operands) {
        (["DCL", "SystemValue", ..], &[which]) => {
            let axis = builder.function.constant_bits(which)?.checked_sub(FIRST_LOCAL_ID)?;
            let axis = *Axis::ALL.get(usize::try_from(axis).ok()?)?;
            let id = builder.push(Op::Query(Query::LocalId(axis)), Type::I32, &[]);
            // The `float` form holds the integer's bits.
            Some(match call.result {
                Type::F32 => builder.cast(Cast::Bits, id, Type::F32),
                ty => builder.resize(id, ty, false),
            })
        }
        // It does not say which memory it is for.
        (["threadgroupbarrier"], []) => Some(builder.push(common::full_barrier(Scope::WorkGroup), Type::Void, &[])),
        (["fsat", ..], [_]) => Some(call.becomes(builder, Op::Unary(Unary::Saturate))),
        _ => None,
    }
}
