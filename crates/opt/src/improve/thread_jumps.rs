//! Takes an edge straight to where it must end up, when its phis' constants settle the next branch.
//!
//! clang leaves such blocks after `&&` and `||`, and wherever `break`, `continue` or `return` leaves a scope. A loop's
//! header is never passed, so loops keep their one entry.

use xebec_ir::{Block, Function, Module, Op, Table};

use super::duplicate::{can_isolate, duplicate_on_edge, isolate};
use super::promote::promote_and_simplify;
use crate::analysis::constants::target_with;
use crate::pass::Pass;

/// How many such blocks in a row an edge can pass.
const MAX_ROUNDS: usize = 4;
/// The most instructions, besides phis, in a block that is passed.
const MAX_COPIED: usize = 3;

pub const PASS: Pass = Pass {
    name: "thread-jumps",
    summary: "Takes edges past branches that their phis' constants settle",
    run: |unit, optimizer| {
        thread_jumps(&mut unit.function, &optimizer.module);
        Ok(())
    },
};

fn thread_jumps(function: &mut Function, module: &Module) {
    for _ in 0..MAX_ROUNDS {
        function.remove_unreachable_blocks();
        let mut seen = Table::filled(function.blocks.len(), false);
        let mut passed = Table::filled(function.blocks.len(), None);
        for &block in &function.layout {
            let predecessors = &function[block].predecessors;
            let mut body =
                function[block].instructions.iter().map(|&value| function[value].op).filter(|&op| op != Op::Phi);
            let qualifies = predecessors.len() > 1
                && predecessors.iter().all(|&from| seen[from])
                && body.by_ref().take(MAX_COPIED).all(Op::is_pure)
                && body.next().is_none()
                && (0..predecessors.len()).any(|edge| settled_target(function, block, edge).is_some())
                && can_isolate(function, block);
            (seen[block], passed[block]) = (true, qualifies.then_some(block));
        }
        if passed.values().all(Option::is_none) {
            return;
        }
        isolate(function, &passed);
        for block in passed.into_iter().flatten() {
            for edge in (0..function[block].predecessors.len()).rev() {
                if let Some(target) = settled_target(function, block, edge) {
                    duplicate_on_edge(function, function[block].predecessors[edge], block, Some(target));
                }
            }
        }
        promote_and_simplify(function, module);
    }
}

fn settled_target(function: &Function, block: Block, edge: usize) -> Option<Block> {
    let incoming = |phi| function.constant_bits(function[function.phis(block).find(|&own| own == phi)?].operands[edge]);
    target_with(function, block, &incoming)
}
