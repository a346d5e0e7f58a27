//! Reads the container. Every offset in the result lies inside its section.

use std::collections::HashMap;

use object::LittleEndian as LE;
use object::elf::{self, FileHeader64, SectionHeader64};
use object::read::elf::{FileHeader, NoteIterator, Rela, SectionHeader, SectionTable, Sym, SymbolTable};

use crate::program::*;
use crate::{Allowance, Error, format, ze_info};

type Header = FileHeader64<LE>;

pub fn read(file: &[u8]) -> Result<Program, Error> {
    if !file.starts_with(&elf::ELFMAG) {
        return Err(if file.starts_with(&object::archive::MAGIC) { Error::Archive } else { Error::NotZebin });
    }
    let sections = Header::parse(file)?.sections(LE, file)?;
    let (mut by_name, mut allowance) = (HashMap::new(), Allowance::new(file));
    for (index, header) in sections.enumerate() {
        by_name.insert(allowance.take(sections.section_name(LE, header)?)?, (index.0, header));
    }
    let find = |name: &str| by_name.get(name.as_bytes()).copied();

    let (_, metadata) = find(format::ZE_INFO).ok_or(Error::NotZebin)?;
    let mut program = ze_info::parse(metadata.data(LE, file)?)?;
    if let Some((_, notes)) = find(format::NOTES) {
        program.target = read_notes(notes, file)?;
    }
    if let Some((_, spirv)) = find(format::SPIRV) {
        program.spirv = spirv.data(LE, file)?.to_vec();
    }
    if let Some((_, options)) = find(format::BUILD_OPTIONS) {
        program.build_options = String::from_utf8_lossy(options.data(LE, file)?).into_owned();
    }

    let mut places = HashMap::new();
    for (position, kernel) in program.kernels.iter_mut().enumerate() {
        let (index, text) = find(&format!("{}{}", format::TEXT_PREFIX, kernel.name))
            .ok_or_else(|| Error::Damaged(format!("kernel `{}` has no code section", kernel.name)))?;
        if places.insert(index, Section::Text(position)).is_some() {
            return Err(Error::Damaged(format!("kernel `{}` is listed twice", kernel.name)));
        }
        kernel.code = allowance.take(text.data(LE, file)?)?.to_vec();
    }
    for (name, section) in [
        (format::CONSTANTS, Section::Constants),
        (format::GLOBALS, Section::Globals),
        (format::STRINGS, Section::Strings),
    ] {
        if let Some((index, header)) = find(name) {
            *contents(&mut program, section).0 = header.data(LE, file)?.to_vec();
            places.insert(index, section);
        }
    }

    let symbols = sections.symbols(LE, file, elf::SHT_SYMTAB)?;
    read_symbols(&mut program, &symbols, &places, &mut allowance)?;
    read_relocations(&mut program, file, &sections, &symbols, &places, &mut allowance)?;
    Ok(program)
}

fn contents(program: &mut Program, section: Section) -> (&mut Vec<u8>, &mut Vec<Relocation>) {
    let data = match section {
        Section::Text(position) => {
            let kernel = &mut program.kernels[position];
            return (&mut kernel.code, &mut kernel.relocations);
        }
        Section::Constants => &mut program.constants,
        Section::Globals => &mut program.globals,
        Section::Strings => &mut program.strings,
    };
    (&mut data.bytes, &mut data.relocations)
}

fn read_notes(section: &SectionHeader64<LE>, file: &[u8]) -> Result<TargetNotes, Error> {
    let mut target = TargetNotes::default();
    // The driver steps by four bytes. `ocloc asm` gives the section an alignment of eight all the same.
    let mut notes = NoteIterator::<Header>::new(LE, 4, section.data(LE, file)?)?;
    while let Some(note) = notes.next()? {
        let (format::NOTE_OWNER, Ok(value)) = (note.name(), note.desc().try_into()) else { continue };
        let value = u32::from_le_bytes(value);
        match note.n_type(LE).0 {
            format::NOTE_PRODUCT_FAMILY => target.product_family = value,
            format::NOTE_CORE_FAMILY => target.core_family = value,
            format::NOTE_TARGET_METADATA => target.metadata = value,
            format::NOTE_PRODUCT_CONFIG => target.product_config = value,
            _ => {}
        }
    }
    Ok(target)
}

fn read_symbols(
    program: &mut Program,
    symbols: &SymbolTable<Header>,
    places: &HashMap<usize, Section>,
    allowance: &mut Allowance,
) -> Result<(), Error> {
    for (index, symbol) in symbols.enumerate().filter(|(_, symbol)| symbol.st_type() != elf::STT_SECTION) {
        let Some(&section) = symbols.symbol_section(LE, symbol, index)?.and_then(|index| places.get(&index.0)) else {
            continue;
        };
        let name = String::from_utf8_lossy(allowance.take(symbols.symbol_name(LE, symbol)?)?).into_owned();
        let offset = symbol.st_value(LE);
        if offset > contents(program, section).0.len() as u64 {
            return Err(Error::Damaged(format!("symbol `{name}` lies outside its section")));
        }
        let global = symbol.st_bind() != elf::STB_LOCAL;
        program.symbols.push(Symbol { name, section, offset, size: symbol.st_size(LE), global });
    }
    Ok(())
}

fn read_relocations(
    program: &mut Program,
    file: &[u8],
    sections: &SectionTable<Header>,
    symbols: &SymbolTable<Header>,
    places: &HashMap<usize, Section>,
    allowance: &mut Allowance,
) -> Result<(), Error> {
    for header in sections.iter() {
        let Some(&section) = places.get(&header.info_link(LE).0) else { continue };
        let without_addends = header.rel(LE, file)?.map_or(&[][..], |(entries, _)| entries);
        let with_addends = header.rela(LE, file)?.map_or(&[][..], |(entries, _)| entries);
        let (bytes, relocations) = contents(program, section);
        for entry in without_addends.iter().map(|entry| (*entry).into()).chain(with_addends.iter().copied()) {
            allowance.spend(size_of::<Relocation>() as u64)?;
            let symbol = symbols.symbol(object::SymbolIndex(entry.r_sym(LE, false) as usize))?;
            let symbol = String::from_utf8_lossy(allowance.take(symbols.symbol_name(LE, symbol)?)?).into_owned();
            let kind = match entry.r_type(LE, false).0 {
                1 => RelocationKind::Address,
                2 => RelocationKind::AddressLow,
                3 => RelocationKind::AddressHigh,
                4 => RelocationKind::PerThreadPayloadOffset,
                other => return Err(Error::Damaged(format!("a relocation to `{symbol}` has unknown type {other}"))),
            };
            let offset = Rela::r_offset(&entry, LE);
            if offset.saturating_add(kind.size()) > bytes.len() as u64 {
                return Err(Error::Damaged(format!("a relocation to `{symbol}` lies outside its section")));
            }
            relocations.push(Relocation { offset, kind, symbol, addend: Rela::r_addend(&entry, LE) });
        }
    }
    Ok(())
}
