//! Writes files whole or not at all: beside their place first, and then by a rename.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// Names for what the process already has open. It may be a regular file that a shell is appending to.
const DESCRIPTORS: [&str; 4] = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];

/// As many symbolic links as Linux follows.
const MAX_LINKS: usize = 40;

/// Contents that are ready to take their place. Dropping them leaves everything as it was.
pub struct PendingFile<'a>(Pending<'a>);

enum Pending<'a> {
    /// It is closed, since there may be more outputs than a process can have open.
    Beside(TempPath, PathBuf),
    /// A device or a pipe, which cannot be replaced.
    Stream(fs::File, &'a [u8]),
}

impl<'a> PendingFile<'a> {
    /// Does all that can fail for lack of room or rights. A link is followed, and a file keeps its permissions.
    pub fn new(path: &Path, contents: &'a [u8]) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if DESCRIPTORS.iter().any(|name| path.starts_with(name)) || existing.as_ref().is_some_and(|old| !old.is_file())
        {
            return Ok(Self(Pending::Stream(OpenOptions::new().append(true).open(path)?, contents)));
        }
        if existing.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        let follow = |link: &PathBuf| Some(link.with_file_name("").join(fs::read_link(link).ok()?));
        let place = std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS).last().unwrap_or_default();
        let folder = place.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // Opened here and not by the library, so that it gets a new file's usual permissions.
        let create = |name: &Path| OpenOptions::new().write(true).create_new(true).open(name);
        let mut file = tempfile::Builder::new().prefix(".xebec").make_in(folder, create)?;
        if let Some(old) = existing {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file_mut().write_all(contents)?;
        Ok(Self(Pending::Beside(file.into_temp_path(), place)))
    }

    /// Puts the contents in their place.
    pub fn commit(self) -> io::Result<()> {
        match self.0 {
            Pending::Beside(file, place) => file.persist(place).map_err(|failure| failure.error),
            Pending::Stream(mut stream, contents) => stream.write_all(contents),
        }
    }
}

/// Writes one file, whole or not at all.
pub fn write_file(path: &Path, contents: &[u8]) -> io::Result<()> {
    PendingFile::new(path, contents)?.commit()
}

/// Whether writing to one path would replace the regular file at the other.
pub fn is_same_file(first: &Path, second: &Path) -> bool {
    let resolved = |path| fs::canonicalize(path).ok();
    second.is_file() && resolved(first).is_some_and(|first| resolved(second) == Some(first))
}

/// Whether writing to both paths would write one file, which need not exist yet.
pub fn is_same_destination(first: &Path, second: &Path) -> bool {
    let folder = |path: &Path| fs::canonicalize(std::path::absolute(path).ok()?.parent()?).ok();
    is_same_file(first, second) || first.file_name() == second.file_name() && folder(first) == folder(second)
}
