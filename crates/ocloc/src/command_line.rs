//! ocloc's flags. They have one dash and long names, which argument parsers do not take.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::{Failure, Status};

pub const HELP: &str = "\
Compiles SPIR-V, OpenCL C or LLVM text for an Intel GPU with Xebec, from the command line of Intel's ocloc.

Usage: xebec-ocloc [compile] -file FILE -device DEVICE [OPTIONS]

  -file FILE              The input
  -device DEVICE          The GPU: dg2, acm-g10, acm-g11, acm-g12, 12.55.8 and their other names
  -spirv_input            The input must be SPIR-V
  -options TEXT           OpenCL build options
  -internal_options TEXT  More of them
  -out_dir FOLDER         Where to write; it is made if need be
  -output NAME            The output's name, before the suffix [default: the input's, without its extension]
  -output_no_suffix       Add no device name and no extension
  -o FILE                 The output's whole name
  -exclude_ir             Do not put SPIR-V input into the binary
  --format zebin          The only format
  -q                      Print only errors
  --help, --version
";

/// The flags and commands of ocloc that are refused, so that a mistyped one gets another message.
const UNSUPPORTED: &[&str] = &[
    "-32",
    "-config",
    "-cpp_file",
    "-gen_file",
    "-llvm_bc",
    "-llvm_input",
    "-llvm_text",
    "-options_name",
    "-revision_id",
    "-spec_const",
    "-spv_only",
    "asm",
    "concat",
    "disasm",
    "ids",
    "link",
    "multi",
    "query",
    "validate",
];

pub enum Request {
    Help,
    Version,
    Compile(Compile),
}

#[derive(Default)]
pub struct Compile {
    pub file: PathBuf,
    pub device: String,
    pub options: Vec<String>,
    pub folder: PathBuf,
    pub spirv_input: bool,
    pub exclude_ir: bool,
    pub quiet: bool,
    base_name: Option<OsString>,
    whole_name: Option<OsString>,
    no_suffix: bool,
}

impl Compile {
    /// The name that ocloc 22.43 gives, or with `-o` the name that later releases give.
    pub fn output_path(&self, suffix: &str) -> PathBuf {
        if let Some(name) = &self.whole_name {
            return self.folder.join(name);
        }
        let mut name = self.base_name.clone().unwrap_or_else(|| self.file.file_stem().unwrap_or_default().into());
        if !self.no_suffix {
            name.push(format!("_{suffix}.bin"));
        }
        self.folder.join(name)
    }
}

pub fn parse(words: impl Iterator<Item = OsString>) -> Result<Request, Failure> {
    let invalid = |message: String| Failure(Status::InvalidCommandLine, message);
    let mut words = words.peekable();
    if words.peek().is_none() {
        return Ok(Request::Help);
    }
    words.next_if(|word| word == "compile");
    let mut request = Compile::default();
    while let Some(word) = words.next() {
        let flag = word.to_string_lossy();
        let mut value = || words.next().ok_or_else(|| invalid(format!("{flag} needs a value")));
        match flag.as_ref() {
            "--help" | "-h" => return Ok(Request::Help),
            "--version" => return Ok(Request::Version),
            "-file" => request.file = value()?.into(),
            "-device" => request.device = value()?.to_string_lossy().into(),
            "-options" | "-internal_options" => request.options.push(value()?.to_string_lossy().into()),
            "-out_dir" => request.folder = value()?.into(),
            "-output" => request.base_name = Some(value()?),
            "-o" => request.whole_name = Some(value()?),
            "-output_no_suffix" => request.no_suffix = true,
            "-spirv_input" => request.spirv_input = true,
            "-exclude_ir" => request.exclude_ir = true,
            "-q" | "-qq" => request.quiet = true,
            "--format" => match value()? {
                format if format == "zebin" => {}
                format => {
                    return Err(invalid(format!("the format {} is not supported: only zebin is", format.display())));
                }
            },
            // These ask for what is done anyway, or for a cache, which changes no result.
            "-64" | "-force_stos_opt" | "-allow_caching" => {}
            "-cache_dir" => drop(value()?),
            known if UNSUPPORTED.contains(&known) => {
                return Err(invalid(format!("ocloc's `{known}` is not supported")));
            }
            unknown => return Err(invalid(format!("`{unknown}` is not an option: --help lists them"))),
        }
    }
    if request.whole_name.is_some() && (request.base_name.is_some() || request.no_suffix) {
        return Err(invalid("-o cannot be used with -output or -output_no_suffix".into()));
    }
    if request.file.as_os_str().is_empty() {
        return Err(invalid("the input is missing: name it with -file".into()));
    }
    if request.device.is_empty() {
        return Err(invalid("the device is missing: name it with -device".into()));
    }
    Ok(Request::Compile(request))
}
