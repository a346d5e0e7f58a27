//! Buffers as NumPy's `.npy` files.
//!
//! A kernel sees the elements little-endian and in C order, however the file stores them.

use anyhow::{Context, Result, bail, ensure};
use npyz::{DType, Endianness, Field, NpyHeader, Order, TypeChar, WriteOptions, WriterBuilder};
use py_literal::Value;

use crate::element::{Element, little_endian};

const MAGIC: &[u8] = b"\x93NUMPY";

/// The elements that a preview shows.
const PREVIEW_LENGTH: usize = 16;

/// The type and shape of a buffer.
pub struct Layout {
    dtype: DType,
    shape: Vec<u64>,
}

impl Layout {
    pub fn new(element: Element, shape: &[u64]) -> Self {
        let order = if element.size == 1 { '|' } else { '<' };
        let code = format!("{order}{}", element.numpy_code()).parse().expect("NumPy has each of our types");
        Self { dtype: DType::Plain(code), shape: shape.to_vec() }
    }

    pub fn shape(&self) -> &[u64] {
        &self.shape
    }

    /// The layout and the elements of a file.
    pub fn read(file: &[u8]) -> Result<(Self, Vec<u8>)> {
        let mut file = file.strip_prefix(MAGIC).context("this is not a NumPy .npy file")?;
        let header = read_header(&mut file).context("its NumPy header cannot be read")?;
        let layout = Self { dtype: header.dtype(), shape: header.shape().to_vec() };
        let size = layout.dtype.num_bytes().filter(|_| !header.uses_pickled_array());
        let size = size.context("arrays of Python objects are not supported")?;
        let needed = layout.shape.iter().try_fold(size as u64, |bytes, &length| bytes.checked_mul(length));
        ensure!(needed == Some(file.len() as u64), "its {} bytes of data do not make {layout}", file.len());
        let mut bytes = file.to_vec();
        if header.order() == Order::Fortran && !bytes.is_empty() {
            for (index, element) in bytes.chunks_mut(size).enumerate() {
                let (mut rest, mut place) = (index as u64, 0);
                for (length, stride) in layout.shape.iter().zip(header.strides()).rev() {
                    place += rest % length * stride;
                    rest /= length;
                }
                element.copy_from_slice(&file[place as usize * size..][..size]);
            }
        }
        swap_big_endian(&layout.dtype, &mut bytes);
        Ok((layout, bytes))
    }

    /// The file that holds these elements.
    pub fn write(&self, mut bytes: Vec<u8>) -> Result<Vec<u8>> {
        swap_big_endian(&self.dtype, &mut bytes);
        let options = WriteOptions::new_header_only().dtype(self.dtype.clone()).shape(&self.shape);
        let mut file = options.writer(Vec::new()).write_header_only()?;
        file.append(&mut bytes);
        Ok(file)
    }

    /// The type of the elements, unless they are structs or of a type that OpenCL C lacks.
    pub fn element(&self) -> Option<Element> {
        let DType::Plain(code) = &self.dtype else { return None };
        let kind = if code.type_char() == TypeChar::Bool { TypeChar::Uint } else { code.type_char() };
        Element::of_numpy(&format!("{}{}", kind.to_str(), code.size_field()))
    }

    /// The type, the shape and the first elements.
    pub fn preview(&self, bytes: &[u8]) -> String {
        let Some(element) = self.element() else { return self.to_string() };
        let shown: Vec<_> = bytes.chunks(element.size).take(PREVIEW_LENGTH).map(|each| element.show(each)).collect();
        let more = if bytes.len() > PREVIEW_LENGTH * element.size { " ..." } else { "" };
        format!("{self} = {}{more}", shown.join(" "))
    }
}

/// `npyz` reads neither Latin-1, which a header is before version 3, nor titles. So each is written anew for it.
fn read_header(file: &mut &[u8]) -> Result<NpyHeader> {
    let mut take = |count: usize| file.split_off(..count).context("it is cut short");
    let version = take(2)?[0];
    ensure!((1..=3).contains(&version), "the format's version {version} is not known");
    let length = little_endian(take(if version == 1 { 2 } else { 4 })?);
    let bytes = take(length as usize)?;
    let text: String =
        if version == 3 { str::from_utf8(bytes)?.into() } else { bytes.iter().copied().map(char::from).collect() };
    let Ok(Value::Dict(mut entries)) = text.trim_end().parse() else { bail!("it is not a dictionary of Python") };
    for (key, value) in &mut entries {
        match key.as_string().map(String::as_str) {
            Some("descr") => drop_titles(value),
            Some("shape") => ensure!(has_countable_elements(value), "its shape is impossible"),
            _ => {}
        }
    }
    let text = Value::Dict(entries).format_ascii()? + "\n";
    Ok(NpyHeader::from_reader(&[MAGIC, &[3, 0], &(text.len() as u32).to_le_bytes(), text.as_bytes()].concat()[..])?)
}

/// A field may be called `(title, name)`, as those of PyOpenCL's vectors are.
fn drop_titles(description: &mut Value) {
    let Value::List(fields) = description else { return };
    for field in fields {
        if let Value::Tuple(parts) = field
            && let [label, inner, ..] = &mut parts[..]
        {
            if let Some([_, name]) = label.as_tuple().map(Vec::as_slice) {
                *label = name.clone();
            }
            drop_titles(inner);
        }
    }
}

/// `npyz` multiplies the lengths unchecked.
fn has_countable_elements(shape: &Value) -> bool {
    let mut lengths = shape.as_tuple().or(shape.as_list()).into_iter().flatten().filter_map(Value::as_integer);
    lengths.try_fold(1_u64, |count, length| count.checked_mul(u64::try_from(length).ok()?.max(1))).is_some()
}

/// Reverses the bytes of each big-endian number in some elements.
fn swap_big_endian(dtype: &DType, bytes: &mut [u8]) {
    let Some(size @ 1..) = dtype.num_bytes() else { return };
    match dtype {
        DType::Plain(code) if code.endianness() == Endianness::Big => {
            let number = match code.type_char() {
                TypeChar::Complex => size / 2,
                TypeChar::UnicodeStr => 4,
                TypeChar::ByteStr | TypeChar::RawData => 1,
                _ => size,
            };
            bytes.chunks_mut(number).for_each(<[u8]>::reverse);
        }
        DType::Plain(_) => {}
        DType::Array(_, element) => swap_big_endian(element, bytes),
        DType::Record(fields) => {
            for mut record in bytes.chunks_mut(size) {
                for Field { dtype, .. } in fields {
                    swap_big_endian(dtype, record.split_off_mut(..dtype.num_bytes().unwrap_or(0)).unwrap_or_default());
                }
            }
        }
    }
}

impl std::fmt::Display for Layout {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let name = self.element().map_or_else(|| self.dtype.descr(), |element| element.name.to_owned());
        write!(formatter, "{name}{:?}", self.shape)
    }
}
