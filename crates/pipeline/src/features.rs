//! The extensions and OpenCL 3.0 features of each target. Clang defines their macros, and the platform lists them.

use xebec_isa::Target;

/// Those that every target builds.
const COMMON: &[&str] = &[
    "__cl_clang_function_pointers",
    "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_all_devices",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_ext_fp32_global_atomic_add",
    "__opencl_c_ext_fp32_global_atomic_min_max",
    "__opencl_c_ext_fp32_local_atomic_add",
    "__opencl_c_ext_fp32_local_atomic_min_max",
    "__opencl_c_fp64",
    "__opencl_c_generic_address_space",
    "__opencl_c_int64",
    "__opencl_c_program_scope_global_variables",
    "__opencl_c_subgroups",
    "__opencl_c_work_group_collective_functions",
    "cl_ext_float_atomics",
    "cl_intel_bfloat16_conversions",
    // NEO's `compiler_product_helper.cpp` offers it on every product.
    "cl_intel_split_work_group_barrier",
    "cl_intel_subgroups",
    "cl_intel_subgroups_char",
    "cl_intel_subgroups_long",
    "cl_intel_subgroups_short",
    "cl_khr_byte_addressable_store",
    "cl_khr_fp16",
    "cl_khr_fp64",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "cl_khr_subgroup_extended_types",
    "cl_khr_subgroup_shuffle",
    "cl_khr_subgroup_shuffle_relative",
    "cl_khr_subgroups",
];

/// Those of them that stand for `double`.
pub const DOUBLE_FEATURES: [&str; 2] = ["cl_khr_fp64", "__opencl_c_fp64"];

type Capability = fn(&Target) -> bool;

/// Those that need something of the hardware.
const OPTIONAL: &[(&str, Capability)] = &[
    ("__opencl_c_3d_image_writes", |target| target.has_sampler),
    ("__opencl_c_images", |target| target.has_sampler),
    ("__opencl_c_read_write_images", |target| target.has_sampler),
    ("cl_intel_subgroup_2d_block_io", |target| target.has_2d_blocks),
    ("cl_intel_subgroup_matrix_multiply_accumulate", |target| target.has_systolic),
    ("cl_khr_3d_image_writes", |target| target.has_sampler),
    ("cl_khr_depth_images", |target| target.has_sampler),
];

/// The names of a target's extensions and features.
pub fn features(target: &Target) -> impl Iterator<Item = &'static str> {
    let optional = OPTIONAL.iter().filter(|(_, has)| has(target)).map(|&(name, _)| name);
    COMMON.iter().copied().chain(optional)
}
