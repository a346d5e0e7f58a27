//! Rules for conversions, and the narrowing of 64-bit arithmetic, which the hardware does in halves.

use xebec_ir::evaluate::{self, sign_extend};
use xebec_ir::{Binary, Cast, Flags, Op, Type, Value};

use super::Folder;
use crate::analysis::known_bits::transfer;

impl Folder<'_> {
    pub(super) fn simplify_cast(&mut self, cast: Cast, ty: Type, x: Value) -> Option<Value> {
        use Cast::*;
        let from = self.ty(x);
        if from == ty {
            return Some(x);
        }
        if let Some((condition, if_true, if_false)) = self.as_choice(x) {
            let convert = |bits| evaluate::scalar(Op::Cast(cast), ty, from, &[bits]);
            return Some(self.choose(ty, condition, convert(if_true)?, convert(if_false)?));
        }
        if let Op::Cast(first) = self.function[x].op
            && let Some(merged) = self.merge_casts(first, cast, self.function[x].operands[0], from, ty)
        {
            return Some(merged);
        }
        match cast {
            SignExtend if self.known(x).fits(from.bits() - 1) => Some(self.cast(ZeroExtend, x, ty)),
            Truncate => self.simplify_truncation(ty, x),
            UnsignedToFloat | SignedToFloat if from == Type::BOOL => {
                let one = if cast == SignedToFloat { -1.0 } else { 1.0 };
                Some(self.choose(ty, x, evaluate::from_f64(ty.bits(), one), 0))
            }
            UnsignedToFloat | SignedToFloat if from == Type::I64 => {
                let signed = cast == SignedToFloat && !self.fits_32_bits(x, false);
                self.fits_32_bits(x, signed).then(|| {
                    let narrow = self.cast(Truncate, x, Type::I32);
                    self.cast(if signed { SignedToFloat } else { UnsignedToFloat }, narrow, ty)
                })
            }
            FloatTruncate => self.narrow_float_operation(ty, x),
            _ => None,
        }
    }

    /// `source` cast to `middle` by `first`, then to `ty` by `second`.
    fn merge_casts(&mut self, first: Cast, second: Cast, source: Value, middle: Type, ty: Type) -> Option<Value> {
        use Cast::*;
        let from = self.ty(source);
        match (first, second) {
            (Bits, Bits) | (Truncate, Truncate) | (FloatExtend, FloatExtend) => Some(self.cast(first, source, ty)),
            (ZeroExtend | SignExtend, Truncate) | (ZeroExtend, ZeroExtend | SignExtend) | (SignExtend, SignExtend) => {
                Some(self.resize(first, source, ty))
            }
            (Truncate, ZeroExtend) if self.known(source).fits(middle.bits()) => Some(self.resize(second, source, ty)),
            (Truncate, ZeroExtend) if from == ty && ty.bits() <= 32 => {
                Some(self.binary_constant(Binary::And, source, middle.mask()))
            }
            (Truncate, SignExtend) if self.fits_signed(source, middle.bits()) => Some(self.resize(second, source, ty)),
            (FloatExtend, FloatTruncate) if from == ty => Some(source),
            (FloatExtend, FloatToSigned | FloatToUnsigned) if from == Type::F32 => Some(self.cast(second, source, ty)),
            (AddressSpace, AddressSpace)
                if from == ty && middle.address_space() == Some(xebec_ir::AddressSpace::Generic) =>
            {
                Some(source)
            }
            (PointerToInt, IntToPointer) if from == ty && middle == Type::I64 => Some(source),
            // A double holds any 32-bit integer, so only the second step rounds.
            (UnsignedToFloat | SignedToFloat, FloatTruncate) if middle == Type::F64 && from == Type::I32 => {
                Some(self.cast(first, source, ty))
            }
            _ => None,
        }
    }

    fn simplify_truncation(&mut self, ty: Type, x: Value) -> Option<Value> {
        use Binary::*;
        let source = self.bypass(x, ty.mask());
        if source != x {
            return Some(self.cast(Cast::Truncate, source, ty));
        }
        if self.ty(x) != Type::I64 || ty != Type::I32 {
            return None;
        }
        // Lowering computes the low half by itself anyway, so it is never computed twice.
        let Op::Binary(op) = self.function[x].op else { return None };
        let (first, second) = self.as_binary(x, op)?;
        let low_half_suffices = match op {
            Add | Sub | Mul | And | Or | Xor => self.truncates_freely(first) || self.truncates_freely(second),
            Shl => self.truncates_freely(first) && self.known(second).fits(5),
            _ => false,
        };
        low_half_suffices.then(|| self.binary_on_low_halves(op, first, second))
    }

    fn truncates_freely(&self, value: Value) -> bool {
        matches!(self.function[value].op, Op::Constant(_) | Op::Cast(Cast::ZeroExtend | Cast::SignExtend))
    }

    fn binary_on_low_halves(&mut self, op: Binary, x: Value, y: Value) -> Value {
        let operands = [x, y].map(|operand| self.cast(Cast::Truncate, operand, Type::I32));
        self.emit(Op::Binary(op), Type::I32, &operands, Flags::empty())
    }

    /// The least and the greatest value of an integer.
    pub(super) fn range(&self, value: Value, signed: bool) -> (i128, i128) {
        let bits = self.ty(value).bits();
        if !signed {
            return self.known(value).range(bits, false);
        }
        if let Some(narrow) = self.as_cast(value, Cast::SignExtend) {
            return self.known(narrow).range(self.ty(narrow).bits(), true);
        }
        let (least, greatest) = self.known(value).range(bits, true);
        match self.as_shift(value, Binary::AShr) {
            Some((_, amount)) => {
                let limit = i128::from(sign_extend(bits, 1 << (bits - 1))) >> amount;
                (least.max(limit), greatest.min(!limit))
            }
            None => (least, greatest),
        }
    }

    fn fits_signed(&self, value: Value, bits: u32) -> bool {
        let (least, greatest) = self.range(value, true);
        least >= -1 << (bits - 1) && greatest < 1 << (bits - 1)
    }

    pub(super) fn fits_32_bits(&self, value: Value, signed: bool) -> bool {
        if signed { self.fits_signed(value, 32) } else { self.known(value).fits(32) }
    }

    /// A 64-bit operation whose result is the extension of a 32-bit one.
    pub(super) fn narrow_binary(&mut self, op: Binary, ty: Type, x: Value, y: Value) -> Option<Value> {
        use Binary::*;
        if ty != Type::I64 {
            return None;
        }
        let both_fit = |signed| self.fits_32_bits(x, signed) && self.fits_32_bits(y, signed);
        let result_fits = || transfer(&self.function, Op::Binary(op), ty, &[x, y], |value| self.known(value)).fits(32);
        let extension = match op {
            Add | Sub | Mul | And | Or | Xor if result_fits() => Cast::ZeroExtend,
            Shl if self.known(y).fits(5) && result_fits() => Cast::ZeroExtend,
            LShr if self.known(y).fits(5) && both_fit(false) => Cast::ZeroExtend,
            UDiv | URem | UMin | UMax if both_fit(false) => Cast::ZeroExtend,
            AShr if self.known(y).fits(5) && both_fit(true) => Cast::SignExtend,
            SMin | SMax if both_fit(true) => Cast::SignExtend,
            // The least 32-bit integer divided by -1 does not fit.
            SDiv | SRem if both_fit(true) && !self.known(y).admits(u64::MAX) => Cast::SignExtend,
            _ => return None,
        };
        let narrow = self.binary_on_low_halves(op, x, y);
        Some(self.cast(extension, narrow, ty))
    }
}
