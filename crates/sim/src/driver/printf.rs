//! Turns the `printf` buffer into text, as NEO's `print_formatter.cpp` does when a kernel has ended.
//!
//! A record is the host's address of a format, then for each conversion a tag, a vector's length, and the value.

use std::ffi::CString;
use std::sync::Mutex;

use super::{PRINTF_ADDRESS, PRINTF_BYTES};
use crate::fault::{Fault, FaultKind};

/// The driver cuts the text of one call to fewer bytes than this.
const MAX_CALL_BYTES: usize = 16 << 10;

/// A full buffer could stand for gigabytes of text, since a record only names its format.
const MAX_TEXT_BYTES: usize = 256 << 20;

/// What IGC's code leaves in the place of a format when the buffer is full.
const FULL: u64 = 0xffff_ffff;

/// The letters that end a conversion.
const LETTERS: &[u8] = b"diouxXaAeEfFgGscp";

/// The text of the records. `strings` is the section `.data.const.string`, which lies at `strings_address`.
pub(crate) fn format(records: &[u8], strings: &[u8], strings_address: u64) -> Result<Vec<u8>, Fault> {
    let (mut reader, mut text) = (Reader { records, strings, strings_address, is_cut_short: false }, Vec::new());
    while format_record(&mut reader, &mut text)? {}
    Ok(text)
}

/// Which dwords of the buffer have been stored. A fault can stop a thread between reserving a record and filling it.
#[derive(Default)]
pub(crate) struct Stores(Mutex<Vec<bool>>);

impl Stores {
    /// Takes note of a store, if it is to the buffer.
    pub fn note(&self, address: u64, bytes: usize) {
        let offset = address.wrapping_sub(PRINTF_ADDRESS);
        if offset < PRINTF_BYTES as u64 {
            let (mut stored, end) = (self.0.lock().expect("no holder panics"), (offset as usize + bytes).div_ceil(4));
            let length = stored.len().max(end);
            stored.resize(length, false);
            stored[offset as usize / 4..end].fill(true);
        }
    }

    /// Like [`format`], for the complete records of a kernel that was stopped.
    pub fn format_complete(&self, mut records: &[u8], strings: &[u8], strings_address: u64) -> Vec<u8> {
        let (stored, mut text) = (self.0.lock().expect("no holder panics"), Vec::new());
        // The first dword is the cursor. A record is filled from its start, so each run of stored dwords starts with one.
        for run in stored.get(1..).unwrap_or_default().chunk_by(|one, next| one == next) {
            let part = records.split_off(..records.len().min(4 * run.len())).filter(|_| run[0]).unwrap_or_default();
            let (mut reader, mut end) =
                (Reader { records: part, strings, strings_address, is_cut_short: false }, text.len());
            while format_record(&mut reader, &mut text) == Ok(true) && !reader.is_cut_short {
                end = text.len();
            }
            text.truncate(end);
        }
        text
    }
}

/// Adds the text of the next record, and says whether there was one.
fn format_record(reader: &mut Reader, text: &mut Vec<u8>) -> Result<bool, Fault> {
    let Some(address) = reader.number(8).filter(|&address| address != FULL) else { return Ok(false) };
    if text.len() > MAX_TEXT_BYTES {
        let detail = format!("the calls of `printf` make more than {} MiB of text", MAX_TEXT_BYTES >> 20);
        return Err(Fault::new(FaultKind::OutOfMemory, detail));
    }
    let limit = text.len() + MAX_CALL_BYTES - 1;
    let mut format = reader.string(address)?;
    while let Some(start) = format.iter().position(|&byte| byte == b'%') {
        text.extend(&format[..start]);
        format = &format[start + 1..];
        if let Some(rest) = format.strip_prefix(b"%") {
            text.push(b'%');
            format = rest;
            continue;
        }
        let length = format.iter().position(|byte| LETTERS.contains(byte)).map_or(format.len(), |last| last + 1);
        let (conversion, rest) = format.split_at(length);
        for (index, value) in reader.argument(conversion)?.into_iter().enumerate() {
            if text.len() >= limit {
                break;
            }
            text.extend((index > 0).then_some(b','));
            text.extend(convert(conversion, value).unwrap_or_else(|| [b"%", conversion].concat()));
        }
        format = rest;
    }
    text.extend(format);
    text.truncate(limit);
    Ok(true)
}

#[derive(Clone, Copy)]
enum Value<'a> {
    /// Extended with its sign.
    Integer(i64),
    Float(f64),
    String(&'a [u8]),
}

struct Reader<'a> {
    records: &'a [u8],
    strings: &'a [u8],
    strings_address: u64,
    /// Whether a number has been asked for after the end.
    is_cut_short: bool,
}

impl<'a> Reader<'a> {
    fn number(&mut self, bytes: usize) -> Option<u64> {
        self.is_cut_short |= self.records.len() < bytes;
        Some(self.records.split_off(..bytes)?.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
    }

    fn string(&self, address: u64) -> Result<&'a [u8], Fault> {
        let rest = self.strings.get(address.wrapping_sub(self.strings_address) as usize..);
        rest.and_then(|rest| Some(&rest[..rest.iter().position(|&byte| byte == 0)?])).ok_or_else(|| {
            let detail =
                format!("`printf` has the driver read a string at {address:#x}, which is none of the program's");
            Fault::new(FaultKind::OutOfBounds, detail)
        })
    }

    /// The next argument's elements. There are none if the records have ended, or its tag is not known.
    fn argument(&mut self, conversion: &[u8]) -> Result<Vec<Value<'a>>, Fault> {
        let tag = self.number(4).unwrap_or(0);
        if conversion.ends_with(b"s") {
            let address = self.number(8).filter(|_| matches!(tag, 5 | 7));
            return address.into_iter().map(|address| self.string(address).map(Value::String)).collect();
        }
        // NEO's `PrintfDataType`, in which the vectors start at 9.
        let (bytes, is_float) = match tag {
            1 | 9 => (1, false),
            2 | 10 => (2, false),
            3 | 11 => (4, false),
            4 | 13 => (4, true),
            6 | 7 | 12 => (8, false),
            8 | 14 => (8, true),
            _ => return Ok(Vec::new()),
        };
        let count = if tag >= 9 { self.number(4).unwrap_or(0) as usize } else { 1 };
        let value = |bits: u64| match (bytes, is_float) {
            (4, true) => Value::Float(f32::from_bits(bits as u32).into()),
            (_, true) => Value::Float(f64::from_bits(bits)),
            _ => Value::Integer((bits << (64 - 8 * bytes)) as i64 >> (64 - 8 * bytes)),
        };
        let values = (0..count).map_while(|_| self.number(bytes)).map(value).collect();
        // Narrow elements lie side by side, and padding then makes up a dword for each.
        self.records = self.records.get(4_usize.saturating_sub(bytes) * count..).unwrap_or_default();
        Ok(values)
    }
}

/// One element's text, by the C library as in the driver. `None` if OpenCL C has no such conversion of such a value.
#[expect(unsafe_code, reason = "`snprintf` is a C function")]
fn convert(conversion: &[u8], value: Value) -> Option<Vec<u8>> {
    let (&letter, mut rest) = conversion.split_last()?;
    let mut take = |allowed: &[u8], most: usize| {
        let count = rest.iter().take(most).take_while(|byte| allowed.contains(byte)).count();
        rest.split_off(..count).unwrap_or_default()
    };
    const DIGITS: &[u8] = b"0123456789";
    // The flags, width and precision. Five digits say more than a call can print.
    let (flags, width, point) = (take(b"-+ #0", usize::MAX), take(DIGITS, 5), take(b".", 1));
    let style = [b"%", flags, width, point, take(DIGITS, 5 * point.len())].concat();
    if !take(b"v", 1).is_empty() {
        take(DIGITS, 2);
    }
    let bits = match rest {
        b"hh" => 8,
        b"h" => 16,
        b"" | b"hl" => 32,
        b"l" | b"ll" | b"z" | b"t" | b"j" => 64,
        _ => return None,
    };
    let c_format = |length: &[u8]| CString::new([&style, length, &[letter]].concat()).ok();
    let mut text = Vec::<u8>::with_capacity(MAX_CALL_BYTES);
    let (start, size) = (text.as_mut_ptr().cast(), MAX_CALL_BYTES);
    // SAFETY: each format has one conversion, without `*`, and is given an argument of its type. No more than `size`
    // bytes are written, and the length is set to those that were.
    unsafe {
        let length = match (letter, value) {
            (b'd' | b'i', Value::Integer(number)) => {
                libc::snprintf(start, size, c_format(b"ll")?.as_ptr(), number << (64 - bits) >> (64 - bits))
            }
            (b'o' | b'u' | b'x' | b'X', Value::Integer(number)) => {
                libc::snprintf(start, size, c_format(b"ll")?.as_ptr(), number as u64 & u64::MAX >> (64 - bits))
            }
            (b'c', Value::Integer(code)) => libc::snprintf(start, size, c_format(b"")?.as_ptr(), code as libc::c_int),
            (b'p', Value::Integer(address)) => {
                libc::snprintf(start, size, c_format(b"")?.as_ptr(), address as *const libc::c_void)
            }
            (b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G', Value::Float(number)) => {
                libc::snprintf(start, size, c_format(b"")?.as_ptr(), number)
            }
            (b's', Value::String(string)) => {
                libc::snprintf(start, size, c_format(b"")?.as_ptr(), CString::new(string).ok()?.as_ptr())
            }
            _ => return None,
        };
        text.set_len(usize::try_from(length).ok()?.min(size - 1));
    }
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_c_library_gets_no_format_that_reaches_for_memory_or_runs_long() {
        for conversion in ["n", "hhn", "*d", ".*d", "2$d", "s", "nd", "%d", "2000000000d", ".2000000000d"] {
            assert_eq!(convert(conversion.as_bytes(), Value::Integer(8)), None, "{conversion}");
        }
        assert_eq!(convert(b"ls", Value::String(b"abc")).unwrap(), b"abc");
        assert_eq!(convert(b"99999d", Value::Integer(8)).unwrap().len(), MAX_CALL_BYTES - 1);
    }

    #[test]
    fn a_string_on_the_host_is_not_read() {
        let record = [&64_u64.to_le_bytes()[..], &5_u32.to_le_bytes(), &c"host".as_ptr().addr().to_le_bytes()].concat();
        assert_eq!(format(&record, b"%s\0", 64).unwrap_err().kind, FaultKind::OutOfBounds);
    }

    #[test]
    fn text_is_bounded() {
        let (records, long) = (64_u64.to_le_bytes().repeat(1 << 19), [&[b'a'; MAX_CALL_BYTES][..], &[0]].concat());
        assert_eq!(format(&records, &long, 64).unwrap_err().kind, FaultKind::OutOfMemory);
    }

    #[test]
    fn unfinished_records_are_left_out() {
        let (stores, mut records) = (Stores::default(), Vec::new());
        for (value, stored) in [(1, 4), (2, 3), (3, 4), (4, 0), (5, 1), (0, 4), (7, 2)] {
            stores.note(PRINTF_ADDRESS + 4 + records.len() as u64, 4 * stored);
            let mut record = [64_u32, 0, 3, value];
            record[stored..].fill(0);
            records.extend(record.map(u32::to_le_bytes).concat());
        }
        assert_eq!(stores.format_complete(&records, b"<%d>\0", 64), b"<1><3><0>");
    }
}
