//! Replaces every call with a copy of its callee, simplified for that call's arguments as it is made.

use xebec_ir::{Function, Module, Op, Refusal};

use super::copy::{Plan, rebuild};
use crate::pass::Pass;

/// The most values that inlining may give one function.
const MAX_INLINED_SIZE: usize = 4_000_000;
/// How deep calls may nest in callees that have not been through this pass. In the pipeline they all have.
const MAX_CALL_DEPTH: usize = 64;

pub const PASS: Pass = Pass {
    name: "inline",
    summary: "Replaces every call with its callee's body, and simplifies",
    run: |unit, optimizer| inline(&mut unit.function, &optimizer.module),
};

fn inline(function: &mut Function, module: &Module) -> Result<(), Refusal> {
    let plan = Plan { inline_up_to: MAX_INLINED_SIZE, ..Plan::default() };
    for depth in 0.. {
        let call = function.instructions().find_map(|value| match function[value].op {
            Op::Call(callee) => Some((&module.functions[callee], function[value].position)),
            _ => None,
        });
        let Some((callee, position)) = call else { break };
        let name = &callee.name;
        // Until a copy has been made, the call may still turn out to be unreachable.
        let reason = if depth == 0 {
            None
        } else if *name == function.name {
            Some(format!("the call of `{name}` is recursive, and recursion is not supported"))
        } else if callee.layout.is_empty() {
            Some(format!("`{name}` is called but not defined"))
        } else if function.values.len() >= MAX_INLINED_SIZE {
            Some(format!("inlining `{name}` passes the limit of {MAX_INLINED_SIZE} instructions in one function"))
        } else if depth == MAX_CALL_DEPTH {
            Some(format!("the call of `{name}` is recursive, or nested more than {MAX_CALL_DEPTH} deep"))
        } else {
            None
        };
        match reason {
            Some(reason) => return Err(Refusal::new(function, position, reason)),
            None => rebuild(function, module, &plan),
        }
    }
    Ok(())
}
