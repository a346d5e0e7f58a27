//! A thread's registers. Every file is a range of one array of bytes, so that an operand is just an offset.

use std::ops::Range;

use xebec_isa::{File, Indirect, Instruction, Operand, Predicate, PredicateMode, Region, Register, Target, Type};

use crate::fault::{Executed, FaultKind, trap};

/// The general registers start at 0 and take at most 256 times 64 bytes.
pub(crate) const ACCUMULATORS: usize = 256 * 64;
pub(crate) const FLAGS: usize = ACCUMULATORS + 8 * 64;
pub(crate) const ADDRESSES: usize = FLAGS + 32;
/// From here on, the scoreboard does not track registers singly.
pub(crate) const STATE: usize = ADDRESSES + 32;
pub(crate) const CONTROL: usize = STATE + 16;
pub(crate) const CHANNEL_ENABLE: usize = CONTROL + 16;
pub(crate) const TIMESTAMP: usize = CHANNEL_ENABLE + 16;
pub(crate) const INSTRUCTION_POINTER: usize = TIMESTAMP + 20;
const SIZE: usize = INSTRUCTION_POINTER + 4;

/// The sizes of a kernel's register files.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub target: &'static Target,
    pub register_bytes: usize,
    pub general_bytes: usize,
}

impl Layout {
    pub fn new(target: &'static Target, general_registers: u32) -> Layout {
        let register_bytes = target.register_bytes as usize;
        Layout { target, register_bytes, general_bytes: general_registers as usize * register_bytes }
    }

    /// 2 with the large register file, and otherwise 1.
    fn scale(&self) -> usize {
        if self.general_bytes > self.target.register_count as usize * self.register_bytes { 2 } else { 1 }
    }

    /// Scoreboard tokens of a thread.
    pub fn token_count(&self) -> u32 {
        if self.scale() == 2 { self.target.large_token_count } else { self.target.token_count }
    }

    /// A file's offset, the size of each of its registers, and its whole size.
    #[inline(always)]
    fn extent(&self, file: File) -> Option<(usize, usize, usize)> {
        let wide = self.register_bytes;
        if file == File::General {
            return Some((0, wide, self.general_bytes));
        }
        Some(match file {
            File::Accumulator => (ACCUMULATORS, wide, self.target.accumulator_count as usize * wide * self.scale()),
            File::Flag => (FLAGS, 4, self.target.flag_count as usize * 4),
            File::Address => (ADDRESSES, 32, 32),
            File::State => (STATE, 16, 16),
            File::Control => (CONTROL, 12, 12),
            File::ChannelEnable => (CHANNEL_ENABLE, 4, 4),
            File::InstructionPointer => (INSTRUCTION_POINTER, 4, 4),
            File::Timestamp => (TIMESTAMP, 20, 20),
            _ => return None,
        })
    }

    /// Where a register is that [`Layout::locate`] has accepted.
    #[inline(always)]
    pub fn offset_of(&self, register: Register) -> usize {
        let (base, pitch, _) = self.extent(register.file).unwrap_or_default();
        base + usize::from(register.number) * pitch + usize::from(register.offset)
    }

    /// Where `bytes` bytes from `register` on are, if its file holds them.
    pub fn locate(&self, register: Register, bytes: usize) -> Executed<Range<usize>> {
        let Some((base, pitch, size)) = self.extent(register.file) else {
            return trap(FaultKind::Unsupported, format!("the register `{}` as an operand", register.file.name()));
        };
        let start = usize::from(register.number) * pitch + usize::from(register.offset);
        if start + bytes > size {
            let (name, last) = (register.file.name(), size / pitch - 1);
            return trap(FaultKind::InvalidInstruction, format!("an operand reaches beyond {name}{last}"));
        }
        Ok(base + start..base + start + bytes)
    }

    /// Where a direct operand's elements are, from the first byte to the last.
    pub fn span(&self, register: Register, region: Region, ty: Type, lanes: u8) -> Executed<Range<usize>> {
        if region.width == 0 || region.vertical == Region::ADDRESS_PER_ROW {
            return trap(FaultKind::InvalidInstruction, "a direct operand has an impossible region");
        }
        let last = (0..u32::from(lanes)).map(|lane| region.element(lane)).max().unwrap_or(0);
        self.locate(register, ((last + 1) * ty.bytes()) as usize)
    }

    /// The accumulator that `mach`, `mac` and `AccWrEn` imply: it lines up with the destination.
    pub fn implied_accumulator(&self, instruction: &Instruction) -> Register {
        let general = instruction.destination.operand.register().filter(|register| register.file == File::General);
        Register::ACCUMULATOR.at(general.map_or(0, |register| register.offset))
    }
}

/// The bytes of one thread's registers.
#[derive(Clone)]
pub(crate) struct Registers {
    pub bytes: Box<[u8; SIZE]>,
    /// [`Options::random_rounding`](crate::Options::random_rounding), which acts as a mode beside those in cr0.
    pub random_rounding: Option<u64>,
}

impl Registers {
    pub fn new() -> Registers {
        Registers { random_rounding: None, bytes: Box::new([0; SIZE]) }
    }

    #[inline(always)]
    pub fn array<const BYTES: usize>(&self, offset: usize) -> [u8; BYTES] {
        let mut bytes = [0; BYTES];
        bytes.copy_from_slice(&self.bytes[offset..offset + BYTES]);
        bytes
    }

    #[inline(always)]
    pub fn dword(&self, offset: usize) -> u32 {
        u32::from_le_bytes(self.array(offset))
    }

    #[inline(always)]
    pub fn set_dword(&mut self, offset: usize, value: u32) {
        self.bytes[offset..offset + 4].copy_from_slice(&value.to_le_bytes());
    }

    /// An element of 1, 2, 4 or 8 bytes, zero-extended.
    #[inline(always)]
    pub fn element(&self, offset: usize, bytes: usize) -> u64 {
        match bytes {
            1 => self.bytes[offset].into(),
            2 => u16::from_le_bytes(self.array(offset)).into(),
            4 => self.dword(offset).into(),
            _ => u64::from_le_bytes(self.array(offset)),
        }
    }

    #[inline(always)]
    pub fn set_element(&mut self, offset: usize, bytes: usize, value: u64) {
        match bytes {
            1 => self.bytes[offset] = value as u8,
            2 => self.bytes[offset..offset + 2].copy_from_slice(&(value as u16).to_le_bytes()),
            4 => self.set_dword(offset, value as u32),
            _ => self.bytes[offset..offset + 8].copy_from_slice(&value.to_le_bytes()),
        }
    }

    /// Where one lane's element of an indirect operand is.
    pub fn follow(&self, layout: &Layout, place: Indirect, region: Region, ty: Type, lane: u32) -> Executed<usize> {
        let width = u32::from(region.width.max(1));
        let (word, element) = if region.vertical == Region::ADDRESS_PER_ROW {
            (u32::from(place.address) + lane / width, lane % width * u32::from(region.horizontal))
        } else {
            (place.address.into(), Region { width: width as u8, ..region }.element(lane))
        };
        if word >= 16 {
            return trap(FaultKind::InvalidInstruction, "an indirect operand needs more addresses than a0 holds");
        }
        let address = self.element(ADDRESSES + 2 * word as usize, 2) as u16;
        let start = usize::from(address.wrapping_add_signed(place.offset)) + (element * ty.bytes()) as usize;
        if start + ty.bytes() as usize > layout.general_bytes {
            let detail = format!("a0.{word} leads to byte {start} of {} bytes of registers", layout.general_bytes);
            return trap(FaultKind::OutOfBounds, detail);
        }
        if !start.is_multiple_of(ty.bytes() as usize) {
            let detail = format!("a0.{word} leads to byte {start} of the registers, for the type {}", ty.name());
            return trap(FaultKind::Misaligned, detail);
        }
        Ok(start)
    }
}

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

/// Whether any operand is reached through a0.
pub(crate) fn is_indirect(instruction: &Instruction) -> bool {
    let sources = instruction.used_sources().iter().map(|source| source.operand);
    sources.chain([instruction.destination.operand]).any(|operand| matches!(operand, Operand::Indirect(_)))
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
