//! The text files that commands read. They stay bytes, since a path in one need not be UTF-8.

use xebec_pipeline::Input;

use crate::status::{Result, fail};

/// A file's text with plain line ends, whatever editor saved it.
pub fn normalize(bytes: &[u8]) -> Result<Vec<u8>> {
    let text = Input { bytes, path: None }.text();
    if text.contains(&0) {
        fail!(INVALID_FILE, "this is not UTF-8 text: if it is UTF-16, save it as UTF-8");
    }
    let kept = (0..text.len()).filter(|&index| !text[index..].starts_with(b"\r\n"));
    Ok(kept.map(|index| if text[index] == b'\r' { b'\n' } else { text[index] }).collect())
}

/// The same for a file that holds no paths.
pub fn decode(bytes: &[u8]) -> Result<String> {
    Ok(String::from_utf8_lossy(&normalize(bytes)?).into())
}

/// What comes before the first such mark, and after it.
pub fn split_once<'a>(text: &'a [u8], mark: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    let start = text.windows(mark.len()).position(|window| window == mark)?;
    Some((&text[..start], &text[start + mark.len()..]))
}
