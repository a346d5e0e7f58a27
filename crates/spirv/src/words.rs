//! The physical layout of a module (section 2.3): its header, instructions and strings.

use std::borrow::Cow;
use std::ffi::CStr;
use std::fmt;

use spirv::{MAGIC_NUMBER, Op};

use crate::error::{Error, Result, bail, ensure, problem};

pub const HEADER_WORDS: usize = 5;

/// The largest id bound that every consumer must accept (section 2.17). A larger module may have one id a word.
const UNIVERSAL_ID_BOUND: usize = 0x3f_ffff;

/// Whether the bytes start as SPIR-V of either byte order does.
pub fn is_spirv(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC_NUMBER.to_le_bytes()) || bytes.starts_with(&MAGIC_NUMBER.to_be_bytes())
}

/// The words of a module whose header is sound. They are copied only if their alignment or byte order demands it.
pub fn from_bytes(bytes: &[u8]) -> Result<Cow<'_, [u32]>> {
    ensure!(is_spirv(bytes), "this is not SPIR-V: it does not start with the magic number");
    let (words, rest) = bytes.as_chunks::<4>();
    ensure!(words.len() >= HEADER_WORDS, "the module is cut short inside its header");
    ensure!(rest.is_empty(), "the module is cut short or padded: its {} bytes are not whole words", bytes.len());
    ensure!(u32::try_from(bytes.len()).is_ok(), "modules of 4 GB or more are not supported");
    let words: Cow<[u32]> = match bytemuck::try_cast_slice(bytes) {
        Ok(native @ [MAGIC_NUMBER, ..]) => native.into(),
        _ if words[0] == MAGIC_NUMBER.to_le_bytes() => words.iter().map(|&word| u32::from_le_bytes(word)).collect(),
        _ => words.iter().map(|&word| u32::from_be_bytes(word)).collect(),
    };
    let [_, major, minor, _] = words[1].to_be_bytes();
    ensure!(major == 1 && minor <= 6, "SPIR-V {major}.{minor} is not supported: versions 1.0 to 1.6 are");
    let bound = id_bound(&words);
    let limit = UNIVERSAL_ID_BOUND.max(words.len());
    ensure!(bound <= limit, "the id bound is {bound}; for a module of this size the limit is {limit}");
    Ok(words)
}

pub fn id_bound(words: &[u32]) -> usize {
    words[3] as usize
}

/// One instruction, in place.
#[derive(Clone, Copy, Debug)]
pub struct Instruction<'a> {
    pub opcode: u16,
    /// In words, from the start of the module.
    pub offset: u32,
    /// Every word but the first.
    pub operands: &'a [u32],
}

impl<'a> Instruction<'a> {
    /// The instruction that starts at a word of the module.
    #[inline]
    pub fn at(words: &'a [u32], offset: u32) -> Result<Self, Error> {
        let start = offset as usize;
        let Some(&first) = words.get(start) else { bail!("the module is cut short inside a function") };
        let (opcode, length) = (first as u16, first as usize >> 16);
        match words.get(start + 1..start + length) {
            Some(operands) => Ok(Self { opcode, offset, operands }),
            None => {
                let cause = if length == 0 { "has a length of zero" } else { "is cut short by the end of the module" };
                Err(problem!("the instruction {cause}").at(Self { opcode, offset, operands: &[] }))
            }
        }
    }

    /// Where the next instruction starts.
    #[inline]
    pub fn end(self) -> u32 {
        self.offset + 1 + self.operands.len() as u32
    }

    #[inline]
    pub fn is(self, op: Op) -> bool {
        u32::from(self.opcode) == op as u32
    }

    #[inline]
    pub fn op(self) -> Result<Op> {
        Op::from_u32(self.opcode.into()).ok_or_else(|| problem!("the opcode {} is not known", self.opcode))
    }
}

impl fmt::Display for Instruction<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.op() {
            Ok(op) => write!(formatter, "Op{op:?}")?,
            Err(_) => formatter.write_str("the instruction")?,
        }
        write!(formatter, " at byte {:#x}", u64::from(self.offset) * 4)
    }
}

/// The operands, which must be that many.
#[inline]
pub fn exactly<const N: usize>(operands: &[u32]) -> Result<[u32; N]> {
    let amount = if operands.len() < N { "few" } else { "many" };
    operands.try_into().map_err(|_| problem!("the instruction has too {amount} operands"))
}

/// The first operands, and the rest.
#[inline]
pub fn leading<const N: usize>(operands: &[u32]) -> Result<([u32; N], &[u32])> {
    let (first, rest) = operands.split_first_chunk().ok_or_else(|| problem!("the instruction has too few operands"))?;
    Ok((*first, rest))
}

/// The literal string at the start of the operands.
pub fn string(operands: &[u32]) -> String {
    let mut bytes = operands.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().into_flattened();
    bytes.truncate(CStr::from_bytes_until_nul(&bytes).map_or(bytes.len(), CStr::count_bytes));
    String::from_utf8(bytes).unwrap_or_else(|damaged| String::from_utf8_lossy(damaged.as_bytes()).into_owned())
}

/// A literal number of one or two words.
pub fn number(words: &[u32]) -> u64 {
    words.iter().rev().fold(0, |high, &low| high << 32 | u64::from(low))
}

/// Something for a few of a module's ids. The table of slots starts as untouched zero pages, so a large bound is cheap.
pub struct IdMap<T> {
    slots: Vec<u32>,
    entries: Vec<(u32, T)>,
}

impl<T> IdMap<T> {
    pub fn new(bound: usize) -> Self {
        Self { slots: vec![0; bound], entries: Vec::new() }
    }

    #[inline]
    pub fn get(&self, id: u32) -> Option<&T> {
        let slot = self.slots.get(id as usize)?.checked_sub(1)?;
        Some(&self.entries[slot as usize].1)
    }

    /// Sets the entry of an id, and returns the one that it had.
    #[inline]
    pub fn insert(&mut self, id: u32, value: T) -> Result<Option<T>> {
        let bound = self.slots.len();
        let Some(slot) = self.slots.get_mut(id as usize) else { bail!("%{id} is not below the id bound of {bound}") };
        if let Some(index) = slot.checked_sub(1) {
            return Ok(Some(std::mem::replace(&mut self.entries[index as usize].1, value)));
        }
        self.entries.push((id, value));
        *slot = self.entries.len() as u32;
        Ok(None)
    }

    /// Sets the entry of an id that must have none.
    #[inline]
    pub fn define(&mut self, id: u32, value: T) -> Result<()> {
        ensure!(self.insert(id, value)?.is_none(), "%{id} is defined twice");
        Ok(())
    }

    pub fn clear(&mut self) {
        self.entries.drain(..).for_each(|(id, _)| self.slots[id as usize] = 0);
    }
}
