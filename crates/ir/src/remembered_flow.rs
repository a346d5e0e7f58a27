//! A function remembers its dominators and loops, since most passes want them and few change an edge.
//!
//! No pass has to say what it changed: the edges are kept beside the analyses, and compared before each use.

use std::sync::{Arc, Mutex, MutexGuard};

use crate::{Block, Dominators, Function, Loops, Terminator};

#[derive(Debug, Default)]
pub(crate) struct RememberedFlow(Mutex<Option<Analyses>>);

#[derive(Debug)]
struct Analyses {
    edges: Vec<Option<Block>>,
    dominators: Arc<Dominators>,
    loops: Arc<Loops>,
}

/// A copy is made to be changed, so it starts with nothing.
impl Clone for RememberedFlow {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Function {
    /// The dominator tree and the loops of a function with a body, as it stands.
    pub fn control_flow(&self) -> (Arc<Dominators>, Arc<Loops>) {
        let mut analyses = self.current_analyses();
        let Analyses { dominators, loops, .. } = analyses.get_or_insert_with(|| {
            let mut edges = Vec::with_capacity(5 * self.blocks.len());
            self.all_edges(|entry| {
                edges.push(entry);
                true
            });
            let dominators = Dominators::new(self);
            Analyses { edges, loops: Arc::new(Loops::new(self, &dominators)), dominators: Arc::new(dominators) }
        });
        (Arc::clone(dominators), Arc::clone(loops))
    }

    /// The reverse postorder, if it is at hand.
    pub(crate) fn remembered_order(&self) -> Option<Vec<Block>> {
        Some(self.current_analyses().as_ref()?.dominators.reverse_postorder().to_vec())
    }

    fn current_analyses(&self) -> MutexGuard<'_, Option<Analyses>> {
        let mut analyses = self.flow.0.lock().expect("no thread panics while it analyses a function");
        analyses.take_if(|analyses| {
            let mut edges = analyses.edges.iter();
            !self.all_edges(|entry| edges.next() == Some(&entry)) || edges.next().is_some()
        });
        analyses
    }

    /// Whether `holds` accepts the entry block, and then each block's predecessors and targets, each list with a `None`.
    fn all_edges(&self, mut holds: impl FnMut(Option<Block>) -> bool) -> bool {
        let mut list = |blocks: &[Block]| blocks.iter().all(|&block| holds(Some(block))) && holds(None);
        list(&[self.entry()])
            && self.blocks.values().all(|data| {
                list(&data.predecessors)
                    && match data.terminator {
                        Terminator::Jump(target) => list(&[target]),
                        Terminator::Branch { if_true, if_false, .. } => list(&[if_true, if_false]),
                        ref other => list(&other.successors()),
                    }
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Type;

    #[test]
    fn the_analyses_last_exactly_as_long_as_the_edges() {
        let mut function = Function::new("f", Vec::new(), Type::Void);
        let [entry, first, second] = [(); 3].map(|()| function.add_block());
        let condition = function.undefined(Type::BOOL);
        function.set_terminator(entry, Terminator::Branch { condition, if_true: first, if_false: second });
        let (before, _) = function.control_flow();
        function[first].terminator = Terminator::Return(None);
        assert!(Arc::ptr_eq(&before, &function.control_flow().0));

        function[entry].terminator = Terminator::Branch { condition, if_true: second, if_false: first };
        assert_ne!(function.control_flow().0.reverse_postorder(), before.reverse_postorder());
        function.set_terminator(second, Terminator::Jump(second));
        assert_eq!(function.control_flow().1.depth(second), 1);
        let unreached = function.add_block();
        assert!(!function.control_flow().0.is_reachable(unreached));
    }
}
