//! Keeps each vector within one block.
//!
//! The passes that reshape control flow add phis for values that cross blocks, and the code generator has no vector
//! phi. Taking a loaded vector apart and building one for a store or a return cost nothing, so they can stand anywhere.
//! A `double` that the machine computes is kept beside its halves in the same way.

use rustc_hash::FxHashMap;
use xebec_ir::{Block, Cast, Contents, Function, Instruction, Op, Table, Terminator, Type, Value};

use crate::improve::dead_code::remove_dead_code;
use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "localize-vectors",
    summary: "Takes each vector apart in the block that loads it, and builds it in the block that stores it",
    run: |unit, _| {
        if unit.function.layout.len() > 1
            && super::has(&unit.function, Contents::VECTOR, |instruction| instruction.ty.is_vector())
        {
            localize(&mut unit.function);
        }
        Ok(())
    },
};

pub fn localize(function: &mut Function) {
    if function.may_have(Contents::DOUBLE) {
        // A cast that moves must be met before what takes it apart.
        function.remove_unreachable_blocks();
    }
    let mut homes = function.defining_blocks();
    let mut moved: FxHashMap<_, Vec<Value>> = FxHashMap::default();
    let mut has_moved_result = false;
    for block in function.layout.clone() {
        for user in std::mem::take(&mut function[block].instructions) {
            let (op, ty) = (function[user].op, function.ty(user));
            let first = function[user].operands.first().copied();
            let takes_apart = match op {
                Op::ExtractElement => function.constant_bits(function[user].operands[1]).is_some(),
                Op::Cast(Cast::Bits) => ty.is_vector() && first.is_some_and(|whole| function.ty(whole) == Type::F64),
                _ => false,
            };
            if takes_apart && let Some(home) = first.and_then(|first| homes[first]).filter(|&home| home != block) {
                moved.entry(home).or_default().push(user);
                homes[user] = Some(home);
                continue;
            }
            let takes_vector = matches!(op, Op::Store(_) | Op::Atomic(_)) || ty == Type::F64;
            for index in 0..function[user].operands.len() {
                let operand = function[user].operands[index];
                if takes_vector || function.ty(operand) == Type::F64 {
                    function.values.operands_mut(user)[index] = built_in(block, operand, function, &homes);
                }
            }
            function[block].instructions.push(user);
        }
        if let Terminator::Return(Some(result)) = function[block].terminator {
            let again = built_in(block, result, function, &homes);
            function[block].terminator = Terminator::Return(Some(again));
            has_moved_result |= again != result;
        }
    }
    for (home, moved) in moved {
        function[home].instructions.extend(moved);
    }
    if has_moved_result {
        remove_dead_code(function);
    }
}

/// The value, or a copy at the end of `block` if it is a vector or a `double` that another block puts together.
fn built_in(block: Block, value: Value, function: &mut Function, homes: &Table<Value, Option<Block>>) -> Value {
    let is_joined = |it: &Instruction| (it.op, it.ty) == (Op::Cast(Cast::Bits), Type::F64);
    let is_built = matches!(function[value].op, Op::Build) || is_joined(&function[value]);
    if !is_built || homes.get(value) == Some(&Some(block)) {
        return value;
    }
    let mut again = function[value].clone();
    if is_joined(&again) {
        again.operands[0] = built_in(block, again.operands[0], function, homes);
    }
    let again = function.values.push(again);
    function[block].instructions.push(again);
    again
}
