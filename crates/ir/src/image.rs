//! Images and samplers.
//!
//! Both are handles, held in pointers that are never followed. An image comes from a kernel parameter. A sampler comes
//! from one too, or is a constant whose bits are a [`SamplerState`].

use crate::{AddressSpace, Type};

/// What a kernel parameter is a handle of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handle {
    /// An image.
    Image(ImageShape, ImageAccess),
    /// A sampler.
    Sampler,
}

impl Handle {
    /// The type of an image.
    pub const IMAGE: Type = Type::pointer(AddressSpace::Global);
    /// The type of a sampler.
    pub const SAMPLER: Type = Type::pointer(AddressSpace::Constant);

    /// The parameter's type.
    pub const fn ty(self) -> Type {
        if matches!(self, Self::Sampler) { Self::SAMPLER } else { Self::IMAGE }
    }

    /// Its type in OpenCL C.
    pub const fn type_name(self) -> &'static str {
        match self {
            Self::Image(shape, _) => shape.type_name(),
            Self::Sampler => "sampler_t",
        }
    }
}

/// OpenCL's image types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "named after OpenCL's types")]
pub enum ImageShape {
    Image1d,
    Image1dBuffer,
    Image1dArray,
    Image2d,
    Image2dArray,
    Image2dDepth,
    Image2dArrayDepth,
    Image3d,
}

impl ImageShape {
    /// Every shape.
    pub const ALL: [Self; 8] = {
        use ImageShape::*;
        [Image1d, Image1dBuffer, Image1dArray, Image2d, Image2dArray, Image2dDepth, Image2dArrayDepth, Image3d]
    };

    /// The type in OpenCL C.
    pub const fn type_name(self) -> &'static str {
        match self {
            Self::Image1d => "image1d_t",
            Self::Image1dBuffer => "image1d_buffer_t",
            Self::Image1dArray => "image1d_array_t",
            Self::Image2d => "image2d_t",
            Self::Image2dArray => "image2d_array_t",
            Self::Image2dDepth => "image2d_depth_t",
            Self::Image2dArrayDepth => "image2d_array_depth_t",
            Self::Image3d => "image3d_t",
        }
    }

    /// What gives the size along each coordinate. An array's layer is the last.
    pub const fn extents(self) -> &'static [Property] {
        use Property::{ArraySize, Depth, Height, Width};
        match self {
            Self::Image1d | Self::Image1dBuffer => &[Width],
            Self::Image1dArray => &[Width, ArraySize],
            Self::Image2d | Self::Image2dDepth => &[Width, Height],
            Self::Image2dArray | Self::Image2dArrayDepth => &[Width, Height, ArraySize],
            Self::Image3d => &[Width, Height, Depth],
        }
    }
}

/// An image's access qualifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "named as in OpenCL C")]
pub enum ImageAccess {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

/// What the driver can tell of an image or a sampler, as an `i32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Property {
    /// In pixels.
    Width,
    /// In pixels.
    Height,
    /// In pixels.
    Depth,
    /// In layers.
    ArraySize,
    /// A `cl_channel_type`.
    ChannelType,
    /// A `cl_channel_order`.
    ChannelOrder,
    /// Of a sampler: its [`Addressing`], by number.
    Addressing,
    /// Of a sampler: not zero if coordinates run from 0 to 1.
    Normalized,
    /// Of a sampler: not zero if it takes the nearest pixel and has a border.
    Snaps,
}

impl Property {
    /// Whether it is a sampler's.
    pub const fn is_of_sampler(self) -> bool {
        matches!(self, Self::Addressing | Self::Normalized | Self::Snaps)
    }
}

/// What a sampler does outside the image, numbered as the driver reports it (NEO, `getAddrModeEnum`).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "named after OpenCL's CLK_ADDRESS_ constants")]
pub enum Addressing {
    None = 0,
    Clamp = 1,
    ClampToEdge = 2,
    Repeat = 3,
    MirroredRepeat = 4,
}

/// A constant sampler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SamplerState {
    /// What happens outside the image.
    pub addressing: Addressing,
    /// Whether coordinates run from 0 to 1.
    pub normalized: bool,
    /// Whether pixels are interpolated.
    pub linear: bool,
}

impl SamplerState {
    /// In the order of SPIR-V's numbers, which are half of OpenCL C's.
    pub const ADDRESSINGS: [Addressing; 5] = {
        use Addressing::*;
        [None, ClampToEdge, Clamp, Repeat, MirroredRepeat]
    };
    const NEAREST: u64 = 0x10;
    const LINEAR: u64 = 0x20;

    /// The sampler that some of OpenCL C's `CLK_` constants make together.
    pub fn from_bits(bits: u64) -> Option<Self> {
        let addressing = *Self::ADDRESSINGS.get(bits as usize >> 1 & 7)?;
        let state = Self { addressing, normalized: bits & 1 != 0, linear: bits & Self::LINEAR != 0 };
        (bits < Self::NEAREST | Self::LINEAR).then_some(state)
    }

    /// The reverse.
    pub fn bits(self) -> u64 {
        let addressing = Self::ADDRESSINGS.iter().take_while(|&&other| other != self.addressing).count() as u64;
        u64::from(self.normalized) | addressing << 1 | if self.linear { Self::LINEAR } else { Self::NEAREST }
    }
}

/// Which sampler a handle stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sampler {
    /// The kernel parameter with this index.
    Parameter(u16),
    /// One that the source spells out.
    Constant(SamplerState),
}

/// An operation on an image's handle.
///
/// A coordinate is a scalar or a vector, of which the image's shape uses the first elements. A pixel is four `i32`s,
/// `float`s or `half`s, or one for a depth image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageOp {
    /// `[image, sampler, coordinate]`, of `i32`s or `float`s. The image is `read_only`, so this is pure.
    Sample,
    /// `[image, coordinate]`, of `i32`s.
    Read,
    /// `[image, coordinate, pixel]`.
    Write,
    /// `[image]`.
    Query(Property),
    /// `[image, x in bytes and y]`: `cl_intel_subgroups`'s block read. Each element of the result is from one row.
    ReadBlock,
    /// `[image, x in bytes and y, elements]`: its block write.
    WriteBlock,
}

impl ImageOp {
    /// Whether it can have these types.
    pub fn fits(self, result: Type, operands: &[Type]) -> bool {
        let is_pixel = |ty: Type| {
            matches!(ty.element(), Type::I32 | Type::F32 | Type::F16) && (!ty.is_vector() || ty.lanes() == 4)
        };
        let is_block = |at: Type, ty: Type| {
            (at.element(), at.lanes()) == (Type::I32, 2) && ty.is_int() && matches!(ty.bits(), 8 | 16 | 32 | 64)
        };
        match (self, operands) {
            (Self::ReadBlock, &[Handle::IMAGE, at]) => is_block(at, result),
            (Self::WriteBlock, &[Handle::IMAGE, at, data]) => is_block(at, data) && result == Type::Void,
            (Self::Sample, &[Handle::IMAGE, Handle::SAMPLER, at]) => {
                matches!(at.element(), Type::I32 | Type::F32) && is_pixel(result)
            }
            (Self::Read, &[Handle::IMAGE, at]) => at.element() == Type::I32 && is_pixel(result),
            (Self::Write, &[Handle::IMAGE, at, pixel]) => {
                at.element() == Type::I32 && is_pixel(pixel) && result == Type::Void
            }
            (Self::Query(property), [Handle::IMAGE]) => !property.is_of_sampler() && result == Type::I32,
            _ => false,
        }
    }
}

/// What the hardware does to a pixel. Each coordinate of the image's shape is an operand of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PixelOp {
    /// `[float coordinates...]`: the bits of four channels, as `i32`s.
    Sample(Sampler),
    /// `[i32 coordinates...]`: the same, and zeros outside the image.
    Load,
    /// `[i32 coordinates..., the bits of four channels]`.
    Store,
    /// `[x in bytes, y]`, of which the first lane's count: four `i32`s, which start with the lane's elements.
    LoadBlock(ImageBlock),
    /// `[x in bytes, y, the lane's elements packed in i32s...]`.
    StoreBlock(ImageBlock),
}

/// Some rows of a 2D image, in each of which a sub-group's lanes have one element, side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageBlock {
    /// 1, 2, 4 or 8.
    pub element_bytes: u8,
    /// From 1 to [`Self::most_rows`].
    pub rows: u8,
}

impl ImageBlock {
    /// The rows that one access can move: four dwords of each lane, or one 64-bit element. 0 for no element's size.
    pub const fn most_rows(element_bytes: u8) -> u8 {
        match element_bytes {
            1 | 2 | 4 => 16 / element_bytes,
            8 => 1,
            _ => 0,
        }
    }

    /// The dwords that hold one lane's elements.
    pub const fn dwords(self) -> usize {
        (self.element_bytes as usize * self.rows as usize).div_ceil(4)
    }
}
