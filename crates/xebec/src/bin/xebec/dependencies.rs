//! Dependency files, in the form that GCC's `-MD -MP` writes and that Make, Ninja and CMake read.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

/// A rule that makes the output depend on the inputs and the headers. Each header also gets an empty rule, so that
/// Make goes on when one is deleted.
pub fn rules(output: &Path, inputs: &[&Path], headers: &[PathBuf]) -> Result<String> {
    let mut text = escape(output)? + ":";
    for path in inputs.iter().copied().chain(headers.iter().map(PathBuf::as_path)) {
        text += &format!(" \\\n  {}", escape(path)?);
    }
    text.push('\n');
    for header in headers {
        text += &format!("{}:\n", escape(header)?);
    }
    Ok(text)
}

fn escape(path: &Path) -> Result<String> {
    // Make and Ninja read these in different ways, or have no way to write them.
    let is_unsafe =
        |each: char| each.is_control() || "\\;=%|*?<>^`".contains(each) || each == char::REPLACEMENT_CHARACTER;
    let name = path.to_string_lossy();
    if let Some(found) = name.chars().find(|&each| is_unsafe(each)) {
        bail!("a dependency file cannot name {path:?}, which has {found:?} in it");
    }
    Ok(name.replace('$', "$$").replace(' ', "\\ ").replace('#', "\\#").replace(':', "\\:"))
}
