//! What an instruction reads and writes.

use xebec_isa::Type;

use super::{Uniform, Varying};

/// Where an operand is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Varying(Varying),
    /// One element, which every lane reads.
    Uniform(Uniform),
    /// Adjacent words, one for each lane.
    Words(Uniform),
    Immediate(Bits),
    /// An immediate: this times the SIMD width.
    TimesWidth(Bits),
}

/// An immediate's. Like a register's number, it is aligned to two bytes, so that an operand has no padding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(Rust, packed(2))]
pub struct Bits(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub place: Place,
    /// Bytes into the uniform, or into each lane's dword.
    pub offset: u8,
    pub ty: Type,
    pub negate: bool,
    pub absolute: bool,
    /// Set by liveness: the varying is dead after this instruction.
    pub dies: bool,
    /// Set by assignment: where the varying is at this instruction.
    pub slot: u8,
}

impl Operand {
    pub const fn at(place: Place) -> Self {
        Self { place, offset: 0, ty: Type::UD, negate: false, absolute: false, dies: false, slot: 0 }
    }

    pub const fn immediate(bits: u32) -> Self {
        Self::at(Place::Immediate(Bits(bits)))
    }

    pub const fn times_width(bits: u32) -> Self {
        Self::at(Place::TimesWidth(Bits(bits)))
    }

    pub const fn typed(self, ty: Type) -> Self {
        Self { ty, ..self }
    }

    /// The element of type `ty` that is so many bytes further on.
    pub const fn part(self, bytes: u8, ty: Type) -> Self {
        match self.place {
            Place::Immediate(Bits(bits)) => Self::immediate(bits >> (8 * bytes)).typed(ty),
            _ => Self { offset: self.offset + bytes, ty, ..self },
        }
    }

    /// The same with the sign changed, for an arithmetic instruction.
    pub const fn negated(self) -> Self {
        match self.place {
            Place::Immediate(bits) if self.ty.is_float() => {
                Self::immediate(bits.0 ^ 1 << (8 * self.ty.bytes() - 1)).typed(self.ty)
            }
            Place::Immediate(Bits(bits)) => Self::immediate(bits.wrapping_neg()).typed(self.ty),
            _ => Self { negate: !self.negate, ..self },
        }
    }

    pub const fn bits(self) -> Option<u32> {
        match self.place {
            Place::Immediate(Bits(bits)) => Some(bits),
            _ => None,
        }
    }

    pub const fn is_immediate(self) -> bool {
        matches!(self.place, Place::Immediate(_) | Place::TimesWidth(_))
    }

    pub const fn varying(self) -> Option<Varying> {
        match self.place {
            Place::Varying(varying) => Some(varying),
            _ => None,
        }
    }

    pub const fn uniform(self) -> Option<Uniform> {
        match self.place {
            Place::Uniform(uniform) | Place::Words(uniform) => Some(uniform),
            _ => None,
        }
    }
}
