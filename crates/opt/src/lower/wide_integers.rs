//! Splits 64-bit integers into two 32-bit halves. A `double` is moved about in the same way, and is cast from and to
//! a vector of its halves around each operation that the machine has for it.
//!
//! Halves that are zero are folded here and now, so that arithmetic on extended values never grows to full size.

use smallvec::smallvec;
use xebec_ir::{Binary, Builder, Cast, Contents, Instruction, IntPredicate, Op, Scalar, Surface, Type, Unary, Value};

use super::bits::{halves, repack, shift};
use super::parts::{Pieces, Scheme, split};
use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "split-wide-integers",
    summary: "Computes 64-bit integers as pairs of 32-bit ones",
    run: |unit, _| {
        split::<Halves>(&mut unit.function);
        Ok(())
    },
};

/// The low half, then the high half.
type Pair = [Value; 2];
/// The same as one value.
const PAIR: Type = Type::Vector(Scalar::Int(32), 2);

/// A shift left by less than this, with an addition, is one multiply-add: the multiplier takes a word.
const MULTIPLY_ADD_SHIFTS: u32 = 16;

struct Halves;

impl Scheme for Halves {
    const KINDS: Contents = Contents::WIDE;

    fn parts(ty: Type) -> Option<(Type, usize)> {
        matches!(ty, Type::I64 | Type::F64).then_some((Type::I32, 2))
    }

    fn take_apart(builder: &mut Builder, value: Value) -> Pieces {
        Pieces::from_slice(&match builder.function.constant_bits(value) {
            Some(bits) => [builder.i32(bits as u32), builder.i32((bits >> 32) as u32)],
            None if builder.ty(value) == Type::F64 => {
                let pair = builder.cast(Cast::Bits, value, PAIR);
                [0, 1].map(|half| builder.extract(pair, half))
            }
            None => halves(builder, value),
        })
    }

    fn put_together(builder: &mut Builder, parts: &[Value], ty: Type) -> Value {
        if ty == Type::F64 {
            let pair = builder.push(Op::Build, PAIR, parts);
            return builder.cast(Cast::Bits, pair, ty);
        }
        repack(builder, parts, [ty])[0]
    }

    fn rule(builder: &mut Builder, instruction: &Instruction, operands: &[Pieces]) -> Option<Pieces> {
        let pair = |index: usize| Pair::try_from(&operands[index][..]).ok();
        let result = match instruction.op {
            Op::Unary(op) => unary(builder, op, pair(0)?)?,
            Op::Binary(op) => binary(builder, op, pair(0)?, pair(1)?)?,
            Op::IntCompare(predicate) => return Some(smallvec![compare(builder, predicate, pair(0)?, pair(1)?)]),
            Op::Cast(Cast::Truncate) => return Some(smallvec![builder.resize(operands[0][0], instruction.ty, false)]),
            Op::Cast(Cast::ZeroExtend) => [builder.resize(operands[0][0], Type::I32, false), builder.i32(0)],
            Op::Cast(Cast::SignExtend) => {
                let low = builder.resize(operands[0][0], Type::I32, true);
                [low, sign(builder, low)]
            }
            Op::Cast(Cast::Bits) if !instruction.ty.is_vector() => pair(0)?,
            Op::Atomic(atomic) if atomic.surface != Surface::Pointer => {
                let whole =
                    |parts: &Pieces| if parts.len() == 2 { builder.push(Op::Build, PAIR, parts) } else { parts[0] };
                let operands: Pieces = operands.iter().map(whole).collect();
                let ty = if instruction.ty == Type::Void { Type::Void } else { PAIR };
                let old = builder.push_with(instruction.op, ty, &operands, instruction.flags);
                if ty == Type::Void {
                    return Some(smallvec![old]);
                }
                [0, 1].map(|half| builder.extract(old, half))
            }
            Op::Argument { parameter, offset } => {
                [offset, offset + 4].map(|offset| builder.push(Op::Argument { parameter, offset }, Type::I32, &[]))
            }
            _ => return None,
        };
        Some(Pieces::from_slice(&result))
    }
}

fn is_zero(builder: &Builder, value: Value) -> bool {
    builder.function.constant_bits(value) == Some(0)
}

/// A 32-bit operation, unless a zero decides it.
fn fold(builder: &mut Builder, op: Binary, x: Value, y: Value) -> Value {
    use Binary::*;
    match (op, is_zero(builder, x), is_zero(builder, y)) {
        (Add | Sub | Or | Xor | Shl | LShr | AShr, _, true) | (Mul | UMulHigh | And | Shl | LShr | AShr, true, _) => x,
        (Add | Or | Xor, true, _) | (Mul | UMulHigh | And, _, true) => y,
        _ => builder.binary(op, x, y),
    }
}

fn shift_by(builder: &mut Builder, op: Binary, x: Value, amount: u32) -> Value {
    if is_zero(builder, x) { x } else { shift(builder, op, x, amount) }
}

/// All ones if `value` is negative.
fn sign(builder: &mut Builder, value: Value) -> Value {
    shift_by(builder, Binary::AShr, value, 31)
}

fn is_sign_extended(builder: &Builder, [low, high]: Pair) -> bool {
    let function = &*builder.function;
    match (function[high].op, &function[high].operands[..]) {
        (Op::Binary(Binary::AShr), &[source, amount]) => source == low && function.constant_bits(amount) == Some(31),
        (Op::Constant(high), _) => function.constant_bits(low).is_some_and(|low| (low as i32 >> 31) == high as i32),
        _ => false,
    }
}

fn choose(builder: &mut Builder, condition: Value, if_true: Pair, if_false: Pair) -> Pair {
    [0, 1].map(|half| builder.select(condition, if_true[half], if_false[half]))
}

fn unary(builder: &mut Builder, op: Unary, [low, high]: Pair) -> Option<Pair> {
    if op == Unary::Abs {
        let sign = sign(builder, high);
        let flipped = [low, high].map(|half| fold(builder, Binary::Xor, half, sign));
        return Some(subtract(builder, flipped, [sign; 2]));
    }
    let (first, second) = match op {
        Unary::CountOnes | Unary::TrailingZeros => (low, high),
        Unary::ReverseBits | Unary::LeadingZeros => (high, low),
        _ => return None,
    };
    let [of_first, of_second] = [first, second].map(|half| builder.unary(op, half));
    if op == Unary::ReverseBits {
        return Some([of_first, of_second]);
    }
    let mut count = builder.add(of_first, of_second);
    if op != Unary::CountOnes {
        let goes_on = builder.compare_constant(IntPredicate::Eq, first, 0);
        count = builder.select(goes_on, count, of_first);
    }
    Some([count, builder.i32(0)])
}

fn binary(builder: &mut Builder, op: Binary, x: Pair, y: Pair) -> Option<Pair> {
    let mut extreme = |predicate: IntPredicate| {
        let is_first = compare(builder, predicate, x, y);
        choose(builder, is_first, x, y)
    };
    Some(match op {
        Binary::SMin => extreme(IntPredicate::Slt),
        Binary::SMax => extreme(IntPredicate::Sgt),
        Binary::UMin => extreme(IntPredicate::Ult),
        Binary::UMax => extreme(IntPredicate::Ugt),
        Binary::Add => add(builder, x, y),
        Binary::Sub => subtract(builder, x, y),
        Binary::Mul => multiply(builder, x, y),
        Binary::And | Binary::Or | Binary::Xor => [0, 1].map(|half| fold(builder, op, x[half], y[half])),
        Binary::Shl | Binary::LShr | Binary::AShr | Binary::RotateLeft => match builder.function.constant_bits(y[0]) {
            Some(amount) if op == Binary::RotateLeft => rotate_by_constant(builder, x, amount as u32 % 64),
            Some(amount) => shift_by_constant(builder, op, x, amount as u32 % 64),
            None => shift_by_variable(builder, op, x, y[0]),
        },
        _ => return None,
    })
}

/// `high` plus or minus one if `x < y`.
fn carry(builder: &mut Builder, op: Binary, high: Value, x: Value, y: Value) -> Value {
    let wrapped = builder.compare(IntPredicate::Ult, x, y);
    let one = builder.resize(wrapped, Type::I32, false);
    fold(builder, op, high, one)
}

fn add(builder: &mut Builder, x: Pair, y: Pair) -> Pair {
    let [low, high] = [0, 1].map(|half| fold(builder, Binary::Add, x[half], y[half]));
    if is_zero(builder, x[0]) || is_zero(builder, y[0]) {
        return [low, high];
    }
    // Either addend tells. A constant keeps no register alive.
    let addend = if builder.function.constant_bits(y[0]).is_some() { y[0] } else { x[0] };
    [low, carry(builder, Binary::Add, high, low, addend)]
}

fn subtract(builder: &mut Builder, x: Pair, y: Pair) -> Pair {
    let [low, high] = [0, 1].map(|half| fold(builder, Binary::Sub, x[half], y[half]));
    [low, if is_zero(builder, y[0]) { high } else { carry(builder, Binary::Sub, high, x[0], y[0]) }]
}

fn multiply(builder: &mut Builder, x: Pair, y: Pair) -> Pair {
    let low = fold(builder, Binary::Mul, x[0], y[0]);
    if is_sign_extended(builder, x) && is_sign_extended(builder, y) {
        return [low, builder.binary(Binary::SMulHigh, x[0], y[0])];
    }
    let mut high = fold(builder, Binary::UMulHigh, x[0], y[0]);
    for (first, second) in [(x[0], y[1]), (x[1], y[0])] {
        let cross = fold(builder, Binary::Mul, first, second);
        high = fold(builder, Binary::Add, high, cross);
    }
    [low, high]
}

fn compare(builder: &mut Builder, predicate: IntPredicate, x: Pair, y: Pair) -> Value {
    use IntPredicate::*;
    if is_sign_extended(builder, x) && is_sign_extended(builder, y) {
        return builder.compare(predicate, x[0], y[0]);
    }
    let (on_low, on_high) = match predicate {
        Eq | Ne => (predicate, predicate),
        Ult | Ule => (predicate, Ult),
        Ugt | Uge => (predicate, Ugt),
        Slt => (Ult, Slt),
        Sle => (Ule, Slt),
        Sgt => (Ugt, Sgt),
        Sge => (Uge, Sgt),
    };
    if x[1] == y[1] {
        return builder.compare(on_low, x[0], y[0]);
    }
    if matches!(predicate, Eq | Ne) && is_zero(builder, y[0]) && is_zero(builder, y[1]) {
        let any = fold(builder, Binary::Or, x[0], x[1]);
        return builder.compare(predicate, any, y[0]);
    }
    let low_decides_nothing = match on_low {
        Ult | Uge => is_zero(builder, y[0]),
        Ule | Ugt => builder.function.constant_bits(y[0]) == Some(u32::MAX.into()),
        _ => false,
    };
    if low_decides_nothing {
        return builder.compare(predicate, x[1], y[1]);
    }
    let (low, high) = (builder.compare(on_low, x[0], y[0]), builder.compare(on_high, x[1], y[1]));
    match predicate {
        Eq => builder.and(low, high),
        Ne => builder.or(low, high),
        _ => {
            let is_tied = builder.compare(Eq, x[1], y[1]);
            let by_low = builder.and(is_tied, low);
            builder.or(high, by_low)
        }
    }
}

/// The high half of the pair shifted left by 1 to 31.
fn funnel(builder: &mut Builder, [low, high]: Pair, amount: u32) -> Value {
    let (lower, upper) =
        (shift_by(builder, Binary::LShr, low, 32 - amount), shift_by(builder, Binary::Shl, high, amount));
    fold(builder, if amount < MULTIPLY_ADD_SHIFTS { Binary::Add } else { Binary::Or }, upper, lower)
}

fn shift_by_constant(builder: &mut Builder, op: Binary, x @ [low, high]: Pair, amount: u32) -> Pair {
    match (op, amount) {
        (_, 0) => x,
        (Binary::Shl, ..32) if is_sign_extended(builder, x) => {
            [shift_by(builder, op, low, amount), shift_by(builder, Binary::AShr, low, 32 - amount)]
        }
        (Binary::Shl, ..32) => [shift_by(builder, op, low, amount), funnel(builder, x, amount)],
        (Binary::Shl, _) => [builder.i32(0), shift_by(builder, op, low, amount - 32)],
        (Binary::AShr, ..32) if is_sign_extended(builder, x) => [shift_by(builder, op, low, amount), high],
        (_, ..32) => [funnel(builder, x, 32 - amount), shift_by(builder, op, high, amount)],
        (Binary::LShr, _) => [shift_by(builder, op, high, amount - 32), builder.i32(0)],
        _ => [shift_by(builder, op, high, amount - 32), sign(builder, high)],
    }
}

/// Four machine instructions for any amount: two shifts and two multiply-adds, or two rotations and two bit selects.
fn rotate_by_constant(builder: &mut Builder, [low, high]: Pair, amount: u32) -> Pair {
    let [low, high] = if amount < 32 { [low, high] } else { [high, low] };
    match amount % 32 {
        0 => [low, high],
        amount @ ..MULTIPLY_ADD_SHIFTS => [[high, low], [low, high]].map(|pair| funnel(builder, pair, amount)),
        amount => {
            let [low, high] = [low, high].map(|half| shift_by(builder, Binary::RotateLeft, half, amount));
            [[low, high], [high, low]].map(|[own, other]| {
                let own = builder.binary_constant(Binary::And, own, u64::MAX << amount);
                let other = builder.binary_constant(Binary::And, other, !(u64::MAX << amount));
                builder.or(own, other)
            })
        }
    }
}

fn shift_by_variable(builder: &mut Builder, op: Binary, x @ [low, high]: Pair, amount: Value) -> Pair {
    let within = builder.binary_constant(Binary::And, amount, 31);
    let rest = builder.binary_constant(Binary::Xor, within, 31);
    let whole_half = builder.binary_constant(Binary::And, amount, 32);
    let crosses = builder.compare_constant(IntPredicate::Ne, whole_half, 0);
    // The bits that change halves move by 32 - within, in two steps because that may be 32.
    let mix = |builder: &mut Builder, along: Binary, own: Value, other: Value| {
        let back = if along == Binary::Shl { Binary::LShr } else { Binary::Shl };
        let nudged = shift_by(builder, back, other, 1);
        let (own, other) = (fold(builder, along, own, within), fold(builder, back, nudged, rest));
        fold(builder, Binary::Or, own, other)
    };
    match op {
        Binary::RotateLeft => {
            let [low, high] = choose(builder, crosses, [high, low], x);
            [mix(builder, Binary::Shl, low, high), mix(builder, Binary::Shl, high, low)]
        }
        Binary::Shl => {
            let near = [fold(builder, op, low, within), mix(builder, op, high, low)];
            let far = [builder.i32(0), near[0]];
            choose(builder, crosses, far, near)
        }
        _ => {
            let near = [mix(builder, Binary::LShr, low, high), fold(builder, op, high, within)];
            let far = [near[1], if op == Binary::AShr { sign(builder, high) } else { builder.i32(0) }];
            choose(builder, crosses, far, near)
        }
    }
}
