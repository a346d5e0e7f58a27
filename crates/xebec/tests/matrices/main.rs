//! Matrix products and bfloat16, against the host's answers and IGC's binaries.

mod bfloats;
mod products;
mod tiles;

use xebec_isa::{DG2, PVC, Target};
use xebec_sim::{Argument, Estimate, Launch, Memory};
use xebec_witness::Ocloc;
use xebec_zebin::Program;

/// The targets with a matrix engine, and their sub-group sizes.
const ENGINES: [(&Target, usize); 2] = [(&DG2, 8), (&PVC, 16)];

fn try_ours(input: impl AsRef<[u8]>, target: &Target, build_options: &str) -> Result<Program, String> {
    let mut options = xebec::Options::default();
    (options.target, options.build_options) = (Some(target.name.into()), build_options.into());
    let output = xebec::compile(input.as_ref(), &options).map_err(|error| error.to_string())?;
    Ok(Program::read(&output.binary).unwrap())
}

#[track_caller]
fn ours(input: impl AsRef<[u8]>, target: &Target, build_options: &str) -> Program {
    try_ours(input, target, build_options).unwrap()
}

fn ocloc(target: &Target, options: &str) -> Ocloc {
    Ocloc::default().device(target.ocloc_name).options(options)
}

fn igc(source: &str, target: &Target, options: &str) -> Program {
    Program::read(&ocloc(target, options).compile_source(source).unwrap()).unwrap()
}

/// Runs a kernel on buffers and then numbers. Gives the last buffer.
fn run(
    binary: &Program,
    kernel: &str,
    [global, local]: [&[u32]; 2],
    buffers: &[&[u32]],
    numbers: &[u32],
) -> (Vec<u32>, Estimate) {
    let mut memory = Memory::new();
    let program = xebec_sim::Program::load(binary, &mut memory).unwrap();
    let bytes = |dwords: &[u32]| dwords.iter().flat_map(|dword| dword.to_le_bytes()).collect::<Vec<u8>>();
    let buffers: Vec<_> = buffers.iter().map(|dwords| memory.create_from(&bytes(dwords)).unwrap()).collect();
    let values = numbers.iter().map(|&number| Argument::Value(bytes(&[number])));
    let arguments = buffers.iter().map(|&buffer| Argument::Buffer(buffer)).chain(values).collect();
    let mut launch = Launch::new(kernel, global, arguments).with_local_size(local);
    launch.options.estimate = true;
    let outcome = program.run(&memory, &launch).unwrap_or_else(|fault| panic!("{kernel}: {fault}"));
    (dwords(&memory.read(buffers[buffers.len() - 1])), outcome.estimate.unwrap())
}

fn dwords(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&dword| u32::from_le_bytes(dword)).collect()
}

/// The bits of a small integer as an element, or as a sum, of this type.
fn encode(ty: &str, number: i32) -> u32 {
    let float = (number as f32).to_bits();
    match ty {
        "f32" => float,
        "bf16" => float >> 16,
        "f16" if number != 0 => float >> 16 & 0x8000 | (((float & 0x7fff_ffff) >> 13) - (112 << 10)),
        _ => number as u32 & u32::MAX >> (32 - bits(ty)),
    }
}

fn bits(ty: &str) -> usize {
    ty.trim_start_matches(char::is_alphabetic).parse().unwrap()
}

/// Numbers side by side, the first in the lowest bits. Zeros fill the last dword.
fn pack(ty: &str, numbers: impl IntoIterator<Item = i32>) -> Vec<u32> {
    let numbers: Vec<i32> = numbers.into_iter().collect();
    let dword = |numbers: &[i32]| numbers.iter().enumerate().map(|(at, &n)| encode(ty, n) << (at * bits(ty))).sum();
    numbers.chunks(32 / bits(ty)).map(dword).collect()
}

/// So many lines of numbers that the type holds exactly.
fn matrix(ty: &str, lines: usize, length: usize, seed: u64) -> Vec<Vec<i32>> {
    let (mut random, size) = (fastrand::Rng::with_seed(seed), 1 << bits(ty).min(8));
    let least = if ty.starts_with('u') { 0 } else { -size / 2 };
    (0..lines).map(|_| (0..length).map(|_| random.i32(least..least + size)).collect()).collect()
}

fn dot(row: &[i32], column: &[i32]) -> i32 {
    row.iter().zip(column).map(|(x, y)| x * y).sum()
}
