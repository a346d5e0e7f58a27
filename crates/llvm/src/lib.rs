//! Reads and writes Xebec's IR as LLVM text. `docs/ir.md` describes the text.
//!
//! This crate is internal to Xebec: its interface may change in any release.

mod calling;
pub mod common;
mod float;
mod intrinsic;
mod loop_hints;
mod parse;
mod print;
mod spelling;

pub use parse::{Error, Outlined, Unit, define_builtin, parse, parse_kernels};
pub use print::{name_as_printed, print, print_function};
