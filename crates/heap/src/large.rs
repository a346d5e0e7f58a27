//! Very large blocks, each of which is a mapping, in multiples of a huge page's size.
//!
//! A pass over a large function frees its tables, and the next asks for others like them. Fresh pages are dear, so those
//! of a freed block are kept, and the next requests are cut from them. A block that grows takes fresh pages all the
//! same, so the peak can be higher by as much as is kept.

use std::ptr::{dangling_mut, null_mut};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::exhaustion::watch;
use crate::pages::{HUGE_PAGE, map, prefer_huge};

/// Larger zeroed blocks are buffers, of which little may ever be touched.
const MAX_DENSE: usize = 256 << 20;
/// With more than so many runs, the shortest goes back to the system.
const MAX_KEPT: usize = 8;
const MAX_KEPT_BYTES: usize = 256 << 20;

/// Pages in a row that nothing uses. Dropping it gives them back to the system. Neighbours are never joined, since
/// `mremap` cannot grow what lies in two mappings.
struct Run {
    start: *mut u8,
    size: usize,
}

// SAFETY: nothing else refers to the pages.
unsafe impl Send for Run {}

impl Run {
    const EMPTY: Self = Self { start: dangling_mut(), size: 0 };

    /// Takes at most so many bytes from its start.
    fn cut(&mut self, size: usize) -> Self {
        let front = Self { start: self.start, size: size.min(self.size) };
        (self.start, self.size) = (self.start.wrapping_add(front.size), self.size - front.size);
        front
    }

    /// How far it has been written, if that was done from its start, as a vector is.
    fn touched(&self) -> usize {
        let is_resident = |offset: &usize| {
            let mut state = 0_u8;
            // SAFETY: the answer for one page is one byte.
            unsafe { libc::mincore(self.start.wrapping_add(*offset).cast(), 1, &raw mut state) };
            state & 1 == 1
        };
        (0..self.size).step_by(HUGE_PAGE).take_while(is_resident).count() * HUGE_PAGE
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        if self.size > 0 {
            // SAFETY: nothing uses the pages.
            unsafe { libc::munmap(self.start.cast(), self.size) };
        }
    }
}

static KEPT: Mutex<[Run; MAX_KEPT]> = Mutex::new([Run::EMPTY; MAX_KEPT]);

fn kept() -> MutexGuard<'static, [Run; MAX_KEPT]> {
    KEPT.lock().unwrap_or_else(PoisonError::into_inner)
}

fn whole_pages(size: usize) -> usize {
    size.next_multiple_of(HUGE_PAGE)
}

/// If the system refuses, gives back all that is kept and asks again.
pub fn insist(ask: impl Fn() -> *mut u8) -> *mut u8 {
    let block = ask();
    if !block.is_null() {
        return block;
    }
    kept().fill_with(|| Run::EMPTY);
    watch(ask())
}

/// The front of the shortest run that is long enough, or else the longest.
fn take(size: usize) -> Run {
    let mut kept = kept();
    let best = kept.iter_mut().min_by_key(|run| (size.saturating_sub(run.size), run.size));
    best.map_or(Run::EMPTY, |run| run.cut(size))
}

/// A block that starts with the run and goes on with fresh pages, or null.
fn extend(run: Run, size: usize) -> *mut u8 {
    if run.size == 0 {
        return prefer_huge(insist(|| map(whole_pages(size), 0)), whole_pages(size));
    }
    // SAFETY: a run is a block like any other.
    let block = unsafe { resize(run.start, run.size, size) };
    if !block.is_null() {
        std::mem::forget(run);
    }
    block
}

/// A block with any contents, or null.
pub fn allocate(size: usize) -> *mut u8 {
    extend(take(whole_pages(size)), size)
}

/// A block of zeros, or null.
pub fn allocate_zeroed(size: usize) -> *mut u8 {
    if size > MAX_DENSE {
        return insist(|| map(whole_pages(size), 0));
    }
    let run = take(whole_pages(size));
    // SAFETY: nothing else uses those bytes.
    unsafe { run.start.write_bytes(0, run.size) };
    extend(run, size)
}

/// # Safety
/// The block is from here, with the old size, and is used no more unless the result is null.
pub unsafe fn resize(block: *mut u8, old: usize, new: usize) -> *mut u8 {
    let (old, new) = (whole_pages(old), whole_pages(new));
    if old == new {
        return block;
    }
    insist(|| match unsafe { libc::mremap(block.cast(), old, new, libc::MREMAP_MAYMOVE) } {
        libc::MAP_FAILED => null_mut(),
        moved => moved.cast(),
    })
}

/// # Safety
/// The block is from here, with this size, and is used no more.
pub unsafe fn free(block: *mut u8, size: usize) {
    let mut whole = Run { start: block, size: whole_pages(size) };
    let touched = whole.touched();
    let mut kept = kept();
    kept.sort_unstable_by_key(|run| run.size);
    let [shortest, others @ ..] = &mut *kept;
    let room = MAX_KEPT_BYTES - others.iter().map(|run| run.size).sum::<usize>();
    if touched > shortest.size {
        *shortest = whole.cut(touched.min(room));
    }
}
