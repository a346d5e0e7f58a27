//! Reads the line tables of either compiler.
//!
//! Both tie a sequence to its kernel by a relocation whose symbol has the name of the kernel's section. So each such
//! address is given the kernel's number in its high half, and `.debug_line` is then read by itself.

use std::collections::HashMap;

use gimli::{ColumnType, DebugLine, DebugLineOffset, EndianSlice, FileEntry, LineProgramHeader};
use object::LittleEndian as LE;
use object::elf::{self, FileHeader64};
use object::read::elf::{FileHeader, Rela, SectionHeader};

use super::{LineTable, Place, Sequence};
use crate::{Allowance, Error, Program, format};

/// Any number of files may repeat one folder's name, so a longer one is taken for damage.
const PATH_MAX: usize = 4096;

type Slice<'a> = EndianSlice<'a, gimli::LittleEndian>;

impl LineTable {
    /// The table in the file that `program` was read from. It is empty if there is none.
    ///
    /// This is apart from [`Program::read`] because the driver loads a binary whatever its debug sections hold.
    pub fn read(file: &[u8], program: &Program) -> Result<Self, Error> {
        let bytes = relocated_section(file, program)?;
        let section = DebugLine::new(&bytes, gimli::LittleEndian);
        let mut reader = Reader::default();
        let mut offset = 0;
        while offset < bytes.len() {
            let damaged = |error| Error::Damaged(format!("its line tables cannot be read: {error}"));
            offset += reader.read_unit(&section, offset, program.kernels.len()).map_err(damaged)?;
        }
        reader.table.sequences.sort_by_key(|sequence| (sequence.kernel, sequence.code.start));
        Ok(reader.table)
    }
}

/// Kernels are numbered from 1, so that a sequence with no relocation belongs to none.
fn relocated_section(file: &[u8], program: &Program) -> Result<Vec<u8>, Error> {
    let sections = FileHeader64::<LE>::parse(file)?.sections(LE, file)?;
    let Some((index, header)) = sections.section_by_name(LE, b".debug_line") else { return Ok(Vec::new()) };
    let mut bytes = header.data(LE, file)?.to_vec();
    let symbols = sections.symbols(LE, file, elf::SHT_SYMTAB)?;
    let kernels: HashMap<&[u8], u64> = program.kernels.iter().map(|kernel| kernel.name.as_bytes()).zip(1..).collect();
    let mut allowance = Allowance::new(file);
    for table in sections.iter().filter(|table| table.info_link(LE) == index) {
        allowance.spend(table.sh_size(LE))?;
        for entry in table.rela(LE, file)?.map_or(&[][..], |(entries, _)| entries) {
            let symbol = symbols.symbol(object::SymbolIndex(entry.r_sym(LE, false) as usize))?;
            let name = allowance.take(symbols.symbol_name(LE, symbol)?)?.strip_prefix(format::TEXT_PREFIX.as_bytes());
            let Some(number) = name.and_then(|name| kernels.get(name)) else { continue };
            let field = bytes.get_mut(Rela::r_offset(entry, LE) as usize..).and_then(<[u8]>::first_chunk_mut);
            let field = field.ok_or_else(|| Error::Damaged("a relocation lies outside .debug_line".into()))?;
            *field = (number << 32 | u64::from(Rela::r_addend(entry, LE) as u32)).to_le_bytes();
        }
    }
    Ok(bytes)
}

#[derive(Default)]
struct Reader {
    table: LineTable,
    /// The index of each of the table's files.
    files: HashMap<String, u32>,
}

impl Reader {
    /// Gives the unit's size.
    fn read_unit(&mut self, section: &DebugLine<Slice>, offset: usize, kernel_count: usize) -> gimli::Result<usize> {
        let program = section.program(DebugLineOffset(offset), 8, None, None)?;
        let size = program.header().unit_length() + usize::from(program.header().format().initial_length_size());
        let (mut instructions, mut rows, mut files) = (program.rows(), Vec::new(), HashMap::new());
        while let Some((header, row)) = instructions.next_row()? {
            let (kernel, offset) = (((row.address() >> 32) as usize).wrapping_sub(1), row.address() as u32);
            if row.end_sequence() {
                let rows: Vec<(u32, _)> = std::mem::take(&mut rows);
                let code = rows.first().map_or(offset, |first| first.0)..offset;
                let sequence = Sequence { kernel, function: String::new(), code, rows };
                self.table.sequences.extend((kernel < kernel_count).then_some(sequence));
                continue;
            }
            let file = *files.entry(row.file_index()).or_insert_with(|| self.file(header, row.file(header)?));
            let column = if let ColumnType::Column(column) = row.column() { column.get() as u32 } else { 0 };
            rows.push((
                offset,
                file.zip(row.line()).map(|(file, line)| Place { file, line: line.get() as u32, column }),
            ));
        }
        Ok(size)
    }

    fn file(&mut self, header: &LineProgramHeader<Slice>, entry: &FileEntry<Slice>) -> Option<u32> {
        let text = |value: gimli::AttributeValue<Slice>| match value {
            gimli::AttributeValue::String(bytes) if bytes.len() <= PATH_MAX => {
                Some(Slice::to_string_lossy(&bytes).into_owned())
            }
            _ => None,
        };
        let name = text(entry.path_name())?;
        let folder = entry.directory(header).and_then(text).filter(|_| !name.starts_with('/'));
        let path = folder.map(|folder| format!("{folder}/{name}")).unwrap_or(name);
        let files = &mut self.table.files;
        Some(*self.files.entry(path).or_insert_with_key(|path| {
            files.push(path.clone());
            files.len() as u32 - 1
        }))
    }
}
