//! Finds the source files that a program's lines refer to.

use std::path::{Path, PathBuf};

use xebec_pipeline::{Format, Input};

/// What source positions call OpenCL C that has no path.
const UNNAMED: &str = "<input>";

/// The bytes that a file may have, to be taken for a source.
const SIZES: std::ops::Range<u64> = 1..64 << 20;

pub struct SourceFile {
    /// Where it was found.
    pub path: PathBuf,
    /// Without their ends.
    pub lines: Vec<String>,
}

impl SourceFile {
    /// The input of that name; or else the file. A relative name leads from the current folder for clang, and in other
    /// inputs more likely from their own.
    pub fn find(name: &str, inputs: &[Input]) -> Option<Self> {
        let is_source = |input: &Input| input.format().is_ok_and(|format| format == Format::OpenClC);
        let is_named =
            |input: &&Input| input.path.map_or(UNNAMED.into(), Path::to_string_lossy) == name && is_source(input);
        let name = Path::new(name);
        if let Some(input) = inputs.iter().find(is_named) {
            return Some(Self::new(name.into(), input.bytes));
        }
        let folders = || inputs.iter().filter_map(|input| input.path?.parent());
        let is_compiled_here = inputs.iter().any(is_source);
        let places =
            is_compiled_here.then(|| name.to_owned()).into_iter().chain(folders().map(|folder| folder.join(name)));
        let places =
            places.chain([name.to_owned()]).chain(folders().map(|it| it.join(name.file_name().unwrap_or_default())));
        // A binary may name any file. A device, a pipe or one of the system's files with no size might never end.
        let mut files = places.filter(|path| path.metadata().is_ok_and(|it| it.is_file() && SIZES.contains(&it.len())));
        files.find_map(|path| std::fs::read(&path).ok().map(|bytes| Self::new(path, &bytes)))
    }

    /// Lines are counted as clang counts them.
    fn new(path: PathBuf, bytes: &[u8]) -> Self {
        let text = String::from_utf8_lossy(bytes);
        let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
        Self { path, lines: lines.map(str::to_owned).collect() }
    }

    /// From 1.
    pub fn line(&self, number: u32) -> Option<&str> {
        self.lines.get((number as usize).checked_sub(1)?).map(String::as_str)
    }
}
