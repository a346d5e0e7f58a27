//! Tells whether assignment spilled, at the cost of two comparisons if it did not.

use xebec_ir::Position;

use super::peak::Place;
use super::{Recorder, Spill};
use crate::liveness::Demand;
use crate::machine::{Function, Instruction, Op, Space};

/// What is known of a function before it is scheduled and assigned.
pub struct SpillWatch {
    scratch_bytes: u32,
    demand: u32,
    budget: u32,
    /// The peak, if it is beyond the budget.
    crowded: Option<Position>,
}

impl SpillWatch {
    pub fn new(function: &Function, demand: &Demand, budget: u32) -> Self {
        let peak = demand.peak();
        let crowded = (peak > budget).then(|| Place::of_peak(function, demand).position(function));
        Self { scratch_bytes: function.scratch_bytes, demand: peak, budget, crowded }
    }

    /// What the function has spilled since.
    pub fn spill(self, name: &str, function: &Function, recorder: Option<&Recorder>) -> Option<Spill> {
        let bytes = Some(function.scratch_bytes - self.scratch_bytes).filter(|&bytes| bytes > 0)?;
        let reaches_scratch = |instruction: &&Instruction| match instruction.op {
            Op::Access(access) => access.space == Space::Scratch,
            op => matches!(op, Op::Spill { .. }),
        };
        let real = |position| recorder.map_or(position, |recorder| recorder.real_position(position));
        let first = || Some(real(function.instructions().find(reaches_scratch)?.position));
        let position = self.crowded.or_else(first).unwrap_or_default();
        Some(Spill { function: name.into(), bytes, position, demand: self.demand, budget: self.budget })
    }
}
