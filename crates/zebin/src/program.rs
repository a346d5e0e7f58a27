//! A whole binary: kernels, data, and the symbols and relocations that tie them together.

use std::collections::HashSet;

use serde::Deserialize;

use crate::kernel::{ExecutionEnvironment, Kernel};
use crate::{Error, LineTable};

/// The pseudo-kernel whose code holds a program's shared functions. The host cannot launch it.
pub const SHARED_FUNCTIONS_KERNEL: &str = "Intel_Symbol_Table_Void_Program";

/// The undefined symbol whose value is how far the implicit arguments move the payload from where r0.0 points.
pub const IMPLICIT_ARGUMENTS_SYMBOL: &str = "__INTEL_PATCH_CROSS_THREAD_OFFSET_OFF_R0";

/// The contents of a zebin.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Program {
    /// The GPU that the code is for.
    pub target: TargetNotes,
    /// Every kernel, [`SHARED_FUNCTIONS_KERNEL`] included.
    pub kernels: Vec<Kernel>,
    /// Shared functions; a symbol gives each one's code.
    pub functions: Vec<Function>,
    /// `.data.const`: program-scope constants.
    pub constants: Data,
    /// `.data.global`: program-scope variables.
    pub globals: Data,
    /// `.data.const.string`: printf's strings, which stay on the host.
    pub strings: Data,
    /// The symbols that the program defines.
    pub symbols: Vec<Symbol>,
    /// `.spv`, or empty. With it, a driver for another GPU rebuilds the program with IGC instead of refusing it.
    pub spirv: Vec<u8>,
    /// `.misc.buildOptions`, or empty. The driver takes these in place of the application's: they tell it whether
    /// work-groups may be uneven (NEO, `updateNonUniformFlag`), and how to rebuild the SPIR-V.
    pub build_options: String,
    /// What the debug sections are written from, if it has a sequence. Only [`LineTable::read`] reads them.
    pub lines: LineTable,
}

impl Program {
    /// Reads a binary from either compiler.
    pub fn read(bytes: &[u8]) -> Result<Program, Error> {
        crate::read::read(bytes)
    }

    /// Writes the binary. Fails on names that the driver could not read back, and on duplicates.
    pub fn write(&self) -> Result<Vec<u8>, Error> {
        crate::write::write(self)
    }

    /// The kernels that the host can launch.
    pub fn entry_points(&self) -> impl Iterator<Item = &Kernel> {
        self.kernels.iter().filter(|kernel| kernel.name != SHARED_FUNCTIONS_KERNEL)
    }

    /// The launchable kernel of that name.
    pub fn kernel(&self, name: &str) -> Option<&Kernel> {
        self.entry_points().find(|kernel| kernel.name == name)
    }

    /// The symbol of that name.
    pub fn symbol(&self, name: &str) -> Option<&Symbol> {
        self.symbols.iter().find(|symbol| symbol.name == name)
    }

    /// For each relocation by which one shared function names another, the names of the two.
    pub fn function_references(&self) -> Vec<(&str, &str)> {
        let Some(index) = self.kernels.iter().position(|kernel| kernel.name == SHARED_FUNCTIONS_KERNEL) else {
            return Vec::new();
        };
        let mut functions: Vec<&Symbol> =
            self.symbols.iter().filter(|symbol| symbol.global && symbol.section == Section::Text(index)).collect();
        functions.sort_by_key(|function| function.offset);
        let names: HashSet<&str> = functions.iter().map(|function| function.name.as_str()).collect();
        let references = self.kernels[index].relocations.iter().filter_map(|relocation| {
            let user = functions[..functions.partition_point(|each| each.offset <= relocation.offset)].last()?;
            let used = names.get(relocation.symbol.as_str())?;
            (relocation.offset - user.offset < user.size).then_some((user.name.as_str(), *used))
        });
        references.collect()
    }
}

/// The compatibility notes. Zero means that a note is absent; the driver needs one of the two families.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TargetNotes {
    /// `PRODUCT_FAMILY`: 1270 for DG2.
    pub product_family: u32,
    /// `GFXCORE_FAMILY`: 3079 for Xe-HPG.
    pub core_family: u32,
    /// The generator and the range of steppings. Written even when zero, or new drivers take the file for IGC's.
    pub metadata: u32,
    /// The exact product. Where present, new drivers use it instead of the other three.
    pub product_config: u32,
}

impl TargetNotes {
    /// Whether the note names the compiler that made the binary, as IGC's does and ours does not.
    pub fn names_generator(&self) -> bool {
        self.metadata != 0
    }
}

/// A function that kernels call by its symbol.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Function {
    /// Its symbol.
    pub name: String,
    /// What it needs from a calling thread.
    pub execution_env: ExecutionEnvironment,
}

/// A data section; absent from the file when empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Data {
    /// Its initial contents.
    pub bytes: Vec<u8>,
    /// Places that the driver patches. In data it adds the address to the bytes that are there.
    pub relocations: Vec<Relocation>,
}

/// A section that can hold symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Section {
    /// The code of the kernel with this index in [`Program::kernels`].
    Text(usize),
    /// [`Program::constants`].
    Constants,
    /// [`Program::globals`].
    Globals,
    /// [`Program::strings`].
    Strings,
}

/// A named place: a function if it is in code, otherwise an object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// Its name.
    pub name: String,
    /// The section that it is in.
    pub section: Section,
    /// Bytes from the start of the section.
    pub offset: u64,
    /// Its size in bytes.
    pub size: u64,
    /// Whether its binding is global. Driver 22.43 resolves relocations only to global objects.
    pub global: bool,
}

/// A place where the driver puts a symbol's address.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Relocation {
    /// Bytes from the start of the section to the field (in code: to the immediate, not its instruction).
    pub offset: u64,
    /// Which part of the address.
    pub kind: RelocationKind,
    /// The symbol. One that the program does not define is for the driver to supply.
    pub symbol: String,
    /// Added to the address.
    pub addend: i64,
}

/// What a relocation writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelocationKind {
    /// All 64 bits.
    Address = 1,
    /// The low 32 bits.
    AddressLow = 2,
    /// The high 32 bits.
    AddressHigh = 3,
    /// The offset of the per-thread payload, in 32 bits. Drivers disagree on its value, so it is only read.
    PerThreadPayloadOffset = 4,
}

impl RelocationKind {
    /// The bytes that it patches.
    pub fn size(self) -> u64 {
        if self == RelocationKind::Address { 8 } else { 4 }
    }
}
