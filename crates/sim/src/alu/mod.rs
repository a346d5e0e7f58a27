//! Arithmetic.
//!
//! [`general`] defines every operation, one lane at a time and in exact arithmetic. [`fast`] does the common forms on
//! whole vectors of dwords; a test holds the two to the same results.

mod double;
pub(crate) mod fast;
mod float;
pub(crate) mod general;
mod math_unit;
mod operations;
pub(crate) mod systolic;
#[cfg(test)]
mod tests;

pub(crate) use float::Mode;
