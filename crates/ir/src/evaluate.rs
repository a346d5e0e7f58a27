//! What scalar operations compute, on bit patterns. Constant folding and the interpreter share it.
//!
//! Arithmetic goes through `rustc_apfloat` and `libm`, so the result does not depend on the host.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

use crate::{Binary, Cast, FloatPredicate, IntPredicate, Op, Type, Unary};

/// Runs `$body` with `$float` naming the soft-float type of that width.
macro_rules! with_float {
    ($bits:expr, $float:ident => $body:expr) => {
        match $bits {
            16 => {
                type $float = Half;
                $body
            }
            32 => {
                type $float = Single;
                $body
            }
            _ => {
                type $float = Double;
                $body
            }
        }
    };
}

/// The result of an arithmetic opcode, comparison, select or cast on scalars, zero-extended.
///
/// `operand` is the type of the first operand. Gives `None` for any other opcode and where the result is undefined.
pub fn scalar(op: Op, result: Type, operand: Type, operands: &[u64]) -> Option<u64> {
    let bits = operand.bits();
    let value = match (op, operands) {
        (Op::Unary(op), &[x]) => unary(op, bits, x),
        (Op::Binary(op), &[x, y]) if op.is_float() => with_float!(bits, F => float_binary::<F>(op, x, y)),
        (Op::Binary(op), &[x, y]) => integer_binary(op, bits, x, y)?,
        (Op::Fma, &[x, y, z]) => with_float!(bits, F => pack(unpack::<F>(x).mul_add(unpack(y), unpack(z)).value)),
        (Op::IntCompare(predicate), &[x, y]) => compare_integers(predicate, bits, x, y).into(),
        (Op::FloatCompare(predicate), &[x, y]) => predicate.contains(relation(bits, x, y)).into(),
        (Op::Select, &[condition, x, y]) => [y, x][usize::from(condition != 0)],
        (Op::Cast(op), &[x]) => cast(op, bits, result.bits(), x)?,
        _ => return None,
    };
    Some(value & result.mask())
}

/// The signed value of the low `bits` bits.
#[inline]
pub fn sign_extend(bits: u32, value: u64) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}

/// The exact value of a float of that width.
pub fn to_f64(bits: u32, value: u64) -> f64 {
    f64::from_bits(with_float!(bits, F => pack::<Double>(unpack::<F>(value).convert(&mut false).value)))
}

/// The float of that width that is nearest to `value`.
pub fn from_f64(bits: u32, value: f64) -> u64 {
    with_float!(bits, F => pack::<F>(unpack::<Double>(value.to_bits()).convert(&mut false).value))
}

fn unpack<F: Float>(bits: u64) -> F {
    F::from_bits(bits.into())
}

fn pack<F: Float>(value: F) -> u64 {
    value.to_bits() as u64
}

fn unary(op: Unary, bits: u32, x: u64) -> u64 {
    let sign = 1 << (bits - 1);
    let through_f64 = |function: fn(f64) -> f64| from_f64(bits, function(to_f64(bits, x)));
    let rounded = |round: Round| with_float!(bits, F => pack(unpack::<F>(x).round_to_integral(round).value));
    match op {
        Unary::Abs => sign_extend(bits, x).unsigned_abs(),
        Unary::CountOnes => x.count_ones().into(),
        Unary::LeadingZeros => (x.leading_zeros() - (64 - bits)).into(),
        Unary::TrailingZeros => x.trailing_zeros().min(bits).into(),
        Unary::ReverseBits => x.reverse_bits() >> (64 - bits),
        // Rounding could carry a NaN into the sign, or leave it no bit of its fraction.
        Unary::ToBfloat if f32::from_bits(x as u32).is_nan() => x >> 16 | 0x40,
        Unary::ToBfloat => (x + 0x7fff + (x >> 16 & 1)) >> 16,
        Unary::FNeg => x ^ sign,
        Unary::FAbs => x & !sign,
        Unary::Floor => rounded(Round::TowardNegative),
        Unary::Ceil => rounded(Round::TowardPositive),
        Unary::Truncate => rounded(Round::TowardZero),
        Unary::RoundEven => rounded(Round::NearestTiesToEven),
        Unary::ArithmeticFence => x,
        Unary::Saturate => through_f64(|x| if x > 0.0 { x.min(1.0) } else { 0.0 }),
        Unary::NativeReciprocal => through_f64(|x| 1.0 / x),
        Unary::NativeSqrt => through_f64(libm::sqrt),
        Unary::NativeRsqrt => through_f64(|x| 1.0 / libm::sqrt(x)),
        Unary::NativeExp2 => through_f64(libm::exp2),
        Unary::NativeLog2 => through_f64(libm::log2),
        Unary::NativeSin => through_f64(libm::sin),
        Unary::NativeCos => through_f64(libm::cos),
    }
}

fn integer_binary(op: Binary, bits: u32, x: u64, y: u64) -> Option<u64> {
    let (signed_x, signed_y) = (sign_extend(bits, x), sign_extend(bits, y));
    let shift = (y < bits.into()).then_some(y);
    Some(match op {
        Binary::Add => x.wrapping_add(y),
        Binary::Sub => x.wrapping_sub(y),
        Binary::Mul => x.wrapping_mul(y),
        Binary::UDiv => x.checked_div(y)?,
        Binary::URem => x.checked_rem(y)?,
        Binary::SDiv => i128::from(signed_x).checked_div(signed_y.into())? as u64,
        Binary::SRem => i128::from(signed_x).checked_rem(signed_y.into())? as u64,
        Binary::And => x & y,
        Binary::Or => x | y,
        Binary::Xor => x ^ y,
        Binary::Shl => x << shift?,
        Binary::LShr => x >> shift?,
        Binary::AShr => (signed_x >> shift?) as u64,
        Binary::RotateLeft => {
            let wide = u128::from(x) << (y % u64::from(bits));
            (wide | wide >> bits) as u64
        }
        Binary::SMin => signed_x.min(signed_y) as u64,
        Binary::SMax => signed_x.max(signed_y) as u64,
        Binary::UMin => x.min(y),
        Binary::UMax => x.max(y),
        Binary::UMulHigh => ((u128::from(x) * u128::from(y)) >> bits) as u64,
        Binary::SMulHigh => ((i128::from(signed_x) * i128::from(signed_y)) >> bits) as u64,
        _ => unreachable!("{op:?} is a floating-point operation"),
    })
}

fn float_binary<F: Float>(op: Binary, x: u64, y: u64) -> u64 {
    let (x, y) = (unpack::<F>(x), unpack::<F>(y));
    pack(match op {
        Binary::FAdd => (x + y).value,
        Binary::FSub => (x - y).value,
        Binary::FMul => (x * y).value,
        Binary::FDiv => (x / y).value,
        Binary::FRem => x.c_fmod(y).value,
        Binary::FMin | Binary::FMax if x.is_nan() => y,
        Binary::FMin | Binary::FMax if y.is_nan() => x,
        Binary::FMin => x.minimum(y),
        Binary::FMax => x.maximum(y),
        _ => unreachable!("{op:?} is an integer operation"),
    })
}

fn compare_integers(predicate: IntPredicate, bits: u32, x: u64, y: u64) -> bool {
    let order = if predicate.is_signed() { sign_extend(bits, x).cmp(&sign_extend(bits, y)) } else { x.cmp(&y) };
    match predicate {
        IntPredicate::Eq => order.is_eq(),
        IntPredicate::Ne => order.is_ne(),
        IntPredicate::Ult | IntPredicate::Slt => order.is_lt(),
        IntPredicate::Ule | IntPredicate::Sle => order.is_le(),
        IntPredicate::Ugt | IntPredicate::Sgt => order.is_gt(),
        IntPredicate::Uge | IntPredicate::Sge => order.is_ge(),
    }
}

fn relation(bits: u32, x: u64, y: u64) -> FloatPredicate {
    match with_float!(bits, F => unpack::<F>(x).partial_cmp(&unpack(y))) {
        Some(Ordering::Less) => FloatPredicate::LESS,
        Some(Ordering::Equal) => FloatPredicate::EQUAL,
        Some(Ordering::Greater) => FloatPredicate::GREATER,
        None => FloatPredicate::UNORDERED,
    }
}

fn cast(op: Cast, from: u32, to: u32, x: u64) -> Option<u64> {
    Some(match op {
        Cast::Truncate | Cast::ZeroExtend | Cast::Bits | Cast::PointerToInt | Cast::IntToPointer => x,
        Cast::SignExtend => sign_extend(from, x) as u64,
        Cast::FloatTruncate | Cast::FloatExtend => from_f64(to, to_f64(from, x)),
        Cast::FloatToUnsigned => (to_f64(from, x) as u64).min(u64::MAX >> (64 - to)),
        Cast::FloatToSigned => (to_f64(from, x) as i64).clamp(i64::MIN >> (64 - to), i64::MAX >> (64 - to)) as u64,
        Cast::UnsignedToFloat => with_float!(to, F => pack(F::from_u128(x.into()).value)),
        Cast::SignedToFloat => with_float!(to, F => pack(F::from_i128(sign_extend(from, x).into()).value)),
        Cast::AddressSpace => return None,
    })
}
