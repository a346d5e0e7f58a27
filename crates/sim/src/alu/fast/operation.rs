//! Which instructions have a fast form: those for which 32 bits a lane give the exact result.

use xebec_isa::{Condition, File, Instruction, Opcode, Source, Type};

use super::{Fast, Run};
use crate::alu::operations::function_of;

/// Declares the operations, and the choice of the code that is specialised for each.
macro_rules! operations {
    ($($(#[$note:meta])* $name:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Operation {
            $($(#[$note])* $name,)*
        }

        impl Operation {
            pub const ALL: &[Operation] = &[$(Operation::$name),*];

            pub fn code<const N: usize>(self) -> Run {
                match self {
                    $(Operation::$name => Fast::run::<N, { Operation::$name as usize }>,)*
                }
            }
        }
    };
}

operations! {
    Move,
    Not,
    Select,
    Add,
    Add3,
    Multiply,
    MultiplyAdd,
    /// `mul` of a dword and a word into the accumulator.
    MultiplyWide,
    /// `mach` without `AccWrEn`.
    LowerProduct,
    /// `mach` with `AccWrEn`.
    UpperProduct,
    AddWithCarry,
    SubtractWithBorrow,
    And,
    Or,
    Xor,
    Boolean,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    RotateLeft,
    RotateRight,
    Compare,
    /// `sel` with a condition, on integers.
    Choose,
    FloatChoose,
    FloatAdd,
    FloatMultiply,
    FloatMultiplyAdd,
    /// `math` with one source, or a rounding to an integer.
    FloatFunction,
    ToFloat,
    FromFloat,
}

/// How dwords are read as numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Domain {
    Signed,
    Unsigned,
    Float,
}

/// The domain in which a dword holds each of these sources' values exactly.
fn domain_of(sources: &[Source]) -> Option<Domain> {
    let small = |source: &Source| source.bits().is_some_and(|bits| bits >> (8 * source.ty.bytes() - 1) == 0);
    if sources.iter().all(|source| source.ty == Type::F) {
        Some(Domain::Float)
    } else if sources.iter().any(|source| source.ty.is_float()) {
        None
    } else if sources.iter().all(|source| source.ty != Type::UD || small(source)) {
        Some(Domain::Signed)
    } else {
        let unsigned = |source: &Source| !source.negate && (!source.ty.is_signed() || small(source));
        sources.iter().all(unsigned).then_some(Domain::Unsigned)
    }
}

/// The operation, and the domain in which it reads its sources if that matters.
pub(super) fn operation_of(instruction: &Instruction) -> Option<(Operation, Domain)> {
    let (sources, result) = (instruction.used_sources(), instruction.destination.ty);
    let types = || sources.iter().map(|source| source.ty).chain([result]);
    let unusual = |ty: Type| ty.bytes() == 8 || ty.is_packed_vector() || ty == Type::BF;
    let carries = matches!(instruction.opcode, Opcode::Addc | Opcode::Subb);
    if instruction.saturate
        || types().any(unusual)
        || matches!(instruction.condition, Some(Condition::Overflow | Condition::Unordered))
        || (instruction.writes_accumulator != carries && instruction.opcode != Opcode::Mach)
    {
        return None;
    }
    let (integers, floats) = (types().all(|ty| !ty.is_float()), types().all(|ty| ty == Type::F));
    let copies = integers || types().all(|ty| ty == result);
    let unmodified = sources.iter().all(|source| !source.negate);
    let first = sources.first()?;
    let in_accumulator = instruction.destination.operand.is_in(File::Accumulator);
    let operation = match (instruction.opcode, instruction.condition) {
        (Opcode::Mov, _) if copies => Operation::Move,
        (Opcode::Mov, _) if result == Type::F && !first.ty.is_float() => Operation::ToFloat,
        (Opcode::Mov, _) if first.ty == Type::F && matches!(result, Type::D | Type::UD) => Operation::FromFloat,
        (Opcode::Sel, None) if copies => Operation::Select,
        (Opcode::Sel, Some(Condition::Less | Condition::GreaterOrEqual))
            if (integers || floats) && instruction.predicate.is_none() =>
        {
            if floats {
                Operation::FloatChoose
            } else {
                Operation::Choose
            }
        }
        (Opcode::Cmp, Some(_)) => Operation::Compare,
        (Opcode::Add, _) if floats => Operation::FloatAdd,
        (Opcode::Mul, _) if floats => Operation::FloatMultiply,
        (Opcode::Mad, _) if floats => Operation::FloatMultiplyAdd,
        _ if floats && function_of(instruction).is_some() => Operation::FloatFunction,
        _ if !integers => return None,
        (Opcode::Add, _) => Operation::Add,
        (Opcode::Add3, _) => Operation::Add3,
        (Opcode::Mul, _) if !in_accumulator => Operation::Multiply,
        (Opcode::Mul, None) if unmodified && result.bytes() == 4 && sources[1].ty.bytes() < 4 => {
            Operation::MultiplyWide
        }
        (Opcode::Mad, _) => Operation::MultiplyAdd,
        (Opcode::Mach, _) if unmodified && instruction.writes_accumulator => Operation::UpperProduct,
        (Opcode::Mach, _) if unmodified => Operation::LowerProduct,
        (Opcode::Addc, _) => Operation::AddWithCarry,
        (Opcode::Subb, _) => Operation::SubtractWithBorrow,
        (Opcode::Not, _) => Operation::Not,
        (Opcode::And, _) => Operation::And,
        (Opcode::Or, _) => Operation::Or,
        (Opcode::Xor, _) => Operation::Xor,
        (Opcode::Shl, _) => Operation::ShiftLeft,
        (Opcode::Shr, _) => Operation::ShiftRight,
        (Opcode::Asr, _) if first.ty != Type::UD => Operation::ShiftRightSigned,
        (Opcode::Asr, _) if !first.negate => Operation::ShiftRight,
        (Opcode::Rol, _) if first.ty.bytes() == 4 => Operation::RotateLeft,
        (Opcode::Ror, _) if first.ty.bytes() == 4 => Operation::RotateRight,
        (Opcode::Bfn, _) => Operation::Boolean,
        _ => return None,
    };
    let orders = matches!(operation, Operation::Compare | Operation::Choose | Operation::ToFloat);
    Some((operation, if orders { domain_of(sources)? } else { Domain::Unsigned }))
}
