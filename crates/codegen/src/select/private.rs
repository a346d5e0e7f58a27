//! Accesses to private memory, in each of [its homes](crate::frame::Home).
//!
//! The lanes' dwords lie side by side, so lanes that use one index touch one cache line, or adjacent registers.

use smallvec::smallvec;
use xebec_ir::{self as ir, Surface, Value};
use xebec_isa::{Condition, Opcode, Type};

use super::Selector;
use super::memory::Operands;
use super::operands::integer_type;
use crate::Contents;
use crate::calls::Role;
use crate::calls::convention::Pointer;
use crate::frame::Home;
use crate::machine::{Lanes, Op, Operand};
use crate::payload::{SCRATCH_BYTE, SCRATCH_MASK};

/// No frame reaches past these bits of an offset, and at any width they stay within a dword.
const OFFSET_MASK: u32 = (1 << 24) - 1;

const WIDTH: Operand = Operand::times_width(1).typed(Type::UW);

impl Selector<'_> {
    /// Finds the private variables, if they are in the driver's buffer. A kernel tells its subroutines.
    pub(super) fn start_private(&mut self) {
        let (frame, role) = (self.payload.frame, self.linkage.filter(|each| !each.uses_stack).map(|each| each.role));
        let base = match role {
            Some(Role::Subroutine) => Pointer::FRAME.map(|half| self.read_pointer(half)),
            _ if frame.home == Home::Scratch && !self.target.has_lsc => return self.find_scratch(),
            _ if frame.buffer_bytes() == 0 => return,
            _ if frame.home == Home::Buffer => {
                self.private_buffer = Some(self.find_private_buffer(frame.buffer_bytes()));
                return;
            }
            _ => {
                let start = self.find_private_buffer(frame.buffer_bytes());
                self.unbroken_stretch(start, frame.bytes)
            }
        };
        if role == Some(Role::Kernel) {
            self.write_pointer(Pointer::FRAME, base);
        }
        self.lanes = Lanes::Active;
        self.private_lanes = Some(self.binary(Opcode::Add, Type::UD, self.inputs.lane_offsets(), base[0]));
        self.private_buffer = Some(base);
    }

    fn find_scratch(&mut self) {
        let start = self.scratch_start();
        self.lanes = Lanes::Active;
        self.scratch_lanes = Some(self.binary(Opcode::Add, Type::UD, self.inputs.lane_offsets(), start));
    }

    /// The start itself, or the multiple of 4 GiB that so many bytes for each lane would reach from there.
    fn unbroken_stretch(&mut self, [low, high]: [Operand; 2], bytes: u32) -> [Operand; 2] {
        let end = self.binary(Opcode::Add, Type::UD, low, Operand::times_width(bytes));
        let carry = self.compare_registers(Condition::Less, end, low);
        // On a logical operation, negation is `not`.
        let low = self.binary(Opcode::And, Type::UD, low, carry.negated());
        [low, self.binary(Opcode::Add, Type::D, high.typed(Type::D), carry.typed(Type::D).negated())]
    }

    /// The halves of the address of this thread's part of the driver's buffer, which has so many bytes for each lane.
    fn find_private_buffer(&mut self, bytes: u32) -> [Operand; 2] {
        self.lanes = Lanes::One;
        let (state, bits) = match self.target.thread_number_bits {
            0 => (self.inputs.header().part(SCRATCH_BYTE, Type::UD), !SCRATCH_MASK),
            bits => (self.compute(Op::ThreadState, Type::UD, &[]), bits),
        };
        // Close each gap between the bits of the thread's number, from the top.
        let mut number = self.binary(Opcode::And, Type::UD, state, Operand::immediate(bits));
        for gap in (0..bits.ilog2()).rev().filter(|gap| bits >> gap & 1 == 0) {
            let below = self.binary(Opcode::And, Type::UD, number, Operand::immediate((1 << gap) - 1));
            let above = self.binary(Opcode::And, Type::UD, number, Operand::immediate(u32::MAX << gap));
            let above = self.binary(Opcode::Shr, Type::UD, above, Operand::immediate(1));
            number = self.binary(Opcode::Or, Type::UD, above, below);
        }
        let size = self.in_register(Operand::times_width(bytes));
        let [low, high] = [(false, Type::D), (true, Type::UD)].map(|(high, ty)| {
            let half = self.fresh_register();
            self.push(Op::Multiply { high }, Lanes::One, &[half.typed(ty)], &[number.typed(ty), size.typed(ty)]);
            half
        });
        let start = self.payload.offset(Contents::PrivateBuffer);
        let base_high = self.binary(Opcode::Add, Type::UD, self.payload_at(start + 4, Type::UD), high);
        self.add_to_wide([self.payload_at(start, Type::UD), base_high], low)
    }

    /// The address operands with which each lane reaches its byte `offset` of private memory.
    pub(super) fn private_address(&mut self, offset: Operand, whole_dword: bool) -> Operands {
        // Without variables, there is nothing that a valid access could reach.
        let base = self.private_buffer.unwrap_or([Operand::immediate(0); 2]);
        if let Some(lanes) = self.private_lanes {
            return smallvec![lanes, self.position_in_rows(offset, whole_dword), base[1]];
        }
        let lanes = self.scratch_lanes.unwrap_or(self.inputs.lane_offsets());
        let offset = match offset.bits() {
            Some(0) => lanes,
            None if whole_dword => self.compute(Op::Alu(Opcode::Mad), Type::UD, &[lanes, offset, WIDTH]),
            _ => {
                let position = self.position_in_rows(offset, whole_dword);
                self.binary(Opcode::Add, Type::UD, lanes, position)
            }
        };
        match self.payload.frame.home {
            Home::Scratch => smallvec![offset],
            _ => Operands::from_slice(&self.add_to_wide(base, offset)),
        }
    }

    pub(super) fn is_in_registers(&self, access: ir::Access) -> bool {
        access.surface == Surface::Private && self.payload.frame.is_in_registers()
    }

    /// A load from a frame in registers, or a store to it.
    pub(super) fn access_registers(&mut self, value: Value) -> Operand {
        let (instruction, frame) = (&self.source[value], self.payload.frame);
        let stored = matches!(instruction.op, ir::Op::Store(_)).then(|| instruction.operands[0]);
        let ty = integer_type(self.source.ty(stored.unwrap_or(value)).bits(), false);
        let is_shared = frame.home == Home::SharedRegisters;
        let lanes = if is_shared { self.lanes } else { Lanes::Active };

        // An index that is out of range must not reach the registers of other values.
        let (offset, last) = (self.plain(instruction.address()[0]), frame.bytes - ty.bytes());
        let mut position = Operand::immediate(offset.bits().unwrap_or(0).min(last) & !(ty.bytes() - 1));
        if !offset.is_immediate() {
            self.lanes = lanes_holding(offset);
            position = self.binary(Opcode::Sel, Type::UD, offset, Operand::immediate(last));
            self.last().condition = Some(Condition::Less);
        }
        if !is_shared && !offset.is_immediate() {
            position = self.position_in_rows(position, ty.bytes() == 4);
        }
        if !is_shared && position.varying().is_some() {
            let terms = [position, self.inputs.lane_numbers(), Operand::immediate(4)];
            position = self.ternary(Op::Alu(Opcode::Mad), Type::UD, terms);
        }
        self.lanes = lanes;
        let Some(stored) = stored else { return self.compute(Op::Private(ty), Type::UD, &[position]) };
        let data = if ty.bytes() < 4 { self.in_register(self.plain(stored)) } else { self.plain(stored) };
        if lanes == Lanes::One && self.target.workarounds.guard_unmasked {
            self.push_unmasked(Op::Private(ty), lanes, &[], &[position, data.typed(ty)]);
        } else {
            self.push(Op::Private(ty), lanes, &[], &[position, data.typed(ty)]);
        }
        Operand::immediate(0)
    }

    pub(super) fn add_to_wide(&mut self, [low, high]: [Operand; 2], offset: Operand) -> [Operand; 2] {
        let sum = self.binary(Opcode::Add, Type::UD, offset, low);
        let carry = self.compare_registers(Condition::Less, sum, offset);
        [sum, self.binary(Opcode::Add, Type::D, high.typed(Type::D), carry.typed(Type::D).negated())]
    }

    /// Where the first lane's byte `offset` of private memory is: `(offset & !3) * width + (offset & 3)`.
    fn position_in_rows(&mut self, offset: Operand, whole_dword: bool) -> Operand {
        let outer = std::mem::replace(&mut self.lanes, lanes_holding(offset));
        let row = |bits: u32| Operand::times_width(bits & OFFSET_MASK & !3);
        let position = match offset.bits() {
            Some(bits) if bits & 3 == 0 => row(bits),
            Some(bits) => self.binary(Opcode::Add, Type::UD, row(bits), Operand::immediate(bits & 3)),
            None if whole_dword => self.binary(Opcode::Mul, Type::UD, offset, WIDTH),
            None => {
                let [byte, dword] =
                    [3, !3].map(|mask| self.binary(Opcode::And, Type::UD, offset, Operand::immediate(mask)));
                self.compute(Op::Alu(Opcode::Mad), Type::UD, &[byte, dword, WIDTH])
            }
        };
        self.lanes = outer;
        position
    }
}

/// The lanes that can compute from an operand alone.
fn lanes_holding(operand: Operand) -> Lanes {
    if operand.varying().is_some() { Lanes::Active } else { Lanes::One }
}
