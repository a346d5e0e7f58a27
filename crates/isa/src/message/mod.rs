//! The meaning of a `send`: what it does, and how its payloads and result are laid out.
//!
//! Wherever a payload or result holds a value for each lane, one component (or address, or atomic operand) of all lanes
//! comes first, padded to whole registers, and then the next.

mod block_2d;
mod legacy;
mod legacy_descriptor;
mod lsc;
mod sampler;

pub use block_2d::{Block2d, Block2dSize};
pub use legacy::{Block, BlockSize, LegacyFence, MediaBlock, Scattered, ScatteredData, Scratch, Surface, Typed};
pub use lsc::{AddressSize, Cache, DataSize, Fence, FenceScope, Flush, Lsc, Shape, Space};
pub use sampler::{Sampler, SamplerOperation};

use crate::coded::coded;
use crate::{Descriptor, Instruction, Register, Send, SharedFunction, Target};

/// A message to a shared function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Message {
    /// A load, store or atomic through the load/store cache.
    Lsc(Lsc),
    /// Rectangles of a matrix, through the load/store cache.
    Block2d(Block2d),
    /// A fence of the load/store cache.
    Fence(Fence),
    /// A legacy access with an address for each lane.
    Scattered(Scattered),
    /// A legacy access to adjacent bytes.
    Block(Block),
    /// A legacy access to the thread's scratch space.
    Scratch(Scratch),
    /// A legacy fence.
    LegacyFence(LegacyFence),
    /// A legacy access to an image.
    Typed(Typed),
    /// A legacy access to a rectangle of an image.
    MediaBlock(MediaBlock),
    /// A read through the sampler.
    Sampler(Sampler),
    /// The sampler forgets the texels that it has cached. It is sent a copy of r0, and writes one register when done.
    SamplerFlush,
    /// The thread has reached the work-group's barrier. One register of payload names the barrier.
    Barrier,
    /// The thread ends. The payload is a copy of r0.
    EndOfThread,
}

/// What a memory message does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// Memory goes to the result.
    Load,
    /// The data payload goes to memory.
    Store,
    /// The data payload holds the operands.
    Atomic {
        /// The change to memory.
        operation: Atomic,
        /// Whether the old value is the result.
        returns: bool,
    },
}

coded! {
    /// An atomic operation, with the load/store cache's code.
    Atomic {
        Increment = 8, "iinc";
        Decrement = 9, "idec";
        Load = 10, "load";
        Exchange = 11, "store";
        Add = 12, "iadd";
        Subtract = 13, "isub";
        SignedMin = 14, "smin";
        SignedMax = 15, "smax";
        UnsignedMin = 16, "umin";
        UnsignedMax = 17, "umax";
        /// The first operand is the expected value, and the second the new one.
        CompareExchange = 18, "icas";
        FloatAdd = 19, "fadd";
        FloatSubtract = 20, "fsub";
        FloatMin = 21, "fmin";
        FloatMax = 22, "fmax";
        /// The first operand is the expected value, and the second the new one.
        FloatCompareExchange = 23, "fcas";
        And = 24, "and";
        Or = 25, "or";
        Xor = 26, "xor";
    }
}

impl Atomic {
    /// Operands in the data payload.
    pub const fn operand_count(self) -> u32 {
        match self {
            Atomic::Increment | Atomic::Decrement | Atomic::Load => 0,
            Atomic::CompareExchange | Atomic::FloatCompareExchange => 2,
            _ => 1,
        }
    }
}

/// The registers that a message sends and gets back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lengths {
    /// Of the first source: the header and the addresses.
    pub address: u8,
    /// Of the second source: the data. Legacy units see the two sources as one payload, split anywhere.
    pub data: u8,
    /// Of the destination.
    pub result: u8,
}

/// A `send` whose descriptors [`Message`] has no meaning for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum UnknownMessage {
    /// The operation or one of its fields is reserved, or is not one that compute kernels use.
    #[error("the message to `{}` with descriptor {descriptor:#010x} is not supported", function.name())]
    Unsupported {
        /// The receiver.
        function: SharedFunction,
        /// The main descriptor.
        descriptor: u32,
    },
    /// What the message does is known only once a0's value is put in the descriptor's place.
    #[error("the message's descriptor is in a0")]
    InRegister,
}

/// Bits `high` to `low` of a descriptor.
const fn field(descriptor: u32, high: u32, low: u32) -> u32 {
    descriptor >> low & (u32::MAX >> (31 - high + low))
}

/// The descriptor's bit that says that a legacy payload starts with a header.
const HEADER: u32 = 1 << 19;
const BARRIER: u32 = 0x04;
const END_OF_THREAD: u32 = 0x10;

impl Operation {
    /// The lengths of an access whose every operand or result fills `value` registers.
    fn lengths(self, address: u32, value: u32) -> Lengths {
        let (data, result) = match self {
            Operation::Load => (0, value),
            Operation::Store => (value, 0),
            Operation::Atomic { operation, returns } => (operation.operand_count() * value, u32::from(returns) * value),
        };
        let clamp = |registers: u32| registers.min(u8::MAX.into()) as u8;
        Lengths { address: clamp(address), data: clamp(data), result: clamp(result) }
    }

    /// A store or a load.
    pub fn transfer(store: bool) -> Operation {
        if store { Operation::Store } else { Operation::Load }
    }
}

impl Lengths {
    /// The registers of both sources.
    pub fn payload(self) -> u32 {
        u32::from(self.address) + u32::from(self.data)
    }
}

impl Message {
    /// The meaning of a send.
    pub fn decode(send: &Send) -> Result<Message, UnknownMessage> {
        use SharedFunction::*;
        let Descriptor::Immediate(descriptor) = send.descriptor else { return Err(UnknownMessage::InRegister) };
        let lengths = Lengths {
            address: field(descriptor, 28, 25) as u8,
            data: send.source1_length,
            result: field(descriptor, 24, 20) as u8,
        };
        let message = match send.function {
            Gateway | ThreadDispatch if send.end_of_thread => Some(Message::EndOfThread),
            Gateway => (field(descriptor, 2, 0) == BARRIER).then_some(Message::Barrier),
            UntypedGlobal if let Some(block) = Block2d::decode(descriptor, lengths) => Some(Message::Block2d(block)),
            UntypedGlobal | SharedLocal | TypedGlobal => lsc::decode(send, descriptor, lengths)?,
            DataCache0 | DataCache1 | ConstantCache => legacy_descriptor::decode(send.function, descriptor, lengths),
            Sampler => sampler::decode(descriptor, lengths),
            _ => None,
        };
        message.ok_or(UnknownMessage::Unsupported { function: send.function, descriptor })
    }

    /// The registers that the message sends and gets back at the execution size `lanes`.
    pub fn lengths(&self, lanes: u8, target: &Target) -> Lengths {
        let signal = |result: bool| Lengths { address: 1, data: 0, result: result.into() };
        match self {
            Message::Lsc(access) => access.lengths(lanes, target),
            Message::Block2d(block) => block.lengths(),
            Message::Scattered(access) => access.lengths(target),
            Message::Block(Block { store, bytes, .. }) | Message::Scratch(Scratch { store, bytes, .. }) => {
                Operation::transfer(*store).lengths(1, target.registers_for((*bytes).into()))
            }
            Message::Typed(Typed { lengths, .. }) | Message::Sampler(Sampler { lengths, .. }) => *lengths,
            Message::MediaBlock(block) => Operation::transfer(block.store).lengths(1, block.registers.into()),
            Message::Fence(_) | Message::SamplerFlush => signal(true),
            Message::LegacyFence(fence) => signal(fence.commit),
            Message::Barrier | Message::EndOfThread => signal(false),
        }
    }

    /// The fields of the send that carries this message, or `None` if no descriptor can say it.
    pub fn encode(&self, lanes: u8, target: &Target) -> Option<Send> {
        let (function, descriptor) = match self {
            Message::Lsc(access) => access.descriptor()?,
            Message::Block2d(block) => (SharedFunction::UntypedGlobal, block.descriptor()),
            Message::Fence(fence) => (fence.unit, fence.descriptor()),
            Message::Scattered(access) => access.descriptor()?,
            Message::Block(access) => access.descriptor()?,
            Message::Scratch(access) => (SharedFunction::DataCache0, access.descriptor()?),
            Message::LegacyFence(fence) => (SharedFunction::DataCache0, fence.descriptor()?),
            Message::Typed(access) => (SharedFunction::DataCache1, access.descriptor()?),
            Message::MediaBlock(block) => (SharedFunction::DataCache1, block.descriptor()),
            Message::Sampler(access) => (SharedFunction::Sampler, access.descriptor()?),
            Message::SamplerFlush => (SharedFunction::Sampler, sampler::FLUSH),
            Message::Barrier => (SharedFunction::Gateway, BARRIER),
            Message::EndOfThread if target.ends_at_spawner => (SharedFunction::ThreadDispatch, END_OF_THREAD),
            Message::EndOfThread => (SharedFunction::Gateway, END_OF_THREAD),
        };
        let extended = if let Message::Lsc(access) = self { access.extended() } else { Descriptor::Immediate(0) };
        let Lengths { address, data, result } = self.lengths(lanes, target);
        (address < 16 && data < 32 && result < 32).then(|| Send {
            function,
            descriptor: Descriptor::Immediate(descriptor | u32::from(address) << 25 | u32::from(result) << 20),
            extended,
            source1_length: data,
            surface_offset: matches!(extended, Descriptor::Address(_)),
            end_of_thread: *self == Message::EndOfThread,
            serialize: false,
        })
    }
}

impl Instruction {
    /// The `send` of `message`. A payload or result that the message does not have is [`Register::NULL`].
    ///
    /// # Panics
    /// If no descriptor can say the message, such as a vector of five.
    pub fn message(
        message: Message,
        lanes: u8,
        result: Register,
        address: Register,
        data: Register,
        target: &Target,
    ) -> Instruction {
        let send = message.encode(lanes, target).unwrap_or_else(|| panic!("{message:?} has no descriptor"));
        Instruction::send(lanes, send, result, address, data)
    }
}
