//! Fuses a floating-point product into the sums that use it, where both allow contraction and the product then goes.

use xebec_ir::{Binary, Contents, Flags, Function, Op, Rewrite, Type, Unary, Value};

use super::dead_code::remove_dead_code;
use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "fuse-multiply-add",
    summary: "Turns a contractable product and sum into one fused operation",
    run: |unit, _| {
        fuse(&mut unit.function, |_| true);
        Ok(())
    },
};

/// Once a `double` is split in halves, a sum no longer sees its product. One that is emulated is not fused at all.
pub const DOUBLES: Pass = Pass {
    run: |unit, optimizer| {
        if optimizer.settings.capabilities.has_doubles && unit.function.may_have(Contents::DOUBLE) {
            fuse(&mut unit.function, |ty| ty == Type::F64);
        }
        Ok(())
    },
    name: "fuse-doubles",
    summary: "Does what `fuse-multiply-add` does, for a machine's own `double`",
};

fn is_contractable(function: &Function, value: Value, ops: &[Binary]) -> bool {
    matches!(function[value].op, Op::Binary(op) if ops.contains(&op)) && function[value].flags.contains(Flags::CONTRACT)
}

fn fuse(function: &mut Function, is_wanted: fn(Type) -> bool) {
    if !function.may_have(Contents::FLOAT_SUM) {
        return;
    }
    let is_sum = |function: &Function, value| {
        is_contractable(function, value, &[Binary::FAdd, Binary::FSub]) && is_wanted(function.ty(value))
    };
    let sums: Vec<Value> = function.instructions().filter(|&value| is_sum(function, value)).collect();
    if sums.is_empty() {
        return;
    }
    let uses = function.use_counts();
    let mut other_uses = uses.clone();
    sums.iter().flat_map(|&sum| &function[sum].operands).for_each(|&operand| other_uses[operand] -= 1);
    function.rewrite_all(|builder, sum| {
        let function = &*builder.function;
        if !is_sum(function, sum) {
            return Rewrite::Keep;
        }
        let terms = [function[sum].operands[0], function[sum].operands[1]];
        let fuses =
            |&side: &usize| is_contractable(function, terms[side], &[Binary::FMul]) && other_uses[terms[side]] == 0;
        let Some(side) = [1, 0].into_iter().filter(fuses).min_by_key(|&side| uses[terms[side]]) else {
            return Rewrite::Keep;
        };
        let product = &function[terms[side]];
        let mut operands = [product.operands[0], product.operands[1], terms[1 - side]];
        let flags = product.flags & function[sum].flags;
        if function[sum].op == Op::Binary(Binary::FSub) {
            let negated = &mut operands[if side == 0 { 2 } else { 0 }];
            *negated = builder.unary(Unary::FNeg, *negated);
        }
        let instruction = &mut builder.function[sum];
        (instruction.op, instruction.operands, instruction.flags) = (Op::Fma, operands[..].into(), flags);
        Rewrite::Keep
    });
    remove_dead_code(function);
}
