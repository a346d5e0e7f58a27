//! Passes and analyses by name, for `xebec opt` and the tests.

use xebec_ir::{Module, Refusal};

use crate::functions::liveness::{Goal, remove_dead_functions};
use crate::functions::stage::{ModulePass, group_functions};
use crate::improve::inline;
use crate::lower::{frames, segments, shared_locals};
use crate::pass::Pass;
use crate::{Optimizer, Settings, pipeline};

/// The name that stands for the whole pipeline.
const DEFAULT: &str = "default";

/// The one analysis that is of the whole module.
const GROUPS: &str = "groups";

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
    let on_modules = pipeline::MODULE.iter().map(|pass| (pass.name, pass.summary));
    for (name, summary) in all_passes().map(|pass| (pass.name, pass.summary)).chain(on_modules) {
        if list.iter().all(|entry| entry.0 != name) {
            list.push((name, summary));
        }
    }
    list
}

/// Each printable analysis's name and summary.
pub fn analyses() -> Vec<(&'static str, &'static str)> {
    let groups =
        (GROUPS, "Each kernel with its stack functions and their subroutines, as `group-functions` makes them");
    [groups].into_iter().chain(pipeline::PRINTERS.iter().map(|printer| (printer.name, printer.summary))).collect()
}

/// What a name stands for.
#[derive(Clone, Copy)]
enum Step {
    Default,
    OnModule(&'static ModulePass),
    OnFunctions(&'static Pass),
}

impl Step {
    fn named(name: &str) -> Result<Self, Error> {
        let on_module = pipeline::MODULE.iter().find(|pass| pass.name == name).map(Self::OnModule);
        let step = on_module.or_else(|| all_passes().find(|pass| pass.name == name).map(Self::OnFunctions));
        step.or((name == DEFAULT).then_some(Self::Default)).ok_or_else(|| Error::UnknownPass(name.to_owned()))
    }

    fn pass(&self) -> Option<&'static Pass> {
        if let Self::OnFunctions(pass) = self { Some(pass) } else { None }
    }
}

/// Runs each named pass in turn, on the module or on every function that has a body. `default` is the whole pipeline.
pub fn run_passes(mut module: Module, names: &[impl AsRef<str>], settings: Settings) -> Result<Module, Error> {
    let steps = names.iter().map(|name| Step::named(name.as_ref())).collect::<Result<Vec<_>, _>>()?;
    // Each part starts afresh, since a step on the module renumbers the functions that the segments name.
    for part in steps.split_inclusive(|step| step.pass().is_none()) {
        let mut optimizer = Optimizer::unprepared(module, settings)?;
        run_on_functions(&mut optimizer, &part.iter().filter_map(Step::pass).collect::<Vec<_>>())?;
        if let Some(Step::Default) = part.last() {
            run_default(&mut optimizer)?;
        }
        segments::keep_in_module(&mut optimizer.module, &optimizer.segments);
        match part.last() {
            Some(Step::Default) => remove_dead_functions(&mut optimizer.module, Goal::Binary),
            Some(Step::OnModule(pass)) => (pass.run)(&mut optimizer)?,
            _ => {}
        }
        module = optimizer.module;
    }
    Ok(module)
}

fn run_on_functions(optimizer: &mut Optimizer, passes: &[&Pass]) -> Result<(), Refusal> {
    let looks_at_callees = |pass: &Pass| [frames::LOCAL.name, inline::EARLY.name].contains(&pass.name);
    for run in passes.chunk_by(|_, second| !looks_at_callees(second)) {
        if run[0].name == frames::LOCAL.name {
            shared_locals::place_across_calls(&mut optimizer.module, optimizer.settings.capabilities)?;
        } else if run[0].name == inline::EARLY.name {
            optimizer.survey();
        }
        for id in optimizer.module.functions.ids() {
            if !optimizer.module.functions[id].layout.is_empty() {
                optimizer.run_in_place(id, run.iter().copied())?;
            }
        }
    }
    Ok(())
}

fn run_default(optimizer: &mut Optimizer) -> Result<(), Refusal> {
    optimizer.prepare(&mut None)?;
    optimizer.lower_signatures()?;
    optimizer.lower_in_place()
}

/// What the named analysis says of every function that has a body.
pub fn print_analysis(module: &Module, name: &str, settings: &Settings) -> Result<String, Error> {
    if name == GROUPS {
        let mut module = module.clone();
        return Ok(group_functions(&mut module, settings)?.print(&module, settings));
    }
    let printer = pipeline::PRINTERS.iter().find(|printer| printer.name == name);
    let printer = printer.ok_or_else(|| Error::UnknownAnalysis(name.to_owned()))?;
    let defined = module.functions.values().filter(|function| !function.layout.is_empty());
    Ok(defined
        .map(|function| format!("@{}:\n{}", function.name, (printer.print)(function, module, settings)))
        .collect())
}
