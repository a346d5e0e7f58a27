//! How pointers look as integers and in memory.
//!
//! A global or constant pointer is its address. A local or private pointer is its offset plus [`BIAS`], so that a
//! variable at offset 0 is not null. A generic pointer has the same bits, and for local or private memory also a tag as
//! its high half. No canonical address has such a half. Null is 0 in every space.

use xebec_ir::AddressSpace;

/// Larger than any offset, and a multiple of any alignment.
pub const BIAS: u32 = 1 << 30;

/// The high half of a generic pointer into a space whose pointers are offsets. The values are IGC's.
pub fn tag(space: AddressSpace) -> Option<u32> {
    match space {
        AddressSpace::Private => Some(1 << 29),
        AddressSpace::Local => Some(2 << 29),
        AddressSpace::Global | AddressSpace::Constant | AddressSpace::Generic => None,
    }
}
