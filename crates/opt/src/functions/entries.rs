//! A kernel that is also called stays a kernel, and its calls go to a copy that is not one.

use xebec_ir::{Calling, FunctionId, Linkage, Module, Table};

use super::{Symbols, retarget, retarget_variables};
use crate::analysis::calls::{addresses, calls};

/// Copies each kernel that is called or whose address is taken. Gives what now stands for each function, if any changed.
pub fn copy_called_kernels(module: &mut Module) -> Option<Table<FunctionId, FunctionId>> {
    let in_code =
        module.functions.values().flat_map(|function| calls(function).map(|call| call.1).chain(addresses(function)));
    let called: Vec<FunctionId> =
        in_code.chain(module.functions_in_data()).filter(|&id| module.functions[id].kernel.is_some()).collect();
    if called.is_empty() {
        return None;
    }
    let mut symbols = Symbols::new(module);
    let mut targets: Table<FunctionId, FunctionId> = module.functions.ids().collect();
    for kernel in called {
        if targets[kernel] == kernel {
            let mut copy = module.functions[kernel].clone();
            module.functions[kernel].attributes.calling = Calling::Unspecified;
            (copy.name, copy.kernel) = (symbols.fresh(format!("{}.called", copy.name)), None);
            copy.attributes.linkage = Linkage::Internal;
            targets[kernel] = module.functions.push(copy);
        }
    }
    module.functions.values_mut().for_each(|function| retarget(function, |id| targets[id]));
    retarget_variables(module, |id| targets[id]);
    Some(targets)
}
