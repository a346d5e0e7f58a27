//! What a load, store or atomic of either message family moves, and where it finds its addresses and data.

use xebec_isa::message::{self, AddressSize, Block, Lsc, Operation, Scattered, ScatteredData, Scratch, Shape, Surface};
use xebec_isa::{Descriptor, Instruction};

use super::Space;
use crate::fault::{Executed, FaultKind, trap};
use crate::registers::Layout;

/// A memory message of either family. Offsets count from the start of its payload or result.
pub(crate) struct Access {
    pub operation: Operation,
    pub space: Space,
    pub(super) addressing: Addressing,
    /// What every address must be a multiple of.
    pub(super) alignment: u64,
    /// Where a store's data or an atomic's operands are.
    pub(super) data: usize,
    /// Bytes of an element in memory, and in the registers.
    pub(super) memory_bytes: usize,
    pub(super) register_bytes: usize,
    pub(super) arrangement: Arrangement,
    /// Where the message shows which scratch space it means.
    pub(super) scratch_key: Option<ScratchKey>,
}

#[derive(Clone, Copy)]
pub(super) enum Addressing {
    /// An address of `bytes` bytes for each lane from `offset` on, counting units of `scale` bytes.
    Payload {
        offset: usize,
        bytes: usize,
        scale: u64,
    },
    Fixed(u64),
}

#[derive(Clone, Copy)]
pub(super) enum Arrangement {
    /// Each lane has those of its adjacent elements whose bits are set. In the registers one element of all `lanes`
    /// lanes comes first, and the next is `pitch` bytes on.
    PerLane { elements: u32, lanes: usize, pitch: usize },
    /// Adjacent bytes from one address, if the first lane is on or the message is `unmasked`.
    Block { bytes: usize, unmasked: bool },
    /// Adjacent dwords, each under the mask bit of one of `lanes` lanes in turn.
    MaskedBlock { bytes: usize, lanes: usize },
}

#[derive(Clone, Copy)]
pub(super) enum ScratchKey {
    /// Dword 5 of the header.
    Header,
    /// This dword of a0, which must hold r0.5's bits 31:10 shifted right by 4.
    Address(u8),
}

impl Access {
    fn new(
        operation: Operation,
        space: Space,
        addressing: Addressing,
        data: usize,
        arrangement: Arrangement,
    ) -> Access {
        let (alignment, memory_bytes, register_bytes) = (4, 4, 4);
        Access {
            operation,
            space,
            addressing,
            alignment,
            data,
            memory_bytes,
            register_bytes,
            arrangement,
            scratch_key: None,
        }
    }

    /// The bytes that the access spans from each of its addresses.
    #[inline(always)]
    pub(super) fn extent(&self) -> usize {
        match self.arrangement {
            Arrangement::PerLane { elements, .. } => (32 - elements.leading_zeros()) as usize * self.memory_bytes,
            Arrangement::Block { bytes, .. } | Arrangement::MaskedBlock { bytes, .. } => bytes,
        }
    }

    /// The lanes whose addresses are used.
    pub(super) fn addressing_lanes(&self, enabled: u32) -> u32 {
        if matches!(self.arrangement, Arrangement::PerLane { .. }) { enabled } else { 1 }
    }

    pub(super) fn from_lsc(layout: &Layout, instruction: &Instruction, lsc: &Lsc, data: usize) -> Executed<Access> {
        let (space, scratch_key) = match lsc.space {
            message::Space::Flat if lsc.address_size == AddressSize::A64 => (Space::Flat, None),
            message::Space::Flat | message::Space::BindingTable(255) => (Space::Payload, None),
            message::Space::Local => (Space::Local, None),
            message::Space::BindingTable(index) => (Space::Binding(index), None),
            message::Space::SurfaceState(Descriptor::Address(dword)) => {
                (Space::Scratch, Some(ScratchKey::Address(dword % 8)))
            }
            _ => return trap(FaultKind::Unsupported, "bindless surfaces"),
        };
        let (memory_bytes, register_bytes) =
            (lsc.data_size.memory_bytes() as usize, lsc.data_size.register_bytes() as usize);
        let lanes = usize::from(instruction.lanes);
        let pitch = (lanes.max(layout.register_bytes / 4) * register_bytes).next_multiple_of(layout.register_bytes);
        let arrangement = match lsc.shape {
            Shape::Transposed(count) => {
                Arrangement::Block { bytes: usize::from(count) * memory_bytes, unmasked: false }
            }
            Shape::Vector(count) => Arrangement::PerLane { elements: low_bits(count), lanes, pitch },
            Shape::Channels(mask) => Arrangement::PerLane { elements: mask.into(), lanes, pitch },
        };
        // Only a plain load or store of one element, up to a dword, may be at any address
        // (Mesa, `get_mem_access_size_align`).
        let plain = lsc.shape == Shape::Vector(1) && !matches!(lsc.operation, Operation::Atomic { .. });
        let alignment = if plain && memory_bytes <= 4 { 1 } else { memory_bytes as u64 };
        let addressing = Addressing::Payload { offset: 0, bytes: lsc.address_size.bytes() as usize, scale: 1 };
        let access = Access::new(lsc.operation, space, addressing, data, arrangement);
        Access { alignment, memory_bytes, register_bytes, scratch_key, ..access }.checked()
    }

    pub(super) fn from_scattered(
        layout: &Layout,
        instruction: &Instruction,
        scattered: &Scattered,
    ) -> Executed<Access> {
        let Scattered { operation, surface, a64, data, lanes, header } = *scattered;
        let (lanes, address_bytes) = (usize::from(layout.target.legacy_lanes(lanes)), if a64 { 8 } else { 4 });
        if usize::from(instruction.lanes) > lanes {
            return trap(FaultKind::InvalidInstruction, "the execution size is wider than the message");
        }
        let (memory_bytes, elements) = match data {
            ScatteredData::Bytes(bytes) => (usize::from(bytes), 1),
            ScatteredData::Dwords(count) => (4, low_bits(count)),
            ScatteredData::Qwords(count) => (8, low_bits(count)),
            ScatteredData::Channels(mask) => (4, mask.into()),
        };
        let counts_dwords =
            !a64 && matches!(data, ScatteredData::Dwords(_)) && !matches!(operation, Operation::Atomic { .. });
        let padded = |bytes: usize| (lanes * bytes).next_multiple_of(layout.register_bytes);
        let offset = usize::from(header) * layout.register_bytes;
        let addressing = Addressing::Payload { offset, bytes: address_bytes, scale: if counts_dwords { 4 } else { 1 } };
        let register_bytes = memory_bytes.max(4);
        let arrangement =
            Arrangement::PerLane { elements, lanes: instruction.lanes.into(), pitch: padded(register_bytes) };
        let alignment = if matches!(data, ScatteredData::Bytes(_)) { 1 } else { memory_bytes as u64 };
        let access = Access::new(
            operation,
            space_of(layout, surface, a64),
            addressing,
            offset + padded(address_bytes),
            arrangement,
        );
        Access { alignment, memory_bytes, register_bytes, ..access }.checked()
    }

    pub(super) fn from_block(layout: &Layout, block: &Block) -> Access {
        let (offset, bytes) = if block.a64 { (0, 8) } else { (8, 4) };
        let addressing = Addressing::Payload { offset, bytes, scale: if block.address_in_owords { 16 } else { 1 } };
        let arrangement = Arrangement::Block { bytes: block.bytes.into(), unmasked: true };
        let (operation, space) = (Operation::transfer(block.store), space_of(layout, block.surface, block.a64));
        let alignment = if block.store { 16 } else { 4 };
        let access =
            Access { alignment, ..Access::new(operation, space, addressing, layout.register_bytes, arrangement) };
        // The header's copy of r0.5 is added to a stateless address. IGC's stack calls rely on that.
        match space {
            Space::ScratchHeap => Access { space: Space::Scratch, scratch_key: Some(ScratchKey::Header), ..access },
            _ => access,
        }
    }

    pub(super) fn from_scratch(layout: &Layout, instruction: &Instruction, scratch: &Scratch) -> Executed<Access> {
        let (bytes, lanes) = (usize::from(scratch.bytes), usize::from(instruction.lanes));
        let arrangement = match (lanes, scratch.dword_lanes) {
            (8 | 16, _) if instruction.no_mask && instruction.predicate.is_none() => {
                Arrangement::Block { bytes, unmasked: true }
            }
            _ if !scratch.store && !instruction.no_mask => {
                return trap(FaultKind::Unsupported, "a read of a scratch block under the mask, which it may not heed");
            }
            (8 | 16, true) => Arrangement::MaskedBlock { bytes, lanes },
            (8 | 16, false) if instruction.no_mask => Arrangement::Block { bytes, unmasked: false },
            _ => {
                return trap(
                    FaultKind::Unsupported,
                    "a scratch block message without a dword for each of 8 or 16 lanes",
                );
            }
        };
        let addressing = Addressing::Fixed(scratch.offset.into());
        let access = Access::new(
            Operation::transfer(scratch.store),
            Space::Scratch,
            addressing,
            layout.register_bytes,
            arrangement,
        );
        Ok(Access { scratch_key: Some(ScratchKey::Header), ..access })
    }

    fn checked(self) -> Executed<Access> {
        match (self.operation, self.arrangement) {
            (_, Arrangement::PerLane { elements: 0, .. }) => {
                trap(FaultKind::InvalidInstruction, "the message moves nothing")
            }
            (Operation::Atomic { .. }, Arrangement::PerLane { elements: 1, .. }) if self.memory_bytes > 1 => Ok(self),
            (Operation::Atomic { .. }, _) => trap(FaultKind::InvalidInstruction, "an atomic on bytes or vectors"),
            _ => Ok(self),
        }
    }

    /// The bytes of payload that it reads, and of result that it writes.
    pub(super) fn sizes(&self) -> (usize, usize) {
        let (lanes, moved) = match self.arrangement {
            Arrangement::PerLane { elements, lanes, pitch } => (lanes, elements.count_ones() as usize * pitch),
            Arrangement::Block { bytes, .. } | Arrangement::MaskedBlock { bytes, .. } => (1, bytes),
        };
        let addresses = match self.addressing {
            Addressing::Payload { offset, bytes, .. } => offset + lanes * bytes,
            Addressing::Fixed(_) => self.data,
        };
        match self.operation {
            Operation::Load => (addresses, moved),
            Operation::Store => (addresses.max(self.data + moved), 0),
            Operation::Atomic { operation, .. } => {
                (addresses.max(self.data + moved * operation.operand_count() as usize), moved)
            }
        }
    }
}

fn low_bits(count: u8) -> u32 {
    ((1u64 << count.min(32)) - 1) as u32
}

fn space_of(layout: &Layout, surface: Surface, a64: bool) -> Space {
    match surface {
        Surface::BindingTable(index) => Space::Binding(index),
        Surface::Local => Space::Local,
        Surface::Stateless { .. } if a64 => Space::Flat,
        Surface::Stateless { .. } if layout.target.loads_own_payload => Space::Payload,
        Surface::Stateless { .. } => Space::ScratchHeap,
    }
}
