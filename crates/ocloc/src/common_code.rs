//! Asks Linux to cache the code and constants that most builds use in huge pages.
//!
//! Mapping them in small pages takes some forty faults, which is a fifth of a small build. The request costs a few
//! milliseconds for each page, and then serves every process for as long as the file stays in the cache.

#![expect(unsafe_code, reason = "a measured gain: see docs/performance.md")]

const HUGE_PAGE: usize = 2 << 20;
/// Places in a page that are read. A build may have mapped some of them already.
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

/// Before a build: the page that every build needs most of.
pub fn gather_first() {
    gather(0);
}

/// After it: the next page, which gains too little for a short build to pay for it. What lies beyond is seldom run.
pub fn gather_second() {
    let libc::rusage { ru_utime: user, ru_stime: system, .. } = usage();
    if (user.tv_sec + system.tv_sec) * 1_000_000 + user.tv_usec + system.tv_usec > LONG_BUILD_MICROSECONDS {
        gather(1);
    }
}

/// A kernel that cannot do so declines.
fn gather(index: usize) {
    let start = ((&raw const XEBEC_COMMON_CODE).addr() & !(HUGE_PAGE - 1)) + index * HUGE_PAGE;
    if start + HUGE_PAGE > (&raw const XEBEC_CODE_END).addr() {
        return;
    }
    let page: *const u8 = std::ptr::with_exposed_provenance(start);
    let faults_after_reading = |offset| {
        // SAFETY: the whole page is mapped and readable.
        unsafe { page.wrapping_add(offset).read_volatile() };
        let usage = usage();
        usage.ru_minflt + usage.ru_majflt
    };
    // The request disturbs other cores, so it is made only if a read shows the page to be in pieces.
    let before = faults_after_reading(0);
    if (1..=PROBES).any(|probe| faults_after_reading(probe * HUGE_PAGE / PROBES - 1) != before) {
        // SAFETY: this advice changes no memory's contents.
        unsafe { libc::madvise(page.cast_mut().cast(), HUGE_PAGE, libc::MADV_COLLAPSE) };
    }
}
