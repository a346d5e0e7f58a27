//! The instructions whose results depend on their operands alone.

use smallvec::SmallVec;

use super::memory::{cast, untag};
use super::registers::{decode, encode, stored_size};
use crate::evaluate::{self, sign_extend};
use crate::{Aggregates, Binary, Cast, Flags, Instruction, Op, Type};

/// An operand's type and slots.
pub(super) type Operand<'a> = (Type, &'a [u64]);

/// `result` holds junk beforehand.
pub(super) fn compute(aggregates: &Aggregates, instruction: &Instruction, operands: &[Operand], result: &mut [u64]) {
    let Instruction { op, ty, flags, .. } = *instruction;
    let offset_of = |whole: Type, index: u64| match whole {
        Type::Aggregate(id) => aggregates.member(id, index).map_or(0, |member| member.1 as usize),
        _ => 0,
    };
    match (op, operands) {
        (Op::Select, &[(_, &[condition]), x, y]) => result.copy_from_slice(if condition != 0 { x.1 } else { y.1 }),
        (Op::Cast(Cast::Bits), &[(from, slots)]) => {
            let mut bytes: SmallVec<[u8; 64]> = SmallVec::from_elem(0, stored_size(from, slots.len()) as usize);
            encode(from, slots, &mut bytes);
            decode(ty, &bytes, result);
        }
        (Op::Cast(Cast::AddressSpace), &[(from, slots)]) => {
            if let (Some(from), Some(to)) = (from.address_space(), ty.address_space()) {
                result.iter_mut().zip(slots).for_each(|(slot, &pointer)| *slot = cast(pointer, from, to));
            }
        }
        (Op::InSpace(space), &[(_, &[pointer])]) => result[0] = (untag(pointer).0 == space).into(),
        (Op::Offset(scale), &[(_, &[pointer]), (index_type, &[index])]) => {
            result[0] = pointer.wrapping_add(scale.wrapping_mul(sign_extend(index_type.bits(), index) as u64));
        }
        (Op::Build, _) if ty.is_vector() => {
            result.iter_mut().zip(operands).for_each(|(slot, element)| *slot = element.1[0])
        }
        (Op::Build, _) => {
            operands.iter().zip(0..).for_each(|(&member, index)| insert(member, &mut result[offset_of(ty, index)..]))
        }
        (Op::ExtractElement, &[(_, vector), (_, &[index])]) => {
            result[0] = vector.get(index as usize).copied().unwrap_or(result[0])
        }
        (Op::InsertElement, &[(_, vector), (_, &[element]), (_, &[index])]) => {
            if index < vector.len() as u64 {
                result.copy_from_slice(vector);
                result[index as usize] = element;
            }
        }
        (Op::ExtractMember(index), &[(whole, slots)]) => {
            let part = &slots[offset_of(whole, index.into())..][..stored_size(ty, result.len()) as usize];
            decode(ty, &part.iter().map(|&byte| byte as u8).collect::<Vec<_>>(), result);
        }
        (Op::InsertMember(index), &[(_, whole), member]) => {
            result.copy_from_slice(whole);
            insert(member, &mut result[offset_of(ty, index.into())..]);
        }
        _ => {
            for (lane, slot) in result.iter_mut().enumerate() {
                let scalars: SmallVec<[u64; 3]> = operands.iter().map(|operand| operand.1[lane]).collect();
                let value = evaluate::scalar(op, ty.element(), operands[0].0.element(), &scalars);
                *slot = value.filter(|&value| keeps_promises(op, flags, ty.bits(), &scalars, value)).unwrap_or(*slot);
            }
        }
    }
}

fn insert((ty, slots): Operand, place: &mut [u64]) {
    let mut bytes = vec![0; stored_size(ty, slots.len()) as usize];
    encode(ty, slots, &mut bytes);
    place.iter_mut().zip(bytes).for_each(|(slot, byte)| *slot = byte.into());
}

/// Checks `nsw`, `nuw` and `exact`.
fn keeps_promises(op: Op, flags: Flags, bits: u32, operands: &[u64], result: u64) -> bool {
    let (Op::Binary(op), &[x, y], false) = (op, operands, flags.is_empty()) else { return true };
    let is_exact = |widen: &dyn Fn(u64) -> i128| match op {
        Binary::Add => widen(x) + widen(y) == widen(result),
        Binary::Sub => widen(x) - widen(y) == widen(result),
        Binary::Mul => widen(x).checked_mul(widen(y)) == Some(widen(result)),
        Binary::Shl => widen(x) << y == widen(result),
        _ => true,
    };
    let loses_bits = match op {
        Binary::UDiv => !x.is_multiple_of(y),
        Binary::SDiv => sign_extend(bits, x).wrapping_rem(sign_extend(bits, y)) != 0,
        Binary::LShr | Binary::AShr => u64::from(x.trailing_zeros()) < y,
        _ => false,
    };
    (!flags.contains(Flags::NO_SIGNED_WRAP) || is_exact(&|value| sign_extend(bits, value).into()))
        && (!flags.contains(Flags::NO_UNSIGNED_WRAP) || is_exact(&i128::from))
        && !(flags.contains(Flags::EXACT) && loses_bits)
}
