//! Turns private variables into SSA values.
//!
//! A variable qualifies if its address only ever gets constant offsets and casts, and is only loaded from, stored to,
//! copied or filled. [`survey`] finds those and cuts each into scalar slots, [`phis`] decides where the slots need
//! phis, and [`rename`] replaces the accesses in one walk down the dominator tree (Cytron, Ferrante, Rosen, Wegman and
//! Zadeck, 1991).

mod phis;
mod rename;
mod survey;

use xebec_ir::{Dominators, Function, Op};

use crate::pass::Pass;

/// How often the pass starts again, because a promoted variable held the address of another.
const MAX_ROUNDS: usize = 4;

pub const PASS: Pass = Pass {
    name: "promote-private",
    summary: "Turns private variables, structs and arrays into SSA values",
    run: |unit, _| {
        promote(&mut unit.function);
        Ok(())
    },
};

/// Turns what private variables it can into SSA values. It may leave dead phis.
pub fn promote(function: &mut Function) {
    let has_variables = |function: &Function| {
        function[function.entry()].instructions.iter().any(|&value| matches!(function[value].op, Op::Alloca { .. }))
    };
    if !has_variables(function) {
        return;
    }
    function.remove_unreachable_blocks();
    let dominators = Dominators::new(function);
    for _ in 0..MAX_ROUNDS {
        let Some(survey) = survey::Survey::new(function) else { return };
        let phis = phis::place(function, &dominators, &survey);
        rename::rename(function, &dominators, &survey, &phis);
        if !survey.may_free_others {
            return;
        }
    }
}
