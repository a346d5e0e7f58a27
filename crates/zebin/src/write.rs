//! Writes the container in one pass: header, section contents, section table.
//!
//! The driver looks symbol names up in the table of *section* names (`Elf::getSymbolName` in NEO), so one string
//! table serves both. General ELF writers keep two, which is why the records are laid out here.

use std::collections::{HashMap, HashSet};

use crate::program::*;
use crate::{Error, LineTable, format, lines, ze_info};

const HEADER_SIZE: usize = 64;
const SYMBOL_SIZE: u64 = 24;
const MACHINE_INTEL_GT: u16 = 205;
/// `SHN_LORESERVE`: the driver does not read extended section numbers.
const SECTION_LIMIT: usize = 0xff00;

const SHT_PROGBITS: u32 = 1;
const SHT_SYMTAB: u32 = 2;
const SHT_STRTAB: u32 = 3;
const SHT_RELA: u32 = 4;
const SHT_NOTE: u32 = 7;
const SHT_REL: u32 = 9;
const SHT_ZEBIN_SPIRV: u32 = 0xff00_0009;
const SHT_ZEBIN_ZEINFO: u32 = 0xff00_0011;
const SHT_ZEBIN_MISC: u32 = 0xff00_0014;
const SHF_WRITE: u64 = 1;
const SHF_ALLOC: u64 = 2;
const SHF_EXECINSTR: u64 = 4;
const STT_OBJECT: u8 = 1;
const STT_FUNC: u8 = 2;
const STT_SECTION: u8 = 3;
const BIND_GLOBAL: u8 = 1 << 4;

/// Appends little-endian fields to a `Vec<u8>`.
macro_rules! put {
    ($bytes:expr, $($field:expr),+) => { $($bytes.extend_from_slice(&$field.to_le_bytes());)+ };
}

#[derive(Clone, Copy, Default)]
struct SectionHeader {
    name: u32,
    kind: u32,
    flags: u64,
    offset: u64,
    size: u64,
    link: u32,
    info: u32,
    entry_size: u64,
}

struct Elf {
    file: Vec<u8>,
    names: Vec<u8>,
    sections: Vec<SectionHeader>,
}

/// A section with code or data in it.
struct Loaded<'a> {
    section: Section,
    name: String,
    flags: u64,
    bytes: &'a [u8],
    relocations: &'a [Relocation],
}

pub fn write(program: &Program) -> Result<Vec<u8>, Error> {
    let metadata = ze_info::print(program)?;
    let loaded = loaded_sections(program)?;
    let size = metadata.len() + loaded.iter().map(|section| section.bytes.len() + 256).sum::<usize>() + 1024;
    let mut elf = Elf { file: Vec::with_capacity(size), names: vec![0], sections: vec![SectionHeader::default()] };
    elf.file.resize(HEADER_SIZE, 0);

    let mut indices = HashMap::new();
    for section in &loaded {
        indices.insert(section.section, elf.sections.len());
        elf.add(&section.name, SHT_PROGBITS, section.bytes).flags = section.flags;
    }
    let symbol_table = elf.sections.len();
    let symbols = write_symbols(&mut elf, program, &loaded, &indices)?;
    for section in loaded.iter().filter(|section| !section.relocations.is_empty()) {
        let header = write_relocations(&mut elf, section, &symbols)?;
        (header.link, header.info) = (symbol_table as u32, indices[&section.section] as u32);
    }
    if !program.lines.sequences.is_empty() {
        write_lines(&mut elf, &program.lines, symbol_table)?;
    }
    if !program.spirv.is_empty() {
        elf.add(format::SPIRV, SHT_ZEBIN_SPIRV, &program.spirv);
    }
    if !program.build_options.is_empty() {
        elf.add(format::BUILD_OPTIONS, SHT_ZEBIN_MISC, program.build_options.as_bytes());
    }
    elf.add(format::ZE_INFO, SHT_ZEBIN_ZEINFO, metadata.as_bytes());
    elf.add(format::NOTES, SHT_NOTE, &notes(program.target));
    elf.sections[symbol_table].link = elf.sections.len() as u32;
    elf.finish()
}

fn loaded_sections(program: &Program) -> Result<Vec<Loaded<'_>>, Error> {
    let mut loaded = Vec::new();
    let mut seen = HashSet::new();
    for (position, kernel) in program.kernels.iter().enumerate() {
        if !seen.insert(&kernel.name) {
            return Err(Error::Unrepresentable(format!("two kernels named `{}`", kernel.name)));
        }
        loaded.push(Loaded {
            section: Section::Text(position),
            name: format!("{}{}", format::TEXT_PREFIX, kernel.name),
            flags: SHF_ALLOC | SHF_EXECINSTR,
            bytes: &kernel.code,
            relocations: &kernel.relocations,
        });
    }
    for (section, name, flags, data) in [
        (Section::Constants, format::CONSTANTS, SHF_ALLOC, &program.constants),
        (Section::Globals, format::GLOBALS, SHF_ALLOC | SHF_WRITE, &program.globals),
        (Section::Strings, format::STRINGS, SHF_ALLOC, &program.strings),
    ] {
        if !data.bytes.is_empty() {
            loaded.push(Loaded {
                section,
                name: name.into(),
                flags,
                bytes: &data.bytes,
                relocations: &data.relocations,
            });
        }
    }
    Ok(loaded)
}

/// Writes the symbol table, locals first as ELF demands, and returns each name's index.
///
/// With line tables, it starts with a symbol for each kernel's section, which has the same index as the section.
fn write_symbols<'a>(
    elf: &mut Elf,
    program: &'a Program,
    loaded: &[Loaded<'a>],
    indices: &HashMap<Section, usize>,
) -> Result<HashMap<&'a str, u64>, Error> {
    let mut table = vec![0; SYMBOL_SIZE as usize];
    let mut numbers = HashMap::new();
    let mut globals = HashSet::new();
    let section_symbols = if program.lines.sequences.is_empty() { 0 } else { program.kernels.len() };
    for index in 1..=section_symbols {
        put!(table, elf.sections[index].name, STT_SECTION, 0u8, index as u16, 0u64, 0u64);
    }
    let with_binding = |global: bool| program.symbols.iter().filter(move |symbol| symbol.global == global);
    for symbol in with_binding(false).chain(with_binding(true)) {
        let name = symbol.name.as_str();
        let refuse = |what: &str| Error::Unrepresentable(format!("{what} `{}`", name.escape_debug()));
        let section = *indices.get(&symbol.section).ok_or_else(|| refuse("an empty section with the symbol"))?;
        if name.contains('\0') {
            return Err(refuse("the symbol name"));
        }
        if symbol.global && !globals.insert(name) {
            return Err(refuse("two symbols named"));
        }
        let kind = if matches!(symbol.section, Section::Text(_)) { STT_FUNC } else { STT_OBJECT };
        let info = if symbol.global { kind | BIND_GLOBAL } else { kind };
        numbers.insert(name, table.len() as u64 / SYMBOL_SIZE);
        put!(table, elf.name(name), info, 0u8, section as u16, symbol.offset, symbol.size);
    }
    for relocation in loaded.iter().flat_map(|section| section.relocations) {
        numbers.entry(&relocation.symbol).or_insert_with(|| {
            put!(table, elf.name(&relocation.symbol), BIND_GLOBAL, 0u8, 0u16, 0u64, 0u64);
            table.len() as u64 / SYMBOL_SIZE - 1
        });
    }
    let header = elf.add(".symtab", SHT_SYMTAB, &table);
    (header.info, header.entry_size) = ((1 + section_symbols + with_binding(false).count()) as u32, SYMBOL_SIZE);
    Ok(numbers)
}

fn write_relocations<'e>(
    elf: &'e mut Elf,
    section: &Loaded,
    symbols: &HashMap<&str, u64>,
) -> Result<&'e mut SectionHeader, Error> {
    let has_addends = section.relocations.iter().any(|relocation| relocation.addend != 0);
    let mut table = Vec::new();
    for relocation in section.relocations {
        if relocation.kind == RelocationKind::PerThreadPayloadOffset {
            return Err(Error::Unrepresentable("a payload-offset relocation that all drivers agree on".into()));
        }
        put!(table, relocation.offset, symbols[relocation.symbol.as_str()] << 32 | relocation.kind as u64);
        if has_addends {
            put!(table, relocation.addend);
        }
    }
    let (prefix, kind, entry_size) = if has_addends { (".rela", SHT_RELA, 24) } else { (".rel", SHT_REL, 16) };
    let header = elf.add(&format!("{prefix}{}", section.name), kind, &table);
    header.entry_size = entry_size;
    Ok(header)
}

#[cold]
fn write_lines(elf: &mut Elf, lines: &LineTable, symbol_table: usize) -> Result<(), Error> {
    for (name, section) in lines::write::sections(lines)? {
        let index = elf.sections.len();
        elf.add(name, SHT_PROGBITS, section.bytes.slice());
        let mut table = Vec::new();
        for address in &section.addresses {
            let symbol = 1 + address.kernel as u64;
            put!(table, address.field, symbol << 32 | RelocationKind::Address as u64, address.offset);
        }
        if !table.is_empty() {
            let header = elf.add(&format!(".rela{name}"), SHT_RELA, &table);
            (header.link, header.info, header.entry_size) = (symbol_table as u32, index as u32, 24);
        }
    }
    Ok(())
}

fn notes(target: TargetNotes) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (kind, value) in [
        (format::NOTE_PRODUCT_FAMILY, target.product_family),
        (format::NOTE_CORE_FAMILY, target.core_family),
        (format::NOTE_TARGET_METADATA, target.metadata),
        (format::NOTE_PRODUCT_CONFIG, target.product_config),
    ] {
        if value != 0 || kind == format::NOTE_TARGET_METADATA {
            put!(bytes, format::NOTE_OWNER.len() as u32 + 1, 4u32, kind);
            bytes.extend_from_slice(format::NOTE_OWNER);
            put!(bytes, 0u8, value);
        }
    }
    bytes
}

impl Elf {
    fn name(&mut self, name: &str) -> u32 {
        let offset = self.names.len() as u32;
        self.names.extend_from_slice(name.as_bytes());
        self.names.push(0);
        offset
    }

    /// Aligns the end of the file for any ELF record, since the driver reads them in place.
    fn align(&mut self) -> u64 {
        self.file.resize(self.file.len().next_multiple_of(8), 0);
        self.file.len() as u64
    }

    fn add(&mut self, name: &str, kind: u32, bytes: &[u8]) -> &mut SectionHeader {
        let (name, offset) = (self.name(name), self.align());
        self.file.extend_from_slice(bytes);
        self.sections.push_mut(SectionHeader { name, kind, offset, size: bytes.len() as u64, ..Default::default() })
    }

    fn finish(mut self) -> Result<Vec<u8>, Error> {
        self.add(".strtab", SHT_STRTAB, &[]);
        let count = self.sections.len();
        if count >= SECTION_LIMIT {
            return Err(Error::Unrepresentable(format!("{count} sections; split the program's kernels into several")));
        }
        self.sections[count - 1].size = self.names.len() as u64;
        self.file.append(&mut self.names);
        let table_offset = self.align();
        for section in &self.sections {
            let (address, alignment) = (0u64, 0u64);
            put!(self.file, section.name, section.kind, section.flags, address, section.offset, section.size);
            put!(self.file, section.link, section.info, alignment, section.entry_size);
        }

        // 64-bit, little-endian, ELF version 1, and the ABI version that IGC writes.
        let mut header = b"\x7fELF\x02\x01\x01\0\x01\0\0\0\0\0\0\0".to_vec();
        let (relocatable, version, entry, program_headers, flags) = (1u16, 1u32, 0u64, 0u64, 0u32);
        put!(header, relocatable, MACHINE_INTEL_GT, version, entry, program_headers, table_offset, flags);
        let (program_header_size, program_header_count, section_header_size) = (0u16, 0u16, 64u16);
        put!(header, HEADER_SIZE as u16, program_header_size, program_header_count, section_header_size);
        put!(header, count as u16, count as u16 - 1);
        self.file[..HEADER_SIZE].copy_from_slice(&header);
        Ok(self.file)
    }
}
