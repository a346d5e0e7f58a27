//! Reading a row of scalars as a row of other scalars with the same bits, least significant first.

use xebec_ir::{Binary, Builder, Cast, Op, Type, Value};

use super::parts::Pieces;

/// The bits of `sources`, cut into values of the given types. Bits past the end are zero.
pub fn repack(builder: &mut Builder, sources: &[Value], types: impl IntoIterator<Item = Type>) -> Pieces {
    let sources: Pieces = sources.iter().map(|&source| to_integer(builder, source)).collect();
    let (mut index, mut source_start, mut start) = (0, 0, 0);
    let mut results = Pieces::new();
    for ty in types {
        let (integer, end) = (Type::int(ty.bits()), start + ty.bits());
        let mut result = None;
        while let Some(&source) = sources.get(index).filter(|_| source_start < end) {
            let below = shift(builder, Binary::LShr, source, start.saturating_sub(source_start));
            let resized = builder.resize(below, integer, false);
            let placed = shift(builder, Binary::Shl, resized, source_start.saturating_sub(start));
            result = Some(result.map_or(placed, |lower| builder.or(lower, placed)));
            let source_end = source_start + builder.ty(source).bits();
            if source_end > end {
                break;
            }
            (index, source_start) = (index + 1, source_end);
        }
        let result = result.unwrap_or_else(|| builder.constant(integer, 0));
        results.push(builder.cast(if ty.is_float() { Cast::Bits } else { Cast::IntToPointer }, result, ty));
        start = end;
    }
    results
}

fn to_integer(builder: &mut Builder, value: Value) -> Value {
    let ty = builder.ty(value);
    builder.cast(if ty.is_float() { Cast::Bits } else { Cast::PointerToInt }, value, Type::int(ty.bits()))
}

/// A shift by a constant, which may be zero.
pub fn shift(builder: &mut Builder, op: Binary, value: Value, amount: u32) -> Value {
    if amount == 0 { value } else { builder.binary_constant(op, value, amount.into()) }
}

/// The `i64` with these halves.
pub fn join(builder: &mut Builder, [low, high]: [Value; 2]) -> Value {
    repack(builder, &[low, high], [Type::I64])[0]
}

/// The `i64` whose low and high halves two opcodes without operands give.
pub fn join_inputs(builder: &mut Builder, halves: [Op; 2]) -> Value {
    let halves = halves.map(|half| builder.push(half, Type::I32, &[]));
    join(builder, halves)
}

/// The types and offsets of dwords, then a word and a byte as needed, that cover so many bytes.
pub fn cover(size: u64) -> Vec<(Type, u64)> {
    let (mut pieces, mut offset) = (Vec::new(), 0);
    while offset < size {
        let bytes = 1 << (size - offset).min(4).ilog2();
        pieces.push((Type::int(8 * bytes), offset));
        offset += u64::from(bytes);
    }
    pieces
}

/// The low and the high half of a 64-bit value.
pub fn halves(builder: &mut Builder, value: Value) -> [Value; 2] {
    let halves = repack(builder, &[value], [Type::I32; 2]);
    [halves[0], halves[1]]
}
