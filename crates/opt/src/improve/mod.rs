//! Passes that make a function better and leave it at the level at which they found it.
//!
//! Given a function in the subset of [`LoweredKernel`](crate::LoweredKernel)'s values and memory, each stays in it.

pub mod batch_loads;
mod copy;
pub mod dead_code;
mod duplicate;
mod fold;
pub mod fuse;
pub mod hoist;
pub mod inline;
pub mod local_constants;
pub mod merge_branches;
pub mod min_max;
pub mod pack_bytes;
pub mod place_fences;
pub mod promote;
pub mod reassociate;
pub mod rebase;
pub mod reduce_strength;
pub mod rematerialize;
pub mod rotate_loops;
pub mod select_elements;
pub mod simplify;
pub mod simplify_cfg;
pub mod sink;
pub mod split_aggregates;
pub mod thread_jumps;
pub mod trim_variables;
pub mod unroll;
