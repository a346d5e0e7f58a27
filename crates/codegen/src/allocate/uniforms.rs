//! Places uniforms by linear scan (Poletto and Sarkar, 1999).
//!
//! The hardware runs blocks in layout order, taking both sides of a branch if lanes disagree, and a uniform is written
//! whatever the mask. So a uniform is simply live from its first mention to its last, and through any loop that this
//! stretch enters or leaves.

use std::ops::RangeInclusive;

use xebec_ir::{Id, Table};
use xebec_isa::Type;

use super::uniform_spills::spill_uniforms;
use crate::machine::{Function, Instruction, Op, Shape, Step, Uniform};
use crate::registers::Geometry;
use crate::timeline::Timeline;

/// Registers kept for the short-lived uniforms that spill code brings.
const SPILL_CODE_REGISTERS: u32 = 6;
/// Spare registers through which messages rotate, so that one need not wait until the one before is done with its own.
const ROTATING_REGISTERS: u32 = 6;

pub struct Placement {
    /// The byte of the register file at which each uniform starts.
    pub bytes: Table<Uniform, u16>,
    /// How many registers are used, r0 included.
    pub registers: u32,
}

/// Measures a function's uniforms at one width after another.
pub struct UniformDemand(Vec<Interval>);

impl UniformDemand {
    pub fn new(function: &Function) -> Self {
        Self(intervals(function))
    }

    /// The registers that they need, r0 included.
    pub fn at(&self, function: &Function, geometry: &Geometry) -> u32 {
        let all = geometry.register_count;
        Scan::new(function, geometry, all).fit(&self.0, false).map_or(all, |placement| placement.registers)
    }
}

/// Places the uniforms in at most `limit` registers, spilling if it must. The first `free` cost the varyings nothing.
pub fn place_uniforms(function: &mut Function, geometry: &Geometry, limit: u32, free: u32) -> Placement {
    let first_of_spill_code = Uniform::new(function.uniforms.len());
    let mut reserve = SPILL_CODE_REGISTERS;
    loop {
        let mut intervals = intervals(function);
        intervals.iter_mut().for_each(|interval| interval.spillable &= interval.uniform < first_of_spill_code);
        if let Some(tight) = Scan::new(function, geometry, limit).fit(&intervals, false) {
            let roomy = free.min(tight.registers + ROTATING_REGISTERS);
            let has_messages = function.uniforms.values().any(|shape| matches!(shape, Shape::Registers(_)));
            let rotated = (has_messages && roomy > tight.registers)
                .then(|| Scan::new(function, geometry, roomy).fit(&intervals, true));
            let placement = rotated.flatten().unwrap_or(tight);
            mark_live_at_calls(function, geometry, &intervals, &placement);
            return placement;
        }
        // Each round spills more, and what spill code brings is never spilled, so this ends.
        let mut evicted = Scan::new(function, geometry, limit.saturating_sub(reserve)).victims(&intervals);
        evicted.retain(|interval| interval.spillable);
        assert!(!evicted.is_empty() || reserve < limit, "the uniforms of one instruction fit in {limit} registers");
        spill_uniforms(function, geometry, evicted.iter().map(|interval| interval.uniform));
        reserve *= 2;
    }
}

/// Tells each call which registers hold uniforms that outlive it.
fn mark_live_at_calls(function: &mut Function, geometry: &Geometry, intervals: &[Interval], placement: &Placement) {
    if function.calls.is_empty() {
        return;
    }
    let timeline = Timeline::new(function);
    let timed = function.blocks.iter().flat_map(|(block, data)| (timeline.start(block)..).zip(&data.instructions));
    let call = |(time, instruction): (u32, &Instruction)| match instruction.op {
        Op::Linkage(Step::Call(index)) => Some((2 * time, index)),
        _ => None,
    };
    let calls: Vec<(u32, u32)> = timed.filter_map(call).collect();
    for interval in intervals.iter().filter(|interval| function.uniforms[interval.uniform] != Shape::Header) {
        let first = u32::from(placement.bytes[interval.uniform]) / geometry.target.register_bytes;
        let count = geometry.registers_of(function.uniforms[interval.uniform]).unwrap_or(1);
        let later = &calls[calls.partition_point(|call| call.0 < interval.start)..];
        for &(_, index) in later.iter().take_while(|call| call.0 < interval.end) {
            function.calls[index as usize].live_uniforms |= ((1 << count) - 1) << first;
        }
    }
}

/// In half steps, so that a dword can be written by the instruction that last reads another in its place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Interval {
    end: u32,
    start: u32,
    uniform: Uniform,
    spillable: bool,
}

/// Those of the uniforms that are mentioned, in order of their starts.
fn intervals(function: &Function) -> Vec<Interval> {
    let timeline = Timeline::new(function);
    let mut spans: Table<Uniform, Option<(Interval, _)>> = Table::filled(function.uniforms.len(), None);
    // The loops around the block, from the outside in.
    let mut open: Vec<RangeInclusive<u32>> = Vec::new();
    for (block, data) in function.blocks.iter() {
        while open.pop_if(|around| *around.end() < timeline.start(block)).is_some() {}
        open.extend(data.latch.and_then(|_| timeline.loops_around(block).next()));
        for (time, instruction) in (timeline.start(block)..).zip(&data.instructions) {
            for (index, operand) in instruction.operands.iter().enumerate() {
                let Some(uniform) = operand.uniform() else { continue };
                let shape = function.uniforms[uniform];
                let is_result = index < instruction.result_count.into();
                let now = 2 * time + u32::from(is_result);
                let (interval, first_block) = spans[uniform].get_or_insert_with(|| {
                    let start =
                        if shape.is_received() { 0 } else { now - u32::from(is_result && shape != Shape::Dword) };
                    let spillable = matches!(shape, Shape::Dword | Shape::Registers(_) | Shape::Qwords);
                    (Interval { start, end: now, uniform, spillable }, block)
                });
                interval.end = interval.end.max(now);
                // What a message sends is put together just before it. The terms of an address are only added there.
                let is_term = shape == Shape::Qwords || operand.ty == Type::Q;
                interval.spillable &= is_result || is_term || !instruction.keeps_sources();
                if *first_block != block || shape.is_received() {
                    let entered = open.get(open.partition_point(|around| 2 * around.start() < interval.start));
                    interval.end = entered.map_or(interval.end, |around| interval.end.max(2 * around.end() + 1));
                }
            }
        }
    }
    let mut intervals: Vec<Interval> = Vec::with_capacity(spans.len());
    for (mut interval, first_block) in spans.into_iter().flatten() {
        // Lanes that left a loop with the value wait while the others run it again from the top.
        let left = timeline.loops_around(first_block).take_while(|around| 2 * around.end() + 1 < interval.end).last();
        interval.start = left.map_or(interval.start, |around| interval.start.min(2 * around.start()));
        intervals.push(interval);
    }
    intervals.sort_by_key(|interval| (interval.start, !function.uniforms[interval.uniform].is_received()));
    intervals
}

struct Scan<'a> {
    geometry: &'a Geometry,
    shapes: &'a Table<Uniform, Shape>,
    /// The dwords in use in each register.
    used: Vec<u16>,
    full: u16,
    /// The one that ends first is last. An evicted one is dropped from here.
    active: Vec<Interval>,
    /// Where the search for whole registers starts.
    rotation: usize,
    placement: Placement,
    /// What found no room, or had to make room.
    evicted: Vec<Interval>,
}

impl<'a> Scan<'a> {
    fn new(function: &'a Function, geometry: &'a Geometry, limit: u32) -> Self {
        let full = u16::MAX >> (16 - geometry.target.register_bytes / 4);
        let registers = geometry.inline_register + geometry.inline_registers;
        let mut scan = Self {
            geometry,
            shapes: &function.uniforms,
            used: vec![0; limit.max(registers) as usize],
            full,
            active: Vec::new(),
            rotation: 0,
            placement: Placement { bytes: Table::filled(function.uniforms.len(), 0), registers },
            evicted: Vec::new(),
        };
        scan.used[0] = full;
        scan
    }

    /// Gives up as soon as something would be spilled.
    fn fit(mut self, intervals: &[Interval], rotate: bool) -> Option<Placement> {
        let fits = intervals.iter().all(|&interval| {
            self.place(interval, rotate);
            self.evicted.is_empty()
        });
        fits.then_some(self.placement)
    }

    /// What must be spilled for the rest to fit.
    fn victims(mut self, intervals: &[Interval]) -> Vec<Interval> {
        intervals.iter().for_each(|&interval| self.place(interval, false));
        self.evicted
    }

    fn place(&mut self, interval: Interval, rotate: bool) {
        if self.shapes[interval.uniform] == Shape::Header {
            return;
        }
        while let Some(ended) = self.active.pop_if(|first| first.end < interval.start) {
            self.toggle(ended.uniform);
        }
        if !rotate {
            self.rotation = 0;
        }
        loop {
            if let Some(byte) = self.find_room(self.shapes[interval.uniform]) {
                self.placement.bytes[interval.uniform] = byte as u16;
                self.toggle(interval.uniform);
                return self.activate(interval);
            }
            let last = self.active.iter().position(|other| other.spillable);
            let last = last.filter(|&last| !interval.spillable || self.active[last] > interval);
            let Some(victim) = last.map(|last| self.active.remove(last)) else {
                return self.evicted.push(interval);
            };
            self.evicted.push(victim);
            self.toggle(victim.uniform);
        }
    }

    fn activate(&mut self, interval: Interval) {
        // Most intervals are short, and end before all others.
        if self.active.last().is_none_or(|&first| first > interval) {
            self.active.push(interval);
        } else {
            self.active.insert(self.active.partition_point(|&other| other > interval), interval);
        }
    }

    fn find_room(&mut self, shape: Shape) -> Option<usize> {
        let bytes = self.geometry.target.register_bytes as usize;
        let register = match (shape, self.geometry.registers_of(shape)) {
            (Shape::Inline(index), _) => self.geometry.inline_register as usize + usize::from(index),
            (Shape::LocalIds(axis), _) => 1 + axis as usize * self.geometry.id_registers as usize,
            (_, Some(count)) => {
                let is_free = |&first: &usize| {
                    self.used.get(first..first + count as usize).is_some_and(|used| used.iter().all(|&used| used == 0))
                };
                let first = (self.rotation..self.used.len()).chain(0..self.rotation).find(is_free)?;
                self.rotation = first + count as usize;
                first
            }
            (_, None) => {
                let touched = &self.used[..self.placement.registers as usize];
                let started = touched.iter().position(|&used| used != 0 && used != self.full);
                let register = started.or_else(|| self.used.iter().position(|&used| used == 0))?;
                return Some(register * bytes + 4 * self.used[register].trailing_ones() as usize);
            }
        };
        Some(register * bytes)
    }

    /// Marks a uniform's place as used, or as free again.
    fn toggle(&mut self, uniform: Uniform) {
        let (byte, bytes) = (usize::from(self.placement.bytes[uniform]), self.geometry.target.register_bytes as usize);
        let register = byte >> bytes.trailing_zeros();
        let count = self.geometry.registers_of(self.shapes[uniform]);
        match count {
            Some(count) => self.used[register..][..count as usize].iter_mut().for_each(|used| *used ^= self.full),
            None => self.used[register] ^= 1 << ((byte & (bytes - 1)) / 4),
        }
        self.placement.registers = self.placement.registers.max(register as u32 + count.unwrap_or(1));
    }
}
