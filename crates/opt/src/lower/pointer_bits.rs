//! How pointers look as integers and in memory.
//!
//! A global or constant pointer is its address. A local or private pointer is its offset plus [`BIAS`], so that a
//! variable at offset 0 is not null. A generic pointer has the same bits, and for local or private memory also a tag as
//! its high half. No canonical address has such a half. Null is 0 in every space.
//! On the [stack](super::stack), private pointers are addresses instead.

use xebec_ir::AddressSpace;

/// Larger than any offset, and a multiple of any alignment.
pub const BIAS: u32 = 1 << 30;

/// Where the three bits of a tag start, in a pointer's high half.
pub const TAG_SHIFT: u32 = 29;

/// The high half of a generic pointer into a space whose pointers are offsets. The values are IGC's.
pub fn tag(space: AddressSpace) -> Option<u32> {
    match space {
        AddressSpace::Private => Some(1 << TAG_SHIFT),
        AddressSpace::Local => Some(2 << TAG_SHIFT),
        AddressSpace::Global | AddressSpace::Constant | AddressSpace::Generic => None,
    }
}
