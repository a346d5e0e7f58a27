//! Checks the result of register assignment, knowing nothing of how it was reached: no liveness, no intervals.
//!
//! It follows which virtual register each slot, dword and piece of scratch memory holds, and confirms every read. For
//! varyings that is a dataflow along the lanes' paths; for uniforms, a walk in the order that the hardware takes.

use std::collections::BTreeMap;

use xebec_ir::{Id, Table};

use super::Assignment;
use crate::machine::{Block, Function, Instruction, Op, Operand, Place, Shape, Uniform, Varying};

/// Says what is wrong with an assignment, if anything.
pub fn check_assignment(function: &Function, assignment: &Assignment) -> Result<(), String> {
    let (partition, last) = (&assignment.partition, assignment.partition.geometry.register_count - 1);
    if partition.register(partition.all_slots() as u8, partition.geometry.halves() - 1) > last {
        return Err("the slots run into the last register".into());
    }
    check_varyings(function, assignment)?;
    check_uniforms(function, assignment)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
enum Cell {
    Slot(u8),
    Scratch(u32),
}

/// What is known to be in each cell.
type Contents = BTreeMap<Cell, Varying>;

fn check_varyings(function: &Function, assignment: &Assignment) -> Result<(), String> {
    let mut entries: Table<Block, Option<Contents>> = Table::filled(function.blocks.len(), None);
    entries[Block::new(0)] = Some(Contents::new());
    // Contents only ever shrink, so a read that fails on the way would fail at the fixed point too.
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (block, data) in function.blocks.iter() {
            let Some(mut contents) = entries[block].clone() else { continue };
            for (index, instruction) in data.instructions.iter().enumerate() {
                run(instruction, &mut contents, assignment)
                    .map_err(|fault| format!("{block:?}, instruction {index}: {fault}"))?;
            }
            for (&to, moves) in data.exit.successors().iter().zip(&data.edge_moves) {
                let arriving = cross_edge(function, block, to, moves, contents.clone(), assignment)
                    .map_err(|fault| format!("from {block:?} to {to:?}: {fault}"))?;
                match &mut entries[to] {
                    Some(known) => {
                        let before = known.len();
                        known.retain(|cell, varying| arriving.get(cell) == Some(varying));
                        changed |= to <= block && known.len() < before;
                    }
                    unknown => *unknown = Some(arriving),
                }
            }
        }
    }
    Ok(())
}

fn memory_cell(varying: Varying, assignment: &Assignment) -> Result<Cell, String> {
    assignment.memory[varying].map(Cell::Scratch).ok_or_else(|| format!("{varying:?} has no memory"))
}

fn expect(contents: &Contents, cell: Cell, wanted: Varying) -> Result<(), String> {
    match contents.get(&cell) {
        Some(&found) if found == wanted => Ok(()),
        found => Err(format!("{cell:?} should hold {wanted:?}, but holds {found:?}")),
    }
}

fn run(instruction: &Instruction, contents: &mut Contents, assignment: &Assignment) -> Result<(), String> {
    let copy = match instruction.op {
        Op::Move { to, from } => Some((Cell::Slot(to), Cell::Slot(from))),
        Op::Spill { to, from } => Some((memory_cell(to, assignment)?, Cell::Slot(from))),
        Op::Fill { to, from } => Some((Cell::Slot(to), memory_cell(from, assignment)?)),
        _ => None,
    };
    if let Some((to, from)) = copy {
        match contents.get(&from) {
            Some(&varying) => contents.insert(to, varying),
            None => contents.remove(&to),
        };
        return Ok(());
    }
    let varyings = |operands: &[Operand]| -> Vec<(Varying, u8)> {
        operands.iter().filter_map(|operand| Some((operand.varying()?, operand.slot))).collect()
    };
    let (results, sources) = (varyings(instruction.results()), varyings(instruction.sources()));
    for &(varying, slot) in &sources {
        expect(contents, Cell::Slot(slot), varying)?;
    }
    let [left, right, sums] = instruction.matrices().map(varyings);
    let runs = [&results, &varyings(instruction.data()), &left, &right, &sums];
    if runs.iter().any(|run| run.windows(2).any(|pair| pair[1].1 != pair[0].1 + 1)) {
        return Err("a message's slots are not adjacent".into());
    }
    // A product may write each row over the same row of its sums.
    let is_in_place = sums.first().is_some_and(|sum| sum.1 == results[0].1);
    let sources = &sources[..sources.len() - if is_in_place { sums.len() } else { 0 }];
    for (varying, slot) in results {
        if u32::from(slot) >= assignment.partition.slots {
            return Err(format!("{varying:?} is in the reserved slot {slot}"));
        }
        if instruction.keeps_sources() && sources.iter().any(|source| source.1 == slot) {
            return Err(format!("a message's result overwrites its source in slot {slot}"));
        }
        // Copies from an earlier iteration are no longer this value.
        contents.retain(|_, held| *held != varying);
        contents.insert(Cell::Slot(slot), varying);
    }
    Ok(())
}

fn cross_edge(
    function: &Function,
    from: Block,
    to: Block,
    moves: &[Instruction],
    mut contents: Contents,
    assignment: &Assignment,
) -> Result<Contents, String> {
    for instruction in moves {
        run(instruction, &mut contents, assignment)?;
    }
    let edge = function.blocks[to].predecessors.iter().position(|&block| block == from).ok_or("the edge is unknown")?;
    let mut renamed = BTreeMap::new();
    for phi in &function.blocks[to].phis {
        let result = phi.result.varying().ok_or("a uniform phi is left")?;
        let cell = if phi.in_memory { memory_cell(result, assignment)? } else { Cell::Slot(phi.result.slot) };
        if let Some(source) = phi.sources[edge].and_then(Operand::varying) {
            expect(&contents, cell, source)?;
        }
        renamed.insert(result, cell);
    }
    contents.retain(|_, held| !renamed.contains_key(held));
    contents.extend(renamed.into_iter().map(|(result, cell)| (cell, result)));
    Ok(contents)
}

/// The dwords of the register file that a uniform covers.
fn dwords(function: &Function, assignment: &Assignment, uniform: Uniform) -> std::ops::Range<usize> {
    let geometry = &assignment.partition.geometry;
    let bytes =
        geometry.registers_of(function.uniforms[uniform]).map_or(4, |count| count * geometry.target.register_bytes);
    let start = usize::from(assignment.uniforms[uniform]) / 4;
    start..start + bytes as usize / 4
}

fn check_uniforms(function: &Function, assignment: &Assignment) -> Result<(), String> {
    let geometry = &assignment.partition.geometry;
    let register_dwords = geometry.target.register_bytes as usize / 4;
    let mut owners: Vec<Option<Uniform>> = vec![None; assignment.partition.staging_start as usize * register_dwords];
    let is_read = |uniform| {
        function.instructions().flat_map(Instruction::sources).any(|source| source.uniform() == Some(uniform))
    };
    for (uniform, &shape) in
        function.uniforms.iter().filter(|&(uniform, shape)| shape.is_received() && is_read(uniform))
    {
        let register = match shape {
            Shape::LocalIds(axis) => 1 + axis as u32 * geometry.id_registers,
            Shape::Inline(index) => geometry.inline_register + u32::from(index),
            _ => 0,
        };
        let count = dwords(function, assignment, uniform).len();
        owners[register as usize * register_dwords..][..count].fill(Some(uniform));
    }

    // A loop is walked twice, so that its reads also meet what its own end leaves.
    let mut is_repeated = Table::filled(function.blocks.len(), false);
    let mut index = 0;
    while let Some(data) = function.blocks.get(Block::new(index)) {
        let block = Block::new(index);
        for (at, instruction) in data.instructions.iter().enumerate() {
            let fault = |what: String| format!("{block:?}, instruction {at}: {what}");
            let (sources, results) =
                (instruction.sources().iter().map(|source| (source, false)), instruction.results());
            for (operand, is_result) in sources.chain(results.iter().map(|result| (result, true))) {
                let (Place::Uniform(uniform) | Place::Words(uniform)) = operand.place else { continue };
                let range = dwords(function, assignment, uniform);
                let is_aligned =
                    function.uniforms[uniform] == Shape::Dword || range.start.is_multiple_of(register_dwords);
                let is_allowed = is_aligned && (!is_result || range.start >= register_dwords);
                let owners = owners
                    .get_mut(range)
                    .filter(|_| is_allowed)
                    .ok_or_else(|| fault(format!("{uniform:?} is misplaced")))?;
                if is_result {
                    owners.fill(Some(uniform));
                } else if let Some(owner) = owners.iter().find(|&&owner| owner != Some(uniform)) {
                    return Err(fault(format!("{uniform:?} has been overwritten by {owner:?}")));
                }
            }
        }
        let header = data.exit.successors().iter().find(|&&to| to <= block);
        index = match header.filter(|_| !std::mem::replace(&mut is_repeated[block], true)) {
            Some(header) => header.index(),
            None => index + 1,
        };
    }
    Ok(())
}
