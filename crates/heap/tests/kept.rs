//! What becomes of the pages of freed blocks. It is one test, since it reads and limits the whole process's memory.

use std::hint::black_box;

#[global_allocator]
static HEAP: xebec_heap::Heap = xebec_heap::Heap;

/// A figure of the process, in MiB.
fn status(name: &str) -> usize {
    let text = std::fs::read_to_string("/proc/self/status").unwrap();
    let row = text.lines().find_map(|row| row.strip_prefix(name)).unwrap();
    row.split_whitespace().next().unwrap().parse::<usize>().unwrap() >> 10
}

fn filled(mib: usize) -> Vec<u8> {
    black_box(vec![1; mib << 20])
}

#[test]
fn freed_pages_serve_again_up_to_a_bound_and_give_way_under_a_cap() {
    let start = status("RssAnon:");
    let assert_resident = |mib: usize| {
        let resident = status("RssAnon:");
        assert!(resident.abs_diff(start + mib) < 8, "{resident} MiB, not {start} and {mib}");
    };
    drop(filled(64));
    assert_resident(64);
    let blocks = [filled(24), filled(24)];
    assert_resident(64);
    drop(blocks);

    drop([(); 4].map(|()| filled(100)));
    assert_resident(256);

    let cap = (status("VmSize:") as libc::rlim_t + 32) << 20;
    #[expect(unsafe_code, reason = "the C library")]
    // SAFETY: this only changes a setting.
    let result = unsafe { libc::setrlimit(libc::RLIMIT_AS, &libc::rlimit { rlim_cur: cap, rlim_max: cap }) };
    assert_eq!(result, 0);
    drop(filled(260));
    assert!(black_box(&mut Vec::<u8>::new()).try_reserve(400 << 20).is_err());
    assert_eq!(filled(100).last(), Some(&1));
}
