//! The number and types of each opcode's operands.

use smallvec::SmallVec;

use super::{Check, PRIVATE, builtins, ensure, has_address};
use crate::matrix::is_rows;
use crate::{
    Access, AddressSpace, AggregateId, Atomic, AtomicOp, Flags, Function, Handle, ImageBlock, ImageShape, Instruction,
    Module, Op, PixelOp, Sampler, Scalar, Surface, Type, Unary,
};

/// The operands exist and have valid types.
pub(super) fn check(module: &Module, function: &Function, instruction: &Instruction) -> Check {
    let (op, result) = (instruction.op, instruction.ty);
    let types: SmallVec<[Type; 4]> = instruction.operands.iter().map(|&operand| function.ty(operand)).collect();
    let accesses = matches!(op, Op::Load(_) | Op::Store(_) | Op::Atomic(_) | Op::CopyMemory { .. } | Op::SetMemory(_));
    ensure!(accesses || !instruction.flags.contains(Flags::VOLATILE), "{op} cannot be volatile");
    if let Op::Call(callee) = op {
        let callee = module.functions.get(callee).ok_or("the function called does not exist")?;
        let expected: SmallVec<[Type; 4]> = callee.parameters.iter().map(|parameter| parameter.ty).collect();
        let (name, wanted, given) =
            (&callee.name, || signature(&expected, callee.result), || signature(&types, result));
        ensure!(expected == types && result == callee.result, "`{name}` is {}, but is called as {}", wanted(), given());
    } else {
        ensure!(fits(module, function, op, result, &types), "{op} cannot be {}", signature(&types, result));
    }
    Ok(())
}

fn signature(operands: &[Type], result: Type) -> String {
    format!("({}) -> {result}", operands.iter().map(Type::to_string).collect::<Vec<_>>().join(", "))
}

fn fits(module: &Module, function: &Function, op: Op, result: Type, types: &[Type]) -> bool {
    let all_like_result = || types.iter().all(|&ty| ty == result);
    let compared = |x: Type, y: Type| x == y && result == x.with_element(Type::BOOL);
    let member = |id: AggregateId, index: u64| module.aggregates.member(id, index).map(|member| member.0);
    let is_access =
        |access: Access, address: &[Type]| access.align_log2 < 32 && is_address(function, access.surface, address);
    let through_pointer = |access: Access, ty: Type| access.surface == Surface::Pointer && is_access(access, &[ty]);
    match (op, types) {
        (Op::Phi, _) => result != Type::Void && all_like_result(),
        (Op::Unary(Unary::ToBfloat), [_]) => all_like_result() && result.element() == Type::I32,
        (Op::Unary(op), [_]) => all_like_result() && if op.is_float() { result.is_float() } else { result.is_int() },
        (Op::Binary(op), [_, _]) => {
            all_like_result() && if op.is_float() { result.is_float() } else { result.is_int() }
        }
        (Op::Fma, [_, _, _]) => all_like_result() && result.is_float(),
        (Op::IntCompare(_), &[x, y]) => compared(x, y) && (x.is_int() || x.address_space().is_some()),
        (Op::FloatCompare(_), &[x, y]) => compared(x, y) && x.is_float(),
        (Op::Select, &[condition, x, y]) => {
            x == result && y == result && (condition == Type::BOOL || condition == result.with_element(Type::BOOL))
        }
        (Op::Cast(cast), &[from]) => cast.fits(from, result),
        (Op::Build, _) => match result {
            Type::Vector(..) => types.len() == result.lanes() && types.iter().all(|&ty| ty == result.element()),
            Type::Aggregate(id) => {
                module.aggregates.member_count(id) == types.len() as u64
                    && types.iter().zip(0..).all(|(&ty, index)| member(id, index) == Some(ty))
            }
            _ => false,
        },
        (Op::ExtractElement, &[vector, index]) => vector.is_vector() && result == vector.element() && is_integer(index),
        (Op::InsertElement, &[vector, element, index]) => {
            vector.is_vector() && result == vector && element == vector.element() && is_integer(index)
        }
        (Op::ExtractMember(index), &[Type::Aggregate(id)]) => member(id, index.into()) == Some(result),
        (Op::InsertMember(index), &[whole @ Type::Aggregate(id), part]) => {
            result == whole && member(id, index.into()) == Some(part)
        }
        (Op::Alloca { align, .. }, []) => align.is_power_of_two() && result == PRIVATE,
        (Op::Allocate { align }, &[count]) => {
            let is_lowered = count == Type::I32 && result == Type::I32 && align <= 16;
            align.is_power_of_two() && (is_lowered || is_integer(count) && result == PRIVATE)
        }
        (Op::SaveStack, []) | (Op::FirstLane, [_]) if result == Type::I32 => all_like_result(),
        (Op::Shuffle, [Type::I32, Type::I32]) => result == Type::I32,
        (Op::Tile(tile), _) => tile.fits(result, types),
        (Op::Collective(collective), _) => collective.fits(result, types),
        (Op::MatrixProduct(product), _) => product.fits(result, types),
        (Op::LoadRows(access), address) => is_rows(result) && is_block_address(function, access, address),
        (Op::StoreRows(access), _) => {
            let (rows, address) = types.split_at(types.len().saturating_sub(access.surface.address_operands()));
            let are_rows = matches!(rows.len(), 1 | 2 | 4 | 8) && rows.iter().all(|&row| row == Type::I32);
            result == Type::Void && are_rows && is_block_address(function, access, address)
        }
        (Op::SaveStack, []) => result == PRIVATE,
        (Op::RestoreStack, [PRIVATE | Type::I32]) => result == Type::Void,
        (Op::FunctionAddress { function, .. }, []) => result == Type::I32 && has_address(module, function),
        (Op::Offset(_), &[pointer, index]) => is_pointer(pointer) && result == pointer && is_integer(index),
        (Op::InSpace(_), &[pointer]) => pointer == Type::pointer(AddressSpace::Generic) && result == Type::BOOL,
        (Op::Load(access), address) => result != Type::Void && is_access(access, address),
        (Op::Store(access), [_, address @ ..]) => result == Type::Void && is_access(access, address),
        (Op::Atomic(atomic), _) => is_atomic(function, atomic, result, types),
        (Op::CopyMemory { target, source, .. }, &[to, from, count]) => {
            result == Type::Void && through_pointer(target, to) && through_pointer(source, from) && is_integer(count)
        }
        (Op::SetMemory(access), &[to, Type::I8, count]) => {
            result == Type::Void && through_pointer(access, to) && is_integer(count)
        }
        (Op::Fence(_) | Op::Barrier(..) | Op::Arrive(_) | Op::Await(_), []) => result == Type::Void,
        (Op::Query(_) | Op::SegmentAddress { .. } | Op::StackFrame { .. }, []) => result == Type::I32,
        (Op::BufferOffset(parameter), []) => is_address(function, Surface::Buffer(parameter), &[result]),
        (Op::Image(op), _) => op.fits(result, types),
        (Op::Pixel(image, op), _) => is_pixel_access(function, image, op, result, types),
        (Op::Property(parameter, property), []) => {
            result == Type::I32
                && handle(function, parameter).is_some_and(|it| (it == Handle::Sampler) == property.is_of_sampler())
        }
        (Op::Builtin(builtin), _) => builtins::fits(builtin, result, types),
        (Op::Argument { parameter, offset }, []) => {
            function.parameters.get(usize::from(parameter)).filter(|it| it.handle.is_none()).is_some_and(|parameter| {
                let size =
                    parameter.by_value.map_or(module.aggregates.layout(parameter.ty).size, |bytes| bytes.size.into());
                matches!(result, Type::Scalar(scalar) if u64::from(offset) + u64::from(scalar.size()) <= size)
            })
        }
        _ => false,
    }
}

pub(super) fn is_integer(ty: Type) -> bool {
    matches!(ty, Type::Scalar(Scalar::Int(_)))
}

pub(super) fn is_pointer(ty: Type) -> bool {
    matches!(ty, Type::Scalar(Scalar::Pointer(_)))
}

fn is_block_address(function: &Function, access: Access, address: &[Type]) -> bool {
    let is_global = match access.surface {
        Surface::Pointer => address == [Type::pointer(AddressSpace::Global)],
        surface => matches!(surface, Surface::Flat | Surface::Buffer(_)),
    };
    is_global && access.align() >= 4 && is_address(function, access.surface, address)
}

fn is_address(function: &Function, surface: Surface, address: &[Type]) -> bool {
    match (surface, address) {
        (Surface::Pointer, &[pointer]) => is_pointer(pointer),
        (Surface::Flat, [Type::I32, Type::I32]) | (Surface::Local | Surface::Private, [Type::I32]) => true,
        (Surface::Buffer(index), [Type::I32]) => {
            let parameter = function.parameters.get(usize::from(index));
            let buffer = parameter.filter(|it| it.handle.is_none() && it.by_value.is_none());
            let space = buffer.and_then(|parameter| parameter.ty.address_space());
            matches!(space, Some(AddressSpace::Global | AddressSpace::Constant))
        }
        _ => false,
    }
}

fn handle(function: &Function, parameter: u16) -> Option<Handle> {
    function.parameters.get(usize::from(parameter))?.handle
}

fn is_pixel_access(function: &Function, image: u16, op: PixelOp, result: Type, types: &[Type]) -> bool {
    let Some(Handle::Image(shape, _)) = handle(function, image) else { return false };
    let (coordinates, channels) = (shape.extents().len(), Type::Vector(Scalar::Int(32), 4));
    let (ty, count, gives) = match op {
        PixelOp::Sample(Sampler::Parameter(index)) if handle(function, index) != Some(Handle::Sampler) => return false,
        PixelOp::Sample(_) => (Type::F32, coordinates, channels),
        PixelOp::Load => (Type::I32, coordinates, channels),
        PixelOp::Store => (Type::I32, coordinates + 4, Type::Void),
        PixelOp::LoadBlock(block) | PixelOp::StoreBlock(block)
            if shape != ImageShape::Image2d
                || !(1..=ImageBlock::most_rows(block.element_bytes)).contains(&block.rows) =>
        {
            return false;
        }
        PixelOp::LoadBlock(_) => (Type::I32, coordinates, channels),
        PixelOp::StoreBlock(block) => (Type::I32, coordinates + block.dwords(), Type::Void),
    };
    result == gives && types.len() == count && types.iter().all(|&other| other == ty)
}

fn is_atomic(function: &Function, atomic: Atomic, result: Type, types: &[Type]) -> bool {
    let Some((data, address)) = types.split_at_checked(atomic.op.data_operands()) else { return false };
    let ty = data.first().copied().unwrap_or(result);
    let suits = match atomic.op {
        AtomicOp::Load | AtomicOp::Store | AtomicOp::Exchange | AtomicOp::CompareExchange => true,
        AtomicOp::FAdd | AtomicOp::FMin | AtomicOp::FMax => ty.is_float(),
        _ => ty.is_int(),
    };
    let is_lowered_pair = ty == Type::Vector(Scalar::Int(32), 2) && atomic.surface != Surface::Pointer;
    suits
        && (is_lowered_pair || matches!(ty, Type::Scalar(scalar) if scalar.bits() == scalar.size() * 8))
        && data.iter().all(|&other| other == ty)
        && result == if atomic.op == AtomicOp::Store { Type::Void } else { ty }
        && is_address(function, atomic.surface, address)
}
