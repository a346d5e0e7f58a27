//! Which instructions have a fast form: those for which 32 bits a lane give the exact result.

use xebec_isa::{Condition, Detail, File, Instruction, Opcode, Source, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operation {
    Move,
    Not,
    Select,
    Add,
    Add3,
    Multiply,
    MultiplyAdd,
    /// `mul` of a dword and a word into the accumulator.
    MultiplyWide,
    /// `mach`, which gives the upper half if it writes the accumulator.
    FinishProduct {
        upper: bool,
    },
    AddWithCarry,
    SubtractWithBorrow,
    And,
    Or,
    Xor,
    Boolean(u8),
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    RotateLeft,
    RotateRight,
    Compare(Domain, Condition),
    /// `sel` with a condition.
    Choose(Domain, Condition),
    FloatAdd,
    FloatMultiply,
    FloatMultiplyAdd,
    ToFloat(Domain),
    FromFloat(Domain),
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

pub(super) fn operation_of(instruction: &Instruction) -> Option<Operation> {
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
    Some(match (instruction.opcode, instruction.condition) {
        (Opcode::Mov, _) if copies => Operation::Move,
        (Opcode::Mov, _) if result == Type::F && !first.ty.is_float() => Operation::ToFloat(domain_of(sources)?),
        (Opcode::Mov, _) if first.ty == Type::F && result == Type::D => Operation::FromFloat(Domain::Signed),
        (Opcode::Mov, _) if first.ty == Type::F && result == Type::UD => Operation::FromFloat(Domain::Unsigned),
        (Opcode::Sel, None) if copies => Operation::Select,
        (Opcode::Sel, Some(condition @ (Condition::Less | Condition::GreaterOrEqual)))
            if (integers || floats) && instruction.predicate.is_none() =>
        {
            Operation::Choose(domain_of(sources)?, condition)
        }
        (Opcode::Cmp, Some(condition)) => Operation::Compare(domain_of(sources)?, condition),
        (Opcode::Add, _) if floats => Operation::FloatAdd,
        (Opcode::Mul, _) if floats => Operation::FloatMultiply,
        (Opcode::Mad, _) if floats => Operation::FloatMultiplyAdd,
        _ if !integers => return None,
        (Opcode::Add, _) => Operation::Add,
        (Opcode::Add3, _) => Operation::Add3,
        (Opcode::Mul, _) if !in_accumulator => Operation::Multiply,
        (Opcode::Mul, None) if unmodified && result.bytes() == 4 && sources[1].ty.bytes() < 4 => {
            Operation::MultiplyWide
        }
        (Opcode::Mad, _) => Operation::MultiplyAdd,
        (Opcode::Mach, _) if unmodified => Operation::FinishProduct { upper: instruction.writes_accumulator },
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
        _ => match instruction.detail {
            Detail::Boolean(table) => Operation::Boolean(table),
            _ => return None,
        },
    })
}
