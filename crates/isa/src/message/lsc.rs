//! Messages to the load/store cache (`ugm` and `slm`).

use super::Operation;
use crate::Descriptor;
use crate::coded::coded;

/// The memory that an address points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// Global memory, by virtual address.
    Flat,
    /// The work-group's local memory.
    Local,
    /// The surface with this index in the binding table.
    BindingTable(u8),
    /// The surface whose state is at the offset in this extended descriptor. Scratch space is reached so.
    SurfaceState(Descriptor),
    /// The same, in the bindless heap.
    BindlessSurfaceState(Descriptor),
}

coded! {
    /// The size of an address in the payload.
    AddressSize {
        A16 = 1, "a16";
        A32 = 2, "a32";
        A64 = 3, "a64";
    }
}

impl AddressSize {
    /// Bytes of one address.
    pub const fn bytes(self) -> u32 {
        1 << self.code()
    }
}

coded! {
    /// The size of an element in memory and in the registers.
    DataSize {
        D8 = 0, "d8";
        D16 = 1, "d16";
        D32 = 2, "d32";
        D64 = 3, "d64";
        /// A byte in memory, zero-extended to a dword.
        D8U32 = 4, "d8u32";
        /// A word in memory, zero-extended to a dword.
        D16U32 = 5, "d16u32";
    }
}

impl DataSize {
    /// Bytes of one element in memory.
    pub const fn memory_bytes(self) -> u32 {
        1 << (self.code() & 3)
    }

    /// Bytes of one element in the registers.
    pub const fn register_bytes(self) -> u32 {
        if self.code() < 4 { self.memory_bytes() } else { 4 }
    }
}

/// The elements at each address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// Each lane has this many adjacent elements: 1, 2, 3, 4 or 8.
    Vector(u8),
    /// Each lane has those of four adjacent elements whose bits are set. The registers hold only those.
    Channels(u8),
    /// One address has this many elements, which are adjacent in the registers too: 1, 2, 3, 4, 8, 16, 32 or 64.
    Transposed(u8),
}

impl Shape {
    /// Elements at each address.
    pub const fn count(self) -> u32 {
        match self {
            Shape::Vector(count) | Shape::Transposed(count) => count as u32,
            Shape::Channels(mask) => mask.count_ones(),
        }
    }
}

coded! {
    /// The policies of the L1 and L3 caches. "Cached" in L3 is write-back for a store.
    Cache {
        /// The surface's or the driver's setting.
        Default = 0, "df.df";
        UncachedUncached = 1, "uc.uc";
        UncachedCached = 2, "uc.ca";
        /// A store writes through L1.
        CachedUncached = 3, "ca.uc";
        /// A store writes through L1.
        CachedCached = 4, "ca.ca";
        StreamingUncached = 5, "st.uc";
        StreamingCached = 6, "st.ca";
        /// A store writes back from both; a load invalidates L1 after reading.
        WriteBack = 7, "wb.wb";
    }
}

/// A load, store or atomic. The first source holds the addresses, and the second the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lsc {
    /// What is done.
    pub operation: Operation,
    /// The memory.
    pub space: Space,
    /// The size of each address.
    pub address_size: AddressSize,
    /// The size of each element.
    pub data_size: DataSize,
    /// The elements at each address.
    pub shape: Shape,
    /// The cache policies.
    pub cache: Cache,
}

coded! {
    /// Who must see the accesses that a fence orders.
    FenceScope {
        Group = 0, "group";
        Local = 1, "local";
        Tile = 2, "tile";
        Gpu = 3, "gpu";
        AllGpus = 4, "gpus";
        SystemRelease = 5, "sysrel";
        SystemAcquire = 6, "sysacq";
    }
}

coded! {
    /// What a fence does to the caches.
    Flush {
        None = 0, "none";
        Evict = 1, "evict";
        Invalidate = 2, "invalidate";
        Discard = 3, "discard";
        Clean = 4, "clean";
        L3 = 5, "flushl3";
        /// Flushes nothing, and unlike `None` never has the scope narrowed.
        NoneInScope = 6, "type6";
    }
}

/// A fence. It sends one register, whose contents do not matter, and writes one when it is done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fence {
    /// The unit whose accesses are ordered: `ugm`, `slm` or `tgm`.
    pub unit: crate::SharedFunction,
    /// Who must see them.
    pub scope: FenceScope,
    /// What happens to the caches.
    pub flush: Flush,
}
