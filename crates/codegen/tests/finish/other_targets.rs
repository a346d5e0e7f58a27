//! The workarounds that only Xe-LP and Xe-HPC need.

use xebec_isa::Type::{D, F, HF, UD};
use xebec_isa::message::{Scattered, ScatteredData, Surface};
use xebec_isa::{Condition, Indirect, MathFunction, PVC, Region, Source, TGL};

use super::*;

/// As [`listing`], on another target. Each `goto` goes to the end of the thread.
fn listing_on(target: &Target, instructions: &[Instruction]) -> Listing {
    let mut listing = listing(instructions);
    let end = Instruction::message(Message::EndOfThread, 8, Register::NULL, r(127), Register::NULL, target);
    listing.lines[instructions.len()].instruction = end.no_mask();
    for line in listing.lines.iter_mut().filter(|line| line.instruction.opcode == Opcode::Goto) {
        [line.jip, line.uip] = [Some(Label(instructions.len() as u32)); 2];
    }
    listing
}

/// As [`waits`], on another target.
fn waits_on(target: &Target, instructions: &[Instruction]) -> String {
    let [code, _] = whole_and_in_pieces(listing_on(target, instructions), 1, target, Options::default());
    let finished = decode_all(&code.bytes, target).take(code.instruction_count as usize - 1);
    let text = |each: Instruction| format!("{} {}", each.opcode.name(), each.annotation).trim().to_string();
    finished.map(|(_, each)| text(each.unwrap())).collect::<Vec<_>>().join("; ")
}

fn scattered(operation: Operation, surface: Surface) -> Instruction {
    let access =
        Scattered { operation, surface, a64: false, data: ScatteredData::Channels(1), lanes: 8, header: false };
    let (result, data) = if operation == Operation::Load { (r(9), Register::NULL) } else { (Register::NULL, r(9)) };
    Instruction::message(Message::Scattered(access), 8, result, r(8), data, &TGL)
}

#[test]
fn the_end_waits_and_an_instruction_follows_it_14013672992_16013338947() {
    let code = finish(listing_on(&TGL, &[]), &TGL, Options::default()).unwrap();
    let mut rest = decode_all(&code.bytes, &TGL).map(|(_, each)| each.unwrap()).skip_while(|each| !each.ends_thread());
    assert_eq!(rest.next().unwrap().annotation.distance.unwrap().count, 1);
    assert_eq!(rest.next().unwrap().opcode, Opcode::Nop);
}

#[test]
fn read_only_r0_14017131883() {
    let refusal = finish(listing_on(&TGL, &[add(D, 0, 1, 2)]), &TGL, Options { validate: true, ..Options::default() });
    assert!(refusal.unwrap_err().to_string().contains("14017131883"));
}

#[test]
fn pvc_has_the_waits_and_the_unmasked_entry_of_dg2_14015360517() {
    let local = |operation, value| access(operation, Space::Local, Cache::Default, 1, value);
    assert_eq!(waits_on(&PVC, &[local(Operation::Load, 2), local(Operation::Store, 3)]), "send $0; send $0");
    let address = Instruction::mov(1, Register::ADDRESS.destination(Type::UW), Source::uw(0)).no_mask();
    assert_eq!(waits_on(&PVC, &[add(F, 1, 2, 3), address]), "add; mov A@1");
    assert_eq!(waits_on(&PVC, &[Instruction { no_mask: false, ..add(D, 1, 2, 3) }]), "mov; add");
}

#[test]
fn the_accumulator_is_cleared_before_the_end_14010017096() {
    assert_eq!([&TGL, &PVC].map(|target| waits_on(target, &[])), ["mov", ""]);
}

#[test]
fn each_written_memory_is_fenced_before_the_end_1807084924() {
    let [global, local] = [Surface::BindingTable(0), Surface::Local].map(|each| scattered(Operation::Store, each));
    let fences = |writes: &[Instruction]| waits_on(&TGL, writes).matches("send").count() - writes.len();
    assert_eq!([fences(&[global, global]), fences(&[local]), fences(&[global, local])], [1, 1, 2]);
    assert_eq!(fences(&[scattered(Operation::Load, Surface::Local)]), 0);
}

#[test]
fn stale_operands_are_replaced_16012061344() {
    let load = scattered(Operation::Load, Surface::Local);
    assert!(waits_on(&TGL, &[load]).starts_with("send"));
    assert!(waits_on(&TGL, &[load.predicated(Flag(0), false)]).starts_with("csel; send"));
    assert!(waits_on(&TGL, &[Instruction::branch(Opcode::Goto, 8)]).starts_with("csel; goto"));
    let indirect = Source::indirect(Indirect { address: 0, offset: 0 }, Region::SCALAR, UD);
    let read = Instruction::mov(1, r(5).destination(UD), indirect).no_mask();
    assert_eq!(waits_on(&TGL, &[read, add(D, 2, 3, 4)]), "mov; add @1; mov");
    let options = Options { validate: true, ..Options::default() };
    let refusal = finish(listing_on(&TGL, &[read.predicated(Flag(0), false)]), &TGL, options);
    assert!(refusal.unwrap_err().to_string().contains("16012061344"));
}

#[test]
fn sources_in_one_register_depend_on_all_of_it_14018126777() {
    let write = Instruction::mov(1, r(3).destination(D), Source::d(1)).no_mask();
    let sum = |other: u8| {
        Instruction::binary(Opcode::Add, 1, r(5).destination(D), r(3).at(4).scalar(D), r(other).at(8).scalar(D))
    };
    assert_eq!([3, 4].map(|other| waits_on(&TGL, &[write, sum(other)])), ["mov; add @1; mov", "mov; add; mov"]);
}

#[test]
fn a_select_stands_between_the_float_paths() {
    let least = Instruction { opcode: Opcode::Sel, ..add(HF, 5, 3, 4) }.with_condition(Condition::Less, Flag(0));
    assert_eq!(waits_on(&PVC, &[add(HF, 2, 3, 6), least]), "add; csel; sel");
    assert_eq!(waits_on(&PVC, &[add(HF, 2, 7, 6), least]), "add; sel");
}

#[test]
fn a_null_result_of_words_is_spread() {
    let test = Instruction::compare(16, Condition::Equal, Flag(0), r(2).vector(Type::UW), Source::uw(0)).no_mask();
    let stride = |target| {
        let code = finish(listing_on(target, &[test]), target, Options::default()).unwrap();
        xebec_isa::decode(&code.bytes, target).unwrap().destination.stride
    };
    assert_eq!([&TGL, &PVC].map(stride), [1, 2]);
}

#[test]
fn overwriting_a_payload_waits_for_its_message_to_end() {
    assert_eq!(waits_on(&PVC, &[store(1, 2), add(D, 2, 3, 4)]), "send $0; add $0.dst");
}

#[test]
fn math_runs_in_order_and_every_distance_names_its_pipe() {
    let root = Instruction::math(MathFunction::Sqrt, 8, r(2).destination(F), r(3).vector(F)).no_mask();
    assert_eq!(waits_on(&PVC, &[root, add(F, 4, 2, 2)]), "math; add M@1");
    assert_eq!(waits_on(&PVC, &[load(5, 1), add(D, 2, 3, 4), add(D, 6, 2, 5)]), "send $0; add $0.dst; add I@1");
}
