//! LLVM's intrinsics, with the meanings that its language reference gives.

use xebec_ir::{Access, Binary, Builder, Builtin, Cast, Flags, FloatPredicate, IntPredicate, Op, Type, Unary, Value};

use super::Call;
use crate::spelling::{BINARY_INSTRUCTIONS, BINARY_INTRINSICS, UNARY_INTRINSICS};

/// Hints and debug information. Their arguments are not read.
pub fn has_no_effect(name: &str) -> bool {
    const STARTS: [&str; 8] = [
        "dbg.",
        "lifetime.",
        "assume",
        "experimental.noalias.scope.decl",
        "donothing",
        "sideeffect",
        "prefetch",
        "var.annotation",
    ];
    name.strip_prefix("llvm.").is_some_and(|words| STARTS.iter().any(|start| words.starts_with(start)))
}

/// `name` is without `llvm.`, and with its types.
pub fn llvm_intrinsic(builder: &mut Builder, name: &str, call: &Call) -> Option<Value> {
    let is_type =
        |word: &str| word.len() > 1 && word.starts_with(['i', 'f', 'p', 'v']) && word.as_bytes()[1].is_ascii_digit();
    let words: Vec<&str> = name.split('.').take_while(|word| !is_type(word)).collect();
    let op = match (&words[..], call.operands) {
        (["fshl"], &[x, y, amount]) if x == y => return Some(builder.binary(Binary::RotateLeft, x, amount)),
        (["fshl"], _) => Op::Builtin(Builtin::FunnelShiftLeft),
        (["fshr"], _) => Op::Builtin(Builtin::FunnelShiftRight),
        (["stacksave"], _) => Op::SaveStack,
        (["stackrestore"], _) => Op::RestoreStack,
        (["arithmetic", "fence"], _) => Op::Unary(Unary::ArithmeticFence),
        (["bswap"], _) => Op::Builtin(Builtin::SwapBytes),
        (["fma" | "fmuladd"], _) => Op::Fma,
        (["rint" | "nearbyint"], _) => Op::Unary(Unary::RoundEven),
        (["minimumnum"], _) => Op::Binary(Binary::FMin),
        (["maximumnum"], _) => Op::Binary(Binary::FMax),
        (["minimum"], &[x, y]) => return Some(propagating_nans(builder, Binary::FMin, x, y)),
        (["maximum"], &[x, y]) => return Some(propagating_nans(builder, Binary::FMax, x, y)),
        (["fptosi", "sat"], _) => Op::Cast(Cast::FloatToSigned),
        (["fptoui", "sat"], _) => Op::Cast(Cast::FloatToUnsigned),
        (["sadd", "sat"], _) => Op::Builtin(Builtin::SAddSat),
        (["uadd", "sat"], _) => Op::Builtin(Builtin::UAddSat),
        (["ssub", "sat"], _) => Op::Builtin(Builtin::SSubSat),
        (["usub", "sat"], _) => Op::Builtin(Builtin::USubSat),
        (["powi"], _) => return Some(call.broadcast(builder, Builtin::Pown)),
        ([op, "with", "overflow"], &[x, y]) => return with_overflow(builder, op, x, y, call.result),
        ([op @ ("scmp" | "ucmp")], &[x, y]) => return Some(three_way(builder, *op == "scmp", x, y, call.result)),
        (["is", "fpclass"], &[x, classes]) => {
            return is_in_classes(builder, x, builder.function.constant_bits(classes)?);
        }
        (["vector", "reduce", op], _) => return reduce(builder, op, call),
        (["expect", ..] | ["ssa", "copy"] | ["ptr", "annotation"], &[x, ..]) => {
            return Some(x);
        }
        (["is", "constant"], _) => return Some(builder.constant(Type::BOOL, 0)),
        ([word @ ("memcpy" | "memmove" | "memset"), ..], &[target, source, count, volatile]) => {
            let [target_access, source_access] = [0, 1].map(|index| Access::aligned(call.aligns[index]));
            let op = match *word {
                "memset" => Op::SetMemory(target_access),
                _ => Op::CopyMemory { target: target_access, source: source_access, overlapping: *word == "memmove" },
            };
            let flags = if builder.function.constant_bits(volatile)? == 0 { Flags::empty() } else { Flags::VOLATILE };
            return Some(builder.push_with(op, Type::Void, &[target, source, count], flags));
        }
        // The second operand only allows poison.
        ([word @ ("abs" | "ctlz" | "cttz")], &[x, _]) => return Some(builder.unary(UNARY_INTRINSICS.read(word)?, x)),
        (
            [
                word @ ("sqrt" | "sin" | "cos" | "tan" | "asin" | "acos" | "atan" | "atan2" | "sinh" | "cosh" | "tanh"
                | "exp" | "exp2" | "exp10" | "log" | "log2" | "log10" | "pow" | "ldexp" | "copysign" | "round"),
            ],
            _,
        ) => Op::Builtin(Builtin::from_name(word)?),
        ([word], _) => UNARY_INTRINSICS.read(word).map(Op::Unary).or(BINARY_INTRINSICS.read(word).map(Op::Binary))?,
        _ => return None,
    };
    Some(call.becomes(builder, op))
}

fn propagating_nans(builder: &mut Builder, op: Binary, x: Value, y: Value) -> Value {
    let (number, nan) = (builder.binary(op, x, y), builder.fadd(x, y));
    let unordered = builder.compare_floats(FloatPredicate::UNORDERED, x, y);
    builder.select(unordered, nan, number)
}

fn with_overflow(builder: &mut Builder, name: &str, x: Value, y: Value, pair: Type) -> Option<Value> {
    let result = builder.binary(BINARY_INSTRUCTIONS.read(name.get(1..)?)?, x, y);
    let overflow = match name {
        "uadd" => builder.compare(IntPredicate::Ult, result, x),
        "usub" => builder.compare(IntPredicate::Ult, x, y),
        "sadd" | "ssub" => {
            // Adding a negative number must lower the value, and no other may.
            let moved = builder.compare(if name == "sadd" { IntPredicate::Slt } else { IntPredicate::Sgt }, result, x);
            let negative = builder.compare_constant(IntPredicate::Slt, y, 0);
            builder.xor(moved, negative)
        }
        "umul" => {
            let high = builder.binary(Binary::UMulHigh, x, y);
            builder.compare_constant(IntPredicate::Ne, high, 0)
        }
        "smul" => {
            let high = builder.binary(Binary::SMulHigh, x, y);
            let sign = builder.binary_constant(Binary::AShr, result, builder.ty(x).bits().checked_sub(1)?.into());
            builder.compare(IntPredicate::Ne, high, sign)
        }
        _ => return None,
    };
    Some(builder.push(Op::Build, pair, &[result, overflow]))
}

fn three_way(builder: &mut Builder, signed: bool, x: Value, y: Value, ty: Type) -> Value {
    let less = if signed { IntPredicate::Slt } else { IntPredicate::Ult };
    let [above, below] = [less.swapped(), less].map(|predicate| {
        let holds = builder.compare(predicate, x, y);
        builder.resize(holds, ty, false)
    });
    builder.sub(above, below)
}

/// Each class is a range of bit patterns. Bits 0 and 1 are the NaNs; 2 to 9 run from minus to plus infinity.
fn is_in_classes(builder: &mut Builder, x: Value, classes: u64) -> Option<Value> {
    let ty = builder.ty(x);
    let fraction_bits = match ty.element() {
        Type::F16 => 10,
        Type::F32 => 23,
        Type::F64 => 52,
        _ => return None,
    };
    let (sign, normal) = (1 << (ty.bits() - 1), 1_u64 << fraction_bits);
    let infinity = sign - normal;
    let quiet = infinity + normal / 2;
    let bits = builder.cast(Cast::Bits, x, ty.with_element(Type::int(ty.bits())));
    let magnitude = builder.binary_constant(Binary::And, bits, sign - 1);
    let positive = [(0, 1), (1, normal - 1), (normal, infinity - normal), (infinity, 1)];
    let negative = positive.map(|(start, count)| (sign + start, count));
    let nans = [(infinity + 1, quiet - infinity - 1), (quiet, sign - quiet)];
    let mut found = builder.constant(ty.with_element(Type::BOOL), 0);
    for (class, (start, count)) in nans.into_iter().chain(negative.into_iter().rev()).chain(positive).enumerate() {
        if classes >> class & 1 == 1 {
            let offset = builder.binary_constant(Binary::Sub, if class < nans.len() { magnitude } else { bits }, start);
            let within = builder.compare_constant(IntPredicate::Ult, offset, count);
            found = builder.or(found, within);
        }
    }
    Some(found)
}

fn reduce(builder: &mut Builder, name: &str, call: &Call) -> Option<Value> {
    let op = match name {
        "fmin" => Binary::FMin,
        "fmax" => Binary::FMax,
        _ => BINARY_INSTRUCTIONS.read(name).or(BINARY_INTRINSICS.read(name))?,
    };
    let (&vector, start) = call.operands.split_last()?;
    let mut total = start.first().copied();
    for lane in 0..builder.ty(vector).lanes() {
        let element = builder.extract(vector, lane);
        total =
            Some(total.map_or(element, |total| {
                builder.push_with(Op::Binary(op), call.result, &[total, element], call.flags)
            }));
    }
    total
}
