//! The call graph, in the order that bottom-up inlining needs.

use xebec_ir::{Function, FunctionId, Module, Op, Position, Refusal, Table};

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    NotYet,
    Open,
    Done,
}

/// Each function with a body that a kernel calls, directly or not, after all that it calls. Refuses recursion.
pub fn callees_first(module: &Module) -> Result<Vec<FunctionId>, Refusal> {
    let mut visits = Table::filled(module.functions.len(), Visit::NotYet);
    let mut is_called = Table::filled(module.functions.len(), false);
    let mut order = Vec::new();
    for (root, kernel) in module.kernels() {
        if visits[root] == Visit::Done {
            continue;
        }
        visits[root] = Visit::Open;
        let mut stack = vec![(root, calls(kernel))];
        while let Some((caller, pending)) = stack.last_mut() {
            let Some((callee, position)) = pending.next() else {
                visits[*caller] = Visit::Done;
                order.push(*caller);
                stack.pop();
                continue;
            };
            is_called[callee] = true;
            match visits[callee] {
                Visit::Done => {}
                Visit::Open => {
                    let name = &module.functions[callee].name;
                    let reason = format!("the call of `{name}` is recursive, and recursion is not supported");
                    return Err(Refusal::new(&module.functions[*caller], position, reason));
                }
                Visit::NotYet => {
                    visits[callee] = Visit::Open;
                    stack.push((callee, calls(&module.functions[callee])));
                }
            }
        }
    }
    order.retain(|&id| is_called[id] && !module.functions[id].layout.is_empty());
    Ok(order)
}

fn calls(function: &Function) -> impl Iterator<Item = (FunctionId, Position)> {
    function.instructions().filter_map(|value| match function[value].op {
        Op::Call(callee) => Some((callee, function[value].position)),
        _ => None,
    })
}
