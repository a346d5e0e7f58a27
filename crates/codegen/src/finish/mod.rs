//! The last stage: from instructions with physical registers to bytes that the hardware runs correctly.

mod listing;

pub use listing::{Code, Label, Line, Listing};
