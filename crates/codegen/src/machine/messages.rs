//! Accesses to memory and images, and the messages that make them on each target.

use xebec_ir::ImageBlock;
use xebec_isa::message::{self, AddressSize, Cache, DataSize, Lsc, Operation, Scattered, ScatteredData, Surface};
use xebec_isa::{Descriptor, Message, Target};

use super::Lanes;

/// The memory that a message reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// Global memory, by the halves of a 64-bit address, or by qwords and a scalar to add to them.
    Flat,
    /// A buffer, by its index in the binding table.
    Binding(u8),
    Local,
    /// The thread's part of the driver's buffer, by two terms of a 64-bit address's low half, and its high half. That
    /// is the same throughout a function.
    Private,
    Scratch,
}

impl Space {
    /// The memory in which payloads are.
    pub const GENERAL_STATE: Self = Self::Binding(255);

    /// How many sources make up the address of an access by the active lanes.
    pub fn address_parts(self) -> usize {
        match self {
            Self::Flat => 2,
            Self::Private => 3,
            Self::Binding(_) | Self::Local | Self::Scratch => 1,
        }
    }
}

/// A load, store or atomic.
///
/// For active lanes, the results are `count` varyings and the sources are the [address](Space::address_parts) and then the
/// data. Results and data must each be in adjacent registers. For one lane, each of the three is a uniform,
/// except that the rows of a matrix are adjacent varyings, whose dwords `count` counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub operation: Operation,
    pub space: Space,
    pub size: DataSize,
    pub count: u8,
    pub volatile: bool,
    /// The policies that the source asks for.
    pub cache: Option<Cache>,
    /// Whether the address is a multiple of four, as a block access needs.
    pub aligned: bool,
}

impl Access {
    /// The dword of a0 that locates the thread's scratch space.
    pub const SCRATCH_DESCRIPTOR: u8 = 2;

    /// An access to dwords of scratch memory.
    pub const fn scratch(operation: Operation, count: u8) -> Self {
        Self {
            operation,
            space: Space::Scratch,
            size: DataSize::D32,
            count,
            volatile: false,
            cache: None,
            aligned: true,
        }
    }

    /// Whether it is a 64-bit atomic. Its data and its result are pairs of halves, which may be anywhere.
    pub fn is_wide(self) -> bool {
        self.size == DataSize::D64
    }

    /// The most lanes of one of its messages. The data port's atomics take only eight 64-bit addresses.
    pub fn max_lanes(self, target: &Target) -> u8 {
        let is_atomic = matches!(self.operation, Operation::Atomic { .. });
        if !target.has_lsc && is_atomic && self.space.address_parts() > 1 { 8 } else { target.message_lanes }
    }

    /// Bytes from one element to the next in the uniform that one lane loads or stores.
    pub fn uniform_pitch(target: &Target) -> u8 {
        if target.has_lsc { 4 } else { target.register_bytes as u8 }
    }

    /// The message for `count` of the lanes.
    pub fn message(self, lanes: Lanes, count: u8, target: &Target) -> Message {
        if target.has_lsc { self.through_cache(lanes, target) } else { self.through_data_port(count) }
    }

    /// Scratch memory has no surface there: IGC too adds its start to each address.
    fn through_data_port(self, count: u8) -> Message {
        let surface = match self.space {
            Space::Flat | Space::Private | Space::Scratch => Surface::Stateless { coherent: true },
            Space::Binding(index) => Surface::BindingTable(index),
            Space::Local => Surface::Local,
        };
        let data = match (self.operation, self.size) {
            (_, DataSize::D64) => ScatteredData::Qwords(1),
            (Operation::Atomic { .. }, _) => ScatteredData::Dwords(1),
            (_, DataSize::D32) if self.aligned || self.count > 1 => ScatteredData::Channels((1 << self.count) - 1),
            (_, size) => ScatteredData::Bytes(size.memory_bytes() as u8),
        };
        let (operation, a64) = (self.operation, self.space.address_parts() > 1);
        Message::Scattered(Scattered { operation, surface, a64, data, lanes: count.max(8), header: false })
    }

    fn through_cache(self, lanes: Lanes, target: &Target) -> Message {
        let space = match self.space {
            Space::Flat | Space::Private => message::Space::Flat,
            Space::Binding(index) => message::Space::BindingTable(index),
            Space::Local => message::Space::Local,
            Space::Scratch => message::Space::SurfaceState(Descriptor::Address(Self::SCRATCH_DESCRIPTOR)),
        };
        let cache = match self.operation {
            _ if self.space == Space::Local => Cache::Default,
            _ if let Some(asked) = self.cache => asked,
            _ if space == message::Space::Flat && !target.names_cache_policies => Cache::Default,
            Operation::Load => Cache::CachedCached,
            Operation::Store => Cache::WriteBack,
            Operation::Atomic { .. } => Cache::Default,
        };
        let is_block = lanes == Lanes::One && self.size == DataSize::D32 && self.aligned;
        let shape = if is_block { message::Shape::Transposed(self.count) } else { message::Shape::Vector(self.count) };
        let address_size = if space == message::Space::Flat { AddressSize::A64 } else { AddressSize::A32 };
        Message::Lsc(Lsc { operation: self.operation, space, address_size, data_size: self.size, shape, cache })
    }
}

/// What an access to an image does. The results of a read are the first channels, in adjacent registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageMessage {
    /// The sources are the level of detail, and then the coordinates in adjacent registers.
    Sample { sampler: u8 },
    /// The sources are the coordinates; those after the first are in adjacent registers.
    Load { is_written: bool },
    /// The sources are the coordinates and four channels. Only the first must be a varying.
    Store,
    /// The sources are x and y, which are read in the first lane. The results hold each lane's elements.
    LoadBlock(ImageBlock),
    /// The sources are the same, and then the registers that hold the elements. A predicate guards only the messages.
    StoreBlock(ImageBlock),
}
