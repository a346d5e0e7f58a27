//! The start of a thread: fetching its payload, and setting up the float mode and scratch memory.
//!
//! The payload is in memory, at the offset in r0.0: the cross-thread part without its inline start, then the local ids
//! of each thread. If the hardware makes the local ids instead, the driver starts at the second entry, with the ids in
//! place and the inline data after them. At the first entry the inline data is in r1. (IGC `visa/PrologEpilog.cpp`.)

use xebec_isa::message::{Block, Surface};
use xebec_isa::{self as isa, Message, Opcode, Register, Source, Type};

use super::{Emitter, Group};
use crate::calls::Patch;
use crate::calls::convention::{Pointer, SAVE_ADDRESS, SCRATCH_STATE_BYTE};
use crate::machine::Lanes;
use crate::payload::{PAYLOAD_OFFSET_MASK, Payload, THREAD_INDEX_BYTE, block_reads};

/// The bits of cr0.0 that keep half, single and double denormals.
const KEEP_DENORMALS: u16 = 0x4c0;
const KEEP_SINGLE_DENORMALS: u16 = 0x80;
/// The bits of r0.5 that locate the scratch surface's state.
const SCRATCH_STATE_MASK: u32 = !0x3ff;

impl Emitter<'_> {
    pub(super) fn prologue(&mut self, payload: &Payload) {
        let (function, has_calls) = (self.function, self.geometry.window.is_some());
        if payload.local_id_axes > 0 {
            self.load_local_ids(payload);
            self.listing.second_entry = Some(self.label_here());
        }
        if has_calls
            || function
                .instructions()
                .flat_map(|instruction| &instruction.operands)
                .any(|operand| operand.ty.is_float())
        {
            let mode = if self.flush_denormals { KEEP_DENORMALS & !KEEP_SINGLE_DENORMALS } else { KEEP_DENORMALS };
            self.scalar(Opcode::Or, Register::CONTROL, Register::CONTROL.scalar(Type::UD), Source::uw(mode));
        }
        if self.scratch_end > 0 {
            self.set_up_scratch();
        }
    }

    /// Makes a header that addresses the start of the payload, and gives its address dword.
    pub(super) fn start_payload_header(&mut self) -> Register {
        let address = self.cleared_header().at(8);
        self.scalar(Opcode::And, address, Register::general(0).scalar(Type::UD), Source::ud(PAYLOAD_OFFSET_MASK));
        if self.follows_implicit_arguments {
            let (sum, start) = (address.destination(Type::UD), address.scalar(Type::UD));
            let skip = isa::Instruction::binary(Opcode::Add, 1, sum, start, Source::ud(0)).no_mask();
            self.push_patched(skip, Patch::PAYLOAD_OFFSET);
        }
        address
    }

    fn load_local_ids(&mut self, payload: &Payload) {
        let axis_bytes = self.geometry.id_registers * self.geometry.target.register_bytes;
        let address = self.start_payload_header();
        // r2 is free until the ids arrive. The driver always lays out three axes.
        let (index, offset) = (Register::general(0).at(THREAD_INDEX_BYTE), Register::general(2));
        self.scalar(Opcode::Mul, offset, index.scalar(Type::UB), Source::uw(3 * axis_bytes as u16));
        let (sum, before) = (address.destination(Type::UD), Source::uw((payload.size - payload.inline_size) as u16));
        let (start, offset) = (address.scalar(Type::UD), offset.scalar(Type::UD));
        self.push(isa::Instruction::ternary(Opcode::Add3, 1, sum, start, offset, before).no_mask());
        if payload.inline_size > 0 {
            self.copy_register(
                Register::general(self.geometry.inline_register as u8),
                Register::general(1).vector(Type::UD),
            );
        }
        self.payload_header = Some(0);
        for (offset, bytes) in block_reads(payload.local_id_axes * axis_bytes) {
            self.load_payload(self.register_at(self.geometry.target.register_bytes + offset), offset, bytes);
        }
        // The second entry comes with no header.
        self.payload_header = None;
    }

    pub(super) fn load_payload(&mut self, result: Register, offset: u32, bytes: u32) {
        let address = self.header_register().at(8);
        let current = self.payload_header.unwrap_or_else(|| {
            self.start_payload_header();
            0
        });
        if offset != current {
            self.scalar(Opcode::Add, address, address.scalar(Type::D), Source::d(offset as i32 - current as i32));
        }
        self.payload_header = Some(offset);
        let block = Block {
            store: false,
            surface: Surface::Stateless { coherent: false },
            a64: false,
            address_in_owords: false,
            constant_cache: false,
            bytes: bytes as u16,
        };
        self.push(self.message(Message::Block(block), 8, [result, self.header_register(), Register::NULL]).no_mask());
    }

    /// Scratch messages name their surface through a0, in units of 16 bytes (Mesa `brw_lower_fill_spill.cpp`).
    fn set_up_scratch(&mut self) {
        let state = Register::general(SAVE_ADDRESS).at(SCRATCH_STATE_BYTE);
        self.scalar(Opcode::And, state, Register::general(0).at(20).scalar(Type::UD), Source::ud(SCRATCH_STATE_MASK));
        self.find_scratch();
    }

    /// Fills the slot with each lane's offset in scratch memory, if the function spills.
    pub(super) fn set_up_spills(&mut self) {
        if !self.partition.spills {
            return;
        }
        let work = self.slot(self.partition.address_slot(), Group::ONE);
        self.lane_numbers(work, self.geometry.lanes);
        for group in self.groups(Lanes::All, self.geometry.lanes) {
            let offsets = self.slot(self.partition.offsets_slot(), group).destination(Type::UD);
            let (first, numbers) = (Source::uw(4 * u16::from(group.first)), work.vector(Type::UW));
            self.push(isa::Instruction::binary(Opcode::Shl, group.count, offsets, numbers, Source::ud(2)).no_mask());
            let frame = self.geometry.window.map(|_| Self::pointer(Pointer::ScratchFrame).scalar(Type::UD));
            for start in (group.first > 0).then_some(first).into_iter().chain(frame) {
                let shifted = self.slot(self.partition.offsets_slot(), group).vector(Type::UD);
                self.push(isa::Instruction::binary(Opcode::Add, group.count, offsets, shifted, start).no_mask());
            }
        }
    }
}
