//! Asks Linux to cache the code and constants that most builds use in huge pages.
//!
//! Mapping them in small pages takes some forty faults, which is a fifth of a small build. The request costs a few
//! milliseconds for each page, and then serves every process for as long as the file stays in the cache.

#![expect(unsafe_code, reason = "a measured gain: see docs/performance.md")]

const HUGE_PAGE: usize = 2 << 20;
/// Places in a page that are read. The start of the process may have mapped some of them already.
const PROBES: usize = 8;
/// A build that has taken so long hardly notices a request.
const LONG_BUILD_MICROSECONDS: i64 = 25_000;

unsafe extern "C" {
    /// Their start, from the linker script. It is near the start of a huge page that is all code.
    static XEBEC_COMMON_CODE: u8;
    /// The end of all code.
    static XEBEC_CODE_END: u8;
}

fn usage() -> libc::rusage {
    // SAFETY: the struct is plain numbers, which the call fills in.
    unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    }
}

/// One of the huge pages, counted from the first, if the code fills it.
fn page(index: usize) -> Option<*const u8> {
    let start = ((&raw const XEBEC_COMMON_CODE).addr() & !(HUGE_PAGE - 1)) + index * HUGE_PAGE;
    (start + HUGE_PAGE <= (&raw const XEBEC_CODE_END).addr()).then(|| std::ptr::with_exposed_provenance(start))
}

/// Before a build: the page that every build needs most of. The request disturbs other cores, so it is made only if
/// reading shows the page to be in pieces.
pub fn gather_first() {
    let Some(page) = page(0) else { return };
    let faults = || {
        let usage = usage();
        usage.ru_minflt + usage.ru_majflt
    };
    let before = faults();
    for probe in 1..=PROBES {
        // SAFETY: the whole page is mapped and readable.
        unsafe { page.wrapping_add(probe * HUGE_PAGE / PROBES - 1).read_volatile() };
    }
    if faults() != before {
        gather(page);
    }
}

/// After it: the next page, which gains too little for a short build to pay for it. What lies beyond is seldom run.
/// A long build has mapped most of that page, so reading would not show whether it is in pieces.
pub fn gather_second() {
    let libc::rusage { ru_utime: user, ru_stime: system, .. } = usage();
    if (user.tv_sec + system.tv_sec) * 1_000_000 + user.tv_usec + system.tv_usec > LONG_BUILD_MICROSECONDS
        && let Some(page) = page(1)
    {
        gather(page);
    }
}

/// A kernel that cannot do so declines.
fn gather(page: *const u8) {
    // SAFETY: this advice changes no memory's contents.
    unsafe { libc::madvise(page.cast_mut().cast(), HUGE_PAGE, libc::MADV_COLLAPSE) };
}
