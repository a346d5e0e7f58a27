//! Chooses how each function that stays is called.

use xebec_ir::{Calling, Convention, FunctionId, Module, Op, Table};

use super::liveness::{Goal, Liveness};
use crate::CallPolicy;
use crate::analysis::calls::CallGraph;

/// Sets the `calling` of the live functions among those that stay. A subroutine is cheapest, but it cannot be entered
/// twice, nor grow its frame.
pub fn choose(module: &mut Module, stays: &Table<FunctionId, bool>, policy: CallPolicy) {
    let (graph, liveness) = (CallGraph::new(module), Liveness::new(module, Goal::Binary));
    if module.functions.iter().any(|(id, function)| stays[id] && function.name.is_empty()) {
        // LLVM's numbered functions need symbols.
        let mut symbols = super::Symbols::new(module);
        for id in module.functions.ids().filter(|&id| stays[id]) {
            if module.functions[id].name.is_empty() {
                module.functions[id].name = symbols.fresh(format!("unnamed.{}", xebec_ir::Id::index(id)));
            }
        }
    }
    for id in module.functions.ids().filter(|&id| stays[id] && liveness.is_alive[id]) {
        let function = &mut module.functions[id];
        if function.kernel.is_some() || function.layout.is_empty() {
            continue;
        }
        let allocates = function.instructions().any(|value| matches!(function[value].op, Op::Allocate { .. }));
        function.attributes.calling = match function.attributes.calling {
            _ if liveness.has_address[id] => Calling::Indirect,
            _ if graph.in_cycle[id] || allocates => Calling::Stack,
            Calling::Unspecified if policy == CallPolicy::Stack => Calling::Stack,
            Calling::Unspecified => Calling::Subroutine,
            asked => asked,
        };
        // Only a subroutine may have more parameters than its convention names.
        if let Some(convention) = &mut function.attributes.convention
            && function.attributes.calling != Calling::Subroutine
        {
            let named: usize = convention.parameters.iter().map(|scalars| Convention::dwords(scalars)).sum();
            convention.parameters.extend((named..function.parameters.len()).map(|_| vec![4]));
        }
    }
}
