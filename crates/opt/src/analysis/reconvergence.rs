//! Where lanes that part at a branch meet again.
//!
//! The graph is made acyclic: each loop gets a node after its last block, which takes its back edges and leads to all
//! its exits. A *join* of a branch is a node that two disjoint paths from the branch reach. They are found by giving
//! each of the branch's edges a label and pushing the labels forward (Rosemann, Moll and Hack, "An Abstract
//! Interpretation for SPMD Divergence on Reducible Control Flow Graphs", 2021). We step straight to a node's
//! post-dominator when no other label is on the way, which keeps a chain of early exits linear.

use std::collections::BTreeMap;
use std::ops::Range;

use smallvec::SmallVec;
use xebec_ir::{Block, Dominators, Function, Loop, Loops, Table};

/// How many nodes the labels of one branch may visit. All that then remain before its post-dominator count as joins.
const MAX_STEPS: usize = 128;

struct Node {
    /// The block whose phis see lanes meet here: for the end of a loop, its header.
    block: Block,
    successors: SmallVec<[u32; 4]>,
    /// The immediate post-dominator; one past the last node if there is none.
    meeting: u32,
}

/// The acyclic graph, numbered in topological order.
pub struct Reconvergence {
    nodes: Vec<Node>,
    places: Table<Block, u32>,
    loop_ends: Table<Loop, u32>,
    /// For each node, the end of a run from it whose nodes have all been given as joins.
    given_up_to: Vec<u32>,
}

impl Reconvergence {
    /// Gives `None` for an irreducible function.
    pub fn new(function: &Function, dominators: &Dominators, loops: &Loops) -> Option<Self> {
        let order = loops.nested_order().to_vec();
        let mut nodes = Vec::with_capacity(order.len() + loops.loops.len());
        let mut places = Table::filled(function.blocks.len(), 0);
        let mut loop_ends = Table::filled(loops.loops.len(), 0);
        let mut add = |block: Block| {
            nodes.push(Node { block, successors: SmallVec::new(), meeting: 0 });
            nodes.len() as u32 - 1
        };
        for (index, &block) in order.iter().enumerate() {
            places[block] = add(block);
            let goes_on = |id: Loop| order.get(index + 1).is_some_and(|&next| loops.contains(id, next));
            for id in loops.around(block).take_while(|&id| !goes_on(id)) {
                loop_ends[id] = add(loops[id].header);
            }
        }
        for &block in &order {
            for target in function.successors(block) {
                let node = if dominators.rank(target) > dominators.rank(block) {
                    places[target]
                } else if dominators.dominates(target, block) {
                    loop_ends[loops.innermost(target)?]
                } else {
                    return None;
                };
                let left = loops.around(block).map(|id| loop_ends[id]).take_while(|&end| end < node);
                left.chain([places[block]]).for_each(|from| nodes[from as usize].successors.push(node));
            }
        }
        let mut graph = Self { given_up_to: vec![0; nodes.len()], nodes, places, loop_ends };
        for index in (0..graph.nodes.len()).rev() {
            let successors = graph.nodes[index].successors.iter().copied();
            let meeting = successors.reduce(|first, second| graph.common(first, second));
            graph.nodes[index].meeting = meeting.unwrap_or(graph.nodes.len() as u32);
        }
        Some(graph)
    }

    fn common(&self, mut first: u32, mut second: u32) -> u32 {
        while first != second {
            let earlier = if first < second { &mut first } else { &mut second };
            *earlier = self.nodes[*earlier as usize].meeting;
        }
        first
    }

    /// The blocks where lanes that part at the end of `branch` can arrive together along different edges. Some that
    /// an earlier call gave may be left out.
    pub fn joins(&mut self, branch: Block) -> SmallVec<[Block; 4]> {
        let mut joins = SmallVec::new();
        let successors = &self.nodes[self.places[branch] as usize].successors;
        // A label is the last node at which the paths that carry it were one.
        let mut labels: BTreeMap<u32, (u32, bool)> = successors.iter().map(|&node| (node, (node, false))).collect();
        for _ in 0..MAX_STEPS {
            let Some((index, (label, is_join))) = labels.pop_first() else { return joins };
            let Some(node) = self.nodes.get(index as usize) else { return joins };
            if is_join {
                joins.push(node.block);
            }
            let Some(&next) = labels.keys().next() else { return joins };
            let targets = if node.meeting <= next { std::slice::from_ref(&node.meeting) } else { &node.successors };
            for &target in targets {
                let entry = labels.entry(target).or_insert((label, false));
                if entry.0 != label {
                    *entry = (target, true);
                }
            }
        }
        let end = (self.span_of_branch(branch).end + 1).min(self.nodes.len() as u32);
        let mut index = labels.keys().next().copied().unwrap_or(end);
        while index < end {
            let given_up_to = &mut self.given_up_to[index as usize];
            let next = std::mem::replace(given_up_to, end.max(*given_up_to));
            joins.extend((next <= index).then(|| self.nodes[index as usize].block));
            index = next.max(index + 1);
        }
        joins
    }

    /// The blocks outside the loop that it has edges to.
    pub fn exits(&self, id: Loop) -> impl Iterator<Item = Block> {
        self.nodes[self.loop_ends[id] as usize].successors.iter().map(|&node| self.nodes[node as usize].block)
    }

    /// Whether some lanes can leave the loop around `branch` while the others go round again.
    pub fn splits_loop(&self, branch: Block, id: Loop) -> bool {
        self.span_of_branch(branch).end > self.loop_ends[id]
    }

    /// The places that lie between a branch and its post-dominator.
    pub fn span_of_branch(&self, branch: Block) -> Range<u32> {
        let place = self.places[branch];
        place + 1..self.nodes[place as usize].meeting
    }

    /// Whether each block lies in none of the spans.
    pub fn outside(&self, spans: impl Iterator<Item = Range<u32>>) -> Table<Block, bool> {
        let mut reach = vec![0; self.nodes.len() + 1];
        spans.for_each(|span| reach[span.start as usize] = span.end.max(reach[span.start as usize]));
        (1..reach.len()).for_each(|index| reach[index] = reach[index].max(reach[index - 1]));
        self.places.values().map(|&place| reach[place as usize] <= place).collect()
    }
}
