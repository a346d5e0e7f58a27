//! Reads the tests in the `/*! … !*/` comment of a piglit program, as far as the corpus uses that format.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use xebec_witness::opencl::{Addressing, Argument, Call, Sampler};

use crate::element::{Element, Kind};

/// What a buffer that is only an output starts with, so that a missing store shows.
const UNWRITTEN: u8 = 0xa5;
/// Some tests reach a little past the length that they declare, which works because drivers allocate whole pages.
const PAGE: usize = 4096;

/// One `[test]` section.
pub struct Test {
    pub name: String,
    pub call: Call,
    pub expectations: Vec<Expectation>,
}

/// One `arg_out` line.
pub struct Expectation {
    pub argument: usize,
    pub element: Element,
    pub bytes: Vec<u8>,
    /// The absolute error allowed to floats.
    pub tolerance: f32,
}

type Section<'a> = Vec<(&'a str, &'a str)>;

pub fn parse(source: &str) -> Result<Vec<Test>> {
    let Some((header, _)) = source.split_once("/*!").and_then(|(_, rest)| rest.split_once("!*/")) else {
        return Ok(Vec::new());
    };
    let uncommented = header.lines().map(|line| line.split('#').next().unwrap_or_default().trim());
    let joined = uncommented.collect::<Vec<_>>().join("\n").replace("\\\n", " ");

    let mut config = Section::new();
    let mut sections: Vec<Section> = Vec::new();
    for line in joined.lines() {
        if line == "[test]" {
            sections.push(config.clone());
        } else if let Some((key, value)) = line.split_once(':') {
            sections.last_mut().unwrap_or(&mut config).push((key.trim(), value.trim()));
        }
    }
    sections.iter().map(parse_test).collect()
}

fn parse_test(section: &Section) -> Result<Test> {
    let get = |wanted: &str| section.iter().rev().find(|(key, _)| *key == wanted).map(|(_, value)| *value);
    let dimensions = get("dimensions").unwrap_or("1").parse()?;
    let sizes = |text: &str| text.split_whitespace().take(dimensions).map(str::parse).collect::<Result<Vec<u32>, _>>();
    let offset = sizes(get("global_offset").unwrap_or_default())?;

    let mut arguments = BTreeMap::new();
    let mut expectations = Vec::new();
    for (key, line) in section.iter().filter(|(key, _)| key.starts_with("arg_")) {
        let (index, mut argument, expectation) =
            parse_argument(line).with_context(|| format!("`{key}: {line:.60}`"))?;
        if *key == "arg_in" {
            arguments.insert(index, argument);
        } else {
            if let Argument::Buffer(bytes) | Argument::Image(_, bytes) = &mut argument {
                bytes.fill(UNWRITTEN);
            }
            arguments.entry(index).or_insert(argument);
            expectations.extend(expectation);
        }
    }
    ensure!(arguments.keys().copied().eq(0..arguments.len()), "an argument is missing");
    for argument in arguments.values_mut() {
        if let Argument::Buffer(bytes) = argument {
            bytes.resize(bytes.len().next_multiple_of(PAGE), UNWRITTEN);
        }
    }
    let call = Call {
        kernel: get("kernel_name").context("a test names no kernel")?.into(),
        global_size: sizes(get("global_size").unwrap_or("1 1 1"))?,
        local_size: get("local_size").map(sizes).transpose()?,
        global_offset: std::array::from_fn(|axis| offset.get(axis).copied().unwrap_or(0)),
        arguments: arguments.into_values().collect(),
    };
    Ok(Test { name: get("name").unwrap_or_default().into(), call, expectations })
}

/// Reads one of these, as an argument with its index and as what is expected of it:
///
/// - `INDEX TYPE VALUES`
/// - `INDEX buffer TYPE[COUNT] [repeat] VALUES [tolerance ERROR]`
/// - `INDEX image TYPE VALUES image_type 2d PROPERTIES [tolerance ERROR]`
/// - `INDEX sampler PROPERTIES`
fn parse_argument(line: &str) -> Result<(usize, Argument, Option<Expectation>)> {
    let (line, tolerance) = line.split_once("tolerance").unwrap_or((line, "0"));
    let words: Vec<&str> = line.split_whitespace().collect();
    let mut image_size = None;
    let (index, name, count, values) = match words[..] {
        [index, "sampler", ..] => return Ok((index.parse()?, Argument::Sampler(parse_sampler(&words)?), None)),
        [index, "image", name, ref rest @ ..] => {
            let is_plain = property(rest, "image_type")? == "2d"
                && property(rest, "image_channel_order")? == "RGBA"
                && !property(rest, "image_channel_data_type")?.contains("NORM");
            ensure!(is_plain, "only 2D images of RGBA floats or integers are supported");
            let size: [u32; 2] = [property(rest, "image_width")?.parse()?, property(rest, "image_height")?.parse()?];
            image_size = Some(size);
            let values = rest.split(|word| word.starts_with("image_")).next().unwrap_or_default();
            (index, name, Some(size[0] as usize * size[1] as usize), values)
        }
        [index, "buffer", array, ref values @ ..] => {
            let (name, count) = array.trim_end_matches(']').split_once('[').context("the buffer has no length")?;
            (index, name, Some(count.parse()?), values.strip_prefix(&["repeat"]).unwrap_or(values))
        }
        [index, name, ref values @ ..] => (index, name, None, values),
        _ => bail!("it has no type"),
    };
    let element = Element::parse(name).with_context(|| format!("type `{name}` is not supported"))?;
    let scalars = values.iter().map(|word| parse_scalar(element, word)).collect::<Result<Vec<_>>>()?;
    let mut scalars = scalars.into_iter().cycle();
    let mut bytes = Vec::new();
    for slot in 0..count.unwrap_or(1) * element.stride() {
        let is_padding = slot % element.stride() >= element.lanes;
        element.push(&mut bytes, if is_padding { 0 } else { scalars.next().context("it has no values")? });
    }
    let argument = match (image_size, count) {
        (Some(size), _) => Argument::Image(element.image(size).context("the type is not a texel")?, bytes.clone()),
        (None, Some(_)) => Argument::Buffer(bytes.clone()),
        (None, None) => Argument::Value(bytes.clone()),
    };
    let index = index.parse()?;
    Ok((index, argument, Some(Expectation { argument: index, element, bytes, tolerance: tolerance.trim().parse()? })))
}

/// The word after `name`.
fn property<'a>(words: &[&'a str], name: &str) -> Result<&'a str> {
    words.windows(2).find(|pair| pair[0] == name).map(|pair| pair[1]).with_context(|| format!("it has no `{name}`"))
}

fn parse_sampler(words: &[&str]) -> Result<Sampler> {
    let addressing = match property(words, "addressing_mode")? {
        "NONE" => Addressing::None,
        "CLAMP_TO_EDGE" => Addressing::ClampToEdge,
        "CLAMP" => Addressing::Clamp,
        "REPEAT" => Addressing::Repeat,
        "MIRRORED_REPEAT" => Addressing::MirroredRepeat,
        other => bail!("`{other}` is not an addressing mode"),
    };
    let (normalized, filter) = (property(words, "normalized_coords")?, property(words, "filter_mode")?);
    Ok(Sampler { normalized: normalized != "0", addressing, linear: filter == "LINEAR" })
}

fn parse_scalar(element: Element, word: &str) -> Result<u64> {
    if element.kind == Kind::Float {
        return Ok(word.parse::<f32>()?.to_bits().into());
    }
    // As C's `strtol` reads them.
    let magnitude = match word.trim_start_matches('-') {
        digits if digits.starts_with("0x") || digits.starts_with("0X") => u64::from_str_radix(&digits[2..], 16),
        digits if digits.starts_with('0') => u64::from_str_radix(digits, 8),
        digits => digits.parse(),
    }?;
    Ok(if word.starts_with('-') { magnitude.wrapping_neg() } else { magnitude })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::element::word_bytes;

    const HEADER: &str = "/*!
        [config]
        kernel_name: shared   # a comment
        [test]
        dimensions: 2
        global_size: 4 2 0
        arg_out: 0 buffer float[2] repeat 1.5 \\
                 tolerance 0.25
        arg_in: 2 short3 -1 0x10 010
        arg_in: 1 buffer uchar[3] repeat 7 8
        !*/";

    #[test]
    fn a_test_becomes_a_call() {
        let call = &parse(HEADER).unwrap()[0].call;
        assert_eq!((call.kernel.as_str(), &call.global_size[..], &call.local_size), ("shared", &[4, 2][..], &None));
        assert!(matches!(&call.arguments[1], Argument::Buffer(bytes) if bytes.starts_with(&[7, 8, 7, UNWRITTEN])));
        assert_eq!(call.arguments[2], Argument::Value(vec![255, 255, 16, 0, 8, 0, 0, 0]));
    }

    #[test]
    fn results_are_held_to_the_stated_tolerance() {
        let test = &parse(HEADER).unwrap()[0];
        let passes = |last: f32| test.check(&vec![word_bytes([1.5, last].map(f32::to_bits))]).is_ok();
        assert!(passes(1.7) && !passes(1.8) && !passes(f32::NAN));
    }
}
