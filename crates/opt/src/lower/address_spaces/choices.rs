//! Moves a load or store through a choice between generic pointers to where the choice is made, and the space is known.
//!
//! An access through a phi goes to the end of each predecessor, and a load leaves a phi of the values. That is sound if
//! the access stands in the phi's block, so that it was certain to run, and passes nothing that it must stay behind.
//! An access through a select stays where it is, under a branch on the select's condition. Either way no tag is made
//! or tested, and later passes see which variable or buffer is meant.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use xebec_ir::{
    Block, Builder, Cast, Contents, Flags, Function, Instruction, Op, Operands, Rewrite, Table, Terminator, Type, Value,
};

use super::trace::{Spaces, Trace};
use super::{GENERIC, cast_source, is_null_or_undefined};
use crate::analysis::cost::cost;
use crate::improve::dead_code::remove_dead_code;
use crate::lower::has;

/// How many offsets are followed from an address back to a choice, and from a side of that back to a cast.
const MAX_OFFSETS: usize = 8;
/// The most predecessors that get a copy of an access.
const MAX_PREDECESSORS: usize = 16;
/// The most accesses that leave one block.
const MAX_ACCESSES: usize = 16;
/// The greatest cost of the indices and the stored value that are computed again for each copy.
const MAX_COPIED_COST: usize = 16;
/// How many selects within selects become branches.
const MAX_SELECT_DEPTH: usize = 3;

pub fn split_accesses(function: &mut Function) {
    if !has(function, Contents::GENERIC, |instruction| {
        instruction.ty == GENERIC && matches!(instruction.op, Op::Phi | Op::Select)
    }) {
        return;
    }
    let trace = Trace::new(function);
    let mut changed = false;
    // From the last block up, so that a copy that lands behind another phi moves on.
    let mut is_done = Table::filled(function.blocks.len(), false);
    for block in function.reverse_postorder().into_iter().rev() {
        is_done[block] = true;
        changed |= split_at_phis(function, &trace, block, &is_done);
    }
    if changed {
        function.resolve_aliases();
    }
    let chooser = |function: &Function, value: Value| {
        Path::of_access(function, value).filter(|path| is_mixed_select(function, &trace, path.root))
    };
    if function.instructions().any(|value| chooser(function, value).is_some()) {
        changed = true;
        function.rewrite_all(|builder, value| {
            let Some(path) = chooser(builder.function, value) else { return Rewrite::Keep };
            let access = builder.function[value].clone();
            let result = branch_on_selects(builder, &trace, &access, &path, MAX_SELECT_DEPTH);
            if access.ty == Type::Void { Rewrite::Remove } else { Rewrite::Replace(result) }
        });
    }
    if changed {
        function.remove_unreachable_blocks();
        remove_dead_code(function);
    }
}

/// A pointer, as another one and offsets.
#[derive(Clone)]
struct Path {
    root: Value,
    /// Each one's opcode, flags and index, from the last to the first.
    offsets: SmallVec<[(Op, Flags, Value); 4]>,
}

impl Path {
    fn new(function: &Function, pointer: Value) -> Self {
        let mut path = Self { root: function.resolve(pointer), offsets: SmallVec::new() };
        while matches!(function[path.root].op, Op::Offset(_)) && path.offsets.len() < MAX_OFFSETS {
            let Instruction { op, flags, ref operands, .. } = function[path.root];
            path.offsets.push((op, flags, operands[1]));
            path.root = function.resolve(operands[0]);
        }
        path
    }

    /// That of a plain load or store through a generic pointer.
    fn of_access(function: &Function, value: Value) -> Option<Self> {
        let instruction = &function[value];
        let is_plain =
            matches!(instruction.op, Op::Load(_) | Op::Store(_)) && !instruction.flags.contains(Flags::VOLATILE);
        let &pointer = instruction.address().first().filter(|_| is_plain)?;
        (function.ty(pointer) == GENERIC).then(|| Self::new(function, pointer))
    }

    /// The same offsets from another pointer.
    fn from(&self, root: Value) -> Self {
        Self { root, offsets: self.offsets.clone() }
    }

    fn build(&self, builder: &mut Builder) -> Value {
        let ty = builder.ty(self.root);
        let step = |pointer, &(op, flags, index): &_| builder.push_with(op, ty, &[pointer, index], flags);
        self.offsets.iter().rev().fold(self.root, step)
    }
}

/// Whether a choice is worth splitting. With global pointers alone among the unknown ones there is no tag to save.
fn is_mixed(spaces: Spaces) -> bool {
    spaces.only().is_none() && spaces.intersects(Spaces::LOCAL | Spaces::PRIVATE)
}

fn is_mixed_select(function: &Function, trace: &Trace, value: Value) -> bool {
    let is_promising = |&side: &Value| {
        trace.spaces(side).only().is_some() || function[Path::new(function, side).root].op == Op::Select
    };
    function[value].op == Op::Select
        && is_mixed(trace.spaces(value))
        && function[value].operands[1..].iter().any(is_promising)
}

/// Builds the access for one side of a choice, in that side's own space if it has one.
fn copy_access(builder: &mut Builder, trace: &Trace, access: &Instruction, path: &Path) -> Value {
    // A run that came this way had no defined behaviour.
    if path.offsets.is_empty() && is_null_or_undefined(builder.function, path.root) {
        return if access.ty == Type::Void { path.root } else { builder.function.undefined(access.ty) };
    }
    let side = Path::new(builder.function, path.root);
    let root = match (cast_source(builder.function, side.root, Cast::AddressSpace), trace.spaces(path.root).only()) {
        (Some(named), _) => side.from(named).build(builder),
        (None, Some(space)) => builder.cast(Cast::AddressSpace, path.root, Type::pointer(space)),
        (None, None) => path.root,
    };
    let mut operands = access.operands.clone();
    operands[access.operands.len() - 1] = path.from(root).build(builder);
    builder.push_with(access.op, access.ty, &operands, access.flags)
}

/// Gives the loaded value. Recurses `depth` deep.
fn branch_on_selects(builder: &mut Builder, trace: &Trace, access: &Instruction, path: &Path, depth: usize) -> Value {
    let inner = Path::new(builder.function, path.root);
    if depth == 0 || !is_mixed_select(builder.function, trace, inner.root) {
        return copy_access(builder, trace, access, path);
    }
    let path = Path { root: inner.root, offsets: path.offsets.iter().chain(&inner.offsets).copied().collect() };
    let select = builder.function[path.root].operands.clone();
    let [if_true, if_false, after] = [(); 3].map(|()| builder.function.add_block());
    builder.branch(select[0], if_true, if_false);
    let results = [(if_true, select[1]), (if_false, select[2])].map(|(block, side)| {
        builder.block = block;
        let result = branch_on_selects(builder, trace, access, &path.from(side), depth - 1);
        builder.jump(after);
        result
    });
    builder.block = after;
    if access.ty == Type::Void { results[0] } else { builder.push(Op::Phi, access.ty, &results) }
}

/// Whether anything moved. `is_done` holds for the block and those after it in reverse postorder.
#[inline(never)]
fn split_at_phis(function: &mut Function, trace: &Trace, block: Block, is_done: &Table<Block, bool>) -> bool {
    if function[block].predecessors.len() > MAX_PREDECESSORS {
        return false;
    }
    let is_worthwhile = |&phi: &Value| is_mixed(trace.spaces(phi)) && settles(function, trace, block, phi, is_done);
    let choices: FxHashSet<Value> = function.phis(block).filter(is_worthwhile).collect();
    if choices.is_empty() {
        return false;
    }
    let mut head = Head { block, values: FxHashSet::default() };
    let (mut moved, mut has_read) = (SmallVec::<[Value; MAX_ACCESSES]>::new(), false);
    for value in function[block].instructions.clone() {
        let path = Path::of_access(function, value).filter(|path| choices.contains(&path.root));
        let writes = function[value].has_effects();
        match path {
            Some(path) if !(writes && has_read) && head.can_move(function, value, &path) => {
                head.move_access(function, trace, value, &path);
                moved.push(value);
                if moved.len() == MAX_ACCESSES {
                    break;
                }
            }
            _ if writes => break,
            _ => {
                has_read |= function[value].op.reads_memory();
                head.values.insert(value);
            }
        }
    }
    function[block].instructions.retain(|value| !moved.contains(value));
    !moved.is_empty()
}

/// Whether a phi's space is settled on at least half its edges, and on all that go back to a loop's header.
fn settles(function: &Function, trace: &Trace, block: Block, phi: Value, is_done: &Table<Block, bool>) -> bool {
    let (mut named, mut open) = (0, 0);
    for (&side, &from) in function[phi].operands.iter().zip(&function[block].predecessors) {
        let (side, root) = (function.resolve(side), Path::new(function, side).root);
        let goes_back = is_done.get(from) == Some(&true);
        let is_next_choice = || {
            let is_in_predecessor = function.phis(from).take(MAX_ACCESSES).any(|other| other == root);
            is_mixed_select(function, trace, root) || is_mixed(trace.spaces(root)) && is_in_predecessor
        };
        if is_null_or_undefined(function, side) {
            continue;
        } else if trace.spaces(side).only().is_some() || !goes_back && is_next_choice() {
            named += 1;
        } else if goes_back {
            return false;
        } else {
            open += 1;
        }
    }
    named >= open.max(1)
}

/// A block's instructions so far.
struct Head {
    block: Block,
    values: FxHashSet<Value>,
}

impl Head {
    /// Whether the access's indices and stored value can be had in the predecessors.
    fn can_move(&self, function: &Function, access: Value, path: &Path) -> bool {
        let stored = function[access].operands.split_last().map_or(&[][..], |(_, data)| data);
        let mut pending: Operands = path.offsets.iter().map(|offset| offset.2).chain(stored.iter().copied()).collect();
        let mut total = 0;
        while let Some(value) = pending.pop().map(|value| function.resolve(value)) {
            if self.values.contains(&value) && !function[value].op.is_phi() {
                total += cost(function, value).max(1);
                if !function[value].op.is_pure() || total > MAX_COPIED_COST {
                    return false;
                }
                pending.extend_from_slice(&function[value].operands);
            }
        }
        true
    }

    /// What a value would be if the block were entered by an edge. Recurses at most [`MAX_COPIED_COST`] deep.
    fn on_edge(&self, builder: &mut Builder, value: Value, edge: usize) -> Value {
        let value = builder.function.resolve(value);
        if !self.values.contains(&value) {
            return value;
        }
        let old = builder.function[value].clone();
        if old.op.is_phi() {
            return builder.function.resolve(old.operands[edge]);
        }
        let operands: Operands = old.operands.iter().map(|&operand| self.on_edge(builder, operand, edge)).collect();
        let copy = builder.push_with(old.op, old.ty, &operands, old.flags);
        builder.function[copy].position = old.position;
        copy
    }

    fn move_access(&mut self, function: &mut Function, trace: &Trace, value: Value, path: &Path) {
        let access = function[value].clone();
        let mut results = Operands::new();
        for edge in 0..function[self.block].predecessors.len() {
            let mut block = function[self.block].predecessors[edge];
            if function[block].terminator != Terminator::Jump(self.block) {
                block = function.split_edge(block, self.block);
            }
            let builder = &mut Builder { function, block, position: access.position };
            let (mut access, mut path) = (access.clone(), path.from(self.on_edge(builder, path.root, edge)));
            path.offsets.iter_mut().for_each(|offset| offset.2 = self.on_edge(builder, offset.2, edge));
            if let [stored, _] = &mut access.operands[..] {
                *stored = self.on_edge(builder, *stored, edge);
            }
            results.push(copy_access(builder, trace, &access, &path));
        }
        if access.ty != Type::Void {
            let phi = function.add_phi(self.block, access.ty, &results);
            function[phi].position = access.position;
            function.replace(value, phi);
            self.values.insert(phi);
            if let Some(name) = function.names.values.remove(&value) {
                function.names.values.insert(phi, name);
            }
        }
    }
}
