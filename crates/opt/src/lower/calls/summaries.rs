//! What each function needs, together with all that it calls. A kernel consults these, and never a callee's code.

use rustc_hash::FxHashSet;
use xebec_ir::{AddressSpace, Builtin, Calling, Contents, Function, FunctionId, GlobalId, Module, Op, Query, Table};

use super::queries::passable;
use crate::lower::collectives::{lock, may_need_lock};
use crate::lower::{has, used_globals};

bitflags::bitflags! {
    /// What a function asks of the group that it runs in.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Needs: u32 {
        /// One bit for each [`passable`] query.
        const QUERIES = (1 << 24) - 1;
        const STACK = 1 << 24;
        /// A barrier, or anything else that is convergent.
        const BARRIER = 1 << 25;
        const CALLS_POINTER = 1 << 26;
    }
}

impl Needs {
    fn of_instruction(op: Op) -> Self {
        match op {
            Op::Query(query) => passable().position(|other| other == query).map_or(Self::empty(), Self::query),
            Op::Allocate { .. } | Op::SaveStack | Op::RestoreStack | Op::StackFrame { .. } => Self::STACK,
            Op::Builtin(Builtin::Printf) => [Query::PrintfBufferLow, Query::PrintfBufferHigh]
                .map(Op::Query)
                .into_iter()
                .map(Self::of_instruction)
                .collect(),
            _ if op.is_convergent() => Self::BARRIER,
            _ => Self::empty(),
        }
    }

    fn query(index: usize) -> Self {
        Self::from_bits_retain(1 << index)
    }

    /// What the callers of a function with these needs inherit. A stack function answers its own queries.
    fn of_callers(self, calling: Calling) -> Self {
        match calling {
            Calling::Unspecified | Calling::Subroutine => self,
            Calling::Stack | Calling::Indirect => (self - Self::QUERIES) | Self::STACK,
            Calling::Prototype => self | Self::STACK | Self::CALLS_POINTER,
        }
    }
}

/// One function's needs.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// What it calls directly, each once.
    pub calls: Vec<FunctionId>,
    pub needs: Needs,
    /// The local variables that it reaches by direct calls, in rising order.
    pub locals: Vec<GlobalId>,
    /// About the most bytes of private variables along a path of calls from it.
    pub private_bytes: u64,
}

impl Summary {
    /// Of the function's own code.
    pub fn of(function: &Function, module: &Module) -> Self {
        let mut summary = Self::default();
        let mut seen = FxHashSet::default();
        for value in function.instructions() {
            match function[value].op {
                Op::Call(callee) => summary.calls.extend(seen.insert(callee).then_some(callee)),
                Op::Alloca { size, align } => summary.private_bytes += u64::from(size) + u64::from(align - 1),
                op => summary.needs |= Needs::of_instruction(op),
            }
        }
        for (_, id) in used_globals(function) {
            summary.locals.extend(is_local(module, id).then_some(id));
            if module.globals[id].space == AddressSpace::Private {
                summary.private_bytes = summary.private_bytes.saturating_add(module.globals[id].size);
            }
        }
        if has(function, Contents::ATOMIC, |instruction| may_need_lock(function, instruction)) {
            summary.locals.extend(lock(module));
        }
        summary
    }
}

fn is_local(module: &Module, id: GlobalId) -> bool {
    module.globals[id].space == AddressSpace::Local
}

/// The summaries of a module's functions. The default, for a module in which no call stays, has none.
#[derive(Debug, Default)]
pub struct Summaries(Table<FunctionId, Summary>);

impl Summaries {
    #[inline(never)]
    pub fn new(module: &Module) -> Self {
        let mut this = Self(module.functions.values().map(|function| Summary::of(function, module)).collect());
        let mut callers = Table::filled(module.functions.len(), Vec::new());
        for (caller, summary) in this.0.iter() {
            summary.calls.iter().for_each(|&callee| callers[callee].push(caller));
        }
        this.spread_needs(module, &callers, module.functions.ids().collect());
        if with_calling(module, Calling::Indirect).any(|id| this.0[id].needs.contains(Needs::BARRIER)) {
            with_calling(module, Calling::Prototype).for_each(|id| this.0[id].needs |= Needs::BARRIER);
            this.spread_needs(module, &callers, with_calling(module, Calling::Prototype).collect());
        }
        this.spread_locals(module, &callers);
        for id in postorder(module.functions.ids(), |id| &this.0[id].calls) {
            let copies = module.functions[id].parameters.iter().filter_map(|parameter| parameter.by_value);
            let deepest = this.0[id].calls.iter().map(|&callee| this.0[callee].private_bytes).max().unwrap_or(0);
            let more = deepest.saturating_add(copies.map(|copy| u64::from(copy.size)).sum());
            this.0[id].private_bytes = this.0[id].private_bytes.saturating_add(more);
        }
        this
    }

    /// A function is visited again only when it has gained a bit.
    fn spread_needs(
        &mut self,
        module: &Module,
        callers: &Table<FunctionId, Vec<FunctionId>>,
        mut pending: Vec<FunctionId>,
    ) {
        while let Some(callee) = pending.pop() {
            let inherited = self.of_callers(module, callee);
            for &caller in &callers[callee] {
                if !self.0[caller].needs.contains(inherited) {
                    self.0[caller].needs |= inherited;
                    pending.push(caller);
                }
            }
        }
    }

    fn spread_locals(&mut self, module: &Module, callers: &Table<FunctionId, Vec<FunctionId>>) {
        let mut users: Table<GlobalId, Vec<FunctionId>> = Table::filled(module.globals.len(), Vec::new());
        for id in module.functions.ids() {
            self.0[id].locals.drain(..).for_each(|variable| users[variable].push(id));
        }
        for variable in module.globals.ids() {
            while let Some(id) = users[variable].pop() {
                if self.0[id].locals.last() != Some(&variable) {
                    self.0[id].locals.push(variable);
                    users[variable].extend(&callers[id]);
                }
            }
        }
    }

    pub fn get(&self, id: FunctionId) -> Option<&Summary> {
        self.0.get(id)
    }

    /// What a call of this function asks of the caller.
    pub fn of_callers(&self, module: &Module, callee: FunctionId) -> Needs {
        self.needs(callee).of_callers(module.functions[callee].attributes.calling)
    }

    pub fn needs(&self, id: FunctionId) -> Needs {
        self.get(id).map_or(Needs::empty(), |summary| summary.needs)
    }

    /// The kernels that reach a call through a pointer.
    pub fn pointer_callers(&self, module: &Module) -> impl Iterator<Item = FunctionId> {
        module.kernels().map(|(id, _)| id).filter(|&id| self.needs(id).contains(Needs::CALLS_POINTER))
    }

    /// The queries whose answers a function takes as its last parameters.
    pub fn passed_queries(&self, module: &Module, id: FunctionId) -> Vec<Query> {
        let is_subroutine = module.functions[id].attributes.calling == Calling::Subroutine;
        let is_passed = |index: usize| is_subroutine && self.needs(id).contains(Needs::query(index));
        passable().enumerate().filter_map(|(index, query)| is_passed(index).then_some(query)).collect()
    }

    /// The roots and all that they reach by direct calls, in [`postorder`].
    pub fn reached(&self, roots: impl IntoIterator<Item = FunctionId>) -> Vec<FunctionId> {
        postorder(roots, |id| self.get(id).map_or(&[], |summary| &summary.calls))
    }
}

/// The functions that are called in this way.
pub fn with_calling(module: &Module, calling: Calling) -> impl Iterator<Item = FunctionId> {
    module.functions.ids().filter(move |&id| module.functions[id].attributes.calling == calling)
}

/// The roots and all that they reach, each after those that it calls, except in a cycle.
pub fn postorder<'a>(
    roots: impl IntoIterator<Item = FunctionId>,
    calls: impl Fn(FunctionId) -> &'a [FunctionId],
) -> Vec<FunctionId> {
    let (mut order, mut seen, mut path) = (Vec::new(), FxHashSet::default(), Vec::new());
    for root in roots {
        path.extend(seen.insert(root).then(|| (root, calls(root).iter())));
        while let Some((caller, pending)) = path.last_mut() {
            match pending.next() {
                Some(&callee) => path.extend(seen.insert(callee).then(|| (callee, calls(callee).iter()))),
                None => {
                    order.push(*caller);
                    path.pop();
                }
            }
        }
    }
    order
}
