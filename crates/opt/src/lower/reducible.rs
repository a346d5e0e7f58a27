//! Gives each cycle one entry, without copying code.
//!
//! The edges that enter a cycle, and those that lead back to an entry, go to a new header instead. It branches on a phi
//! that says where the lane meant to go. Each entry was reachable from outside already, so every definition still
//! dominates its uses. Forward edges stay, so lanes that enter at different places meet in their first iteration. Then
//! the cycles inside are searched, with the header left out.

use xebec_ir::{Block, Builder, Dominators, Function, Op, Position, Refusal, Terminator, Type, Value};

use super::edges::merge_edges;
use super::switches::lower_switches;
use crate::limits::GROWTH_FACTOR;
use crate::pass::Pass;

/// The most blocks that are searched and operands that phis are given, besides [`GROWTH_FACTOR`] for each block. A block
/// is searched once for each cycle around it, and a cycle's phis get an operand for each of its entries.
const MAX_STEPS: usize = 1 << 21;

pub const PASS: Pass = Pass {
    name: "make-reducible",
    summary: "Gives each cycle of blocks a single entry",
    run: |unit, _| make_reducible(&mut unit.function),
};

fn make_reducible(function: &mut Function) -> Result<(), Refusal> {
    if !function.may_loop() {
        return Ok(());
    }
    let (dominators, _) = function.control_flow();
    let is_loop_or_forward =
        |from: Block, to: Block| dominators.rank(to) > dominators.rank(from) || dominators.dominates(to, from);
    let blocks = dominators.reverse_postorder();
    if blocks.iter().all(|&from| function.successors(from).into_iter().all(|to| is_loop_or_forward(from, to))) {
        return Ok(());
    }
    function.remove_unreachable_blocks();
    let (mut steps, limit) = (0, MAX_STEPS + GROWTH_FACTOR * function.layout.len());
    let mut regions = vec![function.layout.clone()];
    while let Some(region) = regions.pop() {
        for mut cycle in cycles(function, &region) {
            cycle.sort_unstable();
            let is_inside = |block: Block| cycle.binary_search(&block).is_ok();
            let is_entry = |block: &Block| function[*block].predecessors.iter().any(|&from| !is_inside(from));
            let mut entries: Vec<Block> = cycle.iter().copied().filter(is_entry).collect();
            entries.sort_by_key(|&entry| dominators.rank(entry));
            steps += cycle.len() + entries.len() * entries.iter().flat_map(|&entry| function.phis(entry)).count();
            if steps > limit {
                let reason = format!("untangling its cycles with several entries passes the limit of {limit} steps");
                return Err(Refusal::new(function, Position::default(), reason));
            }
            if let [header] = entries[..] {
                cycle.retain(|&block| block != header);
            } else {
                add_header(function, &entries, is_inside, &dominators);
            }
            regions.push(cycle);
        }
    }
    lower_switches(function);
    function.remove_unreachable_blocks();
    Ok(())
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

/// `entries` are in reverse postorder.
fn add_header(function: &mut Function, entries: &[Block], is_inside: impl Fn(Block) -> bool, order: &Dominators) {
    let header = function.add_block();
    // For each edge into the header: the number of the entry that it went to, and what it gave that entry's phis.
    let mut arrivals: Vec<(usize, Vec<Value>)> = Vec::new();
    for (number, &entry) in entries.iter().enumerate() {
        let goes_back = |from: Block| is_inside(from) && (number == 0 || order.rank(from) >= order.rank(entry));
        for is_chosen in [&(|from| !is_inside(from)) as &dyn Fn(Block) -> bool, &goes_back] {
            if function[entry].predecessors.iter().any(|&from| is_chosen(from)) {
                let merged = merge_edges(function, entry, is_chosen);
                let operands = function.phis(entry).filter_map(|phi| function[phi].operands.last().copied());
                arrivals.push((number, operands.collect()));
                function.set_terminator(merged, Terminator::Jump(header));
            }
        }
    }
    let mut builder = Builder { position: function[entries[0]].position, function, block: header };
    let numbers: Vec<Value> = arrivals.iter().map(|arrival| builder.i32(arrival.0 as u32)).collect();
    let selector = builder.push(Op::Phi, Type::I32, &numbers);
    for (number, &entry) in entries.iter().enumerate() {
        for (index, phi) in builder.function.phis(entry).collect::<Vec<Value>>().into_iter().enumerate() {
            let ty = builder.ty(phi);
            let undefined = builder.function.undefined(ty);
            let operands =
                arrivals.iter().map(|arrival| if arrival.0 == number { arrival.1[index] } else { undefined });
            let carried = builder.push(Op::Phi, ty, &operands.collect::<Vec<Value>>());
            builder.function.values.operands_mut(phi).push(carried);
        }
    }
    let cases = (0..).zip(entries.iter().copied()).skip(1).collect();
    builder.terminate(Terminator::Switch { value: selector, default: entries[0], cases });
}
