//! Removes blocks and edges.

use xebec_ir::{Block, Function, Module, Terminator, Type, Value};

use super::{Sites, definitions};

/// Leaves a function nothing but a return.
pub fn empty_functions(module: &mut Module, sites: &mut Sites) {
    for function in definitions(module).filter(|_| sites.take()) {
        *function = function.declaration();
        let entry = function.add_block();
        function[entry].terminator = return_of_zero(function);
    }
}

/// Makes a branch always go one way. A switch takes its first case for `true`, and else its default.
pub fn settle_branches(module: &mut Module, sites: &mut Sites, way: bool) {
    change_terminators(module, |function, block| {
        let target = match function[block].terminator {
            Terminator::Branch { if_true, if_false, .. } => {
                if way {
                    if_true
                } else {
                    if_false
                }
            }
            Terminator::Switch { default, ref cases, .. } => {
                cases.first().filter(|_| way).map_or(default, |case| case.1)
            }
            _ => return None,
        };
        sites.take().then_some(Terminator::Jump(target))
    });
}

pub fn drop_cases(module: &mut Module, sites: &mut Sites) {
    change_terminators(module, |function, block| {
        let mut terminator = function[block].terminator.clone();
        let Terminator::Switch { cases, .. } = &mut terminator else { return None };
        cases.retain(|_| !sites.take());
        Some(terminator)
    });
}

pub fn return_early(module: &mut Module, sites: &mut Sites) {
    change_terminators(module, |function, block| {
        (!function.successors(block).is_empty() && sites.take()).then(|| return_of_zero(function))
    });
}

/// Appends a block to its only predecessor.
pub fn merge_blocks(module: &mut Module, sites: &mut Sites) {
    for function in definitions(module) {
        function.remove_unreachable_blocks();
        for block in function.layout.clone() {
            let &[above] = &function[block].predecessors[..] else { continue };
            if function[above].terminator != Terminator::Jump(block) || !sites.take() {
                continue;
            }
            for phi in function.phis(block).collect::<Vec<_>>() {
                function.replace(phi, function[phi].operands[0]);
            }
            function.set_terminator(above, Terminator::Unreachable);
            function.move_terminator(block, above);
            let instructions = std::mem::take(&mut function[block].instructions);
            function[above].instructions.extend(instructions);
        }
        function.remove_unreachable_blocks();
        function.resolve_aliases();
    }
}

/// Takes an edge past a block, to one of that block's successors. Past a loop's test, that leaves one iteration.
pub fn skip_blocks(module: &mut Module, sites: &mut Sites, successor: usize) {
    for function in definitions(module) {
        for block in function.layout.clone() {
            for middle in function.successors(block) {
                let Some(&target) = function.successors(middle).get(successor) else { continue };
                if target == middle || block == middle || !sites.take() {
                    continue;
                }
                if !function.successors(block).contains(&target) {
                    let edge = function.predecessor_index(middle, target);
                    for phi in function.phis(target).collect::<Vec<Value>>() {
                        let operands = function.values.operands_mut(phi);
                        operands.push(operands[edge]);
                    }
                }
                let mut terminator = function[block].terminator.clone();
                terminator.map_targets(|old| if old == middle { target } else { old });
                function.set_terminator(block, terminator);
            }
        }
        function.remove_unreachable_blocks();
    }
}

/// The new terminators may add no edge.
fn change_terminators(module: &mut Module, mut change: impl FnMut(&mut Function, Block) -> Option<Terminator>) {
    for function in definitions(module) {
        for block in function.layout.clone() {
            if let Some(terminator) = change(function, block) {
                function.set_terminator(block, terminator);
            }
        }
        function.remove_unreachable_blocks();
    }
}

fn return_of_zero(function: &mut Function) -> Terminator {
    Terminator::Return((function.result != Type::Void).then(|| function.constant(function.result, 0)))
}
