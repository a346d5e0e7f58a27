//! Source lines as comments in a listing.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use xebec_pipeline::Input;
use xebec_zebin::{LineTable, Place};

use crate::source_files::SourceFile;

/// A line is repeated wherever its code resumes, so a long one is cut after so many characters.
const MAX_SHOWN: usize = 160;

pub struct Interleaver<'a> {
    table: &'a LineTable,
    /// Files are also looked for beside these.
    inputs: &'a [Input<'a>],
    files: Vec<OnceCell<Option<SourceFile>>>,
}

impl<'a> Interleaver<'a> {
    pub fn new(table: &'a LineTable, inputs: &'a [Input<'a>]) -> Self {
        Self { table, inputs, files: table.files.iter().map(|_| OnceCell::new()).collect() }
    }

    /// Adds a comment to a kernel's headings wherever the line changes.
    pub fn add_comments(&self, kernel: usize, headings: &mut BTreeMap<u32, String>) {
        for sequence in self.table.of_kernel(kernel) {
            // Of several rows at one offset, the last counts.
            let rows = sequence.rows.iter().map(|&(offset, place)| (offset, place.map(|it| Place { column: 0, ..it })));
            let mut shown = None;
            for (offset, line) in rows.collect::<BTreeMap<_, _>>() {
                if std::mem::replace(&mut shown, line) != line {
                    let comment = line.map_or("// no line".into(), |line| self.comment(line));
                    headings.entry(offset).and_modify(|heading| *heading += &format!("\n{comment}")).or_insert(comment);
                }
            }
        }
    }

    fn comment(&self, place: Place) -> String {
        let index = place.file as usize;
        let file = self.files[index].get_or_init(|| SourceFile::find(&self.table.files[index], self.inputs));
        let mut comment = format!("// {}", self.table.describe(place));
        if let Some(text) = file.as_ref().and_then(|file| file.line(place.line)).map(str::trim) {
            let cut = text.char_indices().nth(MAX_SHOWN).map(|(end, _)| format!("{} ...", &text[..end]));
            comment += &format!(": {}", cut.as_deref().unwrap_or(text));
        }
        // Nothing in a name or a line may end the comment, or command the terminal.
        comment.replace(char::is_control, " ")
    }
}
