//! The two steps of a build: OpenCL C to a unit, and units to a binary.

use std::fmt::Display;

use xebec_isa::Target;
use xebec_pipeline::{Build, Error, ErrorKind, Input, Options};
use xebec_spirv::is_spirv;

/// The option that forbids uneven work-groups.
pub const EVEN_GROUPS: &str = "-cl-uniform-work-group-size";

/// The option of a link that makes a library.
pub const CREATE_LIBRARY: &str = "-create-library";

/// Whether one of the options is this word.
pub fn has_option(options: &str, option: &str) -> bool {
    options.split_whitespace().any(|word| word == option)
}

/// One input of a link.
#[derive(Clone)]
pub struct Unit {
    /// The options that it was compiled with, some of which matter only when code is made.
    pub options: String,
    /// SPIR-V or LLVM's text. On its way straight to an executable, it may still be OpenCL C.
    pub bytes: Vec<u8>,
}

impl Unit {
    /// OpenCL C before 2.0 implies even work-groups. What an application's SPIR-V was made from is not known.
    pub fn needs_even_groups(&self) -> bool {
        let version = self.options.split_whitespace().rev().find_map(|word| word.strip_prefix("-cl-std="));
        let is_early = version.is_none_or(|version| version.to_ascii_uppercase().starts_with("CL1"));
        is_early && !is_spirv(&self.bytes) || has_option(&self.options, EVEN_GROUPS)
    }
}

/// An error that is not the options' fault, nor Xebec's.
pub fn failure(problem: impl Display) -> Error {
    Error { kind: ErrorKind::Input, message: problem.to_string() }
}

/// The source in a form that cannot be taken for another language, however it starts, and even if it is empty.
pub fn as_opencl_c(source: &[u8]) -> Vec<u8> {
    [b"#line 1\n", source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source)].concat()
}

/// What OpenCL's build options ask for.
pub fn settings(target: &'static Target, options: &str) -> Result<Options, Error> {
    let mut settings = Options { target, ..Options::default() };
    settings.add_build_options(options)?;
    Ok(settings)
}

/// A file that `#include` finds, by its name.
pub type Header = (String, Vec<u8>);

/// Turns OpenCL C into the bytes of a unit. Warnings are added to `log`.
pub fn compile(source: &[u8], headers: &[Header], settings: Options, log: &mut String) -> Result<Vec<u8>, Error> {
    Input { bytes: source, path: None }.compile_source(&Options { headers: headers.to_vec(), ..settings }, log)
}

/// A unit's demands hold for the whole program, and its freedoms only if every unit gives them, or the link does.
pub fn link_settings(target: &'static Target, units: &[Unit], options: &str) -> Result<Options, Error> {
    let mut all = settings(target, options)?;
    let (mut free, mut each_flushes) = (Vec::new(), true);
    for unit in units {
        let own = settings(target, &unit.options)?;
        free.push(own.fast_math);
        each_flushes &= own.codegen.flush_denormals;
    }
    let fast_math = all.fast_math | free.into_iter().reduce(|some, other| some & other).unwrap_or(all.fast_math);
    let flushes = all.codegen.flush_denormals || each_flushes;
    units.iter().try_for_each(|unit| all.add_build_options(&unit.options))?;
    all.fast_math = fast_math;
    all.hides_llvm_text = true;
    all.set_flush_denormals(flushes);
    Ok(all)
}

/// Makes the code, with the settings that [`link_settings`] gives.
pub fn link(units: &[Unit], settings: &Options) -> Result<Build, Error> {
    let inputs: Vec<Input> = units.iter().map(|unit| Input { bytes: &unit.bytes, path: None }).collect();
    xebec_pipeline::build_linked(&inputs, settings)
}
