//! Instructions as text, in the syntax of Intel's assembler `iga64`.

mod instruction;
mod message;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use crate::{DecodeError, Detail, Instruction, Message, Target, decode_all};
use instruction::Text;

/// The byte offsets that a branch at `offset` names.
fn branch_targets(instruction: &Instruction, offset: u32) -> impl Iterator<Item = i64> {
    let targets = match instruction.detail {
        Detail::Branch(branch) if instruction.sources[0].operand.is_null() => {
            [Some(branch.jip), instruction.opcode.has_uip().then_some(branch.uip)]
        }
        _ => [None; 2],
    };
    targets.into_iter().flatten().map(move |distance| i64::from(offset) + i64::from(distance))
}

/// The listing of a kernel, with labels and without the zeros that pad it. `iga64` assembles it to the same bytes.
///
/// Bytes that are not an instruction end the listing with a comment that says why.
pub fn disassemble(code: &[u8], target: &Target) -> String {
    disassemble_with_headings(code, target, &BTreeMap::new())
}

/// The same listing, with a line of the caller's before the instructions at some offsets.
pub fn disassemble_with_headings(code: &[u8], target: &Target, headings: &BTreeMap<u32, String>) -> String {
    let mut labels = BTreeSet::new();
    for (offset, instruction) in instructions(code, target) {
        labels.extend(instruction.iter().flat_map(|instruction| branch_targets(instruction, offset)));
    }
    let mut listing = String::new();
    for (offset, text) in instruction_texts(code, target) {
        if let Some(heading) = headings.get(&offset) {
            _ = writeln!(listing, "{heading}");
        }
        if labels.contains(&offset.into()) {
            _ = writeln!(listing, "L{offset}:");
        }
        _ = writeln!(listing, "{text}");
    }
    listing
}

/// The offset of each instruction, and its line of the listing. A label is `L` and an offset.
pub fn instruction_texts(code: &[u8], target: &Target) -> impl Iterator<Item = (u32, String)> {
    instructions(code, target).map(move |(offset, instruction)| match instruction {
        Ok(instruction) => {
            let text = Text { instruction: &instruction, offset: Some(offset), target };
            match instruction.as_send().and_then(|send| Message::decode(send).ok()) {
                Some(message) => (offset, format!("{text}  // {message}")),
                None => (offset, text.to_string()),
            }
        }
        Err(error) => (offset, format!("// At byte {offset}, {error}.")),
    })
}

fn instructions(code: &[u8], target: &Target) -> impl Iterator<Item = (u32, Result<Instruction, DecodeError>)> {
    let used = code.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    decode_all(code, target).take_while(move |&(offset, _)| (offset as usize) < used)
}
