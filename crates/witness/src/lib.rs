//! Runs the outside tools that Xebec's tests answer to.
//!
//! A test starts with [`require!`], which names the tools that it needs:
//!
//! ```ignore
//! xebec_witness::require!(Ocloc);
//! let binary = Ocloc::default().simd(16).compile_source("kernel void k(global int *p) { *p = 1; }").unwrap();
//! ```
//!
//! This crate is internal to Xebec: its interface may change in any release.

pub mod chromium;
pub mod iga;
pub mod llvm;
mod ocloc;
#[cfg(feature = "opencl")]
pub mod opencl;
mod process;
pub mod spirv_tools;
mod tool;

pub use ocloc::{DG2, Ocloc};
pub use process::{Failure, Result};
pub use tool::{Tool, available};

/// Returns from the calling test, saying so, unless all the named [`Tool`]s are installed. With `CI=true` it fails.
#[macro_export]
macro_rules! require {
    ($($tool:ident),+ $(,)?) => {
        if !$crate::available(&[$($crate::Tool::$tool),+]) {
            return;
        }
    };
}
