//! Tiles: the rectangles of a matrix in global memory that a sub-group of 16 moves together.
//!
//! The meaning is that of `SPV_INTEL_2d_block_io`. The shapes are those that IGC's `BlockLoadSupportedVariants.md` lists
//! for Xe-HPC.

use std::fmt;

use crate::{Scalar, Type};

/// What is done with a [`Tile`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TileAction {
    /// Reads it. What lies outside the matrix is zero.
    Load,
    /// The same, with a column's elements from adjacent rows packed into each dword.
    LoadPacked,
    /// The same, with its columns as rows.
    LoadTransposed,
    /// Brings it into the caches.
    Prefetch,
    /// Writes what of it is inside the matrix.
    Store,
}

/// An access to some rectangles that lie side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tile {
    /// What is done.
    pub action: TileAction,
    /// The size of an element.
    pub element_bytes: u8,
    /// Of each rectangle, in elements.
    pub width: u8,
    /// In rows.
    pub height: u8,
    /// How many rectangles there are.
    pub count: u8,
}

/// The element's bytes, the width, the height and the count of a tile that does not exist.
#[derive(Clone, Copy, Debug)]
pub struct UnsupportedTile(TileAction, [u64; 4]);

impl fmt::Display for UnsupportedTile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(action, [bytes, width, height, count]) = *self;
        let what = match action {
            TileAction::Load => "load",
            TileAction::LoadPacked => "transforming load",
            TileAction::LoadTransposed => "transposing load",
            TileAction::Prefetch => "prefetch",
            TileAction::Store => "store",
        };
        write!(
            formatter,
            "a 2D block {what} of width {width}, height {height} and count {count} is not supported for {bytes}-byte elements"
        )
    }
}

impl Tile {
    /// The size of the sub-group.
    pub const LANES: u32 = 16;
    /// How many operands place it, once lowered: the halves of the matrix's address; its width in bytes, its height and
    /// its pitch, each less one; the first column; and the first row.
    pub const PLACE_OPERANDS: usize = 7;
    /// The most bytes that it has once lowered, if it is not only fetched.
    const MAX_LOWERED_BYTES: u32 = 512;
    const MAX_ROW_BYTES: u64 = 64;

    /// From the bytes of an element, the width, the height and the count.
    pub fn new(action: TileAction, sizes: [u64; 4]) -> Result<Self, UnsupportedTile> {
        let [bytes, width, height, count] = sizes;
        let is_sound = sizes.iter().all(|&size| size.is_power_of_two() && size <= Self::MAX_ROW_BYTES)
            && bytes <= 8
            && height <= 32
            && (count == 1 || count <= 4 && bytes * count <= 8)
            && bytes * width >= 4
            && bytes * width * count <= Self::MAX_ROW_BYTES;
        let suits = match action {
            _ if !is_sound => false,
            // Each lane gets a whole element.
            TileAction::Load => bytes < 8 || width * height >= Self::LANES.into(),
            TileAction::LoadPacked => bytes <= 2 && width <= 16 && bytes * height >= 4,
            TileAction::LoadTransposed => count == 1 && matches!((bytes, width, height), (4, ..=8, _) | (8, 2 | 4, 8)),
            TileAction::Prefetch => true,
            TileAction::Store => count == 1 && height <= 8,
        };
        let [element_bytes, width, height, count] = sizes.map(|size| size as u8);
        suits.then_some(Self { action, element_bytes, width, height, count }).ok_or(UnsupportedTile(action, sizes))
    }

    /// What [`new`](Self::new) takes.
    pub fn sizes(self) -> [u64; 4] {
        [self.element_bytes, self.width, self.height, self.count].map(u64::from)
    }

    /// The bytes of one rectangle.
    pub fn block_bytes(self) -> u32 {
        u32::from(self.element_bytes) * u32::from(self.width) * u32::from(self.height)
    }

    /// The rows are dealt out to the lanes in turn, so many bytes at a time.
    pub fn share_bytes(self) -> u32 {
        let (bytes, row) = match self.action {
            TileAction::LoadPacked => (4, self.width),
            TileAction::LoadTransposed => (self.element_bytes, self.height),
            _ => (self.element_bytes, self.width),
        };
        u32::from(bytes) * u32::from(row).div_ceil(Self::LANES)
    }

    /// What a lane's share is counted in: bytes, words or dwords.
    pub fn unit(self) -> Type {
        Type::int(8 * self.share_bytes().min(4))
    }

    /// How many units a lane has of one rectangle.
    pub fn units_in_block(self) -> u32 {
        let share = self.share_bytes();
        self.block_bytes().div_ceil(Self::LANES * share) * share.div_ceil(4)
    }

    /// How many it has in all.
    pub fn units(self) -> u32 {
        if self.action == TileAction::Prefetch { 0 } else { self.units_in_block() * u32::from(self.count) }
    }

    /// The result of [`Op::Tile`](crate::Op::Tile).
    pub fn result(self) -> Type {
        match (self.action, self.units()) {
            (TileAction::Prefetch | TileAction::Store, _) => Type::Void,
            (_, 1) => self.unit(),
            (_, units) => Type::Vector(Scalar::Int(self.unit().bits() as u8), units as u8),
        }
    }

    /// Whether one message moves it.
    pub fn is_lowered(self) -> bool {
        self.action == TileAction::Prefetch || self.block_bytes() * u32::from(self.count) <= Self::MAX_LOWERED_BYTES
    }

    /// Whether [`Op::Tile`](crate::Op::Tile) can make `result` from operands of these types.
    pub fn fits(self, result: Type, types: &[Type]) -> bool {
        let Some((place, data)) = types.split_at_checked(Self::PLACE_OPERANDS) else { return false };
        Self::new(self.action, self.sizes()).is_ok()
            && self.is_lowered()
            && result == self.result()
            && place.iter().all(|&ty| ty == Type::I32)
            && data.len() as u32 == if self.action == TileAction::Store { self.units() } else { 0 }
            && data.iter().all(|&ty| ty == self.unit())
    }
}
