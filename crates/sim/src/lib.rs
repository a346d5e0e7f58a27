//! Runs a zebin as Intel's driver and hardware would.
//!
//! This crate is internal to Xebec: its interface may change in any release.
