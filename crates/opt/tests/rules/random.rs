//! Checks the simplifier's rules and the known bits against the IR's own arithmetic, on generated expressions.
//!
//! An 8-bit expression is checked for every value of its first input; wider ones near the edges of their ranges.

use fastrand::Rng;
use xebec_ir::{
    Binary, Builder, Cast, Flags, FloatPredicate, Function, IntPredicate, Module, Op, Parameter, Table, Terminator,
    Type, Unary, Value, evaluate,
};
use xebec_opt::analysis::known_bits;
use xebec_opt::{Capabilities, Settings};

const INTEGER_OPS: [Binary; 26] = {
    use Binary::*;
    [
        Add, Add, Sub, Sub, Mul, UDiv, SDiv, URem, SRem, And, And, Or, Or, Xor, Xor, Shl, Shl, LShr, LShr, AShr,
        RotateLeft, SMin, SMax, UMin, UMax, UMulHigh,
    ]
};
const PREDICATES: [IntPredicate; 10] = {
    use IntPredicate::*;
    [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge]
};
const FLOATS: [f64; 12] = [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, 3.0, 0.1, 1e-40, 3e38, f64::INFINITY, f64::NAN];

#[test]
fn integer_rules_hold_for_every_byte() {
    check_random(Type::I8, 4_000, integer_step);
}

#[test]
fn integer_rules_hold_for_words() {
    check_random(Type::I32, 10_000, integer_step);
    check_random(Type::I64, 10_000, integer_step);
}

#[test]
fn float_rules_are_exact() {
    check_random(Type::F32, 6_000, float_step);
}

#[test]
fn division_by_constants_is_exact() {
    let mut rng = Rng::with_seed(1);
    for ty in [Type::I8, Type::I16, Type::I32, Type::I64] {
        for op in [Binary::UDiv, Binary::SDiv, Binary::URem, Binary::SRem] {
            for round in 1..512 {
                let divisor = if round < 256 { round } else { sample(&mut rng, ty) };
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

fn sample(rng: &mut Rng, ty: Type) -> u64 {
    if ty.is_float() {
        return evaluate::from_f64(
            ty.bits(),
            FLOATS[rng.usize(..FLOATS.len())] * if rng.u8(..4) == 0 { -1.0 } else { 1.0 },
        );
    }
    let power = 1_u64 << if rng.bool() { rng.u32(..ty.bits()) } else { rng.u32(1..=ty.bits().div_ceil(8)) * 8 - 1 };
    let bits = match rng.u8(..8) {
        0 | 1 => rng.u64(..4),
        2 => power,
        3 => power - 1,
        4 => power.wrapping_mul(2).wrapping_sub(1),
        5 => rng.u64(..u64::from(ty.bits())),
        _ => rng.u64(..) >> rng.u32(..64),
    };
    (if rng.u8(..4) == 0 { !bits } else { bits }) & ty.mask()
}

fn inputs(rng: &mut Rng, ty: Type) -> Vec<[u64; 2]> {
    let firsts: Vec<u64> = if ty == Type::I8 { (0..256).collect() } else { (0..32).map(|_| sample(rng, ty)).collect() };
    firsts.into_iter().map(|x| [x, if rng.u8(..8) == 0 { x } else { sample(rng, ty) }]).collect()
}

/// One of the values so far, most often a recent one, or a constant.
fn pick(builder: &mut Builder, rng: &mut Rng, values: &[Value], constant_odds: u8) -> Value {
    let ty = builder.ty(values[0]);
    match rng.u8(..8) {
        draw if draw < constant_odds => builder.constant(ty, sample(rng, ty)),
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

/// Each value's bits; `None` where they are undefined.
fn run(function: &Function, input: [u64; 2]) -> Table<Value, Option<u64>> {
    let initial = |op| match op {
        Op::Constant(bits) => Some(bits),
        Op::Parameter(index) => Some(input[index as usize]),
        _ => None,
    };
    let mut bits: Table<Value, _> = function.values.values().map(|value| initial(value.op)).collect();
    for value in function.instructions() {
        let instruction = &function[value];
        let operands: Option<Vec<u64>> = instruction.operands.iter().map(|&operand| bits[operand]).collect();
        let ty = function.ty(instruction.operands[0]);
        bits[value] = operands.and_then(|operands| evaluate::scalar(instruction.op, instruction.ty, ty, &operands));
    }
    bits
}

fn check(before: Function, inputs: Vec<[u64; 2]>) {
    let mut module = Module::default();
    let id = module.functions.push(before.clone());
    let settings = Settings {
        verify: true,
        ..Settings::new(Capabilities {
            local_memory: 0,
            buffer_surfaces: 0,
            fused_calls: true,
            has_doubles: false,
            adds_floats_atomically: true,
        })
    };
    let module =
        xebec_opt::run_passes(module, &["combine-min-max", "simplify", "combine-min-max", "reassociate"], settings)
            .unwrap();
    let after = &module.functions[id];
    let text = |function| xebec_llvm::print_function(&module, function);
    let known = known_bits(&before);
    let result = |function: &Function, bits: Table<Value, Option<u64>>| {
        let bits = bits[function[function.entry()].terminator.operand().unwrap()]?;
        Some(if function.result.is_float() && evaluate::to_f64(32, bits).is_nan() { u64::MAX } else { bits })
    };
    for input in inputs {
        let bits = run(&before, input);
        if before.instructions().any(|value| bits[value].is_none()) {
            continue;
        }
        for value in before.instructions() {
            assert!(known[value].admits(bits[value].unwrap()), "{value:?} for {input:x?} in\n{}", text(&before));
        }
        let (expected, found) = (result(&before, bits), result(after, run(after, input)));
        assert_eq!(expected, found, "for {input:x?}\n{}\nbecame\n{}", text(&before), text(after));
    }
}
