//! A kernel's code, decoded and validated once.
//!
//! An instruction that cannot be executed becomes a refusal, which faults only if a thread reaches it: code ends in
//! padding, and a kernel may have paths that a launch does not take.

use xebec_isa::{Detail, File, Format, Instruction, Opcode, SyncFunction};

use crate::alu::fast::Fast;
use crate::alu::systolic::Systolic;
use crate::fault::{Executed, FaultKind, Trap, trap};
use crate::flow::Branch;
use crate::lanes::Gate;
use crate::message::Send;
use crate::registers::Layout;
use crate::scoreboard::Footprint;

/// The address of the shared functions. That of a kernel's own code is 0.
pub const SHARED_CODE: u32 = 0x4000_0000;

/// Four tables, each with an entry for every instruction.
pub(crate) struct Code {
    pub layout: Layout,
    pub steps: Vec<Step>,
    pub instructions: Vec<Instruction>,
    pub offsets: Vec<u32>,
    pub footprints: Vec<Footprint>,
}

/// What the interpreter's loop needs of an instruction.
pub(crate) struct Step {
    pub action: Action,
    /// The end of the straight run from here: within it nothing branches, waits, rejoins or follows a0.
    pub run_end: u32,
}

pub(crate) enum Action {
    Fast(Fast),
    General,
    /// Arithmetic that writes cr0, and so may raise an exception, or that reads its own address.
    Control,
    /// Arithmetic with an operand that a0 leads to. It is a run by itself.
    Indirect,
    Systolic(Box<Systolic>),
    Send(Box<Send>),
    Branch(Gate, Branch),
    AwaitBarrier,
    /// Only the scoreboard is concerned.
    Nothing,
    Refuse(Box<Trap>),
}

impl Code {
    /// Decodes a kernel, and the functions that the program's kernels share.
    pub fn new(layout: Layout, kernel: &[u8], shared: &[u8]) -> Code {
        let mut code =
            Code { layout, steps: Vec::new(), instructions: Vec::new(), offsets: Vec::new(), footprints: Vec::new() };
        let mut errors = Vec::new();
        for (base, bytes) in [(0, kernel), (SHARED_CODE, shared)] {
            let mut offset = 0;
            while offset < bytes.len() {
                let decoded = xebec_isa::decode(&bytes[offset..], layout.target);
                errors.push(decoded.as_ref().err().map(ToString::to_string));
                // Bit 29 says whether even an instruction that does not decode is compacted.
                let compacted = bytes.get(offset + 3).is_some_and(|byte| byte & 0x20 != 0);
                let instruction = decoded.unwrap_or(Instruction { compacted, ..Instruction::new(Opcode::Illegal, 1) });
                code.instructions.push(instruction);
                code.offsets.push(base + offset as u32);
                offset += instruction.size() as usize;
            }
            errors.push(Some("the thread has run off the end of the code".to_owned()));
            code.instructions.push(Instruction::new(Opcode::Illegal, 1));
            code.offsets.push(base + offset as u32);
        }
        for (index, error) in errors.into_iter().enumerate() {
            let prepared =
                error.map_or_else(|| code.prepare(index), |error| trap(FaultKind::InvalidInstruction, error));
            let (action, footprint) = prepared.unwrap_or_else(|trap| (Action::Refuse(trap), Footprint::default()));
            code.steps.push(Step { action, run_end: 0 });
            code.footprints.push(footprint);
        }
        code.mark_runs();
        code
    }

    /// The instruction in assembly text, on one line with single spaces.
    pub fn text(&self, index: usize) -> String {
        self.instructions[index].text(self.layout.target).to_string().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn prepare(&self, index: usize) -> Executed<(Action, Footprint)> {
        let (instruction, layout) = (&self.instructions[index], &self.layout);
        if instruction.opcode == Opcode::Illegal {
            return trap(FaultKind::InvalidInstruction, "the opcode `illegal`");
        }
        if let Err(violation) = xebec_isa::validate(instruction, layout.target) {
            return trap(FaultKind::InvalidInstruction, violation.to_string());
        }
        if instruction.annotation.token.is_some_and(|token| u32::from(token.id) >= layout.token_count()) {
            return trap(FaultKind::InvalidInstruction, "the token exists only with the large register file");
        }
        let plain = |action| Ok((action, Footprint::default()));
        match (instruction.opcode.format(), instruction.detail) {
            (_, Detail::Sync(SyncFunction::Barrier)) => plain(Action::AwaitBarrier),
            (_, Detail::Sync(function @ (SyncFunction::Fence | SyncFunction::Host))) => {
                trap(FaultKind::Unsupported, format!("`sync.{}`", function.name()))
            }
            (Format::Bare | Format::Sync, _) => plain(Action::Nothing),
            (Format::Branch, _) => {
                let (branch, footprint) = Branch::new(layout, &self.instructions, &self.offsets, index)?;
                Ok((Action::Branch(Gate::new(instruction), branch), footprint))
            }
            (_, Detail::Send(fields)) => {
                let (send, footprint) = Send::new(layout, instruction, &fields)?;
                Ok((Action::Send(Box::new(send)), footprint))
            }
            (_, Detail::Systolic(shape)) => {
                let (systolic, footprint) = Systolic::new(layout, instruction, shape)?;
                Ok((Action::Systolic(Box::new(systolic)), footprint))
            }
            _ => {
                if instruction.destination.operand.is_in(File::InstructionPointer) {
                    return trap(FaultKind::Unsupported, "a write to `ip`");
                }
                let footprint = Footprint::new(instruction, layout)?;
                let reads_address =
                    instruction.used_sources().iter().any(|source| source.operand.is_in(File::InstructionPointer));
                let action = match Fast::new(instruction, layout) {
                    _ if instruction.is_indirect() => Action::Indirect,
                    _ if reads_address || instruction.destination.operand.is_in(File::Control) => Action::Control,
                    Some(fast) => Action::Fast(fast),
                    None => Action::General,
                };
                Ok((action, footprint))
            }
        }
    }

    fn mark_runs(&mut self) {
        let mut starts_run = vec![false; self.steps.len() + 1];
        for (index, step) in self.steps.iter().enumerate() {
            match &step.action {
                Action::Fast(_) | Action::General | Action::Control | Action::Systolic(_) | Action::Nothing => continue,
                Action::Send(_) if !self.instructions[index].ends_thread() => continue,
                Action::Indirect => starts_run[index] = true,
                Action::Branch(_, branch) => branch.resume().into_iter().for_each(|resume| starts_run[resume] = true),
                _ => {}
            }
            starts_run[index + 1] = true;
        }
        let mut run_end = self.steps.len();
        for (index, step) in self.steps.iter_mut().enumerate().rev() {
            step.run_end = run_end as u32;
            if starts_run[index] {
                run_end = index;
            }
        }
    }
}
