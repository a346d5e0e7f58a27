//! Which operand of a phi belongs to an edge, without a search through thousands of predecessors for each.

use rustc_hash::FxHashMap;
use xebec_ir::{Block, Function};

/// Up to this many predecessors are searched.
const MAX_SEARCHED: usize = 32;

/// It holds while the function's edges stay as they are.
pub struct EdgeIndices(FxHashMap<(Block, Block), usize>);

impl EdgeIndices {
    /// Numbers the edges into blocks that have many.
    pub fn new(function: &Function) -> Self {
        let crowded = function.layout.iter().filter(|&&to| function[to].predecessors.len() > MAX_SEARCHED);
        let edges =
            |&to: &Block| function[to].predecessors.iter().zip(0..).map(move |(&from, index)| ((from, to), index));
        Self(crowded.flat_map(edges).collect())
    }

    /// As [`Function::predecessor_index`].
    pub fn get(&self, function: &Function, from: Block, to: Block) -> usize {
        self.0.get(&(from, to)).copied().unwrap_or_else(|| function.predecessor_index(from, to))
    }
}
