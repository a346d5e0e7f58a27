//! Matrix products, and conversions of bfloat16.

use spirv::Op as Spirv;
use xebec_ir::Value;
use xebec_llvm::common;

use super::{Body, Definition};
use crate::error::{Result, bail, problem};
use crate::words::{exactly, leading};

impl Body<'_, '_> {
    #[cold]
    pub(super) fn matrix_product(&mut self, Definition { operands, .. }: Definition) -> Result<Value> {
        let ([depth, left, right, sums], rest) = leading(operands)?;
        let kinds = if rest.is_empty() { 0 } else { exactly::<1>(rest)?[0] };
        let depth = self.integer(depth)?;
        let Some(depth) = self.function.constant_bits(depth).and_then(|depth| u32::try_from(depth).ok()) else {
            bail!("the K of a matrix product must be a constant of 32 bits");
        };
        let matrices = [self.operand(left)?, self.operand(right)?, self.operand(sums)?];
        let [left, right, sums] = matrices.map(|matrix| matrix.ty);
        common::matrix_product(&mut self.builder(), depth, matrices.map(|matrix| matrix.value), kinds).ok_or_else(|| {
            problem!("the matrix product of {left} and {right} into {sums}, with K = {depth} and the operands {kinds:#x}, is not supported")
        })
    }

    #[cold]
    pub(super) fn convert_bfloat(
        &mut self,
        Definition { op, ty, decorations, operands, .. }: Definition,
    ) -> Result<Value> {
        decorations.check_rounding()?;
        let x = self.operand(exactly::<1>(operands)?[0])?;
        let convert = if op == Spirv::ConvertFToBF16INTEL { common::to_bfloat } else { common::from_bfloat };
        convert(&mut self.builder(), x.value).ok_or_else(|| problem!("the conversion cannot make {} from {}", ty, x.ty))
    }
}
