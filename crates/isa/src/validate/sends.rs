//! The rules of `send` (PRM, "Send Message"; IGC's `IsaVerification.cpp` for the load/store cache).

use super::Result;
use crate::message::{AddressSize, Cache, DataSize, Lsc, Operation, Shape, Space, UnknownMessage};
use crate::violation::{Violation, require};
use crate::{Descriptor, File, Instruction, Message, Send, SharedFunction, Target};

pub(super) fn has_unknown_lengths(instruction: &Instruction) -> bool {
    instruction.as_send().is_some_and(|send| {
        send.source0_length().is_none() || matches!(send.extended, Descriptor::Address(_)) && !send.surface_offset
    })
}

pub(super) fn check(instruction: &Instruction, target: &Target) -> Result {
    let Some(send) = instruction.as_send() else { return Ok(()) };
    let (result, [first, second, _]) = (instruction.destination.operand, &instruction.sources);
    let general_or_null =
        [result, second.operand].iter().all(|operand| operand.is_in(File::General) || operand.is_null());
    require(
        first.operand.is_in(File::General) && general_or_null,
        "a send's payloads and result are general registers",
    )?;
    if send.end_of_thread {
        // A new thread's payload may overwrite the lower registers while the message is still being read.
        let mut payloads = [first, second].into_iter().filter_map(|source| source.operand.register());
        let high = payloads
            .all(|register| register.file == File::Null || u32::from(register.number) + 16 >= target.register_count);
        require(high && result.is_null(), "the end of a thread sends from the top 16 registers and has no result")?;
    }
    require(target.has_lsc || !send.surface_offset, "this GPU has no ExBSO")?;
    if has_unknown_lengths(instruction) {
        return Ok(());
    }
    require(
        second.operand.is_null() == (send.source1_length == 0),
        "a send's second source is null exactly if it is empty",
    )?;
    require(
        result.is_null() == (send.destination_length() == Some(0)),
        "a send's destination is null exactly if it is empty",
    )?;
    let overlap = instruction.source_span(0, first, target).overlaps(&instruction.source_span(1, second, target));
    require(!overlap, "a send's two payloads cannot overlap")?;
    match Message::decode(send) {
        Ok(message) => meaning(&message, send, instruction.lanes, target),
        Err(UnknownMessage::InRegister) => Ok(()),
        Err(UnknownMessage::Unsupported { .. }) => Err(Violation("the descriptor is not that of a known message")),
    }
}

fn meaning(message: &Message, send: &Send, lanes: u8, target: &Target) -> Result {
    let needed = message.lengths(lanes, target);
    let (address, result) = (send.source0_length().unwrap_or(0), send.destination_length().unwrap_or(0));
    let mut lengths_agree = u32::from(address + send.source1_length) == needed.payload();
    let mut is_prefetch = false;
    match message {
        Message::Lsc(access) => {
            load_store_cache(access, lanes, target)?;
            lengths_agree &= address == needed.address;
            is_prefetch = access.operation == Operation::Load && result == 0;
        }
        // IGC `translateLscUntypedBlock2DInst`, and `BlockLoadSupportedVariants.md`.
        Message::Block2d(block) => {
            require(target.has_2d_blocks, "this GPU has no 2D block messages")?;
            let bytes = block.data_size.register_bytes();
            require(bytes == block.data_size.memory_bytes(), "a 2D block's elements are not widened")?;
            require(!block.transposed || bytes >= 4 && !block.store, "only loads of d32 and d64 are transposed")?;
            require(!block.packed || bytes < 4 && !block.store, "only loads of d8 and d16 are packed")?;
        }
        Message::Fence(_) => require(target.has_lsc, "this GPU has no load/store cache to fence")?,
        Message::EndOfThread => require(
            (send.function == SharedFunction::ThreadDispatch) == target.ends_at_spawner,
            "on this GPU another unit ends a thread",
        )?,
        Message::Scattered(access) => {
            require(lanes <= target.legacy_lanes(access.lanes), "more lanes run than the scattered message has")?
        }
        Message::Sampler(access) => {
            require(target.has_sampler, "this GPU has no sampler")?;
            require(lanes <= access.lanes, "more lanes run than the sampler's message has")?;
            let counts = access.coordinates_and_channels(target);
            require(
                matches!(counts, Some((1..=3, 1..=4))),
                "the sampler takes 1 to 3 coordinates and gives 1 to 4 channels",
            )?;
        }
        Message::MediaBlock(block) => {
            require(matches!(block.registers, 1..=8), "a media block fills 1 to 8 registers")?
        }
        Message::Typed(access) => {
            require(lanes <= target.legacy_lanes(8), "more lanes run than the typed message has")?;
            // A level of detail may follow the third.
            require(matches!(access.coordinates(), Some(1..=4)), "a typed message has 1 to 4 coordinates")?;
            require(access.channels != 0, "a typed message needs a channel")?;
            lengths_agree &= u32::from(result) == if access.store { 0 } else { access.channels.count_ones() };
        }
        _ => {}
    }
    require(
        lengths_agree && (result == needed.result || is_prefetch),
        "the lengths are not those that the message needs",
    )
}

fn load_store_cache(access: &Lsc, lanes: u8, target: &Target) -> Result {
    require(target.has_lsc, "this GPU has no load/store cache")?;
    require(lanes <= target.message_lanes, "more lanes run than the message has")?;
    let is_a64 = access.address_size == AddressSize::A64;
    require(!is_a64 || access.space == Space::Flat, "only flat global addresses have 64 bits")?;
    let is_whole = matches!(access.data_size, DataSize::D32 | DataSize::D64);
    match access.shape {
        Shape::Transposed(_) => require(lanes == 1 && is_whole, "a transposed access has one lane, and d32 or d64")?,
        Shape::Channels(mask) => {
            require(mask != 0 && access.data_size == DataSize::D32, "a channel mask needs a channel, and d32")?
        }
        Shape::Vector(count) => {
            let is_widened = matches!(access.data_size, DataSize::D8U32 | DataSize::D16U32);
            require(
                is_whole && count <= 8 || is_widened && count == 1,
                "a lane moves up to 8 of d32 or d64, or one d8u32 or d16u32",
            )?;
        }
    }
    let lengths = Message::Lsc(*access).lengths(lanes, target);
    require(lengths.data <= 8 && lengths.result <= 8, "a message of the load/store cache moves at most 8 registers")?;
    let Operation::Atomic { .. } = access.operation else { return Ok(()) };
    require(
        access.shape == Shape::Vector(1) && access.data_size != DataSize::D8U32,
        "an atomic works on one word, dword or qword",
    )?;
    let passes_by_l1 = matches!(access.cache, Cache::Default | Cache::UncachedUncached | Cache::UncachedCached);
    require(passes_by_l1, "an atomic cannot be cached in L1")
}
