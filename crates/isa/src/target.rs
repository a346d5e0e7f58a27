//! What each GPU can do, as plain data. Passes ask for a capability, never for a product's name.

use crate::binary::{CompactionTables, XE_HPC_TABLES, XE_HPG_TABLES, XE_LP_TABLES};
use crate::timing::{Timing, XE_HPC_TIMING, XE_HPG_TIMING, XE_LP_TIMING};

/// One GPU, in its production stepping.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    /// The name that `--target` takes.
    pub name: &'static str,
    /// The name that `ocloc -device` takes.
    pub ocloc_name: &'static str,
    /// The name that `iga64 -p` takes.
    pub iga_name: &'static str,
    /// `PRODUCT_FAMILY` in Intel's `igfxfmid.h`.
    pub product_family: u32,
    /// `GFXCORE_FAMILY` in Intel's `igfxfmid.h`.
    pub core_family: u32,
    /// Architecture, release and revision, packed as the driver packs them.
    pub product_config: u32,
    /// Bytes in one general register.
    pub register_bytes: u32,
    /// General registers of a thread.
    pub register_count: u32,
    /// General registers of a thread in the large mode, which halves the threads.
    pub large_register_count: Option<u32>,
    /// Accumulators, each as large as a general register. Integers may use only the first two. The large mode has
    /// twice as many.
    pub accumulator_count: u32,
    /// Flag registers, of 32 bits each.
    pub flag_count: u32,
    /// The widths at which a kernel can be dispatched, narrowest first.
    pub simd_widths: &'static [u8],
    /// The most lanes of one memory message.
    pub message_lanes: u8,
    /// Scoreboard tokens of a thread.
    pub token_count: u32,
    /// The same in the large mode.
    pub large_token_count: u32,
    /// In-order pipes: one for all; or float, integer and long; or those and `math` (IGC `hasFourALUPipes`).
    pub in_order_pipes: u8,
    /// Whether the ALU has `add3`.
    pub has_add3: bool,
    /// Whether the ALU has `bfn`.
    pub has_bfn: bool,
    /// Whether there is a matrix engine, for `dpas`.
    pub has_systolic: bool,
    /// Whether the load/store cache moves 2D blocks of a buffer (NEO `isSubgroup2DBlockIOSupported`).
    pub has_2d_blocks: bool,
    /// Whether `math` divides integers and floats, and raises to a power.
    pub has_math_division: bool,
    /// Whether a float's lane can read any element of a register (IGC `supportFloatOr64bRegioning`).
    pub has_float_regions: bool,
    /// Whether `mov` converts a byte that all lanes read to a float (not under IGC `noScalarByteToFloat`).
    pub converts_scalar_bytes: bool,
    /// The result of a three-source instruction starts at a multiple of so many bytes (IGC `get3SrcDstAlign`).
    pub ternary_alignment: u8,
    /// Whether there is a sampler, without which the driver offers no images (IGC `supportsSampler`).
    pub has_sampler: bool,
    /// Whether a kernel loads its payload in a prologue. If not, its registers arrive filled (IGC `loadThreadPayload`).
    pub loads_own_payload: bool,
    /// Whether that prologue uses the data port's block reads, as IGC's does, and not the load/store cache.
    pub has_payload_blocks: bool,
    /// Whether r0 has the thread's index in its work-group.
    pub has_thread_index: bool,
    /// Whether `calla` can take its target from a register (IGC `supportCallaRegSrc`).
    pub has_register_calls: bool,
    /// Whether the driver lets any buffer exceed 4 GB, so that none is reached by offsets.
    pub has_large_buffers: bool,
    /// Whether packed words must keep their lanes' places in a register (IGC `fixByteXBarRestriction`).
    pub packs_in_place: bool,
    /// Whether bytes can be read indirectly and converted to floats (IGC `hasByteALU`, `LowerGEPForPrivMem.cpp`).
    pub has_byte_alu: bool,
    /// Whether accesses to buffers name their cache policies, as IGC's do. If not, the driver's setting holds.
    pub names_cache_policies: bool,
    /// Whether a thread ends by a message to the thread spawner, and not to the gateway.
    pub ends_at_spawner: bool,
    /// Whether a barrier's message counts the threads. If not, it names the barrier by bits 30:24 of r0.2.
    pub barrier_counts_threads: bool,
    /// Whether the ALU has the types `q` and `uq`.
    pub has_int64: bool,
    /// Whether the ALU has the type `df`.
    pub has_float64: bool,
    /// Whether memory is reached through the load/store cache (`ugm`, `slm`).
    pub has_lsc: bool,
    /// Whether pairs of EUs run in lock step, so that a block can run with every lane off.
    pub has_fused_eus: bool,
    /// Hardware threads of one EU, with the usual register count.
    pub threads_per_eu: u32,
    /// The bits of sr0.0 that, side by side, number a thread on the device (IGC `CShader::GetHWTID`).
    /// If there are none, the number is the low ten bits of r0.5.
    pub thread_number_bits: u32,
    /// The most scratch memory of one thread (NEO `getMaxScratchSize`).
    pub scratch_bytes: u32,
    /// EUs that share one local memory, and so can hold one work-group.
    pub eus_per_subslice: u32,
    /// The most local memory of one work-group.
    pub local_memory_bytes: u32,
    /// The most work-items of one work-group.
    pub max_work_group_size: u32,
    /// Bytes of cross-thread data that can travel in the dispatch command.
    pub inline_data_bytes: u32,
    /// The tables by which instructions are compacted.
    pub compaction: &'static CompactionTables,
    /// How long instructions and messages take.
    pub timing: Timing,
    /// The hardware faults that code must avoid.
    pub workarounds: Workarounds,
}

/// Hardware faults, under the ids or names that IGC's `skuwa/` and `visa/` give them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Workarounds {
    /// 22013689345: writes that pass by the L1 cache need an awaited fence before the thread ends.
    pub fence_before_end: bool,
    /// 16013338947: a valid instruction must follow the last end of thread.
    pub instruction_after_end: bool,
    /// 14013672992: the end of thread waits for every in-order pipe.
    pub end_waits_for_all_pipes: bool,
    /// 14017131883: r0 is read-only.
    pub read_only_r0: bool,
    /// 14016880151: with the large register file, a dummy `csel` precedes the end of thread.
    pub select_before_end: bool,
    /// 14012437816: a global fence wider than the local scope must not use the flush type "none".
    pub wide_fence_invalidates: bool,
    /// `hasSLMWARIssue`: a local store or fence waits for earlier local loads to return.
    pub local_write_waits_for_loads: bool,
    /// `hasA0WARHWissue`: a write to a0 waits for every in-order pipe.
    pub address_write_waits: bool,
    /// 15010203763 and 18015444900: a lane of a scratch message moves no qword, and fewer than 8 dwords.
    pub narrow_scratch_elements: bool,
    /// 14015360517: the first instruction needs a mask that is not empty.
    pub first_instruction_unmasked: bool,
    /// 1808850743: a block can run with every lane off, so its NoMask instructions need a guard.
    pub guard_unmasked: bool,
    /// 1807084924: writes to global and local memory need awaited fences before the thread ends.
    pub fence_all_writes_before_end: bool,
    /// 14010017096: acc0 is zeroed before the thread ends.
    pub clear_accumulator_before_end: bool,
    /// 16012061344, 22012856258 and 14018126777: read suppression can supply a stale operand after a branch, a
    /// predicated send or an indirect operand, unless a dummy instruction comes between.
    pub stale_read_suppression: bool,
    /// `fixReadSuppressioninFPU0`: a dummy `csel` separates floats of different data paths.
    pub float_read_suppression: bool,
    /// `PVCSendWARWA`: a write to a send's source needs more than the usual wait for `.src`.
    pub late_send_reads: bool,
    /// `hasRegDistDepIssue`: a distance must name its pipe.
    pub pipes_must_be_named: bool,
}

impl Workarounds {
    const NONE: Workarounds = Workarounds {
        fence_before_end: false,
        instruction_after_end: false,
        end_waits_for_all_pipes: false,
        read_only_r0: false,
        select_before_end: false,
        wide_fence_invalidates: false,
        local_write_waits_for_loads: false,
        address_write_waits: false,
        narrow_scratch_elements: false,
        first_instruction_unmasked: false,
        guard_unmasked: false,
        fence_all_writes_before_end: false,
        clear_accumulator_before_end: false,
        stale_read_suppression: false,
        float_read_suppression: false,
        late_send_reads: false,
        pipes_must_be_named: false,
    };
}

/// Arc A-series (Xe-HPG).
pub static DG2: Target = Target {
    name: "dg2",
    ocloc_name: "12.55.8",
    iga_name: "12p71",
    product_family: 1270,
    core_family: 3079,
    product_config: 0x030d_c008,
    register_bytes: 32,
    register_count: 128,
    large_register_count: Some(256),
    accumulator_count: 4,
    flag_count: 2,
    simd_widths: &[8, 16, 32],
    message_lanes: 16,
    token_count: 16,
    large_token_count: 16,
    in_order_pipes: 3,
    has_add3: true,
    has_bfn: true,
    has_systolic: true,
    has_2d_blocks: false,
    has_math_division: false,
    has_float_regions: false,
    converts_scalar_bytes: false,
    ternary_alignment: 2,
    has_sampler: true,
    loads_own_payload: true,
    has_payload_blocks: true,
    has_thread_index: true,
    has_register_calls: true,
    has_large_buffers: false,
    packs_in_place: false,
    has_byte_alu: true,
    names_cache_policies: true,
    ends_at_spawner: false,
    barrier_counts_threads: true,
    has_int64: false,
    has_float64: false,
    has_lsc: true,
    has_fused_eus: true,
    threads_per_eu: 8,
    thread_number_bits: 0x3fb7,
    scratch_bytes: 256 * 1024,
    eus_per_subslice: 16,
    local_memory_bytes: 64 * 1024,
    max_work_group_size: 1024,
    inline_data_bytes: 32,
    compaction: &XE_HPG_TABLES,
    timing: XE_HPG_TIMING,
    workarounds: Workarounds {
        fence_before_end: true,
        instruction_after_end: true,
        end_waits_for_all_pipes: true,
        read_only_r0: true,
        select_before_end: true,
        wide_fence_invalidates: true,
        local_write_waits_for_loads: true,
        address_write_waits: true,
        narrow_scratch_elements: true,
        first_instruction_unmasked: true,
        ..Workarounds::NONE
    },
};

/// Tiger Lake (Xe-LP).
pub static TGL: Target = Target {
    name: "tgl",
    ocloc_name: "tgllp",
    iga_name: "12p1",
    product_family: 29,
    core_family: 18,
    product_config: 0x0300_0000,
    large_register_count: None,
    accumulator_count: 2,
    in_order_pipes: 1,
    has_add3: false,
    has_bfn: false,
    has_systolic: false,
    has_math_division: true,
    has_float_regions: true,
    converts_scalar_bytes: true,
    ternary_alignment: 8,
    loads_own_payload: false,
    has_thread_index: false,
    has_register_calls: false,
    ends_at_spawner: true,
    barrier_counts_threads: false,
    has_lsc: false,
    threads_per_eu: 7,
    thread_number_bits: 0,
    scratch_bytes: 2 * 1024 * 1024,
    max_work_group_size: 512,
    inline_data_bytes: 0,
    compaction: &XE_LP_TABLES,
    timing: XE_LP_TIMING,
    workarounds: Workarounds {
        instruction_after_end: true,
        end_waits_for_all_pipes: true,
        read_only_r0: true,
        guard_unmasked: true,
        fence_all_writes_before_end: true,
        clear_accumulator_before_end: true,
        stale_read_suppression: true,
        ..Workarounds::NONE
    },
    ..DG2
};

/// Data Center GPU Max (Xe-HPC), in its XT stepping.
pub static PVC: Target = Target {
    name: "pvc",
    ocloc_name: "12.60.7",
    iga_name: "12p72",
    product_family: 1271,
    core_family: 3080,
    product_config: 0x030f_0007,
    register_bytes: 64,
    flag_count: 4,
    simd_widths: &[16, 32],
    message_lanes: 32,
    large_token_count: 32,
    in_order_pipes: 4,
    has_2d_blocks: true,
    has_sampler: false,
    has_payload_blocks: false,
    has_large_buffers: true,
    packs_in_place: true,
    has_byte_alu: false,
    names_cache_policies: false,
    has_int64: true,
    has_float64: true,
    has_fused_eus: false,
    thread_number_bits: 0x7f37,
    eus_per_subslice: 8,
    local_memory_bytes: 128 * 1024,
    // The dispatch command has room for some, but the IGC that we check against uses none.
    inline_data_bytes: 0,
    compaction: &XE_HPC_TABLES,
    timing: XE_HPC_TIMING,
    workarounds: Workarounds {
        local_write_waits_for_loads: true,
        address_write_waits: true,
        first_instruction_unmasked: true,
        float_read_suppression: true,
        late_send_reads: true,
        pipes_must_be_named: true,
        ..Workarounds::NONE
    },
    ..DG2
};

/// Every target, the default first.
pub static TARGETS: &[&Target] = &[&DG2, &TGL, &PVC];

impl Target {
    /// The target that `--target` calls `name`.
    pub fn named(name: &str) -> Option<&'static Target> {
        TARGETS.iter().copied().find(|target| target.name == name)
    }

    /// The target that a binary's notes name. A product family of zero means that there is no such note.
    pub fn of_families(product_family: u32, core_family: u32) -> Option<&'static Target> {
        TARGETS.iter().copied().find(|target| match product_family {
            0 => core_family == target.core_family,
            family => family == target.product_family,
        })
    }

    /// The general registers that `bytes` bytes fill.
    pub const fn registers_for(&self, bytes: u32) -> u32 {
        bytes.div_ceil(self.register_bytes)
    }

    /// The lanes of a legacy message whose descriptor says `lanes`: none has fewer than a register of dwords.
    pub fn legacy_lanes(&self, lanes: u8) -> u8 {
        lanes.max((self.register_bytes / 4) as u8)
    }

    /// General registers of a thread in the mode that has the most.
    pub fn max_register_count(&self) -> u32 {
        self.large_register_count.unwrap_or(self.register_count)
    }
}
