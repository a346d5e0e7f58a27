//! An integer or a pointer as a constant plus a sum of multiples of values, modulo a power of two.
//!
//! Two addresses with the same terms differ by a constant. Arithmetic wraps at its own width, so an extension is
//! looked through only where `nsw` or `nuw` promises that nothing wraps.

use std::fmt::Write;

use smallvec::{SmallVec, smallvec};
use xebec_ir::evaluate::sign_extend;
use xebec_ir::{AddressSpace, Binary, Cast, Flags, Function, Module, Op, Type, Value};

use super::known_bits::{KnownBits, is_integer, transfer};
use crate::pass::Printer;

/// How many sums of two variables are looked through for one value.
const MAX_SUMS: usize = 12;

/// How many instructions are looked through in all. It is seldom reached, so a value that is too long to take apart
/// still has the same terms as that value plus a constant.
const MAX_STEPS: usize = 96;

/// How deep the operands of an `or` are searched for bits that are clear.
const MAX_BITS_DEPTH: u32 = 3;

pub const PRINTER: Printer = Printer {
    name: "symbolic",
    summary: "Each integer and pointer as a constant plus a sum of multiples of values",
    print: |function, module, _| print(function, module),
};

/// `scale * value`, with the value first extended or truncated to the width of the sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term {
    /// What is multiplied.
    pub value: Value,
    /// Whether it is extended with its sign.
    pub signed: bool,
    /// The factor.
    pub scale: u64,
}

/// The terms are in order, and no two have the same value and extension.
#[derive(Clone, Debug)]
pub struct Linear {
    /// The variable part.
    pub terms: SmallVec<[Term; 4]>,
    /// The rest.
    pub constant: u64,
}

impl Linear {
    /// The low `bits` bits of a value, which is extended with its sign if it has fewer.
    pub fn new(function: &Function, value: Value, bits: u32) -> Self {
        let mut sum = Self { terms: SmallVec::new(), constant: 0 };
        let mut pending: SmallVec<[Term; 8]> = smallvec![Term { value, signed: true, scale: 1 }];
        let (mut steps, mut sums) = (0, 0);
        while let Some(term) = pending.pop() {
            steps += 1;
            if let Some(known) = term.extended(function, term.value) {
                sum.constant = sum.constant.wrapping_add(known.wrapping_mul(term.scale));
                continue;
            }
            if steps < MAX_STEPS {
                if let Some((inner, peeled)) = term.peel(function, bits).or_else(|| term.peel_pointer(function, bits)) {
                    pending.push(inner);
                    sum.constant = sum.constant.wrapping_add(peeled);
                    continue;
                }
                if let Some(parts) = term.split(function, bits).filter(|_| sums < MAX_SUMS) {
                    pending.extend(parts);
                    sums += 1;
                    continue;
                }
            }
            sum.terms.push(Term { signed: term.signed || function.ty(term.value).bits() >= bits, ..term });
        }
        sum.normalized(bits)
    }

    /// The difference of two sums of `bits` bits.
    pub fn minus(&self, other: &Self, bits: u32) -> Self {
        let negated = other.terms.iter().map(|&term| Term { scale: term.scale.wrapping_neg(), ..term });
        let terms = self.terms.iter().copied().chain(negated).collect();
        Self { terms, constant: self.constant.wrapping_sub(other.constant) }.normalized(bits)
    }

    /// What must be added to `other` to give this, if that is a constant. Only the sums' own bits of it count.
    pub fn distance_from(&self, other: &Self) -> Option<u64> {
        (self.terms == other.terms).then(|| self.constant.wrapping_sub(other.constant))
    }

    /// Whether `divisor` divides every coefficient and the constant, each taken as a signed number of `bits` bits. The
    /// value of the sum follows suit only if it does not wrap, or if the divisor is a power of two.
    pub fn is_multiple_of(&self, divisor: u64, bits: u32) -> bool {
        let mut numbers = self.terms.iter().map(|term| term.scale).chain([self.constant]);
        numbers.all(|number| sign_extend(bits, number).unsigned_abs().is_multiple_of(divisor))
    }

    fn normalized(mut self, bits: u32) -> Self {
        let mask = u64::MAX >> (64 - bits);
        self.constant &= mask;
        self.terms.sort_unstable();
        self.terms.dedup_by(|later, earlier| {
            let is_same = (later.value, later.signed) == (earlier.value, earlier.signed);
            earlier.scale = earlier.scale.wrapping_add(if is_same { later.scale } else { 0 });
            is_same
        });
        self.terms.retain(|term| {
            term.scale &= mask;
            term.scale != 0
        });
        self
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
        let (inner, operand) = match self.extended(function, instruction.operands[1]) {
            Some(operand) => (inner, operand),
            None if op.is_commutative() => {
                (Self { value: instruction.operands[1], ..self }, self.extended(function, inner.value)?)
            }
            None => return None,
        };
        let plus = |addend: u64| Some((inner, self.scale.wrapping_mul(addend)));
        let times = |factor: u64| Some((Self { scale: self.scale.wrapping_mul(factor), ..inner }, 0));
        match op {
            Binary::Or if operand.checked_shr(trailing_zeros(function, inner.value)) == Some(0) => plus(operand),
            Binary::Or if share_no_bits(function, &instruction.operands) => plus(operand),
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

    /// Like [`peel`](Self::peel), for a constant offset and for a cast from or to a pointer.
    fn peel_pointer(self, function: &Function, bits: u32) -> Option<(Self, u64)> {
        let instruction = &function[self.value];
        let inner = Self { value: *instruction.operands.first()?, ..self };
        let (from, to) = (function.ty(inner.value), instruction.ty);
        let is_short = |ty: Type| matches!(ty.address_space(), Some(AddressSpace::Local | AddressSpace::Private));
        // The low halves of addresses in different objects can be equal, so an address is seen as an integer only whole.
        let is_whole = |pointer: Type| if is_short(pointer) { bits <= 32 } else { bits == 64 };
        match instruction.op {
            Op::Offset(stride) => {
                let index = Self { signed: true, ..self }.extended(function, instruction.operands[1])?;
                Some((inner, self.scale.wrapping_mul(stride).wrapping_mul(index)))
            }
            Op::Cast(Cast::AddressSpace) if bits <= 32 || !is_short(from) && !is_short(to) => Some((inner, 0)),
            Op::Cast(Cast::PointerToInt) if is_whole(from) && to.bits() >= bits => Some((inner, 0)),
            Op::Cast(Cast::IntToPointer) if is_whole(to) => Some((Self { signed: false, ..inner }, 0)),
            _ => None,
        }
    }

    /// The same as the sum of two terms.
    pub fn split(self, function: &Function, bits: u32) -> Option<[Self; 2]> {
        let instruction = &function[self.value];
        let (factor, signed) = match instruction.op {
            Op::Offset(stride) => (stride, true),
            Op::Binary(Binary::Add) if self.distributes(function, bits) => (1, self.signed),
            // No bit carries, so nothing wraps either.
            Op::Binary(Binary::Or) if share_no_bits(function, &instruction.operands) => (1, self.signed),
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

fn share_no_bits(function: &Function, operands: &[Value]) -> bool {
    let [x, y] = [operands[0], operands[1]].map(|operand| nearby_bits(function, operand, MAX_BITS_DEPTH));
    is_integer(function.ty(operands[0])) && x.max() & y.max() == 0
}

/// What the last `depth` instructions show of a value's bits.
fn nearby_bits(function: &Function, value: Value, depth: u32) -> KnownBits {
    let instruction = &function[value];
    match instruction.op {
        Op::Constant(bits) => KnownBits::exactly(bits),
        op if depth > 0 && op != Op::Phi => {
            transfer(function, op, instruction.ty, &instruction.operands, |x| nearby_bits(function, x, depth - 1))
        }
        _ => KnownBits::unknown(instruction.ty),
    }
}

/// One line for each value that is more than itself.
fn print(function: &Function, module: &Module) -> String {
    let name = |value: Value| match (function[value].op, function.names.values.get(&value)) {
        (Op::Global(id), _) => format!("@{}", module.globals[id].name),
        (Op::Parameter(index), _) => match function.parameters[index as usize].name.as_str() {
            "" => format!("%{index}"),
            name => format!("%{name}"),
        },
        (Op::Undefined, _) => "undef".to_owned(),
        (_, Some(name)) => format!("%{name}"),
        (_, None) => format!("%{value:?}"),
    };
    let mut text = String::new();
    for value in function.instructions() {
        let ty = function.ty(value);
        let bits = match ty.address_space() {
            _ if ty.is_vector() => continue,
            Some(AddressSpace::Local | AddressSpace::Private) => 32,
            None if !is_integer(ty) => continue,
            _ => ty.bits(),
        };
        let sum = Linear::new(function, value, bits);
        if sum.terms.iter().any(|term| term.value == value) {
            continue;
        }
        write!(text, "  {} = {}", name(value), sign_extend(bits, sum.constant)).expect("a string takes any text");
        for term in &sum.terms {
            let scale = sign_extend(bits, term.scale);
            let sign = if scale < 0 { '-' } else { '+' };
            let factor = if scale.unsigned_abs() == 1 { String::new() } else { format!("{} * ", scale.unsigned_abs()) };
            let operand = match (function.ty(term.value).bits() < bits, term.signed) {
                (false, _) => name(term.value),
                (true, true) => format!("sext({})", name(term.value)),
                (true, false) => format!("zext({})", name(term.value)),
            };
            write!(text, " {sign} {factor}{operand}").expect("a string takes any text");
        }
        text.push('\n');
    }
    text
}
