//! Tells what a file is from its contents, and reads it into the IR.

use std::borrow::Cow;
use std::io::Read;
use std::path::{Path, PathBuf};

use xebec_ir::{Flags, Module, Op};

use crate::{Error, Options, clang, foreign, is_same_file, tools};

/// How a line of LLVM's text can start outside a function, unless it is a comment. None can start OpenCL C.
const LLVM_STARTS: &[&str] =
    &["@", "%", "!", "$", "source_filename", "target ", "define ", "declare ", "attributes #", "module asm"];

/// Each kind of binary file that we write has a zero among so many first bytes.
const BINARY_START: u64 = 256;

/// A program to compile.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    /// Its contents.
    pub bytes: &'a [u8],
    /// Where it came from, for messages and for finding the headers beside it.
    pub path: Option<&'a Path>,
}

/// The kinds of file that the commands take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A SPIR-V module.
    Spirv,
    /// LLVM's text.
    Llvm,
    /// LLVM's bitcode, bare or in its wrapper. An installed tool turns it into text.
    Bitcode,
    /// Any other text.
    OpenClC,
    /// An ELF file.
    Zebin,
}

/// Which functions of LLVM's text to read. SPIR-V is always read from its kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// The kernels, and what they use.
    Kernels,
    /// All.
    Everything,
}

impl<'a> Input<'a> {
    /// What the contents are.
    pub fn format(self) -> Result<Format, Error> {
        if xebec_spirv::is_spirv(self.bytes) {
            return Ok(Format::Spirv);
        }
        let text = self.text().trim_ascii_start();
        let refusal = match self.bytes {
            [0x7f, b'E', b'L', b'F', ..] => return Ok(Format::Zebin),
            [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => return Ok(Format::Bitcode),
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "UTF-16 text is not supported: save the file as UTF-8",
            _ if text.contains(&0) || !text.first().is_some_and(u8::is_ascii) && self.bytes.contains(&0) => {
                "the input is not SPIR-V, LLVM text or OpenCL C"
            }
            // With no contents to go by, the name tells a source without kernels from a module that was lost.
            _ if text.is_empty() && self.path.and_then(Path::extension).is_none_or(|end| end != "cl") => {
                "the input is empty"
            }
            _ if first_line(text).is_some_and(foreign::is_spirv_assembly) => {
                "the input is SPIR-V assembly: make a module of it with `spirv-as`, and compile that"
            }
            _ => return Ok(if is_llvm(text) { Format::Llvm } else { Format::OpenClC }),
        };
        Err(Error::input(refusal))
    }

    /// The format, if it is one that can be compiled.
    pub(crate) fn source_format(self) -> Result<Format, Error> {
        crate::size::check_size(self.bytes.len() as u64).map_err(Error::input)?;
        match self.format()? {
            Format::Zebin => Err(Error::input("the input is a compiled binary, not SPIR-V, LLVM text or OpenCL C")),
            format => Ok(format),
        }
    }

    /// LLVM's text: the contents, or what clang or `llvm-dis` makes of them.
    pub(crate) fn llvm_text(self, format: Format, options: &Options, log: &mut String) -> Result<Cow<'a, str>, Error> {
        Ok(match format {
            Format::OpenClC => String::from_utf8_lossy(&clang::to_llvm(self, options, log)?).into_owned().into(),
            Format::Bitcode => String::from_utf8_lossy(&tools::bitcode_to_text(self.bytes)?).into_owned().into(),
            _ => String::from_utf8_lossy(self.text()),
        })
    }

    /// What clang makes of OpenCL C: LLVM's text, which a later link takes as an input.
    pub fn compile_source(self, options: &Options, log: &mut String) -> Result<Vec<u8>, Error> {
        Ok(self.llvm_text(Format::OpenClC, options, log)?.into_owned().into_bytes())
    }

    /// The same as bitcode, for LLVM's translator to SPIR-V. It has source lines only if the options ask for them.
    pub fn compile_source_to_bitcode(self, options: &Options, log: &mut String) -> Result<Vec<u8>, Error> {
        clang::to_bitcode(self, options, log)
    }

    /// The other files that the program is read from. Only OpenCL C has any.
    pub fn headers(self, options: &Options) -> Result<Vec<PathBuf>, Error> {
        if self.format()? == Format::OpenClC { clang::headers(self, options) } else { Ok(Vec::new()) }
    }

    /// Whether writing to a path would replace one of those. Clang is asked only if there is text at that path, so
    /// that replacing an old binary costs nothing.
    pub fn includes(self, path: &Path, options: &Options) -> bool {
        let is_text = || {
            let mut start = Vec::new();
            let read = std::fs::File::open(path).and_then(|file| file.take(BINARY_START).read_to_end(&mut start));
            read.is_ok() && !start.contains(&0)
        };
        let is_header = |headers: Vec<PathBuf>| headers.iter().any(|header| is_same_file(header, path));
        matches!(self.format(), Ok(Format::OpenClC))
            && path.is_file()
            && is_text()
            && self.headers(options).is_ok_and(is_header)
    }

    /// A fault in LLVM's text.
    pub(crate) fn llvm_error(self, format: Format, options: &Options, mut error: xebec_llvm::Error) -> Error {
        if format != Format::Llvm || options.hides_llvm_text {
            // The user never sees the text, so a line of it would not help.
            return Error::input(error.origin.map(|origin| format!("{origin}: ")).unwrap_or_default() + &error.message);
        }
        error.path = self.path.map(|path| path.display().to_string());
        foreign::note_shader(self.text(), Error::input(error))
    }

    /// The contents without a byte order mark, and without the zero that ends a string of C.
    pub fn text(self) -> &'a [u8] {
        let text = self.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(self.bytes);
        let blank = text.iter().enumerate().rev().take_while(|(_, byte)| **byte == 0 || byte.is_ascii_whitespace());
        &text[..blank.filter(|(_, byte)| **byte == 0).last().map_or(text.len(), |(index, _)| index)]
    }
}

/// A semicolon starts a comment in LLVM's text and in SPIR-V assembly, and is an empty declaration in OpenCL C. So the
/// first other line tells them apart.
fn first_line(text: &[u8]) -> Option<&[u8]> {
    let mut lines = text.split(|byte| matches!(byte, b'\n' | b'\r')).map(<[u8]>::trim_ascii_start);
    lines.find(|line| line.first().is_some_and(|&first| first != b';'))
}

fn is_llvm(text: &[u8]) -> bool {
    match first_line(text) {
        Some(line) => LLVM_STARTS.iter().any(|start| line.starts_with(start.as_bytes())),
        None => !text.is_empty() && !text.contains(&b'{'),
    }
}

/// Reads a program. Warnings are added to `log`.
pub fn read(input: Input, options: &Options, reach: Reach, log: &mut String) -> Result<Module, Error> {
    let mut module = match input.source_format()? {
        Format::Spirv => xebec_spirv::read(input.bytes, &options.spirv).map_err(Error::input)?,
        _ if !options.spirv.specializations.is_empty() => {
            return Err(Error::options("only SPIR-V has specialisation constants"));
        }
        format => {
            let is_whole = format != Format::OpenClC && reach == Reach::Everything;
            let parse = if is_whole { xebec_llvm::parse } else { xebec_llvm::parse_kernels };
            parse(&input.llvm_text(format, options, log)?).map_err(|error| input.llvm_error(format, options, error))?
        }
    };
    relax(&mut module, options.fast_math);
    Ok(module)
}

pub(crate) fn relax(module: &mut Module, flags: Flags) {
    if flags.is_empty() {
        return;
    }
    for instruction in module.functions.values_mut().flat_map(|function| function.values.values_mut()) {
        let computes = matches!(instruction.op, Op::Unary(_) | Op::Binary(_) | Op::Fma | Op::Builtin(_));
        if computes && instruction.ty.is_float() || matches!(instruction.op, Op::FloatCompare(_)) {
            instruction.flags |= flags;
        }
    }
}
