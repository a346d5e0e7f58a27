//! Addresses by 64-bit instructions, where the machine has them.
//!
//! A message takes a qword for each lane, so that is where they pay: on dwords, an instruction runs twice the lanes. The
//! optimiser has split each sum into halves and a carry, and this finds the sum again.

use smallvec::SmallVec;
use xebec_ir::{self as ir, Binary, Cast, IntPredicate, Value};
use xebec_isa::{Opcode, Type};

use super::Selector;
use super::qwords::Halves;
use crate::machine::{Op, Operand};

/// How many sums in a row are taken back: as for a row, a column and a field.
const MAX_DEPTH: u32 = 3;
const ZERO: Operand = Operand::immediate(0);

/// A low half, and the high one unless that is zero.
type Term = (Value, Option<Value>);

impl Selector<'_> {
    /// The qwords and the scalar whose sum is each lane's address.
    #[inline(never)]
    pub(super) fn wide_address(&mut self, low: Value, high: Value) -> Option<[Operand; 2]> {
        let (offset, base) = self.as_wide_sum(low, high)?;
        Some(self.addends(offset, base, MAX_DEPTH))
    }

    fn addends(&mut self, offset: Term, base: Term, depth: u32) -> [Operand; 2] {
        let (offset, halves) = (self.wide_offset(offset, depth), self.halves_of(base));
        let small = match halves.map(Operand::bits) {
            [Some(low), Some(high)] if (low as i32 >> 31) as u32 == high => Some(halves[0].typed(Type::D)),
            _ => None,
        };
        // One source must have 64 bits, for the sum to have them.
        let base = small.filter(|_| offset.ty == Type::Q).or_else(|| self.qwords.terms.find(halves));
        [offset, base.unwrap_or_else(|| self.keep_term(halves, |this| this.joined(halves, Type::Q)))]
    }

    fn keep_term(&mut self, halves: Halves, make: impl FnOnce(&mut Self) -> Operand) -> Operand {
        let term = make(self);
        self.qwords.terms.remember(halves, term)
    }

    fn halves_of(&self, (low, high): Term) -> Halves {
        [self.plain(low), high.map_or(ZERO, |high| self.plain(high))]
    }

    fn wide_offset(&mut self, term @ (low, high): Term, depth: u32) -> Operand {
        let halves = self.halves_of(term);
        if let Some(found) = self.qwords.terms.find(halves) {
            return found;
        }
        self.keep_term(halves, |this| {
            let spread = |this: &mut Self, dword: Value, ty: Type| {
                this.compute_wide(Op::Wide(Opcode::Mov), Type::UD, &[this.plain(dword)]).typed(ty)
            };
            let Some(high) = high else { return spread(this, low, Type::UD) };
            match (this.as_scaled(low, high), this.as_wide_sum(low, high).filter(|_| depth > 0)) {
                (Some((index, ty, 0)), _) => spread(this, index, ty),
                (Some((index, ty, shift)), _) => {
                    let sources = [spread(this, index, ty), Operand::immediate(shift).typed(Type::W)];
                    this.compute_wide(Op::Wide(Opcode::Shl), Type::Q, &sources)
                }
                (None, Some((offset, base))) => {
                    let sources = this.addends(offset, base, depth - 1);
                    this.compute_wide(Op::Wide(Opcode::Add), Type::Q, &sources)
                }
                (None, None) => this.joined(halves, Type::Q),
            }
        })
    }

    /// The dword that is extended as the type says, and then shifted left by so much, to give these halves.
    fn as_scaled(&self, low: Value, high: Value) -> Option<(Value, Type, u32)> {
        let shift_of = |value: Value| match self.nearby(value)? {
            ir::Instruction { op: ir::Op::Binary(op), operands, .. } => {
                Some((*op, operands[0], self.source.constant_bits(operands[1]).filter(|&amount| amount < 32)? as u32))
            }
            _ => None,
        };
        match (shift_of(low), shift_of(high)?) {
            (_, (Binary::AShr, index, 31)) if index == low => Some((low, Type::D, 0)),
            (Some((Binary::Shl, index, left)), (op @ (Binary::LShr | Binary::AShr), same, right))
                if index == same && left + right == 32 =>
            {
                Some((index, if op == Binary::AShr { Type::D } else { Type::UD }, left))
            }
            _ => None,
        }
    }

    /// A varying term and a uniform one, if `high` is their high halves plus the carry out of `low`.
    fn as_wide_sum(&self, low: Value, high: Value) -> Option<(Term, Term)> {
        let varies = |value: &Value| self.plain(*value).varying().is_some();
        let sum_of = |value: Value| match self.nearby(value).filter(|_| varies(&value))? {
            ir::Instruction { op: ir::Op::Binary(Binary::Add), operands, .. } => Some([operands[0], operands[1]]),
            _ => None,
        };
        // Halves that are needed elsewhere are computed anyway.
        let lows = sum_of(low).filter(|[x, y]| varies(x) != varies(y) && !self.usage[high].travels)?;
        let is_carry = |value: &Value| {
            let extension = self.nearby(*value).filter(|it| it.op == ir::Op::Cast(Cast::ZeroExtend));
            match extension.and_then(|it| self.nearby(it.operands[0])).map(|it| (it.op, &it.operands[..])) {
                Some((ir::Op::IntCompare(IntPredicate::Ult), &[sum, term]))
                | Some((ir::Op::IntCompare(IntPredicate::Ugt), &[term, sum])) => sum == low && lows.contains(&term),
                _ => false,
            }
        };
        // The carry is a term of the high half, or of one of its two terms. What is left may be a sum of its own.
        let mut highs: SmallVec<[Value; 3]> = sum_of(high)?.into_iter().collect();
        if !highs.iter().any(is_carry) {
            let inner = highs.iter().position(|&term| sum_of(term).is_some_and(|terms| terms.iter().any(is_carry)))?;
            let terms = sum_of(highs.swap_remove(inner))?;
            highs.extend(terms);
        }
        highs.swap_remove(highs.iter().position(is_carry)?);
        if let [only] = highs[..]
            && let Some(terms) = sum_of(only).filter(|[x, y]| varies(x) != varies(y))
            && lows.iter().filter(|low| varies(low)).all(|&low| self.as_wide_sum(low, only).is_none())
        {
            highs = terms.into_iter().collect();
        }
        if highs.len() == 2 && varies(&highs[0]) == varies(&highs[1]) {
            return None;
        }
        let term = |varying: bool| {
            let is_its = |value: &Value| varies(value) == varying;
            Some((lows.into_iter().find(is_its)?, highs.iter().copied().find(is_its)))
        };
        term(true).zip(term(false))
    }
}
