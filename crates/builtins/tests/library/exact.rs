//! The floating-point functions that have one right answer.

use fastrand::Rng;
use xebec_builtins::Options;
use xebec_ir::{Binary, Builtin, Builtin::*, Flags, Op, Type};

use crate::accuracy::error;
use crate::inputs::{cases, nearest, number, same, samples};
use crate::machine::{Machine, POINTER, single};

const FLOATS: [Type; 2] = [Type::F32, Type::F16];

fn rounded(ty: Type, value: f64) -> f64 {
    if ty.is_float() { number(ty, nearest(ty, value)) } else { value }
}

fn check_machine(mut machine: Machine, types: &[Type], more: &[Vec<u64>], reference: impl Fn(&[f64]) -> f64) {
    let ty = machine.function.result;
    for case in cases(types).chain(more.iter().cloned()) {
        let arguments: Vec<f64> = types.iter().zip(&case).map(|(&ty, &bits)| number(ty, bits)).collect();
        let (got, exact) = (number(ty, machine.run(&case)), rounded(ty, reference(&arguments)));
        assert!(same(got, exact), "{ty:?} of {arguments:?} is {got:e}, not {exact:e}");
    }
}

fn check(builtin: Builtin, count: usize, reference: fn(&[f64]) -> f64) {
    for ty in FLOATS {
        let (types, machine) = (vec![ty; count], Machine::builtin(builtin, ty, &vec![ty; count]));
        println!("{} f{}: {} operations", builtin.name(), ty.bits(), machine.size());
        check_machine(machine, &types, &[], reference);
    }
}

/// IEEE 754's `maximumNumber`.
fn greater(x: f64, y: f64) -> f64 {
    if x.is_nan() || (!y.is_nan() && x.total_cmp(&y).is_lt()) { y } else { x }
}

fn lesser(x: f64, y: f64) -> f64 {
    -greater(-x, -y)
}

#[test]
fn roundings_and_signs() {
    check(Floor, 1, |x| x[0].floor());
    check(Ceil, 1, |x| x[0].ceil());
    check(Trunc, 1, |x| x[0].trunc());
    check(Rint, 1, |x| x[0].round_ties_even());
    check(Round, 1, |x| x[0].round());
    check(Fabs, 1, |x| x[0].abs());
    check(Sign, 1, |x| {
        if x[0].is_nan() {
            0.0
        } else if x[0] == 0.0 {
            x[0]
        } else {
            x[0].signum()
        }
    });
    check(Copysign, 2, |x| x[0].copysign(x[1]));
}

#[test]
fn comparisons_and_products() {
    check(Fmax, 2, |x| greater(x[0], x[1]));
    check(Fmin, 2, |x| lesser(x[0], x[1]));
    check(FmaxCommon, 2, |x| greater(x[0], x[1]));
    check(FminCommon, 2, |x| lesser(x[0], x[1]));
    check(Fclamp, 3, |x| lesser(greater(x[0], x[1]), x[2]));
    check(Maxmag, 2, |x| [greater(x[0], x[1]), x[0], x[1]][order(x[0].abs(), x[1].abs())]);
    check(Minmag, 2, |x| [lesser(x[0], x[1]), x[1], x[0]][order(x[0].abs(), x[1].abs())]);
    check(Fdim, 2, |x| libm::fdim(x[0], x[1]));
    check(Step, 2, |x| if x[1] < x[0] { 0.0 } else { 1.0 });
    for builtin in [Fma, Mad] {
        let (types, fused) = ([Type::F32; 3], |x: &[f64]| libm::fmaf(x[0] as f32, x[1] as f32, x[2] as f32).into());
        check_machine(Machine::builtin(builtin, Type::F32, &types), &types, &[], fused);
    }
}

/// 1 if `x` is greater, 2 if `y` is, and otherwise 0.
fn order(x: f64, y: f64) -> usize {
    usize::from(x > y) + 2 * usize::from(y > x)
}

#[test]
fn remainders() {
    check(Fmod, 2, |x| libm::fmod(x[0], x[1]));
    check(Remainder, 2, |x| libm::remainder(x[0], x[1]));
    for ty in FLOATS {
        check_machine(Machine::of(Op::Binary(Binary::FRem), ty, &[ty, ty]), &[ty, ty], &[], |x| x[0] % x[1]);
    }
}

#[test]
fn exponents() {
    check(Logb, 1, |x| if x[0] == 0.0 || !x[0].is_finite() { x[0].abs().log2() } else { libm::ilogb(x[0]).into() });
    for ty in FLOATS {
        let ilogb = |x: &[f64]| if x[0].is_nan() { i32::MAX } else { libm::ilogb(x[0]) }.into();
        check_machine(Machine::builtin(Ilogb, Type::I32, &[ty]), &[ty], &[], ilogb);
        let mut rng = Rng::with_seed(2);
        let moderate: Vec<_> =
            (0..samples()).map(|_| vec![rng.u64(..=ty.mask()), (rng.i32(-290..290) as u32).into()]).collect();
        let types = [ty, Type::I32];
        check_machine(Machine::builtin(Ldexp, ty, &types), &types, &moderate, |x| libm::scalbn(x[0], x[1] as i32));
    }
}

#[test]
fn classes_and_neighbours() {
    for (ty, least_normal) in [(Type::F32, f32::MIN_POSITIVE.into()), (Type::F16, 1.0 / 16384.0)] {
        let test = |builtin, holds: &dyn Fn(f64) -> bool| {
            check_machine(Machine::builtin(builtin, Type::BOOL, &[ty]), &[ty], &[], |x| {
                if holds(x[0]) { -1.0 } else { 0.0 }
            });
        };
        test(IsNan, &f64::is_nan);
        test(IsInf, &f64::is_infinite);
        test(IsFinite, &f64::is_finite);
        test(IsNormal, &|x| x.is_finite() && x.abs() >= least_normal);
        test(SignBit, &f64::is_sign_negative);
        let code = [Type::int(ty.bits())];
        check_machine(Machine::builtin(Nan, ty, &code), &code, &[], |_| f64::NAN);
    }
    let types = [Type::F32; 2];
    let next = |x: &[f64]| libm::nextafterf(x[0] as f32, x[1] as f32).into();
    check_machine(Machine::builtin(Nextafter, Type::F32, &types), &types, &[], next);
    let mut half = Machine::builtin(Nextafter, Type::F16, &[Type::F16; 2]);
    for (x, y, next) in [(0, 0xbc00, 0x8001), (0x3c00, 0, 0x3bff), (0x7bff, 0x7c00, 0x7c00), (0x8001, 0x3c00, 0x8000)] {
        assert_eq!(half.run(&[x, y]), next);
    }
}

#[test]
fn correctly_rounded_division_and_square_root() {
    let machine = |op, types: &[Type]| {
        let machine = Machine::new(
            single(op, Type::F32, types, Flags::empty()),
            Options { correctly_rounded_divide_sqrt: true, ..Options::default() },
        );
        println!("correctly rounded {op:?}: {} operations", machine.size());
        machine
    };
    // Products and squares of midpoints, whose quotients and roots are the hardest to round. Some are denormal.
    let mut rng = Rng::with_seed(4);
    let (mut quotients, mut squares) = (Vec::new(), Vec::new());
    for _ in 0..samples() {
        let midpoint =
            libm::scalbn(f64::from(rng.u32(..1 << 24) >> rng.u32(..2) << 1 | 1), rng.i32(-160..-80).max(-150));
        let y = f64::from(libm::scalbnf(rng.u32(1..1 << 24) as f32, rng.i32(0..100)));
        quotients.push(vec![nearest(Type::F32, midpoint * y), nearest(Type::F32, y)]);
        squares.push(vec![nearest(Type::F32, libm::scalbn(midpoint * midpoint, 160))]);
    }
    let types = [Type::F32; 2];
    check_machine(machine(Op::Binary(Binary::FDiv), &types), &types, &quotients, |x| x[0] / x[1]);
    check_machine(machine(Op::Builtin(Sqrt), &types[..1]), &types[..1], &squares, |x| x[0].sqrt());
}

/// Checks both results of a function that stores its second one, which is an integer if `counted`.
fn check_both(builtin: Builtin, count: usize, counted: bool, reference: impl Fn(Type, &[f64], (f64, f64)) -> bool) {
    for ty in FLOATS {
        let types = vec![ty; count];
        let mut machine = Machine::builtin(builtin, ty, &[&types[..], &[POINTER]].concat());
        let second = if counted { Type::I32 } else { ty };
        for case in cases(&types) {
            let arguments: Vec<f64> = case.iter().map(|&bits| number(ty, bits)).collect();
            let got = (number(ty, machine.run(&[&case[..], &[8]].concat())), number(second, machine.load(second, 8)));
            assert!(reference(ty, &arguments, got), "{builtin:?} of {ty:?} {arguments:?} is {got:?}");
        }
    }
}

#[test]
fn parts() {
    check_both(Modf, 1, false, |_, x, got| same(got.0, libm::modf(x[0]).0) && same(got.1, libm::modf(x[0]).1));
    check_both(Frexp, 1, true, |_, x, got| same(got.0, libm::frexp(x[0]).0) && got.1 == libm::frexp(x[0]).1.into());
    check_both(Fract, 1, false, |ty, x, got| {
        let part = match x[0] {
            x if x == 0.0 || x.is_nan() => x,
            x if x.is_infinite() => 0_f64.copysign(x),
            x => rounded(ty, x - x.floor()).min(number(ty, nearest(ty, 1.0) - 1)),
        };
        same(got.0, part) && same(got.1, x[0].floor())
    });
    check_both(Remquo, 2, true, |_, x, got| {
        let (remainder, quotient) = libm::remquo(x[0], x[1]);
        same(got.0, remainder) && got.1 == f64::from(quotient % 128)
    });
}

#[test]
fn pairs_of_functions() {
    check_both(Sincos, 1, false, |ty, x, got| {
        error(ty, got.0, libm::sin(x[0])) <= 4.0 && error(ty, got.1, libm::cos(x[0])) <= 4.0
    });
    check_both(LgammaR, 1, true, |ty, x, got| {
        let (exact, sign) = libm::lgamma_r(x[0]);
        let is_pole = x[0] <= 0.0 && x[0] == x[0].floor();
        (error(ty, got.0, exact) <= 16.0 || (got.0 - exact).abs() < 4e-6)
            && got.1 == if is_pole { 0.0 } else { sign.into() }
    });
}
