//! Atomics and barriers, used so that the order of work-items cannot matter.

use fastrand::Rng;
use xebec_ir::{
    Access, AddressSpace, Atomic, AtomicOp, Binary, Fence, IntPredicate, Op, Ordering, Scope, Surface, Type, Value,
};

use super::{Generator, Variable};
use crate::case::{AREA, COUNTERS, Given};
use crate::choices::Choose;
use crate::kinds::Kind;

const COMMUTATIVE: [AtomicOp; 8] = {
    use AtomicOp::*;
    [Add, Sub, And, Xor, SMin, SMax, UMin, UMax]
};

impl Generator<'_> {
    fn atomic(&mut self, rng: &mut Rng, op: AtomicOp, ty: Type, operands: &[Value]) -> Value {
        self.note(Kind::Atomic, true);
        self.note(Kind::WideAtomic, ty == Type::I64);
        self.note(Kind::FloatAtomic, ty == Type::F32);
        let one_sided = match op {
            AtomicOp::Load => Ordering::Acquire,
            AtomicOp::Store => Ordering::Release,
            _ => rng.pick(&[Ordering::Acquire, Ordering::Release, Ordering::AcquireRelease]),
        };
        let ordering = rng.pick(&[Ordering::Relaxed, Ordering::Relaxed, Ordering::Sequential, one_sided]);
        let scope = rng.pick(&[Scope::Device, Scope::Device, Scope::System]);
        let atomic = Atomic { op, surface: Surface::Pointer, scope, ordering };
        self.build().push(Op::Atomic(atomic), if op == AtomicOp::Store { Type::Void } else { ty }, operands)
    }

    pub(super) fn barrier(&mut self, global: bool) {
        self.note(Kind::BarrierInCallee, !self.is_kernel());
        let fence = Fence { scope: Scope::WorkGroup, ordering: Ordering::AcquireRelease, global, local: !global };
        self.note(Kind::SplitBarrier, self.features.split_barriers);
        if self.features.split_barriers {
            self.build().push(Op::Arrive(Fence { ordering: Ordering::Release, ..fence }), Type::Void, &[]);
            self.build().push(Op::Await(Fence { ordering: Ordering::Acquire, ..fence }), Type::Void, &[]);
        } else {
            self.build().push(Op::Barrier(Scope::WorkGroup, fence), Type::Void, &[]);
        }
    }

    /// Any operation on memory that no other work-item touches, so that its result counts.
    pub(super) fn own_atomic(&mut self, rng: &mut Rng) {
        use AtomicOp::{CompareExchange, Exchange, Load, Or, Store};
        if rng.one_in(6) {
            return self.float_atomic(rng);
        }
        // In local memory 64 bits take a lock, which is a local variable.
        let ty = if !self.is_addressed() && rng.one_in(4) { Type::I64 } else { Type::I32 };
        let (mut tree, commutative, size) = (self.root(rng), rng.pick(&COMMUTATIVE), ty.bits() / 8);
        let op = rng.pick(&[commutative, commutative, Or, Load, Store, Exchange, CompareExchange]);
        let mut operands: Vec<Value> = (0..op.data_operands()).map(|_| self.operand(&mut tree, ty)).collect();
        let address = self.own_address(&mut tree, size, size);
        if op == CompareExchange && rng.bool() {
            operands[0] = self.build().load(ty, address, Access::aligned(size));
        }
        operands.push(address);
        let old = self.atomic(rng, op, ty, &operands);
        if op != Store {
            self.observe(old);
        }
    }

    fn float_atomic(&mut self, rng: &mut Rng) {
        let (mut tree, op) = (self.root(rng), rng.pick(&[AtomicOp::FAdd, AtomicOp::FMin, AtomicOp::FMax]));
        let [first, second] = [false, rng.bool()].map(|uniform| self.small_float(rng, Type::F32, uniform));
        let (address, access) = (self.own_address(&mut tree, 4, 4), Access::aligned(4));
        self.build().store(first, address, access);
        let old = self.atomic(rng, op, Type::F32, &[second, address]);
        let new = self.build().load(Type::F32, address, access);
        [old, new].into_iter().for_each(|value| self.observe(value));
    }

    /// Updates a counter that all share. Each counter only ever meets one operation.
    pub(super) fn count(&mut self, rng: &mut Rng) {
        let (kind, per_kind) = (rng.usize(..COMMUTATIVE.len()), u64::from(COUNTERS) / COMMUTATIVE.len() as u64);
        let [value, any] = [rng.bool(), rng.bool()].map(|uniform| self.expression(rng, Type::I32, uniform));
        let (counters, index) =
            (self.given(Given::Counters), self.build().binary_constant(Binary::URem, any, per_kind));
        let row = self.build().offset_bytes(counters, kind as u64 * per_kind * 4);
        let address = self.element(row, index, 4);
        self.atomic(rng, COMMUTATIVE[kind], Type::I32, &[value, address]);
    }

    /// Passes values between the work-items of a group. Only for convergent code.
    pub(super) fn exchange(&mut self, rng: &mut Rng) {
        let (value, me, size) = (self.expression(rng, Type::I32, false), self.local_item(), self.group_size());
        let (access, index) = (Access::aligned(4), rng.u32(..3));
        if rng.one_in(3) {
            let total = self.reduce(rng, value, me);
            return self.write(Variable { ty: Type::I32, uniform: true, index }, total);
        }
        let uniform = rng.one_in(3);
        let any = self.expression(rng, Type::I32, uniform);
        let other = self.build().binary_constant(Binary::URem, any, size.into());
        // In one dimension, a group's areas of global memory are side by side.
        let through_global = rng.one_in(3) && self.launch.dimensions == 1 && self.is_kernel();
        let (base, scale) = if through_global {
            let (work, item) = (self.given(Given::Work), self.item());
            let first = self.build().sub(item, me);
            (self.element(work, first, AREA), AREA)
        } else {
            (self.global("mailboxes", AddressSpace::Local, size * 4), 4)
        };
        let (mine, theirs) = (self.element(base, me, scale), self.element(base, other, scale));
        self.build().store(value, mine, access);
        self.barrier(through_global);
        let received = self.build().load(Type::I32, theirs, access);
        self.barrier(through_global);
        self.write(Variable { ty: Type::I32, uniform, index }, received);
    }

    fn reduce(&mut self, rng: &mut Rng, value: Value, me: Value) -> Value {
        let (total, access, [reset, after]) =
            (self.global("total", AddressSpace::Local, 4), Access::aligned(4), self.blocks());
        let (is_first, start) = (self.build().compare_constant(IntPredicate::Eq, me, 0), self.literal(rng, Type::I32));
        self.build().branch(is_first, reset, after);
        self.unit.block = reset;
        self.build().store(start, total, access);
        self.continue_in(after);
        self.barrier(false);
        let op = rng.pick(&COMMUTATIVE);
        self.atomic(rng, op, Type::I32, &[value, total]);
        self.barrier(false);
        let result = self.build().load(Type::I32, total, access);
        self.barrier(false);
        result
    }
}
