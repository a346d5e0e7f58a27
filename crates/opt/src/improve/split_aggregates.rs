//! Replaces each struct or array value with the scalars and vectors in it, its leaves.

use std::ops::Range;

use rustc_hash::FxHashMap;
use xebec_ir::{
    Aggregate, Aggregates, Builder, Contents, Function, Instruction, Op, Position, Refusal, Rewrite, Table, Type, Value,
};

use crate::limits::{GROWTH_FACTOR, moved_members};
use crate::pass::Pass;

/// The most members, at all depths, that an aggregate may have to be a value.
pub const MAX_MEMBERS: u64 = 1 << 16;
/// The most members that all of a function's instructions may handle, besides [`GROWTH_FACTOR`] for each of them.
const MAX_MEMBERS_IN_FUNCTION: usize = 1 << 20;

pub const PASS: Pass = Pass {
    name: "split-aggregates",
    summary: "Replaces struct and array values with their members",
    run: |unit, optimizer| split_aggregates(&mut unit.function, &optimizer.module.aggregates),
};

fn split_aggregates(function: &mut Function, aggregates: &Aggregates) -> Result<(), Refusal> {
    if !function.may_have(Contents::AGGREGATE) {
        return Ok(());
    }
    let in_signature =
        is_aggregate(function.result) || function.parameters.iter().any(|parameter| is_aggregate(parameter.ty));
    if in_signature && function.kernel.is_some() {
        let reason = "a struct or array parameter of a kernel is supported only as a `byval` pointer";
        return Err(Refusal::new(function, Position::default(), reason));
    }
    // Aggregates that are passed or returned wait until the call is inlined or lowered.
    let passes_one = |call: &Instruction| {
        matches!(call.op, Op::Call(_))
            && (is_aggregate(call.ty) || call.operands.iter().any(|&x| is_aggregate(function.ty(x))))
    };
    if in_signature || function.instructions().any(|value| passes_one(&function[value])) {
        return Ok(());
    }
    let (leaves, layouts, starts) = Default::default();
    let mut splitter = Splitter { aggregates, uses: function.use_counts(), leaves, layouts, starts };
    splitter.check_size(function)?;
    let mut phis = Vec::new();
    function.rewrite_all(|builder, value| splitter.split(builder, value, &mut phis));
    for (phi, parts) in phis {
        for operand in function[phi].operands.clone() {
            let operand = function.resolve(operand);
            for (part, leaf) in parts.iter().copied().zip(splitter.leaves_of(function, operand)) {
                function.values.operands_mut(part).push(leaf);
            }
        }
    }
    function.resolve_aliases();
    Ok(())
}

fn is_aggregate(ty: Type) -> bool {
    matches!(ty, Type::Aggregate(_))
}

struct Splitter<'a> {
    aggregates: &'a Aggregates,
    uses: Table<Value, u32>,
    leaves: FxHashMap<Value, Vec<Value>>,
    /// The type and byte offset of each leaf.
    layouts: FxHashMap<Type, Vec<(Type, u64)>>,
    /// For a struct, how many leaves come before each field.
    starts: FxHashMap<Type, Vec<usize>>,
}

impl Splitter<'_> {
    fn check_size(&self, function: &Function) -> Result<(), Refusal> {
        let members = |ty| self.aggregates.total_members(ty);
        if let Some(instruction) = function.values.values().find(|instruction| members(instruction.ty) > MAX_MEMBERS) {
            let reason = format!("a struct or array with more than {MAX_MEMBERS} members is used as one value");
            return Err(Refusal::new(function, instruction.position, reason));
        }
        let handled = |value: Value| match (function[value].op, &function[value].operands[..]) {
            (Op::InsertMember(_), &[whole, new]) if self.uses[whole] == 1 && function[whole].op.is_placed() => {
                members(function.ty(new)) as usize
            }
            (Op::Build | Op::InsertMember(_) | Op::ExtractMember(_), _) => members(function.ty(value)) as usize,
            _ => moved_members(function, value, self.aggregates),
        };
        let total: usize = function.instructions().map(handled).sum();
        let limit = MAX_MEMBERS_IN_FUNCTION + GROWTH_FACTOR * function.instruction_count();
        if total > limit {
            let reason = format!("struct and array values have {total} members in one function; the limit is {limit}");
            return Err(Refusal::new(function, Position::default(), reason));
        }
        Ok(())
    }

    fn lay_out(&mut self, ty: Type) -> &[(Type, u64)] {
        self.layouts.entry(ty).or_insert_with(|| {
            let (mut layout, mut pending) = (Vec::new(), vec![(ty, 0)]);
            while let Some((ty, offset)) = pending.pop() {
                let Type::Aggregate(id) = ty else {
                    layout.push((ty, offset));
                    continue;
                };
                let members =
                    (0..self.aggregates.member_count(id)).filter_map(|index| self.aggregates.member(id, index));
                pending.extend(members.rev().map(|(ty, inner)| (ty, offset + inner)));
            }
            layout
        })
    }

    fn layout(&mut self, ty: Type) -> Vec<(Type, u64)> {
        self.lay_out(ty).to_vec()
    }

    /// Which of an aggregate's leaves are those of one member.
    fn member_leaves(&mut self, ty: Type, index: usize) -> Range<usize> {
        let Type::Aggregate(id) = ty else { unreachable!("only aggregates have members") };
        match self.aggregates.get(id) {
            &Aggregate::Array { element, .. } => {
                let length = self.lay_out(element).len();
                index * length..(index + 1) * length
            }
            Aggregate::Struct { fields, .. } => {
                if !self.starts.contains_key(&ty) {
                    let mut starts = vec![0];
                    fields.iter().for_each(|&field| starts.push(starts[starts.len() - 1] + self.lay_out(field).len()));
                    self.starts.insert(ty, starts);
                }
                self.starts[&ty][index]..self.starts[&ty][index + 1]
            }
        }
    }

    fn leaves_of(&mut self, function: &mut Function, value: Value) -> Vec<Value> {
        match function[value] {
            Instruction { ty, .. } if !is_aggregate(ty) => vec![value],
            Instruction { op: op @ (Op::Constant(_) | Op::Undefined), ty, .. } => {
                self.layout(ty).into_iter().map(|(ty, _)| function.unplaced(op, ty)).collect()
            }
            // Otherwise a chain of insertions would keep a copy for each link.
            _ if self.uses[value] == 1 => self.leaves.remove(&value).expect("definitions come before uses"),
            _ => self.leaves[&value].clone(),
        }
    }

    #[inline(never)]
    fn split(&mut self, builder: &mut Builder, value: Value, phis: &mut Vec<(Value, Vec<Value>)>) -> Rewrite {
        let Instruction { op, ty, flags, .. } = builder.function[value];
        let operands = builder.function[value].operands.clone();
        if !is_aggregate(ty) && !operands.iter().any(|&operand| is_aggregate(builder.ty(operand))) {
            return Rewrite::Keep;
        }
        let leaves = match op {
            Op::Phi => {
                let parts: Vec<Value> =
                    self.layout(ty).into_iter().map(|(ty, _)| builder.push(Op::Phi, ty, &[])).collect();
                phis.push((value, parts.clone()));
                parts
            }
            Op::Build => operands.iter().flat_map(|&member| self.leaves_of(builder.function, member)).collect(),
            Op::Select => {
                let [x, y] = [1, 2].map(|side| self.leaves_of(builder.function, operands[side]));
                x.into_iter().zip(y).map(|(x, y)| builder.select(operands[0], x, y)).collect()
            }
            Op::ExtractMember(_) if let op @ (Op::Constant(_) | Op::Undefined) = builder.function[operands[0]].op => {
                return Rewrite::Replace(builder.function.unplaced(op, ty));
            }
            Op::ExtractMember(index) => {
                let range = self.member_leaves(builder.ty(operands[0]), index as usize);
                let leaves = self.leaves[&operands[0]][range].to_vec();
                if !is_aggregate(ty) {
                    return Rewrite::Replace(leaves[0]);
                }
                leaves
            }
            Op::InsertMember(index) => {
                let [mut leaves, member] = [0, 1].map(|side| self.leaves_of(builder.function, operands[side]));
                leaves[self.member_leaves(ty, index as usize)].copy_from_slice(&member);
                leaves
            }
            Op::Load(access) => {
                let load = |(ty, offset)| {
                    let pointer = builder.offset_bytes(operands[0], offset);
                    builder.push_with(Op::Load(access.at_offset(offset)), ty, &[pointer], flags)
                };
                self.layout(ty).into_iter().map(load).collect()
            }
            Op::Store(access) => {
                let layout = self.layout(builder.ty(operands[0]));
                for ((_, offset), leaf) in layout.into_iter().zip(self.leaves_of(builder.function, operands[0])) {
                    let pointer = builder.offset_bytes(operands[1], offset);
                    builder.push_with(Op::Store(access.at_offset(offset)), Type::Void, &[leaf, pointer], flags);
                }
                return Rewrite::Remove;
            }
            _ => unreachable!("{op:?} neither takes nor gives an aggregate"),
        };
        self.leaves.insert(value, leaves);
        Rewrite::Remove
    }
}
