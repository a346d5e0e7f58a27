//! Reorders instructions to hide latency, without asking for more registers than there are.
//!
//! This is top-down list scheduling by critical path. It works on windows of 64 instructions, so a set of them is one
//! word and the time is linear. An instruction may overtake earlier ones only while the registers that it and other
//! overtakers have taken, on top of the demand still ahead in the old order, stay within the budget. The old order is
//! therefore always a way on, and scheduling never causes a spill.
//!
//! A rematerialised chain and its target are one *piece*. Its first instruction waits for all that any of them waits
//! for, and the others follow at once.

use xebec_ir::{Id, MatrixProduct, Table};
use xebec_isa::message::Operation;

use crate::calls::Window;
use crate::liveness::{Demand, Liveness, VaryingSet};
use crate::machine::{
    Block, Flag, Function, ImageMessage, Instruction, Lanes, Op, Operand, Shape, Space, Uniform, Varying,
};
use crate::registers::{Geometry, RESERVED_SLOTS};

const WINDOW: usize = u64::BITS as usize;
/// The most registers of uniforms that may become live early.
const MAX_EARLY_REGISTERS: u32 = 10;

// Cycles until a result can be read. They are estimates, of the sizes in IGC's `visa/LocalScheduler/LatencyTable.h`.
const ALU_LATENCY: u32 = 10;
const MATH_LATENCY: u32 = 20;
const MATRIX_LATENCY: u32 = 32;
const LOCAL_LATENCY: u32 = 30;
const GLOBAL_LATENCY: u32 = 200;
const SAMPLER_LATENCY: u32 = 300;

/// The registers that the schedule may use.
#[derive(Clone, Copy)]
pub struct Budget {
    /// Varyings live at once.
    slots: u32,
    /// Dwords of uniforms that may become live early.
    early_dwords: u32,
}

impl Budget {
    /// Shares out the registers that the old order leaves spare.
    pub fn new(geometry: &Geometry, demand: u32, uniform_registers: u32) -> Self {
        let spare = geometry
            .room_for_uniforms(demand.max(geometry.min_slots) + RESERVED_SLOTS)
            .saturating_sub(uniform_registers);
        let early = (spare / 4).min(MAX_EARLY_REGISTERS);
        // As much again is left for gaps between uniforms, and for staging addresses.
        let slots = geometry.budget(uniform_registers + 2 * early);
        let slots = if geometry.window.is_some() { slots.min(demand + Window::SPARE_SLOTS) } else { slots };
        Self { slots, early_dwords: early * geometry.target.register_bytes / 4 }
    }
}

/// Gives the demand in the new order, for which it also marks the deaths, while each block is still in the cache.
pub fn schedule(
    function: &mut Function,
    liveness: &Liveness,
    demand: &Demand,
    geometry: &Geometry,
    budget: Budget,
) -> Demand {
    let first_uniform = Resource::FIRST_REGISTER + function.varying_count;
    // Slots that are free here and there do not hold a matrix, so room for one is left over.
    let for_gaps = if function.has_matrices { MatrixProduct::DEPTH as u32 } else { 0 };
    let budget = Budget { slots: budget.slots.saturating_sub(for_gaps), ..budget };
    let mut scheduler = Scheduler {
        geometry,
        budget,
        shapes: std::mem::take(&mut function.uniforms),
        first_uniform,
        resources: Vec::new(),
        window: 0,
        reads_left: Table::filled(function.varying_count, 0),
        replaces: Table::filled(function.varying_count, None),
        now: 0,
    };
    scheduler.resources = vec![Resource::default(); first_uniform + scheduler.shapes.len()];
    for (header, data) in function.blocks.iter() {
        for (phi, source) in data.latch.into_iter().flat_map(|latch| function.phi_copies(latch, header)) {
            scheduler.replaces[source.varying().expect("only varying phis are left")] = phi.varying();
        }
    }
    let mut nodes = [Node::default(); WINDOW];
    let (mut new_demand, mut live) = (Demand::empty(function), VaryingSet::new(function));
    for block in function.blocks.ids() {
        scheduler.schedule_block(function, block, liveness, &demand.at[block], &mut nodes);
        liveness.mark_deaths_in(block, function, &mut live, &mut new_demand);
    }
    function.uniforms = scheduler.shapes;
    new_demand
}

/// Anything whose reads and writes must keep their order: a kind of memory, a flag or a register.
#[derive(Clone, Copy, Default)]
struct Resource {
    /// The window that `writer` and `readers` are about.
    window: u32,
    /// The cycle at which the last write is done.
    ready: u32,
    writer: u64,
    readers: u64,
}

impl Resource {
    const GLOBAL: usize = 0;
    const LOCAL: usize = 1;
    const SCRATCH: usize = 2;
    const FIRST_FLAG: usize = 3;
    const FIRST_REGISTER: usize = Self::FIRST_FLAG + Flag::COUNT as usize;
}

#[derive(Clone, Copy, Default)]
struct Node {
    /// The instructions that must come first.
    after: u64,
    /// Those among them whose result it reads.
    reads: u64,
    /// The instructions that must come later.
    before: u64,
    latency: u32,
    /// The longest wait from here to the window's end.
    height: u32,
    /// The first cycle at which it would not stall.
    ready: u32,
    /// The most demand from here on, in the old order.
    demand_ahead: u32,
    /// The slots and dwords that it took by overtaking.
    taken: (u32, u32),
}

struct Scheduler<'a> {
    geometry: &'a Geometry,
    budget: Budget,
    shapes: Table<Uniform, Shape>,
    first_uniform: usize,
    resources: Vec<Resource>,
    window: u32,
    /// How many reads of each varying are still to be scheduled; one more if it outlives the block.
    reads_left: Table<Varying, u32>,
    /// The loop's phi whose next value each varying is. Writing it after the phi's last read saves a move.
    replaces: Table<Varying, Option<Varying>>,
    now: u32,
}

fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let member = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        member
    })
}

/// A window ends between two pieces, unless one piece fills it.
fn window_end(code: &[Instruction], start: usize) -> usize {
    let end = code.len().min(start + WINDOW);
    code[start..end].iter().rposition(|instruction| !instruction.tied).map_or(end, |last| start + last + 1)
}

impl Scheduler<'_> {
    fn schedule_block(
        &mut self,
        function: &mut Function,
        block: Block,
        liveness: &Liveness,
        demand: &[u32],
        nodes: &mut [Node; WINDOW],
    ) {
        if demand.len() < 3 {
            return;
        }
        liveness.live_out(function, block).for_each(|varying| self.reads_left[varying] = 1);
        let code = &mut function.blocks[block].instructions;
        for instruction in code.iter() {
            let sources = instruction.sources().iter().filter_map(|source| source.varying());
            sources.for_each(|varying| self.reads_left[varying] += 1);
        }
        let mut end = 0;
        while end < code.len() {
            let start = end;
            end = window_end(code, start);
            let continues = start > 0 && code[start - 1].tied;
            let code = &mut code[start..end];
            self.find_dependencies(code, &demand[start..end], nodes);
            let mut order = self.choose_order(code, nodes, continues);
            // Follow each cycle of the permutation.
            for start in 0..code.len() {
                let mut at = start;
                while usize::from(order[at]) != start {
                    let from = usize::from(std::mem::replace(&mut order[at], at as u8));
                    code.swap(at, from);
                    at = from;
                }
                order[at] = at as u8;
            }
        }
        liveness.live_out(function, block).for_each(|varying| self.reads_left[varying] = 0);
    }

    fn register(&self, operand: &Operand) -> Option<usize> {
        let varying = operand.varying().map(|varying| Resource::FIRST_REGISTER + varying.index());
        varying.or(operand.uniform().map(|uniform| self.first_uniform + uniform.index()))
    }

    fn flag(&self, instruction: &Instruction) -> usize {
        let flag = usize::from(instruction.flag.0);
        Resource::FIRST_FLAG + if self.geometry.simd > 16 { flag % Flag::REMEMBERED } else { flag }
    }

    fn resource(&mut self, index: usize) -> &mut Resource {
        let resource = &mut self.resources[index];
        if resource.window != self.window {
            (resource.window, resource.writer, resource.readers) = (self.window, 0, 0);
        }
        resource
    }

    fn read(&mut self, index: usize, node: &mut Node, bit: u64) {
        let resource = self.resource(index);
        resource.readers |= bit;
        node.reads |= resource.writer;
        node.ready = node.ready.max(resource.ready);
    }

    fn write(&mut self, index: usize, node: &mut Node, bit: u64) {
        let resource = self.resource(index);
        node.after |= resource.writer | resource.readers;
        (resource.writer, resource.readers) = (bit, 0);
    }

    /// Fills in a node for each instruction.
    fn find_dependencies(&mut self, code: &[Instruction], demand: &[u32], nodes: &mut [Node; WINDOW]) {
        self.window += 1;
        let mut head = 0;
        for (index, instruction) in code.iter().enumerate() {
            let (mut node, bit) = (Node { latency: latency(instruction), ..Node::default() }, 1 << index);
            let (results, sources) = (instruction.results(), instruction.sources());
            for source in sources {
                self.register(source).inspect(|&register| self.read(register, &mut node, bit));
            }
            if instruction.reads_flag() {
                self.read(self.flag(instruction), &mut node, bit);
            }
            for result in results {
                self.register(result).inspect(|&register| self.write(register, &mut node, bit));
                if let Some(phi) = result.varying().and_then(|varying| self.replaces[varying]) {
                    node.after |= self.resource(Resource::FIRST_REGISTER + phi.index()).readers;
                }
            }
            if instruction.writes_flag() {
                self.write(self.flag(instruction), &mut node, bit);
            }
            if instruction.clobbers_flags() {
                (Resource::FIRST_FLAG..Resource::FIRST_REGISTER).for_each(|flag| self.write(flag, &mut node, bit));
            }
            for memory in memory_of(instruction) {
                if instruction.has_effects() || matches!(instruction.op, Op::Shuffle) {
                    self.write(memory, &mut node, bit);
                } else {
                    let resource = self.resource(memory);
                    resource.readers |= bit;
                    node.after |= resource.writer;
                }
            }
            node.after = (node.after | node.reads) & !bit;
            if index > 0 && code[index - 1].tied {
                let outside = node.after & ((1 << head) - 1);
                members(outside).for_each(|earlier| nodes[earlier].before |= 1 << head);
                nodes[head].after |= outside;
                nodes[head].reads |= node.reads & outside;
                nodes[head].ready = nodes[head].ready.max(node.ready);
                node.after |= bit >> 1;
            } else {
                head = index;
            }
            members(node.after).for_each(|earlier| nodes[earlier].before |= bit);
            nodes[index] = node;
        }
        let mut demand_ahead = 0;
        for index in (0..code.len()).rev() {
            demand_ahead = demand_ahead.max(demand[index]);
            nodes[index].demand_ahead = demand_ahead;
            let Node { after, reads, latency, height, .. } = nodes[index];
            // A result that no later instruction here reads is still read sooner or later.
            let height = height.max(if code[index].result_count > 0 { latency } else { 0 });
            nodes[index].height = height;
            for earlier in members(after) {
                let wait = if reads >> earlier & 1 != 0 { nodes[earlier].latency } else { 1 };
                nodes[earlier].height = nodes[earlier].height.max(height + wait);
            }
        }
    }

    /// The old index of each instruction, in the new order. `continues` says that the first is inside a piece.
    fn choose_order(&mut self, code: &[Instruction], nodes: &mut [Node; WINDOW], continues: bool) -> [u8; WINDOW] {
        let mut order = [0; WINDOW];
        let mut left = u64::MAX >> (WINDOW - code.len());
        let mut candidates =
            members(left).filter(|&index| nodes[index].after == 0).fold(0, |set, index| set | 1 << index);
        let mut taken = (0, 0);
        let mut follower = continues.then_some(0);
        for place in &mut order[..code.len()] {
            let front = left.trailing_zeros() as usize;
            // The soonest first, and of those the highest.
            let key =
                |index: usize| u64::from(nodes[index].ready.max(self.now)) << 32 | u64::from(!nodes[index].height);
            let mut index = follower.unwrap_or(front);
            let mut best = key(index);
            for other in members(if follower.is_some() { 0 } else { candidates & !(1 << front) }) {
                if key(other) < best {
                    let (slots, dwords) = self.room_for_piece(&code[other..]);
                    let slots_fit = slots == 0 || nodes[front].demand_ahead + taken.0 + slots <= self.budget.slots;
                    if slots_fit && taken.1 + dwords <= self.budget.early_dwords {
                        (index, best) = (other, key(other));
                    }
                }
            }
            let growth = if index == front { (0, 0) } else { self.growth(&code[index]) };
            follower = code[index].tied.then_some(index + 1);
            *place = index as u8;
            left &= !(1 << index);
            candidates &= !(1 << index);
            nodes[index].taken = growth;
            taken = (taken.0 + growth.0, taken.1 + growth.1);
            for passed in &nodes[front..(left.trailing_zeros() as usize).min(code.len())] {
                taken = (taken.0 - passed.taken.0, taken.1 - passed.taken.1);
            }

            let done = self.issue(&code[index], &nodes[index]);
            for later in members(nodes[index].before) {
                if nodes[later].reads >> index & 1 != 0 {
                    nodes[later].ready = nodes[later].ready.max(done);
                }
                candidates |= u64::from(nodes[later].after & left == 0) << later;
            }
        }
        order
    }

    /// The most slots and dwords of uniforms that the piece at the start of `code` takes while it runs.
    fn room_for_piece(&self, code: &[Instruction]) -> (u32, u32) {
        let (mut most, mut slots, mut dwords) = (0, 0, 0);
        for instruction in code {
            let growth = self.growth(instruction);
            let transient = if instruction.keeps_sources() { instruction.result_count.into() } else { growth.0 };
            (most, slots, dwords) = (most.max(slots + transient), slots + growth.0, dwords + growth.1);
            if !instruction.tied {
                break;
            }
        }
        (most, dwords)
    }

    /// The slots and the dwords of uniforms that running it now would add.
    fn growth(&self, instruction: &Instruction) -> (u32, u32) {
        let (mut slots, mut dwords) = (0_u32, 0);
        for result in instruction.results() {
            match result.uniform().map(|uniform| self.geometry.registers_of(self.shapes[uniform])) {
                Some(registers) => {
                    dwords += registers.map_or(1, |count| count * self.geometry.target.register_bytes / 4)
                }
                None => slots += 1,
            }
        }
        let sources = instruction.sources().iter().filter_map(|source| source.varying());
        (slots.saturating_sub(sources.filter(|&varying| self.reads_left[varying] == 1).count() as u32), dwords)
    }

    /// Advances the clock past an instruction, and gives the cycle at which its result is ready.
    fn issue(&mut self, instruction: &Instruction, node: &Node) -> u32 {
        let cycles = if instruction.lanes == Lanes::One { 1 } else { u32::from(self.geometry.simd) / 8 };
        self.now = self.now.max(node.ready).saturating_add(cycles);
        let done = self.now.saturating_add(node.latency);
        for varying in instruction.sources().iter().filter_map(|source| source.varying()) {
            self.reads_left[varying] -= 1;
        }
        for result in instruction.results() {
            self.register(result).inspect(|&register| self.resources[register].ready = done);
        }
        done
    }
}

fn latency(instruction: &Instruction) -> u32 {
    match instruction.op {
        Op::Access(access) if access.operation == Operation::Store => 1,
        Op::Access(access) if access.space == Space::Local => LOCAL_LATENCY,
        Op::Access(_) | Op::LoadPayload { .. } | Op::Tile(_) => GLOBAL_LATENCY,
        Op::Image(_, ImageMessage::Store | ImageMessage::StoreBlock(_)) => 1,
        Op::Image(..) => SAMPLER_LATENCY,
        Op::Math(_) | Op::Multiply { .. } => MATH_LATENCY,
        Op::MatrixProduct(_) => MATRIX_LATENCY,
        _ => ALU_LATENCY,
    }
}

/// The kinds of memory that an instruction accesses or orders.
fn memory_of(instruction: &Instruction) -> std::ops::Range<usize> {
    let only = |kind: usize| kind..kind + 1;
    match instruction.op {
        Op::Access(access) => match access.space {
            Space::Flat | Space::Binding(_) => only(Resource::GLOBAL),
            Space::Local => only(Resource::LOCAL),
            Space::Private | Space::Scratch => only(Resource::SCRATCH),
        },
        Op::Tile(_) => only(Resource::GLOBAL),
        Op::Private(_) => only(Resource::SCRATCH),
        Op::Image(_, ImageMessage::Store | ImageMessage::Load { is_written: true }) => only(Resource::GLOBAL),
        Op::Image(_, ImageMessage::LoadBlock(_) | ImageMessage::StoreBlock(_)) => only(Resource::GLOBAL),
        Op::Fence(_) | Op::Barrier { .. } => Resource::GLOBAL..Resource::SCRATCH,
        Op::Linkage(_) => Resource::GLOBAL..Resource::FIRST_FLAG,
        // The header register, which they use, may be one of the argument registers.
        Op::LoadPayload { .. } | Op::Shuffle => only(Resource::SCRATCH),
        _ => 0..0,
    }
}
