//! Code that is defined only because of a condition around it, and that an optimiser must not move out carelessly.

use fastrand::Rng;
use xebec_ir::{Access, Binary, Flags, IntPredicate, Op, Type, Value};

use super::{Generator, Scope};
use crate::case::{AREA, INPUT_BYTES};
use crate::choices::Choose;

impl Generator<'_> {
    pub(super) fn only_if(&mut self, condition: Value, build: impl FnOnce(&mut Self)) {
        let [then, after] = self.blocks();
        self.build().branch(condition, then, after);
        self.unit.block = then;
        build(self);
        self.continue_in(after);
    }

    /// A variable with no initial value, which is written and later read under one condition.
    pub(super) fn same_condition_twice(&mut self, rng: &mut Rng, body: &mut Rng, uniform: bool, inner: Scope) {
        let (ty, condition) = (self.any_type(rng), self.expression(rng, Type::BOOL, uniform));
        let layout = self.module.aggregates.layout(ty);
        let (slot, access) = (self.alloca(layout.size as u32, layout.align), Access::aligned(layout.align));
        self.only_if(condition, |this| {
            let uniform = rng.bool();
            let value = this.expression(rng, ty, uniform);
            this.build().store(value, slot, access);
        });
        if rng.bool() {
            self.statements(body, inner);
        }
        self.only_if(condition, |this| {
            let value = this.build().load(ty, slot, access);
            this.observe(value);
        });
    }

    /// An access, a shift or a promise that holds only for small values.
    pub(super) fn guarded(&mut self, rng: &mut Rng) {
        let (ty, uniform, form) =
            (rng.pick(&[Type::I32, Type::I32, Type::I64, Type::I16]), rng.one_in(3), rng.u32(..5));
        let (x, y) = (self.expression(rng, ty, uniform), self.expression(rng, ty, uniform));
        let (mut tree, space, access) = (self.root(rng), self.own_space(rng), Access::aligned(4));
        let (base, limit) = match form {
            0 => (self.table(), INPUT_BYTES / 8),
            1 | 2 => (self.own_pointer(&mut tree, space), AREA / 4),
            _ => (x, ty.bits()),
        };
        let (op, factor) = (rng.pick(&[Binary::Add, Binary::Mul, Binary::Shl]), self.constant(ty, rng.u64(1..8)));
        let is_small = self.build().compare_constant(IntPredicate::Ult, x, limit.into());
        self.only_if(is_small, |this| {
            let value = match form {
                0 | 1 => {
                    let address = this.element(base, x, 4);
                    this.build().load(Type::I32, address, access)
                }
                2 => {
                    let (address, word) = (this.element(base, x, 4), this.build().resize(y, Type::I32, true));
                    this.build().store(word, address, access);
                    return;
                }
                3 => this.build().binary(rng.pick(&[Binary::Shl, Binary::LShr, Binary::AShr]), y, x),
                _ => this.build().push_with(
                    Op::Binary(op),
                    ty,
                    &[x, factor],
                    Flags::NO_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP,
                ),
            };
            this.observe(value);
        });
        if form == 4 {
            let unguarded = self.build().binary(op, x, factor);
            let wide = self.build().resize(unguarded, Type::I64, rng.bool());
            self.observe(wide);
        }
    }
}
