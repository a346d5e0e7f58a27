//! The memory allocator of Xebec's commands. It is internal to Xebec: its interface may change in any release.
//!
//! A build lasts milliseconds, and with the C library's allocator much of that goes to small blocks and to page
//! faults (see `docs/performance.md`). Here each thread recycles its small blocks through plain lists, and the rest
//! comes from `dlmalloc`, on pages that the kernel fills in many at a time. Only very [`large`] blocks are given back
//! before the process ends, so the libraries do not use this.

#![expect(unsafe_code, reason = "an allocator")]

mod exhaustion;
mod large;
mod pages;

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::ptr::null_mut;
use std::sync::{Mutex, MutexGuard, PoisonError};

use dlmalloc::Dlmalloc;

use crate::pages::{PAGE, Pages};

/// The size of each small block is a multiple of this, and so is its address.
const GRAIN: usize = 16;
const MAX_SMALL: usize = 1024;
/// A thread cuts its small blocks from slabs of this size.
const SLAB: usize = 16 << 10;
/// Larger blocks have a mapping each, which grows without copying and can go back to the system.
const MAX_SHARED: usize = 8 << 20;

/// For `#[global_allocator]`.
pub struct Heap;

static SHARED: Mutex<Dlmalloc<Pages>> = Mutex::new(Dlmalloc::new_with_allocator(Pages::new()));

/// One thread's small blocks.
struct Small {
    /// For each size in grains, the first free block. Each holds the address of the next.
    free: [Cell<*mut u8>; MAX_SMALL / GRAIN + 1],
    /// The start and length of what is left of the slab.
    slab: Cell<(*mut u8, usize)>,
}

thread_local! {
    static SMALL: Small = const {
        Small { free: [const { Cell::new(null_mut()) }; MAX_SMALL / GRAIN + 1], slab: Cell::new((null_mut(), 0)) }
    };
}

#[derive(Clone, Copy, PartialEq)]
enum Home {
    /// With the size in grains.
    Small(usize),
    Shared,
    Large,
}

#[inline]
fn home(size: usize, align: usize) -> Home {
    match size {
        ..=MAX_SMALL if align <= GRAIN => Home::Small(size.div_ceil(GRAIN)),
        // A mapping is aligned only to a page.
        _ if size <= MAX_SHARED || align > PAGE => Home::Shared,
        _ => Home::Large,
    }
}

fn shared() -> MutexGuard<'static, Dlmalloc<Pages>> {
    SHARED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Out of line, like the other slow ways, so that a small block costs only a few instructions.
///
/// # Safety
/// As for [`GlobalAlloc::alloc`].
#[inline(never)]
unsafe fn allocate_large(layout: Layout) -> *mut u8 {
    match home(layout.size(), layout.align()) {
        Home::Large => large::allocate(layout.size()),
        _ => unsafe { shared().malloc(layout.size(), layout.align()) },
    }
}

/// # Safety
/// As for [`GlobalAlloc::dealloc`], of a block that is not small.
#[inline(never)]
unsafe fn free_large(block: *mut u8, layout: Layout) {
    match home(layout.size(), layout.align()) {
        Home::Large => unsafe { large::free(block, layout.size()) },
        _ => unsafe { shared().free(block, layout.size(), layout.align()) },
    }
}

impl Small {
    #[inline]
    fn take(&self, grains: usize) -> *mut u8 {
        let block = self.free[grains].get();
        if block.is_null() {
            return self.cut(grains * GRAIN);
        }
        // SAFETY: `dealloc` wrote an address at the start of each block in the list.
        self.free[grains].set(unsafe { block.cast::<*mut u8>().read() });
        block
    }

    #[inline(never)]
    fn cut(&self, size: usize) -> *mut u8 {
        let (mut start, mut left) = self.slab.get();
        if left < size {
            // SAFETY: the alignment is a power of two.
            (start, left) = (unsafe { shared().malloc(SLAB, GRAIN) }, SLAB);
            if start.is_null() {
                return start;
            }
        }
        self.slab.set((start.wrapping_add(size), left - size));
        start
    }
}

// SAFETY: a block's layout alone decides its home, so it goes back to the kind of allocator that it came from. A small
// block may join another thread's list, since slabs are never freed. Each block below only passes on what the caller
// has promised of a layout and its memory; a freed small block has room for an address, and is aligned for one.
unsafe impl GlobalAlloc for Heap {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match home(layout.size(), layout.align()) {
            Home::Small(grains) => SMALL.with(|small| small.take(grains)),
            _ => unsafe { allocate_large(layout) },
        }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if home(layout.size(), layout.align()) == Home::Large {
            return large::allocate_zeroed(layout.size());
        }
        let block = unsafe { self.alloc(layout) };
        if !block.is_null() {
            unsafe { block.write_bytes(0, layout.size()) };
        }
        block
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match home(layout.size(), layout.align()) {
            Home::Small(grains) => {
                SMALL.with(|small| unsafe { block.cast::<*mut u8>().write(small.free[grains].replace(block)) })
            }
            _ => unsafe { free_large(block, layout) },
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let align = layout.align();
        match (home(layout.size(), align), home(size, align)) {
            (Home::Small(old), Home::Small(new)) if old == new => block,
            (Home::Shared, Home::Shared) => unsafe { shared().realloc(block, layout.size(), align, size) },
            (Home::Large, Home::Large) => unsafe { large::resize(block, layout.size(), size) },
            _ => unsafe {
                let moved = self.alloc(Layout::from_size_align_unchecked(size, align));
                if !moved.is_null() {
                    moved.copy_from_nonoverlapping(block, layout.size().min(size));
                    self.dealloc(block, layout);
                }
                moved
            },
        }
    }
}
