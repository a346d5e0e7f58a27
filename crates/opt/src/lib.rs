//! Analyses and passes over Xebec's IR, and the one list that orders them.
//!
//! [`Optimizer::new`] does the work that a module's kernels share; [`Optimizer::lower`] then takes each kernel to the
//! form that the code generator accepts. [`run_passes`] and [`print_analysis`] serve `xebec opt` and the tests.
//!
//! `pipeline.rs` is the list. `improve/` and `lower/` hold the passes on one function, `functions/` those on a module,
//! and `optimizer/` runs them.
//!
//! This crate counts registers, but assigns none and knows no encodings. It is internal to Xebec: its interface may
//! change in any release.

pub mod analysis;
mod debugging;
mod functions;
mod improve;
mod limits;
mod lower;
mod lowered;
mod optimizer;
mod pass;
mod pipeline;
mod recent;
mod settings;

pub use analysis::frequency::work_per_private_access;
pub use analysis::known_bits::{KnownBits, known_bits};
pub use analysis::magnitude::magnitude_bits;
pub use analysis::pressure::Pressure;
pub use analysis::register_file::RegisterFile;
pub use analysis::remat_chains::Chains;
pub use analysis::symbolic::{Linear, Term};
pub use analysis::uniformity::Uniformity;
pub use debugging::by_name::{Error, PassSet, analyses, passes, print_analysis, run_passes};
pub use debugging::check_passes::{Change, Steps, check_passes, first_difference};
pub use debugging::drop_blocks;
pub use debugging::interpretable::make_interpretable;
pub use functions::groups::{Groups, SYMBOL_TABLE_KERNEL};
pub use lower::check::check_lowered;
pub use lowered::{LoweredFunction, LoweredIndirect, LoweredKernel, SegmentData, SegmentRelocation, Segments};
pub use optimizer::Optimizer;
pub use settings::{AppendedStep, CallPolicy, Capabilities, Options, Settings};
