//! Where slots need phis: at the iterated dominance frontier of their writes, unless no block reads what another wrote.

use smallvec::SmallVec;
use xebec_ir::{Block, Dominators, Function, Table};

use super::survey::Survey;
use crate::limits::allowed_growth;

/// For each block, the slots that get a phi there. There can be as many as slots times blocks, and `None` says that
/// their operands, or the frontiers, would outgrow the function's room.
pub fn place(function: &Function, dominators: &Dominators, survey: &Survey) -> Option<Table<Block, Vec<u32>>> {
    let mut phis = Table::filled(function.blocks.len(), Vec::new());
    if function.layout.len() == 1 {
        return Some(phis);
    }
    let mut writers: Vec<SmallVec<[Block; 4]>> = vec![SmallVec::new(); survey.slots.len()];
    let mut crosses_blocks = vec![false; survey.slots.len()];
    for touch in &survey.touches {
        for index in survey.slots_at(touch.place, touch.size) {
            if writers[index].last() == Some(&touch.block) {
                continue;
            }
            let covers = survey.slots[index].lies_within(touch.place, touch.size);
            crosses_blocks[index] |= !(touch.writes && covers);
            if touch.writes {
                writers[index].push(touch.block);
            }
        }
    }
    let mut room = allowed_growth(function.values.len());
    let frontiers = frontiers(function, dominators, room)?;
    for (slot, mut pending) in (0..).zip(writers).filter(|(slot, _)| crosses_blocks[*slot as usize]) {
        while let Some(block) = pending.pop() {
            for &join in &frontiers[block] {
                if phis[join].last() != Some(&slot) {
                    room = room.checked_sub(function[join].predecessors.len())?;
                    phis[join].push(slot);
                    pending.push(join);
                }
            }
        }
    }
    Some(phis)
}

/// By the walk of Cooper, Harvey and Kennedy, which here stops where an earlier one to the same join has been.
fn frontiers(
    function: &Function,
    dominators: &Dominators,
    mut room: usize,
) -> Option<Table<Block, SmallVec<[Block; 4]>>> {
    let mut frontiers: Table<Block, SmallVec<[Block; 4]>> = Table::filled(function.blocks.len(), SmallVec::new());
    for &join in &function.layout {
        for &from in &function[join].predecessors {
            let above = std::iter::successors(Some(from), |&block| dominators.parent(block));
            for block in above.take_while(|&block| Some(block) != dominators.parent(join)) {
                if frontiers[block].last() == Some(&join) {
                    break;
                }
                room = room.checked_sub(1)?;
                frontiers[block].push(join);
            }
        }
    }
    Some(frontiers)
}
