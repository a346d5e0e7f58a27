//! Removes what an edit has left unused. It shares nothing with the optimiser, which may be what is at fault.

use xebec_ir::link::Symbol;
use xebec_ir::{Calling, Function, FunctionId, GlobalId, Id, Linkage, Module, Op, Table, Value};

pub fn remove_unused(module: &mut Module) {
    module.functions.values_mut().for_each(remove_unused_instructions);
    remove_unused_symbols(module);
}

/// Whether a function is of use without a caller.
pub fn is_root(function: &Function) -> bool {
    let is_exported = function.attributes.linkage != Linkage::Internal && !function.layout.is_empty();
    function.kernel.is_some() || is_exported || function.attributes.calling == Calling::Indirect
}

fn remove_unused_instructions(function: &mut Function) {
    let read = function.layout.iter().filter_map(|&block| function[block].terminator.operand());
    let mut pending: Vec<Value> =
        function.instructions().filter(|&value| function[value].has_effects()).chain(read).collect();
    let mut is_used = Table::filled(function.values.len(), false);
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut is_used[value], true) {
            pending.extend(&function[value].operands);
        }
    }
    for block in function.layout.clone() {
        function[block].instructions.retain(|&value| is_used[value]);
    }
}

pub fn remove_unused_symbols(module: &mut Module) {
    // After this, a function's table has only the values that it uses.
    module.functions.values_mut().for_each(Function::compact);
    let (functions, globals) = used_symbols(module);
    let functions = keep(&mut module.functions, &functions);
    let globals = keep(&mut module.globals, &globals);
    for function in module.functions.values_mut() {
        for instruction in function.values.values_mut() {
            match &mut instruction.op {
                Op::Call(id) | Op::Function(id) | Op::FunctionAddress { function: id, .. } => *id = functions[*id],
                Op::Global(id) => *id = globals[*id],
                _ => {}
            }
        }
        // This rebuilds the table by which equal addresses are one value.
        function.compact();
    }
    for global in module.globals.values_mut() {
        global.relocations.iter_mut().for_each(|pointer| pointer.target = globals[pointer.target]);
        global.function_pointers.iter_mut().for_each(|pointer| pointer.target = functions[pointer.target]);
    }
}

fn used_symbols(module: &Module) -> (Table<FunctionId, bool>, Table<GlobalId, bool>) {
    let roots = module.functions.iter().filter(|(_, function)| is_root(function)).map(|(id, _)| Symbol::Function(id));
    let exported =
        module.globals.iter().filter(|(_, global)| matches!(global.linkage, Linkage::External | Linkage::Once));
    let mut pending: Vec<Symbol> = roots.chain(exported.map(|(id, _)| Symbol::Variable(id))).collect();
    let mut functions = Table::filled(module.functions.len(), false);
    let mut globals = Table::filled(module.globals.len(), false);
    while let Some(symbol) = pending.pop() {
        match symbol {
            Symbol::Function(id) if !std::mem::replace(&mut functions[id], true) => {
                pending.extend(module.functions[id].values.values().filter_map(|instruction| named(instruction.op)));
            }
            Symbol::Variable(id) if !std::mem::replace(&mut globals[id], true) => {
                let global = &module.globals[id];
                pending.extend(global.relocations.iter().map(|pointer| Symbol::Variable(pointer.target)));
                pending.extend(global.function_pointers.iter().map(|pointer| Symbol::Function(pointer.target)));
            }
            _ => {}
        }
    }
    (functions, globals)
}

fn named(op: Op) -> Option<Symbol> {
    match op {
        Op::Call(id) | Op::Function(id) | Op::FunctionAddress { function: id, .. } => Some(Symbol::Function(id)),
        Op::Global(id) => Some(Symbol::Variable(id)),
        _ => None,
    }
}

/// Gives the new id of each entry that is kept.
fn keep<K: Id, V: Clone>(table: &mut Table<K, V>, is_kept: &Table<K, bool>) -> Table<K, K> {
    let (old, mut ids) = (std::mem::take(table), Table::default());
    for (id, entry) in old.iter() {
        ids.push(if is_kept[id] { table.push(entry.clone()) } else { id });
    }
    ids
}
