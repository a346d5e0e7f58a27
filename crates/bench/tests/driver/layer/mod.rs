//! Applications under `libxebec_layer.so`: on Intel's driver, on PoCL, and on our platform, where kernels run.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use xebec_isa::{DG2, PVC, TGL};
use xebec_witness::opencl::{capture_file, client, posing_driver};
use xebec_witness::{Tool, require, spirv_tools};
use xebec_zebin::Program;

use crate::capture;

const BUILT: &str = "xebec: built a program for ";
const LEFT: &str = "xebec: a program is left to the driver's compiler: ";

fn library(name: &str) -> PathBuf {
    std::env::current_exe().unwrap().with_file_name(format!("{DLL_PREFIX}xebec_{name}{DLL_SUFFIX}"))
}

fn python() -> PathBuf {
    Tool::PyOpencl.path().unwrap()
}

fn driver(target: &str) -> Command {
    posing_driver(target, python()).unwrap()
}

struct Run {
    printed: String,
    said: String,
    folder: TempDir,
}

impl Run {
    /// Runs one function of `application.py`, which must succeed. With a setting for `XEBEC_LAYER`, it has the layer.
    #[track_caller]
    fn new(mut python: Command, function: &str, layer: Option<&str>) -> Run {
        let folder = tempfile::tempdir().unwrap();
        let constants = spirv_tools::assemble(include_str!("constants.spvasm"), "1.2").unwrap();
        std::fs::write(folder.path().join("constants.spv"), constants).unwrap();
        python.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/driver/layer/application.py")).arg(function);
        python.current_dir(&folder).env("HOME", folder.path()).env("PYOPENCL_NO_CACHE", "1");
        if let Some(level) = layer {
            python.env("OPENCL_LAYERS", library("layer")).env("XEBEC_LAYER", level);
        }
        let output = python.output().unwrap();
        let [printed, said] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        assert!(output.status.success(), "{function}: {}\n{printed}{said}", output.status);
        Run { printed, said, folder }
    }

    fn lines(&self, start: &str) -> Vec<&str> {
        self.said.lines().filter_map(|line| line.strip_prefix(start)).collect()
    }

    /// The numbers of programs that we built, and that we left to the driver.
    fn counts(&self) -> [usize; 2] {
        [BUILT, LEFT].map(|start| self.lines(start).len())
    }
}

/// Checks that the application prints the same with the layer as without, and gives the run with it.
#[track_caller]
fn sees_no_difference(platform: impl Fn() -> Command, function: &str, level: &str) -> Run {
    let [plain, layered] = [None, Some(level)].map(|layer| Run::new(platform(), function, layer));
    assert!(!plain.printed.is_empty() && plain.counts() == [0, 0]);
    plain.printed.lines().zip(layered.printed.lines()).for_each(|(plain, layered)| assert_eq!(plain, layered));
    assert_eq!(plain.printed, layered.printed);
    layered
}

#[test]
fn an_unmodified_application_dispatches_our_code() {
    require!(Driver, PyOpencl, Clang, SpirvAs);
    for (product, target) in [("dg2", &DG2), ("tgl", &TGL), ("adl-s", &TGL), ("pvc", &PVC)] {
        let run = Run::new(driver(product), "saxpy", Some("verbose"));
        assert_eq!(run.counts(), [1, 0], "{product}: {}", run.said);
        let source = include_bytes!("../../../../../examples/saxpy.cl");
        let mut options = xebec::Options::default();
        options.target = Some(target.name.into());
        let kernel = Program::read(&xebec::compile(source, &options).unwrap().binary).unwrap().kernels.remove(0);

        let holds_our_code = |run: &Run| {
            let memory = capture::memory(&capture_file(run.folder.path()).unwrap(), target.loads_own_payload);
            capture::section(&memory, &kernel.code, &[]).is_some().then_some(memory)
        };
        let memory = holds_our_code(&run).unwrap_or_else(|| panic!("{product}: our code is not in the capture"));
        let walker =
            if target.loads_own_payload { capture::walker(&memory).0 } else { capture::legacy_walker(&memory).0 };
        assert_eq!((walker.simd_size, walker.group_count), (kernel.execution_env.simd_size, [3, 1, 1]), "{product}");
        assert!([0, kernel.execution_env.offset_to_skip_per_thread_data_load].contains(&walker.entry_offset));
        assert!(product != "dg2" || holds_our_code(&Run::new(driver(product), "saxpy", None)).is_none());
    }
}

#[test]
fn handles_counts_callbacks_and_queries_are_as_without_the_layer() {
    require!(Driver, PyOpencl, Clang, SpirvAs);
    let run = sees_no_difference(|| driver("dg2"), "interface", "verbose");
    assert_eq!(run.counts(), [7, 0], "{}", run.said);
}

#[test]
fn a_source_sees_the_devices_macros() {
    require!(Driver, PyOpencl, Clang, SpirvAs);
    for product in ["dg2", "tgl"] {
        assert_eq!(sees_no_difference(|| driver(product), "macros", "verbose").counts(), [2, 0]);
    }
}

#[test]
fn what_we_cannot_build_is_left_to_the_driver_with_the_reason() {
    require!(Driver, PyOpencl, Clang, SpirvAs);
    let run = sees_no_difference(|| driver("dg2"), "refusals", "");
    let reasons =
        ["inline assembly", "`-cl-no-such-option`", "undeclared identifier 'missing'", "not compiled in this"];
    assert_eq!(run.counts(), [0, reasons.len()], "{}", run.said);
    run.lines(LEFT).iter().zip(reasons).for_each(|(line, reason)| assert!(line.contains(reason), "{line}"));
}

#[test]
fn so_are_other_devices_and_a_binary_that_it_rejects() {
    require!(Driver, Pocl, PyOpencl, Clang, SpirvAs);
    let mut impostor = driver("tgl");
    impostor.env("ForceDeviceId", "56a0");
    for (platform, reason) in [
        (driver("skl"), "(PCI id 0x1912) is not a supported GPU"),
        (impostor, "the driver rejects our binary with the error -42"),
        (client(&Tool::Pocl.path().unwrap(), python()), "is not an Intel GPU"),
    ] {
        let run = Run::new(platform, "one_kernel", Some(""));
        assert!(matches!(run.lines(LEFT)[..], [line] if line.ends_with(reason)), "{}", run.said);
        assert_eq!(run.printed, "k\n");
    }
    assert_eq!(Run::new(driver("skl"), "one_kernel", Some("quiet")).counts(), [0, 0]);
}

#[test]
fn intels_extension_finds_a_function_of_ours() {
    require!(Driver, PyOpencl, Clang, SpirvAs);
    let run = Run::new(driver("dg2"), "function_pointer", Some("verbose"));
    assert_eq!((run.printed.as_str(), run.counts()), ("0 -50 True\n", [1, 0]), "{}", run.said);
}

#[test]
fn a_build_for_one_of_two_devices_leaves_the_other_its_executable() {
    require!(Driver, PyOpencl, Clang, SpirvAs);
    let two_devices = || {
        let mut command = driver("tgl");
        command.env("CreateMultipleRootDevices", "2");
        command
    };
    assert_eq!(sees_no_difference(two_devices, "two_devices", "verbose").counts(), [1, 1]);
}

#[test]
fn constants_links_and_threads_give_the_right_results() {
    require!(PyOpencl, Clang, SpirvAs);
    let run = Run::new(client(&library("opencl"), python()), "results", Some("verbose"));
    assert_eq!((run.printed.as_str(), run.counts()), ("1\n42\n7\n107\n0 1 2 3\n", [8, 0]), "{}", run.said);
}
