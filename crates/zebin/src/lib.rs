//! The ELF container that Intel's driver loads.
//!
//! This crate is internal to Xebec: its interface may change in any release.
