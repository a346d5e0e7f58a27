//! A test for each workaround, under its id.

use xebec_isa::Type::*;
use xebec_isa::message::{Atomic, Fence, FenceScope, Flush};
use xebec_isa::{Descriptor, SharedFunction, Source, decode};

use super::*;

fn fence(unit: SharedFunction, scope: FenceScope, flush: Flush) -> Instruction {
    Instruction::message(Message::Fence(Fence { unit, scope, flush }), 1, r(9), r(0), Register::NULL, &DG2).no_mask()
}

fn descriptor(instruction: &Instruction) -> Descriptor {
    instruction.as_send().unwrap().descriptor
}

fn refusal(instruction: Instruction) -> String {
    finish(listing(&[instruction]), &DG2, Options { validate: true, ..Options::default() }).unwrap_err().to_string()
}

#[test]
fn fence_before_the_end_22013689345() {
    let atomic = Operation::Atomic { operation: Atomic::Add, returns: false };
    for (operation, cache) in [(atomic, Cache::Default), (Operation::Store, Cache::UncachedCached)] {
        let writes = listing(&[access(operation, Space::Flat, cache, 1, 2)]);
        assert_eq!(descriptor(&finished(writes.clone(), Options::default())[1]), Descriptor::Immediate(0x0210_651f));
        assert_eq!(waits(writes), "send $0; send $1; mov $1.dst");
    }
    assert_eq!(waits(listing(&[store(1, 2), access(atomic, Space::Local, Cache::Default, 1, 2)])), "send $0; send $1");
}

#[test]
fn instruction_after_the_end_16013338947() {
    let code = finish(listing(&[]), &DG2, Options::default()).unwrap();
    assert_eq!(decode(&code.bytes[16..], &DG2).unwrap().opcode, Opcode::Nop);
}

#[test]
fn the_end_waits_for_all_pipes_14013672992() {
    assert_eq!(finished(listing(&[add(D, 1, 2, 3)]), Options::default())[1].annotation.to_string(), "A@1");
}

#[test]
fn read_only_r0_14017131883() {
    assert!(refusal(add(D, 0, 1, 2)).contains("r0 is read-only"));
}

#[test]
fn selects_before_the_end_14016880151() {
    let large = finished(listing(&[]), Options { large_register_file: true, ..Options::default() });
    let selects: Vec<_> = large.iter().filter(|i| i.opcode == Opcode::Csel).map(|i| i.destination.ty).collect();
    assert_eq!(selects, [W, F]);
    assert_eq!(waits(listing(&[])), "");
}

#[test]
fn a_wide_fence_invalidates_14012437816() {
    let global = |scope, flush| fence(SharedFunction::UntypedGlobal, scope, flush);
    for (scope, expected) in [(FenceScope::Local, Flush::None), (FenceScope::Gpu, Flush::Invalidate)] {
        let done = finished(listing(&[global(scope, Flush::None)]), Options::default());
        assert_eq!(descriptor(&done[0]), descriptor(&global(scope, expected)));
    }
}

#[test]
fn narrow_scratch_elements_15010203763_18015444900() {
    for (data_size, count, id) in [(DataSize::D64, 1, "15010203763"), (DataSize::D32, 8, "18015444900")] {
        let (space, shape) = (Space::SurfaceState(Descriptor::Address(2)), Shape::Vector(count));
        let load = Lsc {
            operation: Operation::Load,
            space,
            address_size: AddressSize::A32,
            data_size,
            shape,
            cache: Cache::Default,
        };
        assert!(refusal(Instruction::message(Message::Lsc(load), 8, r(10), r(1), Register::NULL, &DG2)).contains(id));
    }
}

#[test]
fn local_writes_wait_for_local_loads() {
    let local = |operation, value| access(operation, Space::Local, Cache::Default, 1, value);
    // Taking the load's token is the wait.
    assert_eq!(waits(listing(&[local(Operation::Load, 2), local(Operation::Store, 3)])), "send $0; send $0");
    let fence = fence(SharedFunction::SharedLocal, FenceScope::Group, Flush::None);
    assert_eq!(waits(listing(&[local(Operation::Load, 2), fence, add(D, 3, 9, 9)])), "send $0; send $0; add $0.dst");
    assert_eq!(
        waits(listing(&[local(Operation::Load, 2), store(1, 3), add(D, 3, 2, 2)])),
        "send $0; send $1; sync $1.src; add $0.dst"
    );
}

#[test]
fn a_write_to_a0_waits_for_all_pipes() {
    let address = Instruction::mov(1, Register::ADDRESS.destination(UW), Source::uw(0)).no_mask();
    assert_eq!(waits(listing(&[add(F, 1, 2, 3), address])), "add; mov A@1");
}

#[test]
fn the_first_instruction_is_unmasked_14015360517() {
    let done = finished(listing(&[Instruction { no_mask: false, ..add(D, 1, 2, 3) }]), Options::default());
    assert!(done[0].no_mask && done[0].destination.operand.is_null() && done[1].opcode == Opcode::Add);
}
