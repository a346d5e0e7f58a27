//! Atomic operations, fences and barriers.
//!
//! A scope or an order that is not a constant, as in unoptimised code, is taken to be the strongest.

use spirv::Op as Spirv;
use xebec_ir::{Atomic, AtomicOp, IntPredicate, Op, Operands, Ordering, Scope, Surface, Type, Value};
use xebec_llvm::common;

use super::{Body, Definition};
use crate::error::{Result, ensure, problem};
use crate::words::{exactly, leading};

/// What an atomic instruction with a result does.
pub(super) fn operation(op: Spirv) -> Option<AtomicOp> {
    use Spirv::*;
    Some(match op {
        AtomicLoad => AtomicOp::Load,
        AtomicExchange | AtomicFlagTestAndSet => AtomicOp::Exchange,
        AtomicCompareExchange | AtomicCompareExchangeWeak => AtomicOp::CompareExchange,
        AtomicIAdd | AtomicIIncrement => AtomicOp::Add,
        AtomicISub | AtomicIDecrement => AtomicOp::Sub,
        AtomicAnd => AtomicOp::And,
        AtomicOr => AtomicOp::Or,
        AtomicXor => AtomicOp::Xor,
        AtomicSMin => AtomicOp::SMin,
        AtomicSMax => AtomicOp::SMax,
        AtomicUMin => AtomicOp::UMin,
        AtomicUMax => AtomicOp::UMax,
        AtomicFAddEXT => AtomicOp::FAdd,
        AtomicFMinEXT => AtomicOp::FMin,
        AtomicFMaxEXT => AtomicOp::FMax,
        _ => return None,
    })
}

impl Body<'_, '_> {
    pub(super) fn atomic(&mut self, Definition { op, ty, operands, .. }: Definition) -> Result<Value> {
        use Spirv::*;
        let (place, rest) = leading(operands)?;
        let ty = if op == AtomicFlagTestAndSet { Type::I32 } else { ty };
        let data = match op {
            AtomicLoad => exactly(rest).map(|[]| Operands::new())?,
            AtomicIIncrement | AtomicIDecrement | AtomicFlagTestAndSet => {
                let [] = exactly(rest)?;
                Operands::from_slice(&[self.function.constant(ty, 1)])
            }
            // The order on failure is never the stronger one.
            AtomicCompareExchange | AtomicCompareExchangeWeak => {
                let [_failure, new, expected] = exactly(rest)?;
                Operands::from_slice(&[self.typed(expected, ty)?, self.typed(new, ty)?])
            }
            _ => Operands::from_slice(&[self.typed(exactly::<1>(rest)?[0], ty)?]),
        };
        let old = self.push_atomic(operation(op).expect("the caller has asked"), ty, place, data)?;
        Ok(if op == AtomicFlagTestAndSet { self.builder().compare_constant(IntPredicate::Ne, old, 0) } else { old })
    }

    pub(super) fn atomic_store(&mut self, op: Spirv, operands: &[u32]) -> Result<()> {
        let (place, rest) = leading(operands)?;
        let value = match op {
            Spirv::AtomicFlagClear => self.function.constant(Type::I32, 0),
            _ => self.operand(exactly::<1>(rest)?[0])?.value,
        };
        self.push_atomic(AtomicOp::Store, self.function.ty(value), place, Operands::from_slice(&[value])).map(drop)
    }

    fn push_atomic(&mut self, op: AtomicOp, ty: Type, place: [u32; 3], mut operands: Operands) -> Result<Value> {
        let fits = match op {
            AtomicOp::Load | AtomicOp::Store | AtomicOp::Exchange => ty.is_int() || ty.is_float(),
            AtomicOp::FAdd | AtomicOp::FMin | AtomicOp::FMax => ty.is_float(),
            _ => ty.is_int(),
        };
        let supported = fits && !ty.is_vector() && matches!(ty.bits(), 32 | 64);
        ensure!(supported, "this atomic operation on {} is not supported", ty);
        let [pointer, scope, semantics] = place;
        operands.push(if op == AtomicOp::Load { self.pointer(pointer) } else { self.target(pointer) }?.value);
        let (scope, ordering) = (self.scope(scope)?, common::ordering(self.known_bits(semantics)?));
        let ordering = match (op, ordering) {
            (AtomicOp::Load, Ordering::Release) | (AtomicOp::Store, Ordering::Acquire) => Ordering::Sequential,
            (AtomicOp::Load, Ordering::AcquireRelease) => Ordering::Acquire,
            (AtomicOp::Store, Ordering::AcquireRelease) => Ordering::Release,
            _ => ordering,
        };
        let atomic = Atomic { op, surface: Surface::Pointer, scope, ordering };
        Ok(self.builder().push(Op::Atomic(atomic), if op == AtomicOp::Store { Type::Void } else { ty }, &operands))
    }

    pub(super) fn barrier(&mut self, op: Spirv, operands: &[u32]) -> Result<()> {
        let waits = op != Spirv::MemoryBarrier;
        let [scope, semantics] = exactly(operands.get(usize::from(waits)..).unwrap_or_default())?;
        let fence = common::fence(self.scope(scope)?, self.known_bits(semantics)?);
        if waits {
            let waiting = self.scope(operands[0])?;
            let known = matches!(waiting, Scope::SubGroup | Scope::WorkGroup);
            ensure!(known, "a barrier must be for a work-group or a sub-group, named by a constant");
            let op = match op {
                Spirv::ControlBarrier => Op::Barrier(waiting, fence),
                half => Op::half_barrier(half == Spirv::ControlBarrierArriveINTEL, waiting, fence),
            };
            self.builder().push(op, Type::Void, &[]);
        } else if fence.global || fence.local {
            self.builder().push(Op::Fence(fence), Type::Void, &[]);
        }
        Ok(())
    }

    fn known_bits(&mut self, id: u32) -> Result<Option<u64>> {
        let value = self.integer(id)?;
        Ok(self.function.constant_bits(value))
    }

    pub(super) fn scope(&mut self, id: u32) -> Result<Scope> {
        let number = self.known_bits(id)?;
        common::scope(number).ok_or_else(|| problem!("{} is not a scope that a kernel can name", number.unwrap_or(0)))
    }
}
