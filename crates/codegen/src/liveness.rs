//! Which varyings are live where, along the paths that lanes take.
//!
//! The graph is reducible and in SSA form, so two passes are enough (Boissinot and others, "A Non-Iterative Data-Flow
//! Algorithm for Computing Liveness Sets in Strict SSA Programs", 2011): one backward that ignores back edges, and one
//! that makes whatever enters a loop live throughout it.

use xebec_ir::Table;

use crate::block_lists::BlockLists;
use crate::machine::{Block, Function, Operand, Varying};

/// The most varyings that may be live into the blocks of a function, in sum,
const MAX_LIVE_IN: usize = 1 << 24;
/// besides so many for each block, which is more than the registers hold.
const MAX_LIVE_IN_EACH: usize = 256;

pub struct Liveness {
    /// Sorted, and without the block's own phis.
    live_in: BlockLists<Varying>,
}

/// A set of varyings that is emptied in constant time.
pub struct VaryingSet {
    stamps: Table<Varying, u32>,
    stamp: u32,
    count: u32,
}

impl VaryingSet {
    pub fn new(function: &Function) -> Self {
        Self { stamps: Table::filled(function.varying_count, 0), stamp: 1, count: 0 }
    }

    pub fn clear(&mut self) {
        self.stamp += 1;
        self.count = 0;
    }

    pub fn contains(&self, varying: Varying) -> bool {
        self.stamps[varying] == self.stamp
    }

    /// Whether it is new.
    pub fn insert(&mut self, varying: Varying) -> bool {
        let is_new = std::mem::replace(&mut self.stamps[varying], self.stamp) != self.stamp;
        self.count += u32::from(is_new);
        is_new
    }

    /// Whether it was there.
    pub fn remove(&mut self, varying: Varying) -> bool {
        let was_there = std::mem::take(&mut self.stamps[varying]) == self.stamp;
        self.count -= u32::from(was_there);
        was_there
    }
}

impl Liveness {
    /// The sets take memory for each varying and block, so a function with too many of both gets a reason instead.
    pub fn new(function: &Function) -> Result<Self, String> {
        let (mut total, limit) = (0, MAX_LIVE_IN + MAX_LIVE_IN_EACH * function.blocks.len());
        let mut count = |more: usize| {
            total += more;
            let reason =
                || format!("the values that are live into each of its blocks pass the limit of {limit} in sum");
            if total <= limit { Ok(()) } else { Err(reason()) }
        };
        let mut liveness = Self { live_in: BlockLists::new(function, 0) };
        let mut seen = VaryingSet::new(function);
        let mut live = Vec::new();
        // Nothing is live into the entry, which is all that many kernels have.
        for (block, data) in function.blocks.iter().rev().filter(|(_, data)| !data.predecessors.is_empty()) {
            // In SSA form, what a block reads is live into it unless the block has defined it by then.
            seen.clear();
            live.clear();
            data.phis.iter().filter_map(|phi| phi.result.varying()).for_each(|varying| _ = seen.insert(varying));
            for instruction in &data.instructions {
                let results = usize::from(instruction.result_count);
                for (index, operand) in instruction.operands.iter().enumerate() {
                    if let Some(varying) = operand.varying()
                        && seen.insert(varying)
                        && index >= results
                    {
                        live.push(varying);
                    }
                }
            }
            liveness
                .live_out(function, block)
                .filter(|&varying| seen.insert(varying))
                .for_each(|varying| live.push(varying));
            count(live.len())?;
            liveness.live_in.set(block, live.iter().copied()).sort_unstable();
        }
        // Outer loops come first, so each block need only take from the header of its innermost loop.
        let mut open: Vec<(Block, Block)> = Vec::new();
        for (block, data) in function.blocks.iter() {
            while open.pop_if(|&mut (_, latch)| latch < block).is_some() {}
            if let Some(&(header, _)) = open.last() {
                live.clear();
                live.extend_from_slice(&liveness.live_in[block]);
                live.extend_from_slice(&liveness.live_in[header]);
                live.sort();
                live.dedup();
                if live.len() > liveness.live_in[block].len() {
                    count(live.len() - liveness.live_in[block].len())?;
                    liveness.live_in.set(block, live.iter().copied());
                }
            }
            open.extend(data.latch.map(|latch| (block, latch)));
        }
        Ok(liveness)
    }

    pub fn live_in(&self, block: Block) -> &[Varying] {
        &self.live_in[block]
    }

    /// What is live at the block's exit, phis' sources included. A varying may come twice.
    pub fn live_out<'a>(&'a self, function: &'a Function, block: Block) -> impl Iterator<Item = Varying> + 'a {
        function.blocks[block].exit.successors().iter().flat_map(move |&successor| {
            let sources = function.phi_copies(block, successor).filter_map(|(_, source)| source.varying());
            self.live_in[successor].iter().copied().chain(sources)
        })
    }

    /// Sets [`Operand::dies`] everywhere, and measures how many varyings need a register at once.
    pub fn mark_deaths(&self, function: &mut Function) -> Demand {
        let (mut demand, mut live) = (Demand::empty(function), VaryingSet::new(function));
        function.blocks.ids().for_each(|block| self.mark_deaths_in(block, function, &mut live, &mut demand));
        demand
    }

    /// The same for one block. `live` is a set to work in.
    pub fn mark_deaths_in(&self, block: Block, function: &mut Function, live: &mut VaryingSet, demand: &mut Demand) {
        live.clear();
        self.live_out(function, block).for_each(|varying| _ = live.insert(varying));
        let data = &mut function.blocks[block];
        let mut peak = live.count.max((self.live_in[block].len() + data.phis.len()) as u32);
        let at = demand.at.set(block, std::iter::repeat_n(0, data.instructions.len()));
        for (instruction, at) in data.instructions.iter_mut().zip(at).rev() {
            let keeps_sources = instruction.keeps_sources();
            let (results, sources) = instruction.operands_mut();
            let mut defined = 0;
            for (varying, dies) in varyings(results) {
                *dies = !live.remove(varying);
                defined += 1;
            }
            let passing = live.count;
            varyings(sources).for_each(|(varying, dies)| *dies = live.insert(varying));
            let is_beside = keeps_sources && !instruction.adds_in_place();
            *at = if is_beside { live.count + defined } else { live.count.max(passing + defined) };
            peak = peak.max(*at);
        }
        data.phis.iter_mut().for_each(|phi| phi.result.dies = phi.result.varying().is_some_and(|v| !live.contains(v)));
        demand.peaks[block] = peak;
    }
}

fn varyings(operands: &mut [Operand]) -> impl Iterator<Item = (Varying, &mut bool)> {
    operands.iter_mut().filter_map(|operand| Some((operand.varying()?, &mut operand.dies)))
}

/// How many varyings need a register at once.
pub struct Demand {
    /// At each instruction.
    pub at: BlockLists<u32>,
    /// The most in each block.
    pub peaks: Table<Block, u32>,
}

impl Demand {
    /// With no block measured yet.
    pub fn empty(function: &Function) -> Self {
        let count = function.blocks.values().map(|data| data.instructions.len()).sum();
        Self { at: BlockLists::new(function, count), peaks: Table::filled(function.blocks.len(), 0) }
    }

    pub fn peak(&self) -> u32 {
        self.peaks.values().copied().max().unwrap_or(0)
    }
}
