//! A basic block, and how it ends.

use smallvec::SmallVec;

use crate::{Position, Value, define_id};

define_id! {
    /// A basic block of a [`Function`](crate::Function).
    pub struct Block;
}

/// A basic block.
#[derive(Clone, Debug, Default)]
pub struct BlockData {
    /// Phis, then the rest, in order.
    pub instructions: Vec<Value>,
    /// Where it goes next. Change it with [`Function::set_terminator`](crate::Function::set_terminator), which keeps predecessors and phis in step.
    pub terminator: Terminator,
    /// The terminator's source position.
    pub position: Position,
    /// Each block that can go here, once, in the order of the phis' operands.
    pub predecessors: SmallVec<[Block; 4]>,
    /// For a loop's header, the hint for that loop.
    pub unrolling: Unrolling,
}

/// What the source asks of the unroller.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unrolling {
    /// Nothing.
    #[default]
    Unspecified,
    /// `#pragma unroll`.
    Full,
    /// `#pragma unroll N`.
    Times(u32),
    /// `#pragma nounroll`.
    Never,
}

/// How a block ends.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Terminator {
    /// No execution gets here.
    #[default]
    Unreachable,
    /// Leaves the function.
    Return(Option<Value>),
    /// Goes to one block.
    Jump(Block),
    /// Goes to one of two.
    Branch {
        /// An `i1`.
        condition: Value,
        /// The target if it is set.
        if_true: Block,
        /// The target otherwise.
        if_false: Block,
    },
    /// Goes to one of many.
    Switch {
        /// An integer.
        value: Value,
        /// The target if no case matches.
        default: Block,
        /// Distinct values, zero-extended, with their targets.
        cases: Vec<(u64, Block)>,
    },
}

impl Terminator {
    /// The value that it reads.
    pub fn operand(&self) -> Option<Value> {
        match *self {
            Self::Return(value) => value,
            Self::Branch { condition: value, .. } | Self::Switch { value, .. } => Some(value),
            Self::Unreachable | Self::Jump(_) => None,
        }
    }

    /// The value that it reads, for changing.
    pub fn operand_mut(&mut self) -> Option<&mut Value> {
        match self {
            Self::Return(value) => value.as_mut(),
            Self::Branch { condition: value, .. } | Self::Switch { value, .. } => Some(value),
            Self::Unreachable | Self::Jump(_) => None,
        }
    }

    /// Each block that it can go to, once.
    #[inline]
    pub fn successors(&self) -> SmallVec<[Block; 4]> {
        match *self {
            Self::Unreachable | Self::Return(_) => SmallVec::new(),
            Self::Jump(target) => SmallVec::from_buf_and_len([target; 4], 1),
            Self::Branch { if_true, if_false, .. } => SmallVec::from_buf_and_len(
                [if_true, if_false, if_false, if_false],
                1 + usize::from(if_true != if_false),
            ),
            Self::Switch { default, ref cases, .. } => {
                let mut targets: SmallVec<[Block; 4]> = cases.iter().map(|case| case.1).chain([default]).collect();
                targets.sort_unstable();
                targets.dedup();
                targets
            }
        }
    }

    /// Replaces each target with what `map` gives for it.
    pub fn map_targets(&mut self, mut map: impl FnMut(Block) -> Block) {
        match self {
            Self::Unreachable | Self::Return(_) => {}
            Self::Jump(target) => *target = map(*target),
            Self::Branch { if_true, if_false, .. } => (*if_true, *if_false) = (map(*if_true), map(*if_false)),
            Self::Switch { default, cases, .. } => {
                *default = map(*default);
                cases.iter_mut().for_each(|case| case.1 = map(case.1));
            }
        }
    }
}
