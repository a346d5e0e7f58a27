//! Compaction: an instruction whose groups of fields all appear in the hardware's tables fits in 64 bits.

use super::fields::{self, Field, compacted, tabled};
use super::layout::Layout;
use super::tables::{CompactionTables, Table};
use crate::{Format, Opcode, Type};

/// `None` for `math` too, and for `madm` in the narrow layout: Intel's decoder knows no compacted form of them.
fn format<L: Layout>(bits: u128) -> Option<Format> {
    let opcode = match fields::OPCODE.get(bits) {
        fields::MULTIPLY_LOW => Opcode::Mach,
        code => Opcode::from_code(code as u32)?,
    };
    (opcode != Opcode::Math && (opcode != Opcode::Madm || L::IS_WIDE)).then(|| opcode.format())
}

/// The type of the immediate of an instruction with fewer than three sources, if it has one.
fn immediate_type(bits: u128) -> Option<Type> {
    let source = [&fields::SOURCE0, &fields::SOURCE1].into_iter().find(|source| source.is_immediate.is_set(bits))?;
    fields::immediate_type(source.ty.get(bits))
}

/// The 32-bit immediate field that 12 compacted bits stand for. Floats keep their top bits, and integers their lowest.
fn expand_immediate(ty: Type, short: u32) -> Option<u32> {
    let signed = ((short << 20) as i32 >> 20) as u32;
    let twice = |half: u32| (half & 0xffff) * 0x1_0001;
    match ty {
        Type::F => Some(short << 20),
        Type::HF => Some(twice(short << 4)),
        Type::UD | Type::UV | Type::V | Type::VF => Some(short),
        Type::UW => Some(twice(short)),
        Type::D => Some(signed),
        Type::W => Some(twice(signed)),
        _ => None,
    }
}

/// Moves fields from the full encoding to the compacted one.
struct Compactor {
    /// The bits of the full encoding that have no place yet.
    rest: u128,
    short: u128,
}

impl Compactor {
    #[inline(always)]
    fn take(&mut self, field: Field) -> u64 {
        let value = field.get(self.rest);
        self.rest &= !field.mask();
        value
    }

    #[inline(always)]
    fn copy(&mut self, from: Field, to: Field) {
        self.short |= to.put(self.take(from));
    }

    #[inline(always)]
    fn look_up(&mut self, from: Field, table: &Table, to: Field) -> Option<()> {
        self.short |= to.put(table.index(self.take(from))?);
        Some(())
    }
}

/// The compacted form of a full encoding, if it has one. Like IGC, we leave sends, branches and `nop` whole.
pub(super) fn compact<L: Layout>(bits: u128, tables: &CompactionTables) -> Option<u64> {
    let mut state = Compactor { rest: bits, short: fields::COMPACTED.put(true) };
    match format::<L>(bits)? {
        Format::Bare | Format::Send | Format::Branch => return None,
        format @ (Format::Ternary | Format::Systolic) => {
            let (control, sources) = tables.of_three_sources(format);
            state.look_up(L::TERNARY_CONTROL_TABLE.value, control, L::TERNARY_CONTROL_TABLE.index)?;
            state.look_up(tabled::TERNARY_SOURCES, sources, L::TERNARY_SOURCES_INDEX)?;
            state.look_up(tabled::TERNARY_OFFSETS, &tables.ternary_offsets, L::TERNARY_OFFSETS_INDEX)?;
            state.copy(tabled::SOURCE1_NUMBER, compacted::SOURCE1_NUMBER);
            state.copy(tabled::SOURCE2_NUMBER, compacted::SOURCE2_NUMBER);
        }
        Format::Sync | Format::Unary | Format::Binary => {
            state.look_up(L::CONTROL_TABLE.value, &tables.control, L::CONTROL_TABLE.index)?;
            if let Some(ty) = immediate_type(bits) {
                let value = state.take(fields::IMMEDIATE) as u32;
                let short = if matches!(ty, Type::F | Type::HF) { value >> 20 } else { value & 0xfff };
                if expand_immediate(ty, short)? != value {
                    return None;
                }
                state.short |= compacted::IMMEDIATE.put(short);
            } else {
                state.look_up(L::SOURCE1_VALUE, &tables.source1, compacted::SOURCE1)?;
                state.copy(tabled::SOURCE1_NUMBER, compacted::SOURCE1_NUMBER);
            }
            state.look_up(tabled::TYPES, &tables.types, L::TYPES_INDEX)?;
            state.look_up(L::OFFSETS_TABLE.value, &tables.offsets, L::OFFSETS_TABLE.index)?;
            state.look_up(L::SOURCE0_TABLE.value, &tables.source0, L::SOURCE0_TABLE.index)?;
        }
    }
    state.copy(fields::OPCODE, fields::OPCODE);
    state.copy(L::ANNOTATION, L::ANNOTATION);
    state.copy(fields::BREAKPOINT, compacted::BREAKPOINT);
    state.copy(tabled::DESTINATION_NUMBER, L::COMPACTED_DESTINATION);
    state.copy(tabled::SOURCE0_NUMBER, compacted::SOURCE0_NUMBER);
    (state.rest == 0).then_some(state.short as u64)
}

/// The full encoding that a compacted one stands for.
pub(super) fn expand<L: Layout>(short: u64, tables: &CompactionTables) -> Option<u128> {
    let short = u128::from(short);
    let copy = |from: Field, to: Field| to.put(from.get(short));
    let look_up = |from: Field, table: &Table, to: Field| to.put(table.value(from.get(short)));
    let mut bits = copy(fields::OPCODE, fields::OPCODE)
        | copy(L::ANNOTATION, L::ANNOTATION)
        | copy(compacted::BREAKPOINT, fields::BREAKPOINT)
        | copy(L::COMPACTED_DESTINATION, tabled::DESTINATION_NUMBER)
        | copy(compacted::SOURCE0_NUMBER, tabled::SOURCE0_NUMBER)
        | copy(compacted::SOURCE1_NUMBER, tabled::SOURCE1_NUMBER);
    if let format @ (Format::Ternary | Format::Systolic) = format::<L>(short)? {
        let (control, sources) = tables.of_three_sources(format);
        return Some(
            bits | look_up(L::TERNARY_CONTROL_TABLE.index, control, L::TERNARY_CONTROL_TABLE.value)
                | look_up(L::TERNARY_SOURCES_INDEX, sources, tabled::TERNARY_SOURCES)
                | look_up(L::TERNARY_OFFSETS_INDEX, &tables.ternary_offsets, tabled::TERNARY_OFFSETS)
                | copy(compacted::SOURCE2_NUMBER, tabled::SOURCE2_NUMBER),
        );
    }
    bits |= look_up(L::CONTROL_TABLE.index, &tables.control, L::CONTROL_TABLE.value)
        | look_up(L::TYPES_INDEX, &tables.types, tabled::TYPES)
        | look_up(L::OFFSETS_TABLE.index, &tables.offsets, L::OFFSETS_TABLE.value)
        | look_up(L::SOURCE0_TABLE.index, &tables.source0, L::SOURCE0_TABLE.value)
        | look_up(compacted::SOURCE1, &tables.source1, L::SOURCE1_VALUE);
    if let Some(ty) = immediate_type(bits) {
        let value = expand_immediate(ty, compacted::IMMEDIATE.get(short) as u32)?;
        bits = bits & !fields::IMMEDIATE.mask() | fields::IMMEDIATE.put(value);
    }
    Some(bits)
}
