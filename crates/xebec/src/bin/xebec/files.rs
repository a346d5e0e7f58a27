//! Reading inputs, and writing outputs and the standard streams.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use xebec_pipeline::{Input, Options, is_same_file};

use crate::Usage;

/// The name that stands for standard input or output.
pub const STANDARD_STREAM: &str = "-";

/// A file that has been read.
pub struct Source {
    path: PathBuf,
    bytes: Vec<u8>,
}

impl Source {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = if path == STANDARD_STREAM {
            xebec_pipeline::read_stream(io::stdin()).context("cannot read standard input")?
        } else {
            xebec_pipeline::read_file(path).with_context(|| format!("cannot read {}", path.display()))?
        };
        Ok(Self { path: path.to_owned(), bytes })
    }

    /// Reads the parts of one program.
    pub fn read_all(paths: &[PathBuf]) -> Result<Vec<Self>> {
        if paths.iter().filter(|&path| path == STANDARD_STREAM).count() > 1 {
            bail!(Usage("standard input can be read only once".into()));
        }
        paths.iter().map(|path| Self::read(path)).collect()
    }

    pub fn input(&self) -> Input<'_> {
        Input { bytes: &self.bytes, path: (self.path != Path::new(STANDARD_STREAM)).then_some(&self.path) }
    }

    /// Does something with the contents, and names the file in any error.
    pub fn with<T, E: Into<anyhow::Error>>(&self, work: impl FnOnce(Input) -> Result<T, E>) -> Result<T> {
        work(self.input()).map_err(|error| error.into().context(self.path.display().to_string()))
    }
}

/// Does something with the parts of a program. Only a link's errors name their files by themselves.
pub fn with_all<T>(sources: &[Source], work: impl FnOnce(&[Input]) -> Result<T>) -> Result<T> {
    match sources {
        [source] => source.with(|input| work(&[input])),
        _ => work(&sources.iter().map(Source::input).collect::<Vec<_>>()),
    }
}

/// The name of an input here, with another extension. What comes from standard input goes to standard output.
pub fn default_output(input: &Path, extension: &str) -> PathBuf {
    if input == STANDARD_STREAM {
        input.into()
    } else {
        Path::new(input.file_name().unwrap_or_default()).with_extension(extension)
    }
}

pub fn protect_input(input: &Path, output: &Path) -> Result<()> {
    refuse_overwriting(is_same_file(input, output), output)
}

/// Refuses an output that would replace a source or one of its headers.
pub fn protect_sources(sources: &[Source], options: &Options, output: &Path) -> Result<()> {
    let is_read = |source: &Source| is_same_file(&source.path, output) || source.input().includes(output, options);
    refuse_overwriting(sources.iter().any(is_read), output)
}

fn refuse_overwriting(is_input: bool, output: &Path) -> Result<()> {
    if is_input {
        bail!(Usage(format!("{} is an input, and would be overwritten: name another output", output.display())));
    }
    Ok(())
}

/// Writes a file whole or not at all, or standard output.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    if path == STANDARD_STREAM { print(contents) } else { Ok(xebec_pipeline::write_files(&[(path, contents)])?) }
}

/// Writes to standard output. A reader that has seen enough, such as `head`, is no fault.
pub fn print(contents: impl AsRef<[u8]>) -> Result<()> {
    let mut output = io::stdout().lock();
    match output.write_all(contents.as_ref()).and_then(|()| output.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Writes to standard error. If that fails there is nowhere left to say so.
pub fn report(text: &str) {
    io::stderr().write_all(text.as_bytes()).ok();
}
