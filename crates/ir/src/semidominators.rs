//! Immediate dominators in any graph, in O(m log n), by the simple form of Lengauer and Tarjan's algorithm ("A Fast
//! Algorithm for Finding Dominators in a Flowgraph", 1979). Blocks go by their numbers in a depth-first preorder.

use crate::{Block, Function, Table};

/// Each reachable block but the entry, with its immediate dominator.
#[cold]
pub(crate) fn immediate_dominators(function: &Function) -> Vec<(Block, Block)> {
    let mut numbers: Table<Block, Option<usize>> = Table::filled(function.blocks.len(), None);
    let (mut blocks, mut parents) = (Vec::new(), Vec::new());
    let mut pending = vec![(function.entry(), 0)];
    while let Some((block, parent)) = pending.pop() {
        if numbers[block].is_none() {
            numbers[block] = Some(blocks.len());
            pending.extend(function.successors(block).iter().map(|&next| (next, blocks.len())));
            blocks.push(block);
            parents.push(parent);
        }
    }

    let count = blocks.len();
    let own = || (0..count).collect();
    let mut forest = Forest { ancestors: vec![None; count], lowest: own(), semidominators: own(), path: Vec::new() };
    let (mut dominators, mut waiting) = (vec![0; count], vec![Vec::new(); count]);
    for number in (1..count).rev() {
        for from in function[blocks[number]].predecessors.iter().filter_map(|&from| numbers[from]) {
            let lowest = forest.lowest_above(from);
            forest.semidominators[number] = forest.semidominators[number].min(forest.semidominators[lowest]);
        }
        waiting[forest.semidominators[number]].push(number);
        let parent = parents[number];
        forest.ancestors[number] = Some(parent);
        for below in std::mem::take(&mut waiting[parent]) {
            let lowest = forest.lowest_above(below);
            dominators[below] = if forest.semidominators[lowest] < parent { lowest } else { parent };
        }
    }
    for number in 1..count {
        if dominators[number] != forest.semidominators[number] {
            dominators[number] = dominators[dominators[number]];
        }
    }
    (1..count).map(|number| (blocks[number], blocks[dominators[number]])).collect()
}

/// The part of the depth-first tree that has been handled, with its paths cut short.
struct Forest {
    ancestors: Vec<Option<usize>>,
    /// The block with the least semidominator from each one up to its ancestor, which is left out.
    lowest: Vec<usize>,
    semidominators: Vec<usize>,
    path: Vec<(usize, usize)>,
}

impl Forest {
    /// The block with the least semidominator from this one up to its root, which is left out.
    fn lowest_above(&mut self, start: usize) -> usize {
        let mut number = start;
        while let Some(ancestor) = self.ancestors[number].filter(|&ancestor| self.ancestors[ancestor].is_some()) {
            self.path.push((number, ancestor));
            number = ancestor;
        }
        while let Some((number, ancestor)) = self.path.pop() {
            if self.semidominators[self.lowest[ancestor]] < self.semidominators[self.lowest[number]] {
                self.lowest[number] = self.lowest[ancestor];
            }
            self.ancestors[number] = self.ancestors[ancestor];
        }
        self.lowest[start]
    }
}

#[cfg(test)]
mod tests {
    use crate::{Block, Dominators, Function, Terminator, Type};

    fn is_reached(function: &Function, target: Block, avoided: Block) -> bool {
        let (mut seen, mut pending) = (vec![avoided], vec![function.entry()]);
        while let Some(block) = pending.pop() {
            if !seen.contains(&block) {
                seen.push(block);
                pending.extend(function.successors(block));
            }
        }
        seen[1..].contains(&target)
    }

    #[test]
    fn dominance_in_random_graphs_is_what_its_definition_says() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let mut function = Function::new("f", Vec::new(), Type::Void);
            let blocks: Vec<Block> = (0..14).map(|_| function.add_block()).collect();
            let condition = function.undefined(Type::BOOL);
            for &block in &blocks {
                let [if_true, if_false] = [(); 2].map(|()| blocks[random.usize(1..blocks.len())]);
                function.set_terminator(block, Terminator::Branch { condition, if_true, if_false });
            }
            let tree = Dominators::new(&function);
            for &below in tree.reverse_postorder() {
                for &above in &blocks {
                    assert_eq!(tree.dominates(above, below), !is_reached(&function, below, above));
                }
            }
        }
    }
}
