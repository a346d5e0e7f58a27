//! Reading a value as an operand, with what the hardware does for free on the way, and making operands legal.
//!
//! The rules on where immediates and bytes may stand are those of `xebec_isa::validate`.

use xebec_ir::{self as ir, Binary, Cast, Query, Value, evaluate};
use xebec_isa::{Opcode, Type};

use super::{REACH, Selector};
use crate::machine::{Lanes, Op, Operand, Place, Shape};

/// What an instruction can do to an integer source as it reads it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reads {
    /// Extend a word.
    Words,
    /// Extend a word or a byte.
    Bytes,
}

/// The register type of an integer of so many bits.
pub fn integer_type(bits: u32, signed: bool) -> Type {
    let types = match bits {
        8 => [Type::UB, Type::B],
        16 => [Type::UW, Type::W],
        _ => [Type::UD, Type::D],
    };
    types[usize::from(signed)]
}

/// An immediate as the 16 bits that three-source instructions and multiplications take, if it fits.
pub fn as_word(operand: Operand) -> Option<Operand> {
    let bits = operand.bits().filter(|_| !operand.ty.is_float())?;
    let ty = if i16::try_from(bits as i32).is_ok() { Type::W } else { u16::try_from(bits).ok().map(|_| Type::UW)? };
    Some(operand.typed(ty))
}

/// Whether an operand can be the last of three sources, which has no region of its own.
pub fn can_be_third(operand: Operand) -> bool {
    match operand.place {
        Place::Words(_) => false,
        Place::Varying(_) => operand.offset == 0,
        _ => true,
    }
}

impl Selector<'_> {
    /// The dword that holds a value. A truth value is 0 or all ones; a narrow value has junk above it.
    pub(super) fn plain(&self, value: Value) -> Operand {
        match self.source[value].op {
            ir::Op::Constant(bits) if self.source.ty(value) == ir::Type::BOOL => {
                Operand::immediate((bits as u32).wrapping_neg())
            }
            ir::Op::Constant(bits) => Operand::immediate(bits as u32),
            _ => self.operands[value],
        }
    }

    /// An integer for an instruction whose low result bits depend only on the low bits of its sources.
    pub(super) fn low_bits(&self, value: Value, reads: Reads) -> Operand {
        match self.source.constant_bits(value) {
            // Small negative immediates have shorter encodings.
            Some(bits) => Operand::immediate(evaluate::sign_extend(self.source.ty(value).bits(), bits) as u32),
            None => match self.as_extension(value, reads) {
                Some(part) => return part,
                None => self.operands[value],
            },
        }
        .typed(Type::D)
    }

    /// An integer for an instruction that needs its exact value. The operand may be a byte even if `reads` says not.
    pub(super) fn exact(&self, value: Value, signed: bool, reads: Reads) -> Operand {
        let bits = self.source.ty(value).bits();
        let plain = self.plain(value);
        match plain.bits() {
            Some(known) if bits > 1 => {
                let known = u64::from(known) & self.source.ty(value).mask();
                let extended = if signed { evaluate::sign_extend(bits, known) as u32 } else { known as u32 };
                Operand::immediate(extended).typed(integer_type(32, signed))
            }
            _ => {
                let part = self.as_extension(value, reads).filter(|part| signed || !part.ty.is_signed());
                part.filter(|part| bits == 32 || part.ty.bytes() * 8 < bits)
                    .unwrap_or(plain.typed(integer_type(bits, signed)))
            }
        }
    }

    /// The byte or word of another register that `value` is the extension of.
    pub(super) fn as_extension(&self, value: Value, reads: Reads) -> Option<Operand> {
        let instruction = &self.source[value];
        if let ir::Op::Query(Query::LocalId(axis)) = instruction.op {
            return self.local_ids(value, axis);
        }
        let constant = |index: usize| self.source.constant_bits(instruction.operands[index]);
        let is_dword = instruction.ty == ir::Type::I32;
        let part = match instruction.op {
            ir::Op::Cast(cast @ (Cast::ZeroExtend | Cast::SignExtend)) => {
                let narrow = self.nearby(value)?.operands[0];
                let bits = Some(self.source.ty(narrow).bits()).filter(|&bits| bits > 1)?;
                self.field(narrow, integer_type(bits, cast == Cast::SignExtend))
            }
            ir::Op::Binary(Binary::And) => {
                let ty = match constant(1)? {
                    0xff => Type::UB,
                    0xffff => Type::UW,
                    _ => return None,
                };
                self.field(self.nearby(value)?.operands[0], ty)
            }
            ir::Op::Binary(op @ (Binary::LShr | Binary::AShr)) if is_dword => {
                let shift = constant(1).filter(|&shift| shift == 16 || shift == 24)? as u32;
                let whole = self.plain(self.nearby(value)?.operands[0]);
                whole.part(shift as u8 / 8, integer_type(32 - shift, op == Binary::AShr))
            }
            _ => return None,
        };
        (!part.is_immediate() && (reads == Reads::Bytes || part.ty.bytes() == 2)).then_some(part)
    }

    /// The low byte or word of `value`, read from further back if truncations and shifts only moved it.
    pub(super) fn field(&self, mut value: Value, ty: Type) -> Operand {
        if let Some(ir::Instruction { op: ir::Op::Cast(Cast::Truncate), operands, .. }) = self.nearby(value) {
            value = operands[0];
        }
        let bits = u64::from(8 * ty.bytes());
        if let Some(shift) = self.nearby(value)
            && let ir::Op::Binary(Binary::LShr | Binary::AShr) = shift.op
            && let Some(amount) = self.source.constant_bits(shift.operands[1])
            && amount % bits == 0
            && amount + bits <= shift.ty.bits().into()
        {
            return self.plain(shift.operands[0]).part(amount as u8 / 8, ty);
        }
        self.plain(value).typed(ty)
    }

    /// The same operand, in a register if it is an immediate.
    pub(super) fn in_register(&mut self, operand: Operand) -> Operand {
        if !operand.is_immediate() {
            return operand;
        }
        let held = operand.bits().and_then(|bits| self.constants.get(&bits));
        let register = match held.filter(|&&(_, used)| self.now - used <= 4 * REACH) {
            Some(&(register, _)) => register,
            None => {
                let register = self.function.new_uniform(Shape::Dword);
                self.push(Op::Alu(Opcode::Mov), Lanes::One, &[register], &[operand.typed(Type::UD)]);
                register
            }
        };
        if let Some(bits) = operand.bits() {
            self.constants.insert(bits, (register, self.now));
        }
        register.typed(operand.ty)
    }

    /// The same dword in a varying.
    pub(super) fn in_varying(&mut self, operand: Operand) -> Operand {
        if operand.varying().is_some() { operand } else { self.copy(operand) }
    }

    /// The same operand, extended beforehand if it is a byte.
    pub(super) fn without_bytes(&mut self, operand: Operand) -> Operand {
        if operand.ty.bytes() > 1 {
            return operand;
        }
        let lanes = if operand.varying().is_some() { Lanes::Active } else { Lanes::One };
        let outer = std::mem::replace(&mut self.lanes, lanes);
        let extended = self.copy(Operand { negate: false, ..operand });
        self.lanes = outer;
        Operand { negate: operand.negate, ..extended.typed(integer_type(32, operand.ty.is_signed())) }
    }

    /// Two sources made legal: an immediate can only be the second, and a byte only the first.
    pub(super) fn legal_pair(&mut self, first: Operand, second: Operand) -> [Operand; 2] {
        [self.in_register(first), self.without_bytes(second)]
    }

    /// Whether two sources are more nearly legal the other way round.
    pub(super) fn better_swapped(first: Operand, second: Operand) -> bool {
        !second.is_immediate() && (first.is_immediate() || second.ty.bytes() == 1 && first.ty.bytes() > 1)
    }

    /// Adds a two-source instruction.
    pub(super) fn binary(&mut self, opcode: Opcode, ty: Type, first: Operand, second: Operand) -> Operand {
        let sources = self.legal_pair(first, second);
        self.compute(Op::Alu(opcode), ty, &sources)
    }

    /// Adds a two-source instruction whose sources may be swapped.
    pub(super) fn commutative(&mut self, opcode: Opcode, ty: Type, first: Operand, second: Operand) -> Operand {
        if Self::better_swapped(first, second) {
            self.binary(opcode, ty, second, first)
        } else {
            self.binary(opcode, ty, first, second)
        }
    }

    /// Adds a three-source instruction. It takes no bytes, and one 16-bit integer immediate, first or last.
    pub(super) fn ternary(&mut self, op: Op, ty: Type, mut sources: [Operand; 3]) -> Operand {
        let mut has_immediate = false;
        for index in [2, 0, 1] {
            sources[index] = match as_word(sources[index]).filter(|_| index != 1 && !has_immediate) {
                Some(word) => {
                    has_immediate = true;
                    word
                }
                None => {
                    let register = self.in_register(sources[index]);
                    self.without_bytes(register)
                }
            };
        }
        self.compute(op, ty, &sources)
    }
}
