//! Messages to the load/store cache (`ugm` and `slm`).
//!
//! The descriptors are those of IGA's `MessageDecoderLSC.cpp`.

use super::{Atomic, Lengths, Message, Operation, UnknownMessage, field};
use crate::coded::coded;
use crate::{Descriptor, Send, SharedFunction, Target};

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
    pub unit: SharedFunction,
    /// Who must see them.
    pub scope: FenceScope,
    /// What happens to the caches.
    pub flush: Flush,
}

const LOAD: u32 = 0;
const STORE: u32 = 4;
/// Added to `LOAD` or `STORE` when the shape is a channel mask.
const CHANNELS: u32 = 2;
const FENCE: u32 = 0x1f;
/// The element counts, by code.
const COUNTS: [u8; 8] = [1, 2, 3, 4, 8, 16, 32, 64];

pub(super) fn decode(send: &Send, descriptor: u32, lengths: Lengths) -> Result<Option<Message>, UnknownMessage> {
    if field(descriptor, 5, 0) == FENCE {
        let parts = FenceScope::from_code(field(descriptor, 11, 9)).zip(Flush::from_code(field(descriptor, 14, 12)));
        return Ok(parts.map(|(scope, flush)| Message::Fence(Fence { unit: send.function, scope, flush })));
    }
    let space = match (send.function, field(descriptor, 30, 29), send.extended) {
        (SharedFunction::SharedLocal, 0, _) => Space::Local,
        (SharedFunction::UntypedGlobal, 0, _) => Space::Flat,
        (SharedFunction::UntypedGlobal, 1, extended) => Space::BindlessSurfaceState(extended),
        (SharedFunction::UntypedGlobal, 2, extended) => Space::SurfaceState(extended),
        (SharedFunction::UntypedGlobal, _, Descriptor::Immediate(bits)) => Space::BindingTable((bits >> 24) as u8),
        (SharedFunction::UntypedGlobal, _, Descriptor::Address(_)) => return Err(UnknownMessage::InRegister),
        _ => return Ok(None),
    };
    Ok(Lsc::decode(space, descriptor, lengths).map(Message::Lsc))
}

impl Lsc {
    fn decode(space: Space, descriptor: u32, lengths: Lengths) -> Option<Lsc> {
        let code = field(descriptor, 5, 0);
        let count = COUNTS[field(descriptor, 14, 12) as usize];
        let shape = match field(descriptor, 15, 15) {
            _ if code & !STORE == CHANNELS => Shape::Channels(field(descriptor, 15, 12) as u8),
            0 => Shape::Vector(count),
            _ => Shape::Transposed(count),
        };
        let operation = match code & !CHANNELS {
            LOAD => Operation::Load,
            STORE => Operation::Store,
            _ => Operation::Atomic { operation: Atomic::from_code(code)?, returns: lengths.result != 0 },
        };
        Some(Lsc {
            operation,
            space,
            address_size: AddressSize::from_code(field(descriptor, 8, 7))?,
            data_size: DataSize::from_code(field(descriptor, 11, 9))?,
            shape,
            cache: Cache::from_code(field(descriptor, 19, 17))?,
        })
    }

    pub(super) fn descriptor(&self) -> Option<(SharedFunction, u32)> {
        let count_code = |count| COUNTS.iter().position(|&known| known == count).map(|code| code as u32);
        let (shape, form) = match self.shape {
            Shape::Vector(count) => (count_code(count)?, 0),
            Shape::Transposed(count) => (count_code(count)? | 8, 0),
            Shape::Channels(mask) => ((mask < 16).then_some(mask)?.into(), CHANNELS),
        };
        let operation = match self.operation {
            Operation::Load => LOAD + form,
            Operation::Store => STORE + form,
            Operation::Atomic { operation, .. } => (form == 0).then_some(operation.code())?,
        };
        let (function, space) = match self.space {
            Space::Local => (SharedFunction::SharedLocal, 0),
            Space::Flat => (SharedFunction::UntypedGlobal, 0),
            Space::BindlessSurfaceState(_) => (SharedFunction::UntypedGlobal, 1),
            Space::SurfaceState(_) => (SharedFunction::UntypedGlobal, 2),
            Space::BindingTable(_) => (SharedFunction::UntypedGlobal, 3),
        };
        let sizes = self.address_size.code() << 7 | self.data_size.code() << 9;
        Some((function, operation | sizes | shape << 12 | self.cache.code() << 17 | space << 29))
    }

    pub(super) fn extended(&self) -> Descriptor {
        match self.space {
            Space::Flat | Space::Local => Descriptor::Immediate(0),
            Space::BindingTable(index) => Descriptor::Immediate(u32::from(index) << 24),
            Space::SurfaceState(extended) | Space::BindlessSurfaceState(extended) => extended,
        }
    }

    pub(super) fn lengths(&self, lanes: u8, target: &Target) -> Lengths {
        // The narrowest layout is that of half the widest message, however few lanes run.
        let lanes = u32::from(lanes.max(target.message_lanes / 2));
        let (count, bytes) = (self.shape.count(), self.data_size.register_bytes());
        match self.shape {
            Shape::Transposed(_) => self.operation.lengths(1, target.registers_for(count * bytes)),
            Shape::Vector(_) | Shape::Channels(_) => {
                let address = target.registers_for(lanes * self.address_size.bytes());
                self.operation.lengths(address, count * target.registers_for(lanes * bytes))
            }
        }
    }
}

impl Fence {
    pub(super) fn descriptor(&self) -> u32 {
        FENCE | AddressSize::A32.code() << 7 | self.scope.code() << 9 | self.flush.code() << 12
    }
}
