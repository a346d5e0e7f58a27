//! Values with a qword for each lane, where the machine computes with those.
//!
//! A 64-bit value lives in two dwords, so that a lane still touches only its own. The form with qwords is only ever a
//! copy, as a flag is of a truth value: it is made when an operation reads it, and stays at hand for a while in its block.
//! Where every reader finds the copy, nothing reads the halves, and the code for them goes.

use xebec_isa::Type;

use super::Selector;
use crate::machine::{Lanes, Op, Operand, Shape};

/// The low dword, then the high one.
pub type Halves = [Operand; 2];

/// At most `REMEMBERED` copies, the one that was used longest ago first. Each takes twice the registers of a slot.
#[derive(Default)]
pub struct Copies<const REMEMBERED: usize>(Vec<(Halves, Operand)>);

impl<const REMEMBERED: usize> Copies<REMEMBERED> {
    pub fn remember(&mut self, halves: Halves, qwords: Operand) -> Operand {
        if self.0.len() == REMEMBERED {
            self.0.remove(0);
        }
        self.0.push((halves, qwords));
        qwords
    }

    pub fn find(&mut self, halves: Halves) -> Option<Operand> {
        let (_, qwords) = self.0.remove(self.0.iter().position(|entry| entry.0 == halves)?);
        Some(self.remember(halves, qwords))
    }
}

/// The current block's copies.
#[derive(Default)]
pub struct Qwords {
    pub doubles: Copies<16>,
    /// The terms of addresses. One may be a dword that the hardware extends.
    pub terms: Copies<6>,
}

impl Qwords {
    pub fn forget(&mut self) {
        self.doubles.0.clear();
        self.terms.0.clear();
    }
}

impl Selector<'_> {
    /// One qword if both halves are uniform, and else one for each lane.
    pub(super) fn joined(&mut self, halves @ [low, high]: Halves, ty: Type) -> Operand {
        if low.uniform().is_some() && low.offset.is_multiple_of(8) && high == low.part(4, Type::UD) {
            return low.typed(ty);
        }
        let lanes = if halves.iter().any(|half| half.varying().is_some()) { Lanes::Active } else { Lanes::One };
        let outer = std::mem::replace(&mut self.lanes, lanes);
        let joined = self.compute_wide(Op::Join, ty, &halves);
        self.lanes = outer;
        joined
    }

    /// Adds an instruction whose result has a qword for each of the current lanes.
    pub(super) fn compute_wide(&mut self, op: Op, ty: Type, sources: &[Operand]) -> Operand {
        let shape = if self.lanes == Lanes::Active { Shape::Qwords } else { Shape::Registers(1) };
        let result = self.function.new_uniform(shape).typed(ty);
        self.push(op, self.lanes, &[result], sources);
        result
    }
}
