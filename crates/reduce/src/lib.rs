//! Shrinks a module for as long as it still shows a failure.
//!
//! [`reduce`] makes the candidates, and its caller judges them, as a rule by a [`TestCommand`]. Where the failure is a
//! wrong result, a [`Reference`] tells it from what a candidate leaves undefined.
//!
//! This crate is internal to Xebec: its interface may change in any release.

mod command;
mod edits;
mod reference;
mod search;
mod size;
mod sweep;

pub use command::TestCommand;
pub use reference::Reference;
pub use search::reduce;
