//! The library for `double`, against the `libm` crate. The `accuracy` campaign has the exact limits, and its own test
//! the basic operations.

use fastrand::Rng;
use xebec_ir::{Builtin, Builtin::*, Type};

use crate::inputs::same;
use crate::machine::{Machine, POINTER, vector};

const EDGES: [f64; 8] = [0.0, 5e-324, 0.5, 1.0, 3.0, 1e300, f64::INFINITY, f64::NAN];

fn edges() -> impl Iterator<Item = f64> {
    EDGES.into_iter().flat_map(|x| [x, -x])
}

fn random(rng: &mut Rng) -> f64 {
    libm::scalbn(rng.f64() - 0.5, rng.i32(-2..8))
}

/// The reference has an error of its own, of up to two ULPs.
fn check(builtin: Builtin, bound: u64, arguments: &[f64], got: u64, wanted: f64) {
    let is_near = wanted.is_finite() && wanted != 0.0 && got.abs_diff(wanted.to_bits()) <= bound;
    let got = f64::from_bits(got);
    assert!(is_near || same(got, wanted), "{builtin:?}{arguments:?} is {got:e}, not {wanted:e}");
}

#[test]
fn functions_of_one_double() {
    type Reference = fn(f64) -> f64;
    let table: [(Builtin, u64, Reference); 25] = [
        (Sin, 2, libm::sin),
        (Cos, 2, libm::cos),
        (Tan, 4, libm::tan),
        (Asin, 3, libm::asin),
        (Acos, 3, libm::acos),
        (Atan, 3, libm::atan),
        (Sinh, 3, libm::sinh),
        (Cosh, 3, libm::cosh),
        (Tanh, 4, libm::tanh),
        (Asinh, 3, libm::asinh),
        (Acosh, 3, |x| if x < 1.0 { f64::NAN } else { libm::acosh(x) }),
        (Atanh, 3, libm::atanh),
        (Exp, 1, libm::exp),
        (Exp2, 1, libm::exp2),
        (Exp10, 1, |x| libm::pow(10.0, x)),
        (Expm1, 2, libm::expm1),
        (Log, 1, libm::log),
        (Log2, 2, libm::log2),
        (Log10, 2, libm::log10),
        (Log1p, 2, libm::log1p),
        (Cbrt, 1, libm::cbrt),
        (Erf, 4, libm::erf),
        (Erfc, 8, libm::erfc),
        (Tgamma, 10, libm::tgamma),
        (Logb, 0, |x| if x.is_finite() && x != 0.0 { libm::ilogb(x).into() } else { libm::log2(x.abs()) }),
    ];
    let mut rng = Rng::with_seed(1);
    for (builtin, bound, reference) in table {
        let mut machine = Machine::builtin(builtin, Type::F64, &[Type::F64]);
        for x in edges().chain((0..40).map(|_| random(&mut rng))) {
            check(builtin, bound, &[x], machine.run(&[x.to_bits()]), reference(x));
        }
    }
}

#[test]
fn functions_of_two_doubles() {
    type Reference = fn(f64, f64) -> f64;
    let table: [(Builtin, u64, Reference); 6] = [
        (Pow, 2, libm::pow),
        (Atan2, 4, libm::atan2),
        (Hypot, 2, libm::hypot),
        (Remainder, 0, libm::remainder),
        (Nextafter, 0, libm::nextafter),
        (Fdim, 0, libm::fdim),
    ];
    let mut rng = Rng::with_seed(2);
    for (builtin, bound, reference) in table {
        let mut machine = Machine::builtin(builtin, Type::F64, &[Type::F64; 2]);
        let pairs = edges().flat_map(|x| edges().map(move |y| [x, y]));
        for [x, y] in pairs.chain((0..40).map(|_| [(); 2].map(|()| random(&mut rng)))) {
            check(builtin, bound, &[x, y], machine.run(&[x.to_bits(), y.to_bits()]), reference(x, y));
        }
    }
}

#[test]
fn second_results() {
    let mut frexp = Machine::builtin(Frexp, Type::F64, &[Type::F64, POINTER]);
    let mut remquo = Machine::builtin(Remquo, Type::F64, &[Type::F64, Type::F64, POINTER]);
    for x in edges() {
        let (fraction, power) = libm::frexp(x);
        check(Frexp, 0, &[x], frexp.run(&[x.to_bits(), 0]), fraction);
        assert_eq!(frexp.load(Type::I32, 0) as i32, power, "{x}");
        for y in [0.7, -3.0, 1e-310, 1e308] {
            let (rest, quotient) = libm::remquo(x, y);
            check(Remquo, 0, &[x, y], remquo.run(&[x.to_bits(), y.to_bits(), 0]), rest);
            assert_eq!(remquo.load(Type::I32, 0) as i32, quotient % 128, "{x} {y}");
        }
    }
    let mut lgamma = Machine::builtin(LgammaR, Type::F64, &[Type::F64, POINTER]);
    for x in [0.25, 1.0, 1.000_000_1, 0.8, 1.999_999, 2.0, 2.2, 40.0, -0.5, -1e10 - 0.5, -1e10 - 1.5] {
        let (logarithm, sign) = libm::lgamma_r(x);
        check(LgammaR, 4, &[x], lgamma.run(&[f64::to_bits(x), 0]), logarithm);
        assert_eq!(lgamma.load(Type::I32, 0) as i32, sign, "{x}");
    }
}

#[test]
fn geometric_and_common_functions_keep_the_range_and_the_digits() {
    let pair = vector(Type::F64, 2);
    let mut length = Machine::builtin(Length, Type::F64, &[pair]);
    let mut normalize = Machine::builtin(Normalize, pair, &[pair]);
    for power in [-1074, -600, 0, 1021] {
        let sides = [3.0, -4.0].map(|side| libm::scalbn(side, power));
        check(Length, 0, &sides, length.run(&sides.map(f64::to_bits)), libm::scalbn(5.0, power));
        check(Normalize, 2, &sides, normalize.run_vectors(&sides.map(f64::to_bits))[1], -0.8);
    }
    for (builtin, arguments, wanted) in [
        (Smoothstep, &[-2.0, 3.0, 0.0][..], 0.352),
        (Smoothstep, &[-2.0, 3.0, 7.0], 1.0),
        (Mix, &[1.0, 2.0, 0.1], 1.1),
        (Degrees, &[0.1], 0.1_f64.to_degrees()),
        (Sign, &[-1e-320], -1.0),
    ] {
        let mut machine = Machine::builtin(builtin, Type::F64, &vec![Type::F64; arguments.len()]);
        let bits: Vec<u64> = arguments.iter().map(|&argument| f64::to_bits(argument)).collect();
        check(builtin, 2, arguments, machine.run(&bits), wanted);
    }
}
