//! Variables on the stack, of fixed and of variable size.
//!
//! The thread has one stack pointer, but its lanes allocate and free at different times. So a function that allocates
//! keeps a *mark* for each lane in scratch memory: how far from the frame's start that lane needs the stack to reach.
//! The stack pointer is always at the highest of them.

use xebec_ir::{self as ir, Value};
use xebec_isa::message::Operation;
use xebec_isa::{Opcode, Type};

use super::Selector;
use super::memory::Operands;
use crate::calls::Role;
use crate::calls::convention::{Pointer, STACK_ALIGNMENT};
use crate::machine::{Access, Lanes, Op, Operand, Step};

/// The marks of a function that allocates.
#[derive(Clone, Copy)]
pub struct Marks {
    /// Where they are in the frame in scratch memory.
    at: u32,
    /// The mark that all lanes start with.
    initial: Operand,
}

impl Selector<'_> {
    /// Starts a kernel's stack in its part of the driver's buffer.
    pub(super) fn start_stack(&mut self) {
        let linkage = self.linkage();
        let base = self.private_buffer.unwrap_or([Operand::immediate(0); 2]);
        self.write_pointer(Pointer::FRAME, base);
        self.lanes = Lanes::One;
        let size = self.in_register(Operand::immediate(linkage.frame_end + linkage.outgoing));
        let top = self.add_to_wide(base, size);
        self.write_pointer(Pointer::TOP, top);
        if linkage.checks_stack {
            let end = self.binary(Opcode::Add, Type::UD, base[0], Operand::immediate(linkage.start.stack));
            self.push(Op::Linkage(Step::SetStackLimit), Lanes::One, &[], &[end]);
        }
    }

    pub(super) fn start_marks(&mut self) {
        let uses_marks = |value: Value| {
            matches!(self.source[value].op, ir::Op::Allocate { .. } | ir::Op::SaveStack | ir::Op::RestoreStack)
        };
        if self.source.instructions().any(uses_marks) {
            let marks = Marks { at: self.function.scratch_bytes, initial: self.stack_height() };
            self.function.scratch_bytes += 4 * u32::from(self.linkage().simd);
            self.push(Op::Linkage(Step::SetMarks(marks.at)), Lanes::One, &[], &[marks.initial]);
            self.marks = Some(marks);
        }
    }

    /// A subroutine gives back what it allocated. A stack function's whole frame goes when it returns.
    pub(super) fn free_allocations(&mut self) {
        if let Some(marks) = self.marks.filter(|_| self.linkage().role == Role::Subroutine) {
            self.set_stack_height(marks.initial);
        }
    }

    pub(super) fn stack_frame(&mut self, high: bool) -> Operand {
        let frame = Pointer::FRAME.map(|half| self.read_pointer(half));
        let offset = self.lane_times(self.linkage().private_size, self.linkage().below.frame_end);
        self.add_to_wide(frame, offset)[usize::from(high)]
    }

    /// Every lane gets as much as the one that asks for most.
    pub(super) fn allocate(&mut self, size: Value) -> Operand {
        let linkage = self.linkage();
        self.lanes = Lanes::One;
        let most = self.compute(Op::Linkage(Step::Highest), Type::UD, &[self.plain(size)]);
        let most = self.binary(Opcode::Add, Type::UD, most, Operand::immediate(STACK_ALIGNMENT - 1));
        let most = self.binary(Opcode::And, Type::UD, most, Operand::immediate(!(STACK_ALIGNMENT - 1)));
        let start = self.stack_height();
        let all = self.binary(Opcode::Shl, Type::UD, most, Operand::immediate(linkage.simd.ilog2()));
        let end = self.binary(Opcode::Add, Type::UD, start, all);
        // Calls leave their arguments just below the top.
        let end = self.binary(Opcode::Add, Type::UD, end, Operand::immediate(linkage.outgoing));
        self.set_stack_height(end);
        if linkage.checks_stack {
            self.push(Op::Linkage(Step::CheckStack), Lanes::One, &[], &[]);
            self.flags.forget();
        }
        self.store_mark(end);

        // The result counts from this lane's own variables.
        self.lanes = Lanes::One;
        let stride = self.binary(Opcode::Add, Type::UD, most, Operand::immediate(linkage.private_size.wrapping_neg()));
        let start =
            self.binary(Opcode::Add, Type::UD, start, Operand::immediate(linkage.below.frame_end.wrapping_neg()));
        self.lanes = Lanes::Active;
        let offset = self.binary(Opcode::Mul, Type::D, stride.typed(Type::D), self.inputs.lane_numbers());
        self.binary(Opcode::Add, Type::UD, offset, start)
    }

    pub(super) fn save_stack(&mut self) -> Operand {
        let address = self.scratch_row(self.marks().at);
        self.compute(Op::Access(Access::scratch(Operation::Load, 1)), Type::UD, &[address])
    }

    pub(super) fn restore_stack(&mut self, mark: Value) {
        self.store_mark(self.plain(mark));
        self.lanes = Lanes::One;
        let highest = self.compute(Op::Linkage(Step::HighestMark(self.marks().at)), Type::UD, &[]);
        self.set_stack_height(highest);
    }

    /// Leaves the current lanes at one.
    pub(super) fn read_pointer(&mut self, pointer: Pointer) -> Operand {
        self.lanes = Lanes::One;
        self.compute(Op::Linkage(Step::Read(pointer)), Type::UD, &[])
    }

    /// Each lane's number times `stride`, plus `start`. Leaves the current lanes at the active ones.
    pub(super) fn lane_times(&mut self, stride: u32, start: u32) -> Operand {
        self.lanes = Lanes::Active;
        let stride = self.in_register(Operand::immediate(stride)).typed(Type::D);
        let product = self.binary(Opcode::Mul, Type::D, stride, self.inputs.lane_numbers());
        if start == 0 { product } else { self.binary(Opcode::Add, Type::UD, product, Operand::immediate(start)) }
    }

    /// The address of each lane's dword in a row of the frame in scratch memory.
    pub(super) fn scratch_row(&mut self, offset: u32) -> Operand {
        self.lanes = Lanes::One;
        let row = self.compute(Op::Linkage(Step::Read(Pointer::ScratchFrame)), Type::UD, &[Operand::immediate(offset)]);
        self.lanes = Lanes::Active;
        let lanes = self.binary(Opcode::Shl, Type::UD, self.inputs.lane_numbers(), Operand::immediate(2));
        self.binary(Opcode::Add, Type::UD, lanes, row)
    }

    fn marks(&self) -> Marks {
        self.marks.expect("a function that allocates has marks")
    }

    fn store_mark(&mut self, mark: Operand) {
        let address = Operands::from_slice(&[self.scratch_row(self.marks().at)]);
        self.send_with_data(Access::scratch(Operation::Store, 1), &[], address, &[mark]);
    }

    /// Bytes from the start of the frame to the top of the stack.
    fn stack_height(&mut self) -> Operand {
        let [top, frame] = [Pointer::TopLow, Pointer::FrameLow].map(|low| self.read_pointer(low).typed(Type::D));
        self.binary(Opcode::Add, Type::D, top, frame.negated())
    }

    fn set_stack_height(&mut self, height: Operand) {
        let frame = Pointer::FRAME.map(|half| self.read_pointer(half));
        let top = self.add_to_wide(frame, height);
        self.write_pointer(Pointer::TOP, top);
    }

    pub(super) fn write_pointer(&mut self, pointer: [Pointer; 2], halves: [Operand; 2]) {
        for (pointer, half) in pointer.into_iter().zip(halves) {
            self.push(Op::Linkage(Step::Write(pointer)), Lanes::One, &[], &[half]);
        }
    }
}
