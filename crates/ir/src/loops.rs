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
    /// Where its blocks are in [`Loops::nested_order`].
    pub places: Range<usize>,
}

/// A function's loops.
#[derive(Clone, Debug)]
pub struct Loops {
    /// Inner loops first.
    pub loops: Table<Loop, LoopData>,
    order: Vec<Block>,
    innermost: Table<Block, Option<Loop>>,
}

impl Loops {
    /// Finds each loop by walking back from its latches, stepping over inner loops already found.
    pub fn new(function: &Function, dominators: &Dominators) -> Self {
        let mut loops: Table<Loop, LoopData> = Table::default();
        let mut innermost = Table::filled(function.blocks.len(), None);
        // For each loop, itself or one around it. Following these leads to the outermost that is known so far.
        let mut outer: Table<Loop, Loop> = Table::default();
        let mut pending = Vec::new();
        for &header in dominators.reverse_postorder().iter().rev() {
            let predecessors = function[header].predecessors.iter().copied();
            pending.extend(predecessors.filter(|&block| dominators.dominates(header, block)));
            if pending.is_empty() {
                continue;
            }
            let id = loops.push(LoopData { header, parent: None, depth: 1, latches: pending.clone(), places: 0..1 });
            outer.push(id);
            innermost[header] = Some(id);
            while let Some(block) = pending.pop() {
                let mut entered_at = block;
                if let Some(mut inner) = innermost[block] {
                    while outer[inner] != inner {
                        inner = std::mem::replace(&mut outer[inner], id);
                    }
                    if inner == id {
                        continue;
                    }
                    (loops[inner].parent, outer[inner]) = (Some(id), id);
                    loops[id].places.end += loops[inner].places.len();
                    entered_at = loops[inner].header;
                } else {
                    innermost[block] = Some(id);
                    loops[id].places.end += 1;
                }
                pending.extend(function[entered_at].predecessors.iter().filter(|&&from| dominators.is_reachable(from)));
            }
        }
        for id in loops.ids().rev() {
            loops[id].depth = loops[id].parent.map_or(1, |parent| loops[parent].depth + 1);
        }
        let mut forest = Self { loops, order: Vec::new(), innermost };
        forest.order = forest.nest(dominators.reverse_postorder());
        for (place, &block) in forest.order.iter().enumerate() {
            if let Some(id) = forest.innermost[block].filter(|&id| forest.loops[id].header == block) {
                forest.loops[id].places = place..place + forest.loops[id].places.len();
            }
        }
        forest
    }

    /// The reachable blocks in reverse postorder, with each loop's blocks moved up to its header.
    ///
    /// Lanes that part ways wait for the thread to reach their block, so in such an order they meet again at the first
    /// block that they have in common, and none leaves a loop behind before all have finished it.
    pub fn nested_order(&self) -> &[Block] {
        &self.order
    }

    /// The same from any order of the reachable blocks in which only the edges that close loops go back.
    pub fn nest(&self, forward: &[Block]) -> Vec<Block> {
        let mut order = forward.to_vec();
        if self.loops.is_empty() {
            return order;
        }
        let mut next_inside: Table<Loop, usize> = Table::filled(self.loops.len(), 0);
        let mut next_outside = 0;
        let mut reserve = |next_inside: &mut Table<Loop, usize>, around: Option<Loop>, count: usize| {
            let next = around.map_or(&mut next_outside, |id| &mut next_inside[id]);
            std::mem::replace(next, *next + count)
        };
        for &block in forward {
            let innermost = self.innermost(block);
            if let Some(id) = innermost.filter(|&id| self[id].header == block) {
                next_inside[id] = reserve(&mut next_inside, self[id].parent, self[id].places.len());
            }
            order[reserve(&mut next_inside, innermost, 1)] = block;
        }
        order
    }

    /// A loop's blocks, inner loops' included, in the nested order.
    pub fn blocks(&self, id: Loop) -> &[Block] {
        &self.order[self[id].places.clone()]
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

    /// The blocks of a loop that are in none of those inside it, in order.
    pub fn own_blocks(&self, id: Loop) -> impl Iterator<Item = Block> {
        let mut places = self[id].places.clone();
        std::iter::from_fn(move || {
            loop {
                let block = self.order[places.next()?];
                match self.innermost(block) {
                    Some(inner) if inner != id => places.start = self[inner].places.end,
                    _ => return Some(block),
                }
            }
        })
    }

    /// Whether `block` is in the loop or in one inside it.
    pub fn contains(&self, id: Loop, block: Block) -> bool {
        self.innermost(block).is_some_and(|inner| self[id].places.contains(&self[inner].places.start))
    }
}

impl std::ops::Index<Loop> for Loops {
    type Output = LoopData;

    fn index(&self, id: Loop) -> &LoopData {
        &self.loops[id]
    }
}
