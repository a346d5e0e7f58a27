//! Loads, stores, atomics, fences and barriers.
//!
//! An access with a uniform address (and data) is one message for the whole thread.

use smallvec::SmallVec;
use xebec_ir::{self as ir, AtomicOp, Flags, Scope, Surface, Value};
use xebec_isa::message::{Atomic, Cache, DataSize, Fence, FenceScope, Flush, Lengths, Operation};
use xebec_isa::{Condition, Opcode, SharedFunction, Type};

use super::Selector;
use crate::Contents;
use crate::frame::Home;
use crate::machine::{Access, Lanes, Op, Operand, Predicate, Shape, Space};

pub type Operands = SmallVec<[Operand; 6]>;

/// The policies for an access's hints, if it has any (IGC `LSC_UNTYPED.md`, "Caching").
pub fn asked_cache(flags: Flags) -> Option<Cache> {
    let hints = [Flags::UNCACHED_IN_L1, Flags::STREAMING_IN_L1, Flags::UNCACHED_IN_L3].map(|hint| flags.contains(hint));
    Some(match hints {
        [false, false, false] => return None,
        [true, false, false] => Cache::UncachedCached,
        [true, false, true] => Cache::UncachedUncached,
        [false, true, false] => Cache::StreamingCached,
        [false, true, true] => Cache::StreamingUncached,
        [true, true, false] => Cache::CachedCached,
        [_, _, true] => Cache::CachedUncached,
    })
}

impl Selector<'_> {
    pub(super) fn load(&mut self, value: Value, surface: Surface) -> Operand {
        let ty = self.source.ty(value);
        let access = self.describe(value, Operation::Load, surface, ty);
        let mut elements = [Operand::immediate(0); 4];
        if self.lanes == Lanes::One {
            let result = self.function.new_uniform(Shape::Registers(self.lengths_once(access).result));
            let address = self.uniform_address(value, access);
            self.send_once(access, &[result], &[address]);
            elements = [0, 1, 2, 3].map(|index| result.part(index * Access::uniform_pitch(self.target), Type::UD));
        } else {
            let address = self.varying_address(value, surface, ty);
            elements[..ty.lanes()].fill_with(|| self.function.new_varying());
            self.push(Op::Access(access), Lanes::Active, &elements[..ty.lanes()], &address);
        }
        if ty.is_vector() {
            self.vectors.insert(value, elements);
        }
        elements[0]
    }

    /// One element of a vector that was loaded or built.
    pub(super) fn element(&self, vector: Value, index: usize) -> Operand {
        match self.source[vector].op {
            ir::Op::Build => self.plain(self.source[vector].operands[index]),
            ir::Op::Load(_) | ir::Op::Atomic(_) | ir::Op::Pixel(..) if self.source.ty(vector).is_vector() => {
                self.vectors[&vector][index]
            }
            ir::Op::Call(_) | ir::Op::MatrixProduct(_) | ir::Op::LoadRows(_) | ir::Op::Tile(_) => {
                self.results[&vector][index]
            }
            _ if self.target.has_float64
                && let Some(halves) = self.vectors.get(&vector) =>
            {
                halves[index]
            }
            _ => self.plain(vector),
        }
    }

    pub(super) fn store(&mut self, value: Value, surface: Surface) {
        let instruction = &self.source[value];
        let stored = instruction.operands[0];
        let ty = self.source.ty(stored);
        let access = self.describe(value, Operation::Store, surface, ty);
        let data: Operands = (0..ty.lanes()).map(|index| self.element(stored, index)).collect();
        let address = instruction.address().iter().map(|&part| self.plain(part));
        if surface != Surface::Private && address.chain(data.iter().copied()).all(|part| part.varying().is_none()) {
            self.lanes = Lanes::One;
            let sources = [self.uniform_address(value, access), self.gather_data(&data, access)];
            self.send_once(access, &[], &sources);
        } else {
            self.lanes = Lanes::Active;
            let address = self.varying_address(value, surface, ty);
            self.send_with_data(access, &[], address, &data);
        }
    }

    pub(super) fn atomic(&mut self, value: Value, atomic: ir::Atomic) -> Operand {
        let instruction = &self.source[value];
        let given = &instruction.operands[..atomic.op.data_operands()];
        let dwords = given.first().map_or(instruction.ty, |&first| self.source.ty(first)).lanes();
        let mut data = Operands::new();
        given.iter().for_each(|&operand| data.extend((0..dwords).map(|index| self.element(operand, index))));
        let address = instruction.address().iter().map(|&part| self.plain(part));
        if matches!(atomic.op, AtomicOp::Add | AtomicOp::Sub)
            && dwords == 1
            && address.chain([data[0]]).all(|part| part.varying().is_none())
        {
            return self.add_once(value, atomic, data[0]);
        }
        let step = data.first().and_then(|operand| operand.bits()).filter(|_| dwords == 1 || data[1].bits() == Some(0));
        let operation = match atomic.op {
            AtomicOp::Add if step == Some(1) => Atomic::Increment,
            AtomicOp::Sub if step == Some(1) => Atomic::Decrement,
            AtomicOp::Load if !self.target.has_lsc => {
                data.resize(dwords, Operand::immediate(0));
                Atomic::Or
            }
            AtomicOp::Load => Atomic::Load,
            AtomicOp::Store | AtomicOp::Exchange => Atomic::Exchange,
            AtomicOp::CompareExchange => Atomic::CompareExchange,
            AtomicOp::Add => Atomic::Add,
            AtomicOp::Sub => Atomic::Subtract,
            AtomicOp::And => Atomic::And,
            AtomicOp::Or => Atomic::Or,
            AtomicOp::Xor => Atomic::Xor,
            AtomicOp::SMin => Atomic::SignedMin,
            AtomicOp::SMax => Atomic::SignedMax,
            AtomicOp::UMin => Atomic::UnsignedMin,
            AtomicOp::UMax => Atomic::UnsignedMax,
            AtomicOp::FAdd => Atomic::FloatAdd,
            AtomicOp::FMin => Atomic::FloatMin,
            AtomicOp::FMax => Atomic::FloatMax,
        };
        data.truncate(dwords * operation.operand_count() as usize);
        self.lanes = Lanes::Active;
        let returns = self.usage[value].uses > 0 || atomic.op == AtomicOp::Load;
        let mut access = self.describe(value, Operation::Atomic { operation, returns }, atomic.surface, ir::Type::I32);
        let mut address = self.varying_address(value, atomic.surface, ir::Type::I32);
        if dwords == 2 {
            if let (Surface::Buffer(parameter), false) = (atomic.surface, self.target.has_lsc) {
                (access.space, address) = (Space::Flat, self.flat_address(parameter, address[0]));
            }
            let [low, high] = [(); 2].map(|()| self.function.new_varying());
            let sources: Operands = address.into_iter().chain(data).collect();
            let results = &[low, high][..2 * usize::from(returns)];
            self.push(Op::Access(Access { size: DataSize::D64, ..access }), Lanes::Active, results, &sources);
            self.vectors.insert(value, [low, high, low, high]);
            return low;
        }
        let result = returns.then(|| self.function.new_varying());
        self.send_with_data(access, result.as_slice(), address, &data);
        result.unwrap_or(Operand::immediate(0))
    }

    /// The address of each lane's offset into a parameter's surface.
    fn flat_address(&mut self, parameter: u16, offset: Operand) -> Operands {
        let pointer = self.payload.offset(Contents::Parameter(parameter));
        let [mut low, mut high] = [0, 4].map(|half| self.payload_at(pointer + half, Type::UD));
        if self.payload.slots.iter().any(|slot| slot.contents == Contents::BufferOffset(parameter)) {
            self.lanes = Lanes::One;
            let before = self.buffer_offset(parameter);
            let borrow = self.compare_registers(Condition::Less, low, before);
            low = self.binary(Opcode::Add, Type::D, low.typed(Type::D), before.typed(Type::D).negated());
            high = self.binary(Opcode::Add, Type::UD, high, borrow);
            self.lanes = Lanes::Active;
        }
        Operands::from_slice(&self.add_to_wide([low, high], offset))
    }

    /// Adds or subtracts one amount at one address for all active lanes, which would otherwise take turns at it. Each
    /// lane is told what it would have seen after those below it.
    fn add_once(&mut self, value: Value, atomic: ir::Atomic, amount: Operand) -> Operand {
        let (is_add, returns) = (atomic.op == AtomicOp::Add, self.usage[value].uses > 0);
        let times_lanes = |this: &mut Self, lanes: Operand| {
            let count = this.compute(Op::Alu(Opcode::Cbit), Type::UD, &[lanes]);
            match amount.bits() {
                Some(1) => count,
                _ => this.binary(Opcode::Mul, Type::D, amount, count.typed(Type::UW)),
            }
        };
        let signed = |operand: Operand, negate: bool| Operand { negate, ..operand.typed(Type::D) };
        self.lanes = Lanes::One;
        let flag = self.active_lanes();
        let active = self.compute(Op::FlagBits, Type::UD, &[]);
        (self.last().predicate, self.last().flag) = (Predicate::IfAny, flag);
        let total = times_lanes(self, active);
        let operation = Operation::Atomic { operation: if is_add { Atomic::Add } else { Atomic::Subtract }, returns };
        // No atomic is a block access.
        let access = Access { aligned: false, ..self.describe(value, operation, atomic.surface, ir::Type::I32) };
        let sources = [self.uniform_address(value, access), self.gather_data(&[total], access)];
        let result = returns.then(|| self.fresh_register());
        self.send_once(access, result.as_slice(), &sources);
        let after = result.map(|old| self.binary(Opcode::Add, Type::D, old.part(0, Type::D), signed(total, !is_add)));
        self.lanes = Lanes::Active;
        let Some(after) = after else { return Operand::immediate(0) };
        let from_here = self.binary(Opcode::Shr, Type::UD, active, self.inputs.lane_numbers());
        let rest = times_lanes(self, from_here);
        self.binary(Opcode::Add, Type::D, after, signed(rest, is_add))
    }

    pub(super) fn fence(&mut self, fence: ir::Fence) {
        if fence.global {
            self.fence_images();
        }
        if fence.scope == Scope::WorkItem {
            return;
        }
        if fence.global {
            // A work-group's threads share one L1 cache; its fence is the one that IGC emits for a barrier. Beyond the
            // work-group, written lines must leave that cache and stale ones must be dropped (IGC `LSC_FENCE.md`).
            let (scope, flush) = match fence.scope {
                Scope::System => (FenceScope::SystemRelease, Flush::Evict),
                Scope::Device => (FenceScope::Gpu, Flush::Evict),
                _ => (FenceScope::Tile, Flush::Invalidate),
            };
            self.push(Op::Fence(Fence { unit: SharedFunction::UntypedGlobal, scope, flush }), Lanes::One, &[], &[]);
        }
        if fence.local {
            let fence = Fence { unit: SharedFunction::SharedLocal, scope: FenceScope::Group, flush: Flush::None };
            self.push(Op::Fence(fence), Lanes::One, &[], &[]);
        }
    }

    pub(super) fn barrier(&mut self, scope: Scope, fence: ir::Fence) {
        self.fence(fence);
        // The lanes of one thread are always in step.
        if scope > Scope::SubGroup {
            self.push(Op::Barrier { signals: true, waits: true }, Lanes::One, &[], &[]);
        }
    }

    pub(super) fn arrive(&mut self, fence: ir::Fence) {
        self.fence(fence);
        self.push(Op::Barrier { signals: true, waits: false }, Lanes::One, &[], &[]);
    }

    /// No cache stands before local memory, so what the others have fenced there is seen without more ado.
    pub(super) fn await_others(&mut self, fence: ir::Fence) {
        self.push(Op::Barrier { signals: false, waits: true }, Lanes::One, &[], &[]);
        self.fence(ir::Fence { local: false, ..fence });
    }

    pub(super) fn describe(&self, value: Value, operation: Operation, surface: Surface, ty: ir::Type) -> Access {
        let space = match surface {
            Surface::Flat => Space::Flat,
            Surface::Buffer(parameter) => Space::Binding(self.payload.binding(parameter)),
            Surface::Local => Space::Local,
            Surface::Private if self.private_lanes.is_some() => Space::Private,
            Surface::Private if self.payload.frame.home == Home::Scratch => Space::Scratch,
            Surface::Private => Space::Flat,
            Surface::Pointer => unreachable!("lowering leaves no pointers"),
        };
        let size = match ty.bits() {
            8 => DataSize::D8U32,
            16 => DataSize::D16U32,
            _ => DataSize::D32,
        };
        let volatile = self.source[value].flags.contains(Flags::VOLATILE);
        let aligned =
            !matches!(self.source[value].op, ir::Op::Load(access) | ir::Op::Store(access) if access.align() < 4);
        let is_global = matches!(surface, Surface::Flat | Surface::Buffer(_));
        let is_atomic = matches!(operation, Operation::Atomic { .. });
        let cache = asked_cache(self.source[value].flags).filter(|_| is_global && !is_atomic);
        Access { operation, space, size, count: ty.lanes() as u8, volatile, cache, aligned }
    }

    fn uniform_address(&mut self, value: Value, access: Access) -> Operand {
        let parts: Operands = self.source[value].address().iter().map(|&part| self.plain(part)).collect();
        self.gather(&parts, 4, self.lengths_once(access).address)
    }

    fn lengths_once(&self, access: Access) -> Lengths {
        access.message(Lanes::One, 1, self.target).lengths(1, self.target)
    }

    pub(super) fn gather_data(&mut self, dwords: &[Operand], access: Access) -> Operand {
        self.gather(dwords, Access::uniform_pitch(self.target), self.lengths_once(access).data)
    }

    /// So many registers, which start with these dwords, `pitch` bytes apart.
    pub(super) fn gather(&mut self, dwords: &[Operand], pitch: u8, registers: u8) -> Operand {
        let register = self.function.new_uniform(Shape::Registers(registers));
        for (index, pair) in dwords.chunks(2).enumerate() {
            let offset = 2 * pitch * index as u8;
            // A guard copies each dword that it protects to a place of its own.
            if let &[low, high] = pair
                && pitch == 4
                && !self.target.workarounds.guard_unmasked
                && !low.is_immediate()
                && low.offset.is_multiple_of(8)
                && high == low.part(4, Type::UD)
            {
                self.push(Op::Alu(Opcode::Mov), Lanes::Two, &[register.part(offset, Type::UD)], &[low]);
                continue;
            }
            for (&dword, offset) in pair.iter().zip([offset, offset + pitch]) {
                self.push(Op::Alu(Opcode::Mov), Lanes::One, &[register.part(offset, Type::UD)], &[dword]);
            }
        }
        register
    }

    fn send_once(&mut self, access: Access, results: &[Operand], sources: &[Operand]) {
        self.push_unmasked(Op::Access(access), Lanes::One, results, sources);
    }

    /// Adds an access that ignores the mask.
    pub(super) fn push_unmasked(&mut self, op: Op, lanes: Lanes, results: &[Operand], sources: &[Operand]) {
        // A fused EU can run a block with every lane off when only its partner thread needs it, even after a uniform
        // branch. The address may then be anything. IGC leaves this unguarded on DG2; Mesa does not (Wa_1407528679).
        let may_be_off = self.target.has_fused_eus && self.is_conditional;
        let guard = may_be_off.then(|| self.active_lanes());
        let instruction = self.push(op, lanes, results, sources);
        if let Some(flag) = guard {
            (instruction.predicate, instruction.flag) = (Predicate::IfAny, flag);
        }
    }

    fn varying_address(&mut self, value: Value, surface: Surface, ty: ir::Type) -> Operands {
        let mut parts: Operands = self.source[value].address().iter().map(|&part| self.plain(part)).collect();
        match surface {
            Surface::Flat
                if self.target.has_int64
                    && let &[low, high] = self.source[value].address()
                    && let Some(terms) = self.wide_address(low, high) =>
            {
                parts.copy_from_slice(&terms)
            }
            // The halves are copied into the message, from wherever they are.
            Surface::Flat => {}
            Surface::Private => return self.private_address(parts[0], ty.bits() == 32),
            _ => parts[0] = self.in_varying(parts[0]),
        }
        parts
    }

    /// Sends data from the active lanes. Each element needs a register of its own, apart from the address too.
    pub(super) fn send_with_data(
        &mut self,
        access: Access,
        results: &[Operand],
        mut sources: Operands,
        data: &[Operand],
    ) {
        for &element in data {
            let is_own = element.varying().is_some() && !sources.contains(&element);
            sources.push(if is_own { element } else { self.copy(element) });
        }
        self.push(Op::Access(access), Lanes::Active, results, &sources);
    }
}
