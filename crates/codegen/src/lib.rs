//! Turns lowered IR into Xe machine code. `stages.rs` is the list of stages, and `calls/` joins functions into kernels.
//!
//! This crate is internal to Xebec: its interface may change in any release.

mod allocate;
mod block_lists;
mod calls;
mod clean;
mod emit;
pub mod explain;
mod features;
pub mod finish;
mod frame;
mod guards;
mod kernel;
mod liveness;
mod machine;
mod matrices;
mod needs;
mod options;
mod payload;
mod registers;
mod schedule;
mod select;
mod stages;
mod timeline;
mod uniform_phis;
mod width;

pub use calls::Compiler;
pub use kernel::{Callee, Contents, Indirect, Kernel, Relocation, Slot, Symbol, Text, Variant};
pub use needs::Needs;
pub use options::{Options, RegisterMode};
pub use payload::local_alignment;
