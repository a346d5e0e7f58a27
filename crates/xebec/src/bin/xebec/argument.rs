//! What `--arg` and `--save` say.

use std::path::PathBuf;

use crate::element::Element;

/// The most dimensions of a launch.
const MAX_DIMENSIONS: usize = 3;

#[derive(Clone, Debug)]
pub enum Spec {
    File(PathBuf),
    Zeros(Element, u64),
    Local(u32),
    Value(Element, Vec<u8>),
}

pub fn parse_spec(text: &str) -> Result<Spec, String> {
    if text.to_ascii_lowercase().ends_with(".npy") {
        return Ok(Spec::File(text.into()));
    }
    match text.split_once(':') {
        Some(("local", bytes)) => Ok(Spec::Local(positive(bytes)?)),
        Some(("zeros", rest)) => {
            let (element, count) = rest.split_once(':').ok_or("write zeros:TYPE:COUNT, such as zeros:f32:64")?;
            Ok(Spec::Zeros(Element::named(element)?, positive(count)?))
        }
        Some((element, values)) => {
            let element = Element::named(element)?;
            let values = values.split(',').map(|value| element.parse(value));
            Ok(Spec::Value(element, values.collect::<Result<Vec<_>, _>>()?.concat()))
        }
        None => Err("write FILE.npy, zeros:TYPE:COUNT, local:BYTES, or a typed value such as f32:2.5".into()),
    }
}

/// A size in one to three dimensions.
#[derive(Clone, Debug)]
pub struct Size(pub Vec<u32>);

pub fn parse_size(text: &str) -> Result<Size, String> {
    let sizes = text.split(',').map(positive).collect::<Result<Vec<_>, _>>()?;
    if sizes.len() > MAX_DIMENSIONS { Err("there are at most three dimensions".into()) } else { Ok(Size(sizes)) }
}

pub fn parse_save(text: &str) -> Result<(usize, PathBuf), String> {
    let parts = text.split_once('=').filter(|(_, file)| !file.is_empty());
    let save = parts.and_then(|(index, file)| Some((index.trim().parse().ok()?, file.into())));
    save.ok_or_else(|| "write INDEX=FILE.npy, such as 0=y.npy".into())
}

fn positive<T: TryFrom<u64>>(text: &str) -> Result<T, String> {
    let number = text.trim().parse::<u64>().ok().filter(|&number| number > 0);
    let number = number.ok_or_else(|| format!("`{text}` is not a whole number above zero"))?;
    number.try_into().map_err(|_| format!("{number} is too large"))
}
