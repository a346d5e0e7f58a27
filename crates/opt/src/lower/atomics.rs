//! Leaves only relaxed 32-bit atomics on shared memory. An ordering becomes fences around the operation, and an atomic
//! on private memory, which nobody else sees, becomes a load and a store.

use xebec_ir::{
    Access, AddressSpace, Atomic, AtomicOp, Binary, Builder, Cast, Fence, Instruction, IntPredicate, Op, Ordering,
    Refusal, Rewrite, Scope, Type, Value,
};

use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "lower-atomics",
    summary: "Turns atomics' orderings into fences, and private atomics into loads and stores",
    run: |unit, _| {
        let function = &mut unit.function;
        if !super::has(function, |instruction| matches!(instruction.op, Op::Atomic(_))) {
            return Ok(());
        }
        let is_local = |&pointer: &Value| function.ty(pointer).address_space() == Some(AddressSpace::Local);
        // A caller or a callee may use local memory too.
        let has_local = function.attributes.convention.is_some()
            || super::has(function, |instruction| {
                matches!(instruction.op, Op::Call(_)) || instruction.address().iter().any(is_local)
            });
        function.rewrite(|builder, value| match builder.function[value].op {
            Op::Atomic(atomic) => lower(builder, value, atomic, has_local),
            _ => Ok(Rewrite::Keep),
        })
    },
};

fn lower(builder: &mut Builder, value: Value, atomic: Atomic, has_local: bool) -> Result<Rewrite, Refusal> {
    let instruction = builder.function[value].clone();
    let ty = if atomic.op == AtomicOp::Store { builder.ty(instruction.operands[0]) } else { instruction.ty };
    if builder.ty(instruction.address()[0]).address_space() == Some(AddressSpace::Private) {
        return Ok(in_private(builder, &instruction, atomic.op, ty));
    }
    if ty != Type::I32 && ty != Type::F32 {
        let reason = format!("{}-bit atomic operations are not supported", ty.bits() * ty.lanes() as u32);
        return Err(Refusal::new(builder.function, builder.position, reason));
    }
    let (releases, acquires) = match atomic.ordering {
        Ordering::Relaxed => return Ok(Rewrite::Keep),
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
    let relaxed = Op::Atomic(Atomic { ordering: Ordering::Relaxed, ..atomic });
    let result = builder.push_with(relaxed, instruction.ty, &instruction.operands, instruction.flags);
    fence(builder, acquires, Ordering::Acquire);
    Ok(Rewrite::Replace(result))
}

fn in_private(builder: &mut Builder, instruction: &Instruction, op: AtomicOp, ty: Type) -> Rewrite {
    let (pointer, data) = (instruction.address()[0], instruction.operands[0]);
    let access = Access::aligned(ty.bits().div_ceil(8));
    let old = builder.load(ty, pointer, access);
    let new = match op {
        AtomicOp::Load => return Rewrite::Replace(old),
        AtomicOp::Store | AtomicOp::Exchange => data,
        AtomicOp::CompareExchange => {
            let comparable = if ty.is_float() { Type::int(ty.bits()) } else { ty };
            let [found, expected] = [old, data].map(|value| builder.cast(Cast::Bits, value, comparable));
            let matches = builder.compare(IntPredicate::Eq, found, expected);
            builder.select(matches, instruction.operands[1], old)
        }
        AtomicOp::Add => builder.add(old, data),
        AtomicOp::Sub => builder.sub(old, data),
        AtomicOp::And => builder.and(old, data),
        AtomicOp::Or => builder.or(old, data),
        AtomicOp::Xor => builder.xor(old, data),
        AtomicOp::FAdd => builder.fadd(old, data),
        AtomicOp::SMin => builder.binary(Binary::SMin, old, data),
        AtomicOp::SMax => builder.binary(Binary::SMax, old, data),
        AtomicOp::UMin => builder.binary(Binary::UMin, old, data),
        AtomicOp::UMax => builder.binary(Binary::UMax, old, data),
        AtomicOp::FMin => builder.binary(Binary::FMin, old, data),
        AtomicOp::FMax => builder.binary(Binary::FMax, old, data),
    };
    builder.store(new, pointer, access);
    if op == AtomicOp::Store { Rewrite::Remove } else { Rewrite::Replace(old) }
}
