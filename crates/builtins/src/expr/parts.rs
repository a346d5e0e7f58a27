//! Conversions, and the parts of a value: its bits, its sign, its words and its elements.

use xebec_ir::{Cast, Op, Scalar, Type, Value};

use super::Expr;

impl<'a> Expr<'a> {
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

    /// A `half` as a `float`, and anything else as it is.
    pub fn at_least_float(self) -> Self {
        if self.ty.element() == Type::F16 { self.resize_float(Type::F32) } else { self }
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
}

/// Computes a formula in `float` if its operands are `half`, and otherwise in their own type.
pub fn through_float<'a>(
    operands: &[Expr<'a>],
    formula: impl FnOnce(&[Expr<'a>]) -> Option<Expr<'a>>,
) -> Option<Expr<'a>> {
    let result = formula(&operands.iter().map(|x| x.at_least_float()).collect::<Vec<_>>())?;
    Some(if result.ty.is_float() { result.resize_float(operands[0].ty) } else { result })
}
