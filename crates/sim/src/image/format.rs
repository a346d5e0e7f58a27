//! Texel formats, and the conversions of the OpenCL C specification ("Conversion Rules").

use xebec_isa::Type;

use crate::alu::Mode;

/// The bits of red, green, blue and alpha: floats, or integers if the format's channels are.
pub type Color = [u32; 4];

/// The channels that a texel stores. The numbers are those of `cl_channel_order`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ChannelOrder {
    /// Red.
    R = 0x10b0,
    /// Alpha.
    A = 0x10b1,
    /// Red and green.
    Rg = 0x10b2,
    /// Red, green, blue and alpha.
    Rgba = 0x10b5,
    /// Blue, green, red and alpha.
    Bgra = 0x10b6,
    /// One value for all four channels.
    Intensity = 0x10b8,
    /// One value for red, green and blue.
    Luminance = 0x10b9,
    /// A depth, which is read as red.
    Depth = 0x10bd,
    /// `Rgba`, with sRGB's curve on all but alpha.
    Srgba = 0x10c1,
    /// `Bgra`, with the same curve.
    Sbgra = 0x10c2,
}

/// How a channel is stored. The numbers are those of `cl_channel_type`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ChannelType {
    /// From -1 to 1, in a byte.
    Snorm8 = 0x10d0,
    /// From -1 to 1, in a word.
    Snorm16 = 0x10d1,
    /// From 0 to 1, in a byte.
    Unorm8 = 0x10d2,
    /// From 0 to 1, in a word.
    Unorm16 = 0x10d3,
    /// A `char`.
    Signed8 = 0x10d7,
    /// A `short`.
    Signed16 = 0x10d8,
    /// An `int`.
    Signed32 = 0x10d9,
    /// A `uchar`.
    Unsigned8 = 0x10da,
    /// A `ushort`.
    Unsigned16 = 0x10db,
    /// A `uint`.
    Unsigned32 = 0x10dc,
    /// A `half`.
    Half = 0x10dd,
    /// A `float`.
    Float = 0x10de,
}

use ChannelOrder::*;
use ChannelType::*;

const EVERY_TYPE: &[ChannelType] =
    &[Snorm8, Snorm16, Unorm8, Unorm16, Signed8, Signed16, Signed32, Unsigned8, Unsigned16, Unsigned32, Half, Float];
const FRACTIONS: &[ChannelType] = &[Unorm8, Unorm16, Half, Float];
/// The formats that Intel's driver offers without extensions for media or OpenGL (NEO, `surface_formats.cpp`).
const FORMATS: [(ChannelOrder, &[ChannelType]); 10] = [
    (Rgba, EVERY_TYPE),
    (Rg, EVERY_TYPE),
    (R, EVERY_TYPE),
    (Bgra, &[Unorm8]),
    (A, FRACTIONS),
    (Intensity, FRACTIONS),
    (Luminance, FRACTIONS),
    (Depth, &[Unorm16, Float]),
    (Srgba, &[Unorm8]),
    (Sbgra, &[Unorm8]),
];

/// What a texel is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageFormat {
    /// Its channels.
    pub order: ChannelOrder,
    /// How each is stored.
    pub data_type: ChannelType,
}

impl ImageFormat {
    /// Every format that a kernel can read.
    pub fn all() -> impl Iterator<Item = ImageFormat> {
        FORMATS
            .into_iter()
            .flat_map(|(order, types)| types.iter().map(move |&data_type| ImageFormat { order, data_type }))
    }

    /// The format with this `cl_channel_order` and `cl_channel_type`, if it is supported.
    pub fn from_codes(order: u32, data_type: u32) -> Option<ImageFormat> {
        ImageFormat::all().find(|format| format.codes() == (order, data_type))
    }

    /// Its `cl_channel_order` and `cl_channel_type`.
    pub fn codes(self) -> (u32, u32) {
        (self.order as u32, self.data_type as u32)
    }

    /// Whether a kernel can write it too.
    pub fn is_writable(self) -> bool {
        matches!((self.order, self.data_type), (R | Rg | Rgba | Bgra | Depth, _) | (A, Unorm8))
    }

    /// Whether kernels see integers, and not floats.
    pub fn is_integer(self) -> bool {
        matches!(self.data_type, Signed8 | Signed16 | Signed32 | Unsigned8 | Unsigned16 | Unsigned32)
    }

    /// The bytes of one texel.
    pub fn texel_bytes(self) -> usize {
        self.stored().len() * self.data_type.bytes()
    }

    /// The texel that stands for `color`.
    pub fn encode(self, color: Color) -> Vec<u8> {
        self.pack(color)[..self.texel_bytes()].to_vec()
    }

    /// The same, padded to the size of the largest texel.
    pub(super) fn pack(self, color: Color) -> [u8; 16] {
        let (mut texel, size) = ([0; 16], self.data_type.bytes());
        for (bytes, &channel) in texel.chunks_exact_mut(size).zip(self.stored()) {
            let value = self.curved(channel, color[channel], to_srgb);
            bytes.copy_from_slice(&self.data_type.encode(value).to_le_bytes()[..size]);
        }
        texel
    }

    /// The colour of a padded texel. Channels that it lacks are 0, but alpha is 1.
    pub(super) fn unpack(self, texel: [u8; 16]) -> Color {
        let mut color = [0, 0, 0, if self.is_integer() { 1 } else { 1f32.to_bits() }];
        for (bytes, &channel) in texel.chunks_exact(self.data_type.bytes()).zip(self.stored()) {
            let stored = bytes.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte));
            color[channel] = self.curved(channel, self.data_type.decode(stored), from_srgb);
        }
        match (self.order, color) {
            (Intensity, [value, ..]) => [value; 4],
            (Luminance, [value, .., one]) => [value, value, value, one],
            _ => color,
        }
    }

    /// The channels of a colour in the order that memory has them.
    fn stored(self) -> &'static [usize] {
        match self.order {
            R | Intensity | Luminance | Depth => &[0],
            A => &[3],
            Rg => &[0, 1],
            Rgba | Srgba => &[0, 1, 2, 3],
            Bgra | Sbgra => &[2, 1, 0, 3],
        }
    }

    fn curved(self, channel: usize, bits: u32, curve: fn(f32) -> f32) -> u32 {
        if matches!(self.order, Srgba | Sbgra) && channel < 3 { curve(f32::from_bits(bits)).to_bits() } else { bits }
    }
}

impl ChannelType {
    fn bytes(self) -> usize {
        match self {
            Snorm8 | Unorm8 | Signed8 | Unsigned8 => 1,
            Snorm16 | Unorm16 | Signed16 | Unsigned16 | Half => 2,
            Signed32 | Unsigned32 | Float => 4,
        }
    }

    /// The largest value of the channel's bits, as unsigned and as signed.
    fn largest(self) -> (u32, i32) {
        let unsigned = u32::MAX >> (32 - 8 * self.bytes());
        (unsigned, (unsigned >> 1) as i32)
    }

    fn decode(self, stored: u32) -> u32 {
        let ((unsigned, signed), spare) = (self.largest(), 32 - 8 * self.bytes());
        let extended = (stored << spare) as i32 >> spare;
        match self {
            Unorm8 | Unorm16 => (stored as f32 / unsigned as f32).to_bits(),
            Snorm8 | Snorm16 => (extended as f32 / signed as f32).max(-1.0).to_bits(),
            Signed8 | Signed16 => extended as u32,
            Half => (Mode::IEEE.decode(Type::HF, stored.into()) as f32).to_bits(),
            Unsigned8 | Unsigned16 | Unsigned32 | Signed32 | Float => stored,
        }
    }

    fn encode(self, bits: u32) -> u32 {
        let ((unsigned, signed), float) = (self.largest(), f32::from_bits(bits));
        // A NaN converts to 0.
        match self {
            Unorm8 | Unorm16 => ((float * unsigned as f32).round_ties_even() as u32).min(unsigned),
            Snorm8 | Snorm16 => ((float * signed as f32).round_ties_even() as i32).clamp(!signed, signed) as u32,
            Signed8 | Signed16 | Signed32 => (bits as i32).clamp(!signed, signed) as u32,
            Unsigned8 | Unsigned16 | Unsigned32 => bits.min(unsigned),
            Half => Mode::IEEE.encode(Type::HF, float.into()) as u32,
            Float => bits,
        }
    }
}

fn from_srgb(value: f32) -> f32 {
    let value = f64::from(value);
    (if value <= 0.04045 { value / 12.92 } else { libm::pow((value + 0.055) / 1.055, 2.4) }) as f32
}

fn to_srgb(value: f32) -> f32 {
    let value = f64::from(value);
    (if value < 0.0031308 { value * 12.92 } else { 1.055 * libm::pow(value, 1.0 / 2.4) - 0.055 }) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_saturate_and_round_to_even() {
        let encode = |data_type, color| ImageFormat { order: Rgba, data_type }.encode(color);
        assert_eq!(encode(Unorm8, [-1.0, 0.5, 7.0, f32::NAN].map(f32::to_bits)), [0, 128, 255, 0]);
        assert_eq!(encode(Snorm8, [-9.0, -1.0, 9.0, f32::NAN].map(f32::to_bits)), [0x80, 0x81, 127, 0]);
        assert_eq!(encode(Signed8, [-300, -5, 300, 5].map(|value: i32| value as u32)), [0x80, 0xfb, 127, 5]);
        assert_eq!(encode(Unsigned8, [u32::MAX, 256, 255, 5]), [255, 255, 255, 5]);
        let halves = encode(Half, [1.0, 1e9, -2.0, 6e-8].map(f32::to_bits));
        assert_eq!(halves, [0, 0x3c, 0, 0x7c, 0, 0xc0, 1, 0]);
    }

    #[test]
    fn orders_place_and_fill_channels() {
        let read = |order| {
            let texel = std::array::from_fn(|at| [255, 0, 188, 51][at % 4]);
            ImageFormat { order, data_type: Unorm8 }.unpack(texel).map(|bits| (f32::from_bits(bits) * 1e3).round())
        };
        assert_eq!(read(Bgra), [737.0, 0.0, 1000.0, 200.0]);
        assert_eq!(read(Srgba), [1000.0, 0.0, 503.0, 200.0]);
        assert_eq!(read(A), [0.0, 0.0, 0.0, 1000.0]);
        assert_eq!(read(Rg), [1000.0, 0.0, 0.0, 1000.0]);
        let border = |order, data_type| ImageFormat { order, data_type }.unpack([0; 16])[3];
        assert_eq!([border(Intensity, Float), border(Luminance, Float), border(R, Signed8)], [0, 1f32.to_bits(), 1]);
    }
}
