//! Gives control flow the shape and the order in which a thread runs it.
//!
//! Lanes that jump ahead wait at their target until the thread gets there. With one return, one latch for each loop
//! and each loop contiguous, they all meet again at the first block that their paths have in common.

use xebec_ir::{Block, Builder, Contents, Dominators, Function, Op, Table, Terminator, Type};

use super::calls::summaries::Needs;
use super::edges::merge_edges;
use super::parts::{Pieces, Scheme};
use super::scalarize::Elements;
use crate::improve::dead_code::remove_dead_code;
use crate::pass::Pass;

pub const SHAPE: Pass = Pass {
    name: "unify-exits",
    summary: "Leaves one return, and one latch for each loop",
    run: |unit, optimizer| {
        let is_barrier = |op: Op| match op {
            Op::Call(callee) => optimizer.shared.summaries.needs(callee).contains(Needs::BARRIER),
            op => op.is_convergent(),
        };
        fold_trivial_branches(&mut unit.function);
        unify_returns(&mut unit.function);
        while nest_around_barriers(&mut unit.function, is_barrier) {}
        unify_latches(&mut unit.function);
        Ok(())
    },
};

pub const PASS: Pass = Pass {
    name: "layout-blocks",
    summary: "Orders blocks so that loops are contiguous and diverged lanes meet again early",
    run: |unit, _| {
        lay_out(&mut unit.function);
        Ok(())
    },
};

fn fold_trivial_branches(function: &mut Function) {
    for block in function.layout.clone() {
        let Terminator::Branch { condition, if_true, if_false } = function[block].terminator else { continue };
        match function[condition].op {
            Op::Constant(0) => function.set_terminator(block, Terminator::Jump(if_false)),
            Op::Constant(_) | Op::Undefined => function.set_terminator(block, Terminator::Jump(if_true)),
            _ if if_true == if_false => function.set_terminator(block, Terminator::Jump(if_true)),
            _ => {}
        }
    }
    function.remove_unreachable_blocks();
}

/// A lane that reaches `unreachable` may do anything, so it returns.
fn unify_returns(function: &mut Function) {
    let ends: Vec<Block> =
        function.layout.iter().copied().filter(|&block| function.successors(block).is_empty()).collect();
    let Some(&last) = ends.last() else { return };
    if function.result != Type::Void {
        return unify_results(function, &ends);
    }
    let empty = ends.iter().copied().rfind(|&block| function[block].instructions.is_empty());
    let exit = if ends.len() == 1 { last } else { empty.unwrap_or_else(|| function.add_block()) };
    function[exit].position = function[last].position;
    function[exit].terminator = Terminator::Return(None);
    ends.into_iter().filter(|&end| end != exit).for_each(|end| function.set_terminator(end, Terminator::Jump(exit)));
}

/// A vector is chosen element by element, since the code generator has no vector phi.
fn unify_results(function: &mut Function, ends: &[Block]) {
    if matches!(*ends, [only] if function[only].terminator != Terminator::Unreachable) {
        return;
    }
    let (ty, exit) = (function.result, function.add_block());
    let mut incoming = vec![Vec::new(); ty.lanes()];
    for &end in ends {
        let builder = &mut Builder { position: function[end].position, function, block: end };
        let result = builder.function[end].terminator.operand().unwrap_or_else(|| builder.function.undefined(ty));
        let elements = match builder.function[result].op {
            Op::Build if ty.is_vector() => builder.function[result].operands.clone(),
            Op::Undefined => Pieces::from_elem(builder.function.undefined(ty.element()), ty.lanes()),
            _ => Elements::take_apart(builder, result),
        };
        incoming.iter_mut().zip(elements).for_each(|(operands, element)| operands.push(element));
        builder.jump(exit);
    }
    let builder = &mut Builder { position: function[ends[ends.len() - 1]].position, function, block: exit };
    let phis: Pieces = incoming.iter().map(|operands| builder.push(Op::Phi, ty.element(), operands)).collect();
    let result = Elements::put_together(builder, &phis, ty);
    builder.terminate(Terminator::Return(Some(result)));
    remove_dead_code(function);
}

/// Splits each loop that goes round both with and without a barrier into two, one inside the other.
///
/// `for (;;) { do … while (varying); barrier(); }` can arrive with a single header. With a single latch too, the lanes
/// that are done would run the barrier while the others wait to go round. The same goes for a shuffle. Says whether
/// anything changed.
fn nest_around_barriers(function: &mut Function, is_barrier: impl Fn(Op) -> bool) -> bool {
    if !super::has(function, Contents::CONVERGENT | Contents::CALL, |instruction| is_barrier(instruction.op)) {
        return false;
    }
    let loops = function.control_flow().1;
    let mut after_barrier = Table::filled(function.blocks.len(), false);
    let mut changed = false;
    for (id, data) in loops.loops.iter().filter(|(_, data)| data.latches.len() > 1) {
        loops.blocks(id).iter().for_each(|&block| after_barrier[block] = false);
        let mut pending = loops.blocks(id).to_vec();
        pending.retain(|&block| function[block].instructions.iter().any(|&value| is_barrier(function[value].op)));
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut after_barrier[block], true) {
                let is_onward = |next: &Block| *next != data.header && loops.contains(id, *next);
                pending.extend(function.successors(block).into_iter().filter(is_onward));
            }
        }
        let outer = data.latches.iter().filter(|&&latch| after_barrier[latch]).count();
        if 0 < outer && outer < data.latches.len() {
            merge_edges(function, data.header, |from| !loops.contains(id, from) || after_barrier[from]);
            changed = true;
            // The loops around this one have a new block, and must be found again.
            if data.parent.is_some() {
                break;
            }
        }
    }
    changed
}

fn unify_latches(function: &mut Function) {
    if !function.may_loop() {
        return;
    }
    let loops = function.control_flow().1;
    for (id, data) in loops.loops.iter() {
        if data.latches.len() > 1 || loops.innermost(data.latches[0]) != Some(id) {
            merge_edges(function, data.header, |from| loops.contains(id, from));
        }
    }
}

/// Blocks keep their order where it is a good one already.
fn lay_out(function: &mut Function) {
    if function.layout.len() == 1 {
        return;
    }
    let (dominators, loops) = function.control_flow();
    if !runs_forward(function, &dominators) {
        function.remove_unreachable_blocks();
    }
    let mut order = loops.nest(&function.layout);
    // An only return waits for every lane, even one in a loop that never ends. Several stay with what leads to them.
    let returns = |&block: &Block| matches!(function[block].terminator, Terminator::Return(_));
    if order.iter().copied().filter(returns).count() == 1 {
        order.sort_by_key(returns);
    }
    function.layout = order;
}

/// Whether all blocks are reached, and only the edges that close loops go back.
fn runs_forward(function: &Function, dominators: &Dominators) -> bool {
    let mut is_passed = Table::filled(function.blocks.len(), false);
    function.layout.iter().all(|&block| {
        is_passed[block] = true;
        let is_in_order = |&from: &Block| is_passed[from] || dominators.dominates(block, from);
        dominators.is_reachable(block) && function[block].predecessors.iter().all(is_in_order)
    })
}
