//! Reads and writes Xebec's IR as LLVM text.
//!
//! This crate is internal to Xebec: its interface may change in any release.
