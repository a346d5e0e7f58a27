//! Runs the outside tools that Xebec's tests answer to.
//!
//! This crate is internal to Xebec: its interface may change in any release.
