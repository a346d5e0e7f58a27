//! Removes instructions, and makes them plainer. No edit here brings in an undefined value.

use rustc_hash::FxHashMap;
use xebec_ir::{Dominators, Flags, Function, Instruction, Module, Op, Position, Terminator, Type, Value};

use super::{Sites, definitions};

pub fn drop_positions(module: &mut Module, sites: &mut Sites) {
    for function in definitions(module).filter(|_| sites.take()) {
        function.values.values_mut().for_each(|instruction| instruction.position = Position::default());
        function.blocks.values_mut().for_each(|block| block.position = Position::default());
    }
}

/// Without its promises, less of the code can become undefined.
pub fn drop_flags(module: &mut Module, sites: &mut Sites) {
    for function in definitions(module) {
        for value in function.instructions().collect::<Vec<_>>() {
            if !function[value].flags.is_empty() && sites.take() {
                function[value].flags = Flags::empty();
            }
        }
    }
}

/// Removes stores, barriers and all else that has no result.
pub fn drop_effects(module: &mut Module, sites: &mut Sites) {
    for function in definitions(module) {
        for block in function.layout.clone() {
            let mut instructions = std::mem::take(&mut function[block].instructions);
            instructions.retain(|&value| function.ty(value) != Type::Void || !sites.take());
            function[block].instructions = instructions;
        }
    }
}

/// Only integers get other bits than 0.
pub fn replace_with_constants(module: &mut Module, sites: &mut Sites, bits: u64) {
    for function in definitions(module) {
        replace_each(function, |function, value| {
            let ty = function.ty(value);
            ((bits == 0 || ty.is_int()) && sites.take()).then(|| function.constant(ty, bits))
        });
    }
}

/// Puts an instruction's operand in its place, looking through conversions for one of the right type.
pub fn replace_with_operands(module: &mut Module, sites: &mut Sites, index: usize) {
    for function in definitions(module) {
        let is_above = is_above(function);
        replace_each(function, |function, value| {
            let mut operand = function.resolve(*function[value].operands.get(index)?);
            while function.ty(operand) != function.ty(value) && matches!(function[operand].op, Op::Cast(_)) {
                operand = function.resolve(function[operand].operands[0]);
            }
            (function.ty(operand) == function.ty(value) && is_above(operand, value) && sites.take()).then_some(operand)
        });
    }
}

/// Puts a phi's operand in its place, if that can be computed before the paths part. They can then go.
pub fn lift_phi_operands(module: &mut Module, sites: &mut Sites) {
    for function in definitions(module) {
        function.remove_unreachable_blocks();
        let (dominators, mut blocks) = (Dominators::new(function), function.defining_blocks());
        replace_each(function, |function, phi| {
            let above = dominators.parent(blocks[phi].filter(|_| function[phi].op.is_phi())?)?;
            let is_there = |&value: &Value| blocks[value].is_none_or(|block| dominators.dominates(block, above));
            let can_move = |value: &&Value| {
                let Instruction { op, operands, .. } = &function[**value];
                !is_there(value) && op.is_placed() && op.is_pure() && !op.is_phi() && operands.iter().all(is_there)
            };
            let operand = *function[phi].operands.iter().filter(can_move).find(|_| sites.take())?;
            function[blocks[operand].replace(above)?].instructions.retain(|&other| other != operand);
            function[above].instructions.push(operand);
            Some(operand)
        });
    }
}

/// Puts the first parameter or value of an instruction's type in its place. Unlike a constant, that is not folded.
pub fn replace_with_earliest(module: &mut Module, sites: &mut Sites) {
    for function in definitions(module) {
        let is_above = is_above(function);
        let mut earliest: FxHashMap<Type, Value> = FxHashMap::default();
        for index in (0..function.parameters.len()).rev() {
            earliest.insert(function.parameters[index].ty, function.parameter(index));
        }
        replace_each(function, |function, value| {
            let first = *earliest.entry(function.ty(value)).or_insert(value);
            (is_above(first, value) && sites.take()).then_some(first)
        });
    }
}

/// Changes one use of a value, and leaves the others.
pub fn zero_operands(module: &mut Module, sites: &mut Sites) {
    for function in definitions(module) {
        let mut change = |function: &mut Function, operand: Value| {
            let is_chosen = function.constant_bits(operand).is_none() && sites.take();
            if is_chosen { function.constant(function.ty(operand), 0) } else { operand }
        };
        for block in function.layout.clone() {
            for value in function[block].instructions.clone() {
                let operands = function[value].operands.clone();
                function[value].operands = operands.into_iter().map(|operand| change(function, operand)).collect();
            }
            if let Terminator::Return(Some(result)) = function[block].terminator {
                function[block].terminator = Terminator::Return(Some(change(function, result)));
            }
        }
    }
}

/// Replaces each instruction that has a result by what `substitute` gives for it.
fn replace_each(function: &mut Function, mut substitute: impl FnMut(&mut Function, Value) -> Option<Value>) {
    for value in function.instructions().filter(|&value| function.ty(value) != Type::Void).collect::<Vec<_>>() {
        if let Some(new) = substitute(function, value) {
            function.replace(value, new);
        }
    }
    function.resolve_aliases();
}

/// Tells whether one value is there wherever an instruction is. It also removes unreachable blocks.
fn is_above(function: &mut Function) -> impl Fn(Value, Value) -> bool + use<> {
    function.remove_unreachable_blocks();
    // This numbers the instructions of each block in order.
    function.compact();
    let (dominators, blocks) = (Dominators::new(function), function.defining_blocks());
    move |first, second| match (blocks.get(first).copied().flatten(), blocks[second]) {
        (Some(above), Some(below)) if above == below => first < second,
        (Some(above), Some(below)) => dominators.dominates(above, below),
        _ => true,
    }
}
