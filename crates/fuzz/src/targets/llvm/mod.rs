//! The parser of LLVM's text, and the pipeline behind it. A first line such as `; 123` chooses the options.

mod damage;
mod seeds;
mod tokens;
mod transplant;

use fastrand::Rng;
use xebec_llvm::{parse, parse_kernels, print};
use xebec_witness::Tool;

use super::pipeline;
use crate::{Outcome, Target};

pub const TARGET: Target = Target {
    name: "llvm",
    run,
    seeds: seeds::seeds,
    tools: &[Tool::Clang, Tool::LlvmSpirv, Tool::Opt],
    mutate,
    mutants: 500,
};

fn run(input: &[u8]) -> Outcome {
    let text = String::from_utf8_lossy(input);
    match parse(&text) {
        Ok(module) => {
            xebec_ir::verify(&module).unwrap_or_else(|invalid| panic!("the reader accepts this: {invalid}"));
            parse(&print(&module)).unwrap_or_else(|error| panic!("what is printed cannot be read: {error}"));
        }
        Err(error) => assert!(error.to_string().contains('^'), "this does not show its place: {error}"),
    }
    let choice = text.lines().next().and_then(|line| line.strip_prefix("; ")?.parse().ok());
    pipeline::compile(input, choice.unwrap_or(0))
}

fn mutate(input: &mut Vec<u8>, donor: &[u8], random: &mut Rng) {
    let is_read = |input: &[u8]| parse_kernels(&String::from_utf8_lossy(input)).is_ok();
    pipeline::mutate_past_reader(input, random, |input, random| damage::damage(input, donor, random), is_read);
}
