//! The order of the work on a module, and the passes that need all of it at once.

use std::time::Instant;

use xebec_ir::{Calling, Function, FunctionId, Module, Position, Refusal, Table};

use super::groups::Groups;
use super::liveness::{Goal, Liveness, drop_dead_bodies, is_entered_by_name, refuse_undefined, remove_dead_functions};
use super::{by_value, cloning, conventions, double_routines, entries, non_null, prune, sharing};
use crate::analysis::bulk::total_bulk;
use crate::analysis::calls::{CallGraph, calls, reached};
use crate::analysis::fingerprint::fingerprint;
use crate::improve::inline::{self, Inliner};
use crate::limits::{Room, allowed_growth, growth_with_copies};
use crate::pass::Pass;
use crate::{Optimizer, Settings, pipeline};

/// A named transformation of a whole module. It may add, remove and renumber functions.
pub struct ModulePass {
    /// Its name for `xebec opt --pass`.
    pub name: &'static str,
    /// One line for `xebec opt --list`.
    pub summary: &'static str,
    /// Runs it alone.
    pub run: fn(&mut Optimizer) -> Result<(), Refusal>,
}

pub const DOUBLES: ModulePass = ModulePass {
    name: "call-double-routines",
    summary: "Calls shared routines for the operations on `double` that would bloat the code",
    run: |optimizer| optimizer.call_double_routines(&mut None),
};

pub const INLINE: ModulePass = ModulePass {
    name: inline::PASS.name,
    summary: inline::PASS.summary,
    run: |optimizer| {
        entries::copy_called_kernels(&mut optimizer.module);
        remove_dead_functions(&mut optimizer.module, Goal::Module);
        optimizer.inline_from_the_top(Goal::Module, &mut None)?;
        remove_dead_functions(&mut optimizer.module, Goal::Module);
        Ok(())
    },
};

pub const PRUNE: ModulePass = ModulePass {
    name: "prune-arguments",
    summary: "Neither computes nor passes an argument that its function never reads",
    run: |optimizer| {
        optimizer.change_module(PRUNE.name, &mut None, |module| prune::prune_arguments(module, Goal::Module, |_| true))
    },
};

pub const GROUP: ModulePass = ModulePass {
    name: "group-functions",
    summary: "Chooses how each function is called, and gives each kernel its own copies, in order",
    run: |optimizer| optimizer.run_on_module(GROUP.name, |it| group_functions(&mut it.module, &it.settings).map(drop)),
};

/// Is shown the module after each pass, with the pass's name, and the function that it ran on if there is just one.
pub type Observer<'a> = Option<&'a mut dyn FnMut(&'static str, &Module, Option<FunctionId>) -> Result<(), Refusal>>;

/// Takes every call that is left as one that stays, and makes the groups.
pub fn group_functions(module: &mut Module, settings: &Settings) -> Result<Groups, Refusal> {
    by_value::make_private(module)?;
    entries::copy_called_kernels(module);
    let all = Table::filled(module.functions.len(), true);
    conventions::choose(module, &all, settings.options.calls);
    sharing::share_stack_functions(module, settings.capabilities);
    cloning::update_placeholder(module);
    remove_dead_functions(module, Goal::Module);
    cloning::clone_into_groups(module);
    non_null::mark_non_null(module, Goal::Module);
    let groups = Groups::from_order(module);
    groups
        .verify(module)
        .map_err(|refusal| Refusal { reason: format!("internal error: {}", refusal.reason), ..refusal })?;
    Ok(groups)
}

impl Optimizer {
    /// Optimises each function once, inlines, and settles how the functions that stay are called. No id changes.
    ///
    /// A kernel in which no call stays is left to inline for itself, in parallel with the others. So a function whose
    /// `calling` is still unspecified is only there to be inlined, and so are all that it calls.
    pub(crate) fn prepare(&mut self, observer: &mut Observer) -> Result<(), Refusal> {
        let mut copies = None;
        self.change_module(GROUP.name, observer, |module| copies = entries::copy_called_kernels(module))?;
        crate::lower::given::check_operations(&self.module)?;
        if let Some(copies) = copies {
            let pointers =
                self.segments.constant.function_pointers.iter_mut().chain(&mut self.segments.global.function_pointers);
            pointers.for_each(|pointer| pointer.target = copies[pointer.target]);
        }
        crate::lower::images::inline_users(&mut self.module);
        drop_dead_bodies(&mut self.module, Goal::Binary);
        self.call_double_routines(observer)?;
        self.improve_from_the_bottom(observer)?;
        let stays = self.inline_from_the_top(Goal::Binary, observer)?;
        self.room = self.room.shared_by(stays.values().filter(|&&stays| stays).count());
        let Settings { options, capabilities, .. } = self.settings;
        self.change_module(GROUP.name, observer, |module| {
            drop_dead_bodies(module, Goal::Binary);
            conventions::choose(module, &stays, options.calls);
            non_null::mark_non_null(module, Goal::Binary);
        })?;
        self.inliner.settle(&self.module);

        let is_called =
            |function: &Function| function.attributes.calling != Calling::Unspecified && !function.layout.is_empty();
        let called: Vec<FunctionId> =
            self.module.functions.ids().filter(|&id| is_called(&self.module.functions[id])).collect();
        for &id in &called {
            self.run_observed(id, pipeline::CALLED, observer)?;
        }
        if !called.is_empty() {
            if !self.is_off(PRUNE.name) {
                self.change_module(PRUNE.name, observer, |module| {
                    drop_dead_bodies(module, Goal::Binary);
                    prune::prune_arguments(module, Goal::Binary, is_called);
                })?;
            }
            self.change_module(GROUP.name, observer, |module| {
                sharing::share_stack_functions(module, capabilities);
                drop_dead_bodies(module, Goal::Binary);
            })?;
        }
        refuse_undefined(&self.module)
    }

    fn call_double_routines(&mut self, observer: &mut Observer) -> Result<(), Refusal> {
        let is_wanted = self.module.functions.values().any(double_routines::computes_doubles);
        if !is_wanted || self.is_off(DOUBLES.name) || self.is_off(crate::lower::builtins::THIN.name) {
            return Ok(());
        }
        for id in self.module.functions.ids() {
            if double_routines::computes_doubles(&self.module.functions[id]) {
                self.run_observed(id, pipeline::BEFORE_DOUBLES, observer)?;
            }
        }
        let has_doubles = self.settings.capabilities.has_doubles;
        self.change_module(DOUBLES.name, observer, |module| double_routines::call_routines(module, has_doubles))
    }

    /// Finds out afresh what may be inlined.
    pub(crate) fn survey(&mut self) -> CallGraph {
        let graph = CallGraph::new(&self.module);
        let policy = Some(self.settings.options.calls).filter(|_| !self.is_off(INLINE.name));
        let room = allowed_growth(self.size);
        self.inliner = Inliner::new(&self.module, &graph, policy, room);
        // Counting the copies takes a walk for each kernel, which few programs need.
        let wider = self.inliner.is_cramped.then(|| growth_with_copies(&self.module, &graph));
        if let Some(wider) = wider.filter(|&wider| wider > room) {
            self.inliner = Inliner::new(&self.module, &graph, policy, wider);
        }
        graph
    }

    /// Improves each called function, after those that it calls, so that the sizes tell what inlining would cost.
    fn improve_from_the_bottom(&mut self, observer: &mut Observer) -> Result<(), Refusal> {
        self.room = Room::for_program(self.size);
        for id in self.survey().order {
            let function = &self.module.functions[id];
            // A kernel that looks too large may not be, once its constant arguments have done their work.
            if !function.layout.is_empty() && (function.kernel.is_none() || !self.inliner.inlines_all(function)) {
                let size = |function: &Function| function.instruction_count() + total_bulk(function);
                let before = size(function);
                self.run_observed(id, pipeline::CALLEE, observer)?;
                self.room.take(size(&self.module.functions[id]).saturating_sub(before));
                self.inliner.measure(&self.module, id);
            }
        }
        drop_dead_bodies(&mut self.module, Goal::Binary);
        Ok(())
    }

    /// Inlines into each function that stays, callers first. Those that it then still calls stay too. Gives them all.
    fn inline_from_the_top(&mut self, goal: Goal, observer: &mut Observer) -> Result<Table<FunctionId, bool>, Refusal> {
        let graph = self.survey();
        let (callers, functions) = (graph.callers(), &self.module.functions);
        let has_address = Liveness::new(&self.module, goal).has_address;
        let mut stays: Table<FunctionId, bool> = functions
            .iter()
            .map(|(id, it)| has_address[id] || graph.in_cycle[id] || is_entered_by_name(it, goal))
            .collect();
        let never_inlined = functions.ids().filter(|&id| !self.inliner.may_inline(id) && !callers[id].is_empty());
        let keeps_a_call = reached(&callers, never_inlined);
        let mut waiting = Vec::new();
        for &id in graph.order.iter().rev() {
            let function = &self.module.functions[id];
            if !stays[id] || function.layout.is_empty() {
                continue;
            }
            if goal == Goal::Binary
                && function.kernel.is_some()
                && !keeps_a_call[id]
                && self.inliner.inlines_all(function)
            {
                waiting.push(id);
                continue;
            }
            self.inline_into(id, goal, observer)?;
            calls(&self.module.functions[id]).for_each(|(_, callee)| stays[callee] = true);
        }
        // A function that stays for another kernel's sake is about to lose its signature.
        let staying_callees = self.module.functions.ids().filter(|&id| stays[id] && !callers[id].is_empty());
        let cannot_wait = reached(&callers, staying_callees);
        self.inliner.ignore_sizes();
        for id in waiting.into_iter().filter(|&id| cannot_wait[id]) {
            self.inline_into(id, goal, observer)?;
        }
        Ok(stays)
    }

    fn inline_into(&mut self, id: FunctionId, goal: Goal, observer: &mut Observer) -> Result<(), Refusal> {
        let is_untidy = goal == Goal::Binary && self.module.functions[id].kernel.is_some();
        let passes: &[&[Pass]] = &[if is_untidy { pipeline::TIDY } else { &[] }, &[inline::PASS]];
        self.run_observed(id, passes, observer)
    }

    fn run_observed(&mut self, id: FunctionId, passes: &[&[Pass]], observer: &mut Observer) -> Result<(), Refusal> {
        let mut passes = passes.iter().copied().flatten();
        let Some(observe) = observer else { return self.run_in_place(id, passes) };
        passes.try_for_each(|pass| {
            self.run_in_place(id, [pass].into_iter())?;
            observe(pass.name, &self.module, Some(id))
        })
    }

    fn change_module(
        &mut self,
        name: &'static str,
        observer: &mut Observer,
        change: impl FnOnce(&mut Module),
    ) -> Result<(), Refusal> {
        self.run_on_module(name, |optimizer| {
            change(&mut optimizer.module);
            Ok(())
        })?;
        observer.as_mut().map_or(Ok(()), |observe| observe(name, &self.module, None))
    }

    /// Runs a step on the module, timing, watching and verifying it on request.
    fn run_on_module(
        &mut self,
        name: &'static str,
        step: impl FnOnce(&mut Self) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        let fingerprints = |module: &Module| -> Vec<(String, u64)> {
            let defined = module.functions.values().filter(|function| !function.layout.is_empty());
            defined.map(|function| (function.name.clone(), fingerprint(function))).collect()
        };
        let before = self.settings.options.list_changes.then(|| fingerprints(&self.module));
        let start = self.settings.time.then(Instant::now);
        step(self)?;
        if let Some(start) = start {
            self.record_time(name, start.elapsed());
        }
        if let Some(before) = before.map(rustc_hash::FxHashSet::from_iter) {
            let changed = fingerprints(&self.module).into_iter().filter(|entry| !before.contains(entry));
            changed.for_each(|(function, _)| self.record_change(name, &function));
        }
        if self.settings.verify || cfg!(debug_assertions) {
            for function in self.module.functions.values() {
                xebec_ir::verify_function(&self.module, function).map_err(|invalid| {
                    let reason = format!("internal error: the pass `{name}` left invalid IR: {invalid}");
                    Refusal::new(function, Position::default(), reason)
                })?;
            }
        }
        Ok(())
    }
}
