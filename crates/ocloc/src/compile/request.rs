//! The flags of `compile`.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use xebec_isa::Product;

use crate::devices::Versions;
use crate::status::{Result, fail, failure};
use crate::words::Words;

/// How a program is written before it becomes machine code.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Ir {
    #[default]
    Spirv,
    LlvmText,
    LlvmBitcode,
}

#[derive(Default)]
pub struct Request {
    pub file: PathBuf,
    pub spirv_input: bool,
    pub llvm_input: bool,
    pub specializations: Option<PathBuf>,
    pub device: String,
    pub revision: Option<u32>,
    pub options: Vec<OsString>,
    pub internal_options: Vec<OsString>,
    /// More options, each for some devices.
    pub device_options: Vec<(Versions, OsString)>,
    pub ir: Ir,
    pub ir_only: bool,
    pub exclude_ir: bool,
    pub folder: PathBuf,
    pub base_name: Option<OsString>,
    pub whole_name: Option<OsString>,
    pub no_suffix: bool,
    pub options_in_name: bool,
    pub gen_file: bool,
    pub cpp_file: bool,
    pub quiet: bool,
    /// Whole lines, printed unless the build is quiet.
    pub warnings: String,
}

impl Request {
    pub fn add_flags(&mut self, mut words: Words) -> Result<()> {
        while let Some(flag) = words.next_flag() {
            match flag.as_str() {
                "compile" => {}
                "-file" => self.file = words.value()?.into(),
                "-spirv_input" => self.spirv_input = true,
                "-device" => self.device = words.text()?,
                "-options" => self.options.push(words.value()?),
                "-internal_options" => self.internal_options.push(words.value()?),
                "-exclude_ir" => self.exclude_ir = true,
                "-out_dir" => self.folder = words.value()?.into(),
                "-output" => self.base_name = Some(words.value()?).filter(|name| !name.is_empty()),
                "-o" => self.whole_name = Some(words.output()?.into()),
                "-output_no_suffix" => self.no_suffix = true,
                "-q" | "-qq" => self.quiet = true,
                "--format" => match words.text()?.to_ascii_lowercase().as_str() {
                    "zebin" => {}
                    "patchtokens" => {
                        fail!(INVALID_COMMAND_LINE, "the format patchtokens is not supported: only zebin is")
                    }
                    other => self.warnings += &format!("warning: `{other}` is no format, so the binary is a zebin\n"),
                },
                _ => self.add_rare_flag(&flag, &mut words)?,
            }
        }
        Ok(())
    }

    #[cold]
    fn add_rare_flag(&mut self, flag: &str, words: &mut Words) -> Result<()> {
        match flag {
            "-llvm_input" => self.llvm_input = true,
            "-llvm_text" => self.ir = Ir::LlvmText,
            "-llvm_bc" => self.ir = Ir::LlvmBitcode,
            "-spv_only" => self.ir_only = true,
            "-spec_const" => self.specializations = Some(words.value()?.into()),
            "-options_name" => self.options_in_name = true,
            "-gen_file" => self.gen_file = true,
            "-cpp_file" => self.cpp_file = true,
            "-cl-intel-greater-than-4GB-buffer-required" => self.internal_options.push(flag.into()),
            "-revision_id" => self.revision = Some(revision(&words.text()?)?),
            "-device_options" => {
                let (devices, options) = (words.text()?, words.value()?);
                for device in devices.split(',').map(str::trim) {
                    let Some(versions) = Versions::of_device(device) else {
                        fail!(INVALID_COMMAND_LINE, "`{device}` in -device_options is not a device");
                    };
                    self.device_options.push((versions, options.clone()));
                }
            }
            "-stateful_address_mode" | "-heapless_mode" => match (flag, words.text()?.as_str()) {
                (_, "default") | ("-stateful_address_mode", "bindful") | ("-heapless_mode", "disable") => {}
                (_, mode) => fail!(INVALID_COMMAND_LINE, "`{flag} {mode}` is not supported"),
            },
            // These ask for what is done anyway, or for what changes no result: a cache, the number of EUs, more talk.
            "-64" | "-m64" | "-force_stos_opt" | "-allow_caching" | "-v" => {}
            "-cache_dir" | "-config" => drop(words.value()?),
            "-32" | "-m32" => fail!(INVALID_COMMAND_LINE, "`{flag}` is not supported: pointers have 64 bits"),
            _ => return Err(words.unknown()),
        }
        Ok(())
    }

    /// Refuses flags that are missing, or that contradict each other.
    pub fn check(&self) -> Result<()> {
        let problem = if self.file.as_os_str().is_empty() {
            "the input is missing: name it with -file"
        } else if self.device.is_empty() && !self.ir_only {
            "the device is missing: name it with -device"
        } else if self.whole_name.is_some()
            && (self.base_name.is_some() || self.no_suffix || self.gen_file || self.cpp_file)
        {
            "-o cannot be used with -output, -output_no_suffix, -gen_file or -cpp_file"
        } else if self.spirv_input && self.llvm_input {
            "-spirv_input cannot be used with -llvm_input"
        } else {
            return Ok(());
        };
        fail!(INVALID_COMMAND_LINE, "{problem}")
    }

    /// The input's name, without its folder and its extension.
    pub fn stem(&self) -> OsString {
        self.file.file_stem().unwrap_or_default().into()
    }

    /// The build options for a product as one text, without the internal ones.
    pub fn options_text(&self, product: &Product) -> String {
        self.options_for(product).join(OsStr::new(" ")).to_string_lossy().into()
    }

    /// The build options for a product, without the internal ones.
    pub fn options_for(&self, product: &Product) -> Vec<&OsStr> {
        let own = self.device_options.iter().filter(|(versions, _)| versions.has(product));
        self.options.iter().chain(own.map(|(_, options)| options)).map(OsString::as_os_str).collect()
    }
}

fn revision(text: &str) -> Result<u32> {
    let number = text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u32::from_str_radix(digits, 16));
    number.map_err(|_| failure!(INVALID_COMMAND_LINE, "-revision_id takes a number, not `{text}`"))
}
