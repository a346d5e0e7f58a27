//! Turns another compiler's kernel back into a listing.

use xebec_codegen::finish::{Label, Line, Listing};
use xebec_isa::{Annotation, DG2, Detail, Opcode, SyncFunction, decode_all};

/// The kernel without its annotations, waits and padding. A line's position is its old byte offset.
pub fn relist(code: &[u8], second_entry_offset: u32) -> Listing {
    let mut listing = Listing::default();
    // A label's number is a byte offset.
    listing.new_labels(code.len());
    listing.second_entry = (second_entry_offset != 0).then_some(Label(second_entry_offset));
    for (offset, instruction) in decode_all(code, &DG2) {
        listing.place(Label(offset));
        let mut line = Line::new(instruction.unwrap().annotated(Annotation::NONE), offset);
        match (line.instruction.opcode, line.instruction.detail) {
            (Opcode::Nop | Opcode::Illegal, _) => continue,
            (_, Detail::Sync(function)) if function != SyncFunction::Barrier => continue,
            (opcode, Detail::Branch(branch)) => {
                line.jip = Some(Label(offset.wrapping_add_signed(branch.jip)));
                line.uip = opcode.has_uip().then(|| Label(offset.wrapping_add_signed(branch.uip)));
            }
            _ => {}
        }
        listing.lines.push(line);
    }
    listing
}
