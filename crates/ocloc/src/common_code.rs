//! Asks Linux to cache the command's code and constants in huge pages.
//!
//! Mapping them in small pages takes some forty faults, which is a fifth of a small build. The request costs a few
//! milliseconds once, and then serves every process for as long as the file stays in the cache.

#![expect(unsafe_code, reason = "a measured gain: see docs/performance.md")]

const HUGE_PAGE: usize = 2 << 20;

unsafe extern "C" {
    /// Their start, from the linker script. It is near the start of a huge page that is all code.
    static XEBEC_COMMON_CODE: u8;
    /// Their end, which is that of a huge page.
    static XEBEC_CODE_END: u8;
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
    // The request disturbs other cores, so it is made only if reading the first page's middle shows it to be in pieces.
    let before = page_faults();
    // SAFETY: the whole page is mapped and readable.
    unsafe { start.wrapping_add(HUGE_PAGE / 2).read_volatile() };
    if page_faults() != before {
        let length = (&raw const XEBEC_CODE_END).addr() - start.addr();
        // SAFETY: this advice changes no memory's contents.
        unsafe { libc::madvise(start.cast_mut().cast(), length, libc::MADV_COLLAPSE) };
    }
}
