//! The inexact functions, against the bounds of the OpenCL C specification's "Relative Error as ULPs".

use std::f64::consts::PI;

use fastrand::Rng;
use xebec_builtins::Options;
use xebec_ir::{Binary, Builtin, Builtin::*, Cast, Flags, Op, Type};

use crate::inputs::{cases, nearest, number, same, samples};
use crate::machine::{Machine, function, single, ulp};

/// The error in ULPs. Infinity counts as the power of two after the greatest number.
pub fn error(ty: Type, got: f64, exact: f64) -> f64 {
    if got.is_nan() || exact.is_nan() || (got == 0.0 && exact == 0.0) {
        return if same(got, exact) { 0.0 } else { f64::INFINITY };
    }
    let top = libm::scalbn(1.0, if ty == Type::F16 { 16 } else { 128 });
    (got.clamp(-top, top) - exact.clamp(-top, top)).abs() / ulp(ty.bits(), exact.clamp(-top, top))
}

fn types(machine: &Machine) -> Vec<Type> {
    machine.function.parameters.iter().map(|parameter| parameter.ty).collect()
}

/// Checks the worst error. Where the specification prescribes a result, as at zeros and infinities, it must be the
/// nearest.
fn measure(name: &str, mut machine: Machine, bound: f64, more: &[Vec<u64>], reference: impl Fn(&[f64]) -> f64) {
    let (types, ty) = (types(&machine), machine.function.result);
    let (mut worst, mut place) = (0.0, Vec::new());
    for case in cases(&types).chain(more.iter().cloned()) {
        let arguments: Vec<f64> = types.iter().zip(&case).map(|(&ty, &bits)| number(ty, bits)).collect();
        let (got, exact) = (number(ty, machine.run(&case)), reference(&arguments));
        let is_power_of_one = name.starts_with("pow") && arguments[0] == 1.0;
        if is_power_of_one || arguments.iter().chain([&exact]).any(|x| *x == 0.0 || x.is_infinite()) {
            assert!(same(got, number(ty, nearest(ty, exact))), "{name}{arguments:?} is {got:e}, not {exact:e}");
        }
        if error(ty, got, exact) > worst {
            (worst, place) = (error(ty, got, exact), arguments);
        }
    }
    println!("{name} f{}: {} operations, {worst:.2} ULP at {place:?}", ty.bits(), machine.size());
    assert!(worst <= bound, "{name} f{} is {worst} ULP off at {place:?}", ty.bits());
}

/// Every function of `half` is computed in `float` and rounded once more.
const HALF_BOUND: f64 = 0.51;

type Reference = fn(f64) -> f64;

fn one_argument(table: &[(Builtin, f64, Reference)]) {
    for &(builtin, bound, reference) in table {
        for (ty, bound) in [(Type::F32, bound), (Type::F16, HALF_BOUND)] {
            measure(builtin.name(), Machine::builtin(builtin, ty, &[ty]), bound, &[], |x| reference(x[0]));
        }
    }
}

fn two_arguments(builtin: Builtin, bound: f64, more: &[Vec<u64>], reference: fn(f64, f64) -> f64) {
    for (ty, bound, more) in [(Type::F32, bound, more), (Type::F16, HALF_BOUND, &[])] {
        let second = if matches!(builtin, Pown | Rootn) { Type::I32 } else { ty };
        measure(builtin.name(), Machine::builtin(builtin, ty, &[ty, second]), bound, more, |x| reference(x[0], x[1]));
    }
}

fn sinpi(x: f64) -> f64 {
    let (whole, rest) = (x.round(), x - x.round());
    if rest == 0.0 { 0_f64.copysign(x) } else { libm::sin(PI * rest) * if whole % 2.0 == 0.0 { 1.0 } else { -1.0 } }
}

fn cospi(x: f64) -> f64 {
    sinpi(x.abs() % 2.0 + 0.5)
}

#[test]
fn trigonometry() {
    one_argument(&[
        (Sin, 4.0, libm::sin),
        (Cos, 4.0, libm::cos),
        (Tan, 5.0, libm::tan),
        (Sinpi, 4.0, sinpi),
        (Cospi, 4.0, cospi),
        (Tanpi, 6.0, |x| sinpi(x) / cospi(x)),
        (Degrees, 2.0, f64::to_degrees),
        (Radians, 2.0, f64::to_radians),
    ]);
}

#[test]
fn inverse_trigonometry() {
    one_argument(&[
        (Asin, 4.0, libm::asin),
        (Acos, 4.0, libm::acos),
        (Atan, 5.0, libm::atan),
        (Asinpi, 5.0, |x| libm::asin(x) / PI),
        (Acospi, 5.0, |x| libm::acos(x) / PI),
        (Atanpi, 5.0, |x| libm::atan(x) / PI),
    ]);
    two_arguments(Atan2, 6.0, &[], libm::atan2);
    two_arguments(Atan2pi, 6.0, &[], |y, x| libm::atan2(y, x) / PI);
}

#[test]
fn hyperbolic_functions() {
    one_argument(&[
        (Sinh, 4.0, libm::sinh),
        (Cosh, 4.0, libm::cosh),
        (Tanh, 5.0, libm::tanh),
        (Asinh, 4.0, libm::asinh),
        (Acosh, 4.0, |x| if x < 1.0 { f64::NAN } else { libm::acosh(x) }),
        (Atanh, 5.0, libm::atanh),
    ]);
}

#[test]
fn exponentials_and_logarithms() {
    one_argument(&[
        (Exp, 3.0, libm::exp),
        (Exp2, 3.0, libm::exp2),
        (Exp10, 1.25, libm::exp10),
        (Expm1, 3.0, libm::expm1),
        (Log, 3.0, libm::log),
        (Log2, 3.0, libm::log2),
        (Log10, 3.0, libm::log10),
        (Log1p, 2.0, libm::log1p),
    ]);
}

#[test]
fn roots() {
    one_argument(&[(Sqrt, 3.0, libm::sqrt), (Rsqrt, 2.0, |x| 1.0 / x.sqrt()), (Cbrt, 2.0, libm::cbrt)]);
    two_arguments(Hypot, 4.0, &[], libm::hypot);
}

fn powr(x: f64, y: f64) -> f64 {
    if (y * libm::log(x)).is_nan() { f64::NAN } else { libm::pow(x.abs(), y) }
}

#[test]
fn powers() {
    // Random pairs mostly overflow. These have large exponents and finite results, which magnify the error most.
    let hard = |ty: Type| -> Vec<Vec<u64>> {
        let mut rng = Rng::with_seed(3);
        let pair = |_| {
            let x = libm::exp2(libm::scalbn(rng.f64() - 0.5, if rng.bool() { 1 } else { rng.i32(-22..8) })) as f32;
            let y = (rng.f64() * 280.0 - 151.0) / libm::log2(x.into());
            vec![x.to_bits().into(), if ty.is_int() { u64::from(y as i32 as u32) } else { nearest(ty, y) }]
        };
        (0..samples()).map(pair).collect()
    };
    two_arguments(Pow, 16.0, &hard(Type::F32), libm::pow);
    two_arguments(Powr, 16.0, &hard(Type::F32), powr);
    two_arguments(Pown, 16.0, &hard(Type::I32), libm::pow);
    two_arguments(Rootn, 16.0, &[], |x, n| match libm::pow(x.abs(), 1.0 / n) {
        root if n % 2.0 != 0.0 => root.copysign(x),
        root if n != 0.0 && x >= 0.0 => root,
        _ => f64::NAN,
    });
}

#[test]
fn error_and_gamma_functions() {
    one_argument(&[(Erf, 16.0, libm::erf), (Erfc, 16.0, libm::erfc), (Tgamma, 16.0, libm::tgamma)]);
}

/// OpenCL sets no bound. Ours is relative for positive numbers, and for negative ones absolute where the result is small.
#[test]
fn lgamma() {
    let mut worst = [0.0_f64; 2];
    let mut machine = Machine::builtin(Lgamma, Type::F32, &[Type::F32]);
    for case in cases(&[Type::F32]) {
        let (x, got) = (number(Type::F32, case[0]), number(Type::F32, machine.run(&case)));
        let exact = libm::lgamma(x);
        let small = x < 0.0 && exact.abs() < 4.0;
        let error = if small { (got - exact).abs() / ulp(32, 4.0) } else { error(Type::F32, got, exact) };
        assert!(error <= 16.0, "lgamma({x:e}) is {got:e}, not {exact:e}");
        worst[usize::from(x < 0.0)] = worst[usize::from(x < 0.0)].max(error);
    }
    println!("lgamma f32: {} operations, {worst:.2?} ULP for positive and negative numbers", machine.size());
}

#[test]
fn division() {
    let divide = |ty| Machine::of(Op::Binary(Binary::FDiv), ty, &[ty, ty]);
    measure("x / y", divide(Type::F32), 2.5, &[], |x| x[0] / x[1]);
    measure("x / y", divide(Type::F16), HALF_BOUND, &[], |x| x[0] / x[1]);
    for constant in [1.0, -1.0, 3.0, 0.1, 255.0, 0.0, 1e-40, 2e38, f32::INFINITY].map(f64::from) {
        for swap in [false, true] {
            let function = function(&[Type::F32], |builder, x| {
                let (x, constant) = (x[0], builder.float(Type::F32, constant));
                if swap { builder.binary(Binary::FDiv, constant, x) } else { builder.binary(Binary::FDiv, x, constant) }
            });
            let reference = |x: &[f64]| if swap { constant / x[0] } else { x[0] / constant };
            measure("division with a constant", Machine::new(function, Options::default()), 2.5, &[], reference);
        }
    }
}

#[test]
fn division_by_a_moderate_number_needs_no_scaling() {
    for ty in [Type::I32, Type::F16] {
        let function = function(&[Type::F32, ty], |builder, x| {
            let y = builder.cast(if ty.is_int() { Cast::SignedToFloat } else { Cast::FloatExtend }, x[1], Type::F32);
            builder.binary(Binary::FDiv, x[0], y)
        });
        let machine = Machine::new(function, Options::default());
        assert_eq!(machine.size(), 3);
        // An integer of more than 24 bits is rounded first.
        measure("division by a conversion", machine, 2.5, &[], |x| x[0] / f64::from(x[1] as f32));
    }
}

/// Checks a function on moderate operands, to an absolute error that depends on them and on the exact result.
fn within(
    op: Op,
    flags: Flags,
    ranges: &[(f64, f64)],
    reference: fn(&[f64]) -> f64,
    bound: impl Fn(&[f64], f64) -> f64,
) {
    let function = single(op, Type::F32, &vec![Type::F32; ranges.len()], flags);
    let (mut machine, mut rng) = (Machine::new(function, Options::default()), Rng::with_seed(5));
    if !flags.is_empty() {
        assert!(machine.size() <= 20, "{op:?} is not the short form");
    }
    for _ in 0..samples() / 4 {
        let case: Vec<u64> =
            ranges.iter().map(|(low, high)| nearest(Type::F32, low + (high - low) * rng.f64())).collect();
        let arguments: Vec<f64> = case.iter().map(|&bits| number(Type::F32, bits)).collect();
        let (got, exact) = (number(Type::F32, machine.run(&case)), reference(&arguments));
        assert!((got - exact).abs() <= bound(&arguments, exact), "{op:?}{arguments:?} is {got:e}, not {exact:e}");
    }
}

#[test]
fn half_functions_have_ten_bits() {
    let check = |builtin, ranges: &[(f64, f64)], reference| {
        within(Op::Builtin(builtin), Flags::empty(), ranges, reference, |_, exact| 8192.0 * ulp(32, exact));
    };
    let (angles, positive) = ((-65536.0, 65536.0), (0.001, 4.0));
    check(HalfSin, &[angles], |x| libm::sin(x[0]));
    check(HalfCos, &[angles], |x| libm::cos(x[0]));
    check(HalfTan, &[angles], |x| libm::tan(x[0]));
    check(HalfExp, &[(-87.0, 88.0)], |x| libm::exp(x[0]));
    check(HalfExp2, &[(-126.0, 127.0)], |x| libm::exp2(x[0]));
    check(HalfExp10, &[(-37.0, 38.0)], |x| libm::exp10(x[0]));
    for range in [positive, (0.98, 1.02)] {
        check(HalfLog, &[range], |x| libm::log(x[0]));
        check(HalfLog2, &[range], |x| libm::log2(x[0]));
        check(HalfLog10, &[range], |x| libm::log10(x[0]));
    }
    check(HalfSqrt, &[positive], |x| x[0].sqrt());
    check(HalfRsqrt, &[positive], |x| 1.0 / x[0].sqrt());
    check(HalfRecip, &[angles], |x| 1.0 / x[0]);
    check(HalfDivide, &[(-3e38, 3e38), (1e38, 3e38)], |x| x[0] / x[1]);
    check(HalfPowr, &[(0.99, 1.01), (-5000.0, 5000.0)], |x| libm::pow(x[0], x[1]));
}

/// The `native_` functions, and those that become them under fast math, have no more error than the math unit passes on.
#[test]
fn native_and_relaxed_functions() {
    type Bound = fn(&[f64], f64) -> f64;
    let check = |native, relaxed: Option<Op>, ranges: &[(f64, f64)], reference, bound: Bound| {
        within(Op::Builtin(native), Flags::empty(), ranges, reference, bound);
        relaxed.into_iter().for_each(|op| within(op, Flags::FAST, ranges, reference, bound));
    };
    let call = |builtin| Some(Op::Builtin(builtin));
    let (turn, positive) = ((-PI, PI), (0.001, 100.0));
    let close: Bound = |_, exact| 3.0 * ulp(32, exact);
    let logarithm: Bound = |_, exact| exact.abs().max(1.0) * 6e-7;
    let loose: Bound = |_, exact| 8192.0 * ulp(32, exact);
    check(NativeSin, call(Sin), &[turn], |x| libm::sin(x[0]), |_, _| 1.0 / 2048.0);
    check(NativeCos, call(Cos), &[turn], |x| libm::cos(x[0]), |_, _| 1.0 / 2048.0);
    check(NativeTan, call(Tan), &[(-1.0, 1.0)], |x| libm::tan(x[0]), |_, _| 0.003);
    check(
        NativeExp,
        call(Exp),
        &[(-87.0, 88.0)],
        |x| libm::exp(x[0]),
        |x, exact| (3.0 + (2.0 * x[0]).abs().floor()) * ulp(32, exact),
    );
    check(NativeExp2, call(Exp2), &[(-126.0, 127.0)], |x| libm::exp2(x[0]), close);
    check(NativeExp10, call(Exp10), &[(-37.0, 38.0)], |x| libm::exp10(x[0]), loose);
    check(NativeLog, call(Log), &[positive], |x| libm::log(x[0]), logarithm);
    check(NativeLog2, call(Log2), &[positive], |x| libm::log2(x[0]), logarithm);
    check(NativeLog10, call(Log10), &[positive], |x| libm::log10(x[0]), logarithm);
    check(NativeSqrt, call(Sqrt), &[positive], |x| x[0].sqrt(), close);
    check(NativeRsqrt, call(Rsqrt), &[positive], |x| 1.0 / x[0].sqrt(), close);
    check(NativeRecip, None, &[positive], |x| 1.0 / x[0], close);
    check(NativeDivide, Some(Op::Binary(Binary::FDiv)), &[turn, positive], |x| x[0] / x[1], close);
    check(NativePowr, call(Powr), &[positive, (-8.0, 8.0)], |x| libm::pow(x[0], x[1]), loose);
    within(Op::Builtin(Expm1), Flags::FAST, &[(-9.0, 1.0)], |x| libm::expm1(x[0]), logarithm);
    within(Op::Builtin(Log1p), Flags::FAST, &[(-0.9, 100.0)], |x| libm::log1p(x[0]), logarithm);
    within(Op::Builtin(Pow), Flags::FAST, &[positive, (-8.0, 8.0)], |x| libm::pow(x[0], x[1]), loose);
    within(Op::Builtin(Pow), Flags::FAST, &[(-9.0, -0.1), (3.0, 3.0)], |x| libm::pow(x[0], x[1]), loose);
}

#[test]
fn interpolation() {
    let check = |builtin, ranges: &[(f64, f64)], reference| {
        within(Op::Builtin(builtin), Flags::empty(), ranges, reference, |_, _| 1e-6);
    };
    check(Mix, &[(-2.0, 2.0), (-2.0, 2.0), (0.0, 1.0)], |x| x[0] + (x[1] - x[0]) * x[2]);
    check(Smoothstep, &[(-2.0, 0.0), (0.1, 2.0), (-3.0, 3.0)], |x| {
        let t = ((x[2] - x[0]) / (x[1] - x[0])).clamp(0.0, 1.0);
        t * t * (3.0 - 2.0 * t)
    });
}
