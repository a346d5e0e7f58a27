//! Turns lowered IR into Xe machine code.
//!
//! This crate is internal to Xebec: its interface may change in any release.

pub mod finish;
