//! The basic blocks of a listing, with every edge that the thread's instruction pointer can take.
//!
//! This is not the graph that a lane follows. A `goto` falls through while any lane stays, and a `join` jumps on if no
//! lane wakes up there.

use std::ops::Range;

use smallvec::SmallVec;
use xebec_isa::Opcode;

use super::{Label, Listing};

pub(super) struct Block {
    pub lines: Range<usize>,
    /// Those in this piece.
    pub successors: SmallVec<[u32; 3]>,
}

/// The blocks in the listing's order. `branches` are the lines that have a JIP, and `entries` those that earlier pieces
/// branch to.
pub(super) fn blocks(listing: &Listing, branches: &[usize], entries: Vec<usize>) -> Vec<Block> {
    let line_of = |label: Label| listing.line_of(label);
    let mut starts = entries;
    starts.extend(listing.second_entry.and_then(line_of).into_iter().chain([0, listing.lines.len()]));
    for &index in branches {
        starts.push(index + 1);
        starts.extend(listing.lines[index].targets().filter_map(line_of));
    }
    starts.sort_unstable();
    starts.dedup();

    let block_at = |line: usize| starts.partition_point(|&start| start < line) as u32;
    let block = |(index, bounds): (usize, &[usize])| {
        let last = &listing.lines[bounds[1] - 1];
        let always_jumps = last.instruction.opcode == Opcode::Jmpi && last.instruction.predicate.is_none();
        let falls_through = !always_jumps && bounds[1] < listing.lines.len();
        let targets = last.targets().filter_map(line_of).map(block_at);
        let mut successors: SmallVec<_> =
            falls_through.then_some(index as u32 + 1).into_iter().chain(targets).collect();
        successors.dedup();
        Block { lines: bounds[0]..bounds[1], successors }
    };
    starts.windows(2).enumerate().map(block).collect()
}

/// Cuts the blocks wherever no edge goes back across the cut. Each stretch is an outermost loop or a single block.
pub(super) fn stretches(blocks: &[Block]) -> Vec<Range<usize>> {
    let mut stretches: Vec<Range<usize>> = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        let mut start = block.successors.iter().fold(index, |least, &successor| least.min(successor as usize));
        while let Some(joined) = stretches.pop_if(|last| last.end > start) {
            start = start.min(joined.start);
        }
        stretches.push(start..index + 1);
    }
    stretches
}
