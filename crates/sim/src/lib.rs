//! Runs a zebin as Intel's driver and hardware would, and stops where hardware would be silently wrong.
//!
//! Load a [`Program`] into a [`Memory`], create buffers there, and [`Program::run`] a [`Launch`]. The simulator knows
//! nothing of the compiler, so it can judge the compiler's output. `docs/simulator.md` lists what is modelled and what
//! is checked.
//!
//! The way through: `driver` places the program and builds a launch's payload, `code` decodes a kernel once,
//! `device` spreads work-groups over the cores, and `thread` executes instructions with `alu`, `message` and `flow`,
//! under the eye of `scoreboard` and, on request, of `estimate`.
//!
//! This crate is internal to Xebec: its interface may change in any release.

mod alu;
mod barrier;
mod code;
mod device;
mod driver;
mod estimate;
mod fault;
mod flow;
mod fused;
mod image;
mod junk;
mod lanes;
mod launch;
mod memory;
mod message;
mod registers;
mod scoreboard;
mod thread;

pub use code::SHARED_CODE;
pub use driver::{Dispatch, PRINTF_BYTES, Program, largest_group};
pub use estimate::{Bound, Estimate, ProfileLine, Usage};
pub use fault::{Fault, FaultKind, Site};
pub use image::{ChannelOrder, ChannelType, Color, Image, ImageFormat, Sampler};
pub use launch::{Argument, Entry, Launch, Options, Outcome, Statistics};
pub use memory::{Buffer, Memory};
pub use xebec_zebin::{ImageType, SamplerAddressing, SamplerFilter};
