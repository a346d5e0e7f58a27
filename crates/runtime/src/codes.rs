//! OpenCL's numbers for the kinds of image and the modes of a sampler.

use opencl_sys::*;
use xebec_zebin::{ImageType, SamplerAddressing, SamplerFilter};

/// A depth image differs only in its format.
pub fn image_type_code(kind: ImageType) -> cl_mem_object_type {
    match kind {
        ImageType::Buffer => CL_MEM_OBJECT_IMAGE1D_BUFFER,
        ImageType::Image1d => CL_MEM_OBJECT_IMAGE1D,
        ImageType::Image1dArray => CL_MEM_OBJECT_IMAGE1D_ARRAY,
        ImageType::Image2d | ImageType::Image2dDepth => CL_MEM_OBJECT_IMAGE2D,
        ImageType::Image2dArray | ImageType::Image2dArrayDepth => CL_MEM_OBJECT_IMAGE2D_ARRAY,
        ImageType::Image3d => CL_MEM_OBJECT_IMAGE3D,
    }
}

/// For `clCreateSampler`.
pub fn addressing_code(addressing: SamplerAddressing) -> cl_addressing_mode {
    match addressing {
        SamplerAddressing::None => CL_ADDRESS_NONE,
        SamplerAddressing::ClampEdge => CL_ADDRESS_CLAMP_TO_EDGE,
        SamplerAddressing::ClampBorder => CL_ADDRESS_CLAMP,
        SamplerAddressing::Repeat => CL_ADDRESS_REPEAT,
        SamplerAddressing::Mirror => CL_ADDRESS_MIRRORED_REPEAT,
    }
}

/// For `clCreateSampler`.
pub fn filter_code(filter: SamplerFilter) -> cl_filter_mode {
    match filter {
        SamplerFilter::Nearest => CL_FILTER_NEAREST,
        SamplerFilter::Linear => CL_FILTER_LINEAR,
    }
}
