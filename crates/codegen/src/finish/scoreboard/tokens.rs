//! The out-of-order instructions that may still be running, by the tokens that they hold.

use xebec_isa::{File, Span, Target};

use super::effects::{ARCHITECTURE, Digest, Effects};

/// Bit `i` stands for token `i`.
pub(super) type TokenSet = u32;

/// A set of registers: four words for the general ones, and one for the bytes of the flags and for the other files.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Registers([u64; 5]);

impl Registers {
    fn of(spans: &[Span], target: &Target) -> Registers {
        let mut words = [0; 5];
        let [general @ .., architecture] = &mut words;
        for span in spans {
            match span.file {
                File::General => {
                    for number in span.registers(target) {
                        // A send whose lengths are in a0 may seem to run past the last register.
                        if let Some(word) = general.get_mut(number as usize / 64) {
                            *word |= 1 << (number % 64);
                        }
                    }
                }
                File::Flag => (span.start..span.end).for_each(|byte| *architecture |= 1 << (byte % 32)),
                file => *architecture |= 1 << (32 + file as u32),
            }
        }
        Registers(words)
    }

    fn union(self, other: Registers) -> Registers {
        Registers(std::array::from_fn(|index| self.0[index] | other.0[index]))
    }

    fn meets(self, other: Registers) -> bool {
        self.0.iter().zip(other.0).any(|(ours, theirs)| ours & theirs != 0)
    }

    fn digest(self) -> Digest {
        let [general @ .., architecture] = self.0;
        general.iter().fold(if architecture == 0 { 0 } else { ARCHITECTURE }, |all, word| all | word)
    }
}

/// What the holders of one token, on any path, may still do.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Holder {
    token: u8,
    /// The predicate's flag counts too, as it does in IGC's `G4_BB_SB::getGRFFootPrint`.
    reads: Registers,
    writes: Registers,
    loads_local_memory: bool,
}

/// The tokens that are not known to be free.
#[derive(Clone, Default)]
pub(super) struct Tokens {
    holders: Vec<Holder>,
    /// Of all the holders' reads.
    read: Digest,
    /// Of all the holders' writes.
    written: Digest,
}

impl Tokens {
    /// The tokens whose sources, and those whose results, an instruction must wait for.
    pub(super) fn conflicts(&self, effects: &Effects, target: &Target) -> (TokenSet, TokenSet) {
        let may_conflict = (effects.read | effects.written) & self.written | effects.written & self.read != 0;
        if !may_conflict && !effects.ends_thread && !effects.leaves_function && !effects.local.waits_for_loads {
            return (0, 0);
        }
        let (reads, writes) = (effects.footprint.reads(), effects.footprint.writes());
        let written = Registers::of(writes, target);
        let touched = Registers::of(reads, target).union(written);
        let (mut sources, mut results) = (0, 0);
        for holder in &self.holders {
            if holder.writes.meets(touched)
                || holder.loads_local_memory && effects.local.waits_for_loads
                // A late result would land in the registers of the next thread.
                || (effects.ends_thread || effects.leaves_function) && holder.writes != Registers::default()
            {
                results |= 1 << holder.token;
            } else if holder.reads.meets(written) || effects.leaves_function && holder.reads != Registers::default() {
                sources |= 1 << holder.token;
            }
        }
        (sources, results)
    }

    pub(super) fn wait(&mut self, sources: TokenSet, results: TokenSet) {
        if sources | results == 0 {
            return;
        }
        self.holders.retain_mut(|holder| {
            if sources >> holder.token & 1 != 0 {
                holder.reads = Registers::default();
            }
            results >> holder.token & 1 == 0
        });
        self.update_digests();
    }

    /// The token for an instruction that must wait for `results`: one of those, since taking it is such a wait; else a
    /// free one; else the one that is likeliest to have finished.
    pub(super) fn choose(&self, results: TokenSet, last_chosen: &[u32]) -> u8 {
        let held: TokenSet = self.holders.iter().fold(0, |held, holder| held | 1 << holder.token);
        let all = TokenSet::MAX >> (TokenSet::BITS - last_chosen.len() as u32);
        let best = [results, all & !held].into_iter().find(|&set| set != 0).unwrap_or(all);
        let age =
            |(token, &line): (u64, &u32)| if best >> token & 1 == 0 { u64::MAX } else { u64::from(line) << 8 | token };
        (0..).zip(last_chosen).map(age).min().unwrap_or(0) as u8
    }

    pub(super) fn issue(&mut self, token: u8, effects: &Effects, target: &Target) {
        self.holders.retain(|holder| holder.token != token);
        self.holders.push(Holder {
            token,
            reads: Registers::of(effects.footprint.reads(), target),
            writes: Registers::of(effects.footprint.writes(), target),
            loads_local_memory: effects.local.loads,
        });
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
            let index = self.holders.iter().position(|our| our.token == their.token).unwrap_or_else(|| {
                self.holders.push(Holder { token: their.token, ..Holder::default() });
                self.holders.len() - 1
            });
            let our = &mut self.holders[index];
            let merged = Holder {
                token: our.token,
                reads: our.reads.union(their.reads),
                writes: our.writes.union(their.writes),
                loads_local_memory: our.loads_local_memory || their.loads_local_memory,
            };
            grew |= merged != *our;
            *our = merged;
        }
        self.read |= other.read;
        self.written |= other.written;
        grew
    }

    fn update_digests(&mut self) {
        (self.read, self.written) = (0, 0);
        for holder in &self.holders {
            self.read |= holder.reads.digest();
            self.written |= holder.writes.digest();
        }
    }
}
