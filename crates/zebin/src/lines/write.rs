//! Writes a line table as DWARF 4, laid out as IGC does: a compile unit for each kernel's section.
//!
//! An address is a relocation to that section, which the driver applies to the copy that it hands a debugger (NEO,
//! `debug_zebin.cpp`). LLVM's and GNU's tools know no relocation of this machine, so the field holds its addend too, and
//! they show offsets into the kernel's code. Offsets into other debug sections are final.

use std::collections::HashMap;
use std::convert::Infallible;

use gimli::write::{
    Address, AttributeValue, Dwarf, EndianVec, LineProgram, LineString, Sections, Unit, UnitEntryId, Writer,
};
use gimli::{Encoding, Format, LineEncoding, LittleEndian};

use super::{LineTable, Sequence};
use crate::Error;

/// Instructions take 8 or 16 bytes.
const INSTRUCTION_ALIGNMENT: u8 = 8;
const ENCODING: Encoding = Encoding { format: Format::Dwarf32, version: 4, address_size: 8 };

/// A field that holds the address of a byte of a kernel's code.
#[derive(Clone, Copy)]
pub struct CodeAddress {
    /// Bytes from the start of the debug section.
    pub field: u64,
    pub kernel: usize,
    pub offset: i64,
}

/// The contents of a debug section.
#[derive(Clone)]
pub struct DebugSection {
    pub bytes: EndianVec<LittleEndian>,
    pub addresses: Vec<CodeAddress>,
}

/// Each section that is not empty, with its name.
pub fn sections(table: &LineTable) -> Result<Vec<(&'static str, DebugSection)>, Error> {
    let mut dwarf = Dwarf::new();
    for sequences in table.sequences.chunk_by(|one, other| one.kernel == other.kernel) {
        dwarf.units.add(unit(table, sequences));
    }
    let mut sections = Sections::new(DebugSection { bytes: EndianVec::new(LittleEndian), addresses: Vec::new() });
    let refuse = |error| Error::Unrepresentable(format!("these line tables: {error}"));
    dwarf.write(&mut sections).map_err(refuse)?;
    let mut written = Vec::new();
    let Ok(()) = sections.for_each(|id, section| {
        written.extend((section.len() > 0).then(|| (id.name(), section.clone())));
        Ok::<_, Infallible>(())
    });
    Ok(written)
}

/// The sequences are those of one kernel.
fn unit(table: &LineTable, sequences: &[Sequence]) -> Unit {
    let first = sequences.iter().flat_map(|sequence| &sequence.rows).find_map(|row| row.1);
    let name = string(first.map_or("", |place| &table.files[place.file as usize]));
    let mut unit = Unit::new(ENCODING, line_program(table, sequences, &name));
    let root = unit.root();
    let entry = unit.get_mut(root);
    entry.set(gimli::DW_AT_producer, AttributeValue::String(concat!("Xebec ", env!("CARGO_PKG_VERSION")).into()));
    entry.set(gimli::DW_AT_language, AttributeValue::Language(gimli::DW_LANG_OpenCL));
    entry.set(gimli::DW_AT_name, AttributeValue::String(name));
    let (start, end) = (sequences[0].code.start, sequences[sequences.len() - 1].code.end);
    set_code(&mut unit, root, sequences[0].kernel, start, end);
    for Sequence { kernel, function, code, .. } in sequences {
        let id = unit.add(root, gimli::DW_TAG_subprogram);
        unit.get_mut(id).set(gimli::DW_AT_name, AttributeValue::String(string(function)));
        set_code(&mut unit, id, *kernel, code.start, code.end);
    }
    unit
}

fn set_code(unit: &mut Unit, id: UnitEntryId, kernel: usize, start: u32, end: u32) {
    let entry = unit.get_mut(id);
    entry.set(gimli::DW_AT_low_pc, AttributeValue::Address(address(kernel, start)));
    entry.set(gimli::DW_AT_high_pc, AttributeValue::Data4(end - start));
}

fn line_program(table: &LineTable, sequences: &[Sequence], name: &[u8]) -> LineProgram {
    let encoding = LineEncoding { minimum_instruction_length: INSTRUCTION_ALIGNMENT, ..LineEncoding::default() };
    // No folder is recorded, so that the binary is the same wherever it is built.
    let (folder, name) = (LineString::String(Vec::new()), LineString::String(name.into()));
    let mut program = LineProgram::new(ENCODING, encoding, folder, None, name, None);
    let mut files = HashMap::new();
    for Sequence { kernel, code, rows, .. } in sequences {
        program.begin_sequence(Some(address(*kernel, code.start)));
        let body = rows.iter().position(|row| row.1.is_some());
        for (index, &(offset, place)) in rows.iter().enumerate() {
            if let Some(place) = place {
                let name = || LineString::String(string(&table.files[place.file as usize]));
                let add = || program.add_file(name(), program.default_directory(), None);
                let file = *files.entry(place.file).or_insert_with(add);
                program.row().file = file;
            }
            let row = program.row();
            row.address_offset = (offset - code.start).into();
            (row.line, row.column) = place.map_or((0, 0), |place| (place.line.into(), place.column.into()));
            (row.is_statement, row.prologue_end) = (place.is_some(), Some(index) == body);
            program.generate_row();
        }
        program.end_sequence((code.end - code.start).into());
    }
    program
}

fn address(kernel: usize, offset: u32) -> Address {
    Address::Symbol { symbol: kernel, addend: offset.into() }
}

/// A zero would end the string, and an empty name the list of files.
fn string(name: &str) -> Vec<u8> {
    if name.is_empty() { "<unnamed>".into() } else { name.replace('\0', "\u{fffd}").into() }
}

impl Writer for DebugSection {
    type Endian = LittleEndian;

    fn endian(&self) -> LittleEndian {
        LittleEndian
    }

    fn len(&self) -> usize {
        self.bytes.len()
    }

    fn write(&mut self, bytes: &[u8]) -> gimli::write::Result<()> {
        self.bytes.write(bytes)
    }

    fn write_at(&mut self, offset: usize, bytes: &[u8]) -> gimli::write::Result<()> {
        self.bytes.write_at(offset, bytes)
    }

    fn write_address(&mut self, address: Address, size: u8) -> gimli::write::Result<()> {
        let Address::Symbol { symbol, addend } = address else { return self.bytes.write_address(address, size) };
        self.addresses.push(CodeAddress { field: self.len() as u64, kernel: symbol, offset: addend });
        self.write_udata(addend as u64, size)
    }
}
