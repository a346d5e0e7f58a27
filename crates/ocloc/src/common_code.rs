//! Asks Linux to cache the code that most builds run in one huge page.
//!
//! Mapping it in small pages takes some thirty faults, which is a seventh of a small build. The request costs a few
//! milliseconds once, and then serves every process for as long as the file stays in the cache.

#![expect(unsafe_code, reason = "a measured gain: see docs/performance.md")]

const HUGE_PAGE: usize = 2 << 20;

unsafe extern "C" {
    /// The start of that code, from the linker script. It is near the start of a huge page that is all code.
    static XEBEC_COMMON_CODE: u8;
}

fn page_faults() -> libc::c_long {
    // SAFETY: the struct is plain numbers, which the call fills in.
    unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage.ru_minflt
    }
}

/// A kernel that cannot do so declines, and the build goes on as it would have.
pub fn gather() {
    let start: *const u8 = std::ptr::with_exposed_provenance((&raw const XEBEC_COMMON_CODE).addr() & !(HUGE_PAGE - 1));
    // The request disturbs other cores, so it is made only if reading the page's middle shows it to be in pieces.
    let before = page_faults();
    // SAFETY: the whole page is mapped and readable.
    unsafe { start.wrapping_add(HUGE_PAGE / 2).read_volatile() };
    if page_faults() != before {
        // SAFETY: this advice changes no memory's contents.
        unsafe { libc::madvise(start.cast_mut().cast(), HUGE_PAGE, libc::MADV_COLLAPSE) };
    }
}
