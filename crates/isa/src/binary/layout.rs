//! The two layouts of an instruction. Xe-HPC widened the scoreboard field and the flag's number, and made offsets count
//! words; it paid with AccWrEn, the groups of a predicate and the channel offset's lowest bit.
//!
//! The positions are those of `Xe` and `Xe2` in Mesa's `gen/xe.json`, checked against iga64. They are constants of a
//! type, so that each layout gets an encoder of its own with plain shifts.

use super::fields::{self, ABSENT, Field, SourceFields, field};
use crate::Target;

/// A compaction table's value in the full encoding, and its index in the compacted one.
#[derive(Clone, Copy)]
pub(super) struct Indexed {
    pub value: Field,
    pub index: Field,
}

pub(super) trait Layout {
    const IS_WIDE: bool;
    const ANNOTATION: Field;
    const LANES: Field;
    const FIRST_LANE: Field;
    /// The lanes that `FIRST_LANE` counts in.
    const LANE_STEP: u8;
    const FLAG: Field;
    const PREDICATE: Field;
    const WRITES_ACCUMULATOR: Field;
    const SERIALIZE: Field;
    const DESTINATION_ODD_BYTE: Field;
    const SOURCE0: SourceFields;
    const SOURCE1: SourceFields;
    /// The code of a region's `vertical` when each row has its own address.
    const ADDRESS_PER_ROW: u64;
    /// The logarithm of the bytes that an operand's offset counts in.
    const OFFSET_SHIFT: u32 = Self::IS_WIDE as u32;

    const COMPACTED_DESTINATION: Field;
    const CONTROL_TABLE: Indexed;
    const TYPES_INDEX: Field;
    const OFFSETS_TABLE: Indexed;
    const SOURCE0_TABLE: Indexed;
    const SOURCE1_VALUE: Field;
    const TERNARY_CONTROL_TABLE: Indexed;
    const TERNARY_SOURCES_INDEX: Field;
    const TERNARY_OFFSETS_INDEX: Field;
}

/// Whether the target's layout is [`Wide`].
pub(crate) fn is_wide(target: &Target) -> bool {
    target.register_bytes == 64
}

/// With registers of 32 bytes.
pub(super) struct Narrow;

impl Layout for Narrow {
    const IS_WIDE: bool = false;
    const ANNOTATION: Field = field!(15:8);
    const LANES: Field = field!(18:16);
    const FIRST_LANE: Field = field!(21:19);
    const LANE_STEP: u8 = 4;
    const FLAG: Field = field!(23:22);
    const PREDICATE: Field = field!(27:24);
    const WRITES_ACCUMULATOR: Field = field!(33:33);
    const SERIALIZE: Field = field!(33:33);
    const DESTINATION_ODD_BYTE: Field = ABSENT;
    const SOURCE0: SourceFields = fields::SOURCE0;
    const SOURCE1: SourceFields = fields::SOURCE1;
    const ADDRESS_PER_ROW: u64 = 15;

    const COMPACTED_DESTINATION: Field = field!(23:16);
    const CONTROL_TABLE: Indexed = Indexed { value: field!(95:92, 34:31, 28:16), index: field!(28:24) };
    const TYPES_INDEX: Field = field!(34:30);
    const OFFSETS_TABLE: Indexed = Indexed { value: field!(103:99, 71:67, 55:51), index: field!(39:35) };
    const SOURCE0_TABLE: Indexed = Indexed { value: field!(87:80, 65:64, 45:44), index: field!(51:48) };
    const SOURCE1_VALUE: Field = field!(121:112, 97:96);
    const TERNARY_CONTROL_TABLE: Indexed =
        Indexed { value: field!(95:92, 90:88, 82:80, 50:48, 42:36, 34:31, 28:16), index: field!(28:24) };
    const TERNARY_SOURCES_INDEX: Field = field!(34:30);
    const TERNARY_OFFSETS_INDEX: Field = field!(39:35);
}

/// With registers of 64 bytes.
pub(super) struct Wide;

impl Layout for Wide {
    const IS_WIDE: bool = true;
    const ANNOTATION: Field = field!(17:8);
    const LANES: Field = field!(20:18);
    const FIRST_LANE: Field = field!(25:24);
    const LANE_STEP: u8 = 8;
    const FLAG: Field = field!(23:21);
    const PREDICATE: Field = field!(27:26);
    const WRITES_ACCUMULATOR: Field = ABSENT;
    const SERIALIZE: Field = ABSENT;
    const DESTINATION_ODD_BYTE: Field = field!(33:33);
    const SOURCE0: SourceFields = SourceFields { vertical: field!(86:84), odd_byte: field!(87:87), ..fields::SOURCE0 };
    const SOURCE1: SourceFields = SourceFields { vertical: field!(118:116), ..fields::SOURCE1 };
    const ADDRESS_PER_ROW: u64 = 7;

    const COMPACTED_DESTINATION: Field = field!(39:32);
    const CONTROL_TABLE: Indexed = Indexed { value: field!(95:92, 34:34, 32:31, 28:18), index: field!(22:18) };
    const TYPES_INDEX: Field = field!(31:30, 28:26);
    const OFFSETS_TABLE: Indexed = Indexed { value: field!(87:87, 71:67, 55:51, 33:33), index: field!(51:48) };
    const SOURCE0_TABLE: Indexed = Indexed { value: field!(86:80, 65:64, 45:44), index: field!(25:23) };
    const SOURCE1_VALUE: Field = field!(121:120, 118:112, 103:99, 97:96);
    const TERNARY_CONTROL_TABLE: Indexed =
        Indexed { value: field!(95:92, 90:88, 82:80, 50:48, 42:36, 34:34, 32:31, 28:18), index: field!(21:18) };
    const TERNARY_SOURCES_INDEX: Field = field!(25:22);
    const TERNARY_OFFSETS_INDEX: Field = field!(31:30, 28:26);
}
