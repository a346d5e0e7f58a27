//! The atomics that DG2's local memory lacks: it adds no floats, and has nothing of 64 bits. IGC's code for DG2 has a
//! loop for the first and a lock for the second, and Mesa offers neither (`anv_physical_device.c`).
//! Xe-LP's data port needs the same loop for global memory.

use xebec_ir::{
    Access, AddressSpace, Atomic, AtomicOp, Builder, Cast, Fence, Function, GlobalId, Instruction, IntPredicate, Op,
    Ordering, Scope, Surface, Type, Value,
};

fn atomic(builder: &mut Builder, op: AtomicOp, operands: &[Value]) -> Value {
    let atomic = Atomic { op, surface: Surface::Pointer, scope: Scope::WorkGroup, ordering: Ordering::Relaxed };
    builder.push(Op::Atomic(atomic), Type::I32, operands)
}

fn fence(ordering: Ordering) -> Fence {
    Fence { scope: Scope::WorkGroup, ordering, global: false, local: true }
}

/// Exchanges the sum for what was read, until nothing has come between. Gives the old value.
pub fn add_float(builder: &mut Builder, addition: &Instruction, kind: Atomic) -> Value {
    let (addend, pointer) = (addition.operands[0], addition.address()[0]);
    let first = builder.push(Op::Atomic(Atomic { op: AtomicOp::Load, ..kind }), Type::I32, &[pointer]);
    let [body, exit] = [(); 2].map(|()| builder.function.add_block());
    builder.jump(body);
    builder.block = body;
    let seen = builder.push(Op::Phi, Type::I32, &[first]);
    let old = builder.cast(Cast::Bits, seen, Type::F32);
    let sum = builder.fadd(old, addend);
    let sum = builder.cast(Cast::Bits, sum, Type::I32);
    let exchange = Op::Atomic(Atomic { op: AtomicOp::CompareExchange, ..kind });
    let found = builder.push(exchange, Type::I32, &[seen, sum, pointer]);
    let has_failed = builder.compare(IntPredicate::Ne, found, seen);
    builder.branch(has_failed, body, exit);
    builder.function.values.operands_mut(seen).push(found);
    builder.block = exit;
    old
}

/// Runs what `update` builds in one work-item of the group at a time.
///
/// A lane that has left a loop waits for the others, so the lock must be given back inside the loop that takes it.
/// Leaving depends on what the release has read, which keeps any pass from moving the update behind the loop.
pub fn locked(builder: &mut Builder, lock: GlobalId, update: impl FnOnce(&mut Builder) -> Value) -> Value {
    let (lock, free, taken) = (builder.function.global(lock, AddressSpace::Local), builder.i32(0), builder.i32(1));
    let [header, inside, latch, exit] = [(); 4].map(|()| builder.function.add_block());
    builder.jump(header);
    builder.block = header;
    let found = atomic(builder, AtomicOp::CompareExchange, &[free, taken, lock]);
    let is_ours = builder.compare(IntPredicate::Eq, found, free);
    builder.branch(is_ours, inside, latch);

    builder.block = inside;
    builder.push(Op::Fence(fence(Ordering::Acquire)), Type::Void, &[]);
    let old = update(builder);
    builder.push(Op::Fence(fence(Ordering::Release)), Type::Void, &[]);
    let released = atomic(builder, AtomicOp::Exchange, &[free, lock]);
    builder.jump(latch);

    builder.block = latch;
    let ty = builder.ty(old);
    let nothing = builder.function.undefined(ty);
    let (old, released) =
        (builder.push(Op::Phi, ty, &[nothing, old]), builder.push(Op::Phi, Type::I32, &[free, released]));
    let must_retry = builder.compare(IntPredicate::Eq, released, free);
    builder.branch(must_retry, header, exit);
    builder.block = exit;
    old
}

/// Local memory starts with anything in it.
pub fn free_at_start(kernel: &mut Function, lock: GlobalId) {
    super::at_entry(kernel, |builder| {
        let (lock, free) = (builder.function.global(lock, AddressSpace::Local), builder.i32(0));
        builder.store(free, lock, Access::aligned(4));
        builder.push(Op::Barrier(Scope::WorkGroup, fence(Ordering::AcquireRelease)), Type::Void, &[]);
    });
}
