//! Formulas as Rust expressions: each operator appends one instruction.
//!
//! An operator picks the integer or the floating-point opcode by the type of its left operand, and a literal takes the
//! type of the expression beside it. Everything but control flow also works on vectors.

use std::cell::{Cell, RefCell};
use std::ops;

use xebec_ir::{
    Binary, Builder, Builtin, Cast, Flags, FloatPredicate, IntPredicate, Op, Scalar, Type, Unary, Unrolling, Value,
};

/// A builder that many expressions share.
pub struct Emitter<'a> {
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

macro_rules! operators {
    ($($name:ident $method:ident $integer:ident $float:ident,)*) => {$(
        impl<'a, Right: Operand<'a>> ops::$name<Right> for Expr<'a> {
            type Output = Self;

            fn $method(self, right: Right) -> Self {
                self.binary(if self.ty.is_float() { Binary::$float } else { Binary::$integer }, right)
            }
        }
    )*};
}

// Division and `>>` are unsigned.
operators! {
    Add add Add FAdd, Sub sub Sub FSub, Mul mul Mul FMul, Div div UDiv FDiv,
    BitAnd bitand And And, BitOr bitor Or Or, BitXor bitxor Xor Xor, Shl shl Shl Shl, Shr shr LShr LShr,
}

impl<'a> ops::Sub<Expr<'a>> for f64 {
    type Output = Expr<'a>;

    fn sub(self, right: Expr<'a>) -> Expr<'a> {
        right.constant(self) - right
    }
}

impl ops::Neg for Expr<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        if self.ty.is_float() { self.unary(Unary::FNeg) } else { self.constant(0) - self }
    }
}

impl ops::Not for Expr<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self ^ -1
    }
}

macro_rules! comparisons {
    ($($method:ident $integer:ident $($relation:ident)|*,)*) => {$(
        /// Compares signed integers, or floats. Only `ne` holds for a NaN.
        pub fn $method(self, other: impl Operand<'a>) -> Self {
            if self.ty.is_float() {
                self.test(Op::FloatCompare($(FloatPredicate::$relation)|*), other)
            } else {
                self.test(Op::IntCompare(IntPredicate::$integer), other)
            }
        }
    )*};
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

    /// A `half` as a `float`, and anything else as it is.
    pub fn at_least_float(self) -> Self {
        if self.ty.element() == Type::F16 { self.resize_float(Type::F32) } else { self }
    }

    /// `self * factor + addend`, rounded once.
    pub fn fma(self, factor: impl Operand<'a>, addend: impl Operand<'a>) -> Self {
        self.emit(Op::Fma, self.ty, &[self.value, factor.beside(self).value, addend.beside(self).value])
    }

    /// The polynomial with these coefficients, lowest first, by Horner's rule.
    pub fn polynomial(self, coefficients: &[f32]) -> Self {
        let terms = coefficients.iter().rev().map(|&coefficient| self.constant(f64::from(coefficient)));
        terms.reduce(|sum, term| sum.fma(self, term)).expect("a polynomial has a term")
    }

    /// The magnitude of a float or a signed integer.
    pub fn abs(self) -> Self {
        self.unary(if self.ty.is_float() { Unary::FAbs } else { Unary::Abs })
    }

    /// The lesser of two signed integers or floats. A NaN loses.
    pub fn min(self, other: impl Operand<'a>) -> Self {
        self.binary(if self.ty.is_float() { Binary::FMin } else { Binary::SMin }, other)
    }

    /// The greater of two signed integers or floats. A NaN loses.
    pub fn max(self, other: impl Operand<'a>) -> Self {
        self.binary(if self.ty.is_float() { Binary::FMax } else { Binary::SMax }, other)
    }

    /// The nearest value in a range. A NaN gives `low`.
    pub fn clamp(self, low: impl Operand<'a>, high: impl Operand<'a>) -> Self {
        self.max(low).min(high)
    }

    /// Shifts right, copying the sign.
    pub fn shift_signed(self, amount: impl Operand<'a>) -> Self {
        self.binary(Binary::AShr, amount)
    }

    /// `1 / self` from the math unit, or correctly rounded for a `double`.
    pub fn reciprocal(self) -> Self {
        self.unary(Unary::NativeReciprocal)
    }

    fn test(self, op: Op, other: impl Operand<'a>) -> Self {
        self.emit(op, self.ty.with_element(Type::BOOL), &[self.value, other.beside(self).value])
    }

    comparisons! {
        eq Eq EQUAL, ne Ne LESS | GREATER | UNORDERED,
        lt Slt LESS, le Sle LESS | EQUAL, gt Sgt GREATER, ge Sge GREATER | EQUAL,
    }

    /// Unsigned `<`.
    pub fn below(self, other: impl Operand<'a>) -> Self {
        self.test(Op::IntCompare(IntPredicate::Ult), other)
    }

    /// Whether either is a NaN.
    pub fn unordered(self, other: Self) -> Self {
        self.test(Op::FloatCompare(FloatPredicate::UNORDERED), other)
    }

    /// Whether this is a NaN.
    pub fn is_nan(self) -> Self {
        self.unordered(self)
    }

    /// Whether this is neither infinite nor a NaN.
    pub fn is_finite(self) -> Self {
        self.abs().lt(f64::INFINITY)
    }

    /// Chooses by this condition.
    pub fn select(self, if_true: Self, if_false: impl Operand<'a>) -> Self {
        self.emit(Op::Select, if_true.ty, &[self.value, if_true.value, if_false.beside(if_true).value])
    }

    /// This value, or `other` where the condition holds.
    pub fn unless(self, condition: Self, other: impl Operand<'a>) -> Self {
        condition.select(other.beside(self), self)
    }

    /// Converts each element to the element type of `ty`, unless it has that type already.
    pub fn cast(self, cast: Cast, ty: Type) -> Self {
        self.build(|builder| builder.cast(cast, self.value, self.ty.with_element(ty.element())))
    }

    /// Truncates or extends an integer.
    pub fn resize(self, ty: Type, signed: bool) -> Self {
        self.build(|builder| builder.resize(self.value, self.ty.with_element(ty.element()), signed))
    }

    /// Rounds or extends a float.
    pub fn resize_float(self, ty: Type) -> Self {
        self.cast(if ty.bits() < self.ty.bits() { Cast::FloatTruncate } else { Cast::FloatExtend }, ty)
    }

    /// The `float` nearest to an integer.
    pub fn to_float(self, signed: bool) -> Self {
        self.cast(if signed { Cast::SignedToFloat } else { Cast::UnsignedToFloat }, Type::F32)
    }

    /// A float as an `i32`, rounded toward zero and saturated.
    pub fn to_int(self, signed: bool) -> Self {
        self.cast(if signed { Cast::FloatToSigned } else { Cast::FloatToUnsigned }, Type::I32)
    }

    /// The same bits as an integer.
    pub fn bits(self) -> Self {
        self.cast(Cast::Bits, Type::int(self.ty.bits()))
    }

    /// The same bits as a float.
    pub fn as_float(self) -> Self {
        self.cast(Cast::Bits, Type::Scalar(Scalar::Float(self.ty.bits() as u8)))
    }

    /// The top bit, in its place in an integer.
    pub fn sign_bit(self) -> Self {
        self.bits() & (1 << (self.ty.bits() - 1))
    }

    /// This magnitude with the sign of `other`.
    pub fn copysign(self, other: Self) -> Self {
        ((self.bits() & (self.ty.mask() >> 1) as i64) | other.sign_bit()).as_float()
    }

    /// This float, negated if the top bit of `other` is set.
    pub fn flip_sign(self, other: Self) -> Self {
        (self.bits() ^ other.sign_bit()).as_float()
    }

    /// The low and high words of an `i64`.
    pub fn words(self) -> [Self; 2] {
        [self, self >> 32].map(|word| word.resize(Type::I32, false))
    }

    /// The `i64` with this low word.
    pub fn join(self, high: Self) -> Self {
        self.resize(Type::I64, false) | (high.resize(Type::I64, false) << 32)
    }

    /// The elements of a vector, or the scalar alone.
    pub fn elements(self) -> Vec<Self> {
        if !self.ty.is_vector() {
            return vec![self];
        }
        (0..self.ty.lanes()).map(|index| self.build(|builder| builder.extract(self.value, index))).collect()
    }

    /// The vector or scalar that has these elements and this expression's shape.
    pub fn with_elements(self, elements: impl IntoIterator<Item = Self>) -> Self {
        let elements: Vec<Self> = elements.into_iter().collect();
        if !self.ty.is_vector() {
            return elements[0];
        }
        let values: Vec<Value> = elements.iter().map(|element| element.value).collect();
        self.emit(Op::Build, self.ty.with_element(elements[0].ty), &values)
    }

    /// Branches on this condition: gives what `rare` computes where it holds, and `usual` elsewhere.
    pub fn branch<const N: usize>(self, usual: [Self; N], rare: impl FnOnce() -> [Self; N]) -> [Self; N] {
        let cell = &self.emitter.builder;
        let [side, join] = [(); 2].map(|()| cell.borrow_mut().function.add_block());
        cell.borrow_mut().branch(self.value, side, join);
        cell.borrow_mut().block = side;
        let rare = rare();
        cell.borrow_mut().jump(join);
        cell.borrow_mut().block = join;
        std::array::from_fn(|index| self.emit(Op::Phi, usual[index].ty, &[usual[index].value, rare[index].value]))
    }
}

/// A loop that runs at least once. `step` gives the next state, and whether to go round again.
pub fn repeat<'a, const N: usize>(
    first: [Expr<'a>; N],
    step: impl FnOnce([Expr<'a>; N]) -> ([Expr<'a>; N], Expr<'a>),
) -> [Expr<'a>; N] {
    let cell = &first[0].emitter.builder;
    let [body, exit] = [(); 2].map(|()| cell.borrow_mut().function.add_block());
    cell.borrow_mut().jump(body);
    cell.borrow_mut().block = body;
    let phis = first.map(|start| start.emit(Op::Phi, start.ty, &[start.value]));
    let (next, again) = step(phis);
    let mut builder = cell.borrow_mut();
    builder.branch(again.value, body, exit);
    for (phi, next) in phis.iter().zip(next) {
        builder.function[phi.value].operands.push(next.value);
    }
    builder.function[body].unrolling = Unrolling::Never;
    builder.block = exit;
    next
}

/// Computes a formula in `float` if its operands are `half`, and otherwise in their own type.
pub fn through_float<'a>(
    operands: &[Expr<'a>],
    formula: impl FnOnce(&[Expr<'a>]) -> Option<Expr<'a>>,
) -> Option<Expr<'a>> {
    let result = formula(&operands.iter().map(|x| x.at_least_float()).collect::<Vec<_>>())?;
    Some(if result.ty.is_float() { result.resize_float(operands[0].ty) } else { result })
}

/// Two to a power from -1022 to 1023.
pub const fn two_to(power: i64) -> f64 {
    f64::from_bits(((power + 1023) as u64) << 52)
}
