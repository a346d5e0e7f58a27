//! Finds out where generic pointers point.
//!
//! Each generic pointer gets the set of spaces that it was cast from, through offsets, phis and selects. One with a
//! single space gets a twin in that space, which its accesses use; the original then usually dies. In a finished
//! kernel, a pointer out of memory or an integer can only be global or from a space that is cast to generic somewhere.
//! An access that is left with several spaces tests the pointer's tag and branches.

use smallvec::SmallVec;
use xebec_ir::{
    AddressSpace, Block, Builder, Cast, Function, Instruction, IntPredicate, Op, Rewrite, Table, Type, Value,
};

use super::{bits, pointer_bits};
use crate::improve::dead_code::remove_dead_code;
use crate::pass::Pass;

pub const INFER: Pass = Pass {
    name: "infer-address-spaces",
    summary: "Accesses a generic pointer in its own space, where it has only one",
    run: |unit, _| {
        infer(&mut unit.function, Spaces::ALL);
        Ok(())
    },
};

pub const RESOLVE: Pass = Pass {
    name: "resolve-generic-accesses",
    summary: "Branches on the tag of each generic pointer whose space is not known",
    run: |unit, _| {
        resolve(&mut unit.function);
        Ok(())
    },
};

const GENERIC: Type = Type::pointer(AddressSpace::Generic);

/// A set of named spaces. Constant memory counts as global.
#[derive(Clone, Copy, PartialEq)]
struct Spaces(u8);

impl Spaces {
    const NONE: Self = Self(0);
    const ALL: Self = Self(0b1011);

    fn of(space: AddressSpace) -> Self {
        Self(1 << if space == AddressSpace::Constant { AddressSpace::Global } else { space } as u8)
    }

    fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Global comes last, as it has no one tag.
    fn members(self) -> impl Iterator<Item = AddressSpace> {
        let spaces = [AddressSpace::Private, AddressSpace::Local, AddressSpace::Global];
        spaces.into_iter().filter(move |&space| self.0 & Self::of(space).0 != 0)
    }

    fn only(self) -> Option<AddressSpace> {
        self.members().next().filter(|_| self.0.is_power_of_two())
    }
}

/// The operands that the result is a copy or an offset of.
pub fn pointer_sources(instruction: &Instruction) -> Option<&[Value]> {
    match instruction.op {
        Op::Phi => Some(&instruction.operands),
        Op::Select => Some(&instruction.operands[1..]),
        Op::Offset(_) => Some(&instruction.operands[..1]),
        _ => None,
    }
}

fn is_null_or_undefined(function: &Function, value: Value) -> bool {
    matches!(function[value].op, Op::Constant(0) | Op::Undefined)
}

/// The spaces of each generic instruction. `unknown` is what a pointer of no visible origin has.
fn trace(function: &Function, unknown: Spaces) -> Table<Value, Spaces> {
    let blocks = function.reverse_postorder();
    let instructions = blocks.iter().flat_map(|&block| function[block].instructions.iter().copied());
    let pointers: Vec<Value> = instructions.filter(|&value| function.ty(value) == GENERIC).collect();
    let mut spaces = Table::filled(function.values.len(), Spaces::NONE);
    // What is still empty after the first round is made of nulls alone. It could be offset to anywhere.
    for least in [Spaces::NONE, unknown] {
        pointers.iter().for_each(|&value| {
            if spaces[value] == Spaces::NONE {
                spaces[value] = least
            }
        });
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &value in &pointers {
                let instruction = &function[value];
                let of_source = |&source: &Value| match function[source].op {
                    Op::Constant(0) | Op::Undefined => Spaces::NONE,
                    op if op.is_placed() => spaces[source],
                    _ => unknown,
                };
                let found = match (instruction.op, pointer_sources(instruction)) {
                    (Op::Cast(Cast::AddressSpace), _) => cast_from(function, instruction).unwrap_or(unknown),
                    (_, Some(sources)) => sources.iter().map(of_source).fold(spaces[value], Spaces::union),
                    _ => unknown,
                };
                changed |= std::mem::replace(&mut spaces[value], found) != found;
            }
        }
    }
    spaces
}

/// The space that an instruction casts to generic.
fn cast_from(function: &Function, instruction: &Instruction) -> Option<Spaces> {
    let is_cast = instruction.op == Op::Cast(Cast::AddressSpace) && instruction.ty.element() == GENERIC;
    let from = function.ty(*instruction.operands.first().filter(|_| is_cast)?).address_space()?;
    (from != AddressSpace::Generic).then(|| Spaces::of(from))
}

fn infer(function: &mut Function, unknown: Spaces) {
    if !super::has(function, |instruction| instruction.ty == GENERIC) {
        return;
    }
    let spaces = trace(function, unknown);
    let mut twins: Table<Value, Option<Value>> = Table::filled(function.values.len(), None);
    let mut phis: Vec<(Block, Value, Value)> = Vec::new();
    let twin_of = |twins: &Table<Value, Option<Value>>, value: Value| twins.get(value).copied().flatten();
    let in_space = |builder: &mut Builder, twins: &Table<Value, Option<Value>>, value: Value, ty: Type| match twin_of(
        twins, value,
    ) {
        Some(twin) => builder.cast(Cast::AddressSpace, twin, ty),
        None if is_null_or_undefined(builder.function, value) => {
            builder.function.unplaced(builder.function[value].op, ty)
        }
        None => builder.cast(Cast::AddressSpace, value, ty),
    };
    function.rewrite_all(|builder, value| {
        let instruction = &builder.function[value];
        let (op, flags, ty) = (instruction.op, instruction.flags, instruction.ty);
        let named = spaces[value].only().map(Type::pointer);
        if op == Op::Phi {
            if let Some(named) = named {
                let twin = builder.push(Op::Phi, named, &[]);
                twins[value] = Some(twin);
                phis.push((builder.block, value, twin));
            }
            return Rewrite::Keep;
        }
        if named.is_none() && instruction.operands.iter().all(|&operand| twin_of(&twins, operand).is_none()) {
            return Rewrite::Keep;
        }
        let mut operands = instruction.operands.clone();
        let count = operands.len();
        let pointers = match (op, named) {
            (Op::Cast(Cast::AddressSpace), Some(_)) => {
                twins[value] = Some(operands[0]);
                return Rewrite::Keep;
            }
            (Op::Cast(Cast::AddressSpace), None) => {
                return match twin_of(&twins, operands[0]).filter(|&twin| builder.ty(twin) == ty) {
                    Some(twin) => Rewrite::Replace(twin),
                    None => Rewrite::Keep,
                };
            }
            (Op::Offset(_) | Op::Select, Some(named)) => {
                for index in if op == Op::Select { 1..3 } else { 0..1 } {
                    operands[index] = in_space(builder, &twins, operands[index], named);
                }
                twins[value] = Some(builder.push_with(op, named, &operands, flags));
                return Rewrite::Keep;
            }
            (Op::InSpace(space), _) => {
                let is_there = spaces[operands[0]] == Spaces::of(space);
                return Rewrite::Replace(builder.constant(Type::BOOL, is_there.into()));
            }
            (Op::IntCompare(_), _) => {
                let of = |operand: Value| spaces.get(operand).copied().filter(|_| twin_of(&twins, operand).is_some());
                let is_null = |operand: Value| is_null_or_undefined(builder.function, operand);
                let shared = match (of(operands[0]), of(operands[1])) {
                    (Some(first), Some(second)) => first.union(second).only(),
                    (Some(first), None) if is_null(operands[1]) => first.only(),
                    (None, Some(second)) if is_null(operands[0]) => second.only(),
                    _ => None,
                };
                if let Some(named) = shared.map(Type::pointer) {
                    builder.function[value].operands =
                        operands.iter().map(|&old| in_space(builder, &twins, old, named)).collect();
                }
                return Rewrite::Keep;
            }
            (Op::Load(_) | Op::Store(_) | Op::Atomic(_), _) => count - 1..count,
            (Op::CopyMemory { .. } | Op::SetMemory(_), _) => 0..2,
            _ => return Rewrite::Keep,
        };
        for index in pointers {
            builder.function[value].operands[index] = twin_of(&twins, operands[index]).unwrap_or(operands[index]);
        }
        Rewrite::Keep
    });
    for (block, old, twin) in phis {
        for edge in 0..function[old].operands.len() {
            let (from, incoming, ty) =
                (function[block].predecessors[edge], function[old].operands[edge], function.ty(twin));
            let incoming = in_space(&mut Builder::new(function, from), &twins, incoming, ty);
            function[twin].operands.push(incoming);
        }
    }
    remove_dead_code(function);
}

fn resolve(function: &mut Function) {
    let is_generic_access = |function: &Function, instruction: &Instruction| {
        instruction.address().first().is_some_and(|&pointer| function.ty(pointer) == GENERIC)
    };
    if !super::has(function, |instruction| is_generic_access(function, instruction)) {
        return;
    }
    infer(function, Spaces::ALL);
    let casts = function.instructions().filter_map(|value| cast_from(function, &function[value]));
    let cast = casts.fold(Spaces::of(AddressSpace::Global), Spaces::union);
    let is_whole =
        function.kernel.is_some() && !super::has(function, |instruction| matches!(instruction.op, Op::Call(_)));
    let unknown = if is_whole { cast } else { Spaces::ALL };
    let spaces = trace(function, unknown);
    function.rewrite_all(|builder, value| {
        if !is_generic_access(builder.function, &builder.function[value]) {
            return Rewrite::Keep;
        }
        let instruction = builder.function[value].clone();
        let known = spaces.get(instruction.address()[0]).filter(|&&spaces| spaces != Spaces::NONE);
        dispatch(builder, &instruction, *known.unwrap_or(&unknown))
    });
}

/// Repeats an access for each space, each copy under a test of the tag.
fn dispatch(builder: &mut Builder, access: &Instruction, spaces: Spaces) -> Rewrite {
    let pointer = access.address()[0];
    let in_space = |builder: &mut Builder, space: AddressSpace| {
        let mut operands = access.operands.clone();
        operands[access.operands.len() - 1] = builder.cast(Cast::AddressSpace, pointer, Type::pointer(space));
        builder.push_with(access.op, access.ty, &operands, access.flags)
    };
    if let Some(space) = spaces.only() {
        return Rewrite::Replace(in_space(builder, space));
    }
    let [_, high] = bits::halves(builder, pointer);
    let after = builder.function.add_block();
    let mut results: SmallVec<[Value; 3]> = SmallVec::new();
    let mut members = spaces.members().peekable();
    while let Some(space) = members.next() {
        let mut next = after;
        if let Some(tag) = pointer_bits::tag(space).filter(|_| members.peek().is_some()) {
            let here = builder.function.add_block();
            next = builder.function.add_block();
            let is_here = builder.compare_constant(IntPredicate::Eq, high, tag.into());
            builder.branch(is_here, here, next);
            builder.block = here;
        }
        results.push(in_space(builder, space));
        builder.jump(after);
        builder.block = next;
    }
    if access.ty == Type::Void { Rewrite::Remove } else { Rewrite::Replace(builder.push(Op::Phi, access.ty, &results)) }
}
