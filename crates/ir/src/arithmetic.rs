//! The operations on numbers, with comparisons and conversions. [`evaluate`](crate::evaluate) computes them.

use crate::{Scalar, Type};

/// Operations on one value, giving the same type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// The magnitude of a signed integer; the most negative one stays.
    Abs,
    /// The number of set bits.
    CountOnes,
    /// The width for zero.
    LeadingZeros,
    /// The width for zero.
    TrailingZeros,
    /// The bits in reverse order.
    ReverseBits,
    /// On `i32` only: from a `float`'s bits to those of the nearest bfloat16, ties to even. A NaN stays one.
    ToBfloat,
    /// Flips the sign.
    FNeg,
    /// Clears the sign.
    FAbs,
    /// Rounds down.
    Floor,
    /// Rounds up.
    Ceil,
    /// Rounds toward zero.
    Truncate,
    /// Rounds to the nearest integer, ties to even.
    RoundEven,
    /// Clamps to 0..=1; NaN gives 0.
    Saturate,
    /// The same float. Operations before it are not reassociated or fused with those after it.
    ArithmeticFence,
    /// `1 / x`, to the accuracy of the device's math unit, like those that follow.
    NativeReciprocal,
    /// The square root.
    NativeSqrt,
    /// The reciprocal of the square root.
    NativeRsqrt,
    /// Two to the power of `x`.
    NativeExp2,
    /// The logarithm to base two.
    NativeLog2,
    /// The sine, in radians.
    NativeSin,
    /// The cosine, in radians.
    NativeCos,
}

impl Unary {
    /// Whether it works on floating-point numbers.
    pub const fn is_float(self) -> bool {
        use Unary::*;
        !matches!(self, Abs | CountOnes | LeadingZeros | TrailingZeros | ReverseBits | ToBfloat)
    }
}

/// Operations on two values of one type, giving that type. A shift by the width or more gives an undefined value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "named as in LLVM")]
pub enum Binary {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    /// By the amount modulo the width.
    RotateLeft,
    SMin,
    SMax,
    UMin,
    UMax,
    /// The high half of the full unsigned product.
    UMulHigh,
    /// The high half of the full signed product.
    SMulHigh,
    FAdd,
    FSub,
    FMul,
    FDiv,
    FRem,
    /// `minnum`: a NaN loses to a number.
    FMin,
    /// `maxnum`: a NaN loses to a number.
    FMax,
}

impl Binary {
    /// Whether the operands can be swapped.
    pub const fn is_commutative(self) -> bool {
        use Binary::*;
        matches!(
            self,
            Add | Mul | And | Or | Xor | SMin | SMax | UMin | UMax | UMulHigh | SMulHigh | FAdd | FMul | FMin | FMax
        )
    }

    /// Whether it works on floating-point numbers.
    pub const fn is_float(self) -> bool {
        use Binary::*;
        matches!(self, FAdd | FSub | FMul | FDiv | FRem | FMin | FMax)
    }
}

/// Conversions. Those to floating point round to nearest even.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cast {
    /// To a narrower integer.
    Truncate,
    /// To a wider integer, with zeros.
    ZeroExtend,
    /// To a wider integer, with the sign.
    SignExtend,
    /// To a narrower float.
    FloatTruncate,
    /// To a wider float.
    FloatExtend,
    /// Rounds toward zero. Where LLVM gives poison this saturates, and NaN gives 0.
    FloatToUnsigned,
    /// Rounds toward zero. Where LLVM gives poison this saturates, and NaN gives 0.
    FloatToSigned,
    /// From an unsigned integer.
    UnsignedToFloat,
    /// From a signed integer.
    SignedToFloat,
    /// To an integer of any width.
    PointerToInt,
    /// From an integer of any width.
    IntToPointer,
    /// The same bits as another type, which may have another number of elements. Never from or to a pointer.
    Bits,
    /// To a pointer into another address space.
    AddressSpace,
}

impl Cast {
    /// Whether it can make one type from the other.
    pub fn fits(self, from: Type, to: Type) -> bool {
        use Scalar::{Float, Int, Pointer};
        let (Some(source), Some(target)) = (from.scalar(), to.scalar()) else { return false };
        if self == Self::Bits {
            let numbers = !matches!(source, Pointer(_)) && !matches!(target, Pointer(_));
            return numbers && from.bits() as usize * from.lanes() == to.bits() as usize * to.lanes();
        }
        from.with_element(to.element()) == to
            && match (self, source, target) {
                (Self::Truncate, Int(from), Int(to)) | (Self::FloatTruncate, Float(from), Float(to)) => from > to,
                (Self::ZeroExtend | Self::SignExtend, Int(from), Int(to))
                | (Self::FloatExtend, Float(from), Float(to)) => from < to,
                (Self::FloatToUnsigned | Self::FloatToSigned, Float(_), Int(_))
                | (Self::UnsignedToFloat | Self::SignedToFloat, Int(_), Float(_))
                | (Self::PointerToInt, Pointer(_), Int(_))
                | (Self::IntToPointer, Int(_), Pointer(_)) => true,
                (Self::AddressSpace, Pointer(from), Pointer(to)) => from != to,
                _ => false,
            }
    }
}

/// How `icmp` compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "named as in LLVM")]
pub enum IntPredicate {
    Eq,
    Ne,
    Ult,
    Ule,
    Ugt,
    Uge,
    Slt,
    Sle,
    Sgt,
    Sge,
}

impl IntPredicate {
    /// The predicate that gives the opposite result.
    pub const fn inverse(self) -> Self {
        use IntPredicate::*;
        [Ne, Eq, Uge, Ugt, Ule, Ult, Sge, Sgt, Sle, Slt][self as usize]
    }

    /// The predicate that gives the same result with the operands swapped.
    pub const fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle][self as usize]
    }

    /// Whether the operands are taken as signed.
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::Slt | Self::Sle | Self::Sgt | Self::Sge)
    }
}

bitflags::bitflags! {
    /// How `fcmp` compares: the set of relations for which it is true. `!predicate` is the inverse.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct FloatPredicate: u8 {
        /// The operands are equal.
        const EQUAL = 1;
        /// The first is greater.
        const GREATER = 2;
        /// The first is less.
        const LESS = 4;
        /// One is a NaN.
        const UNORDERED = 8;
    }
}

impl FloatPredicate {
    /// The predicate that gives the same result with the operands swapped.
    pub fn swapped(self) -> Self {
        let mut swapped = self;
        swapped.set(Self::LESS, self.contains(Self::GREATER));
        swapped.set(Self::GREATER, self.contains(Self::LESS));
        swapped
    }
}
