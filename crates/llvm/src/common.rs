//! What this reader has in common with that of SPIR-V, whose instructions LLVM text spells as `__spirv_` calls.
//!
//! The numbers are those of the SPIR-V specification's section 3.

use xebec_ir::{AddressSpace, Builder, Cast, Fence, Op, Ordering, Property, Query, Rounding, Scope, Type, Value};

pub use crate::parse::{from_bfloat, matrix_product, to_bfloat};

// Memory Semantics.
const ACQUIRE: u64 = 0x2;
const RELEASE: u64 = 0x4;
const ACQUIRE_RELEASE: u64 = 0x8;
const SEQUENTIALLY_CONSISTENT: u64 = 0x10;
const WORKGROUP_MEMORY: u64 = 0x100;
const CROSS_WORKGROUP_MEMORY: u64 = 0x200;
const IMAGE_MEMORY: u64 = 0x800;

/// The image operands `Lod`, `SignExtend`, `ZeroExtend` and `Nontemporal`. A format says how its integers are extended.
pub const KNOWN_IMAGE_OPERANDS: u32 = 0x7002;

/// The barrier of a work-group or a sub-group that orders all memory. It also completes asynchronous copies.
pub const fn full_barrier(scope: Scope) -> Op {
    Op::Barrier(scope, Fence { scope, ordering: Ordering::AcquireRelease, global: true, local: true })
}

/// A Scope, if a kernel can name it. One that is not a constant, as in unoptimised code, is taken for the widest.
pub fn scope(number: Option<u64>) -> Option<Scope> {
    let scopes = [Scope::System, Scope::Device, Scope::WorkGroup, Scope::SubGroup, Scope::WorkItem];
    scopes.get(number.unwrap_or(0) as usize).copied()
}

/// The order in a Memory Semantics. One that is not a constant is taken for the strongest.
pub fn ordering(semantics: Option<u64>) -> Ordering {
    let has = |bits| semantics.unwrap_or(u64::MAX) & bits != 0;
    match (has(ACQUIRE | ACQUIRE_RELEASE), has(RELEASE | ACQUIRE_RELEASE)) {
        _ if has(SEQUENTIALLY_CONSISTENT) => Ordering::Sequential,
        (true, true) => Ordering::AcquireRelease,
        (true, false) => Ordering::Acquire,
        (false, true) => Ordering::Release,
        (false, false) => Ordering::Relaxed,
    }
}

/// What a barrier or a fence with this Memory Semantics orders.
pub fn fence(scope: Scope, semantics: Option<u64>) -> Fence {
    let has = |bits| semantics.unwrap_or(u64::MAX) & bits != 0;
    let ordering = match ordering(semantics) {
        // Translators have written OpenCL 1.2's fences and barriers with no order, and those do order accesses.
        Ordering::Relaxed => Ordering::AcquireRelease,
        ordering => ordering,
    };
    Fence { scope, ordering, global: has(CROSS_WORKGROUP_MEMORY | IMAGE_MEMORY), local: has(WORKGROUP_MEMORY) }
}

/// An FP Rounding Mode.
pub fn rounding(number: u64) -> Option<Rounding> {
    [Rounding::NearestEven, Rounding::TowardZero, Rounding::Up, Rounding::Down].get(number as usize).copied()
}

/// How much less SPIR-V's answer is than OpenCL's. It counts channel orders from `CL_R`, and types from `CL_SNORM_INT8`.
pub fn first_code(property: Property) -> u64 {
    match property {
        Property::ChannelOrder => 0x10b0,
        Property::ChannelType => 0x10d0,
        _ => 0,
    }
}

/// What OpenCL C answers when a query like this one is for a dimension past the third: 0 for an id, 1 for a size.
pub fn beyond_the_axes(query: Query) -> u64 {
    u64::from(!matches!(query, Query::LocalId(_) | Query::GroupId(_) | Query::GlobalId(_) | Query::GlobalOffset(_)))
}

/// Whether this is a vector whose elements have no addresses, since memory holds them bit after bit.
pub fn is_packed(ty: Type) -> bool {
    matches!(ty, Type::Vector(scalar, _) if scalar.bits() != 8 * scalar.size())
}

/// Repeats a scalar to the length of `shape`. A vector stays as it is.
pub fn splat(builder: &mut Builder, value: Value, shape: Type) -> Value {
    let ty = builder.ty(value);
    if ty.is_vector() || !shape.is_vector() {
        return value;
    }
    builder.push(Op::Build, shape.with_element(ty), &vec![value; shape.lanes()])
}

/// A generic pointer as one into `space`, or null if it points elsewhere.
pub fn to_named_space(builder: &mut Builder, pointer: Value, space: AddressSpace) -> Value {
    let is_inside = builder.push(Op::InSpace(space), Type::BOOL, &[pointer]);
    let named = builder.cast(Cast::AddressSpace, pointer, Type::pointer(space));
    let null = builder.constant(Type::pointer(space), 0);
    builder.select(is_inside, named, null)
}

/// The first of `flags` if a generic pointer is into local memory, and else the second.
pub(crate) fn by_space(builder: &mut Builder, pointer: Value, flags: [u64; 2]) -> Value {
    let is_local = builder.push(Op::InSpace(AddressSpace::Local), Type::BOOL, &[pointer]);
    let [local, global] = flags.map(|flag| builder.constant(Type::I32, flag));
    builder.select(is_local, local, global)
}

/// `OpGenericPtrMemSemantics`.
pub fn memory_semantics(builder: &mut Builder, pointer: Value) -> Value {
    by_space(builder, pointer, [WORKGROUP_MEMORY, CROSS_WORKGROUP_MEMORY])
}
