//! Accesses to images, and the fences that order them.

use xebec_ir::{self as ir, Handle, ImageAccess, PixelOp, Property, Value};
use xebec_isa::message::{Fence, FenceScope, Flush};
use xebec_isa::{SharedFunction, Type};

use super::memory::Operands;
use super::{REACH, Selector};
use crate::Contents;
use crate::machine::{ImageMessage, Lanes, Op, Operand};

impl Selector<'_> {
    pub(super) fn pixel(&mut self, value: Value, image: u16, op: PixelOp) -> Operand {
        self.lanes = Lanes::Active;
        let binding = self.payload.binding(image);
        let mut given: Operands = self.source[value].operands.iter().map(|&operand| self.plain(operand)).collect();
        let message = match op {
            PixelOp::Store => {
                // The rest is copied into the message, from wherever it is.
                given[0] = self.in_varying(given[0]);
                self.push(Op::Image(binding, ImageMessage::Store), Lanes::Active, &[], &given);
                return Operand::immediate(0);
            }
            PixelOp::StoreBlock(block) => {
                // There are no immediate bytes.
                for dword in given[2..].iter_mut().filter(|dword| dword.is_immediate()) {
                    *dword = self.copy(*dword);
                }
                self.push_unmasked(Op::Image(binding, ImageMessage::StoreBlock(block)), Lanes::Active, &[], &given);
                return Operand::immediate(0);
            }
            PixelOp::LoadBlock(block) => {
                return self.read_image(
                    value,
                    Op::Image(binding, ImageMessage::LoadBlock(block)),
                    block.dwords(),
                    &given,
                );
            }
            PixelOp::Sample(sampler) => {
                given.insert(0, self.level_zero());
                ImageMessage::Sample { sampler: self.payload.sampler_index(sampler) }
            }
            PixelOp::Load => {
                ImageMessage::Load { is_written: is_read_write(&self.source.parameters[usize::from(image)]) }
            }
        };
        let mut sources = Operands::new();
        for operand in given {
            let is_own = operand.varying().is_some() && !sources.contains(&operand);
            sources.push(if is_own { operand } else { self.copy(operand) });
        }
        // A shorter answer leaves out the last channels.
        let count = usize::from(self.usage[value].elements).clamp(1, 4);
        self.read_image(value, Op::Image(binding, message), count, &sources)
    }

    fn read_image(&mut self, value: Value, op: Op, count: usize, sources: &[Operand]) -> Operand {
        let mut channels = [Operand::immediate(0); 4];
        channels[..count].fill_with(|| self.function.new_varying());
        self.push(op, Lanes::Active, &channels[..count], sources);
        self.vectors.insert(value, channels);
        channels[0]
    }

    /// The level of detail. Like IGC, we do not use the message that implies it.
    fn level_zero(&mut self) -> Operand {
        let recent = self.level_zero.filter(|&(_, used)| used >= self.block_start && self.now - used <= REACH);
        let zero = recent.map_or_else(|| self.copy(Operand::immediate(0)), |(zero, _)| zero);
        self.level_zero = Some((zero, self.now));
        zero
    }

    pub(super) fn property(&self, parameter: u16, property: Property) -> Operand {
        self.payload_at(self.payload.offset(Contents::Property(parameter, property)), Type::UD)
    }

    /// Lets reads see what was written to a `read_write` image, as IGC does: they pass through the sampler's cache.
    ///
    /// Only a kernel knows its images, so this stands on both sides of a call, whose callee may have a fence.
    pub(super) fn fence_images(&mut self) {
        if self.source.kernel.is_some() && self.source.parameters.iter().any(is_read_write) {
            let fence = Fence { unit: SharedFunction::TypedGlobal, scope: FenceScope::Tile, flush: Flush::Evict };
            self.push(Op::Fence(fence), Lanes::One, &[], &[]);
        }
    }
}

fn is_read_write(parameter: &ir::Parameter) -> bool {
    matches!(parameter.handle, Some(Handle::Image(_, ImageAccess::ReadWrite)))
}
