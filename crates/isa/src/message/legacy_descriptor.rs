//! The descriptors of the legacy data ports (IGA's `MessageDecoderHDC.cpp`; Mesa's `brw_eu.h`).
//!
//! Bits 18:14 hold the message type, 13:8 its controls, and 7:0 the surface.

use super::{
    Atomic, Block, HEADER, LegacyFence, Lengths, MediaBlock, Message, Operation, Scattered, ScatteredData, Scratch,
    Surface, Typed, field,
};
use crate::SharedFunction::{self, ConstantCache, DataCache0, DataCache1};
use crate::Target;

// Message types of `dc0` and the constant cache. A store's type is the load's plus `STORE`.
const OWORD_BLOCK: u32 = 0x00;
const BYTE_ADDRESSED_BLOCK: u32 = 0x01;
const DWORD_SCATTERED: u32 = 0x03;
const BYTE_SCATTERED: u32 = 0x04;
const FENCE: u32 = 0x07;
const STORE: u32 = 0x08;
const SCRATCH: u32 = 0x10;

// Message types of `dc1`. The first three have a store at `STORE` more.
const UNTYPED: u32 = 0x01;
const TYPED: u32 = 0x05;
const A64_UNTYPED: u32 = 0x11;
const INTEGER_ATOMIC: u32 = 0x02;
const MEDIA_BLOCK_LOAD: u32 = 0x04;
const MEDIA_BLOCK_STORE: u32 = 0x0a;
const A64_GATHER: u32 = 0x10;
const A64_INTEGER_ATOMIC: u32 = 0x12;
const A64_BLOCK_LOAD: u32 = 0x14;
const A64_BLOCK_STORE: u32 = 0x15;
const A64_SCATTER: u32 = 0x1a;
const FLOAT_ATOMIC: u32 = 0x1b;
const A64_FLOAT_ATOMIC: u32 = 0x1d;

const INTEGER_ATOMICS: [(u32, Atomic); 13] = [
    (1, Atomic::And),
    (2, Atomic::Or),
    (3, Atomic::Xor),
    (4, Atomic::Exchange),
    (5, Atomic::Increment),
    (6, Atomic::Decrement),
    (7, Atomic::Add),
    (8, Atomic::Subtract),
    (10, Atomic::SignedMax),
    (11, Atomic::SignedMin),
    (12, Atomic::UnsignedMax),
    (13, Atomic::UnsignedMin),
    (14, Atomic::CompareExchange),
];
const FLOAT_ATOMICS: [(u32, Atomic); 5] = [
    (1, Atomic::FloatMax),
    (2, Atomic::FloatMin),
    (3, Atomic::FloatCompareExchange),
    (4, Atomic::FloatAdd),
    (5, Atomic::FloatSubtract),
];
/// A block's bytes, by code. Code 1, the upper half of a register, is not supported.
const BLOCK_SIZES: [(u32, u16); 5] = [(0, 16), (2, 32), (3, 64), (4, 128), (5, 256)];

fn meaning<T: Copy>(table: &[(u32, T)], code: u32) -> Option<T> {
    table.iter().find(|entry| entry.0 == code).map(|entry| entry.1)
}

fn code<T: PartialEq>(table: &[(u32, T)], meaning: T) -> Option<u32> {
    table.iter().find(|entry| entry.1 == meaning).map(|entry| entry.0)
}

/// The logarithm of a power of two that is at most `max`.
fn logarithm(count: u32, max: u32) -> Option<u32> {
    (count.is_power_of_two() && count <= max).then(|| count.ilog2())
}

impl Surface {
    fn from_index(index: u8) -> Surface {
        match index {
            253 | 255 => Surface::Stateless { coherent: index == 255 },
            254 => Surface::Local,
            _ => Surface::BindingTable(index),
        }
    }

    fn index(self) -> u32 {
        match self {
            Surface::BindingTable(index) => index.into(),
            Surface::Stateless { coherent: false } => 253,
            Surface::Local => 254,
            Surface::Stateless { coherent: true } => 255,
        }
    }
}

pub(super) fn decode(function: SharedFunction, descriptor: u32, lengths: Lengths) -> Option<Message> {
    let bits = |high, low| field(descriptor, high, low);
    let (kind, header) = (bits(18, 14), descriptor & HEADER != 0);
    let (surface, store) = (Surface::from_index(descriptor as u8), kind & STORE != 0);
    let scattered = |operation, a64, data, wide: bool| {
        let lanes = if wide { 16 } else { 8 };
        Some(Message::Scattered(Scattered { operation, surface, a64, data, lanes, header }))
    };
    let block = |store, a64, address_in_owords| {
        let (bytes, constant_cache) = (meaning(&BLOCK_SIZES, bits(10, 8))?, function == ConstantCache);
        Some(Message::Block(Block { store, surface, a64, address_in_owords, constant_cache, bytes }))
    };
    let atomic = |table: &[(u32, Atomic)]| {
        Some(Operation::Atomic { operation: meaning(table, bits(11, 8))?, returns: bits(13, 13) != 0 })
    };
    let (transfer, channels, count) = (Operation::transfer(store), !bits(11, 8) as u8 & 0xf, 1 << bits(11, 10));
    let dword = ScatteredData::Dwords(1);
    match (function, kind, kind & !STORE) {
        (DataCache0, SCRATCH.., _) => Some(Message::Scratch(Scratch {
            store: bits(17, 17) != 0,
            offset: bits(11, 0) * 32,
            bytes: 32 << bits(13, 12),
            dword_lanes: bits(16, 16) != 0,
        })),
        (DataCache0, FENCE, _) => {
            let (local, commit) = (surface == Surface::Local, bits(13, 13) != 0);
            Some(Message::LegacyFence(LegacyFence { local, commit, flushes: bits(12, 8) as u8 }))
        }
        (DataCache0, _, OWORD_BLOCK) | (ConstantCache, OWORD_BLOCK, _) => block(store, false, true),
        // Bit 13 makes the size count registers and not owords.
        (DataCache0, _, BYTE_ADDRESSED_BLOCK) | (ConstantCache, BYTE_ADDRESSED_BLOCK, _) if bits(13, 13) == 0 => {
            block(store, false, false)
        }
        (DataCache0, _, DWORD_SCATTERED) if count == 1 => scattered(transfer, false, dword, bits(8, 8) != 0),
        (DataCache0, _, BYTE_SCATTERED) if count < 8 => {
            scattered(transfer, false, ScatteredData::Bytes(count), bits(8, 8) != 0)
        }
        (DataCache1, _, UNTYPED | A64_UNTYPED) if matches!(bits(13, 12), 1 | 2) => {
            scattered(transfer, kind >= A64_UNTYPED, ScatteredData::Channels(channels), bits(13, 12) == 1)
        }
        (DataCache1, _, TYPED) if matches!(bits(13, 12), 1 | 2) => {
            let (surface, upper_lanes) = (descriptor as u8, bits(13, 12) == 2);
            Some(Message::Typed(Typed { store, surface, channels, upper_lanes, header, lengths }))
        }
        // The controls would choose one field of an interlaced image.
        (DataCache1, MEDIA_BLOCK_LOAD | MEDIA_BLOCK_STORE, _) if header && bits(13, 8) == 0 => {
            let registers = if store { lengths.payload().checked_sub(1)? as u8 } else { lengths.result };
            Some(Message::MediaBlock(MediaBlock { store, surface: descriptor as u8, registers }))
        }
        (DataCache1, A64_GATHER | A64_SCATTER, _) => {
            let data = match bits(9, 8) {
                0 if count < 8 => ScatteredData::Bytes(count),
                1 => ScatteredData::Dwords(count),
                2 => ScatteredData::Qwords(count),
                _ => return None,
            };
            scattered(transfer, true, data, bits(12, 12) != 0)
        }
        (DataCache1, A64_BLOCK_LOAD | A64_BLOCK_STORE, _) if bits(12, 11) < 2 => {
            block(kind == A64_BLOCK_STORE, true, false)
        }
        (DataCache1, INTEGER_ATOMIC, _) => scattered(atomic(&INTEGER_ATOMICS)?, false, dword, bits(12, 12) == 0),
        (DataCache1, FLOAT_ATOMIC, _) => scattered(atomic(&FLOAT_ATOMICS)?, false, dword, bits(12, 12) == 0),
        (DataCache1, A64_INTEGER_ATOMIC, _) => {
            let data = if bits(12, 12) == 0 { dword } else { ScatteredData::Qwords(1) };
            scattered(atomic(&INTEGER_ATOMICS)?, true, data, false)
        }
        (DataCache1, A64_FLOAT_ATOMIC, _) if bits(12, 12) == 0 => {
            scattered(atomic(&FLOAT_ATOMICS)?, true, dword, false)
        }
        _ => None,
    }
}

fn assemble(kind: u32, controls: u32, surface: u32, header: bool) -> u32 {
    u32::from(header) * HEADER + (kind << 14 | controls << 8 | surface)
}

/// The hardware's mask has a bit set for each channel that is left out.
fn channel_mask(channels: u8) -> Option<u32> {
    (1..16).contains(&channels).then_some(u32::from(!channels & 0xf))
}

impl Scattered {
    pub(super) fn descriptor(&self) -> Option<(SharedFunction, u32)> {
        use ScatteredData::*;
        let wide = u32::from(matches!(self.lanes, 8 | 16).then_some(self.lanes == 16)?);
        let store = if self.operation == Operation::Store { STORE } else { 0 };
        let a64_kind = if store == 0 { A64_GATHER } else { A64_SCATTER };
        let (function, kind, controls) = match (self.operation, self.a64, self.data) {
            (Operation::Atomic { operation, returns }, a64, data) => {
                let integer = code(&INTEGER_ATOMICS, operation);
                let (kind, bit_12) = match (a64, integer.is_some(), data, wide) {
                    (false, true, Dwords(1), _) => (INTEGER_ATOMIC, 1 - wide),
                    (false, false, Dwords(1), _) => (FLOAT_ATOMIC, 1 - wide),
                    (true, true, Dwords(1), 0) => (A64_INTEGER_ATOMIC, 0),
                    (true, true, Qwords(1), 0) => (A64_INTEGER_ATOMIC, 1),
                    (true, false, Dwords(1), 0) => (A64_FLOAT_ATOMIC, 0),
                    _ => return None,
                };
                let operation = integer.or(code(&FLOAT_ATOMICS, operation))?;
                (DataCache1, kind, u32::from(returns) << 5 | bit_12 << 4 | operation)
            }
            (_, a64, Channels(channels)) => {
                (DataCache1, store + if a64 { A64_UNTYPED } else { UNTYPED }, (2 - wide) << 4 | channel_mask(channels)?)
            }
            (_, false, Bytes(count)) => (DataCache0, BYTE_SCATTERED + store, logarithm(count.into(), 4)? << 2 | wide),
            (_, false, Dwords(1)) => (DataCache0, DWORD_SCATTERED + store, 2 | wide),
            (_, false, _) => return None,
            (_, true, Bytes(count)) => (DataCache1, a64_kind, wide << 4 | logarithm(count.into(), 4)? << 2),
            (_, true, Dwords(count)) => (DataCache1, a64_kind, wide << 4 | logarithm(count.into(), 8)? << 2 | 1),
            (_, true, Qwords(count)) => (DataCache1, a64_kind, wide << 4 | logarithm(count.into(), 8)? << 2 | 2),
        };
        Some((function, assemble(kind, controls, self.surface.index(), self.header)))
    }

    pub(super) fn lengths(&self, target: &Target) -> Lengths {
        let per_lane = |bytes: u32| target.registers_for(bytes * u32::from(target.legacy_lanes(self.lanes)));
        let value = match self.data {
            ScatteredData::Bytes(_) => per_lane(4),
            ScatteredData::Dwords(count) => u32::from(count) * per_lane(4),
            ScatteredData::Qwords(count) => u32::from(count) * per_lane(8),
            ScatteredData::Channels(mask) => mask.count_ones() * per_lane(4),
        };
        self.operation.lengths(u32::from(self.header) + per_lane(if self.a64 { 8 } else { 4 }), value)
    }
}

impl Block {
    pub(super) fn descriptor(&self) -> Option<(SharedFunction, u32)> {
        let size = code(&BLOCK_SIZES, self.bytes)?;
        let kind = if self.address_in_owords { OWORD_BLOCK } else { BYTE_ADDRESSED_BLOCK };
        let (function, kind, controls) = match (self.a64, self.constant_cache, self.store) {
            (true, false, _) if self.address_in_owords => return None,
            // A load may be aligned to only a dword.
            (true, false, false) => (DataCache1, A64_BLOCK_LOAD, 1 << 3 | size),
            (true, false, true) => (DataCache1, A64_BLOCK_STORE, size),
            (false, false, store) => (DataCache0, kind + u32::from(store) * STORE, size),
            (false, true, false) => (ConstantCache, kind, size),
            (_, true, _) => return None,
        };
        Some((function, assemble(kind, controls, self.surface.index(), true)))
    }
}

impl Scratch {
    pub(super) fn descriptor(&self) -> Option<u32> {
        let size = logarithm(self.bytes.into(), 256)?.checked_sub(5)?;
        let kind = SCRATCH | u32::from(self.store) << 3 | u32::from(self.dword_lanes) << 2;
        (self.offset.is_multiple_of(32) && self.offset < 32 << 12)
            .then(|| assemble(kind, size << 4, self.offset / 32, true))
    }
}

impl LegacyFence {
    pub(super) fn descriptor(&self) -> Option<u32> {
        let surface = if self.local { Surface::Local.index() } else { 0 };
        (self.flushes < 32)
            .then(|| assemble(FENCE, u32::from(self.commit) << 5 | u32::from(self.flushes), surface, true))
    }
}

impl Typed {
    pub(super) fn descriptor(&self) -> Option<u32> {
        let controls = (1 + u32::from(self.upper_lanes)) << 4 | channel_mask(self.channels)?;
        Some(assemble(TYPED + u32::from(self.store) * STORE, controls, self.surface.into(), self.header))
    }
}

impl MediaBlock {
    pub(super) fn descriptor(&self) -> u32 {
        assemble(if self.store { MEDIA_BLOCK_STORE } else { MEDIA_BLOCK_LOAD }, 0, self.surface.into(), true)
    }
}
