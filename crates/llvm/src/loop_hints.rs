//! LLVM hangs a loop's hint on its latches; the IR keeps it on the header.

use xebec_ir::{Block, Function, Table};

/// Each reachable block's place in reverse postorder.
pub fn ranks(function: &Function) -> Table<Block, Option<usize>> {
    let mut ranks = Table::filled(function.blocks.len(), None);
    for (rank, block) in function.reverse_postorder().into_iter().enumerate() {
        ranks[block] = Some(rank);
    }
    ranks
}

/// The innermost header that `latch` goes back to.
pub fn header(function: &Function, ranks: &Table<Block, Option<usize>>, latch: Block) -> Option<Block> {
    let rank = ranks[latch]?;
    function.successors(latch).into_iter().filter(|&block| ranks[block] <= Some(rank)).max_by_key(|&block| ranks[block])
}
