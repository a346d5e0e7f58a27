//! The dominator tree, by the iteration of Cooper, Harvey and Kennedy ("A Simple, Fast Dominance Algorithm", 2001).

use smallvec::SmallVec;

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
    children: SmallVec<[Block; 4]>,
    /// The subtree's range in the preorder.
    subtree: std::ops::Range<u32>,
}

impl Dominators {
    /// Analyses a function with a body.
    pub fn new(function: &Function) -> Self {
        let order = function.reverse_postorder();
        let unreached = Node { rank: UNREACHED, parent: None, children: SmallVec::new(), subtree: 0..0 };
        let mut tree = Self { order, preorder: Vec::new(), nodes: Table::filled(function.blocks.len(), unreached) };
        for (rank, &block) in tree.order.iter().enumerate() {
            tree.nodes[block].rank = rank as u32;
        }
        while tree.improve_parents(function) {}
        tree.number_subtrees();
        tree
    }

    fn improve_parents(&mut self, function: &Function) -> bool {
        let mut changed = false;
        for index in 1..self.order.len() {
            let block = self.order[index];
            let placed = |block: &Block| self.nodes[*block].rank == 0 || self.nodes[*block].parent.is_some();
            let mut predecessors: SmallVec<[Block; 4]> =
                function[block].predecessors.iter().copied().filter(placed).collect();
            // From the last up, so that a long chain of early exits is climbed once and not once for each.
            predecessors.sort_unstable_by_key(|&from| std::cmp::Reverse(self.nodes[from].rank));
            let parent = predecessors.into_iter().reduce(|a, b| self.common(a, b));
            changed |= std::mem::replace(&mut self.nodes[block].parent, parent) != parent;
        }
        changed
    }

    fn number_subtrees(&mut self) {
        let mut sizes = Table::filled(self.nodes.len(), 1_u32);
        for &block in self.order.iter().rev() {
            if let Some(parent) = self.nodes[block].parent {
                sizes[parent] += sizes[block];
            }
        }
        self.preorder = self.order.clone();
        let mut next_start = Table::filled(self.nodes.len(), 0_u32);
        for &block in &self.order {
            let mut start = 0;
            if let Some(parent) = self.nodes[block].parent {
                self.nodes[parent].children.push(block);
                start = next_start[parent];
                next_start[parent] += sizes[block];
            }
            self.nodes[block].subtree = start..start + sizes[block];
            self.preorder[start as usize] = block;
            next_start[block] = start + 1;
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

    /// The blocks that `block` immediately dominates, in reverse postorder.
    pub fn children(&self, block: Block) -> &[Block] {
        &self.nodes[block].children
    }

    /// Whether every path to the reachable block `below` passes `above`. A block dominates itself.
    #[inline]
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        self.is_reachable(below) && self.nodes[above].subtree.contains(&self.nodes[below].subtree.start)
    }
}
