//! The last stage: from instructions with physical registers to bytes that the hardware runs correctly.
//!
//! It applies the [`workarounds`], writes the software [`scoreboard`], and then [`layout`] compacts the instructions
//! and resolves the labels.

mod blocks;
mod layout;
mod listing;
mod scoreboard;
mod workarounds;

pub(crate) use layout::{IMMEDIATE_OFFSET, padded};
pub use listing::{Code, Label, Line, Listing};
use xebec_isa::{Format, Instruction, Opcode, Target, Violation};

/// How to finish a kernel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Whether the kernel runs with the target's large register file.
    pub large_register_file: bool,
    /// Whether to check every instruction against the hardware's rules. A debug build always does.
    pub validate: bool,
    /// Makes each instruction wait for all before it: slow, but plainly safe, to tell whether a fault is the scoreboard's.
    pub wait_for_everything: bool,
    /// Whether a function that the kernel calls may have writes that must be fenced before the thread ends.
    pub callees_need_fence: bool,
}

/// An instruction that the hardware would not run as meant, which is a fault of the stage that made it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{instruction}` is not valid: {violation}")]
pub struct InvalidInstruction {
    /// The instruction as text.
    pub instruction: String,
    /// Its line's source position.
    pub position: u32,
    /// The rule that it breaks.
    pub violation: Violation,
}

impl InvalidInstruction {
    fn new(line: &Line, violation: Violation) -> InvalidInstruction {
        let instruction = line.instruction.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        InvalidInstruction { instruction, position: line.position, violation }
    }
}

/// Turns a kernel or a function into machine code.
///
/// # Panics
/// If the listing is empty, or a label is not before one of its lines.
pub fn finish(mut listing: Listing, target: &Target, options: Options) -> Result<Code, InvalidInstruction> {
    let needs_fence = workarounds::apply(&mut listing, target, options);
    let validate = options.validate || cfg!(debug_assertions);
    let mut branches = Vec::new();
    for (index, line) in listing.lines.iter().enumerate() {
        let mut result = check_control_flow(line, index + 1 == listing.lines.len());
        if validate {
            result = result
                .and_then(|()| xebec_isa::validate(&layout::with_offsets(line, |_| 16), target))
                .and_then(|()| workarounds::check(&line.instruction, target));
        }
        result.map_err(|violation| InvalidInstruction::new(line, violation))?;
        if line.jip.is_some() {
            branches.push(index);
        }
    }
    let syncs = match options.wait_for_everything {
        true => scoreboard::wait_for_everything(&mut listing, target),
        false => {
            let blocks = blocks::blocks(&listing, &branches);
            scoreboard::annotate(&mut listing, &blocks, target, options.large_register_file)
        }
    };
    Ok(Code { needs_fence, ..layout::lay_out(&listing, &syncs, target)? })
}

/// Nothing is left running across these, so each function's scoreboard is worked out alone.
fn leaves_function(instruction: &Instruction) -> bool {
    matches!(instruction.opcode, Opcode::Call | Opcode::Calla | Opcode::Ret)
}

/// The scoreboard is right only if it knows every way that control can go.
fn check_control_flow(line: &Line, is_last: bool) -> Result<(), Violation> {
    let opcode = line.instruction.opcode;
    let is_known = matches!(opcode, Opcode::Goto | Opcode::Join | Opcode::Jmpi);
    if opcode.format() == Format::Branch && !is_known && !leaves_function(&line.instruction) {
        Err(Violation("control flow must be `goto`, `join` or `jmpi`, a call or a return"))
    } else if line.jip.is_some() != is_known || line.uip.is_some() != opcode.has_uip() {
        Err(Violation("a line has a label for each of its instruction's targets, and no other"))
    } else if (line.instruction.ends_thread() || opcode == Opcode::Ret) != is_last {
        Err(Violation("the last instruction, and no other, must end the thread or return"))
    } else {
        Ok(())
    }
}
