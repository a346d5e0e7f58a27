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
    /// Those before this one have finished.
    first_running: usize,
    /// Counts the pipe's instructions, and may wrap.
    clock: u32,
}

impl Queue {
    fn running(&self) -> &[Recent] {
        &self.entries[self.first_running..]
    }

    fn is_busy(&self) -> bool {
        self.first_running < self.entries.len()
    }

    fn distance(&self, recent: &Recent) -> u32 {
        self.clock.wrapping_sub(recent.time)
    }

    /// Forgets the instructions at this distance or more.
    fn finish_from(&mut self, distance: u32) {
        while self.entries.get(self.first_running).is_some_and(|oldest| self.distance(oldest) >= distance) {
            self.first_running += 1;
        }
    }

    fn drop_finished(&mut self) {
        self.entries.drain(..std::mem::take(&mut self.first_running));
    }

    fn copy(&mut self, other: &Queue) {
        self.entries.clear();
        self.entries.extend_from_slice(other.running());
        (self.first_running, self.clock) = (0, other.clock);
    }

    fn merge(&mut self, other: &Queue) -> bool {
        if !self.is_busy() {
            self.copy(other);
            return !self.entries.is_empty();
        }
        self.drop_finished();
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
        if let Some(&Recent { time, .. }) = self.entries.last().filter(|_| self.entries.len() > MAX_RECENT) {
            self.entries = vec![Recent { line: ANY_LINE, time, read: Digest::MAX, written: Digest::MAX }];
        }
        grew
    }
}

#[derive(Clone, Default)]
pub(super) struct Pipes([Queue; PIPES.len()]);

impl Pipes {
    /// The weakest wait after which nothing that an instruction conflicts with is running.
    pub(super) fn conflict(&self, effects: &Effects, conflicts_with: impl Fn(usize) -> bool) -> Option<Distance> {
        let mut wait: Option<Distance> = None;
        let (touched, written) = (effects.read | effects.written, effects.written);
        for (queue, &(pipe, _)) in self.0.iter().zip(&PIPES).filter(|(queue, _)| queue.is_busy()) {
            let conflicts = |recent: &&Recent| {
                touched & recent.written | written & recent.read != 0
                    && (recent.line == ANY_LINE || conflicts_with(recent.line as usize))
            };
            if let Some(nearest) = queue.running().iter().rev().find(conflicts) {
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
        match index_of(pipe) {
            Some(index) => self.0[index].finish_from(count.into()),
            None => self.0.iter_mut().for_each(|queue| queue.finish_from(count.into())),
        }
    }

    pub(super) fn issue(&mut self, line: u32, effects: &Effects) {
        let Some(index) = effects.pipe.and_then(index_of) else { return };
        let queue = &mut self.0[index];
        if queue.first_running > MAX_RECENT {
            queue.drop_finished();
        }
        if effects.read | effects.written != 0 {
            queue.entries.push(Recent { line, time: queue.clock, read: effects.read, written: effects.written });
        }
        queue.clock = queue.clock.wrapping_add(1);
        queue.finish_from(PIPES[index].1 + 1);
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
