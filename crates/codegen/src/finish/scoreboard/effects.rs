//! What the scoreboard needs to know of one instruction.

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

fn digest(spans: &[Span], target: &Target) -> Digest {
    let bits = |span: &Span| match (span.file, span.registers(target)) {
        (File::General, registers) if registers.len() >= 64 => Digest::MAX,
        (File::General, registers) => ((1 << registers.len()) - 1_u64).rotate_left(registers.start),
        _ => ARCHITECTURE,
    };
    spans.iter().map(bits).fold(0, |all, bits| all | bits)
}

impl Effects {
    fn of(instruction: &Instruction, indirect_reach: Option<Span>, target: &Target) -> Effects {
        let mut footprint = instruction.footprint(target);
        if let Some(reach) = indirect_reach {
            footprint.confine_indirect(reach, target);
        }
        let (read, written) = (digest(footprint.reads(), target), digest(footprint.writes(), target));
        let is_thread_state =
            |span: &Span| !matches!(span.file, File::General | File::Accumulator | File::Flag | File::Address);
        let leaves_function = crate::finish::leaves_function(instruction);
        let touches_thread_state = leaves_function
            || (read | written) & ARCHITECTURE != 0
                && footprint.reads().iter().chain(footprint.writes()).any(is_thread_state);
        Effects {
            footprint,
            read,
            written,
            pipe: instruction.pipe(target).map(|pipe| if target.in_order_pipes == 1 { Pipe::Integer } else { pipe }),
            writes_bytes: instruction.destination.ty.bytes() == 1,
            ends_thread: instruction.ends_thread(),
            leaves_function,
            waits_for_all_pipes: touches_thread_state || workarounds::waits_for_all_pipes(instruction, target),
            holds_up_next: touches_thread_state || workarounds::holds_up_next(instruction, target),
            reads_whole_registers: workarounds::reads_whole_registers(&footprint, target),
            local: workarounds::local_access(instruction, target),
        }
    }

    /// Whether this instruction must wait for the `earlier` in-order one.
    fn conflicts_with(&self, earlier: &Effects) -> bool {
        fn any(ours: &[Span], theirs: &[Span], clash: impl Fn(&Span, &Span) -> bool) -> bool {
            ours.iter().any(|our| theirs.iter().any(|their| clash(our, their)))
        }
        let (ours, theirs) = (&self.footprint, &earlier.footprint);
        let words = |span: &Span| Span { start: span.start & !1, end: span.end + (span.end & 1), ..*span };
        if (self.writes_bytes || earlier.writes_bytes)
            && any(ours.writes(), theirs.writes(), |a, b| words(a).overlaps(&words(b)))
        {
            return true;
        }
        if self.reads_whole_registers && self.read & earlier.written != 0 {
            return true;
        }
        // One pipe reads and writes in order, and tracks its own flags and accumulators.
        if self.pipe == earlier.pipe {
            let is_tracked = |span: &Span| matches!(span.file, File::Flag | File::Accumulator);
            return self.read & earlier.written != 0
                && any(ours.reads(), theirs.writes(), |a, b| !is_tracked(a) && a.overlaps(b));
        }
        // The accumulators' bytes are laid out differently for each type, so any two uses may meet.
        let clash = |a: &Span, b: &Span| a.overlaps(b) || a.file == File::Accumulator && b.file == File::Accumulator;
        any(ours.reads(), theirs.writes(), clash)
            || any(ours.writes(), theirs.writes(), clash)
            || any(ours.writes(), theirs.reads(), clash)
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
        let entry = || (line, Effects::of(&lines[line].instruction, self.indirect_reach, target));
        match self.lines.get_mut(line % Self::LINES) {
            Some((found, _)) if *found == line => {}
            Some(other) => *other = entry(),
            None => self.lines.push(entry()),
        }
    }

    pub(super) fn get(&self, line: usize) -> Option<&Effects> {
        self.lines.get(line % Self::LINES).filter(|entry| entry.0 == line).map(|entry| &entry.1)
    }

    /// Whether an instruction must wait for an earlier line.
    pub(super) fn conflict(&self, effects: &Effects, earlier: usize, lines: &[Line], target: &Target) -> bool {
        match self.get(earlier) {
            Some(earlier) => effects.conflicts_with(earlier),
            None => effects.conflicts_with(&Effects::of(&lines[earlier].instruction, self.indirect_reach, target)),
        }
    }
}
