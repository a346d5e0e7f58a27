//! Gives each spilled varying its scratch memory, and stores it there where it is defined.
//!
//! Varyings whose stretches of the layout do not meet share memory.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use xebec_ir::Table;

use crate::liveness::Liveness;
use crate::machine::{Function, Instruction, Lanes, Op, Operand, Varying};
use crate::registers::Partition;
use crate::timeline::Timeline;

pub fn place_spills(
    function: &mut Function,
    liveness: &Liveness,
    timeline: &Timeline,
    spilled: &Table<Varying, bool>,
    partition: &Partition,
) -> Table<Varying, Option<u32>> {
    let mut memory = Table::filled(function.varying_count, None);
    if !partition.spills {
        return memory;
    }
    let bytes = 4 * u32::from(partition.geometry.simd);
    function.scratch_bytes = function.scratch_bytes.next_multiple_of(bytes);
    let mut in_use = BinaryHeap::new();
    for (start, end, varying) in stretches(function, liveness, timeline, spilled) {
        let offset = match in_use.peek() {
            Some(&Reverse((ended, offset))) if ended < start => {
                in_use.pop();
                offset
            }
            _ => {
                function.scratch_bytes += bytes;
                function.scratch_bytes - bytes
            }
        };
        in_use.push(Reverse((end, offset)));
        memory[varying] = Some(offset);
    }

    for data in function.blocks.values_mut() {
        let store = |result: &Operand, position| {
            let to = result.varying().filter(|&varying| spilled[varying])?;
            Some(Instruction::bare(Op::Spill { to, from: result.slot }, Lanes::Active, position))
        };
        let in_slots = data.phis.iter().filter(|phi| !phi.in_memory);
        let start = data.instructions.first().map_or(data.position, |first| first.position);
        let mut code: Vec<Instruction> = in_slots.filter_map(|phi| store(&phi.result, start)).collect();
        code.reserve(data.instructions.len() + data.instructions.len() / 4);
        for instruction in std::mem::take(&mut data.instructions) {
            let at = code.len();
            code.extend(instruction.results().iter().filter_map(|result| store(result, instruction.position)));
            code.insert(at, instruction);
        }
        data.instructions = code;
    }
    memory
}

/// The first and last time at which each spilled varying is live, in order.
fn stretches(
    function: &Function,
    liveness: &Liveness,
    timeline: &Timeline,
    spilled: &Table<Varying, bool>,
) -> Vec<(u32, u32, Varying)> {
    let mut stretches = Table::filled(function.varying_count, (u32::MAX, 0));
    let mut cover = |varying: Varying, time: u32| {
        let (start, end) = &mut stretches[varying];
        (*start, *end) = (time.min(*start), time.max(*end));
    };
    for (block, data) in function.blocks.iter() {
        // The timeline is from before assignment added its own instructions, which have no operands.
        let original =
            data.instructions.iter().filter(|instruction| !matches!(instruction.op, Op::Move { .. } | Op::Fill { .. }));
        for (time, instruction) in (timeline.start(block)..).zip(original) {
            instruction
                .operands
                .iter()
                .filter_map(|operand| operand.varying())
                .for_each(|varying| cover(varying, time));
        }
        data.phis.iter().filter_map(|phi| phi.result.varying()).for_each(|phi| cover(phi, timeline.start(block)));
        let phis = data
            .exit
            .successors()
            .iter()
            .flat_map(|&to| &function.blocks[to].phis)
            .filter_map(|phi| phi.result.varying());
        liveness.live_out(function, block).chain(phis).for_each(|varying| cover(varying, timeline.end(block)));
    }
    let spilled = stretches.iter().filter(|&(varying, _)| spilled[varying]);
    let mut stretches: Vec<_> = spilled.map(|(varying, &(start, end))| (start, end, varying)).collect();
    stretches.sort_unstable();
    stretches
}
