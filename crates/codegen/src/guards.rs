//! Keeps a block that runs with every lane off from changing a uniform that lanes still need (workaround 1808850743).
//!
//! A fused EU follows its partner into blocks that it has no use for, and there it still runs what ignores the mask.
//! IGC predicates all such instructions. Most need no guard here: a uniform is written once, its place is its own along
//! the order of the blocks, and whoever reads it has been through its block. That leaves two kinds of write.
//!
//! - A loop may run on after its last lane has left. So what is read after the loop is read from a guarded copy.
//! - A phi gets a copy in each block that leads forward to it, and only one of those has lanes.
//!
//! Both stand at the end of a block, where a flag is free. Selection guards what writes memory or a shared frame.

use rustc_hash::FxHashMap;
use xebec_ir::Table;
use xebec_isa::{Opcode, Type};

use crate::machine::{
    Block, BlockData, Exit, Flag, Function, Instruction, Lanes, Op, Operand, Predicate, Shape, Uniform,
};

/// Ends a block with a copy that happens only if a lane is on.
pub fn push_guarded_copy(block: &mut BlockData, result: Operand, source: Operand) {
    let flag = if let Exit::Branch { test, .. } = block.exit { test.flag.next() } else { Flag(0) };
    let is_guard = |last: &Instruction| last.op == Op::ActiveLanes && last.flag == flag;
    if !block.instructions.iter().rfind(|each| !each.is(Opcode::Mov)).is_some_and(is_guard) {
        let active = Instruction::bare(Op::ActiveLanes, Lanes::Active, block.position);
        block.append(Instruction { flag, ..active });
    }
    let copy = Instruction::new(Op::Alu(Opcode::Mov), Lanes::One, &[result], &[source], block.position);
    block.append(Instruction { flag, predicate: Predicate::IfAny, ..copy });
}

/// Gives each dword that outlives its loop a guarded copy. The uniforms are still in SSA form.
pub fn guard_loop_results(function: &mut Function) {
    let origins = origins(function);
    let mut blocks = std::mem::take(&mut function.blocks);
    let (mut copies, mut order) = (FxHashMap::default(), Vec::new());
    let mut redirect = |operand: &mut Operand, reader: Block| {
        let Some((origin, latch)) = operand.uniform().and_then(|uniform| origins[uniform]) else { return };
        if reader > latch {
            let dword = Operand::at(operand.place).part(operand.offset & !3, Type::UD);
            let copy: &Operand = copies.entry((dword.uniform(), dword.offset)).or_insert_with(|| {
                let copy = function.new_uniform(Shape::Dword);
                order.push((origin, copy, dword));
                copy
            });
            (operand.place, operand.offset) = (copy.place, operand.offset & 3);
        }
    };
    for block in blocks.ids() {
        let data = &mut blocks[block];
        for phi in &mut data.phis {
            for (source, &from) in phi.sources.iter_mut().zip(&data.predecessors) {
                source.iter_mut().for_each(|source| redirect(source, from));
            }
        }
        let sources = data.instructions.iter_mut().flat_map(|instruction| instruction.operands_mut().1);
        sources.for_each(|source| redirect(source, block));
    }
    order.into_iter().for_each(|(origin, copy, dword)| push_guarded_copy(&mut blocks[origin], copy, dword));
    function.blocks = blocks;
}

/// For each uniform that is written in a loop: its block, and the last block of the innermost loop.
fn origins(function: &Function) -> Table<Uniform, Option<(Block, Block)>> {
    let mut origins = Table::filled(function.uniforms.len(), None);
    let mut latches: Vec<Block> = Vec::new();
    for (block, data) in function.blocks.iter() {
        while latches.pop_if(|latch| *latch < block).is_some() {}
        latches.extend(data.latch);
        let Some(&latch) = latches.last() else { continue };
        let results = data.instructions.iter().flat_map(Instruction::results);
        for uniform in results.chain(data.phis.iter().map(|phi| &phi.result)).filter_map(|result| result.uniform()) {
            origins[uniform] = Some((block, latch));
        }
    }
    origins
}
