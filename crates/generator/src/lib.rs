//! Generates kernels that have one right result, and checks that the compiled code gives it.
//!
//! [`generate`] makes a [`Case`] from a seed. [`check`] compares the interpreter before the optimiser with the
//! simulator after the whole compiler, and says which stage is at fault. [`shrink`] cuts a failing case down.
//!
//! This crate is internal to Xebec: its interface may change in any release.

mod case;
mod check;
mod choices;
mod coverage;
mod kernel;
mod shrink;

pub use case::Case;
pub use check::{Failure, Stage, Variant, check, check_binary, reference};
pub use choices::Cuts;
pub use coverage::{CallKind, CallKinds};
pub use kernel::generate;
pub use shrink::shrink;
