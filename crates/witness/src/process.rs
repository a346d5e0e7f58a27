//! Runs one tool in a folder of its own.

use std::fmt;
use std::process::Command;

use tempfile::TempDir;

/// What a witness said when it refused, or why it could not be asked.
#[derive(Clone, PartialEq, Eq)]
pub struct Failure(pub String);

/// The answer of a witness.
pub type Result<T> = std::result::Result<T, Failure>;

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// Unescaped, so that `unwrap` shows a compiler's message as the compiler laid it out.
impl fmt::Debug for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Failure {}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Failure(error.to_string())
    }
}

/// A temporary folder in which tools run and leave their files.
pub(crate) struct Workspace(pub TempDir);

impl Workspace {
    /// Makes the folder, with one file in it.
    pub fn with(name: &str, contents: impl AsRef<[u8]>) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        std::fs::write(folder.path().join(name), contents)?;
        Ok(Workspace(folder))
    }

    /// Runs the command there and returns its standard output.
    pub fn run(&self, command: &mut Command) -> Result<String> {
        let output = command.current_dir(self.0.path()).output()?;
        let printed = String::from_utf8_lossy(&output.stdout).into_owned();
        if output.status.success() {
            return Ok(printed);
        }
        let complaint = String::from_utf8_lossy(&output.stderr);
        Err(Failure(format!("{} failed ({}):\n{printed}{complaint}", command.get_program().display(), output.status)))
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        std::fs::read(self.0.path().join(name)).map_err(|error| Failure(format!("the tool left no {name}: {error}")))
    }
}
