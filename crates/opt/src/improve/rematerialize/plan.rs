//! Chooses the values to recompute, and how.
//!
//! A value's *recipe* is the instructions to copy. It ends at *origins*, which must then live as long as the value did.
//! An origin costs nothing if it is a constant or an input, or lives that long anyway; the rest together must be smaller
//! than the value. Values are taken cheapest first, for as long as they cross a point that is over the budget.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use xebec_ir::{Aggregates, Binary, Block, Cast, Function, Loops, Op, Table, Unary, Value};

use crate::analysis::frequency::frequency;
use crate::analysis::pressure::{Pressure, size};
use crate::analysis::register_file::Dwords;
use crate::analysis::remat_chains::{fed_operands, is_copy};
use crate::analysis::uniformity::Uniformity;

/// The most instructions in a recipe.
pub const MAX_STEPS: usize = 12;
/// The most that are not casts, for each dword of the value: about what a reload from scratch memory is worth.
const MAX_WORK_PER_DWORD: usize = 4;
/// An origin from which this many addresses or conditions are computed is kept, at half its price.
const MIN_SHARERS: u32 = 3;
/// The most points over the budget that are tracked. Each stands for a stretch, of which it is the worst.
const MAX_HOT_POINTS: usize = 256;

/// The instructions to copy, each after its operands. The last gives the value.
type Recipe = SmallVec<[Value; 4]>;
pub type Recipes = FxHashMap<Value, Recipe>;

pub struct Facts<'a> {
    pub function: &'a Function,
    pub aggregates: &'a Aggregates,
    pub loops: &'a Loops,
    pub uniformity: &'a Uniformity,
    pub pressure: &'a Pressure,
    pub simd: u8,
}

#[derive(Clone, Copy, Default)]
struct Usage {
    /// Whether it goes into an address or a condition.
    feeds: bool,
    /// How many cheap instructions carry it there.
    sharers: u32,
    /// How often its users run, together.
    frequency: u64,
    /// The last point that needs it, with the recipes chosen so far.
    last: u32,
    /// Whether a chosen recipe reads it.
    is_origin: bool,
}

#[derive(Default)]
struct Draft {
    steps: Recipe,
    origins: SmallVec<[Value; 4]>,
}

struct Planner<'a> {
    facts: &'a Facts<'a>,
    usage: Table<Value, Usage>,
    /// Points in order, each with the slots by which it is over the budget.
    hot: Vec<(u32, i64)>,
    recipes: Recipes,
}

/// The recipes that bring the varyings nearest to `budget`. There are none if over `tolerance` slots remain above it.
#[inline(never)]
pub fn choose(facts: &Facts, blocks: &[Block], budget: u32, tolerance: u32) -> Option<Recipes> {
    let Facts { function, pressure, .. } = *facts;
    // With no room for any varying, the uniforms are too many as well, and every point stays over the budget.
    let is_hopeless = budget == 0;
    let excess =
        |live: &Dwords| if is_hopeless { i64::from(i32::MAX) } else { i64::from(live.varying) - i64::from(budget) };
    let mut hot: Vec<(u32, i64)> = (0..).zip(pressure.at.iter().map(excess)).filter(|point| point.1 > 0).collect();
    let stretch = hot.len().div_ceil(MAX_HOT_POINTS).max(1);
    hot = hot.chunks(stretch).filter_map(|points| points.iter().copied().max_by_key(|point| point.1)).collect();
    let mut planner = Planner { facts, usage: survey(facts, blocks), hot, recipes: Recipes::default() };

    let mut candidates = Vec::new();
    let mut costs: FxHashMap<Value, u64> = FxHashMap::default();
    for &block in blocks {
        for &value in &function[block].instructions {
            if planner.usage[value].feeds
                && (is_hopeless || !facts.uniformity.is_uniform(value))
                && planner.crosses_hot_point(value)
                && let Some(draft) = planner.draft(value)
            {
                let copies = work(function, &draft.steps).max(1) as u64 * planner.usage[value].frequency;
                // An origin of a chosen recipe stays, so a value waits for its origins' turn. Shared ones come last.
                let earlier = draft.origins.iter().filter_map(|origin| costs.get(origin).copied());
                let cost = earlier.fold(copies.saturating_sub(frequency(facts.loops, block)), u64::max);
                let is_shared = planner.usage[value].sharers >= MIN_SHARERS;
                costs.extend((!is_shared).then_some((value, cost)));
                candidates.push(((is_shared, cost), value));
            }
        }
    }
    candidates.sort_by_key(|candidate| candidate.0);
    for (_, value) in candidates {
        if !planner.usage[value].is_origin
            && planner.crosses_hot_point(value)
            && let Some(draft) = planner.draft(value)
        {
            planner.accept(value, draft);
        }
    }
    let falls_short = planner.hot.iter().any(|point| point.1 > i64::from(tolerance));
    (!falls_short && !planner.recipes.is_empty()).then_some(planner.recipes)
}

fn is_cheap(op: Op) -> bool {
    use Binary::*;
    use Cast::*;
    matches!(
        op,
        Op::Binary(Add | Sub | Mul | And | Or | Xor | Shl | LShr | AShr | SMin | SMax | UMin | UMax)
            | Op::Cast(Truncate | ZeroExtend | SignExtend | PointerToInt | IntToPointer | Bits | AddressSpace)
            | Op::Unary(Unary::Abs | Unary::FAbs | Unary::FNeg)
            | Op::Offset(_)
            | Op::IntCompare(_)
            | Op::FloatCompare(_)
    )
}

/// Whether a value is there without any instruction having run.
fn is_input(op: Op) -> bool {
    !op.is_placed() || matches!(op, Op::Alloca { .. } | Op::Argument { .. } | Op::BufferOffset(_) | Op::Property(..))
}

fn work(function: &Function, steps: &[Value]) -> usize {
    steps.iter().filter(|&&step| !matches!(function[step].op, Op::Cast(_))).count()
}

fn survey(facts: &Facts, blocks: &[Block]) -> Table<Value, Usage> {
    let Facts { function, loops, pressure, .. } = *facts;
    let mut usage: Table<Value, Usage> =
        pressure.lives.values().map(|life| Usage { last: life.last, ..Usage::default() }).collect();
    for &block in blocks.iter().rev() {
        let here = frequency(loops, block);
        function[block].terminator.operand().into_iter().for_each(|operand| usage[operand].frequency += here);
        for &value in function[block].instructions.iter().rev() {
            let instruction = &function[value];
            usage[value].feeds |= matches!(instruction.op, Op::IntCompare(_) | Op::FloatCompare(_));
            let carries = usage[value].feeds && is_cheap(instruction.op);
            let is_call = matches!(instruction.op, Op::Call(_));
            for (index, &operand) in instruction.operands.iter().enumerate() {
                let usage = &mut usage[operand];
                let is_phi = instruction.op.is_phi();
                usage.frequency += if is_phi { frequency(loops, function[block].predecessors[index]) } else { here };
                usage.feeds |= carries || is_call && function.ty(operand).address_space().is_some();
                usage.sharers += u32::from(carries);
            }
            fed_operands(instruction).iter().for_each(|&operand| usage[operand].feeds = true);
        }
    }
    usage
}

impl Planner<'_> {
    fn size(&self, value: Value) -> Dwords {
        size(self.facts.function, self.facts.aggregates, self.facts.uniformity, value)
    }

    /// The tracked points after `start` and before `end`.
    fn hot_between(&mut self, start: u32, end: u32) -> &mut [(u32, i64)] {
        let first = self.hot.partition_point(|point| point.0 <= start);
        let count = self.hot[first..].partition_point(|point| point.0 < end);
        &mut self.hot[first..first + count]
    }

    /// The point after which recomputing a value frees its register. A phi has one on the way into its block already.
    fn birth(&self, value: Value) -> u32 {
        self.facts.pressure.lives[value].start.saturating_sub(u32::from(self.facts.function[value].op.is_phi()))
    }

    fn crosses_hot_point(&mut self, value: Value) -> bool {
        let (start, end) = (self.birth(value), self.usage[value].last);
        start + 1 < end && self.hot_between(start, end).iter().any(|point| point.1 > 0)
    }

    /// A recipe that is worth its origins.
    fn draft(&self, value: Value) -> Option<Draft> {
        let Facts { function, loops, pressure, simd, .. } = *self.facts;
        let instruction = &function[value];
        let from = |root: Value| {
            let mut draft = Draft::default();
            self.add_step(&mut draft, root, value, MAX_STEPS).map(|()| draft)
        };
        let draft = match instruction.op {
            // A phi that gets the same computation along every edge is that computation.
            Op::Phi => {
                let draft = from(*instruction.operands.first()?)?;
                let is_same = |&other: &Value| from(other).is_some_and(|other| are_alike(function, &draft, &other));
                instruction.operands[1..].iter().all(is_same).then_some(draft)?
            }
            _ if is_copy(instruction) => return None,
            _ => from(value)?,
        };

        let (size, last) = (self.size(value), self.usage[value].last);
        let mut price = 0;
        for &origin in draft.origins.iter().filter(|&&origin| !is_input(function[origin].op)) {
            // A uniform that is read outside its loop may have to become varying.
            let home = pressure.homes[origin].and_then(|home| loops.innermost(home));
            if self.size(origin).uniform > 0 && home.is_some_and(|id| pressure.loop_ends[id] + 1 < last) {
                return None;
            }
            if self.usage[origin].last < last {
                price += self.size(origin).bytes(simd) / if self.usage[origin].sharers < MIN_SHARERS { 1 } else { 2 };
            }
        }
        let most_work = MAX_WORK_PER_DWORD * (size.varying + size.uniform) as usize;
        (price < size.bytes(simd) && work(function, &draft.steps) <= most_work).then_some(draft)
    }

    /// Adds an instruction to the recipe for `value`, after those of its operands that are better copied than kept.
    fn add_step(&self, draft: &mut Draft, step: Value, value: Value, depth: usize) -> Option<()> {
        let Facts { function, uniformity, .. } = *self.facts;
        if depth == 0 || !is_cheap(function[step].op) {
            return None;
        }
        for &operand in &function[step].operands {
            if draft.steps.contains(&operand) || draft.origins.contains(&operand) {
                continue;
            }
            let usage = &self.usage[operand];
            let is_kept = !self.recipes.contains_key(&operand)
                && (!is_cheap(function[operand].op)
                    || usage.last >= self.usage[value].last
                    || usage.sharers >= MIN_SHARERS
                    || uniformity.is_uniform(operand) && !uniformity.is_uniform(value));
            if is_kept {
                draft.origins.push(operand);
            } else {
                self.add_step(draft, operand, value, depth - 1)?;
            }
        }
        draft.steps.push(step);
        (draft.steps.len() <= MAX_STEPS).then_some(())
    }

    fn accept(&mut self, value: Value, draft: Draft) {
        let (start, last, freed) = (self.birth(value), self.usage[value].last, self.size(value).varying);
        self.hot_between(start, last).iter_mut().for_each(|point| point.1 -= i64::from(freed));
        for origin in draft.origins {
            let (old, taken) = (self.usage[origin].last, self.size(origin).varying);
            if old < last {
                self.hot_between(old.saturating_sub(1), last).iter_mut().for_each(|point| point.1 += i64::from(taken));
                self.usage[origin].last = last;
            }
            self.usage[origin].is_origin = true;
        }
        self.recipes.insert(value, draft.steps);
    }
}

/// Whether two recipes compute the same from the same origins, with the same promises.
fn are_alike(function: &Function, first: &Draft, second: &Draft) -> bool {
    let role = |draft: &Draft, value: Value| draft.steps.iter().position(|&step| step == value).ok_or(value);
    first.steps.len() == second.steps.len()
        && first.steps.iter().zip(&second.steps).all(|(&x, &y)| {
            let (x, y) = (&function[x], &function[y]);
            (x.op, x.ty, x.flags) == (y.op, y.ty, y.flags)
                && x.operands.iter().zip(&y.operands).all(|(&x, &y)| role(first, x) == role(second, y))
        })
}
