//! Which source line each instruction came from. In the file this is DWARF.

mod read;
pub(crate) mod write;

use std::fmt;
use std::ops::Range;

/// The source lines of a program's code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LineTable {
    /// The names of the source files.
    pub files: Vec<String>,
    /// By kernel, and then by offset.
    pub sequences: Vec<Sequence>,
}

/// The lines of one function's code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sequence {
    /// Whose code it is in: an index into [`Program::kernels`](crate::Program::kernels).
    pub kernel: usize,
    /// The function's name, for debuggers. It is not read back.
    pub function: String,
    /// Bytes from the start of the kernel's code.
    pub code: Range<u32>,
    /// The offset in the kernel's code at which each run starts, in order. Code with no line has `None`.
    pub rows: Vec<(u32, Option<Place>)>,
}

/// A place in a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// An index into [`LineTable::files`].
    pub file: u32,
    /// From 1.
    pub line: u32,
    /// From 1; 0 if unknown.
    pub column: u32,
}

impl LineTable {
    /// The sequences in one kernel's code.
    pub fn of_kernel(&self, kernel: usize) -> &[Sequence] {
        let later = &self.sequences[self.sequences.partition_point(|sequence| sequence.kernel < kernel)..];
        &later[..later.partition_point(|sequence| sequence.kernel == kernel)]
    }

    /// Where the instruction at a byte of a kernel's code came from.
    pub fn at(&self, kernel: usize, offset: u32) -> Option<Place> {
        let rows = &self.of_kernel(kernel).iter().find(|sequence| sequence.code.contains(&offset))?.rows;
        rows[..rows.partition_point(|row| row.0 <= offset)].last()?.1
    }

    /// A place as `file:line:column`.
    pub fn describe(&self, Place { file, line, column }: Place) -> impl fmt::Display {
        fmt::from_fn(move |formatter| {
            write!(formatter, "{}:{line}", self.files[file as usize])?;
            if column == 0 { Ok(()) } else { write!(formatter, ":{column}") }
        })
    }
}
