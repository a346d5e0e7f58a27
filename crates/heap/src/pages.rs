//! Where the heap's memory comes from. Taking a fault for each 4 KiB costs several times what filling them in does.

use std::cell::Cell;
use std::ptr::null_mut;

const PAGE: usize = 4 << 10;
const HUGE_PAGE: usize = 2 << 20;
/// The first pieces are this large, which is about what a small program needs.
const FIRST_PIECES: usize = 128 << 10;
/// Past so many bytes, clearing a huge page takes no longer than the small ones that would have been used of it.
const HUGE_FROM: usize = 384 << 10;

/// Asks for huge pages behind a block, and gives it back. A kernel that declines gives small ones.
pub fn prefer_huge(block: *mut u8, size: usize) -> *mut u8 {
    let skipped = block.addr() % PAGE;
    // SAFETY: this advice changes no memory's contents, wherever it points.
    unsafe { libc::madvise(block.wrapping_sub(skipped).cast(), skipped + size, libc::MADV_HUGEPAGE) };
    block
}

/// glibc would reserve 64 MiB of addresses for each thread that starts, which a cap on the address space counts. And
/// once a large block has been freed, it would keep others of that size.
fn set_up_glibc() {
    // SAFETY: these only change settings.
    #[cfg(target_env = "gnu")]
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
        libc::mallopt(libc::M_MMAP_THRESHOLD, HUGE_PAGE as libc::c_int)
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

// SAFETY: each piece is a fresh private mapping, which is never moved or unmapped.
unsafe impl dlmalloc::Allocator for Pages {
    fn alloc(&self, size: usize) -> (*mut u8, usize, u32) {
        if self.mapped.get() == 0 {
            set_up_glibc();
        }
        let is_huge = self.mapped.get() + size > HUGE_FROM;
        let size = size.next_multiple_of(if is_huge { HUGE_PAGE } else { FIRST_PIECES });
        crate::large::make_room(size);
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | if is_huge { 0 } else { libc::MAP_POPULATE };
        // SAFETY: the kernel chooses an address that nothing uses.
        let start = unsafe { libc::mmap(null_mut(), size, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
        if start == libc::MAP_FAILED {
            return (crate::exhaustion::watch(null_mut()), 0, 0);
        }
        if is_huge {
            prefer_huge(start.cast(), size);
        }
        self.mapped.set(self.mapped.get() + size);
        (start.cast(), size, 0)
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
        true
    }

    fn page_size(&self) -> usize {
        PAGE
    }
}
