//! What a value would be if some phis had given constants.

use xebec_ir::{Binary, Block, Function, Op, Terminator, Value, evaluate};

/// How many operations deep a value is followed.
const MAX_DEPTH: u32 = 5;

/// The bits of a scalar, if they follow from constants and from what `phi` gives for the phis.
pub fn evaluate_with(function: &Function, value: Value, phi: &impl Fn(Value) -> Option<u64>) -> Option<u64> {
    evaluate_within(function, value, phi, MAX_DEPTH)
}

/// Whether [`evaluate_with`] can succeed for some bits of the phis that are `given`.
pub fn may_evaluate(function: &Function, value: Value, given: &impl Fn(Value) -> bool) -> bool {
    may_evaluate_within(function, value, given, MAX_DEPTH)
}

fn may_evaluate_within(function: &Function, value: Value, given: &impl Fn(Value) -> bool, depth: u32) -> bool {
    let operands = &function[value].operands;
    let follows = |&operand: &Value| may_evaluate_within(function, operand, given, depth - 1);
    match function[value].op {
        Op::Constant(_) => true,
        Op::Phi => given(value),
        op if depth == 0 || !op.is_pure() || !(1..=3).contains(&operands.len()) => false,
        Op::Binary(Binary::And | Binary::Or) => operands.iter().any(follows),
        _ => operands.iter().all(follows),
    }
}

/// Where a block that branches would go.
pub fn target_with(function: &Function, block: Block, phi: &impl Fn(Value) -> Option<u64>) -> Option<Block> {
    match function[block].terminator {
        Terminator::Branch { condition, if_true, if_false } => {
            Some(if evaluate_with(function, condition, phi)? != 0 { if_true } else { if_false })
        }
        Terminator::Switch { value, default, ref cases } => {
            let bits = evaluate_with(function, value, phi)?;
            Some(cases.iter().find(|case| case.0 == bits).map_or(default, |case| case.1))
        }
        _ => None,
    }
}

fn evaluate_within(function: &Function, value: Value, phi: &impl Fn(Value) -> Option<u64>, depth: u32) -> Option<u64> {
    let instruction = &function[value];
    match instruction.op {
        _ if instruction.ty.is_vector() => return None,
        Op::Constant(bits) => return Some(bits),
        Op::Phi => return phi(value),
        op if depth == 0 || !op.is_pure() || !(1..=3).contains(&instruction.operands.len()) => return None,
        _ => {}
    }
    let (mut operands, mut complete) = ([0; 3], true);
    for (bits, &operand) in operands.iter_mut().zip(&instruction.operands) {
        match (instruction.op, evaluate_within(function, operand, phi, depth - 1)) {
            (Op::Binary(Binary::And), Some(0)) => return Some(0),
            (Op::Binary(Binary::Or), Some(all)) if all == instruction.ty.mask() => return Some(all),
            (_, Some(known)) => *bits = known,
            (_, None) => complete = false,
        }
    }
    let operands = complete.then_some(&operands[..instruction.operands.len()])?;
    evaluate::scalar(instruction.op, instruction.ty, function.ty(instruction.operands[0]), operands)
}
