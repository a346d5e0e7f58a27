//! Finds the place with the greatest demand, and the values that are live there.

use std::collections::BTreeSet;

use xebec_ir::{Position, Table};

use super::{LiveValue, Origin};
use crate::liveness::{Demand, Liveness};
use crate::machine::{Block, Function, Op, Operand, Varying};

/// An instruction or, one past a block's last, its exit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place(pub Block, pub usize);

impl Place {
    /// The first with the greatest demand, of those with a source line if there are any.
    pub fn of_peak(function: &Function, demand: &Demand) -> Self {
        let peak = demand.peak();
        let blocks = || function.blocks.ids().filter(|&block| demand.peaks[block] == peak);
        let instructions = blocks().flat_map(|block| {
            let at_peak = demand.at[block].iter().enumerate().filter(move |&(_, &live)| live == peak);
            at_peak.map(move |(index, _)| Self(block, index))
        });
        // A block's phis alone can be the peak.
        let exits = blocks().filter(|&block| !demand.at[block].contains(&peak));
        let places = instructions.chain(exits.map(|block| Self(block, demand.at[block].len())));
        places.min_by_key(|place| place.position(function) == Position::default()).expect("a function has a block")
    }

    pub fn position(self, function: &Function) -> Position {
        let data = &function.blocks[self.0];
        data.instructions.get(self.1).map_or(data.position, |instruction| instruction.position)
    }
}

/// The values that make up the demand at the peak. None is marked as spilled yet.
pub fn live_values(function: &Function, liveness: &Liveness, peak: Place) -> Vec<(Varying, LiveValue)> {
    let (definitions, reads) = (definitions(function), reads(function, peak));
    let describe = |varying: Varying| {
        let (origin, made) = definitions[varying];
        (varying, LiveValue { origin, made, read: reads[varying].1, is_spilled: false })
    };
    live_at(function, liveness, peak).into_iter().map(describe).collect()
}

fn varyings(operands: &[Operand]) -> impl Iterator<Item = Varying> {
    operands.iter().filter_map(|operand| operand.varying())
}

/// The set that [`Liveness::mark_deaths`] counts.
fn live_at(function: &Function, liveness: &Liveness, Place(block, index): Place) -> BTreeSet<Varying> {
    let data = &function.blocks[block];
    let larger = |one: BTreeSet<_>, other: BTreeSet<_>| std::cmp::max_by_key(one, other, BTreeSet::len);
    let mut live: BTreeSet<Varying> = liveness.live_out(function, block).collect();
    let Some((instruction, later)) = data.instructions[index..].split_first() else {
        let phis = data.phis.iter().filter_map(|phi| phi.result.varying());
        return larger(live, liveness.live_in(block).iter().copied().chain(phis).collect());
    };
    for instruction in later.iter().rev() {
        varyings(instruction.results()).for_each(|result| _ = live.remove(&result));
        live.extend(varyings(instruction.sources()));
    }
    let results: BTreeSet<Varying> = varyings(instruction.results()).collect();
    let before = live.difference(&results).copied().chain(varyings(instruction.sources())).collect();
    let is_beside = instruction.keeps_sources() && !instruction.adds_in_place();
    if is_beside { &before | &results } else { larger(before, &live | &results) }
}

/// What makes each varying, and where.
fn definitions(function: &Function) -> Table<Varying, (Origin, Position)> {
    let mut found = Table::filled(function.varying_count, (Origin::Computed, Position::default()));
    for instruction in function.instructions() {
        let origin = match instruction.op {
            Op::Access(_) | Op::Image(..) | Op::Tile(_) | Op::TileUnit { .. } | Op::Private(_) => Origin::Loaded,
            Op::Linkage(_) => Origin::Received,
            _ => Origin::Computed,
        };
        varyings(instruction.results()).for_each(|result| found[result] = (origin, instruction.position));
    }
    // A phi has no line of its own. A second round finds those whose last source is a later phi.
    for (_, data) in function.blocks.iter().chain(function.blocks.iter().rev()) {
        let origin = if data.latch.is_some() { Origin::Carried } else { Origin::Merged };
        for phi in &data.phis {
            let sources = data.predecessors.iter().zip(&phi.sources);
            let made = sources.filter_map(|(from, source)| Some((from, found[source.as_ref()?.varying()?].1)));
            let last = made.filter(|made| made.1 != Position::default()).max_by_key(|made| made.0);
            let position = last.map_or(Position::default(), |made| made.1);
            found[phi.result.varying().expect("only varying phis are left")] = (origin, position);
        }
    }
    found
}

/// For each varying, whether it is read from the peak on; and the first such read, or else the last before.
fn reads(function: &Function, peak: Place) -> Table<Varying, (bool, Position)> {
    let mut found = Table::filled(function.varying_count, (false, Position::default()));
    let mut note = |varying: Varying, place: Place| {
        if !found[varying].0 {
            found[varying] = (place >= peak, place.position(function));
        }
    };
    for (block, data) in function.blocks.iter() {
        for (index, instruction) in data.instructions.iter().enumerate() {
            varyings(instruction.sources()).for_each(|source| note(source, Place(block, index)));
        }
        let copies = data.exit.successors().iter().flat_map(|&successor| function.phi_copies(block, successor));
        let exit = Place(block, data.instructions.len());
        copies.filter_map(|(_, source)| source.varying()).for_each(|source| note(source, exit));
    }
    found
}
