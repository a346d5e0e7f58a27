//! Takes a program through the stages: a reader, the optimiser, the code generator and the container.
//!
//! The `xebec` library and the commands are thin layers over [`build`]. This crate is internal to Xebec: its interface
//! may change in any release.

mod batches;
mod binary;
mod build;
mod clang;
mod error;
mod features;
mod foreign;
mod hosted;
mod images;
mod input;
mod lines;
mod link;
mod options;
mod output;
mod product;
mod size;
mod spills;
mod temporary;
pub mod tools;

pub use binary::function_name;
pub use build::{Build, build, build_linked, optimizer_settings};
pub use clang::write_headers;
pub use error::{Error, ErrorKind, guard, shorten_panic_reports};
pub use features::{DOUBLE_FEATURES, features};
pub use hosted::{hosted, start_thread};
pub use input::{Format, Input, Reach, read};
pub use link::read_linked;
pub use options::{Options, split_words};
pub use output::{WriteError, is_same_destination, is_same_file, write_files};
pub use size::{read_file, read_stream};
pub use temporary::{Folder, clean_up_on_signals};
