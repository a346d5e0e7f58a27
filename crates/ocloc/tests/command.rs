//! `xebec-ocloc`, beside the program whose command line it takes.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use xebec_witness::{Tool, require};
use xebec_zebin::Program;

const OURS: &str = env!("CARGO_BIN_EXE_xebec-ocloc");
const SAXPY: &[u8] = include_bytes!("../../../examples/saxpy.spv");
const INPUTS: [(&str, &[u8]); 3] = [("a.b.spv", SAXPY), ("cut.spv", SAXPY.split_at(400).0), ("bad.cl", b"oops")];

struct Outcome {
    status: i32,
    said: String,
    /// The new files, by their paths from the folder.
    files: Vec<(PathBuf, Vec<u8>)>,
}

fn run(program: impl AsRef<Path>, line: &str) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    INPUTS.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    let output = Command::new(program.as_ref()).args(line.split(' ')).current_dir(&folder).output().unwrap();
    for (name, bytes) in INPUTS {
        assert_eq!(fs::read(folder.path().join(name)).unwrap(), bytes);
        fs::remove_file(folder.path().join(name)).unwrap();
    }
    let (mut pending, mut files) = (vec![folder.path().to_owned()], Vec::new());
    while let Some(path) = pending.pop() {
        match fs::read_dir(&path) {
            Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => files.push((path.strip_prefix(&folder).unwrap().to_owned(), fs::read(&path).unwrap())),
        }
    }
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into();
    Outcome { status: output.status.code().unwrap(), said, files }
}

#[test]
fn names_and_statuses_are_oclocs() {
    require!(Ocloc, Clang);
    for line in [
        "-spirv_input -file a.b.spv -device dg2",
        "-spirv_input -file a.b.spv -device acm-g11 -output named -out_dir x/y",
        "-spirv_input -file a.b.spv -device 12.57.0 -output_no_suffix -options -cl-mad-enable",
        "compile -q -spirv_input -file a.b.spv -device 12.55.8 --format zebin -exclude_ir -output out -output_no_suffix",
        "-file bad.cl -device dg2",
        "-file bad.cl -device dg2 -options -foo",
        "-file absent.cl -device dg2",
        "-file bad.cl -device foo",
        "-file bad.cl",
        "-device dg2",
        "-foo",
    ] {
        let summary = |outcome: Outcome| (outcome.status, Vec::from_iter(outcome.files.into_iter().map(|file| file.0)));
        assert_eq!(summary(run(OURS, line)), summary(run(Tool::Ocloc.path().unwrap(), line)), "{line}");
    }
}

#[test]
fn flags_reach_the_binary() {
    let build = |flags| {
        let outcome = run(OURS, &format!("-q -file a.b.spv -device DG2_G10 -o k.bin {flags}"));
        assert_eq!((outcome.status, outcome.said.as_str(), outcome.files[0].0.as_path()), (0, "", Path::new("k.bin")));
        let program = Program::read(&outcome.files[0].1).unwrap();
        (program.kernels[0].execution_env.simd_size, program.spirv)
    };
    assert_eq!(build("-options -xebec-simd=8"), (8, SAXPY.to_vec()));
    assert_eq!(build("-internal_options -xebec-simd=16 -exclude_ir"), (16, Vec::new()));
}

#[test]
fn dg1_is_refused_an_address_of_64_bits_for_each_lane_14010595310() {
    let large = "-options -cl-intel-greater-than-4GB-buffer-required";
    let refused = run(OURS, &format!("-file a.b.spv -device dg1 {large}"));
    assert!(
        refused.files.is_empty() && refused.said.contains("kernel `saxpy`") && refused.said.contains("14010595310")
    );
    assert_eq!(run(OURS, &format!("-file a.b.spv -device adl-p {large}")).status, 0);
    assert_eq!(run(OURS, "-file a.b.spv -device dg1").status, 0);
}

#[test]
fn each_device_gets_its_file_name_and_its_families() {
    for (device, name, families) in [
        ("tgllp", "a.b_Gen12LPlp.bin", (29, 18)),
        ("dg1", "a.b_Gen12LPlp.bin", (0, 18)),
        ("12.60.7", "a.b_XE_HPC_COREpvc.bin", (1271, 3080)),
    ] {
        let outcome = run(OURS, &format!("-q -file a.b.spv -device {device}"));
        let notes = Program::read(&outcome.files[0].1).unwrap().target;
        assert_eq!(
            (outcome.files[0].0.as_path(), (notes.product_family, notes.core_family)),
            (Path::new(name), families)
        );
    }
}

#[test]
fn refusals_are_named_and_write_nothing() {
    for (flags, status, words) in [
        ("-spv_only", -5150, "`-spv_only` is not supported"),
        ("--format patchtokens", -5150, "patchtokens"),
        ("-o a.b.spv", -5150, "overwritten"),
        ("-output", -5150, "needs a value"),
        ("-device 12.55.0", -33, "`12.55.0` is not supported"),
        ("-device dg2,pvc", -33, "several devices"),
        ("-options -vc-codegen", -11, "-vc-codegen"),
        ("-file cut.spv -out_dir new", -11, "cut.spv: "),
        ("-file bad.cl -spirv_input", -44, "not SPIR-V"),
    ] {
        let outcome = run(OURS, &format!("-q -file a.b.spv -device dg2 {flags}"));
        assert_eq!((outcome.status, outcome.files.len()), (status & 0xff, 0), "{flags}");
        assert!(outcome.said.contains(words), "{flags}: {}", outcome.said);
    }
}
