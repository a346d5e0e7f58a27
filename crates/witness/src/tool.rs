//! Finds the witnesses, and says what happens to a test that lacks one.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Failure, Result};

/// Debian suffixes LLVM's tools with their version. The tests are written against 15, so it comes first.
const LLVM_SUFFIXES: [&str; 10] = ["-15", "", "-14", "-16", "-17", "-18", "-19", "-20", "-21", "-22"];
/// Debian's modules are for its own Python, which need not be first on the path.
const PYTHON: &str = "/usr/bin/python3";
const PYTHON_MODULES: &str = "/usr/lib/python3/dist-packages";
const ICD_FOLDER: &str = "/etc/OpenCL/vendors";

/// An outside program or OpenCL platform.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    /// Intel's compiler.
    Ocloc,
    /// Intel's assembler and disassembler.
    Iga,
    /// The SPIR-V assembler.
    SpirvAs,
    /// The SPIR-V validator.
    SpirvVal,
    /// The OpenCL C front end.
    Clang,
    /// The translator from LLVM to SPIR-V.
    LlvmSpirv,
    /// LLVM's `opt`, for its verifier.
    Opt,
    /// LLVM's reader of debug information.
    Dwarfdump,
    /// The browser.
    Chromium,
    /// Writes the files for Make or Ninja.
    Cmake,
    /// GNU Make.
    Make,
    /// The build system.
    Ninja,
    /// Lists what OpenCL platforms say of themselves.
    Clinfo,
    /// The Python that has Debian's PyOpenCL.
    PyOpencl,
    /// OpenCL on the CPU.
    Pocl,
    /// Intel's OpenCL driver.
    Driver,
    /// A simulator of OpenCL that interprets LLVM's IR.
    Oclgrind,
    /// Writes random C programs.
    Csmith,
    /// The header with the arithmetic that those programs call.
    CsmithArithmetic,
    /// The host's C compiler.
    Gcc,
}

impl Tool {
    /// The file's name, and the Debian package that has it.
    fn name_and_package(self) -> (&'static str, &'static str) {
        match self {
            Tool::Ocloc => ("ocloc", "intel-opencl-icd"),
            Tool::Iga => ("iga64", "libigc-tools"),
            Tool::SpirvAs => ("spirv-as", "spirv-tools"),
            Tool::SpirvVal => ("spirv-val", "spirv-tools"),
            Tool::Clang => ("clang", "clang-15"),
            Tool::LlvmSpirv => ("llvm-spirv", "llvm-spirv-15"),
            Tool::Opt => ("opt", "llvm-15"),
            Tool::Dwarfdump => ("llvm-dwarfdump", "llvm-15"),
            Tool::Chromium => ("chromium", "chromium"),
            Tool::Cmake => ("cmake", "cmake"),
            Tool::Make => ("make", "make"),
            Tool::Ninja => ("ninja", "ninja-build"),
            Tool::Clinfo => ("clinfo", "clinfo"),
            Tool::PyOpencl => ("pyopencl", "python3-pyopencl"),
            Tool::Pocl => ("pocl.icd", "pocl-opencl-icd"),
            Tool::Driver => ("intel.icd", "intel-opencl-icd"),
            Tool::Oclgrind => ("/usr/lib/oclgrind/liboclgrind-rt-icd.so", "oclgrind"),
            Tool::Csmith => ("csmith", "csmith"),
            Tool::CsmithArithmetic => ("/usr/include/csmith/safe_math.h", "libcsmith-dev"),
            Tool::Gcc => ("gcc", "gcc"),
        }
    }

    /// The program or the header or, for an OpenCL platform, its `.icd` file or its library.
    pub fn path(self) -> Result<PathBuf> {
        let (name, package) = self.name_and_package();
        let found = match self {
            Tool::Pocl | Tool::Driver => Some(Path::new(ICD_FOLDER).join(name)).filter(|icd| icd.is_file()),
            Tool::Oclgrind | Tool::CsmithArithmetic => Some(PathBuf::from(name)).filter(|file| file.is_file()),
            Tool::Clang | Tool::LlvmSpirv | Tool::Opt | Tool::Dwarfdump => {
                LLVM_SUFFIXES.iter().find_map(|suffix| search_path(&format!("{name}{suffix}")))
            }
            Tool::PyOpencl => Path::new(PYTHON_MODULES).join(name).is_dir().then(|| PYTHON.into()),
            _ => search_path(name),
        };
        found.ok_or_else(|| Failure(format!("{name} is missing (Debian package {package})")))
    }

    /// A command that starts the program.
    pub fn command(self) -> Result<Command> {
        self.path().map(Command::new)
    }
}

fn search_path(name: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(name)).find(|file| file.is_file())
}

/// Whether the running test has its witnesses. If not, this says that the test is skipped, or panics with `CI=true`.
pub fn available(tools: &[Tool]) -> bool {
    let Some(missing) = tools.iter().find_map(|tool| tool.path().err()) else { return true };
    assert!(std::env::var_os("CI").is_none_or(|ci| ci != "true"), "{missing}, and CI may not skip a test");
    let notice = format!("SKIPPED {}: {missing}\n", std::thread::current().name().unwrap_or("a test"));
    // The harness swallows what a passing test prints with `eprintln!`, but not what it writes to the stream.
    std::io::stderr().write_all(notice.as_bytes()).expect("standard error is open");
    false
}
