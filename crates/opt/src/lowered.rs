//! What the optimiser hands to the code generator.

use std::sync::Arc;

use xebec_ir::{Function, FunctionId, FunctionPointer, Segment};

/// A kernel in the part of the IR that the code generator accepts.
///
/// **Control flow.** There are no switches. At most one block returns, and it is last in the layout; none
/// is `unreachable`. The graph is reducible. The layout is a reverse postorder in which each loop is contiguous, from
/// its header to its only latch, which is in no inner loop. A branch has two different targets. Critical edges may stay.
///
/// **Types.** Values are `i1`, `i8`, `i16`, `i32`, `half` and `float`; there are no pointers. A vector is two to four
/// `i32`s, and is either a `Load` used only by `ExtractElement`s with constant indices, or a `Build` (or constant) used
/// only as the data of `Store`s. The one other vector is a `Build` of four `i8`s or two `i16`s that is only cast to `i32`.
///
/// **Arithmetic.** Every `Unary`, `Binary`, comparison, `Select`, `Fma` and numeric cast on those types, except:
/// division and remainder of any kind; and, on anything but `i32`, `RotateLeft`, the high multiplications and the
/// bit-counting and reversing operations. `i1` has only `And`, `Or`, `Xor`, `Select`, phis, and casts from and to wider
/// integers. Conversions between integers and floats are between `i32` and `float`, or from `i8` or `i16` to `float`.
/// The `Native` operations and the roundings are on `float`.
///
/// **`double`**, where the target [has it](crate::Capabilities::has_doubles), is only in the operations that
/// [`is_native_double`](xebec_builtins::is_native_double) names. Their operands are constants, or are cast from a vector of
/// two like a store's; their results are only cast to a vector of two that is used like a load's.
///
/// **Memory.** No access goes through a pointer. Loads and stores are of `i8`, `i16`, `i32`, `half`, `float` or a
/// vector. A vector is aligned to a dword. In private memory there are no vectors, and scalars are aligned to their
/// size; elsewhere scalars may be at any address. Atomics are relaxed (fences stand around them), on `i32` or `float`,
/// and not in private memory. In global memory they may also be on a vector of two, which is made like a store's and
/// used like a load's. None in local memory is `FAdd`.
///
/// **Images** are reached by `Pixel` and `Property`, in kernels only. What a `Pixel` reads is used like a load's vector.
///
/// **Matrices.** What a `MatrixProduct` or a `LoadRows` gives is used like a load's vector, but may have eight elements.
///
/// **Inputs.** `Argument` stands for every other parameter; a local pointer is the `i32` at its offset 0. Queries are
/// those that are not computed from others. A `BufferOffset` is there only if the accesses to its buffer add it.
///
/// **Calls.** A callee's signature, in the optimiser's module, is lowered to dwords: see
/// [`Convention`](xebec_ir::Convention). A call's vector result is used like a load's, and a returned vector is made
/// like a store's, but either may be longer. The target of a call through a pointer is uniform.
#[derive(Clone, Debug)]
pub struct LoweredKernel {
    /// The code. Its parameters are still described as the source declared them.
    pub function: Function,
    /// Bytes of local memory that its own variables take, from offset 0.
    pub local_size: u32,
    /// Bytes of private memory that each work-item needs.
    pub private_size: u32,
    /// Whether private memory is on the stack. It is if the group has a stack call or an `Allocate`, or if the module
    /// has function pointers and the group has a call or a private pointer.
    /// Nothing in the group then uses `Surface::Private`. Each function's variables take its own
    /// `private_size` bytes from its `StackFrame`, and private pointers are passed and stored as global addresses.
    pub uses_stack: bool,
    /// All that it reaches by direct calls, each after those that it calls, except in a recursive cycle.
    pub callees: Vec<Arc<LoweredFunction>>,
}

/// A subroutine or a stack function, in the same subset as a [`LoweredKernel`].
///
/// Groups for which it comes out the same share one, so that it is also compiled once.
///
/// It reads its `Parameter`s, which vary, and has no `Argument`, `BufferOffset` or `Surface::Buffer`. A subroutine has
/// only the queries that a thread can answer by itself: `GroupId`, `SubGroupId`, `SubGroupLocalId` and
/// `MaxSubGroupSize`. It is passed the others. A stack function may have any that a kernel has.
#[derive(Clone, Debug)]
pub struct LoweredFunction {
    /// What calls name it by.
    pub id: FunctionId,
    /// The code. Its `calling` is `Subroutine`, `Stack` or `Indirect`.
    pub function: Function,
    /// With a stack, the bytes of its own variables. Without, the end of them: they lie above its callees'.
    pub private_size: u32,
    /// As for the kernels that reach it.
    pub uses_stack: bool,
}

/// The functions that are reached by their addresses.
#[derive(Clone, Debug, Default)]
pub struct LoweredIndirect {
    /// Those that are `Indirect`, and all that they reach by direct calls, ordered like [`LoweredKernel::callees`].
    pub functions: Vec<Arc<LoweredFunction>>,
}

/// The program-scope variables, laid out.
#[derive(Clone, Debug, Default)]
pub struct Segments {
    /// [`Segment::Constant`].
    pub constant: SegmentData,
    /// [`Segment::Global`].
    pub global: SegmentData,
}

/// The initial contents of one segment.
#[derive(Clone, Debug, Default)]
pub struct SegmentData {
    /// Every byte, zeros included.
    pub bytes: Vec<u8>,
    /// The pointers among them.
    pub relocations: Vec<SegmentRelocation>,
    /// The pointers to functions among them.
    pub function_pointers: Vec<FunctionPointer>,
}

/// A 64-bit pointer that the loader fills in.
#[derive(Clone, Copy, Debug)]
pub struct SegmentRelocation {
    /// Where the pointer is stored in its own segment.
    pub offset: u64,
    /// The segment that it points into.
    pub target: Segment,
    /// The offset that it points to there.
    pub addend: u64,
}
