//! Replaces calls with copies of their callees, simplified for each call's arguments as they are made.
//!
//! Small callees are inlined bottom-up, so that the work on them is done once. Large ones wait for the kernel: copying
//! them into every wrapper on the way would multiply the work, and gain nothing unless an argument is constant.

use xebec_ir::{Function, Module, Op, Position, Refusal, Value};

use super::copy::{InliningRule, Plan, rebuild};
use crate::pass::Pass;

/// The most values that inlining may give one function.
const MAX_INLINED_SIZE: usize = 4_000_000;
/// How many walks a kernel may need. Each follows calls to some depth.
const MAX_ROUNDS: usize = 64;
/// The largest callee that is inlined early.
const MAX_EARLY_SIZE: usize = 256;
/// The same, if an argument is constant.
const MAX_EARLY_SIZE_WITH_CONSTANT: usize = 16_384;
/// A function with this many values inlines nothing more until it is itself inlined.
const MAX_EARLY_GROWTH: usize = 65_536;

pub const EARLY: Pass = Pass {
    name: "inline-early",
    summary: "Inlines the calls of small functions, and those with a constant argument",
    run: |unit, optimizer| {
        let (function, module) = (&mut unit.function, &optimizer.module);
        if calls(function, module).any(|(callee, arguments, _)| is_early(function, callee, arguments)) {
            rebuild(function, module, &Plan { inlines: Some(is_early), ..Plan::default() });
        }
        Ok(())
    },
};

pub const PASS: Pass = Pass {
    name: "inline",
    summary: "Replaces every call with its callee's body, and simplifies",
    run: |unit, optimizer| inline(&mut unit.function, &optimizer.module),
};

/// Each call's callee, arguments and position.
fn calls<'a>(
    function: &'a Function,
    module: &'a Module,
) -> impl Iterator<Item = (&'a Function, &'a [Value], Position)> {
    function.instructions().filter_map(|value| match function[value].op {
        Op::Call(callee) => Some((&module.functions[callee], &function[value].operands[..], function[value].position)),
        _ => None,
    })
}

fn is_early(caller: &Function, callee: &Function, arguments: &[Value]) -> bool {
    let has_constant = arguments.iter().any(|&argument| caller.constant_bits(argument).is_some());
    let limit = if has_constant { MAX_EARLY_SIZE_WITH_CONSTANT } else { MAX_EARLY_SIZE };
    callee.values.len() <= limit && caller.values.len() < MAX_EARLY_GROWTH
}

fn inline(function: &mut Function, module: &Module) -> Result<(), Refusal> {
    let has_room: InliningRule = |caller, _, _| caller.values.len() < MAX_INLINED_SIZE;
    if calls(function, module).next().is_none() {
        return Ok(());
    }
    for round in 1.. {
        rebuild(function, module, &Plan { inlines: Some(has_room), ..Plan::default() });
        let Some((callee, _, position)) = calls(function, module).next() else { break };
        let name = &callee.name;
        let reason = if *name == function.name {
            format!("the call of `{name}` is recursive, and recursion is not supported")
        } else if callee.layout.is_empty() {
            format!("`{name}` is called but not defined")
        } else if function.values.len() >= MAX_INLINED_SIZE {
            format!("inlining `{name}` passes the limit of {MAX_INLINED_SIZE} instructions in one function")
        } else if round == MAX_ROUNDS {
            format!("the call of `{name}` is recursive, or nested too deeply to be inlined")
        } else {
            continue;
        };
        return Err(Refusal::new(function, position, reason));
    }
    Ok(())
}
