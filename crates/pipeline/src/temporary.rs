//! Temporary files, which go when they are dropped, and in a command also when a signal ends the process.
//!
//! The handler needs a list of them, which a thread may be changing. It then only leaves word, and that thread ends the
//! process when it has finished. A library has no handler and keeps no list, so its host may fork at any time.

use std::collections::BTreeSet;
use std::ffi::{CString, c_int};
use std::fs::{self, File, OpenOptions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::SeqCst, fence};
use std::sync::{Mutex, PoisonError};

use tempfile::{TempDir, TempPath};

static HAS_HANDLER: AtomicBool = AtomicBool::new(false);
/// The signal that has come, or zero.
static CAUGHT: AtomicI32 = AtomicI32::new(0);
/// A folder comes before its files.
static LIST: Mutex<BTreeSet<CString>> = Mutex::new(BTreeSet::new());

/// For a command: has an interrupt remove the temporary files, and makes a limit on a file's size an ordinary error.
#[expect(unsafe_code, reason = "signals are a C interface")]
pub fn clean_up_on_signals() {
    extern "C" fn handle(signal: c_int) {
        CAUGHT.store(signal, SeqCst);
        end_if_caught();
    }
    HAS_HANDLER.store(true, SeqCst);
    // SAFETY: the handler neither allocates nor waits, and calls only what is allowed in one.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGTERM] {
            // What `nohup` or a shell has switched off stays so.
            if libc::signal(signal, handle as *const () as libc::sighandler_t) == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
    }
}

/// The process dies of the signal itself, which is how Make and shells know to stop.
#[expect(unsafe_code, reason = "signals are a C interface")]
fn end_if_caught() {
    fence(SeqCst);
    let signal = CAUGHT.load(SeqCst);
    if signal != 0
        && let Ok(list) = LIST.try_lock()
    {
        // SAFETY: the paths are strings of C, and POSIX allows each of these calls in a handler.
        unsafe {
            for path in list.iter().rev() {
                libc::unlink(path.as_ptr());
                libc::rmdir(path.as_ptr());
            }
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
        // A handler's own signal waits until it returns. No thread may make a file in the meantime.
        std::mem::forget(list);
    }
}

/// Does something that no signal cuts short.
fn uninterrupted<T>(work: impl FnOnce(&mut BTreeSet<CString>) -> T) -> T {
    if !HAS_HANDLER.load(SeqCst) {
        return work(&mut BTreeSet::new());
    }
    let result = work(&mut LIST.lock().unwrap_or_else(PoisonError::into_inner));
    end_if_caught();
    result
}

/// A path's place in the list.
struct Entry(CString);

impl Entry {
    fn new(path: &Path, list: &mut BTreeSet<CString>) -> Self {
        let path = CString::new(path.as_os_str().as_bytes()).unwrap_or_default();
        list.insert(path.clone());
        Self(path)
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        uninterrupted(|list| list.remove(&self.0));
    }
}

/// A file that is to replace another.
pub struct Replacement {
    path: TempPath,
    place: PathBuf,
    entry: Entry,
}

impl Replacement {
    /// Makes it beside that place.
    pub fn new(place: PathBuf) -> io::Result<(Self, File)> {
        let folder = place.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // Opened here and not by the library, so that it gets a new file's usual permissions.
        let create = |name: &Path| OpenOptions::new().write(true).create_new(true).open(name);
        let (entry, file, path) = uninterrupted(|list| {
            let (file, path) = tempfile::Builder::new().prefix(".xebec").make_in(folder, create)?.into_parts();
            io::Result::Ok((Entry::new(&path, list), file, path))
        })?;
        Ok((Self { path, place, entry }, file))
    }

    /// Renames each to its place, with no signal between them. An error comes with the place.
    pub fn commit_all(files: Vec<Self>) -> Result<(), (PathBuf, io::Error)> {
        let (moves, _entries): (Vec<_>, Vec<_>) = files.into_iter().map(|it| ((it.path, it.place), it.entry)).unzip();
        let rename =
            |(path, place): (TempPath, PathBuf)| path.persist(&place).map_err(|failure| (place, failure.error));
        uninterrupted(|_| moves.into_iter().try_for_each(rename))
    }
}

/// A folder for another program's files.
pub struct Folder {
    folder: TempDir,
    entries: Vec<Entry>,
}

impl Folder {
    /// Makes it in the system's place for such folders.
    pub fn new() -> io::Result<Self> {
        uninterrupted(|list| {
            tempfile::tempdir().map(|it| Self { entries: vec![Entry::new(it.path(), list)], folder: it })
        })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Gives the file's path.
    pub fn write(&mut self, name: &str, contents: &[u8]) -> io::Result<PathBuf> {
        let path = self.path().join(name);
        uninterrupted(|list| {
            self.entries.push(Entry::new(&path, list));
            fs::write(&path, contents)
        })?;
        Ok(path)
    }
}
