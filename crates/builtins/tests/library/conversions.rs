//! Every pair of types, with every rounding mode and saturation, against `rustc_apfloat`.

use rustc_apfloat::ieee::{Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round};
use xebec_ir::{Builtin, Cast, Conversion, Op, Rounding, Type, evaluate};

use crate::inputs::{cases, integer, limits, number, same};
use crate::machine::Machine;

pub const ROUNDINGS: [(Rounding, Round); 4] = [
    (Rounding::NearestEven, Round::NearestTiesToEven),
    (Rounding::TowardZero, Round::TowardZero),
    (Rounding::Up, Round::TowardPositive),
    (Rounding::Down, Round::TowardNegative),
];

fn integers() -> impl Iterator<Item = (Type, bool)> {
    [8, 16, 32, 64].into_iter().flat_map(|width| [false, true].map(|signed| (Type::int(width), signed)))
}

fn check(conversion: Conversion, from: Type, to: Type, reference: impl Fn(u64) -> u64) {
    check_operation(Op::Builtin(Builtin::Convert(conversion)), from, to, reference);
}

fn check_operation(op: Op, from: Type, to: Type, reference: impl Fn(u64) -> u64) {
    let mut machine = Machine::of(op, to, &[from]);
    for case in cases(&[from]) {
        let (got, expected) = (machine.run(&case), reference(case[0]) & to.mask());
        let agree = got == expected || (to.is_float() && same(number(to, got), number(to, expected)));
        assert!(agree, "{op:?} from {from:?} {:#x} to {to:?} is {got:#x}, not {expected:#x}", case[0]);
    }
}

pub fn to_half(value: f64, round: Round) -> u64 {
    let half: Half = Double::from_bits(value.to_bits().into()).convert_r(round, &mut false).value;
    half.to_bits() as u64
}

#[test]
fn between_integers() {
    for ((from, from_signed), (to, to_signed)) in integers().flat_map(|from| integers().map(move |to| (from, to))) {
        let conversion = Conversion { from_signed, to_signed, saturate: true, rounding: Rounding::TowardZero };
        let (least, greatest) = limits(to, to_signed);
        check(conversion, from, to, |bits| integer(from, from_signed, bits).clamp(least, greatest) as u64);
        check(Conversion { saturate: false, ..conversion }, from, to, |bits| integer(from, from_signed, bits) as u64);
    }
}

#[test]
fn integers_to_floats() {
    for ((from, from_signed), (rounding, round)) in integers().flat_map(|from| ROUNDINGS.map(|mode| (from, mode))) {
        let conversion = Conversion { from_signed, to_signed: false, saturate: false, rounding };
        let value = |bits| integer(from, from_signed, bits);
        check(conversion, from, Type::F32, |bits| Single::from_i128_r(value(bits), round).value.to_bits() as u64);
        check(conversion, from, Type::F16, |bits| Half::from_i128_r(value(bits), round).value.to_bits() as u64);
    }
}

#[test]
fn floats_to_integers() {
    let functions = [f64::round_ties_even, f64::trunc, f64::ceil, f64::floor];
    for (to, to_signed) in integers() {
        let (least, greatest) = limits(to, to_signed);
        for ((rounding, _), round) in ROUNDINGS.into_iter().zip(functions) {
            let conversion = Conversion { from_signed: false, to_signed, saturate: true, rounding };
            for from in [Type::F32, Type::F16] {
                check(conversion, from, to, |bits| (round(number(from, bits)) as i128).clamp(least, greatest) as u64);
            }
        }
    }
}

#[test]
fn between_floats() {
    for (rounding, round) in ROUNDINGS {
        let conversion = Conversion { from_signed: false, to_signed: false, saturate: false, rounding };
        check(conversion, Type::F32, Type::F16, |bits| to_half(number(Type::F32, bits), round));
        check(conversion, Type::F16, Type::F32, |bits| evaluate::from_f64(32, number(Type::F16, bits)));
    }
}

#[test]
fn casts_at_odd_widths() {
    let agree = |cast, from, to| {
        check_operation(Op::Cast(cast), from, to, |bits| evaluate::scalar(Op::Cast(cast), to, from, &[bits]).unwrap());
    };
    for ty in [1, 7, 24, 33, 63].map(Type::int) {
        [Cast::SignedToFloat, Cast::UnsignedToFloat].into_iter().for_each(|cast| agree(cast, ty, Type::F32));
        [Cast::FloatToSigned, Cast::FloatToUnsigned].into_iter().for_each(|cast| agree(cast, Type::F32, ty));
    }
}
