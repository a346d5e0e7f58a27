//! Compiles a stack function that several groups call once, and calls it through its address.
//!
//! Such a function cannot know which kernel it runs in, so it may not use local variables or a barrier. It has one
//! width, so callers that require different ones each get a variant.

use rustc_hash::FxHashMap;
use xebec_ir::{AddressSpace, Calling, Function, FunctionId, Module, Op, Parameter, Table, Type};

use super::Symbols;
use crate::Capabilities;
use crate::analysis::calls::{CallGraph, calls, reached};

/// The names of the library's own functions start with one of these.
const BUILTIN_PREFIXES: [&str; 3] = ["__builtin_", "__spirv_", "llvm."];

/// What all of several things are. IGC's cloning threshold is one group, so two are already too many.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Common<T> {
    Nothing,
    One(T),
    Several,
}

impl<T: Copy + PartialEq> Common<T> {
    fn with(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nothing, any) | (any, Self::Nothing) => any,
            _ if self == other => self,
            _ => Self::Several,
        }
    }
}

/// The groups that reach a function, by their kernels, and the width that those require. The indirect group has neither.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Reach {
    group: Common<Option<FunctionId>>,
    width: Common<Option<u32>>,
}

impl Reach {
    const NONE: Self = Self { group: Common::Nothing, width: Common::Nothing };

    fn with(self, other: Self) -> Self {
        Self { group: self.group.with(other.group), width: self.width.with(other.width) }
    }
}

/// Makes each stack function that is past the cloning threshold `Indirect`, where that is allowed.
pub fn share_stack_functions(module: &mut Module, capabilities: Capabilities) {
    if capabilities.fused_calls {
        return;
    }
    let graph = CallGraph::new(module);
    let callers = graph.callers();
    let is_tied = reached(&callers, module.functions.ids().filter(|&id| needs_its_kernel(module, id)));
    let mut reach = Table::filled(module.functions.len(), Reach::NONE);
    let mut shared = Vec::new();
    for &id in graph.order.iter().rev() {
        let function = &module.functions[id];
        let is_candidate = function.attributes.calling == Calling::Stack
            && !(graph.in_cycle[id] || is_tied[id] || function.layout.is_empty())
            && function.attributes.convention.is_none()
            && !BUILTIN_PREFIXES.iter().any(|prefix| function.name.starts_with(prefix));
        let mut own = reach[id];
        if let Some(kernel) = &function.kernel {
            own = Reach { group: Common::One(Some(id)), width: Common::One(kernel.required_sub_group_size) };
        } else if function.attributes.calling == Calling::Indirect {
            own = Reach { group: Common::One(None), width: Common::One(None) };
        } else if is_candidate
            && own.group == Common::Several
            && callers[id].iter().all(|&caller| reach[caller].width != Common::Several)
        {
            shared.push((id, own.width == Common::Several));
            own.group = Common::One(None);
        }
        reach[id] = own;
        // Only within a cycle does this go on past the direct callees, and each can change at most four times.
        let mut pending = vec![id];
        while let Some(caller) = pending.pop() {
            for &callee in &graph.callees[caller] {
                let joined = reach[callee].with(reach[caller]);
                if std::mem::replace(&mut reach[callee], joined) != joined && graph.in_cycle[callee] {
                    pending.extend(Some(callee).filter(|_| graph.in_cycle[caller]));
                }
            }
        }
    }
    let mut symbols = Symbols::new(module);
    // Callees first, so that a variant is copied with its calls already changed.
    for (id, needs_variants) in shared.into_iter().rev() {
        let prototype = prototype_of(&module.functions[id], &mut symbols);
        let prototype = module.functions.push(prototype);
        let mut variants = FxHashMap::default();
        let mut callers = callers[id].clone();
        callers.dedup();
        for caller in callers {
            let target = match reach[caller].width {
                Common::One(Some(width)) if needs_variants => *variants.entry(width).or_insert_with(|| {
                    let mut variant = module.functions[id].clone();
                    variant.name = symbols.fresh(format!("_ZGVxN{width}_{}", variant.name));
                    module.functions.push(variant)
                }),
                _ => id,
            };
            module.functions[target].attributes.calling = Calling::Indirect;
            let function = &mut module.functions[caller];
            let address = function.address_of(target);
            for (call, _) in calls(function).filter(|call| call.1 == id).collect::<Vec<_>>() {
                function[call].op = Op::Call(prototype);
                function.values.operands_mut(call).push(address);
            }
        }
    }
}

fn needs_its_kernel(module: &Module, id: FunctionId) -> bool {
    let function = &module.functions[id];
    let is_local = |op: Op| matches!(op, Op::Global(global) if module.globals[global].space == AddressSpace::Local);
    function.instructions().any(|value| function[value].op.is_barrier())
        || function.values.values().any(|instruction| is_local(instruction.op))
}

fn prototype_of(function: &Function, symbols: &mut Symbols) -> Function {
    let pointer = Parameter::new(Type::pointer(AddressSpace::Private));
    let parameters = function.parameters.iter().cloned().chain([pointer]).collect();
    let name = symbols.fresh(format!("{}.prototype", function.name));
    let mut prototype = Function::new(name, parameters, function.result);
    prototype.attributes.calling = Calling::Prototype;
    prototype
}
