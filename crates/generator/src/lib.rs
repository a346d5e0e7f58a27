//! Generates kernels that have one right result, and checks that the compiled code gives it.
//!
//! [`generate`] makes a [`Case`] from a seed. [`check`] compares the interpreter before the optimiser with the
//! simulator after the whole compiler, and says which stage is at fault. [`shrink`] cuts a failing case down.
//!
//! This crate is internal to Xebec: its interface may change in any release.

mod case;
mod check;
mod choices;
mod kernel;
mod kinds;
mod model;
mod shrink;
mod variant;

pub use case::Case;
pub use check::{Compiled, Failure, Stage, check, check_binary, reference};
pub use choices::Cuts;
pub use kernel::generate;
pub use kinds::{Kind, Kinds};
pub use shrink::shrink;
pub use variant::Variant;
