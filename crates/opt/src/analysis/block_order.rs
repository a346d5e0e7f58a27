//! A reverse postorder in which each loop is contiguous.
//!
//! Lanes that part ways wait for the thread to reach their block, so in such an order they meet again at the first
//! block that they have in common, and none leaves a loop behind before all have finished it.

use xebec_ir::{Block, Dominators, Loop, Loops, Table};

/// The reachable blocks in reverse postorder, with each loop's blocks moved up to its header.
pub fn nested_order(dominators: &Dominators, loops: &Loops) -> Vec<Block> {
    nest_loops(dominators.reverse_postorder(), loops)
}

/// The same from any order of the reachable blocks in which only the edges that close loops go back.
pub fn nest_loops(forward: &[Block], loops: &Loops) -> Vec<Block> {
    let mut order = forward.to_vec();
    let mut next_inside: Table<Loop, usize> = Table::filled(loops.loops.len(), 0);
    let mut next_outside = 0;
    for &block in forward {
        let mut reserve = |next_inside: &mut Table<Loop, usize>, around: Option<Loop>, count: usize| {
            let next = around.map_or(&mut next_outside, |id| &mut next_inside[id]);
            std::mem::replace(next, *next + count)
        };
        let innermost = loops.innermost(block);
        if let Some(id) = innermost.filter(|&id| loops[id].header == block) {
            next_inside[id] = reserve(&mut next_inside, loops[id].parent, loops[id].blocks.len());
        }
        order[reserve(&mut next_inside, innermost, 1)] = block;
    }
    order
}
