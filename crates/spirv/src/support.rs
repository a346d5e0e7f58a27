//! Which parts of SPIR-V are refused, and by what name.
//!
//! Declaring a capability changes nothing by itself, so a known one is let through: its instructions, types,
//! decorations and execution modes are refused where a kernel reaches them.

use spirv::{AddressingModel, Capability, ExecutionModel, MemoryModel, Op};

use crate::error::{Error, Problem, Result, ensure, enumerant, problem};
use crate::words::{HEADER_WORDS, Instruction, string};

/// The extensions that are supported. Programs probe for one by compiling a module that does no more than declare it.
const EXTENSIONS: &[&str] = &[
    "SPV_EXT_arithmetic_fence",
    "SPV_EXT_optnone",
    "SPV_EXT_relaxed_printf_string_address_space",
    "SPV_EXT_shader_atomic_float_add",
    "SPV_EXT_shader_atomic_float_min_max",
    "SPV_INTEL_2d_block_io",
    "SPV_INTEL_arbitrary_precision_integers",
    "SPV_INTEL_arithmetic_fence",
    "SPV_INTEL_bfloat16_conversion",
    "SPV_INTEL_cache_controls",
    "SPV_INTEL_fp_fast_math_mode",
    "SPV_INTEL_function_pointers",
    "SPV_INTEL_kernel_attributes",
    "SPV_INTEL_long_composites",
    "SPV_INTEL_long_constant_composite",
    "SPV_INTEL_memory_access_aliasing",
    "SPV_INTEL_non_constant_addrspace_printf",
    "SPV_INTEL_optnone",
    "SPV_INTEL_split_barrier",
    "SPV_INTEL_subgroup_matrix_multiply_accumulate",
    "SPV_INTEL_subgroups",
    "SPV_INTEL_unstructured_loop_controls",
    "SPV_INTEL_usm_storage_classes",
    "SPV_INTEL_variable_length_array",
    "SPV_KHR_bit_instructions",
    "SPV_KHR_expect_assume",
    "SPV_KHR_float_controls",
    "SPV_KHR_linkonce_odr",
    "SPV_KHR_no_integer_wrap_decoration",
    "SPV_KHR_non_semantic_info",
    "SPV_KHR_uniform_group_instructions",
];

/// The capability of `SPV_INTEL_non_constant_addrspace_printf`, which Khronos's grammar lacks.
const NON_CONSTANT_PRINTF: u32 = 6411;

/// Words in the names of opcodes, and the feature that each belongs to. The first match counts.
const FEATURES: &[(&str, &str)] = &[
    ("ImageQueryLevels", "mipmaps"),
    ("ImageQuerySamples", "multisampled images"),
    ("Pipe", "pipes"),
    ("ReserveId", "pipes"),
    ("Event", "device-side queues"),
    ("ueue", "device-side queues"),
    ("NDRange", "device-side queues"),
    ("GetKernel", "device-side queues"),
    ("GroupNonUniform", "non-uniform sub-group functions other than shuffles"),
    ("Asm", "inline assembly statements"),
    ("Matrix", "matrices"),
];

#[cold]
pub fn unsupported(op: Op) -> Problem {
    let name = format!("{op:?}");
    match FEATURES.iter().find(|(word, _)| name.contains(word)) {
        Some((_, feature)) => problem!("{feature} are not supported"),
        None => problem!("Op{name} is not supported here"),
    }
}

/// Finds the reasons that explain the others: a shader has extensions of its own, and an extension has capabilities.
///
/// The capability `Shader` tells nothing, since LLVM's translator declares it for `OpBitReverse`.
pub fn check_preamble(words: &[u32]) -> Result<(), Error> {
    let (mut offset, mut extensions) = (HEADER_WORDS as u32, Ok(()));
    while (offset as usize) < words.len() {
        let instruction = Instruction::at(words, offset)?;
        let is_shader = match (instruction.op(), instruction.operands) {
            (Ok(Op::MemoryModel), &[_, model]) => {
                MemoryModel::from_u32(model).is_some_and(|it| it != MemoryModel::OpenCL)
            }
            (Ok(Op::EntryPoint), &[model, ..]) => {
                ExecutionModel::from_u32(model).is_some_and(|it| it != ExecutionModel::Kernel)
            }
            (Ok(Op::Extension), name) => {
                extensions = extensions.and_then(|()| check_extension(&string(name)).map_err(|it| it.at(instruction)));
                false
            }
            (Ok(Op::Capability | Op::ExtInstImport), _) => false,
            _ => break,
        };
        if is_shader {
            let advice = "give it to a graphics driver, or write it as a kernel in OpenCL C or SYCL";
            return Err(problem!("the module is a Vulkan or OpenGL shader, not a kernel: {advice}").at(instruction));
        }
        offset = instruction.end();
    }
    extensions
}

pub fn check_extension(name: &str) -> Result<()> {
    ensure!(EXTENSIONS.contains(&name), "unknown extension {name}");
    Ok(())
}

pub fn check_capability(number: u32) -> Result<()> {
    let is_known = Capability::from_u32(number).is_some() || number == NON_CONSTANT_PRINTF;
    ensure!(is_known, "the capability number {number} is not supported");
    Ok(())
}

pub fn check_memory_model(addressing: u32, memory: u32) -> Result<()> {
    ensure!(
        addressing == AddressingModel::Physical64 as u32,
        "the addressing model {} is not supported: only Physical64 is (compile for spir64)",
        enumerant(AddressingModel::from_u32(addressing), addressing)
    );
    ensure!(
        memory == MemoryModel::OpenCL as u32,
        "the memory model {} is not supported: only OpenCL is",
        enumerant(MemoryModel::from_u32(memory), memory)
    );
    Ok(())
}
