//! What a work-item can ask about its place in a launch.

/// The most work-items in a group, on any target.
pub const MAX_GROUP_SIZE: u32 = 1024;

/// The widest SIMD width, on any target.
pub const MAX_SUB_GROUP_SIZE: u32 = 32;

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
