//! What [the trigonometric functions](crate::math::trig) need for `double`: the reductions and the series.

use std::f64::consts::FRAC_PI_4;

use xebec_ir::{Cast, Type, Unary};

use super::pair::HALF_TURN;
use super::{alternating, factorial, odd_series, series};
use crate::double::format::{BIAS, IMPLIED, field, leading_zeros, long, round, wide_product};
use crate::expr::{Expr, two_to};
use crate::math::trig::Angle;

/// The binary digits of 2/π, from the word before the point.
const TWO_OVER_PI: [u64; 20] = [
    0,
    0xa2f9_836e_4e44_1529,
    0xfc27_57d1_f534_ddc0,
    0xdb62_9599_3c43_9041,
    0xfe51_63ab_debb_c561,
    0xb724_6e3a_424d_d2e0,
    0x0649_2eea_09d1_921c,
    0xfe1d_eb1c_b129_a73e,
    0xe882_35f5_2ebb_4484,
    0xe99c_7026_b45f_7e41,
    0x3991_d639_8353_39f4,
    0x9c84_5f8b_bdf9_283b,
    0x1ff8_97ff_de05_980f,
    0xef2f_118b_5a0a_6d1f,
    0x6d36_7ecf_27cb_09b7,
    0x4f46_3f66_9e5f_ea2d,
    0x7527_bac7_ebe5_f17b,
    0x3d07_39f7_8a52_92ea,
    0x6bfb_5fb1_1f8d_5d08,
    0x5603_3046_fc7b_6bab,
];

/// π/4, with 64 bits after the point.
const EIGHTH_TURN: u64 = 0xc90f_daa2_2168_c235;

/// Payne and Hanek's reduction, which in integers costs less than three emulated `fma`s, and so serves every size. No
/// `double` is within 2^-62 of a quarter turn, so 192 digits leave enough. An infinity gives NaN.
pub fn reduce(x: Expr) -> Angle {
    let position = (field(x) - (BIAS - 10)).max(0);
    let (word, shift) = (position >> 6, long(position & 63));
    let later: Vec<Expr> = (1..=16).map(|index| word.eq(index)).collect();
    let digits: [Expr; 4] = std::array::from_fn(|start| {
        let (first, choices) = (shift.constant(TWO_OVER_PI[start] as i64), later.iter().zip(&TWO_OVER_PI[start + 1..]));
        choices.fold(first, |chosen, (&here, &digits)| chosen.unless(here, digits as i64))
    });
    let [top, middle, bottom] =
        [0, 1, 2].map(|index| (digits[index] << shift) | (digits[index + 1] >> 1 >> (shift ^ 63)));

    // Quarter turns, with 126 bits after the point.
    let significand = (x.bits() & (IMPLIED - 1)) | IMPLIED;
    let ([carried, _], [upper, lower]) = (wide_product(significand, bottom), wide_product(significand, middle));
    let low = lower + carried;
    let high = significand * top + upper + long(low.below(carried));
    let turns = (high + (1 << 61)) >> 62;
    let signed = high - (turns << 62);
    let [high, low] = [signed, low].map(|half| half ^ signed.shift_signed(63));
    let zeros = leading_zeros(high).min(63);
    let leading = (high << long(zeros)) | (low >> 1 >> long(zeros ^ 63));
    let radians = wide_product(leading, leading.constant(EIGHTH_TURN as i64))[0];
    let angle = (round(zeros.constant(BIAS + 2) - zeros, radians >> 1) | signed.sign_bit()).as_float();
    let is_small = x.abs().lt(FRAC_PI_4);
    [x.is_finite().select(angle, f64::NAN).unless(is_small, x.abs()), turns.words()[0].unless(is_small, 0)]
}

/// Reduces `π * x`, exactly until the last product. A multiple of a quarter turn gives +0.
pub fn reduce_half_turns(x: Expr) -> Angle {
    // Large numbers are even.
    let size = x.abs().lt(two_to(53)).select(x.abs(), 0.0).unless(!x.is_finite(), f64::NAN);
    let turns = (size * 2.0).unary(Unary::RoundEven);
    let rest = turns.fma(-0.5, size);
    [rest.fma(HALF_TURN.0, rest * HALF_TURN.1), turns.cast(Cast::FloatToUnsigned, Type::I64).words()[0]]
}

fn small_sine<'a>(angle: Expr<'a>, square: Expr<'a>) -> Expr<'a> {
    odd_series(angle, square, 8, |k| -alternating(k) / factorial(2 * k + 3))
}

fn small_cosine(square: Expr) -> Expr {
    series(square, 8, |k| -alternating(k) / factorial(2 * k + 2)).fma(square, 1.0)
}

/// The sine of a reduced angle.
pub fn sine([angle, turns]: Angle) -> Expr {
    let square = angle * angle;
    small_sine(angle, square).unless((turns & 1).ne(0), small_cosine(square)).flip_sign(long(turns) << 62)
}

/// The tangent of a reduced angle.
pub fn tangent([angle, turns]: Angle) -> Expr {
    let (square, is_odd) = (angle * angle, (turns & 1).ne(0));
    let (sine, cosine) = (small_sine(angle, square), small_cosine(square));
    is_odd.select(-cosine, sine) / is_odd.select(sine, cosine)
}
