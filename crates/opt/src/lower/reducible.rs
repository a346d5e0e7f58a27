//! Gives each cycle one entry, without copying code.
//!
//! All edges to the entries of a cycle go to a new header instead, which branches on a phi that says where the lane
//! meant to go. Each entry was reachable from outside already, so every definition still dominates its uses. Then the
//! cycles inside it are searched, with the header left out.

use xebec_ir::{Block, Builder, Dominators, Function, Op, Terminator, Type, Value};

use super::edges::merge_edges;
use super::switches::lower_switches;
use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "make-reducible",
    summary: "Gives each cycle of blocks a single entry",
    run: |unit, _| {
        make_reducible(&mut unit.function);
        Ok(())
    },
};

fn make_reducible(function: &mut Function) {
    let dominators = Dominators::new(function);
    let is_loop_or_forward =
        |from: Block, to: Block| dominators.rank(to) > dominators.rank(from) || dominators.dominates(to, from);
    let blocks = dominators.reverse_postorder();
    if blocks.iter().all(|&from| function.successors(from).into_iter().all(|to| is_loop_or_forward(from, to))) {
        return;
    }
    function.remove_unreachable_blocks();
    let mut regions = vec![function.layout.clone()];
    while let Some(region) = regions.pop() {
        for mut cycle in cycles(function, &region) {
            cycle.sort_unstable();
            let is_inside = |block: Block| cycle.binary_search(&block).is_ok();
            let is_entry = |block: &Block| function[*block].predecessors.iter().any(|&from| !is_inside(from));
            let entries: Vec<Block> = cycle.iter().copied().filter(is_entry).collect();
            if let [header] = entries[..] {
                cycle.retain(|&block| block != header);
            } else {
                add_header(function, &entries, is_inside);
            }
            regions.push(cycle);
        }
    }
    lower_switches(function);
    function.remove_unreachable_blocks();
}

/// The strongly connected parts of the region that have more than one block, by Kosaraju's two walks.
fn cycles(function: &Function, region: &[Block]) -> Vec<Vec<Block>> {
    let mut unvisited: rustc_hash::FxHashSet<Block> = region.iter().copied().collect();
    let mut unassigned = unvisited.clone();
    let mut postorder = Vec::with_capacity(region.len());
    for &root in region {
        let mut stack = Vec::from_iter(unvisited.remove(&root).then(|| (root, function.successors(root))));
        while let Some((block, pending)) = stack.last_mut() {
            match pending.pop() {
                Some(next) if unvisited.remove(&next) => stack.push((next, function.successors(next))),
                Some(_) => {}
                None => {
                    postorder.push(*block);
                    stack.pop();
                }
            }
        }
    }
    let mut cycles = Vec::new();
    for &root in postorder.iter().rev() {
        let mut part = Vec::from_iter(unassigned.remove(&root).then_some(root));
        let mut done = 0;
        while let Some(&block) = part.get(done) {
            part.extend(function[block].predecessors.iter().filter(|from| unassigned.remove(from)));
            done += 1;
        }
        cycles.extend((part.len() > 1).then_some(part));
    }
    cycles
}

fn add_header(function: &mut Function, entries: &[Block], is_inside: impl Fn(Block) -> bool) {
    let header = function.add_block();
    let mut phis = Vec::new();
    let mut numbers = Vec::new();
    for (number, &entry) in entries.iter().enumerate() {
        // Two edges remain, one from outside and one from inside. They become the header's.
        let outside = merge_edges(function, entry, |from| !is_inside(from));
        let inside = merge_edges(function, entry, |from| from != outside);
        let moved: Vec<Value> = function.phis(entry).collect();
        function[entry].instructions.drain(..moved.len());
        function[entry].predecessors.clear();
        for block in [outside, inside] {
            function[block].terminator = Terminator::Jump(header);
            function[header].predecessors.push(block);
            numbers.push(function.constant(Type::I32, number as u64));
        }
        phis.push(moved);
    }
    let mut builder = Builder::new(function, header);
    let selector = builder.push(Op::Phi, Type::I32, &numbers);
    let cases = (0..).zip(entries.iter().copied()).skip(1).collect();
    builder.terminate(Terminator::Switch { value: selector, default: entries[0], cases });
    // An entry's phi is read only where that entry was the last one passed, so on other edges it is undefined.
    for (number, moved) in phis.into_iter().enumerate() {
        for phi in moved {
            let mut operands = vec![function.undefined(function.ty(phi)); numbers.len()];
            operands[2 * number..][..2].copy_from_slice(&function[phi].operands);
            function[phi].operands = operands.into();
            function[header].instructions.push(phi);
        }
    }
}
