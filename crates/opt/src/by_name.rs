//! Passes and analyses by name, for `xebec opt` and the tests.

use xebec_ir::{Module, Refusal};

use crate::lower::{frames, segments, shared_locals};
use crate::pass::Pass;
use crate::{Optimizer, Settings, pipeline};

/// The name that stands for the whole pipeline.
const DEFAULT: &str = "default";

/// Why a named pass or analysis gave no result.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The name is not among [`passes`].
    #[error("there is no pass called `{0}`")]
    UnknownPass(String),
    /// The name is not among [`analyses`].
    #[error("there is no analysis called `{0}`")]
    UnknownAnalysis(String),
    /// A pass refused a function.
    #[error(transparent)]
    Refused(#[from] Refusal),
}

/// Some of the passes.
#[derive(Clone, Copy, Debug, Default)]
pub struct PassSet(u128);

impl PassSet {
    /// Adds the pass with this name.
    pub fn insert(&mut self, name: &str) -> Result<(), Error> {
        self.0 |= Self::bit(name).ok_or_else(|| Error::UnknownPass(name.to_owned()))?;
        Ok(())
    }

    /// Whether it has the pass with this name.
    pub fn contains(self, name: &str) -> bool {
        self.0 != 0 && Self::bit(name).is_some_and(|bit| self.0 & bit != 0)
    }

    fn bit(name: &str) -> Option<u128> {
        Some(1 << passes()[1..].iter().position(|entry| entry.0 == name)?)
    }
}

fn all_passes() -> impl Iterator<Item = &'static Pass> {
    pipeline::KERNEL.iter().chain(pipeline::CALLEE).copied().flatten()
}

/// Each pass's name and summary, once, in the order of the pipeline.
pub fn passes() -> Vec<(&'static str, &'static str)> {
    let mut list = vec![(DEFAULT, "The whole pipeline, as `xebec build` runs it")];
    for pass in all_passes() {
        if list.iter().all(|entry| entry.0 != pass.name) {
            list.push((pass.name, pass.summary));
        }
    }
    list
}

/// Each printable analysis's name and summary.
pub fn analyses() -> Vec<(&'static str, &'static str)> {
    pipeline::PRINTERS.iter().map(|printer| (printer.name, printer.summary)).collect()
}

/// Runs each named pass in turn on every function that has a body. `default` is the whole pipeline.
pub fn run_passes(module: Module, names: &[impl AsRef<str>], settings: Settings) -> Result<Module, Error> {
    let find = |name: &str| match all_passes().find(|pass| pass.name == name) {
        None if name != DEFAULT => Err(Error::UnknownPass(name.to_owned())),
        found => Ok(found),
    };
    let passes = names.iter().map(|name| find(name.as_ref())).collect::<Result<Vec<_>, _>>()?;
    let mut optimizer = Optimizer::unprepared(module, settings)?;
    let places_locals = |pass: Option<&Pass>| pass.is_some_and(|pass| pass.name == frames::LOCAL.name);
    for run in passes.chunk_by(|first, second| first.is_some() && second.is_some() && !places_locals(*second)) {
        if run[0].is_none() {
            run_default(&mut optimizer)?;
            continue;
        }
        if places_locals(run[0]) {
            shared_locals::place_across_calls(&mut optimizer.module, optimizer.settings.capabilities)?;
        }
        for id in optimizer.module.functions.ids() {
            if !optimizer.module.functions[id].layout.is_empty() {
                optimizer.run_in_place(id, run.iter().copied().flatten())?;
            }
        }
    }
    segments::keep_in_module(&mut optimizer.module, &optimizer.segments);
    Ok(optimizer.module)
}

fn run_default(optimizer: &mut Optimizer) -> Result<(), Refusal> {
    optimizer.prepare_callees()?;
    optimizer.lower_signatures()?;
    optimizer.lower_in_place()
}

/// What the named analysis says of every function that has a body.
pub fn print_analysis(module: &Module, name: &str, settings: &Settings) -> Result<String, Error> {
    let printer = pipeline::PRINTERS.iter().find(|printer| printer.name == name);
    let printer = printer.ok_or_else(|| Error::UnknownAnalysis(name.to_owned()))?;
    let defined = module.functions.values().filter(|function| !function.layout.is_empty());
    Ok(defined
        .map(|function| format!("@{}:\n{}", function.name, (printer.print)(function, module, settings)))
        .collect())
}
