//! Sets of slots. Only the large register file has more than one word's worth, so only it pays for two.

use std::ops::{BitAnd, BitOr, Not};

use crate::machine::Slots;

pub trait SlotSet: Copy + Eq + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self> {
    const NONE: Self;

    fn one(slot: u8) -> Self;
    /// The slots from this one on.
    fn starting_at(first: u32) -> Self;
    fn has(self, slot: u8) -> bool;
    fn count(self) -> u32;
    fn take_first(&mut self) -> Option<u8>;
    /// Each slot's predecessor.
    fn shifted_down(self) -> Self;
    /// Those that a group with calls can have.
    fn low(self) -> Slots;

    fn run(first: u8, length: usize) -> Self {
        Self::starting_at(first.into()) & !Self::starting_at(u32::from(first) + length as u32)
    }

    fn members(mut self) -> impl Iterator<Item = u8> {
        std::iter::from_fn(move || self.take_first())
    }
}

impl SlotSet for Slots {
    const NONE: Self = 0;

    fn one(slot: u8) -> Self {
        1 << slot
    }

    fn starting_at(first: u32) -> Self {
        Self::MAX.unbounded_shl(first)
    }

    fn has(self, slot: u8) -> bool {
        self >> slot & 1 != 0
    }

    fn count(self) -> u32 {
        self.count_ones()
    }

    fn take_first(&mut self) -> Option<u8> {
        let slot = (*self != 0).then(|| self.trailing_zeros() as u8);
        *self &= self.wrapping_sub(1);
        slot
    }

    fn shifted_down(self) -> Self {
        self >> 1
    }

    fn low(self) -> Slots {
        self
    }
}

/// The lower slots, and the upper.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ManySlots(Slots, Slots);

const HALF: u8 = Slots::BITS as u8;

impl SlotSet for ManySlots {
    const NONE: Self = Self(0, 0);

    fn one(slot: u8) -> Self {
        slot.checked_sub(HALF).map_or_else(|| Self(1 << slot, 0), |upper| Self(0, 1 << upper))
    }

    fn starting_at(first: u32) -> Self {
        Self(Slots::starting_at(first), Slots::starting_at(first.saturating_sub(Slots::BITS)))
    }

    fn has(self, slot: u8) -> bool {
        self & Self::one(slot) != Self::NONE
    }

    fn count(self) -> u32 {
        self.0.count_ones() + self.1.count_ones()
    }

    fn take_first(&mut self) -> Option<u8> {
        self.0.take_first().or_else(|| Some(HALF + self.1.take_first()?))
    }

    fn shifted_down(self) -> Self {
        Self(self.0 >> 1 | self.1 << (HALF - 1), self.1 >> 1)
    }

    fn low(self) -> Slots {
        self.0
    }
}

impl BitAnd for ManySlots {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0, self.1 & other.1)
    }
}

impl BitOr for ManySlots {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0, self.1 | other.1)
    }
}

impl Not for ManySlots {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0, !self.1)
    }
}
