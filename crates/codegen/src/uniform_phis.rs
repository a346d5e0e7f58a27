//! Takes uniforms out of SSA form: each phi becomes a copy at the end of each predecessor.
//!
//! A uniform phi is reached along one edge by all lanes that reach it, so a copy ahead of a branch does no harm when
//! the other edge is taken: the right copy comes later. The exception is a loop's phi whose old value is read after
//! the loop. Only a uniform branch can leave the loop then, and the copy is predicated on it.

use xebec_ir::{Id, Table};
use xebec_isa::Opcode;

use crate::guards::push_guarded_copy;
use crate::machine::{Block, Exit, Function, Instruction, Lanes, Op, Operand, Shape, Uniform};

/// `guards` says whether a copy must not happen in a block that runs with every lane off.
pub fn remove_uniform_phis(function: &mut Function, guards: bool) {
    let mut is_phi = Table::filled(function.uniforms.len(), false);
    let phis = function.blocks.values().flat_map(|block| &block.phis).filter_map(|phi| phi.result.uniform());
    if phis.inspect(|&phi| is_phi[phi] = true).count() == 0 {
        return;
    }
    let last_reader = last_readers(function);
    for block in function.blocks.ids() {
        let exit = function.blocks[block].exit;
        // The back edge, if there is one, is the first; its copies overwrite what the other edge may read.
        for &target in exit.successors().iter().rev() {
            // A loop that has only one way in cannot be entered wrongly.
            let data = &function.blocks[target];
            let is_join = data.latch.is_none() || target > block && data.predecessors.len() > 2;
            if guards && function.blocks[block].is_conditional && is_join {
                let copies: Vec<_> =
                    function.phi_copies(block, target).filter(|copy| copy.0.uniform().is_some()).collect();
                copies
                    .into_iter()
                    .for_each(|(phi, source)| push_guarded_copy(&mut function.blocks[block], phi, source));
            } else {
                copy_along_edge(function, block, target, &is_phi, &last_reader);
            }
        }
    }
    function.blocks.values_mut().for_each(|block| block.phis.retain(|phi| phi.result.uniform().is_none()));
}

fn copy_along_edge(
    function: &mut Function,
    from: Block,
    to: Block,
    is_phi: &Table<Uniform, bool>,
    last_reader: &Table<Uniform, Block>,
) {
    let mut copies: Vec<(Operand, Operand)> = function.phi_copies(from, to).collect();
    copies.retain(|&(phi, source)| phi.uniform().is_some() && phi != source);
    let (exit, position, is_back_edge) = (function.blocks[from].exit, function.blocks[from].position, to <= from);
    let copy = |result, source| Instruction::new(Op::Alu(Opcode::Mov), Lanes::One, &[result], &[source], position);
    let is_phi = |operand: Operand| operand.uniform().is_some_and(|uniform| is_phi.get(uniform) == Some(&true));
    let is_read_later = |operand: Operand| operand.uniform().and_then(|uniform| last_reader.get(uniform)) > Some(&from);

    // The copies happen at once, so a phi that feeds another is saved first.
    for (_, source) in copies.iter_mut().filter(|copy| is_back_edge && is_phi(copy.1)) {
        let saved = function.new_uniform(Shape::Dword);
        function.blocks[from].append(copy(saved, std::mem::replace(source, saved)));
    }
    for (index, &(phi, source)) in copies.iter().enumerate() {
        let mut instruction = copy(phi, source);
        if let Exit::Branch { test, uniform: true, .. } = exit
            && is_back_edge
            && is_read_later(phi)
        {
            instruction.predicate_on(test);
        } else if (is_back_edge || exit == Exit::Jump(to))
            && source.uniform().is_some_and(|uniform| function.uniforms[uniform] == Shape::Dword)
            && !is_phi(source)
            && !is_read_later(source)
            && copies[index + 1..].iter().all(|other| other.1.place != source.place)
            && compute_in_place(&mut function.blocks[from].instructions, phi, source)
        {
            continue;
        }
        function.blocks[from].append(instruction);
    }
}

/// The last block that reads each uniform. A phi reads at the end of its predecessor.
fn last_readers(function: &Function) -> Table<Uniform, Block> {
    let mut last = Table::filled(function.uniforms.len(), Block::new(0));
    for (block, data) in function.blocks.iter() {
        let on_edges = data.exit.successors().iter().flat_map(|&to| function.phi_copies(block, to)).map(|copy| copy.1);
        let sources = data.instructions.iter().flat_map(Instruction::sources).copied().chain(on_edges);
        sources.filter_map(Operand::uniform).for_each(|uniform| last[uniform] = block);
    }
    last
}

/// How far back from a block's end the next value of a phi is looked for.
const REACH: usize = 256;

/// Has the instruction that computes `source` write `phi` instead, if the phi's old value is dead by then.
fn compute_in_place(code: &mut [Instruction], phi: Operand, source: Operand) -> bool {
    let writes_source =
        |instruction: &Instruction| instruction.results().iter().any(|result| result.place == source.place);
    let Some(back) = code.iter().rev().take(REACH).position(writes_source) else { return false };
    let at = code.len() - 1 - back;
    let touches_phi = |instruction: &Instruction| instruction.operands.iter().any(|operand| operand.place == phi.place);
    if !code[at].is_plain_arithmetic() || code[at + 1..].iter().any(touches_phi) {
        return false;
    }
    let places =
        code[at..].iter_mut().flat_map(|instruction| &mut instruction.operands).map(|operand| &mut operand.place);
    places.filter(|place| **place == source.place).for_each(|place| *place = phi.place);
    true
}
