//! Widens integers of widths that the machine lacks, and arithmetic on truth values.
//!
//! An odd integer lives zero-extended in an `i32` or an `i64`. The simplifier drops the masks that known bits make
//! needless.

use smallvec::smallvec;
use xebec_ir::{Binary, Builder, Cast, Contents, Function, Instruction, Op, Rewrite, Scalar, Type, Unary, Value};

use super::bits::shift;
use super::parts::{Pieces, Scheme, split};
use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "widen-odd-integers",
    summary: "Computes integers of odd widths, and arithmetic on i1, in i32 or i64",
    run: |unit, _| {
        let function = &mut unit.function;
        split::<Widened>(function);
        if super::has(function, Contents::TRUTH, |instruction| is_arithmetic_on_truth(function, instruction)) {
            function.rewrite_all(widen_truth);
        }
        Ok(())
    },
};

struct Widened;

impl Scheme for Widened {
    const KINDS: Contents = Contents::ODD_INTEGER;

    fn parts(ty: Type) -> Option<(Type, usize)> {
        match ty {
            Type::Scalar(Scalar::Int(1 | 8 | 16 | 32 | 64)) => None,
            Type::Scalar(Scalar::Int(bits)) => Some((if bits < 32 { Type::I32 } else { Type::I64 }, 1)),
            _ => None,
        }
    }

    fn take_apart(builder: &mut Builder, value: Value) -> Pieces {
        let wide = holder(builder.ty(value));
        match builder.function.constant_bits(value) {
            Some(bits) => smallvec![builder.constant(wide, bits)],
            None => smallvec![builder.resize(value, wide, false)],
        }
    }

    fn put_together(builder: &mut Builder, parts: &[Value], ty: Type) -> Value {
        builder.resize(parts[0], ty, false)
    }

    fn rule(builder: &mut Builder, instruction: &Instruction, operands: &[Pieces]) -> Option<Pieces> {
        let operands: Pieces = operands.iter().map(|operand| operand[0]).collect();
        let wide = compute(builder, instruction, &operands)?;
        let is_odd = Self::parts(instruction.ty).is_some();
        Some(smallvec![if is_odd { builder.binary_constant(Binary::And, wide, instruction.ty.mask()) } else { wide }])
    }
}

fn holder(ty: Type) -> Type {
    Widened::parts(ty).map_or(ty, |parts| parts.0)
}

fn is_arithmetic_on_truth(function: &Function, instruction: &Instruction) -> bool {
    match instruction.op {
        Op::Binary(Binary::And | Binary::Or | Binary::Xor) => false,
        Op::Unary(_) | Op::Binary(_) => instruction.ty == Type::BOOL,
        Op::IntCompare(_) => function.ty(instruction.operands[0]) == Type::BOOL,
        _ => false,
    }
}

fn widen_truth(builder: &mut Builder, value: Value) -> Rewrite {
    if !is_arithmetic_on_truth(builder.function, &builder.function[value]) {
        return Rewrite::Keep;
    }
    let instruction = builder.function[value].clone();
    let operands: Pieces = instruction.operands.iter().map(|&x| builder.resize(x, Type::I32, false)).collect();
    let wide = compute(builder, &instruction, &operands).expect("all arithmetic can be widened");
    Rewrite::Replace(builder.resize(wide, Type::BOOL, false))
}

/// The instruction on its zero-extended operands. The bits above the result's own width may be anything.
fn compute(builder: &mut Builder, instruction: &Instruction, operands: &[Value]) -> Option<Value> {
    let (&x, &y) = (operands.first()?, operands.last()?);
    let bits = builder.ty(*instruction.operands.last()?).bits();
    let spare = builder.ty(y).bits() - bits;
    let signed = |builder: &mut Builder, value: Value| {
        let raised = shift(builder, Binary::Shl, value, spare);
        shift(builder, Binary::AShr, raised, spare)
    };
    let result = holder(instruction.ty);
    Some(match instruction.op {
        Op::Unary(op) => {
            let x = if op == Unary::Abs { signed(builder, x) } else { x };
            let wide = builder.unary(op, x);
            match op {
                Unary::LeadingZeros => builder.binary_constant(Binary::Sub, wide, spare.into()),
                Unary::TrailingZeros => builder.binary_constant(Binary::UMin, wide, bits.into()),
                Unary::ReverseBits => shift(builder, Binary::LShr, wide, spare),
                _ => wide,
            }
        }
        Op::Binary(op) => {
            let (x, y) = match op {
                Binary::SDiv | Binary::SRem | Binary::SMin | Binary::SMax => (signed(builder, x), signed(builder, y)),
                Binary::AShr => (signed(builder, x), y),
                Binary::UMulHigh => (shift(builder, Binary::Shl, x, spare), y),
                Binary::SMulHigh => (shift(builder, Binary::Shl, x, spare), signed(builder, y)),
                Binary::RotateLeft => return Some(rotate(builder, x, y, bits)),
                _ => (x, y),
            };
            builder.binary(op, x, y)
        }
        Op::IntCompare(predicate) => {
            let raise = if predicate.is_signed() { spare } else { 0 };
            let [x, y] = [x, y].map(|operand| shift(builder, Binary::Shl, operand, raise));
            builder.compare(predicate, x, y)
        }
        Op::Cast(Cast::Bits) if builder.ty(instruction.operands[0]) != instruction.ty => return None,
        Op::Cast(Cast::Bits | Cast::Truncate | Cast::ZeroExtend) => builder.resize(x, result, false),
        Op::Cast(Cast::SignExtend) => {
            let x = signed(builder, x);
            builder.resize(x, result, true)
        }
        Op::Cast(Cast::SignedToFloat) => {
            let x = signed(builder, x);
            builder.cast(Cast::SignedToFloat, x, result)
        }
        Op::Cast(Cast::FloatToUnsigned) => {
            let wide = builder.cast(Cast::FloatToUnsigned, x, result);
            builder.binary_constant(Binary::UMin, wide, instruction.ty.mask())
        }
        Op::Cast(Cast::FloatToSigned) => {
            let (wide, greatest) = (builder.cast(Cast::FloatToSigned, x, result), instruction.ty.mask() >> 1);
            let capped = builder.binary_constant(Binary::SMin, wide, greatest);
            builder.binary_constant(Binary::SMax, capped, !greatest)
        }
        Op::Cast(cast) => builder.cast(cast, x, result),
        Op::Allocate { .. } => builder.push(instruction.op, result, &[x]),
        Op::Offset(_) => {
            let index = signed(builder, y);
            builder.push_with(instruction.op, result, &[x, index], instruction.flags)
        }
        _ => return None,
    })
}

fn rotate(builder: &mut Builder, x: Value, amount: Value, bits: u32) -> Value {
    let width = builder.constant(builder.ty(x), bits.into());
    let left = builder.binary(Binary::URem, amount, width);
    let right = builder.sub(width, left);
    let (upper, lower) = (builder.shl(x, left), builder.lshr(x, right));
    builder.or(upper, lower)
}
