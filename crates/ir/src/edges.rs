//! Walking and editing the control-flow graph, with predecessor lists and phis kept in step.

use smallvec::{SmallVec, smallvec};

use crate::{Block, Function, Op, Table, Terminator, Value};

impl Function {
    /// Each block that `block` can go to, once.
    #[inline]
    pub fn successors(&self, block: Block) -> SmallVec<[Block; 4]> {
        self[block].terminator.successors()
    }

    /// The blocks that the entry reaches, each before its successors except along back edges.
    pub fn reverse_postorder(&self) -> Vec<Block> {
        if self.layout.len() == 1 {
            return self.layout.clone();
        }
        let mut order = Vec::with_capacity(self.layout.len());
        let mut seen = Table::filled(self.blocks.len(), false);
        // A block is on the stack to be entered, or, with `true`, to be left.
        let mut stack = Vec::with_capacity(2 * self.layout.len());
        stack.push((self.entry(), false));
        while let Some((block, is_done)) = stack.pop() {
            if is_done {
                order.push(block);
            } else if !std::mem::replace(&mut seen[block], true) {
                stack.push((block, true));
                match self[block].terminator {
                    Terminator::Unreachable | Terminator::Return(_) => {}
                    Terminator::Jump(target) => stack.push((target, false)),
                    Terminator::Branch { if_true, if_false, .. } => stack.extend([(if_true, false), (if_false, false)]),
                    Terminator::Switch { .. } => stack.extend(self.successors(block).iter().map(|&next| (next, false))),
                }
            }
        }
        order.reverse();
        order
    }

    /// False only if there is no cycle, which is so if every edge goes forward in the layout.
    pub fn may_loop(&self) -> bool {
        let mut is_passed = Table::filled(self.blocks.len(), false);
        self.layout.iter().any(|&block| {
            let is_reentered = self[block].predecessors.iter().any(|&from| !is_passed[from]);
            is_passed[block] = true;
            is_reentered
        })
    }

    /// Which operand of the phis in `to` belongs to the edge from `from`.
    pub fn predecessor_index(&self, from: Block, to: Block) -> usize {
        self[to].predecessors.iter().position(|&block| block == from).expect("the edge exists")
    }

    /// Ends `block` differently. An edge that goes takes its phi operands with it. A new edge is added last to its
    /// target's predecessors, and **the caller pushes an operand** onto each phi that is already there.
    pub fn set_terminator(&mut self, block: Block, terminator: Terminator) {
        let (old, new) = (self.successors(block), terminator.successors());
        self[block].terminator = terminator;
        for &target in old.iter().filter(|target| !new.contains(target)) {
            let index = self.predecessor_index(block, target);
            self[target].predecessors.remove(index);
            for phi in self.phis(target).collect::<SmallVec<[Value; 8]>>() {
                self.values.operands_mut(phi).remove(index);
            }
        }
        for &target in new.iter().filter(|target| !old.contains(target)) {
            self[target].predecessors.push(block);
        }
    }

    /// Gives the terminator of `from` to `to`, which had none. Phis keep their operands.
    pub fn move_terminator(&mut self, from: Block, to: Block) {
        debug_assert!(self.successors(to).is_empty());
        for target in self.successors(from) {
            let index = self.predecessor_index(from, target);
            self[target].predecessors[index] = to;
        }
        self[to].terminator = std::mem::take(&mut self[from].terminator);
        self[to].position = self[from].position;
    }

    /// Puts a new, empty block on an edge.
    pub fn split_edge(&mut self, from: Block, to: Block) -> Block {
        let middle = self.add_block();
        let index = self.predecessor_index(from, to);
        self[to].predecessors[index] = middle;
        self[from].terminator.map_targets(|target| if target == to { middle } else { target });
        self[middle].terminator = Terminator::Jump(to);
        self[middle].predecessors = smallvec![from];
        self[middle].position = self[from].position;
        middle
    }

    /// Removes the blocks that the entry does not reach, and lays out the rest in reverse postorder. Afterwards a
    /// walk in layout order meets each definition before its uses, phis' aside.
    pub fn remove_unreachable_blocks(&mut self) {
        if self.layout.len() == 1 {
            return;
        }
        let order = self.remembered_order().unwrap_or_else(|| self.reverse_postorder());
        if order.len() < self.layout.len() {
            let mut reached = Table::filled(self.blocks.len(), false);
            order.iter().for_each(|&block| reached[block] = true);
            for block in std::mem::take(&mut self.layout).into_iter().filter(|&block| !reached[block]) {
                self.set_terminator(block, Terminator::Unreachable);
            }
        }
        self.layout = order;
    }

    /// Adds a phi to `block`, with one operand for each predecessor so far.
    pub fn add_phi(&mut self, block: Block, ty: crate::Type, operands: &[Value]) -> Value {
        let phi = self.values.push(crate::Instruction::new(Op::Phi, ty, operands));
        let place = self[block].instructions.iter().take_while(|&&value| self[value].op.is_phi()).count();
        self[block].instructions.insert(place, phi);
        phi
    }
}
