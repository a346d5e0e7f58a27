//! Where arguments, results and the frame pointers are.
//!
//! For stack calls this is version 2 of IGC's convention (`StackCallABI` in `visa/G4_Kernel.hpp`, and `emitStackCall`
//! in `EmitVISAPass.cpp`). Subroutines use the same fixed registers, with a dword for every scalar.

use std::ops::Range;

use xebec_ir::Convention;
use xebec_isa::Target;

use super::Registers;

/// The registers for arguments in a group with a stack. Results start at the same place.
pub const ARGUMENTS: Range<u32> = 26..38;
/// The same without a stack, where they are out of the way of everything else.
pub const ARGUMENTS_WITHOUT_STACK: Range<u32> = 113..125;
/// A subroutine with many arguments takes up to so many more, above the first range.
const EXTRA_WITH_STACK: u32 = 16;
/// The same below the second.
const EXTRA_WITHOUT_STACK: u32 = 24;
/// The same for either, if a thread has two banks of slots. A function that spills and has a 64-bit atomic then needs 80.
const EXTRA_WITH_TWO_BANKS: u32 = 4;
/// A stack function's larger result goes on the stack.
const RESULT_REGISTERS: u32 = 8;
/// A stack function may change these.
pub const CALLER_SAVED: Registers = (1 << FIRST_CALLEE_SAVED) - 2;
pub const FIRST_CALLEE_SAVED: u32 = 60;
/// A stack function must leave these as it found them.
pub const CALLEE_SAVED: Registers = (1 << HEADER_COPY) - (1 << FIRST_CALLEE_SAVED);
/// We keep this one for the workaround around a call through a pointer.
pub const FUSED_TARGET: u8 = 124;
/// A copy of r0, which IGC's functions read.
pub const HEADER_COPY: u8 = 125;
/// Its first dword is the address of a save or a restore. Without the load/store cache, IGC's functions expect to find
/// and to get back a copy of r0 there, as the header of their block messages.
pub const SAVE_ADDRESS: u8 = 126;
/// The byte of that register at which the scratch surface's state is.
pub const SCRATCH_STATE_BYTE: u8 = 28;
/// The frame descriptor. It starts with a stack function's return address and mask.
pub const DESCRIPTOR: u8 = 127;

/// The start of every frame in scratch memory is kept for the saved descriptor and, in a kernel's, the stacks' limits.
pub const RESERVED_SCRATCH: u32 = 64;
pub const LIMITS_OFFSET: u32 = 32;
/// Frames and arguments on the stack are aligned to this.
pub const STACK_ALIGNMENT: u32 = 16;

/// What [`Pointer::ScratchTop`] counts, from the start of the thread's scratch memory: bytes, or the data port's owords.
pub fn scratch_top_unit(target: &Target) -> u32 {
    if target.has_lsc { 1 } else { 16 }
}

/// A dword of the frame descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pointer {
    ScratchTop = 2,
    ScratchFrame = 3,
    FrameLow = 4,
    FrameHigh = 5,
    TopLow = 6,
    TopHigh = 7,
}

impl Pointer {
    pub const FRAME: [Self; 2] = [Self::FrameLow, Self::FrameHigh];
    pub const TOP: [Self; 2] = [Self::TopLow, Self::TopHigh];
}

/// Where one dword of a lowered signature travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub in_memory: bool,
    /// Of the first lane, from the start of the usual registers or of the memory.
    pub offset: i32,
    /// Bytes from one lane to the next. Of 8, the piece is one half.
    pub stride: u8,
}

/// A signature at one width.
#[derive(Debug, Default)]
pub struct Layout {
    pub parameters: Vec<Piece>,
    pub result: Vec<Piece>,
    /// For a stack call, these bytes end at the top of the stack.
    pub memory_bytes: u32,
    /// The registers that it takes beyond the usual ones.
    pub extra_registers: u32,
}

impl Layout {
    /// Each value is a row of lanes for each of its scalars. It goes in the next whole registers if it fits there.
    pub fn of_stack_call(convention: &Convention, simd: u8, target: &Target) -> Self {
        let mut layout = Self::default();
        let mut used = 0;
        for scalars in &convention.parameters {
            let bytes = rows(scalars, simd).1;
            let fits = used + bytes <= ARGUMENTS.len() as u32 * target.register_bytes;
            let pieces = layout.place(scalars, simd, fits.then_some(used));
            layout.parameters.extend(pieces);
            if fits {
                used = (used + bytes).next_multiple_of(target.register_bytes);
            }
        }
        let fits = rows(&convention.result, simd).1 <= RESULT_REGISTERS * target.register_bytes;
        layout.result = layout.place(&convention.result, simd, fits.then_some(0));
        layout
    }

    pub fn of_subroutine(convention: &Convention, simd: u8, uses_stack: bool, target: &Target) -> Self {
        let (row, usual) = (4 * u32::from(simd), ARGUMENTS.len() as u32 * target.register_bytes);
        let extra = match uses_stack {
            _ if simd > target.message_lanes => EXTRA_WITH_TWO_BANKS,
            true => EXTRA_WITH_STACK,
            false => EXTRA_WITHOUT_STACK,
        };
        let room = usual + extra * target.register_bytes;
        let piece = |index: usize| {
            let (in_memory, offset) = match index as u32 * row {
                offset if offset >= room => (true, (offset - room) as i32),
                offset if offset >= usual && !uses_stack => (false, usual as i32 - (offset + row) as i32),
                offset => (false, offset as i32),
            };
            Piece { in_memory, offset, stride: 4 }
        };
        let counts = [
            convention.parameters.iter().map(|scalars| Convention::dwords(scalars)).sum(),
            Convention::dwords(&convention.result),
        ];
        let [parameters, result] = counts.map(|count| (0..count).map(piece).collect());
        let bytes = counts[0].max(counts[1]) as u32 * row;
        let extra_registers = bytes.min(room).saturating_sub(usual) / target.register_bytes;
        Self { parameters, result, memory_bytes: bytes.saturating_sub(room), extra_registers }
    }

    fn place(&mut self, scalars: &[u8], simd: u8, in_registers: Option<u32>) -> Vec<Piece> {
        let (offsets, bytes) = rows(scalars, simd);
        let (in_memory, start) = (in_registers.is_none(), in_registers.unwrap_or(self.memory_bytes));
        if in_memory {
            self.memory_bytes += bytes.next_multiple_of(STACK_ALIGNMENT);
        }
        let halves = |(&stride, offset): (&u8, u32)| {
            (0..u32::from(stride)).step_by(4).map(move |half| Piece {
                in_memory,
                offset: (start + offset + half) as i32,
                stride,
            })
        };
        scalars.iter().zip(offsets).flat_map(halves).collect()
    }
}

/// Where each scalar's row starts, and the size of them all: those of a struct of the scalars, times the width.
fn rows(scalars: &[u8], simd: u8) -> (Vec<u32>, u32) {
    let mut end = 0_u32;
    let mut offsets = Vec::new();
    for &bytes in scalars {
        end = end.next_multiple_of(bytes.into());
        offsets.push(end * u32::from(simd));
        end += u32::from(bytes);
    }
    (offsets, end.next_multiple_of(scalars.iter().copied().max().unwrap_or(1).into()) * u32::from(simd))
}
