//! The commands of Intel's `ocloc`, for both `xebec-ocloc` and `libocloc.so`. `docs/ocloc.md` is their manual.
//!
//! What they must be compatible with is in `shared/offline_compiler/source` of Intel's compute-runtime. This crate is
//! internal to Xebec: its interface may change in any release.

mod archive;
mod compile;
mod concat;
mod devices;
mod dump;
mod elf;
mod link;
mod multi;
mod query;
mod session;
mod status;
mod text;
mod tools;
mod validate;
mod words;

use std::ffi::OsString;

pub use session::{MemoryFile, Output, Session};
pub use status::Status;

use crate::status::{Result, fail};
use crate::words::Words;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Carries out a command line, given without the program's name.
pub fn run(words: Vec<OsString>, session: &mut Session) -> Status {
    let result = xebec_pipeline::guard(|| dispatch(words, session));
    session.conclude(result)
}

fn dispatch(mut words: Vec<OsString>, session: &mut Session) -> Result<()> {
    let has = |flag: &str| words.iter().any(|word| word == flag);
    if words.is_empty() || has("--help") || has("-h") {
        session.say(include_str!("help.txt").trim_end());
        return Ok(());
    }
    if has("--version") {
        session.say(format_args!("xebec-ocloc {VERSION}"));
        return Ok(());
    }
    let command: fn(Words, &mut Session) -> Result<()> = match words[0].as_encoded_bytes() {
        b"asm" => dump::assemble,
        b"concat" => concat::run,
        b"disasm" => dump::disassemble,
        b"ids" => query::ids,
        b"link" => link::run,
        b"multi" => multi::run,
        b"query" => query::run,
        b"validate" => validate::run,
        b"cache" => fail!(INVALID_COMMAND_LINE, "ocloc's `cache` is not supported: Xebec keeps no cache"),
        _ => return compile::run(Words::new(words), session),
    };
    words.remove(0);
    command(Words::new(words), session)
}
