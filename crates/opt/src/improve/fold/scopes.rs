//! Dominance in a function that is still being built.
//!
//! The open blocks form a path down the dominator tree, to the current block. Each block entered while another is
//! open is dominated by it. So the open blocks that dominate a new one are those no younger than its oldest
//! predecessor. Edges that were folded away never count, which a tree made beforehand would not know.

use xebec_ir::{Block, Table};

#[derive(Default)]
pub struct Scopes {
    path: Vec<Block>,
    blocks: Table<Block, Scope>,
    clock: u32,
}

#[derive(Clone, Copy, Default)]
struct Scope {
    entered: u32,
    open: bool,
}

impl Scopes {
    /// Makes `block` the current one. With no predecessors, nothing is taken to dominate it.
    pub fn enter(&mut self, block: Block, predecessors: &[Block]) {
        let oldest = predecessors.iter().map(|&from| self.blocks[from].entered).min().unwrap_or(0);
        while let Some(closed) = self.path.pop_if(|last| self.blocks[*last].entered > oldest) {
            self.blocks[closed].open = false;
        }
        self.clock += 1;
        self.blocks.grow(xebec_ir::Id::index(block) + 1, Scope::default());
        self.blocks[block] = Scope { entered: self.clock, open: true };
        self.path.push(block);
    }

    /// Whether an entered block is known to dominate the current one.
    #[inline]
    pub fn is_open(&self, block: Block) -> bool {
        self.blocks[block].open
    }
}
