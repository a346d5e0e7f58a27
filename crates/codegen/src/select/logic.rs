//! Bitwise logic. A tree of it over at most three values is one `bfn`.

use smallvec::SmallVec;
use xebec_ir::{self as ir, Binary, Value};
use xebec_isa::{Opcode, Type};

use super::Selector;
use super::operands::Reads;
use crate::machine::{Op, Operand};

/// The truth tables of `bfn`'s three sources.
const SOURCE_TABLES: [u8; 3] = [0xaa, 0xcc, 0xf0];

/// How deep to look into the left and the right operand, in the order tried.
const DEPTHS: [(u32, u32); 4] = [(3, 3), (1, 1), (1, 0), (0, 1)];

/// The leaves of a tree, and how many instructions it absorbs.
#[derive(Default)]
struct Tree {
    leaves: SmallVec<[Operand; 3]>,
    absorbed: u32,
}

fn apply(op: Binary, x: u8, y: u8) -> Option<u8> {
    match op {
        Binary::And => Some(x & y),
        Binary::Or => Some(x | y),
        Binary::Xor => Some(x ^ y),
        _ => None,
    }
}

impl Selector<'_> {
    pub(super) fn logic(&mut self, op: Binary, x: Value, y: Value) -> Operand {
        if self.target.has_bfn && [x, y].into_iter().any(|operand| self.as_logic(self.without_not(operand).0).is_some())
        {
            for (left, right) in DEPTHS {
                let mut tree = Tree::default();
                let tables = self.truth_table(x, left, &mut tree).zip(self.truth_table(y, right, &mut tree));
                if let Some(table) = tables.and_then(|(x, y)| apply(op, x, y))
                    && tree.absorbed > 0
                    && let Some(&last) = tree.leaves.last()
                {
                    let sources = [0, 1, 2].map(|index| self.in_register(*tree.leaves.get(index).unwrap_or(&last)));
                    return self.compute(Op::Boolean(table), Type::UD, &sources);
                }
            }
        }
        if op == Binary::Xor && self.is_all_ones(y) {
            let source = self.in_register(self.plain(x));
            return self.compute(Op::Alu(Opcode::Not), Type::UD, &[source]);
        }
        let opcode = match op {
            Binary::And => Opcode::And,
            Binary::Or => Opcode::Or,
            _ => Opcode::Xor,
        };
        let [x, y] = [x, y].map(|operand| match self.without_not(operand) {
            // In a logic instruction the minus modifier means "not".
            (inner, true) if !self.plain(inner).is_immediate() => {
                Operand { negate: true, ..self.plain(inner).typed(Type::D) }
            }
            _ => self.low_bits(operand, Reads::Bytes),
        });
        self.commutative(opcode, Type::D, x, y)
    }

    fn is_all_ones(&self, value: Value) -> bool {
        self.source.constant_bits(value) == Some(self.source.ty(value).mask())
    }

    /// What `value` is the complement of, with `true`; or `value` itself.
    pub(super) fn without_not(&self, value: Value) -> (Value, bool) {
        match self.nearby(value) {
            Some(ir::Instruction { op: ir::Op::Binary(Binary::Xor), operands, .. })
                if self.is_all_ones(operands[1]) =>
            {
                (operands[0], true)
            }
            _ => (value, false),
        }
    }

    fn as_logic(&self, value: Value) -> Option<(Binary, Value, Value)> {
        let instruction = self.absorbable(value)?;
        match instruction.op {
            // A mask that only picks a byte or a word is cheaper as a source region.
            ir::Op::Binary(Binary::And) if self.as_extension(value, Reads::Bytes).is_some() => None,
            ir::Op::Binary(op @ (Binary::And | Binary::Or | Binary::Xor)) => {
                Some((op, instruction.operands[0], instruction.operands[1]))
            }
            _ => None,
        }
    }

    /// The value as a function of the tree's leaves, unless that takes more than three.
    fn truth_table(&self, value: Value, depth: u32, tree: &mut Tree) -> Option<u8> {
        if self.is_all_ones(value) {
            return Some(0xff);
        }
        let (inner, inverted) = self.without_not(value);
        let stays_alive = inverted && self.usage[value].uses > 1;
        let table = match self.as_logic(inner).filter(|_| depth > 0 && !stays_alive) {
            Some((op, x, y)) => {
                tree.absorbed += 1;
                apply(op, self.truth_table(x, depth - 1, tree)?, self.truth_table(y, depth - 1, tree)?)?
            }
            None => {
                let leaf = self.plain(inner);
                let complement = leaf.bits().map(|bits| Operand::immediate(!bits));
                match tree.leaves.iter().position(|&known| known == leaf || Some(known) == complement) {
                    Some(index) if tree.leaves[index] == leaf => SOURCE_TABLES[index],
                    Some(index) => !SOURCE_TABLES[index],
                    None => {
                        let table = *SOURCE_TABLES.get(tree.leaves.len())?;
                        tree.leaves.push(leaf);
                        table
                    }
                }
            }
        };
        Some(if inverted { !table } else { table })
    }
}
