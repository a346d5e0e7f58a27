//! How long things take, as plain data for the simulator's estimate of cycles. None of it was measured by us.
//!
//! "IGC" is `XELatencyInfo` and `LatencyTableXe` in its `visa/LocalScheduler/LatencyTable.{h,cpp}`, unless another file
//! is named. "Mesa" is its `brw_analysis_performance.cpp`. "The guide" is Intel's oneAPI GPU Optimization Guide.

/// One GPU's timing, in cycles of an EU. A *pass* is a register's worth of an instruction's lanes, and takes a cycle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Timing {
    /// Instructions that an EU starts in one cycle, from different threads (IGC `HWCaps.inc`, `getCoIssueUints`).
    pub issue_width: u32,
    /// From the start of a pass to its result in a general register (IGC `FPU`).
    pub result_latency: u32,
    /// The same for an accumulator (IGC `FPU_ACC`).
    pub accumulator_latency: u32,
    /// The same for a flag or a0 (IGC `ARF`).
    pub flag_latency: u32,
    /// What a pass takes in the math unit (IGC `OC_MATH`, `DELTA_MATH`).
    pub math_pass: u32,
    /// From the start of such a pass to its result (IGC `MATH`).
    pub math_latency: u32,
    /// From the start of a `dpas` of 1, 2, 4 or 8 rows to its result (IGC `getDPASLatency`). The engine takes a row in a
    /// cycle (the same, `DPAS`).
    pub matrix_latencies: [u32; 4],
    /// How long any branch holds its thread (Mesa, for `if`, `endif` and `while`).
    pub branch: u32,
    /// How long one that jumps does (IGC `BRANCH`).
    pub jump: u32,
    /// Adjacent registers in one of the two banks (IGC `G4_BB.cpp`, `getConflictTimesForTGL`).
    pub bank_registers: u32,
    /// The bundles that a bank is divided into (the same).
    pub bundles: u32,
    /// What a conflict adds to its pass (Mesa, `df_sc`).
    pub bank_conflict: u32,
    /// Until a message starts to read its payload, at a register a cycle (IGC `SEND_ARB`).
    pub message_start: u32,
    /// The latency of local memory (IGC `SLM16`).
    pub local_latency: u32,
    /// That of a load that hits the L1 cache (IGC `LSC_UNTYPED_L1`).
    pub cached_latency: u32,
    /// That of one that goes to the L3 cache (IGC `LSC_UNTYPED_L3`, `LSC_TYPED_L3`).
    pub uncached_latency: u32,
    /// That of the sampler (IGC `SAMPLER_L3`).
    pub sampler_latency: u32,
    /// That of a fence on local memory (IGC `SLM_FENCE`).
    pub local_fence_latency: u32,
    /// That of any other fence (IGC `LSC_UNTYPED_FENCE`).
    pub fence_latency: u32,
    /// From the last thread's arrival at a barrier until all go on (IGC `BARRIER`).
    pub barrier_latency: u32,
    /// Banks of local memory, each of which serves a dword in a cycle (the guide, "Shared Local Memory").
    pub local_banks: u32,
    /// The bytes of a cache line. That a subslice's units move one in a cycle is our assumption, made by analogy with
    /// local memory: neither compiler has a measured figure.
    pub line_bytes: u32,
    /// Lanes of an image message that a subslice serves in a cycle (Mesa: 16 cycles for 8 lanes, in each of 16 EUs).
    pub image_lanes: u32,
    /// The local memory that a subslice's work-groups share (Mesa, `intel_device_info_get_max_preferred_slm_size`).
    pub subslice_local_bytes: u32,
}

pub(crate) const XE_HPG_TIMING: Timing = Timing {
    issue_width: 2,
    result_latency: 10,
    accumulator_latency: 6,
    flag_latency: 16,
    math_pass: 4,
    math_latency: 17,
    matrix_latencies: [21, 22, 32, 32],
    branch: 8,
    jump: 23,
    bank_registers: 2,
    bundles: 16,
    bank_conflict: 1,
    message_start: 8,
    local_latency: 28,
    cached_latency: 45,
    uncached_latency: 200,
    sampler_latency: 214,
    local_fence_latency: 23,
    fence_latency: 35,
    barrier_latency: 30,
    local_banks: 16,
    line_bytes: 64,
    image_lanes: 8,
    subslice_local_bytes: 128 * 1024,
};

/// With one pipe and no L1 cache for data (IGC `DP_L3`, `hasSingleALUPipe`, `hasOneGRFBank16Bundles`).
pub(crate) const XE_LP_TIMING: Timing = Timing {
    issue_width: 1,
    bank_registers: 1,
    cached_latency: 146,
    uncached_latency: 146,
    fence_latency: 146,
    subslice_local_bytes: 64 * 1024,
    ..XE_HPG_TIMING
};

/// IGC has one table of latencies for both, but for `dpas`. The banks alternate by register (`hasOneGRFBank16Bundles`).
pub(crate) const XE_HPC_TIMING: Timing =
    Timing { bank_registers: 1, matrix_latencies: [22, 23, 25, 29], ..XE_HPG_TIMING };
