//! Runs a case both ways, and finds the stage at fault.

use std::fmt;

use xebec_ir::interpreter::{self, Argument};
use xebec_ir::{Function, Module};
use xebec_isa::{DG2, Target};
use xebec_opt::{Change, Optimizer};
use xebec_pipeline::{Build, Error, Input, Options, guard};

use crate::choices::{Choose, keyed};
use crate::{CallKind, Case};

/// Far more instructions than any generated kernel executes.
const STEP_LIMIT: u64 = 50_000_000;

/// Bytes for each work-item, which is more than any generated kernel needs even if all its values are spilled.
const STACK_SIZE: u32 = 1 << 15;

/// One way of compiling a case.
#[derive(Clone, Copy, Debug)]
pub struct Variant {
    /// The GPU.
    pub target: &'static Target,
    /// The SIMD width. On fused EUs, a kernel that calls through a pointer gets at most 16.
    pub simd: u32,
    /// The size of a shrunk register file.
    pub registers: Option<u32>,
    /// Whether it asks for 256 registers.
    pub large_registers: bool,
    /// Whether buffers must be reached by 64-bit addresses.
    pub large_buffers: bool,
    /// What `-xebec-calls` is given.
    pub calls: &'static str,
    /// A fault to plant in the named pass, to prove that the check can fail.
    pub planted: Option<xebec_opt::AppendedStep>,
}

impl Variant {
    /// A width, and nothing unusual.
    pub fn plain(simd: u32) -> Self {
        Self {
            target: &DG2,
            simd,
            registers: None,
            large_registers: false,
            large_buffers: false,
            calls: "auto",
            planted: None,
        }
    }

    /// Each width, and one of them again with few registers. Between them they make calls in each way.
    pub fn all(seed: u64) -> [Self; 4] {
        let mut rng = keyed(seed, "variants");
        let cramped = (rng.pick(&[8, 16, 32]), Some(rng.pick(&[1, 24, 40, 64])));
        let mut policies = ["auto", "subroutine", "stack", rng.pick(&["inline", "subroutine", "stack"])];
        rng.shuffle(&mut policies);
        let shapes = [(8, None), (16, None), (32, None), cramped];
        let mut files = keyed(seed, "register files");
        std::array::from_fn(|index| Self {
            large_registers: files.one_in(3),
            registers: shapes[index].1,
            calls: policies[index],
            large_buffers: rng.one_in(4),
            ..Self::plain(shapes[index].0)
        })
    }

    /// The same for another target, at the nearest width that it has.
    pub fn on(self, target: &'static Target) -> Self {
        let large_registers = self.large_registers && target.large_register_count.is_some();
        Self { target, large_registers, simd: self.simd.max(target.simd_widths[0].into()), ..self }
    }

    /// The options that `xebec build --options` takes for it.
    pub fn build_options(self, case: &Case) -> String {
        let registers = self.registers.map(|count| format!(" -xebec-registers={count}")).unwrap_or_default();
        let file = if self.large_registers { " -cl-intel-256-GRF-per-thread" } else { "" };
        let buffers = if self.large_buffers { " -cl-intel-greater-than-4GB-buffer-required" } else { "" };
        let is_limited = self.target.has_fused_eus && case.kinds.contains(&CallKind::ThroughPointer);
        let simd = if is_limited { self.simd.min(16) } else { self.simd };
        // The compiler works out how much stack any other kernel needs.
        let unbounded =
            [CallKind::DirectRecursion, CallKind::MutualRecursion, CallKind::ThroughPointer, CallKind::VariableArray];
        let is_unbounded = unbounded.iter().any(|kind| case.kinds.contains(kind));
        let stack = if is_unbounded { format!(" -xebec-stack-size={STACK_SIZE}") } else { String::new() };
        let (calls, own) = (self.calls, case.build_options);
        format!("-xebec-check -xebec-simd={simd} -xebec-calls={calls}{stack}{registers}{file}{buffers} {own}")
            .trim_end()
            .into()
    }

    fn options(self, case: &Case) -> Result<Options, Error> {
        let mut options = Options { target: self.target, ..Options::default() };
        options.add_build_options(&self.build_options(case))?;
        options.optimizer.appended = self.planted;
        Ok(options)
    }

    /// Compiles the case's text, as a user would.
    pub fn build(self, case: &Case) -> Result<Build, Error> {
        let text = xebec_llvm::print(&case.module);
        xebec_pipeline::build(Input { bytes: text.as_bytes(), path: None }, &self.options(case)?)
    }
}

/// Where things went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// The kernel is not valid, or the interpreter stops on it.
    Generator,
    /// The optimiser refused the kernel or crashed.
    Optimizer,
    /// From this pass on, the interpreter gives another result.
    Pass(&'static str),
    /// The code generator refused the kernel or crashed.
    CodeGenerator,
    /// The lowered IR is right, but the simulator stops on the binary or gives another result.
    Binary,
}

/// A disagreement.
#[derive(Clone, Debug)]
pub struct Failure {
    /// Who is to blame.
    pub stage: Stage,
    /// What was seen.
    pub description: String,
    /// The kernel as that stage got it, and for a pass as it left it.
    pub evidence: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.stage {
            Stage::Generator => write!(formatter, "the generator is at fault"),
            Stage::Optimizer => write!(formatter, "the optimiser fails"),
            Stage::Pass(name) => write!(formatter, "the pass `{name}` changes the result"),
            Stage::CodeGenerator => write!(formatter, "the back end fails"),
            Stage::Binary => write!(formatter, "the back end's code is wrong"),
        }?;
        write!(formatter, ": {}", self.description)
    }
}

fn failure(stage: Stage, description: impl fmt::Display) -> Failure {
    Failure { stage, description: description.to_string(), evidence: String::new() }
}

/// A crash is one more failure to report and shrink.
fn guarded<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    guard(|| Ok(work())).map_err(|crash: Error| crash.to_string())?
}

fn kernel(module: &Module) -> (xebec_ir::FunctionId, &Function) {
    module.kernels().next().expect("a case has a kernel")
}

/// The arguments as the interpreter leaves them.
pub fn reference(case: &Case) -> Result<Vec<Argument>, Failure> {
    xebec_ir::verify(&case.module).map_err(|invalid| failure(Stage::Generator, invalid))?;
    let mut arguments = case.arguments.clone();
    interpreter::run(&case.module, kernel(&case.module).1, &launch(case), &mut arguments)
        .map_err(|fault| failure(Stage::Generator, fault))?;
    Ok(arguments)
}

fn launch(case: &Case) -> interpreter::Launch {
    interpreter::Launch { step_limit: STEP_LIMIT, ..case.launch.clone() }
}

/// Compiles and simulates a case, whose [`reference`] is `expected`.
pub fn check(case: &Case, variant: Variant, expected: &[Argument]) -> Result<(), Failure> {
    let outcome = match variant.build(case) {
        Ok(build) => check_binary(case, &build, expected).map_err(|description| failure(Stage::Binary, description)),
        Err(error) => Err(failure(Stage::CodeGenerator, error)),
    };
    outcome.map_err(|seen| {
        guarded(|| blame(case, variant, seen).map_err(|error| error.to_string()))
            .unwrap_or_else(|error| failure(Stage::Optimizer, error))
    })
}

/// Simulates a binary on the case's arguments.
pub fn check_binary(case: &Case, build: &Build, expected: &[Argument]) -> Result<(), String> {
    let simulated = guarded(|| simulate(case, build).map_err(|fault| fault.to_string()))?;
    compare(case, expected, &simulated)
}

fn simulate(case: &Case, build: &Build) -> Result<Vec<Argument>, xebec_sim::Fault> {
    use xebec_sim::Argument as Passed;
    let mut memory = xebec_sim::Memory::new();
    let program = xebec_sim::Program::load(&build.program, &mut memory)?;
    let mut arguments: Vec<Passed> = Vec::new();
    for argument in &case.arguments {
        arguments.push(match argument {
            Argument::Buffer(bytes) => Passed::Buffer(memory.create_from(bytes)?),
            Argument::Within { buffer, .. } => arguments[*buffer].clone(),
            Argument::Null => Passed::Null,
            Argument::Local(size) => Passed::Local(*size),
            Argument::Value(bytes) => Passed::Value(bytes.clone()),
        });
    }
    let interpreter::Launch { dimensions, global_size, local_size, global_offset, .. } = case.launch;
    let options = xebec_sim::Options {
        step_limit: STEP_LIMIT,
        serial: true,
        seed: case.nodes.first().map_or(0, |node| node.name),
        entry: None,
        ..Default::default()
    };
    let (kernel, local_size) = (kernel(&case.module).1.name.clone(), Some(local_size));
    let launch = xebec_sim::Launch { kernel, dimensions, global_size, global_offset, local_size, arguments, options };
    program.run(&memory, &launch)?;
    let after = |(before, passed): (&Argument, &Passed)| match (before, passed) {
        (Argument::Buffer(_), &Passed::Buffer(buffer)) => Argument::Buffer(memory.read(buffer)),
        _ => before.clone(),
    };
    Ok(case.arguments.iter().zip(&launch.arguments).map(after).collect())
}

fn compare(case: &Case, expected: &[Argument], actual: &[Argument]) -> Result<(), String> {
    xebec_opt::first_difference(kernel(&case.module).1, expected, actual).map_or(Ok(()), Err)
}

/// Interprets the kernel after each pass. If none changes its result, the failure stays with the back end.
fn blame(case: &Case, variant: Variant, seen: Failure) -> Result<Failure, Box<dyn std::error::Error>> {
    let settings = xebec_pipeline::optimizer_settings(&variant.options(case)?);
    let module = xebec_llvm::parse_kernels(&xebec_llvm::print(&case.module))?;
    let (id, launch) = (kernel(&module).0, launch(case));
    let steps = xebec_opt::check_passes(module.clone(), id, settings, &launch, &case.arguments)?;
    let optimizer = Optimizer::new(module, settings)?;
    let text = |function: &Function| xebec_llvm::print_function(optimizer.module(), function);
    Ok(match steps.changes.into_iter().next() {
        Some(Change { pass, before, after, difference }) => {
            Failure { stage: Stage::Pass(pass), description: difference, evidence: text(&before) + &text(&after) }
        }
        None => Failure { evidence: text(&optimizer.lower(id)?.function), ..seen },
    })
}
