//! Quotients, remainders and square roots. `float` arithmetic estimates some digits, and integers keep the exact rest.

use xebec_ir::{Type, Unary};

use super::format::{BIAS, INFINITY, NAN, is_nan, is_special, is_zero, long, magnitude, round, sticky, unpack};
use crate::expr::{Expr, repeat, two_to};
use crate::late::quotient::low_reciprocal;
use crate::math::exponent::two_to_the;

/// The bits of a quotient that one step gives. So few are less than two below the truth, and never above it.
const STEP_BITS: i64 = 18;

/// A number below 2^54 as a `float`, divided by 2^22.
fn roughly(x: Expr) -> Expr {
    (x >> 22).words()[0].to_float(false)
}

/// Takes a quotient and a rest below twice the divisor `bits` places further. The rest's lost high bits would cancel.
fn step<'a>([quotient, rest]: [Expr<'a>; 2], divisor: Expr<'a>, reciprocal: Expr<'a>, bits: Expr<'a>) -> [Expr<'a>; 2] {
    let digits = long((roughly(rest) * (reciprocal * two_to_the(bits))).to_int(false));
    [(quotient << long(bits)) + digits, (rest << long(bits)) - digits * divisor]
}

/// Brings the rest below the divisor.
fn finish<'a>([quotient, rest]: [Expr<'a>; 2], divisor: Expr<'a>) -> [Expr<'a>; 2] {
    let right = rest.below(divisor);
    [quotient + long(!right), right.select(rest, rest - divisor)]
}

pub fn divide<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    let [[x_exponent, dividend], [y_exponent, divisor]] = [x, y].map(unpack);
    let (reciprocal, bits) = (low_reciprocal(roughly(divisor)), x_exponent.constant(STEP_BITS));
    let state = (0..3).fold([dividend.constant(0), dividend], |state, _| step(state, divisor, reciprocal, bits));
    let [quotient, rest] = finish(state, divisor);
    let rounded = round(x_exponent - y_exponent + (BIAS + 7), sticky(quotient << 1, rest));
    let [result] = (is_special(x) | is_special(y) | is_zero(y)).branch([rounded], || {
        let invalid = is_nan(x) | is_nan(y) | magnitude(x).eq(magnitude(y));
        [rounded.constant(INFINITY).unless(is_special(y), 0).unless(invalid, NAN)]
    });
    (result | (x.sign_bit() ^ y.sign_bit())).as_float()
}

/// The remainder of the quotient that is rounded to nearest even, or else toward zero.
pub fn remainder<'a>(x: Expr<'a>, y: Expr<'a>, to_nearest: bool) -> Expr<'a> {
    let [[x_exponent, dividend], [y_exponent, divisor]] = [x, y].map(unpack);
    let (reciprocal, distance) = (low_reciprocal(roughly(divisor)), x_exponent - y_exponent);
    let [quotient, rest, _] = repeat([dividend.constant(0), dividend, distance.max(0)], |[quotient, rest, left]| {
        let bits = left.min(STEP_BITS);
        let [quotient, rest] = step([quotient, rest], divisor, reciprocal, bits);
        ([quotient, rest, left - bits], left.gt(STEP_BITS))
    });
    let [quotient, rest] = finish([quotient, rest], divisor);
    // From here on the unit is half the divisor's last place, which also suits a dividend one binade below it.
    let is_below = distance.lt(0);
    let (mut rest, mut sign) = (is_below.select(dividend, rest << 1), x.sign_bit());
    if to_nearest {
        let passes = (rest + (quotient & 1).unless(is_below, 0)).gt(divisor);
        (rest, sign) = (rest.unless(passes, (divisor << 1) - rest), sign.unless(passes, (-x).sign_bit()));
    }
    let result = (round(y_exponent + 9, rest) | sign).unless(distance.lt(-1) | is_special(y), x.bits());
    result.unless(is_special(x) | is_nan(y) | is_zero(y), NAN).as_float()
}

/// The math unit's estimate of 24 bits, and two steps of Newton's method that each add 15.
pub fn sqrt<'a>(x: Expr<'a>) -> Expr<'a> {
    let [exponent, significand] = unpack(x);
    let power = exponent - BIAS;
    let square = significand << long(power & 1);
    let reciprocal = roughly(square).unary(Unary::NativeRsqrt);
    let first = long((roughly(square) * reciprocal * two_to(8)).to_int(false));
    // What a root leaves fits a word without its last `dropped` bits.
    let refine = |root: Expr<'a>, rest: Expr<'a>, dropped: i64, factor: f64, offset: f64| {
        let change = ((rest >> dropped).words()[0].to_float(true) * factor).fma(reciprocal, offset);
        (root << 15) + change.unary(Unary::Floor).to_int(true).resize(Type::I64, true)
    };
    let second = refine(first, square - ((first * first) << 6), 8, two_to(8), 0.5);
    // This is the whole part of the root of `square * 2^54`, or one less.
    let third = refine(second, (square << 24) - second * second, 14, two_to(5), -0.5);
    let (rest, gap) = ((square << 54) - third * third, (third << 1) + 1);
    let [root, rest] = finish([third, rest], gap);
    let rounded = round(power.shift_signed(1) + (BIAS + 8), sticky(root << 1, rest));
    let result = rounded.unless(is_special(x), INFINITY).unless(is_nan(x) | x.bits().lt(0), NAN);
    result.as_float().unless(is_zero(x), x)
}
