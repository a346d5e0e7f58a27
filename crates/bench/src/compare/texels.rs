//! Lets the interpreter, which has no images, read those of a [`Call`](xebec_witness::opencl::Call).
//!
//! An image becomes a buffer, and a read becomes a load. Writes are dropped, since only the interpreter's faults are of
//! interest. What is not modelled, such as a filter, reaches `unreachable`, which is no evidence of anything.

use xebec_ir::{
    Access, Addressing, Binary, Builder, Cast, Function, Handle, ImageAccess, ImageOp, IntPredicate, Op, Property,
    Rewrite, SamplerState, Terminator, Type, Unary, Value,
};
use xebec_witness::opencl::ImageShape;

use crate::element::word_bytes;

const TEXEL_BYTES: u64 = 16;

/// The width and the height, padded to a texel; a texel of the border; and then the image's own.
pub fn buffer(ImageShape { size: [width, height], .. }: ImageShape, texels: &[u8]) -> Vec<u8> {
    [&word_bytes([width, height, 0, 0, 0, 0, 0, 0]), texels].concat()
}

/// Whether the kernel could read what it writes.
pub fn reads_its_writes(kernel: &Function) -> bool {
    kernel.parameters.iter().any(|parameter| matches!(parameter.handle, Some(Handle::Image(_, ImageAccess::ReadWrite))))
}

pub fn replace_images(function: &mut Function) {
    function.rewrite_all(|builder, value| {
        let (ty, operands) = (builder.ty(value), builder.function[value].operands.clone());
        let Op::Image(op) = builder.function[value].op else { return Rewrite::Keep };
        let has_whole_texels = ty.lanes() == 4 && ty.element().bits() == 32;
        Rewrite::Replace(match (op, &operands[..]) {
            (ImageOp::Write, _) => return Rewrite::Remove,
            (ImageOp::Query(Property::Width), &[image]) => extent(builder, image, 0),
            (ImageOp::Query(Property::Height), &[image]) => extent(builder, image, 1),
            (ImageOp::Read, &[image, at]) if has_whole_texels && builder.ty(at).is_vector() => {
                let clamps = builder.constant(Type::BOOL, 0);
                load(builder, ty, image, at, clamps)
            }
            (ImageOp::Sample, &[image, sampler, at]) if has_whole_texels && builder.ty(at).is_vector() => {
                let bits = builder.cast(Cast::PointerToInt, sampler, Type::I64);
                let [clamps, has_border, is_unaddressed] =
                    [Addressing::ClampToEdge, Addressing::Clamp, Addressing::None].map(|addressing| {
                        let state = SamplerState { addressing, normalized: false, linear: false };
                        builder.compare_constant(IntPredicate::Eq, bits, state.bits())
                    });
                let is_plain =
                    [has_border, is_unaddressed].into_iter().fold(clamps, |x, y| builder.binary(Binary::Or, x, y));
                give_up_unless(builder, is_plain);
                load(builder, ty, image, at, clamps)
            }
            _ => {
                let never = builder.constant(Type::BOOL, 0);
                give_up_unless(builder, never);
                builder.function.undefined(ty)
            }
        })
    });
}

fn give_up_unless(builder: &mut Builder, condition: Value) {
    let [rest, stop] = [(); 2].map(|()| builder.function.add_block());
    builder.branch(condition, rest, stop);
    builder.block = stop;
    builder.terminate(Terminator::Unreachable);
    builder.block = rest;
}

fn extent(builder: &mut Builder, image: Value, axis: usize) -> Value {
    let pointer = builder.offset_bytes(image, 4 * axis as u64);
    builder.load(Type::I32, pointer, Access::aligned(1))
}

/// The nearest texel. Outside the image that is the edge's if the sampler `clamps`, and else the border.
fn load(builder: &mut Builder, ty: Type, image: Value, at: Value, clamps: Value) -> Value {
    let (mut index, mut is_inside) = (builder.i32(0), builder.constant(Type::BOOL, 1));
    for axis in [1, 0] {
        let (mut x, size) = (builder.extract(at, axis), extent(builder, image, axis));
        if builder.ty(x).is_float() {
            // Beyond the integers, and for a NaN, the cast gives junk, which is outside any image.
            x = builder.unary(Unary::Floor, x);
            x = builder.cast(Cast::FloatToSigned, x, Type::I32);
        }
        let fits = builder.compare(IntPredicate::Ult, x, size);
        is_inside = builder.binary(Binary::And, is_inside, fits);
        let last = builder.binary_constant(Binary::Sub, size, 1);
        x = builder.binary_constant(Binary::SMax, x, 0);
        x = builder.binary(Binary::SMin, x, last);
        index = builder.binary(Binary::Mul, index, size);
        index = builder.binary(Binary::Add, index, x);
    }
    let (is_texel, border) = (builder.binary(Binary::Or, is_inside, clamps), builder.i32(1));
    index = builder.binary_constant(Binary::Add, index, 2);
    index = builder.select(is_texel, index, border);
    let pointer = builder.push(Op::Offset(TEXEL_BYTES), Handle::IMAGE, &[image, index]);
    builder.load(ty, pointer, Access::aligned(1))
}
