//! A compiler for Intel GPUs. [`compile`] takes SPIR-V, LLVM IR or OpenCL C, and gives the native binary (a zebin)
//! that Intel's OpenCL and Level Zero drivers load.
//!
//! ```
//! # std::env::set_current_dir("../../examples")?;
//! let spirv = std::fs::read("saxpy.spv")?;
//! let mut options = xebec::Options::default();
//! options.build_options = "-cl-fast-relaxed-math".into();
//! let output = xebec::compile(&spirv, &options)?;
//! assert!(output.binary.starts_with(b"\x7fELF"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`link`] does the same for a program in several parts. `examples/compile.rs` is a whole program. What this crate
//! offers keeps working in every later release; the other crates of the workspace are internal.

use std::fmt;
use std::path::{Path, PathBuf};

/// How to compile. Start from the default and set what differs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The GPU, by the name that `xebec build --target` takes. The default is `dg2`.
    pub target: Option<String>,
    /// The SIMD width of the kernels that do not require one. By default each kernel gets the width that suits it.
    pub simd: Option<u32>,
    /// OpenCL build options, as `clBuildProgram` takes them.
    pub build_options: String,
    /// Values for SPIR-V's specialisation constants: a `SpecId`, and the bits to use in place of its default.
    pub specializations: Vec<(u32, u64)>,
    /// The file that OpenCL C came from. It is not read: it names the source in messages, and `#include "..."` looks
    /// beside it. By default that looks in the current folder.
    pub source_path: Option<PathBuf>,
}

/// One part of a program, for [`link`].
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    bytes: &'a [u8],
    path: Option<&'a Path>,
}

impl<'a> Input<'a> {
    /// SPIR-V, LLVM IR or OpenCL C. The path is not read: it serves as [`Options::source_path`] does.
    pub fn new(bytes: &'a [u8], path: Option<&'a Path>) -> Self {
        Self { bytes, path }
    }
}

/// A compiled program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// The zebin, with every kernel of the input.
    pub binary: Vec<u8>,
    /// Warnings, for people to read. It is usually empty.
    pub log: String,
}

/// Why there is no binary. Its text says what is wrong and where, and may change between releases.
#[derive(Clone, Debug)]
pub struct Error(xebec_pipeline::Error);

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The options are malformed, or ask for something that is not supported.
    Options,
    /// The program is malformed, or needs something that is not supported or not installed.
    Input,
    /// Xebec has a bug.
    Internal,
}

impl Error {
    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        match self.0.kind {
            xebec_pipeline::ErrorKind::Options => ErrorKind::Options,
            xebec_pipeline::ErrorKind::Input => ErrorKind::Input,
            xebec_pipeline::ErrorKind::Internal => ErrorKind::Internal,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl std::error::Error for Error {}

/// Compiles every kernel of a program, whose language is told from its contents. OpenCL C needs an installed clang.
///
/// It can be called from many threads at once. The kernels of a large program are compiled in parallel on rayon's
/// current pool, and the result is the same for any number of threads. No input makes it panic.
pub fn compile(input: &[u8], options: &Options) -> Result<Output, Error> {
    link(&[Input { bytes: input, path: options.source_path.as_deref() }], options)
}

/// Like [`compile`], for a program in several parts, in any mix of languages, which import from each other.
///
/// A symbol that is defined twice, or that is needed and not defined, is an error. A specialisation constant is set in
/// every part that has it. Each part has its own path, so [`Options::source_path`] is not used.
pub fn link(inputs: &[Input], options: &Options) -> Result<Output, Error> {
    xebec_pipeline::guard(|| {
        let mut settings = xebec_pipeline::Options::default();
        options.target.as_deref().map_or(Ok(()), |name| settings.set_target(name))?;
        options.simd.map_or(Ok(()), |width| settings.set_simd(width))?;
        settings.add_build_options(&options.build_options)?;
        settings.spirv.specializations.clone_from(&options.specializations);
        let inputs: Vec<_> =
            inputs.iter().map(|&Input { bytes, path }| xebec_pipeline::Input { bytes, path }).collect();
        let build = xebec_pipeline::build_linked(&inputs, &settings)?;
        Ok(Output { binary: build.bytes()?, log: build.log })
    })
    .map_err(Error)
}
