//! What a function of one block may return, and whether another may stand for it.

use xebec_ir::evaluate::{self, from_f64, sign_extend, to_f64};
use xebec_ir::{Binary, Cast, Flags, Function, Instruction, Op, Table, Type, Unary, Value};

use crate::pattern::returned;

/// What a rewritten function gets from a broken promise, as on the interpreter.
const JUNK: u64 = 0xcdcd_cdcd_cdcd_cdcd;

/// `None` is poison. A vector has its elements side by side.
pub type Bits = Option<u64>;

/// Runs a function of integers again and again.
pub struct Run<'a> {
    function: &'a Function,
    steps: Vec<(Value, &'a Instruction)>,
    parameters: Vec<(Value, usize)>,
    result: Value,
    pub bits: Table<Value, Bits>,
}

impl<'a> Run<'a> {
    pub fn new(function: &'a Function) -> Self {
        let steps = function.instructions().map(|value| (value, &function[value])).collect();
        let parameter = |value: Value| match function[value].op {
            Op::Parameter(index) => Some((value, index as usize)),
            _ => None,
        };
        let constant = |instruction: &Instruction| match instruction.op {
            Op::Constant(bits) => Some(pack(instruction.ty, (0..instruction.ty.lanes()).map(|_| bits))),
            _ => None,
        };
        let parameters = function.values.ids().filter_map(parameter).collect();
        let bits = function.values.values().map(constant).collect();
        Self { function, steps, parameters, result: returned(function), bits }
    }

    /// In a rewritten function poison is junk, which a mask may still confine. In the original it spreads.
    pub fn result(&mut self, inputs: &[u64], is_rewritten: bool) -> Bits {
        self.parameters.iter().for_each(|&(value, index)| self.bits[value] = Some(inputs[index]));
        for &(value, instruction) in &self.steps {
            let bits = self.step(instruction);
            self.bits[value] = if is_rewritten && bits.is_none() { Some(JUNK & instruction.ty.mask()) } else { bits };
        }
        self.bits[self.result]
    }

    fn step(&self, &Instruction { op, ty, flags, ref operands, .. }: &Instruction) -> Bits {
        let (x, from) = (self.bits[operands[0]]?, self.function.ty(operands[0]));
        let operand = |index: usize| self.bits[operands[index]];
        let element = |lane: u64| (lane < from.lanes() as u64).then(|| x >> (lane as u32 * from.bits()) & from.mask());
        match op {
            Op::Binary(binary) => {
                let y = operand(1)?;
                let result = evaluate::scalar(op, ty, from, &[x, y])?;
                (flags.is_empty() || keeps_promises(binary, flags, ty, [x, y], result)).then_some(result)
            }
            Op::IntCompare(_) => evaluate::scalar(op, ty, from, &[x, operand(1)?]),
            Op::Select => operand(if x != 0 { 1 } else { 2 }),
            Op::Cast(Cast::Bits) => Some(x),
            Op::Offset(scale) => {
                let index = sign_extend(self.function.ty(operands[1]).bits(), operand(1)?);
                Some(x.wrapping_add(scale.wrapping_mul(index as u64)))
            }
            Op::Build => Some(pack(ty, (0..ty.lanes()).map(operand).collect::<Option<Vec<_>>>()?.into_iter())),
            Op::ExtractElement => element(operand(1)?),
            Op::InsertElement => {
                let (new, lane) = (operand(1)?, operand(2)?);
                element(lane).map(|old| x ^ (old ^ new) << (lane as u32 * ty.bits()))
            }
            _ => evaluate::scalar(op, ty, from, &[x]),
        }
    }
}

fn pack(ty: Type, elements: impl Iterator<Item = u64>) -> u64 {
    elements.zip(0..).fold(0, |all, (element, lane)| all | element << (lane * ty.bits()))
}

pub fn keeps_promises(op: Binary, flags: Flags, ty: Type, [x, y]: [u64; 2], result: u64) -> bool {
    let is_exact = |signed: bool| {
        let widen = |bits: u64| if signed { i128::from(sign_extend(ty.bits(), bits)) } else { bits.into() };
        match op {
            Binary::Add => widen(x) + widen(y) == widen(result),
            Binary::Sub => widen(x) - widen(y) == widen(result),
            Binary::Mul => widen(x).checked_mul(widen(y)) == Some(widen(result)),
            Binary::Shl => widen(x) << y == widen(result),
            Binary::UDiv | Binary::SDiv => widen(x) % widen(y) == 0,
            _ => u64::from(x.trailing_zeros()) >= y,
        }
    };
    (!flags.contains(Flags::NO_SIGNED_WRAP) || is_exact(true))
        && (!flags.contains(Flags::NO_UNSIGNED_WRAP) || is_exact(false))
        && (!flags.contains(Flags::EXACT) || is_exact(op == Binary::SDiv))
}

/// A function of floats on one input. Its flags allow it several results.
pub struct Choices<'a> {
    pub function: &'a Function,
    pub inputs: &'a [u64],
    /// Whether it may be fused, regrouped and given reciprocals, as far as its flags say.
    pub may_round_otherwise: bool,
}

impl Choices<'_> {
    /// Every NaN is the same one.
    pub fn of(&self, value: Value) -> Vec<Bits> {
        let &Instruction { op, ty, flags, ref operands, .. } = &self.function[value];
        let mut all = match op {
            Op::Constant(bits) => vec![Some(bits)],
            Op::Parameter(index) => vec![Some(self.inputs[index as usize])],
            Op::Select => {
                let arm = |truth: Bits| truth.map_or(vec![None], |truth| self.of(operands[2 - truth as usize]));
                let chosen = self.of(operands[0]).into_iter().flat_map(arm);
                chosen.map(|bits| bits.filter(|&bits| is_allowed(flags, ty, bits))).collect()
            }
            _ => {
                let operands: Vec<Vec<Bits>> = operands.iter().map(|&operand| self.of(operand)).collect();
                self.apply(value, op, &operands)
            }
        };
        if let (Op::Binary(op), true) = (op, self.may_round_otherwise) {
            all.extend(self.other_roundings(value, op));
        }
        let selects_bits = op == Op::Select && self.function[operands[1]].op == Op::Cast(Cast::Bits);
        if ty.is_float() || selects_bits {
            // As in LLVM, a comparison's `nsz` counts for the select that it steers.
            let steering = if op == Op::Select { self.function[operands[0]].flags } else { flags };
            let sign = 1 << (ty.bits() - 1);
            if (flags | steering).contains(Flags::NO_SIGNED_ZEROS) && all.iter().flatten().any(|bits| bits & !sign == 0)
            {
                all.extend([Some(0), Some(sign)]);
            }
            all.iter_mut().flatten().filter(|bits| is_nan(ty, **bits)).for_each(|bits| *bits = ty.mask());
        }
        all.sort();
        all.dedup();
        all
    }

    /// An operation with the types and promises of `value`, on each choice of operands.
    fn apply(&self, value: Value, op: Op, operands: &[Vec<Bits>]) -> Vec<Bits> {
        let Instruction { ty, flags, .. } = self.function[value];
        let from = self.function.ty(self.function[value].operands[0]);
        let compute = |operands: Vec<Bits>| {
            let operands: Vec<u64> = operands.into_iter().collect::<Option<_>>()?;
            let result = evaluate::scalar(op, ty, from, &operands)?;
            (is_allowed(flags, ty, result) && operands.iter().all(|&x| is_allowed(flags, from, x))).then_some(result)
        };
        crate::values::combinations(operands).map(compute).collect()
    }

    fn other_roundings(&self, value: Value, op: Binary) -> Vec<Bits> {
        let Instruction { ty, flags, ref operands, .. } = self.function[value];
        let binary = |op: Binary, x: Vec<Bits>, y: Vec<Bits>| self.apply(value, Op::Binary(op), &[x, y]);
        let negated = |x: Vec<Bits>| self.apply(value, Op::Unary(Unary::FNeg), &[x]);
        let mut all = Vec::new();
        if op == Binary::FDiv && flags.contains(Flags::RECIPROCAL) {
            let inverse = binary(Binary::FDiv, vec![Some(from_f64(ty.bits(), 1.0))], self.of(operands[1]));
            all.extend(binary(Binary::FMul, self.of(operands[0]), inverse));
        }
        for side in [0, 1] {
            let inner = &self.function[operands[side]];
            let (Op::Binary(inner_op), shared) = (inner.op, flags & inner.flags) else { continue };
            let [x, y, other] = [inner.operands[0], inner.operands[1], operands[1 - side]].map(|it| self.of(it));
            match (op, inner_op) {
                (Binary::FAdd | Binary::FSub, Binary::FMul) if shared.contains(Flags::CONTRACT) => {
                    let terms = match (op, side) {
                        (Binary::FAdd, _) => [x, y, other],
                        (_, 0) => [x, y, negated(other)],
                        _ => [negated(x), y, other],
                    };
                    all.extend(self.apply(value, Op::Fma, &terms));
                }
                (Binary::FAdd | Binary::FMul, _) if inner_op == op && shared.contains(Flags::REASSOCIATE) => {
                    all.extend(binary(op, x, binary(op, y, other)));
                }
                _ => {}
            }
        }
        all
    }
}

fn is_nan(ty: Type, bits: u64) -> bool {
    to_f64(ty.bits(), bits).is_nan()
}

fn is_allowed(flags: Flags, ty: Type, bits: u64) -> bool {
    let is_nan = || flags.contains(Flags::NO_NANS) && is_nan(ty, bits);
    let is_infinite = || flags.contains(Flags::NO_INFINITIES) && to_f64(ty.bits(), bits).is_infinite();
    !ty.is_float() || !is_nan() && !is_infinite()
}
