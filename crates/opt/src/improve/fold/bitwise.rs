//! Rules for logic, shifts and rotations.

use xebec_ir::{Binary, Cast, Op, Type, Value};

use super::Folder;
use crate::analysis::known_bits::low_bits;

/// How many operations in a row are looked through for bits that a user does not need.
const MAX_BYPASSED: usize = 4;

impl Folder<'_> {
    /// An existing value that equals `value` in the `demanded` bits, and is computed no later.
    pub(super) fn bypass(&self, mut value: Value, demanded: u64) -> Value {
        let carried = low_bits(64 - demanded.leading_zeros());
        for _ in 0..MAX_BYPASSED {
            let instruction = &self.function[value];
            let Op::Binary(op @ (Binary::And | Binary::Or | Binary::Xor | Binary::Add)) = instruction.op else { break };
            let (x, y) = (instruction.operands[0], instruction.operands[1]);
            let is_neutral = |other: Value| match op {
                Binary::And => demanded & !self.known(other).ones == 0,
                Binary::Add => carried & self.known(other).max() == 0,
                _ => demanded & self.known(other).max() == 0,
            };
            match () {
                () if is_neutral(y) => value = x,
                () if is_neutral(x) => value = y,
                () => break,
            }
        }
        value
    }

    /// The other operand, if `value` is `op` applied to `operand` and one more.
    fn partner(&self, value: Value, op: Binary, operand: Value) -> Option<Value> {
        let (x, y) = self.as_binary(value, op)?;
        if x == operand { Some(y) } else { (y == operand).then_some(x) }
    }

    /// Whether `x` was computed as `y` with every bit flipped.
    fn is_complement(&self, x: Value, y: Value) -> bool {
        let (first, second) = (&self.function[x], &self.function[y]);
        match (first.op, second.op) {
            (Op::IntCompare(one), Op::IntCompare(other)) => one == other.inverse() && first.operands == second.operands,
            _ => self.as_not(x) == Some(y),
        }
    }

    /// What `and` and `or` have in common. `dual` is the other of the two.
    fn absorb(&mut self, op: Binary, dual: Binary, ty: Type, x: Value, y: Value) -> Option<Value> {
        for (x, y) in [(x, y), (y, x)] {
            if x == y || self.partner(x, op, y).is_some() || self.partner(y, dual, x).is_some() {
                return Some(x);
            }
            if self.is_complement(x, y) {
                return Some(self.constant(ty, if op == Binary::And { 0 } else { u64::MAX }));
            }
            let mut inner = self.as_binary(y, dual).into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
            if let Some((_, rest)) = inner.find(|&(part, _)| self.is_complement(part, x)) {
                return Some(self.binary(op, x, rest));
            }
        }
        self.merge_constants(op, ty, x, y)
    }

    pub(super) fn simplify_and(&mut self, ty: Type, x: Value, y: Value) -> Option<Value> {
        for (x, y) in [(x, y), (y, x)] {
            if self.known(x).max() & !self.known(y).ones == 0 {
                return Some(x);
            }
        }
        if let Some(simpler) = self.absorb(Binary::And, Binary::Or, ty, x, y) {
            return Some(simpler);
        }
        let mask = self.bits(y)?;
        if let Some((condition, if_true, if_false)) = self.as_choice(x) {
            return Some(self.choose(ty, condition, if_true & mask, if_false & mask));
        }
        // Copies of the sign that the mask drops need not be made.
        if let Some(narrow) = self.as_cast(x, Cast::SignExtend).filter(|&narrow| mask == self.ty(narrow).mask()) {
            return Some(self.cast(Cast::ZeroExtend, narrow, ty));
        }
        if let Some((inner, amount)) = self.as_shift(x, Binary::AShr).filter(|&(_, by)| mask == ty.mask() >> by) {
            return Some(self.binary_constant(Binary::LShr, inner, amount));
        }
        let source = self.bypass(x, mask);
        (source != x).then(|| self.binary(Binary::And, source, y))
    }

    pub(super) fn simplify_or(&mut self, ty: Type, x: Value, y: Value) -> Option<Value> {
        for (x, y) in [(x, y), (y, x)] {
            if self.known(y).max() & !self.known(x).ones == 0 {
                return Some(x);
            }
        }
        if let Some(simpler) = self.absorb(Binary::Or, Binary::And, ty, x, y) {
            return Some(simpler);
        }
        if let (Some((first, low)), Some((second, high))) = (self.as_masked(x), self.as_masked(y))
            && first == second
        {
            return Some(self.binary_constant(Binary::And, first, low | high));
        }
        self.rotate_from_shifts(Binary::Or, ty, x, y)
    }

    /// A value and a mask whose conjunction is `value`.
    fn as_masked(&self, value: Value) -> Option<(Value, u64)> {
        self.with_constant(value, Binary::And).or_else(|| {
            let narrow = self.as_cast(value, Cast::ZeroExtend)?;
            let whole = self.as_cast(narrow, Cast::Truncate).filter(|&whole| self.ty(whole) == self.ty(value))?;
            Some((whole, self.ty(narrow).mask()))
        })
    }

    pub(super) fn simplify_xor(&mut self, ty: Type, x: Value, y: Value) -> Option<Value> {
        if x == y {
            return Some(self.constant(ty, 0));
        }
        if let Some(bits) = self.bits(y) {
            let inner = &self.function[x];
            let inverse = match inner.op {
                _ if bits == 0 => return Some(x),
                Op::IntCompare(predicate) => Op::IntCompare(predicate.inverse()),
                Op::FloatCompare(predicate) => Op::FloatCompare(!predicate),
                _ => {
                    return match self.as_choice(x) {
                        Some((condition, a, b)) => Some(self.choose(ty, condition, a ^ bits, b ^ bits)),
                        None => self.merge_constants(Binary::Xor, ty, x, y),
                    };
                }
            };
            return Some(self.emit(inverse, ty, &[inner.operands[0], inner.operands[1]], inner.flags));
        }
        let cancelled = self.partner(x, Binary::Xor, y).or_else(|| self.partner(y, Binary::Xor, x));
        cancelled.or_else(|| self.rotate_from_shifts(Binary::Xor, ty, x, y))
    }

    /// Two opposite shifts of one value, joined by `op`, whose amounts add up to the width.
    pub(super) fn rotate_from_shifts(&mut self, op: Binary, ty: Type, x: Value, y: Value) -> Option<Value> {
        if ty != Type::I32 && ty != Type::I64 {
            return None;
        }
        let shifts = |(x, y)| Some((self.as_binary(x, Binary::Shl)?, self.as_binary(y, Binary::LShr)?));
        let ((source, left), (other, right)) = [(x, y), (y, x)].into_iter().find_map(shifts)?;
        let width = u64::from(ty.bits());
        let complementary = if let (Some(left), Some(right)) = (self.bits(left), self.bits(right)) {
            left < width && right < width && left + right == width
        } else {
            // Masked amounts may both be zero, and only `or` then gives the value back.
            let [left, right] = [left, right].map(|amount| self.bypass(amount, width - 1));
            let negates = |amount, other| {
                self.as_binary(amount, Binary::Sub).is_some_and(|(from, subtracted)| {
                    self.bits(from).is_some_and(|from| from % width == 0) && self.bypass(subtracted, width - 1) == other
                })
            };
            op == Binary::Or && (negates(left, right) || negates(right, left))
        };
        (source == other && complementary).then(|| self.binary(Binary::RotateLeft, source, left))
    }

    pub(super) fn simplify_rotate(&mut self, ty: Type, x: Value, y: Value) -> Option<Value> {
        let width = u64::from(ty.bits());
        let Some(amount) = self.bits(y) else {
            let amount = self.bypass(y, width - 1);
            return (width.is_power_of_two() && amount != y).then(|| self.binary(Binary::RotateLeft, x, amount));
        };
        match self.as_shift(x, Binary::RotateLeft) {
            _ if amount == 0 => Some(x),
            _ if amount >= width => Some(self.binary_constant(Binary::RotateLeft, x, amount % width)),
            Some((inner, earlier)) => Some(self.binary_constant(Binary::RotateLeft, inner, (earlier + amount) % width)),
            None => self.known(x).fits((width - amount) as u32).then(|| self.binary(Binary::Shl, x, y)),
        }
    }

    pub(super) fn simplify_shift(&mut self, op: Binary, ty: Type, x: Value, y: Value) -> Option<Value> {
        use Binary::{AShr, And, LShr, Mul, Shl};
        let width = u64::from(ty.bits());
        if op == AShr && self.known(x).fits(ty.bits() - 1) {
            return Some(self.binary(LShr, x, y));
        }
        let amount = self.bits(y).filter(|&amount| amount < width)?;
        if amount == 0 {
            return Some(x);
        }
        let demanded = if op == Shl { ty.mask() >> amount } else { ty.mask() << amount & ty.mask() };
        let source = self.bypass(x, demanded);
        if source != x {
            return Some(self.binary(op, source, y));
        }
        if let Some((inner, earlier)) = self.as_shift(x, op) {
            return Some(match earlier + amount {
                total if total < width || op == AShr => self.binary_constant(op, inner, total.min(width - 1)),
                _ => self.constant(ty, 0),
            });
        }
        match op {
            Shl => {
                if let Some((inner, factor)) = self.with_constant(x, Mul) {
                    return self.scale_product(ty, inner, factor, 1 << amount);
                }
                let (inner, earlier) = self.as_shift(x, LShr).or_else(|| self.as_shift(x, AShr))?;
                if amount >= earlier && u64::from(self.known(inner).trailing_zeros()) >= earlier {
                    return Some(self.binary_constant(Shl, inner, amount - earlier));
                }
                (earlier == amount).then(|| self.binary_constant(And, inner, ty.mask() << amount))
            }
            LShr => {
                let (inner, earlier) = self.as_shift(x, Shl)?;
                if self.known(inner).fits((width - earlier) as u32) {
                    let op = if earlier > amount { Shl } else { LShr };
                    return Some(self.binary_constant(op, inner, earlier.abs_diff(amount)));
                }
                (earlier == amount).then(|| self.binary_constant(And, inner, ty.mask() >> amount))
            }
            _ => {
                let (inner, earlier) = self.as_shift(x, Shl)?;
                (earlier == amount && matches!(width - amount, 8 | 16 | 32)).then(|| {
                    let narrow = self.cast(Cast::Truncate, inner, Type::int((width - amount) as u32));
                    self.cast(Cast::SignExtend, narrow, ty)
                })
            }
        }
    }
}
