//! Messages that read and write images.

use xebec_isa::message::{Lengths, Sampler, SamplerOperation, Typed};
use xebec_isa::{self as isa, Destination, Message, Register, Type};

use super::Emitter;
use crate::machine::{ImageMessage, Instruction, Lanes};

/// The lanes of a typed write.
const TYPED_LANES: u8 = 8;

impl Emitter<'_> {
    pub(super) fn image(&mut self, instruction: &Instruction, surface: u8, message: ImageMessage) {
        let (operation, sampler) = match message {
            ImageMessage::LoadBlock(block) => return self.image_block(instruction, surface, block, false),
            ImageMessage::StoreBlock(block) => return self.image_block(instruction, surface, block, true),
            ImageMessage::Store => return self.write_image(instruction, surface),
            ImageMessage::Sample { sampler } => (SamplerOperation::SampleLevel, sampler),
            ImageMessage::Load { .. } => (SamplerOperation::LoadLevelZero, 0),
        };
        let (results, data) = (instruction.results(), instruction.data());
        for group in self.groups(Lanes::Active, self.geometry.lanes) {
            let each = self.geometry.target.registers_for(4 * u32::from(group.count)) as u8;
            let lengths = Lengths { address: each, data: each * data.len() as u8, result: each * results.len() as u8 };
            let read = Sampler {
                operation,
                surface,
                sampler,
                lanes: group.count,
                header: false,
                half_results: false,
                lengths,
            };
            let registers = [results, instruction.sources(), data]
                .map(|operands| operands.first().map_or(Register::NULL, |&first| self.register(first, group)));
            self.push_like(self.message(Message::Sampler(read), group.count, registers), instruction, group);
        }
        // Writes go to another unit, and could overtake the read. IGC waits here too.
        if message == (ImageMessage::Load { is_written: true }) {
            for group in self.groups(Lanes::Active, self.geometry.lanes) {
                let wait =
                    isa::Instruction::mov(group.count, Destination::null(Type::UD), self.source(results[0], group));
                self.push_like(wait, instruction, group);
            }
        }
    }

    /// The first coordinate is sent from where it is. The eight lanes of all else are put together in a staging area.
    fn write_image(&mut self, instruction: &Instruction, surface: u8) {
        let (&first, rest) = instruction.sources().split_first().expect("a write has a coordinate");
        let lengths = Lengths { address: 1, data: rest.len() as u8, result: 0 };
        let write = Typed { store: true, surface, channels: 0xf, upper_lanes: false, header: false, lengths };
        for group in self.groups(Lanes::Active, TYPED_LANES) {
            let area = self.take_staging_area() as u8;
            for (number, &operand) in (area..).zip(rest) {
                let place = Register::general(number).destination(Type::UD);
                self.push_like(
                    isa::Instruction::mov(group.count, place, self.source(operand, group)),
                    instruction,
                    group,
                );
            }
            let registers = [Register::NULL, self.register(first, group), Register::general(area)];
            self.push_like(self.message(Message::Typed(write), group.count, registers), instruction, group);
        }
    }
}
