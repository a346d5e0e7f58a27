//! Sines, cosines and tangents: `|x|` is reduced to a number of quarter turns and an angle within an eighth of a turn.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, PI};

use xebec_ir::{Binary, Type, Unary};

use super::coefficients::{COSINE, SINE, TANGENT};
use super::{FRACTION_MASK, ROUNDER, high_and_low};
use crate::double::library;
use crate::expr::{Expr, two_to};

/// An angle in radians, and a number of quarter turns of which only the low two bits count.
pub type Angle<'a> = [Expr<'a>; 2];

/// The largest argument for [`reduce_small`].
const SMALL: f64 = two_to(16);

/// What the nearest `f64` lacks of π/2.
const FRAC_PI_2_REST: f64 = 6.123_233_995_736_766e-17;

/// The binary digits of 2/π, from the word before the point.
const TWO_OVER_PI: [i64; 8] =
    [0, 0xa2f9_836e, 0x4e44_1529, 0xfc27_57d1, 0xf534_ddc0, 0xdb62_9599, 0x3c43_9041, 0xfe51_63ab];

/// Cody and Waite's reduction, with π/2 in three parts. An infinity gives NaN.
pub fn reduce_small(x: Expr) -> Angle {
    let biased = x.abs().fma(FRAC_2_PI, ROUNDER);
    let turns = biased - ROUNDER;
    let (first, rest) = high_and_low(FRAC_PI_2);
    let (second, third) = high_and_low(rest);
    let angle =
        [first, second, third + FRAC_PI_2_REST].into_iter().fold(x.abs(), |angle, part| turns.fma(-part, angle));
    [angle, biased.bits()]
}

/// Reduces any argument. Large ones take a branch.
pub fn reduce(x: Expr) -> Angle {
    x.abs().gt(SMALL).branch(reduce_small(x), || reduce_large(x.abs()))
}

/// Payne and Hanek's reduction: of the digits of 2/π, earlier ones give whole turns and later ones too little to count.
/// No float is within 2^-31 of a quarter turn, so 96 digits leave enough.
fn reduce_large(x: Expr) -> Angle {
    let significand = (x.bits() & FRACTION_MASK) | (1 << 23);
    let position = (x.bits() >> 23) - 120;
    let (word, shift) = (position >> 5, position & 31);
    let later = [1, 2, 3, 4].map(|index| word.eq(index));
    let digits: [Expr; 4] = std::array::from_fn(|start| {
        let choices = later.iter().zip(&TWO_OVER_PI[start + 1..]);
        choices.fold(word.constant(TWO_OVER_PI[start]), |chosen, (&here, &digits)| chosen.unless(here, digits))
    });
    let [top, middle, bottom] =
        [0, 1, 2].map(|index| (digits[index] << shift) | (digits[index + 1] >> 1 >> (shift ^ 31)));

    // Quarter turns, with 62 bits after the point.
    let carried = significand.binary(Binary::UMulHigh, bottom);
    let low = significand * middle + carried;
    let high =
        significand * top + significand.binary(Binary::UMulHigh, middle) + low.below(carried).resize(low.ty, false);
    let turns = (high + (1 << 29)) >> 30;
    let signed = high - (turns << 30);
    let leading = signed.to_float(true);
    let trailing = low.to_float(false).fma(two_to(-32), (signed - leading.to_int(true)).to_float(true));
    let (unit, unit_low) = high_and_low(FRAC_PI_2 * two_to(-30));
    let angle = leading.fma(unit, leading.fma(unit_low, trailing * unit));
    // The product is NaN for an infinity.
    [x.fma(0.0, angle), turns]
}

/// Reduces `π * x`, exactly until the last product. A multiple of a quarter turn gives +0.
fn reduce_half_turns(x: Expr) -> Angle {
    if x.is_double() {
        return library::trig::reduce_half_turns(x);
    }
    let within_turn = (x.abs() * 0.5).unary(Unary::Floor).fma(-2.0, x.abs());
    let biased = within_turn.fma(2.0, ROUNDER);
    let (rest, (high, low)) = ((biased - ROUNDER).fma(-0.5, within_turn), high_and_low(PI));
    [rest.fma(high, rest * low), biased.bits()]
}

fn sine([angle, turns]: Angle) -> Expr {
    if angle.is_double() {
        return library::trig::sine([angle, turns]);
    }
    let square = angle * angle;
    let sine = (square.polynomial(&SINE) * square).fma(angle, angle);
    let cosine = square.polynomial(&COSINE).fma(square, 1.0);
    sine.unless((turns & 1).ne(0), cosine).flip_sign(turns << 30)
}

fn tangent([angle, turns]: Angle) -> Expr {
    if angle.is_double() {
        return library::trig::tangent([angle, turns]);
    }
    let square = angle * angle;
    let tangent = (square.polynomial(&TANGENT) * square).fma(angle, angle);
    tangent.unless((turns & 1).ne(0), (-tangent).reciprocal())
}

/// The sine of `x`, which reduces to `angle`.
pub fn sin<'a>(x: Expr<'a>, angle: Angle<'a>) -> Expr<'a> {
    sine(angle).flip_sign(x)
}

/// The cosine.
pub fn cos([angle, turns]: Angle) -> Expr {
    sine([angle, turns + 1])
}

/// The tangent of `x`, which reduces to `angle`.
pub fn tan<'a>(x: Expr<'a>, angle: Angle<'a>) -> Expr<'a> {
    tangent(angle).flip_sign(x)
}

/// `sin(π * x)`. Zero has the sign of `x`.
pub fn sinpi(x: Expr) -> Expr {
    (sine(reduce_half_turns(x)) + 0.0).flip_sign(x)
}

/// `cos(π * x)`. Zero is positive.
pub fn cospi(x: Expr) -> Expr {
    cos(reduce_half_turns(x)) + 0.0
}

/// `tan(π * x)`. Zeros and infinities have the sign of `sinpi(x) / cospi(x)`.
pub fn tanpi(x: Expr) -> Expr {
    let [angle, turns] = reduce_half_turns(x);
    let result = tangent([angle, turns]);
    let (is_exact, bits) = (angle.eq(0.0), x.ty.bits());
    let odd_half_turn = (turns + 1).resize(Type::int(bits), false) << i64::from(bits - 2);
    result.unless(is_exact, result.flip_sign(odd_half_turn)).flip_sign(x)
}
