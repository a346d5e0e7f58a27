//! Formulas as Rust expressions: each operator appends one instruction.
//!
//! An operator picks the integer or the floating-point opcode by the type of its left operand, and a literal takes the
//! type of the expression beside it. Everything but control flow also works on vectors.

mod control;
mod operators;
mod parts;

use std::cell::{Cell, RefCell};

use xebec_ir::{Binary, Builder, Builtin, Flags, Op, Type, Unary, Value};

pub use self::control::repeat;
pub use self::parts::through_float;

/// A builder that many expressions share.
struct Emitter<'a> {
    builder: RefCell<Builder<'a>>,
    float_flags: Cell<Flags>,
}

/// A value, and the means to compute more from it.
#[derive(Clone, Copy)]
pub struct Expr<'a> {
    /// The value.
    pub value: Value,
    /// Its type.
    pub ty: Type,
    emitter: &'a Emitter<'a>,
}

/// Gives the operands of `instruction` to `formula`, and leaves `builder` after whatever that builds.
pub fn with_operands(
    builder: &mut Builder,
    instruction: Value,
    formula: impl for<'a> FnOnce(&[Expr<'a>]) -> Option<Expr<'a>>,
) -> Option<Value> {
    let operands = builder.function[instruction].operands.clone();
    let inner = Builder { function: &mut *builder.function, block: builder.block, position: builder.position };
    let emitter = Emitter { builder: RefCell::new(inner), float_flags: Cell::default() };
    let operands: Vec<Expr> = operands.iter().map(|&operand| emitter.wrap(operand)).collect();
    let result = formula(&operands).map(|result| result.value);
    builder.block = emitter.builder.borrow().block;
    result
}

impl<'a> Emitter<'a> {
    fn wrap(&'a self, value: Value) -> Expr<'a> {
        Expr { value, ty: self.builder.borrow().ty(value), emitter: self }
    }
}

/// An expression or a literal.
pub trait Operand<'a>: Copy {
    /// The expression itself, or the literal as a constant of the type of `other`.
    fn beside(self, other: Expr<'a>) -> Expr<'a>;
}

impl<'a> Operand<'a> for Expr<'a> {
    fn beside(self, _: Expr<'a>) -> Expr<'a> {
        self
    }
}

impl<'a> Operand<'a> for f64 {
    fn beside(self, other: Expr<'a>) -> Expr<'a> {
        debug_assert!(other.ty.is_float());
        other.build(|builder| builder.float(other.ty, self))
    }
}

impl<'a> Operand<'a> for i64 {
    fn beside(self, other: Expr<'a>) -> Expr<'a> {
        debug_assert!(other.ty.is_int());
        other.build(|builder| builder.constant(other.ty, self as u64))
    }
}

impl<'a> Expr<'a> {
    /// Calls the builder directly.
    pub fn build(self, build: impl FnOnce(&mut Builder) -> Value) -> Self {
        let value = build(&mut self.emitter.builder.borrow_mut());
        self.emitter.wrap(value)
    }

    /// Any instruction.
    pub fn emit(self, op: Op, ty: Type, operands: &[Value]) -> Self {
        let is_arithmetic = ty.is_float() && matches!(op, Op::Unary(_) | Op::Binary(_) | Op::Fma);
        let flags = if is_arithmetic { self.emitter.float_flags.get() } else { Flags::empty() };
        self.build(|builder| builder.push_with(op, ty, operands, flags))
    }

    /// Passes these fast-math flags on to all later arithmetic. Only for formulas that do not count on each rounding.
    pub fn inherit_flags(self, flags: Flags) {
        self.emitter.float_flags.set(flags & Flags::FAST);
    }

    /// A constant of this expression's type.
    pub fn constant(self, literal: impl Operand<'a>) -> Self {
        literal.beside(self)
    }

    /// The opcode that defines this value, with its operands.
    pub fn definition(self) -> (Op, Vec<Self>) {
        let builder = self.emitter.builder.borrow();
        let instruction = &builder.function[self.value];
        let operands = instruction.operands.iter().map(|&operand| builder.function.resolve(operand));
        (instruction.op, operands.map(|operand| self.emitter.wrap(operand)).collect())
    }

    /// The bits of a constant.
    pub fn constant_bits(self) -> Option<u64> {
        self.emitter.builder.borrow().function.constant_bits(self.value)
    }

    /// An operation on this value.
    pub fn unary(self, op: Unary) -> Self {
        self.emit(Op::Unary(op), self.ty, &[self.value])
    }

    /// An operation on this value and another.
    pub fn binary(self, op: Binary, other: impl Operand<'a>) -> Self {
        self.emit(Op::Binary(op), self.ty, &[self.value, other.beside(self).value])
    }

    /// Whether the elements are doubles.
    pub fn is_double(self) -> bool {
        self.ty.element() == Type::F64
    }

    /// A function of the late stage, of this value and others, that gives this value's type.
    pub fn call(self, builtin: Builtin, others: &[Self]) -> Self {
        let operands: Vec<Value> = [self].iter().chain(others).map(|operand| operand.value).collect();
        self.emit(Op::Builtin(builtin), self.ty, &operands)
    }
}

/// Two to a power from -1022 to 1023.
pub const fn two_to(power: i64) -> f64 {
    f64::from_bits(((power + 1023) as u64) << 52)
}
