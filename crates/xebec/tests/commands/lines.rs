//! `-g`, and source lines in listings.

use std::collections::BTreeSet;

use xebec_witness::{Ocloc, iga, llvm, require};
use xebec_zebin::{LineTable, Program};

use crate::folder::Folder;

/// Each line that matters has an operation of its own, with a constant or an opcode that shows in the listing.
const SOURCE: &str = r#"#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable
__attribute__((noinline)) uint near(uint x) {
    return x ^ 11111;
}
uint far(uint x) { return x ^ 22222; }
uint other(uint x) { return x ^ 33333; }
uint deep(uint x) {
    return x < 2 ? x : deep(x - 1) * deep(x - 2) ^ 44444;
}
kernel void first(global uint *out) {
    uint i = get_global_id(0);
    out[i] = near(out[i]) + near(i);
    for (uint n = out[i]; n > 0; n >>= 1)
        out[n] ^= 55555;
}
kernel void second(global uint *out) {
    uint i = get_global_id(0);
    out[i] = (i % 2 ? &far : &other)(deep(out[i])) + near(i);
    out[i + 99] ^= 66666;
}
"#;

const MARKS: [(&str, u32); 6] = [("11111", 3), ("22222", 5), ("33333", 6), ("44444", 8), ("55555", 14), ("66666", 19)];

/// For each kernel, the rows that LLVM reads: an offset, and a line unless a sequence ends there.
fn rows_by_llvm(binary: &[u8]) -> Vec<Vec<(u32, Option<u32>)>> {
    let row = |text: &str| {
        let mut words = text.strip_prefix("0x")?.split_whitespace();
        let (offset, line) = (u32::from_str_radix(words.next()?, 16).ok()?, words.next()?.parse().ok()?);
        Some((offset, (!text.contains("end_sequence")).then_some(line)))
    };
    let dump = llvm::dwarfdump(binary, &["--debug-line"]).unwrap();
    dump.split("debug_line[").skip(1).map(|unit| unit.lines().filter_map(row).collect()).collect()
}

/// The instruction with each mark must have its line, by LLVM's reading and by ours.
fn check_lines(binary: &[u8], target: &xebec_isa::Target) {
    assert!(llvm::dwarfdump(binary, &["--verify"]).unwrap().ends_with("No errors.\n"));
    let program = Program::read(binary).unwrap();
    let (theirs, ours) = (rows_by_llvm(binary), LineTable::read(binary, &program).unwrap());
    assert_eq!(theirs.len(), 3, "two kernels, and the functions that have addresses");
    let mut seen = BTreeSet::new();
    for (index, (kernel, rows)) in program.kernels.iter().zip(theirs).enumerate() {
        for (offset, text) in xebec_isa::instruction_texts(&kernel.code, target) {
            let line = rows.iter().rfind(|row| row.0 <= offset).and_then(|row| row.1).filter(|&line| line > 0);
            assert_eq!(ours.at(index, offset).map(|place| place.line), line, "{} at {offset}", kernel.name);
            if let Some(&(mark, expected)) = MARKS.iter().find(|(mark, _)| text.contains(&format!("{mark}:"))) {
                assert_eq!(line, Some(expected), "{}: {text}", kernel.name);
                seen.insert(mark);
            }
        }
    }
    assert_eq!(seen.len(), MARKS.len(), "{seen:?}");
}

#[test]
fn line_tables_point_at_the_right_lines_and_change_nothing_else() {
    require!(Clang, Opt, LlvmSpirv, Dwarfdump, Ocloc);
    let folder = Folder::new();
    let text = llvm::source_to_text(SOURCE, &["-gline-tables-only", "-O0"]).unwrap();
    folder.write("k.cl", SOURCE);
    folder.write("k.spv", llvm::text_to_spirv(&text, &["--spirv-ext=+SPV_INTEL_function_pointers"]).unwrap());
    folder.write("k.ll", text);
    for (input, target) in [("k.cl", "dg2"), ("k.ll", "dg2"), ("k.spv", "dg2"), ("k.cl", "tgl"), ("k.cl", "pvc")] {
        folder.succeed(&format!("build {input} --target {target} -o plain.zebin"));
        folder.succeed(&format!("build {input} --target {target} --options=-g -o lines.zebin"));
        let (plain, binary) = (folder.read("plain.zebin"), folder.read("lines.zebin"));
        check_lines(&binary, xebec_isa::Target::named(target).unwrap());
        assert!(Program::read(&binary).unwrap() == Program::read(&plain).unwrap(), "{input} for {target}");
        // This ocloc takes PVC's local ids for invalid, with lines or without.
        if target != "pvc" {
            let [binary, plain] = [binary, plain].map(|binary| Ocloc::validate(&binary).unwrap());
            assert!(binary.lines().skip(1).eq(plain.lines().skip(1)), "{binary}");
        }
    }
    let entries = llvm::dwarfdump(&folder.read("lines.zebin"), &["--debug-info"]).unwrap();
    for name in ["k.cl", "first", "second", "near", "far", "deep"] {
        assert!(entries.contains(&format!("DW_AT_name\t(\"{name}\")")), "{name}: {entries}");
    }
}

#[test]
fn files_keep_the_names_that_they_were_given() {
    require!(Clang);
    let folders = [Folder::new(), Folder::new()];
    for folder in &folders {
        folder.write("src/k.cl", "#include \"h.h\"\nkernel void k(global int *p) { *p = h(*p); }");
        folder.write("src/h.h", "int h(int x) { return x * x; }");
        folder.succeed("build src/k.cl --options=-g");
    }
    assert!(folders[0].read("k.zebin") == folders[1].read("k.zebin"));
    let files =
        |binary: &[u8]| BTreeSet::from_iter(LineTable::read(binary, &Program::read(binary).unwrap()).unwrap().files);
    assert_eq!(files(&folders[0].read("k.zebin")), ["src/h.h".into(), "src/k.cl".into()].into());

    let absolute = folders[0].path("src/k.cl").display().to_string();
    folders.iter().for_each(|folder| drop(folder.succeed(&format!("build {absolute} --options=-g"))));
    assert!(folders[0].read("k.zebin") == folders[1].read("k.zebin"));
    assert!(files(&folders[0].read("k.zebin")).contains(&absolute));

    folders[0].succeed("build saxpy.spv --options=-g -o lines.zebin");
    folders[0].succeed("build saxpy.spv");
    assert!(folders[0].read("lines.zebin") == folders[0].read("saxpy.zebin"), "the input has no lines");
}

/// The comment above the first instruction that holds `mark`.
fn comment_over<'a>(listing: &'a str, mark: &str) -> &'a str {
    let at = listing.lines().position(|line| !line.starts_with("//") && line.contains(mark)).expect(mark);
    listing.lines().take(at).filter(|line| line.starts_with("// ")).last().unwrap()
}

#[test]
fn a_listing_has_the_source_however_it_was_saved() {
    require!(Clang, Iga);
    let folder = Folder::new();
    let source = SOURCE.replace("55555;", "55555; /* é\x1b */");
    let latin_1: Vec<u8> = source.chars().map(|character| character as u8).collect();
    let windows = format!("\u{feff}{}", source.replace('\n', "\r\n"));
    for (bytes, accent) in [(latin_1, '\u{fffd}'), (windows.into(), 'é'), (source.replace('\n', "\r").into(), 'é')] {
        folder.write("k.cl", bytes);
        folder.succeed("build k.cl --options=-g");
        let listing = folder.succeed("inspect k.zebin --asm");
        assert_eq!(comment_over(&listing, "55555"), format!("// k.cl:14: out[n] ^= 55555; /* {accent}  */"));
        assert_eq!(comment_over(&listing, "11111"), "// k.cl:3: return x ^ 11111;");
        assert_eq!(comment_over(&listing, "22222"), "// k.cl:5: uint far(uint x) { return x ^ 22222; }");
    }

    let [plain, commented] =
        ["", "--options=-g"].map(|flag| folder.succeed(&format!("build matmul.cl --emit asm {flag}")));
    assert!(commented.contains("// matmul.cl:15: sum += a_tile[y][k] * b_tile[k][x];"));
    let assemble = |listing| iga::assemble(iga::XE_HPG, listing, &[]).unwrap();
    assert!(assemble(&plain) == assemble(&commented));

    std::fs::rename(folder.path("k.cl"), folder.path("moved.cl")).unwrap();
    assert_eq!(comment_over(&folder.succeed("inspect k.zebin --asm"), "55555"), "// k.cl:14");
    folder.write("elsewhere/k.zebin", folder.read("k.zebin"));
    folder.write("elsewhere/k.cl", SOURCE);
    assert!(folder.succeed("inspect elsewhere/k.zebin --asm").contains("// k.cl:14: out[n] ^= 55555;\n"));
}

#[test]
fn igcs_lines_are_read_too() {
    require!(Ocloc);
    let folder = Folder::new();
    let source = "kernel void k(global uint *p) {\n  uint i = get_global_id(0);\n  p[i] ^= 77777;\n}\n";
    folder.write("kernel.cl", source);
    folder.write("igc.zebin", Ocloc::default().options("-g").compile_source(source).unwrap());
    let listing = folder.succeed("inspect igc.zebin --asm");
    assert!(comment_over(&listing, "77777").ends_with("kernel.cl:3: p[i] ^= 77777;"), "{listing}");
}

#[test]
fn damaged_line_tables_cost_only_the_lines() {
    require!(Clang);
    let folder = Folder::new();
    folder.succeed("build collatz.cl --options=-g");
    let binary = folder.read("collatz.zebin");
    let program = Program::read(&binary).unwrap();
    let name = binary.windows(12).position(|bytes| bytes == b"\0collatz.cl\0").unwrap();
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..5000 {
        let mut damaged = binary.clone();
        (0..3).for_each(|_| damaged[random.usize(name - 64..name + 400)] = random.u8(..));
        if let Ok(table) = LineTable::read(&damaged, &program) {
            (0..400)
                .step_by(8)
                .filter_map(|offset| table.at(0, offset))
                .for_each(|it| drop(table.describe(it).to_string()));
        }
    }
    // After its length and version, a table's header has its own length, and then these.
    let header = binary.windows(6).position(|bytes| bytes == [8, 1, 1, 0xfb, 14, 13]).unwrap();
    let mut damaged = binary;
    damaged[header - 6] = 99;
    folder.write("damaged.zebin", damaged);
    let output = folder.command("inspect damaged.zebin --asm").output().unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stdout).contains("goto"));
    assert!(String::from_utf8_lossy(&output.stderr).contains("line tables cannot be read"));
}

#[test]
fn a_fault_in_a_binary_names_its_line() {
    require!(Clang);
    let folder = Folder::new();
    folder.succeed("build collatz.cl --options=-g");
    folder.fail("run collatz.zebin --kernel collatz --global 8 --arg zeros:u32:7", 1, "from collatz.cl:7:");
}
