//! Runs a case both ways, and finds the stage at fault.

use std::fmt;

use xebec_ir::interpreter::{self, Argument};
use xebec_ir::{Function, Module};
use xebec_opt::{Change, Optimizer};
use xebec_pipeline::{Build, Error, guard};

use crate::case::KERNEL;
use crate::model::replace_collectives;
use crate::{Case, Kind, Variant};

/// Far more instructions than any generated kernel executes.
const STEP_LIMIT: u64 = 50_000_000;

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
    module.kernels().find(|(_, kernel)| kernel.name == KERNEL).expect("a case has its kernel")
}

/// The arguments as the interpreter leaves them, with sub-groups of this size.
pub fn reference(case: &Case, width: u32) -> Result<Vec<Argument>, Failure> {
    let (launch, mut arguments) = (launch(case, width), case.arguments.clone());
    xebec_ir::verify(&case.module).map_err(|invalid| failure(Stage::Generator, invalid))?;
    let mut module = case.module.clone();
    if case.kinds.contains(&Kind::SubGroup) || case.kinds.contains(&Kind::WorkGroup) {
        replace_collectives(&mut module, &launch);
    }
    xebec_opt::make_interpretable(&mut module).map_err(|refusal| failure(Stage::Generator, refusal))?;
    interpreter::run(&module, kernel(&module).1, &launch, &mut arguments)
        .map_err(|fault| failure(Stage::Generator, fault))?;
    Ok(arguments)
}

fn launch(case: &Case, sub_group_size: u32) -> interpreter::Launch {
    interpreter::Launch { step_limit: STEP_LIMIT, sub_group_size, ..case.launch.clone() }
}

/// What the compiler made of a kernel.
#[derive(Clone, Copy, Debug)]
pub struct Compiled {
    /// The SIMD width.
    pub width: u32,
    /// Whether it spills.
    pub spills: bool,
}

impl Compiled {
    fn of(build: &Build) -> Self {
        let kernel = build.program.kernels.iter().find(|kernel| kernel.name == KERNEL).expect("a case has its kernel");
        Self { width: kernel.execution_env.simd_size, spills: kernel.execution_env.spill_size > 0 }
    }
}

/// Compiles and simulates a case, and compares the result with its [`reference`].
pub fn check(case: &Case, variant: Variant) -> Result<Compiled, Failure> {
    let build = variant.build(case);
    let width = build.as_ref().map_or(case.launch.sub_group_size, |build| Compiled::of(build).width);
    let expected = reference(case, width)?;
    let seen = match build {
        Ok(build) => match check_binary(case, &build, &expected) {
            Ok(()) => return Ok(Compiled::of(&build)),
            Err(description) => failure(Stage::Binary, description),
        },
        Err(error) => failure(Stage::CodeGenerator, error),
    };
    let blamed = guarded(|| blame(case, variant, width, seen).map_err(|error| error.to_string()));
    Err(blamed.unwrap_or_else(|error| failure(Stage::Optimizer, error)))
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

/// Interprets the kernel after each pass. If none changes its result, or if it has collective functions, which the
/// interpreter cannot follow, the failure stays with the back end.
fn blame(case: &Case, variant: Variant, width: u32, seen: Failure) -> Result<Failure, Box<dyn std::error::Error>> {
    let settings = xebec_pipeline::optimizer_settings(&variant.options(case)?);
    let module = xebec_llvm::parse_kernels(&xebec_llvm::print(&case.module))?;
    let (id, launch) = (kernel(&module).0, launch(case, width));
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
