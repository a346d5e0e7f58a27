//! Matrix products and conversions of bfloat16, by their names in OpenCL C and by their operands in SPIR-V.

use xebec_ir::{Binary, Builder, Cast, MatrixElement, MatrixProduct, Op, Type, Unary, Value};

use super::Call;
use crate::spelling::MATRIX_ELEMENTS;

// The Matrix Multiply Accumulate Operands of `SPV_INTEL_subgroup_matrix_multiply_accumulate`.
const LEFT_SIGNED: u32 = 0x1;
const RIGHT_SIGNED: u32 = 0x2;
const BFLOAT_SUMS: u32 = 0x4 | 0x8;
const PACKED_I8: u32 = 0x10 | 0x20;
const PACKED_I4: u32 = 0x40 | 0x80;
const PACKED_F16: u32 = 0x400 | 0x800;
const PACKED_BF16: u32 = 0x1000 | 0x2000;

/// Whether no other part of the library can have a function of this name.
pub(super) fn may_name(name: &str) -> bool {
    const STARTS: [&str; 4] =
        ["intel_convert_", "__spirv_SubgroupMatrix", "__spirv_ConvertFToBF16", "__spirv_ConvertBF16"];
    STARTS.iter().any(|start| name.starts_with(start)) || name.starts_with("intel_") && name.contains("_matrix_mad_")
}

#[cold]
pub(super) fn function(builder: &mut Builder, name: &str, call: &Call) -> Option<Value> {
    if let Some(name) = name.strip_prefix("intel_sub_group_") {
        let (elements, depth) = name.split_once("_matrix_mad_k")?;
        let (left, right) = elements.split_once('_')?;
        let elements = [MATRIX_ELEMENTS.read(left)?, MATRIX_ELEMENTS.read(right)?];
        return product(builder, elements, depth.parse().ok()?, call.operands.try_into().ok()?);
    }
    let size = if call.result.is_vector() { call.result.lanes().to_string() } else { String::new() };
    let number = |value: Value| u32::try_from(builder.function.constant_bits(value)?).ok();
    match (name.split_once("_R").map_or(name, |(name, _)| name), call.operands) {
        ("__spirv_SubgroupMatrixMultiplyAccumulateINTEL", &[depth, left, right, sums, kinds]) => {
            let (depth, kinds) = (number(depth)?, number(kinds)?);
            matrix_product(builder, depth, [left, right, sums], kinds)
        }
        ("__spirv_ConvertFToBF16INTEL", &[x]) => to_bfloat(builder, x),
        ("__spirv_ConvertBF16ToFINTEL", &[x]) => from_bfloat(builder, x),
        (_, &[x]) if name == format!("intel_convert_bfloat16{size}_as_ushort{size}") => to_bfloat(builder, x),
        (_, &[x]) if name == format!("intel_convert_as_bfloat16{size}_float{size}") => from_bfloat(builder, x),
        _ => None,
    }
}

/// `OpSubgroupMatrixMultiplyAccumulateINTEL` on the two factors and the sums. `None` if the hardware has no such product.
#[cold]
pub fn matrix_product(builder: &mut Builder, depth: u32, matrices: [Value; 3], kinds: u32) -> Option<Value> {
    use MatrixElement::*;
    let by_sign =
        |signed, unsigned| [LEFT_SIGNED, RIGHT_SIGNED].map(|bit| if kinds & bit != 0 { signed } else { unsigned });
    let has_words = builder.ty(matrices[2]).element() == Type::I16;
    let elements = match (kinds & !(LEFT_SIGNED | RIGHT_SIGNED), kinds) {
        (PACKED_I8, _) => by_sign(I8, U8),
        (PACKED_I4, _) => by_sign(I4, U4),
        (_, PACKED_F16) => [F16; 2],
        _ if kinds == PACKED_BF16 | if has_words { BFLOAT_SUMS } else { 0 } => [BF16; 2],
        _ => return None,
    };
    product(builder, elements, depth, matrices)
}

/// Sums of 16 bits are widened before the product, and rounded after it.
fn product(
    builder: &mut Builder,
    elements: [MatrixElement; 2],
    depth: u32,
    [left, right, sums]: [Value; 3],
) -> Option<Value> {
    let (ty, share) = (builder.ty(sums), builder.ty(left));
    let product = MatrixProduct {
        left: elements[0],
        right: elements[1],
        lanes: if share.element() == Type::I16 { 16 } else { 8 },
    };
    if depth != product.left.depth() || share.lanes() != ty.lanes() || builder.ty(right).lanes() != MatrixProduct::DEPTH
    {
        return None;
    }
    let wide = match (product.left, ty.element(), product.lanes) {
        (MatrixElement::F16, Type::F16, 16) => builder.cast(Cast::FloatExtend, sums, ty.with_element(Type::F32)),
        (MatrixElement::BF16, Type::I16, 16) => from_bfloat(builder, sums)?,
        (element, sum, _) if sum == if element.is_float() { Type::F32 } else { Type::I32 } => sums,
        _ => return None,
    };
    let result = Type::dwords(ty.lanes());
    let bits = builder.cast(Cast::Bits, wide, result);
    let mut operands = Vec::new();
    for matrix in [left, right, bits] {
        match builder.ty(matrix) {
            Type::Vector(_, count) => operands.extend((0..count.into()).map(|index| builder.extract(matrix, index))),
            _ => operands.push(matrix),
        }
    }
    let types: Vec<Type> = operands.iter().map(|&operand| builder.ty(operand)).collect();
    if !product.fits(result, &types) {
        return None;
    }
    let bits = builder.push(Op::MatrixProduct(product), result, &operands);
    let wide = builder.cast(Cast::Bits, bits, builder.ty(wide));
    match ty.element() {
        Type::F16 => Some(builder.cast(Cast::FloatTruncate, wide, ty)),
        Type::I16 => to_bfloat(builder, wide),
        _ => Some(wide),
    }
}

/// The bits of the nearest bfloat16, ties to even. `None` unless `x` holds `float`s.
#[cold]
pub fn to_bfloat(builder: &mut Builder, x: Value) -> Option<Value> {
    let ty = Some(builder.ty(x)).filter(|ty| ty.element() == Type::F32)?;
    let bits = builder.cast(Cast::Bits, x, ty.with_element(Type::I32));
    let result = builder.unary(Unary::ToBfloat, bits);
    Some(builder.cast(Cast::Truncate, result, ty.with_element(Type::I16)))
}

/// The `float` that a bfloat16's bits stand for. `None` unless `x` holds `i16`s.
#[cold]
pub fn from_bfloat(builder: &mut Builder, x: Value) -> Option<Value> {
    let ty = Some(builder.ty(x)).filter(|ty| ty.element() == Type::I16)?;
    let wide = builder.cast(Cast::ZeroExtend, x, ty.with_element(Type::I32));
    let bits = builder.binary_constant(Binary::Shl, wide, 16);
    Some(builder.cast(Cast::Bits, bits, ty.with_element(Type::F32)))
}
