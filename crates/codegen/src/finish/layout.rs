//! Encodes each instruction as short as it can be, and resolves the labels.
//!
//! No branch is ever compacted, so an instruction's size does not depend on any offset, and one pass places them all.

use xebec_isa::{Branch, Detail, Encoding, Instruction, Opcode, SyncFunction, Target, encode};

use super::scoreboard::Sync;
use super::{Code, InvalidInstruction, Label, Line, Listing};

type Result<T> = std::result::Result<T, InvalidInstruction>;

/// The driver's kernel start pointer has no bits below this.
const ENTRY_ALIGNMENT: usize = 64;
/// The hardware fetches ahead of the last instruction. IGC leaves this many zeros for that.
const PREFETCH_PADDING: usize = 128;
/// Where a 32-bit immediate lies in a full encoding.
pub const IMMEDIATE_OFFSET: u32 = 12;

/// The size of a section with so many bytes of instructions.
pub fn padded(length: usize) -> usize {
    (length + PREFETCH_PADDING).next_multiple_of(ENTRY_ALIGNMENT)
}

/// The line's instruction, with a branch's offsets taken from `distance_to`.
pub(super) fn with_offsets(line: &Line, distance_to: impl Fn(Label) -> i32) -> Instruction {
    let mut instruction = Instruction { compacted: false, ..line.instruction };
    if let Some(label) = line.jip {
        let (jip, uip) = (distance_to(label), line.uip.map_or(0, &distance_to));
        instruction.detail =
            Detail::Branch(Branch { jip, uip, control: instruction.opcode == Opcode::Goto && uip <= 0 });
    }
    instruction
}

pub(super) struct Writer<'a> {
    code: Code,
    target: &'a Target,
    /// The line and the byte offset of each branch of this piece.
    branches: Vec<(usize, u32)>,
    /// The branches to later pieces, with their byte offsets.
    far_branches: Vec<(Line, u32)>,
    /// The byte offset of each label that has been passed.
    labels: Vec<Option<u32>>,
    /// How many more instructions to leave whole although they could be compacted.
    leave_whole: usize,
}

impl<'a> Writer<'a> {
    pub(super) fn new(target: &'a Target) -> Self {
        let (code, branches, far_branches, labels) = Default::default();
        Writer { code, target, branches, far_branches, labels, leave_whole: 0 }
    }

    fn offset(&self) -> u32 {
        self.code.bytes.len() as u32
    }

    fn encode(&self, instruction: &Instruction, line: &Line) -> Result<Encoding> {
        encode(instruction, self.target).map_err(|violation| InvalidInstruction::new(line, violation))
    }

    fn write(&mut self, instruction: &Instruction, line: &Line) -> Result<()> {
        let full = self.encode(instruction, line)?;
        let mut chosen = if line.relocation.is_some() && instruction.opcode != Opcode::Sync {
            full
        } else {
            full.shortest(self.target)
        };
        if self.leave_whole > 0 && chosen != full {
            (chosen, self.leave_whole) = (full, self.leave_whole - 1);
        }
        chosen.append_to(&mut self.code.bytes);
        self.code.instruction_count += 1;
        Ok(())
    }

    /// Writes `lines` from the first that has no offset yet, each after its syncs, and notes where each starts.
    fn write_lines(&mut self, lines: &[Line], syncs: &[Sync], offsets: &mut Vec<u32>) -> Result<()> {
        let mut syncs = syncs[syncs.partition_point(|sync| (sync.line as usize) < offsets.len())..].iter().peekable();
        for (index, line) in lines.iter().enumerate().skip(offsets.len()) {
            offsets.push(self.offset());
            if self.code.positions.last().is_none_or(|last| last.1 != line.position) {
                self.code.positions.push((self.offset(), line.position));
            }
            while let Some(sync) = syncs.next_if(|sync| sync.line as usize == index) {
                self.write(&sync.instruction(), line)?;
            }
            if let Some(tag) = line.relocation {
                self.code.relocations.push((self.offset() + IMMEDIATE_OFFSET, tag));
            }
            if line.jip.is_some() {
                self.branches.push((index, self.offset()));
            }
            self.write(&line.instruction, line)?;
        }
        Ok(())
    }

    fn bytes_to_alignment(&self) -> usize {
        self.code.bytes.len().next_multiple_of(ENTRY_ALIGNMENT) - self.code.bytes.len()
    }

    /// Writes the lines before the second entry. Instructions left whole fill the gap before it, and unlike `nop`s take
    /// no time to run.
    fn write_up_to_entry(
        &mut self,
        lines: &[Line],
        entry: usize,
        syncs: &[Sync],
        offsets: &mut Vec<u32>,
    ) -> Result<()> {
        self.write_lines(&lines[..entry], syncs, offsets)?;
        *self = Writer { leave_whole: self.bytes_to_alignment() / 8, ..Writer::new(self.target) };
        offsets.clear();
        self.write_lines(&lines[..entry], syncs, offsets)?;
        self.leave_whole = 0;
        while self.bytes_to_alignment() > 0 {
            let filler =
                if self.bytes_to_alignment() == 8 { Instruction::sync(SyncFunction::Nop) } else { Instruction::nop() };
            self.write(&filler, &lines[entry])?;
        }
        self.code.second_entry_offset = Some(self.offset());
        Ok(())
    }

    /// Adds a piece to the code.
    pub(super) fn lay_out(&mut self, listing: &Listing, syncs: &[Sync]) -> Result<()> {
        let lines = &listing.lines;
        let mut offsets = Vec::with_capacity(lines.len());
        if let Some(entry) = listing.second_entry.and_then(|entry| listing.line_of(entry)) {
            self.write_up_to_entry(lines, entry, syncs, &mut offsets)?;
        }
        self.code.bytes.reserve(lines.len() * 16 + PREFETCH_PADDING + ENTRY_ALIGNMENT);
        self.write_lines(lines, syncs, &mut offsets)?;

        self.labels.resize(listing.label_count(), None);
        listing.placed().for_each(|(label, line)| self.labels[label.0 as usize] = offsets.get(line).copied());
        for (index, offset) in std::mem::take(&mut self.branches) {
            match lines[index].targets().all(|label| listing.line_of(label).is_some()) {
                true => self.resolve(&lines[index], offset)?,
                false => self.far_branches.push((lines[index], offset)),
            }
        }
        Ok(())
    }

    /// Writes a branch again, with the distances to its labels.
    fn resolve(&mut self, line: &Line, offset: u32) -> Result<()> {
        let offset_of = |label: Label| self.labels[label.0 as usize].expect("a branch's label stands before a line");
        let branch = self.encode(&with_offsets(line, |label| offset_of(label) as i32 - offset as i32), line)?;
        let end = self.code.bytes.len();
        branch.append_to(&mut self.code.bytes);
        self.code.bytes.copy_within(end.., offset as usize);
        self.code.bytes.truncate(end);
        Ok(())
    }

    /// The code, once the last piece has been added.
    pub(super) fn end(mut self, listing: &Listing) -> Result<Code> {
        for (line, offset) in std::mem::take(&mut self.far_branches) {
            self.resolve(&line, offset)?;
        }
        // Workaround 16013338947.
        let needs_nop = self.target.workarounds.instruction_after_end && listing.ends_thread();
        if let Some(last) = listing.lines.last().filter(|_| needs_nop) {
            self.encode(&Instruction::nop(), last)?.append_to(&mut self.code.bytes);
        }
        self.code.length = self.code.bytes.len();
        self.code.bytes.resize(padded(self.code.length), 0);
        Ok(self.code)
    }
}
