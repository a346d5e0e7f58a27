//! Where a command's files and messages come from and go to: the disk and the terminal, or a caller's memory.

use std::borrow::Cow;
use std::fmt::{Display, Write as _};
use std::io::{ErrorKind, Write as _};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use xebec_pipeline::{Input, Options, is_same_file, write_files};

use crate::status::{Failure, Result, failure};
use crate::{Status, text};

const STANDARD_OUTPUT: [&str; 3] = ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"];

/// As the folder for outputs, this discards them.
const NOWHERE: &str = "/dev/null";

/// A file's name and contents, in the caller's memory.
pub type MemoryFile<'a> = (&'a Path, &'a [u8]);

/// The name and contents of a file that a command makes.
pub type Output = (PathBuf, Vec<u8>);

/// The surroundings of one command. By default it has only the disk.
#[derive(Default)]
pub struct Session<'a> {
    /// These hide files of the same names on the disk.
    sources: &'a [MemoryFile<'a>],
    headers: &'a [MemoryFile<'a>],
    /// What has been saved, if it is not to reach the disk.
    kept: Option<Vec<Output>>,
    /// Whether the disk and other programs are out of reach.
    is_sealed: bool,
    /// The files that have been read from the disk, which no output may replace.
    inputs: Mutex<Vec<PathBuf>>,
    /// Whether an output has gone to standard output, which then has no room for messages.
    has_printed_output: bool,
    /// Every message.
    printed: String,
    /// The warnings and errors among them.
    complaints: String,
}

impl<'a> Session<'a> {
    /// A session with files in memory.
    pub fn new(sources: &'a [MemoryFile<'a>], headers: &'a [MemoryFile<'a>], keeps_outputs: bool) -> Self {
        Self { sources, headers, kept: keeps_outputs.then(Vec::new), ..Self::default() }
    }

    /// A session that has nothing but these files, for command lines that a fuzzer has made.
    pub fn sealed(sources: &'a [MemoryFile<'a>]) -> Self {
        Self { is_sealed: true, ..Self::new(sources, &[], true) }
    }

    /// Comes before anything that runs another program.
    pub(crate) fn allow_tools(&self) -> Result<()> {
        if self.is_sealed { Err(failure!(BUILD_FAILURE, "this needs another program")) } else { Ok(()) }
    }

    /// The outputs that were kept, and last the messages, as a string of C in `stdout.log`.
    pub fn into_outputs(self) -> Vec<Output> {
        let log = ("stdout.log".into(), (self.printed + "\0").into_bytes());
        self.kept.into_iter().flatten().chain([log]).collect()
    }

    /// Prints the messages on standard output, where ocloc's callers look for them. Warnings and errors also go to
    /// standard error if that leads somewhere else.
    pub fn print(self) {
        // A closed stream does not undo the build, and there is nowhere else to say so.
        if !self.printed.is_empty() && !self.has_printed_output {
            std::io::stdout().write_all(self.printed.as_bytes()).and_then(|()| std::io::stdout().flush()).ok();
        }
        let is_apart = || identity(std::io::stdout().as_fd()) != identity(std::io::stderr().as_fd());
        if !self.complaints.is_empty() && (self.has_printed_output || is_apart()) {
            std::io::stderr().write_all(self.complaints.as_bytes()).ok();
        }
    }

    pub(crate) fn say(&mut self, line: impl Display) {
        _ = writeln!(self.printed, "{line}");
    }

    /// Takes whole lines of warnings or errors.
    pub(crate) fn complain(&mut self, lines: &str) {
        self.printed.push_str(lines);
        self.complaints.push_str(lines);
    }

    /// Reports why a command ends with this status.
    #[cold]
    pub fn refuse(&mut self, status: Status, reason: String) -> Status {
        self.complain(&format!("Error: {reason}\n"));
        status
    }

    /// Reports how a command ended.
    pub(crate) fn conclude(&mut self, result: Result<()>) -> Status {
        result.map_or_else(|Failure(status, reason)| self.refuse(status, reason), |()| Status::SUCCESS)
    }

    /// The headers in memory, as the compiler takes them.
    pub(crate) fn headers(&self) -> Vec<(String, Vec<u8>)> {
        self.headers.iter().map(|(name, bytes)| (name.to_string_lossy().into(), bytes.to_vec())).collect()
    }

    fn open(&self, path: &Path) -> std::io::Result<Cow<'a, [u8]>> {
        if let Some(&(_, bytes)) = self.sources.iter().find(|(name, _)| *name == path) {
            return Ok(bytes.into());
        }
        let bytes = if self.is_sealed { Err(ErrorKind::NotFound.into()) } else { xebec_pipeline::read_file(path) }?;
        self.inputs.lock().unwrap_or_else(PoisonError::into_inner).push(path.to_owned());
        Ok(bytes.into())
    }

    pub(crate) fn read(&self, path: &Path) -> Result<Cow<'a, [u8]>> {
        self.open(path).map_err(|error| cannot("read", path, error))
    }

    pub(crate) fn read_if_present(&self, path: &Path) -> Result<Option<Cow<'a, [u8]>>> {
        match self.open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound || !path.exists() => Ok(None),
            result => result.map(Some).map_err(|error| cannot("read", path, error)),
        }
    }

    pub(crate) fn read_text(&self, path: &Path) -> Result<String> {
        text::decode(&self.read(path)?).map_err(|failure| failure.within(path))
    }

    /// Whether saving the output would replace the input.
    pub(crate) fn would_replace(&self, input: &Path, output: &Path) -> bool {
        self.kept.is_none() && is_same_file(input, output)
    }

    /// Whether a file on the disk stands where a folder for outputs would be.
    pub(crate) fn is_in_the_way(&self, folder: &Path) -> bool {
        self.kept.is_none() && folder.is_file()
    }

    /// Lets outputs replace the files that have been read.
    pub(crate) fn release_inputs(&mut self) {
        self.inputs = Mutex::default();
    }

    /// Refuses outputs that would replace a header of the source.
    pub(crate) fn protect_headers(&self, source: Input, options: &Options, outputs: &[Output]) -> Result<()> {
        let header = outputs.iter().find(|(path, _)| self.kept.is_none() && source.includes(path, options));
        header.map_or(Ok(()), |(path, _)| Err(overwritten(path)))
    }

    /// Saves all of the outputs or none. `folder` is made first, unless its name is empty.
    pub(crate) fn save(&mut self, folder: &Path, mut outputs: Vec<Output>) -> Result<()> {
        if let Some(kept) = &mut self.kept {
            kept.extend(outputs);
            return Ok(());
        }
        if folder == NOWHERE {
            outputs.retain(|(path, _)| !path.starts_with(NOWHERE));
        } else {
            std::fs::create_dir_all(folder).map_err(|error| cannot("make the folder", folder, error))?;
        }
        let inputs = self.inputs.get_mut().unwrap_or_else(PoisonError::into_inner);
        for (path, _) in &outputs {
            if inputs.iter().any(|input| is_same_file(input, path)) {
                return Err(overwritten(path));
            }
        }
        self.has_printed_output |= outputs.iter().any(|(path, _)| STANDARD_OUTPUT.iter().any(|&name| path == name));
        write_files(&outputs).map_err(|error| failure!(INVALID_FILE, "{error}"))
    }
}

#[cold]
fn overwritten(input: &Path) -> Failure {
    failure!(INVALID_COMMAND_LINE, "{} is an input, and would be overwritten", input.display())
}

#[cold]
fn cannot(action: &str, path: &Path, error: std::io::Error) -> Failure {
    failure!(INVALID_FILE, "cannot {action} {}: {error}", path.display())
}

/// Tells apart the files, pipes and terminals that streams lead to.
#[cold]
fn identity(stream: BorrowedFd) -> Option<(u64, u64)> {
    let metadata = std::fs::File::from(stream.try_clone_to_owned().ok()?).metadata().ok()?;
    Some((metadata.dev(), metadata.ino()))
}
