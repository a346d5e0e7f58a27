//! A thread's registers. Every file is a range of one array of bytes, so that an operand is just an offset.

use std::ops::Range;

use xebec_isa::{File, Indirect, Instruction, Region, Register, Target, Type};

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
