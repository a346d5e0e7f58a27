//! The instruction decoder, and behind it the validator, the printer, the encoder and the simulator.
//!
//! An input is a byte that chooses the GPU and the kernel's shape, one that chooses the simulator's options, and code.

use std::collections::HashSet;

use fastrand::Rng;
use xebec_isa::{Instruction, Opcode, TARGETS, Target as Gpu, decode, decode_all, disassemble, encode, validate};
use xebec_zebin::*;

use super::binaries;
use crate::{Outcome, Seeds, Target, bytes};

pub const TARGET: Target = Target { name: "decoder", run, seeds, tools: &[], mutate, mutants: 2000 };

/// How many instructions a seed has, and how many bytes an input is cut to. The target `zebin` has whole kernels.
const SEED_INSTRUCTIONS: usize = 3;
const MOST_BYTES: usize = 2 + 24 * 16;

/// How often damage is tried again, for an instruction that is still valid.
const TRIES: usize = 16;

fn gpu(shape: u8) -> &'static Gpu {
    TARGETS[usize::from(shape) % TARGETS.len()]
}

fn run(input: &[u8]) -> Outcome {
    let &[shape, choice, ref code @ ..] = &input[..input.len().min(MOST_BYTES)] else { return Outcome::Refused };
    let (gpu, mut outcome) = (gpu(shape), Outcome::Accepted);
    disassemble(code, gpu);
    for (_, instruction) in decode_all(code, gpu) {
        let Ok(instruction) = instruction else {
            outcome = Outcome::Refused;
            continue;
        };
        drop((format!("{:#}", instruction.text(gpu)), validate(&instruction, gpu)));
        if let Some(bytes) = encoded(&instruction, gpu) {
            let again = decode(&bytes, gpu).expect("what is encoded decodes");
            assert_eq!(encoded(&again, gpu), Some(bytes), "`{instruction}` changes its encoding");
            assert_eq!(again.footprint(gpu).writes(), instruction.footprint(gpu).writes(), "`{instruction}` changes");
        }
    }
    binaries::simulate(&program(code, gpu, shape), choice);
    outcome
}

fn encoded(instruction: &Instruction, gpu: &Gpu) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    encode(instruction, gpu).ok()?.append_to(&mut bytes);
    Some(bytes)
}

/// The code as a kernel that has some of every kind of memory: a buffer, an image, a sampler, and so on.
fn program(code: &[u8], gpu: &Gpu, shape: u8) -> Program {
    let pointer = |index, size| PayloadArgument {
        arg_index: Some(index),
        ..PayloadArgument::new(ArgumentType::ByPointer, 8 * index, size)
    };
    let memory = |kind| MemoryBuffer { kind, usage: BufferUsage::Private, size: 1024, slot: 0, is_simt_thread: false };
    let kernel = Kernel {
        name: "k".into(),
        code: code.to_vec(),
        execution_env: ExecutionEnvironment {
            simd_size: gpu.simd_widths[usize::from(shape >> 2) % gpu.simd_widths.len()].into(),
            grf_count: gpu.large_register_count.filter(|_| shape >= 192).unwrap_or(gpu.register_count),
            barrier_count: 1,
            slm_size: 1024,
            inline_data_payload_size: gpu.inline_data_bytes,
            has_stack_calls: shape & 32 != 0,
            ..Default::default()
        },
        payload_arguments: vec![
            pointer(0, 8),
            PayloadArgument {
                addrspace: Some(AddressSpace::Image),
                image_type: Some(ImageType::Image2d),
                ..pointer(1, 0)
            },
            PayloadArgument { addrspace: Some(AddressSpace::Sampler), sampler_index: Some(0), ..pointer(2, 0) },
            PayloadArgument::new(ArgumentType::PrivateBaseStateless, 8, 8),
        ],
        binding_table_indices: (0..4).map(|bti_value| Binding { bti_value, arg_index: bti_value % 2 }).collect(),
        per_thread_memory_buffers: [BufferType::Global, BufferType::Scratch].map(memory).into(),
        ..Default::default()
    };
    let target = TargetNotes { product_family: gpu.product_family, ..Default::default() };
    Program { target, kernels: vec![kernel], ..Default::default() }
}

/// A few instructions from wherever our code has a new kind of them.
fn seeds(seeds: Seeds) -> Vec<Vec<u8>> {
    let (mut inputs, mut kinds) = (Vec::new(), HashSet::new());
    for (gpu, program) in binaries::compiled(seeds) {
        let shape = TARGETS.iter().position(|other| other.name == gpu.name).expect("it is a target") as u8;
        for kernel in &program.kernels {
            let all: Vec<Instruction> = decode_all(&kernel.code, gpu).filter_map(|(_, each)| each.ok()).collect();
            for window in all.windows(SEED_INSTRUCTIONS).filter(|window| window[0].opcode != Opcode::Illegal) {
                let message = window[0].as_send().map(|send| format!("{:?}", xebec_isa::Message::decode(send)));
                if kinds.insert((shape, window[0].opcode.name(), window[0].lanes, message)) {
                    let whole = window.iter().filter_map(|&it| encoded(&Instruction { compacted: false, ..it }, gpu));
                    inputs.push([shape, 0].into_iter().chain(whole.flatten()).collect());
                }
            }
        }
    }
    inputs
}

fn mutate(input: &mut Vec<u8>, donor: &[u8], random: &mut Rng) {
    input.resize(input.len().clamp(2, MOST_BYTES), 0);
    let (gpu, donor_code) = (gpu(input[0]), donor.get(2..).unwrap_or_default());
    let at = 2 + random_instruction(&input[2..], gpu, random).start;
    match random.u8(..12) {
        0 => bytes::mutate(input, donor, random),
        1 => input[random.usize(..2)] = random.u8(..),
        2 => drop(input.drain(at..input.len().min(at + 16))),
        3 | 4 => drop(input.splice(at..at, donor_code[random_instruction(donor_code, gpu, random)].iter().copied())),
        5 => drop(input.splice(at..at, random.u128(..).to_le_bytes())),
        _ => damage_instruction(&mut input[2..], gpu, random),
    }
}

fn random_instruction(code: &[u8], gpu: &Gpu, random: &mut Rng) -> std::ops::Range<usize> {
    let size = |instruction: Instruction| (instruction.opcode != Opcode::Illegal).then(|| instruction.size() as usize);
    let places = decode_all(code, gpu).filter_map(|(start, each)| Some((start as usize, size(each.ok()?)?)));
    random.choice(places.collect::<Vec<_>>()).map_or(0..0, |(start, size)| start..start + size)
}

/// Changes some bits of one instruction, mostly so that the validator still lets the simulator have it.
pub fn damage_instruction(code: &mut [u8], gpu: &Gpu, random: &mut Rng) {
    let place = random_instruction(code, gpu, random);
    let original = code[place.clone()].to_vec();
    for _ in (0..if random.u8(..8) == 0 { 1 } else { TRIES }).filter(|_| !original.is_empty()) {
        let bytes = &mut code[place.clone()];
        bytes.copy_from_slice(&original);
        for _ in 0..random.u8(1..4) {
            let bits = if random.bool() { 1 << random.u8(..8) } else { random.u8(..) };
            bytes[random.usize(..original.len())] ^= bits;
        }
        if decode(bytes, gpu).is_ok_and(|instruction| validate(&instruction, gpu).is_ok()) {
            return;
        }
    }
}
