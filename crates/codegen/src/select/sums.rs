//! Integer sums, in the fewest `add3`s.
//!
//! A sum that ends in an `add` is *open*: its only user may take over both terms, which leaves that `add` dead. With
//! two open operands there are four terms, and the result is open again. So a tree of n terms takes n / 2 instructions,
//! whatever its shape.

use smallvec::SmallVec;
use xebec_ir::{self as ir, Binary, Cast, Value};
use xebec_isa::{Opcode, Type};

use super::Selector;
use super::operands::{Reads, as_word, can_be_third};
use crate::machine::{Lanes, Op, Operand};

/// A value that is added or, if the flag is set, subtracted.
type Term = (Value, bool);

impl Selector<'_> {
    pub(super) fn sum(&mut self, value: Value, terms: [Term; 2]) -> Operand {
        // To absorb a uniform into a varying saves only a scalar instruction. It comes last, and leaves the sum open.
        let is_alike = terms.map(|term| self.lanes_of(term.0) == self.lanes);
        let pairs = terms.map(|term| self.open_terms(term));
        if let ([Some([a, b]), Some([c, d])], [true, true]) = (pairs, is_alike)
            && let Some(result) = self.add_up(value, &[a, b, c, d], self.lanes == Lanes::Active)
        {
            return result;
        }
        let own = terms.map(|term| self.term(term, Reads::Bytes));
        for alike in [true, false] {
            if !alike {
                self.leave_open(value, own);
            }
            // A constant of more than a word takes a scalar move, which is a gain only over a varying instruction.
            let spares_move = alike && self.lanes == Lanes::Active;
            let sides = || [0, 1].into_iter().filter(|&side| is_alike[side] == alike);
            for side in sides() {
                let Some([a, b]) = pairs[side] else { continue };
                if let Some(result) = self.add_up(value, &[a, b, self.term(terms[1 - side], Reads::Words)], spares_move)
                {
                    return result;
                }
            }
            // A multiplication of a dword by a word takes no source modifiers (Wa_1604601757).
            for side in sides().filter(|_| !terms[1].1) {
                if let Some(product) = self.absorbable(terms[side].0)
                    && matches!(product.op, ir::Op::Binary(Binary::Mul | Binary::Shl))
                    && let Some(result) = self.multiply_add(product, terms[1 - side].0, spares_move)
                {
                    return result;
                }
            }
        }
        let [x, y] = own;
        if x.bits() == Some(0) { self.copy(y) } else { self.commutative(Opcode::Add, Type::D, x, y) }
    }

    fn term(&self, (value, subtracted): Term, reads: Reads) -> Operand {
        // A truth value is 0 or -1, so its zero extension is its negation. Carries come this way.
        let operand = match self.nearby(value) {
            Some(ir::Instruction { op: ir::Op::Cast(Cast::ZeroExtend), operands, .. })
                if self.source.ty(operands[0]) == ir::Type::BOOL =>
            {
                self.plain(operands[0]).typed(Type::D).negated()
            }
            _ => self.low_bits(value, reads),
        };
        if subtracted { operand.negated() } else { operand }
    }

    fn leave_open(&mut self, value: Value, terms: [Operand; 2]) {
        // `add3` takes no bytes.
        if self.usage[value].uses == 1 && terms.iter().all(|term| term.ty.bytes() > 1) {
            self.usage[value].open_sum = Some(self.open_sums.len() as u32);
            self.open_sums.push(terms);
        }
    }

    fn open_terms(&self, (value, subtracted): Term) -> Option<[Operand; 2]> {
        let index = self.usage[value].open_sum?;
        self.nearby(value)?;
        Some(self.open_sums[index as usize].map(|term| if subtracted { term.negated() } else { term }))
    }

    /// Adds three or four terms, if that saves an instruction. `spares_move` is as for a `mad`.
    fn add_up(&mut self, value: Value, terms: &[Operand], spares_move: bool) -> Option<Operand> {
        let constant = terms.iter().filter_map(|term| term.bits()).fold(0, u32::wrapping_add);
        let mut sources: SmallVec<[Operand; 4]> = terms.iter().copied().filter(|term| term.bits().is_none()).collect();
        sources.sort_by_key(|&source| can_be_third(source));
        if constant != 0 || sources.is_empty() {
            sources.push(Operand::immediate(constant).typed(Type::D));
        }
        let pair = match sources[..] {
            [only] => return Some(self.copy(only)),
            [x, y] => [x, y],
            [x, y, z, ..] => {
                let takes_move = z.is_immediate() && as_word(z).is_none();
                if !self.target.has_add3 || !can_be_third(z) || takes_move && !spares_move {
                    return None;
                }
                let three = self.ternary(Op::Alu(Opcode::Add3), Type::D, [x, y, z]);
                let Some(&fourth) = sources.get(3) else { return Some(three) };
                [three.typed(Type::D), fourth]
            }
            [] => unreachable!("the constant is kept if nothing else is left"),
        };
        self.leave_open(value, pair);
        Some(self.commutative(Opcode::Add, Type::D, pair[0], pair[1]))
    }
}
