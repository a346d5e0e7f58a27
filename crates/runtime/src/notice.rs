//! What a library says on the application's standard error.

use std::fmt::Display;
use std::io::Write;

/// Writes one line, in one piece. If the stream is closed, there is nowhere to say so.
pub fn say(text: impl Display) {
    std::io::stderr().write_all(format!("xebec: {text}\n").as_bytes()).ok();
}
