//! Bytes and words that are packed into a dword, and the clamps that a narrowing move does for free.

use smallvec::SmallVec;
use xebec_ir::evaluate::sign_extend;
use xebec_ir::{self as ir, Binary, Cast, Value};
use xebec_isa::{Opcode, Type};

use super::Selector;
use super::operands::{Reads, integer_type};
use crate::machine::{Lanes, Op, Operand, Packing};

impl Selector<'_> {
    /// The dword with the elements of a `Build`.
    pub(super) fn pack(&mut self, vector: Value) -> Operand {
        let bits = self.source.ty(vector).bits();
        let mut packing = Packing::default();
        let mut sources = SmallVec::<[Operand; 4]>::new();
        for (index, &element) in (0..).zip(&self.source[vector].operands) {
            let truncated = self.absorbable(element).filter(|cast| cast.op == ir::Op::Cast(Cast::Truncate));
            let clamp = truncated.and_then(|cast| self.as_clamp(cast.operands[0], bits));
            // A narrowed result must start where its source's type could, or be the byte after that (PRM, "General
            // Restrictions Based on Operand Types"). One lane is exempt, but a conversion from a float is kept aligned.
            let can_write = |source: Operand| match index * bits / 8 % source.ty.bytes() {
                0 => true,
                offset => !source.ty.is_float() && (offset == 1 || self.lanes == Lanes::One),
            };
            sources.push(match clamp {
                Some((source, ty)) if can_write(source) => {
                    packing.saturated |= 1 << index;
                    packing.signed |= u8::from(ty.is_signed()) << index;
                    source
                }
                // The truncation has saturated on its own.
                Some(_) => self.plain(element).typed(integer_type(bits, false)),
                None => {
                    let field = self.field(element, integer_type(bits, false));
                    // There are no byte immediates.
                    field.bits().map_or(field, |known| Operand::immediate(known & ((1 << bits) - 1)).typed(Type::UW))
                }
            });
        }
        let whole = Operand { offset: sources[0].offset & !3, ..sources[0].typed(Type::UD) };
        if self.target.has_bfn
            && !whole.is_immediate()
            && sources[..] == [3, 2, 1, 0].map(|byte| whole.part(byte, Type::UB))
        {
            return self.byte_swap(whole);
        }
        self.compute(Op::Pack(packing), Type::UD, &sources)
    }

    /// Each of two rotations has every other byte in its place, which saves one instruction.
    fn byte_swap(&mut self, x: Operand) -> Operand {
        /// The second source where the first has a bit set, and the third elsewhere.
        const CHOOSE: u8 = 0xd8;
        let [even, odd] = [8, 24].map(|bits| self.binary(Opcode::Rol, Type::UD, x, Operand::immediate(bits)));
        let mask = self.in_register(Operand::immediate(0x00ff_00ff));
        self.compute(Op::Boolean(CHOOSE), Type::UD, &[mask, even, odd])
    }

    /// One move for a truncation and the clamp before it.
    pub(super) fn saturating_truncation(&mut self, x: Value, to: ir::Type) -> Option<Operand> {
        let (source, ty) = self.as_clamp(x, to.bits())?;
        let result = self.compute(Op::Alu(Opcode::Mov), ty, &[source]);
        self.last().saturate = true;
        Some(result)
    }

    /// What `value` clamps to the whole range of an integer of so many bits, and that integer's type.
    fn as_clamp(&self, value: Value, bits: u32) -> Option<(Operand, Type)> {
        let wide = self.source.ty(value).bits();
        let bounded = |value: Value, op: Binary| {
            let instruction = self.absorbable(value).filter(|instruction| instruction.op == ir::Op::Binary(op))?;
            Some((instruction.operands[0], sign_extend(wide, self.source.constant_bits(instruction.operands[1])?)))
        };
        let at_most = |op| {
            let (x, high) = bounded(value, op)?;
            let (x, low) = bounded(x, Binary::SMax).filter(|&(_, low)| op == Binary::SMin || low == 0)?;
            Some((x, true, low, high))
        };
        let at_least = || {
            let (x, low) = bounded(value, Binary::SMax)?;
            bounded(x, Binary::SMin).map(|(x, high)| (x, true, low, high))
        };
        let unsigned = || bounded(value, Binary::UMin).map(|(x, high)| (x, false, 0, high));
        let (x, from_signed, low, high) =
            at_most(Binary::SMin).or_else(|| at_most(Binary::UMin)).or_else(at_least).or_else(unsigned)?;
        let to_signed = low != 0;
        let range = if to_signed { (-1 << (bits - 1), (1 << (bits - 1)) - 1) } else { (0, (1 << bits) - 1) };
        // A conversion from a float saturates at its result's range, whichever that is.
        let conversion = ir::Op::Cast(if from_signed { Cast::FloatToSigned } else { Cast::FloatToUnsigned });
        let source = match self.absorbable(x) {
            Some(it) if it.op == conversion && !self.is_on_doubles(it) => self.float(it.operands[0]),
            _ => self.exact(x, from_signed, Reads::Words),
        };
        ((low, high) == range && !source.is_immediate()).then_some((source, integer_type(bits, to_signed)))
    }
}
