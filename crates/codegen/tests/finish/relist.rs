//! Turns another compiler's kernel back into a listing.

use xebec_codegen::finish::{Label, Line, Listing};
use xebec_isa::{Annotation, DG2, Detail, Opcode, SyncFunction, decode_all};

/// The kernel without its annotations, waits and padding. A line's position is its old byte offset.
pub fn relist(code: &[u8], second_entry_offset: u32) -> Listing {
    let mut listing = Listing::default();
    let mut label_offsets = Vec::new();
    let mut label = |offset: u32| {
        label_offsets.push(offset);
        Label(label_offsets.len() as u32 - 1)
    };
    listing.second_entry = (second_entry_offset != 0).then(|| label(second_entry_offset));
    for (offset, instruction) in decode_all(code, &DG2) {
        let mut line = Line::new(instruction.unwrap().annotated(Annotation::NONE), offset);
        match (line.instruction.opcode, line.instruction.detail) {
            (Opcode::Nop | Opcode::Illegal, _) => continue,
            (_, Detail::Sync(function)) if function != SyncFunction::Barrier => continue,
            (opcode, Detail::Branch(branch)) => {
                line.jip = Some(label(offset.wrapping_add_signed(branch.jip)));
                line.uip = opcode.has_uip().then(|| label(offset.wrapping_add_signed(branch.uip)));
            }
            _ => {}
        }
        listing.lines.push(line);
    }
    let line_at = |offset: &u32| listing.lines.partition_point(|line| line.position < *offset) as u32;
    listing.labels = label_offsets.iter().map(line_at).collect();
    listing
}
