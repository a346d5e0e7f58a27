//! The types of kernel arguments, told from their names in OpenCL C.

use xebec_sim::ChannelType;
use xebec_witness::opencl::ImageShape;
use xebec_zebin::ArgumentInfo;

/// How a scalar's bits are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Signed,
    Unsigned,
    /// Single precision.
    Float,
    /// A word of a struct, or of a type whose name says nothing.
    Opaque,
}

/// A scalar or vector type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    pub kind: Kind,
    /// Bytes in one scalar.
    pub size: usize,
    pub lanes: usize,
}

impl Element {
    pub const OPAQUE: Element = Element { kind: Kind::Opaque, size: 4, lanes: 1 };

    /// Reads a name such as `uchar4`.
    pub fn parse(name: &str) -> Option<Element> {
        let scalar = name.trim_end_matches(|character: char| character.is_ascii_digit());
        let (kind, size) = match scalar {
            "char" => (Kind::Signed, 1),
            "uchar" => (Kind::Unsigned, 1),
            "short" => (Kind::Signed, 2),
            "ushort" => (Kind::Unsigned, 2),
            "int" => (Kind::Signed, 4),
            "uint" => (Kind::Unsigned, 4),
            "long" => (Kind::Signed, 8),
            "ulong" => (Kind::Unsigned, 8),
            "float" => (Kind::Float, 4),
            _ => return None,
        };
        let lanes = if scalar == name { 1 } else { name[scalar.len()..].parse().ok()? };
        matches!(lanes, 1 | 2 | 3 | 4 | 8 | 16).then_some(Element { kind, size, lanes })
    }

    /// The type of a parameter, or of what it points to.
    pub fn of(parameter: &ArgumentInfo) -> Element {
        Element::parse(parameter.type_and_size().0.trim_end_matches('*')).unwrap_or(Element::OPAQUE)
    }

    /// An image whose texels are four of these scalars, if there is such a format.
    pub fn image(self, size: [u32; 2]) -> Option<ImageShape> {
        use ChannelType::*;
        let data_type = match (self.kind, self.size, self.lanes) {
            (Kind::Float, 4, 4) => Float,
            (Kind::Signed, ..=4, 4) => [Signed8, Signed16, Signed32][self.size / 2],
            (Kind::Unsigned, ..=4, 4) => [Unsigned8, Unsigned16, Unsigned32][self.size / 2],
            _ => return None,
        };
        Some(ImageShape { size, data_type: data_type as u32 })
    }

    /// Scalars that one element takes in memory: a 3-vector takes four.
    pub fn stride(self) -> usize {
        self.lanes.next_power_of_two()
    }

    /// Each scalar's index and bits, without the padding of 3-vectors, whose contents are undefined.
    pub fn scalars(self, bytes: &[u8]) -> impl Iterator<Item = (usize, u64)> {
        let bits = |scalar: &[u8]| scalar.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        bytes.chunks(self.size).map(bits).enumerate().filter(move |(index, _)| index % self.stride() < self.lanes)
    }

    /// Appends one scalar, cut to size.
    pub fn push(self, bytes: &mut Vec<u8>, bits: u64) {
        bytes.extend_from_slice(&bits.to_le_bytes()[..self.size]);
    }

    /// One scalar as text.
    pub fn show(self, bits: u64) -> String {
        let unused = 64 - 8 * self.size;
        match self.kind {
            Kind::Signed => format!("{}", (bits << unused) as i64 >> unused),
            Kind::Unsigned | Kind::Opaque => format!("{bits:#x}"),
            Kind::Float => format!("{:?}", f32::from_bits(bits as u32)),
        }
    }
}

/// The bytes of 32-bit words.
pub fn word_bytes(words: impl IntoIterator<Item = u32>) -> Vec<u8> {
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

/// The 32-bit words of bytes.
pub fn words(bytes: &[u8]) -> impl Iterator<Item = u32> {
    bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word))
}
