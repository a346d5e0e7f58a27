//! The simulated GPU, and what it says of itself (section 4.2). What the language has comes from the compiler's list.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Instant;

use opencl_sys::*;
use xebec_isa::{Product, Target};
use xebec_pipeline::features;
use xebec_runtime::INTEL_VENDOR_ID;
use xebec_sim::{Image, ImageType};

use crate::boundary::Out;
use crate::info::Info;
use crate::object::{Identity, object};
use crate::platform::{self, PLATFORM};
use crate::program::compiler::Compiler;
use crate::{Result, ensure};

/// Applications size their work by these three, so they suit the host that simulates it and not the real GPU.
const COMPUTE_UNITS: cl_uint = 2;
const MEMORY_BYTES: u64 = 4 << 30;
pub const LARGEST_ALLOCATION: usize = 1 << 30;
/// The alignment of `long16`.
pub const ALIGNMENT: usize = 128;
/// The minor versions of SPIR-V 1 that are read.
const SPIRV_VERSIONS: std::ops::RangeInclusive<u32> = 0..=6;

pub struct Device {
    pub target: &'static Target,
    pub compiler: Compiler,
    /// Bytes after each buffer, and after local memory, that kernels may touch, if the user has chosen. Otherwise a load
    /// just past a buffer gets a warning.
    pub padding: Option<u16>,
    started: Instant,
    identity: Identity,
}
object!(Device, CL_INVALID_DEVICE);

impl Device {
    pub fn new(target: &'static Target, compiler: Compiler, padding: Option<u16>) -> Device {
        Device { target, compiler, padding, started: Instant::now(), identity: Identity::new() }
    }

    /// The host's time, in nanoseconds.
    pub fn now(&self) -> u64 {
        self.started.elapsed().as_nanos() as u64
    }

    pub fn has_feature(&self, name: &str) -> bool {
        features(self.target).any(|feature| feature == name)
    }

    pub fn has_images(&self) -> bool {
        self.has_feature("__opencl_c_images")
    }
}

pub fn info(device: Arc<Device>, name: cl_device_info) -> Result<Info> {
    let answer = identity(&device, name).or_else(|| limit(device.target, name)).or_else(|| language(&device, name));
    answer.or_else(|| image_limit(&device, name)).or_else(|| absence(name)).ok_or(CL_INVALID_VALUE)
}

fn identity(device: &Device, name: cl_device_info) -> Option<Info> {
    Some(match name {
        CL_DEVICE_TYPE => Info::of(CL_DEVICE_TYPE_GPU),
        CL_DEVICE_NAME => {
            let compiler = if device.compiler == Compiler::Ocloc { " with ocloc" } else { "" };
            Info::text(format!("Xebec simulator of {}{compiler}", device.target.name))
        }
        // Applications should take the paths that they take on the real GPU.
        CL_DEVICE_VENDOR => Info::text("Intel(R) Corporation"),
        CL_DEVICE_VENDOR_ID => Info::of(INTEL_VENDOR_ID),
        // By this the layer and `xebec run --gpu` know the target.
        CL_DEVICE_IP_VERSION_INTEL => Info::of(Product::named(device.target.name)?.ip_version),
        CL_DEVICE_PLATFORM => Info::object(&**PLATFORM),
        CL_DEVICE_PROFILE => Info::text("FULL_PROFILE"),
        CL_DEVICE_VERSION => platform::version_text(),
        CL_DEVICE_NUMERIC_VERSION => Info::of(platform::VERSION),
        CL_DRIVER_VERSION => Info::text(env!("CARGO_PKG_VERSION")),
        CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED => Info::text("v0000-01-01-00"),
        CL_DEVICE_REFERENCE_COUNT => Info::of(1u32),
        CL_DEVICE_AVAILABLE
        | CL_DEVICE_COMPILER_AVAILABLE
        | CL_DEVICE_LINKER_AVAILABLE
        | CL_DEVICE_ENDIAN_LITTLE
        | CL_DEVICE_PREFERRED_INTEROP_USER_SYNC
        | CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT => Info::flag(true),
        CL_DEVICE_EXECUTION_CAPABILITIES => Info::of(CL_EXEC_KERNEL),
        CL_DEVICE_QUEUE_ON_HOST_PROPERTIES => Info::of(CL_QUEUE_PROFILING_ENABLE),
        CL_DEVICE_PROFILING_TIMER_RESOLUTION => Info::of(1usize),
        _ => return None,
    })
}

fn limit(target: &Target, name: cl_device_info) -> Option<Info> {
    let group = target.max_work_group_size as usize;
    let widths = || target.simd_widths.iter().map(|&width| usize::from(width));
    Some(match name {
        CL_DEVICE_MAX_COMPUTE_UNITS => Info::of(COMPUTE_UNITS),
        CL_DEVICE_MAX_CLOCK_FREQUENCY => Info::of(1u32),
        CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS => Info::of(3u32),
        CL_DEVICE_MAX_WORK_ITEM_SIZES => Info::of([group; 3]),
        CL_DEVICE_MAX_WORK_GROUP_SIZE => Info::of(group),
        CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => Info::of(widths().max()?),
        CL_DEVICE_MAX_NUM_SUB_GROUPS => Info::of((group / widths().min()?) as cl_uint),
        CL_DEVICE_SUB_GROUP_SIZES_INTEL => Info::list(&widths().collect::<Vec<_>>()),
        CL_DEVICE_ADDRESS_BITS => Info::of(64u32),
        CL_DEVICE_GLOBAL_MEM_SIZE => Info::of(MEMORY_BYTES),
        CL_DEVICE_MAX_MEM_ALLOC_SIZE | CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE => Info::of(LARGEST_ALLOCATION as u64),
        CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE | CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE => Info::of(64usize << 10),
        CL_DEVICE_MAX_CONSTANT_ARGS => Info::of(8u32),
        CL_DEVICE_MAX_PARAMETER_SIZE => Info::of(2048usize),
        CL_DEVICE_MEM_BASE_ADDR_ALIGN => Info::of(ALIGNMENT as cl_uint * 8),
        CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE => Info::of(ALIGNMENT as cl_uint),
        CL_DEVICE_GLOBAL_MEM_CACHE_TYPE => Info::of(CL_READ_WRITE_CACHE),
        CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE => Info::of(64u32),
        CL_DEVICE_GLOBAL_MEM_CACHE_SIZE => Info::of(4u64 << 20),
        CL_DEVICE_LOCAL_MEM_TYPE => Info::of(CL_LOCAL),
        CL_DEVICE_LOCAL_MEM_SIZE => Info::of(u64::from(target.local_memory_bytes)),
        CL_DEVICE_PRINTF_BUFFER_SIZE => Info::of(xebec_sim::PRINTF_BYTES),
        _ => return None,
    })
}

// The queries of `cl_ext_float_atomics`, and its bits for loads and stores, addition, and minimum and maximum, in global
// and in local memory (`cl_ext.h`).
const SINGLE_FP_ATOMIC_CAPABILITIES: cl_device_info = 0x4231;
const DOUBLE_FP_ATOMIC_CAPABILITIES: cl_device_info = 0x4232;
const HALF_FP_ATOMIC_CAPABILITIES: cl_device_info = 0x4233;
const ALL_FP_ATOMICS: cl_bitfield = 0b111 | 0b111 << 16;

fn language(device: &Device, name: cl_device_info) -> Option<Info> {
    let has_feature = |feature| device.has_feature(feature);
    let starting = |start| features(device.target).filter(move |name| name.starts_with(start));
    let extensions = || starting("cl_").chain(platform::EXTENSIONS);
    let when = |feature, bits: cl_bitfield| if has_feature(feature) { bits } else { 0 };
    let atomics = CL_DEVICE_ATOMIC_ORDER_RELAXED
        | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP
        | when("__opencl_c_atomic_order_acq_rel", CL_DEVICE_ATOMIC_ORDER_ACQ_REL)
        | when("__opencl_c_atomic_order_seq_cst", CL_DEVICE_ATOMIC_ORDER_SEQ_CST)
        | when("__opencl_c_atomic_scope_device", CL_DEVICE_ATOMIC_SCOPE_DEVICE)
        | when("__opencl_c_atomic_scope_all_devices", CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES);
    let floats = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_FMA;
    Some(match name {
        CL_DEVICE_EXTENSIONS => Info::text(extensions().collect::<Vec<_>>().join(" ")),
        CL_DEVICE_EXTENSIONS_WITH_VERSION => Info::versions(extensions().map(|name| (name, make_version(1, 0, 0)))),
        CL_DEVICE_OPENCL_C_FEATURES => Info::versions(starting("__opencl_c_").map(|name| (name, platform::VERSION))),
        // Section 4.2 would have 1.2 here. But applications from before 3.0 ask this before they use generic pointers.
        CL_DEVICE_OPENCL_C_VERSION => Info::text("OpenCL C 3.0 "),
        // 2.0 is accepted, but may be listed only with pipes and device-side enqueue.
        CL_DEVICE_OPENCL_C_ALL_VERSIONS => Info::versions(
            [(1, 0), (1, 1), (1, 2), (3, 0)].map(|(major, minor)| ("OpenCL C", make_version(major, minor, 0))),
        ),
        CL_DEVICE_IL_VERSION => {
            Info::text(SPIRV_VERSIONS.map(|minor| format!("SPIR-V_1.{minor}")).collect::<Vec<_>>().join(" "))
        }
        CL_DEVICE_ILS_WITH_VERSION => Info::versions(SPIRV_VERSIONS.map(|minor| ("SPIR-V", make_version(1, minor, 0)))),
        CL_DEVICE_SINGLE_FP_CONFIG => Info::of(floats | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
        CL_DEVICE_HALF_FP_CONFIG => Info::of(when("cl_khr_fp16", floats)),
        CL_DEVICE_DOUBLE_FP_CONFIG => Info::of(when("cl_khr_fp64", floats)),
        SINGLE_FP_ATOMIC_CAPABILITIES => Info::of(when("cl_ext_float_atomics", ALL_FP_ATOMICS)),
        DOUBLE_FP_ATOMIC_CAPABILITIES | HALF_FP_ATOMIC_CAPABILITIES => Info::of(0_u64),
        CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES => Info::of(atomics),
        CL_DEVICE_ATOMIC_FENCE_CAPABILITIES => Info::of(atomics | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM),
        CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT => Info::flag(has_feature("__opencl_c_generic_address_space")),
        CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT => {
            Info::flag(has_feature("__opencl_c_work_group_collective_functions"))
        }
        // `cl_khr_subgroups` implies it, and the simulator's threads take turns.
        CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS => Info::flag(has_feature("cl_khr_subgroups")),
        // Work-items are the lanes, so vectors gain nothing.
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR..=CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT
        | CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR..=CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT => Info::of(1u32),
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF | CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF => {
            Info::of(cl_uint::from(has_feature("cl_khr_fp16")))
        }
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE | CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE => {
            Info::of(cl_uint::from(has_feature("cl_khr_fp64")))
        }
        _ => return None,
    })
}

fn image_limit(device: &Device, name: cl_device_info) -> Option<Info> {
    let has_images = device.has_images();
    let size = |kind, dimension: usize| Info::of(if has_images { Image::largest(kind)[dimension] as usize } else { 0 });
    let count = |feature, count: cl_uint| Info::of(if device.has_feature(feature) { count } else { 0 });
    Some(match name {
        CL_DEVICE_IMAGE_SUPPORT => Info::flag(has_images),
        CL_DEVICE_MAX_READ_IMAGE_ARGS | CL_DEVICE_MAX_WRITE_IMAGE_ARGS => count("__opencl_c_images", 128),
        CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS => count("__opencl_c_read_write_images", 128),
        CL_DEVICE_MAX_SAMPLERS => count("__opencl_c_images", 16),
        CL_DEVICE_IMAGE2D_MAX_WIDTH => size(ImageType::Image2d, 0),
        CL_DEVICE_IMAGE2D_MAX_HEIGHT => size(ImageType::Image2d, 1),
        CL_DEVICE_IMAGE3D_MAX_WIDTH => size(ImageType::Image3d, 0),
        CL_DEVICE_IMAGE3D_MAX_HEIGHT => size(ImageType::Image3d, 1),
        CL_DEVICE_IMAGE3D_MAX_DEPTH => size(ImageType::Image3d, 2),
        CL_DEVICE_IMAGE_MAX_BUFFER_SIZE => size(ImageType::Buffer, 0),
        CL_DEVICE_IMAGE_MAX_ARRAY_SIZE => size(ImageType::Image2dArray, 2),
        _ => return None,
    })
}

/// The answers of a device without an optional feature (appendix H).
fn absence(name: cl_device_info) -> Option<Info> {
    Some(match name {
        CL_DEVICE_ERROR_CORRECTION_SUPPORT | CL_DEVICE_HOST_UNIFIED_MEMORY | CL_DEVICE_PIPE_SUPPORT => {
            Info::flag(false)
        }
        CL_DEVICE_PARTITION_MAX_SUB_DEVICES
        | CL_DEVICE_IMAGE_PITCH_ALIGNMENT
        | CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT
        | CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE
        | CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE
        | CL_DEVICE_MAX_ON_DEVICE_QUEUES
        | CL_DEVICE_MAX_ON_DEVICE_EVENTS
        | CL_DEVICE_MAX_PIPE_ARGS
        | CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS
        | CL_DEVICE_PIPE_MAX_PACKET_SIZE
        | CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT => Info::of::<cl_uint>(0),
        CL_DEVICE_PARTITION_AFFINITY_DOMAIN
        | CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES
        | CL_DEVICE_SVM_CAPABILITIES
        | CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES => Info::of(0_u64),
        CL_DEVICE_PARENT_DEVICE | CL_DEVICE_PARTITION_PROPERTIES => Info::null(),
        CL_DEVICE_PARTITION_TYPE | CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION => Info::empty(),
        CL_DEVICE_BUILT_IN_KERNELS => Info::text(""),
        _ => return None,
    })
}

pub fn partition(_: Arc<Device>) -> Result<Infallible> {
    Err(CL_INVALID_VALUE)
}

pub fn host_timer(device: Arc<Device>, host: Out<cl_ulong>) -> Result {
    ensure(host.is_wanted(), CL_INVALID_VALUE).map(|()| host.write(device.now()))
}

pub fn both_timers(device: Arc<Device>, own: Out<cl_ulong>, host: Out<cl_ulong>) -> Result {
    ensure(own.is_wanted() && host.is_wanted(), CL_INVALID_VALUE)?;
    let now = device.now();
    own.write(now);
    host.write(now);
    Ok(())
}
