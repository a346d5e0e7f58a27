//! Analyses and passes over Xebec's IR.
//!
//! This crate is internal to Xebec: its interface may change in any release.
