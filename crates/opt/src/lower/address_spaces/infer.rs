//! Gives each generic pointer that has a single space a twin in that space, which its accesses, tests and comparisons
//! use. The original then usually dies.

use xebec_ir::{Block, Builder, Cast, Contents, Function, Op, Rewrite, Table, Type, Value};

use super::trace::{Spaces, Trace};
use super::{GENERIC, is_null_or_undefined};
use crate::improve::dead_code::remove_dead_code;
use crate::lower::has;

pub fn infer(function: &mut Function) {
    if !has(function, Contents::GENERIC, |instruction| instruction.ty == GENERIC) {
        return;
    }
    let trace = Trace::new(function);
    if !function.instructions().any(|value| named_use(function, &trace, value).is_some()) {
        return;
    }
    let mut twins = Twins(Table::filled(function.values.len(), None));
    let mut phis: Vec<(Block, Value, Value)> = Vec::new();
    function.rewrite_all(|builder, value| {
        if let Some(space) = trace.spaces(value).only() {
            let twin = twins.make(builder, value, Type::pointer(space));
            phis.extend((builder.function[value].op.is_phi()).then_some((builder.block, value, twin)));
            return Rewrite::Keep;
        }
        named_use(builder.function, &trace, value).map_or(Rewrite::Keep, |kind| twins.apply(builder, value, kind))
    });
    for (block, old, twin) in phis {
        for edge in 0..function[old].operands.len() {
            let (from, incoming) = (function[block].predecessors[edge], function[old].operands[edge]);
            let (ty, position) = (function.ty(twin), function[old].position);
            let incoming = twins.in_space(&mut Builder { function, block: from, position }, incoming, ty);
            function.values.operands_mut(twin).push(incoming);
        }
    }
    remove_dead_code(function);
}

/// How an instruction gains from knowing the space of an operand.
enum Use {
    /// These operands are addresses.
    Access(std::ops::Range<usize>),
    /// Both operands can be of this type.
    Comparison(Type),
    /// It casts the pointer back to its space.
    CastBack,
    /// It asks for the space, and this is the answer.
    Test(bool),
}

fn named_use(function: &Function, trace: &Trace, value: Value) -> Option<Use> {
    let (instruction, operands) = (&function[value], &function[value].operands);
    let space = |index: usize| trace.spaces(operands[index]).only();
    let access = |range: std::ops::Range<usize>| range.clone().find_map(space).map(|_| Use::Access(range));
    match instruction.op {
        Op::Load(_) | Op::Store(_) | Op::Atomic(_) => access(operands.len() - 1..operands.len()),
        Op::CopyMemory { .. } | Op::SetMemory(_) => access(0..2),
        Op::InSpace(asked) => Some(Use::Test(Spaces::of(space(0)?) == Spaces::of(asked))),
        Op::Cast(Cast::AddressSpace) => {
            (Spaces::of(space(0)?) == Spaces::of(instruction.ty.address_space()?)).then_some(Use::CastBack)
        }
        Op::IntCompare(_) => {
            let others = operands.iter().filter(|&&operand| !is_null_or_undefined(function, operand));
            let shared = others.map(|&operand| trace.spaces(operand)).collect::<Spaces>().only()?;
            Some(Use::Comparison(Type::pointer(shared)))
        }
        _ => None,
    }
}

struct Twins(Table<Value, Option<Value>>);

impl Twins {
    fn get(&self, value: Value) -> Option<Value> {
        self.0.get(value).copied().flatten()
    }

    /// A twin in constant memory is cast if a global one is wanted.
    fn in_space(&self, builder: &mut Builder, value: Value, ty: Type) -> Value {
        if is_null_or_undefined(builder.function, value) {
            return builder.function.unplaced(builder.function[value].op, ty);
        }
        builder.cast(Cast::AddressSpace, self.get(value).unwrap_or(value), ty)
    }

    /// A phi's twin gets its operands later.
    fn make(&mut self, builder: &mut Builder, value: Value, ty: Type) -> Value {
        let mut old = builder.function[value].clone();
        let twin = match old.op {
            Op::Phi => builder.push(Op::Phi, ty, &[]),
            Op::Cast(_) => old.operands[0],
            op => {
                for index in if op == Op::Select { 1..3 } else { 0..1 } {
                    old.operands[index] = self.in_space(builder, old.operands[index], ty);
                }
                builder.push_with(op, ty, &old.operands, old.flags)
            }
        };
        *self.0[value].insert(twin)
    }

    fn apply(&self, builder: &mut Builder, value: Value, kind: Use) -> Rewrite {
        let mut operands = builder.function[value].operands.clone();
        match kind {
            Use::Test(answer) => return Rewrite::Replace(builder.constant(Type::BOOL, answer.into())),
            Use::CastBack => return Rewrite::Replace(self.in_space(builder, operands[0], builder.ty(value))),
            Use::Comparison(ty) => operands.iter_mut().for_each(|old| *old = self.in_space(builder, *old, ty)),
            Use::Access(range) => operands[range].iter_mut().for_each(|old| *old = self.get(*old).unwrap_or(*old)),
        }
        builder.function[value].operands = operands;
        Rewrite::Keep
    }
}
