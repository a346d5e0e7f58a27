//! Command lines, each run against both programs. What is compared is the exit status, the names of the files, and the
//! names of a fat binary's members. ` && ` joins commands that run in one folder.

use std::path::PathBuf;

use xebec_witness::{Tool, require};

use crate::folder::{Folder, OURS};

/// The lines of real callers that Debian's ocloc takes.
const CALLERS: &[&str] = &[
    // DPC++ ahead of time.
    "-output k.out -file a.b.spv -output_no_suffix -spirv_input -device pvc",
    "-output k.out -file a.b.spv -output_no_suffix -spirv_input -device acm-g10,tgllp -options -cl-mad-enable",
    // PyTorch.
    "-output k.out -file a.b.spv -output_no_suffix -spirv_input -device pvc,ats-m150 -options \
     '-cl-poison-unsupported-fp64-kernels -cl-intel-enable-auto-large-GRF-mode \
     -cl-fp32-correctly-rounded-divide-sqrt -ze-fp64-gen-conv-emu'",
    // Blender.
    "-output k.out -file a.b.spv -output_no_suffix -spirv_input -device dg2 --format zebin -options \
     '-cl-fast-relaxed-math -ze-opt-regular-grf-kernel other -ze-opt-large-grf-kernel saxpy -ze-opt-no-local-to-generic'",
    "ids acm-g10",
    "ids bmg",
    // SYCL's kernel compiler, for several devices.
    "-q -spv_only -options '' -file k.cl -internal_options -cl-ext=-all,+cl_khr_fp16 -internal_options -cl-ext=+cl_khr_fp64",
    // The options of those that build at run time.
    "-file k.cl -device dg2 --format zebin -options \
     '-cl-mad-enable -cl-std=CL3.0 -cl-intel-greater-than-4GB-buffer-required -g'",
];

const COMPILE: &[&str] = &[
    "-spirv_input -file a.b.spv -device dg2",
    "-spirv_input -file a.b.spv -device acm_g11 -output named -out_dir x/y",
    "-spirv_input -file a.b.spv -device 12.57.0 -output_no_suffix -64 -force_stos_opt",
    "compile -q -spirv_input -file a.b.spv -device 12.55.8 --format ZEBIN -exclude_ir -output out -output_no_suffix",
    "-spirv_input -file a.b.spv -device 0x9A49 --format unheard-of",
    "-spirv_input -file a.b.spv -device ADLS -config 1x2x16",
    "-spirv_input -file a.b.spv -device dg2 -revision_id 8 -gen_file -cpp_file",
    "-file k.cl -device dg2 -exclude_ir -options_name -options '-DA=1 -w'",
    "-file k.cl -device tgllp -llvm_text",
    "-file k.cl -device pvc -spv_only -output_no_suffix",
    "-file k.cl -device dg2 -llvm_bc -spv_only -output_no_suffix && -file k.bc -llvm_input -device dg2",
    "-file bad.cl -device dg2",
    "-file bad.cl -device dg2 -spv_only",
    "-file k.cl -device dg2 -options -foo",
    "-file absent.cl -device dg2",
    "-file empty.spv -spirv_input -device dg2",
    "-file k.cl -device foo",
    "-file k.cl -device 0x1234",
    "-file k.cl -device dg2 -32 -64",
    "-file k.cl -device",
    "-file k.cl",
    "-device dg2",
    "-foo",
    "--help",
];

const FAT_BINARIES: &[&str] = &[
    "-spirv_input -file a.b.spv -device xe_hpg_core",
    "-spirv_input -file a.b.spv -device dg1:adl-n -exclude_ir",
    "-spirv_input -file a.b.spv -device 12.60.7,12.0.0 -output named -out_dir dump",
    "-file k.cl -device acm-g12,rkl",
    "-file k.cl -device acm-g10,foo",
    "-file k.cl -device rkl:dg1:pvc",
    "-file bad.cl -device acm-g10,pvc",
    "-spirv_input -file a.b.spv -device pvc,rkl && concat a.b.ar a.b.ar && concat -out two concat.ar a.b.ar",
    "concat absent.ar",
    "concat k.cl",
    "concat",
];

const OTHER_COMMANDS: &[&str] = &[
    "link -file a.b.spv -file collatz.spv && -llvm_input -file linker_output -device dg2 -output both",
    "link -file a.b.spv -out_format ELF -out a.elf",
    "link -file a.b.spv -file a.b.spv",
    "link -file a.b.spv -out_format SPV",
    "link -file k.cl",
    "link -file absent.spv",
    "link",
    "multi lines.txt -output_file_list list.txt",
    "multi absent.txt",
    "multi lines.txt -foo",
    "-spirv_input -file a.b.spv -device dg2 --format zebin -output z -output_no_suffix && validate -file z",
    "validate -file k.cl",
    "validate -file absent",
    "validate",
    "query OCL_DRIVER_VERSION && query NEO_REVISION",
    "query FOO",
    "query",
    "ids xe-hpg",
    "ids",
];

/// Lines that only later releases take, or where they have mended 22.43, with what their source does.
const NEWER: &[(&str, i32, &str)] = &[
    // Triton.
    ("compile -file a.b.spv -o k.o -spirv_input -device pvc -options ''", 0, "k.o"),
    ("compile -file a.b.spv -o k.o -spirv_input -device dg2 -options ' -cl-intel-256-GRF-per-thread'", 0, "k.o"),
    (
        "compile -file a.b.spv -o k.o -spirv_input -device pvc -options \
         \"-cl-intel-128-GRF-per-thread -cl-opt-disable -igc_opts 'A=1,B=2'\"",
        0,
        "k.o",
    ),
    // Blender.
    ("ids dg2", 0, ""),
    // SYCL's kernel compiler, for one device. Later releases call the file `k_dg2.spv`.
    ("-q -spv_only -options -DA -file k.cl -device 51232776", 0, "k_XE_HPG_COREdg2.spv"),
    ("query -device 51232776 CL_DEVICE_OPENCL_C_FEATURES", 0, "CL_DEVICE_OPENCL_C_FEATURES"),
    // OpenVINO's option.
    ("-file k.cl -device pvc -o k.o -options '-ze-exp-register-file-size 256'", 0, "k.o"),
    ("-file k.cl -device dg2,pvc -spv_only -o k.ir", 0, "k.ir"),
    ("-spirv_input -file a.b.spv -device dg2,pvc -out_dir new", 0, "new/a.b.ar[64.dg2 64.12.60.7 generic_ir]"),
    ("-spirv_input -file a.b.spv -device tgl,dg2-g11-b0 -o f -exclude_ir", 0, "f[64.12.0.0 64.12.56.4]"),
    ("-spirv_input -file a.b.spv -device dg2 -o k.o -spec_const values.txt", 0, "k.o"),
    ("-spirv_input -file a.b.spv -device dg2 -spec_const absent.txt", -5151, ""),
    ("-spirv_input -file a.b.spv -device dg2 -o k.o -device_options dg2,mtl -cl-mad-enable -v", 0, "k.o"),
    ("-spirv_input -file a.b.spv -device dg2 -o k.o -stateful_address_mode bindful -heapless_mode disable", 0, "k.o"),
    ("-spirv_input -file a.b.spv -device dg2 -o k.o && concat k.o", 0, "concat.ar[64.dg2] k.o"),
    ("query CL_DEVICE_EXTENSIONS IGC_REVISION", 0, "CL_DEVICE_EXTENSIONS IGC_REVISION"),
    ("query SUPPORTED_DEVICES -merge", 0, "ocloc_supported_devices_merge.yaml"),
    ("disasm -file k.cl", -5151, ""),
    ("disasm", -5150, ""),
    ("asm -file out.bin", -5151, ""),
    ("compile --help", 0, ""),
    ("--version", 0, ""),
];

/// The status of the last command that ran, and the files.
fn summary(program: PathBuf, line: &str) -> (Option<u8>, String) {
    let mut folder = Folder::new();
    folder.program = program;
    let mut statuses = line.split(" && ").map(|command| folder.run(command).status);
    let status = statuses.find(|&status| status != Some(0)).unwrap_or(Some(0));
    let describe = |name: String| match folder.read(&name).starts_with(b"!<arch>") {
        true => format!("{name}[{}]", folder.members(&name).join(" ")),
        false => name,
    };
    (status, folder.outputs().into_iter().map(describe).collect::<Vec<_>>().join(" "))
}

fn compare(lines: &[&str]) {
    require!(Ocloc, Clang, LlvmSpirv, Opt);
    let both = lines.iter().map(|line| (line, [OURS.into(), Tool::Ocloc.path().unwrap()].map(|it| summary(it, line))));
    let differences: Vec<_> = both.filter(|(_, [ours, theirs])| ours != theirs).collect();
    assert!(differences.is_empty(), "{differences:#?}");
}

#[test]
fn real_callers_get_oclocs_names_and_statuses() {
    compare(CALLERS);
}

#[test]
fn so_does_compile() {
    compare(COMPILE);
}

#[test]
fn so_do_fat_binaries() {
    compare(FAT_BINARIES);
}

#[test]
fn so_do_the_other_commands() {
    compare(OTHER_COMMANDS);
}

#[test]
fn lines_of_later_releases_do_as_their_source_says() {
    require!(Ocloc, Clang, LlvmSpirv);
    for &(line, status, files) in NEWER {
        let expected = (Some(status as u8), files.to_owned());
        assert_eq!(summary(OURS.into(), line), expected, "{line}");
        assert_ne!(summary(Tool::Ocloc.path().unwrap(), line), expected, "`{line}` belongs in another table");
    }
}
