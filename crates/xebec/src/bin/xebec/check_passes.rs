//! `xebec run --check-passes`.

use anyhow::{Context, Result, bail};
use xebec_ir::interpreter::{self, Argument};
use xebec_pipeline::{Error, Input, Options, Reach};
use xebec_sim::{Dispatch, Launch, Memory};

use crate::files;

/// Interprets the simulator's launch after every pass. A pass that changes the result is an error.
pub fn check(input: Input, options: &Options, launch: &Launch, dispatch: &Dispatch, memory: &Memory) -> Result<()> {
    let module = xebec_pipeline::read(input, options, Reach::Kernels, &mut String::new())?;
    let (kernel, _) = module.kernels().find(|(_, kernel)| kernel.name == launch.kernel).context("no such kernel")?;
    let convert = |argument: &xebec_sim::Argument| match argument {
        xebec_sim::Argument::Buffer(buffer) => Ok(Argument::Buffer(memory.read(*buffer))),
        xebec_sim::Argument::Null => Ok(Argument::Null),
        xebec_sim::Argument::Local(bytes) => Ok(Argument::Local(*bytes)),
        xebec_sim::Argument::Value(bytes) => Ok(Argument::Value(bytes.clone())),
        xebec_sim::Argument::Image(_) | xebec_sim::Argument::Sampler(_) => {
            bail!("`--check-passes` takes no images or samplers")
        }
    };
    let arguments: Vec<Argument> = launch.arguments.iter().map(convert).collect::<Result<_>>()?;
    let launch = interpreter::Launch {
        dimensions: launch.dimensions,
        sub_group_size: dispatch.simd_size,
        step_limit: launch.options.step_limit,
        ..interpreter::Launch::new(&launch.global_size, &dispatch.local_size)
    };
    let sources = module.positions_only();
    let steps =
        xebec_opt::check_passes(module, kernel, xebec_pipeline::optimizer_settings(options), &launch, &arguments)
            .map_err(|refusal| Error::refused(&refusal, &sources))?;
    if let Err(fault) = &steps.original {
        let place = sources.describe(fault.position).map(|place| format!("\n  from {place}")).unwrap_or_default();
        bail!("before any pass, the kernel stops {fault}{place}");
    }
    if !steps.changes.is_empty() {
        bail!("{}", steps.changes.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n  then "));
    }
    files::report(&format!("No pass changes the result: the kernel ran again after {} of them.\n", steps.runs));
    Ok(())
}
