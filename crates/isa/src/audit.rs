//! Checks of whole kernels, from any compiler, against this crate and against Intel's disassembler.

use crate::{Instruction, Opcode, Target, decode_all, encode, validate};

/// The flags with which `iga64 -d` prints what [`compare_listing`] expects.
pub const IGA_FLAGS: &[&str] = &["-n", "-Xprint-hex-floats", "-Xno-print-bfnexprs"];

/// The first instruction that fails a check.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("at byte {offset}: {problem}")]
pub struct Finding {
    /// The instruction's byte offset.
    pub offset: u32,
    /// What is wrong, with the instruction's text if it has one.
    pub problem: String,
}

/// Runs `check` on every instruction, and counts those that are not padding.
fn each(
    code: &[u8],
    target: &Target,
    mut check: impl FnMut(u32, &Instruction) -> Result<(), String>,
) -> Result<u32, Finding> {
    let mut count = 0;
    for (offset, instruction) in decode_all(code, target) {
        let instruction = instruction.map_err(|error| Finding { offset, problem: error.to_string() })?;
        check(offset, &instruction).map_err(|problem| Finding {
            offset,
            problem: format!("`{}`: {problem}", words(&format!("{:#}", instruction.text(target)))),
        })?;
        count += u32::from(instruction.opcode != Opcode::Illegal);
    }
    Ok(count)
}

/// A line without its comment, and with single spaces.
fn words(line: &str) -> String {
    line.split("//").next().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Checks that every instruction decodes, passes the validator and encodes to the same bytes. Gives their number.
pub fn round_trip(code: &[u8], target: &Target) -> Result<u32, Finding> {
    let mut bytes = Vec::new();
    each(code, target, |offset, instruction| {
        validate(instruction, target).map_err(|violation| violation.to_string())?;
        bytes.clear();
        encode(instruction, target).map_err(|violation| violation.to_string())?.append_to(&mut bytes);
        let original = &code[offset as usize..][..bytes.len()];
        if original == bytes { Ok(()) } else { Err(format!("{original:02x?} encodes again as {bytes:02x?}")) }
    })
}

/// Checks that `listing`, which `iga64` printed for `code` with [`IGA_FLAGS`], says what we do of every instruction.
/// Gives their number.
pub fn compare_listing(code: &[u8], listing: &str, target: &Target) -> Result<u32, Finding> {
    let mut lines = listing.lines().map(words).filter(|line| !line.is_empty() && !line.ends_with(':'));
    let count = each(code, target, |_, instruction| match lines.next() {
        Some(line) if line == words(&format!("{:#}", instruction.text(target))) => Ok(()),
        Some(line) => Err(format!("iga64 reads `{line}`")),
        None => Err("iga64's listing has ended".into()),
    })?;
    match lines.find(|line| line != Opcode::Illegal.name()) {
        Some(line) => {
            Err(Finding { offset: code.len() as u32, problem: format!("iga64 reads `{line}` after the end") })
        }
        None => Ok(count),
    }
}
