//! Runs ocloc's commands on files in memory. They reach neither the disk nor another program.

use std::ffi::OsString;

use xebec_ocloc::{MemoryFile, Output, Session, Status};

/// The outputs, with the messages last, if the command succeeds.
pub fn run(words: impl IntoIterator<Item: Into<OsString>>, files: &[MemoryFile]) -> Option<Vec<Output>> {
    let mut session = Session::sealed(files);
    let status = xebec_ocloc::run(words.into_iter().map(Into::into).collect(), &mut session);
    let outputs = session.into_outputs();
    let messages = String::from_utf8_lossy(&outputs[outputs.len() - 1].1);
    // `multi` merges its lines' statuses, so only the message tells.
    assert!(!messages.contains("\nThis is a bug in Xebec"), "{messages}");
    (status == Status::SUCCESS).then_some(outputs)
}
