//! The rules: which instructions may be unfinished, and which conflicts hardware resolves by itself.
//!
//! The sources are IGC's `visa/LocalScheduler/SWSB_G4IR.cpp` and Mesa's `brw_lower_scoreboard.cpp`. Both run on
//! hardware, so what either of them counts on is allowed.

use xebec_isa::{Detail, Format, Instruction, Opcode, Pipe, SyncFunction, Token, TokenMode};

use super::footprint::{Footprint, register_name};
use crate::code::{Action, Code};
use crate::fault::{Executed, FaultKind, trap};

/// The in-order pipes, each with how many of its latest instructions may be unfinished (Mesa, `max_dist`).
const PIPES: [(Pipe, usize); 3] = [(Pipe::Integer, 10), (Pipe::Float, 10), (Pipe::Long, 14)];

/// The instructions of one thread that hardware might not have finished.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Board {
    /// For each of [`PIPES`], oldest first.
    in_order: [Vec<Pending>; 3],
    /// Oldest first.
    out_of_order: Vec<Holder>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Pending {
    index: u32,
    footprint: Footprint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Holder {
    pending: Pending,
    token: u8,
    has_read_sources: bool,
}

impl Board {
    /// Waits as the instruction's annotation says, checks it against what is left, and adds it.
    pub(super) fn issue(&mut self, code: &Code, index: usize, footprint: Footprint) -> Executed {
        if matches!(code.steps[index].action, Action::Refuse(_)) {
            return Ok(());
        }
        let instruction = &code.instructions[index];
        self.wait(code, instruction);
        let (pending, pipe) = (Pending { index: index as u32, footprint }, pipe_of(instruction));
        self.check_in_order(code, &pending, pipe)?;
        self.check_out_of_order(code, &pending)?;
        match (pipe, instruction.annotation.token) {
            (Some(pipe), _) => {
                let queue = &mut self.in_order[pipe];
                if queue.len() == PIPES[pipe].1 {
                    queue.remove(0);
                }
                queue.push(pending);
            }
            _ if !instruction.is_out_of_order() || instruction.ends_thread() => {}
            (_, Some(Token { id, mode: TokenMode::Set })) => {
                self.out_of_order.push(Holder { pending, token: id, has_read_sources: false });
            }
            _ => {
                return trap(
                    FaultKind::Hazard,
                    "an out-of-order instruction takes no token, so nothing can wait for it",
                );
            }
        }
        Ok(())
    }

    /// A jump takes longer than any in-order instruction. IGC counts distances only in the order of the code, and so
    /// relies on that in nearly every loop.
    pub(super) fn after_jump(&self) -> Board {
        Board { in_order: Default::default(), out_of_order: self.out_of_order.clone() }
    }

    fn wait(&mut self, code: &Code, instruction: &Instruction) {
        if let Some(distance) = instruction.annotation.distance {
            let named = if distance.pipe == Pipe::Inferred { inferred_pipe(instruction) } else { Some(distance.pipe) };
            for (queue, (pipe, _)) in self.in_order.iter_mut().zip(PIPES) {
                if named == Some(pipe) || named == Some(Pipe::All) {
                    queue.drain(..(queue.len() + 1).saturating_sub(distance.count.max(1).into()));
                }
            }
        }
        if let Some(token) = instruction.annotation.token {
            // Taking a token waits until its last holder has finished.
            self.wait_for_tokens(code, 1 << (token.id % 32), token.mode != TokenMode::Source);
        }
        if let Detail::Sync(function @ (SyncFunction::AllRead | SyncFunction::AllWrite)) = instruction.detail {
            let tokens = instruction.sources[0].bits().map_or(u32::MAX, |mask| mask as u32);
            self.wait_for_tokens(code, tokens, function == SyncFunction::AllWrite);
        }
    }

    fn wait_for_tokens(&mut self, code: &Code, tokens: u32, until_finished: bool) {
        let awaited = |holder: &Holder| tokens >> (holder.token % 32) & 1 == 1;
        for position in 0..self.out_of_order.len() {
            let holder = self.out_of_order[position];
            if awaited(&holder) {
                for earlier in &mut self.out_of_order[..position] {
                    earlier.has_read_sources |= reads_in_order(code, &earlier.pending, &holder.pending);
                }
                self.out_of_order[position].has_read_sources = true;
            }
        }
        self.out_of_order.retain(|holder| {
            let harmless = holder.has_read_sources && !holder.pending.footprint.writes_anything();
            !(harmless || (until_finished && awaited(holder)))
        });
    }

    fn check_in_order(&self, code: &Code, current: &Pending, own_pipe: Option<usize>) -> Executed {
        let (instruction, footprint) = (&code.instructions[current.index as usize], &current.footprint);
        // An access to a register that the scoreboard does not follow must run alone: it waits for all before it, and
        // the next instruction waits for it.
        let alone = footprint.names_untracked_register();
        let executes = own_pipe.is_some() || instruction.is_out_of_order();
        for (pipe, queue) in self.in_order.iter().enumerate() {
            for (distance, earlier) in (1..).zip(queue.iter().rev()) {
                let conflict = if alone || (executes && earlier.footprint.names_untracked_register()) {
                    Some(Conflict::Untracked)
                } else if own_pipe == Some(pipe) {
                    // A pipe reads in order and writes in order.
                    footprint.reads_result_of(&earlier.footprint).map(Conflict::ReadAfterWrite)
                } else {
                    conflict(footprint, &earlier.footprint, true)
                };
                if let Some(conflict) = conflict {
                    let letter = ["I", "F", "L"][pipe];
                    return conflict.report(code, earlier, &format!("{letter}@{}", distance.min(7)));
                }
            }
        }
        Ok(())
    }

    fn check_out_of_order(&self, code: &Code, current: &Pending) -> Executed {
        for Holder { pending: earlier, token, has_read_sources } in &self.out_of_order {
            let sources_at_risk = !has_read_sources && !reads_in_order(code, earlier, current);
            if let Some(conflict) = conflict(&current.footprint, &earlier.footprint, sources_at_risk) {
                let part = if matches!(conflict, Conflict::WriteAfterRead(_)) { "src" } else { "dst" };
                return conflict.report(code, earlier, &format!("${token}.{part}"));
            }
        }
        Ok(())
    }
}

/// The position in [`PIPES`] of the pipe that executes an in-order instruction (IGC, `getInstructionPipeXe`).
fn pipe_of(instruction: &Instruction) -> Option<usize> {
    let sources = instruction.used_sources().iter().map(|source| source.ty);
    let pipe = match instruction.opcode.format() {
        _ if instruction.is_out_of_order() => return None,
        Format::Bare | Format::Sync => return None,
        Format::Branch => Pipe::Integer,
        _ if sources.chain([instruction.destination.ty]).any(|ty| ty.bytes() == 8) => Pipe::Long,
        _ if instruction.destination.ty.is_float() => Pipe::Float,
        _ => Pipe::Integer,
    };
    PIPES.iter().position(|(candidate, _)| *candidate == pipe)
}

/// The pipe that a bare `@n` means: that of the sources' types (Mesa, `inferred_sync_pipe`). For an instruction with
/// no typed source the two compilers disagree, so nothing is guaranteed.
fn inferred_pipe(instruction: &Instruction) -> Option<Pipe> {
    let sources = instruction.used_sources();
    match instruction.opcode.format() {
        Format::Bare | Format::Sync | Format::Branch | Format::Send => None,
        _ if sources.iter().any(|source| source.ty.bytes() == 8) => Some(Pipe::Long),
        _ if sources.iter().any(|source| !source.ty.is_float()) => Some(Pipe::Integer),
        _ => Some(Pipe::Float),
    }
}

/// Whether `later` cannot get ahead of `earlier` in reading its sources: both queue for one unit, under one mask
/// (IGC, `WARDepRequired`).
fn reads_in_order(code: &Code, earlier: &Pending, later: &Pending) -> bool {
    let [first, second] = [earlier, later].map(|pending| &code.instructions[pending.index as usize]);
    let same_unit = match [earlier, later].map(|pending| &code.steps[pending.index as usize].action) {
        [Action::Send(first), Action::Send(second)] => first.unit == second.unit,
        _ => first.opcode == Opcode::Math && second.opcode == Opcode::Math,
    };
    let same_predicate = match (first.predicate, second.predicate) {
        (Some(_), Some(_)) => first.flag == second.flag,
        (None, None) => !first.no_mask && !second.no_mask,
        _ => false,
    };
    same_unit && same_predicate && (first.lanes, first.first_lane) == (second.lanes, second.first_lane)
}

/// A clash with an unfinished instruction, at a byte of the register files.
#[derive(Clone, Copy)]
enum Conflict {
    ReadAfterWrite(usize),
    WriteAfterWrite(usize),
    WriteAfterRead(usize),
    Untracked,
}

fn conflict(current: &Footprint, earlier: &Footprint, sources_at_risk: bool) -> Option<Conflict> {
    let after_read = || current.overwrites_source_of(earlier).filter(|_| sources_at_risk);
    (current.reads_result_of(earlier).map(Conflict::ReadAfterWrite))
        .or_else(|| current.overwrites_result_of(earlier).map(Conflict::WriteAfterWrite))
        .or_else(|| after_read().map(Conflict::WriteAfterRead))
}

impl Conflict {
    fn report(self, code: &Code, earlier: &Pending, remedy: &str) -> Executed {
        let name = |byte| register_name(&code.layout, byte);
        let clash = match self {
            Conflict::ReadAfterWrite(byte) => format!("read after write of {}", name(byte)),
            Conflict::WriteAfterWrite(byte) => format!("write after write of {}", name(byte)),
            Conflict::WriteAfterRead(byte) => format!("write after read of {}", name(byte)),
            Conflict::Untracked => "an access to a state or control register must run alone".to_owned(),
        };
        let (offset, text) = (code.offsets[earlier.index as usize], code.text(earlier.index as usize));
        trap(FaultKind::Hazard, format!("{clash}: nothing waits ({remedy}) for `{text}` at offset {offset:#x}"))
    }
}
