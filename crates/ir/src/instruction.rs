//! Opcodes, and the record that defines a value.

use smallvec::SmallVec;

use crate::{
    Access, AddressSpace, Atomic, Builtin, Fence, FunctionId, GlobalId, ImageOp, PixelOp, Position, Property, Scope,
    Type, Value,
};

/// An instruction's operands.
pub type Operands = SmallVec<[Value; 4]>;

/// The definition of a value. Constants, parameters and variables' addresses are such records too, in no block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// What it computes.
    pub op: Op,
    /// The type of the result.
    pub ty: Type,
    /// As each [`Op`] describes them.
    pub operands: Operands,
    /// Promises about the operands and the result.
    pub flags: Flags,
    /// Where it came from.
    pub position: Position,
}

const _: () = assert!(size_of::<Instruction>() <= 56);

impl Instruction {
    /// An instruction with no flags and an unknown position.
    #[inline]
    pub fn new(op: Op, ty: Type, operands: &[Value]) -> Self {
        // The common lengths are spelled out, to save a call of `memcpy`.
        let operands = match *operands {
            [x] => Operands::from_buf_and_len([x; 4], 1),
            [x, y] => Operands::from_buf_and_len([x, y, y, y], 2),
            [x, y, z] => Operands::from_buf_and_len([x, y, z, z], 3),
            _ => Operands::from_slice(operands),
        };
        Self { op, ty, operands, flags: Flags::empty(), position: Position::default() }
    }

    /// The operands that make up the address of a load, store or atomic operation; empty for anything else.
    #[inline]
    pub fn address(&self) -> &[Value] {
        let count = match self.op {
            Op::Load(access) | Op::Store(access) => access.surface.address_operands(),
            Op::LoadRows(access) | Op::StoreRows(access) => access.surface.address_operands(),
            Op::Atomic(atomic) => atomic.surface.address_operands(),
            _ => 0,
        };
        &self.operands[self.operands.len() - count..]
    }

    /// Whether it must run even if its result is not used.
    #[inline]
    pub fn has_effects(&self) -> bool {
        self.op.writes_memory() || self.flags.contains(Flags::VOLATILE)
    }
}

bitflags::bitflags! {
    /// LLVM's instruction flags. A broken promise makes the result poison.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        /// `nsw`.
        const NO_SIGNED_WRAP = 1 << 0;
        /// `nuw`.
        const NO_UNSIGNED_WRAP = 1 << 1;
        /// `exact`.
        const EXACT = 1 << 2;
        /// `inbounds`.
        const IN_BOUNDS = 1 << 3;
        /// `volatile`. Unlike the others, it must never be dropped.
        const VOLATILE = 1 << 4;
        /// `nnan`.
        const NO_NANS = 1 << 5;
        /// `ninf`.
        const NO_INFINITIES = 1 << 6;
        /// `nsz`.
        const NO_SIGNED_ZEROS = 1 << 7;
        /// `arcp`.
        const RECIPROCAL = 1 << 8;
        /// `contract`.
        const CONTRACT = 1 << 9;
        /// `afn`.
        const APPROXIMATE = 1 << 10;
        /// `reassoc`.
        const REASSOCIATE = 1 << 11;
        /// `fast`.
        const FAST = 0x7f << 5;
        /// No promise, but a mark: this is a copy that was made to stand next to its use. It is not to be shared with
        /// an equal instruction, nor moved away.
        const REMATERIALIZED = 1 << 12;
        /// A hint that an access to global memory should pass by the first cache.
        const UNCACHED_IN_L1 = 1 << 13;
        /// A hint that its lines should be the first to leave that cache. With the flag above: that a store writes through it.
        const STREAMING_IN_L1 = 1 << 14;
        /// A hint that it should pass by the last cache.
        const UNCACHED_IN_L3 = 1 << 15;
        /// All three hints.
        const CACHING = 0x7 << 13;
    }
}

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
    Collective(crate::Collective),
    /// `[place..., unit...]`: one message of a [`Collective::Tile`](crate::Collective::Tile). A load gives the lane's units.
    Tile(crate::Tile),
    /// `[i32, i32 lane]`: the value in that lane, or any value if the lane does not run this instruction.
    Shuffle,
    /// A sub-group's product of matrices.
    MatrixProduct(crate::MatrixProduct),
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
    pub const fn is_on_matrices(self) -> bool {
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

/// A block of program-scope variables that is loaded as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Segment {
    /// Those that are never written.
    Constant,
    /// The others.
    Global,
    /// A copy of the constants, and a zero byte, that stays on the host for `printf`. Code only passes its address on.
    Strings,
}

impl Segment {
    /// The variable that holds the segment's contents in a module that is already lowered.
    pub const fn variable_name(self) -> &'static str {
        match self {
            Self::Constant | Self::Strings => "xebec.segment.constant",
            Self::Global => "xebec.segment.global",
        }
    }

    /// Whether this is a [`variable_name`](Self::variable_name).
    pub fn is_variable_name(name: &str) -> bool {
        [Self::Constant, Self::Global].iter().any(|segment| segment.variable_name() == name)
    }
}

/// Operations on one value, giving the same type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// The magnitude of a signed integer; the most negative one stays.
    Abs,
    /// The number of set bits.
    CountOnes,
    /// The width for zero.
    LeadingZeros,
    /// The width for zero.
    TrailingZeros,
    /// The bits in reverse order.
    ReverseBits,
    /// On `i32` only: from a `float`'s bits to those of the nearest bfloat16, ties to even. A NaN stays one.
    ToBfloat,
    /// Flips the sign.
    FNeg,
    /// Clears the sign.
    FAbs,
    /// Rounds down.
    Floor,
    /// Rounds up.
    Ceil,
    /// Rounds toward zero.
    Truncate,
    /// Rounds to the nearest integer, ties to even.
    RoundEven,
    /// Clamps to 0..=1; NaN gives 0.
    Saturate,
    /// The same float. Operations before it are not reassociated or fused with those after it.
    ArithmeticFence,
    /// `1 / x`, to the accuracy of the device's math unit, like those that follow.
    NativeReciprocal,
    /// The square root.
    NativeSqrt,
    /// The reciprocal of the square root.
    NativeRsqrt,
    /// Two to the power of `x`.
    NativeExp2,
    /// The logarithm to base two.
    NativeLog2,
    /// The sine, in radians.
    NativeSin,
    /// The cosine, in radians.
    NativeCos,
}

/// Operations on two values of one type, giving that type. A shift by the width or more gives an undefined value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "named as in LLVM")]
pub enum Binary {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    /// By the amount modulo the width.
    RotateLeft,
    SMin,
    SMax,
    UMin,
    UMax,
    /// The high half of the full unsigned product.
    UMulHigh,
    /// The high half of the full signed product.
    SMulHigh,
    FAdd,
    FSub,
    FMul,
    FDiv,
    FRem,
    /// `minnum`: a NaN loses to a number.
    FMin,
    /// `maxnum`: a NaN loses to a number.
    FMax,
}

impl Binary {
    /// Whether the operands can be swapped.
    pub const fn is_commutative(self) -> bool {
        use Binary::*;
        matches!(
            self,
            Add | Mul | And | Or | Xor | SMin | SMax | UMin | UMax | UMulHigh | SMulHigh | FAdd | FMul | FMin | FMax
        )
    }

    /// Whether it works on floating-point numbers.
    pub const fn is_float(self) -> bool {
        use Binary::*;
        matches!(self, FAdd | FSub | FMul | FDiv | FRem | FMin | FMax)
    }
}

/// Conversions. Those to floating point round to nearest even.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cast {
    /// To a narrower integer.
    Truncate,
    /// To a wider integer, with zeros.
    ZeroExtend,
    /// To a wider integer, with the sign.
    SignExtend,
    /// To a narrower float.
    FloatTruncate,
    /// To a wider float.
    FloatExtend,
    /// Rounds toward zero. Where LLVM gives poison this saturates, and NaN gives 0.
    FloatToUnsigned,
    /// Rounds toward zero. Where LLVM gives poison this saturates, and NaN gives 0.
    FloatToSigned,
    /// From an unsigned integer.
    UnsignedToFloat,
    /// From a signed integer.
    SignedToFloat,
    /// To an integer of any width.
    PointerToInt,
    /// From an integer of any width.
    IntToPointer,
    /// The same bits as another type, which may have another number of elements. Never from or to a pointer.
    Bits,
    /// To a pointer into another address space.
    AddressSpace,
}

/// How `icmp` compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "named as in LLVM")]
pub enum IntPredicate {
    Eq,
    Ne,
    Ult,
    Ule,
    Ugt,
    Uge,
    Slt,
    Sle,
    Sgt,
    Sge,
}

impl IntPredicate {
    /// The predicate that gives the opposite result.
    pub const fn inverse(self) -> Self {
        use IntPredicate::*;
        [Ne, Eq, Uge, Ugt, Ule, Ult, Sge, Sgt, Sle, Slt][self as usize]
    }

    /// The predicate that gives the same result with the operands swapped.
    pub const fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle][self as usize]
    }

    /// Whether the operands are taken as signed.
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::Slt | Self::Sle | Self::Sgt | Self::Sge)
    }
}

bitflags::bitflags! {
    /// How `fcmp` compares: the set of relations for which it is true. `!predicate` is the inverse.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct FloatPredicate: u8 {
        /// The operands are equal.
        const EQUAL = 1;
        /// The first is greater.
        const GREATER = 2;
        /// The first is less.
        const LESS = 4;
        /// One is a NaN.
        const UNORDERED = 8;
    }
}

impl FloatPredicate {
    /// The predicate that gives the same result with the operands swapped.
    pub fn swapped(self) -> Self {
        let mut swapped = self;
        swapped.set(Self::LESS, self.contains(Self::GREATER));
        swapped.set(Self::GREATER, self.contains(Self::LESS));
        swapped
    }
}

/// A dimension of the index space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Axis {
    /// Dimension 0.
    X,
    /// Dimension 1.
    Y,
    /// Dimension 2.
    Z,
}

impl Axis {
    /// All three, in order.
    pub const ALL: [Self; 3] = [Self::X, Self::Y, Self::Z];
}

/// OpenCL's work-item functions. Ids and sizes fit in 32 bits, as they do in the driver's payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "named after OpenCL's get_ functions")]
pub enum Query {
    LocalId(Axis),
    GroupId(Axis),
    LocalSize(Axis),
    EnqueuedLocalSize(Axis),
    GlobalSize(Axis),
    GlobalOffset(Axis),
    GroupCount(Axis),
    WorkDimensions,
    /// The SIMD width.
    MaxSubGroupSize,
    /// The SIMD lane.
    SubGroupLocalId,
    /// The thread's index in its work-group.
    SubGroupId,
    /// The low half of the address of the driver's buffer for `printf`.
    PrintfBufferLow,
    /// Its high half.
    PrintfBufferHigh,

    // Lowering computes the rest from those above.
    GlobalId(Axis),
    GlobalLinearId,
    LocalLinearId,
    SubGroupSize,
    SubGroupCount,
    EnqueuedSubGroupCount,
}
