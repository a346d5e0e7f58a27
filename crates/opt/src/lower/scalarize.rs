//! Splits vector operations into one operation for each element: the lanes of the machine are work-items, not elements.
//!
//! Loads and stores stay whole, since one message can move several dwords. A variable index becomes selects.

use smallvec::smallvec;
use xebec_ir::{Binary, Builder, Cast, Contents, Instruction, IntPredicate, Op, Type, Value};

use super::bits::repack;
use super::parts::{Pieces, Scheme, split};
use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "scalarize",
    summary: "Splits vector operations, except loads and stores, into scalar ones",
    run: |unit, optimizer| {
        // Only the builtins that this leaves work element by element.
        if super::has(&unit.function, Contents::BUILTIN, |instruction| matches!(instruction.op, Op::Builtin(_))) {
            (super::builtins::THIN.run)(unit, optimizer)?;
        }
        split::<Elements>(&mut unit.function);
        Ok(())
    },
};

/// A vector is its elements.
pub struct Elements;

impl Scheme for Elements {
    const KINDS: Contents = Contents::VECTOR;

    fn parts(ty: Type) -> Option<(Type, usize)> {
        ty.is_vector().then(|| (ty.element(), ty.lanes()))
    }

    fn take_apart(builder: &mut Builder, value: Value) -> Pieces {
        let ty = builder.ty(value);
        match builder.function.constant_bits(value) {
            _ if !ty.is_vector() => smallvec![value],
            Some(bits) => smallvec![builder.constant(ty.element(), bits); ty.lanes()],
            None => (0..ty.lanes()).map(|index| builder.extract(value, index)).collect(),
        }
    }

    fn put_together(builder: &mut Builder, parts: &[Value], ty: Type) -> Value {
        if ty.is_vector() { builder.push(Op::Build, ty, parts) } else { parts[0] }
    }

    fn rule(builder: &mut Builder, instruction: &Instruction, operands: &[Pieces]) -> Option<Pieces> {
        let (element, count) = (instruction.ty.element(), instruction.ty.lanes());
        Some(match (instruction.op, operands) {
            (Op::Build, _) if instruction.ty.is_vector() => operands.iter().map(|operand| operand[0]).collect(),
            (Op::ExtractElement, [vector, index]) => smallvec![extract(builder, vector, index[0])],
            (Op::InsertElement, [vector, element, index]) => insert(builder, vector, element[0], index[0]),
            (Op::Cast(Cast::Bits), [source]) if source.len() != count => {
                repack(builder, source, std::iter::repeat_n(element, count))
            }
            (Op::Cast(Cast::Bits), [source]) => source.iter().map(|&x| builder.cast(Cast::Bits, x, element)).collect(),
            (op, _) if is_elementwise(op) => (0..count)
                .map(|index| {
                    let scalars: Pieces = operands.iter().map(|operand| operand[index % operand.len()]).collect();
                    builder.push_with(op, element, &scalars, instruction.flags)
                })
                .collect(),
            _ => return None,
        })
    }
}

fn is_elementwise(op: Op) -> bool {
    use Op::*;
    matches!(op, Unary(_) | Binary(_) | Fma | IntCompare(_) | FloatCompare(_) | Cast(_) | Offset(_) | Builtin(_))
}

/// A tree of selects, one level for each bit of the index.
fn extract(builder: &mut Builder, vector: &[Value], index: Value) -> Value {
    if let Some(index) = builder.function.constant_bits(index) {
        let element = usize::try_from(index).ok().and_then(|index| vector.get(index).copied());
        return element.unwrap_or_else(|| builder.function.undefined(builder.ty(vector[0])));
    }
    let index = builder.resize(index, Type::I32, false);
    let mut level = Pieces::from_slice(vector);
    let mut mask = 1;
    while level.len() > 1 {
        let bit = builder.binary_constant(Binary::And, index, mask);
        let is_odd = builder.compare_constant(IntPredicate::Ne, bit, 0);
        let choose = |pair: &[Value]| pair.get(1).map_or(pair[0], |&odd| builder.select(is_odd, odd, pair[0]));
        level = level.chunks(2).map(choose).collect();
        mask *= 2;
    }
    level[0]
}

fn insert(builder: &mut Builder, vector: &[Value], element: Value, index: Value) -> Pieces {
    let places = (0..).zip(vector.iter().copied());
    if let Some(index) = builder.function.constant_bits(index) {
        return places.map(|(place, old)| if place == index { element } else { old }).collect();
    }
    let index = builder.resize(index, Type::I32, false);
    let choose = |(place, old): (u64, Value)| {
        let is_here = builder.compare_constant(IntPredicate::Eq, index, place);
        builder.select(is_here, element, old)
    };
    places.map(choose).collect()
}
