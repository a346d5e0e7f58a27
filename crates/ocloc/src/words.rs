//! The words of a command line. ocloc's flags have one dash and long names, which argument parsers do not take.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::status::{Failure, Result, fail, failure};

pub struct Words {
    rest: std::vec::IntoIter<OsString>,
    flag: OsString,
}

impl Words {
    pub fn new(words: Vec<OsString>) -> Self {
        Self { rest: words.into_iter(), flag: OsString::new() }
    }

    /// The words of a line in a file, which are quoted as build options are.
    pub fn split(line: &[u8]) -> Result<Self> {
        let words = xebec_pipeline::split_words(line).ok_or_else(|| failure!(INVALID_FILE, "a quote is not closed"))?;
        Ok(Self::new(words))
    }

    /// Moves on to the next flag.
    pub fn next_flag(&mut self) -> Option<String> {
        self.flag = self.rest.next()?;
        Some(self.flag.to_string_lossy().into())
    }

    /// What was taken for a flag, exactly as it was given.
    pub fn operand(&self) -> OsString {
        self.flag.clone()
    }

    /// The flag's next value.
    pub fn value(&mut self) -> Result<OsString> {
        self.rest.next().ok_or_else(|| failure!(INVALID_COMMAND_LINE, "{} needs a value", self.flag.display()))
    }

    /// The same, where it names a file to write.
    pub fn output(&mut self) -> Result<PathBuf> {
        match self.value()? {
            name if name.is_empty() => {
                fail!(INVALID_COMMAND_LINE, "the file's name after {} is empty", self.flag.display())
            }
            name => Ok(name.into()),
        }
    }

    /// The same, where it is no file's name.
    pub fn text(&mut self) -> Result<String> {
        Ok(self.value()?.to_string_lossy().into())
    }

    #[cold]
    pub fn unknown(&self) -> Failure {
        failure!(INVALID_COMMAND_LINE, "`{}` is not an option: --help lists them", self.flag.display())
    }
}
