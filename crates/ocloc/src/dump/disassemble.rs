//! A zebin to a folder.

use std::collections::HashMap;
use std::fmt::Write;

use object::LittleEndian as LE;
use object::elf::{self, FileHeader64, SectionHeader64};
use object::read::elf::{FileHeader, SectionHeader, SectionTable, Sym};
use xebec_zebin::Allowance;

use super::*;
use crate::status::Failure;
use crate::{Output, Session};

type Sections<'a> = SectionTable<'a, FileHeader64<LE>>;

impl From<object::Error> for Failure {
    fn from(error: object::Error) -> Self {
        failure!(INVALID_FILE, "not a zebin, or a damaged one: {error}")
    }
}

impl From<xebec_zebin::Error> for Failure {
    fn from(error: xebec_zebin::Error) -> Self {
        failure!(INVALID_FILE, "{error}")
    }
}

pub fn disassemble(words: Words, session: &mut Session) -> Result<()> {
    let request = Request::parse(words)?;
    let zebin = session.read(&request.binary)?;
    let outputs = files(&request, &zebin).map_err(|failure| failure.within(&request.binary))?;
    session.save(&request.folder, outputs)
}

fn files(request: &Request, zebin: &[u8]) -> Result<Vec<Output>> {
    let sections = FileHeader64::<LE>::parse(zebin)?.sections(LE, zebin)?;
    if sections.section_by_name(LE, b".ze_info").is_none() {
        fail!(INVALID_FILE, "not a zebin: it has no .ze_info, and the format patchtokens is not supported");
    }
    let target = request.has_listings.then(|| request.target_of(zebin)).transpose()?;
    let (mut outputs, mut list) = (Vec::<Output>::new(), String::from(SECTION_LIST_HEADING));
    let mut allowance = Allowance::new(zebin);
    for (row, header) in sections.iter().skip(1).filter(|header| header.sh_type(LE) != elf::SHT_STRTAB).enumerate() {
        let name = String::from_utf8_lossy(allowance.take(sections.section_name(LE, header)?)?);
        allowance.spend(header.sh_size(LE)).map_err(|_| failure!(INVALID_FILE, "`{name}` is too large to write"))?;
        let contents = match header.sh_type(LE) {
            elf::SHT_SYMTAB => symbols(&sections, zebin, &mut allowance)?.into_bytes(),
            elf::SHT_REL | elf::SHT_RELA => relocations(header, zebin)?.into_bytes(),
            elf::SHT_NOBITS => vec![0; header.sh_size(LE) as usize],
            _ => header.data(LE, zebin)?.to_vec(),
        };
        if let Some(target) = target.filter(|target| name.starts_with(CODE_PREFIX) && decodes(&contents, target)) {
            outputs
                .push((request.file(&name, row, LISTING_EXTENSION)?, xebec_isa::disassemble(&contents, target).into()));
        }
        outputs.push((request.file(&name, row, "")?, contents));
        _ = writeln!(list, "{name}, {}", header.sh_type(LE).0);
    }
    outputs.push((request.folder.join(SECTION_LIST), list.into_bytes()));
    let mut files = HashMap::new();
    match outputs.iter().find(|(path, bytes)| files.insert(path, bytes).is_some_and(|other| other != bytes)) {
        Some((path, _)) => fail!(INVALID_FILE, "two sections would be written to {}", path.display()),
        None => Ok(outputs),
    }
}

/// A listing that broke off early would, once edited, be assembled to a part of the code.
fn decodes(code: &[u8], target: &Target) -> bool {
    let fault = xebec_isa::decode_all(code, target).find(|(_, instruction)| instruction.is_err());
    fault.is_none_or(|(offset, _)| code[offset as usize..].iter().all(|&byte| byte == 0))
}

fn symbols(sections: &Sections, zebin: &[u8], allowance: &mut Allowance) -> Result<String> {
    let symbols = sections.symbols(LE, zebin, elf::SHT_SYMTAB)?;
    let shown =
        |name: &[u8]| if name.is_empty() { UNDEFINED.into() } else { String::from_utf8_lossy(name).into_owned() };
    let mut table = String::from("Id, Name, Section, Value, Type, Visibility, Binding\n");
    for (index, symbol) in symbols.enumerate() {
        let section = match symbols.symbol_section(LE, symbol, index)? {
            Some(section) => sections.section_name(LE, sections.section(section)?)?,
            None => &[],
        };
        allowance.spend(size_of_val(symbol) as u64)?;
        let name = allowance.take(symbols.symbol_name(LE, symbol)?)?;
        let (name, section) = (shown(name), shown(allowance.take(section)?));
        let (value, size) = (symbol.st_value(LE), symbol.st_size(LE));
        let (kind, visibility, binding) = (symbol.st_type().0, symbol.st_visibility().0, symbol.st_bind().0);
        _ = writeln!(
            table,
            "{}, {name}, {section}, {value}, {kind}, {visibility}, {binding}{SIZE_MARK}{size}",
            index.0
        );
    }
    Ok(table)
}

fn relocations(header: &SectionHeader64<LE>, zebin: &[u8]) -> Result<String> {
    let mut table = String::from("Offset, Type, SymbolIdx");
    if let Some((entries, _)) = header.rel(LE, zebin)? {
        for entry in entries {
            _ = write!(table, "\n{}, {}, {}", entry.r_offset.get(LE), entry.r_type(LE).0, entry.r_sym(LE));
        }
    } else if let Some((entries, _)) = header.rela(LE, zebin)? {
        table += ", Addend";
        for entry in entries {
            let (kind, symbol) = (entry.r_type(LE, false).0, entry.r_sym(LE, false));
            _ = write!(table, "\n{}, {kind}, {symbol}, {}", entry.r_offset.get(LE), entry.r_addend.get(LE));
        }
    }
    Ok(table + "\n")
}
