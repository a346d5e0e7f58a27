//! The rules: which instructions may be unfinished, and which conflicts hardware resolves by itself.
//!
//! The sources are IGC's `visa/LocalScheduler/SWSB_G4IR.cpp` and Mesa's `brw_lower_scoreboard.cpp`. Both run on
//! hardware, so what either of them counts on is allowed.

use xebec_isa::{Instruction, Opcode, SharedFunction, Token, TokenMode};

use super::footprint::{Footprint, register_name};
use super::waits::{PIPES, awaited_pipes, awaited_tokens, pipe_of};
use crate::code::{Action, Code};
use crate::fault::{Executed, FaultKind, Trap};
use crate::lanes::lanes_of;
use crate::message::{Request, Send, memory_bit};

/// Stands for the token of a `dpas` that has none yet. No mask of tokens has its bit.
const NO_TOKEN: u8 = 32;

/// The instructions of one thread that hardware might not have finished.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Board {
    /// For each of [`PIPES`], oldest first.
    in_order: [Vec<Pending>; PIPES.len()],
    /// Oldest first.
    out_of_order: Vec<Holder>,
    /// The index of the latest write that must be fenced before the thread ends.
    unfenced_write: Option<u32>,
    /// The kinds of memory that have been written since their last legacy fence, where all writes need one.
    uncommitted: u8,
}

/// What the check of a run leaves open, because it depends on the channels that are active.
#[derive(Debug, Default)]
pub(super) struct Doubts {
    pub tokens_taken: u32,
    pub reads: Vec<DoubtfulRead>,
}

/// A read of a register that an earlier run is still writing, both under the execution mask. On the two sides of a
/// divergent branch they concern different channels, and IGC does not wait.
#[derive(Debug)]
pub(super) struct DoubtfulRead {
    pub index: usize,
    pub token: usize,
    pub hazard: Box<Trap>,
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
    /// For a fence: the board's `unfenced_write` when it was issued.
    fenced_write: Option<u32>,
}

impl Board {
    /// Waits as the instruction's annotation says, checks it against what is left, and adds it.
    pub(super) fn issue(&mut self, code: &Code, index: usize, footprint: Footprint, doubts: &mut Doubts) -> Executed {
        if matches!(code.steps[index].action, Action::Refuse(_)) {
            return Ok(());
        }
        let instruction = &code.instructions[index];
        self.wait(code, instruction);
        let (pending, pipe) = (Pending { index: index as u32, footprint }, pipe_of(instruction, code.layout.target));
        self.check_in_order(code, &pending, pipe)?;
        self.check_out_of_order(code, &pending, doubts)?;
        if instruction.ends_thread() {
            self.check_end(code)?;
        }
        match (pipe, instruction.annotation.token) {
            (Some(pipe), _) => {
                let queue = &mut self.in_order[pipe];
                if queue.len() == PIPES[pipe].1 {
                    queue.remove(0);
                }
                queue.push(pending);
            }
            _ if !instruction.is_out_of_order(code.layout.target) || instruction.ends_thread() => {}
            (_, Some(Token { id, mode: TokenMode::Set })) => {
                let fenced_write = match send_at(code, pending.index) {
                    Some(Send { request: Request::Fence, unit: (SharedFunction::UntypedGlobal, _), .. }) => {
                        self.unfenced_write.take()
                    }
                    Some(Send { needs_fence: true, .. }) => {
                        self.unfenced_write = Some(pending.index);
                        None
                    }
                    _ => None,
                };
                if let Some(send) = send_at(code, pending.index)
                    && code.layout.target.workarounds.fence_all_writes_before_end
                {
                    self.uncommitted = self.uncommitted & !send.commits | send.writes;
                }
                self.out_of_order
                    .iter_mut()
                    .filter(|holder| holder.token == NO_TOKEN)
                    .for_each(|holder| holder.token = id % 32);
                self.out_of_order.push(Holder { pending, token: id % 32, has_read_sources: false, fenced_write });
                doubts.tokens_taken |= 1 << (id % 32);
            }
            // A chain of `dpas` issues as one, and its last member's token stands for all.
            _ if instruction.atomic
                && is_systolic(code, &pending)
                && code.instructions[index + 1].opcode == instruction.opcode =>
            {
                self.out_of_order.push(Holder {
                    pending,
                    token: NO_TOKEN,
                    has_read_sources: false,
                    fenced_write: None,
                });
            }
            _ => {
                return Err(hazard(
                    "an out-of-order instruction takes no token, so nothing can wait for it".to_owned(),
                ));
            }
        }
        Ok(())
    }

    /// A jump takes longer than any in-order instruction. IGC counts distances only in the order of the code, and so
    /// relies on that in nearly every loop.
    pub(super) fn jump(&mut self) {
        self.in_order = Default::default();
    }

    fn wait(&mut self, code: &Code, instruction: &Instruction) {
        if let Some(distance) = instruction.annotation.distance {
            for pipe in lanes_of(awaited_pipes(instruction, code.layout.target)) {
                let queue = &mut self.in_order[pipe];
                queue.drain(..(queue.len() + 1).saturating_sub(distance.count.max(1).into()));
            }
        }
        for (tokens, until_finished) in awaited_tokens(instruction) {
            self.wait_for_tokens(code, tokens, until_finished);
        }
    }

    fn wait_for_tokens(&mut self, code: &Code, tokens: u32, until_finished: bool) {
        let awaited = |holder: &Holder| u64::from(tokens) >> holder.token & 1 == 1;
        for position in 0..self.out_of_order.len() {
            let holder = self.out_of_order[position];
            if awaited(&holder) {
                for earlier in &mut self.out_of_order[..position] {
                    earlier.has_read_sources |= reads_in_order(code, &earlier.pending, &holder.pending);
                }
                self.out_of_order[position].has_read_sources = true;
            }
        }
        // The matrix engine finishes in order.
        let last_systolic =
            self.out_of_order.iter().rposition(|holder| awaited(holder) && is_systolic(code, &holder.pending));
        let mut position = 0;
        self.out_of_order.retain(|holder| {
            let is_overtaken = last_systolic.is_some_and(|last| position < last) && is_systolic(code, &holder.pending);
            position += 1;
            let harmless = holder.has_read_sources && !holder.pending.footprint.writes_anything();
            !(harmless || (until_finished && (awaited(holder) || is_overtaken)))
        });
    }

    fn check_in_order(&self, code: &Code, current: &Pending, own_pipe: Option<usize>) -> Executed {
        let (instruction, footprint) = (&code.instructions[current.index as usize], &current.footprint);
        // An access to a register that the scoreboard does not follow must run alone: it waits for all before it, and
        // the next instruction waits for it.
        let alone = footprint.names_untracked_register();
        let executes = own_pipe.is_some() || instruction.is_out_of_order(code.layout.target);
        for (pipe, queue) in self.in_order.iter().enumerate() {
            for (distance, earlier) in (1..).zip(queue.iter().rev()) {
                let conflict = if alone || (executes && earlier.footprint.names_untracked_register()) {
                    Some(Conflict::Rule("an access to a state or control register must run alone"))
                } else if own_pipe == Some(pipe) {
                    // A pipe reads in order and writes in order.
                    footprint.reads_result_of(&earlier.footprint).map(Conflict::ReadAfterWrite)
                } else {
                    (footprint.reads_result_of(&earlier.footprint).map(Conflict::ReadAfterWrite))
                        .or_else(|| footprint.overwrites_result_of(&earlier.footprint).map(Conflict::WriteAfterWrite))
                        .or_else(|| footprint.overwrites_source_of(&earlier.footprint).map(Conflict::WriteAfterRead))
                };
                if let Some(conflict) = conflict {
                    let letter = if code.layout.target.in_order_pipes == 1 { "" } else { ["I", "F", "L", "M"][pipe] };
                    return Err(conflict.report(code, earlier.index, &format!("{letter}@{}", distance.min(7))));
                }
            }
        }
        Ok(())
    }

    fn check_out_of_order(&self, code: &Code, current: &Pending, doubts: &mut Doubts) -> Executed {
        let is_masked = |pending: &Pending| !code.instructions[pending.index as usize].no_mask;
        for Holder { pending: earlier, token, has_read_sources, .. } in &self.out_of_order {
            let report = |conflict: Conflict, part| conflict.report(code, earlier.index, &format!("${token}.{part}"));
            if let Some(byte) = current.footprint.reads_result_of(&earlier.footprint) {
                let hazard = report(Conflict::ReadAfterWrite(byte), "dst");
                if *token == NO_TOKEN
                    || doubts.tokens_taken >> token & 1 == 1
                    || !is_masked(earlier)
                    || !is_masked(current)
                {
                    return Err(hazard);
                }
                doubts.reads.push(DoubtfulRead { index: current.index as usize, token: usize::from(*token), hazard });
            }
            // The matrix engine reads and writes in order.
            if is_systolic(code, earlier) && is_systolic(code, current) {
                continue;
            }
            if let Some(byte) = current.footprint.overwrites_result_of(&earlier.footprint) {
                return Err(report(Conflict::WriteAfterWrite(byte), "dst"));
            }
            if let Some(byte) = current.footprint.overwrites_source_of(&earlier.footprint)
                && !has_read_sources
                && !reads_in_order(code, earlier, current)
            {
                return Err(report(Conflict::WriteAfterRead(byte), "src"));
            }
        }
        Ok(())
    }

    /// The faults of the hardware that the end of a thread must wait its way around.
    fn check_end(&self, code: &Code) -> Executed {
        let workarounds = &code.layout.target.workarounds;
        if let Some(last) = self.in_order.iter().flatten().last().filter(|_| workarounds.end_waits_for_all_pipes) {
            return Err(Conflict::Rule("a thread must end with its pipes empty (workaround 14013672992)")
                .report(code, last.index, "A@1"));
        }
        let fences = self.out_of_order.iter().filter_map(|holder| send_at(code, holder.pending.index));
        let open = fences.fold(self.uncommitted, |open, send| open | send.commits);
        if open != 0 && workarounds.fence_all_writes_before_end {
            let memory = if open & memory_bit(false) == 0 { "local" } else { "global" };
            return Err(hazard(format!(
                "writes to {memory} memory need an awaited fence before the thread ends (workaround 1807084924)"
            )));
        }
        let unfenced = self.unfenced_write.or_else(|| self.out_of_order.iter().find_map(|holder| holder.fenced_write));
        match unfenced.filter(|_| workarounds.fence_before_end) {
            Some(write) => {
                let rule = Conflict::Rule(
                    "a write that passes the L1 cache must be fenced before the thread ends (workaround 22013689345)",
                );
                Err(rule.report(code, write, "an awaited `fence.ugm`"))
            }
            None => Ok(()),
        }
    }
}

fn is_systolic(code: &Code, pending: &Pending) -> bool {
    matches!(code.steps[pending.index as usize].action, Action::Systolic(_))
}

fn send_at(code: &Code, index: u32) -> Option<&Send> {
    if let Action::Send(send) = &code.steps[index as usize].action { Some(send) } else { None }
}

/// Whether `later` cannot get ahead of `earlier` in reading its sources: both queue for one unit, under one mask
/// (IGC, `WARDepRequired`).
fn reads_in_order(code: &Code, earlier: &Pending, later: &Pending) -> bool {
    let [first, second] = [earlier, later].map(|pending| &code.instructions[pending.index as usize]);
    if is_systolic(code, earlier) && is_systolic(code, later) {
        return true;
    }
    let same_unit = match [earlier, later].map(|pending| send_at(code, pending.index)) {
        [Some(first), Some(second)] => first.unit == second.unit,
        _ => first.opcode == Opcode::Math && second.opcode == Opcode::Math,
    };
    let same_predicate = match (first.predicate, second.predicate) {
        (Some(_), Some(_)) => first.flag == second.flag,
        (None, None) => !first.no_mask && !second.no_mask,
        _ => false,
    };
    same_unit && same_predicate && (first.lanes, first.first_lane) == (second.lanes, second.first_lane)
}

/// A clash with an unfinished instruction, at a byte of the register files or against a rule.
#[derive(Clone, Copy)]
enum Conflict {
    ReadAfterWrite(usize),
    WriteAfterWrite(usize),
    WriteAfterRead(usize),
    Rule(&'static str),
}

impl Conflict {
    fn report(self, code: &Code, earlier: u32, remedy: &str) -> Box<Trap> {
        let name = |byte| register_name(&code.layout, byte);
        let clash = match self {
            Conflict::ReadAfterWrite(byte) => format!("read after write of {}", name(byte)),
            Conflict::WriteAfterWrite(byte) => format!("write after write of {}", name(byte)),
            Conflict::WriteAfterRead(byte) => format!("write after read of {}", name(byte)),
            Conflict::Rule(rule) => rule.to_owned(),
        };
        let (offset, text) = (code.offsets[earlier as usize], code.text(earlier as usize));
        hazard(format!("{clash}: {remedy} is needed to wait for `{text}` at offset {offset:#x}"))
    }
}

fn hazard(detail: String) -> Box<Trap> {
    Box::new(Trap::new(FaultKind::Hazard, detail))
}
