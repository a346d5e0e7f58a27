//! Xebec's SSA form.
//!
//! This crate is internal to Xebec: its interface may change in any release.
