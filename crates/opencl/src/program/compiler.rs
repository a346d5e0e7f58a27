//! The two steps of either compiler: OpenCL C to a unit, and units to a zebin.

use std::fmt::Display;
use std::path::{Component, Path};

use xebec_isa::Target;
use xebec_pipeline::{Build, Error, ErrorKind, Input, Options};

use super::archive::Unit;
use super::ocloc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Compiler {
    Xebec,
    /// Intel's, so that the same applications test the simulator.
    Ocloc,
}

/// A file that `#include` finds, by its name.
pub type Header = (String, Vec<u8>);

pub fn failure(problem: impl Display) -> Error {
    Error { kind: ErrorKind::Input, message: problem.to_string() }
}

/// The source in a form that cannot be taken for another language, however it starts, and even if it is empty.
pub fn as_opencl_c(source: &[u8]) -> Vec<u8> {
    [b"#line 1\n", source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source)].concat()
}

pub fn settings(target: &'static Target, options: &str) -> Result<Options, Error> {
    let mut settings = Options { target, ..Options::default() };
    settings.add_build_options(options)?;
    Ok(settings)
}

impl Compiler {
    pub fn compile(
        self,
        target: &'static Target,
        source: &Unit,
        headers: &[Header],
        log: &mut String,
    ) -> Result<Vec<u8>, Error> {
        let folder = tempfile::tempdir().map_err(failure)?;
        headers.iter().rev().try_for_each(|header| write_header(folder.path(), header))?;
        if self == Compiler::Ocloc {
            return ocloc::compile(target, source, folder.path(), log);
        }
        // The source is said to lie among its headers, so that they come first, and messages leave the folder out.
        let (path, prefix) = (folder.path().join("<input>"), format!("{}/", folder.path().display()));
        let mut settings = settings(target, &source.options)?;
        let search = ["-iquote", ".", "-I", &prefix, &format!("-ffile-prefix-map={prefix}=")].map(Into::into);
        settings.clang.splice(..0, search);
        let text = Input { bytes: &source.bytes, path: Some(&path) }.compile_source(&settings, log);
        *log = log.replace(&prefix, "");
        text.map_err(|error| Error { message: error.message.replace(&prefix, ""), ..error })
    }

    pub fn link(
        self,
        target: &'static Target,
        units: &[Unit],
        options: &str,
        log: &mut String,
    ) -> Result<(Vec<u8>, Option<Build>), Error> {
        if self == Compiler::Ocloc {
            return Ok((ocloc::link(target, units, options, log)?, None));
        }
        // A unit's demands hold for the whole program, and its freedoms only if every unit gives them.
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
        let inputs: Vec<Input> = units.iter().map(|unit| Input { bytes: &unit.bytes, path: None }).collect();
        let build = xebec_pipeline::build_linked(&inputs, &all)?;
        log.push_str(&build.log);
        Ok((build.bytes()?, Some(build)))
    }
}

fn write_header(folder: &Path, (name, text): &Header) -> Result<(), Error> {
    if !Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return Err(failure(format!("the header name `{name}` is not supported: it must be relative, without `..`")));
    }
    let path = folder.join(name);
    let written = std::fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| std::fs::write(&path, text));
    written.map_err(|error| failure(format!("cannot write the header `{name}` to a temporary file: {error}")))
}
