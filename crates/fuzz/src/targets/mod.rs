//! The table of targets.

mod llvm;
mod pipeline;
mod spirv;

use crate::Target;

/// Every target.
pub static TARGETS: &[Target] = &[llvm::TARGET, spirv::TARGET];
