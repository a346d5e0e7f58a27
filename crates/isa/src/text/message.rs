//! A message in a few words, for the comment beside a `send`.

use std::fmt::{self, Display, Formatter};

use crate::Message;
use crate::message::{Cache, Lsc, Operation, SamplerOperation, Shape, Space, Surface};

impl Display for Operation {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        match self {
            Operation::Load => formatter.write_str("load"),
            Operation::Store => formatter.write_str("store"),
            Operation::Atomic { operation, .. } => write!(formatter, "atomic_{}", operation.name()),
        }
    }
}

impl Display for Surface {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        match self {
            Surface::BindingTable(index) => write!(formatter, "bti[{index}]"),
            Surface::Local => formatter.write_str("local"),
            Surface::Stateless { .. } => formatter.write_str("stateless"),
        }
    }
}

impl Display for Lsc {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        let unit = if self.space == Space::Local { "slm" } else { "ugm" };
        write!(formatter, "{}.{unit}.{}", self.operation, self.data_size.name())?;
        match self.shape {
            Shape::Vector(1) => {}
            Shape::Vector(count) => write!(formatter, "x{count}")?,
            Shape::Transposed(count) => write!(formatter, "x{count}t")?,
            Shape::Channels(mask) => {
                let channels = "xyzw".char_indices().filter(|channel| mask >> channel.0 & 1 != 0);
                write!(formatter, ".{}", channels.map(|channel| channel.1).collect::<String>())?;
            }
        }
        write!(formatter, ".{}", self.address_size.name())?;
        if self.cache != Cache::Default {
            write!(formatter, ".{}", self.cache.name())?;
        }
        match self.space {
            Space::Flat | Space::Local => Ok(()),
            Space::BindingTable(index) => write!(formatter, ".bti[{index}]"),
            Space::SurfaceState(_) => formatter.write_str(".ss"),
            Space::BindlessSurfaceState(_) => formatter.write_str(".bss"),
        }
    }
}

impl Display for Message {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        let verb = Operation::transfer;
        match self {
            Message::Lsc(access) => access.fmt(formatter),
            Message::Block2d(block) => {
                let order = if block.packed {
                    "v"
                } else if block.transposed {
                    "t"
                } else {
                    ""
                };
                write!(formatter, "{}_block2d.ugm.{}{order}.a64", verb(block.store), block.data_size.name())?;
                if block.cache == Cache::Default { Ok(()) } else { write!(formatter, ".{}", block.cache.name()) }
            }
            Message::Fence(fence) => {
                write!(formatter, "fence.{}.{}.{}", fence.unit.name(), fence.flush.name(), fence.scope.name())
            }
            Message::Scattered(access) => write!(formatter, "scattered {}, {}", access.operation, access.surface),
            Message::Block(block) => {
                write!(formatter, "block {} of {} bytes, {}", verb(block.store), block.bytes, block.surface)
            }
            Message::Scratch(block) => {
                write!(formatter, "scratch {} of {} bytes at {}", verb(block.store), block.bytes, block.offset)
            }
            Message::LegacyFence(fence) => {
                formatter.write_str(if fence.local { "local fence" } else { "global fence" })
            }
            Message::Typed(access) => write!(formatter, "typed {}, bti[{}]", verb(access.store), access.surface),
            Message::MediaBlock(block) => {
                write!(formatter, "media block {}, bti[{}]", verb(block.store), block.surface)
            }
            Message::Sampler(access) => {
                write!(formatter, "{}, bti[{}]", access.operation.name(), access.surface)?;
                match access.operation {
                    SamplerOperation::LoadLevelZero => Ok(()),
                    _ => write!(formatter, ", sampler {}", access.sampler),
                }
            }
            Message::SamplerFlush => formatter.write_str("sampler cache flush"),
            Message::Barrier => formatter.write_str("barrier"),
            Message::EndOfThread => formatter.write_str("end of thread"),
        }
    }
}
