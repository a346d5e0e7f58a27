//! Cuts a failing case down, from the largest parts to the smallest.

use crate::{Case, Cuts, generate};

/// One sweep may enable cuts that an earlier one had to leave.
const MAX_SWEEPS: usize = 3;

/// The smallest case found for which `fails` gives something, and that.
pub fn shrink<T>(seed: u64, mut failure: T, fails: impl Fn(&Case) -> Option<T>) -> (Case, T) {
    let mut cuts = Cuts::default();
    let mut best = generate(seed, &cuts);
    let size = |case: &Case| {
        case.module
            .functions
            .values()
            .map(|function| function.instruction_count() + function.layout.len())
            .sum::<usize>()
    };
    for _ in 0..MAX_SWEEPS {
        let (before, mut index) = (size(&best), 0);
        // A cut removes only nodes that come later, apart from the initial values of variables that fall out of use.
        while let Some(&node) = best.nodes.get(index) {
            for &cut in node.cuts.iter().take_while({
                let current = cuts.0.get(&node.name).copied();
                move |&&cut| Some(cut) != current
            }) {
                let mut bolder = cuts.clone();
                bolder.0.insert(node.name, cut);
                let case = generate(seed, &bolder);
                if size(&case) < size(&best)
                    && let Some(found) = fails(&case)
                {
                    (cuts, best, failure) = (bolder, case, found);
                    break;
                }
            }
            index += 1;
        }
        if size(&best) == before {
            break;
        }
    }
    (best, failure)
}
