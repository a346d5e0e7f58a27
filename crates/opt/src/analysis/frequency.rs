//! How often code is taken to run, for weighing one cost against another.

use xebec_ir::{Block, Function, Loops, Op, Surface, Value};

use super::cost::cost;

/// How often a loop is taken to run, and how many levels of loops count.
const TRIPS: u64 = 8;
const MAX_DEPTH: u32 = 6;

/// How often a block is taken to run.
pub fn frequency(loops: &Loops, block: Block) -> u64 {
    TRIPS.pow(loops.depth(block).min(MAX_DEPTH))
}

/// The cost of one run of a function.
pub fn work(function: &Function, loops: &Loops) -> u64 {
    sum_over_run(function, loops, |value| cost(function, value) as u64)
}

/// The cost of a lowered function for each access that it makes to private memory.
pub fn work_per_private_access(function: &Function) -> u64 {
    let loops = function.control_flow().1;
    let is_private = |op| matches!(op, Op::Load(access) | Op::Store(access) if access.surface == Surface::Private);
    work(function, &loops) / sum_over_run(function, &loops, |value| is_private(function[value].op).into()).max(1)
}

fn sum_over_run(function: &Function, loops: &Loops, each: impl Fn(Value) -> u64) -> u64 {
    let once = |block: Block| function[block].instructions.iter().map(|&value| each(value)).sum::<u64>();
    function.layout.iter().map(|&block| once(block) * frequency(loops, block)).sum()
}
