//! Doubles, which have no wider type to be computed in, and the macro instructions that divide and take roots.

use rustc_apfloat::ieee::Double;
use rustc_apfloat::{Float, Round};
use xebec_isa::{Detail, Instruction, MathFunction, Opcode, Type};

use super::float::{Mode, Rounding};

fn round(mode: Mode) -> Round {
    match mode.rounding() {
        Rounding::Nearest => Round::NearestTiesToEven,
        Rounding::Up => Round::TowardPositive,
        Rounding::Down => Round::TowardNegative,
        Rounding::TowardZero => Round::TowardZero,
    }
}

fn soft(value: f64) -> Double {
    Double::from_bits(value.to_bits().into())
}

fn hard(value: Double) -> f64 {
    f64::from_bits(value.to_bits() as u64)
}

/// The rounded result of an operation that rounds, or `None` for any other.
pub(super) fn arithmetic(opcode: Opcode, [a, b, c]: [f64; 3], accumulator: f64, mode: Mode) -> Option<f64> {
    // Adding -0 changes no product, and rounding down, adding +0 does not.
    let nothing = if mode.rounding() == Rounding::Down { 0.0 } else { -0.0 };
    let (addend, left, right) = match opcode {
        Opcode::Add => (a, b, 1.0),
        Opcode::Mul => (nothing, a, b),
        Opcode::Mad | Opcode::Madm => (a, b, c),
        Opcode::Mac => (accumulator, a, b),
        _ => return None,
    };
    Some(match mode.rounding() {
        Rounding::Nearest => left.mul_add(right, addend),
        _ => hard(soft(left).mul_add_r(soft(right), soft(addend), round(mode)).value),
    })
}

pub(super) fn from_integer(value: i128, mode: Mode) -> f64 {
    hard(Double::from_i128_r(value, round(mode)).value)
}

/// What `math.invm` or `math.rsqtm` gives, and whether that is already the final result ("early out").
///
/// The hardware keeps more bits of exponent in the `mme` registers, in a way that is not published. So only operands
/// far from the ends of the range get a first guess, of 24 bits, for `madm` to refine. Any others finish early.
pub(super) fn first_step(instruction: &Instruction, a: f64, b: f64) -> Option<(f64, bool)> {
    let limit = if instruction.destination.ty == Type::DF { 2_f64.powi(200) } else { 2_f64.powi(24) };
    let is_moderate = |value: f64| (limit.recip()..limit).contains(&value.abs());
    let guess = |exact: f64| (f64::from_bits((exact.to_bits() + (1 << 28)) >> 29 << 29), false);
    Some(match instruction.detail {
        Detail::Math(MathFunction::InverseMacro) if is_moderate(a) && is_moderate(b) => guess(b.recip()),
        Detail::Math(MathFunction::InverseMacro) => (a / b, true),
        Detail::Math(MathFunction::InverseSqrtMacro) if is_moderate(a) && a > 0.0 => guess(a.sqrt().recip()),
        Detail::Math(MathFunction::InverseSqrtMacro) => (a.sqrt(), true),
        _ => return None,
    })
}
