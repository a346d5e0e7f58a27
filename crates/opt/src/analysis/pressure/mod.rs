//! How many dwords are live at each instruction, in the units of [`register_file`](super::register_file).
//!
//! Lives are those that the back end will give. A varying lives along the paths that lanes take, found by walking back
//! from its uses. A uniform lives from its definition to its last use in the order of the blocks, and through each loop
//! that this stretch enters. Every life is a few ranges of *points*, which are summed as differences, so no set of
//! live values is ever built.

mod bound;
mod print;
mod sums;

use std::ops::Range;

use rustc_hash::FxHashMap;
use xebec_ir::{
    Aggregates, Block, Cast, Dominators, Function, Loop, Loops, Module, Op, Query, Surface, Table, Type, Value,
};

pub use self::bound::surely_fits;
pub use self::print::PRINTER;
use self::sums::Sums;
use super::nests::last_in_loops;
use super::register_file::{Dwords, RegisterFile};
use super::uniformity::Uniformity;

/// How many blocks all walks together may visit, for each point. Later varyings are measured as uniforms are.
const MAX_STEPS_PER_POINT: usize = 64;
/// The most dwords that one value counts as, so that sums cannot overflow. It is more than any file holds.
const MAX_DWORDS: u64 = 4096;
/// Registers that hold no value of the IR: the thread's header, and the operands of a message with a uniform address.
const THREAD_REGISTERS: u32 = 3;

/// The dwords that a value of this type takes in one lane.
pub fn dwords(ty: Type, aggregates: &Aggregates) -> u32 {
    match ty {
        Type::Void => 0,
        Type::Aggregate(_) => aggregates.layout(ty).size.div_ceil(4).min(MAX_DWORDS) as u32,
        _ => ty.bits().div_ceil(32) * ty.lanes() as u32,
    }
}

/// What a value takes while it is live. A constant takes nothing, and nor does a variable's address.
pub fn size(function: &Function, aggregates: &Aggregates, uniformity: &Uniformity, value: Value) -> Dwords {
    let count = match function[value].op {
        Op::Constant(_) | Op::Undefined | Op::Global(_) | Op::Alloca { .. } => 0,
        _ => dwords(function.ty(value), aggregates),
    };
    let varying = if uniformity.is_uniform(value) { 0 } else { count };
    Dwords { varying, uniform: count - varying }
}

/// The registers that a function needs besides those of its values.
#[derive(Clone, Copy, Default)]
struct Overhead {
    local_ids: bool,
    flat_accesses: bool,
}

impl Overhead {
    fn note(&mut self, op: Op) {
        match op {
            Op::Query(Query::LocalId(_) | Query::GlobalId(_)) => self.local_ids = true,
            // It is put together where a flat address is.
            Op::Pixel(_, pixel) if pixel == xebec_ir::PixelOp::Store || op.is_image_block() => {
                self.flat_accesses = true
            }
            Op::Load(access) | Op::Store(access) => {
                self.flat_accesses |= matches!(access.surface, Surface::Flat | Surface::Private)
            }
            _ => {}
        }
    }

    /// How many varying dwords fit beside this and so many uniform ones.
    fn budget(self, file: &RegisterFile, simd: u8, uniform_dwords: u32) -> u32 {
        // Ids arrive as a word for each lane and axis, and a 64-bit address is put together for 16 lanes at a time.
        let ids = if self.local_ids { 3 * file.registers_for(2 * u32::from(simd)) } else { 0 };
        let staging = if self.flat_accesses { 2 * file.slot_registers(simd.min(16)) } else { 0 };
        file.budget(simd, THREAD_REGISTERS + ids + staging + file.registers_for(uniform_dwords.saturating_mul(4)))
    }
}

/// Where a value is defined and where it is last needed.
#[derive(Clone, Copy, Default)]
pub struct Life {
    /// Its definition.
    pub start: u32,
    /// Its last use, or the end of the loop around that use if it comes from outside.
    pub last: u32,
    /// One past the last point at which it may be live.
    end: u32,
}

/// The result of the analysis. Each instruction and terminator is a point; loops are contiguous among them.
pub struct Pressure {
    /// What is live once each point has run. An access also holds its address until its result is there.
    pub at: Vec<Dwords>,
    /// The most of each kind.
    pub peak: Dwords,
    /// The points of each block.
    pub points: Table<Block, Range<u32>>,
    /// The last point of each loop.
    pub loop_ends: Table<Loop, u32>,
    /// How long each value lives.
    pub lives: Table<Value, Life>,
    /// The block that defines each value.
    pub homes: Table<Value, Option<Block>>,
    overhead: Overhead,
}

/// A read of a value, which keeps it live in `block` up to `end`.
#[derive(Clone, Copy)]
struct Read {
    value: Value,
    block: Block,
    end: u32,
}

impl Pressure {
    /// For a function of which nothing is known yet.
    pub fn of(function: &Function, module: &Module) -> Self {
        let (dominators, loops) = function.control_flow();
        let uniformity = Uniformity::new(function, &dominators, &loops);
        Self::new(function, &module.aggregates, &dominators, &loops, &uniformity)
    }

    /// The same from analyses that are at hand.
    pub fn new(
        function: &Function,
        aggregates: &Aggregates,
        dominators: &Dominators,
        loops: &Loops,
        uniformity: &Uniformity,
    ) -> Self {
        let order = loops.nested_order().to_vec();
        let mut pressure = Self::numbered(function, loops, &order);
        let size = |value: Value| size(function, aggregates, uniformity, value);
        // A cast that only renames a register is no value of its own.
        let mut holders: Table<Value, Value> = function.values.ids().collect();
        for &value in order.iter().flat_map(|&block| &function[block].instructions) {
            if let (Op::Cast(Cast::Bits), &[operand]) = (function[value].op, &function[value].operands[..])
                && size(operand) == size(value)
            {
                holders[value] = holders[operand];
            }
        }

        let mut far_reads = Vec::new();
        // The last loop that each value was found to enter. Its next read is likely to be in the same.
        let mut entered: FxHashMap<Value, Loop> = FxHashMap::default();
        let mut read = |pressure: &mut Self, operand: Value, block: Block, point: u32, end: u32| {
            let value = holders[operand];
            let Some(home) = pressure.homes[value] else { return };
            let (mut last, mut stretched) = (point, end);
            if home != block {
                let mut around = loops.around(block).take_while(|&id| !loops.contains(id, home)).peekable();
                if around.peek().is_some() {
                    let known = entered.get(&value).copied().filter(|&id| loops.contains(id, block));
                    let id = known.or_else(|| around.last()).expect("there is a first");
                    entered.insert(value, id);
                    (last, stretched) = (pressure.loop_ends[id] + 1, pressure.loop_ends[id] + 1);
                }
                if !uniformity.is_uniform(value) {
                    far_reads.push(Read { value, block, end });
                }
            }
            let life = &mut pressure.lives[value];
            (life.last, life.end) = (life.last.max(last), life.end.max(stretched));
        };
        for &block in &order {
            let points = pressure.points[block].clone();
            for (&value, point) in function[block].instructions.iter().zip(points.clone()) {
                let instruction = &function[value];
                if instruction.op.is_phi() {
                    for (&operand, &from) in instruction.operands.iter().zip(&function[block].predecessors) {
                        let end = pressure.points[from].end;
                        if dominators.is_reachable(from) {
                            read(&mut pressure, operand, from, end - 1, end);
                        }
                    }
                    continue;
                }
                // A load puts each element in a register of its own at once.
                if let (Op::ExtractElement, &[vector, index]) = (instruction.op, &instruction.operands[..])
                    && matches!(
                        function[vector].op,
                        Op::Load(_) | Op::Pixel(..) | Op::MatrixProduct(_) | Op::LoadRows(_)
                    )
                    && function.constant_bits(index).is_some()
                    && pressure.homes[vector] == Some(block)
                {
                    pressure.lives[value].start = pressure.lives[vector].start + 1;
                    continue;
                }
                let end = point + u32::from(matches!(instruction.op, Op::Load(_) | Op::Atomic(_) | Op::Pixel(..)));
                instruction.operands.iter().for_each(|&operand| read(&mut pressure, operand, block, point, end));
            }
            if let Some(operand) = function[block].terminator.operand() {
                read(&mut pressure, operand, block, points.end - 1, points.end - 1);
            }
        }

        let mut sums = Sums::new(order.last().map_or(0, |&block| pressure.points[block].end));
        pressure.walk_varyings(function, far_reads, &mut sums, size);
        for (value, life) in pressure.lives.iter() {
            if pressure.homes[value].is_some() && holders[value] == value {
                sums.add(life.start..life.end, size(value));
            }
        }
        pressure.at = sums.totals().collect();
        pressure.peak = pressure.at.iter().copied().fold(Dwords::default(), Dwords::most);
        pressure
    }

    /// Numbers the points, and gives each value a life that is only its definition.
    fn numbered(function: &Function, loops: &Loops, order: &[Block]) -> Self {
        let mut points = Table::filled(function.blocks.len(), 0..0);
        let mut lives = Table::filled(function.values.len(), Life::default());
        let is_parameter = |instruction: &xebec_ir::Instruction| matches!(instruction.op, Op::Parameter(_));
        let mut homes: Table<Value, Option<Block>> =
            function.values.values().map(|value| is_parameter(value).then(|| function.entry())).collect();
        let (mut overhead, mut next) = (Overhead::default(), 0);
        for &block in order {
            let start = next;
            for &value in &function[block].instructions {
                lives[value] = Life { start: next, last: next, end: next + 1 };
                homes[value] = Some(block);
                overhead.note(function[value].op);
                next += 1;
            }
            next += 1;
            points[block] = start..next;
        }
        let loop_ends = last_in_loops(loops, |block| points[block].end - 1);
        Self { at: Vec::new(), peak: Dwords::default(), points, loop_ends, lives, homes, overhead }
    }

    /// Adds the varyings that other blocks read, and cuts their lives back to their own blocks.
    fn walk_varyings(
        &mut self,
        function: &Function,
        mut reads: Vec<Read>,
        sums: &mut Sums,
        size: impl Fn(Value) -> Dwords,
    ) {
        reads.sort_unstable_by_key(|read| read.value);
        // The last value that was found live in each block, and up to which point.
        let mut reached: Table<Block, (Option<Value>, u32)> = Table::filled(function.blocks.len(), (None, 0));
        let mut steps_left = MAX_STEPS_PER_POINT * sums.changes.len();
        let mut pending = Vec::new();
        for reads in reads.chunk_by(|first, second| first.value == second.value) {
            if steps_left == 0 {
                return;
            }
            let value = reads[0].value;
            let (home, size) = (self.homes[value], size(value));
            pending.extend(reads.iter().map(|read| (read.block, read.end)));
            while let Some((block, end)) = pending.pop() {
                steps_left = steps_left.saturating_sub(1);
                if Some(block) == home || self.points[block].is_empty() {
                    continue;
                }
                if reached[block].0 != Some(value) {
                    reached[block] = (Some(value), self.points[block].start);
                    pending.extend(function[block].predecessors.iter().map(|&from| (from, self.points[from].end)));
                }
                sums.add(reached[block].1..end, size);
                reached[block].1 = reached[block].1.max(end);
            }
            self.lives[value].end = home.map_or(0, |home| self.points[home].end);
        }
    }

    /// How many varying dwords fit at a width.
    pub fn budget(&self, file: &RegisterFile, simd: u8) -> u32 {
        self.overhead.budget(file, simd, self.peak.uniform)
    }

    /// Whether the function needs no spill at a width.
    pub fn fits(&self, file: &RegisterFile, simd: u8) -> bool {
        self.peak.varying.max(1) <= self.budget(file, simd)
    }
}
