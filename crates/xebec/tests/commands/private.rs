//! Where private arrays live, as a binary tells it.

use xebec_witness::require;

use crate::folder::Folder;

/// The last stores and loads are `step` elements apart, which may be far out of range.
const SOURCE: &str = "
kernel void k(global int *out, int count, int step) {
    int id = get_global_id(0), table[LENGTH];
    for (int i = 0; i < count; i++) table[i] = id + i;
    int kept = table[count - 1] * 3 + table[0];
    for (int i = -300; i < 300; i++) {
        table[i * step] = table[(i + id) * step] + table[(i + 1) * step];
        table[(i - id) * step] = table[1];
    }
#ifdef BUSY
    for (int i = 0; i < count; i++)
        for (int j = 0; j < step; j++)
            for (int k = 0; k < id; k++) kept = kept * kept + 1;
#endif
    out[id] = kept + (table[count / 2] == 0x12345678);
}";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("k.cl", SOURCE);
    folder
}

#[test]
fn spills_and_private_memory_are_told_apart() {
    require!(Clang);
    let folder = folder();
    let bytes = |options: &str| {
        folder.succeed(&format!("build k.cl --simd 16 {options}"));
        let json: serde_json::Value = serde_json::from_str(&folder.succeed("inspect k.zebin --json")).unwrap();
        ["private_bytes", "spill_bytes"].map(|key| json["kernels"][0][key].as_u64().unwrap())
    };
    assert_eq!(bytes("-D LENGTH=24"), [0, 0]);
    // In scratch memory, unless the accesses are a small part of the work. Then a small frame gets twice its room.
    assert_eq!(bytes("-D LENGTH=64"), [256 * 16, 0]);
    assert_eq!(bytes("-D LENGTH=64 -D BUSY"), [2 * 256 * 16, 0]);
    assert_eq!(bytes("-D LENGTH=24 -D BUSY --registers 1")[0], 2 * 96 * 16);
}

#[test]
fn an_index_out_of_range_stays_in_the_arrays_registers() {
    require!(Clang);
    let folder = folder();
    for (simd, step) in [(8, 1), (16, 1), (32, 1), (16, 1025)] {
        let launch = format!("--kernel k --global 4 --arg zeros:i32:4 --arg i32:9 --arg i32:{step}");
        let printed =
            folder.succeed(&format!("run k.cl -D LENGTH=9 --skip-pass select-elements --simd {simd} {launch}"));
        assert!(printed.ends_with("= 24 28 32 36\n"), "{printed}");
    }
}

/// The simulator's private buffer starts 4 KiB below a multiple of 4 GiB. With a thread in every place on the device,
/// one has the part that crosses it.
#[test]
fn a_frame_in_the_buffer_may_lie_across_a_multiple_of_4_gib() {
    require!(Clang);
    let folder = Folder::new();
    let source = "kernel void k(global int *right, int last, int never) {
        int id = get_global_id(0), table[200];
        table[last] = id, table[never] = 1, table[last - 99] = 2;
        for (int i = 0; i < never; i++) for (int j = 0; j < last; j++) id = id * id + j;
        if (table[last - never] + table[2 * never] + table[last - 99 + never] == id + 3) atomic_inc(right);
    }";
    folder.write("k.cl", source);
    assert!(folder.succeed("build k.cl --simd 8 --emit asm").contains("sr0.0"));
    let launch = "--kernel k --global 32768 --local 64 --arg zeros:i32:1 --arg i32:199 --arg i32:0";
    assert!(folder.succeed(&format!("run k.cl --simd 8 {launch}")).ends_with("= 32768\n"));
}
