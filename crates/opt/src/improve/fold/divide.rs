//! Division by a constant, as multiplication.
//!
//! The method is that of Granlund and Montgomery ("Division by Invariant Integers using Multiplication", 1994). What
//! is known of the dividend's size makes the multiplier smaller.

use xebec_ir::evaluate::sign_extend;
use xebec_ir::{Binary, Cast, Flags, IntPredicate, Type, Value};

use super::Folder;
use crate::analysis::known_bits::low_bits;

impl Folder<'_> {
    pub(super) fn simplify_division(
        &mut self,
        op: Binary,
        ty: Type,
        x: Value,
        y: Value,
        flags: Flags,
    ) -> Option<Value> {
        use Binary::*;
        let signed = matches!(op, SDiv | SRem);
        let is_remainder = matches!(op, URem | SRem);
        if signed && self.known(x).fits(ty.bits() - 1) && self.known(y).fits(ty.bits() - 1) {
            return Some(self.binary(if is_remainder { URem } else { UDiv }, x, y));
        }
        if !signed && self.known(x).max() < self.known(y).ones {
            return Some(if is_remainder { x } else { self.constant(ty, 0) });
        }
        let Some(divisor) = self.bits(y).filter(|&divisor| divisor != 0) else {
            let (_, amount) = self.as_binary(y, Shl).filter(|&(one, _)| !signed && self.bits(one) == Some(1))?;
            let operand = if is_remainder { self.binary_constant(Add, y, u64::MAX) } else { amount };
            return Some(self.binary(if is_remainder { And } else { LShr }, x, operand));
        };
        if divisor.is_power_of_two() && divisor >> (ty.bits() - 1) < 2 - u64::from(signed) {
            let shift = divisor.trailing_zeros();
            match op {
                UDiv => return Some(self.binary_constant(LShr, x, shift.into())),
                URem => return Some(self.binary_constant(And, x, divisor - 1)),
                SDiv if flags.contains(Flags::EXACT) || self.known(x).trailing_zeros() >= shift => {
                    return Some(self.binary_constant(AShr, x, shift.into()));
                }
                _ => {}
            }
        }
        if let Some(narrowed) = self.narrow_binary(op, ty, x, y) {
            return Some(narrowed);
        }
        if ty != Type::I32 && ty != Type::I64 {
            let wide = if ty.bits() < 32 { Type::I32 } else { Type::I64 };
            let [x, y] =
                [x, y].map(|side| self.cast(if signed { Cast::SignExtend } else { Cast::ZeroExtend }, side, wide));
            let result = self.binary(op, x, y);
            return Some(self.cast(Cast::Truncate, result, ty));
        }
        let quotient = if signed {
            self.divide_signed(ty, x, sign_extend(ty.bits(), divisor))
        } else {
            self.divide_unsigned(ty, x, divisor)
        };
        if !is_remainder {
            return Some(quotient);
        }
        let multiple = self.binary(Mul, quotient, y);
        Some(self.binary(Sub, x, multiple))
    }

    fn divide_unsigned(&mut self, ty: Type, x: Value, divisor: u64) -> Value {
        use Binary::*;
        let (width, greatest) = (ty.bits(), self.known(x).max());
        if greatest / 2 < divisor {
            let reaches = self.compare_constant(IntPredicate::Uge, x, divisor);
            return self.cast(Cast::ZeroExtend, reaches, ty);
        }
        let (factor, shift) = multiplier(divisor, greatest, 0);
        if factor.saturating_mul(greatest.into()) <= ty.mask().into() && shift < width {
            let product = self.binary_constant(Mul, x, factor as u64);
            return self.binary_constant(LShr, product, shift.into());
        }
        let (factor, shift) = multiplier(divisor, greatest, width);
        if factor <= ty.mask().into() {
            let high = self.binary_constant(UMulHigh, x, factor as u64);
            return self.binary_constant(LShr, high, (shift - width).into());
        }
        if divisor.is_multiple_of(2) {
            let halved = self.binary_constant(LShr, x, divisor.trailing_zeros().into());
            return self.binary_constant(UDiv, halved, divisor >> divisor.trailing_zeros());
        }
        // The factor has one bit too many: add `x` for that bit, halving first so that the sum fits.
        let high = self.binary_constant(UMulHigh, x, factor as u64);
        let difference = self.binary(Sub, x, high);
        let half = self.binary_constant(LShr, difference, 1);
        let sum = self.binary(Add, half, high);
        self.binary_constant(LShr, sum, (shift - width - 1).into())
    }

    fn divide_signed(&mut self, ty: Type, x: Value, divisor: i64) -> Value {
        use Binary::*;
        let (width, magnitude) = (ty.bits(), divisor.unsigned_abs());
        let sign = self.binary_constant(AShr, x, (width - 1).into());
        let quotient = if magnitude.is_power_of_two() {
            let bias = self.binary_constant(And, sign, low_bits(magnitude.trailing_zeros()));
            let biased = self.binary(Add, x, bias);
            self.binary_constant(AShr, biased, magnitude.trailing_zeros().into())
        } else {
            let (factor, shift) = multiplier(magnitude, 1 << (width - 1), width);
            let mut high = self.binary_constant(SMulHigh, x, factor as u64);
            if factor >> (width - 1) != 0 {
                high = self.binary(Add, high, x);
            }
            let floor = self.binary_constant(AShr, high, (shift - width).into());
            self.binary(Sub, floor, sign)
        };
        if divisor < 0 { self.negate(quotient) } else { quotient }
    }
}

/// The factor and the least shift, from `least_shift` up, with which `x * factor >> shift` is `x / divisor` for each
/// `x` up to `greatest`. The divisor is below 2^63 and no power of two.
fn multiplier(divisor: u64, greatest: u64, least_shift: u32) -> (u128, u32) {
    let divisor = u128::from(divisor);
    let candidate = |shift: u32| {
        let factor = (1 << shift) / divisor + 1;
        let error = factor * divisor - (1 << shift);
        (error * u128::from(greatest) < 1 << shift).then_some((factor, shift))
    };
    (least_shift..128).find_map(candidate).expect("the sum of the two widths is always enough")
}
