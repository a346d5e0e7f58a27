//! Leads each uniform value out of a divergent loop through a phi.
//!
//! Lanes leave such a loop on different iterations, and each needs the value of its own last one. The phi varies and
//! keeps that; inside the loop the value, often the counter, stays uniform.

use rustc_hash::FxHashMap;
use xebec_ir::{Block, Dominators, Function, Loop, Loops, Value};

use crate::Uniformity;
use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "close-loops",
    summary: "Leads uniform values out of divergent loops through phis",
    run: |unit, _| {
        close_loops(&mut unit.function);
        Ok(())
    },
};

fn close_loops(function: &mut Function) {
    if !function.may_loop() {
        return;
    }
    let (dominators, loops) = function.control_flow();
    if loops.loops.is_empty() {
        return;
    }
    let uniformity = Uniformity::with_closed_loops(function, &dominators, &loops);
    if !loops.loops.ids().any(|id| uniformity.is_divergent_loop(id)) {
        return;
    }
    let homes = function.defining_blocks();
    let mut closer =
        Closer { dominators: &dominators, loops: &loops, copies: FxHashMap::default(), unfilled: Vec::new() };
    let mut close = |function: &mut Function, value: Value, place: Block| {
        let home = homes[value].filter(|_| uniformity.is_uniform(value))?;
        let mut left = loops.around(home).take_while(|&id| !loops.contains(id, place));
        Some(closer.copy_at(function, value, left.find(|&id| uniformity.is_divergent_loop(id))?, place))
    };
    let blocks = dominators.reverse_postorder();
    let users: Vec<Vec<Value>> = blocks.iter().map(|&block| function[block].instructions.clone()).collect();
    for (&block, users) in blocks.iter().zip(users) {
        for user in users {
            for index in 0..function[user].operands.len() {
                let place = if function[user].op.is_phi() { function[block].predecessors[index] } else { block };
                if let Some(copy) = close(function, function[user].operands[index], place) {
                    function.values.operands_mut(user)[index] = copy;
                }
            }
        }
        let copy = function[block].terminator.operand().and_then(|operand| close(function, operand, block));
        if let (Some(operand), Some(copy)) = (function[block].terminator.operand_mut(), copy) {
            *operand = copy;
        }
    }
    while let Some((phi, block, value, id)) = closer.unfilled.pop() {
        for from in function[block].predecessors.clone() {
            let is_outside = dominators.is_reachable(from) && !loops.contains(id, from);
            let operand = if is_outside { closer.copy_at(function, value, id, from) } else { value };
            function.values.operands_mut(phi).push(operand);
        }
    }
}

struct Closer<'a> {
    dominators: &'a Dominators,
    loops: &'a Loops,
    /// What stands for a value of a loop in a block outside it.
    copies: FxHashMap<(Value, Loop, Block), Value>,
    /// The new phis that have no operands yet, with their block, value and loop.
    unfilled: Vec<(Value, Block, Value, Loop)>,
}

impl Closer<'_> {
    /// The phi is in the highest dominator of `place` that is outside the loop.
    fn copy_at(&mut self, function: &mut Function, value: Value, id: Loop, place: Block) -> Value {
        let mut block = place;
        let copy = loop {
            if let Some(&copy) = self.copies.get(&(value, id, block)) {
                break copy;
            }
            match self.dominators.parent(block).filter(|&parent| !self.loops.contains(id, parent)) {
                Some(parent) => block = parent,
                None => {
                    let phi = function.add_phi(block, function.ty(value), &[]);
                    self.copies.insert((value, id, block), phi);
                    self.unfilled.push((phi, block, value, id));
                    break phi;
                }
            }
        };
        self.copies.insert((value, id, place), copy);
        copy
    }
}
