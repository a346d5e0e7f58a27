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

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use board::Board;
pub(crate) use footprint::Footprint;

use crate::code::Code;
use crate::fault::Trap;

/// How many boards and steps between them are remembered before all are forgotten.
const MOST_REMEMBERED: usize = 1 << 15;

/// Stands for a jump where a run's start would.
const JUMP: usize = usize::MAX;

/// One core's memory of the runs that it has checked.
#[derive(Default)]
pub(crate) struct Checker {
    /// Equal boards are shared, so that a board's address stands for its contents.
    boards: FxHashSet<Rc<Board>>,
    /// From a run's start and the board before it, to that board (which keeps its address in use) and the next.
    steps: FxHashMap<(usize, *const Board), [Rc<Board>; 2]>,
}

/// A hazard, and the index of the instruction that meets it.
pub(crate) type Checked = Result<(), (usize, Box<Trap>)>;

impl Checker {
    pub fn empty_board(&mut self) -> Rc<Board> {
        self.share(Board::default())
    }

    /// Moves `board` past the instructions from `start` to the end of their run.
    #[inline]
    pub fn pass_run(&mut self, code: &Code, board: &mut Rc<Board>, start: usize) -> Checked {
        match self.steps.get(&(start, Rc::as_ptr(board))) {
            Some([_, after]) => *board = Rc::clone(after),
            None => self.check_run(code, board, start)?,
        }
        Ok(())
    }

    /// Moves `board` past a jump to anywhere but the next instruction.
    #[inline]
    pub fn pass_jump(&mut self, board: &mut Rc<Board>) {
        match self.steps.get(&(JUMP, Rc::as_ptr(board))) {
            Some([_, after]) => *board = Rc::clone(after),
            None => self.remember(JUMP, board, board.after_jump()),
        }
    }

    /// Moves `board` past one instruction whose footprint depends on a0.
    pub fn pass_indirect(&mut self, code: &Code, board: &mut Rc<Board>, index: usize, footprint: Footprint) -> Checked {
        let mut after = Board::clone(board);
        after.issue(code, index, footprint).map_err(|trap| (index, trap))?;
        *board = self.share(after);
        Ok(())
    }

    fn check_run(&mut self, code: &Code, board: &mut Rc<Board>, start: usize) -> Checked {
        let mut after = Board::clone(board);
        for index in start..code.steps[start].run_end as usize {
            after.issue(code, index, code.footprints[index]).map_err(|trap| (index, trap))?;
        }
        self.remember(start, board, after);
        Ok(())
    }

    fn remember(&mut self, start: usize, board: &mut Rc<Board>, after: Board) {
        let after = self.share(after);
        let before = std::mem::replace(board, Rc::clone(&after));
        self.steps.insert((start, Rc::as_ptr(&before)), [before, after]);
    }

    fn share(&mut self, board: Board) -> Rc<Board> {
        if self.boards.len().max(self.steps.len()) >= MOST_REMEMBERED {
            *self = Checker::default();
        }
        self.boards.get(&board).cloned().unwrap_or_else(|| {
            let board = Rc::new(board);
            self.boards.insert(Rc::clone(&board));
            board
        })
    }
}
