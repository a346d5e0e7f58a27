//! A rough count of the machine instructions that an IR instruction becomes.

use xebec_builtins::Routine;
use xebec_ir::{Binary, Cast, Function, ImageOp, Op, Unary, Value};

use super::alias::is_discard;

/// What a call, a library function or a division is taken to cost.
const EXPANSION: usize = 24;
/// What each half of an emulated operation on `double` is taken to cost.
const EMULATION: usize = 48;
/// What an access to an image is taken to cost: too much to run where it is not needed.
const IMAGE_ACCESS: usize = 24;

/// The estimate for one instruction, before or after lowering.
pub fn cost(function: &Function, value: Value) -> usize {
    use Binary::*;
    let instruction = &function[value];
    let ty = instruction.ty;
    let each = match instruction.op {
        Op::Phi | Op::Alloca { .. } | Op::Build | Op::ExtractElement | Op::Argument { .. } => return 0,
        Op::Property(..) | Op::Image(ImageOp::Query(_)) => return 0,
        Op::Image(_) | Op::Pixel(..) => return IMAGE_ACCESS,
        Op::Cast(Cast::Bits | Cast::Truncate | Cast::AddressSpace) | Op::Unary(Unary::FNeg | Unary::FAbs) => return 0,
        _ if is_discard(function, value) => return 0,
        Op::Load(_) | Op::Store(_) | Op::Atomic(_) => return 2,
        Op::Offset(_) | Op::Cast(Cast::ZeroExtend | Cast::SignExtend) => return ty.lanes(),
        Op::Binary(_) | Op::Unary(_) | Op::Fma if Routine::of(instruction).is_some() => EMULATION,
        Op::Call(_) | Op::Builtin(_) | Op::CopyMemory { .. } | Op::SetMemory(_) => EXPANSION,
        Op::Binary(UDiv | SDiv | URem | SRem | FRem) => EXPANSION,
        Op::Binary(FDiv) => 6,
        Op::Binary(UMulHigh | SMulHigh) => 3,
        Op::Binary(Mul) => 2,
        _ => 1,
    };
    each * ty.lanes() * if ty.bits() == 64 { 2 } else { 1 }
}
