//! Which of an instruction's lanes run, and their bits in the flags.

use std::ops::Range;

use xebec_isa::{Instruction, Predicate, PredicateMode};

use crate::registers::{FLAGS, Registers};

/// What decides which of an instruction's lanes run. In its masks, bit 0 is the instruction's first lane.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gate {
    pub all_lanes: u32,
    pub first_lane: u8,
    no_mask: bool,
    /// The first lane's bit in the flag file.
    flag_bit: u8,
    predicate: Option<Predicate>,
}

impl Gate {
    pub fn new(instruction: &Instruction) -> Gate {
        Gate {
            all_lanes: ((1u64 << instruction.lanes.min(32)) - 1) as u32,
            first_lane: instruction.first_lane % 32,
            no_mask: instruction.no_mask,
            flag_bit: instruction.flag.0 % 8 * 16 + instruction.first_lane % 32,
            predicate: instruction.predicate,
        }
    }

    /// The lanes that control flow leaves on.
    #[inline(always)]
    pub fn running(&self, active_channels: u32) -> u32 {
        if self.no_mask { self.all_lanes } else { active_channels >> self.first_lane & self.all_lanes }
    }

    /// The lanes whose predicate holds.
    #[inline(always)]
    pub fn passing(&self, registers: &Registers) -> u32 {
        let Some(predicate) = self.predicate else { return self.all_lanes };
        let bits = match predicate.mode {
            PredicateMode::PerLane => self.flag_bits(registers, self.flag_bit),
            mode => self.combined(registers, mode),
        };
        (if predicate.inverted { !bits } else { bits }) & self.all_lanes
    }

    #[inline(always)]
    fn flag_bits(&self, registers: &Registers, bit: u8) -> u32 {
        (registers.element(FLAGS + usize::from(bit / 8), 8) >> (bit % 8)) as u32
    }

    fn combined(&self, registers: &Registers, mode: PredicateMode) -> u32 {
        let any = mode.code().is_multiple_of(2);
        let group = mode.group() as u8;
        if group == 1 {
            let [first, second] = [0, 32].map(|register| self.flag_bits(registers, register + self.flag_bit % 32));
            return if any { first | second } else { first & second };
        }
        let whole = u32::MAX >> (32 - group);
        (0..self.all_lanes.count_ones() as u8).fold(0, |passing, lane| {
            let bits = self.flag_bits(registers, (self.flag_bit + lane) / group * group) & whole;
            passing | u32::from(if any { bits != 0 } else { bits == whole }) << lane
        })
    }

    /// Puts a condition's results in the flag bits of the `enabled` lanes.
    #[inline(always)]
    pub fn set_flags(&self, registers: &mut Registers, enabled: u32, results: u32) {
        let (offset, shift) = (FLAGS + usize::from(self.flag_bit / 8), self.flag_bit % 8);
        let kept = registers.element(offset, 8) & !(u64::from(enabled) << shift);
        registers.set_element(offset, 8, kept | u64::from(results & enabled) << shift);
    }

    /// The bytes of the flag file that hold the lanes' bits, in whole groups of `group` bits.
    pub fn flag_bytes(&self, group: usize) -> Range<usize> {
        let (first, lanes) = (usize::from(self.flag_bit), self.all_lanes.count_ones() as usize);
        FLAGS + first / group * group / 8..FLAGS + (first + lanes).next_multiple_of(group).div_ceil(8)
    }
}

/// The positions of a mask's set bits, lowest first.
#[inline(always)]
pub(crate) fn lanes_of(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then_some(mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}
