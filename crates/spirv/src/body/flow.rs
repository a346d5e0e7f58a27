//! Terminators, phis and loop hints, and the checks that need the whole graph.

use spirv::{LoopControl, Op as Spirv};
use xebec_ir::{Block, Dominators, Op, Table, Terminator, Type, Unrolling, Value};

use super::{Body, Definition, Local, Site};
use crate::error::{Result, bail, ensure};
use crate::words::{exactly, leading, number};

/// A use of a value in another block than the one that defines it.
pub(super) struct DistantUse<'a> {
    pub id: u32,
    pub defined: Block,
    pub used: Block,
    pub site: Site<'a>,
}

impl Body<'_, '_> {
    /// The terminator that an instruction is, if it is one.
    #[inline]
    pub(super) fn terminator(&mut self, op: Spirv, operands: &[u32]) -> Result<Option<Terminator>> {
        Ok(Some(match op {
            Spirv::Unreachable => Terminator::Unreachable,
            Spirv::Return => {
                ensure!(self.function.result == Type::Void, "the function must return a value");
                Terminator::Return(None)
            }
            Spirv::ReturnValue => {
                Terminator::Return(Some(self.typed(exactly::<1>(operands)?[0], self.function.result)?))
            }
            Spirv::Branch => Terminator::Jump(self.reach(exactly::<1>(operands)?[0])?),
            Spirv::BranchConditional => {
                let ([condition, if_true, if_false], _weights) = leading(operands)?;
                let condition = self.typed(condition, Type::BOOL)?;
                let if_false = self.reach(if_false)?;
                Terminator::Branch { condition, if_true: self.reach(if_true)?, if_false }
            }
            Spirv::Switch => self.switch(operands)?,
            _ => return Ok(None),
        }))
    }

    fn switch(&mut self, operands: &[u32]) -> Result<Terminator> {
        let ([selector, default], rest) = leading(operands)?;
        let value = self.integer(selector)?;
        let ty = self.function.ty(value);
        let literal_words = ty.bits().div_ceil(32) as usize;
        ensure!(rest.len() % (literal_words + 1) == 0, "the cases are not as wide as the selector");
        let default = self.reach(default)?;
        let mut cases = Vec::new();
        for case in rest.chunks(literal_words + 1) {
            cases.push((number(&case[..literal_words]) & ty.mask(), self.reach(case[literal_words])?));
        }
        cases.sort_unstable();
        if let Some(pair) = cases.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            bail!("the case {} appears twice", pair[0].0)
        }
        Ok(Terminator::Switch { value, default, cases })
    }

    /// The block of a label that a branch goes to.
    fn reach(&mut self, id: u32) -> Result<Block> {
        let Some(&Local::Label { offset, block }) = self.locals.get(id) else {
            bail!("%{id} is not a block of this function")
        };
        if let Some(block) = block {
            ensure!(block != self.function.entry(), "a branch cannot go to the function's first block");
            return Ok(block);
        }
        let block = self.function.add_block();
        self.pending_blocks.push((block, offset));
        self.locals.insert(id, Local::Label { offset, block: Some(block) })?;
        Ok(block)
    }

    pub(super) fn phi(&mut self, Definition { ty, operands, .. }: Definition) -> Result<Value> {
        ensure!(operands.len() % 2 == 0, "a value has no block");
        ensure!(self.block != self.function.entry(), "the function's first block cannot have a phi");
        let last = self.function[self.block].instructions.last();
        ensure!(last.is_none_or(|&last| self.function[last].op == Op::Phi), "phis must come first in their block");
        let phi = self.builder().push(Op::Phi, ty, &[]);
        self.phis.push((self.block, phi, self.site));
        Ok(phi)
    }

    pub(super) fn loop_control(&mut self, op: Spirv, operands: &[u32]) -> Result<()> {
        let labels = if op == Spirv::LoopMerge { 2 } else { 0 };
        let ([mask], literals) = leading(operands.get(labels..).unwrap_or_default())?;
        let control = LoopControl::from_bits_retain(mask);
        let hint = if control.contains(LoopControl::DONT_UNROLL) {
            Unrolling::Never
        } else if control.contains(LoopControl::PARTIAL_COUNT) {
            // Each bit from DependencyLength up has one literal.
            let earlier = mask & (LoopControl::PARTIAL_COUNT.bits() - LoopControl::DEPENDENCY_LENGTH.bits());
            match literals.get(earlier.count_ones() as usize) {
                Some(0 | 1) => Unrolling::Never,
                Some(&count) => Unrolling::Times(count),
                None => bail!("PartialCount has no count"),
            }
        } else if control.contains(LoopControl::UNROLL) {
            Unrolling::Full
        } else {
            return Ok(());
        };
        if op == Spirv::LoopMerge {
            self.function[self.block].unrolling = hint;
        } else {
            self.latch_hints.push((self.block, hint));
        }
        Ok(())
    }

    pub(super) fn finish_flow(&mut self) -> Result<()> {
        if self.function.layout.len() == 1 {
            return Ok(());
        }
        self.fill_phis()?;
        let dominators = Dominators::new(&self.function);
        if let Some(stray) = self.distant_uses.iter().find(|used| !dominators.dominates(used.defined, used.used)) {
            self.site = stray.site;
            bail!("the definition of %{} does not dominate this use", stray.id)
        }
        for &(latch, hint) in &self.latch_hints {
            for header in self.function.successors(latch).into_iter().filter(|&to| dominators.dominates(to, latch)) {
                self.function[header].unrolling = hint;
            }
        }
        self.function.layout = dominators.reverse_postorder().to_vec();
        Ok(())
    }

    fn fill_phis(&mut self) -> Result<()> {
        // For each block, the last phi that named it, and the id that it gave.
        let mut incoming: Table<Block, Option<(Value, u32)>> = Table::filled(self.function.blocks.len(), None);
        for (block, phi, site) in std::mem::take(&mut self.phis) {
            self.site = site;
            for &[id, label] in site.instruction.operands[2..].as_chunks().0 {
                match self.locals.get(label) {
                    Some(&Local::Label { block: Some(from), .. }) => incoming[from] = Some((phi, id)),
                    Some(Local::Label { block: None, .. }) => {}
                    _ => bail!("%{label} is not a block of this function"),
                }
            }
            for index in 0..self.function[block].predecessors.len() {
                self.block = self.function[block].predecessors[index];
                let Some((_, id)) = incoming[self.block].filter(|&(last, _)| last == phi) else {
                    bail!("the phi has no value for one of its block's predecessors")
                };
                let value = self.typed(id, self.function.ty(phi))?;
                self.function[phi].operands.push(value);
            }
        }
        Ok(())
    }
}
