//! Folds constants, applies algebraic rules and known bits, shares equal values, forwards memory, and drops the code
//! that is then unreachable or dead. The rules are in [`fold`](super::fold), and the walk is in [`copy`](super::copy).

use xebec_ir::{Function, Module};

use super::copy::{Plan, rebuild};
use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "simplify",
    summary: "Folds constants and branches, simplifies algebra, and shares equal values and loads",
    run: |unit, optimizer| {
        simplify(&mut unit.function, &optimizer.module);
        Ok(())
    },
};

/// Replaces a function with a simpler one. All ids change.
pub fn simplify(function: &mut Function, module: &Module) {
    rebuild(function, module, &Plan::default());
}
