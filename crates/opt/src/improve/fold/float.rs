//! Rules for floating point. Each gives the same bits, a NaN's aside, unless it asks for a flag.

use xebec_ir::evaluate::{from_f64, to_f64};
use xebec_ir::{Binary, Cast, Flags, FloatPredicate, Op, Type, Unary, Value};

use super::Folder;

impl Folder<'_> {
    fn number(&self, value: Value) -> Option<f64> {
        self.bits(value).map(|bits| to_f64(self.ty(value).bits(), bits))
    }

    fn float(&mut self, ty: Type, number: f64) -> Value {
        self.constant(ty, from_f64(ty.bits(), number))
    }

    fn as_unary(&self, value: Value, op: Unary) -> Option<Value> {
        (self.function[value].op == Op::Unary(op)).then(|| self.function[value].operands[0])
    }

    fn unary(&mut self, op: Unary, x: Value) -> Value {
        self.emit(Op::Unary(op), self.ty(x), &[x], Flags::empty())
    }

    pub(super) fn simplify_unary(&mut self, op: Unary, ty: Type, x: Value) -> Option<Value> {
        use Unary::*;
        match (op, self.function[x].op) {
            (Abs, _) => self.known(x).fits(ty.bits() - 1).then_some(x),
            (FNeg | ReverseBits, _) => self.as_unary(x, op),
            (FAbs, Op::Unary(FNeg)) => Some(self.unary(FAbs, self.function[x].operands[0])),
            (FAbs, Op::Unary(FAbs | Saturate) | Op::Cast(Cast::UnsignedToFloat)) => Some(x),
            (
                Floor | Ceil | Truncate | RoundEven,
                Op::Unary(Floor | Ceil | Truncate | RoundEven) | Op::Cast(Cast::UnsignedToFloat | Cast::SignedToFloat),
            ) => Some(x),
            _ => None,
        }
    }

    pub(super) fn simplify_float_binary(
        &mut self,
        op: Binary,
        ty: Type,
        x: Value,
        y: Value,
        flags: Flags,
    ) -> Option<Value> {
        use Binary::*;
        let any_zero = flags.contains(Flags::NO_SIGNED_ZEROS);
        if op == FSub && self.number(x).is_some_and(|x| x == 0.0 && (x.is_sign_negative() || any_zero)) {
            return Some(self.unary(Unary::FNeg, y));
        }
        let Some(number) = self.number(y) else {
            let (op, x, y) = match (op, self.as_unary(x, Unary::FNeg), self.as_unary(y, Unary::FNeg)) {
                (FMin | FMax, ..) if x == y => return Some(x),
                (FSub, _, Some(y)) => (FAdd, x, y),
                (FMul | FDiv, Some(x), Some(y)) => (op, x, y),
                _ => return None,
            };
            return Some(self.emit(Op::Binary(op), ty, &[x, y], flags));
        };
        let (op, x, number) = match op {
            FAdd if number == 0.0 && (number.is_sign_negative() || any_zero) => return Some(x),
            FMul if number == 1.0 => return Some(x),
            FMul if number == -1.0 => return Some(self.unary(Unary::FNeg, x)),
            FMul if number == 0.0 && any_zero && flags.contains(Flags::NO_NANS) => return Some(y),
            FSub => (FAdd, x, -number),
            FDiv if has_reciprocal(ty, number, flags) => (FMul, x, 1.0 / number),
            FAdd | FMul if (flags & self.function[x].flags).contains(Flags::REASSOCIATE | Flags::NO_SIGNED_ZEROS) => {
                return self.merge_constants(op, ty, x, y);
            }
            _ => return None,
        };
        let y = self.float(ty, number);
        Some(self.emit(Op::Binary(op), ty, &[x, y], flags))
    }

    pub(super) fn simplify_fma(&mut self, ty: Type, x: Value, y: Value, z: Value, flags: Flags) -> Option<Value> {
        if self.comes_second(x, y) {
            return Some(self.emit(Op::Fma, ty, &[y, x, z], flags));
        }
        let any_zero = flags.contains(Flags::NO_SIGNED_ZEROS);
        let (op, x, y) = match (self.number(y), self.number(z)) {
            (Some(1.0), _) => (Binary::FAdd, x, z),
            (Some(-1.0), _) => (Binary::FSub, z, x),
            (Some(0.0), _) if any_zero && flags.contains(Flags::NO_NANS) => return Some(z),
            (_, Some(zero @ 0.0)) if zero.is_sign_negative() || any_zero => (Binary::FMul, x, y),
            _ => return None,
        };
        Some(self.emit(Op::Binary(op), ty, &[x, y], flags))
    }

    pub(super) fn simplify_float_compare(
        &mut self,
        predicate: FloatPredicate,
        x: Value,
        y: Value,
        flags: Flags,
    ) -> Option<Value> {
        if predicate.is_empty() || predicate.is_all() {
            return Some(self.constant(Type::BOOL, predicate.is_all().into()));
        }
        let (predicate, operands) =
            if self.comes_second(x, y) { (predicate.swapped(), [y, x]) } else { (predicate, self.as_floats([x, y])?) };
        Some(self.emit(Op::FloatCompare(predicate), Type::BOOL, &operands, flags))
    }

    /// Whether a double is seen to be exactly equal to a float.
    fn is_float(&self, value: Value) -> bool {
        match self.number(value) {
            _ if self.ty(value) != Type::F64 => false,
            // A kernel may flush such a `float` to zero, but never the `double`.
            Some(number) if (number as f32).is_subnormal() => false,
            Some(number) => to_f64(32, from_f64(32, number)) == number,
            None => self.as_cast(value, Cast::FloatExtend).is_some_and(|source| self.ty(source) == Type::F32),
        }
    }

    /// The floats that some doubles are exactly equal to.
    fn as_floats<const N: usize>(&mut self, doubles: [Value; N]) -> Option<[Value; N]> {
        doubles.iter().all(|&value| self.is_float(value)).then(|| {
            doubles.map(|value| match self.number(value) {
                Some(number) => self.float(Type::F32, number),
                None => self.function[value].operands[0],
            })
        })
    }

    /// One operation on floats, done in double precision and rounded back. With more than twice the digits, rounding
    /// twice does no harm (Figueroa, "When is double rounding innocuous?", 1995). Division stays, because that of
    /// floats need not be correctly rounded.
    pub(super) fn narrow_float_operation(&mut self, ty: Type, x: Value) -> Option<Value> {
        use Binary::*;
        use Unary::{Ceil, FAbs, FNeg, Floor, RoundEven, Truncate};
        let op = self.function[x].op;
        // The float may overflow where the double did not, and a product may also become a zero.
        let underflows = if matches!(op, Op::Binary(FMul) | Op::Fma) { Flags::NO_SIGNED_ZEROS } else { Flags::empty() };
        let flags = self.function[x].flags - Flags::CONTRACT - Flags::NO_INFINITIES - underflows;
        if (self.ty(x), ty) != (Type::F64, Type::F32) {
            return None;
        }
        let operands: Vec<Value> = self.function[x].operands.iter().map(|&it| self.function.resolve(it)).collect();
        let is_power_of_two = |value| self.bits(value).is_some_and(|bits| bits << 12 == 0);
        let narrow = match (op, &operands[..]) {
            (Op::Unary(FNeg | FAbs | Floor | Ceil | Truncate | RoundEven), &[x]) => self.as_floats([x])?.to_vec(),
            (Op::Binary(FAdd | FSub | FMul | FMin | FMax), &[x, y]) => self.as_floats([x, y])?.to_vec(),
            // Such a product has no more digits than a float, so this is a sum like the others.
            (Op::Fma, &[x, y, z]) if is_power_of_two(y) => self.as_floats([x, y, z])?.to_vec(),
            (Op::Select, &[condition, x, y]) => [&[condition][..], &self.as_floats([x, y])?].concat(),
            _ => return None,
        };
        Some(self.emit(op, ty, &narrow, flags))
    }
}

/// Whether dividing by `number` may be multiplying by its reciprocal.
fn has_reciprocal(ty: Type, number: f64, flags: Flags) -> bool {
    let least_normal = match ty {
        Type::F16 => 1.0 / 16384.0,
        Type::F32 => f32::MIN_POSITIVE.into(),
        _ => f64::MIN_POSITIVE,
    };
    let is_power_of_two = number.to_bits() << 12 == 0;
    (least_normal..=1.0 / least_normal).contains(&number.abs())
        && (is_power_of_two || flags.contains(Flags::RECIPROCAL))
}
