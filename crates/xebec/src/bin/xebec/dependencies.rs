//! Dependency files, in the form that GCC's `-MD -MP` writes and that Make, Ninja and CMake read.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

/// A rule that makes the output depend on the inputs and the headers. Each header also gets an empty rule, so that
/// Make goes on when one is deleted.
pub fn rules(output: &Path, inputs: &[&Path], headers: &[PathBuf]) -> Result<Vec<u8>> {
    let mut text = [escape(output)?, b":".into()].concat();
    for path in inputs.iter().copied().chain(headers.iter().map(PathBuf::as_path)) {
        text.extend([b" \\\n  ".into(), escape(path)?].concat());
    }
    text.push(b'\n');
    for header in headers {
        text.extend([escape(header)?, b":\n".into()].concat());
    }
    Ok(text)
}

/// The readers take a path as bytes, which need not be UTF-8.
fn escape(path: &Path) -> Result<Vec<u8>> {
    let mut escaped = Vec::new();
    for &byte in path.as_os_str().as_encoded_bytes() {
        // Make and Ninja read these in different ways, or have no way to write them.
        if byte.is_ascii_control() || b"\\;=%|*?<>^`".contains(&byte) {
            bail!("a dependency file cannot name {path:?}, which has {:?} in it", char::from(byte));
        }
        match byte {
            b'$' => escaped.extend(b"$$"),
            b' ' | b'#' | b':' => escaped.extend([b'\\', byte]),
            _ => escaped.push(byte),
        }
    }
    Ok(escaped)
}
