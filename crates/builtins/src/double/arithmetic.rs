//! Sums and products: exact in integers down to a sticky bit, and then rounded once.

use xebec_ir::Type;

use super::format::{
    BIAS, IMPLIED, INFINITY, NAN, field, is_nan, is_special, is_zero, leading_zeros, long, magnitude, round, round_to,
    shift_sticky, sticky, unpack, wide_product,
};
use crate::expr::Expr;

/// An exponent below all others, so that a zero is the term that is shifted.
const OF_ZERO: i64 = -8192;

/// An integer of 128 bits: the high half, then the low half.
type Wide<'a> = [Expr<'a>; 2];

pub fn add<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    let swapped = magnitude(x).below(magnitude(y));
    let (large, small) = (swapped.select(y, x), swapped.select(x, y));
    // Denormals are left as they are, since only the distance between the exponents counts.
    let [[exponent, first], [small_exponent, second]] = [large, small].map(|term| {
        let exponent = field(term).max(1);
        [exponent, (magnitude(term) - (long(exponent - 1) << 52)) << 9]
    });
    let (second, opposed) = (shift_sticky(second, exponent - small_exponent), (x.bits() ^ y.bits()).lt(0));
    let sum = first + second.unless(opposed, -second);
    let sign = large.sign_bit().unless(sum.eq(0), x.sign_bit() & y.sign_bit());
    let special = large.bits().unless(is_nan(large) | (opposed & is_special(small)), NAN);
    (round(exponent + 1, sum) | sign).unless(is_special(large), special).as_float()
}

/// Whether a product is not finite, and its magnitude if so.
fn special_product<'a>(x: Expr<'a>, y: Expr<'a>) -> (Expr<'a>, Expr<'a>) {
    let invalid = is_nan(x) | is_nan(y) | is_zero(x) | is_zero(y);
    (is_special(x) | is_special(y), x.bits().constant(INFINITY).unless(invalid, NAN))
}

pub fn multiply<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    let [[x_exponent, x_significand], [y_exponent, y_significand]] = [x, y].map(unpack);
    let [high, low] = wide_product(x_significand << 11, y_significand << 10);
    let (product, exponent) = (sticky(high, low), x_exponent + y_exponent - BIAS);
    let carries = product.ge(IMPLIED << 10);
    let rounded = round_to(Type::F64, exponent.unless(carries, exponent + 1), carries.select(product, product << 1));
    let [result] = (is_special(x) | is_special(y)).branch([rounded], || [special_product(x, y).1]);
    (result | (x.sign_bit() ^ y.sign_bit())).as_float()
}

fn choose<'a>(condition: Expr<'a>, if_true: Wide<'a>, if_false: Wide<'a>) -> Wide<'a> {
    [0, 1].map(|half| condition.select(if_true[half], if_false[half]))
}

fn negate_if<'a>(condition: Expr<'a>, [high, low]: Wide<'a>) -> Wide<'a> {
    choose(condition, [!high + long(low.eq(0)), -low], [high, low])
}

/// [`shift_sticky`] on 128 bits.
fn shift_wide<'a>([high, low]: Wide<'a>, amount: Expr<'a>) -> Wide<'a> {
    let amount = amount.min(127);
    let [high, low] = choose(amount.ge(64), [high.constant(0), sticky(high, low)], [high, low]);
    let (along, back) = (long(amount & 63), long(!amount & 63));
    [high >> along, sticky((low >> along) | (high << 1 << back), low << 1 << back)]
}

/// `x * y + z`. Both terms end in 20 zeros or more, so a shift that loses bits leaves too little to cancel much.
pub fn fma<'a>(x: Expr<'a>, y: Expr<'a>, z: Expr<'a>) -> Expr<'a> {
    let [[x_exponent, x_significand], [y_exponent, y_significand], [z_exponent, z_significand]] = [x, y, z].map(unpack);
    let product = wide_product(x_significand << 10, y_significand << 10);
    let addend = [z_significand << 9, z_significand.constant(0)];
    let product_exponent = (x_exponent + y_exponent - (BIAS - 2)).unless(product[0].eq(0), OF_ZERO);
    let addend_exponent = (z_exponent + 1).unless(z_significand.eq(0), OF_ZERO);
    let (product_sign, addend_sign) = (x.sign_bit() ^ y.sign_bit(), z.sign_bit());
    let (swapped, opposed) = (product_exponent.lt(addend_exponent), product_sign.ne(addend_sign));

    let first = choose(swapped, addend, product);
    let second = shift_wide(choose(swapped, product, addend), (product_exponent - addend_exponent).abs());
    let second = negate_if(opposed, second);
    let low = first[1] + second[1];
    let signed = first[0] + second[0] + long(low.below(first[1]));
    let [high, low] = negate_if(signed.lt(0), [signed, low]);
    let exponent = product_exponent.max(addend_exponent);
    let [exponent, high, low] = high.eq(0).branch([exponent, high, low], || [exponent - 63, low >> 1, low << 63]);
    let shift = leading_zeros(high) - 1;
    let sum = sticky((high << long(shift)) | (low >> 1 >> long(shift ^ 63)), low << long(shift));
    let sign = swapped.select(addend_sign, product_sign) ^ signed.sign_bit();
    let finite = round_to(Type::F64, exponent - shift, sum) | sign.unless(sum.eq(0), product_sign & addend_sign);

    let [result] = (is_special(x) | is_special(y) | is_special(z)).branch([finite], || {
        let (is_product, product) = special_product(x, y);
        let invalid = is_nan(z) | (is_product & is_special(z) & opposed);
        [is_product.select(product | product_sign, z.bits()).unless(invalid, NAN)]
    });
    result.as_float()
}
