//! Control flow.
//!
//! A thread has one instruction pointer, and each channel is either active or waiting at some later instruction. A
//! branch makes some channels wait; the thread itself jumps only when none is left active, or backwards. Channels come
//! back when the thread reaches the instruction that they wait at.

use xebec_isa::{Detail, File, Instruction, Opcode};

use crate::fault::{Executed, FaultKind, trap};
use crate::registers::{Layout, Registers};
use crate::scoreboard::Footprint;

/// A branch whose targets are indices of instructions.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Branch {
    /// `jmpi`: the whole thread jumps if the first lane's predicate holds.
    Jump { target: u32 },
    /// A forward `goto`, `if`, `else`, `break`, `cont` or `halt`: the lanes whose predicate equals `when` go to wait at
    /// `resume`. If no channel is left, the thread goes to `skip`.
    Leave { when: bool, resume: u32, skip: u32, can_resume: bool },
    /// A backward `goto`, or `while`: the lanes that do not repeat wait at the next instruction.
    Repeat { target: u32, can_resume: bool },
    /// `join` or `endif`: if no channel has come back, the thread goes to `skip`.
    Join { skip: u32 },
    /// `call`: the return offset and the caller's channels go to the two dwords at `link`.
    Call { target: u32, link: u16 },
    /// `calla`, or `call` through a register: the same, to `base` plus the dword at `address`.
    CallAddress { address: u16, link: u16, base: u32 },
    /// `ret`.
    Return { link: u16 },
}

impl Branch {
    /// Resolves the branch at `index`, given every instruction and its offset.
    pub fn new(
        layout: &Layout,
        instructions: &[Instruction],
        offsets: &[u32],
        index: usize,
    ) -> Executed<(Branch, Footprint)> {
        let instruction = &instructions[index];
        let (name, source) = (instruction.opcode.name(), instruction.sources[0].operand);
        let Detail::Branch(fields) = instruction.detail else {
            return trap(FaultKind::Unsupported, format!("`{name}`"));
        };
        if !matches!(instruction.opcode, Opcode::Ret | Opcode::Call | Opcode::Calla) && source.is_in(File::General) {
            return trap(FaultKind::Unsupported, format!("`{name}` to an address in a register"));
        }
        let find = |distance: i32| index_at(offsets, offsets[index].wrapping_add_signed(distance));
        let is_join = |at: u32| instructions.get(at as usize).is_some_and(|found| found.opcode == Opcode::Join);
        let leave = |when, resume| Ok(Branch::Leave { when, resume, skip: find(fields.jip)?, can_resume: true });
        let link = |register: Option<_>| match register {
            Some(register) => layout.locate(register, 8),
            None => trap(FaultKind::Unsupported, format!("`{name}` with an indirect operand")),
        };
        let (mut read, mut written) = (0..0, 0..0);
        let branch: Executed<Branch> = match instruction.opcode {
            Opcode::Jmpi => Ok(Branch::Jump { target: find(fields.jip)? }),
            Opcode::Goto if fields.control != (fields.uip <= 0) => {
                trap(FaultKind::ControlFlow, "a `goto` must have `.b` exactly when it goes backward")
            }
            Opcode::Goto if fields.control => {
                Ok(Branch::Repeat { target: find(fields.uip)?, can_resume: is_join(index as u32 + 1) })
            }
            Opcode::Goto => {
                let resume = find(fields.uip)?;
                Ok(Branch::Leave { when: true, resume, skip: find(fields.jip)?, can_resume: is_join(resume) })
            }
            Opcode::If | Opcode::Else if fields.control => trap(FaultKind::Unsupported, format!("`{name}.b`")),
            Opcode::If => leave(false, find(fields.jip)?),
            Opcode::Else => leave(true, find(fields.jip)?),
            // The UIP of a `break` is its loop's `while`.
            Opcode::Break => leave(true, find(fields.uip)? + 1),
            Opcode::Cont | Opcode::Halt => leave(true, find(fields.uip)?),
            Opcode::While => Ok(Branch::Repeat { target: find(fields.jip)?, can_resume: true }),
            Opcode::Join | Opcode::Endif => Ok(Branch::Join { skip: find(fields.jip)? }),
            Opcode::Call | Opcode::Calla if source.is_in(File::General) => {
                (read, written) = (link(source.register())?, link(instruction.destination.operand.register())?);
                read.end -= 4;
                let base = if instruction.opcode == Opcode::Call { offsets[index] } else { 0 };
                Ok(Branch::CallAddress { address: read.start as u16, link: written.start as u16, base })
            }
            Opcode::Call => {
                written = link(instruction.destination.operand.register())?;
                Ok(Branch::Call { target: find(fields.jip)?, link: written.start as u16 })
            }
            Opcode::Ret => {
                read = link(source.register())?;
                Ok(Branch::Return { link: read.start as u16 })
            }
            _ => trap(FaultKind::Unsupported, format!("`{name}`")),
        };
        Ok((branch?, Footprint::of_ranges(instruction, layout, [read, 0..0], written)))
    }

    /// Where this branch can make channels wait, other than just after itself.
    pub fn resume(&self) -> Option<usize> {
        if let Branch::Leave { resume, .. } = self { Some(*resume as usize) } else { None }
    }
}

/// The index of the instruction that starts at `offset`.
pub(crate) fn index_at(offsets: &[u32], offset: u32) -> Executed<u32> {
    match offsets.binary_search(&offset) {
        Ok(index) => Ok(index as u32),
        Err(_) => trap(FaultKind::ControlFlow, format!("no instruction starts at offset {offset:#x}")),
    }
}

/// Where a thread and each of its channels are.
#[derive(Clone, Debug, Default)]
pub(crate) struct Flow {
    /// The index of the next instruction.
    pub next: usize,
    pub active: u32,
    /// The channels that have entered the current function and not left it.
    called: u32,
    /// The calls that have not returned.
    pub depth: u32,
    /// Indices of instructions, and the channels that wait there.
    waiting: Vec<(u32, u32)>,
}

impl Flow {
    pub fn start(&mut self, next: usize, channels: u32) {
        (self.next, self.active, self.called) = (next, channels, channels);
        self.waiting.clear();
        self.depth = 0;
    }

    /// Goes to an earlier instruction than the thread meant to, with every channel off until it gets there after all.
    pub fn detour(&mut self, to: usize) {
        self.wait(self.next as u32, self.active);
        self.next = to;
    }

    /// Brings back the channels that wait at the next instruction.
    #[inline]
    pub fn rejoin(&mut self) {
        if let Some(position) = self.waiting.iter().position(|&(at, _)| at as usize == self.next) {
            let channels = &mut self.waiting[position].1;
            self.active |= *channels & self.called;
            *channels &= !self.called;
            if *channels == 0 {
                self.waiting.swap_remove(position);
            }
        }
    }

    /// Some channels that have not come back, and the index of the instruction that they wait at.
    pub fn stranded(&self) -> Option<(u32, u32)> {
        self.waiting.first().copied()
    }

    fn wait(&mut self, at: u32, channels: u32) {
        self.active &= !channels;
        match self.waiting.iter_mut().find(|(place, _)| *place == at) {
            Some((_, waiting)) => *waiting |= channels,
            None if channels != 0 => self.waiting.push((at, channels)),
            None => {}
        }
    }

    /// Executes a branch. `next` is already past it; `covered` are the channels within its execution size, and
    /// `passing` those of them whose predicate holds.
    #[inline]
    pub fn branch(
        &mut self,
        branch: Branch,
        covered: u32,
        passing: u32,
        registers: &mut Registers,
        offsets: &[u32],
    ) -> Executed {
        let (after, taken) = (self.next as u32, self.active & passing);
        let no_join = || trap(FaultKind::ControlFlow, "channels are left to wait where there is no `join`");
        self.next = match branch {
            Branch::Jump { target } => {
                if passing & 1 << covered.trailing_zeros() != 0 {
                    target
                } else {
                    after
                }
            }
            _ if self.active & !covered != 0 && covered.count_ones() > 1 => {
                return trap(FaultKind::ControlFlow, "the branch is narrower than the thread's active channels");
            }
            // A branch of one lane decides for all.
            _ if self.active & !covered != 0 => {
                let all = if passing == 0 { 0 } else { u32::MAX };
                return self.branch(branch, u32::MAX, all, registers, offsets);
            }
            Branch::Leave { when, resume, skip, can_resume } => {
                let leaving = if when { taken } else { self.active & !taken };
                if !can_resume && leaving != 0 && (leaving != self.active || resume != skip) {
                    return no_join();
                }
                self.wait(resume, leaving);
                // After an `else`, the channels that its `if` left behind go on.
                self.rejoin();
                if self.active == 0 { skip } else { after }
            }
            Branch::Repeat { .. } | Branch::Call { .. } | Branch::CallAddress { .. } if taken == 0 => after,
            Branch::Repeat { can_resume: false, .. } if taken != self.active => return no_join(),
            Branch::Repeat { target, .. } => {
                self.wait(after, self.active & !taken);
                target
            }
            Branch::Join { skip } => {
                if self.active == 0 {
                    skip
                } else {
                    after
                }
            }
            Branch::Call { target, link } => {
                registers.set_dword(link.into(), offsets[self.next]);
                registers.set_dword(usize::from(link) + 4, self.called);
                self.wait(after, self.active & !taken);
                self.called = taken;
                self.depth += 1;
                target
            }
            Branch::CallAddress { address, link, base } => {
                let target = index_at(offsets, base.wrapping_add(registers.dword(address.into())))?;
                return self.branch(Branch::Call { target, link }, covered, passing, registers, offsets);
            }
            Branch::Return { link } => {
                let target = index_at(offsets, registers.dword(link.into()))?;
                self.wait(target, taken);
                self.called &= !taken;
                if self.called != 0 {
                    return Ok(());
                }
                self.called = registers.dword(usize::from(link) + 4);
                self.depth = self.depth.saturating_sub(1);
                target
            }
        } as usize;
        Ok(())
    }
}
