//! Replacing a value without use lists: it becomes an alias, and one sweep makes all its users refer past it.

use crate::{Function, Op, Value};

impl Function {
    /// Makes the instruction `old` stand for `new`. Call [`resolve_aliases`](Self::resolve_aliases) before the pass
    /// ends.
    pub fn replace(&mut self, old: Value, new: Value) {
        debug_assert!(self[old].op.is_placed() && self.resolve(new) != old);
        self.values.set_op(old, Op::Alias(new));
        self.values.operands_mut(old).clear();
    }

    /// The value that `value` stands for.
    #[inline]
    pub fn resolve(&self, mut value: Value) -> Value {
        while let Op::Alias(target) = self.values[value].op {
            value = target;
        }
        value
    }

    /// Like [`resolve`](Self::resolve), and shortens the chain for the next caller.
    #[inline]
    fn resolve_and_shorten(&mut self, mut value: Value) -> Value {
        let end = self.resolve(value);
        while let Op::Alias(target) = self.values[value].op {
            self.values.set_op(value, Op::Alias(end));
            value = target;
        }
        end
    }

    /// Makes one instruction's operands refer past aliases.
    #[inline]
    pub fn resolve_operands(&mut self, value: Value) {
        if self.values[value].operands.iter().any(|&operand| matches!(self.values[operand].op, Op::Alias(_))) {
            self.resolve_each_operand(value);
        }
    }

    fn resolve_each_operand(&mut self, value: Value) {
        for index in 0..self.values[value].operands.len() {
            let operand = self.values[value].operands[index];
            self.values.operands_mut(value)[index] = self.resolve_and_shorten(operand);
        }
    }

    /// Removes replaced instructions from their blocks, and makes every operand refer past them.
    pub fn resolve_aliases(&mut self) {
        for index in 0..self.layout.len() {
            let block = self.layout[index];
            let mut instructions = std::mem::take(&mut self.blocks[block].instructions);
            instructions.retain(|&value| {
                self.resolve_operands(value);
                !matches!(self[value].op, Op::Alias(_))
            });
            self.blocks[block].instructions = instructions;
            let resolved = self.blocks[block].terminator.operand().map(|operand| self.resolve_and_shorten(operand));
            if let (Some(operand), Some(resolved)) = (self.blocks[block].terminator.operand_mut(), resolved) {
                *operand = resolved;
            }
        }
    }
}
