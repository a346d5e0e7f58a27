//! How the container describes images and samplers.

use xebec_ir::{Addressing, ImageAccess, ImageShape, Property, Sampler};
use xebec_zebin::{
    Access, AddressMode, AddressSpace, ArgumentType, ImageType, InlineSampler, PayloadArgument, SamplerAddressing,
    SamplerFilter, SamplerType,
};

fn stateful(parameter: u16, space: AddressSpace, access: Access) -> PayloadArgument {
    PayloadArgument {
        arg_index: Some(parameter.into()),
        addrmode: Some(AddressMode::Stateful),
        addrspace: Some(space),
        access_type: Some(access),
        ..PayloadArgument::new(ArgumentType::ByPointer, 0, 0)
    }
}

pub fn image_argument(parameter: u16, shape: ImageShape, access: ImageAccess) -> PayloadArgument {
    let image_type = Some(match shape {
        ImageShape::Image1d => ImageType::Image1d,
        ImageShape::Image1dBuffer => ImageType::Buffer,
        ImageShape::Image1dArray => ImageType::Image1dArray,
        ImageShape::Image2d => ImageType::Image2d,
        ImageShape::Image2dArray => ImageType::Image2dArray,
        ImageShape::Image2dDepth => ImageType::Image2dDepth,
        ImageShape::Image2dArrayDepth => ImageType::Image2dArrayDepth,
        ImageShape::Image3d => ImageType::Image3d,
    });
    let access = match access {
        ImageAccess::ReadOnly => Access::ReadOnly,
        ImageAccess::WriteOnly => Access::WriteOnly,
        ImageAccess::ReadWrite => Access::ReadWrite,
    };
    PayloadArgument { image_type, ..stateful(parameter, AddressSpace::Image, access) }
}

/// Adds the parameters of a sampler table to the payload, and gives its constants.
pub fn add_samplers(table: &[Sampler], payload: &mut Vec<PayloadArgument>) -> Vec<InlineSampler> {
    let mut constants = Vec::new();
    for (sampler_index, &sampler) in (0..).zip(table) {
        match sampler {
            Sampler::Parameter(parameter) => payload.push(PayloadArgument {
                sampler_index: Some(sampler_index),
                sampler_type: Some(SamplerType::Texture),
                ..stateful(parameter, AddressSpace::Sampler, Access::ReadWrite)
            }),
            Sampler::Constant(state) => constants.push(InlineSampler {
                sampler_index,
                addrmode: match state.addressing {
                    Addressing::None => SamplerAddressing::None,
                    Addressing::Clamp => SamplerAddressing::ClampBorder,
                    Addressing::ClampToEdge => SamplerAddressing::ClampEdge,
                    Addressing::Repeat => SamplerAddressing::Repeat,
                    Addressing::MirroredRepeat => SamplerAddressing::Mirror,
                },
                filtermode: if state.linear { SamplerFilter::Linear } else { SamplerFilter::Nearest },
                normalized: state.normalized,
            }),
        }
    }
    constants
}

pub fn property_argument(property: Property) -> ArgumentType {
    match property {
        Property::Width => ArgumentType::ImageWidth,
        Property::Height => ArgumentType::ImageHeight,
        Property::Depth => ArgumentType::ImageDepth,
        Property::ArraySize => ArgumentType::ImageArraySize,
        Property::ChannelType => ArgumentType::ImageChannelDataType,
        Property::ChannelOrder => ArgumentType::ImageChannelOrder,
        Property::Addressing => ArgumentType::SamplerAddress,
        Property::Normalized => ArgumentType::SamplerNormalized,
        Property::Snaps => ArgumentType::SamplerSnapWorkaround,
    }
}

pub fn access_qualifier(access: ImageAccess) -> &'static str {
    match access {
        ImageAccess::ReadOnly => "__read_only",
        ImageAccess::WriteOnly => "__write_only",
        ImageAccess::ReadWrite => "__read_write",
    }
}
