//! Writes files whole or not at all: beside their place first, and then by a rename.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::temporary::Replacement;

/// Names for what the process already has open. It may be a regular file that a shell is appending to.
const DESCRIPTORS: [&str; 4] = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];

/// As many symbolic links as Linux follows.
const MAX_LINKS: usize = 40;

/// A file that could not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
pub struct WriteError {
    path: PathBuf,
    cause: io::Error,
}

/// Writes the files. All that can fail for lack of room or rights is done before the first is replaced, and they are then
/// replaced in order. A link is followed, and a file keeps its permissions.
pub fn write_files(files: &[(impl AsRef<Path>, impl AsRef<[u8]>)]) -> Result<(), WriteError> {
    let failed = |path: &Path, cause| WriteError { path: path.into(), cause };
    let (mut replacements, mut streams) = (Vec::new(), Vec::new());
    for (path, contents) in files.iter().map(|(path, contents)| (path.as_ref(), contents.as_ref())) {
        match prepare(path, contents).map_err(|cause| failed(path, cause))? {
            Prepared::Beside(replacement) => replacements.push(replacement),
            Prepared::Stream(stream) => streams.push((path, stream, contents)),
        }
    }
    for (path, mut stream, contents) in streams {
        stream.write_all(contents).map_err(|cause| failed(path, cause))?;
    }
    Replacement::commit_all(replacements).map_err(|(path, cause)| WriteError { path, cause })
}

enum Prepared {
    /// It is closed, since there may be more outputs than a process can have open.
    Beside(Replacement),
    /// A device or a pipe, which cannot be replaced.
    Stream(File),
}

fn prepare(path: &Path, contents: &[u8]) -> io::Result<Prepared> {
    // A name that is too long, or a loop of links, would otherwise show only at the rename.
    let existing = match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        result => Some(result?),
    };
    if DESCRIPTORS.iter().any(|name| path.starts_with(name)) || existing.as_ref().is_some_and(|old| !old.is_file()) {
        return OpenOptions::new().append(true).open(path).map(Prepared::Stream);
    }
    if existing.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    if path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        return Err(io::Error::new(io::ErrorKind::IsADirectory, "that is a folder's name, and a file's is needed"));
    }
    let follow = |link: &PathBuf| Some(link.with_file_name("").join(fs::read_link(link).ok()?));
    let place = std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS).last().unwrap_or_default();
    let (replacement, mut file) = Replacement::new(place)?;
    if let Some(old) = existing {
        file.set_permissions(old.permissions())?;
    }
    file.write_all(contents)?;
    Ok(Prepared::Beside(replacement))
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
