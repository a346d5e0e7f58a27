//! What the targets of both readers share: the pipeline behind them, and small programs in OpenCL C.

use std::panic::RefUnwindSafe;

use fastrand::Rng;
use xebec_ir::Global;
use xebec_isa::TARGETS;
use xebec_pipeline::{ErrorKind, Format, Input, Options, build_linked, optimizer_settings, read_linked};
use xebec_witness::llvm;
use xebec_zebin::Program;

use crate::{Outcome, Seeds, fault, repository};

/// What an input may be linked with. One of the seeds imports from it, and defines `back`.
const LIBRARY: &str = "@counter = addrspace(1) global i32 5
declare i32 @back(i32)
define i32 @helper(i32 %x) {
  %y = call i32 @back(i32 %x)
  ret i32 %y
}";

/// Each of these is given to one build in four.
const RARE_OPTIONS: [&str; 5] = [
    " -g",
    " -cl-fast-relaxed-math",
    " -cl-denorms-are-zero",
    " -cl-intel-greater-than-4GB-buffer-required",
    " -xebec-registers=40",
];

/// In bytes. A binary holds each byte of its variables, so a sound build with larger ones takes seconds and gigabytes.
const LARGEST_VARIABLE: u64 = 1 << 22;

const RETRIES: usize = 8;

/// Builds a program with every check on. The digits of `choice` set the options, and 0 gives the defaults.
pub fn compile(bytes: &[u8], mut choice: u32) -> Outcome {
    let input = Input { bytes, path: None };
    // That would try clang, which is not ours.
    if matches!(input.format(), Ok(Format::OpenClC)) {
        return Outcome::Refused;
    }
    let mut choose = |count: usize| {
        let chosen = choice as usize % count;
        choice /= count as u32;
        chosen
    };
    let mut options = Options { target: TARGETS[choose(TARGETS.len())], ..Options::default() };
    let mut words = String::from("-xebec-check");
    if let Some(width) = options.target.simd_widths.get(choose(4).wrapping_sub(1)) {
        words += &format!(" -xebec-simd={width}");
    }
    words += ["", " -xebec-calls=inline", " -xebec-calls=subroutine", " -xebec-calls=stack"][choose(4)];
    words.extend(RARE_OPTIONS.into_iter().filter(|_| choose(4) == 3));
    options.add_build_options(&words).expect("the options are valid");
    options.codegen.explain = choose(8) == 7;
    let is_large = |global: &Global| global.size.max(global.align.into()) > LARGEST_VARIABLE;
    if read_linked(&[input], &options, &mut String::new()).is_ok_and(|module| module.globals.values().any(is_large)) {
        return Outcome::Refused;
    }
    // As with `--emit ir`, and a build of its output.
    let text = (choose(8) == 7).then(|| lowered(input, &options)).flatten();
    let input = text.as_ref().map_or(input, |text| Input { bytes: text.as_bytes(), path: None });
    let inputs = [input, Input { bytes: LIBRARY.as_bytes(), path: None }];
    let inputs = &inputs[..if choose(8) == 7 { 2 } else { 1 }];
    let error = match build_linked(inputs, &options).and_then(|build| Ok((build.bytes()?, build.program))) {
        Ok((_, program)) if program.kernels.is_empty() => return Outcome::Refused,
        Ok((binary, program)) => {
            let read = Program::read(&binary).unwrap_or_else(|error| panic!("the binary cannot be read: {error}"));
            let names = |program: Program| program.kernels.into_iter().map(|kernel| kernel.name).collect::<Vec<_>>();
            assert_eq!(names(read), names(program), "the binary has other kernels");
            return Outcome::Accepted;
        }
        Err(error) => error,
    };
    // The optimiser reports what its own checks find as refusals.
    let is_ours = ["internal error: ", "a fault in the compiler"].iter().any(|words| error.message.contains(words));
    assert!(error.kind != ErrorKind::Internal && !is_ours, "{error}\n(for {} with {words})", options.target.name);
    Outcome::Refused
}

/// The text of a program after the whole optimiser, unless it is refused.
pub fn lowered(input: Input, options: &Options) -> Option<String> {
    let module = read_linked(&[input], options, &mut String::new()).ok()?;
    let text = xebec_llvm::print(&xebec_opt::run_passes(module, &["default"], optimizer_settings(options)).ok()?);
    xebec_llvm::parse(&text).unwrap_or_else(|error| panic!("lowered text cannot be read: {error}"));
    Some(text)
}

/// Damages an input. Three times in four, it tries for damage that the reader accepts, which alone reaches the pipeline.
pub fn mutate_past_reader(
    input: &mut Vec<u8>,
    random: &mut Rng,
    damage: impl Fn(&mut Vec<u8>, &mut Rng),
    is_read: impl Fn(&[u8]) -> bool + RefUnwindSafe,
) {
    let original = input.clone();
    let retries = if random.u8(..4) == 0 { 0 } else { RETRIES };
    damage(input, random);
    for _ in 0..retries {
        let mutant: &[u8] = input;
        // A panic is kept too, for the target to meet again.
        if mutant != original && fault::catch(|| is_read(mutant)).unwrap_or(true) {
            break;
        }
        input.clone_from(&original);
        damage(input, random);
    }
}

/// The programs of `seeds/programs.cl`, as LLVM's text. A few are not optimised, and have source lines.
pub fn programs(seeds: Seeds) -> Vec<String> {
    let headers = String::from_utf8(repository::files("crates/pipeline/src", "h").concat()).expect("they are UTF-8");
    let compile = |(index, line): (usize, &str)| {
        let level: &[&str] = if index % 16 == 8 { &["-O0", "-gline-tables-only"] } else { &["-O1"] };
        let source = format!("{headers}\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n{line}");
        llvm::source_to_text(&source, &[&["-cl-std=CL2.0", "-w"], level].concat()).expect("the program is valid")
    };
    include_str!("../../seeds/programs.cl").lines().skip(1).enumerate().step_by(seeds.step()).map(compile).collect()
}
