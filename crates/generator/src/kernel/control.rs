//! Statements, and control flow that always ends.

use fastrand::Rng;
use xebec_ir::{Access, Binary, Block, Flags, IntPredicate, Op, Terminator, Type, Unrolling, Value};

use super::{Generator, Scope, Variable};
use crate::choices::{Choose, Cut};

/// How deeply statements nest.
const MAX_DEPTH: u32 = 3;
/// No loop counts this far.
pub(super) const MAX_TRIPS: u64 = 12;

/// Somewhere that a `break`, a `continue` or a `return` can go.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    target: Block,
    /// Whether a barrier may lie on the way, so that all work-items or none must go.
    together: bool,
}

#[derive(Clone, Copy)]
enum Simple {
    Assign,
    Observe,
    Leave,
    Store,
    Neighbours,
    Stencil,
    Walk,
    Stream,
    Halves,
    Collective,
    Return,
    Guarded,
    Copy,
    Point,
    ThroughChoice,
    Struct,
    OwnAtomic,
    Count,
    Exchange,
    Pattern,
    Call,
    OverAligned,
}

#[derive(Clone, Copy)]
enum Compound {
    If,
    IfTwice,
    Switch,
    Loop,
    Gotos,
    Pressure,
    Recomputed,
    VariableArray,
}

impl Generator<'_> {
    pub(super) fn exit(&self, target: Block, scope: Scope) -> Exit {
        Exit { target, together: scope.convergent && self.features.barriers > 0 }
    }

    /// Ends the current block with a jump to the next.
    pub(super) fn continue_in(&mut self, block: Block) {
        self.build().jump(block);
        self.unit.block = block;
    }

    pub(super) fn blocks<const N: usize>(&mut self) -> [Block; N] {
        std::array::from_fn(|_| self.unit.function.add_block())
    }

    pub(super) fn statements(&mut self, rng: &mut Rng, scope: Scope) {
        for _ in 0..rng.u32(1..=4 - scope.depth.min(2)) {
            self.statement(rng, scope);
        }
    }

    pub(super) fn statement(&mut self, parent: &mut Rng, scope: Scope) {
        let features = &self.features;
        let nests = u32::from(scope.depth < MAX_DEPTH);
        let kind = parent.fork().weighted(&[
            (10 + 3 * scope.depth, None),
            (nests * features.branches * 2, Some(Compound::If)),
            (nests * features.branches / 2, Some(Compound::IfTwice)),
            (nests * features.branches / 2, Some(Compound::Switch)),
            (nests * features.loops * 2, Some(Compound::Loop)),
            (u32::from(scope.depth < 2) * features.gotos, Some(Compound::Gotos)),
            (
                u32::from(scope.depth < 2 || nests == 1 && !self.is_kernel()) * features.pressure,
                Some(Compound::Pressure),
            ),
            (u32::from(scope.depth < 2) * features.pressure, Some(Compound::Recomputed)),
            (nests * features.variable_arrays * 2, Some(Compound::VariableArray)),
        ]);
        let (mut rng, cut) =
            self.node(parent, if kind.is_some() { &[Cut::Drop, Cut::Unwrap(0)] } else { &[Cut::Drop] });
        let (uniform, mut body) = (rng.bool(), rng.fork());
        let inner = Scope { convergent: scope.convergent && uniform && !rng.one_in(4), depth: scope.depth + 1 };
        let (rng, body) = (&mut rng, &mut body);
        match (cut, kind) {
            (Some(Cut::Unwrap(_)), _) => self.statements(body, inner),
            (Some(_), _) => {}
            (None, None) => self.simple(rng, scope),
            (None, Some(Compound::If)) => self.conditional(rng, body, uniform, inner),
            (None, Some(Compound::IfTwice)) => self.same_condition_twice(rng, body, uniform, inner),
            (None, Some(Compound::Switch)) => self.switch(rng, body, uniform, inner),
            (None, Some(Compound::Loop)) => self.counted_loop(rng, body, uniform, inner),
            (None, Some(Compound::Gotos)) => self.gotos(rng, body, uniform, inner),
            (None, Some(Compound::Pressure)) => self.pressure(rng, body, inner),
            (None, Some(Compound::Recomputed)) => self.recomputed(rng, body, inner),
            (None, Some(Compound::VariableArray)) => self.variable_array(rng, body, uniform, inner),
        }
    }

    fn simple(&mut self, rng: &mut Rng, scope: Scope) {
        let (features, in_kernel) = (&self.features, u32::from(self.is_kernel()));
        match rng.weighted(&[
            (10, Simple::Assign),
            (3, Simple::Observe),
            (scope.depth.min(2) * features.branches, Simple::Leave),
            (3 * features.memory, Simple::Store),
            (2 * features.memory, Simple::Neighbours),
            (features.memory, Simple::Stencil),
            (features.memory.min(features.loops), Simple::Walk),
            (features.memory.min(features.loops), Simple::Stream),
            (features.memory.min(features.library), Simple::Halves),
            (u32::from(scope.convergent) * 6 * features.collectives, Simple::Collective),
            (u32::from(self.may_return()) * features.branches, Simple::Return),
            (features.branches, Simple::Guarded),
            (features.memory / 2, Simple::Copy),
            (features.memory, Simple::Point),
            (2 * features.generic_pointers, Simple::ThroughChoice),
            (2 * features.structs, Simple::Struct),
            (features.atomics, Simple::OwnAtomic),
            (in_kernel * features.atomics, Simple::Count),
            (u32::from(scope.convergent) * 3 * features.barriers, Simple::Exchange),
            (u32::from(scope.convergent) * 2 * features.barriers, Simple::Pattern),
            ((1 + 2 * in_kernel) * self.calls(), Simple::Call),
            (2 * features.over_aligned, Simple::OverAligned),
        ]) {
            Simple::Assign => {
                let (ty, uniform) = (self.any_type(rng), rng.one_in(3));
                let variable = Variable { ty, uniform: uniform && scope.convergent, index: rng.u32(..3) };
                let value = self.expression(rng, ty, uniform);
                self.write(variable, value);
            }
            Simple::Observe => {
                let (ty, uniform) = (self.any_type(rng), rng.one_in(3));
                let value = self.expression(rng, ty, uniform);
                self.observe(value);
            }
            Simple::Leave => self.leave(rng, scope),
            Simple::Store => self.store(rng),
            Simple::Neighbours => self.neighbours(rng),
            Simple::Stencil => self.stencil(rng),
            Simple::Walk => self.walk(rng),
            Simple::Stream => self.stream(rng),
            Simple::Halves => self.move_halves(rng),
            Simple::Collective => self.collective(rng),
            Simple::Return => self.return_early(rng),
            Simple::Guarded => self.guarded(rng),
            Simple::Copy => self.copy(rng),
            Simple::Point => self.point(rng),
            Simple::ThroughChoice => self.access_through_choice(rng),
            Simple::Struct => self.change_struct(rng),
            Simple::OwnAtomic => self.own_atomic(rng),
            Simple::Count => self.count(rng),
            Simple::Exchange => self.exchange(rng),
            Simple::Pattern => self.local_pattern(rng),
            Simple::Call => self.call_statement(rng, scope),
            Simple::OverAligned => self.over_aligned(rng),
        }
    }

    fn leave(&mut self, rng: &mut Rng, scope: Scope) {
        let mut exits = self.unit.exits.clone();
        exits.retain(|exit| scope.convergent || !exit.together);
        if exits.is_empty() {
            return;
        }
        let exit = exits[rng.usize(..exits.len()).max(rng.usize(..exits.len()))];
        let (uniform, [stay]) = (rng.one_in(3) || exit.together, self.blocks());
        let condition = self.expression(rng, Type::BOOL, uniform);
        self.build().branch(condition, exit.target, stay);
        self.unit.block = stay;
    }

    fn conditional(&mut self, rng: &mut Rng, body: &mut Rng, uniform: bool, inner: Scope) {
        let ([then, otherwise, after], has_else) = (self.blocks(), rng.bool());
        let condition = self.expression(rng, Type::BOOL, uniform);
        self.build().branch(condition, then, if has_else { otherwise } else { after });
        self.unit.block = then;
        self.statements(&mut body.clone(), inner);
        if has_else {
            self.build().jump(after);
            self.unit.block = otherwise;
            // The two sides may start alike, or end alike.
            match rng.u32(..6) {
                0 => [body, rng].into_iter().for_each(|part| self.statements(part, inner)),
                1 => [rng, body].into_iter().for_each(|part| self.statements(part, inner)),
                _ => self.statements(rng, inner),
            }
        }
        self.continue_in(after);
    }

    fn switch(&mut self, rng: &mut Rng, body: &mut Rng, uniform: bool, inner: Scope) {
        let ty = rng.pick(&[Type::I32, Type::I32, Type::I8, Type::I64]);
        let (value, shift) = (self.expression(rng, ty, uniform), rng.pick(&[0, 0, ty.bits() - 3]));
        let value = self.build().binary_constant(Binary::And, value, 7 << shift);
        let arms: Vec<Block> = (0..rng.u32(3..6)).map(|_| self.unit.function.add_block()).collect();
        let cases: Vec<_> =
            (0..8).filter_map(|case| Some((case << shift, *arms.get(rng.usize(..arms.len() + 1))?))).collect();
        let ([unreachable], after) = (self.blocks(), arms[arms.len() - 1]);
        let default = if cases.len() == 8 { unreachable } else { rng.pick(&arms) };
        self.build().terminate(Terminator::Switch { value, default, cases });
        for pair in arms.windows(2) {
            self.unit.block = pair[0];
            self.statement(body, inner);
            self.build().jump(if rng.one_in(3) { pair[1] } else { after });
        }
        self.unit.block = after;
    }

    fn counted_loop(&mut self, rng: &mut Rng, body: &mut Rng, uniform: bool, inner: Scope) {
        let ty = rng.pick(&[Type::I32, Type::I32, Type::I32, Type::I64, Type::I16, Type::I8]);
        let trips = if rng.bool() {
            self.constant(ty, rng.u64(..if inner.depth == 1 { MAX_TRIPS } else { 5 }))
        } else {
            let any = self.expression(rng, ty, uniform);
            self.build().binary_constant(Binary::And, any, if inner.depth == 1 { 7 } else { 3 })
        };
        let (counter, access, zero) = (self.alloca(8, 8), Access::aligned(8), self.constant(ty, 0));
        let (counts_down, step) = (rng.one_in(4), rng.pick(&[1, 1, 1, 2, 3]));
        let [test, first, latch, after] = self.blocks();
        self.build().store(if counts_down { trips } else { zero }, counter, access);
        let tests_first = rng.bool();
        self.build().jump(if tests_first { test } else { first });
        let hints = [Unrolling::Full, Unrolling::Never, Unrolling::Times(2), Unrolling::Times(3)];
        self.unit.function[if tests_first { test } else { first }].unrolling =
            if rng.bool() { rng.pick(&hints) } else { Unrolling::Unspecified };

        self.unit.block = test;
        let mut builder = self.build();
        let index = builder.load(ty, counter, access);
        let (low, high) = if counts_down { (zero, index) } else { (index, trips) };
        let predicate = match rng.u32(..3) {
            0 if step == 1 && tests_first => IntPredicate::Ne,
            1 if !counts_down => IntPredicate::Ult,
            _ => IntPredicate::Slt,
        };
        let more = builder.compare(predicate, low, high);
        builder.branch(more, first, after);

        self.unit.block = first;
        let index = self.build().load(ty, counter, access);
        self.unit.counters.push(index);
        self.unit.exits.extend([self.exit(latch, inner), self.exit(after, inner)]);
        self.statements(body, inner);
        self.unit.exits.truncate(self.unit.exits.len() - 2);
        self.unit.counters.pop();

        self.continue_in(latch);
        let (step, op) = (self.constant(ty, step), if counts_down { Binary::Sub } else { Binary::Add });
        let next = self.build().push_with(
            Op::Binary(op),
            ty,
            &[index, step],
            rng.pick(&[Flags::empty(), Flags::NO_SIGNED_WRAP]),
        );
        self.build().store(next, counter, access);
        self.build().jump(test);

        self.unit.block = after;
        if rng.bool() {
            // Uniform in each iteration, but not once work-items have left in different ones.
            let last = self.build().load(ty, counter, access);
            self.observe(last);
        }
    }

    /// Blocks that jump to one another at random, often irreducibly. Each backward jump burns fuel.
    fn gotos(&mut self, rng: &mut Rng, body: &mut Rng, uniform: bool, inner: Scope) {
        let labels: Vec<Block> = (0..rng.u32(3..7)).map(|_| self.unit.function.add_block()).collect();
        let (fuel, access, full) = (self.alloca(4, 4), Access::aligned(4), self.constant(Type::I32, rng.u64(1..6)));
        self.build().store(full, fuel, access);
        let inner = Scope { depth: inner.depth + 1, ..inner };
        for (index, &next) in labels.iter().enumerate() {
            let (target, [stay]) = (rng.usize(..labels.len()), self.blocks());
            let mut condition = self.expression(rng, Type::BOOL, uniform);
            if target < index {
                let mut builder = self.build();
                let left = builder.load(Type::I32, fuel, access);
                let less = builder.binary_constant(Binary::Sub, left, 1);
                builder.store(less, fuel, access);
                let has_fuel = builder.compare_constant(IntPredicate::Sgt, left, 0);
                condition = builder.and(condition, has_fuel);
            }
            self.build().branch(condition, labels[target], stay);
            self.unit.block = stay;
            self.continue_in(next);
            self.statement(body, inner);
        }
    }

    /// Many values that are all alive across other statements.
    fn pressure(&mut self, rng: &mut Rng, body: &mut Rng, inner: Scope) {
        let mut values: Vec<Value> = Vec::new();
        let uniform_in_four = rng.pick(&[0, 1, 1, 4]);
        for _ in 0..rng.pick(&[12, 30, 70]) {
            let (mut rng, cut) = self.node(rng, &[Cut::Drop]);
            let (ty, uniform) = (self.any_type(&mut rng).element(), rng.u32(..4) < uniform_in_four);
            if cut.is_none() {
                values.push(self.input(&mut rng, ty, uniform));
            }
        }
        // A second use after the body keeps them from simply being computed later.
        values.iter().step_by(2).for_each(|&value| self.observe(value));
        let was_pressed = std::mem::replace(&mut self.unit.is_pressed, true);
        self.statements(body, inner);
        if let (mut rng, None) = self.node(rng, &[Cut::Drop])
            && self.calls() > 0
        {
            self.call_statement(&mut rng, inner);
        }
        self.unit.is_pressed = was_pressed;
        values.iter().rev().for_each(|&value| self.observe(value));
    }
}
