//! Writes an ELF file from its sections: a zebin for `asm`, or the driver's container for IR (NEO's `ocl_elf.h`).

use object::LittleEndian;
use object::elf::{FileType, Machine, SHT_NOBITS, SHT_STRTAB, SectionType};
use object::write::elf::{Encoder, FileHeader, FileHeaderLayout, SectionHeader};

/// `ET_OPENCL_OBJECTS`.
const OBJECTS: FileType = FileType(0xff02);

/// The name and type of each section that such a container can have.
pub type Kind = (&'static str, SectionType);
pub const SPIRV: Kind = ("SPIRV Object", SectionType(0xff00_0009));
pub const BITCODE: Kind = ("Intel(R) OpenCL LLVM Object", SectionType(0xff00_0003));
const BUILD_OPTIONS: Kind = ("BuildOptions", SectionType(0xff00_0006));

const HEADER_BYTES: usize = 64;

/// The member of a fat binary from which a driver builds the program if no other suits its GPU.
pub fn generic_ir(spirv: &[u8], options: &str) -> Vec<u8> {
    objects(&[(SPIRV, spirv), (BUILD_OPTIONS, options.as_bytes())])
}

/// The container for IR.
pub fn objects(sections: &[(Kind, &[u8])]) -> Vec<u8> {
    let mut elf = Elf::new();
    for &((name, sh_type), bytes) in sections {
        elf.add(name, SectionHeader { sh_type, ..Default::default() }, bytes);
    }
    elf.finish(FileHeader { e_type: OBJECTS, ..Default::default() })
}

pub fn encoder() -> Encoder<LittleEndian> {
    Encoder::new(LittleEndian, true, Machine::default())
}

/// A file with one string table, which is its last section. The driver looks symbols' names up among those of sections.
pub struct Elf {
    file: Vec<u8>,
    names: Vec<u8>,
    sections: Vec<SectionHeader>,
}

impl Elf {
    pub fn new() -> Self {
        Self { file: vec![0; HEADER_BYTES], names: vec![0], sections: vec![SectionHeader::default()] }
    }

    /// Puts a name into the string table, and gives its offset.
    pub fn name(&mut self, name: &str) -> u32 {
        let offset = self.names.len() as u32;
        self.names.extend(name.bytes().chain([0]));
        offset
    }

    pub fn add(&mut self, name: &str, header: SectionHeader, bytes: &[u8]) {
        let (sh_name, sh_offset) = (self.name(name), self.align());
        if header.sh_type != SHT_NOBITS {
            self.file.extend_from_slice(bytes);
        }
        self.sections.push(SectionHeader { sh_name, sh_offset, sh_size: bytes.len() as u64, ..header });
    }

    pub fn finish(mut self, header: FileHeader) -> Vec<u8> {
        self.add(".strtab", SectionHeader { sh_type: SHT_STRTAB, ..Default::default() }, &[]);
        let last = self.sections.len() - 1;
        self.sections[last].sh_size = self.names.len() as u64;
        self.file.append(&mut self.names);
        let (section_num, shstrtab_index) = (last as u32 + 1, last as u32);
        let layout =
            FileHeaderLayout { e_phoff: 0, segment_num: 0, e_shoff: self.align(), section_num, shstrtab_index };
        encoder().null_section_header(&mut self.file, &layout);
        self.sections[1..].iter().for_each(|section| encoder().section_header(&mut self.file, section));
        encoder().file_header(&mut &mut self.file[..HEADER_BYTES], &header, &layout).expect("there are no segments");
        self.file
    }

    /// The driver reads records in place.
    fn align(&mut self) -> u64 {
        self.file.resize(self.file.len().next_multiple_of(8), 0);
        self.file.len() as u64
    }
}
