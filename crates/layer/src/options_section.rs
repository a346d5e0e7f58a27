//! Records build options in a zebin.
//!
//! Intel's driver ignores the options with which a binary is built, and takes them from the binary. They tell it
//! whether work-groups may be uneven (`Program::createProgramFromBinary` and `updateNonUniformFlag` in NEO).

const NAME: &[u8] = b".misc.buildOptions\0";
const SHT_ZEBIN_MISC: usize = 0xff00_0014;
const SECTION_HEADER_BYTES: usize = 64;

/// The offset and the size of a little-endian field of ELF64.
type Field = (usize, usize);
const E_SHOFF: Field = (0x28, 8);
const E_SHNUM: Field = (0x3c, 2);
const E_SHSTRNDX: Field = (0x3e, 2);
const SH_NAME: Field = (0x00, 4);
const SH_TYPE: Field = (0x04, 4);
const SH_OFFSET: Field = (0x18, 8);
const SH_SIZE: Field = (0x20, 8);

fn get(record: &[u8], (offset, size): Field) -> usize {
    record[offset..][..size].iter().rev().fold(0, |high, &byte| high << 8 | usize::from(byte))
}

fn set(record: &mut [u8], (offset, size): Field, value: usize) {
    record[offset..][..size].copy_from_slice(&(value as u64).to_le_bytes()[..size]);
}

/// Appends the section to a file of ours, with longer copies of the names and of the table of sections.
pub fn append(file: &mut Vec<u8>, options: &str) {
    let count = get(file, E_SHNUM);
    let mut table = file[get(file, E_SHOFF)..][..count * SECTION_HEADER_BYTES].to_vec();
    let names_header = &mut table[get(file, E_SHSTRNDX) * SECTION_HEADER_BYTES..];
    let names = [&file[get(names_header, SH_OFFSET)..][..get(names_header, SH_SIZE)], NAME].concat();
    let mut header = [0; SECTION_HEADER_BYTES];
    set(&mut header, SH_NAME, names.len() - NAME.len());
    set(&mut header, SH_TYPE, SHT_ZEBIN_MISC);
    for (header, contents) in [(names_header, &names[..]), (&mut header[..], options.as_bytes())] {
        set(header, SH_OFFSET, file.len());
        set(header, SH_SIZE, contents.len());
        file.extend(contents);
    }
    let start = file.len().next_multiple_of(8);
    file.resize(start, 0);
    file.extend(table.into_iter().chain(header));
    set(file, E_SHOFF, start);
    set(file, E_SHNUM, count + 1);
}
