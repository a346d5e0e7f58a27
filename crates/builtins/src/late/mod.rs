//! The late stage: the long math functions, and the core operations that the code generator lacks.

mod convert;
mod integer;
pub mod quotient;

use std::f64::consts::{LOG2_E, LOG10_E};

use rustc_hash::FxHashMap;
use xebec_ir::{Binary, Block, Builder, Builtin, Cast, Flags, Instruction, Op, Refusal, Rewrite, Type, Unary, Value};

use crate::expr::{Expr, through_float, with_operands};
use crate::math::{
    self, divide, exponent, exponential, gamma, hyperbolic, logarithm, modulo, normal, power, root, trig,
};
use crate::{Denormals, Options, expand_early};

/// Expands the remaining builtins, and the arithmetic that the code generator lacks. Use one for each function.
#[derive(Debug)]
pub struct LateExpander {
    options: Options,
    /// Pairs of values whose code has branches, so that the optimiser would not share it.
    shared: FxHashMap<Shared, [Value; 2]>,
    /// Where the last instruction ended. The shared values dominate this block.
    block: Option<Block>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Shared {
    /// The quotient and the remainder.
    Division { x: Value, y: Value, signed: bool },
    /// The reduced angle and its quadrant.
    Angle(Value),
}

/// What the code generator lacks.
enum Missing {
    Builtin(Builtin),
    FloatDivision,
    Division { signed: bool, remainder: bool },
    NarrowBits(Unary),
    NarrowRotation,
    HighProduct { signed: bool },
    HalfUnary(Unary),
    ToFloat { signed: bool },
    ToInteger { signed: bool },
}

impl LateExpander {
    /// An expander for one sweep over one function.
    pub fn new(options: Options) -> Self {
        Self { options, shared: FxHashMap::default(), block: None }
    }

    /// Expands one scalar instruction, perhaps into several blocks. The result may hold 64-bit integer arithmetic.
    pub fn expand(&mut self, builder: &mut Builder, value: Value) -> Result<Rewrite, Refusal> {
        let instruction = &builder.function[value];
        let Instruction { op, ty, flags, .. } = *instruction;
        if let Op::Query(_) = op {
            return expand_early(builder, value);
        }
        let Some(missing) = instruction.operands.first().and_then(|&x| missing(op, builder.ty(x), ty)) else {
            return Ok(Rewrite::Keep);
        };
        if ty.is_vector() {
            let reason = format!("{op} of {ty} must first be split into its elements");
            return Err(Refusal::new(builder.function, builder.position, reason));
        }
        if self.block != Some(builder.block) {
            self.shared.clear();
        }
        let result = with_operands(builder, value, |operands| self.supply(missing, ty, flags, operands));
        self.block = Some(builder.block);
        let early = || Refusal::new(builder.function, builder.position, format!("{op} was not expanded early"));
        result.map(Rewrite::Replace).ok_or_else(early)
    }

    fn supply<'a>(&mut self, missing: Missing, ty: Type, flags: Flags, operands: &[Expr<'a>]) -> Option<Expr<'a>> {
        let x = operands[0];
        Some(match missing {
            Missing::Builtin(builtin) => through_float(operands, |wide| self.builtin(builtin, flags, x, wide))?,
            Missing::FloatDivision if ty == Type::F16 => {
                through_float(operands, |wide| Some(wide[0] * wide[1].reciprocal()))?
            }
            Missing::FloatDivision if flags.contains(Flags::RECIPROCAL) => x * operands[1].reciprocal(),
            Missing::FloatDivision if self.options.correctly_rounded_divide_sqrt => {
                divide::correctly_rounded(x, operands[1])
            }
            Missing::FloatDivision => self.division()(x, operands[1]),
            Missing::Division { signed, remainder } => {
                let (y, key) = (operands[1], Shared::Division { x: x.value, y: operands[1].value, signed });
                self.share(key, x, || quotient::divide(x, y, signed))[usize::from(remainder)]
            }
            Missing::NarrowBits(op) => integer::narrow_bits(op, x),
            Missing::NarrowRotation => integer::narrow_rotation(x, operands[1]),
            Missing::HighProduct { signed } => integer::high_product(x, operands[1], signed),
            Missing::HalfUnary(op) => x.resize_float(Type::F32).unary(op).resize_float(ty),
            Missing::ToFloat { signed } => convert::to_float(x, signed).resize_float(ty),
            Missing::ToInteger { signed } => convert::to_integer(x.resize_float(Type::F32), ty, signed),
        })
    }

    fn division(&self) -> divide::Division {
        match self.options.denormals {
            Denormals::Kept => divide::full_range,
            Denormals::Flushed => divide::without_denormals,
            Denormals::Either => divide::in_either_mode,
        }
    }

    fn share<'a>(&mut self, key: Shared, near: Expr<'a>, compute: impl FnOnce() -> [Expr<'a>; 2]) -> [Expr<'a>; 2] {
        let values = *self.shared.entry(key).or_insert_with(|| compute().map(|part| part.value));
        values.map(|value| near.build(|_| value))
    }

    /// A math function of `float`s. `source` is the first operand as it was before it was widened.
    fn builtin<'a>(&mut self, builtin: Builtin, flags: Flags, source: Expr<'a>, wide: &[Expr<'a>]) -> Option<Expr<'a>> {
        use Builtin as B;
        let is_half = source.ty == Type::F16;
        let relaxed = flags.contains(Flags::APPROXIMATE) && !is_half;
        let mut angle = |x: Expr<'a>| {
            self.share(Shared::Angle(source.value), x, || if is_half { trig::reduce_small(x) } else { trig::reduce(x) })
        };
        Some(match (builtin, wide) {
            (B::Sin, &[x]) => trig::sin(x, angle(x)),
            (B::Cos, &[x]) => trig::cos(angle(x)),
            (B::Tan, &[x]) => trig::tan(x, angle(x)),
            (B::HalfSin, &[x]) => trig::sin(x, trig::reduce_small(x)),
            (B::HalfCos, &[x]) => trig::cos(trig::reduce_small(x)),
            (B::HalfTan, &[x]) => trig::tan(x, trig::reduce_small(x)),
            (B::Sinh, &[x]) => hyperbolic::sinh(x),
            (B::Cosh, &[x]) => hyperbolic::cosh(x),
            (B::Tanh, &[x]) => hyperbolic::tanh(x),
            (B::Exp, &[x]) => exponential::exp(x),
            (B::Exp10, &[x]) => exponential::exp10(x),
            (B::Expm1, &[x]) => exponential::expm1(x),
            (B::Log, &[x]) => logarithm::log(x),
            (B::Log2, &[x]) => logarithm::log2(x),
            (B::Log10, &[x]) => logarithm::log10(x),
            (B::HalfLog, &[x]) => logarithm::rough(x, 1.0),
            (B::HalfLog2, &[x]) => logarithm::rough(x, LOG2_E),
            (B::HalfLog10, &[x]) => logarithm::rough(x, LOG10_E),
            (B::Log1p, &[x]) => logarithm::log1p(x),
            (B::Pow, &[x, y]) if relaxed => power::relaxed_pow(x, y),
            (B::Pow, &[x, y]) => power::pow(x, y),
            (B::Powr | B::HalfPowr, &[x, y]) => power::powr(x, y),
            (B::Pown, &[x, n]) => power::pown(x, n),
            (B::Rootn, &[x, n]) => power::rootn(x, n),
            (B::Sqrt, &[x]) if self.options.correctly_rounded_divide_sqrt => root::correctly_rounded_sqrt(x),
            (B::Sqrt, &[x]) => x.unary(Unary::NativeSqrt),
            (B::Cbrt, &[x]) => root::cbrt(x),
            (B::Erf, &[x]) => normal::erf(x),
            (B::Erfc, &[x]) => normal::erfc(x),
            (B::Tgamma, &[x]) => gamma::tgamma(x),
            (B::Lgamma, &[x]) => gamma::lgamma(x),
            (B::Fmod, &[x, y]) => modulo::fmod(x, y),
            (B::Remainder, &[x, y]) => modulo::remainder(x, y),
            (B::Ldexp, &[x, n]) => exponent::ldexp(x, n),
            (B::Ilogb, &[x]) => exponent::ilogb(x),
            (B::Logb, &[x]) => exponent::logb(x),
            _ => math::in_either_type(builtin, wide, self.division())?,
        })
    }
}

/// Whether a builtin takes dozens or hundreds of instructions for each element.
pub fn is_long(builtin: Builtin) -> bool {
    use Builtin::*;
    matches!(builtin, Sin | Cos | Tan | Sinpi | Cospi | Tanpi | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh)
        || matches!(builtin, Asin | Acos | Atan | Atan2 | Asinpi | Acospi | Atanpi | Atan2pi | Expm1 | Log1p | Cbrt)
        || matches!(builtin, Pow | Powr | Pown | Rootn | Erf | Erfc | Tgamma | Lgamma | Fmod | Remainder)
        || matches!(builtin, Sincos | LgammaR | Remquo)
}

/// Says what is missing for an opcode whose first operand is a `from` and whose result is a `to`.
fn missing(op: Op, from: Type, to: Type) -> Option<Missing> {
    use Binary::{SDiv, SMulHigh, SRem, UDiv, UMulHigh, URem};
    use Unary::{CountOnes, FAbs, FNeg, LeadingZeros, ReverseBits, Saturate, TrailingZeros};
    Some(match op {
        Op::Builtin(builtin) => Missing::Builtin(builtin),
        Op::Binary(Binary::FRem) => Missing::Builtin(Builtin::Fmod),
        Op::Binary(Binary::FDiv) => Missing::FloatDivision,
        Op::Binary(op @ (UDiv | SDiv | URem | SRem)) => {
            Missing::Division { signed: matches!(op, SDiv | SRem), remainder: matches!(op, URem | SRem) }
        }
        Op::Binary(op @ (UMulHigh | SMulHigh)) if to != Type::I32 => Missing::HighProduct { signed: op == SMulHigh },
        Op::Binary(Binary::RotateLeft) if to.bits() < 32 => Missing::NarrowRotation,
        Op::Unary(op @ (CountOnes | LeadingZeros | TrailingZeros | ReverseBits)) if to.bits() < 32 => {
            Missing::NarrowBits(op)
        }
        Op::Unary(op) if to == Type::F16 && !matches!(op, FNeg | FAbs | Saturate) => Missing::HalfUnary(op),
        Op::Cast(cast @ (Cast::SignedToFloat | Cast::UnsignedToFloat))
            if to != Type::F32 || !matches!(from.bits(), 8 | 16 | 32) =>
        {
            Missing::ToFloat { signed: cast == Cast::SignedToFloat }
        }
        Op::Cast(cast @ (Cast::FloatToSigned | Cast::FloatToUnsigned)) if (from, to) != (Type::F32, Type::I32) => {
            Missing::ToInteger { signed: cast == Cast::FloatToSigned }
        }
        _ => return None,
    })
}
