//! Makes control flow smaller: merges blocks, skips empty ones, and replaces branches around cheap code with selects.
//!
//! A branch costs two or three instructions, and lanes that disagree run both its sides anyway. So a few operations
//! that cannot fault are better run always. Blocks are taken from the last to the first, which resolves nested
//! conditions from the inside out in one sweep.

use smallvec::SmallVec;
use xebec_ir::{Block, Builder, Function, IntPredicate, Op, Table, Terminator, Value};

use super::simplify::simplify;
use crate::analysis::cost::cost;
use crate::pass::Pass;

/// How many sweeps are made.
const MAX_ROUNDS: usize = 3;
/// The greatest cost of what comes to run always, selects included, for one branch less.
const MAX_SPECULATED_COST: usize = 12;
/// The longest block that a sweep merges into its predecessor. Longer ones wait, or chains would take quadratic time.
const MAX_MERGED_AT_ONCE: usize = 64;
/// The most targets of a switch whose empty ones are skipped, since each takes a walk over the cases.
const MAX_TARGETS_SKIPPED: usize = 256;
/// The most predecessors of a block whose edges are merged or redirected, since each change takes a walk over them.
const MAX_EDGES_EDITED: usize = 1024;

pub const PASS: Pass = Pass {
    name: "simplify-cfg",
    summary: "Merges blocks, skips empty ones, and turns branches around cheap code into selects",
    run: |unit, optimizer| {
        if simplify_cfg(&mut unit.function) {
            simplify(&mut unit.function, &optimizer.module);
        }
        Ok(())
    },
};

/// Whether it made instructions or settled phis, which may now simplify.
fn simplify_cfg(function: &mut Function) -> bool {
    let mut editor = Editor { is_header: Table::default(), function, has_new_values: false };
    editor.function.remove_unreachable_blocks();
    for _ in 0..MAX_ROUNDS {
        if editor.function.layout.len() == 1 || !editor.sweep() {
            break;
        }
        editor.function.remove_unreachable_blocks();
    }
    if editor.has_new_values {
        editor.function.resolve_aliases();
    }
    editor.has_new_values
}

struct Editor<'a> {
    function: &'a mut Function,
    /// Whether an edge retreats to the block.
    is_header: Table<Block, bool>,
    has_new_values: bool,
}

impl Editor<'_> {
    fn sweep(&mut self) -> bool {
        let order = self.function.layout.clone();
        let mut seen = Table::filled(self.function.blocks.len(), false);
        self.is_header = seen.clone();
        for &block in &order {
            self.is_header[block] = !self.function[block].predecessors.iter().all(|&from| seen[from]);
            seen[block] = true;
        }
        let mut changed = false;
        for &block in order.iter().rev() {
            // Each step takes away a block or an edge.
            while self.settle_terminator(block)
                || self.merge_successor(block, MAX_MERGED_AT_ONCE)
                || self.make_selects(block)
                || self.join_conditions(block)
                || self.skip_empty_successors(block)
            {
                changed = true;
            }
        }
        for &block in &order {
            while self.merge_successor(block, usize::MAX) {
                changed = true;
            }
        }
        changed
    }

    fn settle_terminator(&mut self, block: Block) -> bool {
        let function = &*self.function;
        let is_dead_end = |block: Block| {
            function[block].terminator == Terminator::Unreachable && function[block].instructions.is_empty()
        };
        let target = match function[block].terminator {
            Terminator::Branch { condition, if_true, if_false } => match function.constant_bits(condition) {
                Some(0) => if_false,
                Some(_) => if_true,
                None if if_true == if_false || is_dead_end(if_false) => if_true,
                None if is_dead_end(if_true) => if_false,
                None => return false,
            },
            Terminator::Switch { value, default, ref cases } => {
                let mut cases = cases.clone();
                let case_count = cases.len();
                let default = cases.last().filter(|_| is_dead_end(default)).map_or(default, |last| last.1);
                cases.retain(|case| case.1 != default);
                let terminator = match cases[..] {
                    [] => Terminator::Jump(default),
                    [(bits, if_true)] => {
                        let condition = self.builder(block).compare_constant(IntPredicate::Eq, value, bits);
                        Terminator::Branch { condition, if_true, if_false: default }
                    }
                    _ if cases.len() == case_count => return false,
                    _ => Terminator::Switch { value, default, cases },
                };
                self.function.set_terminator(block, terminator);
                return true;
            }
            _ => return false,
        };
        self.function.set_terminator(block, Terminator::Jump(target));
        true
    }

    fn builder(&mut self, block: Block) -> Builder<'_> {
        self.has_new_values = true;
        let position = self.function[block].position;
        Builder { function: self.function, block, position }
    }

    fn merge_successor(&mut self, block: Block, max_length: usize) -> bool {
        let Terminator::Jump(next) = self.function[block].terminator else { return false };
        let data = &self.function[next];
        if data.predecessors.len() != 1 || self.is_header[next] || data.instructions.len() > max_length {
            return false;
        }
        self.move_instructions(next, block);
        self.function.set_terminator(block, Terminator::Unreachable);
        self.function.move_terminator(next, block);
        true
    }

    /// Moves the instructions of a block to its only predecessor.
    fn move_instructions(&mut self, from: Block, to: Block) {
        for value in std::mem::take(&mut self.function[from].instructions) {
            match self.function[value].op {
                Op::Phi => {
                    self.function.replace(value, self.function[value].operands[0]);
                    self.has_new_values = true;
                }
                Op::Alias(_) => {}
                _ => self.function[to].instructions.push(value),
            }
        }
    }

    /// What it costs to run a block always, if that is safe and its one predecessor decides whether it runs.
    fn speculation_cost(&self, block: Block) -> Option<usize> {
        let data = &self.function[block];
        if data.predecessors.len() != 1 || self.is_header[block] || data.instructions.len() > 2 * MAX_SPECULATED_COST {
            return None;
        }
        data.instructions
            .iter()
            .map(|&value| self.function[value].op.is_pure().then(|| cost(self.function, value)))
            .sum()
    }

    fn is_crowded(&self, block: Block) -> bool {
        self.function[block].predecessors.len() > MAX_EDGES_EDITED
    }

    /// The phis of `join` whose operands differ on two edges, with those operands.
    fn differing_phis(&self, join: Block, from: [Block; 2]) -> SmallVec<[(Value, [Value; 2]); 8]> {
        let edges = from.map(|from| self.function.predecessor_index(from, join));
        let operands = |phi: Value| (phi, edges.map(|edge| self.function.resolve(self.function[phi].operands[edge])));
        self.function.phis(join).map(operands).filter(|(_, [first, second])| first != second).collect()
    }

    fn selects_cost(&self, phis: &[(Value, [Value; 2])]) -> usize {
        let words = |ty: xebec_ir::Type| ty.lanes() * ty.bits().div_ceil(32).max(1) as usize;
        let is_needed =
            |operands: [Value; 2]| operands.iter().all(|&operand| !self.function[operand].op.is_undefined());
        phis.iter().filter(|phi| is_needed(phi.1)).map(|phi| words(self.function.ty(phi.0))).sum()
    }

    /// Makes the edge from `from` to `join` carry, for each phi, the first operand if `condition` holds in `block`.
    fn select_on_edge(
        &mut self,
        block: Block,
        condition: Value,
        (from, join): (Block, Block),
        phis: &[(Value, [Value; 2])],
    ) {
        let edge = self.function.predecessor_index(from, join);
        for &(phi, [if_true, if_false]) in phis {
            self.function.values.operands_mut(phi)[edge] = self.builder(block).select(condition, if_true, if_false);
        }
    }

    /// Takes a block that nothing reaches any more out of its successors' phis.
    fn abandon(&mut self, block: Block) {
        self.function.set_terminator(block, Terminator::Unreachable);
    }

    /// A diamond or a triangle.
    fn make_selects(&mut self, block: Block) -> bool {
        let Terminator::Branch { condition, if_true, if_false } = self.function[block].terminator else { return false };
        // Each side as the block that it leaves from, where that goes, and its cost.
        let through = |side: Block| match self.function[side].terminator {
            Terminator::Jump(next) => Some((side, next, self.speculation_cost(side)?)),
            _ => None,
        };
        let (first, second) = match (through(if_true), through(if_false)) {
            (Some(first), Some(second)) if first.1 == second.1 => (first, second),
            (Some(first), _) if first.1 == if_false => (first, (block, if_false, 0)),
            (_, Some(second)) if second.1 == if_true => ((block, if_true, 0), second),
            _ => return false,
        };
        let (sides, join) = ([first.0, second.0], first.1);
        if self.is_crowded(join) {
            return false;
        }
        let phis = self.differing_phis(join, sides);
        if first.2 + second.2 + self.selects_cost(&phis) > MAX_SPECULATED_COST {
            return false;
        }
        let arms: SmallVec<[Block; 2]> = sides.into_iter().filter(|&side| side != block).collect();
        arms.iter().for_each(|&arm| self.move_instructions(arm, block));
        if arms.len() == 2 {
            self.redirect(block, arms[0], join);
        }
        self.select_on_edge(block, condition, (block, join), &phis);
        self.function.set_terminator(block, Terminator::Jump(join));
        arms.into_iter().for_each(|arm| self.abandon(arm));
        self.has_new_values = true;
        true
    }

    /// Makes the edge from `block` to `through` go to a successor of that instead, with the same operands for phis.
    fn redirect(&mut self, block: Block, through: Block, target: Block) {
        let function = &mut *self.function;
        if !function[target].predecessors.contains(&block) {
            let edge = function.predecessor_index(through, target);
            function[target].predecessors.push(block);
            for phi in function.phis(target).collect::<SmallVec<[Value; 8]>>() {
                let operand = function[phi].operands[edge];
                function.values.operands_mut(phi).push(operand);
            }
        }
        function[block].terminator.map_targets(|old| if old == through { target } else { old });
        function[through].predecessors.retain(|from| *from != block);
    }

    /// `a && b` and `a || b`: a branch to a cheap block that branches again, one way to the same place.
    fn join_conditions(&mut self, block: Block) -> bool {
        let Terminator::Branch { condition, if_true, if_false } = self.function[block].terminator else { return false };
        for (inner, shared) in [(if_true, if_false), (if_false, if_true)] {
            let Terminator::Branch { condition: second, if_true: yes, if_false: no } = self.function[inner].terminator
            else {
                continue;
            };
            let Some(inner_cost) = self.speculation_cost(inner).filter(|_| (yes == shared) != (no == shared)) else {
                continue;
            };
            if self.is_crowded(yes) || self.is_crowded(no) {
                continue;
            }
            let phis = self.differing_phis(shared, if inner == if_true { [inner, block] } else { [block, inner] });
            if inner_cost + self.selects_cost(&phis) + 1 > MAX_SPECULATED_COST {
                continue;
            }
            self.move_instructions(inner, block);
            self.select_on_edge(block, condition, (block, shared), &phis);
            let mut builder = self.builder(block);
            let at_shared = builder.constant(xebec_ir::Type::BOOL, (yes == shared).into());
            let (x, y) = if inner == if_true { (second, at_shared) } else { (at_shared, second) };
            let condition = builder.select(condition, x, y);
            self.redirect(block, inner, if yes == shared { no } else { yes });
            self.function[block].terminator = Terminator::Branch { condition, if_true: yes, if_false: no };
            self.abandon(inner);
            return true;
        }
        false
    }

    /// An empty block before a loop's header stays if several edges meet in it, so that the loop keeps one entry and
    /// one latch.
    fn skip_empty_successors(&mut self, block: Block) -> bool {
        let mut changed = false;
        let successors = self.function.successors(block);
        if successors.len() > MAX_TARGETS_SKIPPED {
            return false;
        }
        for empty in successors {
            let data = &self.function[empty];
            let Terminator::Jump(target) = data.terminator else { continue };
            if !data.instructions.is_empty()
                || self.is_header[empty]
                || self.is_crowded(empty)
                || self.is_crowded(target)
                || (self.is_header[target] && data.predecessors.len() > 1)
            {
                continue;
            }
            if self.function[target].predecessors.contains(&block)
                && !self.differing_phis(target, [block, empty]).is_empty()
            {
                continue;
            }
            self.redirect(block, empty, target);
            if self.function[empty].predecessors.is_empty() {
                self.abandon(empty);
            }
            changed = true;
        }
        changed
    }
}
