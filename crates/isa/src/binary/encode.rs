//! From the instruction record to bytes. A value that has no encoding is refused, never cut to fit.

use super::fields::{self, Field, SourceFields, branch, place, send, ternary};
use super::layout::{Layout, Narrow, Wide, is_wide};
use super::{annotation, compact};
use crate::violation::{Violation, require};
use crate::{
    Branch, Descriptor, Detail, File, Format, Instruction, NO_MACRO, Opcode, Operand, PredicateMode, Region, Register,
    Send, Source, Systolic, Target, Type,
};

type Result<T = u128> = std::result::Result<T, Violation>;

/// The bits of one instruction, full or compacted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(u128);

impl Encoding {
    /// 8 or 16 bytes.
    pub fn size(self) -> u32 {
        if fields::COMPACTED.is_set(self.0) { 8 } else { 16 }
    }

    /// The compacted form if there is one, or else the same.
    pub fn shortest(self, target: &Target) -> Encoding {
        if self.size() == 8 {
            return self;
        }
        let short = match is_wide(target) {
            false => compact::compact::<Narrow>(self.0, target.compaction),
            true => compact::compact::<Wide>(self.0, target.compaction),
        };
        short.map_or(self, |bits| Encoding(bits.into()))
    }

    /// Appends the bytes to `code`.
    pub fn append_to(self, code: &mut Vec<u8>) {
        // Two copies of a fixed size are much faster than one of either.
        code.extend_from_slice(&(self.0 as u64).to_le_bytes());
        if self.size() == 16 {
            code.extend_from_slice(&((self.0 >> 64) as u64).to_le_bytes());
        }
    }
}

/// Encodes an instruction, compacted if its record says so. This checks only that the fields fit.
pub fn encode(instruction: &Instruction, target: &Target) -> Result<Encoding> {
    if is_wide(target) { encode_in::<Wide>(instruction, target) } else { encode_in::<Narrow>(instruction, target) }
}

fn encode_in<L: Layout>(instruction: &Instruction, target: &Target) -> Result<Encoding> {
    let operands = match (instruction.opcode.format(), &instruction.detail) {
        (Format::Bare, Detail::None) => 0,
        (Format::Sync, Detail::Sync(function)) => sync::<L>(instruction)? | fields::FUNCTION.put(function.code()),
        (Format::Unary | Format::Binary, Detail::None | Detail::Math(_)) => basic::<L>(instruction)?,
        (Format::Ternary, Detail::None | Detail::Boolean(_)) => three_sources::<L>(instruction)?,
        (Format::Systolic, Detail::Systolic(shape)) => systolic::<L>(instruction, shape)?,
        (Format::Send, Detail::Send(fields)) => message::<L>(instruction, fields)?,
        (Format::Branch, Detail::Branch(targets)) => control_flow::<L>(instruction, targets)?,
        _ => return Err(DETAIL),
    };
    let full = Encoding(controls::<L>(instruction, target)? | operands);
    if !instruction.compacted {
        return Ok(full);
    }
    let short = full.shortest(target);
    require(short != full, "the instruction is marked as compacted but has no compacted form")?;
    Ok(short)
}

const DETAIL: Violation = Violation("the instruction lacks its opcode's fields or has another's");

fn controls<L: Layout>(instruction: &Instruction, target: &Target) -> Result {
    let Instruction { opcode, lanes, first_lane, .. } = *instruction;
    require(lanes.is_power_of_two() && lanes <= 32, "the execution size must be 1, 2, 4, 8, 16 or 32")?;
    require(first_lane % 4 == 0 && first_lane < 32, "the channel offset must be a multiple of 4 below 32")?;
    require(first_lane % L::LANE_STEP == 0, "on this GPU the channel offset must be a multiple of 8")?;
    require(u64::from(instruction.flag.0) <= L::FLAG.get(u128::MAX), "the flag register does not exist")?;
    let annotation = annotation::encode(instruction.annotation, opcode, target, L::IS_WIDE)
        .ok_or(Violation("the scoreboard field cannot hold this annotation"))?;
    let predicate = match instruction.predicate {
        None => 0,
        Some(predicate) => {
            L::PREDICATE.put(predicate_code::<L>(predicate.mode, lanes)?)
                | fields::PREDICATE_INVERTED.put(predicate.inverted)
        }
    };
    let mut code = u64::from(opcode.code());
    if L::IS_WIDE {
        let is_implied = matches!(opcode, Opcode::Addc | Opcode::Subb);
        let fits = opcode == Opcode::Mach || instruction.writes_accumulator == is_implied;
        require(fits, "on this GPU `addc` and `subb` write the accumulator, and of the rest only `mach` can")?;
        if opcode == Opcode::Mach && !instruction.writes_accumulator {
            code = fields::MULTIPLY_LOW;
        }
    }
    Ok(fields::OPCODE.put(code)
        | L::ANNOTATION.put(annotation)
        | L::LANES.put(lanes.trailing_zeros())
        | L::FIRST_LANE.put(first_lane / L::LANE_STEP)
        | L::FLAG.put(instruction.flag.0)
        | predicate
        | fields::BREAKPOINT.put(instruction.breakpoint)
        | fields::NO_MASK.put(instruction.no_mask)
        | fields::ATOMIC.put(instruction.atomic))
}

#[inline]
fn predicate_code<L: Layout>(mode: PredicateMode, lanes: u8) -> Result<u32> {
    if !L::IS_WIDE || mode == PredicateMode::PerLane {
        return Ok(mode.code());
    }
    let is_whole = lanes > 1 && mode.group() == u32::from(lanes);
    require(is_whole, "on this GPU a predicate combines the bits of exactly the instruction's lanes")?;
    Ok(2 + mode.code() % 2)
}

#[inline(always)]
fn register<L: Layout>(register: Register) -> Result<u64> {
    require(register.offset < 32 << L::OFFSET_SHIFT, "an operand's offset must lie within its register")?;
    let number = if register.file == File::General {
        place::IS_GENERAL.put(true) | place::NUMBER.put(register.number)
    } else {
        require(register.number < register.file.numbers(), "the architecture register does not exist")?;
        place::NUMBER.put(register.file.code() << 4 | u32::from(register.number))
    };
    Ok((number | place::OFFSET.put(register.offset >> L::OFFSET_SHIFT)) as u64)
}

const NAMED: Violation = Violation("this operand must be a register that the instruction names");
const EVEN: &str = "on this GPU only the destination and the first of two sources can start at an odd byte";

#[inline]
fn direct<L: Layout>(operand: Operand) -> Result<u64> {
    let named = operand.register().ok_or(NAMED)?;
    require(!L::IS_WIDE || named.offset % 2 == 0, EVEN)?;
    register::<L>(named)
}

#[inline(always)]
fn operand<L: Layout>(operand: Operand, field: Field, is_indirect: Field, odd_byte: Field) -> Result {
    let (bits, is_odd) = match operand {
        Operand::Register(named) => (field.put(register::<L>(named)?), named.offset & 1 == 1),
        Operand::Indirect(indirect) => {
            require(indirect.address < 16, "a0 has 16 words")?;
            let offset = indirect.offset >> L::OFFSET_SHIFT;
            require(
                (-512..512).contains(&offset),
                "an indirect offset must be from -512 to 511, or twice that with 64-byte registers",
            )?;
            let code = place::INDIRECT_ADDRESS.put(indirect.address) | place::INDIRECT_OFFSET.put(offset as u16);
            (field.put(code as u64) | is_indirect.put(true), indirect.offset & 1 == 1)
        }
        Operand::Immediate(_) => return Err(NAMED),
    };
    require(!L::IS_WIDE || !is_odd || odd_byte.mask() != 0, EVEN)?;
    Ok(bits | odd_byte.put(is_odd))
}

/// Strides are coded as 0, or one more than their logarithm.
#[inline]
fn stride(stride: u8, max: u8) -> Result<u64> {
    require(
        stride & stride.wrapping_sub(1) == 0 && stride <= max,
        "a stride must be 0 or a power of two, at most 4 (32 if vertical)",
    )?;
    Ok(if stride == 0 { 0 } else { u64::from(stride.trailing_zeros()) + 1 })
}

#[inline]
fn register_type(ty: Type) -> Result<u8> {
    require(!ty.is_packed_vector(), "only an immediate can be a packed vector")?;
    Ok(fields::type_code(ty))
}

fn plain_immediate(source: &Source) -> Result<()> {
    require(!source.negate && !source.absolute, "an immediate cannot have a source modifier")
}

#[inline(always)]
fn source<L: Layout>(source: &Source, layout: &SourceFields) -> Result {
    if let Some(bits) = source.bits() {
        plain_immediate(source)?;
        let value = match source.ty.bytes() {
            bytes if bytes == 1 || source.ty == Type::BF => {
                return Err(Violation("an immediate cannot be a byte or a bfloat"));
            }
            2 if !source.ty.is_packed_vector() => layout.immediate.put(bits << 16 | bits),
            _ => layout.immediate.put(bits) | fields::IMMEDIATE_HIGH.put(bits >> 32),
        };
        return Ok(value | layout.is_immediate.put(true) | layout.ty.put(fields::type_code(source.ty)));
    }
    // The codes of the usual regions are worked out while this compiles.
    let region = match source.region {
        ADJACENT => region::<L>(ADJACENT, source.operand, layout)?,
        Region::SCALAR => region::<L>(Region::SCALAR, source.operand, layout)?,
        other => region::<L>(other, source.operand, layout)?,
    };
    Ok(operand::<L>(source.operand, layout.place, layout.is_indirect, layout.odd_byte)?
        | layout.ty.put(register_type(source.ty)?)
        | layout.negate.put(source.negate)
        | layout.absolute.put(source.absolute)
        | region)
}

const ADJACENT: Region = Region::strided(1);

#[inline(always)]
fn region<L: Layout>(region: Region, operand: Operand, layout: &SourceFields) -> Result {
    let Region { vertical, width, horizontal } = region;
    require(width.is_power_of_two() && width <= 16, "a region's width must be 1, 2, 4, 8 or 16")?;
    let vertical = match (vertical, operand) {
        (Region::ADDRESS_PER_ROW, Operand::Indirect(_)) => L::ADDRESS_PER_ROW,
        _ => stride(vertical, 32)?,
    };
    Ok(layout.vertical.put(vertical)
        | layout.width.put(width.trailing_zeros())
        | layout.horizontal.put(stride(horizontal, 4)?))
}

fn no_result_controls(instruction: &Instruction) -> Result<()> {
    let any = instruction.saturate || instruction.writes_accumulator || instruction.condition.is_some();
    require(!any, "only arithmetic can saturate, write the accumulator or have a condition modifier")
}

fn result_controls<L: Layout>(instruction: &Instruction) -> u128 {
    fields::SATURATE.put(instruction.saturate) | L::WRITES_ACCUMULATOR.put(instruction.writes_accumulator)
}

fn condition(instruction: &Instruction) -> u128 {
    fields::FUNCTION.put(instruction.condition.map_or(0, |condition| condition.code()))
}

fn sync<L: Layout>(instruction: &Instruction) -> Result {
    no_result_controls(instruction)?;
    let first = &instruction.sources[0];
    let first = if first.operand.is_null() { 0 } else { source::<L>(first, &L::SOURCE0)? };
    Ok(first | fields::DESTINATION_STRIDE.put(true))
}

/// The instruction with its `mme` registers in the offset fields, and the `region` that IGA gives such sources.
fn with_macro_offsets<L: Layout>(instruction: &Instruction, region: Region) -> Result<Instruction> {
    let mut copy = *instruction;
    let place = |operand: &mut Operand, number: u8| match operand {
        Operand::Register(register @ Register { offset: 0, .. }) if number <= NO_MACRO => {
            register.offset = number << L::OFFSET_SHIFT;
            Ok(())
        }
        _ => Err(Violation("a macro instruction's operands are whole registers, each with `mme0` to `mme7` or none")),
    };
    place(&mut copy.destination.operand, instruction.macro_registers[0])?;
    for index in 0..instruction.used_sources().len() {
        place(&mut copy.sources[index].operand, instruction.macro_registers[index + 1])?;
        copy.sources[index].region = region;
    }
    Ok(copy)
}

fn basic<L: Layout>(instruction: &Instruction) -> Result {
    let copy;
    let instruction = if instruction.is_macro() {
        copy = with_macro_offsets::<L>(instruction, Region::strided(1))?;
        &copy
    } else {
        instruction
    };
    let (destination, [first, second, _]) = (&instruction.destination, &instruction.sources);
    let is_long = |source: &Source| source.is_immediate() && source.ty.bytes() == 8;
    require(destination.stride != 0, "a destination's stride cannot be 0")?;
    let mut bits = result_controls::<L>(instruction)
        | operand::<L>(
            destination.operand,
            fields::DESTINATION,
            fields::DESTINATION_INDIRECT,
            L::DESTINATION_ODD_BYTE,
        )?
        | fields::DESTINATION_TYPE.put(register_type(destination.ty)?)
        | fields::DESTINATION_STRIDE.put(stride(destination.stride, 4)?)
        | source::<L>(first, &L::SOURCE0)?;
    bits |= match (instruction.opcode, instruction.detail) {
        (Opcode::Math, Detail::Math(function)) => {
            require(instruction.condition.is_none(), "`math` cannot have a condition modifier")?;
            fields::FUNCTION.put(function.code())
        }
        (Opcode::Math, _) | (_, Detail::Math(_)) => return Err(DETAIL),
        _ => condition(instruction),
    };
    let count = instruction.used_sources().len();
    if is_long(first) || count == 2 && is_long(second) {
        let fits = count == 1 && instruction.condition.is_none() && instruction.detail == Detail::None;
        require(fits, "a 64-bit immediate leaves no room for another source, a function or a condition modifier")?;
    }
    if count == 2 {
        require(!first.is_immediate(), "of two sources, only the second can be an immediate")?;
        bits |= source::<L>(second, &L::SOURCE1)?;
    }
    Ok(bits)
}

/// The codes of the vertical and horizontal stride with which one of three sources reads what `region` does.
#[inline(always)]
fn ternary_region(region: Region, lanes: u8, layout: &SourceFields) -> Result {
    let Region { vertical, width, horizontal } = region;
    require(width != 0, "a region's width cannot be 0")?;
    let has_vertical = layout.vertical.mask() != 0;
    let code = ternary::VERTICALS.iter().position(|&known| known == vertical).filter(|_| has_vertical);
    // The hardware derives the width from the two strides.
    let (vertical, horizontal) = match (code, region.stride(lanes.max(2))) {
        (Some(code), _) if width == vertical.checked_div(horizontal).unwrap_or(1).max(1) => (code as u64, horizontal),
        (_, Some(stride @ (0 | 1))) if has_vertical => (stride.into(), 0),
        (_, Some(stride @ (0 | 1 | 2 | 4))) => (2, stride),
        _ if lanes == 1 => (0, 0),
        _ => return Err(Violation("each of three sources must step evenly by 0, 1, 2 or 4 (or 8, but for the last)")),
    };
    Ok(layout.vertical.put(vertical) | layout.horizontal.put(stride(horizontal, 4)?))
}

#[inline(always)]
fn ternary_source<L: Layout>(instruction: &Instruction, source: &Source, layout: &SourceFields) -> Result {
    let same_kind = source.ty.is_float() == instruction.destination.ty.is_float();
    require(same_kind, "the operands of a three-source instruction are all floats or all integers")?;
    let ty = layout.ty.put(register_type(source.ty)?);
    if let Some(bits) = source.bits() {
        plain_immediate(source)?;
        require(layout.immediate.mask() != 0, "of three sources, the second cannot be an immediate")?;
        require(
            matches!(source.ty, Type::W | Type::UW | Type::HF),
            "an immediate among three sources must have 16 bits",
        )?;
        return Ok(ty | layout.is_immediate.put(true) | layout.immediate.put(bits));
    }
    Ok(ty
        | layout.place.put(direct::<L>(source.operand)?)
        | layout.negate.put(source.negate)
        | layout.absolute.put(source.absolute)
        | match source.region {
            ADJACENT => ternary_region(ADJACENT, instruction.lanes, layout)?,
            Region::SCALAR => ternary_region(Region::SCALAR, instruction.lanes, layout)?,
            other => ternary_region(other, instruction.lanes, layout)?,
        })
}

fn ternary_destination<L: Layout>(instruction: &Instruction) -> Result {
    let destination = &instruction.destination;
    Ok(result_controls::<L>(instruction)
        | fields::DESTINATION.put(direct::<L>(destination.operand)?)
        | ternary::DESTINATION_TYPE.put(register_type(destination.ty)?)
        | ternary::IS_FLOAT.put(destination.ty.is_float()))
}

fn three_sources<L: Layout>(instruction: &Instruction) -> Result {
    let copy;
    let instruction = if instruction.is_macro() {
        copy = with_macro_offsets::<L>(instruction, Region::new(4, 4, 1))?;
        &copy
    } else {
        instruction
    };
    let (stride, sources) = (instruction.destination.stride, &instruction.sources);
    require(matches!(stride, 1 | 2), "a three-source instruction's destination has a stride of 1 or 2")?;
    let function = match (instruction.opcode, instruction.detail) {
        (Opcode::Bfn, Detail::Boolean(table)) => {
            require(sources.iter().all(|s| !s.negate && !s.absolute), "`bfn` has no source modifiers")?;
            let code = ternary::BOOLEAN_CONDITIONS.iter().position(|&known| known == instruction.condition);
            let code = code.ok_or(Violation("`bfn` has only the condition modifiers eq, gt and lt"))?;
            ternary::BOOLEAN_TABLE.put(table) | ternary::BOOLEAN_CONDITION.put(code as u64)
        }
        (Opcode::Bfn, _) | (_, Detail::Boolean(_)) => return Err(DETAIL),
        _ => condition(instruction),
    };
    Ok(function
        | ternary_destination::<L>(instruction)?
        | ternary::DESTINATION_STRIDE.put(stride == 2)
        | ternary_source::<L>(instruction, &sources[0], &ternary::SOURCE0)?
        | ternary_source::<L>(instruction, &sources[1], &ternary::SOURCE1)?
        | ternary_source::<L>(instruction, &sources[2], &ternary::SOURCE2)?)
}

fn systolic<L: Layout>(instruction: &Instruction, shape: &Systolic) -> Result {
    let depth = ternary::DEPTHS.iter().position(|&depth| depth == shape.depth);
    let depth = depth.filter(|_| (1..=8).contains(&shape.repeat) && shape.halvings.iter().all(|&count| count < 3));
    let mut bits = ternary_destination::<L>(instruction)?
        | ternary::SYSTOLIC_DEPTH.put(depth.ok_or(Violation("the systolic shape does not exist"))? as u64)
        | ternary::SYSTOLIC_REPEAT.put(shape.repeat - 1)
        | ternary::SYSTOLIC_HALVINGS1.put(shape.halvings[0])
        | ternary::SYSTOLIC_HALVINGS2.put(shape.halvings[1]);
    for (source, layout) in instruction.sources.iter().zip([ternary::SOURCE0, ternary::SOURCE1, ternary::SOURCE2]) {
        bits |= layout.place.put(direct::<L>(source.operand)?) | layout.ty.put(register_type(source.ty)?);
    }
    Ok(bits)
}

fn message<L: Layout>(instruction: &Instruction, message: &Send) -> Result {
    no_result_controls(instruction)?;
    let whole = |operand: Operand| {
        require(
            operand.register().is_none_or(|register| register.offset == 0),
            "a send's operands are whole registers",
        )?;
        direct::<L>(operand)
    };
    let descriptor = match message.descriptor {
        Descriptor::Immediate(bits) => send::DESCRIPTOR.put(bits),
        Descriptor::Address(0) => send::DESCRIPTOR_IN_ADDRESS.put(true),
        Descriptor::Address(_) => return Err(Violation("a descriptor in a register must be in a0.0")),
    };
    let extended = match message.extended {
        Descriptor::Immediate(bits) if bits & 0x7ff == 0 && !message.surface_offset => {
            send::EXTENDED_FROM_BIT_11.put(bits >> 11)
        }
        Descriptor::Address(dword @ 0..8) => {
            send::EXTENDED_IN_ADDRESS.put(true)
                | send::EXTENDED_DWORD.put(dword)
                | send::SURFACE_OFFSET.put(message.surface_offset)
        }
        _ => return Err(Violation("an extended descriptor is a dword of a0, or has 11 low zeros and no ExBSO")),
    };
    require(!L::IS_WIDE || !message.serialize, "only fused EUs can serialize a message")?;
    require(message.source1_length < 32, "a send's second source has at most 31 registers")?;
    Ok(descriptor
        | extended
        | send::SOURCE1_LENGTH.put(message.source1_length)
        | send::END_OF_THREAD.put(message.end_of_thread)
        | L::SERIALIZE.put(message.serialize)
        | fields::FUNCTION.put(message.function.code())
        | fields::DESTINATION.put(whole(instruction.destination.operand)?)
        | fields::SOURCE0.place.put(whole(instruction.sources[0].operand)?)
        | fields::SOURCE1.place.put(whole(instruction.sources[1].operand)?))
}

fn control_flow<L: Layout>(instruction: &Instruction, targets: &Branch) -> Result {
    no_result_controls(instruction)?;
    let mut bits =
        branch::CONTROL.put(targets.control) | fields::DESTINATION.put(direct::<L>(instruction.destination.operand)?);
    if !instruction.sources[0].operand.is_null() {
        return Ok(bits | fields::SOURCE0.place.put(direct::<L>(instruction.sources[0].operand)?));
    }
    if instruction.opcode.has_uip() {
        bits |= fields::SOURCE1.is_immediate.put(true) | branch::UIP.put(targets.uip as u32);
    }
    Ok(bits | fields::SOURCE0.is_immediate.put(true) | branch::JIP.put(targets.jip as u32))
}
