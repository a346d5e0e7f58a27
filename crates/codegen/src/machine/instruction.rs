//! One operation with its operands, its lanes and its flag.

use smallvec::SmallVec;
use xebec_ir::{MatrixProduct, Position};
use xebec_isa::message::Operation;
use xebec_isa::{Condition, Opcode};

use super::{Access, ImageMessage, Op, Operand, Step};

/// A flag. Selection takes them in turn and reads only the last [`Flag::REMEMBERED`], so the number modulo the count of
/// real flags is a valid assignment at every width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flag(pub u8);

impl Flag {
    /// The flags that SIMD32 has.
    pub const REMEMBERED: usize = 2;
    /// The flags that narrower widths have.
    pub const COUNT: u8 = 4;

    /// The flag that is taken after this one.
    pub fn next(self) -> Self {
        Self((self.0 + 1) % Self::COUNT)
    }
}

/// A flag, read as it is or inverted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Test {
    pub flag: Flag,
    pub inverted: bool,
}

impl std::ops::Not for Test {
    type Output = Self;

    fn not(self) -> Self {
        Self { inverted: !self.inverted, ..self }
    }
}

/// Which lanes run an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lanes {
    /// Those that control flow has left on.
    Active,
    /// One, whatever the mask.
    One,
    /// Two, whatever the mask, on adjacent dwords of uniforms.
    Two,
    /// All, whatever the mask. Only a flag can be the result.
    All,
}

/// How an instruction reads its flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Predicate {
    None,
    IfSet,
    IfClear,
    /// If any lane's bit is set.
    IfAny,
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub op: Op,
    pub lanes: Lanes,
    /// The results, then the sources.
    pub operands: SmallVec<[Operand; 4]>,
    pub result_count: u8,
    pub flag: Flag,
    pub predicate: Predicate,
    pub condition: Option<Condition>,
    pub saturate: bool,
    /// Part of a rematerialised chain: the next instruction must stay right behind it.
    pub tied: bool,
    pub position: Position,
}

const _: () = assert!(size_of::<Instruction>() <= 80);

impl Instruction {
    pub fn new(op: Op, lanes: Lanes, results: &[Operand], sources: &[Operand], position: Position) -> Self {
        let mut instruction = Self::bare(op, lanes, position);
        instruction.add_operands(results, sources);
        instruction
    }

    /// One without operands.
    #[inline]
    pub fn bare(op: Op, lanes: Lanes, position: Position) -> Self {
        Self {
            op,
            lanes,
            operands: SmallVec::new(),
            result_count: 0,
            flag: Flag(0),
            predicate: Predicate::None,
            condition: None,
            saturate: false,
            tied: false,
            position,
        }
    }

    /// Gives a [bare](Self::bare) one its operands.
    #[inline]
    pub fn add_operands(&mut self, results: &[Operand], sources: &[Operand]) {
        self.result_count = results.len() as u8;
        results.iter().for_each(|&result| self.operands.push(result));
        sources.iter().for_each(|&source| self.operands.push(source));
    }

    pub fn is(&self, opcode: Opcode) -> bool {
        matches!(self.op, Op::Alu(own) if own == opcode)
    }

    pub fn results(&self) -> &[Operand] {
        &self.operands[..self.result_count.into()]
    }

    pub fn sources(&self) -> &[Operand] {
        &self.operands[self.result_count.into()..]
    }

    /// The results and the sources.
    pub fn operands_mut(&mut self) -> (&mut [Operand], &mut [Operand]) {
        self.operands.split_at_mut(self.result_count.into())
    }

    pub fn access(&self) -> Option<Access> {
        match self.op {
            Op::Access(access) => Some(access),
            _ => None,
        }
    }

    /// The sources that must be in adjacent registers.
    pub fn data(&self) -> &[Operand] {
        match self.op {
            Op::Access(access) if self.lanes == Lanes::Active && !access.is_wide() => {
                &self.sources()[access.space.address_parts()..]
            }
            Op::Access(_) if self.lanes == Lanes::One && self.sources().len() > 2 => &self.sources()[1..],
            Op::Tile(_) if self.sources().len() > 2 => &self.sources()[1..],
            Op::Image(_, ImageMessage::Sample { .. } | ImageMessage::Load { .. }) => &self.sources()[1..],
            _ => &[],
        }
    }

    /// The left factor, the right one and the sums of a matrix product, each in adjacent registers. No sums are zeros.
    pub fn matrices(&self) -> [&[Operand]; 3] {
        let Op::MatrixProduct(product) = self.op else { return [&[]; 3] };
        let left = (usize::from(self.result_count) * MatrixProduct::DEPTH).div_ceil(product.lanes.into());
        MatrixProduct::split(self.sources(), self.sources().len() - left - MatrixProduct::DEPTH)
    }

    /// Whether this is a matrix product whose results take the registers of its sums, which [die](Operand::dies) here.
    #[inline]
    pub fn adds_in_place(&self) -> bool {
        matches!(self.op, Op::MatrixProduct(_))
            && matches!(self.matrices(), [_, _, sums @ [_, ..]] if sums.iter().all(|sum| sum.dies))
    }

    /// Whether a result must not take the register of a source. A message may be replayed after it has begun to answer.
    pub fn keeps_sources(&self) -> bool {
        matches!(
            self.op,
            Op::Access(_)
                | Op::Shuffle
                | Op::MatrixProduct(_)
                | Op::PairRows
                | Op::Tile(_)
                | Op::TileUnit { .. }
                | Op::Image(_, ImageMessage::Sample { .. } | ImageMessage::Load { .. } | ImageMessage::LoadBlock(_))
        )
    }

    pub fn predicate_on(&mut self, test: Test) {
        self.flag = test.flag;
        self.predicate = if test.inverted { Predicate::IfClear } else { Predicate::IfSet };
    }

    pub fn reads_flag(&self) -> bool {
        self.predicate != Predicate::None
    }

    pub fn writes_flag(&self) -> bool {
        matches!(self.op, Op::ActiveLanes)
            || self.condition.is_some() && !matches!(self.op, Op::Alu(Opcode::Sel) | Op::Wide(Opcode::Sel))
    }

    /// Whether it leaves junk in any flag.
    pub fn clobbers_flags(&self) -> bool {
        matches!(self.op, Op::Linkage(Step::Call(_) | Step::CheckStack))
    }

    /// Whether it must run even if nothing reads its results.
    pub fn has_effects(&self) -> bool {
        match self.op {
            Op::Access(access) => access.operation != Operation::Load || access.volatile,
            Op::Fence(_) | Op::Barrier { .. } | Op::Image(_, ImageMessage::Store | ImageMessage::StoreBlock(_)) => true,
            Op::Tile(_) => self.result_count == 0,
            Op::Private(_) => self.sources().len() > 1,
            Op::Linkage(step) => !matches!(step, Step::Receive { .. } | Step::Read(_)),
            _ => false,
        }
    }

    /// Whether this is arithmetic or a move that writes its whole result whenever it runs.
    pub fn is_plain_arithmetic(&self) -> bool {
        let arithmetic =
            matches!(self.op, Op::Alu(_) | Op::Math(_) | Op::Boolean(_) | Op::Multiply { .. } | Op::Pack(_))
                || matches!(self.op, Op::Private(_)) && !self.has_effects();
        arithmetic && (!self.reads_flag() || self.is(Opcode::Sel))
    }

    /// The result and source of an unconditional `mov` that changes no bit.
    pub fn as_copy(&self) -> Option<(Operand, Operand)> {
        let (Op::Alu(Opcode::Mov), &[result, source]) = (self.op, &self.operands[..]) else { return None };
        let unchanged = result.ty == source.ty && !source.negate && !source.absolute && !self.saturate;
        (unchanged && !self.reads_flag() && !self.writes_flag()).then_some((result, source))
    }
}
