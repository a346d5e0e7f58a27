//! Build options and ocloc's command lines, with a small build behind them.
//!
//! An input's first line is a command line, and the rest is the text of the files that it may name. If that line is only
//! a target's name, the rest is build options as the library takes them.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::LazyLock;

use fastrand::Rng;
use xebec_pipeline::{ErrorKind, Input, Options, build, split_words};

use super::ocloc;
use crate::{Outcome, Seeds, Target, bytes, repository};

pub const TARGET: Target = Target { name: "options", run, seeds, tools: &[], mutate, mutants: 400 };

const MOST_BYTES: usize = 400;

const SEEDS: &[&str] = &[
    "dg2\n-cl-std=CL3.0 -D A='a' -I \"a b\" -cl-fast-relaxed-math -g -xebec-check",
    "tgl\n-xebec-simd=16 -xebec-registers=30 -xebec-calls=stack -xebec-stack-size=4096 -xebec-check-stack",
    "pvc\n-ze-opt-large-grf-kernel saxpy -cl-intel-reqd-eu-thread-count=4 -cl-ext=-all,+cl_khr_fp16",
    "dg2 \n-xebec-check -xebec-skip=simplify -xebec-list-changes -xebec-time-passes",
    "tgl \n-xebec-calls=inline -cl-denorms-are-zero -cl-intel-greater-than-4GB-buffer-required",
    "compile -file a.spv -spirv_input -device dg2 -output x -out_dir y -gen_file -cpp_file -options_name -options '-w -g'",
    "-file a.spv -device 12.60.7,0x56a0 -revision_id 5 -device_options pvc -cl-mad-enable -o x --format zebin",
    "-file k.ll -llvm_input -device rkl:dg1 -exclude_ir -internal_options -ze-opt-level=2",
    "-file a.spv -spv_only -spec_const text\n0: 5\n1: 6",
    "-file b.spv -device xe-hpc\n/* why */ -cl-mad-enable \\\r\n -w",
    "-file c.spv -device tgllp\n-q -output \"a b\"",
    "multi text -output_file_list list\n# first\n-file a.spv -device dg2 -options \"-w -g\"\r\n-file absent",
    "query -device dg2,pvc CL_DEVICE_EXTENSIONS SUPPORTED_DEVICES -merge",
    "ids xe_hpg_core",
    "link -file a.spv -file b.spv -out_format ELF -options -create-library",
    "concat z z -out y",
    "validate -file z",
    "disasm -file z -dump y -device pvc",
    "asm -file x -dump y\nElfType 64b\nSection name, Section type\nz, 1\n.symtab, 2\n.rela.z, 4",
    "asm -file x -dump table\nId\n0, UNDEF, UNDEF, 0, 0, 0, 0 size=0\n1, k, z, 8, 2, 0, 1",
    "asm -file x -dump links\nOffset\n8, 1, 1, -4",
];

/// The files that hold the rest of the input.
const TEXTS: &[&str] = &[
    "text",
    "b_options.txt",
    "b_internal_options.txt",
    "c_ocloc_options.txt",
    "y/sections.txt",
    "table/.symtab",
    "links/.rela.z",
];

static FILES: LazyLock<Vec<(&str, Vec<u8>)>> = LazyLock::new(|| {
    let spirv = repository::files("examples/saxpy.spv", "spv").concat();
    let calls = repository::files("crates/xebec/tests/commands/calls/pointers.ll", "ll").concat();
    let binary = build(Input { bytes: &spirv, path: None }, &Options::default()).and_then(|build| build.bytes());
    let list = |last: &str| format!("ElfType 64b\nSection name, Section type\nz, 1\n{last}").into_bytes();
    let mut files = vec![("a.spv", spirv.clone()), ("k.ll", calls), ("z", binary.expect("the example builds"))];
    files.extend([("table/sections.txt", list(".symtab, 2")), ("links/sections.txt", list(".rela.z, 4"))]);
    files.extend(["b.spv", "c.spv", "y/z", "table/z", "links/z"].map(|name| (name, spirv.clone())));
    files.extend(["y/.symtab", "y/.rela.z"].map(|name| (name, Vec::new())));
    files
});

/// Each word that stands in quotes in the parsers' own source, the passes' names, and numbers at the edges.
static WORDS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let paths = ["crates/ocloc/src", "crates/pipeline/src/options", "crates/isa/src/products.rs"];
    let source =
        String::from_utf8_lossy(&paths.map(|path| repository::files(path, "rs")).concat().concat()).into_owned();
    let is_plain = |each: char| each.is_ascii_alphanumeric() || "-_=".contains(each);
    let quoted = source.split('"').filter(|word| !word.is_empty() && word.chars().all(is_plain));
    let passes = xebec_opt::passes().into_iter().map(|(name, _)| format!("-xebec-skip={name}"));
    quoted.map(str::to_owned).chain(passes).collect()
});

const NUMBERS: [u64; 14] = [0, 1, 2, 7, 8, 16, 32, 127, 256, 1 << 16, 1 << 24, 1 << 31, 0xffff_ffff, 1 << 32];

fn run(input: &[u8]) -> Outcome {
    let mut parts = input[..input.len().min(MOST_BYTES)].splitn(2, |&byte| byte == b'\n');
    let (line, text) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    let mut options = Options::default();
    let is_accepted = if options.set_target(String::from_utf8_lossy(line).trim_end()).is_ok() {
        // A space after the name chooses the program with calls.
        let input = Input { bytes: &FILES[usize::from(line.ends_with(b" "))].1, path: None };
        let result = options.add_build_options(OsStr::from_bytes(text)).and_then(|()| build(input, &options)?.bytes());
        result.inspect_err(|error| assert!(error.kind != ErrorKind::Internal, "{error}")).is_ok()
    } else {
        let files = FILES.iter().map(|(name, bytes)| (name, &bytes[..])).chain(TEXTS.iter().map(|name| (name, text)));
        let files: Vec<_> = files.map(|(name, bytes)| (Path::new(name), bytes)).collect();
        split_words(line).and_then(|words| ocloc::run(words, &files)).is_some()
    };
    if is_accepted { Outcome::Accepted } else { Outcome::Refused }
}

fn seeds(_: Seeds) -> Vec<Vec<u8>> {
    SEEDS.iter().map(|&seed| seed.into()).collect()
}

/// Mostly works on whole words, and on the parts of a word between its signs.
fn mutate(input: &mut Vec<u8>, donor: &[u8], random: &mut Rng) {
    let signs: &[u8] = if random.bool() { b" \n" } else { b" \n=,:.'\"" };
    let split = |text: &[u8]| text.split_inclusive(|byte| signs.contains(byte)).map(<[u8]>::to_vec).collect::<Vec<_>>();
    let (mut words, given) = (split(input), split(donor));
    let at = random.usize(..=words.len());
    let word = &WORDS[random.usize(..WORDS.len())];
    let word = match random.u8(..4) {
        0 => NUMBERS[random.usize(..NUMBERS.len())].to_string(),
        1 | 2 if !word.starts_with('-') => format!("{}{word}", ["-cl-intel-", "-xebec-"][random.usize(..2)]),
        _ => word.clone(),
    };
    match (random.u8(..8), words.get_mut(at)) {
        (0, _) => return bytes::mutate(input, donor, random),
        (1, Some(_)) => drop(words.remove(at)),
        (2..5, Some(old)) => *old = word.bytes().chain(old.last().copied().filter(|it| signs.contains(it))).collect(),
        (5, _) => drop(words.splice(at..at, given[bytes::short_run(given.len(), random)].to_vec())),
        _ => words.insert(at, format!(" {word} ").into()),
    }
    *input = words.concat();
    input.truncate(MOST_BYTES);
}
