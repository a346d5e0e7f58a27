//! What passes that copy blocks need to keep SSA form.
//!
//! A value that is used outside the blocks to be copied goes through a private variable meanwhile. Each copy then
//! stores its own, and [`promote`](super::promote) afterwards builds the phis.

use rustc_hash::FxHashMap;
use xebec_ir::{Access, AddressSpace, Block, Builder, Function, Instruction, Op, Table, Terminator, Type, Value};

/// Whether [`isolate`] can hold each of the block's values in a variable that is sure to be promoted again.
pub fn can_isolate(function: &Function, block: Block) -> bool {
    function[block].instructions.iter().all(|&value| !matches!(function.ty(value), Type::Aggregate(_)))
}

/// Leaves no value of a region with a use outside it, but by a phi on an edge that leaves it. `regions` names each
/// block's region, if it has one, by one of its blocks.
pub fn isolate(function: &mut Function, regions: &Table<Block, Option<Block>>) {
    let homes = function.defining_blocks();
    let escapes = |value: Value, user: Block| {
        let region = homes.get(value).copied().flatten().and_then(|home| regions[home]);
        region.is_some() && region != regions[user]
    };
    let mut variables: Table<Value, Option<Value>> = Table::filled(function.values.len(), None);
    let mut allocas = Vec::new();
    let mut reload = |builder: &mut Builder, value: Value| {
        let ty = builder.ty(value);
        let variable = *variables[value].get_or_insert_with(|| {
            let op = Op::Alloca { size: 8 * ty.lanes() as u32, align: 8 };
            allocas.push(builder.function.values.push(Instruction::new(op, Type::pointer(AddressSpace::Private), &[])));
            allocas[allocas.len() - 1]
        });
        builder.load(ty, variable, Access::aligned(8))
    };
    for block in function.layout.clone() {
        let old = std::mem::take(&mut function[block].instructions);
        let mut builder = Builder::new(function, block);
        for value in old {
            for index in 0..builder.function[value].operands.len() {
                let operand = builder.function[value].operands[index];
                if !builder.function[value].op.is_phi() && escapes(operand, block) {
                    builder.function.values.operands_mut(value)[index] = reload(&mut builder, operand);
                }
            }
            builder.function[block].instructions.push(value);
        }
        if let Some(operand) = builder.function[block].terminator.operand().filter(|&operand| escapes(operand, block)) {
            let loaded = reload(&mut builder, operand);
            builder.function[block].terminator.operand_mut().into_iter().for_each(|operand| *operand = loaded);
        }
    }
    for block in function.layout.clone() {
        for phi in function.phis(block).collect::<Vec<_>>() {
            for index in 0..function[phi].operands.len() {
                let (operand, from) = (function[phi].operands[index], function[block].predecessors[index]);
                if escapes(operand, from) {
                    function.values.operands_mut(phi)[index] = reload(&mut Builder::new(function, from), operand);
                }
            }
        }
    }
    // No load of a variable is in its value's own block, so the store can wait until the end.
    for (value, variable) in variables.iter() {
        if let (Some(variable), Some(home)) = (*variable, homes[value]) {
            Builder::new(function, home).store(value, variable, Access::aligned(8));
        }
    }
    let entry = function.entry();
    function[entry].instructions.splice(..0, allocas);
}

/// Gives the edge from `from` a copy of its own of the isolated block `to`, which does not branch to itself. The copy
/// goes on to `target` if there is one, and otherwise ends as `to` does.
pub fn duplicate_on_edge(function: &mut Function, from: Block, to: Block, target: Option<Block>) {
    let edge = function.predecessor_index(from, to);
    let copy = function.split_edge(from, to);
    let mut copies: FxHashMap<Value, Value> =
        function.phis(to).map(|phi| (phi, function[phi].operands[edge])).collect();
    for index in copies.len()..function[to].instructions.len() {
        let value = function[to].instructions[index];
        let mut instruction = function[value].clone();
        instruction.operands.iter_mut().for_each(|operand| *operand = *copies.get(operand).unwrap_or(operand));
        let new = function.values.push(instruction);
        function[copy].instructions.push(new);
        copies.insert(value, new);
    }
    let copy_of = |value: Value| copies.get(&value).copied().unwrap_or(value);
    let mut terminator = target.map_or_else(|| function[to].terminator.clone(), Terminator::Jump);
    terminator.operand_mut().into_iter().for_each(|operand| *operand = copy_of(*operand));
    function.set_terminator(copy, terminator);
    function[copy].position = function[to].position;
    for next in function.successors(copy) {
        let edge = function.predecessor_index(to, next);
        for phi in function.phis(next).collect::<Vec<_>>() {
            let operand = copy_of(function[phi].operands[edge]);
            function.values.operands_mut(phi).push(operand);
        }
    }
}
