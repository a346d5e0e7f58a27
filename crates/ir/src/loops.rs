//! The forest of natural loops. A cycle with several entries is not one.

use std::ops::Range;

use crate::{Block, Dominators, Function, Table, define_id};

define_id! {
    /// A loop in [`Loops`]. An inner loop has a smaller id than those around it.
    pub struct Loop;
}

/// One natural loop: all back edges to one header.
#[derive(Clone, Debug)]
pub struct LoopData {
    /// The block that dominates the rest.
    pub header: Block,
    /// The loop directly around it.
    pub parent: Option<Loop>,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// The blocks with an edge back to the header.
    pub latches: Vec<Block>,
    /// Its blocks, inner loops' included, in reverse postorder.
    pub blocks: Vec<Block>,
}

/// A function's loops.
#[derive(Clone, Debug)]
pub struct Loops {
    /// Inner loops first.
    pub loops: Table<Loop, LoopData>,
    innermost: Table<Block, Option<Loop>>,
    /// The range that each loop and those inside it take in a preorder of the forest.
    spans: Table<Loop, Range<u32>>,
}

impl Loops {
    /// Finds each loop by walking back from its latches, stepping over inner loops already found.
    pub fn new(function: &Function, dominators: &Dominators) -> Self {
        let mut loops: Table<Loop, LoopData> = Table::default();
        let mut innermost = Table::filled(function.blocks.len(), None);
        for &header in dominators.reverse_postorder().iter().rev() {
            let predecessors = function[header].predecessors.iter().copied();
            let latches: Vec<Block> = predecessors.filter(|&block| dominators.dominates(header, block)).collect();
            if latches.is_empty() {
                continue;
            }
            let mut pending = latches.clone();
            let id = loops.push(LoopData { header, parent: None, depth: 1, latches, blocks: Vec::new() });
            innermost[header] = Some(id);
            while let Some(block) = pending.pop() {
                let mut entered_at = block;
                if let Some(mut inner) = innermost[block] {
                    while let Some(parent) = loops[inner].parent {
                        inner = parent;
                    }
                    if inner == id {
                        continue;
                    }
                    loops[inner].parent = Some(id);
                    entered_at = loops[inner].header;
                } else {
                    innermost[block] = Some(id);
                }
                pending.extend(function[entered_at].predecessors.iter().filter(|&&from| dominators.is_reachable(from)));
            }
        }
        for id in loops.ids().rev() {
            loops[id].depth = loops[id].parent.map_or(1, |parent| loops[parent].depth + 1);
        }
        for &block in dominators.reverse_postorder() {
            let mut around = innermost[block];
            while let Some(id) = around {
                loops[id].blocks.push(block);
                around = loops[id].parent;
            }
        }
        let spans = Self::number(&loops);
        Self { loops, innermost, spans }
    }

    fn number(loops: &Table<Loop, LoopData>) -> Table<Loop, Range<u32>> {
        let mut sizes: Table<Loop, u32> = Table::filled(loops.len(), 1);
        for (id, data) in loops.iter() {
            if let Some(parent) = data.parent {
                sizes[parent] += sizes[id];
            }
        }
        let mut spans = Table::filled(loops.len(), 0..0);
        let mut next_outermost = 0;
        for (id, data) in loops.iter().rev() {
            // A span's end is where its next inner loop goes, until all have been placed.
            let next = data.parent.map_or(&mut next_outermost, |parent| &mut spans[parent].end);
            let start = std::mem::replace(next, *next + sizes[id]);
            spans[id] = start..start + 1;
        }
        spans
    }

    /// The innermost loop that holds `block`. A block made after the analysis is in none.
    pub fn innermost(&self, block: Block) -> Option<Loop> {
        self.innermost.get(block).copied().flatten()
    }

    /// How many loops hold `block`.
    pub fn depth(&self, block: Block) -> u32 {
        self.innermost(block).map_or(0, |id| self.loops[id].depth)
    }

    /// The loops that hold `block`, from the inside out.
    pub fn around(&self, block: Block) -> impl Iterator<Item = Loop> {
        std::iter::successors(self.innermost(block), |&id| self.loops[id].parent)
    }

    /// Whether `block` is in the loop or in one inside it.
    pub fn contains(&self, id: Loop, block: Block) -> bool {
        self.innermost(block).is_some_and(|inner| self.spans[id].contains(&self.spans[inner].start))
    }
}

impl std::ops::Index<Loop> for Loops {
    type Output = LoopData;

    fn index(&self, id: Loop) -> &LoopData {
        &self.loops[id]
    }
}
