//! Computes an address from an earlier one with the same base, where the difference is cheap: a constant, else one
//! value, else a short expression.
//!
//! Addresses are compared as [symbolic](crate::analysis::symbolic) sums of bytes, so element sizes may differ, and an
//! index that may wrap is opaque. A hash table finds constant differences, and the last few addresses on the way down
//! the dominator tree are tried for the others.
//!
//! Only an address that its own block accesses serves as a start. Any other may be out of bounds, or come from an
//! index that breaks its `nsw`, with no harm done so far.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use xebec_ir::{Binary, Block, Builder, Dominators, Flags, Function, Op, Rewrite, Table, Type, Value};

use super::dead_code::remove_dead_code;
use crate::analysis::known_bits::is_integer;
use crate::analysis::magnitude::magnitude_bits;
use crate::analysis::symbolic::{Linear, Term};
use crate::lower::origins::{is_flat_pointer, is_forward};
use crate::pass::Pass;
use crate::recent::Recent;

/// How many earlier addresses are tried for a difference that is not constant.
const WINDOW: usize = 8;
/// The most operations in a difference.
const MAX_NODES: usize = 3;
/// The most addresses in a row that each add a variable to the last. Each must wait for the one before.
const MAX_CHAIN: u32 = 4;
/// How many instructions are looked at to see what a rewrite saves.
const MAX_FREED: usize = 12;

pub const PASS: Pass = Pass {
    name: "rebase-addresses",
    summary: "Computes an address from an earlier one, where the difference is cheap",
    run: |unit, optimizer| {
        let gets_surfaces =
            unit.is_compiled && unit.function.kernel.is_some() && !optimizer.settings.options.large_buffers;
        rebase(&mut unit.function, gets_surfaces);
        Ok(())
    },
};

/// The offsets that lead to a pointer.
#[derive(Clone, Copy)]
struct Path {
    /// What the first of them starts from.
    base: Value,
    /// The last whose index is not a constant.
    last_variable: Option<Value>,
}

/// An address that later ones can start from.
struct Anchor {
    pointer: Value,
    block: Block,
    sum: Linear,
    chain: u32,
}

/// `from + stride * difference`.
struct Step {
    from: Value,
    stride: u64,
    difference: Linear,
    chain: u32,
}

struct Search<'a> {
    function: &'a Function,
    dominators: Arc<Dominators>,
    uses: Table<Value, u32>,
    paths: Table<Value, Option<Path>>,
    /// A step that may go backwards would cost a buffer's accesses the addition of its offset.
    keeps_direction: bool,
    anchors: Vec<Anchor>,
    /// The anchor for each base and list of terms.
    families: Recent<(Value, SmallVec<[Term; 4]>), usize>,
    /// Each base's anchors, in order.
    recent: FxHashMap<Value, Vec<usize>>,
}

fn rebase(function: &mut Function, keeps_direction: bool) {
    let is_variable = |&value: &Value| has_variable_index(function, value);
    if function.instructions().filter(is_variable).nth(1).is_none() {
        return;
    }
    let steps = find_steps(function, keeps_direction);
    if steps.is_empty() {
        return;
    }
    let mut step_of: Table<Value, Option<&Step>> = Table::filled(function.values.len(), None);
    steps.iter().for_each(|(pointer, step)| step_of[*pointer] = Some(step));
    function.rewrite_all(|builder, value| {
        let Some(step) = step_of[value] else { return Rewrite::Keep };
        let from = builder.function.resolve(step.from);
        if step.difference.terms.is_empty() && step.difference.constant == 0 {
            return Rewrite::Replace(from);
        }
        let index = build_index(builder, &step.difference);
        // Both ends are in one object only if the whole way from the base was.
        let pointer = builder.function[value].operands[0];
        let is_direct = !matches!(builder.function[pointer].op, Op::Offset(_));
        let values = &mut builder.function.values;
        *values.flags_mut(value) &= if is_direct { Flags::IN_BOUNDS } else { Flags::empty() };
        values.set_op(value, Op::Offset(step.stride));
        values.operands_mut(value).copy_from_slice(&[from, index]);
        Rewrite::Keep
    });
    remove_dead_code(function);
}

fn has_variable_index(function: &Function, value: Value) -> bool {
    matches!(function[value].op, Op::Offset(_)) && function.constant_bits(function[value].operands[1]).is_none()
}

fn find_steps(function: &Function, keeps_direction: bool) -> Vec<(Value, Step)> {
    let mut search = Search {
        function,
        dominators: function.control_flow().0,
        uses: function.use_counts(),
        paths: Table::filled(function.values.len(), None),
        keeps_direction,
        anchors: Vec::new(),
        families: Recent::default(),
        recent: FxHashMap::default(),
    };
    let accessed = |block: Block| function[block].instructions.iter().flat_map(|&value| function[value].address());
    let mut is_accessed = Table::filled(function.values.len(), false);
    function.layout.iter().flat_map(|&block| accessed(block)).for_each(|&pointer| is_accessed[pointer] = true);
    let mut is_sure = Table::filled(function.values.len(), false);
    let mut steps = Vec::new();
    for block in search.dominators.preorder().to_vec() {
        accessed(block).for_each(|&pointer| is_sure[pointer] = true);
        for &pointer in &function[block].instructions {
            let Some(Path { base, last_variable: Some(_) }) = search.extend_path(pointer) else { continue };
            if is_accessed[pointer] {
                steps.extend(search.visit(pointer, base, block, is_sure[pointer]).map(|step| (pointer, step)));
            }
        }
    }
    steps
}

impl Search<'_> {
    fn extend_path(&mut self, pointer: Value) -> Option<Path> {
        let (Op::Offset(_), &[base, _]) = (self.function[pointer].op, &self.function[pointer].operands[..]) else {
            return None;
        };
        let mut path = self.paths[base].unwrap_or(Path { base, last_variable: None });
        if has_variable_index(self.function, pointer) {
            path.last_variable = Some(pointer);
        }
        self.paths[pointer] = Some(path);
        Some(path)
    }

    /// Finds a better way to an address, and keeps it as an anchor if it `is_sure` to be accessed.
    fn visit(&mut self, pointer: Value, base: Value, block: Block, is_sure: bool) -> Option<Step> {
        let sum = Linear::new(self.function, pointer, u64::BITS);
        let family = (base, sum.terms.clone());
        let dominates = |anchor: usize| self.dominators.dominates(self.anchors[anchor].block, block);
        if let Some(anchor) = self.families.get(&family).filter(|&anchor| dominates(anchor)) {
            let anchor = &self.anchors[anchor];
            let last_variable = |pointer: Value| self.paths[pointer].and_then(|path| path.last_variable);
            let is_shared_already = last_variable(pointer) == last_variable(anchor.pointer);
            let difference = Linear { terms: SmallVec::new(), constant: sum.distance_from(&anchor.sum)? };
            return if is_shared_already { None } else { self.step(pointer, anchor, difference) };
        }
        // In preorder, a block that does not dominate this one dominates no later one.
        let recent = self.recent.entry(base).or_default();
        while recent.pop_if(|anchor| !dominates(*anchor)).is_some() {}
        let step = self.variable_step(pointer, &sum, &self.recent[&base]);
        if is_sure {
            self.families.insert(family, self.anchors.len());
            self.recent.entry(base).or_default().push(self.anchors.len());
            self.anchors.push(Anchor { pointer, block, sum, chain: step.as_ref().map_or(0, |step| step.chain) });
        }
        step
    }

    /// The cheapest difference that leaves out some of the sum's terms, and takes no more operations than it saves.
    fn variable_step(&self, pointer: Value, sum: &Linear, recent: &[usize]) -> Option<Step> {
        // One term is the base, and one must go.
        if sum.terms.len() < 3 {
            return None;
        }
        let anchors = recent.iter().rev().take(WINDOW).map(|&anchor| &self.anchors[anchor]);
        let steps = anchors.filter(|anchor| anchor.chain < MAX_CHAIN).filter_map(|anchor| {
            let difference = sum.minus(&anchor.sum, u64::BITS);
            let is_simpler = difference.terms.len() + 1 < sum.terms.len()
                && difference.terms.iter().all(|term| is_integer(self.function.ty(term.value)));
            let step = is_simpler.then(|| self.step(pointer, anchor, difference))??;
            let is_new_product = !step.stride.is_power_of_two() && self.function[pointer].op != Op::Offset(step.stride);
            let nodes = nodes(&step.difference) + usize::from(is_new_product);
            (nodes <= MAX_NODES && nodes < self.freed(pointer, &step.difference)).then_some((nodes, step))
        });
        steps.min_by_key(|entry| entry.0).map(|entry| entry.1)
    }

    /// Takes the stride out of a difference in bytes.
    fn step(&self, pointer: Value, anchor: &Anchor, mut difference: Linear) -> Option<Step> {
        let function = self.function;
        let Op::Offset(own) = function[pointer].op else { return None };
        if self.keeps_direction
            && is_flat_pointer(function.ty(pointer))
            && self.goes_forward(pointer)
            && !is_plainly_forward(function, &difference)
        {
            return None;
        }
        let lone = difference.terms.first().filter(|_| difference.terms.len() == 1).map(|term| term.scale);
        let divides = |&stride: &u64| stride as i64 > 0 && difference.is_multiple_of(stride, u64::BITS);
        let stride = lone.into_iter().chain([own]).find(divides).unwrap_or(1);
        let divide = |bytes: &mut u64| *bytes = (*bytes as i64 / stride as i64) as u64;
        difference.terms.iter_mut().for_each(|term| divide(&mut term.scale));
        divide(&mut difference.constant);
        Some(Step { from: anchor.pointer, stride, difference, chain: anchor.chain + 1 })
    }

    /// Whether none of the last offsets on the way to a pointer can go backwards.
    fn goes_forward(&self, pointer: Value) -> bool {
        let way = std::iter::successors(Some(pointer), |&offset| self.function[offset].operands.first().copied());
        let mut offsets = way.take_while(|&value| self.paths[value].is_some()).take(MAX_FREED);
        offsets.all(|offset| is_forward(self.function, offset))
    }

    /// How many operations only this pointer needs, and the difference does not.
    fn freed(&self, pointer: Value, difference: &Linear) -> usize {
        let mut pending: SmallVec<[Value; MAX_FREED]> = SmallVec::from_slice(&self.function[pointer].operands);
        let mut count = 0;
        for _ in 0..MAX_FREED {
            let Some(value) = pending.pop() else { break };
            let instruction = &self.function[value];
            let goes = self.uses[value] == 1 && difference.terms.iter().all(|term| term.value != value);
            if goes && matches!(instruction.op, Op::Binary(_) | Op::Offset(_) | Op::Cast(_)) {
                count +=
                    usize::from(matches!(instruction.op, Op::Binary(_)) || has_variable_index(self.function, value));
                pending.extend_from_slice(&instruction.operands);
            }
        }
        count
    }
}

/// Whether `promote-buffers` will see that the difference is not negative.
fn is_plainly_forward(function: &Function, difference: &Linear) -> bool {
    let is_small = |number: u64| number < 1 << 15;
    let is_positive = |term: &Term| {
        let (bits, width) = (magnitude_bits(function, term.value), function.ty(term.value).bits());
        is_small(term.scale) && bits <= 32 && (bits < width || !term.signed)
    };
    difference.constant >> 32 == 0 && difference.terms.iter().all(is_positive)
}

/// The operations that [`build_index`] makes, apart from extensions.
fn nodes(difference: &Linear) -> usize {
    let scales = || difference.terms.iter().map(|term| term.scale as i64);
    let starts_with_constant = difference.constant != 0 || scales().all(|scale| scale < 0);
    let products = scales().filter(|scale| scale.unsigned_abs() != 1).count();
    (difference.terms.len() + usize::from(starts_with_constant)).saturating_sub(1) + products
}

fn build_index(builder: &mut Builder, difference: &Linear) -> Value {
    let mut terms = difference.terms.clone();
    terms.sort_by_key(|term| (term.scale as i64) < 0);
    let (mut sum, mut constant) = (None, difference.constant);
    for term in terms {
        let mut product = builder.resize(term.value, Type::I64, term.signed);
        let factor = (term.scale as i64).unsigned_abs();
        if factor != 1 {
            product = builder.binary_constant(Binary::Mul, product, factor);
        }
        sum = Some(match sum {
            Some(sum) => builder.binary(if factor == term.scale { Binary::Add } else { Binary::Sub }, sum, product),
            None if factor == term.scale => product,
            None => {
                let start = builder.constant(Type::I64, std::mem::take(&mut constant));
                builder.sub(start, product)
            }
        });
    }
    match sum {
        Some(sum) if constant == 0 => sum,
        Some(sum) => builder.binary_constant(Binary::Add, sum, constant),
        None => builder.constant(Type::I64, constant),
    }
}
