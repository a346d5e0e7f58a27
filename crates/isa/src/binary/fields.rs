//! Where each field lies in the 128 bits of an instruction and in the 64 of a compacted one, and the codes of types.
//!
//! The positions are those of Mesa's `gen/xe.json`, checked against iga64. Those that moved when registers grew to
//! 64 bytes are in `layout.rs`.

use crate::Type;

/// A field's pieces as (highest bit, lowest bit), the most significant piece first.
#[derive(Clone, Copy)]
pub(super) struct Field(pub &'static [(u32, u32)]);

const fn ones(count: u32) -> u64 {
    u64::MAX >> (64 - count)
}

// The fields are constants, so inlining turns these loops into a few shifts.
impl Field {
    #[inline(always)]
    pub(super) fn get(self, bits: u128) -> u64 {
        let mut value = 0;
        for &(high, low) in self.0 {
            value = value << (high - low + 1) | (bits >> low) as u64 & ones(high - low + 1);
        }
        value
    }

    #[inline(always)]
    pub(super) fn is_set(self, bits: u128) -> bool {
        self.get(bits) != 0
    }

    /// An instruction that has the low bits of `value` in this field, and zeros elsewhere.
    #[inline(always)]
    pub(super) fn put(self, value: impl Into<u64>) -> u128 {
        let (mut value, mut bits) = (value.into(), 0);
        for &(high, low) in self.0.iter().rev() {
            bits |= u128::from(value & ones(high - low + 1)) << low;
            value >>= high - low + 1;
        }
        bits
    }

    #[inline(always)]
    pub(super) fn mask(self) -> u128 {
        self.put(u64::MAX)
    }
}

macro_rules! field {
    ($($high:literal : $low:literal),+) => { Field(&[$(($high, $low)),+]) };
}

pub(super) use field;

macro_rules! fields {
    ($($name:ident = $($high:literal : $low:literal),+;)*) => {
        $(pub(in crate::binary) const $name: Field = field!($($high:$low),+);)*
    };
}

// Of every instruction.
fields! {
    OPCODE = 6:0;
    PREDICATE_INVERTED = 28:28;
    COMPACTED = 29:29;
    BREAKPOINT = 30:30;
    NO_MASK = 31:31;
    ATOMIC = 32:32;
}

// Of arithmetic. `FUNCTION` holds the condition modifier, or the function of `math`, `sync` or `send`.
fields! {
    SATURATE = 34:34;
    DESTINATION_INDIRECT = 35:35;
    DESTINATION_TYPE = 39:36;
    DESTINATION_STRIDE = 49:48;
    DESTINATION = 63:50;
    FUNCTION = 95:92;
    IMMEDIATE = 127:96;
    IMMEDIATE_HIGH = 95:64;
}

/// Within the 14 bits of an operand's place.
pub(super) mod place {
    use super::Field;
    fields! {
        IS_GENERAL = 0:0;
        OFFSET = 5:1;
        NUMBER = 13:6;
        INDIRECT_OFFSET = 9:0;
        INDIRECT_ADDRESS = 13:10;
    }
}

/// One source's fields. A field that the source does not have is empty, and reads as zero.
pub(super) struct SourceFields {
    pub place: Field,
    pub ty: Field,
    pub absolute: Field,
    pub negate: Field,
    pub is_immediate: Field,
    pub immediate: Field,
    pub is_indirect: Field,
    pub vertical: Field,
    pub width: Field,
    pub horizontal: Field,
    /// The lowest bit of the offset, where the place counts words.
    pub odd_byte: Field,
}

pub(super) const ABSENT: Field = Field(&[]);

pub(super) const SOURCE0: SourceFields = SourceFields {
    place: field!(79:66),
    ty: field!(43:40),
    absolute: field!(44:44),
    negate: field!(45:45),
    is_immediate: field!(46:46),
    immediate: IMMEDIATE,
    is_indirect: field!(80:80),
    vertical: field!(87:84),
    width: field!(83:81),
    horizontal: field!(65:64),
    odd_byte: ABSENT,
};

pub(super) const SOURCE1: SourceFields = SourceFields {
    place: field!(111:98),
    ty: field!(91:88),
    absolute: field!(120:120),
    negate: field!(121:121),
    is_immediate: field!(47:47),
    immediate: IMMEDIATE,
    is_indirect: field!(112:112),
    vertical: field!(119:116),
    width: field!(115:113),
    horizontal: field!(97:96),
    odd_byte: ABSENT,
};

/// Of instructions with three sources.
pub(super) mod ternary {
    use super::{ABSENT, Field, SourceFields};
    fields! {
        DESTINATION_TYPE = 38:36;
        IS_FLOAT = 39:39;
        DESTINATION_STRIDE = 48:48;
        BOOLEAN_CONDITION = 45:44;
        BOOLEAN_TABLE = 95:92, 87:84;
        SYSTOLIC_REPEAT = 45:43;
        SYSTOLIC_DEPTH = 49:48;
        SYSTOLIC_HALVINGS1 = 87:86;
        SYSTOLIC_HALVINGS2 = 85:84;
    }

    pub(in crate::binary) const SOURCE0: SourceFields = SourceFields {
        ty: field!(42:40),
        immediate: field!(79:64),
        is_indirect: ABSENT,
        vertical: field!(43:43, 35:35),
        width: ABSENT,
        ..super::SOURCE0
    };

    pub(in crate::binary) const SOURCE1: SourceFields = SourceFields {
        ty: field!(90:88),
        absolute: field!(86:86),
        negate: field!(87:87),
        is_immediate: ABSENT,
        immediate: ABSENT,
        is_indirect: ABSENT,
        vertical: field!(91:91, 83:83),
        width: ABSENT,
        ..super::SOURCE1
    };

    pub(in crate::binary) const SOURCE2: SourceFields = SourceFields {
        place: field!(127:114),
        ty: field!(82:80),
        absolute: field!(84:84),
        negate: field!(85:85),
        is_immediate: field!(47:47),
        immediate: field!(127:112),
        is_indirect: ABSENT,
        vertical: ABSENT,
        width: ABSENT,
        horizontal: field!(113:112),
        odd_byte: ABSENT,
    };

    /// The vertical strides, by code.
    pub(in crate::binary) const VERTICALS: [u8; 4] = [0, 1, 4, 8];
    /// `bfn` has only these condition modifiers, by code.
    pub(in crate::binary) const BOOLEAN_CONDITIONS: [Option<crate::Condition>; 4] =
        [None, Some(crate::Condition::Equal), Some(crate::Condition::Greater), Some(crate::Condition::Less)];
    /// The systolic depths, by code.
    pub(in crate::binary) const DEPTHS: [u8; 4] = [16, 2, 4, 8];
}

/// Of `send`. Its operands have no offset: those bits hold the lengths.
pub(super) mod send {
    use super::Field;
    fields! {
        END_OF_THREAD = 34:34;
        DESCRIPTOR_IN_ADDRESS = 48:48;
        EXTENDED_IN_ADDRESS = 49:49;
        DESCRIPTOR = 123:122, 71:67, 55:51, 121:113, 91:81;
        EXTENDED_FROM_BIT_11 = 127:124, 97:96, 65:64, 47:35;
        EXTENDED_DWORD = 42:40;
        SURFACE_OFFSET = 39:39;
        SOURCE1_LENGTH = 103:99;
    }
}

/// Of control flow.
pub(super) mod branch {
    use super::Field;
    fields! {
        CONTROL = 33:33;
        JIP = 127:96;
        UIP = 95:64;
    }
}

/// The bits of the full encoding that make up a compaction table's value, and the register numbers.
pub(super) mod tabled {
    use super::Field;
    fields! {
        TYPES = 98:98, 91:88, 66:66, 50:46, 43:35;
        TERNARY_SOURCES = 114:112, 98:96, 91:91, 87:83, 66:64, 47:43, 35:35;
        TERNARY_OFFSETS = 119:115, 103:99, 71:67, 55:51;
        DESTINATION_NUMBER = 63:56;
        SOURCE0_NUMBER = 79:72;
        SOURCE1_NUMBER = 111:104;
        SOURCE2_NUMBER = 127:120;
    }
}

/// Of the compacted encoding. The opcode, the annotation and `COMPACTED` are where the full one has them.
pub(super) mod compacted {
    use super::Field;
    fields! {
        BREAKPOINT = 7:7;
        SOURCE0_NUMBER = 47:40;
        SOURCE1 = 55:52;
        SOURCE2_NUMBER = 55:48;
        SOURCE1_NUMBER = 63:56;
        IMMEDIATE = 63:52;
    }
}

/// The opcode of `macl`: where there is no AccWrEn, it stands for `mach` without it.
pub(super) const MULTIPLY_LOW: u64 = 0x53;

/// The types of registers, by code. Three-source instructions share the top bit among their operands.
const TYPES: [Option<Type>; 16] = {
    use Type::*;
    let (signed, float) = (4, 8);
    let mut types = [None; 16];
    (types[0], types[1], types[2], types[3]) = (Some(UB), Some(UW), Some(UD), Some(UQ));
    (types[signed], types[signed + 1], types[signed + 2], types[signed + 3]) = (Some(B), Some(W), Some(D), Some(Q));
    (types[float + 1], types[float + 2], types[float + 3], types[float + 5]) = (Some(HF), Some(F), Some(DF), Some(BF));
    types
};

/// No immediate is a byte, so the packed vectors take those codes.
const PACKED_TYPES: [(usize, Type); 3] = [(0, Type::UV), (4, Type::V), (8, Type::VF)];

const TYPE_CODES: [u8; 15] = {
    let mut codes = [0; 15];
    let mut index = 0;
    while index < TYPES.len() {
        if let Some(ty) = TYPES[index] {
            codes[ty as usize] = index as u8;
        }
        if index < PACKED_TYPES.len() {
            codes[PACKED_TYPES[index].1 as usize] = PACKED_TYPES[index].0 as u8;
        }
        index += 1;
    }
    codes
};

pub(super) fn type_code(ty: Type) -> u8 {
    TYPE_CODES[ty as usize]
}

pub(super) fn register_type(code: u64) -> Option<Type> {
    TYPES[code as usize]
}

pub(super) fn immediate_type(code: u64) -> Option<Type> {
    PACKED_TYPES.iter().find(|packed| packed.0 as u64 == code).map(|packed| packed.1).or(register_type(code))
}
