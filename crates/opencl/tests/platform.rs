//! Real clients, `clinfo` and PyOpenCL, on the library through the ICD loader. `cargo campaign platform` has the rest.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::Path;

use xebec_witness::{Tool, require, spirv_tools};

const CONSTANTS: &str = r#"
    OpCapability Addresses
    OpCapability Kernel
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %k "k"
    OpDecorate %number SpecId 1
    OpDecorate %chosen SpecId 2
    %void = OpTypeVoid
    %bool = OpTypeBool
    %int = OpTypeInt 32 0
    %pointer = OpTypePointer CrossWorkgroup %int
    %signature = OpTypeFunction %void %pointer
    %other = OpConstant %int 1
    %number = OpSpecConstant %int 2
    %chosen = OpSpecConstantFalse %bool
    %k = OpFunction %void None %signature
    %p = OpFunctionParameter %pointer
    %entry = OpLabel
    %value = OpSelect %int %chosen %number %other
    OpStore %p %value
    OpReturn
    OpFunctionEnd"#;

/// Runs a client, which must succeed, in a folder of its own, and returns what it printed.
fn client(tool: Tool, arguments: &[&str], settings: &[(&str, &str)]) -> String {
    let library = std::env::current_exe().unwrap().with_file_name(format!("{DLL_PREFIX}xebec_opencl{DLL_SUFFIX}"));
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("constants.spv"), spirv_tools::assemble(CONSTANTS, "1.2").unwrap()).unwrap();
    let mut command = tool.command().unwrap();
    command.args(arguments).current_dir(&folder).env("OCL_ICD_VENDORS", library);
    command.env("XDG_CACHE_HOME", folder.path()).env("PYOPENCL_NO_CACHE", "1");
    let output = command
        .env_remove("XEBEC_COMPILER")
        .env_remove("XEBEC_PADDING")
        .envs(settings.iter().copied())
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{text}");
    text
}

fn script(name: &str, class: &str, settings: &[(&str, &str)]) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scripts").join(name);
    client(Tool::PyOpencl, &[path.to_str().unwrap(), class], settings)
}

#[test]
fn clinfo_has_every_query_answered() {
    require!(Clinfo, Clang, SpirvAs);
    let text = client(Tool::Clinfo, &[], &[]);
    assert!(text.contains("OpenCL C 3.0 "), "{text}");
    assert!(text.contains("Xebec simulator of dg2") && !text.contains('<'), "{text}");
}

#[test]
fn the_device_has_the_features_and_limits_of_its_target() {
    require!(Clinfo, Clang, SpirvAs);
    let names = ["IMAGE_SUPPORT", "MAX_WORK_GROUP_SIZE", "LOCAL_MEM_SIZE", "MAX_NUM_SUB_GROUPS"];
    for (target, expected) in
        [("tgl", ["CL_TRUE", "512", "65536", "64"]), ("pvc", ["CL_FALSE", "1024", "131072", "64"])]
    {
        let text = client(Tool::Clinfo, &["--raw"], &[("XEBEC_TARGET", target)]);
        let answer =
            |name| text.split_once(&format!("CL_DEVICE_{name} ")).unwrap().1.split_whitespace().next().unwrap();
        assert_eq!(names.map(answer), expected);
        assert_eq!(text.contains("cl_khr_3d_image_writes"), target == "tgl");
    }
}

#[test]
fn a_wrong_setting_is_named_and_leaves_no_device() {
    require!(Clinfo, SpirvAs);
    for name in ["XEBEC_TARGET", "XEBEC_COMPILER", "XEBEC_PADDING"] {
        let text = client(Tool::Clinfo, &["--list"], &[(name, "other")]);
        assert!(text.contains(&format!("xebec: {name}: ")) && !text.contains("Device"), "{text}");
    }
}

#[test]
fn a_reduction_and_a_scan_give_numpys_answers() {
    require!(PyOpencl, Clang, SpirvAs);
    script("algorithms.py", "", &[]);
}

#[test]
fn objects_behave_as_specified() {
    require!(PyOpencl, Clang, SpirvAs);
    for class in ["Events", "Buffers", "Programs", "Links", "Environment"] {
        script("interface.py", class, &[]);
    }
}

#[test]
fn ocloc_builds_compiles_and_links() {
    require!(PyOpencl, Ocloc, SpirvAs);
    script("interface.py", "Programs", &[("XEBEC_COMPILER", "ocloc")]);
}

#[test]
fn a_fault_names_its_work_item_and_line() {
    require!(PyOpencl, Clang, SpirvAs);
    let text = script("interface.py", "Faults", &[]);
    for part in ["xebec: kernel `add`: access out of bounds", "in work-item [5, 0, 0]", "from <input>:2:"] {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn a_short_overread_gets_one_warning_for_each_kernel() {
    require!(PyOpencl, Clang, SpirvAs);
    let text = script("interface.py", "Overreads", &[]);
    let warning = "xebec: warning: kernel `last`: access out of bounds: a load of 4 bytes at offset 20 of argument 0 \
        (20 bytes)\n  in work-item [5, 0, 0]";
    assert!(text.matches(warning).count() == 2 && text.contains("from <input>:2:"), "{text}");
    script("interface.py", "Strictness", &[("XEBEC_PADDING", "0")]);
}

#[test]
fn flushing_denormals_keeps_the_librarys_accuracy() {
    require!(PyOpencl, Clang, SpirvAs);
    script("denormals.py", "", &[]);
}

#[test]
fn padding_moves_the_end_of_a_buffer() {
    require!(PyOpencl, Clang, SpirvAs);
    script("interface.py", "Padding", &[("XEBEC_PADDING", "4")]);
}

#[test]
fn printf_reaches_standard_output() {
    require!(PyOpencl, Clang, SpirvAs);
    assert!(script("interface.py", "Printing", &[]).starts_with("got 007\nbefore the fault\n"));
}

#[test]
fn images_are_moved_and_sampled() {
    require!(PyOpencl, Clang, SpirvAs);
    script("interface.py", "Images", &[]);
}
