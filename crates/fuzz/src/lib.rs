//! Feeds damaged input to Xebec's parsers, and to what lies behind them.
//!
//! Each target is a file under `targets/` and a row of [`TARGETS`]. `scripts/fuzz` runs one under libFuzzer, and the
//! test `mutants` runs each on a few seeded mutants. This crate is internal to Xebec: its interface may change in any
//! release.

mod bytes;
mod fault;
mod repository;
mod targets;

use fastrand::Rng;
use xebec_witness::Tool;

pub use fault::Fault;
pub use targets::TARGETS;

/// Something that takes bytes from outside.
pub struct Target {
    /// What `scripts/fuzz` calls it.
    pub name: &'static str,
    /// Runs an input, and panics on a fault.
    run: fn(&[u8]) -> Outcome,
    /// Makes sound inputs from the repository's files.
    pub seeds: fn(Seeds) -> Vec<Vec<u8>>,
    /// The outside tools that making them takes.
    pub tools: &'static [Tool],
    /// Damages an input, which may be any bytes. The second argument is another input, to take parts from.
    pub mutate: fn(&mut Vec<u8>, &[u8], &mut Rng),
    /// How many mutants the test runs.
    pub mutants: u64,
}

/// What became of an input that showed no fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It got past the parser.
    Accepted,
    /// The parser refused it.
    Refused,
}

/// Which seeds to make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seeds {
    /// Those that are made in a moment, for the test.
    Few,
    /// All, for the fuzzer.
    All,
}

impl Seeds {
    /// Of a long list, one in so many is taken.
    const fn step(self) -> usize {
        match self {
            Self::Few => 12,
            Self::All => 1,
        }
    }
}
