//! The number types of `xebec run`.

use xebec_ir::evaluate;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Signed,
    Unsigned,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    /// As the command line spells it.
    pub name: &'static str,
    opencl_name: &'static str,
    pub kind: Kind,
    /// In bytes.
    pub size: usize,
}

const fn element(name: &'static str, opencl_name: &'static str, kind: Kind, size: usize) -> Element {
    Element { name, opencl_name, kind, size }
}

const ALL: [Element; 11] = [
    element("i8", "char", Kind::Signed, 1),
    element("u8", "uchar", Kind::Unsigned, 1),
    element("i16", "short", Kind::Signed, 2),
    element("u16", "ushort", Kind::Unsigned, 2),
    element("i32", "int", Kind::Signed, 4),
    element("u32", "uint", Kind::Unsigned, 4),
    element("i64", "long", Kind::Signed, 8),
    element("u64", "ulong", Kind::Unsigned, 8),
    element("f16", "half", Kind::Float, 2),
    element("f32", "float", Kind::Float, 4),
    element("f64", "double", Kind::Float, 8),
];

impl Element {
    pub const BYTE: Element = ALL[1];

    pub fn named(name: &str) -> Result<Self, String> {
        let unknown = || format!("`{name}` is not one of the types {}", ALL.map(|element| element.name).join(", "));
        ALL.into_iter().find(|element| element.name == name).ok_or_else(unknown)
    }

    /// The numbers that an OpenCL C type such as `float4*` is made of.
    pub fn of_opencl(type_name: &str) -> Option<Self> {
        let scalar = type_name.trim_end_matches(|character: char| character == '*' || character.is_ascii_digit());
        ALL.into_iter().find(|element| element.opencl_name == scalar)
    }

    /// The type that NumPy writes as `f4`, after the byte order.
    pub fn of_numpy(code: &str) -> Option<Self> {
        ALL.into_iter().find(|element| element.numpy_code() == code)
    }

    pub fn numpy_code(self) -> String {
        format!("{}{}", &self.name[..1], self.size)
    }

    /// Whether the same bits mean the same number in both, signs aside.
    pub fn is_like(self, other: Self) -> bool {
        self.size == other.size && (self.kind == Kind::Float) == (other.kind == Kind::Float)
    }

    fn bits(self) -> u32 {
        self.size as u32 * 8
    }

    /// The bytes of a number. Integers are decimal, or hexadecimal after `0x`.
    pub fn parse(self, text: &str) -> Result<Vec<u8>, String> {
        let text = text.trim();
        let refuse = || format!("`{text}` is not a value of type {}", self.name);
        let bits = if self.kind == Kind::Float {
            // A float is read as such, because rounding twice can miss the nearest one.
            let value = if self.size == 4 { text.parse::<f32>().map(f64::from) } else { text.parse() };
            let bits = evaluate::from_f64(self.bits(), value.map_err(|_| refuse())?);
            let overflows = evaluate::to_f64(self.bits(), bits).is_infinite() && text.contains(char::is_numeric);
            if overflows { None } else { Some(bits) }
        } else {
            let hexadecimal = text.strip_prefix("0x").or(text.strip_prefix("0X"));
            let value = hexadecimal.map_or_else(|| text.parse(), |digits| i128::from_str_radix(digits, 16)).ok();
            let least = if self.kind == Kind::Signed && hexadecimal.is_none() { -1 << (self.bits() - 1) } else { 0 };
            value.filter(|value| (least..least + (1 << self.bits())).contains(value)).map(|value| value as u64)
        };
        Ok(bits.ok_or_else(refuse)?.to_le_bytes()[..self.size].to_vec())
    }

    /// The number in these bytes. Only an integer of 64 bits may be rounded.
    pub fn value(self, bytes: &[u8]) -> f64 {
        match self.kind {
            Kind::Signed => evaluate::sign_extend(self.bits(), little_endian(bytes)) as f64,
            Kind::Unsigned => little_endian(bytes) as f64,
            Kind::Float => evaluate::to_f64(self.bits(), little_endian(bytes)),
        }
    }

    pub fn show(self, bytes: &[u8]) -> String {
        let bits = little_endian(bytes);
        match self.kind {
            Kind::Signed => evaluate::sign_extend(self.bits(), bits).to_string(),
            Kind::Unsigned => bits.to_string(),
            Kind::Float if self.size == 8 => format!("{:?}", f64::from_bits(bits)),
            Kind::Float => format!("{:?}", evaluate::to_f64(self.bits(), bits) as f32),
        }
    }
}

pub fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte))
}
