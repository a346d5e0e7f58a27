//! Arithmetic, comparisons and conversions.

use spirv::Op as Spirv;
use xebec_ir::{
    Binary, Builtin, Cast, Conversion, Flags, FloatPredicate, IntPredicate, Op, Rounding, Type, Unary, Value,
};

use super::{Body, Definition};
use crate::constants::{self, Content};
use crate::error::{Result, ensure};
use crate::opcodes;
use crate::types::{member, member_count};
use crate::words::{exactly, leading};

const WRAP_FLAGS: Flags = Flags::NO_SIGNED_WRAP.union(Flags::NO_UNSIGNED_WRAP);

/// Checks that a type holds floats, or integers, as `float` says.
pub(super) fn check_kind(ty: Type, float: bool) -> Result<()> {
    let kind = if float { "floating-point numbers" } else { "integers" };
    ensure!(if float { ty.is_float() } else { ty.is_int() }, "the operation works on {kind}, not on {}", ty);
    Ok(())
}

impl Body<'_, '_> {
    pub(super) fn arithmetic_fence(&mut self, Definition { ty, operands, .. }: Definition) -> Result<Value> {
        ensure!(ty.is_float(), "an arithmetic fence cannot be on {}", ty);
        let x = self.typed(exactly::<1>(operands)?[0], ty)?;
        Ok(self.builder().unary(Unary::ArithmeticFence, x))
    }

    pub(super) fn binary(&mut self, Definition { op, ty, decorations, operands, .. }: Definition) -> Result<Value> {
        let op = opcodes::binary(op).expect("the caller has asked");
        let [x, y] = exactly(operands)?;
        let (x, y) = (self.operand(x)?, self.operand(y)?);
        opcodes::check_binary(op, ty, x.ty, y.ty)?;
        let flags = match op {
            Op::Binary(Binary::Add | Binary::Sub | Binary::Mul | Binary::Shl) => decorations.flags & WRAP_FLAGS,
            Op::Binary(binary) if binary.is_float() => self.float_flags(decorations)?,
            Op::FloatCompare(_) => decorations.flags & Flags::FAST,
            _ => Flags::empty(),
        };
        let mut builder = self.builder();
        let y = builder.resize(y.value, x.ty, false);
        Ok(builder.push_with(op, ty, &[x.value, y], flags))
    }

    pub(super) fn unary(&mut self, Definition { op, ty, decorations, operands, .. }: Definition) -> Result<Value> {
        let [x] = exactly(operands)?;
        let x = if op == Spirv::BitCount { self.operand(x)?.value } else { self.typed(x, ty)? };
        let mut builder = self.builder();
        let operand = builder.ty(x);
        check_kind(operand, op == Spirv::FNegate)?;
        Ok(match op {
            Spirv::FNegate => builder.push_with(Op::Unary(Unary::FNeg), ty, &[x], decorations.flags & Flags::FAST),
            Spirv::SNegate => {
                let zero = builder.constant(ty, 0);
                builder.push_with(Op::Binary(Binary::Sub), ty, &[zero, x], decorations.flags & Flags::NO_SIGNED_WRAP)
            }
            Spirv::BitReverse => builder.unary(Unary::ReverseBits, x),
            Spirv::BitCount => {
                check_kind(ty, false)?;
                let count = builder.unary(Unary::CountOnes, x);
                builder.resize(count, operand.with_element(ty.element()), false)
            }
            _ => builder.not(x),
        })
    }

    pub(super) fn select(&mut self, Definition { ty, operands, .. }: Definition) -> Result<Value> {
        let [id, if_true, if_false] = exactly(operands)?;
        let condition = match self.operand(id)? {
            whole if whole.ty == Type::BOOL => whole.value,
            _ => self.typed(id, ty.with_element(Type::BOOL))?,
        };
        let (if_true, if_false) = (self.typed(if_true, ty)?, self.typed(if_false, ty)?);
        Ok(self.builder().select(condition, if_true, if_false))
    }

    /// The remainder with the sign of the divisor.
    pub(super) fn modulo(&mut self, Definition { op, ty, operands, .. }: Definition) -> Result<Value> {
        let float = op == Spirv::FMod;
        check_kind(ty, float)?;
        let [x, y] = exactly(operands)?;
        let (x, y) = (self.typed(x, ty)?, self.typed(y, ty)?);
        let mut builder = self.builder();
        let zero = builder.constant(ty, 0);
        let remainder = builder.binary(if float { Binary::FRem } else { Binary::SRem }, x, y);
        let mut compare = |value, float_predicate, int_predicate| match float {
            true => builder.compare_floats(float_predicate, value, zero),
            false => builder.compare(int_predicate, value, zero),
        };
        let nonzero = compare(remainder, !FloatPredicate::EQUAL, IntPredicate::Ne);
        let [first, second] = [remainder, y].map(|value| compare(value, FloatPredicate::LESS, IntPredicate::Slt));
        let signs_differ = builder.xor(first, second);
        let wrong = builder.and(nonzero, signs_differ);
        let moved = builder.binary(if float { Binary::FAdd } else { Binary::Add }, remainder, y);
        Ok(builder.select(wrong, moved, remainder))
    }

    /// The operations whose result is a struct of a low and a high part.
    pub(super) fn extended(&mut self, Definition { op, ty, operands, .. }: Definition) -> Result<Value> {
        let aggregates = &self.program.module.aggregates;
        let ((part, _), (second, _)) = (member(ty, 0, aggregates)?, member(ty, 1, aggregates)?);
        let pair = !ty.is_vector() && member_count(ty, aggregates)? == 2 && part == second && part.is_int();
        ensure!(pair, "the result must be a struct of two like integers");
        let [x, y] = exactly(operands)?;
        let (x, y) = (self.typed(x, part)?, self.typed(y, part)?);
        let mut builder = self.builder();
        let parts = match op {
            Spirv::UMulExtended => [builder.mul(x, y), builder.binary(Binary::UMulHigh, x, y)],
            Spirv::SMulExtended => [builder.mul(x, y), builder.binary(Binary::SMulHigh, x, y)],
            _ => {
                let adding = op == Spirv::IAddCarry;
                let low = if adding { builder.add(x, y) } else { builder.sub(x, y) };
                let carry = builder.compare(IntPredicate::Ult, if adding { low } else { x }, y);
                [low, builder.resize(carry, part, false)]
            }
        };
        Ok(builder.push(Op::Build, ty, &parts))
    }

    pub(super) fn bit_field(&mut self, Definition { op, ty, operands, .. }: Definition) -> Result<Value> {
        check_kind(ty, false)?;
        let inserting = op == Spirv::BitFieldInsert;
        let ([base], rest) = leading(operands)?;
        let [offset, count] = exactly(rest.get(usize::from(inserting)..).unwrap_or_default())?;
        let base = self.typed(base, ty)?;
        let field = if inserting { Some(self.typed(rest[0], ty)?) } else { None };
        let [offset, count] = [self.integer(offset)?, self.integer(count)?].map(|scalar| {
            let scalar = self.builder().resize(scalar, ty.element(), false);
            self.splat(scalar, ty)
        });
        let mut builder = self.builder();
        let width = builder.constant(ty, ty.bits().into());
        let spare = builder.sub(width, count);
        let (result, if_empty) = if let Some(field) = field {
            let ones = builder.constant(ty, u64::MAX);
            let low_mask = builder.lshr(ones, spare);
            let (mask, field) = (builder.shl(low_mask, offset), builder.shl(field, offset));
            let difference = builder.xor(base, field);
            let change = builder.and(difference, mask);
            (builder.xor(base, change), base)
        } else {
            let above = builder.sub(spare, offset);
            let top = builder.shl(base, above);
            let shift = if op == Spirv::BitFieldSExtract { Binary::AShr } else { Binary::LShr };
            (builder.binary(shift, top, spare), builder.constant(ty, 0))
        };
        // An empty field would shift by the whole width.
        let empty = builder.compare_constant(IntPredicate::Eq, count, 0);
        Ok(builder.select(empty, if_empty, result))
    }

    pub(super) fn vector_operation(
        &mut self,
        Definition { op, decorations, operands, .. }: Definition,
    ) -> Result<Value> {
        let ([x], rest) = leading(operands)?;
        let x = self.vector(x)?;
        if matches!(op, Spirv::Any | Spirv::All) {
            let x = self.typed(exactly::<1>(operands)?[0], x.ty.with_element(Type::BOOL))?;
            let builtin = if op == Spirv::Any { Builtin::Any } else { Builtin::All };
            return Ok(self.builder().push(Op::Builtin(builtin), Type::BOOL, &[x]));
        }
        check_kind(x.ty, true)?;
        let ([y], flags) = (exactly(rest)?, self.float_flags(decorations)?);
        if op == Spirv::Dot {
            let y = self.typed(y, x.ty)?;
            return Ok(self.builder().push_with(Op::Builtin(Builtin::Dot), x.ty.element(), &[x.value, y], flags));
        }
        let scalar = self.typed(y, x.ty.element())?;
        let y = self.splat(scalar, x.ty);
        Ok(self.builder().push_with(Op::Binary(Binary::FMul), x.ty, &[x.value, y], flags))
    }

    pub(super) fn classify(&mut self, Definition { op, operands, .. }: Definition) -> Result<Value> {
        let x = self.operand(exactly::<1>(operands)?[0])?;
        check_kind(x.ty, true)?;
        let builtin = match op {
            Spirv::IsNan => Builtin::IsNan,
            Spirv::IsInf => Builtin::IsInf,
            Spirv::IsFinite => Builtin::IsFinite,
            Spirv::IsNormal => Builtin::IsNormal,
            _ => Builtin::SignBit,
        };
        Ok(self.builder().push(Op::Builtin(builtin), x.ty.with_element(Type::BOOL), &[x.value]))
    }

    pub(super) fn convert(&mut self, Definition { op, ty, decorations, operands, .. }: Definition) -> Result<Value> {
        use Spirv::*;
        let [source] = exactly::<1>(operands)?;
        // llvm-spirv 15 names the function itself when it compares its address.
        if op == ConvertPtrToU
            && matches!(ty, Type::Scalar(_))
            && ty.is_int()
            && self.declarations.function(source).is_ok()
        {
            return self.constant(&constants::Constant { ty, content: Content::Function(source) });
        }
        let x = self.operand(source)?;
        let mut builder = self.builder();
        // A pointer may also be reinterpreted as two 32-bit integers.
        let pointer = |ty: Type| ty.address_space().is_some();
        if op == Bitcast && (pointer(x.ty) && ty.is_vector() || x.ty.is_vector() && pointer(ty)) {
            let whole = builder.cast(opcodes::cast(op, x.ty, Type::I64)?, x.value, Type::I64);
            return Ok(builder.cast(opcodes::cast(op, Type::I64, ty)?, whole, ty));
        }
        let cast = opcodes::cast(op, x.ty, ty)?;
        let usual = if ty.is_int() && x.ty.is_float() { Rounding::TowardZero } else { Rounding::NearestEven };
        let may_round =
            matches!(op, ConvertFToU | ConvertFToS | ConvertUToF | ConvertSToF) || cast == Cast::FloatTruncate;
        let rounding = decorations.rounding.filter(|_| may_round).unwrap_or(usual);
        let may_saturate = matches!(op, UConvert | SConvert | ConvertFToU | ConvertFToS);
        let saturate = decorations.saturated && may_saturate || matches!(op, SatConvertSToU | SatConvertUToS);
        if !saturate && rounding == usual {
            return Ok(builder.cast(cast, x.value, ty));
        }
        let from_signed = matches!(op, SConvert | ConvertSToF | SatConvertSToU);
        let to_signed = matches!(op, SConvert | ConvertFToS | SatConvertUToS);
        let conversion = Conversion { from_signed, to_signed, saturate, rounding };
        Ok(builder.push(Op::Builtin(Builtin::Convert(conversion)), ty, &[x.value]))
    }
}
