//! The driver's part: placing a program in memory, and turning a launch into what the hardware is given.
//!
//! The model is release 22.43 of Intel's compute runtime (NEO).

mod arguments;
mod dispatch;
mod images;
mod implicit;
mod linker;
pub(crate) mod printf;
mod program;

pub use dispatch::{Dispatch, largest_group};
pub use program::Program;

/// Where the private memory of all hardware threads starts: just below a multiple of 4 GiB, like any buffer.
pub(crate) const PRIVATE_ADDRESS: u64 = (1 << 39) - 4096;
/// Where a launch's `printf` buffer is.
pub(crate) const PRINTF_ADDRESS: u64 = (1 << 36) - 4096;
/// Where the table of local ids is that the implicit arguments lead to.
pub(crate) const LOCAL_ID_TABLE_ADDRESS: u64 = (1 << 37) - 64;
/// The size of the `printf` buffer, which IGC's code takes for granted.
pub const PRINTF_BYTES: usize = 4 << 20;
