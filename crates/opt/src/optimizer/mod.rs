//! The two stages: once for the module, then once for each kernel.

pub(crate) mod groups;
mod kernels;

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Duration;

use xebec_ir::{Function, FunctionId, Module, Refusal, Type};

use self::groups::Shared;
use crate::functions::by_value;
use crate::improve::inline::Inliner;
use crate::limits::{self, Room};
use crate::lower::{collectives, private_constants, segments};
use crate::pass::{Pass, Unit};
use crate::{Segments, Settings};

/// A module whose kernels are ready to be lowered, in any order or at once.
#[derive(Debug)]
pub struct Optimizer {
    pub(crate) module: Module,
    pub(crate) settings: Settings,
    pub(crate) segments: Segments,
    pub(crate) places: segments::Places,
    pub(crate) inliner: Inliner,
    /// The instructions of the module as it came.
    pub(crate) size: usize,
    /// For the function at hand.
    pub(crate) room: Room,
    pub(crate) shared: Shared,
    times: Mutex<Vec<(&'static str, Duration)>>,
    changes: Mutex<BTreeMap<String, Vec<&'static str>>>,
}

impl Optimizer {
    /// Optimises once each function that a kernel calls, settles which calls stay, and lays out the program-scope data.
    pub fn new(module: Module, settings: Settings) -> Result<Self, Refusal> {
        let mut optimizer = Self::unprepared(module, settings)?;
        optimizer.prepare(&mut None)?;
        limits::check_size(&optimizer.module)?;
        optimizer.lower_signatures()?;
        Ok(optimizer)
    }

    /// The module, for its kernels and source positions.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// The kernels that may reach a call through a pointer. Lowering can still find that one never makes the call.
    pub fn pointer_callers(&self) -> Vec<FunctionId> {
        self.shared.summaries.pointer_callers(&self.module).collect()
    }

    /// The program-scope data.
    pub fn segments(&self) -> &Segments {
        &self.segments
    }

    /// How long each pass has taken so far, over all functions, in the order of their first runs.
    pub fn times(&self) -> Vec<(&'static str, Duration)> {
        self.times.lock().expect("no thread panics while it records a time").clone()
    }

    /// The passes that have changed each function so far, by its name, if [`list_changes`](crate::Options::list_changes) is set.
    pub fn changes(&self) -> BTreeMap<String, Vec<&'static str>> {
        self.changes.lock().expect("no thread panics while it records a change").clone()
    }

    /// Lays out the data, and changes no function but for making each `byval` parameter private.
    pub(crate) fn unprepared(mut module: Module, settings: Settings) -> Result<Self, Refusal> {
        let size = limits::check(&module)?;
        by_value::make_private(&mut module)?;
        collectives::add_variables(&mut module);
        private_constants::mark_unwritten(&mut module);
        let (segments, places) = segments::lay_out(&module)?;
        let (shared, room) = (Shared::new(&module), Room::for_program(size).shared_by(module.functions.len()));
        Ok(Self {
            module,
            settings,
            segments,
            places,
            inliner: Inliner::default(),
            size,
            room,
            shared,
            times: Mutex::default(),
            changes: Mutex::default(),
        })
    }

    /// Runs passes on one of the module's own functions. Its declaration stands in for it meanwhile.
    pub(crate) fn run_in_place<'a>(
        &mut self,
        id: FunctionId,
        passes: impl Iterator<Item = &'a Pass>,
    ) -> Result<(), Refusal> {
        let slot = &mut self.module.functions[id];
        let mut unit = Unit::new(std::mem::replace(slot, Function::new("", Vec::new(), Type::Void)));
        *slot = unit.function.declaration();
        self.run(passes, &mut unit)?;
        unit.finish();
        self.module.functions[id] = unit.function;
        Ok(())
    }

    pub(crate) fn record_change(&self, pass: &'static str, function: &str) {
        let mut changes = self.changes.lock().expect("no thread panics while it records a change");
        let passes = changes.entry(function.to_owned()).or_default();
        if !passes.contains(&pass) {
            passes.push(pass);
        }
    }

    pub(crate) fn record_time(&self, pass: &'static str, time: Duration) {
        let mut times = self.times.lock().expect("no thread panics while it records a time");
        match times.iter_mut().find(|entry| entry.0 == pass) {
            Some(entry) => entry.1 += time,
            None => times.push((pass, time)),
        }
    }
}
