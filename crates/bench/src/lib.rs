//! Xebec's benchmark and long campaigns.
//!
//! This crate is internal to Xebec: its interface may change in any release.
