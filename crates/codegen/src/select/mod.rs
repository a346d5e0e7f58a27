//! Instruction selection: from lowered IR to the machine IR, before the SIMD width is known.
//!
//! Every value is selected in turn, as if nothing would absorb it. A pattern looks through its operands' definitions
//! and reads *their* operands, and whatever that leaves unread is removed afterwards. So a pattern never has to tell
//! another that it has been absorbed, and the last instruction of a tree decides how the tree is covered.

mod bfloats;
mod calls;
mod conditions;
mod doubles;
mod float;
mod images;
mod implicit;
mod inputs;
mod integer;
mod logic;
mod matrices;
mod memory;
mod operands;
mod pack;
mod private;
mod qwords;
mod relay;
mod stack;
mod sums;
mod tiles;
mod wide_addresses;

use rustc_hash::FxHashMap;
use xebec_ir::{self as ir, Cast, Id, Position, Table, Terminator, Value};
use xebec_isa::{Opcode, Target, Type};
use xebec_opt::{Chains, KnownBits, Uniformity};

use self::conditions::Flags;
use self::inputs::Inputs;
use self::qwords::Qwords;
use crate::calls::{Linkage, Role};
use crate::kernel::Symbol;
use crate::machine::{Block, BlockData, Exit, Function, Instruction, Lanes, Op, Operand, Phi, Shape};
use crate::payload::Payload;

/// How many instructions back a pattern looks. Absorbing a definition keeps its operands alive for that long.
const REACH: u32 = 64;

pub fn select(
    source: &ir::Function,
    uniformity: &Uniformity,
    payload: &Payload,
    linkage: Option<&Linkage>,
    target: &Target,
) -> Function {
    let mut selector = Selector {
        source,
        payload,
        linkage,
        target,
        uniformity,
        usage: survey(source),
        chains: Chains::with_copies(source),
        known_bits: None,
        function: Function::default(),
        blocks: Table::filled(source.blocks.len(), Block::new(0)),
        operands: Table::filled(source.values.len(), Operand::immediate(0)),
        vectors: FxHashMap::default(),
        results: FxHashMap::default(),
        inputs: Inputs::default(),
        return_address: None,
        marks: None,
        level_zero: None,
        private_buffer: None,
        private_lanes: None,
        scratch_lanes: None,
        flags: Flags::default(),
        qwords: Qwords::default(),
        constants: FxHashMap::default(),
        open_sums: Vec::new(),
        code: Vec::new(),
        lanes: Lanes::One,
        position: Position::default(),
        is_conditional: false,
        block_start: 1,
        now: 1,
    };
    selector.declare_blocks();
    selector.start();
    // The blocks before this one are under the control flow that has been met so far. A callee may be under any.
    let mut reconverged = if source.kernel.is_none() && linkage.is_some() { usize::MAX } else { 0 };
    for (index, &block) in source.layout.iter().enumerate() {
        let data = &selector.function.blocks[Block::new(index)];
        reconverged = data.latch.map_or(reconverged, |latch| reconverged.max(latch.index() + 1));
        selector.is_conditional = index < reconverged;
        selector.select_block(block);
        let targets = selector.function.blocks[Block::new(index)].exit.successors();
        reconverged = targets.iter().map(|target| target.index()).fold(reconverged, usize::max);
    }
    selector.function
}

/// Where a value is defined and how it is used.
#[derive(Clone, Copy, Default)]
struct Usage {
    /// Its place among all instructions, from 1; 0 for a constant.
    order: u32,
    uses: u32,
    /// The uses as the condition of a nearby select or branch.
    tests: u32,
    /// Whether a use is in another block or out of reach.
    travels: bool,
    /// For a vector: one past the last element that is extracted.
    elements: u8,
    /// For a sum whose user may take over its two terms: an index into [`Selector::open_sums`].
    open_sum: Option<u32>,
}

fn survey(source: &ir::Function) -> Table<Value, Usage> {
    let mut usage = Table::filled(source.values.len(), Usage::default());
    let mut now = 1;
    for &block in &source.layout {
        let start = now;
        let note = |usage: &mut Usage, now: u32, is_test: bool| {
            let near = usage.order >= start && now - usage.order <= REACH;
            usage.uses += 1;
            usage.tests += u32::from(near && is_test);
            usage.travels |= !near;
        };
        for &value in &source[block].instructions {
            let (op, operands) = (&source[value].op, &source[value].operands[..]);
            for (index, &operand) in operands.iter().enumerate() {
                note(&mut usage[operand], now, index == 0 && matches!(op, ir::Op::Select));
            }
            if let (ir::Op::ExtractElement, &[vector, index]) = (op, operands) {
                let count = source.constant_bits(index).map_or(u8::MAX, |index| index as u8 + 1);
                usage[vector].elements = usage[vector].elements.max(count);
            }
            usage[value].order = now;
            now += 1;
        }
        if let Some(operand) = source[block].terminator.operand() {
            note(&mut usage[operand], now, true);
        }
    }
    usage
}

struct Selector<'a> {
    source: &'a ir::Function,
    payload: &'a Payload,
    linkage: Option<&'a Linkage<'a>>,
    target: &'a Target,
    uniformity: &'a Uniformity,
    usage: Table<Value, Usage>,
    chains: Option<Chains>,
    /// Computed when a multiplication first asks.
    known_bits: Option<Table<Value, KnownBits>>,
    function: Function,
    blocks: Table<ir::Block, Block>,
    /// The dword that holds each scalar selected so far.
    operands: Table<Value, Operand>,
    /// The elements of each vector that was loaded, and the halves of each `double`.
    vectors: FxHashMap<Value, [Operand; 4]>,
    /// The dwords of each call's result, the rows of each matrix, and the units of each tile.
    results: FxHashMap<Value, Vec<Operand>>,
    inputs: Inputs,
    /// A subroutine's.
    return_address: Option<Operand>,
    marks: Option<stack::Marks>,
    /// The zeros that samples share, and when they were last used.
    level_zero: Option<(Operand, u32)>,
    /// Where the thread's private variables start, if they are in the driver's buffer.
    private_buffer: Option<[Operand; 2]>,
    /// The low half of the address of each lane's first dword there, if no address carries into the high half.
    private_lanes: Option<Operand>,
    /// The address of each lane's first dword in scratch memory, if that does not count from zero.
    scratch_lanes: Option<Operand>,
    flags: Flags,
    qwords: Qwords,
    /// The constants that this block has put in registers, and when each was last used.
    constants: FxHashMap<u32, (Operand, u32)>,
    /// The terms of this block's [open sums](sums).
    open_sums: Vec<[Operand; 2]>,
    /// The current block's instructions so far.
    code: Vec<Instruction>,
    /// The lanes that compute the current value.
    lanes: Lanes,
    position: Position,
    /// Whether the current block is in a loop, or a branch can pass it by.
    is_conditional: bool,
    /// The [`Usage::order`] of the current block's first instruction.
    block_start: u32,
    /// The [`Usage::order`] of the current instruction.
    now: u32,
}

impl<'a> Selector<'a> {
    /// What comes before the function's own first instruction.
    fn start(&mut self) {
        self.receive_inputs();
        self.start_private();
        let Some(linkage) = self.linkage else { return };
        self.function.scratch_bytes = linkage.below.scratch_end;
        match linkage.role {
            Role::Kernel if linkage.uses_stack => self.start_stack(),
            Role::Kernel => {}
            Role::Subroutine | Role::StackFunction => self.receive_parameters(),
        }
        self.relay_answers();
        self.start_marks();
    }

    fn declare_blocks(&mut self) {
        let source = self.source;
        for (index, &block) in source.layout.iter().enumerate() {
            self.blocks[block] = Block::new(index);
        }
        self.function.blocks.reserve(source.layout.len());
        for &block in &source.layout {
            let predecessors = source[block].predecessors.iter().map(|&from| self.blocks[from]).collect();
            let mut data = BlockData { predecessors, position: source[block].position, ..BlockData::default() };
            data.latch = data.predecessors.iter().copied().find(|&from| from >= self.blocks[block]);
            data.phis.reserve_exact(source.phis(block).count());
            for phi in source.phis(block) {
                self.lanes = self.lanes_of(phi);
                let result = self.fresh();
                self.operands[phi] = result;
                let sources = data.predecessors.iter().map(|_| None).collect();
                data.phis.push(Phi { result, sources, in_memory: false });
            }
            self.function.blocks.push(data);
        }
    }

    fn select_block(&mut self, block: ir::Block) {
        let source = self.source;
        self.block_start = self.now;
        self.flags.forget();
        self.qwords.forget();
        self.constants.clear();
        self.open_sums.clear();
        self.code.reserve(source[block].instructions.len() + 2);
        // The target of the chain that is under way, and where the chain's code starts.
        let mut chain = None;
        for &value in &source[block].instructions {
            let start = self.code.len();
            self.lanes = self.lanes_of(value);
            self.position = source[value].position;
            self.select_value(value);
            chain = self.follow_chain(chain, value, start);
            self.now += 1;
        }
        self.position = source[block].position;
        for successor in source.successors(block) {
            self.feed_phis(block, successor);
        }
        let exit = self.select_exit(block);
        let data = &mut self.function.blocks[self.blocks[block]];
        (data.exit, data.is_conditional) = (exit, self.is_conditional);
        data.set_instructions(&mut self.code);
    }

    /// Ties a chain's code together once its target, which must come right after it, has been selected.
    fn follow_chain(&mut self, chain: Option<(Value, usize)>, value: Value, start: usize) -> Option<(Value, usize)> {
        match (chain, self.chains.as_ref()?.bound_target(value)) {
            (Some((target, first)), _) if target == value => {
                self.code[first..].iter_mut().rev().skip(1).for_each(|instruction| instruction.tied = true);
                None
            }
            (Some((target, _)), Some(own)) if target == own => chain,
            (_, own) => Some((own?, start)),
        }
    }

    fn select_value(&mut self, value: Value) {
        let instruction = &self.source[value];
        let (ty, operands) = (instruction.ty, &instruction.operands[..]);
        let result = match instruction.op {
            // A vector is put together by the store or the cast that uses it.
            ir::Op::Phi | ir::Op::Build => return,
            _ if self.target.has_float64 && self.is_on_doubles(instruction) => self.on_doubles(value),
            ir::Op::Unary(ir::Unary::ToBfloat) => self.bfloat(operands[0]),
            ir::Op::Unary(op) if ty.is_float() => self.float_unary(op, operands[0]),
            ir::Op::Unary(op) => self.integer_unary(op, operands[0]),
            ir::Op::Binary(op) if ty.is_float() => self.float_binary(op, operands[0], operands[1]),
            ir::Op::Binary(op) => self.integer_binary(value, op, operands[0], operands[1]),
            ir::Op::Fma => self.fused_multiply_add(operands[0], operands[1], operands[2]),
            ir::Op::IntCompare(_) | ir::Op::FloatCompare(_) => self.comparison(value),
            ir::Op::Select => self.choice(operands[0], operands[1], operands[2]),
            ir::Op::Cast(Cast::Bits) if self.source.ty(operands[0]).is_vector() => self.pack(operands[0]),
            ir::Op::Cast(Cast::Bits) => self.plain(operands[0]),
            ir::Op::Cast(Cast::Truncate) => self.truncation(operands[0], ty),
            ir::Op::Cast(cast @ (Cast::ZeroExtend | Cast::SignExtend)) => {
                self.extension(value, operands[0], cast == Cast::SignExtend)
            }
            ir::Op::Cast(cast) => self.float_conversion(cast, operands[0], ty),
            ir::Op::ExtractElement => {
                let index = self.source.constant_bits(operands[1]).expect("lowering leaves constant indices");
                self.element(operands[0], index as usize)
            }
            ir::Op::Load(access) | ir::Op::Store(access) if self.is_in_registers(access) => {
                self.access_registers(value)
            }
            ir::Op::Load(access) => self.load(value, access.surface),
            ir::Op::Store(access) => return self.store(value, access.surface),
            ir::Op::Atomic(atomic) => self.atomic(value, atomic),
            ir::Op::Fence(fence) => return self.fence(fence),
            ir::Op::Barrier(scope, fence) => return self.barrier(scope, fence),
            ir::Op::Arrive(fence) => return self.arrive(fence),
            ir::Op::Await(fence) => return self.await_others(fence),
            ir::Op::Tile(tile) => self.tile(value, tile),
            ir::Op::Shuffle => self.shuffle(operands[0], operands[1]),
            ir::Op::MatrixProduct(product) => self.matrix_product(value, product),
            ir::Op::LoadRows(access) | ir::Op::StoreRows(access) => self.move_rows(value, access.surface),
            ir::Op::Pixel(image, op) => self.pixel(value, image, op),
            ir::Op::Property(parameter, property) => self.property(parameter, property),
            ir::Op::Query(query) => self.query(query),
            ir::Op::Argument { parameter, offset } => self.argument(parameter, offset, ty),
            ir::Op::BufferOffset(parameter) => self.buffer_offset(parameter),
            ir::Op::SegmentAddress { segment, high } => {
                self.compute(Op::Address { symbol: Symbol::Segment(segment), high }, Type::UD, &[])
            }
            ir::Op::FunctionAddress { function, high } => {
                self.compute(Op::Address { symbol: Symbol::Function(function), high }, Type::UD, &[])
            }
            ir::Op::Call(callee) => {
                self.fence_images();
                let result = self.call(value, callee);
                self.qwords.forget();
                self.fence_images();
                result
            }
            ir::Op::FirstLane => self.first_lane(operands[0]),
            ir::Op::StackFrame { high } => self.stack_frame(high),
            ir::Op::Allocate { .. } => self.allocate(operands[0]),
            ir::Op::SaveStack => self.save_stack(),
            ir::Op::RestoreStack => return self.restore_stack(operands[0]),
            op => unreachable!("lowering leaves no {op:?}"),
        };
        self.operands[value] = if ty.is_vector() || ty == ir::Type::F64 { result } else { self.settle(value, result) };
    }

    fn shuffle(&mut self, value: Value, lane: Value) -> Operand {
        let (source, lane) = (self.plain(value), self.plain(lane));
        if source.varying().is_none() {
            self.copy(source)
        } else {
            self.compute(Op::Shuffle, Type::UD, &[source, lane])
        }
    }

    /// Copies a value that was found in another's register, if it cannot stay there.
    fn settle(&mut self, value: Value, found: Operand) -> Operand {
        let Some(uniform) = found.uniform() else { return found };
        // A varying value must outlast the uniform's next change. And one dword should not hold a whole register long.
        let wastes_register = self.usage[value].travels && self.inputs.is_result_register(&self.function, uniform);
        if self.lanes == Lanes::Active || wastes_register { self.copy(found) } else { found }
    }

    fn feed_phis(&mut self, from: ir::Block, to: ir::Block) {
        let source = self.source;
        let mut edge = None;
        for (index, phi) in source.phis(to).enumerate() {
            let edge = *edge.get_or_insert_with(|| source.predecessor_index(from, to));
            let incoming = source[phi].operands[edge];
            self.lanes = self.lanes_of(phi);
            // A uniform's life starts at its first write, so it gets one even if any value would do.
            if source[incoming].op != ir::Op::Undefined || self.lanes == Lanes::One {
                let operand = self.plain(incoming);
                let operand = if self.lanes == Lanes::Active { self.in_varying(operand) } else { operand };
                self.function.blocks[self.blocks[to]].phis[index].sources[edge] = Some(operand);
            }
        }
    }

    fn select_exit(&mut self, block: ir::Block) -> Exit {
        match self.source[block].terminator {
            Terminator::Return(result) => {
                self.leave(result);
                Exit::End
            }
            Terminator::Jump(target) => Exit::Jump(self.blocks[target]),
            Terminator::Branch { condition, if_true, if_false } => {
                self.lanes = Lanes::Active;
                let (test, uniform) = (self.test(condition), self.uniformity.is_uniform(condition));
                let (here, if_true, if_false) = (self.blocks[block], self.blocks[if_true], self.blocks[if_false]);
                // Jump along the back edge if there is one, else to the target that is further away.
                if if_true <= here || if_false > here && if_true > if_false {
                    Exit::Branch { test, uniform, targets: [if_true, if_false] }
                } else {
                    Exit::Branch { test: !test, uniform, targets: [if_false, if_true] }
                }
            }
            ref other => unreachable!("lowering leaves no {other:?}"),
        }
    }

    fn lanes_of(&self, value: Value) -> Lanes {
        if self.uniformity.is_uniform(value) { Lanes::One } else { Lanes::Active }
    }

    /// The definition of a value, if a pattern may read its operands from here.
    ///
    /// That stops at the block's start: outside a loop, a uniform from inside it no longer holds every lane's value.
    fn nearby(&self, value: Value) -> Option<&'a ir::Instruction> {
        let order = self.usage[value].order;
        (order >= self.block_start && self.now - order <= REACH).then(|| &self.source[value])
    }

    /// The same, if absorbing it also makes it dead.
    fn absorbable(&self, value: Value) -> Option<&'a ir::Instruction> {
        self.nearby(value).filter(|_| self.usage[value].uses == 1)
    }

    /// A new register for the current lanes.
    fn fresh(&mut self) -> Operand {
        if self.lanes == Lanes::Active { self.function.new_varying() } else { self.function.new_uniform(Shape::Dword) }
    }

    /// A new uniform that starts a register of its own.
    fn fresh_register(&mut self) -> Operand {
        self.function.new_uniform(Shape::Registers(1))
    }

    fn push(&mut self, op: Op, lanes: Lanes, results: &[Operand], sources: &[Operand]) -> &mut Instruction {
        let instruction = self.code.push_mut(Instruction::bare(op, lanes, self.position));
        instruction.add_operands(results, sources);
        instruction
    }

    /// Adds an instruction whose sources are already legal, and gives the dword that holds its result.
    fn compute(&mut self, op: Op, ty: Type, sources: &[Operand]) -> Operand {
        // A dword can lie where three sources' result cannot, so that result goes through a register of its own.
        if sources.len() == 3 && self.lanes == Lanes::One && self.target.ternary_alignment > 4 {
            let aligned = self.fresh_register();
            self.push(op, Lanes::One, &[aligned.typed(ty)], sources);
            return self.copy(aligned);
        }
        let result = self.fresh();
        self.push(op, self.lanes, &[result.typed(ty)], sources);
        result
    }

    /// The instruction that was added last.
    fn last(&mut self) -> &mut Instruction {
        self.code.last_mut().expect("an instruction was just added")
    }

    /// A new dword with the source's value, extended as its type says.
    fn copy(&mut self, source: Operand) -> Operand {
        let ty = if source.ty.is_signed() || source.negate { Type::D } else { Type::UD };
        self.compute(Op::Alu(Opcode::Mov), ty, &[source])
    }
}
