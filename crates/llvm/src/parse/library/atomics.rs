//! Atomic operations, fences and barriers. An order, scope or flag that is not a constant is taken at its strongest.

use xebec_ir::{
    Access, Atomic, AtomicOp, Builder, Cast, Fence, IntPredicate, Op, Ordering, Scope, Surface, Type, Unary, Value,
};

use super::Call;
use crate::common;

fn constant(builder: &Builder, value: Value) -> Option<u64> {
    builder.function.constant_bits(value)
}

/// `memory_order`, numbered as in clang's `opencl-c-base.h`.
fn opencl_ordering(builder: &Builder, order: Value) -> Ordering {
    match constant(builder, order) {
        Some(0) => Ordering::Relaxed,
        Some(2) => Ordering::Acquire,
        Some(3) => Ordering::Release,
        Some(4) => Ordering::AcquireRelease,
        _ => Ordering::Sequential,
    }
}

/// `memory_scope`, numbered likewise.
fn opencl_scope(builder: &Builder, scope: Value) -> Scope {
    match constant(builder, scope) {
        Some(0) => Scope::WorkItem,
        Some(1) => Scope::WorkGroup,
        Some(2) => Scope::Device,
        Some(4) => Scope::SubGroup,
        _ => Scope::System,
    }
}

// `cl_mem_fence_flags`.
pub(super) const LOCAL_FENCE: u64 = 1;
pub(super) const GLOBAL_FENCE: u64 = 2;
const IMAGE_FENCE: u64 = 4;

fn opencl_fence(builder: &Builder, flags: Value, scope: Scope, ordering: Ordering) -> Fence {
    let flags = constant(builder, flags).unwrap_or(u64::MAX);
    Fence { scope, ordering, global: flags & (GLOBAL_FENCE | IMAGE_FENCE) != 0, local: flags & LOCAL_FENCE != 0 }
}

pub(super) fn opencl_synchronisation(builder: &mut Builder, name: &str, call: &Call) -> Option<Value> {
    let fence = |flags, ordering| Op::Fence(opencl_fence(builder, flags, Scope::WorkGroup, ordering));
    let op = match (name, call.operands) {
        ("barrier" | "work_group_barrier" | "sub_group_barrier", &[flags, ref scope @ ..]) => {
            let waiting = if name == "sub_group_barrier" { Scope::SubGroup } else { Scope::WorkGroup };
            let scope = scope.first().map_or(waiting, |&scope| opencl_scope(builder, scope));
            Op::Barrier(waiting, opencl_fence(builder, flags, scope, Ordering::AcquireRelease))
        }
        ("intel_work_group_barrier_arrive" | "intel_work_group_barrier_wait", &[flags, ref scope @ ..]) => {
            let scope = scope.first().map_or(Scope::WorkGroup, |&scope| opencl_scope(builder, scope));
            match name.ends_with("arrive") {
                true => Op::Arrive(opencl_fence(builder, flags, scope, Ordering::Release)),
                false => Op::Await(opencl_fence(builder, flags, scope, Ordering::Acquire)),
            }
        }
        ("mem_fence", &[flags]) => fence(flags, Ordering::AcquireRelease),
        ("read_mem_fence", &[flags]) => fence(flags, Ordering::Acquire),
        ("write_mem_fence", &[flags]) => fence(flags, Ordering::Release),
        _ => return None,
    };
    Some(builder.push(op, Type::Void, &[]))
}

/// `name` is without `atomic_` or `atom_`.
pub(super) fn opencl_atomic(builder: &mut Builder, name: &str, signed: bool, call: &Call) -> Option<Option<Value>> {
    let name = name.strip_suffix("_explicit").unwrap_or(name);
    let (&pointer, rest) = call.operands.split_first()?;
    let (word, count) = match (name, rest) {
        ("work_item_fence", &[order, scope]) => {
            let fence = opencl_fence(builder, pointer, opencl_scope(builder, scope), opencl_ordering(builder, order));
            return Some(Some(builder.push(Op::Fence(fence), Type::Void, &[])));
        }
        ("init", &[value]) => return Some(Some(builder.store(value, pointer, natural(builder.ty(value))))),
        ("load" | "inc" | "dec" | "flag_test_and_set" | "flag_clear", _) => (name, 0),
        ("cmpxchg" | "compare_exchange_strong" | "compare_exchange_weak", _) => (name, 2),
        _ => (name.strip_prefix("fetch_").unwrap_or(name), 1),
    };
    let (data, modes) = rest.split_at_checked(count)?;
    let is_old_style = word == name && !matches!(name, "load" | "store" | "exchange") && !name.contains('_');
    let has_failure_order = name.starts_with("compare_");
    let (orders, scope) = modes.split_at(modes.len().min(1 + usize::from(has_failure_order)));
    let usual = if is_old_style { Ordering::Relaxed } else { Ordering::Sequential };
    let ordering = orders.first().map_or(usual, |&order| opencl_ordering(builder, order));
    let scope = scope.first().map_or(Scope::Device, |&scope| opencl_scope(builder, scope));
    let operation = Operation { pointer, scope, ordering };
    Some(Some(match (word, data) {
        ("compare_exchange_strong" | "compare_exchange_weak", &[expected, new]) => {
            operation.exchange_if_expected(builder, expected, new)
        }
        ("cmpxchg", _) => operation.build(builder, AtomicOp::CompareExchange, data, call.result),
        ("min" | "max", _) if !signed && call.result.is_int() => {
            operation.by_name(builder, &format!("u{word}"), data, call.result)?
        }
        _ => operation.by_name(builder, word, data, call.result)?,
    }))
}

/// `name` is without `Atomic`. The operands are the pointer, the scope, the semantics and the data.
pub(super) fn spirv_atomic(builder: &mut Builder, name: &str, call: &Call) -> Option<Value> {
    let &[pointer, scope, semantics, ref data @ ..] = call.operands else { return None };
    let operation = Operation {
        pointer,
        scope: spirv_scope(builder, scope),
        ordering: common::ordering(constant(builder, semantics)),
    };
    let word = match (name, data) {
        ("CompareExchange" | "CompareExchangeWeak", &[_, new, expected]) => {
            return Some(operation.build(builder, AtomicOp::CompareExchange, &[expected, new], call.result));
        }
        ("IIncrement", _) => "inc",
        ("IDecrement", _) => "dec",
        ("IAdd" | "FAddEXT", _) => "add",
        ("ISub", _) => "sub",
        ("SMin" | "FMinEXT", _) => "min",
        ("SMax" | "FMaxEXT", _) => "max",
        ("FlagTestAndSet", _) => "flag_test_and_set",
        ("FlagClear", _) => "flag_clear",
        _ => &name.to_ascii_lowercase(),
    };
    operation.by_name(builder, word, data, call.result)
}

pub(super) fn spirv_scope(builder: &Builder, scope: Value) -> Scope {
    common::scope(constant(builder, scope)).unwrap_or(Scope::System)
}

pub(super) fn spirv_fence(builder: &Builder, scope: Value, semantics: Value) -> Fence {
    common::fence(spirv_scope(builder, scope), constant(builder, semantics))
}

fn natural(ty: Type) -> Access {
    Access::aligned(ty.bits() / 8)
}

#[derive(Clone, Copy)]
struct Operation {
    pointer: Value,
    scope: Scope,
    ordering: Ordering,
}

impl Operation {
    fn build(self, builder: &mut Builder, op: AtomicOp, data: &[Value], result: Type) -> Value {
        let atomic = Atomic { op, surface: Surface::Pointer, scope: self.scope, ordering: self.ordering };
        builder.push(Op::Atomic(atomic), result, &[data, &[self.pointer]].concat())
    }

    fn by_name(self, builder: &mut Builder, name: &str, data: &[Value], result: Type) -> Option<Value> {
        let (op, made) = match (name, data) {
            ("inc", []) => (AtomicOp::Add, Some(builder.constant(result, 1))),
            ("dec", []) => (AtomicOp::Sub, Some(builder.constant(result, 1))),
            ("flag_clear", []) => (AtomicOp::Store, Some(builder.i32(0))),
            ("flag_test_and_set", []) => {
                let one = builder.i32(1);
                let old = self.build(builder, AtomicOp::Exchange, &[one], Type::I32);
                return Some(builder.compare_constant(IntPredicate::Ne, old, 0));
            }
            ("add", _) if result.is_float() => (AtomicOp::FAdd, None),
            ("sub", &[value]) if result.is_float() => (AtomicOp::FAdd, Some(builder.unary(Unary::FNeg, value))),
            ("min", _) if result.is_float() => (AtomicOp::FMin, None),
            ("max", _) if result.is_float() => (AtomicOp::FMax, None),
            ("exchange", _) => (AtomicOp::Exchange, None),
            _ => (crate::spelling::ATOMIC_OPS.read(name)?, None),
        };
        Some(self.build(builder, op, if made.is_some() { made.as_slice() } else { data }, result))
    }

    /// C11's form, which reads the expected value from memory and writes there the one that it finds. Like the
    /// LLVM-to-SPIR-V translator, this writes on success too, when the two are equal.
    fn exchange_if_expected(self, builder: &mut Builder, at_expected: Value, new: Value) -> Value {
        let ty = Type::int(builder.ty(new).bits().max(1));
        let (new, expected) = (builder.cast(Cast::Bits, new, ty), builder.load(ty, at_expected, natural(ty)));
        let old = self.build(builder, AtomicOp::CompareExchange, &[expected, new], ty);
        builder.store(old, at_expected, natural(ty));
        builder.compare(IntPredicate::Eq, old, expected)
    }
}
