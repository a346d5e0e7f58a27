//! What memory operations say besides their operands.

use crate::Binary;

/// How a load, store or atomic operation finds its bytes.
///
/// Readers and most passes see only [`Surface::Pointer`]. Lowering replaces it with one of the others, whose addresses
/// are 32-bit integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Surface {
    /// The address is one pointer.
    Pointer,
    /// Global or constant memory. The address is two operands: its low half, then its high half.
    Flat,
    /// The address is an unsigned byte offset from the pointer in this kernel parameter, less its
    /// [`BufferOffset`](crate::Op::BufferOffset) if the kernel has that instruction.
    Buffer(u16),
    /// The address is a byte offset into the work-group's local memory.
    Local,
    /// The address is a byte offset into the work-item's private memory.
    Private,
}

impl Surface {
    /// How many operands the address takes. They are always the last ones.
    pub const fn address_operands(self) -> usize {
        if matches!(self, Self::Flat) { 2 } else { 1 }
    }
}

/// The manner of one memory access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// What the address is relative to.
    pub surface: Surface,
    /// The address is a multiple of two to this power.
    pub align_log2: u8,
}

impl Access {
    /// An access through a pointer that is a multiple of `align` bytes.
    pub const fn aligned(align: u32) -> Self {
        Self { surface: Surface::Pointer, align_log2: if align == 0 { 0 } else { align.trailing_zeros() as u8 } }
    }

    /// The address is a multiple of this.
    pub const fn align(self) -> u32 {
        1 << self.align_log2
    }

    /// The access to the part that lies `offset` bytes further on.
    pub fn at_offset(self, offset: u64) -> Self {
        Self { align_log2: self.align_log2.min(offset.trailing_zeros() as u8), ..self }
    }
}

/// Which work-items take part in a synchronisation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    /// Only this one.
    WorkItem,
    /// Those that share a hardware thread.
    SubGroup,
    /// Those that share local memory.
    WorkGroup,
    /// All on this device.
    Device,
    /// Other devices and the host too.
    System,
}

/// C11's memory orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ordering {
    /// Orders no other access.
    Relaxed,
    /// Later accesses stay later.
    Acquire,
    /// Earlier accesses stay earlier.
    Release,
    /// Both.
    AcquireRelease,
    /// Both, and all such operations have one order.
    Sequential,
}

/// Which memory a fence or barrier orders, and for whom.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fence {
    /// Who must see the order.
    pub scope: Scope,
    /// In which direction accesses are held.
    pub ordering: Ordering,
    /// Whether global memory is ordered.
    pub global: bool,
    /// Whether local memory is ordered.
    pub local: bool,
}

/// An indivisible access. Once lowered, one of 64 bits is on vectors of two `i32`s, the low half first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Atomic {
    /// What it does.
    pub op: AtomicOp,
    /// What the address is relative to. It is always naturally aligned.
    pub surface: Surface,
    /// Whom it is indivisible for.
    pub scope: Scope,
    /// How it orders other accesses.
    pub ordering: Ordering,
}

/// What an atomic operation stores. All but `Store` give the value that was there before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "named as in LLVM's atomicrmw")]
pub enum AtomicOp {
    Load,
    Store,
    Exchange,
    /// The data operands are the expected value, then the new one.
    CompareExchange,
    Add,
    Sub,
    And,
    Or,
    Xor,
    SMin,
    SMax,
    UMin,
    UMax,
    FAdd,
    FMin,
    FMax,
}

impl AtomicOp {
    /// What gives the new value from the old one and the data, if this is arithmetic.
    pub const fn arithmetic(self) -> Option<Binary> {
        Some(match self {
            Self::Load | Self::Store | Self::Exchange | Self::CompareExchange => return None,
            Self::Add => Binary::Add,
            Self::Sub => Binary::Sub,
            Self::And => Binary::And,
            Self::Or => Binary::Or,
            Self::Xor => Binary::Xor,
            Self::SMin => Binary::SMin,
            Self::SMax => Binary::SMax,
            Self::UMin => Binary::UMin,
            Self::UMax => Binary::UMax,
            Self::FAdd => Binary::FAdd,
            Self::FMin => Binary::FMin,
            Self::FMax => Binary::FMax,
        })
    }

    /// How many operands come before the address.
    pub const fn data_operands(self) -> usize {
        match self {
            Self::Load => 0,
            Self::CompareExchange => 2,
            _ => 1,
        }
    }
}
