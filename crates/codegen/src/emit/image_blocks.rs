//! Media block messages. They move rows of packed elements and ignore the mask, so their data is staged.

use xebec_ir::ImageBlock;
use xebec_isa::message::{BlockSize, MediaBlock};
use xebec_isa::{self as isa, Message, Opcode, Region, Register, Source, Type};

use super::{Emitter, Group};
use crate::machine::{Instruction, Lanes, Operand};
use crate::registers::{BLOCK_WIDTH, block_lanes};

/// The message's execution size, which changes nothing.
const MESSAGE_LANES: Group = Group { first: 0, count: 8, no_mask: true };

impl Emitter<'_> {
    pub(super) fn image_block(&mut self, instruction: &Instruction, surface: u8, block: ImageBlock, store: bool) {
        let &[x, y, ref data @ ..] = instruction.sources() else { unreachable!("a block has two coordinates") };
        for group in self.groups(Lanes::Active, block_lanes(block, self.geometry.lanes)) {
            let area = self.take_staging_area();
            let (header, row_bytes) = (Register::general(area as u8), group.count * block.element_bytes);
            let size = BlockSize { width: row_bytes.min(BLOCK_WIDTH).into(), height: block.rows.into() };
            let registers = self.geometry.target.registers_for(size.bytes()) as u8;
            if store {
                for (dword, place, stride) in self.staged_parts(area + 1, data, block, group) {
                    let place = place.destination(dword.ty).strided(stride);
                    self.push(
                        isa::Instruction::mov(group.count, place, self.source(dword, group)).at_lane(group.first),
                    );
                }
            }
            self.copy_register(header, Register::general(0).vector(Type::UD));
            self.set(header.at(4), self.in_first_lane(y));
            self.set(header.at(8), Source::ud(size.bits()));
            // Only 64-bit elements need two columns. They come in single rows, so the columns join up.
            for column in 0..row_bytes.div_ceil(BLOCK_WIDTH) {
                let offset = u16::from(group.first) * u16::from(block.element_bytes) + u16::from(column * BLOCK_WIDTH);
                match x.bits() {
                    Some(x) => self.set(header, Source::ud(x.wrapping_add(offset.into()))),
                    None => self.scalar(Opcode::Add, header, self.in_first_lane(x), Source::uw(offset)),
                }
                let staged = Register::general(area as u8 + 1 + column * registers);
                let places = if store { [Register::NULL, header, staged] } else { [staged, header, Register::NULL] };
                let message = Message::MediaBlock(MediaBlock { store, surface, registers });
                self.push_like(self.message(message, MESSAGE_LANES.count, places), instruction, MESSAGE_LANES);
            }
            if !store {
                for (dword, place, stride) in self.staged_parts(area + 1, instruction.results(), block, group) {
                    let place = place.source(Region::strided(stride), dword.ty);
                    self.push(
                        isa::Instruction::mov(group.count, self.destination(dword, group), place).at_lane(group.first),
                    );
                }
            }
        }
    }

    fn in_first_lane(&self, operand: Operand) -> Source {
        match operand.bits() {
            Some(bits) => Source::ud(bits),
            None => self.register(operand, Group::ONE).scalar(operand.ty),
        }
    }

    /// Each element of a lane's `dwords`, or each half of one of 64 bits, with its place and stride in the staged rows.
    fn staged_parts(
        &self,
        start: u32,
        dwords: &[Operand],
        block: ImageBlock,
        group: Group,
    ) -> Vec<(Operand, Register, u8)> {
        let (start, bytes) = (start * self.geometry.target.register_bytes, block.element_bytes);
        let (ty, step) = match bytes {
            1 => (Type::UB, 1),
            2 => (Type::UW, 2),
            _ => (Type::UD, 4),
        };
        let part = |offset: u8| {
            let row = u32::from(offset / bytes) * u32::from(group.count * bytes);
            let place = self.register_at(start + row + u32::from(offset % bytes));
            (dwords[usize::from(offset / 4)].part(offset % 4, ty), place, bytes / step)
        };
        (0..bytes * block.rows).step_by(step.into()).map(part).collect()
    }
}
