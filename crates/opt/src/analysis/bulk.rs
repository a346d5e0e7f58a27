//! What a few instructions count for, beyond the one that each is, where growth is bounded.
//!
//! Inlining and unrolling come before lowering, which makes hundreds of instructions of a math function or of a long
//! vector. If those counted as one, a small program could grow a hundred times past its room.

use xebec_ir::{Binary, Builtin, Contents, Flags, Function, Op, Scalar, Type, Value};

/// Lowering may make so many of an instruction that counts as one,
const FREE: usize = 16;
/// and each so many more count as another.
const MADE_OF_ONE: usize = 4;
/// About what it makes of each element of a long math function, `pow` with fast math, a division, an integer of an odd
/// width, and a byte or a word, which must be packed.
const LONG_FUNCTION: usize = 128;
const RELAXED_POWER: usize = 8;
const DIVISION: usize = 64;
const ODD_INTEGER: usize = 16;
const PACKED: usize = 3;

/// That of one instruction. It is 0 for most.
pub fn bulk(function: &Function, value: Value) -> usize {
    let instruction = &function[value];
    let ty = if let Op::Store(_) = instruction.op { function.accessed_type(instruction) } else { instruction.ty };
    let each = match (instruction.op, ty) {
        (Op::Builtin(Builtin::Pow), _) if instruction.flags.contains(Flags::APPROXIMATE) => RELAXED_POWER,
        (Op::Builtin(builtin), _) if xebec_builtins::is_long(builtin) => LONG_FUNCTION,
        (Op::Binary(Binary::FRem), _) => LONG_FUNCTION,
        (Op::InsertElement, _) if function.constant_bits(instruction.operands[2]).is_some() => return 0,
        (Op::Binary(Binary::UDiv | Binary::SDiv | Binary::URem | Binary::SRem), Type::Vector(..)) => DIVISION,
        (_, Type::Vector(Scalar::Int(8 | 16), _)) => PACKED,
        (_, Type::Vector(Scalar::Int(bits), _)) if !matches!(bits, 1 | 32 | 64) => ODD_INTEGER,
        (_, Type::Vector(..)) => 1,
        _ => return 0,
    };
    (each * ty.lanes()).saturating_sub(FREE) / MADE_OF_ONE
}

/// That of all of a function's.
pub fn total_bulk(function: &Function) -> usize {
    let may_have_any = function.may_have(Contents::BUILTIN | Contents::VECTOR);
    if may_have_any { function.instructions().map(|value| bulk(function, value)).sum() } else { 0 }
}
