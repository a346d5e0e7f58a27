//! Floating-point arithmetic and conversions.

use xebec_ir::{self as ir, Binary, Cast, Unary, Value};
use xebec_isa::{Condition, MathFunction, Opcode, Type};

use super::Selector;
use super::operands::{Reads, integer_type};
use crate::machine::{Op, Operand};

fn float_type(ty: ir::Type) -> Type {
    if ty == ir::Type::F16 { Type::HF } else { Type::F }
}

impl Selector<'_> {
    /// A float as a source, with a negation and a magnitude as its modifiers.
    pub(super) fn float(&self, value: Value) -> Operand {
        let ty = float_type(self.source.ty(value));
        let peel = |value: Value, op: Unary| match self.nearby(value) {
            Some(instruction) if instruction.op == ir::Op::Unary(op) => (instruction.operands[0], true),
            _ => (value, false),
        };
        let (inner, negate) = peel(value, Unary::FNeg);
        let (inner, absolute) = peel(inner, Unary::FAbs);
        match self.plain(inner) {
            known if known.is_immediate() => self.plain(value).typed(ty),
            register => Operand { negate, absolute, ..register.typed(ty) },
        }
    }

    pub(super) fn float_unary(&mut self, op: Unary, x: Value) -> Operand {
        let ty = float_type(self.source.ty(x));
        let sign = 1 << (8 * ty.bytes() - 1);
        let op = match op {
            // On their own these work on the bits, which keeps a NaN as it is.
            Unary::FNeg => return self.binary(Opcode::Xor, Type::UD, self.plain(x), Operand::immediate(sign)),
            Unary::FAbs => return self.binary(Opcode::And, Type::UD, self.plain(x), Operand::immediate(sign - 1)),
            Unary::ArithmeticFence => return self.plain(x),
            Unary::Saturate => Op::Alu(Opcode::Mov),
            Unary::Floor => Op::Alu(Opcode::Rndd),
            Unary::Ceil => Op::Alu(Opcode::Rndu),
            Unary::Truncate => Op::Alu(Opcode::Rndz),
            Unary::RoundEven => Op::Alu(Opcode::Rnde),
            Unary::NativeReciprocal => Op::Math(MathFunction::Inverse),
            Unary::NativeSqrt => Op::Math(MathFunction::Sqrt),
            Unary::NativeRsqrt => Op::Math(MathFunction::InverseSqrt),
            Unary::NativeExp2 => Op::Math(MathFunction::Exp),
            Unary::NativeLog2 => Op::Math(MathFunction::Log),
            Unary::NativeSin => Op::Math(MathFunction::Sin),
            Unary::NativeCos => Op::Math(MathFunction::Cos),
            _ => unreachable!("{op:?} is an integer operation"),
        };
        let source = self.in_register(self.float(x));
        let result = self.compute(op, ty, &[source]);
        self.last().saturate = op == Op::Alu(Opcode::Mov);
        result
    }

    pub(super) fn float_binary(&mut self, op: Binary, x: Value, y: Value) -> Operand {
        let (x, y) = (self.float(x), self.float(y));
        match op {
            Binary::FAdd => self.commutative(Opcode::Add, x.ty, x, y),
            Binary::FSub => self.commutative(Opcode::Add, x.ty, x, y.negated()),
            Binary::FMul => self.commutative(Opcode::Mul, x.ty, x, y),
            // With these two conditions `sel` prefers a number to a NaN.
            Binary::FMin => self.extreme(Condition::Less, x.ty, x, y),
            Binary::FMax => self.extreme(Condition::GreaterOrEqual, x.ty, x, y),
            _ => unreachable!("lowering leaves no {op:?}"),
        }
    }

    pub(super) fn fused_multiply_add(&mut self, x: Value, y: Value, z: Value) -> Operand {
        let sources = [z, x, y].map(|value| self.float(value));
        self.ternary(Op::Alu(Opcode::Mad), sources[0].ty, sources)
    }

    pub(super) fn float_conversion(&mut self, cast: Cast, x: Value, to: ir::Type) -> Operand {
        let (source, ty) = match cast {
            Cast::FloatTruncate | Cast::FloatExtend => (self.float(x), float_type(to)),
            Cast::FloatToSigned | Cast::FloatToUnsigned => {
                (self.float(x), integer_type(32, cast == Cast::FloatToSigned))
            }
            Cast::SignedToFloat | Cast::UnsignedToFloat => {
                let signed = cast == Cast::SignedToFloat;
                // In the float pipe, each lane's source must start at the same byte as its result.
                let source = match self.exact(x, signed, Reads::Bytes) {
                    part if part.is_immediate() || part.varying().is_some() && part.offset == 0 => part,
                    _ => self.plain(x).typed(integer_type(self.source.ty(x).bits(), signed)),
                };
                // Nor can that pipe read one byte for all lanes (IGC `noScalarByteToFloat`).
                let is_scalar = source.varying().is_none() && !self.target.converts_scalar_bytes;
                (
                    if self.target.has_byte_alu && !is_scalar { source } else { self.without_bytes(source) },
                    float_type(to),
                )
            }
            _ => unreachable!("lowering leaves no {cast:?} cast"),
        };
        self.compute(Op::Alu(Opcode::Mov), ty, &[source])
    }

    /// A float as a source of a comparison, which takes no `half`.
    pub(super) fn compared(&mut self, value: Value) -> Operand {
        if self.source.ty(value) == ir::Type::F64 {
            return self.double(value);
        }
        let source = self.float(value);
        match source.bits() {
            _ if source.ty == Type::F => source,
            Some(bits) => Operand::immediate((ir::evaluate::to_f64(16, bits.into()) as f32).to_bits()).typed(Type::F),
            None => self.compute(Op::Alu(Opcode::Mov), Type::F, &[source]).typed(Type::F),
        }
    }
}
