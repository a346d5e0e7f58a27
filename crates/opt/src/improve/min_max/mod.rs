//! Finds floating-point minima, maxima and saturations, and shortens chains of them.
//!
//! One sweep turns each of the [`choices`] that is exact into a minimum or maximum, and then shortens the one of the
//! [`chains`] that ends there. Vectors are treated like scalars, where their constants are splats.

mod chains;
mod choices;

use xebec_ir::evaluate::to_f64;
use xebec_ir::{Cast, Contents, Flags, Function, Op, Rewrite, Table, Value};

use self::chains::{Link, shorter};
use self::choices::{Choice, uses_blind_to_zero_sign};
use super::dead_code::remove_dead_code;
use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "combine-min-max",
    summary: "Turns compare-and-select into minima and maxima, nested clamps into one, and clamps into saturations",
    run: |unit, _| {
        combine(&mut unit.function);
        Ok(())
    },
};

fn combine(function: &mut Function) {
    if !function.may_have(Contents::FLOAT_ORDER) {
        return;
    }
    let is_candidate = |value| Link::of(function, value).is_some() || Choice::of(function, value).is_some();
    let candidates: Vec<Value> = function.instructions().filter(|&value| is_candidate(value)).collect();
    if candidates.is_empty() {
        return;
    }
    let mut uses = function.use_counts();
    let blind = uses_blind_to_zero_sign(function, &uses);
    let hides_zero_sign: Table<Value, bool> = uses.iter().map(|(value, &count)| blind[value] == count).collect();
    let exact_choice = |function: &Function, value| {
        Choice::of(function, value).filter(|choice| choice.is_exact(function, hides_zero_sign[value]))
    };
    let changes = |&value: &Value| exact_choice(function, value).is_some() || shorter(function, value, &uses).is_some();
    if !candidates.iter().any(changes) {
        return;
    }
    function.rewrite_all(|builder, value| {
        let mut result = value;
        let choice = exact_choice(builder.function, value);
        if let Some(choice) = &choice {
            if uses[builder.function[value].operands[0]] == 1 {
                choice.operands.iter().for_each(|&operand| uses[operand] = uses[operand].saturating_sub(1));
            }
            result = builder.push_with(Op::Binary(choice.op), choice.ty, &choice.operands, choice.flags);
        }
        if let Some(form) = shorter(builder.function, result, &uses) {
            result = form.build(builder, builder.ty(result));
        }
        if let Some(cast) = choice.and_then(|choice| choice.cast) {
            result = builder.cast(cast, result, builder.ty(value));
        }
        if result == value {
            return Rewrite::Keep;
        }
        uses.grow(builder.function.values.len(), 1);
        uses[result] = (uses[result] + uses[value]).saturating_sub(1);
        Rewrite::Replace(result)
    });
    remove_dead_code(function);
}

/// A constant that is not a NaN.
fn number(function: &Function, value: Value) -> Option<f64> {
    function.constant_bits(value).map(|bits| to_f64(function.ty(value).bits(), bits)).filter(|number| !number.is_nan())
}

fn is_never_nan(function: &Function, value: Value) -> bool {
    let instruction = &function[value];
    match instruction.op {
        Op::Constant(_) => number(function, value).is_some(),
        Op::Cast(Cast::SignedToFloat | Cast::UnsignedToFloat) => true,
        _ => instruction.flags.contains(Flags::NO_NANS) || Link::of(function, value).is_some(),
    }
}
