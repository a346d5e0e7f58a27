//! Computes the low half of a 64-bit index from the low halves of its operands.
//!
//! Each wide operation gets at most one narrow twin, which stands beside it. So an expression that many indices share
//! is narrowed once, and what was outside a loop stays outside.

use xebec_ir::{Binary, Builder, Cast, Function, Op, Rewrite, Table, Type, Value};

/// The truncations that are still to be pushed through their operands.
#[derive(Default)]
pub struct Narrowing {
    truncations: Vec<Value>,
}

impl Narrowing {
    /// Extends or truncates an integer to `ty`.
    pub fn resize(&mut self, builder: &mut Builder, value: Value, ty: Type, signed: bool) -> Value {
        if ty != Type::I32 || builder.ty(value).bits() <= 32 {
            return builder.resize(value, ty, signed);
        }
        let low = low_half(builder, value);
        if builder.function[low].op == Op::Cast(Cast::Truncate)
            && is_narrowable(builder.function, builder.function[low].operands[0])
        {
            self.truncations.push(low);
        }
        low
    }

    /// Replaces the truncations with narrow arithmetic.
    pub fn finish(self, function: &mut Function) {
        if self.truncations.is_empty() {
            return;
        }
        let mut is_wanted = Table::filled(function.values.len(), false);
        let mut pending = self.truncations;
        while let Some(value) = pending.pop() {
            if !std::mem::replace(&mut is_wanted[value], true) {
                pending.extend(function[value].operands.iter().filter(|&&operand| is_narrowable(function, operand)));
            }
        }
        let mut twins: Table<Value, Option<Value>> = Table::filled(function.values.len(), None);
        function.rewrite_all(|builder, value| {
            if !is_wanted[value] {
                return Rewrite::Keep;
            }
            let (op, mut operands) = (builder.function[value].op, builder.function[value].operands.clone());
            for operand in &mut operands[usize::from(op == Op::Select)..] {
                *operand = twins.get(*operand).copied().flatten().unwrap_or_else(|| low_half(builder, *operand));
            }
            if op == Op::Cast(Cast::Truncate) {
                return Rewrite::Replace(operands[0]);
            }
            twins[value] = Some(builder.push(op, Type::I32, &operands));
            Rewrite::Keep
        });
    }
}

/// Whether the value is wide, and its low half depends only on those of its operands.
fn is_narrowable(function: &Function, value: Value) -> bool {
    use Binary::*;
    let instruction = &function[value];
    let keeps_halves_apart = match instruction.op {
        Op::Binary(Add | Sub | Mul | And | Or | Xor) | Op::Select => true,
        Op::Binary(Shl) => function.constant_bits(instruction.operands[1]).is_some_and(|amount| amount < 32),
        _ => false,
    };
    keeps_halves_apart && instruction.ty.bits() > 32
}

/// The low 32 bits of a wider integer.
fn low_half(builder: &mut Builder, value: Value) -> Value {
    let instruction = &builder.function[value];
    match (instruction.op, &instruction.operands[..]) {
        (Op::Constant(bits), _) => builder.i32(bits as u32),
        (Op::Cast(cast @ (Cast::ZeroExtend | Cast::SignExtend | Cast::Truncate)), &[source]) => {
            builder.resize(source, Type::I32, cast == Cast::SignExtend)
        }
        _ => builder.resize(value, Type::I32, false),
    }
}
