//! The input of `compile`, in a form that the compiler reads, and as each kind of IR.

use std::borrow::Cow;
use std::path::Path;

use xebec_pipeline::tools::bitcode_to_text;
use xebec_pipeline::{Format, Input, Options};

use super::{Ir, Request, specializations};
use crate::status::{Result, fail, failure};
use crate::text::split_once;
use crate::{Session, tools};

pub struct Source<'a> {
    pub format: Format,
    path: &'a Path,
    bytes: Cow<'a, [u8]>,
}

impl<'a> Source<'a> {
    pub fn read<'files: 'a>(request: &'a Request, session: &Session<'files>, log: &mut String) -> Result<Self> {
        let path = request.file.as_path();
        let mut source = Self::new(request, session.read(path)?).map_err(|failure| failure.within(path))?;
        let is_converted = request.ir_only && (source.format, request.ir) != (Format::Spirv, Ir::Spirv);
        if is_converted || matches!(source.format, Format::OpenClC | Format::Bitcode) {
            session.allow_tools()?;
        }
        if let Some(file) = &request.specializations {
            source.specialize(file, session, log)?;
        }
        Ok(source)
    }

    fn new(request: &'a Request, mut bytes: Cow<'a, [u8]>) -> Result<Self> {
        let path = request.file.as_path();
        let format = match (Input { bytes: &bytes, path: Some(path) }).format() {
            Ok(Format::Spirv) if request.spirv_input => Format::Spirv,
            format if bytes.is_empty() && (format.is_err() || request.spirv_input) => {
                fail!(INVALID_FILE, "the input is empty")
            }
            Err(cause) if request.spirv_input => fail!(INVALID_PROGRAM, "{cause}"),
            _ if request.spirv_input => fail!(INVALID_PROGRAM, "this is not SPIR-V, which -spirv_input promises"),
            format => format?,
        };
        if request.llvm_input && !matches!(format, Format::Llvm | Format::Bitcode) {
            fail!(BUILD_FAILURE, "this is not LLVM's bitcode or text, which -llvm_input promises");
        }
        if let Some(inner) = (format == Format::OpenClC).then(|| raw_string(&bytes)).flatten() {
            bytes = inner.into();
        }
        Ok(Self { format, path, bytes })
    }

    /// The values go into the module itself, so that a driver which rebuilds the embedded copy has them too.
    #[cold]
    fn specialize(&mut self, file: &Path, session: &Session, log: &mut String) -> Result<()> {
        let values = specializations::parse(&session.read_text(file)?).map_err(|failure| failure.within(file))?;
        let mut unused: Vec<u32> = values.iter().map(|&(id, _)| id).collect();
        if self.format == Format::Spirv {
            let result = xebec_spirv::specialize(&self.bytes, &values);
            let specialized = result.map_err(|error| failure!(BUILD_FAILURE, "{error}").within(self.path))?;
            self.bytes = specialized.bytes.into();
            unused.retain(|id| !specialized.sizes.contains_key(id));
        }
        log.extend(
            unused.iter().map(|id| format!("warning: the input has no specialisation constant with the id {id}\n")),
        );
        Ok(())
    }

    pub fn input(&self) -> Input<'_> {
        Input { bytes: &self.bytes, path: Some(self.path) }
    }

    /// The form of the contents, if they are LLVM's IR.
    pub fn llvm_form(&self) -> Option<Ir> {
        match self.format {
            Format::Llvm => Some(Ir::LlvmText),
            Format::Bitcode => Some(Ir::LlvmBitcode),
            _ => None,
        }
    }

    /// Clang's warnings are added to `log`.
    #[cold]
    pub fn to_ir(&self, form: Ir, options: &Options, log: &mut String) -> Result<Vec<u8>> {
        let input = self.input();
        match (self.format, form) {
            (Format::Spirv, Ir::Spirv) | (Format::Llvm, Ir::LlvmText) | (Format::Bitcode, Ir::LlvmBitcode) => {
                Ok(input.bytes.to_vec())
            }
            (Format::Spirv, Ir::LlvmBitcode) => tools::spirv_to_bitcode(input.bytes),
            (Format::Spirv, Ir::LlvmText) => Ok(bitcode_to_text(&tools::spirv_to_bitcode(input.bytes)?)?),
            (Format::Llvm, Ir::LlvmBitcode) => tools::text_to_bitcode(input.text()),
            (Format::Llvm, Ir::Spirv) => tools::bitcode_to_spirv(&tools::text_to_bitcode(input.text())?),
            (Format::Bitcode, Ir::LlvmText) => Ok(bitcode_to_text(input.bytes)?),
            (Format::Bitcode, Ir::Spirv) => tools::bitcode_to_spirv(input.bytes),
            (Format::OpenClC, Ir::LlvmText) => Ok(input.compile_source(options, log)?),
            (Format::OpenClC, Ir::LlvmBitcode) => tools::text_to_bitcode(&input.compile_source(options, log)?),
            (Format::OpenClC, Ir::Spirv) => tools::bitcode_to_spirv(&input.compile_source_to_bitcode(options, log)?),
            (Format::Zebin, _) => fail!(BUILD_FAILURE, "the input is a compiled binary"),
        }
    }
}

/// ocloc takes a source out of a raw string of C++, so that one file also serves a host's `#include`. It keeps its line.
#[cold]
fn raw_string(bytes: &[u8]) -> Option<Vec<u8>> {
    let (before, rest) = split_once(bytes, b"R\"===(")?;
    let line_ends = before.iter().filter(|&&byte| byte == b'\n');
    Some(line_ends.chain(split_once(rest, b")===\"")?.0).copied().collect())
}
