//! Which values are the same on every iteration of a loop, whether or not they have been moved out of it yet.

use std::sync::Arc;

use xebec_ir::{Block, Function, Loops, Table, Value};

/// Answers for the innermost loop around a block.
pub struct Invariance {
    loops: Arc<Loops>,
    homes: Table<Value, Option<Block>>,
    /// Whether a value changes in the innermost loop around its own block.
    varies: Table<Value, bool>,
}

impl Invariance {
    /// Nothing if the function has no loop.
    pub fn new(function: &Function) -> Option<Self> {
        if !function.may_loop() {
            return None;
        }
        let (dominators, loops) = function.control_flow();
        if loops.loops.is_empty() {
            return None;
        }
        let varies = Table::filled(function.values.len(), true);
        let mut this = Self { loops, homes: function.defining_blocks(), varies };
        for &block in dominators.reverse_postorder() {
            for &value in &function[block].instructions {
                let instruction = &function[value];
                this.varies[value] =
                    !instruction.op.is_pure() || instruction.operands.iter().any(|&x| !this.is_fixed(x, block));
            }
        }
        Some(this)
    }

    /// Whether `block` is in a loop that does not change `value`. A value made after the analysis may change.
    pub fn is_fixed(&self, value: Value, block: Block) -> bool {
        let (Some(around), Some(home)) = (self.loops.innermost(block), self.homes.get(value)) else { return false };
        home.is_none_or(|home| {
            !self.loops.contains(around, home) || self.loops.innermost(home) == Some(around) && !self.varies[value]
        })
    }
}
