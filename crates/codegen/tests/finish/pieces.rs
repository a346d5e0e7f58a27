//! Finishing in pieces may add waits, and must change nothing else.

use xebec_isa::{Annotation, Detail};

use super::*;

/// Finishes a [`listing`] whole, and in pieces of at least so many lines.
pub fn whole_and_in_pieces(whole: Listing, least: usize, target: &Target, options: Options) -> [Code; 2] {
    let (mut piece, mut finisher) = (Listing::default(), Finisher::new(target, options));
    piece.new_labels(whole.lines.len());
    (piece.second_entry, piece.indirect_reach) = (whole.second_entry, whole.indirect_reach);
    for (index, &line) in whole.lines.iter().enumerate() {
        let is_before = |label: Label| (label.0 as usize) < index;
        let is_in_loop = whole.lines[index..].iter().any(|line| line.jip.into_iter().chain(line.uip).any(is_before));
        if piece.lines.len() >= least && !is_in_loop && whole.second_entry.is_none_or(is_before) && piece.can_be_cut() {
            finisher.take(&mut piece);
        }
        piece.place(Label(index as u32));
        piece.lines.push(line);
    }
    let both = [finish(whole, target, options).unwrap(), finisher.finish(piece).unwrap()];
    assert_eq!(outline(&both[0], target), outline(&both[1], target));
    assert_eq!(both[0].needs_fence, both[1].needs_fence);
    both
}

/// The instructions without waits and fillers, and the second entry. Places are counted in those instructions.
fn outline(code: &Code, target: &Target) -> (Vec<Instruction>, Option<i32>) {
    let all = decode_all(&code.bytes, target).take(code.instruction_count as usize);
    let all = all.map(|(offset, instruction)| (offset as i32, instruction.unwrap()));
    let all: Vec<_> = all.filter(|(_, each)| !matches!(each.opcode, Opcode::Sync | Opcode::Nop)).collect();
    let place = |offset: i32| all.partition_point(|each| each.0 < offset) as i32;
    let plain = |&(offset, mut instruction): &(i32, Instruction)| {
        if let Detail::Branch(branch) = &mut instruction.detail {
            (branch.jip, branch.uip) = (place(offset + branch.jip), place(offset + branch.uip));
        }
        Instruction { compacted: false, annotation: Annotation::NONE, ..instruction }
    };
    (all.iter().map(plain).collect(), code.second_entry_offset.map(|offset| place(offset as i32)))
}

#[test]
#[should_panic = "no branch goes back to a piece that is finished"]
fn a_branch_back_across_a_cut_is_caught() {
    let whole = jumping(listing(&[add(Type::D, 2, 3, 4), jump()]), 1, 0);
    let (mut piece, mut finisher) = (Listing::default(), Finisher::new(&DG2, Options::default()));
    piece.label_here();
    piece.lines.push(whole.lines[0]);
    finisher.take(&mut piece);
    piece.lines.extend(&whole.lines[1..]);
    _ = finisher.finish(piece);
}
