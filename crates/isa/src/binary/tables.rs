//! The hardware's compaction tables: the values that each index of a compacted instruction stands for.
//!
//! `fields.rs` says which bits of the full encoding a value is made of. The values are those of Intel's GED library
//! (`ged_compaction_tables.cpp`) and Mesa (`gen_compact.cpp`).

/// Marks a slot that no value hashes to.
const EMPTY: u8 = u8::MAX;

/// One table, with a perfect hash from value to index that is found while Xebec itself compiles.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Table {
    values: &'static [u64],
    multiplier: u64,
    slots: [u8; 256],
}

impl Table {
    const fn new(values: &'static [u64]) -> Table {
        let mut multiplier = 0x9e37_79b9_7f4a_7c15_u64;
        'search: loop {
            multiplier = multiplier.wrapping_mul(0x2545_f491_4f6c_dd1d);
            let mut slots = [EMPTY; 256];
            let mut index = 0;
            while index < values.len() {
                let slot = Table::slot(multiplier, values[index]);
                if slots[slot] != EMPTY {
                    continue 'search;
                }
                slots[slot] = index as u8;
                index += 1;
            }
            return Table { values, multiplier, slots };
        }
    }

    const fn slot(multiplier: u64, value: u64) -> usize {
        (value.wrapping_mul(multiplier) >> 56) as usize
    }

    /// Every table is as long as its index field allows.
    pub(super) fn value(&self, index: u64) -> u64 {
        self.values[index as usize]
    }

    #[inline]
    pub(super) fn index(&self, value: u64) -> Option<u64> {
        let index = self.slots[Table::slot(self.multiplier, value)];
        (self.values.get(usize::from(index)) == Some(&value)).then_some(index.into())
    }
}

/// The compaction tables of one generation.
#[derive(Debug, PartialEq, Eq)]
pub struct CompactionTables {
    pub(super) control: Table,
    pub(super) types: Table,
    pub(super) offsets: Table,
    pub(super) source0: Table,
    pub(super) source1: Table,
    pub(super) ternary_control: Table,
    pub(super) ternary_sources: Table,
    pub(super) ternary_offsets: Table,
}

pub(crate) static XE_HPG_TABLES: CompactionTables = CompactionTables {
    control: Table::new(&[
        0x00004, 0x00003, 0x02000, 0x02004, 0x02003, 0x80004, 0x00024, 0xa0004, 0x00000, 0x10004, 0x00013, 0x60004,
        0x20004, 0x22004, 0x40004, 0x00104, 0xa0003, 0x00184, 0x02001, 0x00144, 0x001c4, 0x82004, 0x00023, 0x00033,
        0xa2004, 0x80003, 0x22000, 0x10003, 0xa0084, 0x20003, 0x08003, 0x02024,
    ]),
    types: Table::new(&[
        0xd6954, 0x06954, 0x02b54, 0x56d54, 0xd4954, 0xd2954, 0x54d54, 0x00800, 0xd0954, 0x2eccc, 0xb68cc, 0x52d54,
        0x96844, 0x50d54, 0x36ccc, 0x16c44, 0x07154, 0x2cccc, 0x00822, 0x02844, 0x26c2a, 0x0ec22, 0x97044, 0x0694c,
        0x8c8cc, 0x06854, 0x2ec4c, 0x02822, 0x06834, 0x06814, 0x068d4, 0x02954,
    ]),
    offsets: Table::new(&[
        0x0000, 0x4000, 0x1000, 0x3000, 0x0080, 0x2000, 0x5000, 0x0008, 0x0100, 0x6000, 0x7000, 0x0200, 0x0004, 0x0300,
        0x0280, 0x0180, 0x0380, 0x001c, 0x0010, 0x000c, 0x0018, 0x0014, 0x0002, 0x0140, 0x0040, 0x0084, 0x005c, 0x0042,
        0x018c, 0x0020, 0x0060, 0x6300,
    ]),
    source0: Table::new(&[
        0x100, 0x000, 0x102, 0x101, 0x002, 0x200, 0x240, 0x340, 0x300, 0x103, 0x001, 0xf10, 0x460, 0x140, 0x448, 0x202,
    ]),
    source1: Table::new(&[
        0x040, 0x000, 0x840, 0x800, 0x440, 0x8d0, 0x080, 0x0d0, 0x0c0, 0xc40, 0x400, 0xc00, 0x118, 0x880, 0x809, 0x844,
    ]),
    ternary_control: Table::new(&[
        0x094540004,
        0x094540003,
        0x090540003,
        0x094542003,
        0x090542003,
        0x090540013,
        0x094540013,
        0x090542013,
        0x094542013,
        0x094542004,
        0x090540004,
        0x094550004,
        0x094540024,
        0x090542004,
        0x094542000,
        0x094550003,
        0x090542023,
        0x090542033,
        0x094542023,
        0x094542033,
        0x090540033,
        0x090540023,
        0x027cc0003,
        0x007cc4003,
        0x127cc4003,
        0x107cc4003,
        0x127cc0003,
        0x007cc0003,
        0x027cc4003,
        0x107cc0003,
        0x16f544003,
        0x16f540003,
    ]),
    ternary_sources: Table::new(&[
        0x120300, 0x120201, 0x160301, 0x120301, 0x160101, 0x160309, 0x140301, 0x160300, 0x100300, 0x160b01, 0x162301,
        0x160100, 0x100301, 0x122300, 0x122301, 0x120309, 0x120101, 0x120308, 0x120100, 0x162300, 0x120b00, 0x140300,
        0x120b01, 0x160b09, 0x122100, 0x120900, 0x122900, 0x121100, 0x121900, 0x120500, 0x121500, 0x122500,
    ]),
    ternary_offsets: Table::new(&[
        0x00000, 0x20000, 0x00180, 0xa0000, 0x80380, 0x60000, 0x40000, 0x02000, 0x01000, 0xc0000, 0x80000, 0xe0000,
        0x06000, 0x00080, 0x04000, 0x03000, 0x05000, 0x07000, 0x00100, 0x00200, 0x00300, 0x00280, 0x00380, 0xc0380,
        0x20100, 0x20180, 0x40180, 0x80300, 0x80280, 0x60080, 0xa0380, 0x40080,
    ]),
};
