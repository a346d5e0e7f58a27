//! Running a launch: work-groups are shared among the host's cores, and a group's threads take turns on one.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use crate::barrier::Barrier;
use crate::code::Code;
use crate::driver::{Dispatch, LOCAL_ID_TABLE_ADDRESS, PRINTF_ADDRESS, PRINTF_BYTES, printf};
use crate::estimate::{Cost, Estimate, Meter};
use crate::fault::{Fault, FaultKind, Site, Trap, invalid_binary, invalid_launch};
use crate::flow::index_at;
use crate::fused;
use crate::image::{Image, Surface};
use crate::junk::{Junk, scramble};
use crate::launch::{Argument, Launch, Outcome, Statistics};
use crate::memory::{Allocation, Buffer, Memory};
use crate::thread::{Shared, Status, Thread, words};

/// Where the payload is in the driver's heap.
pub(crate) const PAYLOAD_OFFSET: u32 = 0x1_2340;
/// The instructions that a thread runs before the next has a turn, so that one can spin until another acts.
const TURN: u64 = 20_000;
/// The binding table's indices from here on have fixed meanings.
const BINDINGS: usize = 240;

/// Everything about a launch that does not change while it runs.
pub(crate) struct Launched<'a> {
    pub code: &'a Code,
    pub dispatch: &'a Dispatch,
    pub launch: &'a Launch,
    pub memory: &'a Memory,
    /// The index of the first instruction.
    pub entry: usize,
    pub surfaces: Vec<Option<(Buffer, &'a Allocation)>>,
    /// By their indices in the binding table.
    pub images: Vec<Option<Surface<'a>>>,
    pub payload: Allocation,
    pub local_id_table: Allocation,
    pub printf: Allocation,
    pub printf_stores: printf::Stores,
    pub junk: Junk,
    /// For each instruction, if the launch is to be estimated.
    pub costs: Vec<Cost>,
    next_group: AtomicU64,
    /// The number of the first group that has faulted. Later ones are given up, and earlier ones finished, so that the
    /// fault reported does not depend on timing.
    first_faulty_group: AtomicU64,
    /// The first overread of the earliest group that has one, after that group's number.
    overread: Mutex<Option<(u64, Fault)>>,
}

/// `strings` holds the program's strings for `printf`.
pub(crate) fn run(
    code: &Code,
    dispatch: &Dispatch,
    memory: &Memory,
    launch: &Launch,
    strings: Buffer,
) -> Result<Outcome, Fault> {
    let launched = Launched::new(code, dispatch, memory, launch)?;
    let groups: u64 = dispatch.groups.iter().map(|ids| ids.len() as u64).product();
    let results: Vec<_> = if launch.options.serial || groups <= 1 {
        vec![launched.run_groups(groups)]
    } else {
        let cores = groups.min(rayon::current_num_threads() as u64);
        (0..cores).into_par_iter().map(|_| launched.run_groups(groups)).collect()
    };
    let records = launched.printf.words.first().map(|cursor| {
        let end = (cursor.load(Relaxed) as usize).clamp(4, PRINTF_BYTES);
        (launched.printf.read(4, end - 4), memory.read(strings))
    });
    let failure = |fault| {
        let complete = |(records, text): &(Vec<u8>, Vec<u8>)| {
            launched.printf_stores.format_complete(records, text, strings.address())
        };
        Fault { printed: records.as_ref().map(complete).unwrap_or_default(), ..fault }
    };
    if let Some((_, fault)) = results.iter().filter_map(|result| result.as_ref().err()).min_by_key(|(number, _)| number)
    {
        return Err(failure(fault.clone()));
    }
    let overread = launched.overread.lock().expect("no holder panics").take().map(|(_, fault)| fault);
    let mut outcome = Outcome { overread, ..Outcome::default() };
    let mut meters = Vec::new();
    for (statistics, meter) in results.into_iter().flatten() {
        outcome.statistics += statistics;
        meters.extend(meter);
    }
    outcome.estimate = launch.options.estimate.then(|| Estimate::new(code, dispatch, &meters));
    if let Some((records, text)) = &records {
        outcome.printed = printf::format(records, text, strings.address()).map_err(failure)?;
    }
    Ok(outcome)
}

impl<'a> Launched<'a> {
    fn new(code: &'a Code, dispatch: &'a Dispatch, memory: &'a Memory, launch: &'a Launch) -> Result<Self, Fault> {
        for (index, argument) in launch.arguments.iter().enumerate() {
            if matches!(argument, Argument::Buffer(buffer) | Argument::Image(Image { buffer, .. }) if memory.holder(*buffer).is_none())
            {
                return Err(invalid_launch(format!("argument {index} is not a buffer of this memory")));
            }
        }
        let beyond = |index| invalid_binary(format!("the binding table has no index {index}"));
        let (mut surfaces, mut images) = (vec![None; BINDINGS], vec![None; BINDINGS]);
        for &(index, buffer) in &dispatch.bindings {
            *surfaces.get_mut(index as usize).ok_or_else(|| beyond(index))? =
                buffer.and_then(|buffer| Some((buffer, memory.holder(buffer)?)));
        }
        for &(index, image) in &dispatch.images {
            *images.get_mut(index as usize).ok_or_else(|| beyond(index))? =
                memory.holder(image.buffer).map(|allocation| Surface { image, allocation });
        }
        let entry = index_at(&code.offsets, dispatch.entry_offset)
            .map_err(|trap| invalid_binary(format!("at the entry point, {}", trap.detail)))?;

        let junk = if launch.options.zeros_for_junk { Junk::zeros() } else { Junk::new(launch.options.seed) };
        // The driver's heap is handed out in lines of 64 bytes.
        let data = dispatch.indirect_data();
        let mut payload = Allocation::new(PAYLOAD_OFFSET.into(), data.len().next_multiple_of(64))?;
        junk.fill_words(0, &payload.words);
        payload.write(0, &data);
        payload.read_only = true;
        let mut local_id_table = Allocation::new(LOCAL_ID_TABLE_ADDRESS, dispatch.local_id_table.len())?;
        local_id_table.write(0, &dispatch.local_id_table);
        local_id_table.read_only = true;

        // The printf buffer's first dword is the offset of its first free byte.
        let printf = Allocation::new(PRINTF_ADDRESS, if dispatch.has_printf { PRINTF_BYTES } else { 0 })?;
        printf.words.first().inspect(|cursor| cursor.store(4, Relaxed));

        let (entry, next_group, first_faulty_group) = (entry as usize, AtomicU64::new(0), AtomicU64::new(u64::MAX));
        Ok(Launched {
            code,
            dispatch,
            launch,
            memory,
            entry,
            surfaces,
            images,
            payload,
            local_id_table,
            printf,
            printf_stores: Default::default(),
            junk,
            costs: if launch.options.estimate { Cost::all(code) } else { Vec::new() },
            next_group,
            first_faulty_group,
            overread: Mutex::default(),
        })
    }

    /// One core's share of the work. A fault comes with its group's number.
    fn run_groups(&self, groups: u64) -> Result<(Statistics, Option<Meter>), (u64, Fault)> {
        let threads: Result<Vec<_>, _> = (0..self.dispatch.thread_count).map(|_| Thread::new(self)).collect();
        let mut threads = threads.map_err(|fault| (0, fault))?;
        let mut shared = Shared {
            launched: self,
            local: words(self.dispatch.local_memory_size).map_err(|fault| (0, fault))?,
            barrier: Barrier::default(),
            checker: Default::default(),
            statistics: Statistics::default(),
            overread: None,
            meter: self.launch.options.estimate.then(|| Meter::new(self.code)),
        };
        loop {
            let number = self.next_group.fetch_add(1, Relaxed);
            if number >= groups.min(self.first_faulty_group.load(Relaxed)) {
                return Ok((shared.statistics, shared.meter));
            }
            if let Err(fault) = self.run_group(&mut shared, &mut threads, number, groups) {
                self.first_faulty_group.fetch_min(number, Relaxed);
                return Err((number, fault));
            }
            if let Some(meter) = &mut shared.meter {
                meter.end_group(threads.iter().map(|thread| &*thread.clock));
            }
        }
    }

    fn run_group(&self, shared: &mut Shared, threads: &mut [Thread], number: u64, groups: u64) -> Result<(), Fault> {
        let [across, down, _] = self.dispatch.groups.each_ref().map(|ids| ids.len() as u64);
        let place = self.shuffled(number, groups);
        let steps = [place % across, place / across % down, place / across / down];
        let group = std::array::from_fn(|dimension| self.dispatch.groups[dimension].start + steps[dimension] as u32);
        shared.barrier = Barrier::default();
        shared.statistics.threads += threads.len() as u64;
        self.junk.fill_words(number, &shared.local);
        let step_limit = self.launch.options.step_limit;
        let limit = shared.statistics.instructions.saturating_add(step_limit);
        let mut first_round = true;
        // An estimate is of each thread's own work.
        let is_fused = self.code.layout.target.workarounds.guard_unmasked && !self.launch.options.estimate;
        let together = if is_fused { 2 } else { 1 };
        let turns = threads.len().div_ceil(together) as u64;
        while self.first_faulty_group.load(Relaxed) > number {
            let before = shared.statistics.instructions;
            for turn in 0..turns {
                let first = self.shuffled(turn, turns) as usize * together;
                let end = threads.len().min(first + together);
                let members = &mut threads[first..end];
                for (position, thread) in (first as u32..).zip(members.iter_mut()) {
                    if first_round {
                        thread.start(shared, number, group, position);
                    }
                    if matches!(thread.status, Status::AtBarrier(passed) if passed < shared.barrier.passed) {
                        thread.status = Status::Ready;
                        if let Some(meter) = &mut shared.meter {
                            thread.clock.leave_barrier(meter, thread.flow.next - 1);
                        }
                    }
                }
                let turn = fused::run(members, shared, limit.min(shared.statistics.instructions + TURN));
                turn.map_err(|(at, (index, trap))| self.fault(group, (first + at) as u32, &members[at], index, *trap))?;
                let (position, thread) = (first as u32, &members[0]);
                if let Some((index, trap)) = shared.overread.take() {
                    let mut first = self.overread.lock().expect("no holder panics");
                    if first.as_ref().is_none_or(|(earliest, _)| number < *earliest) {
                        *first = Some((number, self.fault(group, position, thread, index, trap)));
                    }
                }
                if shared.statistics.instructions > limit {
                    let detail = format!("the work-group has executed more than {step_limit} instructions");
                    let index = if thread.status == Status::Ready { thread.flow.next } else { thread.flow.next - 1 };
                    return Err(self.fault(group, position, thread, index, Trap::new(FaultKind::StepLimit, detail)));
                }
            }
            first_round = false;
            let Some(waiting) = threads.iter().position(|thread| thread.status != Status::Ended) else { break };
            if shared.statistics.instructions == before {
                let ended = threads.iter().filter(|thread| thread.status == Status::Ended).count();
                let detail =
                    format!("{ended} of the group's {} threads ended without reaching this barrier", threads.len());
                let (thread, trap) = (&threads[waiting], Trap::new(FaultKind::Barrier, detail));
                return Err(self.fault(group, waiting as u32, thread, thread.flow.next - 1, trap));
            }
        }
        Ok(())
    }

    /// Which of `count` things comes `number`th. An odd seed reverses their order, and any but 0 rotates it.
    fn shuffled(&self, number: u64, count: u64) -> u64 {
        let seed = self.launch.options.seed;
        let rotation = if seed < 2 { 0 } else { scramble(seed) % count };
        let rotated = if number < rotation { number + (count - rotation) } else { number - rotation };
        if seed % 2 == 1 { count - 1 - rotated } else { rotated }
    }

    fn fault(&self, group: [u32; 3], position: u32, thread: &Thread, index: usize, trap: Trap) -> Fault {
        let channel = trap.channel.map_or(thread.flow.active.trailing_zeros() % 32, |channel| channel as u32);
        let local_id = self.dispatch.local_id(position, channel);
        let global_id = std::array::from_fn(|dimension| {
            let first = u64::from(group[dimension]) * u64::from(self.dispatch.enqueued_local_size[dimension]);
            first + u64::from(local_id[dimension]) + u64::from(self.launch.global_offset[dimension])
        });
        let site =
            Site { group, local_id, global_id, offset: self.code.offsets[index], instruction: self.code.text(index) };
        Fault { site: Some(Box::new(site)), ..Fault::new(trap.kind, trap.detail) }
    }
}
