//! Places local variables where calls are left, as when `place-local-memory` runs alone.
//!
//! A variable's offset belongs to one kernel. So a function that names a local variable, or calls one that does, serves
//! one kernel: each further kernel gets a copy of it.

use rustc_hash::{FxHashMap, FxHashSet};
use xebec_ir::{FunctionId, Module, Op, Position, Refusal, Table};

use super::frames::{LocalLayout, local_variables, place_local};
use crate::Capabilities;
use crate::analysis::calls::{CallGraph, addresses, calls, reached};

/// Places the variables of each kernel that reaches some through a call, in the kernel and in those callees.
pub fn place_across_calls(module: &mut Module, capabilities: Capabilities) -> Result<(), Refusal> {
    let mut uses_locals = reach_local_variables(module);
    let has_address: FxHashSet<FunctionId> =
        module.functions.values().flat_map(addresses).chain(module.functions_in_data()).collect();
    if let Some(id) = module.functions.ids().find(|&id| uses_locals[id] && has_address.contains(&id)) {
        let reason = "its address is taken and it uses local variables, which only the whole pipeline can place";
        return Err(Refusal::new(&module.functions[id], Position::default(), reason));
    }
    let mut is_taken: Table<FunctionId, bool> = module.functions.values().map(|other| other.kernel.is_some()).collect();
    let kernels: Vec<FunctionId> = module.kernels().map(|(id, _)| id).collect();
    // All copies are made before any offset is written.
    let groups: Vec<_> = kernels.iter().map(|&id| claim_callees(module, id, &mut uses_locals, &mut is_taken)).collect();
    for group in groups.into_iter().filter(|group| group.len() > 1) {
        let mut functions: Vec<_> = group.iter().map(|&id| module.functions[id].clone()).collect();
        let mut layout = LocalLayout::default();
        layout.reserve(functions[0].kernel.as_ref().map_or(0, |kernel| kernel.local_size));
        let end = place_local(&mut functions, &module.globals, &mut layout, capabilities)?;
        functions[0].kernel.iter_mut().for_each(|kernel| kernel.local_size = end);
        group.into_iter().zip(functions).for_each(|(id, function)| module.functions[id] = function);
    }
    Ok(())
}

/// Whether each function names a local variable, itself or in what it calls.
fn reach_local_variables(module: &Module) -> Table<FunctionId, bool> {
    let names_one = |&id: &FunctionId| local_variables(&module.functions[id], &module.globals).next().is_some();
    reached(&CallGraph::new(module).callers(), module.functions.ids().filter(names_one))
}

/// The kernel, and then the functions through which it reaches local variables, which are now its own.
fn claim_callees(
    module: &mut Module,
    kernel: FunctionId,
    uses_locals: &mut Table<FunctionId, bool>,
    is_taken: &mut Table<FunctionId, bool>,
) -> Vec<FunctionId> {
    let mut group = vec![kernel];
    let mut own = FxHashMap::from_iter([(kernel, kernel)]);
    let mut next = 0;
    while let Some(&caller) = group.get(next) {
        next += 1;
        for (call, callee) in calls(&module.functions[caller]).collect::<Vec<_>>() {
            if !uses_locals[callee] {
                continue;
            }
            let target = *own.entry(callee).or_insert_with(|| {
                let mut target = callee;
                if std::mem::replace(&mut is_taken[callee], true) {
                    let mut copy = module.functions[callee].clone();
                    (copy.name, copy.kernel) = (format!("{}.{}", copy.name, module.functions[kernel].name), None);
                    target = module.functions.push(copy);
                    uses_locals.push(true);
                    is_taken.push(true);
                }
                group.push(target);
                target
            });
            module.functions[caller][call].op = Op::Call(target);
        }
    }
    group
}
