//! Instructions numbered in the order in which the hardware meets them, and the loops that repeat stretches of it.

use std::ops::RangeInclusive;

use xebec_ir::{Id, Table};

use crate::machine::{Block, Function};

pub struct Timeline {
    /// The time of each block's first instruction. Its exit takes one step too.
    starts: Vec<u32>,
    /// The header of the innermost loop around each block.
    headers: Table<Block, Option<Block>>,
    /// For a header: its latch, and the header of the loop around its own.
    loops: Table<Block, (Block, Option<Block>)>,
}

impl Timeline {
    pub fn new(function: &Function) -> Self {
        let mut timeline = Self { starts: vec![0], headers: Table::default(), loops: Table::default() };
        timeline.starts.reserve(function.blocks.len());
        timeline.headers.reserve(function.blocks.len());
        timeline.loops.reserve(function.blocks.len());
        let mut header = None;
        for (block, data) in function.blocks.iter() {
            timeline.starts.push(timeline.start(block) + data.instructions.len() as u32 + 1);
            while let Some(open) = header.filter(|&open| timeline.loops[open].0 < block) {
                header = timeline.loops[open].1;
            }
            timeline.loops.push((data.latch.unwrap_or(block), header));
            if data.latch.is_some() {
                header = Some(block);
            }
            timeline.headers.push(header);
        }
        timeline
    }

    pub fn start(&self, block: Block) -> u32 {
        self.starts[block.index()]
    }

    /// The time of the block's exit.
    pub fn end(&self, block: Block) -> u32 {
        self.starts[block.index() + 1] - 1
    }

    /// The stretch of each loop around `block`, from the inside out.
    pub fn loops_around(&self, block: Block) -> impl Iterator<Item = RangeInclusive<u32>> {
        let headers = std::iter::successors(self.headers[block], |&header| self.loops[header].1);
        headers.map(|header| self.start(header)..=self.end(self.loops[header].0))
    }
}
