//! Removes what nothing needs. Only what an effect or a terminator reaches is kept, so cycles of phis go too.

use xebec_ir::{Function, Table, Value};

use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "remove-dead-code",
    summary: "Removes instructions whose results no effect depends on",
    run: |unit, _| {
        remove_dead_code(&mut unit.function);
        Ok(())
    },
};

/// Removes instructions whose results no effect depends on.
pub fn remove_dead_code(function: &mut Function) {
    let mut live = Table::filled(function.values.len(), false);
    let mut pending: Vec<Value> = Vec::new();
    for &block in &function.layout {
        let effects = function[block].instructions.iter().copied().filter(|&value| function[value].has_effects());
        for root in effects.chain(function[block].terminator.operand()) {
            pending.push(root);
            live[root] = true;
            while let Some(value) = pending.pop() {
                let operands = function[value].operands.iter();
                pending.extend(operands.filter(|&&operand| !std::mem::replace(&mut live[operand], true)));
            }
        }
    }
    for &block in &function.layout {
        function.blocks[block].instructions.retain(|&value| live[value]);
    }
}
