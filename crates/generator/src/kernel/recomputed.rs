//! Addresses and conditions that are used before and after other statements, as `rematerialize` looks for them.

use fastrand::Rng;
use xebec_ir::{Access, Binary, IntPredicate, Type};

use super::{Generator, Scope};
use crate::choices::{Choose, Cut};

/// The bytes that the addresses lie in.
const SPAN: u32 = 32;

impl Generator<'_> {
    /// Most come cheaply from one shared value. Those with an origin of their own, or a division, are near misses.
    pub(super) fn recomputed(&mut self, rng: &mut Rng, body: &mut Rng, inner: Scope) {
        let (mut tree, access) = (self.root(rng), Access::aligned(4));
        let (base, shared) = (self.own_address(&mut tree, SPAN, 4), self.input(rng, Type::I32, false));
        let mut kept = Vec::new();
        for _ in 0..rng.pick(&[3, 8, 20]) {
            let (mut rng, None) = self.node(rng, &[Cut::Drop]) else { continue };
            let uniform = rng.one_in(3);
            let origin = if rng.one_in(4) { self.input(&mut rng, Type::I32, uniform) } else { shared };
            let op = rng.pick(&[Binary::Add, Binary::Add, Binary::Xor, Binary::Mul, Binary::LShr, Binary::UDiv]);
            let mut builder = self.build();
            let mixed = builder.binary_constant(op, origin, rng.u64(1..32));
            let predicate = rng.pick(&[IntPredicate::Slt, IntPredicate::Ult, IntPredicate::Ugt]);
            let condition = builder.compare_constant(predicate, mixed, rng.u64(..64));
            let address = if rng.bool() {
                builder.offset_bytes(base, rng.u64(..u64::from(SPAN / 4)) * 4)
            } else {
                let offset = builder.binary_constant(Binary::And, mixed, u64::from(SPAN - 4));
                self.element(base, offset, 1)
            };
            let old = self.build().load(Type::I32, address, access);
            let chosen = self.build().select(condition, old, shared);
            self.observe(chosen);
            kept.push((address, condition));
        }
        self.statements(body, inner);
        for (address, condition) in kept {
            let (x, y) = (self.read(super::CHECKSUM), self.build().load(Type::I32, address, access));
            let chosen = self.build().select(condition, x, shared);
            self.build().store(chosen, address, access);
            self.observe(y);
        }
    }
}
