//! A folder to a zebin. A listing that has not been edited stands for the bytes beside it, and needs no assembler.

use std::collections::HashMap;
use std::path::Path;

use object::elf::{self, SectionType};
use object::write::elf::{FileHeader, Rel, SectionHeader, Sym};

use super::*;
use crate::elf::{Elf, encoder};
use crate::{Session, text, tools};

const MACHINE_INTEL_GT: elf::Machine = elf::Machine(205);

/// The zeros after assembled code, which the hardware's prefetch may read, and what its size is a multiple of.
const CODE_PADDING: usize = 128;
const CODE_ALIGNMENT: usize = 64;

struct Section {
    name: String,
    kind: SectionType,
    file: PathBuf,
    /// As the file has them. Code may have only its listing.
    contents: Vec<u8>,
    listing: Option<String>,
}

/// As in ocloc, the binary's name counts from the folder.
pub fn assemble(words: Words, session: &mut Session) -> Result<()> {
    let request = Request::parse(words)?;
    let mut sections = read(&request, session)?;
    if request.has_listings && sections.iter().any(|section| section.listing.is_some()) {
        let target = request.target_of(&write(&sections, false)?)?;
        sections.iter_mut().try_for_each(|section| section.assemble(target, session))?;
    }
    session.save(Path::new(""), vec![(request.folder.join(&request.binary), write(&sections, true)?)])
}

fn read(request: &Request, session: &Session) -> Result<Vec<Section>> {
    let list_file = request.folder.join(SECTION_LIST);
    let list = session.read_text(&list_file)?;
    let Some(list) = list.strip_prefix(SECTION_LIST_HEADING) else {
        fail!(INVALID_FILE, "{} does not start as the list of a 64-bit zebin's sections does", list_file.display());
    };
    let row = |line: &str| line.rsplit_once(',').and_then(|(name, kind)| Some((name.to_owned(), number(kind)?)));
    let mut sections = Vec::new();
    for (name, kind) in rows(list, 3, row).map_err(|failure| failure.within(&list_file))? {
        let (file, listing_file) =
            (request.file(&name, sections.len(), "")?, request.file(&name, sections.len(), LISTING_EXTENSION)?);
        let has_listing = request.has_listings && name.starts_with(CODE_PREFIX);
        let listing = if has_listing { session.read_if_present(&listing_file)? } else { None };
        let listing =
            listing.map(|bytes| text::decode(&bytes).map_err(|failure| failure.within(&listing_file))).transpose()?;
        let contents = if listing.is_some() {
            session.read_if_present(&file)?.unwrap_or_default()
        } else {
            session.read(&file)?
        };
        sections.push(Section { name, kind: SectionType(kind), file, contents: contents.into_owned(), listing });
    }
    Ok(sections)
}

impl Section {
    fn assemble(&mut self, target: &Target, session: &Session) -> Result<()> {
        let Some(listing) = self.listing.as_ref().filter(|it| **it != xebec_isa::disassemble(&self.contents, target))
        else {
            return Ok(());
        };
        session.allow_tools()?;
        self.contents = tools::assemble(listing, target).map_err(|failure| failure.within(&self.file))?;
        self.contents.resize((self.contents.len() + CODE_PADDING).next_multiple_of(CODE_ALIGNMENT), 0);
        Ok(())
    }
}

/// Without its tables, which may point into code that is yet to be assembled, the file serves to tell the GPU.
fn write(sections: &[Section], has_tables: bool) -> Result<Vec<u8>> {
    let indices: HashMap<&str, u32> = sections.iter().map(|section| section.name.as_str()).zip(1..).collect();
    let index_of = |name: &str| indices.get(name).copied().unwrap_or_default();
    let mut file = Elf::new();
    for Section { name, kind, file: path, contents, .. } in sections {
        let mut header = SectionHeader { sh_type: *kind, sh_flags: flags(name), ..Default::default() };
        let table = match *kind {
            elf::SHT_SYMTAB | elf::SHT_REL | elf::SHT_RELA if !has_tables => continue,
            elf::SHT_SYMTAB => {
                (header.sh_link, header.sh_entsize) = (sections.len() as u32 + 1, encoder().sym_size());
                symbols(contents, &indices, &mut file, &mut header.sh_info)
            }
            elf::SHT_REL | elf::SHT_RELA => {
                let has_addends = *kind == elf::SHT_RELA;
                let patched = name.strip_prefix(if has_addends { ".rela" } else { ".rel" }).unwrap_or_default();
                (header.sh_link, header.sh_info) = (index_of(".symtab"), index_of(patched));
                header.sh_entsize = encoder().rel_size(has_addends);
                relocations(contents, has_addends)
            }
            _ => Ok(contents.clone()),
        };
        file.add(name, header, &table.map_err(|failure| failure.within(path))?);
    }
    Ok(file.finish(FileHeader {
        abi_version: 1,
        e_type: elf::ET_REL,
        e_machine: MACHINE_INTEL_GT,
        ..Default::default()
    }))
}

/// The list has no flags, but the names tell them.
fn flags(section: &str) -> elf::SectionFlags {
    match section {
        ".data.global" | ".bss.global" => elf::SHF_ALLOC | elf::SHF_WRITE,
        ".data.const" | ".data.const.string" | ".bss.const" => elf::SHF_ALLOC,
        _ if section.starts_with(CODE_PREFIX) => elf::SHF_ALLOC | elf::SHF_EXECINSTR,
        _ => elf::SectionFlags(0),
    }
}

/// Also finds the index of the first symbol that is not local.
fn symbols(table: &[u8], sections: &HashMap<&str, u32>, file: &mut Elf, first_global: &mut u32) -> Result<Vec<u8>> {
    let mut next_id = 0..;
    let symbols = table_rows(table, |line| {
        // A name may have commas in it.
        let [last, visibility, kind, value, section, start] = line.rsplitn(6, ',').collect::<Vec<_>>()[..] else {
            return None;
        };
        let (_, name) = start.split_once(',').filter(|(id, _)| number::<u32>(id) == next_id.next())?;
        let (binding, size) = last.split_once(SIZE_MARK).unwrap_or((last, "0"));
        Some(Sym {
            section: if section.trim() == UNDEFINED { None } else { Some(*sections.get(section.trim())?) },
            st_name: if name.trim() == UNDEFINED { 0 } else { file.name(name.trim()) },
            st_info: elf::SymbolInfo(number::<u8>(binding)? << 4 | number::<u8>(kind)?),
            st_other: elf::SymbolOther(number(visibility)?),
            st_shndx: elf::SHN_UNDEF,
            st_value: number(value)?,
            st_size: number(size)?,
        })
    })?;
    *first_global = symbols.iter().take_while(|symbol| symbol.st_info.st_bind() == elf::STB_LOCAL).count() as u32;
    let mut bytes = Vec::new();
    symbols.iter().for_each(|symbol| _ = encoder().symbol(&mut bytes, symbol));
    Ok(bytes)
}

fn relocations(table: &[u8], has_addends: bool) -> Result<Vec<u8>> {
    let relocations = table_rows(table, |line| {
        let (offset, kind, symbol, addend) = match line.split(',').collect::<Vec<_>>()[..] {
            [offset, kind, symbol] if !has_addends => (offset, kind, symbol, "0"),
            [offset, kind, symbol, addend] if has_addends => (offset, kind, symbol, addend),
            _ => return None,
        };
        let r_type = elf::RelocationType(number(kind)?);
        Some(Rel { r_offset: number(offset)?, r_sym: number(symbol)?, r_type, r_addend: number(addend)? })
    })?;
    let mut bytes = Vec::new();
    relocations.iter().for_each(|relocation| encoder().relocation(&mut bytes, has_addends, relocation));
    Ok(bytes)
}

/// The rows under a table's heading.
fn table_rows<T>(table: &[u8], parse: impl FnMut(&str) -> Option<T>) -> Result<Vec<T>> {
    rows(text::decode(table)?.split_once('\n').unwrap_or_default().1, 2, parse)
}

fn rows<T>(text: &str, first_line: usize, mut parse: impl FnMut(&str) -> Option<T>) -> Result<Vec<T>> {
    let lines = (first_line..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let unfit = |number, line| failure!(INVALID_FILE, "line {number}: `{line}` does not fit the table");
    lines.map(|(number, line)| parse(line).ok_or_else(|| unfit(number, line))).collect()
}

fn number<T: std::str::FromStr>(field: &str) -> Option<T> {
    field.trim().parse().ok()
}
