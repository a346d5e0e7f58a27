//! Compiles a kernel with all that it calls, at one width, and sizes its stacks.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use xebec_ir::{self as ir, Calling, FunctionId, Module, Position, Query, Refusal, Type};
use xebec_isa::Target;
use xebec_opt::{LoweredFunction, LoweredIndirect, LoweredKernel, Pressure, RegisterFile};

use super::cache::{Cache, Mode};
use super::convention::{ARGUMENTS_WITHOUT_STACK, Layout, STACK_ALIGNMENT};
use super::link::{JUMP_BYTES, Linker};
use super::{Extent, Linkage, Patch, Role, Routine, Start};
use crate::explain::trials;
use crate::frame::Frame;
use crate::kernel::{Callee, Indirect, Needs, Variant};
use crate::payload::{Payload, is_relayed, relay_bytes};
use crate::stages::{Compiled, Stages, Times};
use crate::width::Room;
use crate::{Kernel, Options, RegisterMode, width};

/// The bytes of stack for each work-item, where the compiler cannot tell how many are needed. IGC gives as many.
const DEFAULT_STACK_SIZE: u32 = 4096;
/// The width of functions that are reached by their addresses, unless a kernel requires another.
pub const INDIRECT_WIDTH: u8 = 16;
/// The widest that a group with a stack is chosen to be. Wider frames would fill scratch memory in half as many calls.
const STACK_WIDTH: u8 = 16;
/// The workaround for calls through a register on fused EUs needs lanes 16 and up to be unused (IGC, `SWWA.cpp`).
const MAX_FUSED_INDIRECT_WIDTH: u8 = 16;

/// Compiles the kernels of one module, in any order or at once.
pub struct Compiler<'a> {
    module: &'a Module,
    target: &'static Target,
    options: &'a Options,
    routines: Cache<Result<Arc<Routine>, Refusal>>,
    fits: Cache<bool>,
    /// The widths of the indirect group's variants.
    indirect_widths: Vec<u8>,
    /// What a call through a pointer may need of its kernel.
    indirect_needs: Needs,
    /// The queries that it must answer for them.
    indirect_queries: Vec<Query>,
    /// How deep one such call can go by direct calls, at each width.
    indirect_depths: FxHashMap<u8, Depth>,
    times: Times,
}

type Routines = FxHashMap<FunctionId, Arc<Routine>>;

/// How far the stack functions below some function take each stack, in bytes for the thread.
#[derive(Clone, Copy, Default)]
struct Depth {
    scratch: u32,
    stack: u32,
}

impl Depth {
    fn deepest(callees: impl Iterator<Item = FunctionId>, depths: &FxHashMap<FunctionId, Self>) -> Self {
        let most = |most: Self, each: &Self| Self {
            scratch: most.scratch.max(each.scratch),
            stack: most.stack.max(each.stack),
        };
        callees.filter_map(|id| depths.get(&id)).fold(Self::default(), most)
    }

    fn plus(self, other: Self) -> Self {
        Self { scratch: self.scratch.saturating_add(other.scratch), stack: self.stack.saturating_add(other.stack) }
    }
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
        let usual = options.simd.unwrap_or(INDIRECT_WIDTH);
        let width = |(_, kernel): (_, &ir::Function)| {
            kernel.kernel.as_ref()?.required_sub_group_size.map_or(Some(usual), |size| u8::try_from(size).ok())
        };
        let counts =
            |(id, _): &(FunctionId, _)| pointer_callers.is_empty() || pointer_callers.binary_search(id).is_ok();
        let mut widths: Vec<u8> = module.kernels().filter(counts).filter_map(width).collect();
        widths.retain(|simd| target.simd_widths.contains(simd) && can_call_indirectly(*simd, target));
        widths.sort_unstable_by_key(|&simd| (simd != usual, simd));
        widths.dedup();
        if widths.is_empty() {
            widths.push(if can_call_indirectly(usual, target) { usual } else { INDIRECT_WIDTH });
        }
        let (routines, fits, indirect_needs, indirect_queries, indirect_depths, times) = Default::default();
        Self {
            module,
            target,
            options,
            routines,
            fits,
            indirect_widths: widths,
            indirect_needs,
            indirect_queries,
            indirect_depths,
            times,
        }
    }

    /// How long each stage has taken so far.
    pub fn times(&self) -> Vec<(&'static str, std::time::Duration)> {
        self.times.all()
    }

    /// Compiles the functions that are reached by their addresses, if there are any. This comes before any kernel.
    pub fn compile_indirect(&mut self, lowered: &LoweredIndirect) -> Result<Option<Indirect>, Refusal> {
        let is_entry = |function: &&Arc<LoweredFunction>| function.function.attributes.calling == Calling::Indirect;
        if lowered.functions.is_empty() {
            return Ok(None);
        }
        // The driver wants a kernel here, although it never starts it.
        let mut placeholder = ir::Function::new("", Vec::new(), Type::Void);
        let entry = placeholder.add_block();
        placeholder.set_terminator(entry, ir::Terminator::Return(None));
        let placeholder = LoweredKernel {
            function: placeholder,
            local_size: 0,
            private_size: 0,
            uses_stack: false,
            callees: Vec::new(),
        };
        let compiled = self.stages().encode_alone(&placeholder, self.stages().assign_alone(&placeholder)?)?;
        let mut linker = Linker::new(compiled.routine);

        let (mut variants, mut callees, mut needs) = (Vec::new(), Vec::new(), Needs::default());
        for &simd in &self.indirect_widths {
            let routines = self.routines(&lowered.functions, self.usual(simd))?;
            let entries = lowered.functions.iter().filter(is_entry).map(|function| function.id);
            self.indirect_depths.insert(simd, depth(&lowered.functions, &routines, entries).0);
            for function in &lowered.functions {
                let routine = &routines[&function.id];
                let (offset, size) = (linker.add(function.id, routine), routine.code.length as u32);
                needs |= routine.needs;
                if is_entry(&function) {
                    variants.push(Variant { function: function.id, simd: Some(simd), offset, size });
                } else {
                    callees.push(Callee { function: function.id, offset, size });
                }
            }
            linker.resolve();
        }
        // With several widths, a function's address is that of a table with a jump to each variant.
        let count = variants.len() / self.indirect_widths.len();
        for index in (0..count).filter(|_| self.indirect_widths.len() > 1) {
            let (function, offset) = (variants[index].function, linker.end());
            let targets = (0..self.indirect_widths.len()).map(|width| variants[width * count + index].offset);
            targets.for_each(|to| linker.add_jump(to, self.target));
            variants.push(Variant { function, simd: None, offset, size: linker.end() - offset });
        }
        self.indirect_needs = needs;
        self.indirect_queries = self.with_relayed_queries(Vec::new(), &lowered.functions);
        let (text, register_count) = (linker.finish(), self.target.register_count);
        Ok(Some(Indirect { text, widths: self.indirect_widths.clone(), register_count, variants, callees, needs }))
    }

    /// Compiles several kernels. All those without calls get their registers before any is encoded.
    pub fn compile_together(&self, kernels: &[&LoweredKernel]) -> Vec<Result<Kernel, Refusal>> {
        let stages = self.stages();
        let is_alone = |lowered: &LoweredKernel| lowered.callees.is_empty() && !lowered.uses_stack;
        let assigned: Vec<_> =
            kernels.iter().map(|lowered| is_alone(lowered).then(|| stages.assign_alone(lowered))).collect();
        let complete = |(&lowered, assigned): (&&LoweredKernel, Option<Result<_, _>>)| {
            let Some(assigned) = assigned else { return self.compile_with_calls(lowered) };
            let Compiled { routine, payload, geometry } = stages.encode_alone(lowered, assigned?)?;
            let (needs, scratch_bytes) = (routine.needs, routine.extent.scratch_end);
            let second_entry = routine.code.second_entry_offset;
            Ok(Kernel::new(Linker::new(routine).finish(), second_entry, payload, &geometry, scratch_bytes, needs))
        };
        kernels.iter().zip(assigned).map(complete).collect()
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
            relayed.clone_from(&self.indirect_queries);
            needs |= self.indirect_needs;
            depth = depth.plus(self.indirect_depths.get(&simd).copied().unwrap_or_default());
        }
        let is_bounded = has_no_cycle && !needs.intersects(Needs::POINTER_CALLS | Needs::ALLOCATES);
        let frame = self.size_stacks(lowered, &mut linkage, depth, is_bounded)?;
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
        Ok(Kernel { callees, uses_stack: lowered.uses_stack, is_stack_bounded: is_bounded, ..kernel })
    }

    /// Adds the queries that these functions leave to their kernel.
    fn with_relayed_queries(&self, mut queries: Vec<Query>, callees: &[Arc<LoweredFunction>]) -> Vec<Query> {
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

    fn stages(&self) -> Stages<'_> {
        Stages { target: self.target, options: self.options, times: &self.times }
    }

    fn usual(&self, simd: u8) -> Mode {
        Mode { simd, register_count: self.target.register_count }
    }

    /// If the user leaves the register file open, it is the large one when the kernel is not expected to fit beside its
    /// largest callee. It then keeps the narrowest width, since a wider one would spend the room on lanes.
    fn choose_mode(&self, lowered: &LoweredKernel) -> Result<Mode, Refusal> {
        if lowered.uses_stack {
            let widths = width::allowed_widths(lowered, self.target, self.options)?;
            return Ok(
                self.usual(self.choose_width(lowered, Room { register_count: self.target.register_count, widths })?)
            );
        }
        let rooms = width::allowed_rooms(lowered, self.target, self.options)?;
        let room = match rooms[..] {
            [usual, large] if !self.fits_beside_callees(lowered, usual.widths[0]) => {
                Room { widths: &large.widths[..1], ..large }
            }
            _ => rooms[0],
        };
        Ok(Mode { simd: self.choose_width(lowered, room)?, register_count: room.register_count })
    }

    fn fits_beside_callees(&self, lowered: &LoweredKernel, simd: u8) -> bool {
        let file = file_beside_callees(lowered, self.module, simd, self.target, self.options);
        Pressure::of(&lowered.function, self.module).fits(&file, simd)
    }

    /// Whether the IR's pressure says that a function fits beside the convention's registers.
    fn fits(&self, function: &ir::Function, simd: u8, register_count: u32) -> bool {
        let file = file_beside_calls(register_count, self.target, self.options);
        Pressure::of(function, self.module).fits(&file, simd)
    }

    /// The widest of one message at which no function is expected to spill and no subroutine takes arguments in
    /// memory, unless the width is set.
    ///
    /// Arguments are laid out by the width, so it is chosen before selection, from the pressure of the IR.
    fn choose_width(&self, lowered: &LoweredKernel, Room { register_count, widths }: Room) -> Result<u8, Refusal> {
        if calls_by_pointer(lowered, self.module) {
            let required = lowered.function.kernel.as_ref().and_then(|kernel| kernel.required_sub_group_size);
            let simd = if required.is_some() || self.options.simd.is_some() { widths[0] } else { INDIRECT_WIDTH };
            let name = self.target.name;
            let reason = format!("{name} cannot call through a pointer at SIMD{simd}: choose SIMD8 or SIMD16");
            return match can_call_indirectly(simd, self.target) {
                true => Ok(simd),
                false => Err(Refusal::new(&lowered.function, Position::default(), reason)),
            };
        }
        let all_fit = |&simd: &u8| {
            let callee_fits = |callee: &Arc<LoweredFunction>| {
                let fits = || self.fits(&callee.function, simd, self.target.register_count);
                self.fits.get(callee, self.usual(simd), || passes_in_registers(callee, simd, self.target) && fits())
            };
            (lowered.uses_stack || Frame::suits_scratch(lowered.private_size, simd, self.target))
                && self.fits(&lowered.function, simd, register_count)
                && lowered.callees.iter().all(callee_fits)
        };
        Ok(widths[1..]
            .iter()
            .rev()
            .copied()
            .filter(|&simd| simd <= widest_with_calls(lowered.uses_stack, self.target))
            .find(all_fit)
            .unwrap_or(widths[0]))
    }

    /// The code of functions that are given after those that they call.
    fn routines(&self, functions: &[Arc<LoweredFunction>], mode: Mode) -> Result<Routines, Refusal> {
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

    fn linkage(
        &self,
        function: &ir::Function,
        role: Role,
        private_size: u32,
        uses_stack: bool,
        Mode { simd, register_count }: Mode,
        routines: &Routines,
    ) -> Linkage<'a> {
        let (mut subroutines, mut below) = (Routines::default(), Extent::NOTHING);
        let (mut outgoing, mut calls_by_stack) = (0, false);
        let extra = |attributes: &ir::Attributes| match &attributes.convention {
            Some(convention) if attributes.calling == Calling::Subroutine => {
                Layout::of_subroutine(convention, simd, uses_stack, self.target).extra_registers
            }
            _ => 0,
        };
        let mut extra_registers = extra(&function.attributes);
        for id in callees(function) {
            let attributes = &self.module.functions[id].attributes;
            if attributes.calling == Calling::Subroutine {
                extra_registers = extra_registers.max(extra(attributes));
                below = below.beside(routines[&id].extent);
                subroutines.insert(id, Arc::clone(&routines[&id]));
            } else {
                let convention = attributes.convention.as_ref().expect("a callee's signature is lowered");
                outgoing = outgoing.max(Layout::of_stack_call(convention, simd, self.target).memory_bytes);
                calls_by_stack = true;
            }
        }
        let private_size = if uses_stack { private_size.next_multiple_of(STACK_ALIGNMENT) } else { 0 };
        // An EU with no lane on runs the other's callee too, between the passing of its own arguments and its own call.
        let runs_idle = self.target.workarounds.guard_unmasked && uses_stack && can_call_indirectly(simd, self.target);
        Linkage {
            module: self.module,
            role,
            simd,
            register_count,
            uses_stack,
            checks_stack: self.options.check_stack && uses_stack,
            subroutines,
            below,
            frame_end: below.frame_end.saturating_add(private_size.saturating_mul(simd.into())),
            outgoing: outgoing.max(below.outgoing),
            private_size,
            extra_registers,
            header_registers: if runs_idle { self.target.registers_for(4 * u32::from(simd)) } else { 0 },
            calls_by_stack: calls_by_stack || below.calls_by_stack,
            variant_offset: JUMP_BYTES
                * self.indirect_widths.iter().position(|&width| width == simd).unwrap_or(0) as u32,
            start: Start::default(),
        }
    }

    /// Where the depth cannot be known, each work-item gets the user's stack size on top of what can be. Saved
    /// registers and spills, in scratch memory, then get twice as much.
    fn size_stacks(
        &self,
        lowered: &LoweredKernel,
        linkage: &mut Linkage,
        depth: Depth,
        is_bounded: bool,
    ) -> Result<Frame, Refusal> {
        let simd = u32::from(linkage.simd);
        if !lowered.uses_stack {
            return Frame::in_buffer(lowered, linkage.simd);
        }
        let extra = if is_bounded { 0 } else { self.options.stack_size.unwrap_or(DEFAULT_STACK_SIZE) };
        let known = [linkage.frame_end, linkage.outgoing, depth.stack].map(u64::from).iter().sum::<u64>();
        let size = (known.div_ceil(simd.into()) + u64::from(extra)).next_multiple_of(STACK_ALIGNMENT.into());
        let frame = Frame::on_stack(&lowered.function, size, linkage.simd)?;
        linkage.start = Start {
            scratch_stack: depth.scratch.saturating_add(extra.saturating_mul(2 * simd)).min(self.target.scratch_bytes),
            stack: frame.bytes * simd,
            ..linkage.start
        };
        Ok(frame)
    }
}

/// What the convention's registers leave of a file.
pub fn file_beside_calls(register_count: u32, target: &Target, options: &Options) -> RegisterFile {
    let file = options.file_of(register_count, target);
    RegisterFile {
        count: file.count.min(register_count - target.register_count + ARGUMENTS_WITHOUT_STACK.start),
        ..file
    }
}

/// What the usual file leaves to a kernel if no call is to save a register.
pub fn file_beside_callees(
    lowered: &LoweredKernel,
    module: &Module,
    simd: u8,
    target: &Target,
    options: &Options,
) -> RegisterFile {
    let file = file_beside_calls(target.register_count, target, options);
    let taken = |callee: &Arc<LoweredFunction>| Pressure::of(&callee.function, module).peak.registers(&file, simd);
    let most = lowered.callees.iter().map(taken).max().unwrap_or(0);
    RegisterFile { count: u64::from(file.count).saturating_sub(most) as u32, ..file }
}

/// The widest that a group with calls is chosen to be.
pub fn widest_with_calls(uses_stack: bool, target: &Target) -> u8 {
    if uses_stack { STACK_WIDTH } else { target.message_lanes }
}

/// Whether any function of the group does.
pub fn calls_by_pointer(lowered: &LoweredKernel, module: &Module) -> bool {
    let has_prototypes = module.functions.values().any(|each| each.attributes.calling == Calling::Prototype);
    let mut functions = lowered.callees.iter().map(|callee| &callee.function).chain([&lowered.function]);
    has_prototypes && functions.any(|function| Needs::of(function, module).contains(Needs::POINTER_CALLS))
}

/// Whether a function is no subroutine that takes arguments in memory.
pub fn passes_in_registers(callee: &LoweredFunction, simd: u8, target: &Target) -> bool {
    match &callee.function.attributes {
        ir::Attributes { calling: Calling::Subroutine, convention: Some(convention), .. } => {
            Layout::of_subroutine(convention, simd, callee.uses_stack, target).memory_bytes == 0
        }
        _ => true,
    }
}

fn can_call_indirectly(simd: u8, target: &Target) -> bool {
    !target.has_fused_eus || simd <= MAX_FUSED_INDIRECT_WIDTH
}

/// The functions and prototypes that a function calls, as often as it does.
pub fn callees(function: &ir::Function) -> impl Iterator<Item = FunctionId> {
    function.instructions().filter_map(|value| if let ir::Op::Call(id) = function[value].op { Some(id) } else { None })
}

/// The deepest that calls of `roots` take the stacks without going round a cycle, and whether they meet none.
fn depth(
    functions: &[Arc<LoweredFunction>],
    routines: &Routines,
    roots: impl Iterator<Item = FunctionId>,
) -> (Depth, bool) {
    let mut has_no_cycle = true;
    let mut depths: FxHashMap<FunctionId, Depth> = FxHashMap::default();
    for function in functions {
        let Routine { role, extent, patches, .. } = &*routines[&function.id];
        let calls = patches.iter().filter_map(|patch| if let Patch::Call(id) = *patch { Some(id) } else { None });
        has_no_cycle &= calls.clone().all(|id| depths.contains_key(&id));
        let mut depth = Depth::deepest(calls, &depths);
        if *role == Role::StackFunction {
            let stack = extent.frame_end.saturating_add(extent.outgoing);
            depth = depth.plus(Depth { scratch: extent.scratch_end, stack });
        }
        depths.insert(function.id, depth);
    }
    (Depth::deepest(roots, &depths), has_no_cycle)
}
