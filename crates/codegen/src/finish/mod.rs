//! The last stage: from instructions with physical registers to bytes that the hardware runs correctly.
//!
//! It applies the [`workarounds`], writes the software [`scoreboard`], and then [`layout`] compacts the instructions
//! and resolves the labels.

mod blocks;
mod layout;
mod listing;
mod scoreboard;
mod workarounds;

use layout::Writer;
pub(crate) use layout::{IMMEDIATE_OFFSET, padded};
use listing::Piece;
pub use listing::{Code, Label, Line, Listing};
use scoreboard::Carried;
use workarounds::Workarounds;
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

/// Turns a listing into machine code. A kernel's may come in pieces, so that a long one never exists whole.
pub struct Finisher<'a> {
    target: &'a Target,
    options: Options,
    has_begun: bool,
    workarounds: Workarounds,
    carried: Carried,
    writer: Writer<'a>,
    fault: Option<InvalidInstruction>,
}

impl<'a> Finisher<'a> {
    /// One for a single kernel or function.
    pub fn new(target: &'a Target, options: Options) -> Self {
        let (workarounds, carried, writer) = (Workarounds::default(), Carried::default(), Writer::new(target));
        Finisher { target, options, has_begun: false, workarounds, carried, writer, fault: None }
    }

    /// Takes a kernel's lines so far out of its listing. No later branch may go back to any of them.
    ///
    /// # Panics
    /// Unless the listing [can be cut](Listing::can_be_cut).
    pub fn take(&mut self, listing: &mut Listing) {
        assert!(listing.can_be_cut());
        if self.fault.is_none() {
            self.fault = self.add(listing, false).err();
        }
        listing.clear();
    }

    /// Takes the last piece, and gives the code of all, or the first fault in any.
    ///
    /// # Panics
    /// If the listing is empty, or a branch's label is not before a line.
    pub fn finish(mut self, mut listing: Listing) -> Result<Code, InvalidInstruction> {
        self.fault.take().map_or(Ok(()), Err)?;
        self.add(&mut listing, true)?;
        Ok(Code { needs_fence: self.workarounds.needs_fence(), ..self.writer.end(&listing)? })
    }

    fn add(&mut self, listing: &mut Listing, is_last: bool) -> Result<(), InvalidInstruction> {
        let (target, options) = (self.target, self.options);
        let (is_first, is_function) =
            (!std::mem::replace(&mut self.has_begun, true), is_last && !listing.ends_thread());
        let piece = Piece { starts_kernel: is_first && !is_function, starts_function: is_function, is_last };
        self.workarounds.apply(listing, piece, target, options);
        let validate = options.validate || cfg!(debug_assertions);
        let mut branches = Vec::new();
        for (index, line) in listing.lines.iter().enumerate() {
            let mut result = check_control_flow(line, is_last && index + 1 == listing.lines.len());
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
            true => scoreboard::wait_for_everything(listing, &mut self.carried, target),
            false => {
                let blocks = blocks::blocks(listing, &branches, self.carried.entries(listing));
                scoreboard::annotate(listing, piece, &blocks, &mut self.carried, target, options.large_register_file)
            }
        };
        self.writer.lay_out(listing, &syncs)
    }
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
