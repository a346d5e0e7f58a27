//! The scoreboard checker.
//!
//! Xe hardware does not track dependencies between registers: the code must say what to wait for, and if it does not,
//! results depend on timing. The simulator executes in order and so would hide such a fault. Beside it, a [`Board`]
//! holds the instructions that hardware might not have finished, and stops at any that conflicts with one of them.
//!
//! A board depends only on the path taken, not on data. So the [`Checker`] remembers the board that follows each pair
//! of a board and a straight run of code, and loops and further threads cost one look-up for each run.

mod board;
mod footprint;
mod waits;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use footprint::Footprint;
pub(crate) use waits::{awaited_pipes, awaited_tokens, pipe_of};

use crate::code::Code;
use crate::fault::Trap;
use crate::lanes::lanes_of;
use board::{Board, Doubts};

/// How many boards and passages between them are remembered before all are forgotten.
const MOST_REMEMBERED: usize = 1 << 15;
/// Stands for a jump where a run's start would.
const JUMP: usize = usize::MAX;

/// A hazard, and the index of the instruction that meets it.
pub(crate) type Checked = Result<(), (usize, Box<Trap>)>;

/// The checker's state for one thread.
#[derive(Default)]
pub(crate) struct Scoreboard {
    board: Rc<Board>,
    /// The channels that were active when each token was last taken.
    token_channels: [u32; 32],
}

/// One core's memory of the runs that it has checked.
#[derive(Default)]
pub(crate) struct Checker {
    /// Equal boards are shared, so that a board's address stands for its contents.
    boards: FxHashSet<Rc<Board>>,
    /// By a run's start and the board before it.
    passages: FxHashMap<(usize, *const Board), Passage>,
}

struct Passage {
    /// Keeps the address in the key from being used again.
    _before: Rc<Board>,
    after: Rc<Board>,
    doubts: Doubts,
}

impl Checker {
    /// Starts a thread with nothing unfinished.
    pub fn reset(&mut self, thread: &mut Scoreboard) {
        thread.board = self.share(Board::default());
    }

    /// Passes the instructions from `start` to the end of their run, with the `active` channels on.
    #[inline]
    pub fn pass_run(&mut self, code: &Code, thread: &mut Scoreboard, start: usize, active: u32) -> Checked {
        self.pass(thread, start, active, |board, doubts| {
            (start..code.steps[start].run_end as usize).try_for_each(|index| {
                board.issue(code, index, code.footprints[index], doubts).map_err(|trap| (index, trap))
            })
        })
    }

    /// Passes a jump to anywhere but the next instruction.
    #[inline]
    pub fn pass_jump(&mut self, thread: &mut Scoreboard) -> Checked {
        self.pass(thread, JUMP, 0, |board, _| {
            board.jump();
            Ok(())
        })
    }

    /// Passes one instruction whose footprint depends on a0.
    pub fn pass_indirect(
        &mut self,
        code: &Code,
        thread: &mut Scoreboard,
        index: usize,
        footprint: Footprint,
        active: u32,
    ) -> Checked {
        let (mut after, mut doubts) = (Board::clone(&thread.board), Doubts::default());
        after.issue(code, index, footprint, &mut doubts).map_err(|trap| (index, trap))?;
        thread.advance(&self.share(after), &doubts, active)
    }

    #[inline]
    fn pass(
        &mut self,
        thread: &mut Scoreboard,
        start: usize,
        active: u32,
        change: impl Fn(&mut Board, &mut Doubts) -> Checked,
    ) -> Checked {
        let key = (start, Rc::as_ptr(&thread.board));
        if let Some(passage) = self.passages.get(&key) {
            return thread.advance(&passage.after, &passage.doubts, active);
        }
        let (before, mut doubts) = (Rc::clone(&thread.board), Doubts::default());
        let mut after = Board::clone(&before);
        let changed = change(&mut after, &mut doubts);
        let after = self.share(after);
        // A doubt that proves true comes before any certain hazard, which ended the check.
        thread.advance(&after, &doubts, active).and(changed)?;
        self.passages.insert(key, Passage { _before: before, after, doubts });
        Ok(())
    }

    fn share(&mut self, board: Board) -> Rc<Board> {
        if self.boards.len().max(self.passages.len()) >= MOST_REMEMBERED {
            *self = Checker::default();
        }
        self.boards.get(&board).cloned().unwrap_or_else(|| {
            let board = Rc::new(board);
            self.boards.insert(Rc::clone(&board));
            board
        })
    }
}

impl Scoreboard {
    #[inline]
    fn advance(&mut self, after: &Rc<Board>, doubts: &Doubts, active: u32) -> Checked {
        if let Some(read) = doubts.reads.iter().find(|read| self.token_channels[read.token] & active != 0) {
            return Err((read.index, read.hazard.clone()));
        }
        for token in lanes_of(doubts.tokens_taken) {
            self.token_channels[token] = active;
        }
        self.board = Rc::clone(after);
        Ok(())
    }
}
