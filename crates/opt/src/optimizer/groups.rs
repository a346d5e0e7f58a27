//! Settles the memory of a group, which is a kernel or the functions that have addresses, and lowers what it calls.
//!
//! A callee's code depends on its group in two ways only: whether there is a stack, and where the local variables lie
//! that it reaches. It is lowered once for each such *variant*, by the first thread that asks.

use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use xebec_ir::{AddressSpace, Calling, Contents, Function, FunctionId, GlobalId, Module, Op, Position, Refusal, Type};

use crate::lower::calls::summaries::{Needs, Summaries, Summary, postorder, with_calling};
use crate::lower::calls::{callees, signatures};
use crate::lower::frames::LocalLayout;
use crate::lower::{builtins, given, has, private_constants, segments};
use crate::pass::{Pass, Unit};
use crate::{LoweredFunction, LoweredIndirect, Optimizer, pipeline};

/// With more bytes of variables than this along a path of calls, a group keeps them on the stack.
const MAX_STATIC_FRAMES: u64 = 4096;

/// What the groups of a module share.
#[derive(Debug, Default)]
pub(crate) struct Shared {
    pub(crate) summaries: Summaries,
    /// Whether a private pointer may hold the address of a function or of a constant, and so needs 64 bits.
    always_stack: bool,
    /// Whether the module tells private pointers from global ones, so that those into the stack need their tag.
    pub(crate) tags_private: bool,
    /// Whether any function has a matrix product.
    pub(crate) has_matrices: bool,
    /// See [`builtins::flush_demands`].
    pub(crate) flush_demands: [bool; 2],
    /// The local variables of the indirect group. They come first in each kernel that calls through a pointer.
    indirect_locals: LocalLayout,
    /// By name, the stack frames of the callees that came in lowered. Each was the unused variable that it starts with.
    given_frames: FxHashMap<String, u32>,
    variants: Mutex<FxHashMap<VariantKey, Arc<Slot>>>,
}

impl Shared {
    /// For a module that no pass has changed yet.
    pub(crate) fn new(module: &Module) -> Self {
        let frame = |function: &Function| match function[function.instructions().next()?].op {
            Op::Alloca { size, .. } if has_frame(function) => Some((function.name.clone(), size)),
            _ => None,
        };
        let lowered = module.functions.values().filter(|function| function.attributes.convention.is_some());
        let asks = |function| {
            has(
                function,
                Contents::POINTER_BITS,
                |it| matches!(it.op, Op::InSpace(space) if space != AddressSpace::Local),
            )
        };
        let tags_private = module.functions.values().any(asks);
        let has_matrices = module.functions.values().any(|function| function.may_have(Contents::MATRIX));
        let (flush_demands, given_frames) = (builtins::flush_demands(module), lowered.filter_map(frame).collect());
        Self { tags_private, has_matrices, flush_demands, given_frames, ..Self::default() }
    }
}

/// Whether a function that is lowered already has variables on the stack.
pub(crate) fn has_frame(function: &Function) -> bool {
    has(function, Contents::STACK, |instruction| matches!(instruction.op, Op::StackFrame { .. }))
}

/// A function, whether there is a stack, and the offset of each local variable in its summary.
type VariantKey = (FunctionId, bool, Vec<u64>);

/// Where a variant is put. Other threads that want it meanwhile wait here, and not on the whole table.
type Slot = OnceLock<Result<Variant, Refusal>>;

#[derive(Clone, Debug)]
struct Variant {
    lowered: Arc<LoweredFunction>,
    /// What it still calls.
    calls: Arc<[FunctionId]>,
}

/// The lowered callees of one group.
#[derive(Default)]
pub(crate) struct Group {
    variants: FxHashMap<FunctionId, Variant>,
    /// Without a stack, where the variables of each function and of all that it calls end.
    frame_ends: FxHashMap<FunctionId, u32>,
}

impl Group {
    fn end_of_frames(&self, calls: &[FunctionId]) -> u32 {
        calls.iter().filter_map(|callee| self.frame_ends.get(callee).copied()).max().unwrap_or(0)
    }

    /// Those that optimisation has left within reach of the roots.
    pub(crate) fn reached(&self, roots: impl Iterator<Item = FunctionId>) -> Vec<Arc<LoweredFunction>> {
        let order = postorder(roots, |id| self.variants.get(&id).map_or(&[], |variant| &variant.calls));
        order.iter().filter_map(|id| Some(self.variants.get(id)?.lowered.clone())).collect()
    }
}

impl Optimizer {
    /// Optimises and lowers the functions that are reached by their addresses.
    pub fn lower_indirect(&self) -> Result<LoweredIndirect, Refusal> {
        let roots = || with_calling(&self.module, Calling::Indirect);
        let group = self.lower_callees(&self.shared.summaries.reached(roots()), true, &self.shared.indirect_locals)?;
        Ok(LoweredIndirect { functions: group.reached(roots()) })
    }

    /// The last step for the module: lowers the signature of each function that stays, and each call of one.
    pub(crate) fn lower_signatures(&mut self) -> Result<(), Refusal> {
        let stays = |function: &Function| function.attributes.calling != Calling::Unspecified;
        if !self.module.functions.values().any(stays) {
            return Ok(());
        }
        let (module, summaries) = (&self.module, Summaries::new(&self.module));
        given::check_queries(module, &summaries)?;
        let in_callees = summaries.reached(module.functions.ids().filter(|&id| stays(&module.functions[id])));
        let constants = private_constants::of_callees(module, &in_callees)?;
        if !constants.is_empty() {
            (self.segments, self.places) = segments::lay_out_with(module, &constants)?;
        }
        let has_pointers = with_calling(module, Calling::Indirect).next().is_some()
            || summaries.pointer_callers(module).next().is_some();
        let mut indirect_locals = LocalLayout::default();
        indirect_locals.add(locals_of(&summaries, with_calling(module, Calling::Indirect)), &module.globals);
        signatures::lower(&mut self.module, &summaries);
        let always_stack = has_pointers || !constants.is_empty();
        self.shared = Shared { summaries, always_stack, indirect_locals, ..std::mem::take(&mut self.shared) };
        Ok(())
    }

    /// Settles the memory of a kernel's group, and lowers its callees.
    pub(crate) fn form_group(&self, kernel: &mut Unit) -> Result<Group, Refusal> {
        let (module, Shared { summaries, always_stack, indirect_locals, .. }) = (&self.module, &self.shared);
        let Summary { calls, needs, private_bytes, .. } = Summary::of(&kernel.function, module);
        let needs = calls.iter().fold(needs, |needs, &callee| needs | summaries.of_callers(module, callee));
        let deepest = calls.iter().filter_map(|&callee| Some(summaries.get(callee)?.private_bytes)).max();
        let is_deep = deepest.is_some_and(|bytes| bytes.saturating_add(private_bytes) > MAX_STATIC_FRAMES);
        let is_private = |ty: Type| ty.address_space() == Some(AddressSpace::Private);
        let has_pointers = || kernel.function.values.values().any(|instruction| is_private(instruction.ty));
        kernel.uses_stack =
            *always_stack && (!calls.is_empty() || has_pointers()) || needs.contains(Needs::STACK) || is_deep;
        if kernel.uses_stack {
            given::check_beside_stack(&kernel.function)?;
        }
        if needs.contains(Needs::CALLS_POINTER) {
            kernel.locals = indirect_locals.clone();
        }
        kernel.locals.reserve(kernel.local_size);
        kernel.locals.add(locals_of(summaries, calls.iter().copied()), &module.globals);
        kernel.local_size = kernel.locals.size(&kernel.function, self.settings.capabilities)?;
        let group = self.lower_callees(&summaries.reached(calls.iter().copied()), kernel.uses_stack, &kernel.locals)?;
        kernel.private_size = kernel.private_size.max(group.end_of_frames(&calls));
        Ok(group)
    }

    /// Each of `members` comes after those that it calls. Some may be inlined yet, and have no code of their own.
    fn lower_callees(&self, members: &[FunctionId], uses_stack: bool, locals: &LocalLayout) -> Result<Group, Refusal> {
        let mut group = Group::default();
        for &id in members {
            let (function, Some(summary)) = (&self.module.functions[id], self.shared.summaries.get(id)) else {
                continue;
            };
            let mut end = group.end_of_frames(&summary.calls);
            if function.attributes.convention.is_some() && !function.layout.is_empty() {
                let key = (id, uses_stack, summary.locals.iter().filter_map(|&local| locals.offset(local)).collect());
                let variants = self.shared.variants.lock();
                let slot =
                    variants.expect("no thread panics while it looks up a variant").entry(key).or_default().clone();
                let lower = || self.lower_callee(id, uses_stack, locals.only(&summary.locals), end);
                let variant = slot.get_or_init(lower).clone()?;
                end = variant.lowered.private_size;
                group.variants.insert(id, variant);
            }
            group.frame_ends.insert(id, if uses_stack { 0 } else { end });
        }
        Ok(group)
    }

    fn lower_callee(
        &self,
        id: FunctionId,
        uses_stack: bool,
        locals: LocalLayout,
        start: u32,
    ) -> Result<Variant, Refusal> {
        let function = self.module.functions[id].clone();
        if uses_stack {
            given::check_beside_stack(&function)?;
        }
        let start = match has_frame(&function) {
            false => start,
            true => *self.shared.given_frames.get(&function.name).ok_or_else(|| {
                let reason = "it is lowered already, but does not start with the `alloca` that gives its frame's size";
                Refusal::new(&function, Position::default(), reason)
            })?,
        };
        let passed_queries = self.shared.summaries.passed_queries(&self.module, id);
        let mut unit = Unit { uses_stack, locals, private_size: start, passed_queries, ..Unit::new(function) };
        self.run(pipeline::KERNEL.iter().copied().flatten(), &mut unit)?;
        unit.finish();
        let Unit { function, private_size, .. } = unit;
        let mut seen = FxHashSet::default();
        let calls = callees(&function).filter(|&callee| seen.insert(callee)).collect();
        Ok(Variant { lowered: Arc::new(LoweredFunction { id, function, private_size, uses_stack }), calls })
    }
}

/// Whether a kernel's group is formed just before this pass, by when no more calls are inlined.
pub(crate) fn needs_group(pass: &Pass) -> bool {
    pass.name == private_constants::PASS.name
}

/// The local variables that some functions reach, each once, in rising order.
fn locals_of(summaries: &Summaries, functions: impl Iterator<Item = FunctionId>) -> Vec<GlobalId> {
    let mut locals: Vec<GlobalId> =
        functions.filter_map(|id| summaries.get(id)).flat_map(|it| &it.locals).copied().collect();
    locals.sort_unstable();
    locals.dedup();
    locals
}
