//! Replaces calls with copies of their callees, simplified for each call's arguments as they are made.
//!
//! Small callees are inlined bottom-up, so that the work on them is done once. Large ones wait for the function that
//! stays: copying them into every wrapper on the way would multiply the work, and gain nothing unless an argument is
//! constant. Which of them are inlined then follows IGC's `SubroutineInliner`, by *expanded sizes*: how many
//! instructions a function would have with everything inlined that may be.

use std::cell::Cell;

use xebec_ir::{Calling, Contents, Function, FunctionId, Inlining, Module, Table, Value};

use super::copy::{Plan, Site, rebuild};
use crate::analysis::bulk::total_bulk;
use crate::analysis::calls::{CallGraph, calls};
use crate::limits::{GROWTH_FACTOR, case_count};
use crate::pass::Pass;
use crate::{CallPolicy, Optimizer};

/// A callee of one block with so many instructions, its return included, is always inlined.
const MAX_TRIVIAL_SIZE: usize = 5;
/// A caller of this expanded size inlines all its calls: IGC's `SubroutineInlinerThreshold`.
const MAX_SMALL_CALLER_SIZE: usize = 3_000;
/// So does a kernel of this expanded size: IGC's `SubroutineThreshold`.
const MAX_WHOLE_SIZE: usize = 110_000;
/// A switch counts as one instruction, and as one more for each case beyond so many.
const FREE_CASES: usize = 256;
/// The largest callee that is inlined early.
const MAX_EARLY_SIZE: usize = 256;
/// The same, if an argument is constant.
const MAX_EARLY_SIZE_WITH_CONSTANT: usize = 16_384;
/// A function with this many values inlines nothing more until it is itself inlined.
const MAX_EARLY_GROWTH: usize = 65_536;
/// A callee with a longer chain of calls below it is not inlined early: each link would copy all that follow.
const MAX_EARLY_HEIGHT: usize = 32;
/// Nor is one of a greater expanded size, which is the top of a tree that will not be inlined whole.
const MAX_EARLY_EXPANDED_SIZE: usize = 4_000_000;

pub const EARLY: Pass = Pass {
    name: "inline-early",
    summary: "Inlines the calls of small functions, and those with a constant argument",
    run: |unit, Optimizer { module, inliner, room, .. }| {
        let function = &mut unit.function;
        if !function.may_have(Contents::CALL) {
            return Ok(());
        }
        let (most, added_bulk) = (function.values.len() + room.of(function), Cell::new(0));
        let with_bulk_of = |id| added_bulk.get() + inliner.callee(id).map_or(0, |callee| callee.own_bulk);
        let is_early = |caller: &Function, id, arguments: &[Value]| {
            inliner.is_early(module, caller, id, arguments)
                && caller.values.len() + module.functions[id].values.len() + with_bulk_of(id) <= most
        };
        if calls(function).any(|(call, id)| is_early(function, id, &function[call].operands)) {
            let rule = |site: &Site| {
                let take_room = || added_bulk.set(with_bulk_of(site.callee));
                is_early(site.built, site.callee, site.arguments).then(take_room).is_some()
            };
            rebuild(function, module, &Plan { inlines: Some(&rule), ..Plan::default() });
        }
        Ok(())
    },
};

pub const PASS: Pass = Pass {
    name: "inline",
    summary: "Inlines calls as the attributes and the sizes say, and removes dead functions",
    run: |unit, optimizer| {
        optimizer.inliner.inline(&mut unit.function, &optimizer.module);
        Ok(())
    },
};

/// What is known of each function as a callee.
#[derive(Debug, Default)]
pub struct Inliner {
    /// `None` for a function that is never inlined.
    callees: Table<FunctionId, Option<Callee>>,
    /// Whether every call that may be inlined is, whatever the sizes.
    ignores_sizes: bool,
    /// How often the two thresholds are halved, so that the program as a whole does not outgrow its room.
    halvings: u32,
    /// Whether more room would have had more inlined.
    pub is_cramped: bool,
}

#[derive(Clone, Copy, Debug, Default)]
struct Callee {
    /// How many calls it has.
    calls: usize,
    /// The longest chain of calls that may be inlined into it.
    height: usize,
    own_bulk: usize,
    expanded: Size,
    /// Its size with the calls inlined that a large kernel would inline too.
    least: Size,
    /// Whether it is inlined into callers of any size.
    is_always_inlined: bool,
}

#[derive(Clone, Copy, Debug, Default)]
struct Size {
    instructions: usize,
    /// Their [bulk](crate::analysis::bulk), which takes room but passes no threshold.
    bulk: usize,
}

impl Size {
    fn plus(self, other: Self) -> Self {
        let instructions = self.instructions.saturating_add(other.instructions);
        Self { instructions, bulk: self.bulk.saturating_add(other.bulk) }
    }

    fn room(self) -> usize {
        self.instructions.saturating_add(self.bulk)
    }
}

impl Inliner {
    /// Finds what may be inlined, and measures it. With no policy, nothing may. What the source or the policy asks
    /// for may add `room` instructions to the program, and what the sizes allow may add as many again.
    pub fn new(module: &Module, graph: &CallGraph, policy: Option<CallPolicy>, room: usize) -> Self {
        let callee = |(id, function)| (!graph.in_cycle[id] && may_inline(function, policy?)).then(Callee::default);
        let mut inliner = Self {
            callees: module.functions.iter().map(callee).collect(),
            ignores_sizes: policy != Some(CallPolicy::Automatic),
            halvings: 0,
            is_cramped: false,
        };
        for &id in graph.callees.values().flatten() {
            inliner.callees[id].iter_mut().for_each(|callee| callee.calls += 1);
        }
        let mut room_left = room;
        for &id in &graph.order {
            let below = graph.callees[id].iter().filter_map(|&callee| inliner.callees[callee]);
            let height = below.map(|callee| callee.height + 1).max().unwrap_or(0);
            inliner.callees[id].iter_mut().for_each(|callee| callee.height = height);
            inliner.measure(module, id);
            match room_left.checked_sub(inliner.forced_growth(module, id)) {
                Some(left) => room_left = left,
                None => (inliner.callees[id], inliner.is_cramped) = (None, true),
            }
        }
        while !inliner.ignores_sizes && inliner.chosen_growth(module, graph) > room {
            (inliner.halvings, inliner.is_cramped) = (inliner.halvings + 1, true);
        }
        inliner
    }

    /// What the further copies of a callee add, if the source or the policy asks for them. A small one is free, and
    /// one that is larger than a kernel should be has no room at all.
    fn forced_growth(&self, module: &Module, id: FunctionId) -> usize {
        let Some(callee) = self.callee(id) else { return 0 };
        let size = if self.ignores_sizes { callee.expanded } else { callee.least };
        let is_forced = self.ignores_sizes || module.functions[id].inlining == Inlining::Always;
        match size.instructions {
            _ if !is_forced || callee.calls <= 1 || size.room() <= GROWTH_FACTOR => 0,
            ..=MAX_WHOLE_SIZE => size.room() * (callee.calls - 1),
            _ => usize::MAX,
        }
    }

    /// About what the thresholds add: all that is inlined into the outermost functions that are within theirs.
    fn chosen_growth(&self, module: &Module, graph: &CallGraph) -> usize {
        let (mut growth, mut has_large_caller) = (0, Table::filled(module.functions.len(), false));
        for &id in graph.order.iter().rev().filter(|&&id| !graph.callees[id].is_empty()) {
            let (function, callees) = (&module.functions[id], &graph.callees[id]);
            let inlined = callees.iter().filter_map(|&callee| self.callee(callee));
            let added = inlined.map(|callee| callee.expanded).fold(Size::default(), Size::plus);
            if added.instructions.saturating_add(own_size(function)) > self.threshold(function) {
                callees.iter().for_each(|&callee| has_large_caller[callee] = true);
            } else if has_large_caller[id] || self.callee(id).is_none_or(|callee| callee.calls == 0) {
                growth += added.room();
            }
        }
        growth
    }

    /// Measures a function as it is now. Its callees have been measured.
    pub fn measure(&mut self, module: &Module, id: FunctionId) {
        let (Some(callee), function) = (self.callees[id], &module.functions[id]) else { return };
        let own = Size { instructions: own_size(function), bulk: total_bulk(function) };
        let inlined = || calls(function).filter_map(|(_, id)| self.callee(id));
        let expanded = inlined().map(|inner| inner.expanded).fold(own, Size::plus);
        let least = match expanded.instructions {
            ..=MAX_SMALL_CALLER_SIZE => expanded,
            _ => inlined().filter(|inner| inner.is_always_inlined).map(|inner| inner.least).fold(own, Size::plus),
        };
        let is_always_inlined = function.inlining == Inlining::Always
            || callee.calls == 1
            || function.layout.len() == 1 && least.instructions <= MAX_TRIVIAL_SIZE;
        self.callees[id] = Some(Callee { own_bulk: own.bulk, expanded, least, is_always_inlined, ..callee });
    }

    /// Ends the choosing: the functions that stay are inlined no more.
    pub fn settle(&mut self, module: &Module) {
        for id in self.callees.ids() {
            self.callees[id].take_if(|_| module.functions[id].attributes.calling != Calling::Unspecified);
        }
    }

    /// From now on inlines every call that may be.
    pub fn ignore_sizes(&mut self) {
        self.ignores_sizes = true;
    }

    /// Whether a function may be inlined.
    pub fn may_inline(&self, id: FunctionId) -> bool {
        self.callee(id).is_some()
    }

    /// Whether a function that stays is small enough to inline all that may be.
    pub fn inlines_all(&self, function: &Function) -> bool {
        self.ignores_sizes || self.expanded_size(function) <= self.threshold(function) || !self.has_choice(function)
    }

    /// The greatest expanded size at which it does. One that stays because its source says so counts as a kernel.
    fn threshold(&self, function: &Function) -> usize {
        let counts_as_kernel = function.kernel.is_some()
            || function.inlining == Inlining::Never
            || matches!(function.attributes.calling, Calling::Stack | Calling::Indirect);
        (if counts_as_kernel { MAX_WHOLE_SIZE } else { MAX_SMALL_CALLER_SIZE }) >> self.halvings
    }

    /// Whether a function has a call that may be inlined.
    fn has_choice(&self, function: &Function) -> bool {
        calls(function).any(|(_, id)| self.may_inline(id))
    }

    /// A function's size with all inlined that may be.
    pub fn expanded_size(&self, function: &Function) -> usize {
        let inlined = calls(function).filter_map(|(_, id)| self.callee(id));
        inlined.map(|callee| callee.expanded.instructions).fold(own_size(function), usize::saturating_add)
    }

    fn callee(&self, id: FunctionId) -> Option<&Callee> {
        self.callees.get(id)?.as_ref()
    }

    fn is_early(&self, module: &Module, caller: &Function, id: FunctionId, arguments: &[Value]) -> bool {
        let has_constant = arguments.iter().any(|&argument| caller.constant_bits(argument).is_some());
        let limit = if has_constant { MAX_EARLY_SIZE_WITH_CONSTANT } else { MAX_EARLY_SIZE };
        self.callee(id).is_some_and(|callee| {
            callee.height < MAX_EARLY_HEIGHT && callee.expanded.instructions <= MAX_EARLY_EXPANDED_SIZE
        }) && module.functions[id].values.len() <= limit
            && caller.values.len() < MAX_EARLY_GROWTH
    }

    fn inline(&self, function: &mut Function, module: &Module) {
        if !self.has_choice(function) {
            return;
        }
        let (inlines_all, small) = (self.inlines_all(function), MAX_SMALL_CALLER_SIZE >> self.halvings);
        let is_small = |id| self.callee(id).is_some_and(|caller| caller.expanded.instructions <= small);
        let rule = |site: &Site| {
            self.callee(site.callee)
                .is_some_and(|callee| inlines_all || callee.is_always_inlined || site.within.is_some_and(is_small))
        };
        rebuild(function, module, &Plan { inlines: Some(&rule), ..Plan::default() });
    }
}

/// A function's instructions and terminators.
fn own_size(function: &Function) -> usize {
    let blocks = function.layout.iter().map(|&block| &function[block]);
    blocks.map(|block| block.instructions.len() + 1 + case_count(&block.terminator).saturating_sub(FREE_CASES)).sum()
}

/// Whether a function's attributes let it be inlined.
fn may_inline(function: &Function, policy: CallPolicy) -> bool {
    let is_allowed = match policy {
        CallPolicy::Automatic => function.inlining != Inlining::Never,
        CallPolicy::Inline => true,
        CallPolicy::Subroutine | CallPolicy::Stack => function.inlining == Inlining::Always,
    };
    is_allowed
        && !function.layout.is_empty()
        && function.attributes.convention.is_none()
        && matches!(function.attributes.calling, Calling::Unspecified | Calling::Indirect)
}
