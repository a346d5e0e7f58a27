//! Copies a function through the [`Folder`]. Simplifying, inlining and unrolling are all this one walk.
//!
//! A block is copied only once an edge reaches it, so the side of a branch that folds away costs nothing. An edge
//! carries the values for its target's phis, which lets a block be copied many times.

mod calls;
mod shape;
mod trivial_phis;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use xebec_ir::{
    Block, BlockData, Flags, Function, FunctionId, Module, Op, Operands, Position, Table, Terminator, Value,
};

use self::calls::Call;
use self::shape::Shape;
use self::trivial_phis::remove_trivial_phis;
use super::dead_code::remove_dead_code;
use super::fold::Folder;
use crate::analysis::alias::Spaces;
use crate::analysis::known_bits::{KnownBits, loop_phi};

/// A call that the walk has reached.
pub struct Site<'a> {
    /// The function as built so far.
    pub built: &'a Function,
    /// The inlined function in which the call stands, if it is not one of the function's own.
    pub within: Option<FunctionId>,
    pub callee: FunctionId,
    pub arguments: &'a [Value],
}

/// What to do besides simplifying.
#[derive(Default)]
pub struct Plan<'a> {
    /// Whether a call becomes a copy of its callee, which then has a body and is in no cycle.
    pub inlines: Option<&'a dyn Fn(&Site) -> bool>,
    /// For a loop's header, how many iterations come before the loop, which goes if nothing then reaches it. No such
    /// loop is inside another, and their values are used outside them only by the phis of the blocks that they exit to.
    pub peeled: FxHashMap<Block, u32>,
}

/// Replaces a function with its simplified copy.
pub fn rebuild(function: &mut Function, module: &Module, plan: &Plan) {
    let folder = Folder::new(function, module);
    let mut copier = Copier { folder, module, plan, arguments: Table::default(), callees: FxHashMap::default() };
    copier.copy_body(&mut Frame::new(function, Rc::new(Shape::new(function)), None));
    *function = copier.folder.function;
    remove_trivial_phis(function);
    remove_dead_code(function);
}

/// One copy of one function.
struct Frame<'a> {
    source: &'a Function,
    shape: Rc<Shape>,
    values: Table<Value, Option<Value>>,
    targets: Table<Block, Target>,
    call: Option<Origin>,
    /// For a callee, what its parameters stand for.
    arguments: Operands,
}

/// The call that a frame stands for.
#[derive(Clone, Copy)]
struct Origin {
    callee: FunctionId,
    /// The block that follows it.
    next: Block,
    position: Position,
}

/// Where an edge to a source block leads.
#[derive(Clone, Copy)]
enum Target {
    /// To a block that is still to be made.
    Unreached,
    /// To this block, which is still empty.
    Waiting(Block),
    /// Back to this loop header, which has its phis.
    Entered(Block),
}

impl<'a> Frame<'a> {
    fn new(source: &'a Function, shape: Rc<Shape>, call: Option<Origin>) -> Self {
        let values = Table::filled(source.values.len(), None);
        Self {
            source,
            shape,
            values,
            targets: Table::filled(source.blocks.len(), Target::Unreached),
            call,
            arguments: Operands::new(),
        }
    }

    fn position(&self, own: Position) -> Position {
        self.call.filter(|_| own == Position::default()).map_or(own, |call| call.position)
    }
}

struct Copier<'a> {
    folder: Folder<'a>,
    module: &'a Module,
    plan: &'a Plan<'a>,
    /// For a waiting block, the operands of its phis, edge by edge.
    arguments: Table<Block, Vec<Value>>,
    /// Each inlined function's shape, and whether it allocates on the stack.
    callees: FxHashMap<FunctionId, (Rc<Shape>, bool)>,
}

impl Copier<'_> {
    fn copy_body(&mut self, frame: &mut Frame) {
        let shape = Rc::clone(&frame.shape);
        self.name_block(frame, shape.order[0]);
        self.copy_contents(frame, shape.order[0]);
        for &block in &shape.order[1..] {
            if let (Some(loops), Some(&count)) = (&shape.loops, self.plan.peeled.get(&block)) {
                let body = loops.blocks(loops.innermost(block).expect("a header is in its loop"));
                for _ in 0..count {
                    self.copy_block(frame, block, None);
                    body[1..].iter().for_each(|&inner| self.copy_block(frame, inner, shape.cycles[inner]));
                    body[1..].iter().for_each(|&inner| frame.targets[inner] = Target::Unreached);
                }
            }
            self.copy_block(frame, block, shape.cycles[block]);
        }
    }

    /// Copies a block if an edge waits for it. With `cycle`, later edges come back to this copy.
    fn copy_block(&mut self, frame: &mut Frame, block: Block, cycle: Option<Spaces>) {
        if self.open_block(frame, block, cycle) {
            self.copy_contents(frame, block);
        }
    }

    /// Starts that copy with its phis. Tells whether an edge waited.
    fn open_block(&mut self, frame: &mut Frame, block: Block, cycle: Option<Spaces>) -> bool {
        let Target::Waiting(copy) = frame.targets[block] else { return false };
        let source = frame.source;
        let edge_count = self.folder.function[copy].predecessors.len();
        let arguments = std::mem::take(&mut self.arguments[copy]);
        if let Some(written) = cycle {
            frame.targets[block] = Target::Entered(copy);
            self.folder.enter(copy, frame.shape.loops.is_some(), written);
            self.folder.function[copy].unrolling = source[block].unrolling;
        } else {
            frame.targets[block] = Target::Unreached;
            self.enter_or_continue(copy);
        }
        self.name_block(frame, block);
        // The rest of the block is about to follow.
        self.folder.function.blocks[self.folder.block].instructions.reserve(source[block].instructions.len());
        for (index, phi) in source.phis(block).enumerate() {
            let operands: Operands = arguments[index..].iter().step_by(arguments.len() / edge_count).copied().collect();
            self.folder.position = frame.position(source[phi].position);
            let value = match cycle {
                None => self.folder.phi(source.ty(phi), &operands),
                Some(_) => self.open_phi(frame, block, phi, &operands),
            };
            self.define(frame, phi, value);
        }
        true
    }

    /// Goes on in the current block if it is the only way to `block`, and leads nowhere else.
    fn enter_or_continue(&mut self, block: Block) {
        let current = self.folder.block;
        let function = &mut self.folder.function;
        if function[block].predecessors[..] == [current] && function[current].terminator == Terminator::Jump(block) {
            function[current].terminator = Terminator::Unreachable;
        } else {
            self.folder.enter(block, true, Spaces::empty());
        }
    }

    /// A phi that has only the operands from outside its loop so far.
    fn open_phi(&mut self, frame: &Frame, header: Block, phi: Value, operands: &[Value]) -> Value {
        let (source, ty) = (frame.source, frame.source.ty(phi));
        let latches = frame.shape.loops.as_ref().and_then(|loops| Some(&loops[loops.innermost(header)?].latches[..]));
        let known_before = |value: Value| match (source.constant_bits(value), frame.values[value]) {
            (Some(bits), _) => KnownBits::exactly(bits),
            // While loops are peeled, a value that is still to be copied may have a copy from an earlier iteration.
            (None, Some(copy)) if self.plan.peeled.is_empty() => self.folder.known(copy),
            _ => KnownBits::unknown(ty),
        };
        let known = match latches {
            Some(&[latch]) => {
                let (edge, start) = (source.predecessor_index(latch, header), self.folder.known_of_any(operands));
                loop_phi(source, header, phi, edge, start, known_before)
            }
            _ => KnownBits::unknown(ty),
        };
        self.folder.append(Op::Phi, ty, operands, Flags::empty(), known)
    }

    /// Copies what follows a block's phis to the current block.
    fn copy_contents(&mut self, frame: &mut Frame, block: Block) {
        let mut start = 0;
        while let Some(call) = self.copy_until_call(frame, block, start) {
            let index = call.index;
            let Some(result) = self.inline(call) else { return };
            self.define(frame, frame.source[block].instructions[index], result);
            start = index + 1;
        }
    }

    /// Copies a block from one of its instructions on, up to a call that is inlined or else to its end.
    fn copy_until_call(&mut self, frame: &mut Frame, block: Block, start: usize) -> Option<Call> {
        let source = frame.source;
        let mut operands: Vec<Value> = Vec::new();
        for (index, &value) in source[block].instructions.iter().enumerate().skip(start) {
            let instruction = &source[value];
            if instruction.op.is_phi() {
                continue;
            }
            operands.clear();
            for &operand in &instruction.operands {
                operands.push(self.value(frame, operand));
            }
            self.folder.position = frame.position(instruction.position);
            let copy = match instruction.op {
                Op::Call(callee) if self.inlines(frame, callee, &operands) => {
                    return Some(Call { index, callee, arguments: Operands::from_slice(&operands) });
                }
                Op::Alloca { size, align } if frame.call.is_some() => self.fresh_variable(size, align),
                op => self.folder.emit(op, instruction.ty, &operands, instruction.flags),
            };
            self.define(frame, value, copy);
        }
        self.copy_terminator(frame, block);
        None
    }

    #[inline]
    fn value(&mut self, frame: &mut Frame, value: Value) -> Value {
        frame.values[value].unwrap_or_else(|| self.copy_unplaced(frame, value))
    }

    #[inline(never)]
    fn copy_unplaced(&mut self, frame: &mut Frame, value: Value) -> Value {
        *frame.values[value].insert(match frame.source[value].op {
            Op::Parameter(index) if frame.call.is_some() => frame.arguments[index as usize],
            op => self.folder.function.unplaced(op, frame.source[value].ty),
        })
    }

    #[inline]
    fn define(&mut self, frame: &mut Frame, value: Value, copy: Value) {
        let is_first_copy = frame.values[value].replace(copy).is_none();
        if !frame.source.names.values.is_empty() && is_first_copy && frame.call.is_none() {
            self.name_value(frame, value, copy);
        }
    }

    #[cold]
    fn name_value(&mut self, frame: &Frame, value: Value, copy: Value) {
        if let Some(name) = frame.source.names.values.get(&value).filter(|_| self.folder.block_of(copy).is_some()) {
            self.folder.function.names.values.entry(copy).or_insert_with(|| name.clone());
        }
    }

    fn name_block(&mut self, frame: &Frame, block: Block) {
        if let Some(name) = frame.source.names.blocks.get(&block).filter(|_| frame.call.is_none()) {
            self.folder.function.names.blocks.entry(self.folder.block).or_insert_with(|| name.clone());
        }
    }

    fn copy_terminator(&mut self, frame: &mut Frame, block: Block) {
        let mut terminator = frame.source[block].terminator.clone();
        if let Some(operand) = terminator.operand_mut() {
            *operand = self.value(frame, *operand);
        }
        // In an irreducible graph a block may be left with no way in but an edge that comes after it.
        if frame.shape.loops.is_some() {
            terminator = self.simplify_terminator(terminator);
        }
        if let (Terminator::Return(result), Some(Origin { next, .. })) = (&terminator, frame.call) {
            self.folder.function[next].predecessors.push(self.folder.block);
            self.arguments[next].extend(*result);
            terminator = Terminator::Jump(next);
        } else {
            terminator.successors().into_iter().for_each(|target| self.add_edge(frame, block, target));
            terminator.map_targets(|target| match frame.targets[target] {
                Target::Waiting(copy) | Target::Entered(copy) => copy,
                Target::Unreached => unreachable!("an edge was just added"),
            });
        }
        let data = &mut self.folder.function.blocks[self.folder.block];
        (data.terminator, data.position) = (terminator, frame.position(frame.source[block].position));
    }

    fn simplify_terminator(&self, terminator: Terminator) -> Terminator {
        match terminator {
            Terminator::Branch { condition, if_true, if_false } => {
                let (condition, if_true, if_false) = match self.folder.as_not(condition) {
                    Some(inverse) => (inverse, if_false, if_true),
                    None => (condition, if_true, if_false),
                };
                match self.folder.truth(condition) {
                    None if if_true != if_false => Terminator::Branch { condition, if_true, if_false },
                    truth => Terminator::Jump(if truth == Some(true) { if_true } else { if_false }),
                }
            }
            Terminator::Switch { value, mut default, mut cases } => {
                let known = self.folder.known(value);
                cases.retain(|case| known.admits(case.0));
                let possible = 1_u128 << (known.zeros | known.ones).count_zeros();
                if let Some(last) = cases.last().filter(|_| cases.len() as u128 == possible) {
                    default = last.1;
                }
                cases.retain(|case| case.1 != default);
                if cases.is_empty() { Terminator::Jump(default) } else { Terminator::Switch { value, default, cases } }
            }
            other => other,
        }
    }

    fn waiting_block(&mut self) -> Block {
        let block = self.folder.function.blocks.push(BlockData::default());
        self.arguments.grow(self.folder.function.blocks.len(), Vec::new());
        block
    }

    /// Makes the current block a predecessor of the copy of `to`, as `from` is of `to`.
    fn add_edge(&mut self, frame: &mut Frame, from: Block, to: Block) {
        let source = frame.source;
        let mut phis = source.phis(to).peekable();
        let index = if phis.peek().is_some() { frame.shape.edges.get(source, from, to) } else { 0 };
        let operands: SmallVec<[Value; 16]> = phis.map(|phi| self.value(frame, source[phi].operands[index])).collect();
        let copy = match frame.targets[to] {
            Target::Entered(copy) => {
                for (index, operand) in operands.into_iter().enumerate() {
                    let phi = self.folder.function[copy].instructions[index];
                    self.folder.function.values.operands_mut(phi).push(operand);
                }
                copy
            }
            target => {
                let copy = if let Target::Waiting(copy) = target { copy } else { self.waiting_block() };
                frame.targets[to] = Target::Waiting(copy);
                self.arguments[copy].extend(operands);
                copy
            }
        };
        self.folder.function[copy].predecessors.push(self.folder.block);
    }

    fn inlines(&self, frame: &Frame, callee: FunctionId, arguments: &[Value]) -> bool {
        let (built, within) = (&self.folder.function, frame.call.map(|call| call.callee));
        self.plan.inlines.is_some_and(|rule| rule(&Site { built, within, callee, arguments }))
    }
}
