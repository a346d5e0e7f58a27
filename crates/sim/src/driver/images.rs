//! What the payload tells a kernel about its images and samplers (NEO, `Kernel::setArgImage` and `setArgSampler`).

use xebec_zebin::{Access, ArgumentType, ImageType, PayloadArgument, SamplerAddressing, SamplerFilter};

use crate::image::{Image, Sampler};

/// Why the image cannot be given to the parameter, as a phrase.
pub(super) fn misfit(image: &Image, parameter: &PayloadArgument) -> Option<String> {
    // To the host, a depth image is a 2D image of some format.
    let shape = |kind| (Image::axes(kind), kind == ImageType::Buffer);
    let writes = matches!(parameter.access_type, Some(Access::WriteOnly | Access::ReadWrite));
    match parameter.image_type {
        Some(kind) if shape(kind) != shape(image.kind) => Some(format!("must be an {kind}, not an {}", image.kind)),
        _ if writes && !image.format.is_writable() => Some(format!(
            "has {:?} channels of {:?}, which a kernel cannot write",
            image.format.order, image.format.data_type
        )),
        _ => image.problem(),
    }
}

/// The value of a slot that describes an image, if it is one.
pub(super) fn image_property(slot: ArgumentType) -> Option<fn(&Image) -> u32> {
    fn extent(image: &Image, axis: usize) -> u32 {
        if axis < Image::axes(image.kind).0 { image.size[axis] } else { 0 }
    }
    Some(match slot {
        ArgumentType::ImageWidth => |image| extent(image, 0),
        ArgumentType::ImageHeight => |image| extent(image, 1),
        ArgumentType::ImageDepth => |image| extent(image, 2),
        ArgumentType::ImageArraySize => |image| match Image::axes(image.kind) {
            (axes, true) => image.size[axes],
            _ => 0,
        },
        ArgumentType::ImageChannelOrder => |image| image.format.codes().0,
        ArgumentType::ImageChannelDataType => |image| image.format.codes().1,
        ArgumentType::ImageSampleCount | ArgumentType::ImageMipLevelCount => |_| 0,
        _ => return None,
    })
}

/// The value of a slot that describes a sampler, if it is one (NEO, `sampler_helpers.h` and `getSnapWaValue`).
pub(super) fn sampler_property(slot: ArgumentType) -> Option<fn(&Sampler) -> u32> {
    Some(match slot {
        ArgumentType::SamplerAddress => |sampler| match sampler.addressing {
            SamplerAddressing::None => 0,
            SamplerAddressing::ClampBorder => 1,
            SamplerAddressing::ClampEdge => 2,
            SamplerAddressing::Repeat => 3,
            SamplerAddressing::Mirror => 4,
        },
        ArgumentType::SamplerNormalized => |sampler| 8 * u32::from(sampler.normalized),
        ArgumentType::SamplerSnapWorkaround => |sampler| match (sampler.addressing, sampler.filter) {
            (SamplerAddressing::ClampBorder, SamplerFilter::Nearest) => u32::MAX,
            _ => 0,
        },
        _ => return None,
    })
}
