//! One thread's time, as if no other thread wanted its pipes and units.
//!
//! The thread waits for what its annotations name, whether it needs that or not, and for the flags, accumulators and a0
//! that it reads.

use xebec_isa::{Instruction, Timing, TokenMode};

use super::cost::{Cost, FIRST_FLAG_SLOT, Kind, SLOTS};
use super::{Bound, Meter, Path, Traffic};
use crate::lanes::lanes_of;
use crate::scoreboard::awaited_tokens;

/// A distance reaches back at most seven instructions.
const HISTORY: usize = 8;

#[derive(Clone, Default)]
pub(crate) struct Clock {
    /// When the thread can start its next instruction.
    now: u64,
    /// For each in-order pipe, how many instructions it has taken, and when the latest of them finish.
    pipes: [(usize, [u64; HISTORY]); 4],
    /// For each token, when its holder has read its sources, and when it has finished.
    tokens: [(u64, u64); 32],
    slots: [u64; SLOTS],
    /// When each unit has served the thread's earlier requests.
    served: [u64; Bound::ALL.len()],
}

impl Clock {
    pub(super) fn now(&self) -> u64 {
        self.now
    }

    /// Times instruction `index`, up to the point where a message leaves the thread.
    pub fn issue(&mut self, meter: &mut Meter, timing: &Timing, index: usize, instruction: &Instruction, cost: &Cost) {
        let start = self.ready(instruction, cost);
        let usage = &mut meter.usage[index];
        usage.executions += 1;
        usage.stalls += start - self.now;
        usage.conflicts += u64::from(cost.conflicts);
        meter.busy[Bound::Issue as usize] += 1;
        let busy = u64::from(cost.busy);
        let unit = match cost.kind {
            Kind::Issue => {
                self.now = start + 1;
                return self.hold_token(instruction, self.now, self.now);
            }
            Kind::Math => {
                let begin = self.queue(Bound::Math, start, busy);
                let last_pass = begin + busy - u64::from(timing.math_pass);
                self.hold_token(instruction, begin + busy, last_pass + u64::from(timing.math_latency));
                self.now = start + 1;
                Bound::Math
            }
            Kind::Matrix => {
                let begin = self.queue(Bound::Matrix, start, busy);
                let latency = timing.matrix_latencies[busy.next_power_of_two().ilog2() as usize];
                self.hold_token(instruction, begin + busy, begin + u64::from(latency));
                self.now = start + 1;
                Bound::Matrix
            }
            Kind::Branch => {
                usage.stalls += u64::from(timing.branch) - busy;
                self.now = start + u64::from(timing.branch);
                self.enter_pipe(cost, self.now);
                Bound::Integer
            }
            Kind::Arithmetic(unit) => {
                self.now = start + busy;
                let last_pass = self.now - 1;
                let to_accumulator = instruction.destination.operand.is_in(xebec_isa::File::Accumulator);
                let latency = if to_accumulator { timing.accumulator_latency } else { timing.result_latency };
                self.enter_pipe(cost, last_pass + u64::from(latency));
                for slot in lanes_of(cost.writes) {
                    let latency = if slot < FIRST_FLAG_SLOT { timing.accumulator_latency } else { timing.flag_latency };
                    self.slots[slot] = last_pass + u64::from(latency);
                }
                unit
            }
        };
        usage.busy += busy;
        meter.busy[unit as usize] += busy;
    }

    /// Times the message that instruction `index` has just issued.
    pub fn send(
        &mut self,
        meter: &mut Meter,
        timing: &Timing,
        index: usize,
        instruction: &Instruction,
        traffic: &Traffic,
    ) {
        let unit = if traffic.path == Path::Sampler { Bound::Sampler } else { Bound::Memory };
        let busy = traffic.cycles(timing);
        meter.usage[index].busy += busy;
        meter.busy[unit as usize] += busy;
        let begin = if traffic.path == Path::Barrier { self.now } else { self.queue(unit, self.now, busy) };
        let read = begin + u64::from(timing.message_start + traffic.payload_registers);
        let answered = meter.cache.answer(traffic, timing, begin) + busy.saturating_sub(1);
        if traffic.path == Path::Barrier {
            meter.latest_arrival = meter.latest_arrival.max(answered);
        }
        self.hold_token(instruction, read, if traffic.result_bytes == 0 { read } else { answered.max(read) });
    }

    /// The branch at `index` has jumped.
    pub fn jump(&mut self, meter: &mut Meter, timing: &Timing, index: usize) {
        self.stall(meter, index, self.now + u64::from(timing.jump - timing.branch));
    }

    /// The barrier that the thread waits for at `index` has been passed.
    pub fn leave_barrier(&mut self, meter: &mut Meter, index: usize) {
        self.stall(meter, index, meter.release.max(self.now));
    }

    fn stall(&mut self, meter: &mut Meter, index: usize, until: u64) {
        meter.usage[index].stalls += until - self.now;
        self.now = until;
    }

    /// When all that the instruction waits for has happened.
    fn ready(&self, instruction: &Instruction, cost: &Cost) -> u64 {
        let mut ready = lanes_of(cost.reads).fold(self.now, |ready, slot| ready.max(self.slots[slot]));
        if let Some(distance) = instruction.annotation.distance {
            for pipe in lanes_of(cost.awaited_pipes) {
                let (count, finishes) = &self.pipes[pipe];
                ready = ready.max(finishes[count.wrapping_sub(distance.count.max(1).into()) % HISTORY]);
            }
        }
        for (tokens, until_finished) in awaited_tokens(instruction) {
            for (read, finished) in lanes_of(tokens).map(|token| self.tokens[token]) {
                ready = ready.max(if until_finished { finished } else { read });
            }
        }
        ready
    }

    /// Joins a unit's queue at `time`, and returns when the unit starts on the request.
    fn queue(&mut self, unit: Bound, time: u64, busy: u64) -> u64 {
        let begin = time.max(self.served[unit as usize]);
        self.served[unit as usize] = begin + busy;
        begin
    }

    fn enter_pipe(&mut self, cost: &Cost, finish: u64) {
        if let Some(pipe) = cost.pipe {
            let (count, finishes) = &mut self.pipes[pipe];
            finishes[*count % HISTORY] = finish.max(finishes[count.wrapping_sub(1) % HISTORY]);
            *count += 1;
        }
    }

    fn hold_token(&mut self, instruction: &Instruction, read: u64, finished: u64) {
        if let Some(token) = instruction.annotation.token.filter(|token| token.mode == TokenMode::Set) {
            self.tokens[usize::from(token.id % 32)] = (read, finished);
        }
    }
}
