//! The table of targets.

mod binaries;
mod decoder;
mod llvm;
mod ocloc;
mod options;
mod pipeline;
mod spirv;
mod zebin;

use crate::Target;

/// Every target.
pub static TARGETS: &[Target] = &[decoder::TARGET, llvm::TARGET, options::TARGET, spirv::TARGET, zebin::TARGET];
