//! Marks a pointer parameter as non-null where every call passes such a pointer. `simplify` then folds its tests.

use xebec_ir::{AddressSpace, Calling, Cast, Flags, Function, FunctionId, Linkage, Module, Op, Table, Value};

use super::liveness::{Goal, Liveness};
use crate::analysis::calls::calls;

/// How many offsets and casts are followed to a pointer's origin.
const MAX_STEPS: usize = 32;

/// Marks the parameters of subroutines and stack functions whose calls are all in sight.
///
/// All start as non-null, and a call that may pass null strikes one out, with those that it is handed on to.
pub fn mark_non_null(module: &mut Module, goal: Goal) {
    let has_address = Liveness::new(module, goal).has_address;
    let candidates = |(id, function): (FunctionId, &Function)| -> Vec<bool> {
        let is_in_sight = matches!(function.attributes.calling, Calling::Subroutine | Calling::Stack)
            && !(has_address[id] || function.layout.is_empty())
            && (goal == Goal::Binary || function.attributes.linkage == Linkage::Internal);
        let is_pointer = |ty: xebec_ir::Type| ty.address_space().is_some() && !ty.is_vector();
        let is_promised = |parameter: &xebec_ir::Parameter| parameter.non_null || parameter.by_value.is_some();
        function.parameters.iter().map(|it| is_promised(it) || is_in_sight && is_pointer(it.ty)).collect()
    };
    let mut non_null: Table<FunctionId, Vec<bool>> = module.functions.iter().map(candidates).collect();
    let mut handed_to: Table<FunctionId, Vec<Vec<(FunctionId, usize)>>> =
        non_null.values().map(|parameters| vec![Vec::new(); parameters.len()]).collect();
    let mut struck = Vec::new();
    for (caller, function) in module.functions.iter() {
        for (call, callee) in calls(function) {
            for (index, &argument) in function[call].operands.iter().enumerate() {
                match function[origin(function, argument)].op {
                    _ if !non_null[callee][index] => {}
                    Op::Alloca { .. } | Op::Allocate { .. } | Op::Global(_) | Op::Function(_) => {}
                    Op::Parameter(own) if non_null[caller][own as usize] => {
                        handed_to[caller][own as usize].push((callee, index));
                    }
                    _ => struck.push((callee, index)),
                }
            }
        }
    }
    while let Some((id, index)) = struck.pop() {
        let parameter = &module.functions[id].parameters[index];
        if !parameter.non_null && parameter.by_value.is_none() {
            non_null[id][index] = false;
            struck.append(&mut handed_to[id][index]);
        }
    }
    for (function, non_null) in module.functions.values_mut().zip(non_null) {
        let parameters = function.parameters.iter_mut().zip(non_null);
        parameters.for_each(|(parameter, non_null)| parameter.non_null |= non_null && parameter.by_value.is_none());
    }
}

/// A pointer whose being non-null makes this one so. An `inbounds` offset stays within its object.
fn origin(function: &Function, mut pointer: Value) -> Value {
    for _ in 0..MAX_STEPS {
        let instruction = &function[pointer];
        pointer = match instruction.op {
            Op::Offset(_) if instruction.flags.contains(Flags::IN_BOUNDS) => instruction.operands[0],
            Op::Cast(Cast::AddressSpace) if instruction.ty.address_space() == Some(AddressSpace::Generic) => {
                instruction.operands[0]
            }
            _ => break,
        };
    }
    pointer
}
