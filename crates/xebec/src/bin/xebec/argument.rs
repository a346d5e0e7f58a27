//! What `--arg` and `--save` say.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use xebec_sim::Sampler;

use crate::element::Element;
use crate::image::parse_sampler;

/// The most dimensions of a launch.
const MAX_DIMENSIONS: usize = 3;

#[derive(Clone, Debug)]
pub enum Spec {
    Buffer(Contents),
    /// `normalized` integers stand for floats from 0 or -1 to 1.
    Image {
        contents: Contents,
        normalized: bool,
    },
    Sampler(Sampler),
    Local(u32),
    Value(Element, Vec<u8>),
}

/// Where an array comes from.
#[derive(Clone, Debug)]
pub enum Contents {
    File(PathBuf),
    /// With this shape.
    Zeros(Element, Vec<u64>),
}

impl Spec {
    pub fn contents(&self) -> Option<&Contents> {
        match self {
            Spec::Buffer(contents) | Spec::Image { contents, .. } => Some(contents),
            _ => None,
        }
    }
}

/// `None` if the text names no array. A path need not be UTF-8.
fn parse_contents(exact: &[u8]) -> Result<Option<Contents>, String> {
    let text = String::from_utf8_lossy(exact);
    if text.to_ascii_lowercase().ends_with(".npy") {
        return Ok(Some(Contents::File(OsStr::from_bytes(exact).into())));
    }
    let Some(rest) = text.strip_prefix("zeros:") else { return Ok(None) };
    let (element, shape) = rest.split_once(':').ok_or("write zeros:TYPE:COUNT, such as zeros:f32:64")?;
    Ok(Some(Contents::Zeros(Element::named(element)?, shape.split(',').map(positive).collect::<Result<_, _>>()?)))
}

pub fn parse_spec(text: OsString) -> Result<Spec, String> {
    if let Some(rest) = text.as_bytes().strip_prefix(b"image:") {
        let array = rest.strip_prefix(b"normalized:");
        let contents = parse_contents(array.unwrap_or(rest))?
            .ok_or("write image:FILE.npy or image:zeros:TYPE:SHAPE, such as image:zeros:f32:480,640,4")?;
        return Ok(Spec::Image { contents, normalized: array.is_some() });
    } else if let Some(contents) = parse_contents(text.as_bytes())? {
        return Ok(Spec::Buffer(contents));
    }
    match text.to_string_lossy().split_once(':') {
        Some(("local", bytes)) => Ok(Spec::Local(positive(bytes)?)),
        Some(("sampler", words)) => Ok(Spec::Sampler(parse_sampler(words)?)),
        Some((element, values)) => {
            let element = Element::named(element)?;
            let values = values.split(',').map(|value| element.parse(value));
            Ok(Spec::Value(element, values.collect::<Result<Vec<_>, _>>()?.concat()))
        }
        None => Err("write FILE.npy, zeros:TYPE:COUNT, local:BYTES, image:FILE.npy, sampler:MODES, or a typed value such as f32:2.5".into()),
    }
}

/// A size in one to three dimensions.
#[derive(Clone, Debug)]
pub struct Size(pub Vec<u32>);

pub fn parse_size(text: &str) -> Result<Size, String> {
    let sizes = text.split(',').map(positive).collect::<Result<Vec<_>, _>>()?;
    if sizes.len() > MAX_DIMENSIONS { Err("there are at most three dimensions".into()) } else { Ok(Size(sizes)) }
}

pub fn parse_save(text: OsString) -> Result<(usize, PathBuf), String> {
    let mut parts = text.as_bytes().splitn(2, |&byte| byte == b'=').map(OsStr::from_bytes);
    let index = parts.next().and_then(|index| index.to_str()?.trim().parse().ok());
    index
        .zip(parts.next().filter(|file| !file.is_empty()).map(Into::into))
        .ok_or_else(|| "write INDEX=FILE.npy, such as 0=y.npy".into())
}

fn positive<T: TryFrom<u64>>(text: &str) -> Result<T, String> {
    let number = text.trim().parse::<u64>().ok().filter(|&number| number > 0);
    let number = number.ok_or_else(|| format!("`{text}` is not a whole number above zero"))?;
    number.try_into().map_err(|_| format!("{number} is too large"))
}
