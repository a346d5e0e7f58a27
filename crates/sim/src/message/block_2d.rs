//! 2D block messages. What lies outside the matrix reads as zero and is not written.
//!
//! The hardware's limits are those that `SPV_INTEL_2d_block_io` lists under "Restrictions". Here each is a fault.

use xebec_isa::message::{Block2d, Block2dSize, Operation};

use super::{Send, Space, Spaces};
use crate::fault::{Executed, FaultKind, trap};
use crate::registers::Registers;

const BASE_ALIGNMENT: u64 = 64;
const PITCH_ALIGNMENT: u64 = 8;
const MIN_WIDTH: u64 = 64;
const MAX_SIDE: u64 = 1 << 24;
/// The most bytes in a row of all the rectangles together, and the most rows of a load and of a store.
const MAX_ROW_BYTES: u32 = 64;
const MAX_ROWS: [u32; 2] = [32, 8];

/// What a message's payload says.
pub(super) struct Rectangles {
    base: u64,
    /// In bytes.
    width: u64,
    height: u64,
    pitch: u64,
    x: i64,
    y: i64,
    size: Block2dSize,
    pub element_bytes: u32,
}

impl Rectangles {
    pub fn new(message: Block2d, send: &Send, registers: &Registers) -> Self {
        let dword = |index: usize| registers.dword(send.payload.locate(4 * index));
        let [width, height, pitch] = [2, 3, 4].map(|index| u64::from(dword(index)) + 1);
        let [x, y] = [5, 6].map(|index| i64::from(dword(index).cast_signed()));
        let (base, size) = (u64::from(dword(1)) << 32 | u64::from(dword(0)), Block2dSize::from_bits(dword(7)));
        Self { base, width, height, pitch, x, y, size, element_bytes: message.data_size.memory_bytes() }
    }

    /// Each element that is inside the matrix: its rectangle, its column and row there, and its address.
    pub fn elements(&self) -> impl Iterator<Item = ([u32; 3], u64)> {
        let (Block2dSize { width, height, count }, bytes) = (self.size, u64::from(self.element_bytes));
        let rows = (0..height.min(MAX_ROWS[0])).flat_map(move |row| (0..width * count).map(move |at| (at, row)));
        rows.filter_map(move |(at, row)| {
            let x = u64::try_from(self.x + i64::from(at)).ok().filter(|x| (x + 1) * bytes <= self.width)?;
            let y = u64::try_from(self.y + i64::from(row)).ok().filter(|&y| y < self.height)?;
            Some(([at / width, at % width, row], self.base.wrapping_add(y.wrapping_mul(self.pitch) + x * bytes)))
        })
    }

    fn check(&self, store: bool) -> Executed {
        let Self { base, width, height, pitch, x, size, element_bytes, .. } = *self;
        if size.width * size.count * element_bytes > MAX_ROW_BYTES || size.height > MAX_ROWS[usize::from(store)] {
            return trap(FaultKind::InvalidInstruction, format!("a 2D block cannot be {size:?}"));
        }
        let problem = if !base.is_multiple_of(BASE_ALIGNMENT) {
            format!("its address {base:#x} is not a multiple of {BASE_ALIGNMENT}")
        } else if !(MIN_WIDTH..=MAX_SIDE).contains(&width) || height > MAX_SIDE {
            format!(
                "it has {height} rows of {width} bytes, where a row needs {MIN_WIDTH} and neither may pass {MAX_SIDE}"
            )
        } else if pitch < width || !pitch.is_multiple_of(PITCH_ALIGNMENT) {
            format!("its pitch of {pitch} bytes is less than its width or not a multiple of {PITCH_ALIGNMENT}")
        } else if x * i64::from(element_bytes) % 4 != 0 {
            format!("the block's column {x} does not start at a multiple of 4 bytes")
        } else {
            return Ok(());
        };
        trap(FaultKind::Misaligned, format!("a 2D block access to a matrix is undefined: {problem}"))
    }
}

/// Moves the rectangles that the payload describes.
pub(crate) fn execute(message: Block2d, send: &Send, registers: &mut Registers, spaces: &Spaces) -> Executed {
    let rectangles = Rectangles::new(message, send, registers);
    rectangles.check(message.store)?;
    if message.registers == 0 {
        return Ok(());
    }
    let (size, bytes) = (rectangles.size, rectangles.element_bytes as usize);
    let register_bytes = spaces.launched.code.layout.register_bytes;
    let block_bytes = (message.block_bytes(size) as usize).next_multiple_of(register_bytes);
    if block_bytes * size.count as usize != usize::from(message.registers) * register_bytes {
        return trap(FaultKind::InvalidInstruction, format!("the message's length does not suit {size:?}"));
    }
    registers.bytes[send.result.clone()].fill(0);
    let operation = if message.store { Operation::Store } else { Operation::Load };
    for ([block, column, row], address) in rectangles.elements() {
        let place = block as usize * block_bytes + message.place(size, column, row) as usize;
        let window = spaces.window(Space::Flat, address, bytes, operation, None)?;
        if message.store {
            let data = &registers.bytes[send.payload.locate(register_bytes + place)..][..bytes];
            crate::memory::store(window.words, window.offset_of(address), data);
        } else {
            let data = &mut registers.bytes[send.result.start + place..][..bytes];
            crate::memory::load(window.words, window.offset_of(address), data);
        }
    }
    Ok(())
}
