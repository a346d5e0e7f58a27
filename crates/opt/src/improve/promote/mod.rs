//! Turns private variables into SSA values.
//!
//! A variable qualifies if its address only ever gets constant offsets and casts, and is only loaded from, stored to,
//! copied or filled. [`survey`] finds those and cuts each into scalar slots, [`phis`] decides where the slots need
//! phis, and [`rename`] replaces the accesses in one walk down the dominator tree (Cytron, Ferrante, Rosen, Wegman and
//! Zadeck, 1991).

mod phis;
mod rename;
mod survey;

use xebec_ir::{Function, Module};

use super::simplify::simplify;
use crate::lower::has_variables;
use crate::pass::Pass;

/// How often the pass starts again, because a promoted variable held the address of another, or an index into it.
const MAX_ROUNDS: usize = 4;

pub const PASS: Pass = Pass {
    name: "promote-private",
    summary: "Turns private variables, structs and arrays into SSA values",
    run: |unit, optimizer| {
        promote_all(&mut unit.function, &optimizer.module);
        Ok(())
    },
};

/// Promotes and simplifies in turn, since each can make work for the other.
pub fn promote_all(function: &mut Function, module: &Module) {
    for _ in 0..MAX_ROUNDS {
        if !promote(function) {
            break;
        }
        simplify(function, module);
    }
}

/// Turns what private variables it can into SSA values, and says whether there were any.
fn promote(function: &mut Function) -> bool {
    if !has_variables(function) {
        return false;
    }
    function.remove_unreachable_blocks();
    let (dominators, _) = function.control_flow();
    for round in 0..MAX_ROUNDS {
        let Some(survey) = survey::Survey::new(function) else { return round > 0 };
        let Some(phis) = phis::place(function, &dominators, &survey) else { return round > 0 };
        rename::rename(function, &dominators, &survey, &phis);
        if !survey.may_free_others {
            break;
        }
    }
    true
}

/// Tidies up after blocks were copied.
pub fn promote_and_simplify(function: &mut Function, module: &Module) {
    promote(function);
    simplify(function, module);
}
