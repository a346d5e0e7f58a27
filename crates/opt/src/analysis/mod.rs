//! Facts about a function, kept in tables beside it.

pub(crate) mod calls;
