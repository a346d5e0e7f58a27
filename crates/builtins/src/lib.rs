//! OpenCL's library, written against the IR builder.
//!
//! Both stages take one instruction of a verified function at a time, inside
//! [`Function::rewrite`](xebec_ir::Function::rewrite). [`expand_early`] opens up what the optimiser should see through.
//! [`expand_doubles`] and then [`LateExpander`] write out the long sequences once constants have been folded.
//! `docs/builtins.md` gives each function's error, and what is assumed of the math unit.
//!
//! This crate is internal to Xebec: its interface may change in any release.

mod collective;
mod double;
mod early;
mod expr;
mod late;
mod math;
mod tile;

pub use collective::{exchange_bytes, expand_collective};
pub use double::{Routine, expand_double, expand_doubles, is_native_double};
pub use early::expand_early;
pub use late::{LateExpander, is_long};

/// The user's choices. Fast-math choices are the instructions' flags.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// `-cl-fp32-correctly-rounded-divide-sqrt`.
    pub correctly_rounded_divide_sqrt: bool,
    /// The mode that the code will run in.
    pub denormals: Denormals,
}

/// What the hardware does with `float` denormals.
#[derive(Clone, Copy, Debug, Default)]
pub enum Denormals {
    /// It computes with them.
    #[default]
    Kept,
    /// It takes them for zero.
    Flushed,
    /// That depends on the kernel that calls the code.
    Either,
}
