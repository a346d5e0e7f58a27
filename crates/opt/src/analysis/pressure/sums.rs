//! Adds up what is live at each point, from the ranges in which values live.

use std::ops::Range;

use crate::analysis::register_file::Dwords;

/// How much more is live at each point than at the one before, modulo 2³².
pub struct Sums {
    pub changes: Vec<Dwords>,
}

impl Sums {
    pub fn new(points: u32) -> Self {
        Self { changes: vec![Dwords::default(); points as usize + 1] }
    }

    pub fn totals(&self) -> impl Iterator<Item = Dwords> {
        self.changes[..self.changes.len() - 1].iter().scan(Dwords::default(), |live, change| {
            live.varying = live.varying.wrapping_add(change.varying);
            live.uniform = live.uniform.wrapping_add(change.uniform);
            Some(*live)
        })
    }

    pub fn add(&mut self, points: Range<u32>, size: Dwords) {
        if !points.is_empty() {
            let start = &mut self.changes[points.start as usize];
            start.varying = start.varying.wrapping_add(size.varying);
            start.uniform = start.uniform.wrapping_add(size.uniform);
            let end = &mut self.changes[points.end as usize];
            end.varying = end.varying.wrapping_sub(size.varying);
            end.uniform = end.uniform.wrapping_sub(size.uniform);
        }
    }
}
