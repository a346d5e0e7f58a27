//! An estimate of the cycles that a launch takes. It has never been compared with a GPU.
//!
//! The estimate is for one subslice that is kept full of the launch's work-groups. Each thread has a [`Clock`], which
//! times it as if it ran alone, and its group's [`Meter`] adds up how long it keeps each shared unit busy. The launch
//! then takes as long as the busiest unit does, or as long as its groups do when as many run side by side as fit,
//! whichever is longer. Mesa combines its figures in the same way (`calculate_thread_throughput`).
//!
//! `cost` has what follows from an instruction alone, and `traffic` what follows from a message's addresses.

mod clock;
mod cost;
mod traffic;

use std::fmt;

pub(crate) use clock::Clock;
pub(crate) use cost::Cost;
use traffic::Cache;
pub(crate) use traffic::{Path, Traffic};

use crate::code::Code;
use crate::driver::Dispatch;

/// Something that can limit a launch's speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// The EUs' integer pipes, which also take branches.
    Integer,
    /// Their float pipes.
    Float,
    /// Their math units.
    Math,
    /// Their matrix engines.
    Matrix,
    /// The rate at which they start instructions of any kind.
    Issue,
    /// The subslice's data port: global, local and scratch memory, and writes to images.
    Memory,
    /// Its sampler.
    Sampler,
    /// Threads wait, and too few others fit beside them to fill the time.
    Latency,
}

impl Bound {
    /// Each, in the order of [`Estimate::bounds`].
    pub const ALL: [Bound; 8] = [
        Bound::Integer,
        Bound::Float,
        Bound::Math,
        Bound::Matrix,
        Bound::Issue,
        Bound::Memory,
        Bound::Sampler,
        Bound::Latency,
    ];
}

impl fmt::Display for Bound {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}

/// The estimate for a launch, or the sum of several.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Estimate {
    /// Cycles of one subslice. For one dispatch, this is the largest of the bounds.
    pub cycles: u64,
    /// The cycles that each of [`Bound::ALL`] would take if nothing else were a limit.
    pub bounds: [u64; Bound::ALL.len()],
    /// The threads that fit on the subslice at once. In a sum, the fewest.
    pub resident_threads: u32,
    /// The instructions that were executed, in the order of their offsets.
    pub profile: Vec<ProfileLine>,
}

/// One instruction of a profile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProfileLine {
    /// Where it is in the code.
    pub offset: u32,
    /// Its assembly text.
    pub text: String,
    /// What it cost.
    pub usage: Usage,
}

/// What one instruction cost, summed over all threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// How often it was executed.
    pub executions: u64,
    /// Cycles for which it kept its pipe or unit busy.
    pub busy: u64,
    /// The part of those that is due to register bank conflicts.
    pub conflicts: u64,
    /// Cycles for which its thread waited before it, or for a branch or barrier, after it.
    pub stalls: u64,
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, other: Usage) {
        self.executions += other.executions;
        self.busy += other.busy;
        self.conflicts += other.conflicts;
        self.stalls += other.stalls;
    }
}

impl Estimate {
    /// The largest of the bounds.
    pub fn bound(&self) -> Bound {
        Bound::ALL.into_iter().max_by_key(|&bound| self.bounds[bound as usize]).unwrap_or(Bound::Latency)
    }

    /// Adds a later launch of the same kernel.
    pub fn add(&mut self, later: Estimate) {
        let is_first = self.resident_threads == 0;
        self.resident_threads =
            if is_first { later.resident_threads } else { self.resident_threads.min(later.resident_threads) };
        self.cycles += later.cycles;
        self.bounds.iter_mut().zip(later.bounds).for_each(|(sum, cycles)| *sum += cycles);
        self.profile.extend(later.profile);
        self.profile.sort_by_key(|line| line.offset);
        self.profile.dedup_by(|line, kept| {
            let same = line.offset == kept.offset;
            if same {
                kept.usage += line.usage;
            }
            same
        });
    }

    /// Sums what the host's cores have metered of one dispatch.
    pub(crate) fn new(code: &Code, dispatch: &Dispatch, meters: &[Meter]) -> Estimate {
        let (target, groups) = (code.layout.target, resident_groups(code, dispatch));
        let bounds = Bound::ALL.map(|bound| {
            let side_by_side = match bound {
                Bound::Integer | Bound::Float | Bound::Math | Bound::Matrix => target.eus_per_subslice,
                Bound::Issue => target.eus_per_subslice * target.timing.issue_width,
                Bound::Memory | Bound::Sampler => 1,
                Bound::Latency => groups,
            };
            meters.iter().map(|meter| meter.busy[bound as usize]).sum::<u64>().div_ceil(side_by_side.into())
        });
        let line = |index: usize| {
            let mut usage = Usage::default();
            meters.iter().for_each(|meter| usage += meter.usage[index]);
            (usage.executions > 0).then(|| ProfileLine { offset: code.offsets[index], text: code.text(index), usage })
        };
        Estimate {
            cycles: bounds.into_iter().max().unwrap_or_default(),
            bounds,
            resident_threads: groups * dispatch.thread_count,
            profile: (0..code.steps.len()).filter_map(line).collect(),
        }
    }
}

/// The work-groups that a subslice has threads and local memory for.
fn resident_groups(code: &Code, dispatch: &Dispatch) -> u32 {
    let target = code.layout.target;
    let registers = (code.layout.general_bytes / code.layout.register_bytes) as u32;
    let threads_per_eu = target.threads_per_eu * target.register_count / registers.max(target.register_count);
    let by_threads = target.eus_per_subslice * threads_per_eu / dispatch.thread_count.max(1);
    let by_memory = target.timing.subslice_local_bytes / dispatch.local_memory_size.max(1);
    by_threads.min(by_memory).max(1)
}

/// What one of the host's cores has added up, and the state of the work-group that it is running.
pub(crate) struct Meter {
    /// For each of [`Bound::ALL`]. That of latency is the sum of the groups' durations.
    busy: [u64; Bound::ALL.len()],
    /// For each instruction.
    usage: Vec<Usage>,
    cache: Cache,
    /// When the latest thread so far has signalled the barrier.
    latest_arrival: u64,
    /// When the barrier was last passed.
    release: u64,
}

impl Meter {
    pub(crate) fn new(code: &Code) -> Meter {
        let usage = vec![Usage::default(); code.steps.len()];
        Meter { busy: Default::default(), usage, cache: Cache::default(), latest_arrival: 0, release: 0 }
    }

    /// Notes that the last of the group's threads has signalled the barrier.
    pub(crate) fn pass_barrier(&mut self) {
        self.release = self.latest_arrival;
    }

    /// Ends a work-group whose threads had these clocks.
    pub(crate) fn end_group<'a>(&mut self, clocks: impl Iterator<Item = &'a Clock>) {
        self.busy[Bound::Latency as usize] += clocks.map(Clock::now).max().unwrap_or_default();
        self.cache.clear();
        (self.latest_arrival, self.release) = (0, 0);
    }
}
