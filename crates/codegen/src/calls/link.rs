//! Puts the code of a group's functions one after another, and resolves the calls between them.

use rustc_hash::FxHashMap;
use xebec_ir::{FunctionId, Position};
use xebec_isa::{Branch, Detail, Instruction, Opcode, Target};

use super::{Patch, Routine};
use crate::finish::{self, IMMEDIATE_OFFSET};
use crate::kernel::{Relocation, Text};

/// The size of one entry of a table of jumps.
pub const JUMP_BYTES: u32 = 16;

/// Code in the making.
#[derive(Default)]
pub struct Linker {
    text: Text,
    /// Where each callee's copy starts.
    starts: FxHashMap<FunctionId, u32>,
    /// The immediate of each call that is not resolved yet.
    calls: Vec<(u32, FunctionId)>,
}

impl Linker {
    /// Starts with a kernel's own code, which is not copied.
    pub fn new(mut kernel: Routine) -> Self {
        let mut bytes = std::mem::take(&mut kernel.code.bytes);
        bytes.truncate(kernel.code.length);
        let mut linker = Self { text: Text { bytes, ..Text::default() }, ..Self::default() };
        linker.note(&kernel, 0);
        linker
    }

    pub fn end(&self) -> u32 {
        self.text.bytes.len() as u32
    }

    /// Makes room for so many more bytes at once.
    pub fn reserve(&mut self, bytes: usize) {
        self.text.bytes.reserve_exact(finish::padded(self.text.bytes.len() + bytes) - self.text.bytes.len());
    }

    /// Adds a copy of a function, and gives its offset.
    pub fn add(&mut self, id: FunctionId, routine: &Routine) -> u32 {
        let start = self.end();
        self.text.bytes.extend_from_slice(&routine.code.bytes[..routine.code.length]);
        self.starts.insert(id, start);
        self.note(routine, start);
        start
    }

    /// Adds a jump to code that is there already.
    pub fn add_jump(&mut self, to: u32, target: &Target) {
        let detail = Detail::Branch(Branch { jip: to as i32 - self.end() as i32, uip: 0, control: false });
        let jump = Instruction { detail, ..Instruction::branch(Opcode::Jmpi, 1).no_mask() };
        xebec_isa::encode(&jump, target).expect("a jump can be encoded").append_to(&mut self.text.bytes);
    }

    /// Points the calls so far at the copies that were added last.
    pub fn resolve(&mut self) {
        for (offset, callee) in std::mem::take(&mut self.calls) {
            self.fill(offset, self.starts[&callee].wrapping_sub(offset - IMMEDIATE_OFFSET));
        }
    }

    fn fill(&mut self, offset: u32, immediate: u32) {
        self.text.bytes[offset as usize..][..4].copy_from_slice(&immediate.to_le_bytes());
    }

    pub fn finish(mut self) -> Text {
        self.resolve();
        self.text.length = self.end();
        self.text.bytes.resize(finish::padded(self.text.bytes.len()), 0);
        self.text
    }

    fn note(&mut self, routine: &Routine, start: u32) {
        let positions = routine.code.positions.iter().map(|&(offset, position)| (start + offset, Position(position)));
        self.text.positions.extend(positions);
        self.text.spills.extend(routine.spill.clone());
        self.text.explanations.extend(routine.explanation.as_deref().map(|found| (start, found.clone())));
        let mut origin = 0;
        for &(offset, tag) in &routine.code.relocations {
            let offset = start + offset;
            match routine.patches[tag as usize] {
                Patch::Address { symbol, high } => self.text.relocations.push(Relocation { offset, symbol, high }),
                Patch::Call(callee) => self.calls.push((offset, callee)),
                Patch::Origin => origin = offset,
                Patch::Landing => self.fill(origin, origin.wrapping_sub(offset)),
            }
        }
    }
}
