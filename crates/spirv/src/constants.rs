//! Constants, with specialisation constants and `OpSpecConstantOp` worked out.

use std::rc::Rc;

use spirv::Op as Spirv;
use xebec_ir::{Aggregates, Binary, Cast, Handle, Op, ReadingBudget, SamplerState, Type, Unary, evaluate};

use crate::decorations::Decorations;
use crate::error::{Result, bail, ensure, problem};
use crate::opcodes;
use crate::scan::{Declarations, Entity};
use crate::support::unsupported;
use crate::types::{member, member_count};
use crate::words::{Instruction, exactly, leading, number};

/// The most members that one instruction can list, and so the most that inserting into a null constant spells out.
const MAX_MEMBERS: u64 = 0xffff;

#[derive(Clone, Debug)]
pub struct Constant {
    pub ty: Type,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub enum Content {
    /// A scalar's bits. A vector or an aggregate can only be zero.
    Bits(u64),
    Undefined,
    /// Never empty of bytes, so that a walk over the members is bounded by the size.
    Members(Rc<[Constant]>),
    /// The address of a variable plus an offset: a pointer into any space, or a 64-bit integer.
    Address {
        variable: u32,
        offset: u64,
    },
    /// The address of a function, likewise.
    Function(u32),
}

impl Constant {
    fn bits(ty: Type, bits: u64) -> Self {
        Self { ty, content: Content::Bits(bits & ty.mask()) }
    }

    fn composite(ty: Type, members: Vec<Self>, aggregates: &Aggregates) -> Result<Self> {
        let count = member_count(ty, aggregates)?;
        ensure!(members.len() as u64 == count, "the constant has {} members, not {count}", members.len());
        for (index, given) in (0..).zip(&members) {
            let (wanted, _) = member(ty, index, aggregates)?;
            ensure!(given.ty == wanted, "member {index} of the constant is {}, not {}", given.ty, wanted);
        }
        let empty = aggregates.layout(ty).size == 0;
        Ok(Self { ty, content: if empty { Content::Bits(0) } else { Content::Members(members.into()) } })
    }

    fn member(&self, index: u64, aggregates: &Aggregates) -> Result<Self> {
        let (ty, _) = member(self.ty, index, aggregates)?;
        match &self.content {
            Content::Members(members) => Ok(members[index as usize].clone()),
            whole => Ok(Self { ty, content: whole.clone() }),
        }
    }

    fn members(&self, aggregates: &Aggregates, budget: &ReadingBudget) -> Result<Vec<Self>> {
        let count = member_count(self.ty, aggregates)?;
        ensure!(count <= MAX_MEMBERS, "changing a constant of more than {MAX_MEMBERS} members is not supported");
        budget.spend(count as usize)?;
        (0..count).map(|index| self.member(index, aggregates)).collect()
    }

    fn with_member(&self, path: &[u32], new: Self, aggregates: &Aggregates, budget: &ReadingBudget) -> Result<Self> {
        let Some((&index, rest)) = path.split_first() else { return Ok(new) };
        let changed = self.member(index.into(), aggregates)?.with_member(rest, new, aggregates, budget)?;
        let mut members = self.members(aggregates, budget)?;
        members[index as usize] = changed;
        Self::composite(self.ty, members, aggregates)
    }

    /// The bits of a scalar, or of an element of a vector.
    fn lane(&self, lane: usize) -> Result<u64> {
        match &self.content {
            Content::Bits(bits) => Ok(*bits),
            Content::Undefined => Ok(0),
            Content::Members(members) if self.ty.is_vector() => members[lane].lane(0),
            Content::Members(_) => bail!("a number is needed, not {}", self.ty),
            Content::Address { .. } | Content::Function(_) => {
                bail!("this arithmetic on an address is not supported in a constant")
            }
        }
    }

    fn from_lanes(ty: Type, lane: impl Fn(usize) -> Result<u64>) -> Result<Self> {
        if !ty.is_vector() {
            return Ok(Self::bits(ty, lane(0)?));
        }
        let members = (0..ty.lanes()).map(|index| Ok(Self::bits(ty.element(), lane(index)?)));
        Ok(Self { ty, content: Content::Members(members.collect::<Result<_>>()?) })
    }

    /// Applies an operation to each element. One that has no defined result gives zero.
    fn evaluate(op: Op, ty: Type, operands: &[&Self]) -> Result<Self> {
        Self::from_lanes(ty, |lane| {
            let bits = operands.iter().map(|operand| operand.lane(lane)).collect::<Result<Vec<_>>>()?;
            Ok(evaluate::scalar(op, ty.element(), operands[0].ty.element(), &bits).unwrap_or(0))
        })
    }

    /// A pointer or an integer, that much further on.
    fn moved(&self, ty: Type, bytes: u64) -> Result<Self> {
        if let (Content::Function(_), 0, 64) = (&self.content, bytes, ty.bits()) {
            return Ok(Self { ty, content: self.content.clone() });
        }
        let Content::Address { variable, offset } = self.content else {
            return Ok(Self::bits(ty, self.lane(0)?.wrapping_add(bytes)));
        };
        ensure!(ty.bits() == 64, "part of an address is not supported as a constant");
        Ok(Self { ty, content: Content::Address { variable, offset: offset.wrapping_add(bytes) } })
    }

    fn convert(&self, op: Spirv, ty: Type) -> Result<Self> {
        match opcodes::cast(op, self.ty, ty)? {
            _ if self.ty == ty => Ok(self.clone()),
            Cast::PointerToInt | Cast::IntToPointer | Cast::AddressSpace => self.moved(ty, 0),
            Cast::Bits => Self::from_lanes(ty, |lane| {
                let (from, to) = (self.ty.bits() as usize, ty.bits() as usize);
                let bit = |index: usize| self.lane(index / from).map(|bits| bits >> (index % from) & 1);
                (0..to).map(|index| Ok(bit(lane * to + index)? << index)).sum()
            }),
            cast => Self::evaluate(Op::Cast(cast), ty, &[self]),
        }
    }
}

impl<'a> Declarations<'a> {
    /// A constant or the address of a variable, with the id of its type.
    pub fn typed_constant(&self, id: u32) -> Result<(Constant, u32)> {
        match self.entities.get(id) {
            Some(Entity::Constant(constant, type_id)) => Ok((constant.clone(), *type_id)),
            Some(Entity::Variable(variable)) => {
                let content = Content::Address { variable: id, offset: 0 };
                Ok((Constant { ty: Type::pointer(variable.space), content }, variable.type_id))
            }
            Some(Entity::Function(_)) => bail!("%{id} is a function: OpConstantFunctionPointerINTEL gives its address"),
            _ => Err(self.not_a("a value", id)),
        }
    }

    pub fn constant(&self, id: u32) -> Result<Constant> {
        Ok(self.typed_constant(id)?.0)
    }

    /// The bits and the width of an id that is an integer constant.
    #[inline]
    pub fn known_integer(&self, id: u32) -> Option<(u64, u32)> {
        match self.entities.get(id)? {
            Entity::Constant(Constant { ty, content: Content::Bits(bits) }, _) if ty.is_int() && !ty.is_vector() => {
                Some((*bits, ty.bits()))
            }
            _ => None,
        }
    }

    pub fn integer(&self, id: u32) -> Result<u64> {
        self.known_integer(id).map(|(bits, _)| bits).ok_or_else(|| self.not_a("an integer constant", id))
    }

    pub fn declare_constant(&self, instruction: Instruction<'a>, aggregates: &Aggregates) -> Result<Entity<'a>> {
        use Spirv::*;
        let (op, ([type_id, id], operands)) = (instruction.op()?, leading(instruction.operands)?);
        let ty = self.value_type(type_id)?;
        let specialization_id = self.decorations(id).specialization_id;
        let given = self.options.specializations.iter().rfind(|(id, _)| Some(*id) == specialization_id);
        let given = given.map(|&(_, bits)| bits);
        let constant = match op {
            ConstantTrue | ConstantFalse | SpecConstantTrue | SpecConstantFalse => {
                let value = given.map_or(matches!(op, ConstantTrue | SpecConstantTrue), |bits| bits != 0);
                self::Constant::bits(Type::BOOL, value.into())
            }
            Constant | SpecConstant => {
                ensure!(!ty.is_vector() && (ty.is_int() || ty.is_float()), "{} is not a number", ty);
                ensure!(operands.len() as u32 == ty.bits().div_ceil(32), "the literal is not as wide as {}", ty);
                self::Constant::bits(ty, given.unwrap_or(number(operands)))
            }
            ConstantSampler => {
                let [mode, normalized, filter] = exactly(operands)?;
                let Some(&addressing) = SamplerState::ADDRESSINGS.get(mode as usize).filter(|_| filter < 2) else {
                    bail!("the sampler's modes are not known")
                };
                let state = SamplerState { addressing, normalized: normalized != 0, linear: filter != 0 };
                self::Constant::bits(Handle::SAMPLER, state.bits())
            }
            ConstantNull => self::Constant::bits(ty, 0),
            ConstantFunctionPointerINTEL => {
                ensure!(ty.address_space().is_some(), "a function's address is a pointer, not {}", ty);
                self::Constant { ty, content: Content::Function(exactly::<1>(operands)?[0]) }
            }
            Undef => self::Constant { ty, content: Content::Undefined },
            ConstantComposite | SpecConstantComposite => {
                let ids = operands.iter().copied().chain(self.continuation(instruction));
                let members = ids.map(|id| self.constant(id)).collect::<Result<_>>()?;
                self::Constant::composite(ty, members, aggregates)?
            }
            SpecConstantOp => {
                let Decorations { saturated, rounding, .. } = self.decorations(id);
                ensure!(
                    !saturated && rounding.is_none(),
                    "saturation and rounding modes are not supported in a constant"
                );
                let ([opcode], operands) = leading(operands)?;
                let op = Spirv::from_u32(opcode).ok_or_else(|| problem!("the opcode {opcode} is not known"))?;
                self.operate(op, ty, operands, aggregates)?
            }
            _ => return Err(unsupported(op)),
        };
        ensure!(constant.ty == ty, "the constant is {}, not {}", constant.ty, ty);
        Ok(Entity::Constant(constant, type_id))
    }

    /// The result of an `OpSpecConstantOp`. The caller checks its type.
    fn operate(&self, op: Spirv, ty: Type, operands: &[u32], aggregates: &Aggregates) -> Result<Constant> {
        let ([first], rest) = leading(operands)?;
        let (x, x_type) = self.typed_constant(first)?;
        let binary = |op: Op, x: &Constant, y: &Constant| {
            opcodes::check_binary(op, ty, x.ty, y.ty)?;
            match (op, &x.content) {
                (Op::Binary(Binary::Add), Content::Address { .. }) => x.moved(ty, y.lane(0)?),
                (Op::Binary(Binary::Sub), Content::Address { .. }) => x.moved(ty, y.lane(0)?.wrapping_neg()),
                _ => Constant::evaluate(op, ty, &[x, y]),
            }
        };
        let second = || self.constant(exactly::<1>(rest)?[0]);
        if let Some(op) = opcodes::binary(op) {
            return binary(op, &x, &second()?);
        }
        match op {
            _ if opcodes::is_conversion(op) => x.convert(op, ty),
            Spirv::SNegate => binary(Op::Binary(Binary::Sub), &Constant::bits(ty, 0), &x),
            Spirv::Not | Spirv::LogicalNot => {
                binary(Op::Binary(Binary::Xor), &x, &Constant::from_lanes(ty, |_| Ok(!0))?)
            }
            Spirv::FNegate if ty.is_float() && x.ty == ty => Constant::evaluate(Op::Unary(Unary::FNeg), ty, &[&x]),
            Spirv::SMod | Spirv::FMod => {
                let ops = if op == Spirv::SMod { [Binary::SRem, Binary::Add] } else { [Binary::FRem, Binary::FAdd] };
                let y = second()?;
                let remainder = binary(Op::Binary(ops[0]), &x, &y)?;
                let moved = binary(Op::Binary(ops[1]), &remainder, &y)?;
                Constant::from_lanes(ty, |lane| {
                    let (bits, sign) = (remainder.lane(lane)?, 1 << (ty.bits() - 1));
                    let zero = bits & if ty.is_float() { !sign } else { !0 } == 0;
                    if !zero && (bits ^ y.lane(lane)?) & sign != 0 { moved.lane(lane) } else { Ok(bits) }
                })
            }
            Spirv::Select => {
                let [if_true, if_false] = exactly(rest)?.map(|id| self.constant(id));
                let (if_true, if_false) = (if_true?, if_false?);
                let fits = x.ty == Type::BOOL || x.ty == ty.with_element(Type::BOOL);
                ensure!(fits && if_true.ty == ty && if_false.ty == ty, "the operands' types do not suit a selection");
                let chosen = |lane| x.lane(lane).map(|condition| if condition != 0 { &if_true } else { &if_false });
                if x.ty.is_vector() {
                    Constant::from_lanes(ty, |lane| chosen(lane)?.lane(lane))
                } else {
                    chosen(0).cloned()
                }
            }
            Spirv::CompositeExtract => rest.iter().try_fold(x, |whole, &index| whole.member(index.into(), aggregates)),
            Spirv::CompositeInsert => {
                let ([whole], path) = leading(rest)?;
                self.constant(whole)?.with_member(path, x, aggregates, &self.budget)
            }
            Spirv::VectorShuffle => {
                let ([y], lanes) = leading(rest)?;
                let pool = [x.members(aggregates, &self.budget)?, self.constant(y)?.members(aggregates, &self.budget)?]
                    .concat();
                let undefined = Constant { ty: ty.element(), content: Content::Undefined };
                let members = lanes.iter().map(|&lane| pool.get(lane as usize).unwrap_or(&undefined).clone());
                Constant::composite(ty, members.collect(), aggregates)
            }
            Spirv::AccessChain | Spirv::InBoundsAccessChain | Spirv::PtrAccessChain | Spirv::InBoundsPtrAccessChain => {
                let mut current = self.pointee(x_type)?;
                let mut offset = 0_u64;
                for (place, &id) in rest.iter().enumerate() {
                    let (index, bits) = self.known_integer(id).ok_or_else(|| self.not_a("an integer constant", id))?;
                    let step;
                    (current, step) = self.step(op, place, current, Some(index), aggregates)?;
                    offset = offset.wrapping_add(step.bytes(index, bits));
                }
                x.moved(x.ty, offset)
            }
            _ => bail!("Op{op:?} of {} is not supported in a constant", x.ty),
        }
    }
}
