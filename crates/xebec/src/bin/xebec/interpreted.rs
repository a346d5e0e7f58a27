//! `xebec run --check-passes` and `--check-result`, which hold a launch to the interpreter.

use anyhow::{Context, Result, anyhow, bail};
use xebec_ir::interpreter::{self, Argument};
use xebec_ir::{FunctionId, Module};
use xebec_pipeline::{Error, Input, Options, Reach};
use xebec_reduce::Reference;
use xebec_sim::{Dispatch, Launch, Memory};

use crate::files;

/// The simulator's launch before it runs, in the interpreter's terms.
pub struct Interpreted {
    module: Module,
    kernel: FunctionId,
    launch: interpreter::Launch,
    arguments: Vec<Argument>,
}

impl Interpreted {
    pub fn new(input: Input, options: &Options, launch: &Launch, dispatch: &Dispatch, memory: &Memory) -> Result<Self> {
        let module = xebec_pipeline::read(input, options, Reach::Kernels, &mut String::new())?;
        let (kernel, _) =
            module.kernels().find(|(_, kernel)| kernel.name == launch.kernel).context("no such kernel")?;
        let arguments = arguments(launch, memory)?;
        let launch = interpreter::Launch {
            dimensions: launch.dimensions,
            sub_group_size: dispatch.simd_size,
            step_limit: launch.options.step_limit,
            ..interpreter::Launch::new(&launch.global_size, &dispatch.local_size)
        };
        Ok(Self { module, kernel, launch, arguments })
    }

    /// Interprets the launch after every pass. A pass that changes the result is an error.
    pub fn check_passes(&self, options: &Options) -> Result<()> {
        let settings = xebec_pipeline::optimizer_settings(options);
        let steps = xebec_opt::check_passes(self.module.clone(), self.kernel, settings, &self.launch, &self.arguments)
            .map_err(|refusal| Error::refused(&refusal, &self.module))?;
        steps.original.map_err(|fault| self.stopped(fault))?;
        if !steps.changes.is_empty() {
            bail!("{}", steps.changes.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n  then "));
        }
        files::report(&format!("No pass changes the result: the kernel ran again after {} of them.\n", steps.runs));
        Ok(())
    }

    /// Has `simulate` run the launch, and compares the buffers. A kernel that the interpreter finds undefined is an
    /// error of its own, whatever the simulator makes of it.
    pub fn check_result<T>(&self, launch: &Launch, memory: &Memory, simulate: impl FnOnce() -> Result<T>) -> Result<T> {
        let mut module = self.module.clone();
        xebec_opt::make_interpretable(&mut module).map_err(|refusal| Error::refused(&refusal, &self.module))?;
        let stopped = |fault| self.stopped(fault);
        let reference =
            Reference::new(&module, &module.functions[self.kernel], &self.launch, &self.arguments).map_err(stopped)?;
        let outcome = simulate().or_else(|fault| reference.check_path().map_err(stopped).and(Err(fault)))?;
        if let Some(difference) = reference.first_difference(&arguments(launch, memory)?).map_err(stopped)? {
            bail!("the result differs from the interpreter's: {difference}");
        }
        files::report("The result is the interpreter's.\n");
        Ok(outcome)
    }

    fn stopped(&self, fault: interpreter::Fault) -> anyhow::Error {
        let place = self.module.describe(fault.position).map(|place| format!("\n  from {place}")).unwrap_or_default();
        anyhow!("before any pass, the kernel stops {fault}{place}")
    }
}

/// The arguments, with what the buffers hold now.
fn arguments(launch: &Launch, memory: &Memory) -> Result<Vec<Argument>> {
    let convert = |argument: &xebec_sim::Argument| match argument {
        xebec_sim::Argument::Buffer(buffer) => Ok(Argument::Buffer(memory.read(*buffer))),
        xebec_sim::Argument::Null => Ok(Argument::Null),
        xebec_sim::Argument::Local(bytes) => Ok(Argument::Local(*bytes)),
        xebec_sim::Argument::Value(bytes) => Ok(Argument::Value(bytes.clone())),
        xebec_sim::Argument::Image(_) | xebec_sim::Argument::Sampler(_) => {
            bail!("the interpreter takes no images or samplers")
        }
    };
    launch.arguments.iter().map(convert).collect()
}
