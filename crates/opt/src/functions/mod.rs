//! The work on a module's functions as a whole: which are inlined, which stay, and how those are called.
//!
//! [`stage`] orders it. No step recurses on the depth of the call graph.

pub mod by_value;
mod cloning;
mod conventions;
mod double_routines;
mod entries;
pub mod groups;
pub mod liveness;
mod non_null;
mod prune;
mod sharing;
pub mod stage;

use rustc_hash::FxHashSet;
use xebec_ir::{Function, FunctionId, Module, Op};

/// Makes everything in a function that names another name what `map` gives for it.
fn retarget(function: &mut Function, map: impl Fn(FunctionId) -> FunctionId) {
    let mut has_address = false;
    for instruction in function.values.values_mut() {
        has_address |= matches!(instruction.op, Op::Function(_));
        if let Op::Call(id) | Op::Function(id) | Op::FunctionAddress { function: id, .. } = &mut instruction.op {
            *id = map(*id);
        }
    }
    // The function finds its constants by their opcodes, and this rebuilds that index.
    if has_address {
        function.compact();
    }
}

/// The same for the pointers in the initial values of variables.
fn retarget_variables(module: &mut Module, map: impl Fn(FunctionId) -> FunctionId) {
    let pointers = module.globals.values_mut().flat_map(|global| &mut global.function_pointers);
    pointers.for_each(|pointer| pointer.target = map(pointer.target));
}

/// The symbols that a module has, for naming new functions.
struct Symbols(FxHashSet<String>);

impl Symbols {
    fn new(module: &Module) -> Self {
        let functions = module.functions.values().map(|function| function.name.clone());
        Self(functions.chain(module.globals.values().map(|global| global.name.clone())).collect())
    }

    /// Takes this name, with a number behind it if it is taken.
    fn fresh(&mut self, wanted: String) -> String {
        let mut name = wanted.clone();
        let mut number = 0;
        while !self.0.insert(name.clone()) {
            number += 1;
            name = format!("{wanted}.{number}");
        }
        name
    }
}
