//! An argument that its function never reads is neither computed nor passed.
//!
//! The parameter goes if all callers are in sight. A function with an address, or one that other modules see, keeps its
//! signature, and its direct calls pass `undef`. Callees come first, so an argument that is only handed on goes too.

use xebec_ir::{Calling, Function, FunctionId, Linkage, Module, Op, Table};

use super::liveness::{Goal, Liveness};
use crate::analysis::calls::{CallGraph, calls};
use crate::improve::dead_code::remove_dead_code;

/// Prunes the arguments of the functions that `is_chosen`.
pub fn prune_arguments(module: &mut Module, goal: Goal, is_chosen: impl Fn(&Function) -> bool) {
    let (graph, liveness) = (CallGraph::new(module), Liveness::new(module, goal));
    let mut unread: Table<FunctionId, Vec<bool>> = Table::filled(module.functions.len(), Vec::new());
    for &id in &graph.order {
        let function = &mut module.functions[id];
        pass_undefined(function, &unread);
        let attributes = function.attributes.clone();
        let is_fixed = function.kernel.is_some() || function.layout.is_empty() || attributes.convention.is_some();
        if is_fixed || !is_chosen(function) {
            continue;
        }
        unread[id] = unread_parameters(function, id);
        // A caller reads or writes through these two kinds itself, so it cannot be given `undef`.
        if keeps_signature(function, liveness.has_address[id], goal) {
            for (is_unread, parameter) in unread[id].iter_mut().zip(&function.parameters) {
                *is_unread &= parameter.by_value.is_none() && parameter.returned.is_none();
            }
        }
    }
    // A cycle's calls of its later members have not been seen to yet.
    for id in module.functions.ids().filter(|&id| graph.in_cycle[id]) {
        pass_undefined(&mut module.functions[id], &unread);
    }
    for (id, function) in module.functions.iter() {
        if keeps_signature(function, liveness.has_address[id], goal) {
            unread[id].clear();
        }
    }
    for id in module.functions.ids() {
        let function = &mut module.functions[id];
        for (call, callee) in calls(function).collect::<Vec<_>>() {
            let mut is_unread = unread[callee].iter();
            function[call].operands.retain(|_| is_unread.next() != Some(&true));
        }
        if unread[id].contains(&true) {
            remove_parameters(function, &unread[id]);
        }
    }
}

fn keeps_signature(function: &Function, has_address: bool, goal: Goal) -> bool {
    let is_seen = function.attributes.linkage != Linkage::Internal && goal == Goal::Module;
    has_address || is_seen || function.attributes.calling == Calling::Indirect
}

fn pass_undefined(function: &mut Function, unread: &Table<FunctionId, Vec<bool>>) {
    let pruned: Vec<_> = calls(function).filter(|&(_, callee)| unread[callee].contains(&true)).collect();
    for &(call, callee) in &pruned {
        for index in (0..unread[callee].len()).filter(|&index| unread[callee][index]) {
            let ty = function.ty(function[call].operands[index]);
            function.values.operands_mut(call)[index] = function.undefined(ty);
        }
    }
    if !pruned.is_empty() {
        remove_dead_code(function);
    }
}

/// A parameter that a function only passes to itself, in the same place, is not read.
fn unread_parameters(function: &mut Function, id: FunctionId) -> Vec<bool> {
    let parameters: Vec<_> = (0..function.parameters.len()).map(|index| function.parameter(index)).collect();
    let mut uses = function.use_counts();
    for (call, _) in calls(function).filter(|&(_, callee)| callee == id) {
        let same = function[call].operands.iter().zip(&parameters).filter(|(argument, own)| argument == own);
        same.for_each(|(&parameter, _)| uses[parameter] -= 1);
    }
    parameters.iter().map(|&parameter| uses[parameter] == 0).collect()
}

fn remove_parameters(function: &mut Function, unread: &[bool]) {
    let mut is_unread = unread.iter();
    function.parameters.retain(|_| is_unread.next() != Some(&true));
    let count_kept = |kept: &mut u32, &is_unread: &bool| Some(std::mem::replace(kept, *kept + u32::from(!is_unread)));
    let new_indices: Vec<u32> = unread.iter().scan(0, count_kept).collect();
    for instruction in function.values.values_mut() {
        if let Op::Parameter(index) = &mut instruction.op {
            *index = new_indices[*index as usize];
        }
    }
    function.compact();
}
