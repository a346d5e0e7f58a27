//! Our reading of the instruction set against Intel's compiler and assembler.

use xebec_isa::audit::{IGA_FLAGS, compare_listing, round_trip};
use xebec_isa::message::*;
use xebec_isa::{DG2, Instruction, PVC, Register, TGL, Target, decode_all, disassemble, encode};
use xebec_witness::{Ocloc, iga, require};

/// Gives the number of instructions.
fn check(code: &[u8], target: &Target) -> u32 {
    let count = round_trip(code, target).unwrap();
    let theirs = iga::disassemble(target.iga_name, code, IGA_FLAGS).unwrap();
    assert_eq!(compare_listing(code, &theirs, target), Ok(count));
    let assembled = iga::assemble(target.iga_name, &disassemble(code, target), &[]).unwrap();
    assert!(code.starts_with(&assembled) && code[assembled.len()..].iter().all(|&byte| byte == 0));
    count
}

#[test]
fn what_igc_emits_is_read_and_written_exactly() {
    require!(Ocloc, Iga);
    let options = "-cl-fp32-correctly-rounded-divide-sqrt -cl-intel-greater-than-4GB-buffer-required";
    for (target, ocloc) in [
        (&DG2, Ocloc::default().simd(8)),
        (&DG2, Ocloc::default().simd(32).options("-DWIDE")),
        (&DG2, Ocloc::default().simd(16).options(options)),
        (&TGL, Ocloc::default().simd(16).options(options)),
        (&PVC, Ocloc::default().options(options)),
    ] {
        let binary = ocloc.device(target.ocloc_name).compile_source(include_str!("kernels.cl")).unwrap();
        let program = xebec_zebin::Program::read(&binary).unwrap();
        assert_eq!(Target::of_families(program.target.product_family, program.target.core_family), Some(target));
        for kernel in program.kernels {
            assert!(check(&kernel.code, target) > 20);
            for (_, instruction) in decode_all(&kernel.code, target) {
                let instruction = instruction.unwrap();
                if let Some(send) = instruction.as_send() {
                    assert_eq!(Message::decode(send).unwrap().encode(instruction.lanes, target), Some(*send));
                }
            }
        }
    }
}

#[test]
fn rarer_forms_are_read_and_written_exactly() {
    require!(Iga);
    assert_eq!(check(&iga::assemble(DG2.iga_name, include_str!("forms.asm"), &[]).unwrap(), &DG2), 34);
}

#[test]
fn the_audit_notices_a_difference() {
    require!(Iga);
    let code = iga::assemble(DG2.iga_name, "add (8|M0) r1.0<1>:d r2.0<1;1,0>:d 7:w", &[]).unwrap();
    let listing = iga::disassemble(DG2.iga_name, &code, IGA_FLAGS).unwrap();
    assert!(compare_listing(&code, &listing.replace("r2.0", "r2.1"), &DG2).is_err());
    assert!(compare_listing(&code, &listing.repeat(2), &DG2).is_err());
    let mut reserved_bit = code;
    reserved_bit[0] |= 0x80;
    assert!(round_trip(&reserved_bit, &DG2).unwrap_err().problem.contains("encodes again"));
}

#[test]
fn iga_reads_our_2d_blocks_as_we_mean_them() {
    require!(Iga);
    let (data_size, cache) = (DataSize::D16, Cache::Default);
    let load =
        xebec_isa::message::Block2d { store: false, data_size, transposed: false, packed: true, cache, registers: 4 };
    let prefetch = xebec_isa::message::Block2d { packed: false, registers: 0, cache: Cache::CachedCached, ..load };
    let store = xebec_isa::message::Block2d { store: true, packed: false, ..load };
    let (rows, none) = (Register::general(10), Register::NULL);
    for (block, result, data, words) in [
        (load, rows, none, "wr:1+0, rd:4; load_block2d.ugm.d16v.a64"),
        (prefetch, none, none, "wr:1+0, rd:0; load_block2d.ugm.d16.a64.ca.ca"),
        (store, none, rows, "wr:1+4, rd:0; store_block2d.ugm.d16.a64"),
    ] {
        let (message, target, mut code) = (Message::Block2d(block), &xebec_isa::PVC, Vec::new());
        let send = Instruction::message(message, 16, result, Register::general(20), data, target);
        assert_eq!(Message::decode(send.as_send().unwrap()), Ok(message));
        encode(&send, target).unwrap().append_to(&mut code);
        let listing = iga::disassemble(target.iga_name, &code, &[]).unwrap();
        assert!(listing.contains(words), "`{words}` is missing from:\n{listing}");
    }
}

#[test]
fn iga_reads_our_messages_as_we_mean_them() {
    require!(Iga);
    let atomic = |operation| Operation::Atomic { operation, returns: true };
    let lsc = |operation, space, address_size, data_size, shape| {
        Message::Lsc(Lsc { operation, space, address_size, data_size, shape, cache: Cache::Default })
    };
    let scattered = |operation, a64, data, lanes| {
        let surface = if a64 { Surface::Stateless { coherent: true } } else { Surface::BindingTable(3) };
        Message::Scattered(Scattered { operation, surface, a64, data, lanes, header: false })
    };
    let block = |store, a64, constant_cache| {
        let surface = Surface::Stateless { coherent: true };
        Message::Block(Block { store, surface, a64, address_in_owords: !a64, constant_cache, bytes: 64 })
    };
    let media_block = |store| Message::MediaBlock(xebec_isa::message::MediaBlock { store, surface: 3, registers: 2 });
    use {AddressSize::*, DataSize::*, Operation::Load, Operation::Store, ScatteredData::*};
    let cases = [
        (lsc(Load, Space::Flat, A64, D64, Shape::Vector(2)), "wr:2+0, rd:4; load.ugm.d64x2.a64"),
        (lsc(Store, Space::Local, A32, D32, Shape::Channels(0b1011)), "wr:1+3, rd:0; store_quad.slm.d32.xyw.a32"),
        (
            lsc(atomic(Atomic::UnsignedMin), Space::BindingTable(5), A32, D32, Shape::Vector(1)),
            "atomic_umin.ugm.d32.a32.bti[5]",
        ),
        (scattered(Load, false, Bytes(2), 16), "wr:2+0, rd:2; byte gathering read 16b"),
        (scattered(Store, false, Dwords(1), 8), "wr:1+1, rd:0; dword scattering write"),
        (scattered(Load, false, Channels(0b0101), 8), "untyped surface read with xz"),
        (scattered(Store, true, Channels(0b0001), 16), "a64 untyped surface write with x"),
        (scattered(Store, true, Qwords(1), 8), "wr:2+2, rd:0; a64 qword scattering write"),
        (scattered(atomic(Atomic::SignedMax), false, Dwords(1), 16), "int32 signed-integer max"),
        (scattered(atomic(Atomic::CompareExchange), true, Qwords(1), 8), "wr:2+4, rd:2"),
        (scattered(atomic(Atomic::FloatMin), false, Dwords(1), 8), "min"),
        (block(true, false, false), "wr:1h+2, rd:0; oword block write x4"),
        (block(false, false, true), "constant oword block read x4"),
        (block(false, true, false), "oword block read x4"),
        (media_block(false), "wr:1h+0, rd:2; media block read"),
        (media_block(true), "wr:1h+2, rd:0; media block write"),
        (
            Message::Scratch(Scratch { store: true, offset: 96, bytes: 128, dword_lanes: true }),
            "scratch block write x4",
        ),
        (Message::LegacyFence(LegacyFence { local: true, commit: true, flushes: 0 }), "synchronized SLM fence"),
    ];
    let mut code = Vec::new();
    for (message, _) in cases {
        let lengths = message.lengths(8, &DG2);
        let register = |length, number| if length == 0 { Register::NULL } else { Register::general(number) };
        let (result, data) = (register(lengths.result, 10), register(lengths.data, 30));
        let send = Instruction::message(message, 8, result, Register::general(20), data, &DG2);
        assert_eq!(Message::decode(send.as_send().unwrap()), Ok(message));
        encode(&send, &DG2).unwrap().append_to(&mut code);
    }
    check(&code, &DG2);
    let listing = iga::disassemble(DG2.iga_name, &code, &[]).unwrap();
    let lines: Vec<&str> = listing.lines().filter(|line| line.contains("send")).collect();
    assert_eq!(lines.len(), cases.len());
    for (line, (_, words)) in lines.iter().zip(cases) {
        assert!(line.contains(words), "`{words}` is missing from:\n{listing}");
    }
}
