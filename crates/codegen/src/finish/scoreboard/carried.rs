//! What the scoreboard of one piece of a kernel leaves to the later pieces.

use rustc_hash::FxHashMap;

use super::Running;
use crate::finish::blocks::Block;
use crate::finish::{Label, Listing};

#[derive(Default)]
pub(in crate::finish) struct Carried {
    /// What runs into the next piece's first line.
    pub(super) onward: Running,
    /// What runs into each label that is still ahead.
    ahead: FxHashMap<Label, Box<Running>>,
    /// For each token, the latest line that has chosen it, counted from one over all pieces.
    pub(super) last_chosen: Vec<u32>,
    pub(super) lines: u32,
    /// For [`wait_for_everything`](super::wait_for_everything): whether the last line took a token.
    pub(super) follows_token: bool,
}

impl Carried {
    /// The lines of a piece that earlier ones branch to.
    pub(in crate::finish) fn entries(&self, listing: &Listing) -> Vec<usize> {
        listing.placed().filter(|(label, _)| self.ahead.contains_key(label)).map(|(_, line)| line).collect()
    }

    /// What runs into each block from outside the piece.
    pub(super) fn arrive(&mut self, listing: &Listing, blocks: &[Block]) -> Vec<Option<Box<Running>>> {
        let mut entering: Vec<Option<Box<Running>>> = vec![None; blocks.len()];
        entering[0] = Some(Box::new(std::mem::take(&mut self.onward)));
        for (label, line) in listing.placed() {
            if !self.ahead.is_empty()
                && let Some(running) = self.ahead.remove(&label)
            {
                let block = blocks.partition_point(|block| block.lines.start < line);
                entering[block].get_or_insert_default().merge(&running);
            }
        }
        entering
    }

    /// Notes what runs from the end of a block into later pieces, which cannot look at this one's lines.
    pub(super) fn leave(&mut self, listing: &Listing, block: &Block, running: &mut Running) {
        let mut ahead =
            listing.lines[block.lines.end - 1].targets().filter(|&to| listing.line_of(to).is_none()).peekable();
        let is_last = block.lines.end == listing.lines.len();
        if is_last || ahead.peek().is_some() {
            running.pipes.forget_lines();
        }
        for label in ahead {
            self.ahead.entry(label).or_default().merge(running);
        }
        if is_last {
            self.onward.merge(running);
        }
    }
}
