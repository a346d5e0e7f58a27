//! The two steps of a build: OpenCL C to a unit, and units to a binary.

use std::fmt::Display;

use xebec_isa::Target;
use xebec_pipeline::{Build, Error, ErrorKind, Format, Input, Options};

/// The option that forbids uneven work-groups.
pub const EVEN_GROUPS: &str = "-cl-uniform-work-group-size";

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
        let mut words = self.options.split_whitespace();
        let version = words.clone().rev().find_map(|word| word.strip_prefix("-cl-std="));
        let is_early = version.is_none_or(|version| version.to_ascii_uppercase().starts_with("CL1"));
        let is_spirv = matches!(Input { bytes: &self.bytes, path: None }.format(), Ok(Format::Spirv));
        is_early && !is_spirv || words.any(|word| word == EVEN_GROUPS)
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
