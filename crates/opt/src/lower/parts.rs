//! One sweep that replaces each value of some types with one or more values of others.
//!
//! Phis and selects are handled here. An instruction that the rule does not know stays as it is, with its operands put
//! together before it and its result taken apart after it.

use smallvec::SmallVec;
use xebec_ir::{Block, Builder, Contents, Function, Instruction, Op, Rewrite, Table, Type, Value};

/// The values that stand for one.
pub type Pieces = SmallVec<[Value; 4]>;

/// Which types go, and what stands for them.
pub trait Scheme {
    /// The kinds that the values which go are of.
    const KINDS: Contents;

    /// The type and number of the parts, if `ty` goes.
    fn parts(ty: Type) -> Option<(Type, usize)>;
    /// The parts of a value that stays whole, or of a constant.
    fn take_apart(builder: &mut Builder, value: Value) -> Pieces;
    /// The inverse.
    fn put_together(builder: &mut Builder, parts: &[Value], ty: Type) -> Value;
    /// The parts of the result, given those of each operand. A value whose type stays is its own only part.
    fn rule(builder: &mut Builder, instruction: &Instruction, operands: &[Pieces]) -> Option<Pieces>;
}

const WHOLE: u32 = u32::MAX;

struct Parts {
    starts: Table<Value, u32>,
    pool: Vec<Value>,
}

impl Parts {
    fn record(&mut self, value: Value, parts: &[Value]) {
        self.starts[value] = self.pool.len() as u32;
        self.pool.extend_from_slice(parts);
    }

    fn get<S: Scheme>(&self, builder: &mut Builder, value: Value) -> Pieces {
        let Some((ty, count)) = S::parts(builder.ty(value)) else { return Pieces::from_slice(&[value]) };
        match self.starts[value] {
            // A part that is wider than its whole has zeros above it, whatever the value.
            WHOLE if builder.function[value].op.is_undefined() && ty.bits() > builder.ty(value).bits() => {
                Pieces::from_elem(builder.constant(ty, 0), count)
            }
            WHOLE if builder.function[value].op.is_undefined() => {
                Pieces::from_elem(builder.function.undefined(ty), count)
            }
            WHOLE => S::take_apart(builder, value),
            start => Pieces::from_slice(&self.pool[start as usize..][..count]),
        }
    }

    fn whole<S: Scheme>(&self, builder: &mut Builder, value: Value) -> Value {
        if self.starts.get(value).is_none_or(|&start| start == WHOLE) {
            return value;
        }
        let parts = self.get::<S>(builder, value);
        S::put_together(builder, &parts, builder.ty(value))
    }
}

/// Applies a scheme to a whole function.
pub fn split<S: Scheme>(function: &mut Function) {
    let is_touched = |function: &Function, instruction: &Instruction| {
        S::parts(instruction.ty).is_some()
            || instruction.operands.iter().any(|&operand| S::parts(function.ty(operand)).is_some())
    };
    if !super::has(function, S::KINDS, |instruction| is_touched(function, instruction)) {
        return;
    }
    let mut parts = Parts { starts: Table::filled(function.values.len(), WHOLE), pool: Vec::new() };
    let mut phis: Vec<(Block, Value)> = Vec::new();
    let mut operands: Vec<Pieces> = Vec::new();
    function.rewrite_all(|builder, value| {
        if !is_touched(builder.function, &builder.function[value]) {
            return Rewrite::Keep;
        }
        let instruction = builder.function[value].clone();
        let shape = S::parts(instruction.ty);
        if let (Op::Phi, Some((ty, count))) = (instruction.op, shape) {
            parts.record(value, &(0..count).map(|_| builder.push(Op::Phi, ty, &[])).collect::<Pieces>());
            phis.push((builder.block, value));
            return Rewrite::Remove;
        }
        operands.clear();
        operands.extend(instruction.operands.iter().map(|&operand| parts.get::<S>(builder, operand)));
        let result = match (instruction.op, shape, &operands[..]) {
            (Op::Select, Some((ty, count)), [conditions, if_true, if_false]) => {
                let part = |index: usize| {
                    let operands = [conditions[index % conditions.len()], if_true[index], if_false[index]];
                    builder.push_with(Op::Select, ty, &operands, instruction.flags)
                };
                (0..count).map(part).collect()
            }
            _ => S::rule(builder, &instruction, &operands).unwrap_or_else(|| {
                let whole: Pieces = instruction.operands.iter().map(|&old| parts.whole::<S>(builder, old)).collect();
                let kept = builder.push_with(instruction.op, instruction.ty, &whole, instruction.flags);
                if shape.is_some() { S::take_apart(builder, kept) } else { Pieces::from_slice(&[kept]) }
            }),
        };
        if shape.is_none() {
            return Rewrite::Replace(result[0]);
        }
        parts.record(value, &result);
        Rewrite::Remove
    });
    for (block, old) in phis {
        let new = parts.get::<S>(&mut Builder::new(function, block), old);
        for edge in 0..function[old].operands.len() {
            let (from, incoming) = (function[block].predecessors[edge], function[old].operands[edge]);
            let incoming = parts.get::<S>(&mut Builder::new(function, from), incoming);
            new.iter().zip(incoming).for_each(|(&phi, part)| function.values.operands_mut(phi).push(part));
        }
    }
    for block in function.layout.clone() {
        let whole =
            function[block].terminator.operand().map(|old| parts.whole::<S>(&mut Builder::new(function, block), old));
        if let (Some(operand), Some(whole)) = (function[block].terminator.operand_mut(), whole) {
            *operand = whole;
        }
    }
}
