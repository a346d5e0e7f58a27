//! What keeps a pass over loops linear, however deep they nest and however many latches they have.

use xebec_ir::{Block, Dominators, Loop, Loops, Table};

/// The most levels of loops inside one that is looked through. No block is then seen more often than this and once.
const MAX_LEVELS_INSIDE: u32 = 16;

/// All loops but the outer ones of very deep nests, inner ones first.
pub fn shallow_loops(loops: &Loops) -> impl Iterator<Item = Loop> {
    let mut levels: Table<Loop, u32> = Table::filled(loops.loops.len(), 0);
    loops.loops.ids().filter(move |&id| {
        if let Some(parent) = loops[id].parent {
            levels[parent] = levels[parent].max(levels[id] + 1);
        }
        levels[id] <= MAX_LEVELS_INSIDE
    })
}

/// For each loop, the greatest place of any of its blocks.
pub fn last_in_loops(loops: &Loops, place: impl Fn(Block) -> u32) -> Table<Loop, u32> {
    let mut last = Table::filled(loops.loops.len(), 0);
    // Backwards, a loop's header comes after all else that is in the loop.
    for &block in loops.nested_order().iter().rev() {
        let Some(id) = loops.innermost(block) else { continue };
        last[id] = place(block).max(last[id]);
        if let Some(parent) = loops[id].parent {
            last[parent] = last[id].max(last[parent]);
        }
    }
    last
}

/// The nearest block that dominates two. Only `above` is climbed from, so a fold over many blocks climbs once.
pub fn common_dominator(dominators: &Dominators, mut above: Block, block: Block) -> Block {
    if dominators.dominates(block, above) {
        return block;
    }
    while !dominators.dominates(above, block) {
        above = dominators.parent(above).expect("the entry dominates every reachable block");
    }
    above
}
