//! Turns switches into branches: a binary search over runs of cases, ending in a few tests in a row.

use rustc_hash::FxHashMap;
use xebec_ir::{Binary, Block, Builder, Function, IntPredicate, Terminator, Value};

use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "lower-switches",
    summary: "Turns switches into trees of branches",
    run: |unit, _| {
        lower_switches(&mut unit.function);
        Ok(())
    },
};

/// The most runs that are tested one after another.
const MAX_IN_A_ROW: usize = 3;

/// Consecutive values with one target.
#[derive(Clone, Copy)]
struct Run {
    first: u64,
    last: u64,
    target: Block,
}

/// Turns every switch into branches.
pub fn lower_switches(function: &mut Function) {
    for index in 0..function.layout.len() {
        let block = function.layout[index];
        let Terminator::Switch { value, default, cases } = &function[block].terminator else { continue };
        let (value, default, runs) = (*value, *default, runs(cases, *default));
        let mut incoming = FxHashMap::default();
        for target in function.successors(block) {
            let edge = function.predecessor_index(block, target);
            incoming.insert(target, function.phis(target).map(|phi| (phi, function[phi].operands[edge])).collect());
        }
        function.set_terminator(block, Terminator::Unreachable);
        let mut builder = Builder::new(function, block);
        builder.position = builder.function[block].position;
        let greatest = builder.ty(value).mask();
        Tree { builder, value, default, incoming }.search(&runs, 0, greatest);
    }
}

fn runs(cases: &[(u64, Block)], default: Block) -> Vec<Run> {
    let mut cases: Vec<(u64, Block)> = cases.iter().copied().filter(|case| case.1 != default).collect();
    cases.sort_unstable();
    let runs = cases.chunk_by(|before, after| before.1 == after.1 && before.0 + 1 == after.0);
    runs.map(|run| Run { first: run[0].0, last: run[run.len() - 1].0, target: run[0].1 }).collect()
}

struct Tree<'a> {
    builder: Builder<'a>,
    value: Value,
    default: Block,
    /// What the phis of each target took from the switch.
    incoming: FxHashMap<Block, Vec<(Value, Value)>>,
}

impl Tree<'_> {
    /// Ends the current block, where the value is known to lie in `least..=greatest`.
    fn search(&mut self, runs: &[Run], least: u64, greatest: u64) {
        if let Some(target) = self.decided(runs, least, greatest) {
            return self.end(Terminator::Jump(target));
        }
        let (condition, sides) = if runs.len() > MAX_IN_A_ROW {
            let (below, above) = runs.split_at(runs.len() / 2);
            let pivot = above[0].first;
            let is_below = self.builder.compare_constant(IntPredicate::Ult, self.value, pivot);
            (is_below, [(below, least, pivot - 1), (above, pivot, greatest)])
        } else {
            let run = runs[0];
            let least_left = if run.first == least { run.last + 1 } else { least };
            (self.is_in(run, least), [(&runs[..1], run.first, run.last), (&runs[1..], least_left, greatest)])
        };
        let decided = sides.map(|(runs, least, greatest)| self.decided(runs, least, greatest));
        let blocks = decided.map(|target| target.unwrap_or_else(|| self.builder.function.add_block()));
        self.end(Terminator::Branch { condition, if_true: blocks[0], if_false: blocks[1] });
        for (side, (runs, least, greatest)) in sides.into_iter().enumerate().filter(|side| decided[side.0].is_none()) {
            self.builder.block = blocks[side];
            self.search(runs, least, greatest);
        }
    }

    fn decided(&self, runs: &[Run], least: u64, greatest: u64) -> Option<Block> {
        match runs {
            [] => Some(self.default),
            [run] if (run.first, run.last) == (least, greatest) => Some(run.target),
            _ => None,
        }
    }

    fn is_in(&mut self, run: Run, least: u64) -> Value {
        if run.first == run.last {
            return self.builder.compare_constant(IntPredicate::Eq, self.value, run.first);
        }
        if run.first == least {
            return self.builder.compare_constant(IntPredicate::Ule, self.value, run.last);
        }
        let distance = self.builder.binary_constant(Binary::Sub, self.value, run.first);
        self.builder.compare_constant(IntPredicate::Ule, distance, run.last - run.first)
    }

    fn end(&mut self, terminator: Terminator) {
        let targets = terminator.successors();
        self.builder.terminate(terminator);
        for &(phi, operand) in targets.iter().filter_map(|target| self.incoming.get(target)).flatten() {
            self.builder.function.values.operands_mut(phi).push(operand);
        }
    }
}
