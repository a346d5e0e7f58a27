//! The in-order instructions that may still be running.

use xebec_isa::{Distance, Pipe};

use super::effects::Effects;

/// Each pipe, and the greatest distance at which one of its instructions may not have finished.
const PIPES: [(Pipe, u8); 3] = [(Pipe::Float, 10), (Pipe::Integer, 10), (Pipe::Long, 14)];
/// Where many paths meet, a pipe tells this many instructions apart. Beyond that, they conflict with everything.
const MAX_RECENT: usize = 32;
/// The line of an instruction that conflicts with everything.
const ANY_LINE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Recent {
    line: u32,
    /// On the path where it is least.
    distance: u8,
}

#[derive(Clone, Default)]
pub(super) struct Pipes([Vec<Recent>; PIPES.len()]);

impl Pipes {
    /// The weakest wait after which nothing that an instruction conflicts with is running.
    pub(super) fn conflict(&self, effects: &Effects, all: &[Effects]) -> Option<Distance> {
        if effects.read | effects.written == 0 {
            return None;
        }
        let mut wait: Option<Distance> = None;
        for (recents, (pipe, _)) in self.0.iter().zip(PIPES) {
            let mut nearest = u8::MAX;
            for recent in recents.iter().rev() {
                if recent.distance < nearest
                    && (recent.line == ANY_LINE || effects.depends_on(&all[recent.line as usize]))
                {
                    nearest = recent.distance;
                }
            }
            if nearest != u8::MAX {
                let count = nearest.min(Distance::MAX);
                wait = Some(wait.map_or(Distance { pipe, count }, |other| Distance {
                    pipe: Pipe::All,
                    count: count.min(other.count),
                }));
            }
        }
        wait
    }

    pub(super) fn wait(&mut self, distance: Option<Distance>) {
        let Some(distance) = distance else { return };
        for (recents, (pipe, _)) in self.0.iter_mut().zip(PIPES) {
            if distance.pipe == pipe || distance.pipe == Pipe::All {
                recents.retain(|recent| recent.distance < distance.count);
            }
        }
    }

    pub(super) fn issue(&mut self, line: u32, effects: &Effects) {
        let Some(index) = PIPES.iter().position(|&(pipe, _)| Some(pipe) == effects.pipe) else { return };
        let recents = &mut self.0[index];
        recents.retain_mut(|recent| {
            recent.distance += 1;
            recent.distance <= PIPES[index].1
        });
        if effects.read | effects.written != 0 {
            recents.push(Recent { line, distance: 1 });
        }
    }

    /// Adds what is running on another path. Says whether that adds anything to wait for.
    pub(super) fn merge(&mut self, other: &Pipes) -> bool {
        let mut grew = false;
        for (ours, theirs) in self.0.iter_mut().zip(&other.0) {
            if ours.is_empty() {
                grew |= !theirs.is_empty();
                ours.clone_from(theirs);
                continue;
            }
            for their in theirs {
                let covers =
                    |our: &Recent| (our.line == their.line || our.line == ANY_LINE) && our.distance <= their.distance;
                if !ours.iter().any(covers) {
                    ours.retain(|our| our.line != their.line);
                    ours.push(*their);
                    grew = true;
                }
            }
            if ours.len() > MAX_RECENT {
                let distance = ours.iter().fold(u8::MAX, |least, recent| least.min(recent.distance));
                *ours = vec![Recent { line: ANY_LINE, distance }];
            }
        }
        grew
    }
}
