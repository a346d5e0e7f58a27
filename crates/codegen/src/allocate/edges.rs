//! Makes each edge take values from where one block leaves them to where the next expects them.
//!
//! An edge's moves run only in the lanes that take it, so a branch needs no extra block for them.

use rustc_hash::FxHashMap;

use crate::block_lists::BlockLists;
use crate::machine::{Block, Function, Instruction, Lanes, Op, Varying};
use crate::registers::Partition;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    Slot(u8),
    /// The scratch memory of this varying.
    Memory(Varying),
}

/// What is in slots at the two ends of each block. Everything else that is live is in its memory.
pub struct Boundaries {
    /// Without the phis.
    pub entry: BlockLists<(Varying, u8)>,
    /// Sorted.
    pub exit: BlockLists<(Varying, u8)>,
}

impl Boundaries {
    pub fn new(function: &Function) -> Self {
        Self { entry: BlockLists::new(function, 0), exit: BlockLists::new(function, 0) }
    }

    /// Where a block leaves a live value.
    pub fn location(&self, block: Block, varying: Varying) -> Location {
        let exit = &self.exit[block];
        let found = exit.binary_search_by_key(&varying, |resident| resident.0);
        found.map_or(Location::Memory(varying), |index| Location::Slot(exit[index].1))
    }
}

pub fn connect_blocks(function: &mut Function, boundaries: &Boundaries, partition: &Partition) {
    for from in function.blocks.ids() {
        let exit = function.blocks[from].exit;
        for (index, &to) in exit.successors().iter().enumerate() {
            let target = &function.blocks[to];
            let edge = target.predecessors.iter().position(|&block| block == from).expect("the edge exists");
            let kept = boundaries.entry[to].iter().map(|&(varying, slot)| (Location::Slot(slot), varying));
            let merged = target.phis.iter().filter_map(|phi| {
                let place = if phi.in_memory {
                    Location::Memory(phi.result.varying()?)
                } else {
                    Location::Slot(phi.result.slot)
                };
                Some((place, phi.sources[edge]?.varying()?))
            });
            let copies = kept.chain(merged).map(|(place, varying)| (place, boundaries.location(from, varying)));
            let copies: Vec<_> = copies.filter(|copy| copy.0 != copy.1).collect();
            if copies.is_empty() {
                continue;
            }
            let ops = sequence(copies, partition);
            let data = &mut function.blocks[from];
            data.edge_moves[index] =
                ops.into_iter().map(|op| Instruction::bare(op, Lanes::Active, data.position)).collect();
        }
    }
}

/// Orders copies, given as target and source, that must seem to happen at once.
fn sequence(mut copies: Vec<(Location, Location)>, partition: &Partition) -> Vec<Op> {
    let mut ops = Vec::new();
    let mut add = |to: Location, from: Location| match (to, from) {
        (Location::Slot(to), Location::Slot(from)) => ops.push(Op::Move { to, from }),
        (Location::Slot(to), Location::Memory(from)) => ops.push(Op::Fill { to, from }),
        (Location::Memory(to), Location::Slot(from)) => ops.push(Op::Spill { to, from }),
        (Location::Memory(to), Location::Memory(from)) => {
            let transit = partition.transit_slot();
            ops.extend([Op::Fill { to: transit, from }, Op::Spill { to, from: transit }]);
        }
    };
    let mut readers: FxHashMap<Location, u32> = FxHashMap::default();
    copies.iter().for_each(|copy| *readers.entry(copy.1).or_default() += 1);
    let mut writers: FxHashMap<Location, usize> =
        copies.iter().enumerate().map(|(index, copy)| (copy.0, index)).collect();

    // First whatever overwrites nothing that is still needed; then only cycles are left.
    for breaks_cycles in [false, true] {
        for start in 0..copies.len() {
            let (to, _) = copies[start];
            if breaks_cycles && writers.contains_key(&to) {
                let mut last = start;
                while copies[last].1 != to {
                    last = writers[&copies[last].1];
                }
                copies[last].1 = Location::Slot(partition.spare_slot());
                add(copies[last].1, to);
                readers.remove(&to);
            }
            let mut free = to;
            while readers.get(&free).is_none_or(|&count| count == 0)
                && let Some(index) = writers.remove(&free)
            {
                add(free, copies[index].1);
                free = copies[index].1;
                readers.entry(free).and_modify(|count| *count -= 1);
            }
        }
    }
    ops
}
