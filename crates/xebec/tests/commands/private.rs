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
    assert_eq!(bytes("-D LENGTH=64"), [2 * 256 * 16, 0]);
    assert_eq!(bytes("-D LENGTH=1000"), [4000 * 16, 0]);
    assert_eq!(bytes("-D LENGTH=24 --registers 1")[0], 2 * 96 * 16);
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
