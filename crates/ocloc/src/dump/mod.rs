//! `disasm` and `asm`: a zebin as a folder with a file for each section, laid out as ocloc's `zebin_manipulator.cpp`
//! lays it out, so that either program can assemble the other's.
//!
//! `sections.txt` lists the sections in order. Symbols and relocations are tables of text, and code has a listing beside
//! its bytes.

mod assemble;
mod disassemble;

use std::path::PathBuf;

use xebec_isa::Target;
use xebec_zebin::Program;

pub use self::assemble::assemble;
pub use self::disassemble::disassemble;
use crate::devices::Selection;
use crate::status::{Result, fail, failure};
use crate::words::Words;

const SECTION_LIST: &str = "sections.txt";
const SECTION_LIST_HEADING: &str = "ElfType 64b\nSection name, Section type\n";
const CODE_PREFIX: &str = ".text.";
const LISTING_EXTENSION: &str = ".asm";
/// The longest name of a file on Linux.
const NAME_MAX: usize = 255;
/// In place of a symbol's name or section, if it has none.
const UNDEFINED: &str = "UNDEF";
/// ocloc's table has no column for a symbol's size, but it skips what follows the last number of a row.
const SIZE_MARK: &str = " size=";

/// The flags, which both commands share.
struct Request {
    binary: PathBuf,
    folder: PathBuf,
    target: Option<&'static Target>,
    has_listings: bool,
}

impl Request {
    fn parse(mut words: Words) -> Result<Self> {
        let mut request = Self { binary: PathBuf::new(), folder: "dump".into(), target: None, has_listings: true };
        while let Some(flag) = words.next_flag() {
            match flag.as_str() {
                "-file" => request.binary = words.value()?.into(),
                "-dump" => request.folder = words.value()?.into(),
                "-device" => request.target = Some(Selection::parse(&words.text()?)?.devices[0].product.target),
                "-skip-asm-translation" => request.has_listings = false,
                "-q" | "-v" => {}
                "-patch" | "-out" | "-ignore_isa_padding" => {
                    fail!(INVALID_COMMAND_LINE, "`{flag}` is for the format patchtokens, which is not supported")
                }
                _ => return Err(words.unknown()),
            }
        }
        if request.binary.as_os_str().is_empty() {
            fail!(INVALID_COMMAND_LINE, "the binary is missing: name it with -file");
        }
        Ok(request)
    }

    /// The file for the section in a row of the list. A name that could lead out of the folder is refused, and one that is
    /// too long is cut and given the row's number.
    fn file(&self, section: &str, row: usize, extension: &str) -> Result<PathBuf> {
        if matches!(section, "" | "." | ".." | SECTION_LIST) || section.contains(['/', '\n', '\r']) {
            fail!(INVALID_FILE, "a section named `{}` cannot be a file", section.escape_debug());
        }
        if section.len() + extension.len() <= NAME_MAX {
            return Ok(self.folder.join(format!("{section}{extension}")));
        }
        let ending = format!("~{row}{extension}");
        Ok(self.folder.join(section[..section.floor_char_boundary(NAME_MAX - ending.len())].to_owned() + &ending))
    }

    /// The GPU that a zebin's instructions are for.
    fn target_of(&self, zebin: &[u8]) -> Result<&'static Target> {
        if let Some(target) = self.target {
            return Ok(target);
        }
        let advice = "name the GPU with -device, or use -skip-asm-translation";
        let notes = Program::read(zebin).map_err(|error| failure!(INVALID_FILE, "{error}; {advice}"))?.target;
        let target = Target::of_families(notes.product_family, notes.core_family);
        target.ok_or_else(|| failure!(INVALID_DEVICE, "the binary is for no GPU that is supported; {advice}"))
    }
}
