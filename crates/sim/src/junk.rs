//! Repeatable junk for everything that hardware leaves undefined.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Twice the largest register file, so that a thread's registers are one copy from some offset.
const POOL_BYTES: usize = 32 << 10;

/// Scrambles a number (the finaliser of Steele, Lea and Flood's SplitMix64).
pub(crate) fn scramble(number: u64) -> u64 {
    let mut bits = number.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// A launch's supply of junk. A key chooses which part is drawn.
pub(crate) struct Junk {
    pool: Vec<u8>,
}

impl Junk {
    pub fn new(seed: u64) -> Junk {
        let start = scramble(seed);
        Junk { pool: (0..POOL_BYTES as u64 / 8).flat_map(|at| scramble(start ^ at).to_le_bytes()).collect() }
    }

    pub fn zeros() -> Junk {
        Junk { pool: vec![0; POOL_BYTES] }
    }

    /// Fills at most a register file's worth of bytes.
    pub fn fill(&self, key: u64, bytes: &mut [u8]) {
        let start = scramble(key) as usize % (POOL_BYTES / 2);
        bytes.copy_from_slice(&self.pool[start..start + bytes.len()]);
    }

    pub fn fill_words(&self, key: u64, words: &[AtomicU32]) {
        for (part, words) in words.chunks(POOL_BYTES / 8).enumerate() {
            let start = scramble(key ^ part as u64) as usize % (POOL_BYTES / 2);
            for (word, bytes) in words.iter().zip(self.pool[start..].as_chunks().0) {
                word.store(u32::from_le_bytes(*bytes), Relaxed);
            }
        }
    }
}
