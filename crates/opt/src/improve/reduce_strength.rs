//! Gives a costly linear function of a loop's counter, such as `(i * width + x) << 2`, a counter of its own.
//!
//! The arithmetic wraps at 32 bits both ways, so the two agree whatever the values.

use rustc_hash::FxHashMap;
use xebec_ir::{Binary, Block, Builder, Dominators, Function, Loop, Loops, Op, Table, Type, Value};

use super::hoist::only_entry;
use super::simplify::simplify;
use crate::pass::Pass;

/// The fewest machine instructions that a new counter's one addition must replace.
const MIN_REPLACED: u32 = 3;
/// The most new counters in a loop. Each holds a register.
const MAX_NEW_COUNTERS: usize = 4;
/// The most operations between a counter and a function of it.
const MAX_DEPTH: u32 = 6;

pub const PASS: Pass = Pass {
    name: "reduce-strength",
    summary: "Replaces products of a loop's counter with additions",
    run: |unit, optimizer| {
        if reduce_strength(&mut unit.function) {
            simplify(&mut unit.function, &optimizer.module);
        }
        Ok(())
    },
};

/// A linear function of a counter.
#[derive(Clone, Copy)]
struct Linear {
    /// Which operand is linear too. The other is invariant.
    side: usize,
    depth: u32,
    /// The machine instructions that would go with it.
    cost: u32,
    /// Whether its only user is linear.
    is_inner: bool,
}

/// Whether anything changed.
fn reduce_strength(function: &mut Function) -> bool {
    function.remove_unreachable_blocks();
    if !function.may_loop() {
        return false;
    }
    let (dominators, loops) = function.control_flow();
    let (uses, homes) = (function.use_counts(), function.defining_blocks());
    let mut replacements = Vec::new();
    let found: Vec<_> =
        loops.loops.ids().map(|id| find_linear(function, &dominators, &loops, id, &uses, &homes)).collect();
    for (id, (linear, order)) in loops.loops.ids().zip(found) {
        let (header, latch) = (loops[id].header, loops[id].latches[0]);
        let Some(entry) = only_entry(function, &loops, id) else { continue };
        let worthwhile =
            order.into_iter().filter(|value| !linear[value].is_inner && linear[value].cost >= MIN_REPLACED);
        for value in worthwhile.take(MAX_NEW_COUNTERS) {
            let edge = function.predecessor_index(entry, header);
            let mut builder = Builder { position: function[value].position, function, block: entry };
            let (start, step) = start_and_step(&mut builder, &linear, value, edge);
            let counter = builder.function.add_phi(header, Type::I32, &[start, start]);
            builder.block = latch;
            builder.function[counter].operands[1 - edge] = builder.add(counter, step);
            replacements.push((value, counter));
        }
    }
    replacements.iter().for_each(|&(value, counter)| function.replace(value, counter));
    if !replacements.is_empty() {
        function.resolve_aliases();
    }
    !replacements.is_empty()
}

/// The loop's counters and the linear functions of them that every iteration computes, with their order.
fn find_linear(
    function: &Function,
    dominators: &Dominators,
    loops: &Loops,
    id: Loop,
    uses: &Table<Value, u32>,
    homes: &Table<Value, Option<Block>>,
) -> (FxHashMap<Value, Linear>, Vec<Value>) {
    let (mut linear, mut order) = (FxHashMap::<Value, Linear>::default(), Vec::new());
    let (header, latch) = (loops[id].header, loops[id].latches[0]);
    if function[header].predecessors.len() != 2 {
        return (linear, order);
    }
    let is_invariant = |value: Value| homes[value].is_none_or(|home| !loops.contains(id, home));
    for phi in function.phis(header).filter(|&phi| function.ty(phi) == Type::I32) {
        let next = &function[function[phi].operands[function.predecessor_index(latch, header)]];
        let steps = |&side: &usize| {
            next.op == Op::Binary(Binary::Add) && next.operands[side] == phi && is_invariant(next.operands[1 - side])
        };
        linear.extend((0..2).find(steps).map(|side| (phi, Linear { side, depth: 0, cost: 0, is_inner: false })));
    }
    let blocks = loops.own_blocks(id).filter(|&block| dominators.dominates(block, latch));
    for &value in blocks.flat_map(|block| &function[block].instructions) {
        let (Op::Binary(op @ (Binary::Add | Binary::Sub | Binary::Mul | Binary::Shl)), &[x, y]) =
            (function[value].op, &function[value].operands[..])
        else {
            continue;
        };
        let (side, varying, fixed) = if is_invariant(y) { (0, x, y) } else { (1, y, x) };
        let qualifies = is_invariant(fixed) && (side == 0 || op.is_commutative());
        let Some(operand) = linear.get_mut(&varying).filter(|operand| qualifies && operand.depth < MAX_DEPTH) else {
            continue;
        };
        operand.is_inner = uses[varying] == 1;
        let is_long = op == Binary::Mul && function.constant_bits(fixed).is_none_or(|bits| bits > 0xffff);
        let cost = if is_long { 3 } else { 1 } + if operand.is_inner { operand.cost } else { 0 };
        let depth = operand.depth + 1;
        linear.insert(value, Linear { side, depth, cost, is_inner: false });
        order.push(value);
    }
    (linear, order)
}

/// Builds a linear value's first value, and what each iteration adds. `edge` is the header's edge from outside.
fn start_and_step(
    builder: &mut Builder,
    linear: &FxHashMap<Value, Linear>,
    value: Value,
    edge: usize,
) -> (Value, Value) {
    let (side, instruction) = (linear[&value].side, &builder.function[value]);
    let Op::Binary(op) = instruction.op else {
        return (instruction.operands[edge], builder.function[instruction.operands[1 - edge]].operands[1 - side]);
    };
    let (varying, fixed) = (instruction.operands[side], instruction.operands[1 - side]);
    let (start, step) = start_and_step(builder, linear, varying, edge);
    let scales = matches!(op, Binary::Mul | Binary::Shl);
    (builder.binary(op, start, fixed), if scales { builder.binary(op, step, fixed) } else { step })
}
