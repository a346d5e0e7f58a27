//! The start of a thread: fetching its payload, and setting up the float mode and scratch memory.
//!
//! The payload is in memory, at the offset in r0.0: the cross-thread part without its inline start, then the local ids
//! of each thread. If the hardware makes the local ids instead, the driver starts at the second entry, with the ids in
//! place and the inline data after them. At the first entry the inline data is in r1. (IGC `visa/PrologEpilog.cpp`.)
//! A thread of Xe-LP fetches nothing: it starts with all of that in its registers.

use xebec_isa::message::{Block, Operation, Surface};
use xebec_isa::{self as isa, Message, Opcode, Register, Source, Type};

use super::Emitter;
use crate::calls::Patch;
use crate::machine::{Access, Lanes, Space};
use crate::payload::{PAYLOAD_OFFSET_MASK, Payload};

/// The bits of cr0.0 that keep half, single and double denormals.
const KEEP_DENORMALS: u16 = 0x4c0;
const KEEP_SINGLE_DENORMALS: u16 = 0x80;
/// Where the header of a legacy block read has the address.
const BLOCK_ADDRESS_BYTE: u8 = 8;

impl Emitter<'_> {
    pub(super) fn prologue(&mut self, payload: &Payload) {
        let (function, has_calls) = (self.function, self.geometry.window.is_some());
        if payload.computes_local_ids {
            self.compute_local_ids(payload);
        } else if payload.local_id_axes > 0 && self.geometry.target.loads_own_payload {
            self.load_local_ids(payload);
            self.listing.second_entry = Some(self.listing.label_here());
        }
        if has_calls || function.has_floats {
            let mode = if self.flush_denormals { KEEP_DENORMALS & !KEEP_SINGLE_DENORMALS } else { KEEP_DENORMALS };
            self.scalar(Opcode::Or, Register::CONTROL, Register::CONTROL.scalar(Type::UD), Source::uw(mode));
        }
        if self.scratch_end > 0 {
            self.set_up_scratch();
        }
    }

    /// Makes a header that addresses the start of the payload, and gives its address dword.
    pub(super) fn start_payload_header(&mut self) -> Register {
        let address = match self.geometry.target.has_payload_blocks {
            true => self.cleared_header().at(BLOCK_ADDRESS_BYTE),
            false => self.take_header_register(),
        };
        self.scalar(Opcode::And, address, Register::general(0).scalar(Type::UD), Source::ud(PAYLOAD_OFFSET_MASK));
        if self.follows_implicit_arguments {
            let (sum, start) = (address.destination(Type::UD), address.scalar(Type::UD));
            let skip = isa::Instruction::binary(Opcode::Add, 1, sum, start, Source::ud(0)).no_mask();
            self.push_patched(skip, Patch::PAYLOAD_OFFSET);
        }
        address
    }

    pub(super) fn load_payload(&mut self, result: Register, offset: u32, bytes: u32) {
        let (target, header) = (self.geometry.target, self.header_register());
        let address = header.at(if target.has_payload_blocks { BLOCK_ADDRESS_BYTE } else { 0 });
        let current = self.payload_header.unwrap_or_else(|| {
            self.start_payload_header();
            0
        });
        if offset != current {
            self.scalar(Opcode::Add, address, address.scalar(Type::D), Source::d(offset as i32 - current as i32));
        }
        self.payload_header = Some(offset);
        if !target.has_payload_blocks {
            let access = Access { space: Space::GENERAL_STATE, ..Access::scratch(Operation::Load, (bytes / 4) as u8) };
            let message = access.message(Lanes::One, 1, target);
            return self.push(self.message(message, 1, [result, header, Register::NULL]).no_mask());
        }
        let block = Block {
            store: false,
            surface: Surface::Stateless { coherent: false },
            a64: false,
            address_in_owords: false,
            constant_cache: false,
            bytes: bytes as u16,
        };
        self.push(self.message(Message::Block(block), 8, [result, header, Register::NULL]).no_mask());
    }
}
