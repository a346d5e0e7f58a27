//! A list for each block, all in one vector. A walk over the blocks then reads memory in order, wherever the allocator
//! would have put many small vectors.

use std::ops::{Index, Range};

use xebec_ir::Table;

use crate::machine::{Block, Function};

pub struct BlockLists<T> {
    items: Vec<T>,
    ranges: Table<Block, Range<u32>>,
}

impl<T> BlockLists<T> {
    /// Empty lists, with room for so many items in all.
    pub fn new(function: &Function, room: usize) -> Self {
        Self { items: Vec::with_capacity(room), ranges: Table::filled(function.blocks.len(), 0..0) }
    }

    /// Gives a block another list. The room of its old one is not used again.
    pub fn set(&mut self, block: Block, items: impl IntoIterator<Item = T>) -> &mut [T] {
        let start = self.items.len();
        self.items.extend(items);
        let end = u32::try_from(self.items.len()).expect("the limit on live values is lower");
        self.ranges[block] = start as u32..end;
        &mut self.items[start..]
    }
}

impl<T> Index<Block> for BlockLists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, block: Block) -> &[T] {
        let Range { start, end } = self.ranges[block];
        &self.items[start as usize..end as usize]
    }
}
