//! A builder that simplifies each instruction as it is asked for.
//!
//! An instruction is folded if its operands are constant, rewritten if a rule applies, replaced by a constant if all
//! its bits are known, and shared with an equal one that dominates it. Only then is it appended. Operands are already
//! in their final form, so one sweep does what a work list would. A rematerialised copy is appended as it is.
//!
//! The rules have no use counts, so none may cost more than it saves when its operands have other users. Arithmetic
//! rules are for scalars only: vectors get their turn after scalarisation.

mod arithmetic;
mod bitwise;
mod cast;
mod compare;
mod divide;
mod float;
mod memory;
mod patterns;
mod results;
mod scopes;
mod select;
mod sharing;
mod vector;

use rustc_hash::FxHashMap;
use xebec_ir::{
    Block, Cast, Flags, Function, Instruction, Module, Op, Operands, Position, Query, Table, Terminator, Type, Value,
    evaluate,
};

use crate::analysis::alias::Spaces;
use crate::analysis::known_bits::{KnownBits, is_integer, transfer};
use crate::analysis::remat_chains::is_link;

/// How many rules may be under way at once, each having asked for the instruction that the next rewrites.
const MAX_RULE_DEPTH: u32 = 10;

/// Builds a function, block by block, each after its predecessors except along back edges.
pub struct Folder<'a> {
    /// The function being built.
    pub function: Function,
    /// Where instructions go.
    pub block: Block,
    /// The position that they get.
    pub position: Position,
    module: &'a Module,
    facts: Table<Value, Facts>,
    /// The latest instruction with each hash, of those that find no room in [`Facts::users`].
    numbers: FxHashMap<u64, Value>,
    /// For a branch's condition, a block that is reached only when it has that value.
    conditions: FxHashMap<(Value, bool), Block>,
    scopes: scopes::Scopes,
    memory: memory::Memory,
    depth: u32,
}

#[derive(Clone, Copy, Default)]
struct Facts {
    known: KnownBits,
    block: Option<Block>,
    /// The first different instructions whose newest operand this is. Most values have no more, and are still in the
    /// processor's cache when they are used, which a large hash table is not.
    users: [Option<Value>; 2],
}

impl<'a> Folder<'a> {
    /// Starts the entry block of a function that is declared like `model`, and will be about as large.
    pub fn new(model: &Function, module: &'a Module) -> Self {
        let mut function = model.emptied();
        let size = model.instruction_count();
        let mut facts = Table::default();
        facts.reserve(size + size / 4);
        let block = function.add_block();
        let mut scopes = scopes::Scopes::default();
        scopes.enter(block, &[]);
        Self {
            function,
            block,
            position: Position::default(),
            module,
            facts,
            numbers: FxHashMap::default(),
            conditions: FxHashMap::default(),
            scopes,
            memory: memory::Memory::default(),
            depth: 0,
        }
    }

    /// Goes on in a block that is not yet in the layout. `dominating` says whether it dominates all the predecessors
    /// that it is still to get, and `written` where the paths through those may write.
    pub fn enter(&mut self, block: Block, dominating: bool, written: Spaces) {
        self.block = block;
        self.function.layout.push(block);
        let predecessors = if dominating { self.function[block].predecessors.as_slice() } else { &[] };
        self.scopes.enter(block, predecessors);
        self.memory.forget(written);
        if let &[from] = predecessors
            && let Terminator::Branch { condition, if_true, if_false } = self.function[from].terminator
            && if_true != if_false
        {
            self.conditions.insert((condition, if_true == block), block);
        }
    }

    /// A value that equals this instruction, which is not a phi.
    pub fn emit(&mut self, op: Op, ty: Type, operands: &[Value], flags: Flags) -> Value {
        if flags.contains(Flags::REMATERIALIZED) && is_link(op) && !self.is_foldable(operands) {
            let known = transfer(&self.function, op, ty, operands, |operand| self.known(operand));
            return self.append(op, ty, operands, flags, known);
        }
        let flags = flags - Flags::REMATERIALIZED;
        if self.depth < MAX_RULE_DEPTH {
            self.depth += 1;
            let simpler = self.simplify(op, ty, operands, flags);
            self.depth -= 1;
            if let Some(value) = simpler {
                return value;
            }
        }
        if !op.is_pure() {
            return self.emit_impure(op, ty, operands, flags);
        }
        let known = transfer(&self.function, op, ty, operands, |operand| self.known(operand));
        match known.constant() {
            Some(bits) => self.constant(ty, bits),
            None => self.share_or_append(op, ty, operands, flags, known),
        }
    }

    /// A value that equals this phi of the current block, all of whose predecessors are there.
    pub fn phi(&mut self, ty: Type, operands: &[Value]) -> Value {
        let mut defined = operands.iter().copied().filter(|&operand| !self.function[operand].op.is_undefined());
        let first = defined.next().unwrap_or(operands[0]);
        if defined.all(|other| other == first) && (self.is_available(first) || operands.iter().all(|&x| x == first)) {
            return first;
        }
        let known = self.known_of_any(operands);
        self.share_or_append(Op::Phi, ty, operands, Flags::empty(), known)
    }

    /// Appends an instruction as it is.
    pub fn append(&mut self, op: Op, ty: Type, operands: &[Value], flags: Flags, known: KnownBits) -> Value {
        let instruction = Instruction { flags, position: self.position, ..Instruction::new(op, ty, operands) };
        let value = self.function.values.push(instruction);
        let block = if matches!(op, Op::Alloca { .. }) { self.function.entry() } else { self.block };
        self.function[block].instructions.push(value);
        self.facts.grow(self.function.values.len() - 1, Facts::default());
        self.facts.push(Facts { known, block: Some(block), users: [None; 2] });
        value
    }

    /// What is known of a value's bits.
    #[inline]
    pub fn known(&self, value: Value) -> KnownBits {
        if let Some(Facts { known, block: Some(_), .. }) = self.facts.get(value) {
            return *known;
        }
        match self.function[value] {
            Instruction { op: Op::Constant(bits), ty, .. } if is_integer(ty) => KnownBits::exactly(bits),
            Instruction { ty, .. } => KnownBits::unknown(ty),
        }
    }

    /// What is known of a value that is one of these.
    pub fn known_of_any(&self, values: &[Value]) -> KnownBits {
        values.iter().map(|&value| self.known(value)).reduce(KnownBits::either).unwrap_or_default()
    }

    /// The block that an instruction stands in.
    pub fn block_of(&self, value: Value) -> Option<Block> {
        self.facts.get(value)?.block
    }

    /// The value that a condition has here, if it is constant or a dominating branch has settled it.
    pub fn truth(&self, condition: Value) -> Option<bool> {
        let holds = |truth: &bool| self.conditions.get(&(condition, *truth)).is_some_and(|&at| self.scopes.is_open(at));
        self.bits(condition).map(|bits| bits != 0).or_else(|| [true, false].into_iter().find(holds))
    }

    /// Whether an operation on these gives a constant, or may be taken to.
    fn is_foldable(&self, operands: &[Value]) -> bool {
        operands.iter().all(|&operand| self.bits(operand).is_some())
            || operands.iter().any(|&operand| self.function[operand].op.is_undefined())
    }

    fn is_available(&self, value: Value) -> bool {
        self.block_of(value).is_none_or(|block| self.scopes.is_open(block))
    }

    fn simplify(&mut self, op: Op, ty: Type, operands: &[Value], flags: Flags) -> Option<Value> {
        match (op, operands) {
            (Op::Select, &[condition, x, y]) => self.simplify_select(ty, condition, x, y),
            (Op::Offset(scale), &[pointer, index]) => self.simplify_offset(scale, ty, pointer, index, flags),
            (Op::Build, _) => self.simplify_build(ty, operands),
            (Op::ExtractElement, &[vector, index]) => self.simplify_extract(ty, vector, index),
            (Op::InsertElement, &[vector, element, index]) => self.simplify_insert(ty, vector, element, index),
            (Op::ExtractMember(index), &[aggregate]) => self.part(ty, aggregate, index.into()),
            (Op::Query(Query::EnqueuedLocalSize(axis)), _) => {
                let size = self.function.kernel.as_ref()?.required_group_size?[axis as usize];
                Some(self.constant(ty, size.into()))
            }
            (Op::Unary(_) | Op::Binary(_) | Op::Fma | Op::IntCompare(_) | Op::FloatCompare(_) | Op::Cast(_), _) => {
                let scalar = !ty.is_vector() && !self.ty(operands[0]).is_vector();
                scalar.then(|| self.simplify_scalar(op, ty, operands, flags))?
            }
            _ => None,
        }
    }

    fn simplify_scalar(&mut self, op: Op, ty: Type, operands: &[Value], flags: Flags) -> Option<Value> {
        let mut constants = [0; 3];
        let mut constant_count = 0;
        for (index, &operand) in operands.iter().enumerate() {
            match self.function[operand].op {
                Op::Constant(bits) => (constants[index], constant_count) = (bits, constant_count + 1),
                Op::Undefined if matches!(op, Op::Cast(Cast::Bits | Cast::Truncate | Cast::AddressSpace)) => {
                    return Some(self.function.undefined(ty));
                }
                // The result of an operation on any value need not be any value, but zero is one choice.
                Op::Undefined => {
                    let mut operands = Operands::from_slice(operands);
                    operands[index] = self.constant(self.ty(operand), 0);
                    return Some(self.emit(op, ty, &operands, flags));
                }
                _ => {}
            }
        }
        if constant_count == operands.len()
            && let Some(bits) = evaluate::scalar(op, ty, self.ty(operands[0]), &constants[..constant_count])
        {
            return Some(self.constant(ty, bits));
        }
        match (op, operands) {
            (Op::Binary(binary), &[x, y]) if binary.is_commutative() && self.comes_second(x, y) => {
                Some(self.emit(op, ty, &[y, x], flags))
            }
            (Op::Binary(op), &[x, y]) if op.is_float() => self.simplify_float_binary(op, ty, x, y, flags),
            (Op::Binary(op), &[x, y]) => self.simplify_integer(op, ty, x, y, flags),
            (Op::Unary(op), &[x]) => self.simplify_unary(op, ty, x),
            (Op::Fma, &[x, y, z]) => self.simplify_fma(ty, x, y, z, flags),
            (Op::IntCompare(predicate), &[x, y]) => self.simplify_compare(predicate, x, y),
            (Op::FloatCompare(predicate), &[x, y]) => self.simplify_float_compare(predicate, x, y, flags),
            (Op::Cast(cast), &[x]) => self.simplify_cast(cast, ty, x),
            _ => None,
        }
    }
}
