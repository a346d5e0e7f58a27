//! Loops that read the next element on each iteration, so that their loads can be batched.

use fastrand::Rng;
use xebec_ir::{Access, Binary, Flags, IntPredicate, Op, Type, Value};

use super::Generator;
use crate::case::{AREA, Given};
use crate::choices::Choose;
use crate::kinds::Kind;

/// The counter starts at most here, and its bound is at most that.
const LAST_START: u64 = 3;
const LAST_BOUND: u64 = 15;
const _: () = assert!(4 * (LAST_BOUND + 1) <= AREA as u64);

impl Generator<'_> {
    pub(super) fn stream(&mut self, rng: &mut Rng) {
        self.note(Kind::Stream, true);
        let [start, bound] = [LAST_START, LAST_BOUND].map(|mask| {
            let uniform = rng.bool();
            let any = self.expression(rng, Type::I32, uniform);
            self.build().binary_constant(Binary::And, any, mask)
        });
        let rows: Vec<(Value, u32)> = (0..rng.u32(1..4)).map(|_| (self.row(rng), rng.pick(&[4, 4, 4, 2, 1]))).collect();
        let guard = rng.one_in(4).then(|| self.expression(rng, Type::BOOL, false));
        let [header, body, after] = self.blocks();
        self.continue_in(header);
        let counter = self.build().push(Op::Phi, Type::I32, &[start]);
        let predicate = rng.pick(&[IntPredicate::Slt, IntPredicate::Slt, IntPredicate::Ult, IntPredicate::Sle]);
        let more = self.build().compare(predicate, counter, bound);
        self.build().branch(more, body, after);

        self.unit.block = body;
        let index = self.build().resize(counter, Type::I64, rng.bool());
        let mut read = |this: &mut Self| {
            for &(row, size) in &rows {
                let address = this.element(row, index, size);
                let element = this.build().load(Type::int(8 * size), address, Access::aligned(size));
                this.observe(element);
                if rng.one_in(3) {
                    let ty = this.any_type(rng);
                    let work = this.expression(rng, ty, false);
                    this.observe(work);
                }
            }
        };
        match guard {
            Some(guard) => self.only_if(guard, read),
            None => read(self),
        }
        if rng.one_in(6) {
            self.store(rng);
        }
        let (one, flags) = (self.constant(Type::I32, 1), rng.pick(&[Flags::NO_SIGNED_WRAP, Flags::empty()]));
        let next = self.build().push_with(Op::Binary(Binary::Add), Type::I32, &[counter, one], flags);
        self.build().jump(header);
        self.unit.function[counter].operands.push(next);
        self.unit.block = after;
    }

    /// The start of an area's worth of bytes that may be read.
    fn row(&mut self, rng: &mut Rng) -> Value {
        if self.is_kernel() && rng.bool() {
            let (input, item) = (self.given(Given::Input), self.item());
            return self.element(input, item, rng.pick(&[4, 8]));
        }
        let (mut tree, space) = (self.root(rng), self.own_space(rng));
        self.own_pointer(&mut tree, space)
    }
}
