//! The integer operations that the hardware has only on 32 bits.

use xebec_ir::{Binary, Cast, Op, Type, Unary};

use crate::expr::Expr;

/// Counts or reverses the bits of an integer narrower than a word.
pub fn narrow_bits(op: Unary, x: Expr) -> Expr {
    let (width, word) = (i64::from(x.ty.bits()), x.resize(Type::I32, false));
    let result = match op {
        Unary::LeadingZeros => word.unary(op) - (32 - width),
        Unary::TrailingZeros => (word | (1 << width)).unary(op),
        Unary::ReverseBits => word.unary(op) >> (32 - width),
        _ => word.unary(op),
    };
    result.resize(x.ty, false)
}

/// Rotates an integer narrower than a word to the left.
pub fn narrow_rotation<'a>(x: Expr<'a>, amount: Expr<'a>) -> Expr<'a> {
    let width = i64::from(x.ty.bits());
    let [word, amount] = [x, amount].map(|operand| operand.resize(Type::I32, false));
    let amount = if width.count_ones() == 1 {
        amount & (width - 1)
    } else {
        super::quotient::divide(amount, amount.constant(width), false)[1]
    };
    ((word << amount) | (word >> (amount.constant(width) - amount))).resize(x.ty, false)
}

/// The high half of the full product.
pub fn high_product<'a>(x: Expr<'a>, y: Expr<'a>, signed: bool) -> Expr<'a> {
    let (ty, width) = (x.ty, i64::from(x.ty.bits()));
    if width <= 32 {
        let wide = if width <= 16 { Type::I32 } else { Type::I64 };
        return ((x.resize(wide, signed) * y.resize(wide, signed)) >> width).resize(ty, false);
    }
    let [x, y] = [x, y].map(|operand| operand.resize(Type::I64, signed));
    let [[x_low, x_high], [y_low, y_high]] = [x, y].map(|long| long.words().map(|word| word.resize(Type::I64, false)));
    // No sum here overflows: a product of words leaves room for two more words.
    let middle = x_high * y_low + ((x_low * y_low) >> 32);
    let other_middle = x_low * y_high + (middle & 0xffff_ffff);
    let mut high = x_high * y_high + (middle >> 32) + (other_middle >> 32);
    if signed {
        high = high - (x.shift_signed(63) & y) - (y.shift_signed(63) & x);
    }
    if width == 64 { high } else { ((high << (64 - width)) | ((x * y) >> width)).resize(ty, false) }
}

/// The most bits that the magnitude of `x` can have, and whether `x` can be negative, by its own instruction alone.
pub fn known_range(x: Expr, signed: bool) -> (u32, bool) {
    let (op, operands) = x.definition();
    let length = |bits: u64| 64 - bits.leading_zeros();
    let width = x.ty.bits();
    let bits = match (op, operands.get(1).and_then(|operand| operand.constant_bits())) {
        (Op::Constant(bits), _) => length(bits),
        (Op::Cast(Cast::ZeroExtend), _) => operands[0].ty.bits(),
        (Op::Cast(Cast::SignExtend), _) if signed => return (operands[0].ty.bits(), true),
        (Op::Binary(Binary::And), Some(mask)) => length(mask),
        (Op::Binary(Binary::LShr), Some(amount)) if amount < width.into() => width - amount as u32,
        _ => width,
    };
    (bits, signed && bits == width)
}
