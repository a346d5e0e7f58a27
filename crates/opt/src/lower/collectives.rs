//! Writes out the sub-group and work-group functions, and provides the local variables that lowering itself needs.
//!
//! Passes on functions cannot add variables, so these are added to the module first. They take room only in the kernels
//! that come to use them.

use std::collections::BTreeMap;

use xebec_builtins::{exchange_bytes, expand_collective};
use xebec_ir::{AddressSpace, Contents, Function, Global, GlobalId, Instruction, Linkage, Module, Op, Rewrite};

use super::has;
use super::matrices::is_global_block;
use crate::pass::Pass;

/// What guards the 64-bit atomics on local memory.
const LOCK: &str = "xebec.lock";

pub const PASS: Pass = Pass {
    name: "expand-collectives",
    summary: "Writes out sub-group and work-group functions and asynchronous copies",
    run: |unit, optimizer| {
        if has(&unit.function, Contents::CONVERGENT, |instruction| matches!(instruction.op, Op::Collective(_))) {
            unit.function.rewrite(|builder, value| {
                if optimizer.shared.has_matrices && is_global_block(builder.function, &builder.function[value]) {
                    return Ok(Rewrite::Keep);
                }
                let size = exchange_bytes(&builder.function[value]);
                expand_collective(builder, value, size.and_then(|size| find(&optimizer.module, &exchange_name(size))))
            })?;
        }
        Ok(())
    },
};

fn exchange_name(size: u32) -> String {
    format!("xebec.exchange.{size}")
}

pub fn add_variables(module: &mut Module) {
    let mut needed = BTreeMap::new();
    for function in module.functions.values().filter(|it| it.may_have(Contents::CONVERGENT | Contents::ATOMIC)) {
        for instruction in function.instructions().map(|value| &function[value]) {
            needed.extend(exchange_bytes(instruction).map(|size| (exchange_name(size), size)));
            needed.extend(may_need_lock(function, instruction).then(|| (LOCK.to_owned(), 4)));
        }
    }
    for (name, size) in needed {
        if find(module, &name).is_none() {
            module.globals.push(Global {
                name,
                space: AddressSpace::Local,
                size: size.into(),
                align: size.min(8),
                constant: false,
                bytes: Vec::new(),
                relocations: Vec::new(),
                function_pointers: Vec::new(),
                linkage: Linkage::Internal,
            });
        }
    }
}

/// Whether this is a 64-bit atomic operation that may be on local memory.
pub fn may_need_lock(function: &Function, instruction: &Instruction) -> bool {
    let may_be_local =
        |&pointer| matches!(function.ty(pointer).address_space(), Some(AddressSpace::Local | AddressSpace::Generic));
    matches!(instruction.op, Op::Atomic(_))
        && instruction.address().iter().any(may_be_local)
        && function.accessed_type(instruction).bits() == 64
}

pub fn lock(module: &Module) -> Option<GlobalId> {
    find(module, LOCK)
}

fn find(module: &Module, name: &str) -> Option<GlobalId> {
    module.globals.iter().find(|(_, it)| it.space == AddressSpace::Local && it.name == name).map(|(id, _)| id)
}
