//! Operands, read and written as one dword for each lane.

use std::array::from_fn;

use xebec_isa::{Instruction, Operand, Source, Type};

use super::vector::blend;
use crate::registers::{Layout, Registers, lanes_of};

/// Evenly spaced elements in the registers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Elements {
    pub offset: u16,
    /// Bytes from one lane to the next.
    pub step: u8,
    pub ty: Type,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Fetch {
    Constant(u32),
    Scalar(u16),
    Packed(u16),
    Other(Elements),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Modifier {
    None,
    Invert,
    Negate,
    /// Clears the sign if `absolute`, and then flips it if `negate`.
    Sign {
        absolute: bool,
        negate: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Input {
    pub fetch: Fetch,
    pub modifier: Modifier,
    pub signed: bool,
}

impl Elements {
    pub fn new(offset: usize, stride: u8, ty: Type) -> Option<Elements> {
        Some(Elements { offset: offset as u16, step: stride.checked_mul(ty.bytes() as u8)?, ty })
    }

    pub fn load<const N: usize>(&self, registers: &Registers) -> [u32; N] {
        let at = |lane: usize| usize::from(self.offset) + lane * usize::from(self.step);
        match self.ty {
            Type::UB => from_fn(|lane| registers.bytes[at(lane)].into()),
            Type::B => from_fn(|lane| registers.bytes[at(lane)] as i8 as u32),
            Type::W => from_fn(|lane| i16::from_le_bytes(registers.array(at(lane))) as u32),
            Type::UW | Type::HF => from_fn(|lane| u16::from_le_bytes(registers.array(at(lane))).into()),
            _ => from_fn(|lane| registers.dword(at(lane))),
        }
    }

    #[inline(always)]
    pub fn store<const N: usize>(&self, registers: &mut Registers, enabled: u32, values: [u32; N]) {
        let (offset, bytes) = (usize::from(self.offset), self.ty.bytes() as usize);
        if bytes != 4 || (self.step != 4 && N > 1) {
            return self.scatter(registers, enabled, &values);
        }
        let whole = enabled == u32::MAX >> (32 - N);
        let values = if whole { values } else { blend(enabled, values, packed(registers, offset)) };
        registers.bytes[offset..offset + 4 * N].copy_from_slice(values.map(u32::to_le_bytes).as_flattened());
    }

    fn scatter(&self, registers: &mut Registers, enabled: u32, values: &[u32]) {
        for lane in lanes_of(enabled) {
            let offset = usize::from(self.offset) + lane * usize::from(self.step);
            registers.set_element(offset, self.ty.bytes() as usize, values[lane].into());
        }
    }
}

#[inline(always)]
fn packed<const N: usize>(registers: &Registers, offset: usize) -> [u32; N] {
    let (dwords, _) = registers.bytes[offset..offset + 4 * N].as_chunks();
    from_fn(|lane| u32::from_le_bytes(dwords[lane]))
}

impl Input {
    pub fn new(instruction: &Instruction, source: &Source, layout: &Layout) -> Option<Input> {
        let fetch = match source.operand {
            Operand::Immediate(bits) if source.ty == Type::W => Fetch::Constant(bits.get() as i16 as u32),
            Operand::Immediate(bits) => Fetch::Constant(bits.get() as u32),
            Operand::Register(register) => {
                let (offset, stride) =
                    (layout.locate(register, 0).ok()?.start, source.region.stride(instruction.lanes)?);
                match (source.ty.bytes(), stride) {
                    (4, 0) => Fetch::Scalar(offset as u16),
                    (4, 1) => Fetch::Packed(offset as u16),
                    _ => Fetch::Other(Elements::new(offset, stride, source.ty)?),
                }
            }
            Operand::Indirect(_) => return None,
        };
        let modifier = match (source.absolute, source.negate) {
            (false, false) => Modifier::None,
            (absolute, negate) if source.ty == Type::F => Modifier::Sign { absolute, negate },
            (false, true) if instruction.opcode.is_logic() => Modifier::Invert,
            (false, true) if !source.ty.is_float() => Modifier::Negate,
            _ => return None,
        };
        Some(Input { fetch, modifier, signed: source.ty.is_signed() })
    }

    #[inline(always)]
    pub fn load<const N: usize>(&self, registers: &Registers) -> [u32; N] {
        let values = match self.fetch {
            Fetch::Packed(offset) => packed(registers, offset.into()),
            Fetch::Constant(value) => [value; N],
            Fetch::Scalar(offset) => [registers.dword(offset.into()); N],
            Fetch::Other(elements) => elements.load(registers),
        };
        match self.modifier {
            Modifier::None => values,
            Modifier::Invert => values.map(|value| !value),
            Modifier::Negate => values.map(u32::wrapping_neg),
            Modifier::Sign { absolute, negate } => {
                values.map(|value| value & !(u32::from(absolute) << 31) ^ u32::from(negate) << 31)
            }
        }
    }

    #[inline(always)]
    pub fn widen(&self, value: u32) -> i64 {
        if self.signed { (value as i32).into() } else { value.into() }
    }
}
