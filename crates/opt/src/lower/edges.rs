//! Leading several edges through one new block.

use smallvec::SmallVec;
use xebec_ir::{Block, Builder, Function, Op, Operands, Terminator, Value};

/// Leads the edges into `target` from the chosen predecessors through a new block, which becomes its last predecessor.
pub fn merge_edges(function: &mut Function, target: Block, is_chosen: impl Fn(Block) -> bool) -> Block {
    let merged = function.add_block();
    let predecessors = std::mem::take(&mut function[target].predecessors);
    let chosen: Vec<bool> = predecessors.iter().map(|&block| is_chosen(block)).collect();
    for phi in function.phis(target).collect::<Vec<Value>>() {
        let (moved, mut kept): (Operands, Operands) = divide(&function[phi].operands, &chosen);
        let (ty, agree) = (function.ty(phi), moved.iter().all(|&operand| operand == moved[0]));
        kept.push(if agree { moved[0] } else { Builder::new(function, merged).push(Op::Phi, ty, &moved) });
        function[phi].operands = kept;
    }
    let (moved, mut kept) = divide(&predecessors, &chosen);
    for &block in &moved {
        function[block].terminator.map_targets(|old| if old == target { merged } else { old });
    }
    kept.push(merged);
    function[target].predecessors = kept;
    function[merged].position = function[moved[0]].position;
    function[merged].predecessors = moved;
    function[merged].terminator = Terminator::Jump(target);
    merged
}

/// The chosen items, and the others.
fn divide<T: Copy>(items: &[T], chosen: &[bool]) -> (SmallVec<[T; 4]>, SmallVec<[T; 4]>) {
    let those = |wanted: bool| items.iter().zip(chosen).filter(move |pair| *pair.1 == wanted).map(|pair| *pair.0);
    (those(true).collect(), those(false).collect())
}
