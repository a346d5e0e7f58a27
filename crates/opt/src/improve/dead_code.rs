//! Removes what nothing needs. Only what an effect or a terminator reaches is kept, so cycles of phis go too.
//!
//! One walk from the end meets most values after their users. Only a value that turns out to be needed once the walk
//! has passed it, as through a loop's phi, has its operands followed.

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

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unseen,
    Passed,
    Live,
}

/// Removes instructions whose results no effect depends on.
pub fn remove_dead_code(function: &mut Function) {
    let mut states = Table::filled(function.values.len(), State::Unseen);
    function
        .layout
        .iter()
        .filter_map(|&block| function[block].terminator.operand())
        .for_each(|x| states[x] = State::Live);
    let mut revived: Vec<Value> = Vec::new();
    let mut has_dead = Table::filled(function.blocks.len(), false);
    for &block in function.layout.iter().rev() {
        for &value in function[block].instructions.iter().rev() {
            if states[value] != State::Live && !function[value].has_effects() {
                (states[value], has_dead[block]) = (State::Passed, true);
                continue;
            }
            states[value] = State::Live;
            let mut next = Some(value);
            while let Some(user) = next {
                for &operand in &function[user].operands {
                    if std::mem::replace(&mut states[operand], State::Live) == State::Passed {
                        revived.push(operand);
                    }
                }
                next = revived.pop();
            }
        }
    }
    for &block in function.layout.iter().filter(|&&block| has_dead[block]) {
        function.blocks[block].instructions.retain(|&value| states[value] == State::Live);
    }
}
