//! One hardware thread: its state at dispatch, and the interpreter's loop.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::atomic::AtomicU32;

use xebec_isa::Opcode;

use crate::alu::general;
use crate::barrier::Barrier;
use crate::code::Action;
use crate::device::{Launched, PAYLOAD_OFFSET};
use crate::driver::PRIVATE_ADDRESS;
use crate::estimate::{Clock, Meter};
use crate::fault::{Executed, Fault, FaultKind, Trap, trap};
use crate::flow::Flow;
use crate::junk::scramble;
use crate::lanes::{Gate, lanes_of};
use crate::launch::{Entry, Statistics};
use crate::message::{Request, Send, Space, Spaces};
use crate::registers::{ACCUMULATORS, CHANNEL_ENABLE, CONTROL, INSTRUCTION_POINTER, Registers, STATE, TIMESTAMP};
use crate::scoreboard::{Checked, Checker, Scoreboard};

/// The bits of r0.5 that number the thread, where sr0 does not.
const THREAD_NUMBER: u32 = 0x3ff;
/// A bit of sr0.0 (IGC, `applyFusedCallWA`).
const SECOND_EU_BIT: u32 = 7;
/// The bits of r0.2 that name the barrier, where its message does not count threads.
const BARRIER_NUMBER: u32 = 0x7f00_0000;

/// The bit of cr0.1 by which code raises an exception.
const SOFTWARE_EXCEPTION: u32 = 1 << 29;

/// Whether a thread can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Ready,
    /// Until the barrier has been passed more than this many times.
    AtBarrier(u64),
    Ended,
}

pub(crate) struct Thread {
    pub status: Status,
    pub flow: Flow,
    /// Runs only if the launch is estimated.
    pub clock: Box<Clock>,
    registers: Registers,
    scoreboard: Scoreboard,
    /// r0 as it was dispatched.
    header: [u32; 8],
    /// How many times the barrier had been passed when the thread signalled it, until the thread has waited for it.
    signalled: Option<u64>,
    scratch: Vec<AtomicU32>,
    private: Vec<AtomicU32>,
    private_address: u64,
}

/// What the threads of a work-group share.
pub(crate) struct Shared<'a> {
    pub launched: &'a Launched<'a>,
    pub local: Vec<AtomicU32>,
    pub barrier: Barrier,
    pub checker: Checker,
    pub statistics: Statistics,
    /// The first load of the running thread's turn that was let past a buffer's end, after its instruction's index.
    pub overread: Option<(usize, Trap)>,
    /// If the launch is estimated.
    pub meter: Option<Meter>,
}

/// A binary's metadata can ask for hundreds of megabytes for one work-group.
pub(crate) fn words(bytes: u32) -> Result<Vec<AtomicU32>, Fault> {
    let (mut words, count) = (Vec::new(), bytes.div_ceil(4) as usize);
    let lacking = |_| Fault::new(FaultKind::OutOfMemory, "the host cannot hold the memory of a work-group's threads");
    words.try_reserve_exact(count).map_err(lacking)?;
    words.resize_with(count, AtomicU32::default);
    Ok(words)
}

impl Thread {
    pub fn new(launched: &Launched) -> Result<Thread, Fault> {
        Ok(Thread {
            status: Status::Ended,
            flow: Flow::default(),
            clock: Box::default(),
            registers: Registers::new(),
            scoreboard: Scoreboard::default(),
            header: [0; 8],
            signalled: None,
            scratch: words(launched.dispatch.scratch_size)?,
            private: words(launched.dispatch.private_size)?,
            private_address: 0,
        })
    }

    /// Becomes thread `index` of the `number`th work-group, as the hardware would start it.
    pub fn start(&mut self, shared: &mut Shared, number: u64, group: [u32; 3], index: u32) {
        let Launched { code, dispatch, junk, launch, entry, .. } = shared.launched;
        let (layout, count) = (code.layout, dispatch.thread_count);
        let serial = number.wrapping_mul(count.into()).wrapping_add(index.into());
        let noise = scramble(serial ^ scramble(launch.options.seed));
        junk.fill(noise, &mut self.registers.bytes[..layout.general_bytes]);
        junk.fill(!noise, &mut self.registers.bytes[ACCUMULATORS..STATE]);
        junk.fill_words(noise >> 1, &self.scratch);
        junk.fill_words(noise >> 2, &self.private);

        let (low, high) = (noise as u32, (noise >> 32) as u32);
        let [x, y, z] = group;
        let target = layout.target;
        // An odd factor gives the threads of a group different places, spread over the whole device.
        let places =
            1 << if target.thread_number_bits == 0 { THREAD_NUMBER } else { target.thread_number_bits }.count_ones();
        let place = serial.wrapping_mul(2477).wrapping_add(scramble(launch.options.seed)) % places;
        self.private_address = PRIVATE_ADDRESS + place * u64::from(dispatch.private_size);
        // Scratch memory that is reached by 32-bit addresses must end below 4 GiB.
        let scratch = if target.thread_number_bits == 0 { high >> 1 & !THREAD_NUMBER | place as u32 } else { high };
        let barrier = if target.barrier_counts_threads { count } else { scramble(number) as u32 & 0xbf };
        self.header = [PAYLOAD_OFFSET | low & 0x3f, x, barrier << 24 | index, low, low ^ high, scratch, y, z];
        self.registers.bytes[..32].copy_from_slice(self.header.map(u32::to_le_bytes).as_flattened());
        // The local ids that the kernel does not load come first, and then such cross-thread data.
        let has_ids = dispatch.entry == Some(Entry::HardwareIds) || !target.loads_own_payload;
        let ids: &[u8] = if has_ids { &dispatch.local_ids[index as usize] } else { &[] };
        let (ids_size, data_size) = match target.loads_own_payload {
            true => (ids.len(), dispatch.inline_size),
            // The driver sends at least a register for each thread (NEO, `getPerThreadSizeLocalIDs`).
            false => (ids.len().max(layout.register_bytes), dispatch.cross_thread.len()),
        };
        let (first, second) = self.registers.bytes[layout.register_bytes..].split_at_mut(ids_size);
        first[..ids.len()].copy_from_slice(ids);
        second[..data_size].copy_from_slice(&dispatch.cross_thread[..data_size]);

        let channels =
            if index + 1 == count { dispatch.last_thread_mask } else { u32::MAX >> (32 - dispatch.simd_size) };
        self.registers.bytes[STATE..].fill(0);
        let bits = lanes_of(target.thread_number_bits).enumerate();
        let state = bits.fold(low << 16, |state, (from, to)| state | (place as u32 >> from & 1) << to);
        // Where it is no part of the thread's number, a bit still tells the second of two fused EUs from the first.
        let state = if target.thread_number_bits == 0 { state | (index & 1) << SECOND_EU_BIT } else { state };
        for (dword, value) in [(0, state), (2, channels), (3, channels)] {
            self.registers.set_dword(STATE + 4 * dword, value);
        }
        // Nothing sets cr0.2, in which fused EUs pass each other the target of a call.
        self.registers.set_dword(CONTROL + 8, high);

        self.registers.random_rounding = launch.options.random_rounding;
        self.flow.start(*entry, channels);
        shared.checker.reset(&mut self.scoreboard);
        if shared.meter.is_some() {
            *self.clock = Clock::default();
        }
        (self.status, self.signalled) = (Status::Ready, None);
    }

    /// Runs until the thread ends or waits, or the count of instructions passes `until`.
    pub fn run(&mut self, shared: &mut Shared, until: u64) -> Checked {
        let code = shared.launched.code;
        while self.status == Status::Ready && shared.statistics.instructions <= until {
            self.flow.rejoin();
            let (start, active) = (self.flow.next, self.flow.active);
            let end = code.steps[start].run_end as usize;
            if !matches!(code.steps[start].action, Action::Indirect) {
                shared.checker.pass_run(code, &mut self.scoreboard, start, active)?;
            }
            shared.statistics.instructions += (end - start) as u64;
            self.registers.set_dword(CHANNEL_ENABLE, active);
            self.registers.set_element(TIMESTAMP, 8, shared.statistics.instructions);
            self.flow.next = end;
            if shared.meter.is_some() {
                self.execute_timed(shared, start..end, active)?;
            } else {
                self.execute_all(shared, start..end, active)?;
            }
            if self.flow.next != end {
                shared.checker.pass_jump(&mut self.scoreboard)?;
            }
        }
        Ok(())
    }

    /// Follows the other thread of a fused pair to the instruction `next`.
    pub fn detour(&mut self, shared: &mut Shared, next: usize, jumps: bool) -> Checked {
        self.flow.detour(next);
        if jumps { shared.checker.pass_jump(&mut self.scoreboard) } else { Ok(()) }
    }

    #[inline(always)]
    fn execute_all(&mut self, shared: &mut Shared, run: Range<usize>, active: u32) -> Checked {
        for (index, step) in run.clone().zip(&shared.launched.code.steps[run]) {
            match &step.action {
                Action::Fast(fast) if fast.execute(&mut self.registers, active) => {}
                Action::Nothing => {}
                _ => self.execute(shared, index).map_err(|trap| (index, trap))?,
            }
        }
        Ok(())
    }

    /// Times each instruction before it executes, since a message may overwrite its own addresses.
    #[inline(never)]
    fn execute_timed(&mut self, shared: &mut Shared, run: Range<usize>, active: u32) -> Checked {
        let Launched { code, costs, .. } = shared.launched;
        let (timing, passed) = (&code.layout.target.timing, shared.barrier.passed);
        for index in run.clone() {
            if let Some(meter) = &mut shared.meter {
                let instruction = &code.instructions[index];
                self.clock.issue(meter, timing, index, instruction, &costs[index]);
                if let Action::Send(send) = &code.steps[index].action
                    && let Some(traffic) = send.traffic(&code.layout, &self.registers, active, self.header[2])
                {
                    self.clock.send(meter, timing, index, instruction, &traffic);
                }
            }
            self.execute_all(shared, index..index + 1, active)?;
        }
        if let Some(meter) = &mut shared.meter {
            if self.flow.next != run.end {
                self.clock.jump(meter, timing, run.end - 1);
            }
            if shared.barrier.passed != passed {
                meter.pass_barrier();
            }
        }
        Ok(())
    }

    fn execute(&mut self, shared: &mut Shared, index: usize) -> Executed {
        let code = shared.launched.code;
        let (instruction, active) = (&code.instructions[index], self.flow.active);
        match &code.steps[index].action {
            Action::Nothing => Ok(()),
            Action::Fast(_) | Action::General => {
                general::execute(instruction, &code.layout, &mut self.registers, active)
            }
            Action::Control => {
                self.registers.set_dword(INSTRUCTION_POINTER, code.offsets[index]);
                general::execute(instruction, &code.layout, &mut self.registers, active)?;
                if self.registers.dword(CONTROL + 4) & SOFTWARE_EXCEPTION == 0 {
                    return Ok(());
                }
                let sizes = shared.launched.dispatch.stack_sizes();
                trap(FaultKind::StackOverflow, format!("the code's check has raised the software exception; {sizes}"))
            }
            Action::Indirect => {
                let gate = Gate::new(instruction);
                let passing = if instruction.opcode == Opcode::Sel { u32::MAX } else { gate.passing(&self.registers) };
                let enabled = gate.running(active) & passing;
                let footprint = code.footprints[index].followed(instruction, &code.layout, &self.registers, enabled)?;
                shared
                    .checker
                    .pass_indirect(code, &mut self.scoreboard, index, footprint, active)
                    .map_err(|(_, trap)| trap)?;
                general::execute(instruction, &code.layout, &mut self.registers, active)
            }
            Action::Systolic(systolic) => {
                systolic.execute(&mut self.registers, active);
                Ok(())
            }
            Action::Send(send) => self.send(shared, send, index),
            Action::Branch(gate, branch) => {
                let [covered, passing] =
                    [gate.all_lanes, gate.passing(&self.registers)].map(|lanes| lanes << gate.first_lane);
                self.flow.branch(*branch, covered, passing, &mut self.registers, &code.offsets)
            }
            Action::AwaitBarrier => match self.signalled.take() {
                Some(passed) => {
                    self.status = Status::AtBarrier(passed);
                    Ok(())
                }
                None => trap(FaultKind::Barrier, "the thread waits for a barrier that it has not signalled"),
            },
            Action::Refuse(trap) => Err(Box::new(Trap::clone(trap))),
        }
    }

    fn send(&mut self, shared: &mut Shared, send: &Send, index: usize) -> Executed {
        let enabled = send.gate.running(self.flow.active) & send.gate.passing(&self.registers);
        let (launched, statistics) = (shared.launched, &mut shared.statistics);
        let spaces = Spaces {
            launched,
            memory: launched.memory,
            local: &shared.local,
            scratch: &self.scratch,
            scratch_key: self.header[5],
            private: &self.private,
            private_address: self.private_address,
            overread: OnceCell::new(),
        };
        match &send.request {
            Request::EndOfThread => return self.end(launched, send),
            _ if enabled == 0 => {}
            Request::Access(access) => {
                *match access.space {
                    Space::Local => &mut statistics.local_messages,
                    Space::Scratch | Space::ScratchHeap => &mut statistics.scratch_messages,
                    _ => &mut statistics.global_messages,
                } += 1;
                access.execute(send, &mut self.registers, &spaces, enabled)?;
                if let Some(mut trap) = spaces.overread.into_inner() {
                    trap.channel.get_or_insert(self.flow.active.trailing_zeros() as usize % 32);
                    shared.overread.get_or_insert((index, *trap));
                }
            }
            Request::Image(access) => {
                statistics.global_messages += 1;
                access.execute(send, &mut self.registers, launched, self.header[3], enabled)?;
            }
            Request::MediaBlock(block) => {
                statistics.global_messages += 1;
                crate::message::media_block::execute(*block, send, &mut self.registers, launched)?;
            }
            Request::Block2d(block) => {
                statistics.global_messages += 1;
                crate::message::block_2d::execute(*block, send, &mut self.registers, &spaces)?;
            }
            Request::Fence => {
                statistics.fences += 1;
                launched.junk.fill(self.header[5].into(), &mut self.registers.bytes[send.result.clone()]);
            }
            Request::Barrier => {
                statistics.barriers += 1;
                if self.signalled.is_some() {
                    return trap(FaultKind::Barrier, "the thread signals the barrier again before it has waited");
                }
                let request = self.registers.dword(send.payload.locate(8));
                // The barrier's number and kind, and then the threads that signal and that wait (IGC, `generateSingleBarrier`).
                let expected = match launched.code.layout.target.barrier_counts_threads {
                    true => launched.dispatch.thread_count * 0x0101_0000,
                    false => self.header[2] & BARRIER_NUMBER,
                };
                self.signalled = Some(shared.barrier.signal(launched.dispatch, request, expected)?);
            }
        }
        Ok(())
    }

    fn end(&mut self, launched: &Launched, send: &Send) -> Executed {
        if let Some((index, channels)) = self.flow.stranded() {
            let offset = launched.code.offsets.get(index as usize).copied().unwrap_or_default();
            let detail = format!("the thread ends while channels {channels:#x} wait at offset {offset:#x}");
            return trap(FaultKind::ControlFlow, detail)
                .map_err(|trap| trap.in_channel(channels.trailing_zeros() as usize));
        }
        if (0..8).any(|dword| self.registers.dword(send.payload.locate(4 * dword)) != self.header[dword]) {
            return trap(FaultKind::InvalidInstruction, "the message that ends the thread does not carry a copy of r0");
        }
        self.status = Status::Ended;
        Ok(())
    }
}
