//! What the kernels of a page share: the source files, and the texts of instructions.

use std::collections::HashMap;

use serde::Serialize;
use xebec_ir::{Module, Position};
use xebec_pipeline::Input;

use crate::source_files::SourceFile;

/// An index into the page's files, and a line from 1.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Line(pub u32, pub u32);

#[derive(Serialize)]
pub struct FileView {
    /// As the program has it.
    name: String,
    /// Where it was found, if it was.
    pub path: Option<String>,
    lines: Vec<String>,
}

pub struct Tables<'a> {
    sources: &'a Module,
    files: Numbering<&'a str>,
    /// Kernels that share a function share most of its texts.
    texts: Numbering<String>,
}

impl<'a> Tables<'a> {
    pub fn new(sources: &'a Module) -> Self {
        Self { sources, files: Numbering::default(), texts: Numbering::default() }
    }

    pub fn line(&mut self, position: Position) -> Option<Line> {
        let location = self.sources.location(position)?;
        Some(Line(self.files.number(self.sources.files.get(location.file as usize)?), location.line))
    }

    /// The number of an instruction's text. The page lines up its columns by itself.
    pub fn text(&mut self, text: &str) -> u32 {
        self.texts.number(text.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    /// Only the files that some code came from are read.
    pub fn finish(self, inputs: &[Input]) -> (Vec<FileView>, Vec<String>) {
        let view = |name: &str| match SourceFile::find(name, inputs) {
            Some(SourceFile { path, lines }) => {
                FileView { name: name.into(), path: Some(path.to_string_lossy().into()), lines }
            }
            None => FileView { name: name.into(), path: None, lines: Vec::new() },
        };
        (self.files.in_order().map(view).collect(), self.texts.in_order().collect())
    }
}

/// Numbers things as they are first met.
#[derive(Default)]
struct Numbering<T>(HashMap<T, u32>);

impl<T: Eq + std::hash::Hash> Numbering<T> {
    fn number(&mut self, thing: T) -> u32 {
        let next = self.0.len() as u32;
        *self.0.entry(thing).or_insert(next)
    }

    fn in_order(self) -> impl Iterator<Item = T> {
        let mut things: Vec<_> = self.0.into_iter().collect();
        things.sort_unstable_by_key(|&(_, number)| number);
        things.into_iter().map(|(thing, _)| thing)
    }
}
