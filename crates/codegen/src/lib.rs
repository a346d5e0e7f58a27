//! Turns lowered IR into Xe machine code.
//!
//! This crate is internal to Xebec: its interface may change in any release.

pub mod finish;
mod kernel;

pub use kernel::{Contents, Kernel, Options, Relocation, Slot};
use xebec_ir::{Position, Refusal};
use xebec_isa::Target;
use xebec_opt::LoweredKernel;

/// Compiles one kernel.
pub fn compile(lowered: &LoweredKernel, target: &'static Target, _options: &Options) -> Result<Kernel, Refusal> {
    Err(Refusal::new(&lowered.function, Position::default(), format!("no back end for {}", target.name)))
}
