//! Moves a loop's test from its top to its bottom, with a copy in front of the loop.
//!
//! An iteration then takes one branch where it took two, and the body is certain to run once the loop is entered, so
//! its loads can be hoisted. The copy usually folds away.

use xebec_ir::{Block, Function, Loop, Loops, Module, Table, Terminator};

use super::duplicate::{can_isolate, duplicate_on_edge, isolate};
use super::promote::promote_and_simplify;
use crate::analysis::cost::cost;
use crate::pass::Pass;

/// The greatest cost of a header that is copied.
const MAX_HEADER_COST: usize = 8;

pub const PASS: Pass = Pass {
    name: "rotate-loops",
    summary: "Moves a loop's test from its top to its bottom",
    run: |unit, optimizer| {
        rotate_loops(&mut unit.function, &optimizer.module);
        Ok(())
    },
};

fn rotate_loops(function: &mut Function, module: &Module) {
    function.remove_unreachable_blocks();
    if !function.may_loop() {
        return;
    }
    let loops = function.control_flow().1;
    let rotations: Vec<_> = loops.loops.ids().filter_map(|id| edges_to_rotate(function, &loops, id)).collect();
    if rotations.is_empty() {
        return;
    }
    let mut entries = Vec::new();
    for (header, entry_edge, body_side) in rotations {
        // New blocks on both edges keep one rotation from changing another's.
        entries.push((function.split_edge(function[header].predecessors[entry_edge], header), header));
        let new_header = function.split_edge(header, function.successors(header)[body_side]);
        function[new_header].unrolling = std::mem::take(&mut function[header].unrolling);
    }
    let mut headers = Table::filled(function.blocks.len(), None);
    entries.iter().for_each(|&(_, header)| headers[header] = Some(header));
    isolate(function, &headers);
    for (entry, header) in entries {
        duplicate_on_edge(function, entry, header, None);
    }
    promote_and_simplify(function, module);
}

/// For a loop worth rotating: its header, which predecessor of that enters the loop, and which successor stays in it.
fn edges_to_rotate(function: &Function, loops: &Loops, id: Loop) -> Option<(Block, usize, usize)> {
    let (header, latches) = (loops[id].header, &loops[id].latches);
    let Terminator::Branch { if_true, .. } = function[header].terminator else { return None };
    let exits = |block: &Block| function.successors(*block).iter().any(|&next| !loops.contains(id, next));
    let instructions = || function[header].instructions.iter().copied();
    let qualifies = function[header].predecessors.len() == latches.len() + 1
        && exits(&header)
        && !latches.iter().all(exits)
        && instructions().all(|value| !function[value].has_effects() && !function[value].op.is_convergent())
        && instructions().map(|value| cost(function, value)).sum::<usize>() <= MAX_HEADER_COST
        && can_isolate(function, header);
    let entry_edge = function[header].predecessors.iter().position(|&from| !loops.contains(id, from))?;
    qualifies.then_some((header, entry_edge, usize::from(!loops.contains(id, if_true))))
}
