//! Replaces a loop whose trip count is constant with that many copies of its body.
//!
//! Code is fetched by every thread, so only small loops are unrolled for their own sake. The budget is far larger where
//! unrolling makes every index into a private array constant, which takes the array from memory to registers.
//! A short array can be there with its indices, so a loop that does much else between them stays.

use rustc_hash::FxHashMap;
use xebec_ir::{Block, Dominators, Function, Loop, Loops, Module, Table, Unrolling, Value};

use super::copy::{Plan, rebuild};
use super::duplicate::{can_isolate, isolate};
use super::promote::promote_all;
use crate::analysis::bulk::bulk;
use crate::analysis::constants::{evaluate_with, may_evaluate, target_with};
use crate::analysis::cost::cost;
use crate::analysis::counters::Counters;
use crate::analysis::nests::{common_dominator, shallow_loops};
use crate::limits::Room;
use crate::pass::Pass;

/// How many levels of a loop nest can be unrolled.
const MAX_ROUNDS: usize = 5;
/// The most iterations that are counted.
const MAX_TRIPS: u32 = 1024;
/// The most counters and exits of one loop that are followed.
const MAX_FOLLOWED: usize = 8;
/// The greatest cost of an unrolled loop.
const BUDGET: usize = 128;
/// The same, if it indexes an array that can become values.
const BUDGET_FOR_ARRAYS: usize = 8192;
/// The same, if the array is short and the loop seldom reaches it.
const BUDGET_FOR_SPARSE_INDICES: usize = 1024;
/// That is, if it costs more than this for each indexed access.
const SPARSE_COST: usize = 48;
/// The greatest cost if the source asks for unrolling.
const BUDGET_WHEN_ASKED: usize = 65536;
/// The most that one round may add to a function.
const MAX_GROWTH: usize = 262_144;
/// Copying so many instructions takes the room of one, even if they cost nothing or fold away.
const COPIES_FOR_ONE: usize = 16;

pub const PASS: Pass = Pass {
    name: "unroll",
    summary: "Unrolls loops with a constant trip count, and promotes the arrays that they index",
    run: |unit, optimizer| {
        unroll(&mut unit.function, &optimizer.module, optimizer.room);
        Ok(())
    },
};

fn unroll(function: &mut Function, module: &Module, room: Room) {
    let mut room = room.of(function);
    for _ in 0..MAX_ROUNDS {
        function.remove_unreachable_blocks();
        if !function.may_loop() {
            return;
        }
        let (dominators, loops) = function.control_flow();
        let peeled = choose(function, &dominators, &loops, &mut room);
        if peeled.is_empty() {
            return;
        }
        let mut regions = Table::filled(function.blocks.len(), None);
        for (id, data) in loops.loops.iter().filter(|(_, data)| peeled.contains_key(&data.header)) {
            loops.blocks(id).iter().for_each(|&block| regions[block] = Some(data.header));
        }
        isolate(function, &regions);
        rebuild(function, module, &Plan { peeled, ..Plan::default() });
        promote_all(function, module);
    }
}

/// The headers of the loops to unroll now, with how often each runs. A loop waits for those inside it.
#[inline(never)]
fn choose(function: &Function, dominators: &Dominators, loops: &Loops, room: &mut usize) -> FxHashMap<Block, u32> {
    let mut chosen = FxHashMap::default();
    let mut counters = None;
    let mut waits = Table::filled(loops.loops.len(), false);
    let mut room_in_round = MAX_GROWTH;
    for id in shallow_loops(loops) {
        let data = &loops[id];
        let hint = function[data.header].unrolling;
        if waits[id]
            || matches!(hint, Unrolling::Never | Unrolling::Times(1))
            || !loops.blocks(id).iter().all(|&block| can_isolate(function, block))
        {
            continue;
        }
        let Some(trips) = count_trips(function, dominators, loops, id) else { continue };
        let counters = counters.get_or_insert_with(|| Counters::new(function, loops));
        let body = || loops.blocks(id).iter().flat_map(|&block| function[block].instructions.iter().copied());
        let remaining = body().filter(|&value| !counters.folds(id, value));
        let size =
            remaining.map(|value| cost(function, value)).sum::<usize>() + loops.blocks(id).len().saturating_sub(2);
        let indexed = || body().filter(|&value| counters.is_indexed_access(function, id, value)).count();
        let budget = match hint {
            Unrolling::Full => BUDGET_WHEN_ASKED,
            Unrolling::Times(times) if trips <= times.saturating_add(1) => BUDGET_WHEN_ASKED,
            _ if !counters.indexes_array(id) => BUDGET,
            _ if counters.indexes_long_array(id) || size <= SPARSE_COST * indexed() => BUDGET_FOR_ARRAYS,
            _ => BUDGET_FOR_SPARSE_INDICES,
        };
        // The header runs once more than the rest of a loop that tests at its top.
        let exits = |block: &Block| function.successors(*block).iter().any(|&next| !loops.contains(id, next));
        let copies = if data.latches.iter().all(exits) { trips } else { trips - 1 };
        let total = size * copies as usize;
        if copies > 1 && total > budget.min(room_in_round) {
            continue;
        }
        let added_bulk = body().map(|value| bulk(function, value)).sum::<usize>() * copies as usize;
        let taken = (total + added_bulk).max(body().count() * copies as usize / COPIES_FOR_ONE);
        if copies <= 1 || taken <= *room {
            room_in_round = room_in_round.saturating_sub(total);
            *room = room.saturating_sub(taken);
            chosen.insert(data.header, trips);
            loops.around(data.header).for_each(|around| waits[around] = true);
        }
    }
    chosen
}

/// At most how often the header runs, found by following the phis that start as constants.
fn count_trips(function: &Function, dominators: &Dominators, loops: &Loops, id: Loop) -> Option<u32> {
    let data = &loops[id];
    let only_operand = |phi: Value, inside: bool| {
        let edges = function[data.header].predecessors.iter().zip(&function[phi].operands);
        let mut operands = edges.filter(|edge| loops.contains(id, *edge.0) == inside).map(|edge| *edge.1);
        operands.next().filter(|&first| operands.all(|other| other == first))
    };
    let start = |phi| Some((phi, only_operand(phi, true), function.constant_bits(only_operand(phi, false)?)?));
    let mut state: Vec<(Value, Option<Value>, u64)> = function.phis(data.header).filter_map(start).collect();
    let leaves = |block: Block| !loops.contains(id, block);
    let last = data.latches.iter().copied().reduce(|above, latch| common_dominator(dominators, above, latch))?;
    let always_runs = |block: &Block| dominators.dominates(*block, last);
    let exits = loops.blocks(id).iter().copied().filter(|&block| function.successors(block).into_iter().any(leaves));
    let is_followed = |phi| state.iter().any(|entry| entry.0 == phi);
    let may_settle = |block: &Block| {
        function[*block].terminator.operand().is_some_and(|test| may_evaluate(function, test, &is_followed))
    };
    let exits: Vec<Block> = exits.filter(always_runs).take(MAX_FOLLOWED).filter(may_settle).collect();
    if exits.is_empty() {
        return None;
    }
    for trips in 1..=MAX_TRIPS {
        let current = |phi| state.iter().find(|entry| entry.0 == phi).map(|entry| entry.2);
        if exits.iter().any(|&block| target_with(function, block, &current).is_some_and(leaves)) {
            return Some(trips);
        }
        let advance =
            |&(phi, next, _): &(_, Option<Value>, _)| Some((phi, next, evaluate_with(function, next?, &current)?));
        state = state.iter().filter_map(advance).take(MAX_FOLLOWED).collect();
        if state.is_empty() {
            break;
        }
    }
    None
}
