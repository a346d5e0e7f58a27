//! Offsets, alignment and what is refused.

use xebec_isa::Type::*;
use xebec_isa::{Branch, Detail, Source};

use super::*;

#[test]
fn a_label_stands_before_its_lines_syncs() {
    let goto = Instruction::branch(Opcode::Goto, 8).predicated(Flag(0), false);
    let mut body = listing(&[load(1, 9), load(2, 9), add(D, 3, 1, 2), goto]);
    (body.lines[3].jip, body.lines[3].uip) = (Some(Label(4)), Some(Label(2)));
    let done = finished(body, Options::default());
    assert_eq!([done[2].opcode, done[3].opcode], [Opcode::Sync, Opcode::Add]);
    assert_eq!(done[4].detail, Detail::Branch(Branch { jip: 16, uip: -16, control: true }));
}

#[test]
fn the_second_entry_is_aligned_with_as_few_fillers_as_can_be() {
    for (before, offset, fillers) in [(1, 64, 3), (4, 64, 0), (7, 64, 0), (8, 64, 0), (9, 128, 0)] {
        let mut body = listing(&vec![add(D, 1, 2, 3); before]);
        body.second_entry = Some(Label(before as u32));
        let code = finish(body, &DG2, Options::default()).unwrap();
        assert_eq!((code.second_entry_offset, code.instruction_count), (Some(offset), before as u32 + fillers + 1));
        assert!(xebec_isa::decode(&code.bytes[offset as usize..], &DG2).unwrap().ends_thread());
        assert!(code.bytes.len().is_multiple_of(64) && code.bytes.ends_with(&[0; 128]));
    }
}

#[test]
fn relocations_and_positions_give_byte_offsets() {
    let constant = Instruction::mov(1, r(1).destination(F), Source::f(2.0)).no_mask();
    let mut body = listing(&[constant; 3]);
    body.lines[1].relocation = Some(77);
    body.lines[2].position = 5;
    let code = finish(body, &DG2, Options::default()).unwrap();
    assert_eq!(code.relocations, [(20, 77)]);
    assert_eq!(code.bytes[20..24], 2.0_f32.to_le_bytes());
    assert_eq!(code.positions, [(0, 0), (24, 5), (32, 0)]);
}

#[test]
fn an_invalid_instruction_is_named_with_its_rule() {
    let refusal = |body| finish(body, &DG2, Options { validate: true, ..Options::default() }).unwrap_err().to_string();
    assert_eq!(
        refusal(listing(&[add(DF, 2, 4, 6)])),
        "`(W) add (8|M0) r2.0<1>:df r4.0<1;1,0>:df r6.0<1;1,0>:df` is not valid: this GPU has no 64-bit float type"
    );
    assert!(refusal(listing(&[jump()])).contains("a label for each"));
    assert!(refusal(listing(&[Instruction::branch(Opcode::While, 8)])).contains("must be `goto`"));
    let mut endless = listing(&[add(D, 1, 2, 3)]);
    endless.lines.pop();
    assert!(refusal(endless).contains("must end the thread"));
}
