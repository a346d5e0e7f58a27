//! Compiles a kernel with all that it calls, at one width.

use std::sync::Arc;

use xebec_ir::{self as ir, Calling, FunctionId, Module, Query, Refusal};
use xebec_isa::Target;
use xebec_opt::{LoweredFunction, LoweredKernel};

use super::cache::Cache;
use super::depth::{depth, size_stacks};
use super::indirect::IndirectGroup;
use super::link::Linker;
use super::mode::Mode;
use super::{Role, Routine, Routines, callees};
use crate::explain::trials;
use crate::kernel::Callee;
use crate::payload::{Payload, is_relayed, relay_bytes};
use crate::stages::{Compiled, Stages, Times};
use crate::{Kernel, Needs, Options, RegisterMode, width};

/// Compiles the kernels of one module, in any order or at once.
pub struct Compiler<'a> {
    pub(super) module: &'a Module,
    pub(super) target: &'static Target,
    pub(super) options: &'a Options,
    routines: Cache<Result<Arc<Routine>, Refusal>>,
    /// Whether a callee suits a width.
    pub(super) fits: Cache<bool>,
    pub(super) indirect: IndirectGroup,
    times: Times,
}

impl<'a> Compiler<'a> {
    /// A compiler for the kernels of the optimiser's module. Its `pointer_callers` decide the indirect group's widths,
    /// or all kernels if there is none.
    pub fn new(
        module: &'a Module,
        pointer_callers: &[FunctionId],
        target: &'static Target,
        options: &'a Options,
    ) -> Self {
        let indirect = IndirectGroup::new(module, pointer_callers, target, options);
        let (routines, fits, times) = Default::default();
        Self { module, target, options, routines, fits, indirect, times }
    }

    /// How long each stage has taken so far.
    pub fn times(&self) -> Vec<(&'static str, std::time::Duration)> {
        self.times.all()
    }

    /// Compiles several kernels. All those without calls get their registers before any is encoded.
    pub fn compile_together(&self, mut kernels: Vec<LoweredKernel>) -> Vec<Result<Kernel, Refusal>> {
        let stages = self.stages();
        let is_alone = |lowered: &LoweredKernel| lowered.callees.is_empty() && !lowered.uses_stack;
        let assigned: Vec<_> =
            kernels.iter_mut().map(|lowered| is_alone(lowered).then(|| stages.assign_alone(lowered))).collect();
        let complete = |(lowered, assigned): (LoweredKernel, Option<Result<_, _>>)| {
            let Some(assigned) = assigned else { return self.compile_with_calls(&lowered) };
            let Compiled { routine, payload, geometry } = stages.encode_alone(&lowered, assigned?)?;
            let (needs, scratch_bytes) = (routine.needs, routine.extent.scratch_end);
            let second_entry = routine.code.second_entry_offset;
            Ok(Kernel::new(Linker::new(routine).finish(), second_entry, payload, &geometry, scratch_bytes, needs))
        };
        kernels.into_iter().zip(assigned).map(complete).collect()
    }

    /// Judges a compiled kernel that should have the large register file, which the stack's convention does not cover.
    /// It gets a warning, or a refusal if it demands what the target lacks.
    pub fn check_registers(&self, function: &ir::Function, kernel: &Kernel) -> Result<Option<String>, Refusal> {
        if !kernel.uses_stack {
            return Ok(None);
        }
        let (name, count) = (&function.name, kernel.register_count);
        let most = match self.options.register_mode(name) {
            RegisterMode::Large => Some(width::large_register_count(function, self.target)?),
            RegisterMode::Automatic if kernel.spill_bytes > 0 => self.target.large_register_count,
            _ => None,
        };
        Ok(most.map(|most| format!("`{name}` keeps {count} registers: {most} are not supported with a stack")))
    }

    fn compile_with_calls(&self, lowered: &LoweredKernel) -> Result<Kernel, Refusal> {
        let mode @ Mode { simd, .. } = self.choose_mode(lowered)?;
        let routines = self.routines(&lowered.callees, mode)?;
        let mut linkage =
            self.linkage(&lowered.function, Role::Kernel, lowered.private_size, lowered.uses_stack, mode, &routines);
        let mut needs = routines.values().fold(Needs::of(&lowered.function, self.module), |all, each| all | each.needs);
        let (mut depth, has_no_cycle) = depth(&lowered.callees, &routines, callees(&lowered.function));
        let mut relayed = Vec::new();
        if needs.contains(Needs::POINTER_CALLS) {
            linkage.start.calls_by_pointer = true;
            relayed.clone_from(&self.indirect.queries);
            needs |= self.indirect.needs;
            depth = depth.plus(self.indirect.depths.get(&simd).copied().unwrap_or_default());
        }
        let is_bounded = has_no_cycle && !needs.intersects(Needs::POINTER_CALLS | Needs::ALLOCATES);
        let frame = size_stacks(lowered, &mut linkage, depth, is_bounded, self.target, self.options)?;
        let relayed = self.with_relayed_queries(relayed, &lowered.callees);
        let mut payload = Payload::new(&lowered.function, lowered.local_size, frame, relayed, self.target)?;
        payload.follows_implicit_arguments = needs.contains(Needs::IMPLICIT_ARGUMENTS) && self.target.loads_own_payload;
        if needs.contains(Needs::PRINTF_BUFFER) {
            payload.ask_for_printf_buffer(self.target);
        }

        let Compiled { mut routine, payload, geometry } =
            self.stages().compile_linked(&lowered.function, payload, &linkage, needs)?;
        if let Some(explanation) = &mut routine.explanation {
            explanation.trials = trials::of_group(lowered, self.module, self.target, self.options);
        }
        // A run need not go all the way round a cycle, nor call the largest function that has an address.
        let own = routine.extent.scratch_end;
        let own = if own == 0 { 0 } else { own + relay_bytes(self.target) };
        let least = own.saturating_add(if is_bounded { depth.scratch } else { 0 });
        self.stages().check_scratch(&lowered.function, least)?;
        let scratch_bytes = (own + linkage.start.scratch_stack).min(self.target.scratch_bytes);

        let (needs, second_entry) = (needs | routine.needs, routine.code.second_entry_offset);
        let mut linker = Linker::new(routine);
        linker.reserve(routines.values().map(|routine| routine.code.length).sum());
        let place = |function: &Arc<LoweredFunction>| {
            let routine = &routines[&function.id];
            let size = routine.code.length as u32;
            Callee { function: function.id, offset: linker.add(function.id, routine), size }
        };
        let callees = lowered.callees.iter().rev().map(place).collect();
        let kernel = Kernel::new(linker.finish(), second_entry, payload, &geometry, scratch_bytes, needs);
        Ok(Kernel { callees, uses_stack: lowered.uses_stack, ..kernel })
    }

    /// Adds the queries that these functions leave to their kernel.
    pub(super) fn with_relayed_queries(&self, mut queries: Vec<Query>, callees: &[Arc<LoweredFunction>]) -> Vec<Query> {
        for function in callees.iter().filter(|_| !self.target.loads_own_payload).map(|callee| &callee.function) {
            for value in function.instructions() {
                if let ir::Op::Query(query) = function[value].op
                    && is_relayed(query, self.target)
                    && !queries.contains(&query)
                {
                    queries.push(query);
                }
            }
        }
        queries
    }

    pub(super) fn stages(&self) -> Stages<'_> {
        Stages { target: self.target, options: self.options, times: &self.times }
    }

    /// The code of functions that are given after those that they call.
    pub(super) fn routines(&self, functions: &[Arc<LoweredFunction>], mode: Mode) -> Result<Routines, Refusal> {
        let mut routines = Routines::default();
        for lowered in functions {
            let LoweredFunction { id, ref function, private_size, uses_stack } = **lowered;
            let compile = || {
                let role = if function.attributes.calling == Calling::Subroutine {
                    Role::Subroutine
                } else {
                    Role::StackFunction
                };
                let linkage = self.linkage(function, role, private_size, uses_stack, mode, &routines);
                let needs = Needs::of(function, self.module);
                Ok(Arc::new(self.stages().compile_linked(function, Payload::default(), &linkage, needs)?.routine))
            };
            let routine = self.routines.get(lowered, mode, compile)?;
            routines.insert(id, routine);
        }
        Ok(routines)
    }
}
