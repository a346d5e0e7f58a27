//! Accesses whose indices share terms, and near misses: other element sizes, and narrow indices that wrap.

use fastrand::Rng;
use xebec_ir::{Access, Binary, Flags, Op, Type, Value};

use super::Generator;
use crate::case::AREA;
use crate::choices::{Choose, Cut};

/// Three terms below 4, one of them doubled, and a constant of at most 3.
const GREATEST_INDEX: u32 = 15;
const _: () = assert!(4 * (GREATEST_INDEX + 1) <= AREA);

impl Generator<'_> {
    /// Loads and stores at sums of the same few values, in any order.
    pub(super) fn stencil(&mut self, rng: &mut Rng) {
        let (mut tree, space) = (self.root(rng), self.own_space(rng));
        let (base, ty) = (self.own_pointer(&mut tree, space), rng.pick(&[Type::I32, Type::I32, Type::I64, Type::I8]));
        let terms = [(); 3].map(|()| {
            let any = match self.unit.counters.last() {
                Some(&counter) if rng.one_in(3) => self.build().resize(counter, ty, false),
                _ => self.operand(&mut tree, ty),
            };
            self.build().binary_constant(Binary::And, any, 3)
        });
        let signed = rng.bool();
        let promise = if signed { Flags::NO_SIGNED_WRAP } else { Flags::NO_UNSIGNED_WRAP };
        for _ in 0..rng.u32(2..7) {
            let (mut rng, None) = self.node(rng, &[Cut::Drop]) else { continue };
            let flags = if rng.one_in(5) { rng.pick(&[Flags::empty(), Flags::NO_SIGNED_WRAP]) } else { promise };
            let sum = self.stencil_index(&mut rng, terms, flags);
            let index = self.build().resize(sum, Type::I64, signed);
            let size = rng.pick(&[4, 4, 4, 4, 2, 1]);
            let (address, moved) = (self.element(base, index, size), Type::int(8 * size));
            if rng.one_in(3) {
                let value = self.input(&mut rng, moved, false);
                self.build().store(value, address, Access::aligned(size));
            } else {
                let value = self.build().load(moved, address, Access::aligned(size));
                self.observe(value);
            }
        }
    }

    /// At most [`GREATEST_INDEX`], and never negative.
    fn stencil_index(&mut self, rng: &mut Rng, [first, second, third]: [Value; 3], flags: Flags) -> Value {
        let mut builder = self.build();
        let ty = builder.ty(first);
        let (one, three, constant) =
            (builder.constant(ty, 1), builder.constant(ty, 3), builder.constant(ty, rng.u64(..4)));
        let mut apply = |op: Binary, x: Value, y: Value| builder.push_with(Op::Binary(op), ty, &[x, y], flags);
        let mut parts = vec![first, constant];
        match rng.u32(..5) {
            0 => parts.push(second),
            1 => parts.push(apply(Binary::Shl, second, one)),
            2 => parts.push(apply(Binary::Sub, three, second)),
            _ => {}
        }
        parts.extend(rng.one_in(3).then_some(third));
        rng.shuffle(&mut parts);
        let sum = parts[1..].iter().fold(parts[0], |sum, &part| apply(Binary::Add, sum, part));
        if !rng.one_in(6) {
            return sum;
        }
        // Below zero and back again, with no promise.
        let below = builder.binary_constant(Binary::Sub, sum, 16);
        builder.binary_constant(Binary::Add, below, 16)
    }
}
