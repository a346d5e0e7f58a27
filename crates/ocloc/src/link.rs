//! `link`: SPIR-V and LLVM's bitcode to one module of bitcode, or side by side into the driver's container.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use xebec_pipeline::{Format, Input, Options};

use crate::status::{Failure, Result, fail};
use crate::words::Words;
use crate::{Session, Status, elf, tools};

pub fn run(mut words: Words, session: &mut Session) -> Result<()> {
    let (mut files, mut output, mut is_container) = (Vec::new(), PathBuf::from("linker_output"), false);
    while let Some(flag) = words.next_flag() {
        match flag.as_str() {
            "-file" => files.push(PathBuf::from(words.value()?)),
            "-out" => output = words.output()?,
            "-out_format" => match words.text()?.as_str() {
                format @ ("ELF" | "LLVM_BC") => is_container = format == "ELF",
                format => fail!(INVALID_COMMAND_LINE, "`{format}` is no format to link to: choose LLVM_BC or ELF"),
            },
            "-options" | "-internal_options" => check_options(&words.text()?, session)?,
            _ => return Err(words.unknown()),
        }
    }
    if files.is_empty() {
        fail!(INVALID_COMMAND_LINE, "the inputs are missing: name each with -file");
    }
    // ocloc's status for a bad input also has the bits of that for a bad command line.
    let both = |Failure(status, message)| Failure(Status(status.0 | Status::INVALID_COMMAND_LINE.0), message);
    let inputs: Vec<_> = files.iter().map(|file| read(file, session).map_err(both)).collect::<Result<_>>()?;
    let linked = if is_container {
        elf::objects(&inputs.iter().map(|(kind, bytes)| (*kind, &**bytes)).collect::<Vec<_>>())
    } else {
        session.allow_tools()?;
        link(&files, inputs)?
    };
    session.save(Path::new(""), vec![(output, linked)])?;
    session.say("Linking succeeded.");
    Ok(())
}

/// The result is a library whether or not that is asked for. What other options allow is for `compile` to be told.
fn check_options(text: &str, session: &mut Session) -> Result<()> {
    let rest = text.replace("-create-library", "").replace("-enable-link-options", "");
    let mut options = Options::default();
    options.add_build_options(rest)?;
    session.complain(&options.warnings());
    Ok(())
}

fn read<'a>(file: &Path, session: &Session<'a>) -> Result<(elf::Kind, Cow<'a, [u8]>)> {
    let bytes = session.read(file)?;
    match (Input { bytes: &bytes, path: None }).format() {
        Ok(Format::Spirv) => Ok((elf::SPIRV, bytes)),
        Ok(Format::Bitcode) => Ok((elf::BITCODE, bytes)),
        _ if bytes.is_empty() => fail!(INVALID_FILE, "{} is empty", file.display()),
        _ => fail!(INVALID_PROGRAM, "{} is neither SPIR-V nor LLVM's bitcode", file.display()),
    }
}

fn link(files: &[PathBuf], inputs: Vec<(elf::Kind, Cow<[u8]>)>) -> Result<Vec<u8>> {
    let mut modules = Vec::new();
    for (file, (kind, bytes)) in files.iter().zip(inputs) {
        let bitcode = if kind == elf::SPIRV { tools::spirv_to_bitcode(&bytes) } else { Ok(bytes.into_owned()) };
        modules.push(bitcode.map_err(|failure| failure.within(file))?);
    }
    tools::link_bitcode(&modules.iter().map(Vec::as_slice).collect::<Vec<_>>())
}
