//! OpenCL's library, written against the IR builder.
//!
//! This crate is internal to Xebec: its interface may change in any release.
