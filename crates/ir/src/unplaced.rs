//! Finds a function's one value for each constant, parameter and other opcode that stands in no block.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::{Instruction, Op, Type, Value, Values};

/// Constants that differ only in so many low bits lie near each other in the table. A long function's offsets come in
/// rising runs, and would otherwise each miss the processor's cache.
const NEAR_BITS: u32 = 9;

/// Each value with its key.
#[derive(Clone, Debug, Default)]
pub(crate) struct Unplaced(HashTable<(u32, Value)>);

#[inline]
fn key(op: Op, ty: Type) -> u32 {
    match (op, ty) {
        (Op::Constant(bits), Type::Scalar(scalar)) => (FxBuildHasher.hash_one((bits >> NEAR_BITS, scalar.bits()))
            as u32)
            .wrapping_add(bits as u32 % (1 << NEAR_BITS)),
        other => FxBuildHasher.hash_one(other) as u32,
    }
}

/// The table places an entry by the low bits, and tells neighbours apart by the high ones.
#[inline]
fn hash(key: u32) -> u64 {
    u64::from(key.wrapping_mul(0x9e37_79b9)) << 32 | u64::from(key)
}

impl Unplaced {
    pub fn with_capacity(capacity: usize) -> Self {
        Self(HashTable::with_capacity(capacity))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline]
    pub fn get_or_add(&mut self, values: &mut Values, op: Op, ty: Type) -> Value {
        let key = key(op, ty);
        let is_equal = |&(other, value): &(u32, Value)| {
            let is_same_op = |found: Op| match (found, op) {
                (Op::Constant(found), Op::Constant(bits)) => found == bits,
                _ => found == op,
            };
            other == key && is_same_op(values[value].op) && values[value].ty == ty
        };
        self.0.find(hash(key), is_equal).map(|entry| entry.1).unwrap_or_else(|| {
            let value = values.push(Instruction::new(op, ty, &[]));
            self.0.insert_unique(hash(key), (key, value), |entry| hash(entry.0));
            value
        })
    }
}
