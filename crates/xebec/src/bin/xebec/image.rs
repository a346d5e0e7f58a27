//! The images and samplers of `xebec run`.

use anyhow::{Context, Result, bail, ensure};
use xebec_sim::{
    Buffer, ChannelOrder, ChannelType, Image, ImageFormat, ImageType, Sampler, SamplerAddressing, SamplerFilter,
};

use crate::array::Layout;

/// What follows `sampler:`.
pub fn parse_sampler(text: &str) -> Result<Sampler, String> {
    let (mut normalized, mut addressing, mut filter) = (false, None, None);
    for word in text.split(',').map(str::trim) {
        let repeats = match word {
            "normalized" => std::mem::replace(&mut normalized, true),
            "nearest" => filter.replace(SamplerFilter::Nearest).is_some(),
            "linear" => filter.replace(SamplerFilter::Linear).is_some(),
            "none" => addressing.replace(SamplerAddressing::None).is_some(),
            "clamp" => addressing.replace(SamplerAddressing::ClampBorder).is_some(),
            "clamp-to-edge" => addressing.replace(SamplerAddressing::ClampEdge).is_some(),
            "repeat" => addressing.replace(SamplerAddressing::Repeat).is_some(),
            "mirrored-repeat" => addressing.replace(SamplerAddressing::Mirror).is_some(),
            _ => {
                return Err(format!(
                    "`{word}` is not one of normalized, nearest, linear, none, clamp, clamp-to-edge, repeat, mirrored-repeat"
                ));
            }
        };
        if repeats {
            return Err(format!("`{word}` sets what an earlier word has set"));
        }
    }
    if matches!(addressing, Some(SamplerAddressing::Repeat | SamplerAddressing::Mirror)) && !normalized {
        return Err("only `normalized` coordinates can repeat".into());
    }
    let addressing = addressing.unwrap_or(SamplerAddressing::ClampEdge);
    Ok(Sampler { normalized, addressing, filter: filter.unwrap_or(SamplerFilter::Nearest) })
}

/// An array as an image of the parameter's kind. Its axes are the image's with X last, and then perhaps the channels.
pub fn of_array(kind: ImageType, layout: &Layout, normalized: bool, buffer: Buffer) -> Result<Image> {
    let (axes, has_layers) = Image::axes(kind);
    let axes = axes + usize::from(has_layers);
    let is_depth = matches!(kind, ImageType::Image2dDepth | ImageType::Image2dArrayDepth);
    let (extents, order) = match layout.shape().split_at_checked(axes) {
        Some((extents, [] | [1])) => (extents, if is_depth { ChannelOrder::Depth } else { ChannelOrder::R }),
        _ if is_depth => bail!("{layout} is no {kind}: that has {axes} axes and one channel"),
        Some((extents, [2])) => (extents, ChannelOrder::Rg),
        Some((extents, [4])) => (extents, ChannelOrder::Rgba),
        _ => bail!("{layout} is no {kind}: that has {axes} axes, and may have one more for 1, 2 or 4 channels"),
    };
    let data_type = match (layout.element().map(|element| element.name), normalized) {
        (Some("u8"), true) => ChannelType::Unorm8,
        (Some("i8"), true) => ChannelType::Snorm8,
        (Some("u16"), true) => ChannelType::Unorm16,
        (Some("i16"), true) => ChannelType::Snorm16,
        (_, true) => bail!("only integers of 8 or 16 bits can be `normalized`, not {layout}"),
        (Some("u8"), _) => ChannelType::Unsigned8,
        (Some("i8"), _) => ChannelType::Signed8,
        (Some("u16"), _) => ChannelType::Unsigned16,
        (Some("i16"), _) => ChannelType::Signed16,
        (Some("u32"), _) => ChannelType::Unsigned32,
        (Some("i32"), _) => ChannelType::Signed32,
        (Some("f16"), _) => ChannelType::Half,
        (Some("f32"), _) => ChannelType::Float,
        _ => bail!("an image's channels are numbers of at most 32 bits, not {layout}"),
    };
    ensure!(
        !is_depth || matches!(data_type, ChannelType::Float | ChannelType::Unorm16),
        "a depth is an f32, or a `normalized` u16"
    );
    let mut size = [1; 3];
    for (size, &extent) in size.iter_mut().zip(extents.iter().rev()) {
        *size = extent.try_into().ok().with_context(|| format!("{layout} is too large for an image"))?;
    }
    Ok(Image::packed(kind, ImageFormat { order, data_type }, size, buffer))
}
