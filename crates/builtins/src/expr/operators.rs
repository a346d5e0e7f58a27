//! Arithmetic and comparisons, as Rust's operators where it has them.

use std::ops;

use xebec_ir::{Binary, FloatPredicate, IntPredicate, Op, Type, Unary};

use super::{Expr, Operand};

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
}
