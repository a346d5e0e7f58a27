//! Rules for integer sums, products, minima and maxima, and for address computations.

use xebec_ir::evaluate::{self, sign_extend};
use xebec_ir::{AddressSpace, Binary, Cast, Flags, Op, Type, Value};

use super::Folder;

impl Folder<'_> {
    /// Any integer operation on two scalars, of which a constant is second if the order is free.
    pub(super) fn simplify_integer(&mut self, op: Binary, ty: Type, x: Value, y: Value, flags: Flags) -> Option<Value> {
        use Binary::*;
        if ty == Type::BOOL {
            match op {
                Add | Sub => return Some(self.binary(Xor, x, y)),
                Mul | UMin | SMax => return Some(self.binary(And, x, y)),
                UMax | SMin => return Some(self.binary(Or, x, y)),
                And | Or | Xor => {}
                _ => return None,
            }
        }
        let simpler = match op {
            Add => self.simplify_add(ty, x, y, flags),
            Sub => self.simplify_sub(ty, x, y, flags),
            Mul => self.simplify_mul(ty, x, y, flags),
            UDiv | SDiv | URem | SRem => self.simplify_division(op, ty, x, y, flags),
            And => self.simplify_and(ty, x, y),
            Or => self.simplify_or(ty, x, y),
            Xor => self.simplify_xor(ty, x, y),
            Shl | LShr | AShr => self.simplify_shift(op, ty, x, y),
            RotateLeft => self.simplify_rotate(ty, x, y),
            SMin | SMax | UMin | UMax => self.simplify_extreme(op, ty, x, y),
            UMulHigh => {
                let factor = self.bits(y).filter(|&bits| bits > 1 && bits.is_power_of_two());
                factor.map(|bits| self.binary_constant(LShr, x, (ty.bits() - bits.trailing_zeros()).into()))
            }
            _ => None,
        };
        simpler.or_else(|| self.narrow_binary(op, ty, x, y))
    }

    /// `(a op c) op d` is `a op (c op d)`, for an associative operation.
    pub(super) fn merge_constants(&mut self, op: Binary, ty: Type, x: Value, y: Value) -> Option<Value> {
        let (second, (inner, first)) = (self.bits(y)?, self.with_constant(x, op)?);
        let merged = evaluate::scalar(Op::Binary(op), ty, ty, &[first, second])?;
        Some(self.binary_constant(op, inner, merged))
    }

    fn as_negation(&self, value: Value) -> Option<Value> {
        self.as_binary(value, Binary::Sub).filter(|&(zero, _)| self.bits(zero) == Some(0)).map(|(_, x)| x)
    }

    fn simplify_add(&mut self, ty: Type, x: Value, y: Value, flags: Flags) -> Option<Value> {
        if let Some(second) = self.bits(y) {
            if second == 0 {
                return Some(x);
            }
            if let Some((inner, first)) = self.with_constant(x, Binary::Add) {
                let signed = |bits| i128::from(sign_extend(ty.bits(), bits));
                let sum = first.wrapping_add(second);
                let mut flags = flags & self.function[x].flags;
                if signed(first) + signed(second) != signed(sum) {
                    flags -= Flags::NO_SIGNED_WRAP;
                }
                let sum = self.constant(ty, sum);
                return Some(self.emit(Op::Binary(Binary::Add), ty, &[inner, sum], flags));
            }
            let (first, subtracted) = match self.as_binary(x, Binary::Sub) {
                Some((first, subtracted)) => (self.bits(first)?, subtracted),
                None => (u64::MAX, self.as_not(x)?),
            };
            let sum = self.constant(ty, first.wrapping_add(second));
            return Some(self.binary(Binary::Sub, sum, subtracted));
        }
        for (x, y) in [(x, y), (y, x)] {
            if let Some(negated) = self.as_negation(y) {
                return Some(self.binary(Binary::Sub, x, negated));
            }
            if let Some((whole, _)) = self.as_binary(x, Binary::Sub).filter(|&(_, part)| part == y) {
                return Some(whole);
            }
        }
        self.rotate_from_shifts(Binary::Add, ty, x, y)
    }

    fn simplify_sub(&mut self, ty: Type, x: Value, y: Value, flags: Flags) -> Option<Value> {
        if x == y {
            return Some(self.constant(ty, 0));
        }
        if let Some(bits) = self.bits(y) {
            let negates_exactly = bits != 1 << (ty.bits() - 1);
            let flags = if negates_exactly { flags & Flags::NO_SIGNED_WRAP } else { Flags::empty() };
            let negated = self.constant(ty, bits.wrapping_neg());
            return Some(self.emit(Op::Binary(Binary::Add), ty, &[x, negated], flags));
        }
        if let Some(negated) = self.as_negation(y) {
            return Some(self.binary(Binary::Add, x, negated));
        }
        if self.bits(x) == Some(0) {
            if let Some((condition, if_true, if_false)) = self.as_choice(y) {
                return Some(self.choose(ty, condition, if_true.wrapping_neg(), if_false.wrapping_neg()));
            }
            if let Some((first, second)) = self.as_binary(y, Binary::Sub) {
                return Some(self.binary(Binary::Sub, second, first));
            }
        }
        if let (Some(first), Some((inner, second))) = (self.bits(x), self.with_constant(y, Binary::Add)) {
            let difference = self.constant(ty, first.wrapping_sub(second));
            return Some(self.binary(Binary::Sub, difference, inner));
        }
        if let Some((_, part)) = self.as_binary(y, Binary::Sub).filter(|&(whole, _)| whole == x) {
            return Some(part);
        }
        // A term that both sides have cancels.
        let zero = self.constant(ty, 0);
        let [(a, b), (c, d)] = [x, y].map(|side| self.as_binary(side, Binary::Add).unwrap_or((side, zero)));
        let pairings = [(a, b, c, d), (a, b, d, c), (b, a, c, d), (b, a, d, c), (a, b, y, zero), (b, a, y, zero)];
        let (_, left, _, right) =
            pairings.into_iter().find(|&(first, _, second, _)| first == second && first != zero)?;
        Some(self.binary(Binary::Sub, left, right))
    }

    fn simplify_mul(&mut self, ty: Type, x: Value, y: Value, flags: Flags) -> Option<Value> {
        let Some(factor) = self.bits(y) else {
            let choice = |(value, other)| {
                Some((self.as_choice(value).filter(|choice| (choice.1, choice.2) == (1, 0))?.0, other))
            };
            let (condition, other) = [(x, y), (y, x)].into_iter().find_map(choice)?;
            let zero = self.constant(ty, 0);
            return Some(self.select(condition, other, zero));
        };
        if factor == 0 {
            return Some(y);
        }
        if factor == ty.mask() {
            return Some(self.negate(x));
        }
        if factor.is_power_of_two() {
            let is_negative = factor >> (ty.bits() - 1) != 0;
            let flags = if is_negative { flags - Flags::NO_SIGNED_WRAP } else { flags };
            let amount = self.constant(ty, factor.trailing_zeros().into());
            return Some(self.emit(Op::Binary(Binary::Shl), ty, &[x, amount], flags));
        }
        if let Some((inner, amount)) = self.as_shift(x, Binary::Shl) {
            return self.scale_product(ty, inner, factor, 1 << amount);
        }
        let (inner, first) = self.with_constant(x, Binary::Mul)?;
        self.scale_product(ty, inner, first, factor)
    }

    /// `x * (factor * scale)`, unless the factor then outgrows the 16 bits that the multiplier takes in one step.
    pub(super) fn scale_product(&mut self, ty: Type, x: Value, factor: u64, scale: u64) -> Option<Value> {
        let is_short = |bits: u64| (-0x8000..=0xffff).contains(&sign_extend(ty.bits(), bits));
        let product = factor.wrapping_mul(scale);
        (is_short(product) || !is_short(factor)).then(|| self.binary_constant(Binary::Mul, x, product))
    }

    fn simplify_extreme(&mut self, op: Binary, ty: Type, x: Value, y: Value) -> Option<Value> {
        let signed = matches!(op, Binary::SMin | Binary::SMax);
        let [(x_least, x_greatest), (y_least, y_greatest)] = [x, y].map(|value| self.range(value, signed));
        let (lesser, greater) = match () {
            () if x == y || x_greatest <= y_least => (x, y),
            () if y_greatest <= x_least => (y, x),
            () => {
                let holds = |outer, inner| self.as_binary(outer, op).is_some_and(|(a, b)| a == inner || b == inner);
                let absorbing = [(x, y), (y, x)].into_iter().find(|&(outer, inner)| holds(outer, inner));
                return absorbing.map(|pair| pair.0).or_else(|| self.merge_constants(op, ty, x, y));
            }
        };
        Some(if matches!(op, Binary::SMin | Binary::UMin) { lesser } else { greater })
    }

    /// Constant steps become one `Offset(1)` by an `i64`, and are taken before a cast to the generic space.
    pub(super) fn simplify_offset(
        &mut self,
        scale: u64,
        ty: Type,
        pointer: Value,
        index: Value,
        flags: Flags,
    ) -> Option<Value> {
        if ty.is_vector() {
            return None;
        }
        let bytes = self.bits(index).map(|bits| (sign_extend(self.ty(index).bits(), bits) as u64).wrapping_mul(scale));
        if scale == 0 || bytes == Some(0) {
            return Some(pointer);
        }
        let named = self.without_generic_cast(pointer);
        if named != pointer {
            let moved = self.emit(Op::Offset(scale), self.ty(named), &[named, index], flags);
            return Some(self.cast(Cast::AddressSpace, moved, ty));
        }
        let bytes = bytes?;
        let (base, bytes, flags) = match self.as_constant_offset(pointer) {
            Some((base, earlier)) => (base, bytes.wrapping_add(earlier), flags & self.function[pointer].flags),
            None if scale == 1 && self.ty(index) == Type::I64 => return None,
            None => (pointer, bytes, flags),
        };
        let bytes = self.constant(Type::I64, bytes);
        Some(self.emit(Op::Offset(1), ty, &[base, bytes], flags))
    }

    fn as_constant_offset(&self, pointer: Value) -> Option<(Value, u64)> {
        let instruction = &self.function[pointer];
        let in_bytes = instruction.op == Op::Offset(1) && self.ty(instruction.operands[1]) == Type::I64;
        in_bytes.then(|| Some((instruction.operands[0], self.bits(instruction.operands[1])?)))?
    }

    /// The pointer into a named space that a generic one was cast from; any other is its own.
    pub(super) fn without_generic_cast(&self, pointer: Value) -> Value {
        let is_generic = self.ty(pointer) == Type::pointer(AddressSpace::Generic);
        self.as_cast(pointer, Cast::AddressSpace).filter(|_| is_generic).unwrap_or(pointer)
    }
}
