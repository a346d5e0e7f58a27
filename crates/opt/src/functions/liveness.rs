//! Finds the functions that can run, and removes the others.

use xebec_ir::{Calling, Function, FunctionId, Linkage, Module, Position, Refusal, Table};

use super::{retarget, retarget_variables};
use crate::analysis::calls::{addresses, calls};
use crate::lower::segments::with_pointees;
use crate::lower::used_globals;

/// What the module is on its way to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// A binary: nothing else will call its functions by name.
    Binary,
    /// Another module, which may yet be linked with others.
    Module,
}

/// How the functions of a module are used.
pub struct Liveness {
    /// Whether a kernel, a variable's initial value or the outside world leads to each function.
    pub is_alive: Table<FunctionId, bool>,
    /// Whether a call through a pointer may reach it.
    pub has_address: Table<FunctionId, bool>,
}

impl Liveness {
    pub fn new(module: &Module, goal: Goal) -> Self {
        let mut is_alive = Table::filled(module.functions.len(), false);
        let mut has_address: Table<FunctionId, bool> = (module.functions.values())
            .map(|function| function.attributes.calling == Calling::Indirect && !function.layout.is_empty())
            .collect();
        module.functions_in_data().for_each(|id| has_address[id] = true);
        let is_root = |&id: &FunctionId| has_address[id] || is_entered_by_name(&module.functions[id], goal);
        let mut pending: Vec<FunctionId> = module.functions.ids().filter(is_root).collect();
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut is_alive[id], true) {
                let function = &module.functions[id];
                let taken = addresses(function);
                taken.iter().for_each(|&target| has_address[target] = true);
                pending.extend(calls(function).map(|call| call.1).chain(taken));
            }
        }
        Self { is_alive, has_address }
    }
}

/// Whether the host or another module may call a function by its name.
pub fn is_entered_by_name(function: &Function, goal: Goal) -> bool {
    let is_exported = function.attributes.linkage == Linkage::External && !function.layout.is_empty();
    function.kernel.is_some() || goal == Goal::Module && is_exported
}

/// Leaves only the declaration of each dead function, so that no id changes.
pub fn drop_dead_bodies(module: &mut Module, goal: Goal) -> Liveness {
    let liveness = Liveness::new(module, goal);
    for id in module.functions.ids().filter(|&id| !liveness.is_alive[id]) {
        module.functions[id] = module.functions[id].declaration();
        // A convention has a meaning only beside its kind of call.
        let attributes = &mut module.functions[id].attributes;
        (attributes.calling, attributes.convention) = (Calling::Unspecified, None);
    }
    liveness
}

/// Removes dead functions, and numbers the others afresh.
pub fn remove_dead_functions(module: &mut Module, goal: Goal) {
    let is_alive = Liveness::new(module, goal).is_alive;
    let mut new_ids = Table::<FunctionId, Option<FunctionId>>::default();
    for (function, is_alive) in std::mem::take(&mut module.functions).into_iter().zip(is_alive) {
        new_ids.push(is_alive.then(|| module.functions.push(function)));
    }
    let new_id = |id: FunctionId| new_ids[id].expect("what live code names is alive");
    for function in module.functions.values_mut() {
        // Garbage may name a dead function.
        function.compact();
        retarget(function, |id| new_ids[id].unwrap_or(id));
    }
    retarget_variables(module, new_id);
}

/// Refuses the first use of a function or a variable that is only declared.
pub fn refuse_undefined(module: &Module) -> Result<(), Refusal> {
    let is_undefined = |id: &FunctionId| {
        let function = &module.functions[*id];
        function.layout.is_empty() && function.attributes.calling != Calling::Prototype
    };
    for function in module.functions.values() {
        if let Some((call, id)) = calls(function).find(|(_, id)| is_undefined(id)) {
            let reason = format!("`{}` is called but not defined", module.functions[id].name);
            return Err(Refusal::new(function, function[call].position, reason));
        }
        if let Some(id) = addresses(function).into_iter().find(is_undefined) {
            let reason = format!("the address of `{}` is taken, but it is not defined", module.functions[id].name);
            return Err(Refusal::new(function, Position::default(), reason));
        }
    }
    refuse_imported_variables(module)?;
    for global in module.globals.values() {
        if let Some(id) = global.function_pointers.iter().map(|pointer| pointer.target).find(is_undefined) {
            let reason = format!("the variable `{}` holds its address, but it is not defined", global.name);
            return Err(Refusal::new(&module.functions[id], Position::default(), reason));
        }
    }
    Ok(())
}

fn refuse_imported_variables(module: &Module) -> Result<(), Refusal> {
    let imported: Vec<_> = module.globals.iter().filter(|(_, global)| global.linkage == Linkage::Imported).collect();
    for function in module.functions.values().filter(|_| !imported.is_empty()) {
        let reached = with_pointees(module, used_globals(function).into_iter().map(|(_, id)| id));
        if let Some((_, global)) = imported.iter().find(|&&(id, _)| reached[id]) {
            let reason = format!("the variable `{}` is used but not defined", global.name);
            return Err(Refusal::new(function, Position::default(), reason));
        }
    }
    Ok(())
}
