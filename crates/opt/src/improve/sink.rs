//! Moves a computation down to the branch that needs it, so that the other branches neither run it nor hold its result.
//!
//! It never enters or leaves a loop, and moves only if at most one operand's life grows in exchange for its own.

use xebec_ir::{Block, Function, Op, Table, Value};

use crate::analysis::nests::common_dominator;
use crate::analysis::remat_chains::is_copy;
use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "sink",
    summary: "Moves computations into the branches that use them",
    run: |unit, _| {
        sink(&mut unit.function);
        Ok(())
    },
};

fn sink(function: &mut Function) {
    if function.layout.len() == 1 {
        return;
    }
    function.remove_unreachable_blocks();
    let (dominators, loops) = function.control_flow();
    // The nearest block that dominates each value's uses. Users come first, so they count where they end up.
    let mut needed: Table<Value, Option<Block>> = Table::filled(function.values.len(), None);
    let note = |needed: &mut Table<Value, Option<Block>>, function: &Function, value: Value, block: Block| {
        if function[value].op.is_placed() {
            needed[value] = Some(needed[value].map_or(block, |other| common_dominator(&dominators, other, block)));
        }
    };
    for &block in &function.layout {
        for phi in function.phis(block) {
            let edges = function[phi].operands.iter().zip(&function[block].predecessors);
            edges.for_each(|(&operand, &from)| note(&mut needed, function, operand, from));
        }
    }
    let mut arrivals: Table<Block, Vec<Value>> = Table::filled(function.blocks.len(), Vec::new());
    for &block in dominators.reverse_postorder().iter().rev() {
        function[block].terminator.operand().into_iter().for_each(|value| note(&mut needed, function, value, block));
        let mut instructions = std::mem::take(&mut function[block].instructions);
        instructions.reverse();
        instructions.retain(|&value| {
            let instruction = &function[value];
            // Constants and the kernel's inputs are there in any case.
            let lengthened = |&&operand: &&Value| !function[operand].operands.is_empty();
            // An element stays with its load, whose whole result it would otherwise keep alive.
            let target = needed[value].filter(|&target| {
                target != block
                    && instruction.op.is_pure()
                    && !is_copy(instruction)
                    && instruction.op != Op::ExtractElement
                    && loops.innermost(target) == loops.innermost(block)
                    && instruction.operands.iter().filter(lengthened).count() <= 1
            });
            if instruction.op != Op::Phi {
                instruction
                    .operands
                    .iter()
                    .for_each(|&operand| note(&mut needed, function, operand, target.unwrap_or(block)));
            }
            target.map(|target| arrivals[target].push(value)).is_none()
        });
        instructions.reverse();
        function[block].instructions = instructions;
    }
    for &block in dominators.reverse_postorder() {
        let start = function.phis(block).count();
        function[block].instructions.splice(start..start, arrivals[block].iter().rev().copied());
    }
}
