//! Facts about a function, kept in tables beside it.

pub(crate) mod block_order;
pub(crate) mod calls;
mod reconvergence;
pub(crate) mod uniformity;
