//! The out-of-order instructions that may still be running, by the tokens that they hold.

use xebec_isa::{File, Span, Target};

use super::effects::{ARCHITECTURE, Digest, Effects};

/// Bit `i` stands for token `i`.
pub(super) type TokenSet = u32;

/// A set of registers: four words for the general ones, and one for the bytes of the flags and for the other files.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Registers([u64; 5]);

/// The words of [`Registers`] in which a span has bits, and those bits.
fn words(span: &Span, target: &Target) -> impl Iterator<Item = (usize, u64)> + use<> {
    const FLAGS: u32 = 256;
    const OTHER_FILES: u32 = FLAGS + 32;
    let (start, end) = match (span.file, span.registers(target)) {
        // A send whose lengths are in a0 may seem to run past the last register.
        (File::General, registers) => (registers.start, registers.end.min(FLAGS)),
        (File::Flag, _) => (FLAGS + u32::from(span.start), OTHER_FILES.min(FLAGS + u32::from(span.end))),
        (file, _) => (OTHER_FILES + file as u32, OTHER_FILES + file as u32 + 1),
    };
    (start / 64..end.div_ceil(64)).map(move |word| {
        let from = |bit: u32| u64::MAX.unbounded_shl(bit.saturating_sub(64 * word));
        (word as usize, from(start) & !from(end))
    })
}

impl Registers {
    /// Adds the spans, and gives their digest.
    fn add(&mut self, spans: &[Span], target: &Target) -> Digest {
        let mut digest = 0;
        for span in spans {
            for (word, bits) in words(span, target) {
                self.0[word] |= bits;
                digest |= if span.file == File::General { bits } else { ARCHITECTURE };
            }
        }
        digest
    }

    fn union(self, other: Registers) -> Registers {
        Registers(std::array::from_fn(|index| self.0[index] | other.0[index]))
    }

    fn meets(&self, spans: &[Span], target: &Target) -> bool {
        spans.iter().any(|span| words(span, target).any(|(word, bits)| self.0[word] & bits != 0))
    }
}

/// What the holders of one token, on any path, may still do.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Holder {
    token: u8,
    /// The predicate's flag counts too, as it does in IGC's `G4_BB_SB::getGRFFootPrint`.
    reads: Registers,
    writes: Registers,
    /// The digests of those two.
    read: Digest,
    written: Digest,
    loads_local_memory: bool,
}

/// The tokens that are not known to be free.
#[derive(Clone, Default)]
pub(super) struct Tokens {
    /// In no order.
    holders: Vec<Holder>,
    /// Of all the holders' reads.
    read: Digest,
    /// Of all the holders' writes.
    written: Digest,
}

impl Tokens {
    /// The tokens whose sources, and those whose results, an instruction must wait for.
    pub(super) fn conflicts(&self, effects: &Effects, target: &Target) -> (TokenSet, TokenSet) {
        let (touched, leaves) = (effects.read | effects.written, effects.ends_thread | effects.leaves_function);
        let may_conflict = touched & self.written | effects.written & self.read != 0;
        if !(may_conflict | leaves | effects.local.waits_for_loads) {
            return (0, 0);
        }
        let (reads, writes) = (effects.footprint.reads(), effects.footprint.writes());
        let (mut sources, mut results) = (0, 0);
        for holder in &self.holders {
            if touched & holder.written != 0 && (holder.writes.meets(reads, target) || holder.writes.meets(writes, target))
                || effects.local.waits_for_loads && holder.loads_local_memory
                // A late result would land in the registers of the next thread.
                || leaves && holder.written != 0
            {
                results |= 1 << holder.token;
            } else if effects.written & holder.read != 0 && holder.reads.meets(writes, target)
                || effects.leaves_function && holder.read != 0
            {
                sources |= 1 << holder.token;
            }
        }
        (sources, results)
    }

    pub(super) fn wait(&mut self, sources: TokenSet, results: TokenSet) {
        if sources | results == 0 {
            return;
        }
        for index in (0..self.holders.len()).rev() {
            let holder = &mut self.holders[index];
            if results >> holder.token & 1 != 0 {
                self.holders.swap_remove(index);
            } else if sources >> holder.token & 1 != 0 {
                (holder.reads, holder.read) = (Registers::default(), 0);
            }
        }
        self.update_digests();
    }

    /// The token for an instruction that must wait for `results`: one of those, since taking it is such a wait; else a
    /// free one; else the one that is likeliest to have finished.
    pub(super) fn choose(&self, results: TokenSet, last_chosen: &[u32]) -> u8 {
        let held: TokenSet = self.holders.iter().fold(0, |held, holder| held | 1 << holder.token);
        let all = TokenSet::MAX >> (TokenSet::BITS - last_chosen.len() as u32);
        let best = [results, all & !held].into_iter().find(|&set| set != 0).unwrap_or(all);
        let (mut left, mut oldest) = (best, u64::MAX);
        while left != 0 {
            let token = left.trailing_zeros();
            oldest = oldest.min(u64::from(last_chosen[token as usize]) << 8 | u64::from(token));
            left &= left - 1;
        }
        oldest as u8
    }

    pub(super) fn issue(&mut self, token: u8, effects: &Effects, target: &Target) {
        let holder = self.holder_of(token);
        *holder = Holder { token, loads_local_memory: effects.local.loads, ..Holder::default() };
        holder.read = holder.reads.add(effects.footprint.reads(), target);
        holder.written = holder.writes.add(effects.footprint.writes(), target);
        self.update_digests();
    }

    /// Becomes like the other, in the memory that it has.
    pub(super) fn copy(&mut self, other: &Tokens) {
        self.holders.clone_from(&other.holders);
        (self.read, self.written) = (other.read, other.written);
    }

    /// Adds what is running on another path. Says whether that adds anything to wait for.
    pub(super) fn merge(&mut self, other: &Tokens) -> bool {
        if self.holders.is_empty() {
            self.copy(other);
            return self.read | self.written != 0;
        }
        let mut grew = false;
        for their in &other.holders {
            let our = self.holder_of(their.token);
            let merged = Holder {
                token: our.token,
                reads: our.reads.union(their.reads),
                writes: our.writes.union(their.writes),
                read: our.read | their.read,
                written: our.written | their.written,
                loads_local_memory: our.loads_local_memory || their.loads_local_memory,
            };
            grew |= merged != *our;
            *our = merged;
        }
        self.read |= other.read;
        self.written |= other.written;
        grew
    }

    /// One that does nothing is added if the token was free.
    fn holder_of(&mut self, token: u8) -> &mut Holder {
        match self.holders.iter().position(|holder| holder.token == token) {
            Some(index) => &mut self.holders[index],
            None => self.holders.push_mut(Holder { token, ..Holder::default() }),
        }
    }

    fn update_digests(&mut self) {
        (self.read, self.written) = (0, 0);
        for holder in &self.holders {
            self.read |= holder.read;
            self.written |= holder.written;
        }
    }
}
