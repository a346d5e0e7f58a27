//! Damage that knows nothing of a format.

use fastrand::Rng;

/// Changes, removes or inserts a few bytes.
pub fn mutate(bytes: &mut Vec<u8>, donor: &[u8], random: &mut Rng) {
    let run = short_run(bytes.len(), random);
    match (random.u8(..8), bytes.get_mut(run.start)) {
        (0..3, Some(byte)) => *byte ^= 1 << random.u8(..8),
        (3, Some(byte)) => *byte = random.u8(..),
        (4, _) => bytes[run].fill(if random.bool() { 0 } else { 0xff }),
        (5, _) => drop(bytes.drain(run)),
        _ => drop(bytes.splice(run, donor[short_run(donor.len(), random)].iter().copied())),
    }
}

/// Up to eight neighbours among so many things.
pub fn short_run(count: usize, random: &mut Rng) -> std::ops::Range<usize> {
    let start = random.usize(..count.max(1));
    start..count.min(start + random.usize(1..=8))
}
