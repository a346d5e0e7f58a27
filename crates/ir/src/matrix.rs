//! The product of two small matrices that a sub-group holds, and the rows of dwords in which it moves them.

use crate::{Scalar, Type};

/// What a factor of a [`MatrixProduct`] is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "named as in cl_intel_subgroup_matrix_multiply_accumulate")]
pub enum MatrixElement {
    I4,
    U4,
    I8,
    U8,
    F16,
    BF16,
}

impl MatrixElement {
    /// The width of one.
    pub const fn bits(self) -> u32 {
        match self {
            Self::I4 | Self::U4 => 4,
            Self::I8 | Self::U8 => 8,
            Self::F16 | Self::BF16 => 16,
        }
    }

    /// Whether its products are summed in `float`, and not in `i32`.
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::BF16)
    }

    /// How many of them a row of the left factor has: the K of the product.
    pub const fn depth(self) -> u32 {
        32 * MatrixProduct::DEPTH as u32 / self.bits()
    }
}

/// `left * right + sums`, made by all lanes of a sub-group together.
///
/// The operands are `[left..., right..., sums...]`. The sums and the result are the bits of the lane's column, an `i32`
/// for each of 1, 2, 4 or 8 rows. The right factor is the lane's column too, packed into eight `i32`s. The left factor is
/// 32 bytes for each row, which the lanes take in turn as `i32`s or, if there are 16 lanes, as `i16`s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MatrixProduct {
    /// The elements of the left factor.
    pub left: MatrixElement,
    /// Those of the right one.
    pub right: MatrixElement,
    /// The size of the sub-group: 8 or 16.
    pub lanes: u8,
}

impl MatrixProduct {
    /// The dwords in a row of the left factor, and in a column of the right one.
    pub const DEPTH: usize = 8;

    /// The left factor, the right one and the sums, among the operands of a product with so many rows.
    pub fn split<T>(operands: &[T], rows: usize) -> [&[T]; 3] {
        let (factors, sums) = operands.split_at(operands.len() - rows);
        let (left, right) = factors.split_at(factors.len() - Self::DEPTH);
        [left, right, sums]
    }

    /// Whether it can make `result` from operands of these types.
    pub fn fits(self, result: Type, types: &[Type]) -> bool {
        let rows = result.lanes();
        let are_alike = self.left == self.right || !self.left.is_float() && self.left.bits() == self.right.bits();
        if !(are_alike && is_rows(result) && matches!(self.lanes, 8 | 16) && types.len() > Self::DEPTH + rows) {
            return false;
        }
        let [left, right, sums] = Self::split(types, rows);
        let is_left = |ty: Type| {
            left.iter().all(|&part| part == ty)
                && left.len() * usize::from(self.lanes) * ty.bits() as usize == rows * Self::DEPTH * 32
        };
        right.iter().chain(sums).all(|&ty| ty == Type::I32)
            && (is_left(Type::I32) || self.lanes == 16 && is_left(Type::I16))
    }
}

/// Whether this is a dword for each of 1, 2, 4 or 8 rows.
pub(crate) fn is_rows(ty: Type) -> bool {
    matches!(ty, Type::I32 | Type::Vector(Scalar::Int(32), 2 | 4 | 8))
}
