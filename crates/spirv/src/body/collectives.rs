//! Sub-group and work-group instructions, and asynchronous copies.

use spirv::{GroupOperation, Op as Spirv};
use xebec_ir::{Binary, Collective, Op, Scan, Scope, Team, Type, Value};
use xebec_llvm::common;

use super::{Body, Definition};
use crate::error::{Result, bail, ensure, enumerant};
use crate::words::{exactly, leading};

/// What an instruction with a result does, before its scope is known.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    /// With a group operation.
    Combine(Binary),
    Vote(Binary),
    Broadcast,
    /// With a scope, and one value.
    Khronos(Collective),
    Intel(Collective),
}

pub(super) fn kind(op: Spirv) -> Option<Kind> {
    use Spirv::*;
    Some(match op {
        GroupIAdd => Kind::Combine(Binary::Add),
        GroupFAdd => Kind::Combine(Binary::FAdd),
        GroupSMin => Kind::Combine(Binary::SMin),
        GroupUMin => Kind::Combine(Binary::UMin),
        GroupFMin => Kind::Combine(Binary::FMin),
        GroupSMax => Kind::Combine(Binary::SMax),
        GroupUMax => Kind::Combine(Binary::UMax),
        GroupFMax => Kind::Combine(Binary::FMax),
        GroupIMulKHR => Kind::Combine(Binary::Mul),
        GroupFMulKHR => Kind::Combine(Binary::FMul),
        GroupBitwiseAndKHR | GroupLogicalAndKHR => Kind::Combine(Binary::And),
        GroupBitwiseOrKHR | GroupLogicalOrKHR => Kind::Combine(Binary::Or),
        GroupBitwiseXorKHR | GroupLogicalXorKHR => Kind::Combine(Binary::Xor),
        GroupAll => Kind::Vote(Binary::And),
        GroupAny => Kind::Vote(Binary::Or),
        GroupBroadcast => Kind::Broadcast,
        GroupNonUniformShuffle => Kind::Khronos(Collective::Shuffle),
        GroupNonUniformShuffleXor => Kind::Khronos(Collective::ShuffleXor),
        GroupNonUniformShuffleUp => Kind::Khronos(Collective::ShuffleUp),
        GroupNonUniformShuffleDown => Kind::Khronos(Collective::ShuffleDown),
        SubgroupShuffleINTEL => Kind::Intel(Collective::Shuffle),
        SubgroupShuffleXorINTEL => Kind::Intel(Collective::ShuffleXor),
        SubgroupShuffleUpINTEL => Kind::Intel(Collective::ShuffleUp),
        SubgroupShuffleDownINTEL => Kind::Intel(Collective::ShuffleDown),
        SubgroupBlockReadINTEL => Kind::Intel(Collective::BlockRead),
        _ => return None,
    })
}

impl Body<'_, '_> {
    pub(super) fn collective(&mut self, Definition { op, ty, operands, .. }: Definition) -> Result<Value> {
        let (collective, values) = match kind(op).expect("the caller has asked") {
            Kind::Combine(op) => {
                let [scope, operation, x] = exactly(operands)?;
                let scan = match GroupOperation::from_u32(operation) {
                    Some(GroupOperation::Reduce) => Scan::Reduce,
                    Some(GroupOperation::InclusiveScan) => Scan::Inclusive,
                    Some(GroupOperation::ExclusiveScan) => Scan::Exclusive,
                    other => bail!("the group operation {} is not supported", enumerant(other, operation)),
                };
                (Collective::Combine(self.team(scope)?, scan, op), self.values(&[x])?)
            }
            Kind::Vote(op) => {
                let [scope, x] = exactly(operands)?;
                (Collective::Combine(self.team(scope)?, Scan::Reduce, op), vec![self.typed(x, Type::BOOL)?])
            }
            Kind::Broadcast => {
                let [scope, x, id] = exactly(operands)?;
                let (mut values, id) = (self.values(&[x])?, self.operand(id)?);
                match id.ty {
                    Type::Vector(..) => {
                        values.extend((0..id.ty.lanes()).map(|axis| self.builder().extract(id.value, axis)))
                    }
                    _ => values.push(id.value),
                }
                (if self.team(scope)? == Team::SubGroup { Collective::Shuffle } else { Collective::Broadcast }, values)
            }
            Kind::Khronos(collective) => {
                let [scope, x, id] = exactly(operands)?;
                ensure!(self.team(scope)? == Team::SubGroup, "only a sub-group can shuffle");
                let takes_two = matches!(collective, Collective::ShuffleUp | Collective::ShuffleDown);
                (collective, self.values(&[x, x, id][usize::from(!takes_two)..])?)
            }
            Kind::Intel(collective) => (collective, self.values(operands)?),
        };
        self.push_collective(collective, ty, &values)
    }

    pub(super) fn block_write(&mut self, operands: &[u32]) -> Result<()> {
        let [pointer, x] = exactly(operands)?;
        let values = [self.target(pointer)?.value, self.operand(x)?.value];
        self.push_collective(Collective::BlockWrite, Type::Void, &values).map(drop)
    }

    /// Events carry nothing, since any wait completes every copy.
    pub(super) fn async_copy(&mut self, Definition { ty, operands, .. }: Definition) -> Result<Value> {
        let [scope, target, source, count, stride, event] = exactly(operands)?;
        ensure!(self.team(scope)? == Team::WorkGroup, "asynchronous copies by a sub-group are not supported");
        let target = self.target(target)?;
        let element = self.declarations.value_type(self.declarations.pointee(target.type_id)?)?;
        ensure!(element.scalar().is_some(), "an asynchronous copy cannot be of {}", element);
        let size = self.program.module.aggregates.layout(element).size as u32;
        let values = [target.value, self.pointer(source)?.value, self.integer(count)?, self.integer(stride)?];
        self.push_collective(Collective::Copy(size), Type::Void, &values)?;
        self.typed(event, ty)
    }

    pub(super) fn wait_for_copies(&mut self, operands: &[u32]) -> Result<()> {
        let ([scope], _) = leading(operands)?;
        let scope = if self.team(scope)? == Team::SubGroup { Scope::SubGroup } else { Scope::WorkGroup };
        self.builder().push(common::full_barrier(scope), Type::Void, &[]);
        Ok(())
    }

    fn values(&mut self, ids: &[u32]) -> Result<Vec<Value>> {
        ids.iter().map(|&id| Ok(self.operand(id)?.value)).collect()
    }

    fn team(&mut self, scope: u32) -> Result<Team> {
        match self.scope(scope)? {
            Scope::SubGroup => Ok(Team::SubGroup),
            Scope::WorkGroup => Ok(Team::WorkGroup),
            _ => bail!("the scope must be a work-group or a sub-group, named by a constant"),
        }
    }

    fn push_collective(&mut self, collective: Collective, ty: Type, values: &[Value]) -> Result<Value> {
        let types: Vec<Type> = values.iter().map(|&value| self.function.ty(value)).collect();
        let names = || types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ");
        ensure!(collective.fits(ty, &types), "the operation cannot make {} from ({})", ty, names());
        Ok(self.builder().push(Op::Collective(collective), ty, values))
    }
}
