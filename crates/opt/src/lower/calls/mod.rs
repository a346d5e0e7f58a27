//! Lowers the calls that stay.
//!
//! Once for the module, [`summaries`] finds what each function needs of its callers, [`convention`] decides how its
//! values travel, and [`signatures`] rewrites it and its calls to dwords. The other modules here are
//! passes on each function.

mod convention;
mod dwords;
pub mod enqueued_size;
pub mod queries;
pub mod signatures;
pub mod summaries;
pub mod targets;

use xebec_ir::{Function, FunctionId};

/// The callee of each call, in order.
pub fn callees(function: &Function) -> impl Iterator<Item = FunctionId> {
    crate::analysis::calls::calls(function).map(|(_, callee)| callee)
}

/// Whether a function becomes machine code: a kernel, or a callee whose signature has been lowered.
pub fn is_compiled(function: &Function) -> bool {
    function.kernel.is_some() || function.attributes.convention.is_some()
}
