//! What the scoreboard needs to know of one instruction.

use std::ops::Range;

use xebec_isa::{File, Footprint, Instruction, Pipe, Span, Target};

use crate::finish::workarounds::{self, LocalAccess};
use crate::finish::{Line, Listing};

/// Registers folded into 64 bits. Most pairs of instructions share none, and this shows it in one step.
pub(super) type Digest = u64;

/// The bit that stands for every register outside the general file.
pub(super) const ARCHITECTURE: Digest = 1;

pub(super) struct Effects {
    pub footprint: Footprint,
    pub read: Digest,
    pub written: Digest,
    pub pipe: Option<Pipe>,
    /// The hardware writes a byte by reading its word and writing that back.
    pub writes_bytes: bool,
    pub ends_thread: bool,
    /// A call or a return, which waits for everything.
    pub leaves_function: bool,
    pub waits_for_all_pipes: bool,
    /// The hardware cannot order the uses of registers such as cr0 and sr0, so the pipes drain before and after one.
    /// So they do around a call, and after an instruction for which a workaround asks it.
    pub holds_up_next: bool,
    reads_whole_registers: bool,
    pub local: LocalAccess,
}

/// The spans' digest, and whether any is in a register such as cr0 or sr0.
#[inline]
fn digest(spans: &[Span], target: &Target) -> (Digest, bool) {
    let (mut digest, mut has_thread_state) = (0, false);
    for span in spans {
        if span.file == File::General {
            let Range { start, end } = span.registers(target);
            digest |= (!Digest::MAX.unbounded_shl(end - start)).rotate_left(start);
        } else {
            digest |= ARCHITECTURE;
            has_thread_state |= !matches!(span.file, File::Accumulator | File::Flag | File::Address);
        }
    }
    (digest, has_thread_state)
}

fn any(ours: &[Span], theirs: &[Span], clash: impl Fn(&Span, &Span) -> bool) -> bool {
    // `theirs` is mostly one span, and to try all of `ours` is faster than to guess where to stop.
    theirs.iter().any(|their| ours.iter().fold(false, |found, our| found | clash(our, their)))
}

#[cold]
fn share_word(ours: &[Span], theirs: &[Span]) -> bool {
    let words = |span: &Span| Span { start: span.start & !1, end: span.end + (span.end & 1), ..*span };
    any(ours, theirs, |a, b| words(a).overlaps(&words(b)))
}

impl Effects {
    const NONE: Effects = Effects {
        footprint: Footprint::EMPTY,
        read: 0,
        written: 0,
        pipe: None,
        writes_bytes: false,
        ends_thread: false,
        leaves_function: false,
        waits_for_all_pipes: false,
        holds_up_next: false,
        reads_whole_registers: false,
        local: LocalAccess::NONE,
    };

    /// Becomes the instruction's, in place: to copy what was just written in small pieces would stall the host.
    fn describe(&mut self, instruction: &Instruction, indirect_reach: Option<Span>, target: &Target) {
        self.footprint.trace(instruction, target);
        if let Some(reach) = indirect_reach {
            self.footprint.confine_indirect(reach, target);
        }
        let (read, reads_thread_state) = digest(self.footprint.reads(), target);
        let (written, writes_thread_state) = digest(self.footprint.writes(), target);
        (self.read, self.written) = (read, written);
        self.leaves_function = crate::finish::leaves_function(instruction);
        let drains = self.leaves_function | reads_thread_state | writes_thread_state;
        self.pipe = instruction.pipe(target);
        self.writes_bytes = instruction.destination.ty.bytes() == 1;
        self.ends_thread = instruction.ends_thread();
        self.waits_for_all_pipes = drains || workarounds::waits_for_all_pipes(instruction, target);
        self.holds_up_next = drains || workarounds::holds_up_next(instruction, target);
        self.reads_whole_registers = workarounds::reads_whole_registers(&self.footprint, target);
        self.local = workarounds::local_access(instruction, target);
    }

    /// Whether this instruction must wait for the `earlier` in-order one.
    #[inline(always)]
    fn conflicts_with(&self, earlier: &Effects) -> bool {
        let (ours, theirs) = (&self.footprint, &earlier.footprint);
        if (self.writes_bytes || earlier.writes_bytes) && share_word(ours.writes(), theirs.writes()) {
            return true;
        }
        if self.reads_whole_registers && self.read & earlier.written != 0 {
            return true;
        }
        // One pipe reads and writes in order, and tracks its own flags and accumulators.
        if self.pipe == earlier.pipe {
            let is_tracked = |span: &Span| matches!(span.file, File::Flag | File::Accumulator);
            return self.read & earlier.written != 0
                && any(ours.reads(), theirs.writes(), |a, b| !is_tracked(b) & a.overlaps(b));
        }
        self.conflicts_across_pipes(earlier)
    }

    #[inline(never)]
    fn conflicts_across_pipes(&self, earlier: &Effects) -> bool {
        let (ours, theirs) = (&self.footprint, &earlier.footprint);
        // The accumulators' bytes are laid out differently for each type, so any two uses may meet.
        let clash = |a: &Span, b: &Span| a.overlaps(b) | (a.file == File::Accumulator) & (b.file == File::Accumulator);
        self.read & earlier.written != 0 && any(ours.reads(), theirs.writes(), clash)
            || self.written & earlier.written != 0 && any(ours.writes(), theirs.writes(), clash)
            || self.written & earlier.read != 0 && any(theirs.reads(), ours.writes(), clash)
    }
}

/// The effects of the lines that were met last, with their numbers. Those of all lines would not stay in the cache.
pub(super) struct Remembered {
    lines: Vec<(usize, Effects)>,
    indirect_reach: Option<Span>,
}

impl Remembered {
    const LINES: usize = 2048;

    pub(super) fn new(listing: &Listing) -> Remembered {
        let lines = Vec::with_capacity(listing.lines.len().min(Self::LINES));
        Remembered { lines, indirect_reach: listing.indirect_reach }
    }

    /// Lines must first be met in order.
    pub(super) fn remember(&mut self, line: usize, lines: &[Line], target: &Target) {
        let entry = match self.lines.get_mut(line % Self::LINES) {
            Some((found, _)) if *found == line => return,
            Some(other) => other,
            None => self.lines.push_mut((line, Effects::NONE)),
        };
        entry.0 = line;
        entry.1.describe(&lines[line].instruction, self.indirect_reach, target);
    }

    pub(super) fn get(&self, line: usize) -> Option<&Effects> {
        self.lines.get(line % Self::LINES).filter(|entry| entry.0 == line).map(|entry| &entry.1)
    }

    /// Whether an instruction must wait for an earlier line.
    pub(super) fn conflict(&self, effects: &Effects, earlier: usize, lines: &[Line], target: &Target) -> bool {
        match self.get(earlier) {
            Some(earlier) => effects.conflicts_with(earlier),
            None => self.conflict_with_forgotten(effects, &lines[earlier].instruction, target),
        }
    }

    #[cold]
    fn conflict_with_forgotten(&self, effects: &Effects, instruction: &Instruction, target: &Target) -> bool {
        let mut earlier = Effects::NONE;
        earlier.describe(instruction, self.indirect_reach, target);
        effects.conflicts_with(&earlier)
    }
}
