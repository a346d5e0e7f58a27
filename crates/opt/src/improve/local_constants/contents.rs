//! The bytes that a store writes, and the constants that bytes make.

use smallvec::{SmallVec, smallvec};
use xebec_ir::{Function, Op, Scalar, Type, Value};

/// How many insertions are looked through for one element of a vector.
const MAX_INSERTIONS: usize = 32;

/// What is known of one byte of memory.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Byte {
    /// It may be taken to be anything.
    Undefined,
    Constant(u8),
    Varying,
}

impl Byte {
    /// What holds of a byte that is one or the other.
    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Undefined, byte) | (byte, Self::Undefined) => byte,
            _ if self == other => self,
            _ => Self::Varying,
        }
    }
}

/// Bytes in the order of their addresses. A single one stands for any number of the same.
pub type Bytes = SmallVec<[Byte; 8]>;

/// The element type of a scalar, or of a vector whose elements fill whole bytes.
pub fn plain_element(ty: Type) -> Option<Scalar> {
    ty.scalar().filter(|scalar| !ty.is_vector() || scalar.bits() == 8 * scalar.size())
}

/// A value as it lies in memory.
pub fn bytes_of(function: &Function, value: Value) -> Bytes {
    let ty = function.ty(value);
    let Some(scalar) = plain_element(ty) else {
        return smallvec![if function[value].op == Op::Constant(0) { Byte::Constant(0) } else { Byte::Varying }];
    };
    let element_bytes = |lane: usize| {
        let op = element(function, value, lane);
        (0..scalar.size()).map(move |index| match op {
            Op::Constant(bits) if 8 * index < scalar.bits() => Byte::Constant((bits >> (8 * index)) as u8),
            Op::Undefined => Byte::Undefined,
            _ => Byte::Varying,
        })
    };
    let mut bytes: Bytes = (0..ty.lanes()).flat_map(element_bytes).collect();
    if bytes.iter().all(|&byte| byte == bytes[0]) {
        bytes.truncate(1);
    }
    bytes
}

/// The opcode that gives one element. A constant vector has the same in each.
fn element(function: &Function, mut vector: Value, lane: usize) -> Op {
    for _ in 0..MAX_INSERTIONS {
        match (function[vector].op, &function[vector].operands[..]) {
            (Op::Build, elements) => return function[elements[lane]].op,
            (Op::InsertElement, &[rest, element, index]) => match function.constant_bits(index) {
                Some(index) if index == lane as u64 => return function[element].op,
                Some(_) => vector = rest,
                None => break,
            },
            _ => break,
        }
    }
    function[vector].op
}

/// The bits of a scalar that is read from these bytes, unless one varies.
pub fn bits_of(scalar: Scalar, bytes: &[Byte]) -> Option<u64> {
    bytes[..scalar.bits().div_ceil(8) as usize].iter().rev().try_fold(0, |bits: u64, byte| match *byte {
        Byte::Constant(byte) => Some(bits << 8 | u64::from(byte)),
        Byte::Undefined => Some(bits << 8),
        Byte::Varying => None,
    })
}
