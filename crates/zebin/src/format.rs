//! Names and numbers of the container that reading and writing share (the specification's `elf.md`).

pub const TEXT_PREFIX: &str = ".text.";
pub const CONSTANTS: &str = ".data.const";
pub const GLOBALS: &str = ".data.global";
pub const STRINGS: &str = ".data.const.string";
pub const ZE_INFO: &str = ".ze_info";
pub const NOTES: &str = ".note.intelgt.compat";
pub const SPIRV: &str = ".spv";
pub const BUILD_OPTIONS: &str = ".misc.buildOptions";

pub const NOTE_OWNER: &[u8] = b"IntelGT";
pub const NOTE_PRODUCT_FAMILY: u32 = 1;
pub const NOTE_CORE_FAMILY: u32 = 2;
pub const NOTE_TARGET_METADATA: u32 = 3;
pub const NOTE_PRODUCT_CONFIG: u32 = 6;
