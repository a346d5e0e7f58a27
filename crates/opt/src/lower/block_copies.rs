//! Turns `memcpy`, `memmove` and `memset` into loads and stores: in a row when they are few, otherwise in a loop.

use xebec_ir::{Access, AddressSpace, Binary, Builder, Cast, Contents, Flags, IntPredicate, Op, Rewrite, Type, Value};

use super::accesses::MAX_DWORDS;
use crate::analysis::alias::is_discard;
use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "lower-block-copies",
    summary: "Turns memcpy, memmove and memset into loads and stores",
    run: |unit, _| {
        if super::has(&unit.function, Contents::BLOCK_COPY, |instruction| {
            matches!(instruction.op, Op::CopyMemory { .. } | Op::SetMemory(_))
        }) {
            unit.function.rewrite_all(lower);
        }
        Ok(())
    },
};

/// The most stores that are written out in a row.
const MAX_UNROLLED: u64 = 16;

#[derive(Clone, Copy)]
enum Source {
    Memory(Value, Access),
    Byte(Value),
}

#[derive(Clone, Copy)]
struct Transfer {
    target: Value,
    access: Access,
    source: Source,
    flags: Flags,
}

fn lower(builder: &mut Builder, value: Value) -> Rewrite {
    if is_discard(builder.function, value) {
        return Rewrite::Remove;
    }
    let instruction = &builder.function[value];
    // The most bytes that one access through an operand can move.
    let widest = |access: Access, operand: usize| match builder.ty(instruction.operands[operand]).address_space() {
        _ if access.align() >= 4 => 4 * MAX_DWORDS,
        Some(AddressSpace::Private) => access.align(),
        _ => 4,
    };
    let (access, source, unit, overlapping) = match instruction.op {
        Op::CopyMemory { target, source, overlapping } => (
            target,
            Source::Memory(instruction.operands[1], source),
            widest(target, 0).min(widest(source, 1)),
            overlapping,
        ),
        Op::SetMemory(target) => (target, Source::Byte(instruction.operands[1]), widest(target, 0), false),
        _ => return Rewrite::Keep,
    };
    let (target, count, flags) = (instruction.operands[0], instruction.operands[2], instruction.flags);
    let transfer = Transfer { target, access, source, flags };
    let unit = u64::from(unit);
    match builder.function.constant_bits(count) {
        Some(size) if size <= MAX_UNROLLED * unit => transfer.in_a_row(builder, 0..size, unit, overlapping),
        known if overlapping => {
            let unit = known.map_or(1, |size| unit.min(1 << size.trailing_zeros()));
            transfer.away_from_overlap(builder, count, unit);
        }
        Some(size) => {
            let steps = builder.constant(if size >> 31 == 0 { Type::I32 } else { Type::I64 }, size / unit);
            repeat(builder, steps, |builder, step| transfer.step(builder, step, unit));
            transfer.in_a_row(builder, size - size % unit..size, unit, false);
        }
        None => {
            let (unit, count) = (unit.min(4), builder.resize(count, Type::I64, false));
            let steps = builder.binary_constant(Binary::LShr, count, unit.trailing_zeros().into());
            repeat(builder, steps, |builder, step| transfer.step(builder, step, unit));
            if unit > 1 {
                let rest = builder.binary_constant(Binary::And, count, unit - 1);
                let done = builder.sub(count, rest);
                repeat(builder, rest, |builder, step| {
                    let byte = builder.add(done, step);
                    transfer.step(builder, byte, 1);
                });
            }
        }
    }
    Rewrite::Remove
}

impl Transfer {
    fn in_a_row(self, builder: &mut Builder, bytes: std::ops::Range<u64>, unit: u64, overlapping: bool) {
        let mut waiting = Vec::new();
        let mut offset = bytes.start;
        while offset < bytes.end {
            let left = unit.min(bytes.end - offset);
            let size = if left >= 4 { left & !3 } else { left.min(2) };
            let index = builder.constant(Type::I64, offset);
            let place = Place { index, stride: 1, multiple_of: offset };
            waiting.push((self.read(builder, place, size), place));
            offset += size;
            if !overlapping || offset == bytes.end {
                waiting.drain(..).for_each(|(data, place)| self.write(builder, place, data));
            }
        }
    }

    /// Copies from the end if the target lies above the source.
    fn away_from_overlap(self, builder: &mut Builder, count: Value, unit: u64) {
        let Source::Memory(source, _) = self.source else { unreachable!("only copies overlap") };
        let generic = Type::pointer(AddressSpace::Generic);
        let mut pointers = [self.target, source];
        if pointers.iter().any(|&pointer| builder.ty(pointer) == generic) {
            pointers = pointers.map(|pointer| builder.cast(Cast::AddressSpace, pointer, generic));
        }
        let [target, source] = pointers.map(|pointer| builder.cast(Cast::PointerToInt, pointer, Type::I64));
        let backward = builder.compare(IntPredicate::Ugt, target, source);
        let count = builder.resize(count, Type::I64, false);
        let steps = builder.binary_constant(Binary::LShr, count, unit.trailing_zeros().into());
        let last = builder.binary_constant(Binary::Sub, steps, 1);
        repeat(builder, steps, |builder, step| {
            let mirrored = builder.sub(last, step);
            let index = builder.select(backward, mirrored, step);
            self.step(builder, index, unit);
        });
    }

    fn step(self, builder: &mut Builder, index: Value, unit: u64) {
        let place = Place { index, stride: unit, multiple_of: unit };
        let data = self.read(builder, place, unit);
        self.write(builder, place, data);
    }

    fn read(self, builder: &mut Builder, place: Place, size: u64) -> Value {
        let ty = if size >= 4 { Type::dwords(size as usize / 4) } else { Type::int(8 * size as u32) };
        match self.source {
            Source::Memory(pointer, access) => {
                let address = place.within(builder, pointer);
                builder.push_with(Op::Load(access.at_offset(place.multiple_of)), ty, &[address], self.flags)
            }
            Source::Byte(byte) => {
                let wide = builder.resize(byte, ty.element(), false);
                let filled = builder.binary_constant(Binary::Mul, wide, 0x0101_0101);
                if ty.is_vector() { builder.push(Op::Build, ty, &vec![filled; ty.lanes()]) } else { filled }
            }
        }
    }

    fn write(self, builder: &mut Builder, place: Place, data: Value) {
        let address = place.within(builder, self.target);
        builder.push_with(
            Op::Store(self.access.at_offset(place.multiple_of)),
            Type::Void,
            &[data, address],
            self.flags,
        );
    }
}

/// `index * stride` bytes into both ranges.
#[derive(Clone, Copy)]
struct Place {
    index: Value,
    stride: u64,
    multiple_of: u64,
}

impl Place {
    fn within(self, builder: &mut Builder, pointer: Value) -> Value {
        builder.push_with(Op::Offset(self.stride), builder.ty(pointer), &[pointer, self.index], Flags::IN_BOUNDS)
    }
}

/// Runs `body` for each number below `count`.
fn repeat(builder: &mut Builder, count: Value, body: impl FnOnce(&mut Builder, Value)) {
    let (inside, after) = (builder.function.add_block(), builder.function.add_block());
    let zero = builder.constant(builder.ty(count), 0);
    let is_needed = builder.compare(IntPredicate::Ne, count, zero);
    builder.branch(is_needed, inside, after);
    builder.block = inside;
    let step = builder.push(Op::Phi, builder.ty(count), &[zero]);
    body(builder, step);
    let next = builder.binary_constant(Binary::Add, step, 1);
    builder.function[next].flags = Flags::NO_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP;
    let goes_on = builder.compare(IntPredicate::Ne, next, count);
    builder.branch(goes_on, inside, after);
    builder.function.values.operands_mut(step).push(next);
    builder.block = after;
}
