//! What the targets that take machine code share: binaries to start from, and the simulator behind them.

use xebec_isa::{TARGETS, Target};
use xebec_pipeline::{Input, Options, build};
use xebec_sim::{Argument, Entry, Image, ImageFormat, Launch, Memory, Sampler, SamplerAddressing, SamplerFilter};
use xebec_zebin::{AddressMode, AddressSpace, ArgumentType, Kernel, Program};

use crate::{Seeds, repository};

const STEP_LIMIT: u64 = 3000;
const BUFFER_BYTES: usize = 8192;
/// A damaged binary may ask for billions of parameters, or for one of gigabytes. The launch is then refused.
const MOST_PARAMETERS: usize = 64;
const MOST_VALUE_BYTES: u32 = 4096;

/// The ways in which seeds are built, in turn. With the plain scoreboard a changed instruction is seldom a hazard.
const WAYS: [&str; 4] = [
    "-g",
    "-xebec-plain-scoreboard",
    "-xebec-registers=24 -xebec-calls=stack",
    "-xebec-plain-scoreboard -xebec-calls=subroutine -cl-intel-greater-than-4GB-buffer-required",
];

/// Our binaries of the repository's programs, for all targets.
pub fn compiled(seeds: Seeds) -> Vec<(&'static Target, Program)> {
    let mut for_all = repository::files("examples/reduce.spv", "spv");
    for_all.extend(repository::files("crates/xebec/tests/commands/calls/pointers.ll", "ll"));
    let mut for_one = Vec::new();
    if seeds == Seeds::All {
        for path in ["examples", "crates/xebec/tests/commands", "crates/xebec/tests/matrices", "crates/sim/tests"] {
            for_all.extend(repository::files(path, "cl"));
        }
        let prelude = repository::files("crates/xebec/tests/execution/prelude.h", "h").concat();
        let cases = repository::files("crates/xebec/tests/execution/cases", "cl");
        for_one.extend(cases.iter().map(|case| [&prelude[..], case].concat()));
    }
    let everywhere = for_all.iter().flat_map(|source| TARGETS.iter().map(move |&target| (source, target)));
    let pairs = everywhere.chain(for_one.iter().zip(TARGETS.iter().copied().cycle()));
    let compile = |((bytes, target), way): ((&Vec<u8>, &'static Target), &&str)| {
        let mut options = Options { target, ..Options::default() };
        options.add_build_options(format!("-cl-std=CL2.0 {way}").as_str()).expect("the options are valid");
        // Some need what their target lacks.
        Some((target, build(Input { bytes, path: None }, &options).ok()?.program))
    };
    pairs.zip(WAYS.iter().cycle()).filter_map(compile).collect()
}

/// Loads a binary and runs one of its kernels, on arguments that suit its metadata. The bits of `choice` set options.
pub fn simulate(binary: &Program, choice: u8) {
    let mut memory = Memory::new();
    let Ok(program) = xebec_sim::Program::load(binary, &mut memory) else { return };
    let bit = |number: u8| choice >> number & 1 == 1;
    let Some(kernel) = binary.entry_points().take(1 + usize::from(bit(0))).last() else { return };
    let indices = 0..kernel.parameter_count().min(MOST_PARAMETERS) as u32;
    let arguments = indices.map(|index| argument(kernel, index, choice, &mut memory)).collect();
    let size = kernel.execution_env.required_work_group_size.unwrap_or([if bit(1) { 20 } else { 16 }, 1, 1]);
    let mut launch = Launch::new(&kernel.name, &size.map(|size| size.min(1024)), arguments).with_local_size(&size);
    launch.options = xebec_sim::Options {
        step_limit: STEP_LIMIT,
        serial: true,
        zeros_for_junk: !bit(2),
        estimate: bit(3),
        allow_overreads: bit(4),
        entry: bit(5).then_some(Entry::DriverIds),
        random_rounding: (bit(6) && bit(7)).then_some(1),
        ..launch.options
    };
    // Its text is made of what the binary says.
    drop(program.run(&memory, &launch).map_err(|fault| fault.to_string()));
}

fn argument(kernel: &Kernel, index: u32, choice: u8, memory: &mut Memory) -> Argument {
    let slots = || kernel.payload_arguments.iter().filter(|slot| slot.arg_index == Some(index));
    let small_numbers = |count: usize| (0..count).map(|at| if at % 4 == 0 { (at / 4 + 3) as u8 % 16 } else { 0 });
    let mut buffer = || memory.create_from(&Vec::from_iter(small_numbers(BUFFER_BYTES))).expect("it is small");
    if let Some(kind) = slots().find_map(|slot| slot.image_type) {
        let format =
            ImageFormat::all().nth(usize::from(choice) % ImageFormat::all().count()).expect("there are formats");
        Argument::Image(Image::packed(kind, format, Image::largest(kind).map(|most| most.min(8)), buffer()))
    } else if slots().any(|slot| slot.addrspace == Some(AddressSpace::Sampler)) {
        use SamplerAddressing::{ClampBorder, ClampEdge, Mirror, Repeat};
        let addressing = [ClampBorder, ClampEdge, Mirror, Repeat][usize::from(choice >> 6)];
        Argument::Sampler(Sampler { normalized: choice >= 128, addressing, filter: SamplerFilter::Linear })
    } else if slots().any(|slot| slot.addrmode == Some(AddressMode::SharedLocal)) {
        Argument::Local(1024)
    } else if slots().any(|slot| slot.arg_type == ArgumentType::ByValue) {
        let declared = kernel.argument_info.iter().find(|info| info.index == index);
        let size = declared.and_then(|info| info.type_and_size().1).unwrap_or(64).min(MOST_VALUE_BYTES);
        Argument::Value(small_numbers(size as usize).collect())
    } else {
        Argument::Buffer(buffer())
    }
}
