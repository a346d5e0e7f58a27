//! Cuts each load and store into what one message can move: a byte, a word or a dword at any address, or up to four
//! aligned dwords (Mesa, `get_mem_access_size_align`).
//!
//! Whatever the type, its bits travel in the widest such pieces. In private memory a lane's dwords are not neighbours,
//! so there no piece crosses from one to the next.

use smallvec::SmallVec;
use xebec_ir::{Access, AddressSpace, Builder, Contents, Function, Instruction, Op, Rewrite, Surface, Type, Value};

use super::bits::repack;
use super::parts::{Pieces, Scheme};
use super::scalarize::Elements;
use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "split-accesses",
    summary: "Cuts loads and stores into bytes, words and up to four dwords, as their alignment allows",
    run: |unit, _| {
        let function = &mut unit.function;
        if super::has(function, Contents::POINTER, |instruction| plan(function, instruction).is_some()) {
            function.rewrite_all(split_access);
        }
        Ok(())
    },
};

/// The most dwords that a message moves for each lane.
pub const MAX_DWORDS: u32 = 4;

/// The byte offset and type of each piece.
type Plan = SmallVec<[(u64, Type); 4]>;

/// How to cut a load or store, unless it can stay.
fn plan(function: &Function, instruction: &Instruction) -> Option<(Access, Plan)> {
    let (access, ty) = match instruction.op {
        Op::Load(access) => (access, instruction.ty),
        Op::Store(access) => (access, function.ty(instruction.operands[0])),
        _ => return None,
    };
    if access.surface != Surface::Pointer || ty.scalar().is_none() {
        return None;
    }
    let is_private = function.ty(instruction.address()[0]).address_space() == Some(AddressSpace::Private);
    let is_native = matches!(ty, Type::I8 | Type::I16 | Type::I32 | Type::F16 | Type::F32);
    if is_native && (!is_private || 8 * access.align().min(4) >= ty.bits()) {
        return None;
    }
    let size = (ty.bits() * ty.lanes() as u32).div_ceil(8);
    let (mut pieces, mut offset) = (Plan::new(), 0);
    while offset < size {
        let align = access.at_offset(offset.into()).align();
        let piece = match if is_private { align.min(size - offset) } else { size - offset } {
            1 => Type::I8,
            2 | 3 => Type::I16,
            _ if is_private || align < 4 => Type::I32,
            _ => Type::dwords(MAX_DWORDS.min((size - offset) / 4) as usize),
        };
        pieces.push((offset.into(), piece));
        offset += piece.bits() / 8 * piece.lanes() as u32;
    }
    (pieces[..] != [(0, ty)]).then_some((access, pieces))
}

fn split_access(builder: &mut Builder, value: Value) -> Rewrite {
    let Some((access, plan)) = plan(builder.function, &builder.function[value]) else { return Rewrite::Keep };
    let Instruction { ty, operands, flags, .. } = builder.function[value].clone();
    if let [data, pointer] = operands[..] {
        let elements = Elements::take_apart(builder, data);
        let scalars = repack(builder, &elements, plan.iter().flat_map(|piece| elements_of(piece.1)));
        let mut rest = &scalars[..];
        for &(offset, piece) in &plan {
            let data = Elements::put_together(builder, &rest[..piece.lanes()], piece);
            rest = &rest[piece.lanes()..];
            let address = builder.offset_bytes(pointer, offset);
            builder.push_with(Op::Store(access.at_offset(offset)), Type::Void, &[data, address], flags);
        }
        return Rewrite::Remove;
    }
    let mut scalars = Pieces::new();
    for (offset, piece) in plan {
        let address = builder.offset_bytes(operands[0], offset);
        let loaded = builder.push_with(Op::Load(access.at_offset(offset)), piece, &[address], flags);
        scalars.extend(Elements::take_apart(builder, loaded));
    }
    let elements = repack(builder, &scalars, elements_of(ty));
    Rewrite::Replace(Elements::put_together(builder, &elements, ty))
}

/// The type of each element.
pub fn elements_of(ty: Type) -> impl Iterator<Item = Type> {
    std::iter::repeat_n(ty.element(), ty.lanes())
}
