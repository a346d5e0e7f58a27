//! How a command ends.

use std::fmt::Display;
use std::path::Path;

use xebec_pipeline::ErrorKind;

/// What `oclocInvoke` returns: mostly an `ocloc_error_t` of Intel's `ocloc_api.h`. A shell sees the low byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status(pub i32);

#[expect(missing_docs, reason = "they are named as in that header")]
impl Status {
    pub const SUCCESS: Self = Self(0);
    pub const BUILD_FAILURE: Self = Self(-11);
    pub const INVALID_DEVICE: Self = Self(-33);
    pub const INVALID_PROGRAM: Self = Self(-44);
    pub const INVALID_COMMAND_LINE: Self = Self(-5150);
    pub const INVALID_FILE: Self = Self(-5151);
    pub const COMPILATION_CRASH: Self = Self(-5152);
}

/// A status other than success, and why.
#[derive(Debug)]
pub struct Failure(pub Status, pub String);

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    /// The same failure, with a place before its message.
    #[cold]
    pub fn at(self, place: impl Display) -> Self {
        Self(self.0, format!("{place}: {}", self.1))
    }

    pub fn within(self, file: &Path) -> Self {
        self.at(file.display())
    }
}

impl From<xebec_pipeline::Error> for Failure {
    fn from(error: xebec_pipeline::Error) -> Self {
        let crashed = error.kind == ErrorKind::Internal;
        Self(if crashed { Status::COMPILATION_CRASH } else { Status::BUILD_FAILURE }, error.message)
    }
}

/// A failure with the named [`Status`] and a formatted message.
macro_rules! failure {
    ($status:ident, $($message:tt)+) => {
        $crate::status::Failure($crate::status::Status::$status, format!($($message)+))
    };
}

/// Returns such a failure.
macro_rules! fail {
    ($($failure:tt)+) => { return Err($crate::status::failure!($($failure)+)) };
}

pub(crate) use {fail, failure};
