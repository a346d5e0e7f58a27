//! The opcodes, and what a pass may assume of each.

use std::fmt;

use crate::{
    Access, AddressSpace, Atomic, Binary, Builtin, Cast, Collective, Fence, FloatPredicate, FunctionId, GlobalId,
    ImageOp, IntPredicate, MatrixProduct, PixelOp, Property, Query, Scope, Segment, Tile, Unary, Value,
};

/// An opcode. Arithmetic, comparisons, casts and `Select` work on vectors element by element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// In no block: these bits, zero-extended. A vector has them in each element; an aggregate can only be zero.
    Constant(u64),
    /// In no block: any value at all.
    Undefined,
    /// In no block: the function's parameter with this index.
    Parameter(u32),
    /// In no block: the address of a variable.
    Global(GlobalId),
    /// In no block: the address of a function, as a private pointer.
    Function(FunctionId),
    /// Left by [`Function::replace`](crate::Function::replace) until aliases are resolved.
    Alias(Value),

    /// One operand for each of the block's predecessors, in their order. Phis come first in a block.
    Phi,
    /// `[x]`.
    Unary(Unary),
    /// `[x, y]`, of the result's type.
    Binary(Binary),
    /// `[x, y, z]`: `x * y + z` in floating point, rounded once.
    Fma,
    /// `[x, y]`, integers or pointers.
    IntCompare(IntPredicate),
    /// `[x, y]`.
    FloatCompare(FloatPredicate),
    /// `[condition, if_true, if_false]`. The condition may be one `i1` for a whole vector or aggregate.
    Select,
    /// `[x]`.
    Cast(Cast),

    /// One operand for each element of a vector, or for each member of an aggregate.
    Build,
    /// `[vector, index]`. An index out of range gives an undefined value.
    ExtractElement,
    /// `[vector, element, index]`.
    InsertElement,
    /// `[aggregate]`: the member with this index.
    ExtractMember(u32),
    /// `[aggregate, member]`: the aggregate with that member replaced.
    InsertMember(u32),

    /// A private pointer to memory that lasts until the function returns. Stands in the entry block.
    Alloca {
        /// In bytes.
        size: u32,
        /// In bytes.
        align: u32,
    },
    /// `[byte count]`: a private pointer to fresh memory, which lasts until the function returns or restores its stack.
    /// Once lowered it takes an `i32`, and gives the `i32` that is added to the [`StackFrame`](Op::StackFrame).
    Allocate {
        /// In bytes. At most 16 once lowered.
        align: u32,
    },
    /// A mark of how much has been allocated: a private pointer, or once lowered an `i32`.
    SaveStack,
    /// `[mark]`: frees what has been allocated since.
    RestoreStack,
    /// `[pointer, index]`: the pointer plus the sign-extended index times this many bytes. A `getelementptr` is a
    /// chain of these.
    Offset(u64),
    /// `[generic pointer]`: an `i1` that tells whether it points into this address space.
    InSpace(AddressSpace),
    /// `[address...]`.
    Load(Access),
    /// `[value, address...]`.
    Store(Access),
    /// `[data..., address...]`.
    Atomic(Atomic),
    /// `[target, source, byte count]`. The two ranges are the same or do not overlap, unless `overlapping`.
    CopyMemory {
        /// The target's alignment.
        target: Access,
        /// The source's alignment.
        source: Access,
        /// Whether this is `memmove`.
        overlapping: bool,
    },
    /// `[target, i8 value, byte count]`.
    SetMemory(Access),
    /// Orders this work-item's accesses.
    Fence(Fence),
    /// Waits for all work-items in the scope, with a fence.
    Barrier(Scope, Fence),
    /// The first half of a work-group's barrier: the fence, and then word that this work-item has arrived.
    Arrive(Fence),
    /// The second half: waits until all have arrived, and then the fence.
    Await(Fence),
    /// A sub-group or work-group function, to be expanded.
    Collective(Collective),
    /// `[place..., unit...]`: one message of a [`Collective::Tile`]. A load gives the lane's units.
    Tile(Tile),
    /// `[i32, i32 lane]`: the value in that lane, or any value if the lane does not run this instruction.
    Shuffle,
    /// A sub-group's product of matrices.
    MatrixProduct(MatrixProduct),
    /// `[address...]`: 1, 2, 4 or 8 rows of an `i32` for each lane, from global memory. All lanes of a full sub-group
    /// run it, with one address.
    LoadRows(Access),
    /// `[rows..., address...]`: the reverse.
    StoreRows(Access),

    /// An `i32` that tells the work-item where it is.
    Query(Query),
    /// The operands are the arguments. A call through a pointer names a [prototype](crate::Calling::Prototype).
    Call(FunctionId),
    /// A function of OpenCL's library, to be expanded. The operands are the arguments.
    Builtin(Builtin),
    /// A read, write or query of an image, by its handle.
    Image(ImageOp),

    /// A scalar from the bytes that the host set for a kernel parameter; for a by-value struct, the struct's bytes.
    Argument {
        /// The parameter's index.
        parameter: u16,
        /// In bytes.
        offset: u32,
    },
    /// An `i32`: how many bytes the pointer in this kernel parameter lies past the start of its
    /// [`Surface::Buffer`](crate::Surface::Buffer). The driver moves the surface's start back only if a kernel asks.
    BufferOffset(u16),
    /// An access to the image in this kernel parameter.
    Pixel(u16, PixelOp),
    /// An `i32` that describes the image or the sampler in this kernel parameter.
    Property(u16, Property),
    /// An `i32`: half of the address at which the program's variables were loaded.
    SegmentAddress {
        /// Which variables.
        segment: Segment,
        /// Whether this is the high half.
        high: bool,
    },
    /// An `i32`: half of the address at which a function was loaded.
    FunctionAddress {
        /// Which function.
        function: FunctionId,
        /// Whether this is the high half.
        high: bool,
    },
    /// An `i32`: half of the global address of this work-item's variables in this call of the function. The address is
    /// a multiple of 16.
    StackFrame {
        /// Whether this is the high half.
        high: bool,
    },
    /// `[i32]`: the value in one of the lanes that run this instruction together, the same for all of them.
    FirstLane,
}

impl Op {
    /// The same as a comparison with [`Op::Phi`], which is too long to be inlined.
    #[inline]
    pub const fn is_phi(self) -> bool {
        matches!(self, Self::Phi)
    }

    /// Likewise for [`Op::Undefined`].
    #[inline]
    pub const fn is_undefined(self) -> bool {
        matches!(self, Self::Undefined)
    }

    /// Whether values with this opcode stand in a block.
    #[inline]
    pub const fn is_placed(self) -> bool {
        !matches!(
            self,
            Self::Constant(_)
                | Self::Undefined
                | Self::Parameter(_)
                | Self::Global(_)
                | Self::Function(_)
                | Self::Alias(_)
        )
    }

    /// Whether the result may depend on memory.
    #[inline]
    pub fn reads_memory(self) -> bool {
        match self {
            Self::Load(_) | Self::Atomic(_) | Self::CopyMemory { .. } | Self::Call(_) => true,
            Self::Collective(_) | Self::LoadRows(_) | Self::Tile(_) => true,
            _ if self.is_image_block() => true,
            Self::Image(ImageOp::Read) | Self::Pixel(_, PixelOp::Sample(_) | PixelOp::Load) => true,
            Self::Builtin(builtin) => builtin.reads_memory(),
            _ => false,
        }
    }

    /// Whether memory, as this work-item sees it, may change here.
    #[inline]
    pub fn writes_memory(self) -> bool {
        match self {
            Self::Store(_) | Self::Atomic(_) | Self::CopyMemory { .. } | Self::SetMemory(_) => true,
            Self::Fence(_) | Self::Barrier(..) | Self::Collective(_) | Self::Call(_) => true,
            Self::Arrive(_) | Self::Await(_) | Self::Tile(_) => true,
            Self::Allocate { .. } | Self::SaveStack | Self::RestoreStack => true,
            Self::Image(ImageOp::Write) | Self::Pixel(_, PixelOp::Store) => true,
            // Like the other collective functions, even a read stays where it is.
            _ if self.is_image_block() => true,
            Self::LoadRows(_) | Self::StoreRows(_) => true,
            Self::Builtin(builtin) => builtin.writes_memory(),
            _ => false,
        }
    }

    /// Whether it matters which work-items run it together. No pass may change that.
    pub const fn is_convergent(self) -> bool {
        self.is_barrier()
            || matches!(self, Self::Collective(_) | Self::Shuffle | Self::Tile(_))
            || self.is_image_block()
            || self.is_on_matrices()
    }

    /// The first or the second half of a barrier. A sub-group is always in step, so it has only the fence.
    pub fn half_barrier(is_first: bool, waiting: Scope, fence: Fence) -> Self {
        match (waiting > Scope::SubGroup, is_first) {
            (true, true) => Self::Arrive(fence),
            (true, false) => Self::Await(fence),
            (false, _) => Self::Barrier(waiting, fence),
        }
    }

    /// Whether this is a barrier, or half of one.
    pub const fn is_barrier(self) -> bool {
        matches!(self, Self::Barrier(..) | Self::Arrive(_) | Self::Await(_))
    }

    /// Whether it is a matrix product, or moves the rows of one.
    const fn is_on_matrices(self) -> bool {
        matches!(self, Self::MatrixProduct(_) | Self::LoadRows(_) | Self::StoreRows(_))
    }

    /// Whether a sub-group reads or writes a block of an image.
    pub const fn is_image_block(self) -> bool {
        matches!(
            self,
            Self::Image(ImageOp::ReadBlock | ImageOp::WriteBlock)
                | Self::Pixel(_, PixelOp::LoadBlock(_) | PixelOp::StoreBlock(_))
        )
    }

    /// Whether the result depends on the operands alone, so that the instruction can be shared, moved or run where it
    /// was not asked for. Division by zero gives an undefined value and does not trap.
    #[inline]
    pub fn is_pure(self) -> bool {
        !matches!(self, Self::Phi | Self::Alloca { .. } | Self::FirstLane | Self::Shuffle | Self::MatrixProduct(_))
            && !self.reads_memory()
            && !self.writes_memory()
    }
}

/// The kind of instruction as a noun with its article, for messages.
impl fmt::Display for Op {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match *self {
            Self::Builtin(builtin) => return write!(formatter, "the builtin `{}`", builtin.name()),
            Self::Constant(_) => "a constant",
            Self::Undefined => "an undefined value",
            Self::Parameter(_) => "a parameter",
            Self::Global(_) | Self::SegmentAddress { .. } => "the address of a variable",
            Self::Function(_) | Self::FunctionAddress { .. } => "the address of a function",
            Self::Alias(_) => "an alias",
            Self::Phi => "a phi",
            Self::Unary(op) if !op.is_float() => "an integer operation",
            Self::Binary(op) if !op.is_float() => "an integer operation",
            Self::Unary(_) | Self::Binary(_) | Self::Fma => "a floating-point operation",
            Self::IntCompare(_) => "a comparison of integers or pointers",
            Self::FloatCompare(_) => "a floating-point comparison",
            Self::Select => "a select",
            Self::Cast(Cast::Truncate) => "a truncation of an integer",
            Self::Cast(Cast::ZeroExtend | Cast::SignExtend) => "an extension of an integer",
            Self::Cast(Cast::FloatTruncate) => "a conversion to a narrower float",
            Self::Cast(Cast::FloatExtend) => "a conversion to a wider float",
            Self::Cast(Cast::FloatToSigned | Cast::FloatToUnsigned) => "a conversion from a float to an integer",
            Self::Cast(Cast::SignedToFloat | Cast::UnsignedToFloat) => "a conversion from an integer to a float",
            Self::Cast(Cast::PointerToInt) => "a cast from a pointer to an integer",
            Self::Cast(Cast::IntToPointer) => "a cast from an integer to a pointer",
            Self::Cast(Cast::Bits) => "a cast of bits",
            Self::Cast(Cast::AddressSpace) => "a cast to another address space",
            Self::Build => "a list of elements or members",
            Self::ExtractElement | Self::ExtractMember(_) => "an extraction",
            Self::InsertElement | Self::InsertMember(_) => "an insertion",
            Self::Alloca { .. } | Self::Allocate { .. } => "an allocation",
            Self::SaveStack | Self::RestoreStack | Self::StackFrame { .. } => "an operation on the stack",
            Self::Offset(_) => "an address computation",
            Self::InSpace(_) => "a test of an address space",
            Self::Load(_) | Self::LoadRows(_) => "a load",
            Self::Store(_) | Self::StoreRows(_) => "a store",
            Self::Atomic(_) => "this atomic operation",
            Self::CopyMemory { .. } => "a copy of memory",
            Self::SetMemory(_) => "a fill of memory",
            Self::Fence(_) => "a fence",
            Self::Barrier(..) | Self::Arrive(_) | Self::Await(_) => "a barrier",
            Self::Collective(_) | Self::Shuffle | Self::FirstLane => "this group function",
            Self::Tile(_) => "this 2D block access",
            Self::MatrixProduct(_) => "this matrix product",
            Self::Query(_) => "a work-item query",
            Self::Call(_) => "a call",
            Self::Image(_) | Self::Pixel(..) | Self::Property(..) => "this operation on an image or a sampler",
            Self::Argument { .. } | Self::BufferOffset(_) => "this read of a kernel's parameter",
        })
    }
}
