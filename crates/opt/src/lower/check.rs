//! Checks that a kernel or a callee is as [`LoweredKernel`](crate::LoweredKernel) says. It always runs: a fault in a pass must
//! end in a message, not in wrong code.

use xebec_ir::{
    Binary, Block, Calling, Cast, Contents, Function, Instruction, Module, Op, Ordering, Position, Query, Refusal,
    Scalar, Surface, Table, Terminator, Type, Unary, Value,
};

use super::calls::{is_compiled, queries, targets};
use crate::Uniformity;
use crate::analysis::nests::last_in_loops;
use crate::pass::{Pass, Unit};

pub const PASS: Pass = Pass {
    name: "check-lowered",
    summary: "Refuses a kernel or callee that is not in the code generator's subset",
    run: |unit, optimizer| {
        if !is_compiled(&unit.function) {
            return Ok(());
        }
        check_lowered(&unit.function, optimizer.settings.capabilities.has_doubles)?;
        check_in_group(unit, &optimizer.module)
    },
};

/// Says what, if anything, keeps a valid function out of the code generator's subset.
pub fn check_lowered(function: &Function, has_doubles: bool) -> Result<(), Refusal> {
    let refuse = |position: Position, what: String| Err(left(function, position, &what));
    for value in function.instructions() {
        let instruction = &function[value];
        let is_ordinary = has_allowed_operands(function, instruction) && is_allowed(function, instruction);
        if !(is_ordinary || has_doubles && is_on_doubles(function, value)) {
            let types: Vec<Type> = instruction.operands.iter().map(|&operand| function.ty(operand)).collect();
            return refuse(
                instruction.position,
                format!("{:?} from {types:?} to {:?}", instruction.op, instruction.ty),
            );
        }
    }
    match check_flow(function) {
        Some((block, what)) => refuse(function[block].position, what.to_owned()),
        None => Ok(()),
    }
}

fn left(function: &Function, position: Position, what: &str) -> Refusal {
    Refusal::new(function, position, format!("lowering left {what}, which is a fault in the compiler"))
}

/// The rules that depend on more than the function itself.
fn check_in_group(unit: &Unit, module: &Module) -> Result<(), Refusal> {
    let function = &unit.function;
    if !unit.uses_stack && !function.may_have(Contents::CALL) {
        return Ok(());
    }
    for instruction in function.instructions().map(|value| &function[value]) {
        let what = match instruction.op {
            Op::Call(callee) if module.functions[callee].attributes.convention.is_none() => "a call with no convention",
            Op::Load(access) | Op::Store(access) if unit.uses_stack && access.surface == Surface::Private => {
                "private memory beside the stack"
            }
            _ => continue,
        };
        return Err(left(function, instruction.position, what));
    }
    match targets::with_varying_target(function, module, Uniformity::new).first() {
        Some(&call) => Err(left(function, function[call].position, "a call whose target varies")),
        None => Ok(()),
    }
}

fn is_scalar(ty: Type) -> bool {
    matches!(ty, Type::BOOL | Type::I8 | Type::I16 | Type::I32 | Type::F16 | Type::F32)
}

fn is_dwords(ty: Type) -> bool {
    matches!(ty, Type::Vector(Scalar::Int(32), 2..=4))
}

/// What a function can return in several dwords.
fn is_result(ty: Type) -> bool {
    matches!(ty, Type::Vector(Scalar::Int(32), 2..))
}

/// Four bytes or two halves.
fn is_packed(ty: Type) -> bool {
    matches!(ty, Type::Vector(Scalar::Int(8), 4) | Type::Vector(Scalar::Int(16), 2))
}

/// An operation that a machine with `double` has, or a cast between one and its halves.
fn is_on_doubles(function: &Function, value: Value) -> bool {
    let Instruction { op, ty, ref operands, .. } = function[value];
    let is_pair = |ty: Type| is_dwords(ty) && ty.lanes() == 2;
    match (op, operands.first().map(|&first| function.ty(first))) {
        (Op::Cast(Cast::Bits), Some(from)) => from == Type::F64 && is_pair(ty) || is_pair(from) && ty == Type::F64,
        _ => !ty.is_vector() && xebec_builtins::is_native_double(function, value),
    }
}

fn has_allowed_operands(function: &Function, instruction: &Instruction) -> bool {
    let takes_vector = matches!(instruction.op, Op::Store(_) | Op::ExtractElement);
    instruction.operands.iter().enumerate().all(|(index, &operand)| {
        let operand = &function[operand];
        if is_scalar(operand.ty) {
            return !(function.kernel.is_some() && matches!(operand.op, Op::Parameter(_)));
        }
        let is_atomic_pair = matches!(instruction.op, Op::Atomic(_)) && is_dwords(operand.ty);
        let is_packing = (operand.op, instruction.op) == (Op::Build, Op::Cast(Cast::Bits))
            && is_packed(operand.ty)
            && instruction.ty == Type::I32;
        let is_of_tile = matches!((operand.op, instruction.op), (Op::Tile(_), Op::ExtractElement));
        let is_of_call = matches!(
            (operand.op, instruction.op),
            (Op::Call(_) | Op::MatrixProduct(_) | Op::LoadRows(_), Op::ExtractElement)
        ) && is_result(operand.ty);
        !(function.kernel.is_some() && matches!(operand.op, Op::Parameter(_)))
            && (is_atomic_pair
                || is_of_call
                || is_of_tile
                || is_packing
                || takes_vector && index == 0 && is_dwords(operand.ty))
    })
}

pub(super) fn is_allowed(function: &Function, instruction: &Instruction) -> bool {
    let ty = instruction.ty;
    let operand = || function.ty(instruction.operands[0]);
    let is_number = is_scalar(ty) && ty != Type::BOOL;
    match instruction.op {
        Op::Argument { .. } | Op::BufferOffset(_) if function.kernel.is_none() => false,
        Op::Pixel(..) | Op::Property(..) => function.kernel.is_some(),
        Op::Query(query)
            if function.attributes.calling == Calling::Subroutine
                && queries::passable().any(|passed| passed == query) =>
        {
            false
        }
        Op::Phi | Op::Select => is_scalar(ty),
        Op::Unary(Unary::Abs | Unary::FNeg | Unary::FAbs | Unary::Saturate) | Op::Fma | Op::Argument { .. } => {
            is_number
        }
        Op::Unary(_) => ty.bits() == 32,
        Op::Binary(Binary::UDiv | Binary::SDiv | Binary::URem | Binary::SRem | Binary::FDiv | Binary::FRem) => false,
        Op::Binary(Binary::RotateLeft | Binary::UMulHigh | Binary::SMulHigh) => ty == Type::I32,
        Op::Binary(Binary::And | Binary::Or | Binary::Xor) => true,
        Op::Binary(_) => is_number,
        Op::IntCompare(_) | Op::FloatCompare(_) => operand() != Type::BOOL,
        Op::Cast(Cast::FloatToSigned | Cast::FloatToUnsigned) => (operand(), ty) == (Type::F32, Type::I32),
        Op::Cast(Cast::SignedToFloat | Cast::UnsignedToFloat) => operand() != Type::BOOL && ty == Type::F32,
        Op::Cast(_) => is_scalar(ty),
        Op::Build => is_dwords(ty) || is_packed(ty) || is_result(ty) && ty == function.result,
        Op::ExtractElement => {
            function.constant_bits(instruction.operands[1]).is_some_and(|index| index < operand().lanes() as u64)
        }
        Op::Load(access) | Op::Store(access) => {
            let moved = function.accessed_type(instruction);
            let fits =
                is_scalar(moved) && moved != Type::BOOL || is_dwords(moved) && access.surface != Surface::Private;
            let must_be_aligned = moved.is_vector() || access.surface == Surface::Private;
            fits && (!must_be_aligned || 8 * access.align().min(4) >= moved.bits())
        }
        Op::Atomic(atomic) => {
            let moved = function.accessed_type(instruction);
            let is_missing =
                atomic.surface == Surface::Local && (moved.is_vector() || atomic.op == xebec_ir::AtomicOp::FAdd);
            moved.bits() == 32
                && !is_missing
                && atomic.ordering == Ordering::Relaxed
                && atomic.surface != Surface::Private
        }
        Op::Query(query) => !matches!(
            query,
            Query::GlobalId(_)
                | Query::GlobalLinearId
                | Query::LocalLinearId
                | Query::SubGroupSize
                | Query::SubGroupCount
                | Query::EnqueuedSubGroupCount
        ),
        Op::Arrive(_) | Op::Await(_) | Op::Tile(_) => true,
        Op::Fence(_) | Op::Barrier(..) | Op::BufferOffset(_) | Op::SegmentAddress { .. } => true,
        Op::Call(_) | Op::FunctionAddress { .. } | Op::StackFrame { .. } | Op::FirstLane | Op::RestoreStack => true,
        Op::Shuffle | Op::MatrixProduct(_) => true,
        Op::LoadRows(access) | Op::StoreRows(access) => access.surface != Surface::Pointer,
        Op::Allocate { .. } | Op::SaveStack => ty == Type::I32,
        _ => false,
    }
}

fn check_flow(function: &Function) -> Option<(Block, &'static str)> {
    let (dominators, loops) = function.control_flow();
    let mut places = Table::filled(function.blocks.len(), 0);
    function.layout.iter().enumerate().for_each(|(place, &block)| places[block] = place);
    for &block in &function.layout {
        let goes_astray = |target: &Block| places[*target] <= places[block] && !dominators.dominates(*target, block);
        let fault = match function[block].terminator {
            _ if !dominators.is_reachable(block) => "a block that nothing reaches",
            Terminator::Unreachable | Terminator::Switch { .. } => "a switch or an `unreachable`",
            Terminator::Return(_) if places[block] + 1 < function.layout.len() => "a return before the last block",
            Terminator::Branch { if_true, if_false, .. } if if_true == if_false => "a branch with one target",
            _ if function.successors(block).iter().any(goes_astray) => "a backward edge that closes no loop",
            _ => continue,
        };
        return Some((block, fault));
    }
    let last = last_in_loops(&loops, |block| places[block] as u32);
    loops.loops.iter().find_map(|(id, data)| {
        // No block of a loop comes before its header, since only the edges that close loops go back.
        let span = places[data.header]..places[data.header] + data.places.len();
        let is_contiguous = span.contains(&(last[id] as usize));
        let ends_in_latch =
            matches!(data.latches[..], [latch] if places[latch] + 1 == span.end && loops.innermost(latch) == Some(id));
        (!is_contiguous || !ends_in_latch)
            .then_some((data.header, "a loop that does not run from its header to one latch"))
    })
}
