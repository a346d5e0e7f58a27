//! The instructions that are one IR instruction each, with their type rules. Function bodies and `OpSpecConstantOp`
//! share them.

use spirv::Op as Spirv;
use xebec_ir::{Binary, Cast, FloatPredicate, IntPredicate, Op, Type};

use crate::error::{Result, ensure};

/// The operation on two values of one type.
#[inline]
pub fn binary(op: Spirv) -> Option<Op> {
    use Spirv::*;
    const EQUAL: FloatPredicate = FloatPredicate::EQUAL;
    const GREATER: FloatPredicate = FloatPredicate::GREATER;
    const LESS: FloatPredicate = FloatPredicate::LESS;
    const UNORDERED: FloatPredicate = FloatPredicate::UNORDERED;
    Some(match op {
        IAdd => Op::Binary(Binary::Add),
        ISub => Op::Binary(Binary::Sub),
        IMul => Op::Binary(Binary::Mul),
        UDiv => Op::Binary(Binary::UDiv),
        SDiv => Op::Binary(Binary::SDiv),
        UMod => Op::Binary(Binary::URem),
        SRem => Op::Binary(Binary::SRem),
        BitwiseAnd | LogicalAnd => Op::Binary(Binary::And),
        BitwiseOr | LogicalOr => Op::Binary(Binary::Or),
        BitwiseXor | LogicalNotEqual => Op::Binary(Binary::Xor),
        ShiftLeftLogical => Op::Binary(Binary::Shl),
        ShiftRightLogical => Op::Binary(Binary::LShr),
        ShiftRightArithmetic => Op::Binary(Binary::AShr),
        FAdd => Op::Binary(Binary::FAdd),
        FSub => Op::Binary(Binary::FSub),
        FMul => Op::Binary(Binary::FMul),
        FDiv => Op::Binary(Binary::FDiv),
        FRem => Op::Binary(Binary::FRem),
        IEqual | LogicalEqual | PtrEqual => Op::IntCompare(IntPredicate::Eq),
        INotEqual | PtrNotEqual => Op::IntCompare(IntPredicate::Ne),
        ULessThan => Op::IntCompare(IntPredicate::Ult),
        ULessThanEqual => Op::IntCompare(IntPredicate::Ule),
        UGreaterThan => Op::IntCompare(IntPredicate::Ugt),
        UGreaterThanEqual => Op::IntCompare(IntPredicate::Uge),
        SLessThan => Op::IntCompare(IntPredicate::Slt),
        SLessThanEqual => Op::IntCompare(IntPredicate::Sle),
        SGreaterThan => Op::IntCompare(IntPredicate::Sgt),
        SGreaterThanEqual => Op::IntCompare(IntPredicate::Sge),
        FOrdEqual => Op::FloatCompare(EQUAL),
        FOrdNotEqual | LessOrGreater => Op::FloatCompare(LESS | GREATER),
        FOrdLessThan => Op::FloatCompare(LESS),
        FOrdLessThanEqual => Op::FloatCompare(LESS | EQUAL),
        FOrdGreaterThan => Op::FloatCompare(GREATER),
        FOrdGreaterThanEqual => Op::FloatCompare(GREATER | EQUAL),
        Ordered => Op::FloatCompare(!UNORDERED),
        FUnordEqual => Op::FloatCompare(UNORDERED | EQUAL),
        FUnordNotEqual => Op::FloatCompare(!EQUAL),
        FUnordLessThan => Op::FloatCompare(UNORDERED | LESS),
        FUnordLessThanEqual => Op::FloatCompare(!GREATER),
        FUnordGreaterThan => Op::FloatCompare(UNORDERED | GREATER),
        FUnordGreaterThanEqual => Op::FloatCompare(!LESS),
        Unordered => Op::FloatCompare(UNORDERED),
        _ => return None,
    })
}

/// Whether the second operand is a shift count, which may have any width.
fn is_shift(op: Op) -> bool {
    matches!(op, Op::Binary(Binary::Shl | Binary::LShr | Binary::AShr))
}

/// Checks the types of one of the [`binary`] operations.
#[inline]
pub fn check_binary(op: Op, result: Type, x: Type, y: Type) -> Result<()> {
    let truth = x.with_element(Type::BOOL);
    let fits = match op {
        Op::Binary(binary) => result == x && if binary.is_float() { x.is_float() } else { x.is_int() },
        Op::FloatCompare(_) => result == truth && x.is_float(),
        _ => result == truth && (x.is_int() || x.address_space().is_some()),
    };
    let alike = x == y || is_shift(op) && y.is_int() && y.lanes() == x.lanes();
    ensure!(fits && alike, "the operation cannot make {} from {} and {}", result, x, y);
    Ok(())
}

/// Whether [`cast`] knows the opcode.
pub fn is_conversion(op: Spirv) -> bool {
    use Spirv::*;
    let numeric = matches!(op, UConvert | SConvert | FConvert | ConvertFToU | ConvertFToS | ConvertUToF | ConvertSToF);
    let saturating = matches!(op, SatConvertSToU | SatConvertUToS);
    let pointer = matches!(op, ConvertPtrToU | ConvertUToPtr | PtrCastToGeneric | GenericCastToPtr);
    numeric
        || saturating
        || pointer
        || matches!(op, Bitcast | PtrCastToCrossWorkgroupALTERA | CrossWorkgroupCastToPtrALTERA)
}

/// The cast that a conversion is, decorations aside. It is not to be applied if the two types are the same.
pub fn cast(op: Spirv, from: Type, to: Type) -> Result<Cast> {
    use Spirv::*;
    let narrower = to.bits() < from.bits();
    let (from_pointer, to_pointer) = (from.address_space().is_some(), to.address_space().is_some());
    let (cast, fits) = match op {
        UConvert | SConvert | SatConvertSToU | SatConvertUToS => {
            let extension = if op == SConvert { Cast::SignExtend } else { Cast::ZeroExtend };
            (if narrower { Cast::Truncate } else { extension }, from.is_int() && to.is_int())
        }
        FConvert => (if narrower { Cast::FloatTruncate } else { Cast::FloatExtend }, from.is_float() && to.is_float()),
        ConvertFToU => (Cast::FloatToUnsigned, from.is_float() && to.is_int()),
        ConvertFToS => (Cast::FloatToSigned, from.is_float() && to.is_int()),
        ConvertUToF => (Cast::UnsignedToFloat, from.is_int() && to.is_float()),
        ConvertSToF => (Cast::SignedToFloat, from.is_int() && to.is_float()),
        ConvertPtrToU => (Cast::PointerToInt, from_pointer && to.is_int()),
        ConvertUToPtr => (Cast::IntToPointer, from.is_int() && to_pointer),
        Bitcast if from_pointer && !to_pointer => (Cast::PointerToInt, to == Type::I64),
        Bitcast if to_pointer && !from_pointer => (Cast::IntToPointer, from == Type::I64),
        Bitcast if !from_pointer => {
            let width = |ty: Type| ty.bits() as usize * ty.lanes();
            (Cast::Bits, width(from) == width(to) && width(from) > 0)
        }
        _ => (Cast::AddressSpace, from_pointer && to_pointer),
    };
    let same_shape = cast == Cast::Bits || from.lanes() == to.lanes();
    ensure!(fits && same_shape, "the conversion cannot make {} from {}", to, from);
    Ok(cast)
}
