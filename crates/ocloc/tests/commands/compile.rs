//! What flags, devices and options files do to a binary.

use std::path::Path;

use xebec_witness::{require, spirv_tools};

use crate::folder::{Folder, OURS, SAXPY};

const BUILD: &str = "-q -file a.b.spv -device DG2_G10 -o k.bin";

/// The SIMD width and the registers that a line's binary has.
fn shape(folder: &Folder, line: &str) -> (u32, u32) {
    assert_eq!(folder.succeed(line), "");
    let environment = folder.zebin("k.bin").kernels.remove(0).execution_env;
    (environment.simd_size, environment.grf_count)
}

#[test]
fn flags_reach_the_binary() {
    let folder = Folder::new();
    for (flags, simd, spirv) in [
        ("-options -xebec-simd=8", 8, SAXPY),
        ("-internal_options -xebec-simd=16 -exclude_ir", 16, &[]),
        ("-device_options dg2 -xebec-simd=8 -internal_options -ze-exclude-ir-from-zebin", 8, &[]),
        ("-options -xebec-simd=16 -device_options acm-g11 -xebec-simd=8", 16, SAXPY),
    ] {
        assert_eq!(shape(&folder, &format!("{BUILD} {flags}")).0, simd, "{flags}");
        assert_eq!(folder.zebin("k.bin").spirv, spirv, "{flags}");
    }
}

#[test]
fn it_works_under_the_name_ocloc() {
    let mut folder = Folder::new();
    folder.succeed(BUILD);
    folder.program = folder.path("ocloc");
    std::os::unix::fs::symlink(OURS, &folder.program).unwrap();
    folder.succeed(&BUILD.replace("k.bin", "linked.bin"));
    assert_eq!(folder.read("linked.bin"), folder.read("k.bin"));
}

#[test]
fn dg1_is_refused_an_address_of_64_bits_for_each_lane_14010595310() {
    let (folder, large) = (Folder::new(), "-file a.b.spv -cl-intel-greater-than-4GB-buffer-required");
    for device in ["dg1", "tgllp,dg1", "tgllp -revision_id 0"] {
        folder.fail(&format!("{large} -device {device}"), -11, "kernel `saxpy` loads or stores at a 64-bit address");
    }
    folder.succeed(&format!("{large} -device adl-p"));
    folder.succeed("-file a.b.spv -device dg1");
}

#[test]
fn each_device_gets_its_file_name_and_its_families() {
    for (device, name, families) in [
        ("tgllp", "a.b_Gen12LPlp.bin", (29, 18)),
        ("dg1", "a.b_Gen12LPlp.bin", (0, 18)),
        ("0xa780", "a.b_Gen12LPlp.bin", (0, 18)),
        ("51232776", "a.b_XE_HPG_COREdg2.bin", (1270, 3079)),
        ("12.60.7", "a.b_XE_HPC_COREpvc.bin", (1271, 3080)),
        ("0x0BD5 -revision_id 0x2f", "a.b_XE_HPC_COREpvc.bin", (1271, 3080)),
    ] {
        let folder = Folder::new();
        folder.succeed(&format!("-file a.b.spv -device {device}"));
        let notes = folder.zebin(name).target;
        assert_eq!((notes.product_family, notes.core_family), families, "{device}");
    }
}

#[test]
fn families_and_ranges_give_the_devices_that_we_have_and_name_the_rest() {
    let folder = Folder::new();
    for (devices, members, left_out) in [
        ("xe-hpc", "12.60.7", Some("pvc-sdv")),
        (":rkl", "12.0.0 12.1.0", Some("icllp")),
        ("xe-hpg:xe-hpc", "12.55.8 12.56.5 12.57.0 12.60.7", Some("pvc-sdv")),
        ("pvc-xt-b1:mtl", "12.60.6 12.60.7", Some("pvc-vg, mtl-u\n")),
        ("pvc:", "12.60.7", Some("bmg-g21")),
        ("'dg1, 12.10.0,acm-g11:acm-g10'", "12.10.0 12.55.8 12.56.4 12.56.5", None),
    ] {
        let said = folder.succeed(&format!("-q -exclude_ir -file a.b.spv -device {devices}"));
        assert_eq!(folder.members("a.b.ar").join(" ").replace("64.", ""), members);
        assert!(left_out.map_or(said.is_empty(), |name| said.contains(name)), "{devices}: {said}");
    }
    assert_eq!(folder.succeed("ids XE_HPC"), "Matched ids:\n12.60.5\n12.60.6\n12.60.7\n");
}

#[test]
fn refusals_are_named_and_write_nothing() {
    let folder = Folder::new();
    folder.write("k.spvasm", "OpCapability Kernel\n");
    for (flags, status, words) in [
        ("--format patchtokens", -5150, "patchtokens"),
        ("-32", -5150, "`-32` is not supported"),
        ("-stateful_address_mode bindless", -5150, "bindless` is not supported"),
        ("-o a.b.spv", -5150, "overwritten"),
        ("-o k.bin -gen_file", -5150, "-o cannot be used"),
        ("-output", -5150, "needs a value"),
        ("-device_options foo -w", -5150, "`foo`"),
        ("-spec_const gap.txt", -5150, "gap.txt: the id 1 is missing"),
        ("-spec_const k.cl", -5150, "k.cl: line 1"),
        ("-spec_const empty.spv", -5151, "no values"),
        ("-device 12.55.0", -33, "`12.55.0` is not supported"),
        ("-revision_id 4", -33, "`12.55.4` is not supported"),
        ("-device dg2,bmg", -33, "`bmg` is not supported"),
        ("-device xe2", -33, "`xe2` has no device"),
        ("-options -vc-codegen", -11, "-vc-codegen"),
        ("-internal_options -cl-intel-use-bindless-mode", -11, "bindless"),
        ("-file cut.spv -out_dir new", -11, "cut.spv: "),
        ("-file k.spvasm -spirv_input", -44, "with `spirv-as`"),
        ("-file bad.cl -spirv_input", -44, "not SPIR-V"),
        ("-llvm_input", -11, "not LLVM's"),
    ] {
        folder.fail(&format!("-q -file a.b.spv -device dg2 {flags}"), status, words);
    }
}

#[test]
fn options_files_count_however_they_were_saved() {
    let folder = Folder::new();
    for text in [
        &b"-xebec-simd=8 -cl-intel-256-GRF-per-thread"[..],
        b"\xef\xbb\xbf-xebec-simd=8 \\\r\n\t-cl-intel-256-GRF-per-thread\r\n\r\n",
        b"/*\n * \xa9 somebody's\n */\n-xebec-simd=8 /* why */ -cl-intel-256-GRF-per-thread\n\0",
    ] {
        folder.write("a.b_options.txt", text);
        assert_eq!(shape(&folder, &format!("{BUILD} -options ''")), (8, 256));
    }
    assert_eq!(shape(&folder, &format!("{BUILD} -options -xebec-simd=16")), (16, 128));
    folder.write("a.b_internal_options.txt", "-xebec-simd=16\n");
    folder.write("a.b_ocloc_options.txt", "-exclude_ir\r\n");
    assert_eq!((shape(&folder, BUILD), folder.zebin("k.bin").spirv.len()), ((16, 256), 0));
    folder.write("a.b_options.txt", b"\xff\xfe-\0w\0\r\0\n\0");
    folder.fail(BUILD, -5151, "a.b_options.txt: this is not UTF-8");
}

#[test]
fn multi_lists_what_it_wrote_and_names_the_line_that_failed() {
    let folder = Folder::new();
    folder.write("saved.txt", format!("\u{feff}# A comment\n\n{}\n", folder.text("lines.txt")).replace('\n', "\r\n"));
    let said = folder.run("multi saved.txt -q -output_file_list list").stdout;
    assert!(said.contains("saved.txt:4: cannot read absent.cl") && said.contains("1 of 3 builds failed"), "{said}");
    let found: Vec<bool> = folder.text("list").lines().map(|line| Path::new(line).is_file()).collect();
    assert_eq!(found, [true, false, true]);
}

#[test]
fn the_array_of_cpp_holds_the_binary() {
    let folder = Folder::new();
    folder.succeed("-file a.b.spv -device dg2 -output k -output_no_suffix -cpp_file");
    let (text, binary) = (folder.text("k.cpp"), folder.read("k"));
    let words = text.split("0x").skip(1).map(|word| u32::from_str_radix(&word[..8], 16).unwrap());
    assert_eq!(Vec::from_iter(words.flat_map(u32::to_le_bytes)), binary);
    assert!(text.contains(&format!("size_t ABBinarySize_XE_HPG_COREdg2 = {};", binary.len())));
}

#[test]
fn queries_answer_for_all_the_devices_named() {
    let folder = Folder::new();
    let has_images =
        |devices| folder.succeed(&format!("query CL_DEVICE_OPENCL_C_FEATURES {devices}")).contains("_images:3.0.0");
    assert_eq!(["-device dg2", "-device dg2,pvc", ""].map(has_images), [true, false, false]);
    assert!(
        folder.succeed("query CL_DEVICE_OPENCL_C_ALL_VERSIONS").ends_with("\"OpenCL C\":1.2.0 \"OpenCL C\":3.0.0\n")
    );
    let records = folder.read("CL_DEVICE_OPENCL_C_ALL_VERSIONS");
    assert_eq!((records.len(), &records[3 * 68..][..13]), (4 * 68, &b"\0\0\xc0\0OpenCL C\0"[..]));
}

#[test]
fn triton_can_probe_for_an_extension() {
    require!(SpirvAs);
    let folder = Folder::new();
    let line = "compile -file probe.spv -o probe.o -spirv_input -device pvc";
    let probe = |name| {
        let text = format!(
            "OpCapability Addresses\nOpCapability Linkage\nOpCapability Kernel\nOpExtension \"{name}\"\n\
             OpMemoryModel Physical64 OpenCL"
        );
        folder.write("probe.spv", spirv_tools::assemble(&text, "1.2").unwrap());
    };
    probe("SPV_INTEL_predicated_io");
    folder.fail(line, -11, "unknown extension SPV_INTEL_predicated_io");
    probe("SPV_INTEL_subgroups");
    folder.succeed(line);
}

#[test]
fn triton_learns_of_a_spill() {
    let (folder, line) = (Folder::new(), "compile -file matmul.spv -o k.o -spirv_input -device dg2 -options");
    folder.write("matmul.spv", include_bytes!("../../../../examples/matmul.spv"));
    assert!(!folder.succeed(&format!("{line} ''")).contains("spilled"));
    assert!(folder.succeed(&format!("{line} '-xebec-simd=32 -xebec-registers=24'")).contains("spilled"));
}

#[test]
fn a_source_gets_double_in_software_only_if_it_needs_it_or_asks() {
    require!(Clang);
    let folder = Folder::new();
    folder.write("either.cl", "#ifdef cl_khr_fp64\nkernel void wide() {}\n#else\nkernel void narrow() {}\n#endif\n");
    folder.write("needs.cl", "kernel void needs(global double *p) { *p *= 3; }");
    for (flags, kernel) in [
        ("either.cl -device dg2", "narrow"),
        ("either.cl -device tgllp -options -cl-fp64-gen-emu", "wide"),
        ("either.cl -device pvc", "wide"),
        ("needs.cl -device dg2", "needs"),
    ] {
        folder.succeed(&format!("-q -exclude_ir -o k.bin -file {flags}"));
        assert_eq!(folder.zebin("k.bin").kernels[0].name, kernel, "{flags}");
    }
    let has_double = |device| folder.succeed(&format!("query CL_DEVICE_EXTENSIONS -device {device}")).contains("fp64");
    assert_eq!(["dg2", "pvc"].map(has_double), [false, true]);
}

#[test]
fn xe_lp_keeps_its_register_file_with_a_warning() {
    let folder = Folder::new();
    let said = folder.succeed("-file a.b.spv -device tgllp -o k.bin -options '-ze-opt-large-grf-kernel saxpy'");
    assert!(said.contains("tgl has no large register file"), "{said}");
    assert_eq!(folder.zebin("k.bin").kernels[0].execution_env.grf_count, 128);
}

#[test]
fn the_metadata_says_how_much_is_spilled() {
    require!(Clang);
    let folder = Folder::new();
    let source = "kernel void k(global volatile float16 *p) {
        p += get_global_id(0); float16 a = p[0], b = p[1], c = p[2]; p[0] = c; p[1] = a; p[2] = b; }";
    folder.write("m.cl", source);
    for (options, spills) in [("-xebec-simd=8", false), ("-xebec-simd=32", true)] {
        let said = folder.succeed(&format!("-file m.cl -device dg2 -exclude_ir -o k.bin -options {options}"));
        let size = folder.zebin("k.bin").kernels[0].execution_env.spill_size;
        assert_eq!((size > 0, said.contains(&format!("spilled {size} bytes"))), (spills, spills), "{said}");
    }
}

#[test]
fn no_file_that_was_read_is_overwritten() {
    let folder = Folder::new();
    folder.write("a.b_options.txt", "-w");
    folder.write("one.txt", "-file collatz.spv -device dg2 -out_dir dump");
    for (line, file) in [
        ("-file a.b.spv -device dg2 -spec_const values.txt -o", "values.txt"),
        ("-file a.b.spv -device dg2 -o", "a.b_options.txt"),
        ("multi one.txt -output_file_list", "collatz.spv"),
    ] {
        let (before, outcome) = (folder.read(file), folder.run(&format!("{line} {file}")));
        assert!(outcome.status == Some(226) && outcome.stdout.contains("would be overwritten"), "{outcome:?}");
        assert!(folder.read(file) == before, "{line}");
    }
}

#[test]
fn a_binary_on_standard_output_is_alone_there() {
    let outcome = Folder::new().run("-file a.b.spv -device dg2 -o /dev/stdout -options -cl-unheard-of");
    assert!(outcome.stdout.starts_with("\x7fELF") && !outcome.stdout.contains("warning"));
    assert!(outcome.stderr.contains("warning: the build option `-cl-unheard-of`"), "{}", outcome.stderr);
}

#[test]
fn warnings_name_their_devices_and_come_without_a_binary_too() {
    let folder = Folder::new();
    folder.write("matmul.spv", include_bytes!("../../../../examples/matmul.spv"));
    let said =
        folder.succeed("-file matmul.spv -device xe-hpg,pvc -device_options dg2 '-xebec-simd=32 -xebec-registers=24'");
    assert!(said.starts_with("warning: acm-g10, acm-g11, acm-g12: ") && said.matches("spilled").count() == 1, "{said}");
    assert!(folder.succeed("-file a.b.spv -spv_only -o ir -options -cl-novel").contains("`-cl-novel` is not known"));
}
