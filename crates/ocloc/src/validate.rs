//! `validate`: reads a zebin's container and metadata. Like ocloc's, it does not look at the instructions.

use std::path::PathBuf;

use xebec_zebin::{Error, Program};

use crate::status::{Failure, Result};
use crate::words::Words;
use crate::{Session, Status};

// This command has statuses of its own. The last two are the driver's `DecodeError`.
const NO_FILE: Status = Status(-1);
const NOT_A_ZEBIN: Status = Status(-2);
const INVALID_BINARY: Status = Status(2);
const UNHANDLED_BINARY: Status = Status(3);

pub fn run(mut words: Words, session: &mut Session) -> Result<()> {
    let no_file = |Failure(_, message)| Failure(NO_FILE, message);
    let mut file = None;
    while let Some(flag) = words.next_flag() {
        match flag.as_str() {
            "-file" => file = Some(PathBuf::from(words.value().map_err(no_file)?)),
            "-q" | "-v" => {}
            "-device" => drop(words.value()?),
            _ => return Err(words.unknown()),
        }
    }
    let file = file.ok_or_else(|| Failure(NO_FILE, "the binary is missing: name it with -file".into()))?;
    let program = Program::read(&session.read(&file).map_err(no_file)?).map_err(|error| {
        let status = match error {
            Error::NotZebin | Error::Archive => NOT_A_ZEBIN,
            Error::Metadata(_) => UNHANDLED_BINARY,
            _ => INVALID_BINARY,
        };
        Failure(status, format!("Binary is INVALID: {error}")).within(&file)
    })?;
    session.say(format_args!("Binary is VALID, and contains {} kernels.", program.kernels.len()));
    for kernel in &program.kernels {
        let (name, surfaces, payload) = (&kernel.name, kernel.binding_table_indices.len(), kernel.cross_thread_size());
        session
            .say(format_args!("{name}: {surfaces} entries in the binding table, {payload} bytes of cross-thread data"));
    }
    Ok(())
}
