//! Calls, parameters and results.

use xebec_ir::{self as ir, Calling, FunctionId, Value};
use xebec_isa::message::{DataSize, Operation};
use xebec_isa::{Opcode, Type};

use super::Selector;
use super::memory::Operands;
use super::operands::integer_type;
use crate::calls::convention::{CALLER_SAVED, Layout, Piece, Pointer};
use crate::calls::{Linkage, Role};
use crate::machine::{Access, Call, Callee, Lanes, Op, Operand, Predicate, Shape, Space, Step};

/// Where the part of a signature is that does not fit in registers.
#[derive(Clone, Copy)]
enum Overflow {
    /// At this offset in the frame in scratch memory.
    Scratch(u32),
    /// In so many bytes below an address on the stack.
    Stack([Pointer; 2], u32),
}

impl<'a> Selector<'a> {
    pub(super) fn linkage(&self) -> &'a Linkage<'a> {
        self.linkage.expect("only a group with calls has this instruction")
    }

    /// Takes a called function's arguments out of the way of the calls that it makes itself.
    pub(super) fn receive_parameters(&mut self) {
        let (layout, overflow) = self.own_signature();
        if self.linkage().role == Role::Subroutine {
            self.return_address = Some(self.function.new_uniform(Shape::Inline(0)));
            self.function.scratch_bytes += layout.memory_bytes;
        }
        let received = self.receive(&layout.parameters, overflow);
        for (value, instruction) in self.source.values.iter() {
            if let ir::Op::Parameter(index) = instruction.op
                && self.usage[value].uses > 0
            {
                self.operands[value] = received[index as usize];
            }
        }
    }

    pub(super) fn leave(&mut self, result: Option<Value>) {
        if self.linkage.is_none_or(|linkage| linkage.role == Role::Kernel) {
            return;
        }
        self.free_allocations();
        let (layout, overflow) = self.own_signature();
        let dwords = result.into_iter().flat_map(|result| (0..layout.result.len()).map(move |index| (result, index)));
        let dwords: Vec<Operand> = dwords.map(|(result, index)| self.element(result, index)).collect();
        self.pass(&dwords, &layout.result, overflow);
        if let Some(address) = self.return_address {
            self.push(Op::Linkage(Step::Return), Lanes::One, &[], &[address]);
        }
    }

    /// Gives the first dword of the result.
    pub(super) fn call(&mut self, value: Value, id: FunctionId) -> Operand {
        let linkage = self.linkage();
        let attributes = &linkage.module.functions[id].attributes;
        let convention = attributes.convention.as_ref().expect("a callee's signature is lowered");
        let mut arguments: Vec<Operand> = self.source[value].operands.iter().map(|&each| self.plain(each)).collect();
        let (callee, clobbers, layout, overflow) = if attributes.calling == Calling::Subroutine {
            let routine = &linkage.subroutines[&id];
            let layout = Layout::of_subroutine(convention, linkage.simd, linkage.uses_stack, self.target);
            (Callee::Subroutine(id, routine.link), routine.clobbers, layout, Overflow::Scratch(routine.overflow))
        } else {
            let layout = Layout::of_stack_call(convention, linkage.simd, self.target);
            let callee = if attributes.calling == Calling::Prototype { Callee::Pointer } else { Callee::Stack(id) };
            let overflow = Overflow::Stack(Pointer::TOP, layout.memory_bytes);
            (callee, CALLER_SAVED, layout, overflow)
        };
        let address = arguments.pop_if(|_| callee == Callee::Pointer).map(|address| {
            assert!(address.varying().is_none(), "lowering makes the target of a call uniform");
            self.lanes = Lanes::One;
            self.binary(Opcode::Add, Type::UD, address, Operand::immediate(linkage.variant_offset))
        });
        self.pass(&arguments, &layout.parameters, overflow);
        let step = Step::Call(self.function.calls.len() as u32);
        self.function.calls.push(Call { callee, clobbers, live_uniforms: 0, live_slots: 0 });
        self.push(Op::Linkage(step), Lanes::Active, &[], address.as_slice());
        // Neither is worth keeping through a call.
        self.flags.forget();
        self.constants.clear();
        let results = self.receive(&layout.result, overflow);
        let first = results.first().copied().unwrap_or(Operand::immediate(0));
        self.results.insert(value, results);
        first
    }

    pub(super) fn first_lane(&mut self, value: Value) -> Operand {
        let source = self.plain(value);
        if source.varying().is_none() {
            return self.copy(source);
        }
        let flag = self.active_lanes();
        let result = self.compute(Op::Linkage(Step::FirstLane), Type::UD, &[source]);
        (self.last().predicate, self.last().flag) = (Predicate::IfAny, flag);
        result
    }

    fn own_signature(&self) -> (Layout, Overflow) {
        let linkage = self.linkage();
        let convention = self.source.attributes.convention.as_ref().expect("a callee's signature is lowered");
        if linkage.role == Role::Subroutine {
            (
                Layout::of_subroutine(convention, linkage.simd, linkage.uses_stack, self.target),
                Overflow::Scratch(linkage.below.scratch_end),
            )
        } else {
            let layout = Layout::of_stack_call(convention, linkage.simd, self.target);
            let overflow = Overflow::Stack(Pointer::FRAME, layout.memory_bytes);
            (layout, overflow)
        }
    }

    fn pass(&mut self, dwords: &[Operand], pieces: &[Piece], overflow: Overflow) {
        let mut base = None;
        for (&dword, &piece) in dwords.iter().zip(pieces).filter(|(_, piece)| piece.in_memory) {
            let (access, address) = self.locate(piece, Operation::Store, overflow, &mut base);
            self.send_with_data(access, &[], address, &[dword]);
        }
        for (&dword, &piece) in dwords.iter().zip(pieces).filter(|(_, piece)| !piece.in_memory) {
            let source = if piece.stride < 4 { self.in_register(dword) } else { dword };
            let step = Step::Pass { offset: piece.offset as i16, stride: piece.stride };
            self.push(Op::Linkage(step), Lanes::Active, &[], &[source.typed(type_of(piece))]);
        }
    }

    fn receive(&mut self, pieces: &[Piece], overflow: Overflow) -> Vec<Operand> {
        let dwords: Vec<Operand> = pieces.iter().map(|_| self.function.new_varying()).collect();
        for (&dword, &piece) in dwords.iter().zip(pieces).filter(|(_, piece)| !piece.in_memory) {
            let step = Step::Receive { offset: piece.offset as i16, stride: piece.stride };
            self.push(Op::Linkage(step), Lanes::Active, &[dword], &[]);
        }
        let mut base = None;
        for (&dword, &piece) in dwords.iter().zip(pieces).filter(|(_, piece)| piece.in_memory) {
            let (access, address) = self.locate(piece, Operation::Load, overflow, &mut base);
            self.push(Op::Access(access), Lanes::Active, &[dword], &address);
        }
        dwords
    }

    /// How each lane reaches its part of a piece in memory. `base` keeps what the pieces on the stack share.
    fn locate(
        &mut self,
        piece: Piece,
        operation: Operation,
        overflow: Overflow,
        base: &mut Option<[Operand; 2]>,
    ) -> (Access, Operands) {
        let access = Access::scratch(operation, 1);
        let (pointer, bytes) = match overflow {
            Overflow::Scratch(start) => {
                return (access, Operands::from_slice(&[self.scratch_row(start + piece.offset as u32)]));
            }
            Overflow::Stack(pointer, bytes) => (pointer, bytes),
        };
        let base = *base.get_or_insert_with(|| {
            let [low, high] = pointer.map(|half| self.read_pointer(half));
            let high =
                self.binary(Opcode::Add, Type::D, high.typed(Type::D), Operand::immediate(u32::MAX).typed(Type::D));
            let distance = self.in_register(Operand::immediate(bytes.wrapping_neg()));
            self.add_to_wide([low, high], distance)
        });
        let offset = self.lane_times(piece.stride.into(), piece.offset as u32);
        let size = [DataSize::D8U32, DataSize::D16U32].get(usize::from(piece.stride) - 1).copied();
        let access = Access { space: Space::Flat, size: size.unwrap_or(DataSize::D32), ..access };
        (access, Operands::from_slice(&self.add_to_wide(base, offset)))
    }
}

fn type_of(piece: Piece) -> Type {
    integer_type(8 * u32::from(piece.stride.min(4)), false)
}
