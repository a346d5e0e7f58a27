//! Comparisons. The bits of magnitudes are in the order of the numbers.

use xebec_ir::FloatPredicate;

use super::format::{is_nan, magnitude};
use crate::expr::Expr;

pub fn compare<'a>(predicate: FloatPredicate, x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    // Both zeros become 0.
    let [left, right] = [x, y].map(|side| magnitude(side).unless(side.bits().lt(0), -magnitude(side)));
    let unordered = is_nan(x) | is_nan(y);
    let relations = [FloatPredicate::LESS, FloatPredicate::EQUAL, FloatPredicate::GREATER];
    let holds = match relations.map(|relation| predicate.contains(relation)) {
        [false, false, false] => unordered.constant(0),
        [true, false, false] => left.lt(right),
        [true, true, false] => left.le(right),
        [false, true, false] => left.eq(right),
        [true, false, true] => left.ne(right),
        [false, true, true] => left.ge(right),
        [false, false, true] => left.gt(right),
        [true, true, true] => unordered.constant(1),
    };
    if predicate.contains(FloatPredicate::UNORDERED) { holds | unordered } else { holds & !unordered }
}

/// The greater or the lesser. A NaN loses, and -0 is less than +0.
pub fn extreme<'a>(x: Expr<'a>, y: Expr<'a>, greater: bool) -> Expr<'a> {
    let [left, right] = [x, y].map(|side| side.bits() ^ (side.bits().shift_signed(63) >> 1));
    let beaten = if greater { left.lt(right) } else { left.gt(right) };
    x.unless(is_nan(x) | (beaten & !is_nan(y)), y)
}
