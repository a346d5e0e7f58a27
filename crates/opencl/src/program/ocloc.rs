//! Building with Intel's `ocloc`.

use std::path::{Path, PathBuf};
use std::process::Command;

use opencl_sys::CL_INVALID_BUILD_OPTIONS;
use xebec_isa::Target;
use xebec_pipeline::{Error, ErrorKind, Format, Input};
use xebec_runtime::{Header, Unit, failure};

/// OpenCL C to SPIR-V.
pub fn compile(target: &Target, source: &Unit, headers: &[Header], log: &mut String) -> Result<Vec<u8>, Error> {
    let work = tempfile::tempdir().map_err(failure)?;
    let folder = work.path().join("headers");
    xebec_pipeline::write_headers(&folder, headers)?;
    let options = format!("-I \"{}\" {}", folder.display(), source.options);
    let file = save(work.path(), "input.cl", &source.bytes)?;
    run(compilation(target, &file, &options, work.path()).arg("-spv_only"), log)?;
    std::fs::read(work.path().join("out.spv")).map_err(failure)
}

pub fn link(target: &Target, units: &[Unit], options: &str, log: &mut String) -> Result<Vec<u8>, Error> {
    let work = tempfile::tempdir().map_err(failure)?;
    let mut files = Vec::new();
    for (index, unit) in units.iter().enumerate() {
        let format = Input { bytes: &unit.bytes, path: None }.format()?;
        if format == Format::Llvm {
            return Err(failure("ocloc cannot link an object that Xebec's compiler has made"));
        }
        files.push((save(work.path(), &format!("input{index}"), &unit.bytes)?, format));
    }
    let (file, kind, options) = match files.as_slice() {
        [(file, format)] => (
            file.clone(),
            (*format == Format::Spirv).then_some("-spirv_input"),
            format!("{} {options}", units[0].options),
        ),
        _ => {
            let linked = work.path().join("linked");
            let inputs = files.iter().flat_map(|(file, _)| [Path::new("-file"), file]);
            run(Command::new("ocloc").arg("link").args(inputs).arg("-out").arg(&linked), log)?;
            (linked, Some("-llvm_input"), options.to_owned())
        }
    };
    run(compilation(target, &file, &options, work.path()).args(kind).args(["--format", "zebin", "-exclude_ir"]), log)?;
    std::fs::read(work.path().join("out")).map_err(failure)
}

fn save(folder: &Path, name: &str, bytes: &[u8]) -> Result<PathBuf, Error> {
    let path = folder.join(name);
    std::fs::write(&path, bytes)
        .map_err(|error| failure(format!("cannot write a temporary file for ocloc: {error}")))?;
    Ok(path)
}

/// It runs in the application's folder, where relative `-I` options lead from.
fn compilation(target: &Target, file: &Path, options: &str, folder: &Path) -> Command {
    let mut command = Command::new("ocloc");
    command.args(["compile", "-device", target.ocloc_name, "-output", "out", "-output_no_suffix"]);
    // The platform has `double`, which IGC emulates only on request where the hardware lacks it.
    if !target.has_float64 {
        command.env("IGC_EnableDPEmulation", "1");
        command.args(["-internal_options", "-cl-ext=+cl_khr_fp64,+__opencl_c_fp64"]);
    }
    command.arg("-file").arg(file).arg("-out_dir").arg(folder);
    command.args(["-options", &format!("{options} -I . -cl-kernel-arg-info")]);
    command
}

fn run(command: &mut Command, log: &mut String) -> Result<(), Error> {
    let output = command.output().map_err(|error| failure(format!("XEBEC_COMPILER: cannot run ocloc: {error}")))?;
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    // It exits with the low byte of OpenCL's error code.
    let kind = match output.status.code() {
        Some(0) => {
            let is_news = |line: &&str| !line.contains("succeeded") && !line.starts_with("Compilation from IR");
            log.extend(said.split_inclusive('\n').filter(is_news));
            return Ok(());
        }
        Some(code) if code == CL_INVALID_BUILD_OPTIONS & 0xff => ErrorKind::Options,
        _ => ErrorKind::Input,
    };
    Err(Error { kind, message: format!("ocloc failed ({}):\n{}", output.status, said.trim_end()) })
}
