//! Carrying out a load, store or atomic.

use std::sync::atomic::Ordering::Relaxed;

use xebec_isa::message::Operation;

use super::access::{Access, Addressing, Arrangement, ScratchKey};
use super::spaces::{Space, Spaces, Window};
use super::{Send, atomic};
use crate::fault::{Executed, FaultKind, trap};
use crate::lanes::lanes_of;
use crate::memory;
use crate::registers::{ADDRESSES, Registers};

/// The bits of r0.5 that locate a thread's scratch space.
const SCRATCH_BITS: u32 = !0x3ff;

/// IGC sets this bit so that a pointer to the start of local memory is not null (`VALID_LOCAL_HIGH_BITS`).
const LOCAL_POINTER_TAG: u64 = 1 << 28;

impl Access {
    /// Carries the access out for the `enabled` lanes. The rest of the result's registers is kept, which IGC relies on.
    pub fn execute(&self, send: &Send, registers: &mut Registers, spaces: &Spaces, enabled: u32) -> Executed {
        self.transfer(send, registers, spaces, enabled)?;
        if spaces.launched.dispatch.has_printf && self.operation == Operation::Store && self.space == Space::Flat {
            self.note_printf_stores(send, registers, spaces, enabled);
        }
        Ok(())
    }

    fn note_printf_stores(&self, send: &Send, registers: &Registers, spaces: &Spaces, enabled: u32) {
        if matches!(self.arrangement, Arrangement::Block { unmasked: false, .. }) && enabled & 1 == 0 {
            return;
        }
        for lane in lanes_of(self.addressing_lanes(enabled)) {
            spaces.launched.printf_stores.note(self.address(send, registers, lane), self.extent());
        }
    }

    #[inline(always)]
    fn transfer(&self, send: &Send, registers: &mut Registers, spaces: &Spaces, enabled: u32) -> Executed {
        self.check_scratch_key(send, registers, spaces)?;
        let loads = self.operation == Operation::Load;
        // A load with no destination is a prefetch, which may point anywhere.
        if loads && send.result.is_empty() {
            return Ok(());
        }
        match self.arrangement {
            Arrangement::PerLane { elements, pitch, .. } => {
                if self.move_within_words(send, registers, spaces, enabled, elements, pitch) {
                    return Ok(());
                }
                self.move_lanes(send, registers, spaces, enabled, elements, pitch)
            }
            Arrangement::Block { unmasked: false, .. } if enabled & 1 == 0 => Ok(()),
            Arrangement::Block { bytes, .. } => self.move_block(send, registers, spaces, bytes, |_| true),
            Arrangement::MaskedBlock { bytes, lanes } => {
                self.move_block(send, registers, spaces, bytes, |dword| enabled >> (dword % lanes) & 1 == 1)
            }
        }
    }

    fn check_scratch_key(&self, send: &Send, registers: &Registers, spaces: &Spaces) -> Executed {
        let named = match self.scratch_key {
            None => return Ok(()),
            Some(ScratchKey::Header) => registers.dword(send.payload.locate(20)),
            Some(ScratchKey::Address(dword)) => registers.dword(ADDRESSES + 4 * usize::from(dword)) << 4,
        };
        if (named ^ spaces.scratch_key) & SCRATCH_BITS != 0 {
            return trap(
                FaultKind::OutOfBounds,
                "the message does not name the scratch space that r0.5 gave the thread",
            );
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn address(&self, send: &Send, registers: &Registers, lane: usize) -> u64 {
        match self.addressing {
            Addressing::Payload { offset, bytes, scale } => {
                let at = send.payload.locate(offset + lane * bytes);
                let address = if bytes == 4 { registers.dword(at).into() } else { registers.element(at, bytes) };
                let address = address.wrapping_mul(scale);
                if self.space == Space::Local { address & !LOCAL_POINTER_TAG } else { address }
            }
            Addressing::Fixed(address) => address,
        }
    }

    /// Where `bytes` bytes at `address` are in `window`, which is replaced if it does not hold them.
    #[inline(always)]
    fn find<'a>(
        &self,
        spaces: &'a Spaces,
        window: &mut Window<'a>,
        address: u64,
        bytes: usize,
        channel: Option<usize>,
    ) -> Executed<usize> {
        if !window.holds(address, bytes) {
            *window = spaces.window(self.space, address, bytes, self.operation, channel)?;
        }
        if (address + window.offset as u64) & (self.alignment - 1) != 0 {
            let (place, alignment) = (spaces.describe(self.space, address), self.alignment);
            return trap(
                FaultKind::Misaligned,
                format!("{place} is not a multiple of {alignment}, as this message needs"),
            );
        }
        Ok(window.offset_of(address))
    }

    fn move_block(
        &self,
        send: &Send,
        registers: &mut Registers,
        spaces: &Spaces,
        bytes: usize,
        moves: impl Fn(usize) -> bool,
    ) -> Executed {
        let mut window = Window::EMPTY;
        let start = self.find(spaces, &mut window, self.address(send, registers, 0), bytes, None)?;
        for at in (0..bytes).step_by(4).filter(|at| moves(at / 4)) {
            let size = (bytes - at).min(4);
            if self.operation == Operation::Load {
                memory::load(window.words, start + at, &mut registers.bytes[send.result.start + at..][..size]);
            } else {
                memory::store(
                    window.words,
                    start + at,
                    &registers.bytes[send.payload.locate(self.data + at)..][..size],
                );
            }
        }
        Ok(())
    }

    /// The usual load or store: aligned elements of up to a dword, all in one window. Says whether it was one.
    #[inline(always)]
    fn move_within_words(
        &self,
        send: &Send,
        registers: &mut Registers,
        spaces: &Spaces,
        enabled: u32,
        elements: u32,
        pitch: usize,
    ) -> bool {
        let size = self.memory_bytes;
        if self.register_bytes != 4 || matches!(self.operation, Operation::Atomic { .. }) {
            return false;
        }
        let mut addresses = [0; 32];
        let (mut least, mut most, mut all) = (u64::MAX, 0, 0);
        for lane in lanes_of(enabled) {
            let address = self.address(send, registers, lane);
            (addresses[lane], least, most, all) = (address, least.min(address), most.max(address), all | address);
        }
        let window = spaces.window_near(self.space, least);
        let extent = self.extent();
        let allowed = window.holds(least, extent)
            && window.holds(most, extent)
            && (self.operation == Operation::Load || !window.read_only);
        if !allowed || (all | window.offset as u64) & (size as u64 - 1) != 0 {
            return false;
        }
        let mask = u32::MAX >> (32 - 8 * size);
        for (row, element) in lanes_of(elements).enumerate() {
            let place = |lane: usize| {
                let offset = window.offset_of(addresses[lane]) + element * size;
                (&window.words[offset / 4], offset % 4 * 8)
            };
            if self.operation == Operation::Load {
                let (results, _) = registers.bytes[send.result.start + row * pitch..].as_chunks_mut();
                for lane in lanes_of(enabled) {
                    let (word, shift) = place(lane);
                    results[lane] = (word.load(Relaxed) >> shift & mask).to_le_bytes();
                }
                continue;
            }
            for lane in lanes_of(enabled) {
                let ((word, shift), value) =
                    (place(lane), registers.dword(send.payload.locate(self.data + row * pitch + 4 * lane)));
                let merge = |old: u32| old & !(mask << shift) | (value & mask) << shift;
                match self.space {
                    _ if size == 4 => word.store(value, Relaxed),
                    // No other core can be writing the rest of the word.
                    Space::Local | Space::Scratch => word.store(merge(word.load(Relaxed)), Relaxed),
                    _ => _ = word.update(Relaxed, Relaxed, merge),
                }
            }
        }
        true
    }

    fn move_lanes(
        &self,
        send: &Send,
        registers: &mut Registers,
        spaces: &Spaces,
        enabled: u32,
        elements: u32,
        pitch: usize,
    ) -> Executed {
        let (size, step) = (self.memory_bytes, self.register_bytes);
        let extent = self.extent();
        // The result may overwrite the payload, so all of that is read first.
        let mut addresses = [0; 32];
        let mut operands = [[0; 2]; 32];
        for lane in lanes_of(enabled) {
            addresses[lane] = self.address(send, registers, lane);
            if let Operation::Atomic { operation, .. } = self.operation {
                for (row, operand) in operands[lane].iter_mut().enumerate().take(operation.operand_count() as usize) {
                    *operand = registers.element(send.payload.locate(self.data + row * pitch + lane * step), size);
                }
            }
        }
        let mut window = Window::EMPTY;
        for lane in lanes_of(enabled) {
            let channel = usize::from(send.gate.first_lane) + lane;
            let start = self
                .find(spaces, &mut window, addresses[lane], extent, Some(channel))
                .map_err(|trap| trap.in_channel(channel))?;
            for (row, element) in lanes_of(elements).enumerate() {
                let (in_memory, in_registers) = (start + element * size, row * pitch + lane * step);
                let (source, result) =
                    (send.payload.locate(self.data + in_registers), send.result.start + in_registers);
                match self.operation {
                    Operation::Load => {
                        registers.set_element(result, step, 0);
                        memory::load(window.words, in_memory, &mut registers.bytes[result..result + size]);
                    }
                    Operation::Store => memory::store(window.words, in_memory, &registers.bytes[source..source + size]),
                    Operation::Atomic { operation, .. } => {
                        let old =
                            atomic::execute(operation, spaces.memory, window.words, in_memory, size, operands[lane]);
                        if !send.result.is_empty() {
                            registers.set_element(result, step, old);
                        }
                    }
                }
            }
        }
        Ok(())
    }
}
