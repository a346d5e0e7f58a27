//! OpenCL C's functions on images.

use xebec_ir::{Builder, Cast, Handle, ImageOp, Op, Property, Type, Value};

use super::Call;

/// What clang calls to make a sampler of a number.
pub(super) const SAMPLER_INITIALIZER: &str = "__translate_sampler_initializer";

pub(super) fn sampler(builder: &mut Builder, call: &Call) -> Option<Value> {
    let &[bits] = call.operands else { return None };
    Some(match builder.function.constant_bits(bits) {
        Some(bits) => builder.constant(Handle::SAMPLER, bits),
        None => builder.cast(Cast::IntToPointer, bits, Handle::SAMPLER),
    })
}

/// The forms with a level of detail or a sample's number are not known.
pub(super) fn function(builder: &mut Builder, name: &str, call: &Call) -> Option<Value> {
    let op = match (name, call.operands) {
        ("read_imagef" | "read_imagei" | "read_imageui" | "read_imageh", operands) => match *operands {
            [_, _] => ImageOp::Read,
            [_, sampler, _] if builder.ty(sampler) == Handle::SAMPLER => ImageOp::Sample,
            _ => return None,
        },
        ("write_imagef" | "write_imagei" | "write_imageui" | "write_imageh", [_, _, _]) => ImageOp::Write,
        (_, &[image]) => return query(builder, name.strip_prefix("get_image_")?, image, call.result),
        _ => return None,
    };
    Some(builder.push(Op::Image(op), call.result, call.operands))
}

fn query(builder: &mut Builder, name: &str, image: Value, result: Type) -> Option<Value> {
    use Property::{ArraySize, ChannelOrder, ChannelType, Depth, Height, Width};
    let properties: &[Property] = match name {
        "width" => &[Width],
        "height" => &[Height],
        "depth" => &[Depth],
        "array_size" => &[ArraySize],
        "channel_data_type" => &[ChannelType],
        "channel_order" => &[ChannelOrder],
        "dim" if result.lanes() == 2 => &[Width, Height],
        "dim" => &[Width, Height, Depth],
        _ => return None,
    };
    let ask = |&property| builder.push(Op::Image(ImageOp::Query(property)), Type::I32, &[image]);
    let mut answers: Vec<Value> = properties.iter().map(ask).collect();
    if !result.is_vector() {
        return Some(builder.resize(answers[0], result, false));
    }
    answers.resize(result.lanes(), builder.i32(0));
    Some(builder.push(Op::Build, result, &answers))
}
