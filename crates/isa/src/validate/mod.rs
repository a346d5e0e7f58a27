//! The published rules that an instruction must keep, or the hardware computes something else without a word.
//!
//! "PRM" is Intel's Programmer's Reference Manual, volume "Render Engine", as Mesa's `gen_validate.cpp` applies it.

mod operations;
mod regions;
mod sends;
mod types;

use crate::binary::is_wide;
use crate::footprint::FIRST_MACRO_ACCUMULATOR;
use crate::violation::{Violation, require};
use crate::{File, Format, Instruction, Opcode, Operand, PredicateMode, Span, Target, encode};

type Result = std::result::Result<(), Violation>;

/// Checks one instruction, and gives the first rule that it breaks.
pub fn validate(instruction: &Instruction, target: &Target) -> Result {
    encode(instruction, target)?;
    controls(instruction, target)?;
    operations::check_exists(instruction, target)?;
    let footprint = instruction.footprint(target);
    footprint.writes().iter().chain(footprint.reads()).try_for_each(|span| exists(span, instruction, target))?;
    match instruction.opcode.format() {
        Format::Unary | Format::Binary | Format::Ternary => {
            types::check(instruction, target)?;
            operations::check(instruction, target)?;
            regions::check(instruction, target)
        }
        Format::Send => sends::check(instruction, target),
        Format::Systolic => operations::check_systolic(instruction, target),
        Format::Branch => operations::check_branch(instruction),
        Format::Sync | Format::Bare => Ok(()),
    }
}

/// PRM, "Execution Mask", "Predication" and "Software Scoreboard".
fn controls(instruction: &Instruction, target: &Target) -> Result {
    let Instruction { lanes, first_lane, flag, .. } = *instruction;
    require(first_lane % lanes == 0, "the channel offset must be a multiple of the execution size")?;
    if instruction.predicate.is_some() || instruction.writes_flag() {
        let group = instruction.predicate.map_or(PredicateMode::PerLane, |predicate| predicate.mode).group();
        let end = u32::from(flag.0 % 2) * 16 + group.max((first_lane + lanes).into());
        require(end <= 32, "lanes 16 to 31 need a flag register's upper half, so the lower half must be named")?;
    }
    let token = instruction.annotation.token;
    require(token.is_none_or(|token| u32::from(token.id) < target.large_token_count), "the token does not exist")?;
    let sets_token = token.is_some_and(|token| token.mode == crate::TokenMode::Set);
    require(!sets_token || instruction.is_out_of_order(target), "only an out-of-order instruction can take a token")
}

fn exists(span: &Span, instruction: &Instruction, target: &Target) -> Result {
    let size = match span.file {
        // What a message in a0 touches is only an upper bound.
        File::General if sends::has_unknown_lengths(instruction) => return Ok(()),
        File::General => target.max_register_count() * target.register_bytes,
        File::Accumulator if span.registers(target).start >= FIRST_MACRO_ACCUMULATOR.into() => {
            let is_macro_register = |operand: Operand| {
                operand
                    .register()
                    .is_some_and(|named| named.file == File::Accumulator && named.number >= FIRST_MACRO_ACCUMULATOR)
            };
            let mut operands =
                instruction.used_sources().iter().map(|source| source.operand).chain([instruction.destination.operand]);
            return require(
                !is_wide(target) || !operands.any(is_macro_register),
                "with 64-byte registers, `mme` is no operand by itself",
            );
        }
        File::Accumulator => {
            target.accumulator_count * target.register_bytes * (target.max_register_count() / target.register_count)
        }
        File::Flag => target.flag_count * 4,
        File::Address => 32,
        // Intel's assembler counts their offsets in other units there.
        File::ChannelEnable | File::InstructionPointer | File::MessageControl | File::FlowControl
            if is_wide(target) =>
        {
            return require(
                u32::from(span.start) % target.register_bytes == 0,
                "this register must be named from its start",
            );
        }
        _ => return Ok(()),
    };
    require(u32::from(span.end) <= size, "an operand runs past the end of its register file")
}

/// Whether the instruction copies bits: a `mov` between types of one size and kind, with no modifier.
fn is_raw_move(instruction: &Instruction) -> bool {
    let (to, source) = (instruction.destination.ty, &instruction.sources[0]);
    let same_kind = to == source.ty || !to.is_float() && !source.ty.is_float() && to.bytes() == source.ty.bytes();
    let modified = instruction.saturate || source.negate || source.absolute;
    instruction.opcode == Opcode::Mov && same_kind && !modified && !source.ty.is_packed_vector()
}
