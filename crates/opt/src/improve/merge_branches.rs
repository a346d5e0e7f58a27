//! Does once what all sides of a branch do: equal computations and loads before it, equal stores after it.
//!
//! Lanes that disagree run every side, so they gain the whole of each copy. What is left can often become selects.

use smallvec::SmallVec;
use xebec_ir::{Block, Flags, Function, Op, Operands, Terminator, Value};

use crate::analysis::remat_chains::is_copy;
use crate::pass::Pass;

/// How many instructions at the start of each side are compared.
const WINDOW: usize = 24;

pub const PASS: Pass = Pass {
    name: "merge-branches",
    summary: "Moves what all sides of a branch compute in front of it, and what they store behind it",
    run: |unit, _| {
        merge_branches(&mut unit.function);
        Ok(())
    },
};

fn merge_branches(function: &mut Function) {
    function.remove_unreachable_blocks();
    let mut changed = false;
    for index in (0..function.layout.len()).rev() {
        changed |= hoist_common(function, function.layout[index]);
    }
    if changed {
        function.resolve_aliases();
    }
    for index in 0..function.layout.len() {
        while sink_store(function, function.layout[index]) {}
    }
}

/// The instructions at a block's start that could as well run before it, if their operands were there.
fn candidates(function: &Function, block: Block) -> impl Iterator<Item = Value> {
    let mut has_written = false;
    function[block].instructions.iter().copied().take(WINDOW).filter(move |&value| {
        has_written |= function[value].has_effects();
        match function[value].op {
            Op::Alias(_) => false,
            Op::Load(_) => !has_written,
            op => op.is_pure() && !is_copy(&function[value]),
        }
    })
}

fn hoist_common(function: &mut Function, block: Block) -> bool {
    let sides = function.successors(block);
    if sides.len() < 2 || sides.iter().any(|&side| function[side].predecessors.len() > 1) {
        return false;
    }
    let mut changed = false;
    for value in candidates(function, sides[0]).collect::<SmallVec<[Value; WINDOW]>>() {
        // An operand that two sides share is defined above both.
        let operands = |value: Value| function[value].operands.iter().map(|&operand| function.resolve(operand));
        let is_twin = |&other: &Value| {
            (function[other].op, function[other].ty) == (function[value].op, function[value].ty)
                && operands(other).eq(operands(value))
        };
        let twins: Option<Operands> = sides[1..].iter().map(|&side| candidates(function, side).find(is_twin)).collect();
        let Some(twins) = twins else { continue };
        for twin in twins {
            let flags = function[twin].flags;
            function[value].flags &= flags;
            function.replace(twin, value);
        }
        let place = function[sides[0]].instructions.iter().position(|&other| other == value);
        function[sides[0]].instructions.remove(place.expect("it is a candidate"));
        function[block].instructions.push(value);
        changed = true;
    }
    changed
}

/// Replaces a store to one address at the end of each predecessor with a store of a phi.
fn sink_store(function: &mut Function, join: Block) -> bool {
    let last = |&from: &Block| {
        function[from].instructions.last().copied().filter(|_| function[from].terminator == Terminator::Jump(join))
    };
    let Some(stores) = function[join].predecessors.iter().map(last).collect::<Option<Operands>>() else { return false };
    let [first, _, ..] = stores[..] else { return false };
    let model = &function[first];
    if !matches!(model.op, Op::Store(_)) || function[join].predecessors.contains(&join) {
        return false;
    }
    let ty = function.ty(model.operands[0]);
    let matches = |&store: &Value| {
        let store = &function[store];
        (store.op, store.flags) == (model.op, Flags::empty())
            && store.address() == model.address()
            && function.ty(store.operands[0]) == ty
    };
    if ty.is_vector() || !stores.iter().all(matches) {
        return false;
    }
    let values: Operands = stores.iter().map(|&store| function[store].operands[0]).collect();
    for from in function[join].predecessors.clone() {
        function[from].instructions.pop();
    }
    function.values.operands_mut(first)[0] = function.add_phi(join, ty, &values);
    let start = function.phis(join).count();
    function[join].instructions.insert(start, first);
    true
}
