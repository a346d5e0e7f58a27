//! The SPIR-V reader, and the pipeline behind it. The header's word for the generator chooses the options.

use super::pipeline;
use crate::{Outcome, Seeds, Target, bytes, repository};

pub const TARGET: Target = Target { name: "spirv", run, seeds, tools: &[], mutate: bytes::mutate, mutants: 300 };

fn run(input: &[u8]) -> Outcome {
    if xebec_spirv::read(input, &Default::default()).is_err() {
        return Outcome::Refused;
    }
    pipeline::compile(input, u32::from_le_bytes(input.as_chunks().0[2]));
    Outcome::Accepted
}

fn seeds(_: Seeds) -> Vec<Vec<u8>> {
    repository::files("examples", "spv")
}
