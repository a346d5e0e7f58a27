//! Expression trees: their leaves, and what is the same for every type.

use fastrand::Rng;
use xebec_ir::{Access, Axis, Binary, Cast, Op, Query, Type, Value};

use super::{Generator, Variable};
use crate::case::{Given, INPUT_BYTES, NUMBERS, interesting};
use crate::choices::{Choose, Cut, keyed};

/// An expression being made.
pub(super) struct Tree {
    pub rng: Rng,
    pub ty: Type,
    /// Whether it must be the same for all work-items of a group that are in step.
    pub uniform: bool,
    /// How many levels may lie below.
    pub depth: u32,
    operands: Vec<Value>,
}

impl Tree {
    pub fn new(rng: Rng, ty: Type, uniform: bool, depth: u32) -> Self {
        Self { rng, ty, uniform, depth, operands: Vec::new() }
    }
}

#[derive(Clone, Copy)]
enum Form {
    Leaf,
    Arithmetic,
    Select,
    Convert,
    Reinterpret,
    Extract,
    Insert,
    Build,
    Load,
    Call,
    Library,
    WholeFloats,
}

impl Generator<'_> {
    pub(super) fn any_type(&self, rng: &mut Rng) -> Type {
        rng.pick(&self.features.types)
    }

    pub(super) fn expression(&mut self, parent: &mut Rng, ty: Type, uniform: bool) -> Value {
        self.tree(parent, ty, uniform, self.features.expression_depth)
    }

    pub(super) fn operand(&mut self, tree: &mut Tree, ty: Type) -> Value {
        let uniform = tree.rng.one_in(5) || tree.uniform;
        let value = self.tree(&mut tree.rng, ty, uniform, tree.depth.saturating_sub(1));
        tree.operands.push(value);
        value
    }

    fn tree(&mut self, parent: &mut Rng, ty: Type, uniform: bool, depth: u32) -> Value {
        let cuts: &[Cut] =
            if depth == 0 { &[Cut::Drop] } else { &[Cut::Drop, Cut::Input, Cut::Unwrap(0), Cut::Unwrap(1)] };
        // Some expressions occur again and again.
        let mut shared = keyed(self.seed, (ty, parent.u32(..3)));
        let (mut rng, cut) = self.node(if parent.one_in(6) { &mut shared } else { parent }, cuts);
        match cut {
            Some(Cut::Drop) => return self.constant(ty, interesting(&mut rng, ty.element())),
            Some(Cut::Input) => return self.input(&mut rng, ty, uniform),
            _ => {}
        }
        let mut tree = Tree::new(rng, ty, uniform, depth);
        let value = self.operation(&mut tree);
        let mut alike = tree.operands.into_iter().filter(|&operand| self.unit.function.ty(operand) == ty);
        if let Some(Cut::Unwrap(index)) = cut { alike.nth(index).unwrap_or(value) } else { value }
    }

    fn operation(&mut self, tree: &mut Tree) -> Value {
        let (ty, features) = (tree.ty, &self.features);
        let is_vector = u32::from(ty.is_vector());
        let has_vectors = u32::from(features.types.iter().any(|ty| ty.is_vector()));
        let form = tree.rng.weighted(&[
            (3, Form::Leaf),
            (if ty.element() == Type::BOOL { 60 } else { 20 }, Form::Arithmetic),
            (2, Form::Select),
            (5, Form::Convert),
            (u32::from(ty.bits().is_multiple_of(8)), Form::Reinterpret),
            (2 * has_vectors * (1 - is_vector), Form::Extract),
            (2 * is_vector, Form::Insert),
            (2 * is_vector, Form::Build),
            (2 * features.memory, Form::Load),
            (2 * features.library, Form::Library),
            (features.whole_floats, Form::WholeFloats),
            (u32::from(!tree.uniform) * self.calls().min(1), Form::Call),
        ]);
        match if tree.depth == 0 { Form::Leaf } else { form } {
            Form::Leaf => self.leaf(tree),
            Form::Arithmetic => self.arithmetic(tree),
            Form::Select => {
                let shape = if tree.rng.bool() { ty.with_element(Type::BOOL) } else { Type::BOOL };
                let operands = [shape, ty, ty].map(|ty| self.operand(tree, ty));
                self.build().push(Op::Select, ty, &operands)
            }
            Form::Convert => {
                let from = ty.with_element(self.any_type(&mut tree.rng).element());
                let value = self.operand(tree, from);
                self.convert(&mut tree.rng, value, ty)
            }
            Form::Reinterpret => self.reinterpret(tree),
            Form::Extract => {
                let lanes = tree.rng.pick(&[2, 3, 4]);
                let vector = self.operand(tree, vector_of(ty, lanes));
                let index = self.lane(tree, lanes);
                self.build().push(Op::ExtractElement, ty, &[vector, index])
            }
            Form::Insert => {
                let operands = [self.operand(tree, ty), self.operand(tree, ty.element()), self.lane(tree, ty.lanes())];
                self.build().push(Op::InsertElement, ty, &operands)
            }
            Form::Build => {
                tree.depth = 1;
                let elements: Vec<Value> = (0..ty.lanes()).map(|_| self.operand(tree, ty.element())).collect();
                self.build().push(Op::Build, ty, &elements)
            }
            Form::Load => self.load(tree),
            Form::Library => self.library(tree),
            Form::WholeFloats => self.through_whole_floats(tree),
            Form::Call => {
                let result = self.any_call(tree, false);
                self.convert(&mut tree.rng, result, ty)
            }
        }
    }

    fn lane(&mut self, tree: &mut Tree, lanes: usize) -> Value {
        if tree.rng.bool() {
            return self.constant(Type::I32, tree.rng.u64(..lanes as u64));
        }
        let any = self.operand(tree, Type::I32);
        self.build().binary_constant(Binary::URem, any, lanes as u64)
    }

    fn reinterpret(&mut self, tree: &mut Tree) -> Value {
        let total = tree.ty.bits() * tree.ty.lanes() as u32;
        let mut elements = vec![Type::I8, Type::I16, Type::I32, Type::I64, tree.ty.element()];
        elements.extend(self.features.types.iter().map(|ty| ty.element()).filter(|ty| ty.is_float()));
        elements.retain(|element| total.is_multiple_of(element.bits()) && total / element.bits() <= 16);
        let element = tree.rng.pick(&elements);
        let from = self.operand(tree, vector_of(element, (total / element.bits()) as usize));
        let bits = self.bits_of(from);
        self.build().cast(Cast::Bits, bits, tree.ty)
    }

    fn leaf(&mut self, tree: &mut Tree) -> Value {
        let (rng, ty) = (&mut tree.rng, tree.ty);
        match rng.u32(..10) {
            0 if ty.element() != Type::BOOL => self.literal(rng, ty),
            1 | 2 if !self.unit.counters.is_empty() => {
                let counter = rng.pick(&self.unit.counters);
                self.convert(rng, counter, ty)
            }
            3 => self.input(rng, ty, tree.uniform),
            _ => {
                let kept = if self.features.types.contains(&ty) { ty } else { self.any_type(rng) };
                let value =
                    self.read(Variable { ty: kept, uniform: rng.one_in(5) || tree.uniform, index: rng.u32(..3) });
                self.convert(rng, value, ty)
            }
        }
    }

    pub(super) fn literal(&mut self, rng: &mut Rng, ty: Type) -> Value {
        if !ty.is_vector() || rng.bool() {
            return self.constant(ty, interesting(rng, ty.element()));
        }
        let elements: Vec<Value> = (0..ty.lanes()).map(|_| self.literal(rng, ty.element())).collect();
        self.build().push(Op::Build, ty, &elements)
    }

    /// A value that the compiler cannot know, made without variables or branches.
    pub(super) fn input(&mut self, rng: &mut Rng, ty: Type, uniform: bool) -> Value {
        let axis = Axis::ALL[rng.usize(..self.launch.dimensions as usize)];
        let value = match (rng.u32(..8), uniform) {
            (0..=2, true) if self.is_kernel() => {
                self.unit.function.parameter(Given::FirstNumber as usize + rng.usize(..NUMBERS.len()))
            }
            (3, true) => {
                let queries: [fn(Axis) -> Query; 8] = [
                    Query::GroupId,
                    Query::GroupId,
                    Query::LocalSize,
                    Query::GlobalSize,
                    Query::GroupCount,
                    Query::GlobalOffset,
                    Query::EnqueuedLocalSize,
                    |_| Query::WorkDimensions,
                ];
                self.query(rng.pick(&queries)(axis))
            }
            (0 | 1, false) => {
                self.query(rng.pick(&[Query::LocalId(axis), Query::GlobalId(axis), Query::LocalLinearId]))
            }
            (2, false) if self.has_sub_groups() => self.sub_group_query(rng),
            _ if !self.is_kernel() => self.passed_input(rng, uniform),
            _ => {
                let stored = if ty.bits().is_multiple_of(8) { ty } else { ty.with_element(Type::I64) };
                let layout = self.module.aggregates.layout(stored);
                let (scale, base) = (
                    stored.element().bits().next_power_of_two() / 8,
                    self.given(rng.pick(&[Given::Input, Given::Table])),
                );
                // There are fewer than 100 work-items, and no element is larger than 8 bytes.
                let room = u64::from(INPUT_BYTES - if uniform { 0 } else { 100 * scale }) - layout.size;
                let mut address =
                    self.build().offset_bytes(base, rng.u64(..room / u64::from(scale)) * u64::from(scale));
                if !uniform {
                    let item = self.item();
                    address = self.element(address, item, scale);
                }
                self.build().load(stored, address, Access::aligned(scale))
            }
        };
        self.convert(rng, value, ty)
    }

    /// From any number or vector to any other.
    pub(super) fn convert(&mut self, rng: &mut Rng, mut value: Value, to: Type) -> Value {
        let (mut builder, signed) = (self.build(), rng.bool());
        let from = builder.ty(value);
        if from.lanes() != to.lanes() {
            let start = rng.usize(..from.lanes());
            let element = |lane: usize| {
                if from.is_vector() { builder.extract(value, (start + lane) % from.lanes()) } else { value }
            };
            let elements: Vec<Value> = (0..to.lanes()).map(element).collect();
            value = if to.is_vector() {
                builder.push(Op::Build, to.with_element(from.element()), &elements)
            } else {
                elements[0]
            };
        }
        let cast = match (from.is_float(), to.is_float()) {
            (false, false) => return builder.resize(value, to, signed),
            (true, true) if from.bits() < to.bits() => Cast::FloatExtend,
            (true, true) => Cast::FloatTruncate,
            (true, false) if signed => Cast::FloatToSigned,
            (true, false) => Cast::FloatToUnsigned,
            (false, true) if signed => Cast::SignedToFloat,
            (false, true) => Cast::UnsignedToFloat,
        };
        builder.cast(cast, value, to)
    }
}

pub(super) fn vector_of(element: Type, lanes: usize) -> Type {
    match element {
        Type::Scalar(scalar) if lanes > 1 => Type::Vector(scalar, lanes as u8),
        _ => element,
    }
}
