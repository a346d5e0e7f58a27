//! Removes the blocks that the user names, to narrow down a fault. It changes what the program computes.
//!
//! What led to a dropped block goes on to the successor that is nearest to a return, so that dropping a loop's test
//! leaves the loop and does not make it endless. What the block computed becomes undefined.

use std::collections::VecDeque;

use xebec_ir::{Block, Function, FunctionId, Module, Table, Terminator, Type, Value};

/// Its name for `xebec opt --pass`.
pub const NAME: &str = "drop-blocks";
/// Its line for `xebec opt --list`.
pub const SUMMARY: &str =
    "Removes the blocks that `--blocks` names, to narrow down a fault; not in the default pipeline";

/// Why the blocks cannot be dropped.
#[derive(Debug, thiserror::Error)]
pub enum BlockError {
    /// No function has such a label.
    #[error("there is no block called `{0}`")]
    Unknown(String),
    /// At least these two functions have such a label.
    #[error("both `{first}` and `{second}` have a block called `{name}`: say which, as in `{first}:{name}`")]
    Ambiguous {
        /// The label.
        name: String,
        /// One function.
        first: String,
        /// Another.
        second: String,
    },
    /// A function cannot do without its entry.
    #[error("`{name}` is the entry block of `{function}`, which cannot be dropped")]
    Entry {
        /// The label.
        name: String,
        /// Its function.
        function: String,
    },
}

/// Drops the blocks, each given as `LABEL` or `FUNCTION:LABEL`.
pub fn drop_blocks(module: &mut Module, names: &[String]) -> Result<(), BlockError> {
    let mut found = names.iter().map(|name| find(module, name.trim())).collect::<Result<Vec<_>, _>>()?;
    found.sort_unstable();
    found.dedup();
    for group in found.chunk_by(|first, second| first.0 == second.0) {
        let blocks: Vec<Block> = group.iter().map(|&(_, block)| block).collect();
        drop_from(&mut module.functions[group[0].0], &blocks);
    }
    Ok(())
}

fn find(module: &Module, name: &str) -> Result<(FunctionId, Block), BlockError> {
    let mut matches = module.functions.iter().filter_map(|(id, function)| {
        let qualified = name.strip_prefix('@').unwrap_or(name).strip_prefix(&function.name);
        let label = qualified.and_then(|rest| rest.strip_prefix(':')).unwrap_or(name);
        let label = label.strip_prefix('%').unwrap_or(label);
        let is_named = |block: &&Block| function.names.blocks.get(*block).is_some_and(|own| own == label);
        Some((id, function, *function.layout.iter().find(is_named)?))
    });
    let name = name.to_owned();
    match (matches.next(), matches.next()) {
        (None, _) => Err(BlockError::Unknown(name)),
        (Some((_, function, block)), _) if block == function.entry() => {
            Err(BlockError::Entry { name, function: function.name.clone() })
        }
        (Some((id, _, block)), None) => Ok((id, block)),
        (Some(first), Some(second)) => {
            Err(BlockError::Ambiguous { name, first: first.1.name.clone(), second: second.1.name.clone() })
        }
    }
}

fn drop_from(function: &mut Function, blocks: &[Block]) {
    let distances = distances_to_return(function);
    for &block in blocks {
        for value in std::mem::take(&mut function[block].instructions) {
            if function.ty(value) != Type::Void {
                let undefined = function.undefined(function.ty(value));
                function.replace(value, undefined);
            }
        }
        let onward = function.successors(block).into_iter().min_by_key(|&next| distances[next]);
        end_with(function, block, onward);
    }
    function.resolve_aliases();
    for &block in blocks {
        function.names.blocks.remove(&block);
        match function[block].terminator {
            Terminator::Jump(next) if next != block => bypass(function, block, next),
            _ => end_with(function, block, None),
        }
    }
    // The rest keep their order, so that the text differs only where it must.
    let mut order = function.layout.clone();
    function.remove_unreachable_blocks();
    let mut is_left = Table::filled(function.blocks.len(), false);
    function.layout.iter().for_each(|&block| is_left[block] = true);
    order.retain(|&block| is_left[block]);
    function.layout = order;
    function.compact();
}

/// Ends the block with a jump to one of its successors, or else with a return.
fn end_with(function: &mut Function, block: Block, next: Option<Block>) {
    let result = (function.result != Type::Void).then(|| function.undefined(function.result));
    function.set_terminator(block, next.map_or(Terminator::Return(result), Terminator::Jump));
}

/// Leads the edges into an empty block to the one that it jumps to.
fn bypass(function: &mut Function, block: Block, next: Block) {
    let edge = function.predecessor_index(block, next);
    let phis: Vec<(Value, Value)> = function.phis(next).map(|phi| (phi, function[phi].operands[edge])).collect();
    for from in function[block].predecessors.clone() {
        // An edge that is there already keeps its own operands.
        if !function.successors(from).contains(&next) {
            phis.iter().for_each(|&(phi, operand)| function.values.operands_mut(phi).push(operand));
        }
        let mut terminator = function[from].terminator.clone();
        terminator.map_targets(|target| if target == block { next } else { target });
        let is_decided = terminator.successors().len() == 1;
        function.set_terminator(from, if is_decided { Terminator::Jump(next) } else { terminator });
    }
    function.set_terminator(block, Terminator::Unreachable);
}

/// The fewest edges from each block to a return.
fn distances_to_return(function: &Function) -> Table<Block, u32> {
    let mut distances = Table::filled(function.blocks.len(), u32::MAX);
    let returns = function.layout.iter().filter(|&&block| matches!(function[block].terminator, Terminator::Return(_)));
    let mut pending: VecDeque<(Block, u32)> = returns.map(|&block| (block, 0)).collect();
    while let Some((block, distance)) = pending.pop_front() {
        if distances[block] == u32::MAX {
            distances[block] = distance;
            pending.extend(function[block].predecessors.iter().map(|&from| (from, distance + 1)));
        }
    }
    distances
}
