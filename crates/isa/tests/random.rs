//! Seeded random bits through the decoder, and what it accepts back through the encoder.

use xebec_isa::audit::{IGA_FLAGS, compare_listing};
use xebec_isa::{DG2, Format, Instruction, Message, TARGETS, Target, decode, disassemble, encode, validate};
use xebec_witness::{iga, require};

fn bytes(instruction: &Instruction, target: &Target) -> Option<Vec<u8>> {
    let mut code = Vec::new();
    encode(instruction, target).ok()?.append_to(&mut code);
    Some(code)
}

/// Half of the tries have few bits set, since that is where most valid instructions are.
fn decoded(seed: u64, tries: u32, target: &Target) -> impl Iterator<Item = Instruction> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..tries).filter_map(move |_| {
        let sparse = if random.bool() { random.u128(..) & random.u128(..) | 0x2000_007f } else { u128::MAX };
        decode(&(random.u128(..) & sparse).to_le_bytes(), target).ok()
    })
}

#[test]
fn what_decodes_encodes_to_the_same_meaning() {
    TARGETS.iter().copied().for_each(round_trips);
}

fn round_trips(target: &Target) {
    let (mut encoded, mut shortened) = (0, 0);
    for instruction in decoded(1, 400_000, target) {
        // None of these may panic.
        let _ = (
            instruction.text(target).to_string(),
            validate(&instruction, target),
            instruction.as_send().map(Message::decode),
        );
        let Some(code) = bytes(&instruction, target) else { continue };
        let again = decode(&code, target).unwrap();
        assert_eq!(bytes(&again, target), Some(code), "{instruction}");
        assert_eq!(again.footprint(target).writes(), instruction.footprint(target).writes());
        // A three-source region has more than one spelling.
        if instruction.opcode.format() != Format::Ternary {
            assert_eq!(again, instruction);
        }
        let whole = Instruction { compacted: false, ..again };
        let shortest = encode(&whole, target).unwrap().shortest(target);
        assert!(shortest.size() <= instruction.size(), "{instruction}");
        let mut short = Vec::new();
        shortest.append_to(&mut short);
        assert_eq!(Instruction { compacted: false, ..decode(&short, target).unwrap() }, whole);
        encoded += 1;
        shortened += u32::from(shortest.size() == 8);
    }
    assert!(encoded > 10_000 && shortened > 5_000, "{encoded} and {shortened}");
}

#[test]
fn iga_agrees_on_every_valid_random_instruction() {
    require!(Iga);
    TARGETS.iter().copied().for_each(agrees_with_iga);
}

fn agrees_with_iga(target: &Target) {
    let is_arithmetic = |i: &Instruction| matches!(i.opcode.format(), Format::Unary | Format::Binary | Format::Ternary);
    let valid = decoded(2, 1_000_000, target)
        .filter(|instruction| is_arithmetic(instruction) && validate(instruction, target).is_ok());
    let code: Vec<u8> = valid.flat_map(|instruction| bytes(&instruction, target).unwrap()).collect();
    let listing = iga::disassemble(target.iga_name, &code, IGA_FLAGS).unwrap();
    assert!(compare_listing(&code, &listing, target).unwrap() > 5_000);
}

#[test]
fn a_listing_of_garbage_ends_with_the_reason() {
    assert_eq!(disassemble(&[0x61, 0, 0], &DG2), "// At byte 0, the code ends in the middle of an instruction.\n");
    assert_eq!(disassemble(&[0x1f; 16], &DG2), "// At byte 0, the instruction's opcode has a reserved value.\n");
}
