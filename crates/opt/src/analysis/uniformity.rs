//! Which values are the same in all lanes of a thread, wherever they are read.
//!
//! Everything starts uniform. A value varies if it names the lane, if an operand varies, or if it is a phi where lanes
//! arrive along different edges. A loop is *divergent* if lanes can leave it on different iterations. The phis at its
//! exits vary; and so does any of its values that is read outside it, because one scalar register would by then hold
//! only the last iteration's. `close-loops` avoids the second case by making it the first.

use xebec_ir::{
    AddressSpace, Block, Dominators, Function, Instruction, Loop, Loops, Op, Query, Surface, Table, Type, Value,
};

use super::labels::{block_label, instruction_label};
use super::nests::common_dominator;
use super::reconvergence::Reconvergence;
use crate::pass::Printer;

/// The result of the analysis.
#[derive(Clone, Debug)]
pub struct Uniformity {
    varying: Table<Value, bool>,
    divergent_branches: Table<Block, bool>,
    divergent_loops: Table<Loop, bool>,
}

impl Uniformity {
    /// Analyses a function as it stands.
    pub fn of(function: &Function) -> Self {
        let (dominators, loops) = function.control_flow();
        Self::new(function, &dominators, &loops)
    }

    /// Analyses a lowered kernel as if its lanes had one private memory between them. Gives `None` unless that changes
    /// nothing: every store there is uniform, and is made by all lanes that may read it.
    pub fn with_shared_private_memory(function: &Function) -> Option<Self> {
        let (dominators, loops) = function.control_flow();
        let uniformity = Solver::solve(function, &dominators, &loops, Assumption::SharedPrivateMemory);
        let (mut writers, mut above_readers) = (Vec::new(), None);
        for &block in dominators.reverse_postorder() {
            for &value in &function[block].instructions {
                match function[value].op {
                    Op::Load(access) | Op::Store(access) if access.surface != Surface::Private => {}
                    Op::Store(_) if !uniformity.is_uniform(value) => return None,
                    Op::Store(_) => writers.push(block),
                    Op::Load(_) => {
                        above_readers = Some(common_dominator(&dominators, above_readers.unwrap_or(block), block));
                    }
                    _ => {}
                }
            }
        }
        // A block outside all loops runs once, for all the lanes that will get to what it dominates.
        let precedes_readers = |block: Block| {
            loops.innermost(block).is_none() && above_readers.is_none_or(|above| dominators.dominates(block, above))
        };
        let all_lanes = runs_all_lanes(function, &dominators, &loops, &uniformity);
        writers.into_iter().all(|block| all_lanes[block] || precedes_readers(block)).then_some(uniformity)
    }

    /// Like [`of`](Self::of), with the dominators and loops that are at hand.
    pub fn new(function: &Function, dominators: &Dominators, loops: &Loops) -> Self {
        Solver::solve(function, dominators, loops, Assumption::None)
    }

    /// Analyses a function as it will be once each value leaves a divergent loop through a phi.
    pub fn with_closed_loops(function: &Function, dominators: &Dominators, loops: &Loops) -> Self {
        Solver::solve(function, dominators, loops, Assumption::ClosedLoops)
    }

    /// Whether one scalar register, written regardless of the lane mask, can hold the value.
    #[inline]
    pub fn is_uniform(&self, value: Value) -> bool {
        !self.varying[value]
    }

    /// Whether lanes can go different ways at the end of the block.
    fn is_divergent_branch(&self, block: Block) -> bool {
        self.divergent_branches[block]
    }

    /// Whether lanes can leave the loop on different iterations.
    pub fn is_divergent_loop(&self, id: Loop) -> bool {
        self.divergent_loops[id]
    }
}

/// Something that can turn out to differ between lanes.
#[derive(Clone, Copy)]
enum Subject {
    Value(Value),
    Branch(Block),
}

/// What is taken to hold, although the function does not show it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Assumption {
    None,
    ClosedLoops,
    SharedPrivateMemory,
}

const NO_LINK: u32 = u32::MAX;

struct Solver<'a> {
    function: &'a Function,
    loops: &'a Loops,
    result: Uniformity,
    /// The users of each value, as linked lists. Users that are known to vary are left out.
    first_user: Table<Value, u32>,
    links: Vec<(Subject, u32)>,
    /// What varies if the loop is divergent.
    escapes: Table<Loop, Vec<Subject>>,
    joined: Table<Block, bool>,
    pending: Vec<Subject>,
}

impl<'a> Solver<'a> {
    fn solve(function: &'a Function, dominators: &Dominators, loops: &'a Loops, assumption: Assumption) -> Uniformity {
        let mut graph = Reconvergence::new(function, dominators, loops);
        let is_input = |instruction: &Instruction| matches!(instruction.op, Op::Parameter(_));
        let blocks = Table::filled(function.blocks.len(), false);
        let mut solver = Self {
            function,
            loops,
            result: Uniformity {
                varying: match function.kernel {
                    Some(_) => Table::filled(function.values.len(), false),
                    None => function.values.values().map(is_input).collect(),
                },
                divergent_branches: blocks.clone(),
                divergent_loops: Table::filled(loops.loops.len(), false),
            },
            first_user: Table::filled(function.values.len(), NO_LINK),
            links: Vec::new(),
            escapes: Table::filled(loops.loops.len(), Vec::new()),
            joined: blocks,
            pending: Vec::new(),
        };
        solver.sweep(dominators, graph.is_some(), assumption == Assumption::SharedPrivateMemory);
        solver.find_escapes(dominators, assumption == Assumption::ClosedLoops);
        solver.propagate(graph.as_mut());
        solver.result
    }

    /// Settles most values in one walk, and notes who must be told when one of the rest turns out to vary.
    fn sweep(&mut self, dominators: &Dominators, reducible: bool, shares_private: bool) {
        let function = self.function;
        let is_shared = |op| shares_private && matches!(op, Op::Load(access) if access.surface == Surface::Private);
        for &block in dominators.reverse_postorder() {
            for &value in &function[block].instructions {
                let instruction = &function[value];
                if reducible && matches!(instruction.op, Op::FirstLane) {
                    continue;
                }
                // Lanes that read the same lane get the same value, whatever their own is.
                let operands = &instruction.operands[usize::from(matches!(instruction.op, Op::Shuffle))..];
                // In a cycle that is not a loop, only what never changes is safe.
                let varies = !reducible && !instruction.op.is_pure()
                    || operands.iter().any(|&operand| self.result.varying[operand])
                    || names_the_lane(function, instruction) && !is_shared(instruction.op);
                if !varies {
                    operands.iter().for_each(|&operand| self.link(operand, Subject::Value(value)));
                } else if self.first_user[value] == NO_LINK {
                    self.result.varying[value] = true;
                } else {
                    self.mark(Subject::Value(value));
                }
            }
            match function[block].terminator.operand().filter(|_| function.successors(block).len() > 1) {
                Some(condition) if self.result.varying[condition] => self.mark(Subject::Branch(block)),
                Some(condition) => self.link(condition, Subject::Branch(block)),
                None => {}
            }
        }
    }

    fn link(&mut self, value: Value, user: Subject) {
        let next = std::mem::replace(&mut self.first_user[value], self.links.len() as u32);
        self.links.push((user, next));
    }

    fn find_escapes(&mut self, dominators: &Dominators, closed: bool) {
        let (function, loops) = (self.function, self.loops);
        if loops.loops.is_empty() {
            return;
        }
        // Only for what is in a loop and may still be uniform.
        let mut homes = Table::filled(function.values.len(), None);
        for &block in dominators.reverse_postorder().iter().filter(|&&block| loops.innermost(block).is_some()) {
            let uniforms = function[block].instructions.iter().filter(|&&value| !self.result.varying[value]);
            uniforms.for_each(|&value| homes[value] = Some(block));
        }
        let mut note = |operand: Value, place: Block, user: Subject| {
            for id in homes[operand].into_iter().flat_map(|home| loops.around(home)) {
                if loops.contains(id, place) {
                    break;
                }
                self.escapes[id].push(if closed { user } else { Subject::Value(operand) });
            }
        };
        for &block in dominators.reverse_postorder() {
            for &value in &function[block].instructions {
                let is_phi = function[value].op.is_phi();
                for (index, &operand) in function[value].operands.iter().enumerate() {
                    if homes[operand].is_some() {
                        let place = if is_phi { function[block].predecessors[index] } else { block };
                        note(operand, place, Subject::Value(value));
                    }
                }
            }
            if let Some(operand) = function[block].terminator.operand() {
                note(operand, block, Subject::Branch(block));
            }
        }
    }

    fn mark(&mut self, subject: Subject) {
        let flag = match subject {
            Subject::Value(value) => &mut self.result.varying[value],
            Subject::Branch(block) => &mut self.result.divergent_branches[block],
        };
        if !std::mem::replace(flag, true) {
            self.pending.push(subject);
        }
    }

    fn propagate(&mut self, mut graph: Option<&mut Reconvergence>) {
        while let Some(subject) = self.pending.pop() {
            match (subject, graph.as_deref_mut()) {
                (Subject::Value(value), _) => {
                    let mut link = self.first_user[value];
                    while let Some(&(user, next)) = self.links.get(link as usize) {
                        self.mark(user);
                        link = next;
                    }
                }
                (Subject::Branch(block), Some(graph)) => {
                    graph.joins(block).into_iter().for_each(|join| self.mark_phis(join));
                    let loops = self.loops;
                    loops
                        .around(block)
                        .take_while(|&id| graph.splits_loop(block, id))
                        .for_each(|id| self.mark_loop(id, graph));
                }
                (Subject::Branch(_), None) => {}
            }
        }
    }

    fn mark_phis(&mut self, block: Block) {
        if !std::mem::replace(&mut self.joined[block], true) {
            let function = self.function;
            function.phis(block).for_each(|phi| self.mark(Subject::Value(phi)));
        }
    }

    fn mark_loop(&mut self, id: Loop, graph: &Reconvergence) {
        if std::mem::replace(&mut self.result.divergent_loops[id], true) {
            return;
        }
        graph.exits(id).for_each(|exit| self.mark_phis(exit));
        std::mem::take(&mut self.escapes[id]).into_iter().for_each(|subject| self.mark(subject));
    }
}

/// Whether the result can differ between lanes that give it the same operands.
pub(super) fn names_the_lane(function: &Function, instruction: &Instruction) -> bool {
    let is_flat = |axis: usize| {
        function.kernel.as_ref().and_then(|kernel| kernel.required_group_size).is_some_and(|size| size[axis] == 1)
    };
    match instruction.op {
        Op::Query(Query::LocalId(axis) | Query::GlobalId(axis)) => !is_flat(axis as usize),
        Op::Query(Query::SubGroupLocalId | Query::GlobalLinearId | Query::LocalLinearId) => true,
        Op::Load(access) => match access.surface {
            Surface::Pointer => matches!(
                function.ty(instruction.operands[0]).address_space(),
                Some(AddressSpace::Private | AddressSpace::Generic)
            ),
            surface => surface == Surface::Private,
        },
        // The sampler answers each lane.
        Op::Pixel(..) => true,
        Op::MatrixProduct(_) | Op::LoadRows(_) | Op::Tile(_) => true,
        Op::Image(op) => !matches!(op, xebec_ir::ImageOp::Query(_)),
        Op::Builtin(_) | Op::Collective(_) => !instruction.op.is_pure(),
        Op::Atomic(_) | Op::Call(_) | Op::StackFrame { .. } | Op::Allocate { .. } | Op::SaveStack => true,
        _ => false,
    }
}

pub(crate) const PRINTER: Printer = Printer {
    name: "uniformity",
    summary: "Which values are the same in all lanes, and which branches diverge",
    print: |function, _, _| print(function),
};

/// For each block, whether all of the thread's dispatched lanes run it, if any does.
fn runs_all_lanes(
    function: &Function,
    dominators: &Dominators,
    loops: &Loops,
    uniformity: &Uniformity,
) -> Table<Block, bool> {
    let Some(graph) = Reconvergence::new(function, dominators, loops).filter(|_| function.kernel.is_some()) else {
        return Table::filled(function.blocks.len(), false);
    };
    let branches = uniformity.divergent_branches.iter().filter(|entry| *entry.1);
    let mut all_lanes = graph.outside(branches.map(|(block, _)| graph.span_of_branch(block)));
    for id in loops.loops.ids().filter(|&id| uniformity.is_divergent_loop(id)) {
        loops.blocks(id).iter().for_each(|&block| all_lanes[block] = false);
    }
    all_lanes
}

fn print(function: &Function) -> String {
    let (dominators, loops) = function.control_flow();
    let uniformity = Uniformity::new(function, &dominators, &loops);
    let all_lanes = runs_all_lanes(function, &dominators, &loops, &uniformity);
    let mut text = String::new();
    for &block in &function.layout {
        let name = block_label(function, block);
        let lanes = if all_lanes[block] { "all lanes" } else { "some lanes" };
        let exit = if uniformity.is_divergent_branch(block) { ", divergent branch" } else { "" };
        text += &format!("{name}: {lanes}{exit}\n");
        for (place, &value) in function[block].instructions.iter().enumerate() {
            // Where the text gave names, the rest are parts of what it named.
            let names = &function.names.values;
            if names.contains_key(&value) || names.is_empty() && function.ty(value) != Type::Void {
                let kind = if uniformity.is_uniform(value) { "uniform" } else { "varying" };
                text += &format!("  {}: {kind}\n", instruction_label(function, value, place));
            }
        }
    }
    text
}
