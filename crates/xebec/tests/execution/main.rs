//! Runs each kernel in `cases/` on the simulator, by several routes to machine code, and compares it with PoCL.
//!
//! `prelude.h` tells how to write a case. `cargo test -p xebec --test execution NAME` runs one. A failure names the
//! route and leaves the compiler's input in a file.

mod case;

use std::path::Path;
use std::sync::Arc;

use libtest_mimic::{Arguments, Failed, Trial};
use xebec_isa::{DG2, PVC, TGL, Target};
use xebec_sim::{Entry, Launch, Memory};
use xebec_witness::opencl::{self, Argument, Buffers, Call, Host};
use xebec_witness::{Ocloc, Tool, llvm};
use xebec_zebin::Program;

use crate::case::Case;

/// The argument with which this program becomes PoCL's host.
const SERVE: &str = "--serve-opencl";

/// What the front ends' SPIR-V is compiled with.
const BACK_ENDS: [&str; 6] = [
    "-xebec-simd=8",
    "-xebec-simd=16",
    "-xebec-simd=32",
    // Raised to the fewest registers that any instruction needs, so that everything spills.
    "-xebec-simd=16 -xebec-registers=1",
    // The same without recomputing what the spiller should see, and with the plain form of addresses.
    "-xebec-simd=8 -xebec-registers=1 -xebec-skip=rematerialize,lower-addresses",
    "-cl-intel-greater-than-4GB-buffer-required",
];

/// How calls are forced. Only unoptimised SPIR-V gets these, since it still has all its calls.
const CALLS: [&str; 2] = ["-xebec-calls=subroutine", "-xebec-calls=stack"];

/// Ends a wrongly compiled loop soon.
const STEP_LIMIT: u64 = 50_000_000;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    if std::env::args().any(|argument| argument == SERVE) {
        return Ok(opencl::serve()?);
    }
    if !xebec_witness::available(&[Tool::Clang, Tool::LlvmSpirv, Tool::Ocloc, Tool::Opt, Tool::Pocl]) {
        return Ok(());
    }
    let host = Arc::new(Host::new(std::env::current_exe()?, SERVE)?);
    let mut trials = Vec::new();
    for entry in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/execution/cases"))? {
        let (case, host) = (Case::read(&entry?.path()), Arc::clone(&host));
        trials.push(Trial::test(case.name.clone(), move || check(&case, &host)));
    }
    trials.sort_by(|first, second| first.name().cmp(second.name()));
    let conclusion = libtest_mimic::run(&Arguments::from_args(), trials);
    drop(host);
    conclusion.exit()
}

fn check(case: &Case, host: &Host) -> Result<(), Failed> {
    let expected = host.run_on_pocl(&case.source, "-DREFERENCE", &case.call)?;
    if expected[..2].iter().flatten().all(|&byte| byte == 0) {
        return Err("the case has no result".into());
    }
    let standard = case.standard.as_str();
    // Intel's front end has `double` only for a GPU that has it.
    let ocloc = if case.source.contains("cl_khr_fp64") { Ocloc::default().device("pvc") } else { Ocloc::default() };
    // The translator does not know the reductions that the vectorisers make.
    let front_ends = [
        ("O0.spv", llvm::source_to_spirv(&case.source, &[standard, "-O0", "--spirv-ext=+all"])?),
        (
            "O2.spv",
            llvm::source_to_spirv(
                &case.source,
                &[standard, "-O2", "-fno-vectorize", "-fno-slp-vectorize", "--spirv-ext=+all"],
            )?,
        ),
        ("ocloc.spv", ocloc.options(standard).options("-DOCLOC").source_to_spirv(&case.source)?),
        ("cl", case.source.clone().into_bytes()),
    ];
    let (mut failures, mut seen) = (Vec::new(), Seen::default());
    let (usual, spare) = routes(case);
    for (seed, (front_end, target, back_end)) in (0..).zip(usual.iter().chain(&spare)) {
        if seed >= usual.len() && seen.missing(case).is_empty() {
            break;
        }
        let (extension, input) = &front_ends[*front_end];
        let options = format!("{standard} {} -xebec-check -xebec-list-changes {back_end}", case.options);
        let outcome = match compile(input, target, &options, &mut seen) {
            Err(refusal) if case.refusals.iter().any(|words| is_refusal(&refusal.to_string(), target, words)) => {
                continue;
            }
            binary => binary
                .and_then(|binary| run(&binary, &case.call, seed as u64))
                .and_then(|got| case.compare(&got, &expected)),
        };
        if let Err(fault) = outcome {
            let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{}.{extension}", case.name));
            std::fs::write(&file, input)?;
            failures.push(format!("{} for {} with `{options}`:\n  {fault}", file.display(), target.name));
        }
    }
    failures.extend(seen.missing(case));
    if failures.is_empty() { Ok(()) } else { Err(failures.join("\n").into()) }
}

/// Whether a message says these words, which start with the name of the target that may say them.
fn is_refusal(message: &str, target: &Target, words: &str) -> bool {
    words.starts_with(target.name) && message.contains(words)
}

/// A front end's index, a target, and options.
type Route = (usize, &'static Target, String);

/// The routes that a case always takes, and those that it takes only until it has seen what it asks for.
///
/// Each back end gets two of the three kinds of SPIR-V: one for DG2, and one for another target. Which those are
/// changes from case to case.
fn routes(case: &Case) -> (Vec<Route>, Vec<Route>) {
    let turn: usize = case.name.bytes().map(usize::from).sum();
    let (mut usual, mut spare) = (Vec::new(), Vec::new());
    for front_end in 0..3 {
        for (index, back_end) in BACK_ENDS.into_iter().enumerate() {
            let phase = (turn + front_end + index) % 3;
            if phase == 1 {
                usual.push(route(front_end, [&TGL, &PVC][(turn + index) % 2], back_end));
            }
            if phase == 2 { &mut usual } else { &mut spare }.push(route(front_end, &DG2, back_end));
        }
    }
    for (index, calls) in CALLS.into_iter().enumerate() {
        let options = format!("{} {calls}", BACK_ENDS[(turn + 2 * index) % BACK_ENDS.len()]);
        usual.extend([&DG2, [&TGL, &PVC][(turn / 2 + index) % 2]].map(|target| route(0, target, &options)));
    }
    // clang takes longer than the rest, and its text differs little from ocloc's SPIR-V.
    usual.push(route(3, &DG2, ""));
    if !case.targets.is_empty() {
        let mut targets = case.targets.iter().cycle();
        for old in usual.iter_mut().chain(&mut spare) {
            *old = route(old.0, targets.next().unwrap(), &old.2);
        }
    }
    (usual, spare)
}

/// A target without SIMD8 takes its widest in place of that, since the other routes favour SIMD16.
fn route(front_end: usize, target: &'static Target, options: &str) -> Route {
    let width = if target.simd_widths.contains(&8) { "simd=8" } else { "simd=32" };
    (front_end, target, options.replace("simd=8", width))
}

/// What the compiler said and made, over all routes.
#[derive(Default)]
struct Seen {
    log: String,
    assembly: String,
}

impl Seen {
    /// What the case asks for and has not got.
    fn missing(&self, case: &Case) -> Vec<String> {
        let idle = case.fires.iter().filter(|&pass| self.log.split_whitespace().all(|word| word != pass));
        let unpadded = self.assembly.split_whitespace().collect::<Vec<_>>().join(" ");
        let absent = case.emits.iter().filter(|&text| !unpadded.contains(text));
        let idle = idle.map(|pass| format!("the pass `{pass}` changed nothing"));
        idle.chain(absent.map(|text| format!("no instruction has `{text}`"))).collect()
    }
}

fn compile(
    input: &[u8],
    target: &Target,
    build_options: &str,
    seen: &mut Seen,
) -> Result<Program, Box<dyn std::error::Error>> {
    let mut options = xebec::Options::default();
    (options.target, options.build_options) = (Some(target.name.into()), build_options.into());
    let output = xebec::compile(input, &options)?;
    let binary = Program::read(&output.binary)?;
    seen.log += &output.log;
    seen.assembly.extend(binary.kernels.iter().map(|kernel| xebec_isa::disassemble(&kernel.code, target)));
    Ok(binary)
}

fn run(binary: &Program, call: &Call, seed: u64) -> Result<Buffers, Box<dyn std::error::Error>> {
    let mut memory = Memory::new();
    let program = xebec_sim::Program::load(binary, &mut memory)?;
    let mut arguments = Vec::new();
    for argument in &call.arguments {
        arguments.push(match argument {
            Argument::Buffer(bytes) => xebec_sim::Argument::Buffer(memory.create_from(bytes)?),
            Argument::Local(bytes) => xebec_sim::Argument::Local(*bytes),
            Argument::Image(..) | Argument::Sampler(_) => unreachable!("a case has no images"),
            Argument::Value(bytes) => xebec_sim::Argument::Value(bytes.clone()),
        });
    }
    let local_size = call.local_size.as_deref().unwrap_or_default();
    let mut launch = Launch::new(&call.kernel, &call.global_size, arguments).with_local_size(local_size);
    launch.global_offset = call.global_offset;
    // Both entry points get their turn, and the seed changes the junk and the order of the threads.
    let entry = (seed % 2 == 1).then_some(Entry::DriverIds);
    launch.options = xebec_sim::Options { step_limit: STEP_LIMIT, seed, entry, serial: true, ..Default::default() };
    program.run(&memory, &launch)?;
    let contents = |argument: &xebec_sim::Argument| match *argument {
        xebec_sim::Argument::Buffer(buffer) => memory.read(buffer),
        _ => Vec::new(),
    };
    Ok(launch.arguments.iter().map(contents).collect())
}
