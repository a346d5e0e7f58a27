//! Messages that move rectangles of a matrix in global memory.
//!
//! The fields and the layout in registers are those of IGC's `translateLscUntypedBlock2DInst` and `LSC_UNTYPED.md`.

use super::{Cache, DataSize, Lengths, Operation, field};

const LOAD: u32 = 0x03;
const STORE: u32 = 0x07;

/// The message. Its one register of payload has the matrix's 64-bit address; its width in bytes, its height and its
/// pitch, each less one; x in elements and y; and the [`Block2dSize`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block2d {
    /// Whether registers go to memory.
    pub store: bool,
    /// That of an element: `d8`, `d16`, `d32` or `d64`.
    pub data_size: DataSize,
    /// Whether columns become rows.
    pub transposed: bool,
    /// Whether each dword holds elements of one column, from adjacent rows ("VNNI").
    pub packed: bool,
    /// The cache policies.
    pub cache: Cache,
    /// How many registers are moved. A load of none is a prefetch.
    pub registers: u8,
}

/// The rectangles that one message moves. They lie side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block2dSize {
    /// In elements.
    pub width: u32,
    /// In rows.
    pub height: u32,
    /// How many there are.
    pub count: u32,
}

impl Block2dSize {
    /// Dword 7 of the payload.
    pub const fn bits(self) -> u32 {
        (self.width - 1) | (self.height - 1) << 8 | (self.count - 1) << 16
    }

    /// The inverse.
    pub const fn from_bits(bits: u32) -> Self {
        Self { width: field(bits, 7, 0) + 1, height: field(bits, 15, 8) + 1, count: field(bits, 23, 16) + 1 }
    }
}

impl Block2d {
    pub(super) fn decode(descriptor: u32, lengths: Lengths) -> Option<Self> {
        let code = field(descriptor, 5, 0);
        (matches!(code, LOAD | STORE) && field(descriptor, 30, 29) == 0).then_some(Self {
            store: code == STORE,
            data_size: DataSize::from_code(field(descriptor, 11, 9))?,
            transposed: field(descriptor, 15, 15) != 0,
            packed: field(descriptor, 7, 7) != 0,
            cache: Cache::from_code(field(descriptor, 19, 17))?,
            registers: lengths.result.max(lengths.data),
        })
    }

    pub(super) fn descriptor(&self) -> u32 {
        let order = u32::from(self.packed) << 7 | u32::from(self.transposed) << 15;
        (if self.store { STORE } else { LOAD }) | order | self.data_size.code() << 9 | self.cache.code() << 17
    }

    pub(super) fn lengths(&self) -> Lengths {
        Operation::transfer(self.store).lengths(1, self.registers.into())
    }

    /// The bytes of a rectangle in the registers, before it is padded to whole ones.
    pub fn block_bytes(&self, size: Block2dSize) -> u32 {
        let (row, rows) = if self.transposed { (size.height, size.width) } else { (size.width, size.height) };
        row.next_power_of_two() * rows.next_multiple_of(self.rows_in_dword()) * self.data_size.memory_bytes()
    }

    /// The byte among those at which a rectangle's element lies.
    pub fn place(&self, size: Block2dSize, x: u32, y: u32) -> u32 {
        let together = self.rows_in_dword();
        let index = match self.transposed {
            true => x * size.height.next_power_of_two() + y,
            false => (y / together * size.width.next_power_of_two() + x) * together + y % together,
        };
        index * self.data_size.memory_bytes()
    }

    fn rows_in_dword(&self) -> u32 {
        if self.packed { (4 / self.data_size.memory_bytes()).max(1) } else { 1 }
    }
}
