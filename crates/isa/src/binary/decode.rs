//! From bytes to the instruction record. Any bytes give a record or an error.

use super::fields::{self, SourceFields, branch, place, send, ternary};
use super::layout::{Layout, Narrow, Wide, is_wide};
use super::{annotation, compact};
use crate::{
    Branch, Condition, Descriptor, Destination, Detail, File, Flag, Format, Indirect, Instruction, MathFunction,
    NO_MACRO, Opcode, Operand, Predicate, PredicateMode, Region, Register, Send, SharedFunction, Source, SyncFunction,
    Systolic, Target, Type,
};

/// Why bytes are not an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    /// Fewer bytes are left than the instruction needs.
    #[error("the code ends in the middle of an instruction")]
    Truncated,
    /// The named field has a value with no meaning.
    #[error("the instruction's {0} has a reserved value")]
    Reserved(&'static str),
}

type Result<T> = std::result::Result<T, DecodeError>;

fn known<T>(value: Option<T>, field: &'static str) -> Result<T> {
    value.ok_or(DecodeError::Reserved(field))
}

/// Decodes the instruction at the start of `bytes`. [`Instruction::size`] says where the next one starts.
pub fn decode(bytes: &[u8], target: &Target) -> Result<Instruction> {
    if is_wide(target) { decode_in::<Wide>(bytes, target) } else { decode_in::<Narrow>(bytes, target) }
}

fn decode_in<L: Layout>(bytes: &[u8], target: &Target) -> Result<Instruction> {
    let short = u64::from_le_bytes(*bytes.first_chunk().ok_or(DecodeError::Truncated)?);
    let compacted = fields::COMPACTED.is_set(short.into());
    let bits = if compacted {
        known(compact::expand::<L>(short, target.compaction), "compacted opcode or immediate type")?
    } else {
        u128::from_le_bytes(*bytes.first_chunk().ok_or(DecodeError::Truncated)?)
    };
    let code = fields::OPCODE.get(bits);
    let is_low = L::IS_WIDE && code == fields::MULTIPLY_LOW;
    let opcode = if is_low { Opcode::Mach } else { known(Opcode::from_code(code as u32), "opcode")? };
    let mut instruction = Instruction { compacted, ..controls::<L>(bits, opcode, target)? };
    match opcode.format() {
        Format::Bare => {}
        Format::Sync => sync::<L>(bits, &mut instruction)?,
        Format::Unary | Format::Binary => basic::<L>(bits, &mut instruction)?,
        Format::Ternary => three_sources::<L>(bits, &mut instruction)?,
        Format::Systolic => systolic::<L>(bits, &mut instruction)?,
        Format::Send => message::<L>(bits, &mut instruction)?,
        Format::Branch => control_flow::<L>(bits, &mut instruction)?,
    }
    if L::IS_WIDE {
        instruction.writes_accumulator = !is_low && matches!(opcode, Opcode::Mach | Opcode::Addc | Opcode::Subb);
    }
    if instruction.is_macro() {
        move_macro_registers::<L>(&mut instruction)?;
    }
    Ok(instruction)
}

/// Every instruction of `code` with its byte offset. The first error is the last item.
///
/// Padding may end in half an instruction of zeros, which is passed over.
pub fn decode_all(code: &[u8], target: &Target) -> impl Iterator<Item = (u32, Result<Instruction>)> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let offset = next;
        let result = decode(code.get(offset..).filter(|rest| !matches!(rest, [] | [0, 0, 0, 0, 0, 0, 0, 0]))?, target);
        next = result.as_ref().map_or(code.len(), |instruction| offset + instruction.size() as usize);
        Some((offset as u32, result))
    })
}

fn controls<L: Layout>(bits: u128, opcode: Opcode, target: &Target) -> Result<Instruction> {
    let lanes = known([1, 2, 4, 8, 16, 32].get(L::LANES.get(bits) as usize), "execution size")?;
    let mode = match L::PREDICATE.get(bits) as u32 {
        0 => None,
        2 | 3 if L::IS_WIDE && *lanes == 1 => return Err(DecodeError::Reserved("predicate")),
        2 if L::IS_WIDE => Some(PredicateMode::any(*lanes)),
        3 if L::IS_WIDE => Some(PredicateMode::all(*lanes)),
        code => Some(known(PredicateMode::from_code(code), "predicate")?),
    };
    let predicate = mode.map(|mode| Predicate { mode, inverted: fields::PREDICATE_INVERTED.is_set(bits) });
    Ok(Instruction {
        first_lane: L::FIRST_LANE.get(bits) as u8 * L::LANE_STEP,
        no_mask: fields::NO_MASK.is_set(bits),
        predicate,
        flag: Flag(L::FLAG.get(bits) as u8),
        atomic: fields::ATOMIC.is_set(bits),
        breakpoint: fields::BREAKPOINT.is_set(bits),
        annotation: known(
            annotation::decode(L::ANNOTATION.get(bits) as u16, opcode, target, L::IS_WIDE),
            "scoreboard field",
        )?,
        ..Instruction::new(opcode, *lanes)
    })
}

fn register<L: Layout>(code: u64) -> Result<Register> {
    let code = u128::from(code);
    let (number, offset) = (place::NUMBER.get(code) as u8, (place::OFFSET.get(code) as u8) << L::OFFSET_SHIFT);
    if place::IS_GENERAL.is_set(code) {
        return Ok(Register::new(File::General, number, offset));
    }
    let file = File::from_code(u32::from(number >> 4)).filter(|file| number & 0xf < file.numbers());
    Ok(Register::new(known(file, "architecture register")?, number & 0xf, offset))
}

fn operand<L: Layout>(code: u64, is_indirect: bool, odd_byte: u64) -> Result<Operand> {
    if !is_indirect {
        return register::<L>(code).map(|named| Operand::Register(named.at(named.offset | odd_byte as u8)));
    }
    let offset = (place::INDIRECT_OFFSET.get(code.into()) as i16) << 6 >> 6 << L::OFFSET_SHIFT | odd_byte as i16;
    Ok(Operand::Indirect(Indirect { address: place::INDIRECT_ADDRESS.get(code.into()) as u8, offset }))
}

/// Strides are coded as 0, or one more than their logarithm.
fn stride(code: u64) -> u8 {
    (1 << code >> 1) as u8
}

fn condition(bits: u128) -> Result<Option<Condition>> {
    match fields::FUNCTION.get(bits) as u32 {
        0 => Ok(None),
        code => known(Condition::from_code(code), "condition modifier").map(Some),
    }
}

#[inline(always)]
fn source<L: Layout>(bits: u128, layout: &SourceFields) -> Result<Source> {
    if layout.is_immediate.is_set(bits) {
        let ty = known(fields::immediate_type(layout.ty.get(bits)), "immediate type")?;
        return Ok(Source::immediate(ty, fields::IMMEDIATE_HIGH.get(bits) << 32 | layout.immediate.get(bits)));
    }
    let is_indirect = layout.is_indirect.is_set(bits);
    let vertical = match layout.vertical.get(bits) {
        code @ 0..=6 => stride(code),
        code if code == L::ADDRESS_PER_ROW && is_indirect => Region::ADDRESS_PER_ROW,
        _ => return Err(DecodeError::Reserved("vertical stride")),
    };
    let width = known([1, 2, 4, 8, 16].get(layout.width.get(bits) as usize), "region width")?;
    Ok(Source {
        operand: operand::<L>(layout.place.get(bits), is_indirect, layout.odd_byte.get(bits))?,
        region: Region::new(vertical, *width, stride(layout.horizontal.get(bits))),
        ty: known(fields::register_type(layout.ty.get(bits)), "source type")?,
        negate: layout.negate.is_set(bits),
        absolute: layout.absolute.is_set(bits),
    })
}

fn sync<L: Layout>(bits: u128, instruction: &mut Instruction) -> Result<()> {
    let function = known(SyncFunction::from_code(fields::FUNCTION.get(bits) as u32), "sync function")?;
    instruction.detail = Detail::Sync(function);
    let source = source::<L>(bits, &L::SOURCE0)?;
    if !source.operand.is_null() {
        instruction.sources[0] = source;
    }
    Ok(())
}

fn basic<L: Layout>(bits: u128, instruction: &mut Instruction) -> Result<()> {
    instruction.saturate = fields::SATURATE.is_set(bits);
    instruction.writes_accumulator = L::WRITES_ACCUMULATOR.is_set(bits);
    instruction.destination = Destination {
        operand: operand::<L>(
            fields::DESTINATION.get(bits),
            fields::DESTINATION_INDIRECT.is_set(bits),
            L::DESTINATION_ODD_BYTE.get(bits),
        )?,
        stride: known(Some(stride(fields::DESTINATION_STRIDE.get(bits))).filter(|&s| s != 0), "destination stride")?,
        ty: known(fields::register_type(fields::DESTINATION_TYPE.get(bits)), "destination type")?,
    };
    let first = source::<L>(bits, &L::SOURCE0)?;
    instruction.sources[0] = first;
    if instruction.opcode == Opcode::Math {
        let function = known(MathFunction::from_code(fields::FUNCTION.get(bits) as u32), "math function")?;
        instruction.detail = Detail::Math(function);
    } else if !(first.is_immediate() && first.ty.bytes() == 8) {
        instruction.condition = condition(bits)?;
    }
    if instruction.used_sources().len() == 2 {
        instruction.sources[1] = source::<L>(bits, &L::SOURCE1)?;
    }
    Ok(())
}

fn ternary_type(bits: u128, field: fields::Field) -> Result<Type> {
    known(fields::register_type(ternary::IS_FLOAT.get(bits) << 3 | field.get(bits)), "operand type")
}

#[inline(always)]
fn ternary_source<L: Layout>(bits: u128, layout: &SourceFields, has_modifiers: bool) -> Result<Source> {
    let ty = ternary_type(bits, layout.ty)?;
    if layout.is_immediate.is_set(bits) {
        return Ok(Source::immediate(ty, layout.immediate.get(bits)));
    }
    let (vertical, horizontal) = (ternary::VERTICALS[layout.vertical.get(bits) as usize], layout.horizontal.get(bits));
    let region = match stride(horizontal) {
        horizontal if layout.vertical.mask() == 0 => Region::strided(horizontal),
        horizontal => Region::new(vertical, vertical.checked_div(horizontal).unwrap_or(1).max(1), horizontal),
    };
    Ok(Source {
        negate: has_modifiers && layout.negate.is_set(bits),
        absolute: has_modifiers && layout.absolute.is_set(bits),
        ..register::<L>(layout.place.get(bits))?.source(region, ty)
    })
}

fn ternary_destination<L: Layout>(bits: u128, instruction: &mut Instruction) -> Result<()> {
    instruction.saturate = fields::SATURATE.is_set(bits);
    instruction.writes_accumulator = L::WRITES_ACCUMULATOR.is_set(bits);
    instruction.destination =
        register::<L>(fields::DESTINATION.get(bits))?.destination(ternary_type(bits, ternary::DESTINATION_TYPE)?);
    Ok(())
}

fn three_sources<L: Layout>(bits: u128, instruction: &mut Instruction) -> Result<()> {
    ternary_destination::<L>(bits, instruction)?;
    instruction.destination.stride = 1 << ternary::DESTINATION_STRIDE.get(bits);
    let has_modifiers = instruction.opcode != Opcode::Bfn;
    if has_modifiers {
        instruction.condition = condition(bits)?;
    } else {
        instruction.condition = ternary::BOOLEAN_CONDITIONS[ternary::BOOLEAN_CONDITION.get(bits) as usize];
        instruction.detail = Detail::Boolean(ternary::BOOLEAN_TABLE.get(bits) as u8);
    }
    instruction.sources = [
        ternary_source::<L>(bits, &ternary::SOURCE0, has_modifiers)?,
        ternary_source::<L>(bits, &ternary::SOURCE1, has_modifiers)?,
        ternary_source::<L>(bits, &ternary::SOURCE2, has_modifiers)?,
    ];
    Ok(())
}

fn systolic<L: Layout>(bits: u128, instruction: &mut Instruction) -> Result<()> {
    ternary_destination::<L>(bits, instruction)?;
    for (source, layout) in instruction.sources.iter_mut().zip([ternary::SOURCE0, ternary::SOURCE1, ternary::SOURCE2]) {
        *source = register::<L>(layout.place.get(bits))?.vector(ternary_type(bits, layout.ty)?);
    }
    instruction.detail = Detail::Systolic(Systolic {
        depth: ternary::DEPTHS[ternary::SYSTOLIC_DEPTH.get(bits) as usize],
        repeat: ternary::SYSTOLIC_REPEAT.get(bits) as u8 + 1,
        halvings: [ternary::SYSTOLIC_HALVINGS1.get(bits) as u8, ternary::SYSTOLIC_HALVINGS2.get(bits) as u8],
    });
    Ok(())
}

/// A macro instruction's operands are whole registers, and their offset fields name `mme` registers.
fn move_macro_registers<L: Layout>(instruction: &mut Instruction) -> Result<()> {
    let take = |operand: &mut Operand| match operand {
        Operand::Register(register) if register.offset >> L::OFFSET_SHIFT <= NO_MACRO => {
            Ok(std::mem::take(&mut register.offset) >> L::OFFSET_SHIFT)
        }
        _ => Err(DecodeError::Reserved("macro register")),
    };
    instruction.macro_registers[0] = take(&mut instruction.destination.operand)?;
    for index in 0..instruction.used_sources().len() {
        instruction.macro_registers[index + 1] = take(&mut instruction.sources[index].operand)?;
        instruction.sources[index].region = Region::strided(1);
    }
    Ok(())
}

fn message<L: Layout>(bits: u128, instruction: &mut Instruction) -> Result<()> {
    let extended_in_address = send::EXTENDED_IN_ADDRESS.is_set(bits);
    instruction.detail = Detail::Send(Send {
        function: known(SharedFunction::from_code(fields::FUNCTION.get(bits) as u32), "shared function")?,
        descriptor: match send::DESCRIPTOR_IN_ADDRESS.is_set(bits) {
            true => Descriptor::Address(0),
            false => Descriptor::Immediate(send::DESCRIPTOR.get(bits) as u32),
        },
        extended: match extended_in_address {
            true => Descriptor::Address(send::EXTENDED_DWORD.get(bits) as u8),
            false => Descriptor::Immediate((send::EXTENDED_FROM_BIT_11.get(bits) as u32) << 11),
        },
        source1_length: send::SOURCE1_LENGTH.get(bits) as u8,
        surface_offset: extended_in_address && send::SURFACE_OFFSET.is_set(bits),
        end_of_thread: send::END_OF_THREAD.is_set(bits),
        serialize: L::SERIALIZE.is_set(bits),
    });
    let whole = |field: fields::Field| register::<L>(field.get(bits)).map(|register| register.at(0));
    instruction.destination = whole(fields::DESTINATION)?.destination(Type::UD);
    instruction.sources[0] = whole(fields::SOURCE0.place)?.vector(Type::UD);
    instruction.sources[1] = whole(fields::SOURCE1.place)?.vector(Type::UD);
    Ok(())
}

fn control_flow<L: Layout>(bits: u128, instruction: &mut Instruction) -> Result<()> {
    let mut targets = Branch { control: branch::CONTROL.is_set(bits), ..Branch::default() };
    if matches!(instruction.opcode, Opcode::Call | Opcode::Calla) {
        instruction.destination = register::<L>(fields::DESTINATION.get(bits))?.destination(Type::D);
    }
    if fields::SOURCE0.is_immediate.is_set(bits) {
        targets.jip = branch::JIP.get(bits) as i32;
        if instruction.opcode.has_uip() {
            targets.uip = branch::UIP.get(bits) as i32;
        }
    } else {
        let target = register::<L>(fields::SOURCE0.place.get(bits))?;
        instruction.sources[0] = known((target.file != File::Null).then_some(target), "target")?.scalar(Type::D);
    }
    instruction.detail = Detail::Branch(targets);
    Ok(())
}
