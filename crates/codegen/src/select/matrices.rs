//! Matrix products, and the messages that move rows of dwords.
//!
//! All lanes of a sub-group run these together, so a varying is simply a whole register here, whichever lane an element
//! belongs to.

use xebec_ir::{self as ir, MatrixProduct, Surface, Value};
use xebec_isa::Type;
use xebec_isa::message::Operation;

use super::Selector;
use crate::machine::{Access, Lanes, Op, Operand};

impl Selector<'_> {
    #[cold]
    pub(super) fn matrix_product(&mut self, value: Value, product: MatrixProduct) -> Operand {
        let source = self.source;
        let [left, right, sums] = MatrixProduct::split(&source[value].operands, source.ty(value).lanes());
        let mut sources = Vec::new();
        if source.ty(left[0]) == ir::Type::I16 {
            for pair in left.chunks(2) {
                if let Some(loaded) = self.loaded_pair(pair).filter(|loaded| !sources.contains(loaded)) {
                    sources.push(loaded);
                    continue;
                }
                let words: Vec<Operand> = pair.iter().map(|&word| self.word_of_row(word)).collect();
                sources.push(self.compute(Op::PairRows, Type::UD, &words));
            }
        } else {
            self.add_run(&mut sources, left);
        }
        self.add_run(&mut sources, right);
        if sums.iter().any(|&sum| source.constant_bits(sum) != Some(0)) {
            self.add_run(&mut sources, sums);
        }
        let results = self.new_rows(value);
        self.push(Op::MatrixProduct(product), Lanes::Active, &results, &sources);
        self.function.has_matrices = true;
        results[0]
    }

    #[cold]
    pub(super) fn move_rows(&mut self, value: Value, surface: Surface) -> Operand {
        let instruction = &self.source[value];
        let data = &instruction.operands[..instruction.operands.len() - instruction.address().len()];
        let mut sources = Vec::new();
        self.lanes = Lanes::Active;
        self.add_run(&mut sources, data);
        let (operation, results) =
            if data.is_empty() { (Operation::Load, self.new_rows(value)) } else { (Operation::Store, Vec::new()) };
        let count = ((data.len() + results.len()) * self.target.register_bytes as usize / 4) as u8;
        let access = Access { count, ..self.describe(value, operation, surface, ir::Type::I32) };
        // The address is the same in all lanes, even where that cannot be proved.
        self.lanes = Lanes::One;
        let in_first_lane = |&part: &Value| match self.plain(part) {
            part if part.varying().is_some() => self.compute(Op::Shuffle, Type::UD, &[part, Operand::immediate(0)]),
            part => part,
        };
        let address: Vec<Operand> = instruction.address().iter().map(in_first_lane).collect();
        sources.insert(0, self.gather(&address, 4, 1));
        self.push_unmasked(Op::Access(access), Lanes::One, &results, &sources);
        results.first().copied().unwrap_or(Operand::immediate(0))
    }

    /// A uniform is copied, since one that an instruction keeps apart from its result could never be spilled.
    fn word_of_row(&mut self, value: Value) -> Operand {
        let word = self.field(value, Type::UW);
        if word.uniform().is_some() { self.copy(word).typed(Type::UW) } else { word }
    }

    /// Gives each value a varying that no other source has, so that all can lie side by side.
    pub(super) fn add_run(&mut self, sources: &mut Vec<Operand>, values: &[Value]) {
        for &value in values {
            let operand = self.plain(value);
            let is_own = operand.varying().is_some() && !sources.contains(&operand);
            sources.push(if is_own { operand } else { self.copy(operand) });
        }
    }

    fn new_rows(&mut self, value: Value) -> Vec<Operand> {
        let rows: Vec<Operand> = (0..self.source.ty(value).lanes()).map(|_| self.function.new_varying()).collect();
        self.results.insert(value, rows.clone());
        rows
    }
}
