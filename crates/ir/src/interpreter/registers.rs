//! Values as runs of `u64` slots: one for each element of a vector, and one for each byte of an aggregate.

use std::ops::Range;

use super::calls::address_of;
use crate::{Aggregates, Function, GlobalId, Op, Table, Type, Value};

/// The most slots that one function's values may take.
const MAX_SLOTS: u64 = 1 << 26;

/// A function with a place for each of its values.
pub(super) struct Prepared<'a> {
    pub function: &'a Function,
    pub places: Table<Value, Range<usize>>,
    /// The slots at the start of a call: constants and addresses, and junk for the rest.
    pub initial: Vec<u64>,
    /// The value of each parameter that is used.
    pub parameters: Vec<(usize, Value)>,
    /// The bytes from its `StackFrame`, unless it is the kernel.
    pub frame_size: u32,
}

impl<'a> Prepared<'a> {
    pub fn new(
        function: &'a Function,
        aggregates: &Aggregates,
        addresses: &Table<GlobalId, u64>,
        frame_size: u32,
        junk: u64,
    ) -> Result<Self, String> {
        if function.layout.is_empty() {
            return Err(format!("the function `{}` has no body", function.name));
        }
        let mut prepared =
            Self { function, places: Table::default(), initial: Vec::new(), parameters: Vec::new(), frame_size };
        for (value, instruction) in function.values.iter() {
            let (count, mask) = match instruction.ty {
                Type::Void => (0, 0),
                Type::Aggregate(_) => (aggregates.layout(instruction.ty).size, 0xff),
                ty => (ty.lanes() as u64, ty.mask()),
            };
            let start = prepared.initial.len();
            if count > MAX_SLOTS - start as u64 {
                return Err(format!("the values of `{}` are too large to interpret", function.name));
            }
            let bits = match instruction.op {
                Op::Constant(bits) => bits,
                Op::Global(id) => addresses.get(id).copied().unwrap_or(0),
                Op::Function(id) => address_of(id),
                _ => junk,
            };
            if let Op::Parameter(index) = instruction.op {
                prepared.parameters.push((index as usize, value));
            }
            prepared.initial.resize(start + count as usize, bits & mask);
            prepared.places.push(start..prepared.initial.len());
        }
        Ok(prepared)
    }
}

/// The bytes that a load or store touches. As in LLVM that leaves out padding, and elements are packed bit by bit.
pub(super) fn stored_size(ty: Type, slots: usize) -> u64 {
    (slots * slot_bits(ty)).div_ceil(8) as u64
}

fn slot_bits(ty: Type) -> usize {
    ty.scalar().map_or(8, |scalar| scalar.bits() as usize)
}

/// `bytes` has the stored size.
pub(super) fn encode(ty: Type, slots: &[u64], bytes: &mut [u8]) {
    let (mut slots, mut pending, mut count) = (slots.iter(), 0_u128, 0);
    for byte in bytes {
        while count < 8 {
            pending |= u128::from(slots.next().copied().unwrap_or(0)) << count;
            count += slot_bits(ty);
        }
        (*byte, pending, count) = (pending as u8, pending >> 8, count - 8);
    }
}

pub(super) fn decode(ty: Type, bytes: &[u8], slots: &mut [u64]) {
    let (mut bytes, mut pending, mut count, bits) = (bytes.iter(), 0_u128, 0, slot_bits(ty));
    for slot in slots {
        while count < bits {
            pending |= u128::from(bytes.next().copied().unwrap_or(0)) << count;
            count += 8;
        }
        (*slot, pending, count) = (pending as u64 & u64::MAX >> (64 - bits), pending >> bits, count - bits);
    }
}
