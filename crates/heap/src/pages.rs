//! Where the heap's memory comes from. Taking a fault for each 4 KiB costs several times what filling them in does.

use std::cell::Cell;
use std::ptr::null_mut;

use crate::large;

pub const PAGE: usize = 4 << 10;
pub const HUGE_PAGE: usize = 2 << 20;
/// The first pieces are this large, which is about what a small program needs.
const FIRST_PIECES: usize = 128 << 10;
/// Past so many bytes, clearing a huge page takes no longer than the small ones that would have been used of it.
const HUGE_FROM: usize = 384 << 10;

/// Fresh pages of zeros, or null.
pub fn map(size: usize, flags: libc::c_int) -> *mut u8 {
    let flags = flags | libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: the kernel chooses an address that nothing uses.
    match unsafe { libc::mmap(null_mut(), size, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) } {
        libc::MAP_FAILED => null_mut(),
        start => start.cast(),
    }
}

/// Asks for huge pages behind a mapping, and returns its start. A kernel that declines gives small ones.
pub fn prefer_huge(start: *mut u8, size: usize) -> *mut u8 {
    if !start.is_null() {
        // SAFETY: this advice changes no memory's contents.
        unsafe { libc::madvise(start.cast(), size, libc::MADV_HUGEPAGE) };
    }
    start
}

/// glibc would reserve 64 MiB of addresses for each thread that starts, which a cap on the address space counts.
fn set_up_glibc() {
    // SAFETY: this only changes a setting.
    #[cfg(target_env = "gnu")]
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1)
    };
}

pub struct Pages {
    mapped: Cell<usize>,
}

impl Pages {
    pub const fn new() -> Self {
        Self { mapped: Cell::new(0) }
    }
}

// SAFETY: each piece is private memory that nothing else uses, and is never moved or unmapped.
unsafe impl dlmalloc::Allocator for Pages {
    fn alloc(&self, size: usize) -> (*mut u8, usize, u32) {
        if self.mapped.get() == 0 {
            set_up_glibc();
        }
        let is_huge = self.mapped.get() + size > HUGE_FROM;
        let size = size.next_multiple_of(if is_huge { HUGE_PAGE } else { FIRST_PIECES });
        let start = if is_huge { large::allocate(size) } else { large::insist(|| map(size, libc::MAP_POPULATE)) };
        if start.is_null() {
            return (start, 0, 0);
        }
        self.mapped.set(self.mapped.get() + size);
        (start, size, 0)
    }

    fn remap(&self, _: *mut u8, _: usize, _: usize, _: bool) -> *mut u8 {
        null_mut()
    }

    fn free_part(&self, _: *mut u8, _: usize, _: usize) -> bool {
        false
    }

    fn free(&self, _: *mut u8, _: usize) -> bool {
        false
    }

    fn can_release_part(&self, _: u32) -> bool {
        false
    }

    fn allocates_zeros(&self) -> bool {
        false
    }

    fn page_size(&self) -> usize {
        PAGE
    }
}
