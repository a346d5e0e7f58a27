//! Images and samplers. Texels lie in rows in an ordinary buffer: a kernel cannot tell that hardware tiles them.

mod format;
mod surface;

use xebec_zebin::{ImageType, SamplerAddressing, SamplerFilter};

pub use format::{ChannelOrder, ChannelType, Color, ImageFormat};
pub(crate) use surface::Surface;

use crate::memory::Buffer;

/// How coordinates are turned into a colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampler {
    /// Whether coordinates run from 0 to 1, and do not count texels.
    pub normalized: bool,
    /// What happens outside the image.
    pub addressing: SamplerAddressing,
    /// How texels are combined.
    pub filter: SamplerFilter,
}

/// A buffer seen as texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image {
    /// Its shape.
    pub kind: ImageType,
    /// What its texels are made of.
    pub format: ImageFormat,
    /// Texels along each axis. An array's layers follow its last axis, and unused axes have 1.
    pub size: [u32; 3],
    /// The bytes of one step along the second axis, and along the third.
    pub pitches: [usize; 2],
    /// The texels.
    pub buffer: Buffer,
}

impl Image {
    /// An image with no gaps between its rows.
    pub fn packed(kind: ImageType, format: ImageFormat, size: [u32; 3], buffer: Buffer) -> Image {
        let row = size[0] as usize * format.texel_bytes();
        Image { kind, format, size, pitches: [row, row.saturating_mul(size[1] as usize)], buffer }
    }

    /// The largest `size` of each kind (NEO, `device_caps.cpp`; for a buffer, the 27 bits of a surface state).
    pub fn largest(kind: ImageType) -> [u32; 3] {
        match kind {
            ImageType::Buffer => [1 << 27, 1, 1],
            ImageType::Image1d => [16384, 1, 1],
            ImageType::Image1dArray => [16384, 2048, 1],
            ImageType::Image2d | ImageType::Image2dDepth => [16384, 16384, 1],
            ImageType::Image2dArray | ImageType::Image2dArrayDepth | ImageType::Image3d => [16384, 16384, 2048],
        }
    }

    /// How many axes an image of this kind has besides any layers, and whether it has those.
    pub fn axes(kind: ImageType) -> (usize, bool) {
        match kind {
            ImageType::Buffer | ImageType::Image1d => (1, false),
            ImageType::Image1dArray => (1, true),
            ImageType::Image2d | ImageType::Image2dDepth => (2, false),
            ImageType::Image2dArray | ImageType::Image2dArrayDepth => (2, true),
            ImageType::Image3d => (3, false),
        }
    }

    /// Why the device cannot have this image, as a phrase.
    pub(crate) fn problem(&self) -> Option<String> {
        let Image { kind, format, size, pitches: [row, slice], buffer } = *self;
        let largest = Image::largest(kind);
        if size.into_iter().zip(largest).any(|(size, largest)| !(1..=largest).contains(&size)) {
            return Some(format!("has the size {size:?}, and an {kind} has from [1, 1, 1] to {largest:?}"));
        } else if !ImageFormat::all().any(|known| known == format) {
            return Some(format!("has {:?} channels of {:?}, which is not supported", format.order, format.data_type));
        }
        let steps = size.into_iter().zip([format.texel_bytes(), row, slice]);
        let last: u128 = steps.map(|(size, pitch)| u128::from(size - 1) * pitch as u128).sum();
        let end = last + format.texel_bytes() as u128;
        (end > buffer.size() as u128).then(|| format!("needs {end} bytes, and its buffer has {}", buffer.size()))
    }
}
