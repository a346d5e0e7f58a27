//! Finds the tiles of sums that matrix products add to, and gives each its slots before anything else has any.
//!
//! A tile is a *web*: the sums that a product reads for the last time, its results, and whatever phis join with those.
//! If every varying of a row takes the row's slot, the tile never moves. These are only wishes, so a web whose members
//! overlap in time costs moves and nothing worse.

use std::collections::BTreeMap;

use xebec_ir::{Id, Table};

use crate::machine::{Function, Op, Varying};
use crate::timeline::Timeline;

/// A varying, the slot that it should have, and until when its tile needs that.
pub type Place = (Varying, u8, u32);

/// Disjoint sets of varyings.
struct Webs(Table<Varying, Varying>);

impl Webs {
    fn root(&mut self, mut varying: Varying) -> Varying {
        while self.0[varying] != varying {
            self.0[varying] = self.0[self.0[varying]];
            varying = self.0[varying];
        }
        varying
    }

    fn join(&mut self, one: Option<Varying>, other: Option<Varying>) {
        if let Some((one, other)) = one.zip(other) {
            let (one, other) = (self.root(one), self.root(other));
            self.0[one] = other;
        }
    }
}

/// Tiles fill the `slots` from the top down. Those that find no room get no place.
#[cold]
pub fn place_tiles(function: &Function, timeline: &Timeline, slots: u32) -> Vec<Place> {
    let varyings = || (0..function.varying_count).map(Varying::new);
    let products = || function.instructions().filter(|instruction| matches!(instruction.op, Op::MatrixProduct(_)));
    let mut webs = Webs(varyings().collect());
    for phi in function.blocks.values().flat_map(|block| &block.phis) {
        phi.sources.iter().flatten().for_each(|source| webs.join(source.varying(), phi.result.varying()));
    }
    for product in products().filter(|product| product.adds_in_place()) {
        let rows = product.matrices()[2].iter().zip(product.results());
        rows.for_each(|(sum, result)| webs.join(sum.varying(), result.varying()));
    }

    // When each web is first and last mentioned.
    let mut spans: Table<Varying, (u32, u32)> = Table::filled(function.varying_count, (u32::MAX, 0));
    for (block, data) in function.blocks.iter() {
        let start = timeline.start(block);
        let phis = data.phis.iter().map(|phi| (data.latch.map_or(start, |latch| timeline.end(latch)), phi.result));
        let timed = (start..).zip(&data.instructions);
        for (time, operand) in
            phis.chain(timed.flat_map(|(time, it)| it.operands.iter().map(move |&operand| (time, operand))))
        {
            if let Some(varying) = operand.varying() {
                let span = &mut spans[webs.root(varying)];
                *span = (span.0.min(time), span.1.max(time));
            }
        }
    }
    let tile = |results: &[crate::machine::Operand]| -> (u32, u32, Vec<Varying>) {
        let rows: Vec<Varying> = results.iter().filter_map(|result| Some(webs.root(result.varying()?))).collect();
        let (start, end) =
            rows.iter().fold((u32::MAX, 0), |(start, end), &row| (start.min(spans[row].0), end.max(spans[row].1)));
        (start, end, rows)
    };
    let mut tiles: Vec<_> = products().map(|product| product.results()).map(tile).collect();
    tiles.sort_by_key(|tile| tile.0);

    let mut free_from = vec![0; slots as usize];
    let mut placed: BTreeMap<Varying, (u8, u32)> = BTreeMap::new();
    for (start, end, rows) in tiles {
        let runs = free_from.rchunks_exact_mut(rows.len()).zip(1..);
        let mut free = runs.filter(|(run, _)| run.iter().all(|&from| from <= start));
        if let Some((run, number)) = free.next().filter(|_| !rows.iter().any(|row| placed.contains_key(row))) {
            run.fill(end + 1);
            let first = (slots as usize - number * rows.len()) as u8;
            placed.extend(rows.into_iter().zip((first..).map(|slot| (slot, end))));
        }
    }
    varyings().filter_map(|varying| placed.get(&webs.root(varying)).map(|&(slot, end)| (varying, slot, end))).collect()
}
