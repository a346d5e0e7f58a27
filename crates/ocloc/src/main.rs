//! `xebec-ocloc`: Xebec behind the command line of Intel's `ocloc`. `docs/commands.md` is its manual.

#![no_main]

mod command_line;
#[cfg(has_common_code)]
mod common_code;
mod devices;

use std::ffi::c_int;
use std::io::Write;

use xebec_pipeline::{ErrorKind, Format, Input};

use crate::command_line::{Compile, HELP, Request};

#[global_allocator]
static HEAP: xebec_heap::Heap = xebec_heap::Heap;

/// `ocloc_error_t` in Intel's `ocloc_api.h`. A shell sees the low byte.
#[derive(Clone, Copy, Debug)]
enum Status {
    BuildFailure = -11,
    InvalidDevice = -33,
    InvalidProgram = -44,
    InvalidCommandLine = -5150,
    InvalidFile = -5151,
    CompilationCrash = -5152,
}

#[derive(Debug)]
struct Failure(Status, String);

impl From<xebec_pipeline::Error> for Failure {
    fn from(error: xebec_pipeline::Error) -> Self {
        let crashed = error.kind == ErrorKind::Internal;
        Self(if crashed { Status::CompilationCrash } else { Status::BuildFailure }, error.message)
    }
}

/// Called by the C library. Rust's own start reads `/proc` to guard the stack, which is a twentieth of a small build.
#[expect(unsafe_code, reason = "the C boundary")]
#[unsafe(no_mangle)]
extern "C" fn main() -> c_int {
    // SAFETY: no handler is installed. A closed pipe is then an error, as in any Rust program.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    #[cfg(has_common_code)]
    common_code::gather();
    xebec_pipeline::shorten_panic_reports();
    let result = xebec_pipeline::guard(|| match command_line::parse(std::env::args_os().skip(1))? {
        Request::Help => Ok(HELP.to_owned()),
        Request::Version => Ok(format!("xebec-ocloc {}\n", env!("CARGO_PKG_VERSION"))),
        Request::Compile(request) => compile(&request),
    });
    // A closed stream does not undo the build, and there is nowhere else to say so.
    match result {
        Ok(text) => {
            std::io::stdout().write_all(text.as_bytes()).and_then(|()| std::io::stdout().flush()).ok();
            0
        }
        Err(Failure(status, message)) => {
            writeln!(std::io::stderr(), "Error: {message}").ok();
            status as c_int
        }
    }
}

/// Builds and writes the binary, and gives what is to be printed.
fn compile(request: &Compile) -> Result<String, Failure> {
    let device = devices::find(&request.device)?;
    let mut options = xebec_pipeline::Options { target: device.target, ..Default::default() };
    for text in &request.options {
        options.add_build_options(text)?;
    }
    let (name, output) = (request.file.display(), request.output_path(device.suffix));
    let bad_file = |message| Failure(Status::InvalidFile, message);
    let bytes = std::fs::read(&request.file).map_err(|error| bad_file(format!("cannot read {name}: {error}")))?;
    if xebec_pipeline::is_same_file(&request.file, &output) {
        return Err(Failure(Status::InvalidCommandLine, format!("{name} is the input, and would be overwritten")));
    }
    let input = Input { bytes: &bytes, path: Some(&request.file) };
    let is_spirv = input.format().is_ok_and(|format| format == Format::Spirv);
    if request.spirv_input && !is_spirv {
        return Err(Failure(Status::InvalidProgram, format!("{name} is not SPIR-V, which -spirv_input promises")));
    }
    let in_file = |error: xebec_pipeline::Error| {
        let Failure(status, message) = error.into();
        Failure(status, format!("{name}: {message}"))
    };
    let mut build = xebec_pipeline::build(input, &options).map_err(in_file)?;
    if is_spirv && !request.exclude_ir {
        build.program.spirv = bytes;
    }
    if device.is_sibling {
        build.program.target.product_family = 0;
        let checked = build.program.kernels.iter().try_for_each(|kernel| device.check(&kernel.name, &kernel.code));
        checked.map_err(|message| Failure(Status::BuildFailure, format!("{name}: {message}")))?;
    }
    let binary = build.bytes().map_err(in_file)?;
    let written = std::fs::create_dir_all(&request.folder).and_then(|()| xebec_pipeline::write_file(&output, &binary));
    written.map_err(|error| bad_file(format!("cannot write {}: {error}", output.display())))?;
    if !request.quiet || options.time_passes {
        std::io::stderr().write_all(build.log.as_bytes()).ok();
    }
    Ok(if request.quiet { "" } else { "Build succeeded.\n" }.to_owned())
}
