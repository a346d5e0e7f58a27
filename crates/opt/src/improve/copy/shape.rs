//! The order in which a function is copied, and what its loops write.

use std::sync::Arc;

use xebec_ir::{Block, Function, Loops, Table};

use crate::analysis::alias::Spaces;
use crate::analysis::edge_indices::EdgeIndices;

/// What the walk needs to know of a function's control flow.
pub struct Shape {
    /// Each block after its predecessors, except along retreating edges.
    pub order: Vec<Block>,
    /// For the target of a retreating edge, where the cycles through it may write.
    pub cycles: Table<Block, Option<Spaces>>,
    /// Absent if the graph is irreducible, or one block.
    pub loops: Option<Arc<Loops>>,
    pub edges: EdgeIndices,
}

impl Shape {
    pub fn new(function: &Function) -> Self {
        let mut cycles = Table::filled(function.blocks.len(), None);
        let edges = EdgeIndices::new(function);
        if function.layout.len() == 1 {
            return Self { order: function.layout.clone(), cycles, loops: None, edges };
        }
        let (dominators, loops) = function.control_flow();
        let mut is_reducible = true;
        for &block in dominators.reverse_postorder() {
            let retreats =
                |from: &&Block| dominators.is_reachable(**from) && dominators.rank(**from) >= dominators.rank(block);
            for &from in function[block].predecessors.iter().filter(retreats) {
                cycles[block] = Some(Spaces::all());
                is_reducible &= dominators.dominates(block, from);
            }
        }
        if !is_reducible {
            return Self { order: dominators.reverse_postorder().to_vec(), cycles, loops: None, edges };
        }
        let mut written = Table::filled(loops.loops.len(), Spaces::empty());
        for &block in dominators.reverse_postorder() {
            if let Some(id) = loops.innermost(block) {
                written[id]
                    .extend(function[block].instructions.iter().map(|&value| Spaces::written_by(function, value)));
            }
        }
        for (id, data) in loops.loops.iter() {
            let spaces = written[id];
            cycles[data.header] = Some(spaces);
            if let Some(parent) = data.parent {
                written[parent] |= spaces;
            }
        }
        Self { order: dominators.preorder().to_vec(), cycles, loops: Some(loops), edges }
    }
}
