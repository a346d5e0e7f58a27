//! Keeps each vector within one block.
//!
//! The passes that reshape control flow add phis for values that cross blocks, and the code generator has no vector
//! phi. Taking a loaded vector apart and building one for a store or a return cost nothing, so they can stand anywhere.

use rustc_hash::FxHashMap;
use xebec_ir::{Contents, Function, Op, Terminator, Value};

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
    let homes = function.defining_blocks();
    let mut extracts: FxHashMap<_, Vec<Value>> = FxHashMap::default();
    let mut has_moved_result = false;
    for block in function.layout.clone() {
        for user in std::mem::take(&mut function[block].instructions) {
            let operands = &function[user].operands;
            let elsewhere =
                operands.first().and_then(|&first| Some((first, homes[first].filter(|&home| home != block)?)));
            match (function[user].op, elsewhere) {
                (Op::ExtractElement, Some((_, home))) if function.constant_bits(operands[1]).is_some() => {
                    extracts.entry(home).or_default().push(user);
                    continue;
                }
                (Op::Store(_) | Op::Atomic(_), _) => {
                    for index in 0..function[user].operands.len() {
                        let vector = function[user].operands[index];
                        if function[vector].op == Op::Build && homes[vector] != Some(block) {
                            let again = function.values.push(function[vector].clone());
                            function[block].instructions.push(again);
                            function.values.operands_mut(user)[index] = again;
                        }
                    }
                }
                _ => {}
            }
            function[block].instructions.push(user);
        }
        if let Terminator::Return(Some(vector)) = function[block].terminator
            && function[vector].op == Op::Build
            && homes[vector] != Some(block)
        {
            let again = function.values.push(function[vector].clone());
            function[block].instructions.push(again);
            function[block].terminator = Terminator::Return(Some(again));
            has_moved_result = true;
        }
    }
    for (home, moved) in extracts {
        function[home].instructions.extend(moved);
    }
    if has_moved_result {
        remove_dead_code(function);
    }
}
