//! Where an operand's elements may lie (PRM, "Register Region Restrictions").

use super::Result;
use super::types::{destination_layout, execution_bytes, is_mixed_float};
use crate::violation::require;
use crate::{File, Format, Instruction, Opcode, Operand, Region, Source, Span, Target, Type};

pub(super) fn check(instruction: &Instruction, target: &Target) -> Result {
    let destination = &instruction.destination;
    placed(destination.operand, destination.ty, &instruction.destination_span(target), target)?;
    let offset = destination.operand.register().map_or(0, |register| register.offset);
    let is_encodable =
        instruction.opcode.format() != Format::Ternary || offset.is_multiple_of(target.ternary_alignment);
    require(is_encodable, "a three-source instruction's result cannot start at this byte")?;
    // The hardware works through at most two registers' worth of lanes, even for a null destination.
    let bytes = u32::from(instruction.lanes) * execution_bytes(instruction).max(destination.ty.bytes());
    require(bytes <= 2 * target.register_bytes, "the lanes, at the operation's size, must fit in two registers")?;
    for (index, source) in instruction.used_sources().iter().enumerate() {
        if source.is_immediate() || source.operand.is_null() {
            continue;
        }
        placed(source.operand, source.ty, &instruction.source_span(index, source, target), target)?;
        if instruction.opcode.format() != Format::Ternary && !instruction.is_macro() {
            well_formed(source.region, instruction.lanes)?;
            rows_stay_in_registers(source, instruction.lanes, target)?;
        }
        if source.region.vertical == Region::ADDRESS_PER_ROW {
            address_per_row(index, source, instruction.lanes, target)?;
        }
    }
    halves_apart(instruction, target)?;
    if target.has_float_regions {
        return Ok(());
    }
    if instruction.opcode.format() == Format::Ternary && !destination.ty.is_float() {
        third_source_aligned(instruction)?;
    }
    if target.packs_in_place && instruction.packs_words() {
        words_in_place(instruction)?;
    }
    if keeps_lanes_aligned(instruction) { lanes_aligned(instruction, target) } else { Ok(()) }
}

impl Instruction {
    /// Whether it is an operation on small integers whose lanes' results are adjacent words.
    pub fn packs_words(&self) -> bool {
        let destination = &self.destination;
        matches!(destination.ty, Type::W | Type::UW)
            && destination.stride == 1
            && self.lanes > 1
            && matches!(self.opcode.format(), Format::Unary | Format::Binary | Format::Ternary)
            && self.used_sources().iter().all(|source| !source.ty.is_float() && source.ty.bytes() < 8)
    }
}

/// IGC `HWConformity::fixByteXBarRestriction`: each half of a register of packed words has its own lanes' sources.
fn words_in_place(instruction: &Instruction) -> Result {
    require(!instruction.destination.operand.is_null(), "a null result of words must have a stride of 2")?;
    let Some(written) = instruction.destination.operand.register() else { return Ok(()) };
    for source in instruction.used_sources().iter().take(2).filter(|source| source.ty.bytes() < 4) {
        let (Some(read), Some(stride)) = (source.operand.register(), source.region.stride(instruction.lanes)) else {
            continue;
        };
        let (step, word) = (u32::from(stride) * source.ty.bytes(), u32::from(written.offset) / 2);
        let is_in_place = || word % (64 / step) == u32::from(read.offset) / step;
        require(
            step < 4 || u32::from(stride) <= 8 / source.ty.bytes().pow(2) && is_in_place(),
            "a word that is packed must keep its lane's place in the register",
        )?;
    }
    Ok(())
}

/// IGC `HWConformity::isGoodAlign1TernarySrc`, under `noSrc2Regioning`. For floats, `lanes_aligned` says the same.
fn third_source_aligned(instruction: &Instruction) -> Result {
    let source = &instruction.sources[2];
    let (Some(read), Some(stride @ 1..)) = (source.operand.register(), source.region.stride(instruction.lanes)) else {
        return Ok(());
    };
    let layout = (read.offset.into(), u32::from(stride) * source.ty.bytes());
    require(
        layout == destination_layout(instruction),
        "a third source must be a scalar, or lie as the destination does",
    )
}

fn placed(operand: Operand, ty: Type, span: &Span, target: &Target) -> Result {
    let Some(register) = operand.register() else { return Ok(()) };
    require(u32::from(register.offset) % ty.bytes() == 0, "an operand must be aligned to its type")?;
    require(
        register.file != File::General || span.registers(target).len() <= 2,
        "an operand can span only two registers",
    )
}

/// An instruction that writes two registers runs as two halves, the lower first (Mesa's `brw_reg_allocate.cpp`, on
/// compressed instructions).
fn halves_apart(instruction: &Instruction, target: &Target) -> Result {
    let is_direct = instruction.destination.operand.is_in(File::General);
    if !is_direct || instruction.destination_span(target).registers(target).len() < 2 {
        return Ok(());
    }
    let half = Instruction { lanes: instruction.lanes / 2, ..*instruction };
    let written = half.destination_span(target);
    for (index, source) in instruction.used_sources().iter().enumerate().filter(|(_, s)| s.operand.is_in(File::General))
    {
        let lower = half.source_span(index, source, target);
        let shift = (source.region.element(half.lanes.into()) * source.ty.bytes()) as u16;
        let upper = Span { start: lower.start + shift, end: lower.end + shift, ..lower };
        require(!upper.overlaps(&written), "the upper half of the lanes cannot read what the lower half writes")?;
    }
    Ok(())
}

/// PRM, "General Restrictions on Regioning Parameters".
fn well_formed(Region { vertical, width, horizontal }: Region, lanes: u8) -> Result {
    require(width <= lanes, "a region cannot be wider than the execution size")?;
    require(width > 1 || horizontal == 0, "a region of width 1 must have a horizontal stride of 0")?;
    if vertical == Region::ADDRESS_PER_ROW {
        return Ok(());
    }
    let is_one_row = width == lanes && horizontal != 0;
    require(
        !is_one_row || vertical == width * horizontal,
        "a region of one row must have that row's length as its vertical stride",
    )?;
    require(lanes > 1 || vertical == 0, "a single lane must read the region <0;1,0>")?;
    require(vertical != 0 || horizontal != 0 || width == 1, "a region with no strides must have width 1")
}

fn rows_stay_in_registers(source: &Source, lanes: u8, target: &Target) -> Result {
    let Some(register) = source.operand.register().filter(|register| register.file == File::General) else {
        return Ok(());
    };
    let register_of = |lane: u32| {
        (u32::from(register.offset) + source.region.element(lane) * source.ty.bytes()) / target.register_bytes
    };
    let width = u32::from(source.region.width);
    let mut rows = (0..u32::from(lanes)).step_by(width as usize);
    let stay = width == 1 || rows.all(|lane| register_of(lane) == register_of(lane + width - 1));
    require(stay, "only the vertical stride can cross into the next register")
}

/// PRM, "Region Alignment Rules for Indirect Register Addressing".
fn address_per_row(index: usize, source: &Source, lanes: u8, target: &Target) -> Result {
    require(index == 0, "only the first source can have an address for each row")?;
    require(
        target.has_float_regions || !source.ty.is_float() && source.ty.bytes() < 8,
        "floats and 64-bit values cannot have an address for each row",
    )?;
    let Operand::Indirect(place) = source.operand else { return Ok(()) };
    require(place.address + lanes / source.region.width <= 16, "the rows' addresses run past the end of a0")
}

/// From Xe-HP on, the float and long pipes have no crossbar between lanes.
fn keeps_lanes_aligned(instruction: &Instruction) -> bool {
    let [first, second, _] = &instruction.sources;
    let multiplies_dwords = instruction.opcode == Opcode::Mul && first.ty.bytes() == 4 && second.ty.bytes() == 4;
    let to = instruction.destination.ty;
    to.is_float() || to.bytes() == 8 || execution_bytes(instruction) == 8 || multiplies_dwords
}

/// PRM, "Special Requirements for Handling Double Precision Data Types", which Xe-HP extends to all float results.
fn lanes_aligned(instruction: &Instruction, target: &Target) -> Result {
    let destination = &instruction.destination;
    let is_plain = |operand: Operand| {
        operand
            .register()
            .is_none_or(|register| matches!(register.file, File::General | File::Accumulator | File::Null))
    };
    let sources = instruction.used_sources();
    require(
        is_plain(destination.operand) && sources.iter().all(|source| is_plain(source.operand)),
        "of the architecture registers, float and 64-bit operations can name only null and the accumulators",
    )?;
    let Some(written) = destination.operand.register() else { return Ok(()) };
    let is_mixed = is_mixed_float(instruction);
    // Where 16-bit floats meet 32-bit ones, a packed half register of them stands for a whole one.
    let place = |offset: u8, stride: u8, ty: Type| match (u32::from(offset), u32::from(stride) * ty.bytes()) {
        (offset, 2) if is_mixed => (offset * 2 % target.register_bytes, 4),
        other => other,
    };
    let wanted = place(written.offset, destination.stride, destination.ty);
    for source in sources {
        let Some(read) = source.operand.register() else { continue };
        let stride = source.region.stride(instruction.lanes);
        let aligned = stride.is_some_and(|stride| stride == 0 || place(read.offset, stride, source.ty) == wanted);
        require(
            aligned,
            "in a float, 64-bit or dword-multiply operation, each lane's source must be at its destination's offset, or be a scalar",
        )?;
    }
    Ok(())
}
