//! Values as runs of `u64` slots: one for each element of a vector, and one for each byte of an aggregate.

use std::ops::Range;

use super::JUNK;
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
}

impl<'a> Prepared<'a> {
    pub fn new(
        function: &'a Function,
        aggregates: &Aggregates,
        addresses: &Table<GlobalId, u64>,
    ) -> Result<Self, String> {
        if function.layout.is_empty() {
            return Err(format!("the function `{}` has no body", function.name));
        }
        let mut prepared = Self { function, places: Table::default(), initial: Vec::new(), parameters: Vec::new() };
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
                _ => JUNK,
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

/// The bytes that a load or store touches, which leaves out the padding after a vector of three or an `i24`.
pub(super) fn stored_size(ty: Type, slots: usize) -> u64 {
    slots as u64 * element_size(ty) as u64
}

fn element_size(ty: Type) -> usize {
    ty.scalar().map_or(1, |scalar| scalar.bits().div_ceil(8) as usize)
}

pub(super) fn encode(ty: Type, slots: &[u64], bytes: &mut [u8]) {
    for (slot, chunk) in slots.iter().zip(bytes.chunks_exact_mut(element_size(ty))) {
        chunk.copy_from_slice(&slot.to_le_bytes()[..chunk.len()]);
    }
}

pub(super) fn decode(ty: Type, bytes: &[u8], slots: &mut [u64]) {
    let mask = ty.scalar().map_or(0xff, |scalar| scalar.mask());
    for (slot, chunk) in slots.iter_mut().zip(bytes.chunks_exact(element_size(ty))) {
        *slot = chunk.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)) & mask;
    }
}
