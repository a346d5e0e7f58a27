//! The SPIR-V reader, and the pipeline behind it. The header's word for the generator chooses the options.

mod damage;

use fastrand::Rng;
use xebec_witness::{Tool, llvm, spirv_tools};

use super::pipeline;
use crate::{Outcome, Seeds, Target, repository};

pub const TARGET: Target = Target {
    name: "spirv",
    run,
    seeds,
    tools: &[Tool::Clang, Tool::LlvmSpirv, Tool::Opt, Tool::SpirvAs],
    mutate,
    mutants: 600,
};

/// Which word of the header that is.
const CHOICE: usize = 2;

fn run(input: &[u8]) -> Outcome {
    let choice = input.as_chunks().0.get(CHOICE).map_or(0, |&word| u32::from_le_bytes(word));
    let specialized = xebec_spirv::specialize(input, &[(4, (choice >> 24).into())]);
    pipeline::compile(specialized.as_ref().map_or(input, |specialized| &specialized.bytes), choice)
}

fn mutate(input: &mut Vec<u8>, donor: &[u8], random: &mut Rng) {
    let is_read = |input: &[u8]| xebec_spirv::read(input, &Default::default()).is_ok();
    pipeline::mutate_past_reader(input, random, |input, random| damage::damage(input, donor, random), is_read);
}

fn seeds(seeds: Seeds) -> Vec<Vec<u8>> {
    let mut modules = repository::files("examples", "spv");
    let translate = |text: &String| llvm::text_to_spirv(text, &["--spirv-ext=+all"]).expect("the program translates");
    modules.extend(pipeline::programs(seeds).iter().map(translate));
    let mut paragraphs = include_str!("../../../seeds/modules.spvasm").split("\n\n").map(|text| text.split("; ...\n"));
    let frame = paragraphs.next().expect("there is a first paragraph");
    for parts in paragraphs {
        let text: String = frame.clone().zip(parts.chain([""])).flat_map(|(fixed, part)| [fixed, part, "\n"]).collect();
        modules.push(spirv_tools::assemble(&text, "1.4").expect("the paragraph assembles"));
    }
    for (module, choice) in modules.iter_mut().zip((0..3_u32).cycle()) {
        module.as_chunks_mut().0[CHOICE] = choice.to_le_bytes();
    }
    modules
}
