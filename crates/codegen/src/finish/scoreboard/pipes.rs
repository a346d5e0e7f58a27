//! The in-order instructions that may still be running.

use xebec_isa::{Distance, Pipe};

use super::effects::{Digest, Effects};

/// Each pipe, and the greatest distance at which one of its instructions may not have finished.
const PIPES: [(Pipe, u32); 4] = [(Pipe::Float, 10), (Pipe::Integer, 10), (Pipe::Long, 14), (Pipe::Math, 17)];
/// Where many paths meet, a pipe tells this many instructions apart. Beyond that, they conflict with everything.
const MAX_RECENT: usize = 32;
/// The line of an instruction that conflicts with everything.
const ANY_LINE: u32 = u32::MAX;

/// A pipe's place in [`PIPES`], unless it stands for them all.
fn index_of(pipe: Pipe) -> Option<usize> {
    match pipe {
        Pipe::Float => Some(0),
        Pipe::Integer => Some(1),
        Pipe::Long => Some(2),
        Pipe::Math => Some(3),
        Pipe::All | Pipe::Inferred => None,
    }
}

#[derive(Clone, Copy)]
struct Recent {
    line: u32,
    /// The pipe's clock less the instruction's distance, on the path where that is least.
    time: u32,
    read: Digest,
    written: Digest,
}

/// One pipe.
#[derive(Clone, Default)]
struct Queue {
    /// The oldest first.
    entries: Vec<Recent>,
    /// Those at a greater distance have finished. So a wait only lowers this, and need not look at any entry.
    reach: u32,
    /// Counts the pipe's instructions, and may wrap.
    clock: u32,
}

impl Queue {
    fn finished_count(&self) -> usize {
        self.entries.len() - self.latest_first().count()
    }

    fn running(&self) -> &[Recent] {
        &self.entries[self.finished_count()..]
    }

    /// The running ones.
    fn latest_first(&self) -> impl Iterator<Item = &Recent> {
        self.entries.iter().rev().take_while(|recent| self.distance(recent) <= self.reach)
    }

    fn distance(&self, recent: &Recent) -> u32 {
        self.clock.wrapping_sub(recent.time)
    }

    fn drop_finished(&mut self) {
        self.entries.drain(..self.finished_count());
    }

    fn copy(&mut self, other: &Queue) {
        self.entries.clear();
        if other.reach > 0 {
            self.entries.extend_from_slice(other.running());
        }
        (self.reach, self.clock) = (other.reach, other.clock);
    }

    fn merge(&mut self, other: &Queue) -> bool {
        if other.latest_first().next().is_none() {
            return false;
        }
        if self.latest_first().next().is_none() {
            self.copy(other);
            return true;
        }
        self.drop_finished();
        self.reach = self.reach.max(other.reach);
        let mut grew = false;
        for their in other.running() {
            let distance = other.distance(their);
            let covers =
                |our: &Recent| (our.line == their.line || our.line == ANY_LINE) && self.distance(our) <= distance;
            if !self.entries.iter().any(covers) {
                self.entries.retain(|our| our.line != their.line);
                let place = self.entries.partition_point(|our| self.distance(our) >= distance);
                self.entries.insert(place, Recent { time: self.clock.wrapping_sub(distance), ..*their });
                grew = true;
            }
        }
        if self.entries.len() > MAX_RECENT {
            self.forget_lines();
        }
        grew
    }

    /// Leaves only the latest instruction, which then conflicts with everything.
    fn forget_lines(&mut self) {
        if let Some(&Recent { time, .. }) = self.entries.last() {
            self.entries = vec![Recent { line: ANY_LINE, time, read: Digest::MAX, written: Digest::MAX }];
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Pipes([Queue; PIPES.len()]);

impl Pipes {
    /// The weakest wait after which nothing that an instruction conflicts with is running.
    pub(super) fn conflict(&self, effects: &Effects, conflicts_with: impl Fn(usize) -> bool) -> Option<Distance> {
        let mut wait: Option<Distance> = None;
        let (touched, written) = (effects.read | effects.written, effects.written);
        for (queue, &(pipe, _)) in self.0.iter().zip(&PIPES).filter(|(queue, _)| queue.reach > 0) {
            let conflicts = |recent: &&Recent| {
                touched & recent.written | written & recent.read != 0
                    && (recent.line == ANY_LINE || conflicts_with(recent.line as usize))
            };
            if let Some(nearest) = queue.latest_first().find(conflicts) {
                let count = queue.distance(nearest).min(Distance::MAX.into()) as u8;
                wait = Some(wait.map_or(Distance { pipe, count }, |other| Distance {
                    pipe: Pipe::All,
                    count: count.min(other.count),
                }));
            }
        }
        wait
    }

    pub(super) fn wait(&mut self, distance: Option<Distance>) {
        let Some(Distance { pipe, count }) = distance else { return };
        for (queue, &(own, _)) in self.0.iter_mut().zip(&PIPES) {
            let is_awaited = (pipe == own) | (pipe == Pipe::All);
            queue.reach = queue.reach.min(if is_awaited { u32::from(count) - 1 } else { u32::MAX });
        }
    }

    pub(super) fn issue(&mut self, line: u32, effects: &Effects) {
        let Some(index) = effects.pipe.and_then(index_of) else { return };
        let queue = &mut self.0[index];
        if queue.entries.len() >= 2 * MAX_RECENT {
            queue.drop_finished();
        }
        if effects.read | effects.written != 0 {
            queue.entries.push(Recent { line, time: queue.clock, read: effects.read, written: effects.written });
        }
        queue.clock = queue.clock.wrapping_add(1);
        queue.reach = PIPES[index].1.min(queue.reach + 1);
    }

    /// Stays safe without the lines that are running.
    pub(super) fn forget_lines(&mut self) {
        self.0.iter_mut().for_each(Queue::forget_lines);
    }

    /// Becomes like the other, in the memory that it has.
    pub(super) fn copy(&mut self, other: &Pipes) {
        self.0.iter_mut().zip(&other.0).for_each(|(ours, theirs)| ours.copy(theirs));
    }

    /// Adds what is running on another path. Says whether that adds anything to wait for.
    pub(super) fn merge(&mut self, other: &Pipes) -> bool {
        self.0.iter_mut().zip(&other.0).fold(false, |grew, (ours, theirs)| ours.merge(theirs) | grew)
    }
}
