//! Messages to the legacy data ports (`dc0`, `dc1` and the constant cache).

use super::{Lengths, Operation};

/// The memory that a legacy message reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Surface {
    /// The surface with this index in the binding table.
    BindingTable(u8),
    /// The work-group's local memory (index 254).
    Local,
    /// No surface (index 255, or 253 if not `coherent`). A 32-bit address counts from the general state's base.
    Stateless {
        /// Whether the access is coherent with the CPU.
        coherent: bool,
    },
}

/// What each lane of a [`Scattered`] message moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScatteredData {
    /// 1, 2 or 4 bytes at any address, in the low part of a dword. A load leaves the rest undefined.
    Bytes(u8),
    /// Adjacent dwords. Without `a64` there is one, and the address counts dwords. An atomic's address counts bytes.
    Dwords(u8),
    /// Adjacent qwords.
    Qwords(u8),
    /// An untyped surface access: those of four adjacent dwords whose bits are set.
    Channels(u8),
}

/// An access with an address for each lane. The payload is the header if any, the addresses, and then the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scattered {
    /// What is done. An atomic has `Dwords(1)` or `Qwords(1)`.
    pub operation: Operation,
    /// The memory.
    pub surface: Surface,
    /// Whether addresses have 64 bits and not 32.
    pub a64: bool,
    /// What each lane moves.
    pub data: ScatteredData,
    /// The lanes that the payload is laid out for: 8 or 16, whatever the execution size.
    pub lanes: u8,
    /// Whether the payload starts with a header register.
    pub header: bool,
}

/// An oword block access. The payload is a header, and then a store's data.
///
/// The header's dword 2 is the address; with `a64`, its qword 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block {
    /// Whether this is a store.
    pub store: bool,
    /// The memory.
    pub surface: Surface,
    /// Whether the address has 64 bits and not 32.
    pub a64: bool,
    /// Whether the address counts owords of 16 bytes. Otherwise it counts bytes, and is a multiple of 4.
    pub address_in_owords: bool,
    /// Whether the load goes through the constant cache.
    pub constant_cache: bool,
    /// 16, 32, 64, 128 or 256.
    pub bytes: u16,
}

/// A scratch block access. The payload is a copy of r0, whose dword 5 locates the scratch space, and a store's data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scratch {
    /// Whether this is a store.
    pub store: bool,
    /// Bytes from the start of the thread's space: a multiple of 32 below 128 KiB.
    pub offset: u32,
    /// 32, 64, 128 or 256.
    pub bytes: u16,
    /// Whether each lane's mask bit covers one dword of every register (or pair, with 16 lanes), and not an oword.
    pub dword_lanes: bool,
}

/// A legacy fence. The payload is one header register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LegacyFence {
    /// Whether it orders local memory and not global.
    pub local: bool,
    /// Whether one register is written when it is done.
    pub commit: bool,
    /// The descriptor's bits 12:8, which name the caches to flush.
    pub flushes: u8,
}

/// A typed surface access of eight lanes. The payload is the header if any, the coordinates, and then the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Typed {
    /// Whether this is a store.
    pub store: bool,
    /// The image's index in the binding table.
    pub surface: u8,
    /// The channels moved, red in bit 0.
    pub channels: u8,
    /// Whether the upper half of a header's lane mask applies, and not the lower.
    pub upper_lanes: bool,
    /// Whether the payload starts with a header register.
    pub header: bool,
    /// The registers sent and returned, which say how many coordinates there are.
    pub lengths: Lengths,
}

impl Typed {
    /// How many coordinates are sent, if the payload has room for the rest. Those left out are 0.
    pub fn coordinates(&self) -> Option<u32> {
        let data = if self.store { self.channels.count_ones() } else { 0 };
        self.lengths.payload().checked_sub(u32::from(self.header) + data)
    }
}

/// A media block access: a rectangle of a 2D image's bytes, with no conversion and whatever the lanes.
///
/// The payload is a header, and then a store's data. The header is a copy of r0 with the rectangle's x in bytes, its y
/// and its [`BlockSize`] in dwords 0 to 2 (IGC, `TranslateSendMedia.cpp`).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MediaBlock {
    /// Whether this is a store.
    pub store: bool,
    /// The image's index in the binding table.
    pub surface: u8,
    /// The registers of the data or of the result.
    pub registers: u8,
}

/// The size of a [`MediaBlock`]'s rectangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockSize {
    /// In bytes.
    pub width: u32,
    /// In rows.
    pub height: u32,
}

impl BlockSize {
    /// The size that a header's dword gives, if the hardware has it (IGC, `MEDIA_LD.md`).
    pub fn from_bits(bits: u32) -> Option<BlockSize> {
        let size = BlockSize { width: (bits & 0xffff) + 1, height: (bits >> 16) + 1 };
        (size.width <= 64 && size.bytes() <= 256).then_some(size)
    }

    /// The header's dword.
    pub fn bits(self) -> u32 {
        (self.height - 1) << 16 | (self.width - 1)
    }

    /// The bytes from one row to the next in the registers.
    pub fn pitch(self) -> u32 {
        self.width.next_power_of_two().max(4)
    }

    /// The bytes that it takes there.
    pub fn bytes(self) -> u32 {
        self.pitch() * self.height
    }
}
