//! Gives each group its own stack functions and each subgroup its own subroutines, and puts them in that order.
//!
//! A build needs no clones, since it copies machine code instead. These show in the IR what that comes to.

use rustc_hash::FxHashMap;
use xebec_ir::{Calling, Function, FunctionId, Id, Kernel, Linkage, Module, Table, Terminator, Type};

use super::groups::SYMBOL_TABLE_KERNEL;
use super::{Symbols, retarget, retarget_variables};
use crate::analysis::calls::{CallGraph, calls};

/// One copy of a function.
struct Member {
    original: FunctionId,
    /// The kernel of its group, and the head of its subgroup.
    group: Option<FunctionId>,
    head: Option<FunctionId>,
}

/// Clones and orders the functions, whose `calling` is set. Those that are in no group come last.
pub fn clone_into_groups(module: &mut Module) {
    let graph = CallGraph::new(module);
    let mut ranks = Table::filled(module.functions.len(), 0);
    graph.order.iter().rev().enumerate().for_each(|(rank, &id)| ranks[id] = rank);
    let calling =
        |id: FunctionId| Some(&module.functions[id]).filter(|it| !it.layout.is_empty()).map(|it| it.attributes.calling);
    // What the heads reach through functions of some kinds, themselves included, callers first.
    let closure = |heads: &[FunctionId], kinds: &[Calling]| {
        let mut seen: rustc_hash::FxHashSet<FunctionId> = heads.iter().copied().collect();
        let (mut found, mut next) = (heads.to_vec(), 0);
        while let Some(&caller) = found.get(next) {
            let callees = graph.callees[caller].iter().copied();
            found.extend(callees.filter(|&id| calling(id).is_some_and(|it| kinds.contains(&it)) && seen.insert(id)));
            next += 1;
        }
        found[heads.len()..].sort_by_key(|&id| ranks[id]);
        found
    };

    let mut members = Vec::new();
    let mut add_group = |kernel: FunctionId, entries: &[FunctionId]| {
        let heads = closure(entries, &[Calling::Subroutine, Calling::Stack]);
        for head in heads.into_iter().filter(|&id| id == kernel || calling(id) != Some(Calling::Subroutine)) {
            let member = |original| Member { original, group: Some(kernel), head: Some(head) };
            members.extend(closure(&[head], &[Calling::Subroutine]).into_iter().map(member));
        }
    };
    let is_placeholder = |id: FunctionId| module.functions[id].name == SYMBOL_TABLE_KERNEL;
    let (placeholders, kernels): (Vec<_>, Vec<_>) = module.kernels().map(|it| it.0).partition(|&id| is_placeholder(id));
    kernels.iter().for_each(|&kernel| add_group(kernel, &[kernel]));
    let indirect: Vec<FunctionId> =
        module.functions.ids().filter(|&id| calling(id) == Some(Calling::Indirect)).collect();
    if let Some(&placeholder) = placeholders.first() {
        add_group(placeholder, &[&[placeholder], &indirect[..]].concat());
    }

    let mut first: Table<FunctionId, Option<FunctionId>> = Table::filled(module.functions.len(), None);
    members.iter().enumerate().rev().for_each(|(index, it)| first[it.original] = Some(FunctionId::new(index)));
    for original in module.functions.ids() {
        first[original].get_or_insert_with(|| {
            members.push(Member { original, group: None, head: None });
            FunctionId::new(members.len() - 1)
        });
    }
    let first = |id: FunctionId| first[id].expect("every function has a place");
    let places: FxHashMap<_, _> = members
        .iter()
        .enumerate()
        .map(|(index, it)| ((it.original, it.group, it.head), FunctionId::new(index)))
        .collect();

    let mut symbols = Symbols::new(module);
    let copy = |(index, member): (usize, &Member)| {
        let mut function = module.functions[member.original].clone();
        if first(member.original).index() != index {
            let owner = if member.head == Some(member.original) { member.group } else { member.head };
            let owner = &module.functions[owner.expect("only a group has clones")].name;
            function.name = symbols.fresh(format!("{}.{owner}", function.name));
            function.attributes.linkage = Linkage::Internal;
        }
        retarget(&mut function, |id| {
            let head = if calling(id) == Some(Calling::Subroutine) { member.head } else { Some(id) };
            places.get(&(id, member.group, head)).copied().unwrap_or_else(|| first(id))
        });
        function
    };
    let functions = members.iter().enumerate().map(copy).collect();
    module.functions = functions;
    retarget_variables(module, first);
}

/// Gives the indirect group its placeholder kernel if it has functions, and otherwise takes a stale one away.
pub fn update_placeholder(module: &mut Module) {
    let is_indirect =
        |function: &Function| function.attributes.calling == Calling::Indirect && !function.layout.is_empty();
    let is_needed = module.functions.values().any(is_indirect);
    let existing = module.kernels().find(|(_, kernel)| kernel.name == SYMBOL_TABLE_KERNEL).map(|it| it.0);
    match existing {
        Some(id) if !is_needed && calls(&module.functions[id]).next().is_none() => {
            module.functions[id] = Function::new(SYMBOL_TABLE_KERNEL, Vec::new(), Type::Void);
        }
        None if is_needed => {
            let mut kernel = Function::new(SYMBOL_TABLE_KERNEL, Vec::new(), Type::Void);
            let entry = kernel.add_block();
            (kernel[entry].terminator, kernel.kernel) = (Terminator::Return(None), Some(Kernel::default()));
            kernel.attributes.linkage = Linkage::External;
            module.functions.push(kernel);
        }
        _ => {}
    }
}
