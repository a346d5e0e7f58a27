//! Function groups: read from the order of a module's functions, checked, and printed.
//!
//! A *group* is a kernel and all that it calls, compiled at one SIMD width. A *subgroup* is the kernel or one stack
//! function, with the subroutines that share its registers. Nothing is stored, so nothing can go stale.

use std::fmt::Write;

use xebec_ir::{Calling, FunctionId, Module, Op, Position, Refusal, Table};

use crate::Settings;
use crate::analysis::calls::{CallGraph, calls};

/// The kernel that stands for the indirect group, by the name that Intel's driver knows.
pub const SYMBOL_TABLE_KERNEL: &str = "Intel_Symbol_Table_Void_Program";

/// A kernel's subgroups, each with its head first.
type Group = Vec<Vec<FunctionId>>;

/// The groups of a module.
#[derive(Debug)]
pub struct Groups(Vec<Group>);

impl Groups {
    /// A kernel starts a group, a stack function starts a subgroup, and a subroutine joins the latest. Any other
    /// function ends the group.
    pub fn from_order(module: &Module) -> Self {
        let (mut groups, mut is_open) = (Vec::<Group>::new(), false);
        for (id, function) in module.functions.iter().filter(|(_, function)| !function.layout.is_empty()) {
            match (groups.last_mut().filter(|_| is_open), function.attributes.calling) {
                _ if function.kernel.is_some() => {
                    groups.push(vec![vec![id]]);
                    is_open = true;
                }
                (Some(group), Calling::Stack | Calling::Indirect) => group.push(vec![id]),
                (Some(group), Calling::Subroutine) => group.last_mut().expect("a group has its kernel").push(id),
                _ => is_open = false,
            }
        }
        Self(groups)
    }

    /// Checks that no direct call leaves its group, and no call of a subroutine its subgroup. An `Indirect` function is
    /// reached by relocation from anywhere.
    pub fn verify(&self, module: &Module) -> Result<(), Refusal> {
        let mut places = Table::filled(module.functions.len(), None);
        for group in &self.0 {
            for subgroup in group {
                subgroup.iter().for_each(|&id| places[id] = Some((group[0][0], subgroup[0])));
            }
        }
        for (id, function) in module.functions.iter() {
            let Some((kernel, head)) = places[id] else { continue };
            let is_in_symbol_table = module.functions[kernel].name == SYMBOL_TABLE_KERNEL;
            if function.attributes.calling == Calling::Indirect && !is_in_symbol_table {
                return Err(Refusal::new(function, Position::default(), "it is not in the indirect group"));
            }
            for (call, target) in calls(function) {
                let callee = &module.functions[target];
                let left = match (places[target], callee.attributes.calling) {
                    _ if callee.layout.is_empty() => continue,
                    (_, Calling::Indirect) => continue,
                    (Some((other, _)), Calling::Stack) if other == kernel => continue,
                    (Some(place), Calling::Subroutine) if place == (kernel, head) => continue,
                    (Some((other, _)), Calling::Subroutine) if other == kernel => "subgroup",
                    _ => "group",
                };
                let reason = format!("the call of `{}` leaves its {left}", callee.name);
                return Err(Refusal::new(function, function[call].position, reason));
            }
        }
        Ok(())
    }

    /// Each kernel with its group's record, then its subgroups.
    pub fn print(&self, module: &Module, settings: &Settings) -> String {
        let (graph, mut text) = (CallGraph::new(module), String::new());
        for group in &self.0 {
            let kernel = &module.functions[group[0][0]];
            let record = Record::new(group, module, &graph);
            let widths = settings
                .registers
                .widths_for(kernel)
                .unwrap_or_default()
                .iter()
                .filter(|&&width| {
                    width < 32 || !(settings.capabilities.fused_calls && record.contains(Record::INDIRECT_CALLS))
                })
                .map(|width| format!("SIMD{width}"))
                .collect::<Vec<_>>();
            let names = record.iter_names().map(|(name, _)| name.to_lowercase().replace('_', " ")).collect::<Vec<_>>();
            let [widths, names] =
                [widths, names].map(|list| if list.is_empty() { "none".into() } else { list.join(", ") });
            _ = writeln!(text, "group @{}\n  widths: {widths}\n  has: {names}", kernel.name);
            for &id in group.iter().flatten() {
                let function = &module.functions[id];
                let kind = match function.attributes.calling {
                    _ if function.kernel.is_some() => "kernel",
                    Calling::Subroutine => "  subroutine",
                    Calling::Indirect => "indirect function",
                    _ => "stack function",
                };
                let count = function.instruction_count() + function.layout.len();
                let plural = if count == 1 { "" } else { "s" };
                let leaf = if graph.callees[id].is_empty() { ", leaf" } else { "" };
                _ = writeln!(text, "  {kind} @{}: {count} instruction{plural}{leaf}", function.name);
            }
        }
        text
    }
}

bitflags::bitflags! {
    /// What a group has. The names are printed.
    #[derive(Clone, Copy)]
    struct Record: u8 {
        const STACK_CALLS = 1 << 0;
        /// A stack function makes a stack call.
        const NESTED_CALLS = 1 << 1;
        const SUBROUTINES = 1 << 2;
        const RECURSION = 1 << 3;
        const VARIABLE_LENGTH_ARRAYS = 1 << 4;
        const INDIRECT_CALLS = 1 << 5;
        /// It calls functions that are not in it.
        const INCOMPLETE_CALL_GRAPH = 1 << 6;
    }
}

impl Record {
    fn new(group: &Group, module: &Module, graph: &CallGraph) -> Self {
        let mut record = Self::empty();
        for (index, subgroup) in group.iter().enumerate() {
            let stack_call = if index == 0 { Self::STACK_CALLS } else { Self::STACK_CALLS | Self::NESTED_CALLS };
            for &id in subgroup {
                let function = &module.functions[id];
                if graph.in_cycle[id] {
                    record |= Self::RECURSION;
                }
                record.extend(function.instructions().map(|value| match function[value].op {
                    Op::Allocate { .. } => Self::VARIABLE_LENGTH_ARRAYS,
                    Op::Call(callee) => {
                        match (module.functions[callee].attributes.calling, module.functions[callee].layout.len()) {
                            (Calling::Prototype, _) => stack_call | Self::INDIRECT_CALLS | Self::INCOMPLETE_CALL_GRAPH,
                            (Calling::Indirect, _) | (_, 0) => stack_call | Self::INCOMPLETE_CALL_GRAPH,
                            (Calling::Subroutine, _) => Self::SUBROUTINES,
                            _ => stack_call,
                        }
                    }
                    _ => Self::empty(),
                }));
            }
        }
        record
    }
}
