//! The integer functions, at any width.

use xebec_ir::{Binary, Builtin, Type, Unary};

use crate::expr::Expr;

/// Any integer function.
pub fn expand<'a>(builtin: Builtin, operands: &[Expr<'a>]) -> Option<Expr<'a>> {
    use Binary::{SMulHigh, UMax, UMin, UMulHigh};
    use Builtin as B;
    Some(match (builtin, operands) {
        (B::SAbs, &[x]) => x.abs(),
        (B::UAbs, &[x]) => x,
        (B::Clz, &[x]) => x.unary(Unary::LeadingZeros),
        (B::Ctz, &[x]) => x.unary(Unary::TrailingZeros),
        (B::Popcount, &[x]) => x.unary(Unary::CountOnes),
        (B::SwapBytes, &[x]) => swap_bytes(x),
        (B::SMin, &[x, y]) => x.min(y),
        (B::SMax, &[x, y]) => x.max(y),
        (B::UMin, &[x, y]) => x.binary(UMin, y),
        (B::UMax, &[x, y]) => x.binary(UMax, y),
        (B::SClamp, &[x, low, high]) => x.clamp(low, high),
        (B::UClamp, &[x, low, high]) => x.binary(UMax, low).binary(UMin, high),
        (B::SAbsDiff, &[x, y]) => x.max(y) - x.min(y),
        (B::UAbsDiff, &[x, y]) => x.binary(UMax, y) - x.binary(UMin, y),
        (B::UAddSat, &[x, y]) => x.binary(UMin, !y) + y,
        (B::USubSat, &[x, y]) => x.binary(UMax, y) - y,
        (B::SAddSat, &[x, y]) => {
            let sum = x + y;
            sum.unless(((sum ^ x) & (sum ^ y)).lt(0), limit_toward(x))
        }
        (B::SSubSat, &[x, y]) => {
            let difference = x - y;
            difference.unless(((x ^ y) & (difference ^ x)).lt(0), limit_toward(x))
        }
        (B::SHadd, &[x, y]) => (x & y) + (x ^ y).shift_signed(1),
        (B::UHadd, &[x, y]) => (x & y) + ((x ^ y) >> 1),
        (B::SRhadd, &[x, y]) => (x | y) - (x ^ y).shift_signed(1),
        (B::URhadd, &[x, y]) => (x | y) - ((x ^ y) >> 1),
        (B::SMulHi, &[x, y]) => x.binary(SMulHigh, y),
        (B::UMulHi, &[x, y]) => x.binary(UMulHigh, y),
        (B::SMadHi, &[x, y, z]) => x.binary(SMulHigh, y) + z,
        (B::UMadHi, &[x, y, z]) => x.binary(UMulHigh, y) + z,
        (B::SMul24 | B::UMul24, &[x, y]) => x * y,
        (B::SMad24 | B::UMad24, &[x, y, z]) => x * y + z,
        (B::UMadSat, &[x, y, z]) => ((x * y).binary(UMin, !z) + z).unless(x.binary(UMulHigh, y).ne(0), -1),
        (B::SMadSat, &[x, y, z]) => {
            let low = x * y + z;
            let high = x.binary(SMulHigh, y) + signs(z) + low.below(z).resize(x.ty, false);
            low.unless(high.ne(signs(low)), limit_toward(high))
        }
        (B::SUpsample | B::UUpsample, &[high, low]) => {
            let wide = Type::int(low.ty.bits() * 2);
            (high.resize(wide, false) << width(low)) | low.resize(wide, false)
        }
        (B::Rotate, &[x, amount]) => x.binary(Binary::RotateLeft, amount),
        (B::FunnelShiftLeft, &[high, low, amount]) => funnel_shift(high, low, amount, true),
        (B::FunnelShiftRight, &[high, low, amount]) => funnel_shift(high, low, amount, false),
        _ => return None,
    })
}

fn width(x: Expr) -> i64 {
    x.ty.bits().into()
}

/// The sign in every bit.
fn signs(x: Expr) -> Expr {
    x.shift_signed(width(x) - 1)
}

/// The most negative number if `x` is negative, and otherwise the most positive.
fn limit_toward(x: Expr) -> Expr {
    signs(x) ^ (x.ty.mask() >> 1) as i64
}

fn swap_bytes(x: Expr) -> Expr {
    if width(x) == 32 {
        return (x.binary(Binary::RotateLeft, 8) & 0x00ff_00ff) | (x.binary(Binary::RotateLeft, 24) & 0xff00_ff00);
    }
    if width(x) == 64 {
        let [low, high] = x.words().map(swap_bytes);
        return high.join(low);
    }
    let last = width(x) - 8;
    (8..=last).step_by(8).fold(x << last, |swapped, from| swapped | (((x >> from) & 0xff) << (last - from)))
}

fn funnel_shift<'a>(high: Expr<'a>, low: Expr<'a>, amount: Expr<'a>, left: bool) -> Expr<'a> {
    let width = width(high);
    if width == 1 {
        return if left { high } else { low };
    }
    let amount = if width.count_ones() == 1 { amount & (width - 1) } else { amount.binary(Binary::URem, width) };
    if high.value == low.value {
        return high.binary(Binary::RotateLeft, if left { amount } else { amount.constant(width) - amount });
    }
    // The other half moves in two steps, because one shift by the whole width is undefined.
    let rest = amount.constant(width - 1) - amount;
    if left { (high << amount) | (low >> 1 >> rest) } else { (high << 1 << rest) | (low >> amount) }
}
