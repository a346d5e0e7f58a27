//! An integer or a pointer as a constant plus a sum of multiples of values, modulo a power of two.
//!
//! Two addresses with the same terms differ by a constant. Arithmetic wraps at its own width, so an extension is
//! looked through only where `nsw` or `nuw` promises that nothing wraps.

use smallvec::{SmallVec, smallvec};
use xebec_ir::evaluate::sign_extend;
use xebec_ir::{Binary, Cast, Flags, Function, Op, Value};

/// How many instructions are looked through for one value.
const BUDGET: usize = 32;

/// `scale * value`, with the value first extended or truncated to the width of the sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term {
    pub value: Value,
    pub signed: bool,
    pub scale: u64,
}

/// The terms are in order, and no two have the same value and extension.
#[derive(Clone, Debug)]
pub struct Linear {
    pub terms: SmallVec<[Term; 4]>,
    pub constant: u64,
}

impl Linear {
    /// The low `bits` bits of a value that has at least so many.
    pub fn new(function: &Function, value: Value, bits: u32) -> Self {
        let mask = u64::MAX >> (64 - bits);
        let mut sum = Self { terms: SmallVec::new(), constant: 0 };
        let mut pending: SmallVec<[Term; 8]> = smallvec![Term { value, signed: true, scale: 1 }];
        let mut budget = BUDGET;
        while let Some(term) = pending.pop() {
            let mut constant = 0;
            budget = budget.saturating_sub(1);
            if let Some(known) = term.extended(function, term.value) {
                constant = known.wrapping_mul(term.scale);
            } else if let Some((inner, peeled)) = term.peel(function, bits).filter(|_| budget > 0) {
                pending.push(inner);
                constant = peeled;
            } else if let Some(parts) = term.split(function, bits).filter(|_| budget > 0) {
                pending.extend(parts);
            } else {
                sum.terms.push(Term { signed: term.signed || function.ty(term.value).bits() >= bits, ..term });
            }
            sum.constant = sum.constant.wrapping_add(constant) & mask;
        }
        sum.terms.sort_unstable();
        sum.terms.dedup_by(|later, earlier| {
            let is_same = (later.value, later.signed) == (earlier.value, earlier.signed);
            earlier.scale = earlier.scale.wrapping_add(if is_same { later.scale } else { 0 });
            is_same
        });
        sum.terms.retain(|term| {
            term.scale &= mask;
            term.scale != 0
        });
        sum
    }
}

impl Term {
    /// A constant's bits, extended as this term's value is.
    pub fn extended(self, function: &Function, constant: Value) -> Option<u64> {
        let bits = function.constant_bits(constant)?;
        Some(if self.signed { sign_extend(function.ty(constant).bits(), bits) as u64 } else { bits })
    }

    fn distributes(self, function: &Function, bits: u32) -> bool {
        let promise = if self.signed { Flags::NO_SIGNED_WRAP } else { Flags::NO_UNSIGNED_WRAP };
        function.ty(self.value).bits() >= bits || function[self.value].flags.contains(promise)
    }

    /// The same as a term in the value's only variable operand, plus a constant.
    pub fn peel(self, function: &Function, bits: u32) -> Option<(Self, u64)> {
        let instruction = &function[self.value];
        let inner = Self { value: *instruction.operands.first()?, ..self };
        let is_extended = instruction.ty.bits() < bits;
        let op = match instruction.op {
            Op::Cast(Cast::ZeroExtend) => return Some((Self { signed: false, ..inner }, 0)),
            Op::Cast(Cast::SignExtend) if self.signed || !is_extended => {
                return Some((Self { signed: true, ..inner }, 0));
            }
            Op::Cast(Cast::Truncate) if !is_extended => return Some((inner, 0)),
            Op::Binary(op) => op,
            _ => return None,
        };
        let operand = self.extended(function, instruction.operands[1])?;
        let plus = |addend: u64| Some((inner, self.scale.wrapping_mul(addend)));
        let times = |factor: u64| Some((Self { scale: self.scale.wrapping_mul(factor), ..inner }, 0));
        match op {
            Binary::Or if operand.checked_shr(trailing_zeros(function, inner.value)) == Some(0) => plus(operand),
            Binary::And if !is_extended && operand.trailing_ones() >= bits => plus(0),
            Binary::AShr | Binary::LShr if u64::from(bits) + operand.min(64) <= instruction.ty.bits().into() => {
                let raised = &function[inner.value];
                let is_undone = raised.op == Op::Binary(Binary::Shl) && raised.operands[1] == instruction.operands[1];
                is_undone.then(|| (Self { value: raised.operands[0], ..self }, 0))
            }
            _ if !self.distributes(function, bits) => None,
            Binary::Add => plus(operand),
            Binary::Sub => plus(operand.wrapping_neg()),
            Binary::Mul => times(operand),
            Binary::Shl if operand < instruction.ty.bits().into() => times(1 << operand),
            _ => None,
        }
    }

    /// The same as the sum of two terms.
    pub fn split(self, function: &Function, bits: u32) -> Option<[Self; 2]> {
        let instruction = &function[self.value];
        let (factor, signed) = match instruction.op {
            Op::Offset(stride) => (stride, true),
            Op::Binary(Binary::Add) if self.distributes(function, bits) => (1, self.signed),
            Op::Binary(Binary::Sub) if self.distributes(function, bits) => (u64::MAX, self.signed),
            _ => return None,
        };
        let second = Self { value: instruction.operands[1], signed, scale: self.scale.wrapping_mul(factor) };
        Some([Self { value: instruction.operands[0], ..self }, second])
    }
}

/// How many low bits the value's own instruction clears.
pub fn trailing_zeros(function: &Function, value: Value) -> u32 {
    let instruction = &function[value];
    match (instruction.op, instruction.operands.get(1).and_then(|&operand| function.constant_bits(operand))) {
        (Op::Binary(Binary::Shl), Some(amount)) => amount.min(63) as u32,
        (Op::Binary(Binary::Mul | Binary::And), Some(operand)) => operand.trailing_zeros(),
        _ => 0,
    }
}
