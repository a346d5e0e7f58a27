//! Which types may meet, and how a narrow result is laid out (PRM, "General Restrictions Based on Operand Types" and
//! "Special Restrictions for Handling Mixed Mode Float Operations").

use super::{Result, is_raw_move};
use crate::violation::require;
use crate::{File, Format, Instruction, Opcode, Operand, Region, Target, Type};

/// Bytes of the type in which the operation is done: the widest source, and at least a word.
pub(super) fn execution_bytes(instruction: &Instruction) -> u32 {
    instruction.used_sources().iter().filter(|s| !s.operand.is_null()).map(|s| s.ty.bytes()).fold(2, u32::max)
}

fn types(instruction: &Instruction) -> impl Iterator<Item = Type> + Clone {
    let sources = instruction.used_sources().iter().filter(|source| !source.operand.is_null());
    sources.map(|source| source.ty).chain([instruction.destination.ty])
}

/// Whether 32-bit floats meet 16-bit ones.
pub(super) fn is_mixed_float(instruction: &Instruction) -> bool {
    types(instruction).any(|ty| ty == Type::F) && types(instruction).any(|ty| matches!(ty, Type::HF | Type::BF))
}

pub(super) fn check(instruction: &Instruction, target: &Target) -> Result {
    let has = |wanted: &[Type]| types(instruction).any(|ty| wanted.contains(&ty));
    require(target.has_int64 || !has(&[Type::Q, Type::UQ]), "this GPU has no 64-bit integer type")?;
    require(target.has_float64 || !has(&[Type::DF]), "this GPU has no 64-bit float type")?;
    let skips_a_size = has(&[Type::Q, Type::UQ, Type::DF]) && has(&[Type::B, Type::UB, Type::HF]);
    require(!skips_a_size, "nothing converts directly between 64 bits and bytes or half floats")?;

    let sources = instruction.used_sources();
    require(sources[1..].iter().all(|source| source.ty.bytes() > 1), "only the first source can be a byte")?;
    let is_float = sources[0].ty.is_float();
    let one_kind = sources.iter().all(|source| source.operand.is_null() || source.ty.is_float() == is_float);
    require(one_kind, "the sources must be all floats or all integers")?;
    // The float and integer pipes are apart from Xe-HP on, and neither IGC nor Mesa converts in arithmetic.
    let may_convert = matches!(instruction.opcode, Opcode::Mov | Opcode::Cmp | Opcode::Cmpn);
    let converts = instruction.destination.ty.is_float() != is_float;
    require(may_convert || !converts, "only `mov` converts between integers and floats")?;
    let is_scalar_byte = sources[0].ty.bytes() == 1 && sources[0].region == Region::SCALAR;
    let spreads_byte = is_scalar_byte && converts && instruction.opcode == Opcode::Mov;
    require(target.converts_scalar_bytes || !spreads_byte, "a scalar byte cannot be converted to a float")?;

    packed_vector(instruction)?;
    if has(&[Type::BF]) {
        require(has(&[Type::F]), "a bfloat must meet a 32-bit float")?;
    }
    if is_mixed_float(instruction) { mixed_float(instruction, target) } else { narrow_destination(instruction) }
}

pub(super) fn destination_layout(instruction: &Instruction) -> (u32, u32) {
    let destination = &instruction.destination;
    let offset = destination.operand.register().map_or(0, |register| register.offset);
    (offset.into(), u32::from(destination.stride) * destination.ty.bytes())
}

fn packed_vector(instruction: &Instruction) -> Result {
    let Some(source) = instruction.used_sources().iter().find(|source| source.ty.is_packed_vector()) else {
        return Ok(());
    };
    let (offset, step) = destination_layout(instruction);
    require(offset % 16 == 0, "a packed vector needs a destination that is aligned to 16 bytes")?;
    // IGC also spreads a vector's elements out to match a wider step, while the lanes stay within its 16 bytes.
    let is_spread = step > source.ty.bytes() && step * u32::from(instruction.lanes) <= 16;
    require(
        step == source.ty.bytes() || is_spread,
        "a packed vector needs a destination that steps by a word, or a dword for vf",
    )
}

fn narrow_destination(instruction: &Instruction) -> Result {
    let (to, (offset, step)) = (instruction.destination.ty, destination_layout(instruction));
    let from = instruction.sources[0].ty;
    if to.is_float() != from.is_float() && (to == Type::HF || from == Type::HF) && instruction.opcode == Opcode::Mov {
        let in_dwords = offset % 4 == 0 && (step == 4 || instruction.lanes == 1);
        return require(in_dwords, "a conversion between integers and half floats must write the start of each dword");
    }
    let wide = execution_bytes(instruction);
    if to.bytes() >= wide || is_raw_move(instruction) || instruction.lanes == 1 {
        return Ok(());
    }
    require(step % wide == 0, "a destination narrower than the operation must step by a multiple of its size")?;
    let aligned = offset % wide == 0 || to.bytes() == 1 && offset % wide == 1;
    require(aligned, "a destination narrower than the operation must be aligned to the operation's size")
}

fn mixed_float(instruction: &Instruction, target: &Target) -> Result {
    let sources = instruction.used_sources();
    let is_direct = sources.iter().all(|source| !matches!(source.operand, Operand::Indirect(_)));
    require(is_direct, "floats of two sizes cannot be read indirectly")?;
    let fits = u32::from(instruction.lanes) * 4 <= target.register_bytes;
    let any_width = instruction.opcode == Opcode::Mov || instruction.opcode.format() == Format::Ternary;
    require(fits || any_width, "arithmetic on floats of two sizes is limited to one register of 32-bit floats")?;
    let (offset, step) = destination_layout(instruction);
    if instruction.destination.ty == Type::F || instruction.lanes == 1 {
        return Ok(());
    }
    let from_accumulator = sources.iter().any(|source| source.operand.is_in(File::Accumulator));
    let packed = step == 2 && offset % 16 == 0 && fits && !from_accumulator;
    require(step == 4 || packed, "16-bit results of 32-bit floats step by a dword, or fill one aligned half register")
}
