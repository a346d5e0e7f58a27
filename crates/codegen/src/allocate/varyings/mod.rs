//! Spills and assigns varyings in one walk over the SSA form.
//!
//! Blocks are visited in layout order, so a value is met before its uses and takes any free slot (Hack, "Register
//! Allocation for Programs in SSA Form", 2007). If none is free, the value whose next read is furthest off gives way.
//! A message that needs adjacent slots moves values aside. None of this can fail, so there is no second attempt.
//!
//! A value keeps its name wherever it is, which saves rebuilding SSA after spilling. Each block records where it
//! expects and leaves each value, and [`super::edges`] makes up the differences. A value that is ever evicted is stored
//! once, where it is defined.

mod matrices;

use smallvec::SmallVec;
use xebec_ir::{Id, Table};

use super::banks::{Banks, share_factor};
use super::edges::{Boundaries, Location, connect_blocks};
use super::hints::{Hints, Wish};
use super::next_use::{LOOP_EXIT, NextUses};
use super::slot_sets::SlotSet;
use super::spill_memory::place_spills;
use super::tiles::place_tiles;
use crate::liveness::{Demand, Liveness, VaryingSet};
use crate::machine::{
    Block, BlockData, Function, Instruction, Lanes, Op, Operand, Packing, Slots, Step, Uniform, Varying,
};
use crate::registers::{MAX_SLOTS, Partition};
use crate::timeline::Timeline;

/// Sets every varying operand's slot, and gives the scratch memory of each varying that was spilled.
pub fn assign_varyings<S: SlotSet>(
    function: &mut Function,
    liveness: &Liveness,
    demand: &Demand,
    partition: &Partition,
    uniforms: &Table<Uniform, u16>,
) -> Table<Varying, Option<u32>> {
    let timeline = Timeline::new(function);
    let all = !S::starting_at(partition.slots);
    let mut banks = Banks::new(function.varying_count, partition, uniforms);
    let mut walk = Walk {
        partition,
        liveness,
        demand,
        timeline: &timeline,
        hints: Hints::new(function, &timeline, &mut banks),
        banks,
        next_uses: partition.spills.then(|| NextUses::new(function, &timeline)),
        live: VaryingSet::new(function),
        spilled: Table::filled(function.varying_count, false),
        slots: Table::filled(function.varying_count, None),
        holders: [None; MAX_SLOTS as usize],
        all,
        free: all,
        rotation: 0,
        has_matrices: function.has_matrices,
        last_run: 0,
        turn: if function.has_matrices { matrices::TURN } else { partition.turn },
        boundaries: Boundaries::new(function),
        occupied: Table::default(),
        has_calls: !function.calls.is_empty(),
        added: Vec::new(),
        calls: Vec::new(),
        block: function.blocks.ids().next().expect("a kernel has a block"),
        now: 0,
    };
    if function.has_matrices {
        let places = place_tiles(function, &timeline, partition.slots);
        places.into_iter().for_each(|(varying, slot, until)| walk.hints.wish(varying, slot, until));
    }
    for block in function.blocks.ids() {
        walk.visit(block, &mut function.blocks[block]);
    }
    let Walk { boundaries, spilled, calls, occupied, .. } = walk;
    function.occupied = occupied;
    calls.into_iter().for_each(|(index, slots)| function.calls[index as usize].live_slots = slots.low());
    connect_blocks(function, &boundaries, partition);
    place_spills(function, liveness, &timeline, &spilled, partition)
}

struct Walk<'a, S> {
    partition: &'a Partition,
    liveness: &'a Liveness,
    demand: &'a Demand,
    timeline: &'a Timeline,
    hints: Hints,
    banks: Banks<'a, S>,
    /// Present if demand exceeds the slots.
    next_uses: Option<NextUses>,
    /// Scratch space.
    live: VaryingSet,
    spilled: Table<Varying, bool>,
    /// Where each varying is now.
    slots: Table<Varying, Option<u8>>,
    /// What each slot holds now.
    holders: [Option<Varying>; MAX_SLOTS as usize],
    all: S,
    free: S,
    /// Slots are taken in turn, so that a new value does not wait for a message that still reads the old one.
    rotation: u8,
    /// How many slots take part in that.
    turn: u32,
    has_matrices: bool,
    /// The start of the last run that a matrix was given.
    last_run: u8,
    boundaries: Boundaries,
    /// For [`Function::occupied`].
    occupied: Table<Block, [Slots; 2]>,
    has_calls: bool,
    /// The moves and fills of this block, each with the time of the instruction that it goes before.
    added: Vec<(u32, Op)>,
    /// The slots in use at each call.
    calls: Vec<(u32, S)>,
    block: Block,
    now: u32,
}

/// What these slots hold.
fn residents(slots: impl SlotSet, holders: &[Option<Varying>]) -> impl Iterator<Item = (Varying, u8)> {
    slots.members().filter_map(|slot| Some((holders[usize::from(slot)]?, slot)))
}

impl<S: SlotSet> Walk<'_, S> {
    fn visit(&mut self, block: Block, data: &mut BlockData) {
        (self.block, self.now) = (block, self.timeline.start(block));
        self.enter(data);
        for phi in data.phis.iter().filter(|phi| phi.result.dies) {
            self.release(phi.result.varying().expect("only varying phis are left"));
        }
        let occupied_at_start = (self.all & !self.free).low();
        let start = self.now;
        for index in 0..data.instructions.len() {
            let (earlier, rest) = data.instructions.split_at_mut(index);
            let instruction = &mut rest[0];
            self.assign(instruction);
            if let Op::Linkage(Step::Call(index)) = instruction.op {
                self.calls.push((index, self.all & !self.free));
            }
            let unbroken_from = self.added.last().map_or(0, |&(time, _)| (time - start) as usize);
            share_factor(&mut earlier[unbroken_from..], instruction);
            self.now += 1;
        }
        self.insert_added(&mut data.instructions, start);
        if self.has_calls {
            self.occupied.push([occupied_at_start, (self.all & !self.free).low()]);
        }
        self.boundaries.exit.set(block, residents(self.all & !self.free, &self.holders)).sort_unstable();
        for index in 0..self.boundaries.exit[block].len() {
            self.release(self.boundaries.exit[block][index].0);
        }
    }

    /// Puts the moves and fills in their places, in a block that starts at the time `start`.
    fn insert_added(&mut self, code: &mut Vec<Instruction>, start: u32) {
        if self.added.is_empty() {
            return;
        }
        let old = std::mem::replace(code, Vec::with_capacity(code.len() + self.added.len()));
        let mut added = self.added.drain(..).peekable();
        for (now, instruction) in (start..).zip(old) {
            while let Some((_, op)) = added.next_if(|&(time, _)| time == now) {
                code.push(Instruction::bare(op, Lanes::Active, instruction.position));
            }
            code.push(instruction);
        }
    }

    fn residents(&self) -> impl Iterator<Item = (Varying, u8)> {
        residents(self.all & !self.free, &self.holders)
    }

    /// Decides where the block expects its live values and its phis.
    fn enter(&mut self, data: &mut BlockData) {
        let block = self.block;
        let earlier = || data.predecessors.iter().copied().filter(|&from| from < block);
        let Some(model) = earlier().max() else { return };
        self.live.clear();
        self.liveness.live_in(block).iter().for_each(|&varying| _ = self.live.insert(varying));
        for index in 0..self.boundaries.exit[model].len() {
            let (varying, slot) = self.boundaries.exit[model][index];
            // What one path has spilled stays in memory until it is needed.
            let is_everywhere =
                || earlier().all(|from| self.boundaries.location(from, varying) != Location::Memory(varying));
            if self.live.contains(varying) && (!self.spilled[varying] || is_everywhere()) {
                self.occupy(varying, slot);
            }
        }
        let in_memory = if self.next_uses.is_some() { self.make_room_on_entry(data) } else { Vec::new() };

        // Phis that can have the slot they want go first, so that no other takes it.
        let edge = data.predecessors.iter().position(|&from| from == model).expect("the model is a predecessor");
        for is_last_round in [false, true] {
            for phi in &mut data.phis {
                let varying = phi.result.varying().expect("only varying phis are left");
                if self.slots[varying].is_some() || in_memory.binary_search(&varying).is_ok() {
                    continue;
                }
                let source = phi.sources[edge].and_then(Operand::varying);
                let arriving = match source.map(|source| self.boundaries.location(model, source)) {
                    Some(Location::Slot(slot)) => Some(slot).filter(|&slot| self.free.has(slot)),
                    _ => None,
                };
                let slot = self.wished_slot(varying, self.free).or(arriving);
                if let Some(slot) = slot.or_else(|| is_last_round.then(|| self.quiet_slot(varying))) {
                    self.define(varying, slot);
                }
            }
        }
        for phi in &mut data.phis {
            phi.in_memory = phi.result.varying().is_some_and(|varying| self.slots[varying].is_none());
            phi.result.slot = phi.result.varying().and_then(|varying| self.slots[varying]).unwrap_or(0);
        }
        let residents = residents(self.all & !self.free, &self.holders);
        self.boundaries.entry.set(block, residents.filter(|&(varying, _)| self.live.contains(varying)));
    }

    /// Evicts until the phis fit, and keeps spill code out of a loop where it can. It gives the phis left in memory.
    fn make_room_on_entry(&mut self, data: &BlockData) -> Vec<Varying> {
        let live_in = self.liveness.live_in(self.block);
        if let Some(latch) = data.latch {
            let peaks = (self.block.index()..=latch.index()).map(|index| self.demand.peaks[Block::new(index)]);
            let peak = peaks.max().unwrap_or(0);
            let mut by_distance: Vec<_> = live_in.iter().map(|&varying| (self.distance(varying), varying)).collect();
            by_distance.sort_unstable();
            let (read, idle) = by_distance.split_at(by_distance.partition_point(|&(distance, _)| distance < LOOP_EXIT));
            // Values that the loop never reads leave before it, as many as its peak needs.
            let excess = peak.saturating_sub(self.partition.slots) as usize;
            let mut idle: Vec<Varying> = idle.iter().map(|entry| entry.1).collect();
            idle.sort_by_key(|&varying| self.slots[varying].is_none());
            idle.iter().rev().take(excess).for_each(|&varying| self.evict(varying));
            // Those that it does read are loaded before it, as many as can then stay.
            for &(_, varying) in read.iter().take(read.len().saturating_sub(excess.saturating_sub(idle.len()))) {
                if self.slots[varying].is_none() && self.free != S::NONE {
                    let slot = self.any_slot(self.free);
                    self.occupy(varying, slot);
                }
            }
        }
        let Some(excess) = data.phis.len().checked_sub(self.free.count() as usize).filter(|&excess| excess > 0) else {
            return Vec::new();
        };
        let candidates =
            self.residents().map(|resident| resident.0).chain(data.phis.iter().filter_map(|phi| phi.result.varying()));
        let mut by_distance: Vec<_> = candidates.map(|varying| (self.distance(varying), varying)).collect();
        by_distance.sort_unstable();
        let mut evicted: Vec<Varying> = by_distance.iter().rev().take(excess).map(|entry| entry.1).collect();
        evicted.iter().for_each(|&varying| self.evict(varying));
        evicted.sort_unstable();
        evicted
    }

    /// Brings the sources into slots, side by side where they must be, and gives those slots.
    fn gather(&mut self, instruction: &Instruction) -> S {
        let mut pinned = self.slots_of(instruction.sources());
        for varying in instruction.sources().iter().filter_map(|source| source.varying()) {
            if self.slots[varying].is_none() {
                let slot = self.slot_for(varying, pinned);
                self.occupy(varying, slot);
                self.add(Op::Fill { to: slot, from: varying });
                pinned = pinned | S::one(slot);
            }
        }
        if instruction.data().len() > 1 {
            self.line_up(instruction.data(), S::NONE);
            pinned = self.slots_of(instruction.sources());
        }
        pinned
    }

    /// Tells each source its slot. Says whether they all have one.
    fn locate(&self, sources: &mut [Operand]) -> bool {
        sources.iter_mut().all(|source| {
            source.varying().is_none_or(|varying| self.slots[varying].map(|slot| source.slot = slot).is_some())
        })
    }

    fn assign(&mut self, instruction: &mut Instruction) {
        let (op, keeps_sources) = (instruction.op, instruction.keeps_sources());
        let (mut pinned, mut lined_up) = (S::NONE, S::NONE);
        // Only an instruction that keeps its sources can need them side by side.
        if keeps_sources || !self.locate(instruction.operands_mut().1) {
            if let Op::MatrixProduct(_) = op {
                return self.assign_product(instruction);
            }
            pinned = self.gather(instruction);
            lined_up = self.slots_of(instruction.data());
            let are_located = self.locate(instruction.operands_mut().1);
            debug_assert!(are_located);
        }
        let (results, sources) = instruction.operands_mut();
        if !keeps_sources {
            self.release_dead(sources);
            pinned = S::NONE;
        }
        if let Some(first) = results.first().and_then(|result| result.varying()) {
            let first = match op {
                Op::Pack(packing) => self.slot_for_pack(first, packing, sources),
                _ if results.len() == 1 => self.slot_for(first, pinned),
                _ => {
                    let first = self.clear_run(results, pinned, lined_up);
                    let are_located = !keeps_sources || self.locate(sources);
                    debug_assert!(are_located);
                    first
                }
            };
            for (slot, result) in (first..).zip(results.iter_mut()) {
                result.slot = slot;
                self.define(result.varying().expect("a message's results are of one kind"), slot);
            }
        }
        self.release_dead(if keeps_sources { &instruction.operands } else { instruction.results() });
    }

    fn slots_of(&self, operands: &[Operand]) -> S {
        operands
            .iter()
            .filter_map(|operand| self.slots[operand.varying()?])
            .fold(S::NONE, |slots, slot| slots | S::one(slot))
    }

    /// Moves a message's data into adjacent slots, where that takes the fewest moves. The `settled` slots stay as they are.
    fn line_up(&mut self, data: &[Operand], settled: S) {
        let members: SmallVec<[Varying; 4]> = data.iter().filter_map(|member| member.varying()).collect();
        let moves = |first: u8| -> u32 {
            let places = (first..).zip(&members).filter(|&(slot, &member)| self.slots[member] != Some(slot));
            places.map(|(slot, _)| if self.free.has(slot) { 1 } else { 2 }).sum()
        };
        let last = (self.partition.slots as usize - members.len()) as u8;
        if self.slots[members[0]].is_some_and(|first| first <= last && moves(first) == 0) {
            return;
        }
        let starts = (0..=last).filter(|&first| S::run(first, members.len()) & settled == S::NONE);
        let first = starts
            .min_by_key(|&first| {
                moves(first) + if self.disturbs_matrix(first, members.len()) { members.len() as u32 } else { 0 }
            })
            .expect("there are slots");
        for (slot, &member) in (first..).zip(&members) {
            let from = self.slots[member].expect("sources are in slots");
            match self.holders[usize::from(slot)] {
                Some(holder) if holder == member => {}
                Some(holder) if self.free & !S::run(first, members.len()) == S::NONE => {
                    let spare = self.partition.spare_slot();
                    self.release(holder);
                    self.add(Op::Move { to: spare, from: slot });
                    self.relocate(member, slot);
                    self.add(Op::Move { to: from, from: spare });
                    self.occupy(holder, from);
                }
                holder => {
                    if let Some(holder) = holder {
                        let aside = self.any_slot(self.free & !S::run(first, members.len()));
                        self.relocate(holder, aside);
                    }
                    self.relocate(member, slot);
                }
            }
        }
    }

    /// Frees adjacent slots for a message's results, and gives the first. The `pinned` sources stay in slots. They may
    /// lie so that they leave no such run, and then those that are not `lined_up` move aside too.
    fn clear_run(&mut self, results: &[Operand], pinned: S, lined_up: S) -> u8 {
        let length = results.len();
        while (self.free.count() as usize) < length {
            self.evict_furthest(pinned);
        }
        let starts = self.free_runs(self.free, length);
        for (index, varying) in (0..).zip(results.iter().filter_map(|result| result.varying())) {
            let wished = self.hints.wishes(varying).find_map(|wish| match wish {
                Wish::Slot(slot) => slot.checked_sub(index).filter(|&first| starts.has(first)),
                Wish::Within { .. } => None,
            });
            if let Some(first) = wished {
                return first;
            }
        }
        if self.has_matrices
            && let Some(first) = self.start_in_matrix(results)
        {
            return first;
        }
        if let Some(first) = self.next_run(starts, length) {
            return first;
        }
        let runs_beside = |kept: S| self.free_runs(self.all & !kept, length);
        let candidates =
            Some(runs_beside(pinned)).filter(|&runs| runs != S::NONE).unwrap_or_else(|| runs_beside(lined_up));
        let first = S::members(candidates)
            .max_by_key(|&first| (!self.disturbs_matrix(first, length), (self.free & S::run(first, length)).count()))
            .expect("slots suffice");
        for slot in S::members(S::run(first, length) & !self.free) {
            let aside = self.any_slot(self.free & !S::run(first, length));
            self.relocate(self.holders[usize::from(slot)].expect("the slot is not free"), aside);
        }
        first
    }

    /// The slots at which `length` adjacent ones of `slots` start.
    fn free_runs(&self, slots: S, length: usize) -> S {
        (1..length).fold(slots, |starts, _| slots & starts.shifted_down())
    }

    /// The next in turn of some runs, if possible one that nothing else wishes for.
    fn next_run(&mut self, starts: S, length: usize) -> Option<u8> {
        let ahead = starts & S::starting_at(self.rotation.into());
        let in_turn = || S::members(ahead).chain(S::members(starts & !ahead));
        let is_unwished =
            |&first: &u8| (first..first + length as u8).all(|slot| !self.hints.is_wished_for(slot, self.now));
        let first = in_turn().find(is_unwished).or_else(|| in_turn().next())?;
        self.rotation = Some(first + length as u8).filter(|&next| u32::from(next) < self.turn).unwrap_or(0);
        Some(first)
    }

    fn any_slot(&mut self, among: S) -> u8 {
        self.next_run(among, 1).expect("a slot is free")
    }

    /// A free slot that causes few bank conflicts. A move would cost more, so one that is wished for comes last.
    fn quiet_slot(&mut self, varying: Varying) -> u8 {
        let (best, rotation) = (self.banks.best(varying, self.free, &self.slots), self.rotation);
        let slot = self.any_slot(best);
        if best == self.free || !self.hints.is_wished_for(slot, self.now) {
            return slot;
        }
        self.rotation = rotation;
        self.any_slot(self.free)
    }

    fn wished_slot(&mut self, varying: Varying, free: S) -> Option<u8> {
        let usable = self.hints.wishes(varying).find(|wish| !matches!(wish, Wish::Slot(slot) if !free.has(*slot)));
        match usable? {
            Wish::Slot(slot) => Some(slot),
            Wish::Within { index, length } if self.has_matrices => Some(self.matrix_run(free, length)? + index),
            Wish::Within { index, length } => {
                Some(self.next_run(self.free_runs(free, length.into()), length.into())? + index)
            }
        }
    }

    /// A free slot for a varying, at the cost of another if need be.
    fn slot_for(&mut self, varying: Varying, pinned: S) -> u8 {
        if self.free == S::NONE {
            self.evict_furthest(pinned);
        }
        self.wished_slot(varying, self.free).unwrap_or_else(|| self.quiet_slot(varying))
    }

    /// The slot of a field that is in place saves a move, and that of a source with several fields to move costs one.
    fn slot_for_pack(&mut self, varying: Varying, packing: Packing, sources: &[Operand]) -> u8 {
        let (mut in_place, mut moved, mut moved_twice) = (S::NONE, S::NONE, S::NONE);
        for (index, source) in sources.iter().enumerate().filter(|(_, source)| source.varying().is_some()) {
            let slot = S::one(source.slot);
            if packing.is_in_place(sources, index) {
                in_place = in_place | slot;
            } else {
                moved_twice = moved_twice | moved & slot;
                moved = moved | slot;
            }
        }
        let free = self.free & !moved_twice;
        if free == S::NONE {
            return self.slot_for(varying, S::NONE);
        }
        let wished = self.wished_slot(varying, free);
        wished.unwrap_or_else(|| self.any_slot(if free & in_place != S::NONE { free & in_place } else { free }))
    }

    fn distance(&self, varying: Varying) -> u64 {
        let next_uses = self.next_uses.as_ref().expect("slots run out only if demand exceeds them");
        next_uses.distance(varying, self.timeline, self.block, self.now)
    }

    fn evict_furthest(&mut self, pinned: S) {
        let candidates = self.residents().filter(|&(_, slot)| !pinned.has(slot));
        // A value that is in memory already needs no store, so it may be somewhat nearer.
        let worth = |varying: Varying| self.distance(varying).saturating_mul(if self.spilled[varying] { 2 } else { 1 });
        let (victim, _) = candidates.max_by_key(|&(varying, _)| worth(varying)).expect("slots outnumber operands");
        self.evict(victim);
    }

    fn evict(&mut self, varying: Varying) {
        self.spilled[varying] = true;
        self.release(varying);
    }

    fn define(&mut self, varying: Varying, slot: u8) {
        self.occupy(varying, slot);
        self.hints.assigned(varying, slot, self.partition.slots);
    }

    fn occupy(&mut self, varying: Varying, slot: u8) {
        self.slots[varying] = Some(slot);
        self.holders[usize::from(slot)] = Some(varying);
        self.free = self.free & !S::one(slot);
    }

    fn release(&mut self, varying: Varying) {
        if let Some(slot) = self.slots[varying].take() {
            self.holders[usize::from(slot)] = None;
            self.free = self.free | S::one(slot);
        }
    }

    fn release_dead(&mut self, operands: &[Operand]) {
        operands
            .iter()
            .filter(|operand| operand.dies)
            .filter_map(|operand| operand.varying())
            .for_each(|dead| self.release(dead));
    }

    fn relocate(&mut self, varying: Varying, to: u8) {
        let from = self.slots[varying].expect("what moves is in a slot");
        self.release(varying);
        self.occupy(varying, to);
        self.add(Op::Move { to, from });
    }

    fn add(&mut self, op: Op) {
        self.added.push((self.now, op));
    }
}
