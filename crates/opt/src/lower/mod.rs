//! Passes that each remove one thing that the code generator lacks. Together they give a
//! [`LoweredKernel`](crate::LoweredKernel). Each returns at once when there is nothing for it.

pub mod accesses;
pub mod address_spaces;
pub mod addresses;
pub mod alignment;
pub mod atomics;
pub mod bits;
pub mod block_copies;
pub mod buffers;
pub mod builtins;
pub mod calls;
pub mod check;
pub mod close_loops;
pub mod collectives;
mod edges;
pub mod frames;
pub mod given;
pub mod images;
mod indices;
pub mod layout;
mod local_atomics;
pub mod localize_vectors;
pub mod matrices;
pub mod merge_accesses;
mod narrowing;
pub mod odd_integers;
mod offsets;
pub mod origins;
pub mod parameters;
mod parts;
pub mod pointer_bits;
pub mod printf;
pub mod private_constants;
pub mod reducible;
pub mod scalarize;
pub mod segments;
pub mod shared_locals;
pub mod stack;
pub mod switches;
pub mod tables;
pub mod trim_loads;
pub mod wide_integers;

use xebec_ir::{Builder, Contents, Function, GlobalId, Instruction, Op, Position, Table, Value};

/// Whether any instruction is so. None can be, unless the function has a value of one of the `kinds`.
pub fn has(function: &Function, kinds: Contents, is_so: impl Fn(&Instruction) -> bool) -> bool {
    function.may_have(kinds) && function.instructions().any(|value| is_so(&function[value]))
}

/// Whether the function has an `Alloca`.
pub fn has_variables(function: &Function) -> bool {
    let is_variable = |&value: &Value| matches!(function[value].op, Op::Alloca { .. });
    function.may_have(Contents::ALLOCA) && function[function.entry()].instructions.iter().any(is_variable)
}

/// Builds instructions at the start of the entry block, on the function's first line.
pub fn at_entry<T>(function: &mut Function, build: impl FnOnce(&mut Builder) -> T) -> T {
    let entry = function.entry();
    let mut positions = function[entry].instructions.iter().map(|&value| function[value].position);
    let position = positions.find(|&position| position != Position::default());
    let position = position.unwrap_or(function[entry].position);
    let mut rest = std::mem::take(&mut function[entry].instructions);
    let result = build(&mut Builder { function, block: entry, position });
    function[entry].instructions.append(&mut rest);
    result
}

/// Gives the users of each pair's first value the second. The first may be one that stands in no block.
pub fn substitute(function: &mut Function, pairs: &[(Value, Value)]) {
    if pairs.is_empty() {
        return;
    }
    let mut new: Table<Value, Value> = function.values.ids().collect();
    pairs.iter().for_each(|&(old, replacement)| new[old] = replacement);
    for &block in &function.layout {
        let data = &mut function.blocks[block];
        for &value in &data.instructions {
            function.values.operands_mut(value).iter_mut().for_each(|operand| *operand = new[*operand]);
        }
        if let Some(operand) = data.terminator.operand_mut() {
            *operand = new[*operand];
        }
    }
}

/// The variables of the module that instructions and returns use, each once, in the order of their first uses.
pub fn used_globals(function: &Function) -> Vec<(Value, GlobalId)> {
    if !function.may_have(Contents::GLOBAL) {
        return Vec::new();
    }
    let mut seen = rustc_hash::FxHashSet::default();
    let operands = function.instructions().flat_map(|value| &function[value].operands).copied();
    let operands = operands.chain(function.layout.iter().filter_map(|&block| function[block].terminator.operand()));
    let global = |operand: Value| match function[operand].op {
        Op::Global(id) if seen.insert(operand) => Some((operand, id)),
        _ => None,
    };
    operands.filter_map(global).collect()
}
