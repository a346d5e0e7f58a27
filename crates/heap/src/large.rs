//! Very large blocks, each of which the system maps by itself.
//!
//! A pass over a large function frees its tables, and the next asks for others like them. So a freed block is kept, with
//! its pages, until that much memory is wanted again: the heap's size never passes what it would have been without.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::exhaustion::watch;
use crate::pages::prefer_huge;

/// Larger zeroed blocks are buffers, of which little may ever be touched.
const MAX_DENSE: usize = 256 << 20;
/// A kept block may be so many times too large for a request. Shrinking it further would waste its pages.
const MAX_SHRINKING: usize = 2;

/// A block of [`System`]'s that nothing uses.
struct Kept(*mut u8, Layout);

// SAFETY: nothing else refers to the block.
unsafe impl Send for Kept {}

/// With more than so many, the smallest goes back at once.
const MAX_KEPT: usize = 8;

static KEPT: Mutex<[Option<Kept>; MAX_KEPT]> = Mutex::new([const { None }; MAX_KEPT]);

fn kept() -> MutexGuard<'static, [Option<Kept>; MAX_KEPT]> {
    KEPT.lock().unwrap_or_else(PoisonError::into_inner)
}

fn size_of(place: &Option<Kept>) -> usize {
    place.as_ref().map_or(0, |kept| kept.1.size())
}

impl Drop for Kept {
    fn drop(&mut self) {
        // SAFETY: it came from there, with this layout.
        unsafe { System.dealloc(self.0, self.1) }
    }
}

/// Gives kept blocks back to the system, the smallest first, before the heap takes so many bytes from it.
pub fn make_room(mut bytes: usize) {
    let mut kept = kept();
    while bytes > 0
        && let Some(smallest) = kept.iter_mut().filter(|place| place.is_some()).min_by_key(|place| size_of(place))
    {
        bytes = bytes.saturating_sub(size_of(&smallest.take()));
    }
}

/// # Safety
/// As for [`GlobalAlloc::alloc`].
pub unsafe fn allocate(layout: Layout) -> *mut u8 {
    let suits = |Kept(_, old): &Kept| old.align() == layout.align() && old.size() / MAX_SHRINKING <= layout.size();
    let found = kept()
        .iter_mut()
        .filter(|place| place.as_ref().is_some_and(suits))
        .max_by_key(|place| size_of(place))
        .and_then(Option::take);
    if let Some(old) = found {
        let block = unsafe { resize(old.0, old.1, layout.size()) };
        if !block.is_null() {
            std::mem::forget(old);
        }
        return block;
    }
    make_room(layout.size());
    prefer_huge(watch(unsafe { System.alloc(layout) }), layout.size())
}

/// # Safety
/// As for [`GlobalAlloc::alloc_zeroed`].
pub unsafe fn allocate_zeroed(layout: Layout) -> *mut u8 {
    make_room(layout.size());
    let block = watch(unsafe { System.alloc_zeroed(layout) });
    if layout.size() <= MAX_DENSE { prefer_huge(block, layout.size()) } else { block }
}

/// # Safety
/// As for [`GlobalAlloc::realloc`].
pub unsafe fn resize(block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
    make_room(size.saturating_sub(layout.size()));
    watch(unsafe { System.realloc(block, layout, size) })
}

/// # Safety
/// As for [`GlobalAlloc::dealloc`].
pub unsafe fn free(block: *mut u8, layout: Layout) {
    if let Some(smallest) = kept().iter_mut().min_by_key(|place| size_of(place)) {
        *smallest = Some(Kept(block, layout));
    }
}
