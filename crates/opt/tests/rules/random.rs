//! Random expressions, in which the rules meet each other.
//!
//! An 8-bit expression is checked for every value of its first input; wider ones near the edges of their ranges.

use fastrand::Rng;
use xebec_ir::{
    Binary, Builder, Cast, Flags, FloatPredicate, Function, IntPredicate, Op, Parameter, Terminator, Type, Unary, Value,
};

use crate::values::sample;

const INTEGER_OPS: [Binary; 26] = {
    use Binary::*;
    [
        Add, Add, Sub, Sub, Mul, UDiv, SDiv, URem, SRem, And, And, Or, Or, Xor, Xor, Shl, Shl, LShr, LShr, AShr,
        RotateLeft, SMin, SMax, UMin, UMax, UMulHigh,
    ]
};
pub const PREDICATES: [IntPredicate; 10] = {
    use IntPredicate::*;
    [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge]
};

#[test]
fn integer_rules_hold_for_every_byte() {
    check_random(Type::I8, 2_500, integer_step);
}

#[test]
fn integer_rules_hold_for_words() {
    check_random(Type::I32, 5_000, integer_step);
    check_random(Type::I64, 5_000, integer_step);
}

#[test]
fn float_rules_are_exact() {
    check_random(Type::F32, 2_500, float_step);
}

#[test]
fn division_by_constants_is_exact() {
    let mut rng = Rng::with_seed(1);
    for ty in [Type::I8, Type::I16, Type::I32, Type::I64] {
        for op in [Binary::UDiv, Binary::SDiv, Binary::URem, Binary::SRem] {
            for round in 1..512 {
                let divisor = if round < 256 { round } else { sample(&mut rng, ty, &[]) };
                let function = build(ty, |builder, [x, _]| {
                    let narrowed = builder.binary_constant(Binary::LShr, x, rng.u64(..u64::from(ty.bits())));
                    let dividend = if ty == Type::I8 || rng.bool() { x } else { narrowed };
                    builder.binary_constant(op, dividend, divisor)
                });
                let last_multiple = |limit: u64| limit - limit % divisor.max(1);
                let edges = [divisor, last_multiple(ty.mask()), last_multiple(ty.mask() >> 1)];
                let edges = edges.into_iter().flat_map(|edge| [edge, edge.wrapping_sub(1)]);
                let edges = edges.flat_map(|edge| [edge, edge.wrapping_neg()]).map(|x| [x & ty.mask(), 0]);
                check(function, edges.chain(inputs(&mut rng, ty)).collect());
            }
        }
    }
}

fn inputs(rng: &mut Rng, ty: Type) -> Vec<[u64; 2]> {
    let firsts: Vec<u64> =
        if ty == Type::I8 { (0..256).collect() } else { (0..32).map(|_| sample(rng, ty, &[])).collect() };
    firsts.into_iter().map(|x| [x, sample(rng, ty, &[x])]).collect()
}

/// One of the values so far, most often a recent one, or a constant.
fn pick(builder: &mut Builder, rng: &mut Rng, values: &[Value], constant_odds: u8) -> Value {
    let ty = builder.ty(values[0]);
    match rng.u8(..8) {
        draw if draw < constant_odds => builder.constant(ty, sample(rng, ty, &[])),
        _ if rng.bool() => values[values.len() - 1],
        _ => values[rng.usize(..values.len())],
    }
}

fn integer_step(builder: &mut Builder, rng: &mut Rng, values: &[Value]) -> Value {
    let [x, y, z] = [1, 4, 5].map(|odds| pick(builder, rng, values, odds));
    let ty = builder.ty(x);
    let compare = |builder: &mut Builder, rng: &mut Rng, x, y| builder.compare(PREDICATES[rng.usize(..10)], x, y);
    match rng.u8(..16) {
        0..=2 => {
            let mut condition = compare(builder, rng, x, y);
            if rng.u8(..4) == 0 {
                let other = compare(builder, rng, x, z);
                condition = compare(builder, rng, condition, other);
            } else if rng.u8(..4) == 0 {
                let [same, other] = [y, z].map(|side| compare(builder, rng, x, side));
                let inner = builder.binary([Binary::And, Binary::Or][rng.usize(..2)], same, other);
                condition = builder.binary([Binary::And, Binary::Or][rng.usize(..2)], condition, inner);
            }
            let zero = builder.constant(ty, 0);
            let [one, minus] = [builder.binary_constant(Binary::Add, y, 1), builder.sub(zero, x)];
            let arms = [x, x, x, y, y, z, one, minus, zero];
            builder.select(condition, arms[rng.usize(..arms.len())], arms[rng.usize(..arms.len())])
        }
        3 => {
            let condition = compare(builder, rng, x, y);
            builder.resize(condition, ty, rng.bool())
        }
        4 | 5 => {
            let other = builder.resize(x, Type::int([4, 8, 16, 32, 32, 64][rng.usize(..6)]), rng.bool());
            builder.resize(other, ty, rng.bool())
        }
        6 => {
            let width = builder.constant(ty, ty.bits().into());
            let amounts = [y, builder.sub(width, y)];
            let [left, right] =
                amounts.map(|amount| builder.binary_constant(Binary::And, amount, (ty.bits() - 1).into()));
            let (left, right) = (builder.shl(x, left), builder.lshr(x, right));
            builder.binary([Binary::Or, Binary::Xor, Binary::Add][rng.usize(..3)], left, right)
        }
        _ => builder.binary(INTEGER_OPS[rng.usize(..INTEGER_OPS.len())], x, y),
    }
}

fn float_step(builder: &mut Builder, rng: &mut Rng, values: &[Value]) -> Value {
    use Binary::*;
    let [x, y, z] = [1, 5, 4].map(|odds| pick(builder, rng, values, odds));
    let op = [FAdd, FSub, FMul, FDiv, FMin, FMax, FMin, FMax][rng.usize(..8)];
    match rng.u8(..8) {
        0 => builder.unary([Unary::FNeg, Unary::FAbs, Unary::Saturate, Unary::Floor][rng.usize(..4)], x),
        1 => builder.fma(x, y, z),
        2 => {
            let condition = builder.compare_floats(FloatPredicate::from_bits_truncate(rng.u8(..16)), x, y);
            if rng.bool() { builder.select(condition, x, y) } else { builder.select(condition, y, x) }
        }
        3 => {
            let [x, y, z] = [x, y, z].map(|side| builder.cast(Cast::FloatExtend, side, Type::F64));
            let wide = match rng.u8(..4) {
                0 => builder.fma(x, y, z),
                1 => builder.unary([Unary::FNeg, Unary::FAbs, Unary::Floor][rng.usize(..3)], x),
                _ => builder.push_with(Op::Binary(op), Type::F64, &[x, y], Flags::empty()),
            };
            builder.cast(Cast::FloatTruncate, wide, Type::F32)
        }
        _ => builder.binary(op, x, y),
    }
}

fn build(ty: Type, body: impl FnOnce(&mut Builder, [Value; 2]) -> Value) -> Function {
    let mut function = Function::new("f", vec![Parameter::new(ty); 2], ty);
    let (block, parameters) = (function.add_block(), [function.parameter(0), function.parameter(1)]);
    let mut builder = Builder::new(&mut function, block);
    let result = body(&mut builder, parameters);
    builder.terminate(Terminator::Return(Some(result)));
    function
}

fn check_random(ty: Type, count: u64, step: fn(&mut Builder, &mut Rng, &[Value]) -> Value) {
    for seed in 0..count {
        let mut rng = Rng::with_seed(seed);
        let function = build(ty, |builder, parameters| {
            let mut values = vec![parameters[1], parameters[0]];
            for _ in 0..rng.usize(2..6) {
                values.push(step(builder, &mut rng, &values));
            }
            values[values.len() - 1]
        });
        check(function, inputs(&mut rng, ty));
    }
}

fn check(before: Function, inputs: Vec<[u64; 2]>) {
    let passes = ["combine-min-max", "simplify", "combine-min-max", "reassociate"];
    let module = crate::optimized(std::slice::from_ref(&before), &passes);
    crate::check_rewrite(&before, module.functions.values().next().unwrap(), inputs.as_flattened()).unwrap();
    if before.result.is_int() {
        crate::check_analyses(&before, inputs.as_flattened()).unwrap();
    }
}
