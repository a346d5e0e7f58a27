//! Atomic operations on words, dwords and qwords.

use std::sync::PoisonError;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use xebec_isa::Type;
use xebec_isa::message::Atomic;

use crate::alu::Mode;
use crate::memory::{self, Memory};

/// Changes the aligned element of `size` bytes at `offset`, and returns what it held.
pub(super) fn execute(
    operation: Atomic,
    memory: &Memory,
    words: &[AtomicU32],
    offset: usize,
    size: usize,
    operands: [u64; 2],
) -> u64 {
    if size == 8 {
        let _alone = memory.wide_atomics.lock().unwrap_or_else(PoisonError::into_inner);
        let mut bytes = [0; 8];
        memory::load(words, offset, &mut bytes);
        let old = u64::from_le_bytes(bytes);
        memory::store(words, offset, &combine(operation, size, old, operands).to_le_bytes());
        return old;
    }
    let (shift, mask) = (offset % 4 * 8, u32::MAX >> (32 - 8 * size));
    let element = |word: u32| u64::from(word >> shift & mask);
    let change =
        |word| word & !(mask << shift) | (combine(operation, size, element(word), operands) as u32 & mask) << shift;
    element(words[offset / 4].update(SeqCst, SeqCst, change))
}

fn combine(operation: Atomic, size: usize, old: u64, [first, second]: [u64; 2]) -> u64 {
    let signed = |bits: u64| (bits << (64 - 8 * size)) as i64;
    let ty = if size == 2 { Type::HF } else { Type::F };
    let float = |bits| if size == 8 { f64::from_bits(bits) } else { Mode::IEEE.decode(ty, bits) };
    let sum = |a: f64, b: f64| if size == 8 { (a + b).to_bits() } else { Mode::IEEE.encode(ty, Mode::IEEE.sum(a, b)) };
    let first_if = |condition: bool| if condition { first } else { old };
    match operation {
        Atomic::Increment => old.wrapping_add(1),
        Atomic::Decrement => old.wrapping_sub(1),
        Atomic::Load => old,
        Atomic::Exchange => first,
        Atomic::Add => old.wrapping_add(first),
        Atomic::Subtract => old.wrapping_sub(first),
        Atomic::SignedMin => first_if(signed(first) < signed(old)),
        Atomic::SignedMax => first_if(signed(first) > signed(old)),
        Atomic::UnsignedMin => old.min(first),
        Atomic::UnsignedMax => old.max(first),
        Atomic::CompareExchange if old == first => second,
        Atomic::FloatCompareExchange if float(old) == float(first) => second,
        Atomic::CompareExchange | Atomic::FloatCompareExchange => old,
        Atomic::FloatAdd => sum(float(old), float(first)),
        Atomic::FloatSubtract => sum(float(old), -float(first)),
        Atomic::FloatMin => first_if(float(first) < float(old) || float(old).is_nan()),
        Atomic::FloatMax => first_if(float(first) > float(old) || float(old).is_nan()),
        Atomic::And => old & first,
        Atomic::Or => old | first,
        Atomic::Xor => old ^ first,
    }
}
