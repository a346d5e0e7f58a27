//! Passes that make a function better and leave it at the level at which they found it.
//!
//! Given a function in the subset of [`LoweredKernel`](crate::LoweredKernel)'s values and memory, each stays in it.

mod copy;
pub mod dead_code;
mod fold;
pub mod inline;
pub mod promote;
pub mod simplify;
pub mod split_aggregates;
