//! The record that defines a value, and its flags.

use smallvec::SmallVec;

use crate::{Op, Position, Type, Value};

/// An instruction's operands.
pub type Operands = SmallVec<[Value; 4]>;

/// The definition of a value. Constants, parameters and variables' addresses are such records too, in no block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// What it computes.
    pub op: Op,
    /// The type of the result.
    pub ty: Type,
    /// As each [`Op`] describes them.
    pub operands: Operands,
    /// Promises about the operands and the result.
    pub flags: Flags,
    /// Where it came from.
    pub position: Position,
}

const _: () = assert!(size_of::<Instruction>() <= 56);

impl Instruction {
    /// An instruction with no flags and an unknown position.
    #[inline]
    pub fn new(op: Op, ty: Type, operands: &[Value]) -> Self {
        // The common lengths are spelled out, to save a call of `memcpy`.
        let operands = match *operands {
            [x] => Operands::from_buf_and_len([x; 4], 1),
            [x, y] => Operands::from_buf_and_len([x, y, y, y], 2),
            [x, y, z] => Operands::from_buf_and_len([x, y, z, z], 3),
            _ => Operands::from_slice(operands),
        };
        Self { op, ty, operands, flags: Flags::empty(), position: Position::default() }
    }

    /// The operands that make up the address of a load, store or atomic operation; empty for anything else.
    #[inline]
    pub fn address(&self) -> &[Value] {
        let count = match self.op {
            Op::Load(access) | Op::Store(access) => access.surface.address_operands(),
            Op::LoadRows(access) | Op::StoreRows(access) => access.surface.address_operands(),
            Op::Atomic(atomic) => atomic.surface.address_operands(),
            _ => 0,
        };
        &self.operands[self.operands.len() - count..]
    }

    /// Whether it must run even if its result is not used.
    #[inline]
    pub fn has_effects(&self) -> bool {
        self.op.writes_memory() || self.flags.contains(Flags::VOLATILE)
    }
}

bitflags::bitflags! {
    /// LLVM's instruction flags. A broken promise makes the result poison.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        /// `nsw`.
        const NO_SIGNED_WRAP = 1 << 0;
        /// `nuw`.
        const NO_UNSIGNED_WRAP = 1 << 1;
        /// `exact`.
        const EXACT = 1 << 2;
        /// `inbounds`.
        const IN_BOUNDS = 1 << 3;
        /// `volatile`. Unlike the others, it must never be dropped.
        const VOLATILE = 1 << 4;
        /// `nnan`.
        const NO_NANS = 1 << 5;
        /// `ninf`.
        const NO_INFINITIES = 1 << 6;
        /// `nsz`.
        const NO_SIGNED_ZEROS = 1 << 7;
        /// `arcp`.
        const RECIPROCAL = 1 << 8;
        /// `contract`.
        const CONTRACT = 1 << 9;
        /// `afn`.
        const APPROXIMATE = 1 << 10;
        /// `reassoc`.
        const REASSOCIATE = 1 << 11;
        /// `fast`.
        const FAST = 0x7f << 5;
        /// No promise, but a mark: this is a copy that was made to stand next to its use. It is not to be shared with
        /// an equal instruction, nor moved away.
        const REMATERIALIZED = 1 << 12;
        /// A hint that an access to global memory should pass by the first cache.
        const UNCACHED_IN_L1 = 1 << 13;
        /// A hint that its lines should be the first to leave that cache. With the flag above: that a store writes through it.
        const STREAMING_IN_L1 = 1 << 14;
        /// A hint that it should pass by the last cache.
        const UNCACHED_IN_L3 = 1 << 15;
        /// All three hints.
        const CACHING = 0x7 << 13;
    }
}
