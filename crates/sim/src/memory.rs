//! The device's global memory.
//!
//! Buffers lie far apart, so that a stray address hits nothing, and each one of more than 128 bytes straddles a
//! multiple of 4 GiB, so that a carry lost from the low half of an address is caught. Contents are relaxed atomics:
//! work-groups on several cores may race as they do on a GPU, with no harm to the host.

use std::collections::BTreeMap;

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use crate::fault::{Fault, FaultKind};

const FOUR_GIB: u64 = 1 << 32;
/// What OpenCL promises of a buffer's address: the alignment of `long16`.
pub(crate) const BUFFER_ALIGNMENT: u64 = 128;
/// The memory of the largest DG2.
const LARGEST_BUFFER: u64 = 16 << 30;
/// Lower addresses are for what the driver allocates for one launch.
pub(crate) const FIRST_ADDRESS: u64 = 1 << 40;
/// A straddling buffer uses 8 GiB of addresses. From here on buffers are packed, [`PACKED_GAP`] apart.
const FIRST_PACKED_ADDRESS: u64 = 1 << 46;
const PACKED_GAP: u64 = 1 << 16;
const ADDRESS_LIMIT: u64 = 1 << 47;

/// A range of device memory: a whole buffer or a part of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Buffer {
    address: u64,
    size: usize,
}

impl Buffer {
    /// Where kernels see its first byte.
    pub fn address(self) -> u64 {
        self.address
    }

    /// Its size in bytes.
    pub fn size(self) -> usize {
        self.size
    }

    /// The sub-buffer of `size` bytes from `offset`, if that lies inside this one.
    pub fn slice(self, offset: usize, size: usize) -> Option<Buffer> {
        (offset.checked_add(size)? <= self.size).then(|| Buffer { address: self.address + offset as u64, size })
    }
}

/// The global memory of one simulated device.
///
/// A clone costs nothing and shares the contents of the buffers that exist, which it keeps alive. So one thread can run
/// a kernel on a clone while another creates and releases buffers in the original.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    allocations: Arc<BTreeMap<u64, Allocation>>,
    /// Addresses are never used twice, so that a pointer into a released buffer faults.
    end_of_last: u64,
    /// Held for a 64-bit atomic, which spans two of an allocation's words.
    pub(crate) wide_atomics: Arc<Mutex<()>>,
}

impl Memory {
    /// A memory with no buffers.
    pub fn new() -> Memory {
        Memory::default()
    }

    /// Creates a buffer of `size` zero bytes.
    pub fn create(&mut self, size: usize) -> Result<Buffer, Fault> {
        let bytes = (size as u64).min(LARGEST_BUFFER);
        let free = self.end_of_last.max(FIRST_ADDRESS);
        let address = if free < FIRST_PACKED_ADDRESS {
            let below = (bytes / 2).next_multiple_of(BUFFER_ALIGNMENT);
            (free + FOUR_GIB + below).next_multiple_of(FOUR_GIB) - below
        } else {
            (free + PACKED_GAP).next_multiple_of(BUFFER_ALIGNMENT)
        };
        if address + bytes > ADDRESS_LIMIT {
            return Err(Fault::new(FaultKind::OutOfMemory, "the device's addresses are used up"));
        }
        Arc::make_mut(&mut self.allocations).insert(address, Allocation::new(address, size)?);
        self.end_of_last = address + bytes;
        Ok(Buffer { address, size })
    }

    /// Creates a buffer that holds `contents`.
    pub fn create_from(&mut self, contents: &[u8]) -> Result<Buffer, Fault> {
        let buffer = self.create(contents.len())?;
        self.write(buffer, contents);
        Ok(buffer)
    }

    /// Frees a buffer that [`Memory::create`] returned.
    pub fn release(&mut self, buffer: Buffer) {
        Arc::make_mut(&mut self.allocations).remove(&buffer.address);
    }

    /// The buffer's contents.
    ///
    /// # Panics
    /// If the buffer is not in this memory.
    pub fn read(&self, buffer: Buffer) -> Vec<u8> {
        let allocation = self.holder(buffer).expect("the buffer is in this memory");
        allocation.read((buffer.address - allocation.address) as usize, buffer.size)
    }

    /// Overwrites the start of the buffer.
    ///
    /// # Panics
    /// If the buffer is not in this memory, or is smaller than `contents`.
    pub fn write(&self, buffer: Buffer, contents: &[u8]) {
        assert!(contents.len() <= buffer.size, "the contents fit the buffer");
        let allocation = self.holder(buffer).expect("the buffer is in this memory");
        allocation.write((buffer.address - allocation.address) as usize, contents);
    }

    /// The allocation that `buffer` is part of.
    pub(crate) fn holder(&self, buffer: Buffer) -> Option<&Allocation> {
        let allocation = self.at_or_below(buffer.address)?;
        (buffer.address - allocation.address + buffer.size as u64 <= allocation.size as u64).then_some(allocation)
    }

    pub(crate) fn at_or_below(&self, address: u64) -> Option<&Allocation> {
        self.allocations.range(..=address).next_back().map(|(_, allocation)| allocation)
    }

    /// The allocation that a stray address most likely belongs to.
    pub(crate) fn nearest(&self, address: u64) -> Option<&Allocation> {
        let above = self.allocations.range(address..).next().map(|(_, allocation)| allocation);
        let distance = |found: &&Allocation| address.abs_diff(found.address + found.size as u64 / 2);
        self.at_or_below(address).into_iter().chain(above).min_by_key(distance)
    }

    /// Makes a kernel's writes to the buffer a fault.
    pub(crate) fn protect(&mut self, buffer: Buffer) {
        if let Some(allocation) = Arc::make_mut(&mut self.allocations).get_mut(&buffer.address) {
            allocation.read_only = true;
        }
    }
}

/// The storage behind a buffer, in little-endian words.
#[derive(Clone, Debug)]
pub(crate) struct Allocation {
    pub address: u64,
    pub size: usize,
    pub read_only: bool,
    /// They go on to a multiple of [`BUFFER_ALIGNMENT`] bytes, for the overreads that a launch may allow.
    pub words: Arc<Vec<AtomicU32>>,
}

impl Allocation {
    pub fn new(address: u64, size: usize) -> Result<Allocation, Fault> {
        let (mut words, count) = (Vec::new(), size.div_ceil(4).next_multiple_of(BUFFER_ALIGNMENT as usize / 4));
        if size as u64 > LARGEST_BUFFER || words.try_reserve_exact(count).is_err() {
            return Err(Fault::new(FaultKind::OutOfMemory, format!("cannot allocate a buffer of {size} bytes")));
        }
        words.resize_with(count, AtomicU32::default);
        Ok(Allocation { address, size, read_only: false, words: Arc::new(words) })
    }

    pub fn buffer(&self) -> Buffer {
        Buffer { address: self.address, size: self.size }
    }

    pub fn read(&self, offset: usize, size: usize) -> Vec<u8> {
        let mut bytes = vec![0; size];
        load(&self.words, offset, &mut bytes);
        bytes
    }

    pub fn write(&self, offset: usize, bytes: &[u8]) {
        store(&self.words, offset, bytes);
    }
}

/// Copies bytes at any alignment out of `words`.
#[inline]
pub(crate) fn load(words: &[AtomicU32], offset: usize, bytes: &mut [u8]) {
    let whole = if offset.is_multiple_of(4) { bytes.len() & !3 } else { 0 };
    let (dwords, rest) = bytes.split_at_mut(whole);
    for (dword, word) in dwords.chunks_exact_mut(4).zip(&words[offset / 4..]) {
        dword.copy_from_slice(&word.load(Relaxed).to_le_bytes());
    }
    for (byte, at) in rest.iter_mut().zip(offset + whole..) {
        *byte = (words[at / 4].load(Relaxed) >> (at % 4 * 8)) as u8;
    }
}

/// Copies bytes at any alignment into `words`, without disturbing another core's writes to their neighbours.
#[inline]
pub(crate) fn store(words: &[AtomicU32], mut offset: usize, mut bytes: &[u8]) {
    while !bytes.is_empty() {
        let (word, skipped) = (&words[offset / 4], offset % 4);
        let (piece, rest) = bytes.split_at(bytes.len().min(4 - skipped));
        if let Ok(dword) = piece.try_into() {
            word.store(u32::from_le_bytes(dword), Relaxed);
        } else {
            let mask = (u32::MAX >> (32 - 8 * piece.len())) << (8 * skipped);
            let value = piece.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte)) << (8 * skipped);
            word.update(Relaxed, Relaxed, |old| old & !mask | value);
        }
        (offset, bytes) = (offset + piece.len(), rest);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn buffers_are_aligned_apart_and_across_a_carry() {
        let mut memory = Memory::new();
        let mut end = 0;
        for size in [129, 256, 1000, 1 << 20] {
            let buffer = memory.create(size).unwrap();
            assert_eq!(buffer.address() % BUFFER_ALIGNMENT, 0);
            assert!(buffer.address() >= end + FOUR_GIB);
            end = buffer.address() + size as u64;
            assert_eq!((buffer.address() >> 32) + 1, (end - 1) >> 32);
        }
    }

    #[test]
    fn addresses_last_for_many_buffers() {
        let mut memory = Memory::new();
        let last = (0..50_000).map(|_| memory.create(300).unwrap()).last().unwrap();
        assert!((FIRST_PACKED_ADDRESS..ADDRESS_LIMIT).contains(&last.address()));
    }

    #[test]
    fn a_sub_buffer_shares_its_bytes() {
        let mut memory = Memory::new();
        let buffer = memory.create_from(&[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]).unwrap();
        let part = buffer.slice(3, 7).unwrap();
        memory.write(part, &[20, 21, 22, 23, 24, 25]);
        assert_eq!(memory.read(buffer), [1, 2, 3, 20, 21, 22, 23, 24, 25, 10, 11]);
        assert_eq!(memory.read(part), [20, 21, 22, 23, 24, 25, 10]);
        assert_eq!(buffer.slice(5, 7), None);
    }

    #[test]
    fn a_clone_shares_buffers_and_outlives_their_release() {
        let mut memory = Memory::new();
        let buffer = memory.create(6).unwrap();
        let clone = memory.clone();
        memory.write(buffer, &[1, 2, 3, 4, 5, 6]);
        memory.release(buffer);
        assert!(memory.holder(buffer).is_none());
        assert_eq!(clone.read(buffer.slice(3, 2).unwrap()), [4, 5]);
    }

    #[test]
    fn an_absurd_size_is_an_error() {
        assert_eq!(Memory::new().create(usize::MAX).unwrap_err().kind, FaultKind::OutOfMemory);
    }
}
