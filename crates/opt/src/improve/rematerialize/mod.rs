//! Recomputes cheap address arithmetic and comparisons next to each use, where registers are short.
//!
//! The goal is the narrowest SIMD width that the function does not fit. [`plan`] chooses the values, and the copies are
//! kept only if a second measurement shows that they pay: they must reach a wider width at a small cost or, if the
//! function would spill at every width, remove at least half of what is over the budget.

mod plan;

use smallvec::SmallVec;
use xebec_ir::{Aggregates, Block, Flags, Function, Instruction, Table, Value};

use self::plan::{Facts, Recipes};
use super::dead_code::remove_dead_code;
use crate::RegisterFile;
use crate::analysis::edge_indices::EdgeIndices;
use crate::analysis::frequency::work;
use crate::analysis::pressure::{Pressure, surely_fits};
use crate::analysis::remat_chains::Chains;
use crate::analysis::uniformity::Uniformity;
use crate::pass::Pass;

/// Slots that are left free, for what instruction selection adds.
const MARGIN: u32 = 1;

pub const PASS: Pass = Pass {
    name: "rematerialize",
    summary: "Recomputes addresses and comparisons next to their uses, where registers are short",
    run: |unit, optimizer| {
        let (aggregates, file) = (&optimizer.module.aggregates, &optimizer.settings.registers);
        match rematerialized(&unit.function, aggregates, file) {
            Some(function) => unit.function = function,
            None => gather_chains(&mut unit.function),
        }
        Ok(())
    },
};

fn rematerialized(source: &Function, aggregates: &Aggregates, file: &RegisterFile) -> Option<Function> {
    // The back end refuses a width that the target lacks.
    let widths = file.widths_for(source).ok()?;
    if surely_fits(source, aggregates, file, *widths.last()?) {
        return None;
    }
    let (dominators, loops) = source.control_flow();
    let uniformity = Uniformity::new(source, &dominators, &loops);
    let pressure = Pressure::new(source, aggregates, &dominators, &loops, &uniformity);
    let goal = widths.iter().position(|&simd| !pressure.fits(file, simd))?;
    let (simd, narrower) = (widths[goal], widths[..goal].last());
    let budget = pressure.budget(file, simd).saturating_sub(MARGIN);
    let facts =
        Facts { function: source, aggregates, loops: &loops, uniformity: &uniformity, pressure: &pressure, simd };
    let tolerance = match narrower {
        // With no room for any varying, every value is reloaded for each use, so any copy is the cheaper way.
        None if budget == 0 => u32::MAX,
        None => pressure.peak.varying.saturating_sub(budget) / 2,
        Some(_) => 0,
    };
    let recipes = plan::choose(&facts, dominators.reverse_postorder(), budget, tolerance)?;

    let mut function = source.clone();
    copy_to_uses(&mut function, source, dominators.reverse_postorder(), &recipes);
    remove_dead_code(&mut function);
    gather_chains(&mut function);

    // Each doubling of the width gains less than the one before, so it is worth a smaller share of the work.
    let before = work(source, &loops);
    if narrower.is_some_and(|&narrower| work(&function, &loops) > before + before / u64::from(narrower)) {
        return None;
    }
    let uniformity = Uniformity::new(&function, &dominators, &loops);
    let pressure = Pressure::new(&function, aggregates, &dominators, &loops, &uniformity);
    ((pressure.peak.varying + MARGIN).saturating_sub(pressure.budget(file, simd)) <= tolerance).then_some(function)
}

/// Gives each user of a chosen value copies of its own. Those for a phi stand at the end of the edge's first block.
fn copy_to_uses(function: &mut Function, source: &Function, blocks: &[Block], recipes: &Recipes) {
    let edges = EdgeIndices::new(source);
    let mut copier = Copier { function, source, recipes, copies: SmallVec::new() };
    for &block in blocks {
        copier.function[block].instructions.clear();
        for &user in &source[block].instructions {
            // A chosen value is left without users, so its own operands do not matter.
            if !source[user].op.is_phi() && !recipes.contains_key(&user) {
                copier.copies.clear();
                for (index, &operand) in source[user].operands.iter().enumerate() {
                    copier.function.values.operands_mut(user)[index] = copier.at_end_of(block, operand);
                }
            }
            copier.function[block].instructions.push(user);
        }
        copier.copies.clear();
        for successor in source.successors(block) {
            for phi in source.phis(successor) {
                let edge = edges.get(source, block, successor);
                copier.function.values.operands_mut(phi)[edge] = copier.at_end_of(block, source[phi].operands[edge]);
                copier.copies.clear();
            }
        }
        let copy = source[block].terminator.operand().map(|operand| copier.at_end_of(block, operand));
        if let (Some(operand), Some(copy)) = (copier.function[block].terminator.operand_mut(), copy) {
            *operand = copy;
        }
    }
}

struct Copier<'a> {
    function: &'a mut Function,
    source: &'a Function,
    recipes: &'a Recipes,
    /// What has been copied for the current user, with each copy.
    copies: SmallVec<[(Value, Value); 16]>,
}

impl Copier<'_> {
    fn at_end_of(&mut self, block: Block, value: Value) -> Value {
        let Some(recipe) = self.recipes.get(&value) else { return value };
        // Only the latest are searched, since a call may have any number of operands.
        self.copies.drain(..self.copies.len().saturating_sub(plan::MAX_STEPS));
        let mut last = value;
        for &step in recipe {
            let copy_of = |value: Value| self.copies.iter().find(|pair| pair.0 == value).map(|pair| pair.1);
            last = copy_of(step).unwrap_or(step);
            if last == step {
                let original = &self.source[step];
                let operands = original.operands.iter().map(|&operand| copy_of(operand).unwrap_or(operand)).collect();
                let flags = original.flags | Flags::REMATERIALIZED;
                last = self.function.values.push(Instruction { operands, flags, ..*original });
                self.function[block].instructions.push(last);
                self.copies.push((step, last));
            }
        }
        last
    }
}

/// Moves each chain that holds a copy down to its target, except for what something outside the chain also reads.
fn gather_chains(function: &mut Function) {
    let Some(chains) = Chains::with_copies(function) else { return };
    let mut other_uses = function.use_counts();
    let mut moves = Table::filled(function.values.len(), false);
    let mut arrivals = Table::filled(function.values.len(), None);
    for chain in chains.chains.values().filter(|chain| chain.has_copy) {
        let id = chains.of[chain.instructions[0]];
        let note = |other_uses: &mut Table<Value, u32>, operands: &[Value]| {
            operands.iter().filter(|&&operand| chains.of[operand] == id).for_each(|&operand| other_uses[operand] -= 1);
        };
        note(&mut other_uses, &function[chain.target].operands);
        for &member in chain.instructions.iter().rev() {
            moves[member] = other_uses[member] == 0;
            if moves[member] {
                note(&mut other_uses, &function[member].operands);
            }
        }
        arrivals[chain.target] = Some(&chain.instructions);
    }
    for &block in &function.layout {
        let instructions = &mut function.blocks[block].instructions;
        for value in std::mem::take(instructions).into_iter().filter(|&value| !moves[value]) {
            instructions.extend(arrivals[value].into_iter().flatten().filter(|&&member| moves[member]));
            instructions.push(value);
        }
    }
}
