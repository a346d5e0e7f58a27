//! Operands, read and written as one dword for each lane.

use std::array::from_fn;

use xebec_isa::{Instruction, Operand, Source, Type};

use super::vector::blend;
use crate::lanes::lanes_of;
use crate::registers::{Layout, Registers};

/// Evenly spaced elements in the registers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Elements {
    pub offset: u16,
    /// Bytes from one lane to the next.
    pub step: u8,
    pub ty: Type,
}

/// How a source is read. The first two need no call and no table of jumps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fetch {
    /// A dword for each lane, unmodified.
    Packed,
    /// One dword or a constant for all lanes, unmodified.
    Uniform,
    Other,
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
    fetch: Fetch,
    elements: Elements,
    constant: Option<u32>,
    pub modifier: Modifier,
}

impl Elements {
    pub fn new(offset: usize, stride: u8, ty: Type) -> Option<Elements> {
        Some(Elements { offset: offset as u16, step: stride.checked_mul(ty.bytes() as u8)?, ty })
    }

    pub fn load<const N: usize>(&self, registers: &Registers) -> [u32; N] {
        match (self.ty, self.step) {
            (Type::UB, _) => self.gather(registers, |bytes| u8::from_le_bytes(bytes).into()),
            (Type::B, _) => self.gather(registers, |bytes| i8::from_le_bytes(bytes) as u32),
            (Type::W, _) => self.gather(registers, |bytes| i16::from_le_bytes(bytes) as u32),
            (Type::UW | Type::HF, _) => self.gather(registers, |bytes| u16::from_le_bytes(bytes).into()),
            (_, 4) => packed(registers, self.offset.into()),
            _ => self.gather(registers, u32::from_le_bytes),
        }
    }

    #[inline(always)]
    fn gather<const N: usize, const BYTES: usize>(
        &self,
        registers: &Registers,
        widen: impl Fn([u8; BYTES]) -> u32,
    ) -> [u32; N] {
        let (offset, step) = (usize::from(self.offset), usize::from(self.step));
        if step == 0 {
            return [widen(registers.array(offset)); N];
        }
        let (elements, _) = registers.bytes[offset..].as_chunks::<BYTES>();
        let elements = &elements[..=(N - 1) * (step / BYTES)];
        from_fn(|lane| widen(elements[lane * (step / BYTES)]))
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
        let (offset, step) = (usize::from(self.offset), usize::from(self.step));
        let mut put = |bytes| {
            lanes_of(enabled).for_each(|lane| registers.set_element(offset + lane * step, bytes, values[lane].into()))
        };
        // Each size has a loop of its own.
        match self.ty.bytes() {
            1 => put(1),
            2 => put(2),
            _ => put(4),
        }
    }
}

#[inline(always)]
fn packed<const N: usize>(registers: &Registers, offset: usize) -> [u32; N] {
    let (dwords, _) = registers.bytes[offset..offset + 4 * N].as_chunks();
    from_fn(|lane| u32::from_le_bytes(dwords[lane]))
}

impl Input {
    pub const ZERO: Input = Input {
        fetch: Fetch::Uniform,
        elements: Elements { offset: 0, step: 0, ty: Type::UD },
        constant: Some(0),
        modifier: Modifier::None,
    };

    pub fn new(instruction: &Instruction, source: &Source, layout: &Layout) -> Option<Input> {
        let (offset, stride) = match source.operand {
            Operand::Immediate(_) => (0, 0),
            Operand::Register(register) => {
                (layout.locate(register, 0).ok()?.start, source.region.stride(instruction.lanes)?)
            }
            Operand::Indirect(_) => return None,
        };
        let constant = source.bits().map(|bits| if source.ty == Type::W { bits as i16 as u32 } else { bits as u32 });
        let modifier = match (source.absolute, source.negate) {
            (false, false) => Modifier::None,
            (absolute, negate) if source.ty == Type::F => Modifier::Sign { absolute, negate },
            (false, true) if instruction.opcode.is_logic() => Modifier::Invert,
            (false, true) if !source.ty.is_float() => Modifier::Negate,
            _ => return None,
        };
        let fetch = match (modifier, source.ty.bytes(), stride) {
            (Modifier::None, 4, 1) => Fetch::Packed,
            (Modifier::None, bytes, 0) if bytes == 4 || constant.is_some() => Fetch::Uniform,
            _ => Fetch::Other,
        };
        Some(Input { fetch, elements: Elements::new(offset, stride, source.ty)?, constant, modifier })
    }

    pub fn is_uniform(&self) -> bool {
        self.elements.step == 0
    }

    #[inline(always)]
    pub fn load<const N: usize>(&self, registers: &Registers) -> [u32; N] {
        if self.fetch == Fetch::Packed {
            packed(registers, self.elements.offset.into())
        } else if self.fetch == Fetch::Uniform {
            [self.constant.unwrap_or(registers.dword(self.elements.offset.into())); N]
        } else {
            self.load_other(registers)
        }
    }

    #[inline(never)]
    fn load_other<const N: usize>(&self, registers: &Registers) -> [u32; N] {
        let values = self.constant.map_or_else(|| self.elements.load(registers), |constant| [constant; N]);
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
        if self.elements.ty.is_signed() { (value as i32).into() } else { value.into() }
    }
}
