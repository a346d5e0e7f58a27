//! What the last stage takes and gives.

use xebec_isa::{Instruction, Span};

/// A place in a [`Listing`] that control can go to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub u32);

/// An instruction with physical registers and no scoreboard annotation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    /// The instruction. A branch's offsets and `BranchCtrl` are filled in from the labels.
    pub instruction: Instruction,
    /// The JIP of a `goto`, `join` or `jmpi`.
    pub jip: Option<Label>,
    /// The UIP of a `goto`.
    pub uip: Option<Label>,
    /// A tag, only passed on, that marks an instruction whose 32-bit immediate is filled in later.
    pub relocation: Option<u32>,
    /// A source position, which is only passed on.
    pub position: u32,
}

impl Line {
    /// A `nop`, to be filled in.
    pub(crate) const BLANK: Line = Line::new(Instruction::nop(), 0);

    /// A line that is not a branch.
    pub const fn new(instruction: Instruction, position: u32) -> Line {
        Line { instruction, jip: None, uip: None, relocation: None, position }
    }

    /// The JIP and the UIP, as far as it has them.
    pub(super) fn targets(&self) -> impl Iterator<Item = Label> {
        self.jip.into_iter().chain(self.uip)
    }
}

/// A kernel or a function, or the piece of a kernel that is not finished yet. The last line of all, and no other, ends
/// the thread or returns.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    /// The instructions, in order.
    pub lines: Vec<Line>,
    /// The line that each label stands before, or [`AHEAD`] or [`BEHIND`].
    labels: Vec<u32>,
    /// The labels that stand in this piece.
    placed: Vec<Label>,
    /// Where the driver starts the kernel when the hardware makes the local ids. It is in the first piece.
    pub second_entry: Option<Label>,
    /// The bytes that every indirect operand stays within, if that is known.
    pub indirect_reach: Option<Span>,
}

/// The line of a label that is not placed yet.
const AHEAD: u32 = u32::MAX;
/// The line of a label in a piece that is finished.
const BEHIND: u32 = AHEAD - 1;

impl Listing {
    /// Makes so many labels with numbers in a row, and gives the first.
    pub fn new_labels(&mut self, count: usize) -> Label {
        let first = self.labels.len();
        self.labels.resize(first + count, AHEAD);
        Label(first as u32)
    }

    /// Puts a label before the next line that is added.
    pub fn place(&mut self, label: Label) {
        debug_assert_eq!(self.line_of(label), None, "a label is placed once");
        self.labels[label.0 as usize] = self.lines.len() as u32;
        self.placed.push(label);
    }

    /// A new label before the next line that is added.
    pub fn label_here(&mut self) -> Label {
        let label = self.new_labels(1);
        self.place(label);
        label
    }

    /// Whether a piece could end here: no label awaits its line, and the last line needs no other right behind it.
    pub fn can_be_cut(&self) -> bool {
        self.lines.last().is_some_and(|line| !line.instruction.atomic)
            && self.placed.last().is_none_or(|&label| self.line_of(label) < Some(self.lines.len()))
    }

    /// The line that a label stands before, unless that is in a later piece.
    #[inline]
    pub(super) fn line_of(&self, label: Label) -> Option<usize> {
        let line = self.labels[label.0 as usize];
        assert!(line != BEHIND, "no branch goes back to a piece that is finished");
        (line != AHEAD).then_some(line as usize)
    }

    /// The labels of this piece, with their lines.
    pub(super) fn placed(&self) -> impl Iterator<Item = (Label, usize)> {
        self.placed.iter().map(|&label| (label, self.labels[label.0 as usize] as usize))
    }

    pub(crate) fn label_count(&self) -> usize {
        self.labels.len()
    }

    /// Keeps the labels with their lines, when those get new numbers.
    pub(crate) fn move_labels(&mut self, new_line: impl Fn(Label, usize) -> usize) {
        for &label in &self.placed {
            let line = &mut self.labels[label.0 as usize];
            *line = new_line(label, *line as usize) as u32;
        }
    }

    /// Leaves it empty for the next piece.
    pub(super) fn clear(&mut self) {
        self.lines.clear();
        self.placed.drain(..).for_each(|label| self.labels[label.0 as usize] = BEHIND);
        self.second_entry = None;
    }

    /// Makes room for so many more lines. A long loop's are the largest thing in a build, so the room does not double.
    #[inline]
    pub(crate) fn make_room(&mut self, count: usize) {
        if self.lines.capacity() - self.lines.len() < count {
            self.lines.reserve_exact(count + self.lines.len() / 8);
        }
    }

    pub(super) fn ends_thread(&self) -> bool {
        self.lines.last().is_some_and(|line| line.instruction.ends_thread())
    }
}

/// Where in its kernel or function a piece is.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub starts_kernel: bool,
    pub starts_function: bool,
    pub is_last: bool,
}

/// A kernel's or a function's machine code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Code {
    /// The instructions and the padding after them.
    pub bytes: Vec<u8>,
    /// The bytes before the padding.
    pub length: usize,
    /// Whether it has writes that must be fenced before the thread ends.
    pub needs_fence: bool,
    /// The byte offset of [`Listing::second_entry`].
    pub second_entry_offset: Option<u32>,
    /// The byte offset at which each run of one source position starts, and that position.
    pub positions: Vec<(u32, u32)>,
    /// The byte offset of each immediate that the loader fills in, and its line's tag.
    pub relocations: Vec<(u32, u32)>,
    /// Instructions up to and including the end of the thread.
    pub instruction_count: u32,
}
