//! The options in files beside the input, which count when the command line has no build options.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use super::Request;
use crate::Session;
use crate::status::Result;
use crate::text::{normalize, split_once};
use crate::words::Words;

/// For `NAME.cl`, these are in `NAME_ocloc_options.txt`, `NAME_options.txt` and `NAME_internal_options.txt`.
pub fn add(request: &mut Request, session: &mut Session) -> Result<()> {
    let has_options = request.options.iter().any(|text| !text.is_empty()) || !request.device_options.is_empty();
    if has_options || request.file.extension().is_none() {
        return Ok(());
    }
    let stem = request.file.with_extension("");
    for ending in ["_ocloc_options.txt", "_options.txt", "_internal_options.txt"] {
        let path = PathBuf::from([stem.as_os_str(), ending.as_ref()].join("".as_ref()));
        let Some(bytes) = session.read_if_present(&path)? else { continue };
        let options = apply(request, ending, &bytes).map_err(|failure| failure.within(&path))?;
        if !request.quiet {
            session.say(format_args!("Building with the options in {}:\n{}", path.display(), options.display()));
        }
    }
    Ok(())
}

#[cold]
fn apply(request: &mut Request, ending: &str, bytes: &[u8]) -> Result<OsString> {
    let options = OsString::from_vec(without_comments(&normalize(bytes)?));
    match ending {
        "_ocloc_options.txt" => request.add_flags(Words::split(options.as_encoded_bytes())?)?,
        "_options.txt" => request.options = vec![options.clone()],
        _ => request.internal_options.push(options.clone()),
    }
    Ok(options)
}

/// Such a file may have comments as C has, usually for its licence.
fn without_comments(mut text: &[u8]) -> Vec<u8> {
    let mut parts = Vec::new();
    while let Some((before, rest)) = split_once(text, b"/*")
        && let Some((_, after)) = split_once(rest, b"*/")
    {
        parts.push(before);
        text = after;
    }
    parts.push(text);
    parts.join(&b' ').trim_ascii().to_vec()
}
