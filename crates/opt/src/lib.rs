//! Analyses and passes over Xebec's IR, and the one list that orders them.
//!
//! This crate knows no registers and no encodings. It is internal to Xebec: its interface may change in any release.

mod lowered;

pub use lowered::{Capabilities, LoweredKernel, Options, SegmentData, SegmentRelocation, Segments};
