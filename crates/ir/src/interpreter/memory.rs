//! Objects with gaps between them, and the bits of the pointers that reach them.
//!
//! Pointers look as they do after lowering, so half-lowered IR runs too. A global pointer is an address. A local or
//! private one is an offset plus [`BIAS`]; as a generic pointer it also has a tag in its high half. With a
//! stack, a private pointer is a global address instead of an offset. Null is 0.

use super::JUNK;
use crate::AddressSpace;

pub(super) const BIAS: u64 = 1 << 30;
const PRIVATE_TAG: u64 = 1 << 29;
const LOCAL_TAG: u64 = 2 << 29;

/// The bits of a generic pointer below its tag.
const UNTAGGED: u64 = (1 << 61) - 1;

/// Where each work-item finds its own stack: just under a multiple of 2³², where a lost carry shows.
const STACK_START: u64 = 0x7000_0000_0000 - MIN_ALIGN + FRAME_ALIGN;
/// All that lowered code may assume of an address on the stack.
const FRAME_ALIGN: u64 = 16;

/// The largest object that the interpreter will allocate.
const MAX_OBJECT_SIZE: u64 = 1 << 29;

/// Enough for any of OpenCL's types.
const MIN_ALIGN: u64 = 128;

/// Where a generic pointer points, and its bits as a pointer of that space.
pub(super) fn untag(pointer: u64) -> (AddressSpace, u64) {
    match pointer >> 32 {
        high if high & !(UNTAGGED >> 32) == PRIVATE_TAG => (AddressSpace::Private, pointer & UNTAGGED),
        LOCAL_TAG => (AddressSpace::Local, pointer & 0xffff_ffff),
        _ => (AddressSpace::Global, pointer),
    }
}

pub(super) fn cast(pointer: u64, from: AddressSpace, to: AddressSpace) -> u64 {
    match (from, to) {
        _ if pointer == 0 => 0,
        (AddressSpace::Private, AddressSpace::Generic) => pointer & UNTAGGED | PRIVATE_TAG << 32,
        (AddressSpace::Local, AddressSpace::Generic) => pointer & 0xffff_ffff | LOCAL_TAG << 32,
        (_, AddressSpace::Private) => pointer & UNTAGGED,
        (_, AddressSpace::Local) => pointer & 0xffff_ffff,
        _ => pointer,
    }
}

pub(super) fn is_on_stack(address: u64) -> bool {
    (STACK_START..STACK_START + BIAS).contains(&address)
}

pub(super) fn filled(size: u64, byte: u8) -> Result<Vec<u8>, String> {
    if size > MAX_OBJECT_SIZE {
        return Err(format!("an object of {size} bytes is too large to interpret"));
    }
    Ok(vec![byte; size as usize])
}

#[derive(Clone)]
pub(super) struct Object {
    pub start: u64,
    pub bytes: Vec<u8>,
    pub read_only: bool,
}

/// One address space's objects, by rising address.
#[derive(Clone)]
pub(super) struct Region {
    name: &'static str,
    junk: u8,
    pub objects: Vec<Object>,
}

impl Region {
    pub fn global(junk: u8) -> Self {
        Self { name: "global", junk, objects: Vec::new() }
    }

    /// Local or private memory, with the bytes that lowering has laid out.
    pub fn with_frame(name: &'static str, size: u32, junk: u8) -> Result<Self, String> {
        Ok(Self {
            name,
            junk,
            objects: vec![Object { start: BIAS, bytes: filled(size.into(), junk)?, read_only: false }],
        })
    }

    /// Private memory that is on the stack, with the kernel's frame.
    pub fn stack(size: u32, junk: u8) -> Result<Self, String> {
        let mut region = Self::with_frame("private", size, junk)?;
        region.objects[0].start = STACK_START;
        Ok(region)
    }

    /// Where the bytes that lowering has laid out begin.
    pub fn start(&self) -> u64 {
        self.objects[0].start
    }

    pub fn end(&self) -> u64 {
        self.objects.last().map_or(0, |last| last.start + last.bytes.len() as u64)
    }

    /// 1 with the usual junk. Any other spreads the objects out.
    fn spacing(&self) -> u64 {
        1 + u64::from((self.junk ^ JUNK).count_ones())
    }

    /// Adds a global object just under a multiple of 2³², where a lost carry shows.
    pub fn add_far(&mut self, bytes: Vec<u8>, align: u32, read_only: bool) -> u64 {
        let start = (self.end() + (4 << 32)).next_multiple_of(1 << 32) - self.spacing() * MIN_ALIGN.max(align.into());
        self.objects.push(Object { start, bytes, read_only });
        start
    }

    /// Adds a local or private object.
    pub fn add_near(&mut self, size: u64, align: u32) -> Result<u64, String> {
        let start = (self.end() + self.spacing() * MIN_ALIGN).next_multiple_of(MIN_ALIGN.max(align.into()));
        self.add_at(start, size)
    }

    /// Adds an object on the stack, no better aligned than lowered code may assume.
    pub fn add_frame(&mut self, size: u64) -> Result<u64, String> {
        self.add_at((self.end() + MIN_ALIGN).next_multiple_of(MIN_ALIGN) + FRAME_ALIGN, size)
    }

    fn add_at(&mut self, start: u64, size: u64) -> Result<u64, String> {
        if start.saturating_add(size) > self.start() + BIAS {
            return Err(format!("there is no room for {size} more bytes of {} memory", self.name));
        }
        self.objects.push(Object { start, bytes: filled(size, self.junk)?, read_only: false });
        Ok(start)
    }

    /// Frees the objects that were added since this was the [`end`](Self::end). The first `kept` must stay.
    pub fn restore(&mut self, mark: u64, kept: usize) -> Result<(), String> {
        let count = self.objects.partition_point(|object| object.start <= mark);
        if count >= kept {
            self.objects.truncate(count);
        }
        if count < kept || self.end() != mark {
            return Err("it restores the stack to a mark that this call did not save, or that is freed".into());
        }
        Ok(())
    }

    /// Stores a pointer, even in a constant.
    pub fn relocate(&mut self, address: u64, pointer: u64) -> Result<(), String> {
        self.bytes(address, 8, false)?.copy_from_slice(&pointer.to_le_bytes());
        Ok(())
    }

    pub fn bytes(&mut self, address: u64, size: u64, writing: bool) -> Result<&mut [u8], String> {
        let (name, verb) = (self.name, if writing { "writes" } else { "reads" });
        let Some(index) = self.objects.partition_point(|object| object.start <= address).checked_sub(1) else {
            return Err(format!("it {verb} {name} memory at {address:#x}, where there is no object"));
        };
        let object = &mut self.objects[index];
        let (offset, length) = (address - object.start, object.bytes.len());
        if offset.saturating_add(size) > length as u64 {
            return Err(format!("it {verb} {size} bytes at offset {offset} of a {name} object of {length} bytes"));
        }
        if writing && object.read_only {
            return Err("it writes constant memory".into());
        }
        Ok(&mut object.bytes[offset as usize..][..size as usize])
    }
}
