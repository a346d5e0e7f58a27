//! The repository's own files, from which seeds are made.

use std::fs;
use std::path::{Path, PathBuf};

/// The contents of the files with an extension at or under a path from the repository's root, in order of their names.
pub fn files(path: &str, extension: &str) -> Vec<Vec<u8>> {
    let paths = paths_under(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path));
    let chosen = paths.iter().filter(|path| path.extension().is_some_and(|end| end == extension));
    let contents: Vec<_> = chosen.map(|path| fs::read(path).expect("the repository is readable")).collect();
    assert!(!contents.is_empty(), "{path} has no .{extension} file");
    contents
}

fn paths_under(path: PathBuf) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(&path) else { return vec![path] };
    let mut paths: Vec<_> = entries.flatten().flat_map(|entry| paths_under(entry.path())).collect();
    paths.sort();
    paths
}
