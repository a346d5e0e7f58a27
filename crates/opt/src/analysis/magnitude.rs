//! How large an integer can be, by a short search from the value back. Unlike known bits, it follows `nsw` round loops:
//! a counter that starts at zero and only grows is never negative.

use smallvec::SmallVec;
use xebec_ir::{Binary, Cast, Flags, Function, Op, Query, Value};

/// How many instructions one question may look at.
const BUDGET: u32 = 48;

/// A number of bits that the value fits in, taken as unsigned.
pub fn magnitude_bits(function: &Function, value: Value) -> u32 {
    Search { function, budget: BUDGET, assumed: SmallVec::new() }.bits(value)
}

struct Search<'a> {
    function: &'a Function,
    budget: u32,
    /// The phis on the way here, which are taken to be non-negative until shown otherwise.
    assumed: SmallVec<[Value; 4]>,
}

impl Search<'_> {
    fn bits(&mut self, value: Value) -> u32 {
        let instruction = &self.function[value];
        let width = instruction.ty.bits();
        if let Op::Constant(bits) = instruction.op {
            return u64::BITS - bits.leading_zeros();
        }
        if self.budget == 0 {
            return width;
        }
        self.budget -= 1;
        let found = match (instruction.op, &instruction.operands[..]) {
            (Op::Query(Query::LocalId(_) | Query::LocalSize(_) | Query::EnqueuedLocalSize(_)), _) => 16,
            (Op::Cast(Cast::ZeroExtend | Cast::Truncate), &[x]) => self.bits(x),
            (Op::Cast(Cast::SignExtend), &[x]) => {
                Some(self.bits(x)).filter(|&bits| bits < self.function.ty(x).bits()).unwrap_or(width)
            }
            (Op::Select, &[_, x, y]) => self.bits(x).max(self.bits(y)),
            (Op::Phi, _) if self.assumed.contains(&value) => width - 1,
            (Op::Phi, operands) => {
                self.assumed.push(value);
                let widest = operands.iter().map(|&operand| self.bits(operand)).max();
                self.assumed.pop();
                widest.unwrap_or(width)
            }
            (Op::Binary(op), &[x, y]) => self.of_binary(op, instruction.flags, x, y),
            _ => width,
        };
        found.min(width)
    }

    fn of_binary(&mut self, op: Binary, flags: Flags, x: Value, y: Value) -> u32 {
        let width = self.function.ty(x).bits();
        let amount = self.function.constant_bits(y).map(|amount| amount.min(64) as u32);
        let (x, y) = (self.bits(x), self.bits(y));
        let keeps_sign = x < width && y < width && flags.contains(Flags::NO_SIGNED_WRAP);
        let grown = |bits: u32| if keeps_sign { bits.min(width - 1) } else { bits };
        match op {
            Binary::Add => grown(x.max(y) + 1),
            Binary::Mul => grown(x + y),
            Binary::Shl => grown(x + amount.unwrap_or(width)),
            Binary::LShr => x.saturating_sub(amount.unwrap_or(0)),
            Binary::AShr if x < width => x.saturating_sub(amount.unwrap_or(0)),
            Binary::And | Binary::UMin | Binary::URem => x.min(y),
            Binary::UDiv => x,
            Binary::SDiv | Binary::SRem if x < width && y < width => x,
            Binary::Or | Binary::Xor | Binary::UMax | Binary::SMin => x.max(y),
            Binary::SMax if x.min(y) < width => x.max(y).min(width - 1),
            _ => width,
        }
    }
}
