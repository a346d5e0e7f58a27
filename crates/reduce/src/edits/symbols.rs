//! Removes functions and variables, and parts of their declarations.

use xebec_ir::{Calling, FunctionId, Linkage, Module, Op, Rewrite, Terminator, Type};

use super::{Sites, definitions};
use crate::sweep::{is_root, remove_unused_symbols};

/// Makes kernels and exports internal, so that they go unless something uses them.
pub fn drop_exports(module: &mut Module, sites: &mut Sites) {
    for function in definitions(module).filter(|function| is_root(function) && sites.take()) {
        function.kernel = None;
        (function.attributes.linkage, function.attributes.calling) = (Linkage::Internal, Calling::Unspecified);
    }
    let exported =
        module.globals.values_mut().filter(|global| matches!(global.linkage, Linkage::External | Linkage::Once));
    exported.filter(|_| sites.take()).for_each(|global| global.linkage = Linkage::Internal);
    remove_unused_symbols(module);
}

/// A parameter that is used becomes zero.
pub fn drop_parameters(module: &mut Module, sites: &mut Sites) {
    for id in defined(module) {
        for index in (0..module.functions[id].parameters.len()).rev().filter(|_| sites.take()) {
            let function = &mut module.functions[id];
            function.parameters.remove(index);
            for instruction in function.values.values_mut() {
                instruction.op = match instruction.op {
                    Op::Parameter(other) if other as usize == index => Op::Constant(0),
                    Op::Parameter(other) if other as usize > index => Op::Parameter(other - 1),
                    op => op,
                };
            }
            function.compact();
            for caller in definitions(module) {
                for call in caller.instructions().filter(|&value| caller[value].op == Op::Call(id)).collect::<Vec<_>>()
                {
                    caller[call].operands.remove(index);
                }
            }
        }
    }
}

/// The callers get zero.
pub fn drop_results(module: &mut Module, sites: &mut Sites) {
    for id in defined(module) {
        let function = &mut module.functions[id];
        if function.result == Type::Void || !sites.take() {
            continue;
        }
        let ty = std::mem::replace(&mut function.result, Type::Void);
        for block in function.blocks.values_mut() {
            if let Terminator::Return(result) = &mut block.terminator {
                *result = None;
            }
        }
        for caller in definitions(module) {
            caller.rewrite_all(|builder, value| {
                if builder.function[value].op != Op::Call(id) || builder.ty(value) == Type::Void {
                    return Rewrite::Keep;
                }
                let arguments = builder.function[value].operands.clone();
                builder.push(Op::Call(id), Type::Void, &arguments);
                Rewrite::Replace(builder.constant(ty, 0))
            });
        }
    }
}

pub fn drop_initial_values(module: &mut Module, sites: &mut Sites) {
    for global in module.globals.values_mut() {
        global.relocations.retain(|_| !sites.take());
        global.function_pointers.retain(|_| !sites.take());
        if !global.bytes.is_empty() && sites.take() {
            global.bytes.clear();
        }
    }
}

fn defined(module: &Module) -> Vec<FunctionId> {
    module.functions.ids().filter(|&id| !module.functions[id].layout.is_empty()).collect()
}
