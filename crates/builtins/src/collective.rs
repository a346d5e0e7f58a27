//! Sub-group and work-group functions, and asynchronous copies.
//!
//! Within a sub-group everything is built on [`Op::Shuffle`]. A scan doubles its reach at each step (Hillis and Steele,
//! "Data parallel algorithms", 1986) and reads only lower lanes, so the missing lanes of a partial sub-group do not
//! matter. Sub-groups meet in local memory, between two barriers.

use xebec_ir::{
    Access, AddressSpace, Axis, Binary, Builder, Collective, Fence, GlobalId, Instruction, MAX_GROUP_SIZE,
    MAX_SUB_GROUP_SIZE, Op, Ordering, Query, Refusal, Rewrite, Scan, Scope, Team, Type, Value,
};

use crate::expr::{Expr, repeat, with_operands};

/// The room for one sub-group's value.
const CELL_BYTES: u32 = 8;
const CELL: Access = Access::aligned(CELL_BYTES);
/// A cell for each sub-group, at the narrowest width.
const ALL_CELLS_BYTES: u32 = MAX_GROUP_SIZE / 8 * CELL_BYTES;

/// The size of the local variable through which an instruction exchanges values, if it does. Those that ask for one
/// size can share a variable.
pub fn exchange_bytes(instruction: &Instruction) -> Option<u32> {
    match instruction.op {
        Op::Collective(Collective::Broadcast | Collective::Combine(Team::WorkGroup, Scan::Reduce, _)) => {
            Some(ALL_CELLS_BYTES)
        }
        Op::Collective(Collective::Combine(Team::WorkGroup, ..)) => {
            Some(ALL_CELLS_BYTES + MAX_GROUP_SIZE * seat_bytes(instruction.ty))
        }
        _ => None,
    }
}

/// The room for one work-item's value.
fn seat_bytes(ty: Type) -> u32 {
    if ty.bits() > 32 { 8 } else { 4 }
}

/// Writes out a collective function. `exchange` is a variable of its [`exchange_bytes`].
#[inline(never)]
pub fn expand_collective(builder: &mut Builder, value: Value, exchange: Option<GlobalId>) -> Result<Rewrite, Refusal> {
    let (Op::Collective(collective), ty) = (builder.function[value].op, builder.ty(value)) else {
        return Ok(Rewrite::Keep);
    };
    if let Collective::Tile(tile) = collective {
        let Instruction { operands, flags, .. } = builder.function[value].clone();
        crate::tile::expand(builder, tile, &operands, flags);
        return Ok(Rewrite::Remove);
    }
    let width = builder.function.kernel.as_ref().and_then(|kernel| kernel.required_sub_group_size);
    let width = width.map_or(MAX_SUB_GROUP_SIZE, |width| width.min(MAX_SUB_GROUP_SIZE));
    let result = with_operands(builder, value, |operands| {
        let (x, last) = (operands[0], operands[operands.len() - 1]);
        let id = || last.resize(Type::I32, false);
        let lane = || ask(x, Query::SubGroupLocalId);
        let cells = || {
            let variable = exchange.expect("the caller has provided it");
            x.build(|builder| builder.function.global(variable, AddressSpace::Local))
        };
        Some(match collective {
            Collective::Combine(team, scan, op) => x.with_elements(x.elements().into_iter().map(|x| match team {
                Team::SubGroup => scan_sub_group(x, scan, op, width),
                Team::WorkGroup if scan == Scan::Reduce => reduce_work_group(x, op, width, cells()),
                Team::WorkGroup => scan_work_group(x, scan, op, width, cells()),
            })),
            Collective::Broadcast => broadcast(x, &operands[1..], cells()),
            Collective::Shuffle => shuffle(x, id()),
            Collective::ShuffleXor => shuffle(x, lane() ^ id()),
            Collective::ShuffleUp => shuffle_two(operands[1], x, lane() - id()),
            Collective::ShuffleDown => shuffle_two(x, operands[1], lane() + id()),
            Collective::BlockRead => {
                let read = |(place, access): (Expr, Access)| x.emit(Op::Load(access), ty.element(), &[place.value]);
                let elements: Vec<Expr> = block(x, ty).map(read).collect();
                let values: Vec<Value> = elements.iter().map(|element| element.value).collect();
                if ty.is_vector() { x.emit(Op::Build, ty, &values) } else { elements[0] }
            }
            Collective::BlockWrite => {
                for ((place, access), element) in block(x, last.ty).zip(last.elements()) {
                    x.emit(Op::Store(access), Type::Void, &[element.value, place.value]);
                }
                return None;
            }
            Collective::Tile(_) => unreachable!("it has been written out"),
            Collective::Copy(size) => {
                copy(x, operands[1], operands[2].resize(Type::I32, false), last.resize(Type::I64, false), size);
                return None;
            }
        })
    });
    Ok(result.map_or(Rewrite::Remove, Rewrite::Replace))
}

fn ask(any: Expr, query: Query) -> Expr {
    any.emit(Op::Query(query), Type::I32, &[])
}

fn element_at<'a>(pointer: Expr<'a>, index: Expr<'a>, size: u32) -> Expr<'a> {
    pointer.emit(Op::Offset(size.into()), pointer.ty, &[pointer.value, index.value])
}

fn barrier(any: Expr) {
    let fence = Fence { scope: Scope::WorkGroup, ordering: Ordering::AcquireRelease, global: false, local: true };
    any.emit(Op::Barrier(Scope::WorkGroup, fence), Type::Void, &[]);
}

fn store_if(condition: Expr, x: Expr, cell: Expr) {
    condition.branch([], || {
        x.emit(Op::Store(CELL), Type::Void, &[x.value, cell.value]);
        []
    });
}

/// Any value, a dword at a time.
fn shuffle<'a>(x: Expr<'a>, lane: Expr<'a>) -> Expr<'a> {
    let dword = |dword: Expr<'a>| dword.emit(Op::Shuffle, Type::I32, &[dword.value, lane.value]);
    x.with_elements(x.elements().into_iter().map(|element| {
        let bits = element.bits();
        let moved = if bits.ty.bits() > 32 {
            let [low, high] = bits.resize(Type::I64, false).words().map(dword);
            low.join(high)
        } else {
            dword(bits.resize(Type::I32, false))
        };
        let moved = moved.resize(bits.ty, false);
        if element.ty.is_float() { moved.as_float() } else { moved }
    }))
}

/// `own` where the lane exists, and `other` where its number has to wrap.
fn shuffle_two<'a>(own: Expr<'a>, other: Expr<'a>, lane: Expr<'a>) -> Expr<'a> {
    let width = ask(lane, Query::MaxSubGroupSize);
    let wrapped = lane & (width - 1);
    lane.below(width).select(shuffle(own, wrapped), shuffle(other, wrapped))
}

fn identity(x: Expr, op: Binary) -> Expr {
    let sign = 1_i64 << (x.ty.bits() - 1);
    match op {
        Binary::FAdd => x.constant(0.0),
        Binary::FMul => x.constant(1.0),
        Binary::FMin => x.constant(f64::INFINITY),
        Binary::FMax => x.constant(f64::NEG_INFINITY),
        Binary::Mul => x.constant(1),
        Binary::And | Binary::UMin => x.constant(-1),
        Binary::SMin => x.constant(!sign),
        Binary::SMax => x.constant(sign),
        _ => x.constant(0),
    }
}

fn scan_sub_group(x: Expr, scan: Scan, op: Binary, width: u32) -> Expr {
    let lane = ask(x, Query::SubGroupLocalId);
    let inclusive = (0..width.max(1).ilog2())
        .map(|step| 1_i64 << step)
        .fold(x, |sum, reach| lane.below(reach).select(sum, shuffle(sum, lane - reach).binary(op, sum)));
    match scan {
        Scan::Reduce => shuffle(inclusive, ask(x, Query::SubGroupSize) - 1),
        Scan::Inclusive => inclusive,
        Scan::Exclusive => shift_up(inclusive, identity(x, op)),
    }
}

/// The value in the lane before, and `first` in lane 0.
fn shift_up<'a>(x: Expr<'a>, first: Expr<'a>) -> Expr<'a> {
    let lane = ask(x, Query::SubGroupLocalId);
    lane.eq(0).select(first, shuffle(x, lane - 1))
}

/// Each sub-group leaves the end of its `inclusive` scan in its cell. Gives what the first `count` cells come to. All
/// combine them in one order, so that floats come out the same.
fn combine_sub_groups<'a>(inclusive: Expr<'a>, op: Binary, count: Expr<'a>, cells: Expr<'a>) -> Expr<'a> {
    let is_last = ask(count, Query::SubGroupLocalId).eq(ask(count, Query::SubGroupSize) - 1);
    store_if(is_last, inclusive, element_at(cells, ask(count, Query::SubGroupId), CELL_BYTES));
    barrier(count);
    let nothing = identity(inclusive, op);
    let [sum] = count.ne(0).branch([nothing], || {
        let [_, sum] = repeat([count.constant(0), nothing], |[index, sum]| {
            let total = sum.emit(Op::Load(CELL), sum.ty, &[element_at(cells, index, CELL_BYTES).value]);
            let next = index + 1;
            ([next, sum.binary(op, total)], next.below(count))
        });
        [sum]
    });
    sum
}

fn reduce_work_group<'a>(x: Expr<'a>, op: Binary, width: u32, cells: Expr<'a>) -> Expr<'a> {
    let inclusive = scan_sub_group(x, Scan::Inclusive, op, width);
    let total = combine_sub_groups(inclusive, op, ask(x, Query::SubGroupCount), cells);
    barrier(x);
    total
}

/// A scan goes by the linear id, but the driver may fill threads in any order of the axes. So the values change seats
/// before and after it.
fn scan_work_group<'a>(x: Expr<'a>, scan: Scan, op: Binary, width: u32, cells: Expr<'a>) -> Expr<'a> {
    let (size, sub_group) = (seat_bytes(x.ty), ask(x, Query::SubGroupId));
    let seat = |index: Expr<'a>| element_at(cells, index + i64::from(ALL_CELLS_BYTES / size), size).value;
    let by_id = seat(ask(x, Query::LocalLinearId));
    let by_lane = seat(sub_group * ask(x, Query::MaxSubGroupSize) + ask(x, Query::SubGroupLocalId));
    let pass = |x: Expr<'a>, leaves: Value, takes: Value| {
        x.emit(Op::Store(Access::aligned(size)), Type::Void, &[x.value, leaves]);
        barrier(x);
        x.emit(Op::Load(Access::aligned(size)), x.ty, &[takes])
    };
    let inclusive = scan_sub_group(pass(x, by_id, by_lane), Scan::Inclusive, op, width);
    let before = combine_sub_groups(inclusive, op, sub_group, cells);
    let result = before.binary(op, inclusive);
    pass(if scan == Scan::Exclusive { shift_up(result, before) } else { result }, by_lane, by_id)
}

/// A single id is taken as the linear one, as it is in a group of one dimension.
fn broadcast<'a>(x: Expr<'a>, ids: &[Expr<'a>], cell: Expr<'a>) -> Expr<'a> {
    let queries = if ids.len() == 1 { [Query::LocalLinearId; 3] } else { Axis::ALL.map(Query::LocalId) };
    let matches = ids.iter().zip(queries).map(|(id, query)| ask(x, query).eq(id.resize(Type::I32, false)));
    store_if(matches.reduce(|all, one| all & one).expect("there is an id"), x, cell);
    barrier(x);
    let result = x.emit(Op::Load(CELL), x.ty, &[cell.value]);
    barrier(x);
    result
}

/// Where this lane has each element of a block.
fn block<'a>(pointer: Expr<'a>, ty: Type) -> impl Iterator<Item = (Expr<'a>, Access)> {
    let (lane, width, size) =
        (ask(pointer, Query::SubGroupLocalId), ask(pointer, Query::MaxSubGroupSize), ty.bits() / 8);
    (0..ty.lanes() as i64).map(move |row| (element_at(pointer, width * row + lane, size), Access::aligned(size.min(4))))
}

/// The work-items take elements in turn. Local memory bounds the count.
fn copy<'a>(target: Expr<'a>, source: Expr<'a>, count: Expr<'a>, stride: Expr<'a>, size: u32) {
    let first = ask(count, Query::LocalLinearId);
    let [x, y, z] = Axis::ALL.map(|axis| ask(count, Query::LocalSize(axis)));
    let (items, access) = (x * y * z, Access::aligned(size.min(4)));
    first.below(count).branch([], || {
        repeat([first], |[index]| {
            let strided = index.resize(Type::I64, false) * stride;
            let is_to_local = target.ty.address_space() == Some(AddressSpace::Local);
            let (to, from) = if is_to_local { (index, strided) } else { (strided, index) };
            let operands =
                [element_at(target, to, size), element_at(source, from, size), stride.constant(i64::from(size))];
            let op = Op::CopyMemory { target: access, source: access, overlapping: false };
            count.emit(op, Type::Void, &operands.map(|operand| operand.value));
            let next = index + items;
            ([next], next.below(count))
        });
        []
    });
}
