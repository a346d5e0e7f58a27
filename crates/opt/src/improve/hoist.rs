//! Moves what is the same on every iteration in front of its loop.
//!
//! A hoisted value holds a register for the whole loop, unless it takes the place of its operands. So each loop has an
//! allowance, which shrinks with the values that already live across it. Uniform values need a fraction of a register.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use xebec_ir::{Aggregates, Block, Dominators, Function, Loop, Loops, Op, Table, Type, Value};

use crate::RegisterFile;
use crate::analysis::alias::{Location, Spaces};
use crate::analysis::nests::{common_dominator, shallow_loops};
use crate::analysis::pressure::size;
use crate::analysis::register_file::Dwords;
use crate::analysis::remat_chains::is_copy;
use crate::analysis::uniformity::Uniformity;
use crate::pass::Pass;

/// The width that is planned for, if the function may get it. Hoisting leaves half of its budget to the loop's body.
const USUAL_SIMD: u8 = 16;
/// The registers that are taken to hold no varying.
const OTHER_REGISTERS: u32 = 12;
/// What hoisting may add to any loop.
const MIN_ALLOWANCE: Dwords = Dwords { varying: 2, uniform: 0 };
/// With more stores than this in a loop, they count as writing anywhere in their spaces.
const MAX_STORES_COMPARED: usize = 32;

pub const PASS: Pass = Pass {
    name: "hoist-invariants",
    summary: "Moves invariant arithmetic and loads out of loops, as far as registers allow",
    run: |unit, optimizer| {
        hoist(&mut unit.function, &optimizer.module.aggregates, &optimizer.settings.registers);
        Ok(())
    },
};

fn hoist(function: &mut Function, aggregates: &Aggregates, file: &RegisterFile) {
    function.remove_unreachable_blocks();
    if !function.may_loop() {
        return;
    }
    let loops = function.control_flow().1;
    for id in loops.loops.ids() {
        if let Some(entry) = only_entry(function, &loops, id).filter(|&entry| function.successors(entry).len() > 1) {
            function.split_edge(entry, loops[id].header);
        }
    }
    function.remove_unreachable_blocks();
    let (dominators, loops) = function.control_flow();
    let uniformity = Uniformity::new(function, &dominators, &loops);
    let widths = file.widths_for(function).unwrap_or(file.widths);
    let simd = widths.iter().copied().rfind(|&simd| simd <= USUAL_SIMD).unwrap_or(widths[0]);
    let most = Dwords { varying: file.budget(simd, OTHER_REGISTERS) / 2, uniform: 0 };
    let mut hoister = Hoister {
        homes: function.defining_blocks(),
        function,
        aggregates,
        simd,
        most,
        dominators,
        loops: &loops,
        uniformity,
    };
    for id in shallow_loops(&loops) {
        if let Some(entry) = only_entry(hoister.function, &loops, id) {
            hoister.hoist_from(id, entry);
        }
    }
}

/// The block from which a loop is entered, if there is just one.
pub fn only_entry(function: &Function, loops: &Loops, id: Loop) -> Option<Block> {
    let mut entries = function[loops[id].header].predecessors.iter().filter(|&&from| !loops.contains(id, from));
    entries.next().copied().filter(|_| entries.next().is_none())
}

struct Hoister<'a> {
    function: &'a mut Function,
    aggregates: &'a Aggregates,
    simd: u8,
    /// What may live across a loop after hoisting.
    most: Dwords,
    homes: Table<Value, Option<Block>>,
    dominators: Arc<Dominators>,
    loops: &'a Loops,
    uniformity: Uniformity,
}

/// What a loop does to memory.
#[derive(Default)]
struct Writes {
    anywhere: Spaces,
    stores: Vec<Location>,
}

impl Hoister<'_> {
    fn is_invariant(&self, id: Loop, value: Value) -> bool {
        self.homes[value].is_none_or(|home| !self.loops.contains(id, home))
    }

    /// In bytes of the register file.
    fn weight(&self, value: Value) -> i64 {
        size(self.function, self.aggregates, &self.uniformity, value).bytes(self.simd) as i64
    }

    fn hoist_from(&mut self, id: Loop, entry: Block) {
        let data = &self.loops[id];
        let mut uses: FxHashMap<Value, u32> = FxHashMap::default();
        let mut writes = Writes::default();
        let mut last_to_run = data.latches[0];
        for &block in self.loops.blocks(id) {
            for &value in &self.function[block].instructions {
                self.function[value].operands.iter().for_each(|&operand| *uses.entry(operand).or_default() += 1);
                match Location::of(self.function, value) {
                    Some(location)
                        if self.function[value].op.writes_memory() && writes.stores.len() < MAX_STORES_COMPARED =>
                    {
                        writes.stores.push(location);
                    }
                    _ => writes.anywhere |= Spaces::written_by(self.function, value),
                }
            }
            if self.function.successors(block).iter().any(|&next| next == data.header || !self.loops.contains(id, next))
            {
                last_to_run = common_dominator(&self.dominators, last_to_run, block);
            }
        }
        // The phis' starting values are among the invariant operands, unless they are constants.
        let live: i64 =
            uses.keys().filter(|&&value| self.is_invariant(id, value)).map(|&value| self.weight(value)).sum();
        let mut allowance = (self.most.bytes(self.simd) as i64 - live).max(MIN_ALLOWANCE.bytes(self.simd) as i64);
        for block in self.loops.own_blocks(id) {
            let certain = self.dominators.dominates(block, last_to_run);
            let mut instructions = std::mem::take(&mut self.function[block].instructions);
            instructions.retain(|&value| {
                let operands = &self.function[value].operands;
                if !operands.iter().all(|&operand| self.is_invariant(id, operand))
                    || !self.can_move(value, certain, &writes)
                {
                    return true;
                }
                let freed: i64 = operands.iter().filter(|&operand| uses[operand] == 1).map(|&x| self.weight(x)).sum();
                if self.weight(value) - freed > allowance {
                    return true;
                }
                allowance -= self.weight(value) - freed;
                operands.iter().for_each(|operand| *uses.entry(*operand).or_default() -= 1);
                self.homes[value] = Some(entry);
                self.function[entry].instructions.push(value);
                false
            });
            self.function[block].instructions = instructions;
        }
    }

    /// `certain` says whether the instruction runs whenever the loop is entered.
    fn can_move(&self, value: Value, certain: bool, writes: &Writes) -> bool {
        let instruction = &self.function[value];
        match instruction.op {
            Op::Load(_) if certain => Location::of(self.function, value).is_some_and(|location| {
                !writes.anywhere.intersects(location.spaces)
                    && !writes.stores.iter().any(|store| store.may_overlap(&location))
            }),
            // There are few flag registers, and a vector is built in its store's payload.
            op => op.is_pure() && instruction.ty != Type::BOOL && op != Op::Build && !is_copy(instruction),
        }
    }
}
