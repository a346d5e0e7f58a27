//! The dominator tree, by the iteration of Cooper, Harvey and Kennedy ("A Simple, Fast Dominance Algorithm", 2001).
//!
//! A reducible graph needs one round of it. Any other could need one for each block, and is left to
//! [`immediate_dominators`].

use std::ops::Range;

use crate::semidominators::immediate_dominators;
use crate::{Block, Function, Table};

const UNREACHED: u32 = u32::MAX;

/// Which blocks every path from the entry must pass through.
#[derive(Clone, Debug)]
pub struct Dominators {
    order: Vec<Block>,
    preorder: Vec<Block>,
    nodes: Table<Block, Node>,
}

#[derive(Clone, Debug)]
struct Node {
    rank: u32,
    parent: Option<Block>,
    /// The subtree's range in the preorder.
    subtree: Range<u32>,
}

impl Dominators {
    /// Analyses a function with a body.
    pub fn new(function: &Function) -> Self {
        let order = function.reverse_postorder();
        let unreached = Node { rank: UNREACHED, parent: None, subtree: 0..0 };
        let nodes = Table::filled(function.blocks.len(), unreached);
        let mut tree = Self { preorder: order.clone(), order, nodes };
        for (rank, &block) in tree.order.iter().enumerate() {
            tree.nodes[block].rank = rank as u32;
        }
        // One round is enough if each edge that it had to leave out goes back to a dominator.
        let left_out = tree.guess_parents(function);
        tree.number_subtrees();
        if !left_out.iter().all(|&(from, to)| tree.dominates(to, from)) {
            for (block, parent) in immediate_dominators(function) {
                tree.nodes[block].parent = Some(parent);
            }
            tree.number_subtrees();
        }
        tree
    }

    /// One round. Gives the edges that it left out, since they come from later blocks.
    fn guess_parents(&mut self, function: &Function) -> Vec<(Block, Block)> {
        let (mut placed, mut left_out) = (Vec::new(), Vec::new());
        for index in 1..self.order.len() {
            let block = self.order[index];
            self.nodes[block].parent = match function[block].predecessors[..] {
                [only] => Some(only),
                ref several => {
                    for &from in several.iter().filter(|&&from| self.is_reachable(from)) {
                        match self.nodes[from].rank == 0 || self.nodes[from].parent.is_some() {
                            true => placed.push(from),
                            false => left_out.push((from, block)),
                        }
                    }
                    // From the last up, so that a long chain of early exits is climbed once and not once for each.
                    placed.sort_unstable_by_key(|&from| std::cmp::Reverse(self.nodes[from].rank));
                    placed.drain(..).reduce(|a, b| self.common(a, b))
                }
            };
        }
        left_out
    }

    /// Each range first holds its length, and then grows from its start as its parts are placed.
    fn number_subtrees(&mut self) {
        self.nodes.values_mut().for_each(|node| node.subtree = 0..0);
        for &block in self.order.iter().rev() {
            self.nodes[block].subtree.end += 1;
            if let Some(parent) = self.nodes[block].parent {
                self.nodes[parent].subtree.end += self.nodes[block].subtree.end;
            }
        }
        for &block in &self.order {
            let size = self.nodes[block].subtree.end;
            let mut start = 0;
            if let Some(parent) = self.nodes[block].parent {
                start = self.nodes[parent].subtree.end;
                self.nodes[parent].subtree.end += size;
            }
            self.nodes[block].subtree = start..start + 1;
            self.preorder[start as usize] = block;
        }
    }

    /// The nearest block that dominates both of two reachable blocks.
    pub fn common(&self, mut first: Block, mut second: Block) -> Block {
        while first != second {
            let later = if self.nodes[first].rank > self.nodes[second].rank { &mut first } else { &mut second };
            *later = self.nodes[*later].parent.expect("only the entry has no dominator");
        }
        first
    }

    /// The reachable blocks in reverse postorder.
    pub fn reverse_postorder(&self) -> &[Block] {
        &self.order
    }

    /// The reachable blocks, each directly followed by all that it dominates.
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }

    /// Whether the entry reaches `block`.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.nodes[block].rank != UNREACHED
    }

    /// The block's place in reverse postorder.
    pub fn rank(&self, block: Block) -> u32 {
        self.nodes[block].rank
    }

    /// The immediate dominator.
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.nodes[block].parent
    }

    /// Whether every path to the reachable block `below` passes `above`. A block dominates itself.
    #[inline]
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        self.is_reachable(below) && self.nodes[above].subtree.contains(&self.nodes[below].subtree.start)
    }
}
