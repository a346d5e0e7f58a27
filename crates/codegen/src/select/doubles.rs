//! Arithmetic on `double`, where the machine has it.
//!
//! Each result is split into its halves at once, and stays at hand as [a copy](super::qwords) for the next operation.

use xebec_ir::{self as ir, Binary, Cast, Unary, Value};
use xebec_isa::{Condition, Opcode, Type};

use super::Selector;
use super::operands::integer_type;
use super::qwords::Halves;
use crate::machine::{Lanes, Op, Operand};

const SIGN: u32 = 1 << 31;

impl Selector<'_> {
    /// Whether an instruction makes a `double`, or anything but a truth value of one.
    pub(super) fn is_on_doubles(&self, instruction: &ir::Instruction) -> bool {
        instruction.ty == ir::Type::F64
            || matches!(instruction.op, ir::Op::Cast(_)) && self.source.ty(instruction.operands[0]) == ir::Type::F64
    }

    /// Selects such an instruction, and gives the first dword of its result.
    #[inline(never)]
    pub(super) fn on_doubles(&mut self, value: Value) -> Operand {
        let instruction = &self.source[value];
        let operands = &instruction.operands[..];
        let halves = match instruction.op {
            ir::Op::Cast(Cast::Bits) => self.halves(operands[0]),
            ir::Op::Cast(cast) if instruction.ty != ir::Type::F64 => return self.narrowed(cast, operands[0]),
            ir::Op::Cast(cast) => self.widened(cast, operands[0]),
            ir::Op::Unary(op) => self.with_sign(op, operands[0]),
            ir::Op::Binary(op) => {
                let (x, y) = (self.double(operands[0]), self.double(operands[1]));
                let (opcode, y, condition) = match op {
                    Binary::FAdd => (Opcode::Add, y, None),
                    Binary::FSub => (Opcode::Add, y.negated(), None),
                    Binary::FMul => (Opcode::Mul, y, None),
                    Binary::FMin => (Opcode::Sel, y, Some(Condition::Less)),
                    Binary::FMax => (Opcode::Sel, y, Some(Condition::GreaterOrEqual)),
                    _ => unreachable!("lowering leaves no {op:?}"),
                };
                let result = self.compute_wide(Op::Wide(opcode), Type::DF, &[x, y]);
                self.last().condition = condition;
                self.split(result)
            }
            ir::Op::Fma => {
                let sources = [2, 0, 1].map(|index| self.double(operands[index]));
                let result = self.compute_wide(Op::Wide(Opcode::Mad), Type::DF, &sources);
                self.split(result)
            }
            op => unreachable!("lowering leaves no {op:?} of `double`"),
        };
        self.vectors.insert(value, [halves[0], halves[1], halves[0], halves[1]]);
        halves[0]
    }

    /// A `double` as a source.
    pub(super) fn double(&mut self, value: Value) -> Operand {
        let halves = self.halves(value);
        self.qwords.doubles.find(halves).unwrap_or_else(|| {
            let joined = self.joined(halves, Type::DF);
            self.qwords.doubles.remember(halves, joined)
        })
    }

    /// Those of a `double`, or of a vector of two dwords.
    fn halves(&self, value: Value) -> Halves {
        match self.source[value] {
            ir::Instruction { op: ir::Op::Constant(bits), ty: ir::Type::F64, .. } => {
                [bits as u32, (bits >> 32) as u32].map(Operand::immediate)
            }
            _ => [0, 1].map(|index| self.element(value, index)),
        }
    }

    /// The dword at this byte of each qword.
    fn dword_of(&mut self, qwords: Operand, byte: u8) -> Operand {
        let part = qwords.part(byte, Type::UD);
        if self.lanes == Lanes::Active { self.compute(Op::Wide(Opcode::Mov), Type::UD, &[part]) } else { part }
    }

    fn split(&mut self, qwords: Operand) -> Halves {
        let halves = [0, 4].map(|byte| self.dword_of(qwords, byte));
        self.qwords.doubles.remember(halves, qwords);
        halves
    }

    /// A negation or a magnitude is a modifier of the copy. In the halves it works on the bits, which keeps a NaN as it is.
    fn with_sign(&mut self, op: Unary, x: Value) -> Halves {
        let ([low, high], source) = (self.halves(x), self.double(x));
        let (opcode, mask, modified) = match op {
            Unary::FNeg => (Opcode::Xor, SIGN, source.negated()),
            _ => (Opcode::And, !SIGN, Operand { negate: false, absolute: true, ..source }),
        };
        let halves = [low, self.binary(opcode, Type::UD, high, Operand::immediate(mask))];
        self.qwords.doubles.remember(halves, modified);
        halves
    }

    /// In a conversion, each lane's dword must start at the same byte as its qword.
    fn widened(&mut self, cast: Cast, x: Value) -> Halves {
        let ty = if cast == Cast::FloatExtend { Type::F } else { integer_type(32, cast == Cast::SignedToFloat) };
        let mut source = self.in_register(self.plain(x));
        if source.varying().is_some() || self.lanes == Lanes::One {
            source = self.compute_wide(Op::Wide(Opcode::Mov), Type::UD, &[source]);
        }
        let result = self.compute_wide(Op::Wide(Opcode::Mov), Type::DF, &[source.typed(ty)]);
        self.split(result)
    }

    fn narrowed(&mut self, cast: Cast, x: Value) -> Operand {
        let ty = if cast == Cast::FloatTruncate { Type::F } else { integer_type(32, cast == Cast::FloatToSigned) };
        let source = self.double(x);
        let result = self.compute_wide(Op::Wide(Opcode::Mov), ty, &[source]);
        self.dword_of(result, 0)
    }
}
