//! The work-item functions that are computed from others, or from a kernel's attributes.

use xebec_ir::{Axis, Binary, Builder, Flags, Op, Query, Type, Unary, Value};

/// The value of a query, unless the hardware or the driver has to supply it.
pub fn expand(builder: &mut Builder, query: Query) -> Option<Value> {
    let kernel = builder.function.kernel.as_ref();
    let required = |axis: Axis| Some(kernel?.required_group_size?[axis as usize]);
    Some(match query {
        Query::EnqueuedLocalSize(axis) => builder.i32(required(axis)?),
        // Any other required size still lets the last group be smaller.
        Query::LocalSize(axis) if required(axis) == Some(1) => builder.i32(1),
        Query::LocalId(axis) if required(axis) == Some(1) => builder.i32(0),
        Query::MaxSubGroupSize => builder.i32(kernel?.required_sub_group_size?),
        Query::GlobalId(axis) => {
            let (id, offset) = (id_from_zero(builder, axis), ask(builder, Query::GlobalOffset(axis)));
            exact(builder, Binary::Add, id, offset)
        }
        Query::GlobalLinearId => linear_id(builder, id_from_zero, Query::GlobalSize),
        Query::LocalLinearId => {
            linear_id(builder, |builder, axis| ask(builder, Query::LocalId(axis)), Query::LocalSize)
        }
        // The driver may fill threads in any order of the axes, so this cannot come from the linear id.
        Query::SubGroupSize => {
            let (id, width) = (ask(builder, Query::SubGroupId), ask(builder, Query::MaxSubGroupSize));
            let first = exact(builder, Binary::Mul, id, width);
            let size = volume(builder, Query::LocalSize);
            let left = exact(builder, Binary::Sub, size, first);
            builder.binary(Binary::UMin, left, width)
        }
        Query::SubGroupCount => sub_group_count(builder, Query::LocalSize),
        Query::EnqueuedSubGroupCount => sub_group_count(builder, Query::EnqueuedLocalSize),
        _ => return None,
    })
}

fn ask(builder: &mut Builder, query: Query) -> Value {
    expand(builder, query).unwrap_or_else(|| builder.push(Op::Query(query), Type::I32, &[]))
}

/// Arithmetic on ids and sizes, which fit in 32 bits.
fn exact(builder: &mut Builder, op: Binary, x: Value, y: Value) -> Value {
    builder.push_with(Op::Binary(op), Type::I32, &[x, y], Flags::NO_UNSIGNED_WRAP)
}

/// The global id less the global offset.
fn id_from_zero(builder: &mut Builder, axis: Axis) -> Value {
    let (group, size) = (ask(builder, Query::GroupId(axis)), ask(builder, Query::EnqueuedLocalSize(axis)));
    let (first, local) = (exact(builder, Binary::Mul, group, size), ask(builder, Query::LocalId(axis)));
    exact(builder, Binary::Add, first, local)
}

fn linear_id(builder: &mut Builder, id: fn(&mut Builder, Axis) -> Value, size: fn(Axis) -> Query) -> Value {
    let outer = id(builder, Axis::Z);
    [Axis::Y, Axis::X].into_iter().fold(outer, |outer, axis| {
        let (inner, size) = (id(builder, axis), ask(builder, size(axis)));
        let scaled = builder.mul(outer, size);
        builder.add(scaled, inner)
    })
}

fn volume(builder: &mut Builder, size: fn(Axis) -> Query) -> Value {
    let [x, y, z] = Axis::ALL.map(|axis| ask(builder, size(axis)));
    let area = exact(builder, Binary::Mul, x, y);
    exact(builder, Binary::Mul, area, z)
}

fn sub_group_count(builder: &mut Builder, size: fn(Axis) -> Query) -> Value {
    let size = volume(builder, size);
    let last = builder.binary_constant(Binary::Sub, size, 1);
    let last = in_sub_groups(builder, last);
    builder.binary_constant(Binary::Add, last, 1)
}

/// Divides by the SIMD width, which is a power of two.
fn in_sub_groups(builder: &mut Builder, count: Value) -> Value {
    let width = ask(builder, Query::MaxSubGroupSize);
    let shift = builder.unary(Unary::TrailingZeros, width);
    builder.lshr(count, shift)
}
