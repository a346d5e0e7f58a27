//! Keeps each vector within one block.
//!
//! The passes that reshape control flow add phis for values that cross blocks, and the code generator has no vector
//! phi. Taking a loaded vector apart and building one for a store cost nothing, so they can stand anywhere.

use rustc_hash::FxHashMap;
use xebec_ir::{Function, Op, Value};

use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "localize-vectors",
    summary: "Takes each vector apart in the block that loads it, and builds it in the block that stores it",
    run: |unit, _| {
        if unit.function.layout.len() > 1 && super::has(&unit.function, |instruction| instruction.ty.is_vector()) {
            localize(&mut unit.function);
        }
        Ok(())
    },
};

fn localize(function: &mut Function) {
    let homes = function.defining_blocks();
    let mut extracts: FxHashMap<_, Vec<Value>> = FxHashMap::default();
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
                (Op::Store(_), Some((vector, _))) if function[vector].op == Op::Build => {
                    let again = function.values.push(function[vector].clone());
                    function[block].instructions.push(again);
                    function[user].operands[0] = again;
                }
                _ => {}
            }
            function[block].instructions.push(user);
        }
    }
    for (home, moved) in extracts {
        function[home].instructions.extend(moved);
    }
}
