//! What each opcode computes for one lane, before the result meets its destination's type.

use std::cmp::Ordering;

use xebec_isa::{Condition, Detail, Instruction, MathFunction, Opcode, Type};

use super::float::Mode;
use super::math_unit;
use crate::fault::{Executed, FaultKind, trap};

/// Whether two numbers that compare as `order` meet the condition. `None` means that one is a NaN.
pub(super) fn holds(condition: Condition, order: Option<Ordering>) -> bool {
    match condition {
        Condition::Equal => order.is_some_and(Ordering::is_eq),
        Condition::NotEqual => order.is_none_or(Ordering::is_ne),
        Condition::Greater => order.is_some_and(Ordering::is_gt),
        Condition::GreaterOrEqual => order.is_some_and(Ordering::is_ge),
        Condition::Less => order.is_some_and(Ordering::is_lt),
        Condition::LessOrEqual => order.is_some_and(Ordering::is_le),
        Condition::Unordered => order.is_none(),
        Condition::Overflow => false,
    }
}

/// The function whose truth table is `table`, on each bit of three words.
#[inline(always)]
pub(super) fn boolean(table: u8, a: u32, b: u32, c: u32) -> u32 {
    let entry = |index: u8| 0u32.wrapping_sub(u32::from(table >> index & 1));
    let choose = |by: u32, clear: u32, set: u32| clear ^ (by & (clear ^ set));
    let pair = |index| choose(a, entry(index), entry(index + 1));
    choose(c, choose(b, pair(0), pair(2)), choose(b, pair(4), pair(6)))
}

/// The result of an integer operation, and what `AccWrEn` would put in the accumulator.
pub(super) fn integer(instruction: &Instruction, [a, b, c]: [i128; 3], accumulator: i128) -> Executed<(i128, i128)> {
    let types = instruction.sources.map(|source| source.ty);
    let wide = types[0].bytes() == 8 || instruction.destination.ty.bytes() == 8;
    let count = (b & if wide { 63 } else { 31 }) as u32;
    let (dword, signed) = (a as u32, types[0].is_signed());
    let or_none = |found: u32| if found == 32 { u32::MAX.into() } else { i128::from(found) };
    let result = match (instruction.opcode, instruction.detail) {
        (Opcode::Mov, _) => a,
        (Opcode::Add, _) => a + b,
        (Opcode::Add3, _) => a + b + c,
        (Opcode::Avg, _) => (a + b + 1) >> 1,
        (Opcode::Mul, _) => a.wrapping_mul(b),
        (Opcode::Mad, _) => a.wrapping_add(b.wrapping_mul(c)),
        (Opcode::Mac, _) => accumulator.wrapping_add(a.wrapping_mul(b)),
        (Opcode::Mach, _) => {
            // It finishes what `mul` began with the low word of `b`. Without `AccWrEn` it is `macl`.
            let product = accumulator.wrapping_add(a.wrapping_mul(b >> 16) << 16);
            return Ok((if instruction.writes_accumulator { product >> 32 } else { product }, product));
        }
        (Opcode::Addc, _) => return Ok((a + b, (i128::from(dword) + i128::from(b as u32)) >> 32)),
        (Opcode::Subb, _) => return Ok((a - b, (dword < b as u32).into())),
        (Opcode::Dp4a, _) => {
            let byte = |of: i128, ty: Type, at: u32| match (of >> (8 * at)) as u8 {
                byte if ty.is_signed() => i128::from(byte as i8),
                byte => i128::from(byte),
            };
            a + (0..4).map(|at| byte(b, types[1], at) * byte(c, types[2], at)).sum::<i128>()
        }
        // OpenCL leaves this result open, and the hardware raises no exception.
        (_, Detail::Math(MathFunction::Quotient | MathFunction::Remainder)) if b == 0 => match (signed, a < 0) {
            (false, _) => u32::MAX.into(),
            (true, false) => i32::MAX.into(),
            (true, true) => i32::MIN.into(),
        },
        (_, Detail::Math(MathFunction::Quotient)) => a / b,
        (_, Detail::Math(MathFunction::Remainder)) => a % b,
        (Opcode::Not, _) => !a,
        (Opcode::And, _) => a & b,
        (Opcode::Or, _) => a | b,
        (Opcode::Xor, _) => a ^ b,
        (_, Detail::Boolean(table)) => boolean(table, dword, b as u32, c as u32).into(),
        (Opcode::Shl, _) => a << count,
        (Opcode::Shr, _) => {
            if wide {
                i128::from(a as u64) >> count
            } else {
                i128::from(dword) >> count
            }
        }
        (Opcode::Asr, _) => a >> count,
        (Opcode::Rol | Opcode::Ror, _) => {
            let bits = 8 * types[0].bytes();
            let left = (if instruction.opcode == Opcode::Rol { b } else { -b }) as u32 % bits;
            let mask = (1 << bits) - 1;
            ((a & mask) << left | (a & mask) >> (bits - left)) & mask
        }
        (Opcode::Lzd, _) => dword.leading_zeros().into(),
        (Opcode::Fbh, _) => or_none(if signed && a < 0 { dword.leading_ones() } else { dword.leading_zeros() }),
        (Opcode::Fbl, _) => or_none(dword.trailing_zeros()),
        (Opcode::Cbit, _) => dword.count_ones().into(),
        (Opcode::Bfrev, _) => dword.reverse_bits().into(),
        (Opcode::Bfe, _) => {
            let (width, field) = (dword & 31, c >> (b & 31));
            let negative = types[2].is_signed() && width > 0 && field >> (width - 1) & 1 == 1;
            (field & ((1 << width) - 1)) - (i128::from(negative) << width)
        }
        (Opcode::Bfi1, _) => ((1 << (a & 31)) - 1) << (b & 31),
        (Opcode::Bfi2, _) => (b << (dword.trailing_zeros() % 32) & a) | (c & !a),
        _ => return unsupported(instruction, "integers"),
    };
    Ok((result, result))
}

/// The result of a floating-point operation, rounded to odd.
pub(super) fn float(instruction: &Instruction, [a, b, c]: [f64; 3], accumulator: f64, mode: Mode) -> Executed<f64> {
    // The product of two floats is exact in a double.
    Ok(match (instruction.opcode, instruction.detail) {
        (Opcode::Mov, _) => a,
        (Opcode::Add, _) => mode.sum(a, b),
        (Opcode::Mul, _) => a * b,
        (Opcode::Mad | Opcode::Madm, _) => mode.sum(a, b * c),
        (Opcode::Mac, _) => mode.sum(accumulator, a * b),
        (Opcode::Frc, _) => mode.sum(a, -a.floor()).abs(),
        (_, Detail::Math(MathFunction::Divide)) => a / b,
        (_, Detail::Math(MathFunction::Power)) => libm::pow(a.abs(), b),
        _ => match function_of(instruction) {
            Some(function) => function(a),
            None => return unsupported(instruction, "floats"),
        },
    })
}

/// The function of one float that the instruction computes.
pub(super) fn function_of(instruction: &Instruction) -> Option<fn(f64) -> f64> {
    Some(match (instruction.opcode, instruction.detail) {
        (Opcode::Rndd, _) => f64::floor,
        (Opcode::Rndu, _) => f64::ceil,
        (Opcode::Rnde, _) => f64::round_ties_even,
        (Opcode::Rndz, _) => f64::trunc,
        (_, Detail::Math(MathFunction::Inverse)) => math_unit::reciprocal,
        (_, Detail::Math(MathFunction::Log)) => math_unit::log2,
        (_, Detail::Math(MathFunction::Exp)) => math_unit::exp2,
        (_, Detail::Math(MathFunction::Sqrt)) => math_unit::sqrt,
        (_, Detail::Math(MathFunction::InverseSqrt)) => math_unit::rsqrt,
        (_, Detail::Math(MathFunction::Sin)) => math_unit::sin,
        (_, Detail::Math(MathFunction::Cos)) => math_unit::cos,
        _ => return None,
    })
}

fn unsupported<T>(instruction: &Instruction, operands: &str) -> Executed<T> {
    let function =
        if let Detail::Math(function) = instruction.detail { format!(".{}", function.name()) } else { String::new() };
    trap(FaultKind::Unsupported, format!("`{}{function}` on {operands}", instruction.opcode.name()))
}
