//! The ELF container that Intel's driver loads, and the `.ze_info` metadata inside it.
//!
//! [`Program`] is plain data. [`Program::read`] takes IGC's binaries and ours; [`Program::write`] uses only the
//! sections and keys that both release 22.43 of the driver (NEO) and its newest releases accept. Field names follow
//! the format's specification, `IGC/ZEBinWriter/zebin/spec` in the Intel Graphics Compiler.
//!
//! This crate is internal to Xebec: its interface may change in any release.

mod allowance;
mod format;
mod kernel;
mod keywords;
mod lines;
mod program;
mod read;
mod write;
mod ze_info;

pub use allowance::Allowance;
pub use kernel::*;
pub use keywords::*;
pub use lines::{LineTable, Place, Sequence};
pub use program::*;

/// Why a binary cannot be read or written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The bytes are some other kind of file.
    #[error("not a zebin: expected a 64-bit ELF file with a .ze_info section (ocloc needs `--format zebin`)")]
    NotZebin,
    /// The bytes are an `ar` archive.
    #[error("not a zebin but a fat binary: take one out with `ar x`")]
    Archive,
    /// The file is cut short or contradicts itself.
    #[error("damaged zebin: {0}")]
    Damaged(String),
    /// The metadata is malformed, or uses a name that we do not know.
    #[error("cannot read the zebin's .ze_info: {0}")]
    Metadata(String),
    /// The format has no way to say this.
    #[error("a zebin cannot hold {0}")]
    Unrepresentable(String),
}

impl From<object::Error> for Error {
    fn from(error: object::Error) -> Self {
        Error::Damaged(error.to_string())
    }
}
