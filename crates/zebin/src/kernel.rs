//! One kernel: its code, and what the driver must know to dispatch it.

use serde::Deserialize;

use crate::keywords::*;
use crate::program::{IMPLICIT_ARGUMENTS_SYMBOL, Relocation};

/// A kernel's machine code and metadata.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Kernel {
    /// The name that the host asks for.
    pub name: String,
    /// The section `.text.NAME`.
    #[serde(skip)]
    pub code: Vec<u8>,
    /// Places in `code` that the driver patches.
    #[serde(skip)]
    pub relocations: Vec<Relocation>,
    /// Attributes from the source, which the host can query.
    pub user_attributes: UserAttributes,
    /// What a thread needs from the hardware.
    pub execution_env: ExecutionEnvironment,
    /// The cross-thread payload. A parameter may have several entries.
    pub payload_arguments: Vec<PayloadArgument>,
    /// The per-thread payload.
    pub per_thread_payload_arguments: Vec<PerThreadArgument>,
    /// The binding table.
    pub binding_table_indices: Vec<Binding>,
    /// Private and scratch memory.
    pub per_thread_memory_buffers: Vec<MemoryBuffer>,
    /// Samplers that the source declares.
    pub inline_samplers: Vec<InlineSampler>,
    /// The parameters as the source declares them (`kernels_misc_info`). Optional.
    #[serde(skip)]
    pub argument_info: Vec<ArgumentInfo>,
}

impl Kernel {
    /// The size of the cross-thread payload, inline data included: the driver rounds it up to 32 bytes.
    pub fn cross_thread_size(&self) -> u32 {
        let ends = self.payload_arguments.iter().map(|argument| argument.offset.saturating_add(argument.size));
        ends.max().unwrap_or(0).saturating_add(31) & !31
    }

    /// How many parameters the host sets.
    pub fn parameter_count(&self) -> usize {
        let in_payload = self.payload_arguments.iter().filter_map(|argument| argument.arg_index);
        let declared = self.argument_info.iter().map(|info| info.index);
        in_payload.chain(declared).max().map_or(0, |last| last as usize + 1)
    }

    /// Whether the driver puts implicit arguments ahead of the payload (NEO, `Linker::resolveImplicitArgs`).
    pub fn has_implicit_arguments(&self) -> bool {
        self.execution_env.has_stack_calls
            && self.relocations.iter().any(|relocation| relocation.symbol == IMPLICIT_ARGUMENTS_SYMBOL)
    }

    /// The bytes of scratch memory that each thread asks for.
    pub fn scratch_size(&self) -> u32 {
        let scratch = self.per_thread_memory_buffers.iter().filter(|buffer| buffer.kind == BufferType::Scratch);
        scratch.fold(0, |sum, buffer| sum.saturating_add(buffer.size))
    }

    /// Those among them that may hold spills. A binary does not say how a buffer for both uses is divided.
    pub fn spill_size(&self) -> u32 {
        let scratch = self.per_thread_memory_buffers.iter().filter(|buffer| buffer.kind == BufferType::Scratch);
        let spills = scratch.filter(|buffer| buffer.usage != BufferUsage::Private);
        spills.fold(0, |sum, buffer| sum.saturating_add(buffer.size))
    }
}

/// What a thread needs from the hardware. Zero, `false` and `None` are left out of the file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct ExecutionEnvironment {
    /// Work-items in a thread: 8, 16 or 32.
    pub simd_size: u32,
    /// Registers in a thread: 128 or 256.
    pub grf_count: u32,
    /// Hardware barriers that a work-group uses.
    pub barrier_count: u32,
    /// Bytes of shared local memory, not counting local pointer parameters.
    pub slm_size: u32,
    /// Bytes of a thread's spills, for tools such as Triton. At our version of the metadata no driver uses it.
    pub spill_size: u32,
    /// Leading bytes of the cross-thread payload that arrive in a register.
    pub inline_data_payload_size: u32,
    /// The second entry point, used when the hardware makes the local ids.
    pub offset_to_skip_per_thread_data_load: u32,
    /// The sub-group size that the source demands.
    pub required_sub_group_size: u32,
    /// The work-group size that the source demands.
    pub required_work_group_size: Option<[u32; 3]>,
    /// The dimensions, fastest first, in which work-items fill a thread's lanes.
    pub work_group_walk_order_dimensions: Option<[u32; 3]>,
    /// The thread must not be preempted.
    pub disable_mid_thread_preemption: bool,
    /// Buffers may be larger than 4 GiB.
    pub has_4gb_buffers: bool,
    /// The code uses the matrix engine.
    pub has_dpas: bool,
    /// The code fences image accesses.
    pub has_fence_for_image_access: bool,
    /// The code has atomics on global memory.
    pub has_global_atomics: bool,
    /// The code writes only through the binding table.
    pub has_no_stateless_write: bool,
    /// The code makes stack calls.
    pub has_stack_calls: bool,
    /// The code must not run on fused EUs.
    pub require_disable_eufusion: bool,
    /// Sub-groups make progress independently of each other.
    pub subgroup_independent_forward_progress: bool,
}

/// Kernel attributes from the source.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct UserAttributes {
    /// `reqd_work_group_size`.
    pub reqd_work_group_size: Option<[u32; 3]>,
    /// `work_group_size_hint`.
    pub work_group_size_hint: Option<[u32; 3]>,
    /// `intel_reqd_sub_group_size`.
    pub intel_reqd_sub_group_size: Option<u32>,
    /// `intel_reqd_workgroup_walk_order`.
    pub intel_reqd_workgroup_walk_order: Option<[u32; 3]>,
    /// `vec_type_hint`, such as `float4`.
    pub vec_type_hint: Option<String>,
}

/// One slot of the cross-thread payload.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct PayloadArgument {
    /// What goes there.
    pub arg_type: ArgumentType,
    /// Bytes from the start of the cross-thread payload.
    #[serde(default)]
    pub offset: u32,
    /// Bytes in the slot; zero for a pointer that only has a binding.
    #[serde(default)]
    pub size: u32,
    /// The parameter that the slot belongs to.
    pub arg_index: Option<u32>,
    /// For a piece of a by-value parameter: where in the value it starts.
    pub source_offset: Option<u32>,
    /// For a pointer: how it is addressed.
    pub addrmode: Option<AddressMode>,
    /// For a pointer: what it names.
    pub addrspace: Option<AddressSpace>,
    /// For a pointer: what the kernel does with it.
    pub access_type: Option<Access>,
    /// For a local pointer: the alignment of its memory.
    pub slm_alignment: Option<u32>,
    /// For an image: its shape.
    pub image_type: Option<ImageType>,
    /// For a sampler: its place in the sampler table.
    pub sampler_index: Option<u32>,
    /// For a sampler: its kind.
    pub sampler_type: Option<SamplerType>,
}

impl PayloadArgument {
    /// A slot with none of the optional fields.
    pub fn new(arg_type: ArgumentType, offset: u32, size: u32) -> Self {
        PayloadArgument {
            arg_type,
            offset,
            size,
            arg_index: None,
            source_offset: None,
            addrmode: None,
            addrspace: None,
            access_type: None,
            slm_alignment: None,
            image_type: None,
            sampler_index: None,
            sampler_type: None,
        }
    }
}

/// One slot of the per-thread payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub struct PerThreadArgument {
    /// What goes there.
    pub arg_type: PerThreadType,
    /// Always zero.
    pub offset: u32,
    /// Bytes in the slot, from which the driver tells how many dimensions to supply.
    pub size: u32,
}

/// One entry of the binding table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub struct Binding {
    /// The index that messages name.
    pub bti_value: u32,
    /// The parameter bound there.
    pub arg_index: u32,
}

/// Memory that the driver allocates for each thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub struct MemoryBuffer {
    /// Where it lives.
    #[serde(rename = "type")]
    pub kind: BufferType,
    /// What it holds.
    pub usage: BufferUsage,
    /// Its size in bytes.
    pub size: u32,
    /// Which of the two scratch spaces it is.
    #[serde(default)]
    pub slot: u32,
    /// `size` is for each lane, not for the thread.
    #[serde(default)]
    pub is_simt_thread: bool,
}

/// A sampler that the source declares, and the driver creates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub struct InlineSampler {
    /// Its place in the sampler table.
    pub sampler_index: u32,
    /// What happens outside the image.
    pub addrmode: SamplerAddressing,
    /// How texels are combined.
    pub filtermode: SamplerFilter,
    /// Coordinates run from 0 to 1.
    #[serde(default)]
    pub normalized: bool,
}

/// A parameter as the source declares it, for `clGetKernelArgInfo`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct ArgumentInfo {
    /// Its position.
    pub index: u32,
    /// Its name; may be empty.
    pub name: String,
    /// `__global`, `__constant`, `__local` or `__private`.
    pub address_qualifier: String,
    /// `NONE`, `__read_only`, `__write_only` or `__read_write`.
    pub access_qualifier: String,
    /// The type and, after a semicolon, the parameter's size in bytes: `float4*;8`.
    pub type_name: String,
    /// `NONE`, or any of `const`, `restrict` and `volatile` with spaces between.
    pub type_qualifiers: String,
}

impl ArgumentInfo {
    /// The type's name and the parameter's size.
    pub fn type_and_size(&self) -> (&str, Option<u32>) {
        self.type_name.rsplit_once(';').map_or((&self.type_name, None), |(name, size)| (name, size.parse().ok()))
    }
}
