//! Facts about a function, kept in tables beside it.

pub(crate) mod alias;
pub(crate) mod bulk;
pub(crate) mod calls;
pub(crate) mod constants;
pub(crate) mod cost;
pub(crate) mod counters;
pub(crate) mod edge_indices;
pub(crate) mod fingerprint;
pub(crate) mod frequency;
pub(crate) mod invariance;
pub(crate) mod known_bits;
mod labels;
pub(crate) mod lifetimes;
pub(crate) mod magnitude;
pub(crate) mod nests;
pub(crate) mod pressure;
pub(crate) mod progression;
mod reconvergence;
pub(crate) mod register_file;
pub(crate) mod remat_chains;
pub(crate) mod symbolic;
pub(crate) mod uniformity;

pub use known_bits::{KnownBits, known_bits};
