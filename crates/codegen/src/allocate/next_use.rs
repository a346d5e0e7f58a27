//! How far off each varying's next read is: the measure by which Belady's rule picks what to spill.
//!
//! Distances are taken along the layout. Leaving a loop counts as very far, as in Braun and Hack ("Register Spilling
//! and Live-Range Splitting for SSA-Form Programs", 2009), but no dataflow is needed to find them.

use xebec_ir::Table;

use crate::machine::{Block, Function, Varying};
use crate::timeline::Timeline;

/// What leaving a loop adds to a distance.
pub const LOOP_EXIT: u64 = 1 << 32;

pub struct NextUses {
    /// Every read, sorted by varying and then by time.
    reads: Vec<(Varying, u32)>,
    /// Where each varying's reads start in `reads`, and how many there are.
    ranges: Table<Varying, (u32, u32)>,
    /// The start of the block that defines each varying.
    defined: Table<Varying, u32>,
}

impl NextUses {
    pub fn new(function: &Function, timeline: &Timeline) -> Self {
        let mut reads = Vec::new();
        let mut defined = Table::filled(function.varying_count, 0);
        for (block, data) in function.blocks.iter() {
            let results = data.instructions.iter().flat_map(|instruction| instruction.results());
            for varying in results.chain(data.phis.iter().map(|phi| &phi.result)).filter_map(|result| result.varying())
            {
                defined[varying] = timeline.start(block);
            }
            for (time, instruction) in (timeline.start(block)..).zip(&data.instructions) {
                reads.extend(instruction.sources().iter().filter_map(|source| Some((source.varying()?, time))));
            }
            let copies = data.exit.successors().iter().flat_map(|&successor| function.phi_copies(block, successor));
            reads.extend(copies.filter_map(|(_, source)| Some((source.varying()?, timeline.end(block)))));
        }
        reads.sort_unstable();
        let mut ranges = Table::filled(function.varying_count, (0, 0));
        for (index, &(varying, _)) in reads.iter().enumerate().rev() {
            ranges[varying] = (index as u32, ranges[varying].1 + 1);
        }
        Self { reads, ranges, defined }
    }

    /// The steps from `now`, in `block`, to the next read.
    pub fn distance(&self, varying: Varying, timeline: &Timeline, block: Block, now: u32) -> u64 {
        let (first, count) = self.ranges[varying];
        let reads = &self.reads[first as usize..][..count as usize];
        let first_from = |time: u32| reads.get(reads.partition_point(|read| read.1 < time)).map(|read| read.1);
        let ahead = first_from(now);
        let mut exits = 0;
        for around in timeline.loops_around(block) {
            if ahead.is_some_and(|time| time <= *around.end()) {
                break;
            }
            let again =
                first_from(*around.start()).filter(|&time| time < now && self.defined[varying] < *around.start());
            if let Some(time) = again {
                return exits + u64::from(around.end() - now + time - around.start());
            }
            exits += LOOP_EXIT;
        }
        ahead.map_or(u64::MAX, |time| exits + u64::from(time - now))
    }
}
