//! What the last stage takes and gives.

use xebec_isa::{Instruction, Span};

/// An index into [`Listing::labels`].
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
}

/// A kernel or a function. Its last line, and no other, ends the thread or returns.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    /// The instructions, in order.
    pub lines: Vec<Line>,
    /// The line that each label stands before.
    pub labels: Vec<u32>,
    /// Where the driver starts the kernel when the hardware makes the local ids.
    pub second_entry: Option<Label>,
    /// The bytes that every indirect operand stays within, if that is known.
    pub indirect_reach: Option<Span>,
}

impl Listing {
    /// Makes room for so many more lines. A listing is the largest thing in a build, so its room does not double.
    #[inline]
    pub(crate) fn make_room(&mut self, count: usize) {
        if self.lines.capacity() - self.lines.len() < count {
            self.lines.reserve_exact(count + self.lines.len() / 8);
        }
    }

    /// Whether it is a kernel, and not a function.
    pub(super) fn ends_thread(&self) -> bool {
        self.lines.last().is_some_and(|line| line.instruction.ends_thread())
    }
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
