//! `multi`: one compilation for each line of a file. A failure does not stop the lines after it.

use std::path::{Path, PathBuf};

use crate::compile::{Request, compile};
use crate::status::{Failure, Result, fail};
use crate::words::Words;
use crate::{Session, Status, text};

pub fn run(mut words: Words, session: &mut Session) -> Result<()> {
    if words.next_flag().is_none() {
        fail!(INVALID_COMMAND_LINE, "`multi` needs a file of command lines");
    }
    let (file, mut list_file, mut quiet) = (PathBuf::from(words.operand()), None, false);
    while let Some(flag) = words.next_flag() {
        match flag.as_str() {
            "-output_file_list" => list_file = Some(words.output()?),
            "-q" => quiet = true,
            _ => return Err(words.unknown()),
        }
    }
    let text = text::normalize(&session.read(&file)?).map_err(|failure| failure.within(&file))?;
    let lines = (1..).zip(text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii));
    let (mut list, mut statuses) = (Vec::new(), Vec::new());
    for (number, line) in lines.filter(|(_, line)| !matches!(line, [] | [b'#', ..])) {
        if !quiet {
            session.say(format_args!("Command number {number}:"));
        }
        let result = build(&file, number, line, quiet, session);
        list.extend(result.as_deref().unwrap_or(Path::new("Unsuccessful build")).as_os_str().as_encoded_bytes());
        list.push(b'\n');
        let place = format!("{}:{number}", file.display());
        statuses.push(session.conclude(result.map(drop).map_err(|failure| failure.at(place))));
    }
    if statuses.is_empty() {
        fail!(INVALID_FILE, "{} has no command lines", file.display());
    }
    let outputs = Vec::from_iter(list_file.map(|list_file| (list_file, list)));
    session.save(Path::new(""), outputs)?;
    // As in ocloc, the status has the bits of every line's.
    let status = Status(statuses.iter().fold(0, |all, status| all | status.0));
    match statuses.iter().filter(|&&status| status != Status::SUCCESS).count() {
        0 => Ok(()),
        failed => Err(Failure(status, format!("{failed} of {} builds failed", statuses.len()))),
    }
}

/// Unless the line says otherwise, outputs are named by its number, in a folder that is named after the file.
fn build(file: &Path, number: usize, line: &[u8], quiet: bool, session: &mut Session) -> Result<PathBuf> {
    let mut folder = PathBuf::from(file.file_stem().unwrap_or_default());
    // A file with no extension has that name itself. ocloc then succeeds, and writes nothing.
    if session.is_in_the_way(&folder) {
        folder.add_extension("out");
    }
    let mut request = Request { folder, quiet, ..Request::default() };
    request.add_flags(Words::split(line)?)?;
    if request.whole_name.is_none() {
        request.base_name.get_or_insert_with(|| format!("build_no_{number}").into());
    }
    let output = compile(request, session)?;
    Ok(std::path::absolute(&output).unwrap_or(output))
}
