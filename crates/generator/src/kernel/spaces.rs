//! Accesses through a phi or a select of generic pointers, with and without something in their way.

use fastrand::Rng;
use xebec_ir::{Access, AddressSpace, Binary, Cast, Flags, Op, Type, Value};

use super::Generator;
use crate::case::AREA;
use crate::choices::Choose;

const GENERIC: Type = Type::pointer(AddressSpace::Generic);

impl Generator<'_> {
    pub(super) fn access_through_choice(&mut self, rng: &mut Rng) {
        let uniform = rng.one_in(3);
        let (any, stored) = (self.expression(rng, Type::I32, uniform), self.expression(rng, Type::I32, false));
        let (bystander, access) = (self.generic_side(rng), Access::aligned(4));
        let (pointer, mut last) = (self.generic_choice(rng, 2), stored);
        for _ in 0..rng.u32(1..5) {
            let source = rng.pick(&[any, any, last]);
            let index = self.build().binary_constant(Binary::And, source, (AREA / 4 - 1).into());
            let base = if rng.one_in(5) { bystander } else { pointer };
            let address = if rng.bool() { base } else { self.element(base, index, 4) };
            let flags = if rng.one_in(10) { Flags::VOLATILE } else { Flags::empty() };
            let mut builder = self.build();
            if rng.one_in(3) {
                builder.push_with(Op::Store(access), Type::Void, &[last, address], flags);
            } else {
                let loaded = builder.push_with(Op::Load(access), Type::I32, &[address], flags);
                last = builder.add(last, loaded);
            }
        }
        self.observe(last);
    }

    /// The start of some area, which may have come through an integer.
    fn generic_side(&mut self, rng: &mut Rng) -> Value {
        let (mut tree, space) = (self.root(rng), self.own_space(rng));
        let pointer = self.own_pointer(&mut tree, space);
        let mut builder = self.build();
        // Only a global pointer has the same bits as a generic one.
        if space == AddressSpace::Global && rng.one_in(3) {
            let bits = builder.cast(Cast::PointerToInt, pointer, Type::I64);
            return builder.cast(Cast::IntToPointer, bits, GENERIC);
        }
        builder.cast(Cast::AddressSpace, pointer, GENERIC)
    }

    fn generic_choice(&mut self, rng: &mut Rng, depth: u32) -> Value {
        let side = |this: &mut Self, rng: &mut Rng| {
            if depth > 1 && rng.one_in(4) { this.generic_choice(rng, depth - 1) } else { this.generic_side(rng) }
        };
        let (first, uniform) = (side(self, rng), rng.one_in(3));
        let condition = self.expression(rng, Type::BOOL, uniform);
        if rng.one_in(4) {
            let second = side(self, rng);
            return self.build().select(condition, first, second);
        }
        let ([then, otherwise, after], has_else) = (self.blocks(), rng.bool());
        self.build().branch(condition, then, if has_else { otherwise } else { after });
        if has_else {
            self.unit.block = otherwise;
            self.build().jump(after);
        }
        self.unit.block = then;
        let second = side(self, rng);
        // A store keeps the branch from becoming a select.
        let (word, target) = (self.expression(rng, Type::I32, false), rng.pick(&[first, second]));
        self.build().store(word, target, Access::aligned(4));
        self.continue_in(after);
        self.build().push(Op::Phi, GENERIC, &[first, second])
    }
}
