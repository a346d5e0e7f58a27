//! Runs a kernel on the interpreter after every pass, to find the passes that change its result.

use std::fmt;

use xebec_ir::interpreter::{self, Argument, Fault, Launch, Lowered, SegmentImage};
use xebec_ir::{Function, FunctionId, Module, Refusal, Table};

use super::interpretable::{expand_builtins, make_interpretable};
use crate::analysis::fingerprint::fingerprint;
use crate::lower::calls::callees;
use crate::lower::frames;
use crate::optimizer::groups::needs_group;
use crate::pass::Unit;
use crate::{Optimizer, SegmentData, Settings, pipeline};

/// The names of two steps that are not passes. The second is all the passes that lower the callees.
const SIGNATURES: &str = "lower-signatures";
const CALLEES: &str = "lower-callees";

/// What a run leaves in the kernel's arguments, or why it stopped.
pub type Outcome = Result<Vec<Argument>, Fault>;

/// A pass after which the kernel gives another result than before it.
#[derive(Clone, Debug)]
pub struct Change {
    /// Its name.
    pub pass: &'static str,
    /// The function as the pass got it: the kernel, or one that the kernel calls.
    pub before: Function,
    /// The function as the pass left it.
    pub after: Function,
    /// The first difference, as a clause.
    pub difference: String,
}

impl fmt::Display for Change {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the pass `{}` on `{}` changes the result: {}", self.pass, self.after.name, self.difference)
    }
}

/// What came of following a kernel through the passes.
#[derive(Clone, Debug)]
pub struct Steps {
    /// The run before any pass. If it stopped, no pass was tried.
    pub original: Outcome,
    /// How many passes changed the code, and so were followed by a run.
    pub runs: usize,
    /// In the order of the pipeline.
    pub changes: Vec<Change>,
}

/// Optimises and lowers one kernel, and runs it after each pass that changes it or one of its callees.
pub fn check_passes(
    mut module: Module,
    kernel: FunctionId,
    settings: Settings,
    launch: &Launch,
    arguments: &[Argument],
) -> Result<Steps, Refusal> {
    module.functions.ids().filter(|&id| id != kernel).for_each(|id| module.functions[id].kernel = None);
    let mut optimizer = Optimizer::unprepared(module, settings)?;
    let mut watch = Watch::new(&optimizer, kernel, launch, arguments)?;
    if watch.steps.original.is_err() {
        return Ok(watch.steps);
    }
    optimizer.prepare(&mut Some(&mut |pass, module, id| watch.follow(pass, module, id)))?;
    optimizer.lower_signatures()?;
    let lowered = &mut watch.launch.lowered;
    (lowered.constant, lowered.global) = (image(&optimizer.segments.constant), image(&optimizer.segments.global));
    watch.follow(SIGNATURES, &optimizer.module, None)?;
    let mut unit = Unit::new(optimizer.module.functions[kernel].clone());
    let mut group = Vec::new();
    for pass in pipeline::KERNEL.iter().copied().flatten() {
        if needs_group(pass) {
            group = optimizer.form_group(&mut unit)?.reached(callees(&unit.function));
            group.extend(optimizer.lower_indirect()?.functions);
        }
        optimizer.run([pass], &mut unit)?;
        let lowered = &mut watch.launch.lowered;
        (lowered.local_size, lowered.private_size) = (unit.local_size, unit.private_size);
        lowered.uses_stack = unit.uses_stack;
        if pass.name == frames::LOCAL.name && !group.is_empty() {
            // Only now do the kernel and its lowered callees agree on where local variables lie.
            let mut all: Vec<_> = group.iter().map(|callee| (callee.id, &callee.function)).collect();
            lowered.frame_sizes = group.iter().map(|callee| (callee.id, callee.private_size)).collect();
            all.push((kernel, &unit.function));
            watch.step(CALLEES, all)?;
        }
        watch.step(pass.name, [(kernel, &unit.function)])?;
    }
    Ok(watch.steps)
}

struct Watch<'a> {
    /// The functions as they stand.
    functions: Table<FunctionId, Function>,
    /// The program with those, and their builtins written out.
    module: Module,
    kernel: FunctionId,
    launch: Launch,
    arguments: &'a [Argument],
    latest: Outcome,
    steps: Steps,
}

impl<'a> Watch<'a> {
    fn new(
        optimizer: &Optimizer,
        kernel: FunctionId,
        launch: &Launch,
        arguments: &'a [Argument],
    ) -> Result<Self, Refusal> {
        let mut module = optimizer.module.clone();
        make_interpretable(&mut module)?;
        let Unit { local_size, private_size, .. } = Unit::new(module.functions[kernel].clone());
        let (constant, global) = (image(&optimizer.segments.constant), image(&optimizer.segments.global));
        let launch = Launch {
            lowered: Lowered { local_size, private_size, constant, global, ..Lowered::default() },
            ..launch.clone()
        };
        let latest = run(&module, kernel, &launch, arguments);
        let steps = Steps { original: latest.clone(), runs: 0, changes: Vec::new() };
        Ok(Self { functions: optimizer.module.functions.clone(), module, kernel, launch, arguments, latest, steps })
    }

    /// Takes over what a pass has done to one function, or to the whole module.
    fn follow(&mut self, pass: &'static str, module: &Module, only: Option<FunctionId>) -> Result<(), Refusal> {
        if let Some(id) = only {
            return self.step(pass, [(id, &module.functions[id])]);
        }
        for function in module.functions.values().skip(self.functions.len()) {
            self.functions.push(function.declaration());
            self.module.functions.push(function.declaration());
        }
        self.module.globals.clone_from(&module.globals);
        self.step(pass, module.functions.iter())
    }

    fn step<'f>(
        &mut self,
        pass: &'static str,
        functions: impl IntoIterator<Item = (FunctionId, &'f Function)>,
    ) -> Result<(), Refusal> {
        let mut changed = None;
        for (id, after) in functions {
            let before = &self.functions[id];
            if fingerprint(before) != fingerprint(after) || before.attributes != after.attributes {
                let before = std::mem::replace(&mut self.functions[id], after.clone());
                self.module.functions[id] = after.clone();
                expand_builtins(&mut self.module.functions[id])?;
                if changed.is_none() && !after.layout.is_empty() {
                    changed = Some((before, after));
                }
            }
        }
        let Some((before, after)) = changed else { return Ok(()) };
        let outcome = run(&self.module, self.kernel, &self.launch, self.arguments);
        self.steps.runs += 1;
        let difference = match (&self.latest, &outcome) {
            (Ok(old), Ok(new)) => first_difference(&self.module.functions[self.kernel], old, new),
            (Ok(_), Err(fault)) => Some(format!("the kernel now stops {fault}")),
            (Err(_), _) => None,
        };
        if let Some(difference) = difference {
            self.steps.changes.push(Change { pass, before, after: after.clone(), difference });
        }
        self.latest = outcome;
        Ok(())
    }
}

fn image(data: &SegmentData) -> SegmentImage {
    SegmentImage {
        bytes: data.bytes.clone(),
        pointers: data.relocations.iter().map(|pointer| (pointer.offset, pointer.target, pointer.addend)).collect(),
        function_pointers: data.function_pointers.clone(),
    }
}

fn run(module: &Module, kernel: FunctionId, launch: &Launch, arguments: &[Argument]) -> Outcome {
    let mut arguments = arguments.to_vec();
    interpreter::run(module, &module.functions[kernel], launch, &mut arguments).map(|_| arguments)
}

/// The first word in which a kernel's buffers are not as expected.
pub fn first_difference(kernel: &Function, expected: &[Argument], actual: &[Argument]) -> Option<String> {
    let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
    expected.iter().zip(actual).zip(&kernel.parameters).enumerate().find_map(|(index, (pair, parameter))| {
        let (Argument::Buffer(expected), Argument::Buffer(actual)) = pair else { return None };
        let mut wrong = expected.chunks(4).zip(actual.chunks(4)).enumerate().filter(|(_, (old, new))| old != new);
        let (place, (expected, actual)) = wrong.next()?;
        let name =
            if parameter.name.is_empty() { format!("argument {index}") } else { format!("`{}`", parameter.name) };
        let (expected, actual, count) = (word(expected), word(actual), wrong.count() + 1);
        Some(format!("word {place} of {name} is {actual:#x}, not {expected:#x} ({count} differ)"))
    })
}
