//! Why a build fails. A panic in any stage is turned into such an error too.

use std::fmt::Display;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};

use xebec_ir::{Module, Refusal};

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The options are malformed, or ask for something that is not supported.
    Options,
    /// The program is malformed, or needs something that is not supported.
    Input,
    /// Xebec has a bug.
    Internal,
}

/// A failed build.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// Whose fault it is.
    pub kind: ErrorKind,
    /// What is wrong, and where.
    pub message: String,
}

impl Error {
    pub(crate) fn options(message: impl Display) -> Self {
        Self { kind: ErrorKind::Options, message: message.to_string() }
    }

    pub(crate) fn input(message: impl Display) -> Self {
        Self { kind: ErrorKind::Input, message: message.to_string() }
    }

    pub(crate) fn internal(cause: impl Display) -> Self {
        let message = format!("internal error: {cause}\nThis is a bug in Xebec. Please report it with the input.");
        Self { kind: ErrorKind::Internal, message }
    }

    /// A refusal, at its place in the module's source.
    pub fn refused(refusal: &Refusal, sources: &Module) -> Self {
        let place = sources.describe(refusal.position).map(|place| place + ": ");
        Self::input(format!("{}{refusal}", place.unwrap_or_default()))
    }
}

/// Does some work, and reports a panic in it as our bug.
pub fn guard<T, E: From<Error>>(work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Err(Error::internal(text.unwrap_or("a check failed")).into())
    })
}

/// For a command: [`guard`] reports what a panic says, so the hook need only say where it was. `RUST_BACKTRACE` keeps
/// Rust's own report.
pub fn shorten_panic_reports() {
    if std::env::var_os("RUST_BACKTRACE").is_none_or(|level| level == "0") {
        std::panic::set_hook(Box::new(|panic| {
            // `eprintln!` would panic again if the stream is closed, and that aborts.
            panic
                .location()
                .inspect(|place| _ = writeln!(std::io::stderr(), "note: an internal check failed at {place}"));
        }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error_that_blames_us() {
        let error = guard::<(), Error>(|| panic!("register {} is lost", 7)).unwrap_err();
        assert_eq!(error.kind, ErrorKind::Internal);
        assert!(error.message.contains("register 7 is lost") && error.message.contains("bug in Xebec"));
    }
}
