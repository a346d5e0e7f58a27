//! Encodes each instruction as short as it can be, and resolves the labels.
//!
//! No branch is ever compacted, so an instruction's size does not depend on any offset, and one pass places them all.

use xebec_isa::{Branch, Detail, Encoding, Instruction, Opcode, SyncFunction, Target, encode};

use super::scoreboard::Sync;
use super::{Code, InvalidInstruction, Label, Line, Listing};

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

struct Writer<'a> {
    code: Code,
    target: &'a Target,
    /// The line and the byte offset of each branch.
    branches: Vec<(usize, u32)>,
    /// How many more instructions to leave whole although they could be compacted.
    leave_whole: usize,
}

impl Writer<'_> {
    fn offset(&self) -> u32 {
        self.code.bytes.len() as u32
    }

    fn encode(&self, instruction: &Instruction, line: &Line) -> Result<Encoding, InvalidInstruction> {
        encode(instruction, self.target).map_err(|violation| InvalidInstruction::new(line, violation))
    }

    fn write(&mut self, instruction: &Instruction, line: &Line) -> Result<(), InvalidInstruction> {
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
    fn write_lines(
        &mut self,
        lines: &[Line],
        syncs: &[Sync],
        offsets: &mut Vec<u32>,
    ) -> Result<(), InvalidInstruction> {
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
}

pub(super) fn lay_out(listing: &Listing, syncs: &[Sync], target: &Target) -> Result<Code, InvalidInstruction> {
    let lines = &listing.lines;
    let line_of = |label: Label| listing.labels[label.0 as usize] as usize;
    let mut writer = Writer { code: Code::default(), target, branches: Vec::new(), leave_whole: 0 };
    let mut offsets = Vec::with_capacity(lines.len());

    if let Some(entry) = listing.second_entry.map(line_of) {
        // Instructions left whole fill the gap before the entry, and unlike `nop`s take no time to run.
        writer.write_lines(&lines[..entry], syncs, &mut offsets)?;
        writer = Writer {
            code: Code::default(),
            target,
            branches: Vec::new(),
            leave_whole: writer.bytes_to_alignment() / 8,
        };
        offsets.clear();
        writer.write_lines(&lines[..entry], syncs, &mut offsets)?;
        writer.leave_whole = 0;
        while writer.bytes_to_alignment() > 0 {
            let filler = if writer.bytes_to_alignment() == 8 {
                Instruction::sync(SyncFunction::Nop)
            } else {
                Instruction::nop()
            };
            writer.write(&filler, &lines[entry])?;
        }
        writer.code.second_entry_offset = Some(writer.offset());
    }
    writer.code.bytes.reserve(lines.len() * 16 + PREFETCH_PADDING + ENTRY_ALIGNMENT);
    writer.write_lines(lines, syncs, &mut offsets)?;

    let mut patch = Vec::new();
    for (index, offset) in std::mem::take(&mut writer.branches) {
        let line = &lines[index];
        let branch = with_offsets(line, |label| offsets[line_of(label)] as i32 - offset as i32);
        patch.clear();
        writer.encode(&branch, line)?.append_to(&mut patch);
        writer.code.bytes[offset as usize..][..patch.len()].copy_from_slice(&patch);
    }

    // Workaround 16013338947.
    if let Some(last) = lines.last().filter(|_| target.workarounds.instruction_after_end && listing.ends_thread()) {
        writer.encode(&Instruction::nop(), last)?.append_to(&mut writer.code.bytes);
    }
    writer.code.length = writer.code.bytes.len();
    writer.code.bytes.resize(padded(writer.code.length), 0);
    Ok(writer.code)
}
