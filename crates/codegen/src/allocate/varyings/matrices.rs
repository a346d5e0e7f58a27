//! The part of the walk that assigns matrix products and the messages that feed them, which need long runs of slots.

use super::{SlotSet, Walk, Wish};
use crate::machine::{Instruction, Operand, Varying};

/// The rows of the largest matrix.
const LONGEST_RUN: u32 = 8;
/// The slots that other values take in turn. If they wandered further, they would break up the runs.
pub(super) const TURN: u32 = 8;

impl<S: SlotSet> Walk<'_, S> {
    /// Lines up the three matrices. The results replace the sums if those die, and otherwise lie apart from all three.
    #[cold]
    pub(super) fn assign_product(&mut self, instruction: &mut Instruction) {
        self.gather(instruction);
        // What is in line already stays, so that a factor never pushes a tile aside.
        let (mut settled, mut scattered) = (S::NONE, Vec::new());
        for run in instruction.matrices().into_iter().filter(|run| !run.is_empty()) {
            let first = self.slots_of(&run[..1]).take_first().expect("sources are in slots");
            let is_in_line =
                (first..).zip(run).all(|(slot, row)| row.varying().and_then(|it| self.slots[it]) == Some(slot));
            if is_in_line { settled = settled | S::run(first, run.len()) } else { scattered.push(run) }
        }
        for run in scattered.into_iter().rev() {
            self.line_up(run, settled);
            settled = settled | self.slots_of(run);
        }
        let are_located = self.locate(instruction.operands_mut().1);
        debug_assert!(are_located);
        let first = match instruction.matrices() {
            [_, _, sums] if instruction.adds_in_place() => {
                self.release_dead(sums);
                sums[0].slot
            }
            _ => self.clear_run(instruction.results(), settled, settled),
        };
        for (slot, result) in (first..).zip(instruction.operands_mut().0) {
            result.slot = slot;
            self.define(result.varying().expect("a product's results vary"), slot);
        }
        self.release_dead(&instruction.operands);
    }

    /// Whether a run takes slots that a tile or a factor still needs, which would have to be lined up again.
    pub(super) fn disturbs_matrix(&self, first: u8, length: usize) -> bool {
        self.has_matrices && S::members(S::run(first, length)).any(|slot| self.hints.is_wished_for(slot, self.now + 1))
    }

    /// Where results should start that are all or part of a matrix, if there is room for the whole of it.
    #[cold]
    pub(super) fn start_in_matrix(&mut self, results: &[Operand]) -> Option<u8> {
        let first: Varying = results[0].varying()?;
        let Wish::Within { index, length } = self.hints.wishes(first).next()? else { return None };
        (usize::from(index) + results.len() <= length.into()).then_some(())?;
        Some(self.matrix_run(self.free, length)? + index)
    }

    /// A run among `free` for a matrix. Runs are counted from the top, as tiles are, so that they leave no gaps.
    #[cold]
    pub(super) fn matrix_run(&mut self, free: S, length: u8) -> Option<u8> {
        let (starts, top) = (self.free_runs(free, length.into()), self.partition.slots);
        let is_unwished = |&first: &u8| (first..first + length).all(|slot| !self.hints.is_wished_for(slot, self.now));
        let is_aligned = |&first: &u8| (top - u32::from(first)).is_multiple_of(length.into());
        let aligned = || S::members(starts).filter(is_aligned).filter(is_unwished);
        // They are taken in turn, so that a load need not wait for the product that reads the last one.
        let in_turn = || aligned().filter(|&first| first < self.last_run).last().or_else(|| aligned().last());
        // A short run goes where a long one cannot, if there is such a place.
        let breaks_none = |&first: &u8| {
            let end = u32::from(first) + (top - 1 - u32::from(first)) % LONGEST_RUN + 1;
            end.checked_sub(LONGEST_RUN)
                .is_none_or(|start| S::run(start as u8, LONGEST_RUN as usize) & !free != S::NONE)
        };
        let in_turn = aligned().filter(breaks_none).last().or_else(in_turn);
        self.last_run =
            in_turn.or_else(|| S::members(starts).filter(is_unwished).last()).or_else(|| S::members(starts).next())?;
        Some(self.last_run)
    }
}
