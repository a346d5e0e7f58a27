//! Asks Linux to cache the code and constants that most builds use in huge pages.
//!
//! Mapping them in small pages takes some forty faults, which is a fifth of a small build. The request costs a few
//! milliseconds for each page, and then serves every process for as long as the file stays in the cache.

#![expect(unsafe_code, reason = "a measured gain: see docs/performance.md")]

const HUGE_PAGE: usize = 2 << 20;
/// What lies beyond so many is seldom run.
const COMMON_PAGES: usize = 2;

unsafe extern "C" {
    /// Their start, from the linker script. It is near the start of a huge page that is all code.
    static XEBEC_COMMON_CODE: u8;
    /// The end of all code.
    static XEBEC_CODE_END: u8;
}

fn page_faults() -> libc::c_long {
    // SAFETY: the struct is plain numbers, which the call fills in.
    unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage.ru_minflt + usage.ru_majflt
    }
}

/// A process asks for one page at most, so that no build pays much. A kernel that cannot do so declines.
pub fn gather() {
    let (start, end) = ((&raw const XEBEC_COMMON_CODE).addr() & !(HUGE_PAGE - 1), (&raw const XEBEC_CODE_END).addr());
    let pages = (0..COMMON_PAGES.min((end - start) / HUGE_PAGE)).map(|index| start + index * HUGE_PAGE);
    // The request disturbs other cores, so it is made only if a page's middle is not mapped along with its start.
    let is_in_pieces = |&page: &*const u8| {
        // SAFETY: the whole page is mapped and readable.
        let read = |offset| unsafe { page.wrapping_add(offset).read_volatile() };
        read(0);
        let before = page_faults();
        read(HUGE_PAGE / 2);
        page_faults() != before
    };
    if let Some(page) = pages.map(std::ptr::with_exposed_provenance).find(is_in_pieces) {
        // SAFETY: this advice changes no memory's contents.
        unsafe { libc::madvise(page.cast_mut().cast(), HUGE_PAGE, libc::MADV_COLLAPSE) };
    }
}
