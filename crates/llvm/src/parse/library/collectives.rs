//! Sub-group and work-group functions and asynchronous copies, by their names in OpenCL C and in SPIR-V.

use xebec_ir::{Binary, Builder, Collective, ImageOp, IntPredicate, Op, Scan, Scope, Team, Type, Value};

use super::mangling::Symbol;
use super::{Call, atomics, tiles};
use crate::common;
use crate::spelling::SCANS;

pub(super) fn function(builder: &mut Builder, symbol: Symbol, call: &Call) -> Option<Value> {
    let name = symbol.name;
    if let Some(name) = name.strip_prefix("__spirv_Subgroup2DBlock") {
        return tiles::spirv(builder, name, call.operands);
    }
    if let Some(name) = name.strip_prefix("intel_sub_group_2d_block_") {
        return tiles::opencl(builder, name, call.operands);
    }
    if let Some(name) = name.strip_prefix("__spirv_") {
        return spirv(builder, name, symbol, call);
    }
    match (name, call.operands) {
        _ if !symbol.is_mangled => None,
        ("wait_group_events", _) => Some(wait(builder)),
        ("async_work_group_copy", &[target, source, count, event]) => {
            let stride = builder.i32(1);
            copy(builder, symbol, [target, source, count, stride, event])
        }
        ("async_work_group_strided_copy", operands) => copy(builder, symbol, operands.try_into().ok()?),
        _ if let Some(name) = name.strip_prefix("work_group_") => opencl(builder, Team::WorkGroup, name, symbol, call),
        _ => {
            let name = name.strip_prefix("sub_group_").or(name.strip_prefix("intel_sub_group_"))?;
            opencl(builder, Team::SubGroup, name, symbol, call)
        }
    }
}

fn opencl(builder: &mut Builder, team: Team, name: &str, symbol: Symbol, call: &Call) -> Option<Value> {
    let collective = match (team, name, call.operands) {
        (_, "any", &[x]) => return Some(vote(builder, team, Binary::Or, x, call.result)),
        (_, "all", &[x]) => return Some(vote(builder, team, Binary::And, x, call.result)),
        (Team::WorkGroup, "broadcast", _) => Collective::Broadcast,
        (Team::SubGroup, "broadcast" | "shuffle", _) => Collective::Shuffle,
        (Team::SubGroup, "shuffle_xor", _) => Collective::ShuffleXor,
        (Team::SubGroup, "shuffle_up", _) => return Some(shift(builder, Collective::ShuffleUp, call.operands, call)),
        (Team::SubGroup, "shuffle_down", _) => {
            return Some(shift(builder, Collective::ShuffleDown, call.operands, call));
        }
        // Those on images have a further operand.
        (Team::SubGroup, _, [_, _]) if name.starts_with("block_read") => {
            return Some(call.becomes(builder, Op::Image(ImageOp::ReadBlock)));
        }
        (Team::SubGroup, _, [_, _, _]) if name.starts_with("block_write") => {
            return Some(call.becomes(builder, Op::Image(ImageOp::WriteBlock)));
        }
        (Team::SubGroup, _, [_]) if name.starts_with("block_read") => Collective::BlockRead,
        (Team::SubGroup, _, [_, _]) if name.starts_with("block_write") => Collective::BlockWrite,
        _ => {
            let (scan, op) = name.rsplit_once('_')?;
            let choose = |float, signed, unsigned| match call.result.is_float() {
                true => float,
                false if symbol.is_signed => signed,
                false => unsigned,
            };
            let op = match op {
                "add" => choose(Binary::FAdd, Binary::Add, Binary::Add),
                "min" => choose(Binary::FMin, Binary::SMin, Binary::UMin),
                "max" => choose(Binary::FMax, Binary::SMax, Binary::UMax),
                _ => return None,
            };
            Collective::Combine(team, SCANS.read(scan)?, op)
        }
    };
    Some(builder.push(Op::Collective(collective), call.result, call.operands))
}

/// `name` is without `__spirv_`.
fn spirv(builder: &mut Builder, name: &str, symbol: Symbol, call: &Call) -> Option<Value> {
    let name = name.split_once("_R").map_or(name, |(name, _)| name);
    let push = |builder: &mut Builder, collective, operands: &[Value]| {
        Some(builder.push(Op::Collective(collective), call.result, operands))
    };
    if let Some(name) = name.strip_prefix("Subgroup") {
        let collective = match name {
            "ShuffleINTEL" => Collective::Shuffle,
            "ShuffleXorINTEL" => Collective::ShuffleXor,
            "ShuffleUpINTEL" => Collective::ShuffleUp,
            "ShuffleDownINTEL" => Collective::ShuffleDown,
            "BlockReadINTEL" => Collective::BlockRead,
            "BlockWriteINTEL" => Collective::BlockWrite,
            "ImageBlockReadINTEL" => return Some(call.becomes(builder, Op::Image(ImageOp::ReadBlock))),
            "ImageBlockWriteINTEL" => return Some(call.becomes(builder, Op::Image(ImageOp::WriteBlock))),
            _ => return None,
        };
        return push(builder, collective, call.operands);
    }
    let (name, (&scope, operands)) = (name.strip_prefix("Group")?, call.operands.split_first()?);
    let team = match atomics::spirv_scope(builder, scope) {
        Scope::SubGroup => Team::SubGroup,
        Scope::WorkGroup => Team::WorkGroup,
        _ => return None,
    };
    match (team, name, operands) {
        (Team::WorkGroup, "AsyncCopy", _) => copy(builder, symbol, operands.try_into().ok()?),
        (Team::WorkGroup, "WaitEvents", _) => Some(wait(builder)),
        (_, "Any", &[x]) => Some(vote(builder, team, Binary::Or, x, call.result)),
        (_, "All", &[x]) => Some(vote(builder, team, Binary::And, x, call.result)),
        (Team::WorkGroup, "Broadcast", &[x, ids]) if builder.ty(ids).is_vector() => {
            let ids = (0..builder.ty(ids).lanes()).map(|axis| builder.extract(ids, axis));
            let operands: Vec<Value> = std::iter::once(x).chain(ids).collect();
            push(builder, Collective::Broadcast, &operands)
        }
        (Team::WorkGroup, "Broadcast", _) => push(builder, Collective::Broadcast, operands),
        (Team::SubGroup, "Broadcast" | "NonUniformShuffle", _) => push(builder, Collective::Shuffle, operands),
        (Team::SubGroup, "NonUniformShuffleXor", _) => push(builder, Collective::ShuffleXor, operands),
        (Team::SubGroup, "NonUniformShuffleUp", _) => Some(shift(builder, Collective::ShuffleUp, operands, call)),
        (Team::SubGroup, "NonUniformShuffleDown", _) => Some(shift(builder, Collective::ShuffleDown, operands, call)),
        (_, _, &[scan, x]) => {
            let scan = usize::try_from(builder.function.constant_bits(scan)?).ok()?;
            let scan = *[Scan::Reduce, Scan::Inclusive, Scan::Exclusive].get(scan)?;
            push(builder, Collective::Combine(team, scan, spirv_operation(name)?), &[x])
        }
        _ => None,
    }
}

fn spirv_operation(name: &str) -> Option<Binary> {
    Some(match name {
        "IAdd" => Binary::Add,
        "FAdd" => Binary::FAdd,
        "SMin" => Binary::SMin,
        "UMin" => Binary::UMin,
        "FMin" => Binary::FMin,
        "SMax" => Binary::SMax,
        "UMax" => Binary::UMax,
        "FMax" => Binary::FMax,
        "IMulKHR" => Binary::Mul,
        "FMulKHR" => Binary::FMul,
        "BitwiseAndKHR" | "LogicalAndKHR" => Binary::And,
        "BitwiseOrKHR" | "LogicalOrKHR" => Binary::Or,
        "BitwiseXorKHR" | "LogicalXorKHR" => Binary::Xor,
        _ => return None,
    })
}

fn vote(builder: &mut Builder, team: Team, op: Binary, x: Value, result: Type) -> Value {
    let holds = builder.compare_constant(IntPredicate::Ne, x, 0);
    let verdict = builder.push(Op::Collective(Collective::Combine(team, Scan::Reduce, op)), Type::BOOL, &[holds]);
    builder.resize(verdict, result, false)
}

/// Khronos's forms have one value where Intel's have two.
fn shift(builder: &mut Builder, collective: Collective, operands: &[Value], call: &Call) -> Value {
    match *operands {
        [x, distance] => builder.push(Op::Collective(collective), call.result, &[x, x, distance]),
        _ => builder.push(Op::Collective(collective), call.result, operands),
    }
}

/// Events carry nothing, since any wait completes every copy.
fn copy(builder: &mut Builder, symbol: Symbol, [operands @ .., event]: [Value; 5]) -> Option<Value> {
    builder.push(Op::Collective(Collective::Copy(symbol.pointee_size()?)), Type::Void, &operands);
    Some(event)
}

fn wait(builder: &mut Builder) -> Value {
    builder.push(common::full_barrier(Scope::WorkGroup), Type::Void, &[])
}
