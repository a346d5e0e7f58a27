//! Analyses and passes over Xebec's IR, and the one list that orders them.
//!
//! [`Optimizer::new`] does the work that a module's kernels share; [`Optimizer::lower`] then takes each kernel to the
//! form that the code generator accepts. [`run_passes`] and [`print_analysis`] serve `xebec opt` and the tests.
//!
//! This crate counts registers, but assigns none and knows no encodings. It is internal to Xebec: its interface may
//! change in any release.

pub mod analysis;
mod by_name;
mod changes;
pub mod drop_blocks;
mod functions;
mod improve;
mod lower;
mod lowered;
mod lowering;
mod optimizer;
mod pass;
mod pipeline;
mod recent;
mod steps;

pub use analysis::frequency::work_per_private_access;
pub use analysis::known_bits::{KnownBits, known_bits};
pub use analysis::pressure::{expected_registers, fits};
pub use analysis::register_file::RegisterFile;
pub use analysis::remat_chains::Chains;
pub use analysis::uniformity::Uniformity;
pub use by_name::{Error, PassSet, analyses, passes, print_analysis, run_passes};
pub use functions::groups::{Groups, SYMBOL_TABLE_KERNEL};
pub use lower::check::check_lowered;
pub use lowered::{
    AppendedStep, CallPolicy, Capabilities, LoweredFunction, LoweredIndirect, LoweredKernel, Options, SegmentData,
    SegmentRelocation, Segments,
};
pub use optimizer::{Optimizer, Settings};
pub use steps::{Change, Steps, check_passes, first_difference, make_interpretable};
