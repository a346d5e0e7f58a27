//! Functions on images: OpenCL C's, and SPIR-V's instructions as calls.

use xebec_ir::{Binary, Builder, Cast, Handle, ImageOp, Op, Property, Type, Value};

use super::Call;
use super::mangling::Symbol;
use crate::common::{KNOWN_IMAGE_OPERANDS, first_code};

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
    Some(answer(builder, properties, image, result))
}

fn answer(builder: &mut Builder, properties: &[Property], image: Value, result: Type) -> Value {
    let ask = |&property| {
        let answer = builder.push(Op::Image(ImageOp::Query(property)), Type::I32, &[image]);
        builder.resize(answer, result.element(), false)
    };
    let mut answers: Vec<Value> = properties.iter().map(ask).collect();
    if !result.is_vector() {
        return answers[0];
    }
    answers.resize(result.lanes(), builder.constant(result.element(), 0));
    builder.push(Op::Build, result, &answers)
}

/// `name` is without `__spirv_`.
pub(super) fn instruction(builder: &mut Builder, name: &str, symbol: Symbol, call: &Call) -> Option<Value> {
    use Property::{ArraySize, ChannelOrder, ChannelType, Depth, Height, Width};
    let name = name.split_once("_R").map_or(name, |(name, _)| name);
    let (op, operands, options) = match (name, call.operands) {
        ("SampledImage", &[image, sampler]) => return Some(combine(builder, image, sampler)),
        ("Image", &[sampled]) => return Some(separate(builder, sampled)?[0]),
        ("ImageSampleExplicitLod", &[sampled, at, ref options @ ..]) => {
            let [image, sampler] = separate(builder, sampled)?;
            (ImageOp::Sample, vec![image, sampler, at], options)
        }
        ("ImageRead", &[image, at, ref options @ ..]) => (ImageOp::Read, vec![image, at], options),
        ("ImageWrite", &[image, at, pixel, ref options @ ..]) => (ImageOp::Write, vec![image, at, pixel], options),
        ("ImageQueryOrder" | "ImageQueryFormat", &[image]) => {
            let property = if name == "ImageQueryOrder" { ChannelOrder } else { ChannelType };
            let code = answer(builder, &[property], image, call.result);
            return Some(builder.binary_constant(Binary::Sub, code, first_code(property)));
        }
        ("ImageQuerySize" | "ImageQuerySizeLod", &[image, ref levels @ ..]) if are_zero(builder, levels) => {
            let mut extents = [Width, Height, Depth].get(..call.result.lanes())?.to_vec();
            if let [_, .., last] = &mut extents[..]
                && symbol.image_is_array()?
            {
                *last = ArraySize;
            }
            return Some(answer(builder, &extents, image, call.result));
        }
        _ => return None,
    };
    let are_known = options.split_first().is_none_or(|(&mask, levels)| {
        builder.function.constant_bits(mask).is_some_and(|mask| mask & !u64::from(KNOWN_IMAGE_OPERANDS) == 0)
            && are_zero(builder, levels)
    });
    are_known.then(|| builder.push(Op::Image(op), call.result, &operands))
}

fn are_zero(builder: &Builder, levels: &[Value]) -> bool {
    levels.iter().all(|&level| builder.function.constant_bits(level) == Some(0))
}

/// A sampled image is one pointer in the text. It becomes the image's handle plus zero times the sampler's, from which
/// [`separate`] takes both: SPIR-V lets it reach its uses by no other way.
fn combine(builder: &mut Builder, image: Value, sampler: Value) -> Value {
    let sampler = builder.cast(Cast::PointerToInt, sampler, Type::I64);
    builder.push(Op::Offset(0), Handle::IMAGE, &[image, sampler])
}

fn separate(builder: &Builder, sampled: Value) -> Option<[Value; 2]> {
    let operands =
        |value: Value, op| Some(&builder.function[value]).filter(|it| it.op == op).map(|it| &it.operands[..]);
    let &[image, bits] = operands(sampled, Op::Offset(0))? else { return None };
    Some([image, *operands(bits, Op::Cast(Cast::PointerToInt))?.first()?])
}
