//! Tiles that stay in registers: the example, and kernels that make it hard.

use std::process::Command;

use xebec_witness::{iga, require};

use super::*;

const EXAMPLE: &str = include_str!("../../../../examples/tiled_matmul.cl");

/// Multiplies 32 rows by 8 tiles, and gives the estimated cycles.
fn multiply(binary: &Program, (kernel, element, sum): (&str, &str, &str), lanes: usize, steps: usize) -> u64 {
    let (rows, columns, per_step) = (32, 8 * lanes, 256 / bits(element));
    // The buffers cannot be empty.
    let stored = steps.max(1);
    let (a, b) = (matrix(element, rows, stored * per_step, 1), matrix(element, columns, stored * per_step, 2));
    let (mut left, mut right) = (Vec::new(), Vec::new());
    for (band, step) in (0..2).flat_map(|band| (0..stored).map(move |step| (band, step))) {
        let part = |line: &[i32]| pack(element, line[step * per_step..][..per_step].to_vec());
        left.extend(a[16 * band..][..16].iter().flat_map(|row| part(row)));
        for tile in b[4 * lanes * band..][..4 * lanes].chunks(lanes) {
            right.extend((0..8).flat_map(|down| tile.iter().map(move |column| part(column)[down])));
        }
    }
    let wanted = pack(sum, a.iter().flat_map(|row| b.iter().map(|column| dot(&row[..steps * per_step], column))));
    let sizes: [&[u32]; 2] = [&[2 * lanes as u32, 2], &[lanes as u32, 1]];
    let (got, estimate) = run(binary, kernel, sizes, &[&left, &right, &vec![7; wanted.len()]], &[steps as u32]);
    assert!(got == wanted, "{kernel} for {lanes} lanes and {steps} steps");
    estimate.cycles
}

fn listing(binary: &Program, kernel: &str, target: &Target) -> String {
    iga::disassemble(target.iga_name, &binary.kernel(kernel).unwrap().code, &[]).unwrap()
}

/// Checks that nothing spills, that the loop has so many products in place, and that it copies no register.
fn check_loop(binary: &Program, kernel: &str, target: &Target, count: usize) {
    assert_eq!(binary.kernel(kernel).unwrap().scratch_size(), 0);
    let listing = listing(binary, kernel, target);
    // The loop runs from the last label before the first product to the branch back there.
    let start = listing[..listing.find("dpas").unwrap()].rfind("\nL").unwrap() + 1;
    let (label, rest) = listing[start..].split_once(':').unwrap();
    let body = || rest[..rest.find(label).unwrap()].lines();
    let products = body().filter(|line| line.contains("dpas.8x8"));
    let products: Vec<Vec<&str>> = products.map(|line| line.split_whitespace().collect()).collect();
    assert!(products.len() == count && products.iter().all(|words| words[2] == words[3]), "{listing}");
    assert!(
        body().filter(|line| line.contains("mov (")).all(|line| line.contains("(1|M0)") || line.contains("(2|M0)")),
        "{listing}"
    );
}

const KERNELS: [(&str, &str, &str); 2] = [("product_bf16", "bf16", "f32"), ("product_int8", "i8", "i32")];

#[test]
fn the_example_keeps_its_tiles_in_place_and_is_no_slower_than_igcs() {
    require!(Clang, Ocloc, Iga);
    for (target, lanes) in ENGINES {
        let options = format!("-DLANES={lanes}");
        let spirv = ocloc(target, &options).source_to_spirv(EXAMPLE).unwrap();
        let theirs = igc(EXAMPLE, target, &options);
        for binary in [ours(EXAMPLE, target, &options), ours(&spirv, target, "")] {
            for kernel in KERNELS {
                multiply(&binary, kernel, lanes, 0);
                let [cycles, igc_cycles] = [&binary, &theirs].map(|binary| multiply(binary, kernel, lanes, 8));
                assert!(cycles <= igc_cycles, "{} on {}: {cycles} cycles against {igc_cycles}", kernel.0, target.name);

                check_loop(&binary, kernel.0, target, 8);
            }
        }
    }
}

#[test]
fn tiles_that_nearly_fill_the_registers_stay_in_place() {
    require!(Clang, Iga);
    for (target, lanes) in ENGINES {
        for (down, across, options) in [(3, 3, ""), (2, 5, ""), (4, 6, "-cl-intel-256-GRF-per-thread")] {
            let source =
                EXAMPLE.replace("DOWN 2", &format!("DOWN {down}")).replace("ACROSS 4", &format!("ACROSS {across}"));
            // The example stores four tiles of each row, so this stores the others' sums in their place.
            let all: Vec<String> = (0..across).map(|x| format!("sums[y][{x}][row]")).collect();
            let source = source.replace("sums[y][3][row]", &all.join(" + "));
            check_loop(
                &ours(source, target, &format!("-DLANES={lanes} {options}")),
                "product_bf16",
                target,
                down * across,
            );
        }
    }
}

/// Workaround 18023229625.
#[test]
fn a_computed_right_factor_gets_a_dummy_product_on_fused_eus() {
    require!(Clang, Iga);
    for (target, lanes) in ENGINES {
        let options = format!("-DLANES={lanes}");
        assert!(!listing(&ours(EXAMPLE, target, &options), "product_int8", target).contains("dpas.8x1"));
        let computed = ours(EXAMPLE.replace("int8 right = ", "int8 right = ~"), target, &options);
        let listing = listing(&computed, "product_int8", target);
        let lines: Vec<&str> = listing.lines().collect();
        let dummies: Vec<&[&str]> = lines.windows(2).filter(|pair| pair[0].contains("dpas.8x1")).collect();
        assert_eq!(dummies.len() >= 4, target.has_fused_eus, "{listing}");
        assert!(dummies.iter().all(|pair| pair[0].contains("Atomic") && pair[1].contains("dpas.8x8")), "{listing}");
    }
}

#[test]
fn lowered_text_builds_again() {
    require!(Clang);
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("k.cl"), EXAMPLE).unwrap();
    for (target, lanes) in ENGINES {
        let line = format!("build k.cl --emit ir -o k.ll --target {} --options=-DLANES={lanes}", target.name);
        let mut command = Command::new(env!("CARGO_BIN_EXE_xebec"));
        assert!(command.args(line.split(' ')).current_dir(folder.path()).status().unwrap().success());
        let text = std::fs::read_to_string(folder.path().join("k.ll")).unwrap();
        assert!(["matrix_product.i8.i8", "load_rows", "store_rows"].iter().all(|name| text.contains(name)));
        multiply(&ours(text, target, ""), KERNELS[1], lanes, 2);
    }
}

#[test]
fn awkward_kernels_give_what_shuffles_do() {
    require!(Clang);
    let source = include_str!("awkward.cl");
    let mut random = fastrand::Rng::with_seed(4);
    let input: Vec<u32> = (0..8192).map(|_| random.u32(..)).collect();
    for (target, lanes) in ENGINES {
        let options = format!("-DLANES={lanes}");
        let plain = ours(source, target, &format!("{options} -DBY_SHUFFLES"));
        for more in ["", "-cl-intel-256-GRF-per-thread", "-DSTACK"] {
            let binary = ours(source, target, &format!("{options} {more}"));
            assert_eq!(binary.kernel("crowded").unwrap().scratch_size() > 0, !more.contains("256"));
            for kernel in plain.entry_points() {
                let size = [2 * lanes as u32];
                let results = |binary| run(binary, &kernel.name, [&size, &size], &[&input, &[0; 8192]], &[3]).0;
                assert!(results(&binary) == results(&plain), "{} on {} {more}", kernel.name, target.name);
            }
        }
    }
}
