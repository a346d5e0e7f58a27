//! The instruction set of Intel's Xe GPUs.
//!
//! This crate is internal to Xebec: its interface may change in any release.
