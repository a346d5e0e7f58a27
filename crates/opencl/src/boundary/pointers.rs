//! The application's memory.
//!
//! Only the boundary makes these pointers. How far one reaches follows from the call's other arguments, by the
//! specification, so its user passes that extent on, and nothing else.

use std::ffi::{CStr, c_char, c_void};
use std::num::NonZeroUsize;
use std::ptr;

use opencl_sys::{CL_INVALID_VALUE, cl_uint};

use crate::{Result, ensure};

/// Values to read, or null.
#[derive(Clone, Copy)]
pub struct In<T>(pub(super) *const T);

impl<T: Copy> In<T> {
    pub fn read(self) -> Option<T> {
        self.list(1).map(|list| list[0])
    }

    pub fn list(self, count: usize) -> Option<Vec<T>> {
        // SAFETY: see the module's comment.
        (!self.0.is_null()).then(|| (0..count).map(|index| unsafe { self.0.add(index).read_unaligned() }).collect())
    }
}

impl<T> In<*const T> {
    /// The byte strings that these point to. One of length 0, if `is_text`, ends at its first zero.
    pub fn strings(self, lengths: &[usize], is_text: bool) -> Result<Vec<Vec<u8>>> {
        let read = |(start, &length): (*const T, &usize)| {
            let host = Host::new(start.cast()).ok_or(CL_INVALID_VALUE)?;
            ensure(length > 0 || is_text, CL_INVALID_VALUE)?;
            // SAFETY: see the module's comment.
            Ok(if length > 0 {
                host.read(length)
            } else {
                unsafe { CStr::from_ptr(start.cast::<c_char>()) }.to_bytes().into()
            })
        };
        self.list(lengths.len()).ok_or(CL_INVALID_VALUE)?.into_iter().zip(lengths).map(read).collect()
    }
}

/// A place for a result, or null.
pub struct Out<T>(pub(super) *mut T);

impl<T> Out<T> {
    pub fn is_wanted(&self) -> bool {
        !self.0.is_null()
    }

    pub fn write(&self, value: T) {
        self.write_list([value]);
    }

    pub fn write_list(&self, values: impl IntoIterator<Item = T>) {
        if self.is_wanted() {
            for (index, value) in values.into_iter().enumerate() {
                // SAFETY: see the module's comment.
                unsafe { self.0.add(index).write_unaligned(value) };
            }
        }
    }
}

/// The arguments by which a call returns a list: its room, its place, and a place for the whole length.
pub struct Room<T> {
    pub(super) capacity: usize,
    pub(super) items: Out<T>,
    pub(super) count: Out<cl_uint>,
}

impl<T> Room<T> {
    /// How many items are wanted, unless none are.
    pub fn capacity(&self) -> Option<usize> {
        self.items.is_wanted().then_some(self.capacity)
    }

    pub fn is_anything_wanted(&self) -> bool {
        self.items.is_wanted() || self.count.is_wanted()
    }

    /// Makes only the items that there is room for.
    pub fn fill(&self, items: impl ExactSizeIterator<Item = T>) {
        self.count.write(items.len() as cl_uint);
        self.items.write_list(items.take(self.capacity));
    }
}

/// Bytes of the host, which the application keeps for as long as a command or memory object uses them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Host(NonZeroUsize);

impl Host {
    pub(super) fn new(pointer: *const c_void) -> Option<Host> {
        NonZeroUsize::new(pointer.expose_provenance()).map(Host)
    }

    pub fn address(self) -> usize {
        self.0.get()
    }

    pub fn offset(self, bytes: usize) -> Host {
        Host(self.0.saturating_add(bytes))
    }

    pub fn read(self, size: usize) -> Vec<u8> {
        // SAFETY: see the module's comment.
        unsafe { std::slice::from_raw_parts(ptr::with_exposed_provenance(self.address()), size) }.to_vec()
    }

    pub fn value<T: bytemuck::AnyBitPattern>(self) -> T {
        bytemuck::pod_read_unaligned(&self.read(size_of::<T>()))
    }

    pub fn write(self, bytes: &[u8]) {
        // SAFETY: see the module's comment.
        unsafe { ptr::copy(bytes.as_ptr(), ptr::with_exposed_provenance_mut(self.address()), bytes.len()) };
    }
}

/// Host memory of our own, which the application is given pointers into.
pub struct HostBlock {
    pub start: Host,
    _bytes: Vec<u8>,
}

impl HostBlock {
    pub fn new(size: usize, alignment: usize) -> HostBlock {
        let mut bytes = vec![0; size + alignment];
        let first = Host::new(bytes.as_mut_ptr().cast_const().cast()).expect("a vector is not at null");
        HostBlock { start: first.offset(first.address().wrapping_neg() % alignment), _bytes: bytes }
    }
}
