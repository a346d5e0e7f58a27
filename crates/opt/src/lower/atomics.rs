//! Leaves only relaxed atomics that the hardware has. An ordering becomes fences around the operation, an atomic on
//! private memory, which nobody else sees, becomes a load and a store, and [`local_atomics`] has the rest.

use xebec_ir::{
    Access, AddressSpace, Atomic, AtomicOp, Builder, Cast, Contents, Fence, GlobalId, Instruction, IntPredicate, Op,
    Ordering, Refusal, Rewrite, Scope, Type, Value,
};

use super::collectives::{lock, may_need_lock};
use super::local_atomics;
use crate::Capabilities;
use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "lower-atomics",
    summary: "Turns atomics' orderings into fences, and writes out the atomics that the hardware lacks",
    run: |unit, optimizer| {
        let (function, lock) = (&mut unit.function, lock(&optimizer.module));
        // The variables that are placed so far are those of the callees.
        if let Some(lock) = lock
            && function.kernel.is_some()
            && (unit.locals.offset(lock).is_some()
                || super::has(function, Contents::ATOMIC, |it| may_need_lock(function, it)))
        {
            local_atomics::free_at_start(function, lock);
        }
        if !super::has(function, Contents::ATOMIC, |instruction| matches!(instruction.op, Op::Atomic(_))) {
            return Ok(());
        }
        let is_local = |&pointer: &Value| function.ty(pointer).address_space() == Some(AddressSpace::Local);
        // A caller or a callee may use local memory too.
        let has_local = function.attributes.convention.is_some()
            || super::has(function, Contents::CALL | Contents::LOCAL, |instruction| {
                matches!(instruction.op, Op::Call(_)) || instruction.address().iter().any(is_local)
            });
        let capabilities = optimizer.settings.capabilities;
        function.rewrite(|builder, value| match builder.function[value].op {
            Op::Atomic(atomic) => lower(builder, value, atomic, has_local, lock, capabilities),
            _ => Ok(Rewrite::Keep),
        })
    },
};

#[inline(never)]
fn lower(
    builder: &mut Builder,
    value: Value,
    atomic: Atomic,
    has_local: bool,
    lock: Option<GlobalId>,
    capabilities: Capabilities,
) -> Result<Rewrite, Refusal> {
    let instruction = builder.function[value].clone();
    let (ty, pointer) = (builder.function.accessed_type(&instruction), instruction.address()[0]);
    let giving = |old| if atomic.op == AtomicOp::Store { Rewrite::Remove } else { Rewrite::Replace(old) };
    let space = builder.ty(pointer).address_space();
    if space == Some(AddressSpace::Private) {
        return Ok(giving(plainly(builder, &instruction, atomic.op, ty)));
    }
    let is_local = space == Some(AddressSpace::Local);
    let lock = lock.filter(|_| is_local && ty.bits() == 64);
    let is_supported = match ty {
        Type::F64 => !matches!(atomic.op, AtomicOp::FAdd | AtomicOp::FMin | AtomicOp::FMax),
        _ => ty.address_space().is_none() && matches!(ty.bits(), 32 | 64),
    };
    if !is_supported || is_local && ty.bits() == 64 && lock.is_none() {
        let reason = format!("this atomic operation on {ty} is not supported");
        return Err(Refusal::new(builder.function, builder.position, reason));
    }
    let adds_in_loop = atomic.op == AtomicOp::FAdd && (is_local || !capabilities.adds_floats_atomically);
    let (releases, acquires) = match atomic.ordering {
        Ordering::Relaxed if lock.is_none() && !adds_in_loop => return Ok(Rewrite::Keep),
        Ordering::Relaxed => (false, false),
        Ordering::Acquire => (false, true),
        Ordering::Release => (true, false),
        Ordering::AcquireRelease => (atomic.op != AtomicOp::Load, atomic.op != AtomicOp::Store),
        Ordering::Sequential => (true, true),
    };
    let fence = |builder: &mut Builder, is_needed: bool, ordering: Ordering| {
        if is_needed && atomic.scope != Scope::WorkItem {
            let fence = Fence { scope: atomic.scope, ordering, global: true, local: has_local };
            builder.push(Op::Fence(fence), Type::Void, &[]);
        }
    };
    fence(builder, releases, Ordering::Release);
    let relaxed = Atomic { ordering: Ordering::Relaxed, ..atomic };
    let result = match lock {
        Some(lock) => local_atomics::locked(builder, lock, |builder| plainly(builder, &instruction, atomic.op, ty)),
        None if adds_in_loop => local_atomics::add_float(builder, &instruction, relaxed),
        None => builder.push_with(Op::Atomic(relaxed), instruction.ty, &instruction.operands, instruction.flags),
    };
    fence(builder, acquires, Ordering::Acquire);
    Ok(giving(result))
}

/// The same with a load and a store. Gives the old value.
fn plainly(builder: &mut Builder, instruction: &Instruction, op: AtomicOp, ty: Type) -> Value {
    let (pointer, data) = (instruction.address()[0], instruction.operands[0]);
    let access = Access::aligned(ty.bits().div_ceil(8));
    let old = builder.load(ty, pointer, access);
    let new = match op {
        AtomicOp::Load => return old,
        AtomicOp::Store | AtomicOp::Exchange => data,
        AtomicOp::CompareExchange => {
            let comparable = if ty.is_float() { Type::int(ty.bits()) } else { ty };
            let [found, expected] = [old, data].map(|value| builder.cast(Cast::Bits, value, comparable));
            let matches = builder.compare(IntPredicate::Eq, found, expected);
            builder.select(matches, instruction.operands[1], old)
        }
        _ => builder.binary(op.arithmetic().expect("the others are arithmetic"), old, data),
    };
    builder.store(new, pointer, access);
    old
}
