//! How each function of a group with calls starts and ends.
//!
//! A stack function's start depends on which registers its body writes, so the body is written first.

use xebec_isa::message::Operation;
use xebec_isa::{self as isa, Condition, Destination, File, Opcode, Register, Source, Type};

use super::Emitter;
use crate::calls::convention::{
    CALLEE_SAVED, CALLER_SAVED, DESCRIPTOR, HEADER_COPY, LIMITS_OFFSET, Pointer, RESERVED_SCRATCH, SAVE_ADDRESS,
    scratch_top_unit,
};
use crate::calls::{Linkage, Patch, Registers, Role};
use crate::machine::{Op, Step};
use crate::payload::{Payload, SCRATCH_BYTE, SCRATCH_MASK, relay_bytes};

/// Frames in scratch memory are whole cache lines.
const FRAME_ALIGNMENT: u32 = 64;
/// The bit of cr0.1 that raises a software exception (IGC's `__builtin_IB_software_exception`).
const SOFTWARE_EXCEPTION: u32 = 1 << 29;

impl Emitter<'_> {
    pub(super) fn linked_function(&mut self, linkage: &Linkage, payload: &Payload) {
        self.set_up_spills();
        self.blocks(None);
        self.clobbers |= self.written_registers();
        match linkage.role {
            Role::Kernel => {
                self.end_thread();
                // Only stack functions use the start of a frame.
                let uses_scratch =
                    linkage.uses_stack || self.scratch_end > RESERVED_SCRATCH || !payload.relayed.is_empty();
                self.scratch_end = if uses_scratch { self.scratch_end.next_multiple_of(FRAME_ALIGNMENT) } else { 0 };
                self.at_start(|emitter| emitter.start_kernel(linkage, payload));
            }
            Role::Subroutine => {
                self.clobbers |= self.set_of(self.partition.link_register().into());
                self.ret(self.partition.link_register());
            }
            Role::StackFunction => self.wrap_in_frame(linkage),
        }
    }

    pub(super) fn pointer(&self, pointer: Pointer) -> Register {
        self.shared_register(DESCRIPTOR).at(4 * pointer as u8)
    }

    pub(super) fn save_address(&self) -> Register {
        self.shared_register(SAVE_ADDRESS)
    }

    /// A register by its number in the convention, or in a set of [`Registers`].
    pub(super) fn shared_register(&self, number: u8) -> Register {
        Register::general(self.shared_start() as u8 + number)
    }

    pub(super) fn shared_start(&self) -> u32 {
        self.geometry.window.map_or(0, |window| window.shared_start)
    }

    /// The set of a register, which is empty if only the kernel can have it.
    pub(super) fn set_of(&self, register: u32) -> Registers {
        register.checked_sub(self.shared_start()).map_or(0, |number| 1 << number)
    }

    fn start_kernel(&mut self, linkage: &Linkage, payload: &Payload) {
        self.prologue(payload);
        // The driver makes its record only for a kernel that has the relocation, even one with nothing to load.
        if self.follows_implicit_arguments && !self.patches.contains(&Patch::PAYLOAD_OFFSET) {
            self.start_payload_header();
        }
        if linkage.start.calls_by_pointer && self.geometry.target.has_fused_eus {
            self.dispatch_spare_lanes();
        }
        if self.scratch_end > 0 {
            self.set_scratch_address(self.pointer(Pointer::ScratchFrame), 0);
        }
        if linkage.uses_stack {
            self.set(self.pointer(Pointer::ScratchTop), self.top_at(self.scratch_end));
            self.copy_register(Register::general(HEADER_COPY), Register::general(0).vector(Type::UD));
        }
        if linkage.checks_stack {
            let most = self.geometry.target.scratch_bytes - relay_bytes(self.geometry.target);
            let limit = (self.scratch_end + linkage.start.scratch_stack).min(most);
            self.set(self.header_register(), self.top_at(limit));
            self.move_block(Operation::Store, self.header_register(), 1, LIMITS_OFFSET);
        }
    }

    /// The top of the stack in scratch memory, when the frames take so many bytes.
    fn top_at(&self, bytes: u32) -> Source {
        Source::ud((relay_bytes(self.geometry.target) + bytes) / scratch_top_unit(self.geometry.target))
    }

    /// The register that then holds the address of that top for our own messages, which may be `work`.
    fn address_of_top(&mut self, work: Register) -> Register {
        let (top, unit) = (self.pointer(Pointer::ScratchTop), scratch_top_unit(self.geometry.target));
        if self.geometry.target.has_lsc {
            return top;
        }
        let (located, height) = (Register::general(0).at(SCRATCH_BYTE), work.at(4));
        self.scalar(Opcode::And, work, located.scalar(Type::UD), Source::ud(SCRATCH_MASK));
        self.scalar(Opcode::Shl, height, top.scalar(Type::UD), Source::uw(unit.ilog2() as u16));
        self.scalar(Opcode::Add, work, work.scalar(Type::UD), height.scalar(Type::UD));
        work
    }

    /// Leaves [`SAVE_ADDRESS`] as a function of IGC's needs it.
    pub(super) fn restore_block_header(&mut self) {
        if !self.geometry.target.has_lsc {
            self.copy_register(self.save_address(), Register::general(0).vector(Type::UD));
        }
    }

    fn wrap_in_frame(&mut self, linkage: &Linkage) {
        let saved = self.clobbers & CALLEE_SAVED;
        self.clobbers = CALLER_SAVED;
        let is_framed = |op| matches!(op, Op::Linkage(Step::Read(_) | Step::Call(_)));
        if saved == 0
            && self.scratch_end == RESERVED_SCRATCH
            && !self.function.instructions().any(|each| is_framed(each.op))
        {
            self.scratch_end = 0;
            return self.ret(DESCRIPTOR);
        }
        let (descriptor, start) = (Register::general(DESCRIPTOR), self.scratch_end.next_multiple_of(FRAME_ALIGNMENT));
        let descriptor_dwords = Pointer::TopHigh as u8 + 1;
        self.move_registers(Operation::Load, saved, start);
        self.move_block(Operation::Load, descriptor, descriptor_dwords, 0);
        self.restore_block_header();
        self.ret(DESCRIPTOR);
        self.scratch_end = self.scratch_end.next_multiple_of(FRAME_ALIGNMENT);

        let scratch_size = self.scratch_end / scratch_top_unit(self.geometry.target);
        let size = linkage.frame_end + linkage.outgoing;
        let [top, frame, low, high] = [Pointer::ScratchTop, Pointer::ScratchFrame, Pointer::TopLow, Pointer::TopHigh]
            .map(|each| self.pointer(each));
        self.at_start(|emitter| {
            // r1 is the caller's to save, and holds no argument.
            let work = Register::general(1);
            emitter.find_scratch();
            if linkage.checks_stack {
                emitter.check_stack(work, scratch_size, size);
            }
            let bottom = emitter.address_of_top(work).scalar(Type::UD);
            emitter.set(emitter.save_address(), bottom);
            emitter.send_block(Operation::Store, descriptor, descriptor_dwords);
            emitter.set(frame, bottom);
            emitter.scalar(Opcode::Add, top, top.scalar(Type::UD), Source::ud(scratch_size));
            emitter.move_registers(Operation::Store, saved, start);
            let to = emitter.pointer(Pointer::FrameLow).destination(Type::UD);
            emitter.push(isa::Instruction::mov(2, to, low.vector(Type::UD)).no_mask());
            if size > 0 {
                emitter.scalar(Opcode::Add, low, low.scalar(Type::UD), Source::ud(size));
                emitter.compare(Condition::Less, low.scalar(Type::UD), Source::ud(size));
                let carry = isa::Instruction::binary(
                    Opcode::Add,
                    1,
                    high.destination(Type::UD),
                    high.scalar(Type::UD),
                    Source::uw(1),
                );
                emitter.push(carry.predicated(isa::Flag(0), false).no_mask());
            }
        });
    }

    fn ret(&mut self, link: u8) {
        let mut ret = isa::Instruction::branch(Opcode::Ret, self.geometry.simd);
        ret.sources[0] = Register::general(link).scalar(Type::D);
        self.push(ret);
    }

    /// Records the low half of the address at which the thread's stack ends. This is in a kernel.
    pub(super) fn set_stack_limit(&mut self, end: Source) {
        self.set(self.header_register(), end);
        self.move_block(Operation::Store, self.header_register(), 1, LIMITS_OFFSET + 4);
    }

    /// Raises an exception unless each stack has room for so much more, in the unit of its top.
    pub(super) fn check_stack(&mut self, work: Register, scratch_size: u32, size: u32) {
        self.set_scratch_address(self.save_address(), LIMITS_OFFSET);
        self.send_block(Operation::Load, work, 2);
        for (limit, top, size) in [(work, Pointer::ScratchTop, scratch_size), (work.at(4), Pointer::TopLow, size)] {
            let top = self.pointer(top).scalar(Type::D).negated();
            self.push(
                isa::Instruction::binary(Opcode::Add, 1, limit.destination(Type::D), limit.scalar(Type::D), top)
                    .no_mask(),
            );
            self.compare(Condition::Less, limit.scalar(Type::D), Source::d(size as i32));
            let state = Register::CONTROL.at(4);
            let raise = isa::Instruction::binary(
                Opcode::Or,
                1,
                state.destination(Type::UD),
                state.scalar(Type::UD),
                Source::ud(SOFTWARE_EXCEPTION),
            );
            self.push(raise.predicated(isa::Flag(0), false).no_mask());
        }
    }

    fn compare(&mut self, condition: Condition, x: Source, y: Source) {
        let compare = isa::Instruction::compare(1, condition, isa::Flag(0), x, y);
        self.push(isa::Instruction { destination: Destination::null(x.ty), ..compare }.no_mask());
    }

    fn written_registers(&self) -> Registers {
        let target = self.geometry.target;
        let mut written = 0;
        for footprint in self.listing.lines.iter().map(|line| line.instruction.footprint(target)) {
            let spans = footprint.writes().iter().filter(|span| span.file == File::General);
            spans.flat_map(|span| span.registers(target)).for_each(|register| written |= self.set_of(register));
        }
        written
    }

    /// Puts what `write` emits in front of everything so far.
    fn at_start(&mut self, write: impl FnOnce(&mut Self)) {
        let (mut body, labels) = (std::mem::take(&mut self.listing.lines), self.listing.label_count());
        self.position.0 = body[0].position;
        self.payload_header = None;
        write(self);
        let length = self.listing.lines.len();
        self.listing.move_labels(|label, line| if (label.0 as usize) < labels { line + length } else { line });
        self.listing.lines.append(&mut body);
    }
}
