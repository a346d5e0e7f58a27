//! The user's choices, and OpenCL's build options among them.

mod intel;
mod words;

use std::ffi::{OsStr, OsString};

use xebec_ir::Flags;
use xebec_isa::{TARGETS, Target};
use xebec_opt::CallPolicy;

pub use self::words::split as split_words;
use crate::{Error, features};

/// Options with one spelling that ask for what is done anyway, or allow what we do not do.
const HARMLESS: &[&str] =
    &["-cl-kernel-arg-info", "-cl-strict-aliasing", "-dwarf-column-info", "-force-cl-std", "-m64"];

/// Everything that decides a build besides its input.
#[derive(Clone, Debug)]
pub struct Options {
    /// The GPU.
    pub target: &'static Target,
    /// For the SPIR-V reader.
    pub spirv: xebec_spirv::Options,
    /// What clang is told, if the input is OpenCL C.
    pub clang: Vec<OsString>,
    /// Headers that are in no folder, by the names that `#include` finds them under. They come before all others.
    pub headers: Vec<(String, Vec<u8>)>,
    /// What `-cl-ext=` switches on or off, in order. The name `all` stands for the target's.
    pub extensions: Vec<(String, bool)>,
    /// Whether inputs of LLVM's text are what clang made of the user's source, so that errors should not quote them.
    pub hides_llvm_text: bool,
    /// Whether `-w` has switched off the warnings about the program.
    pub hides_warnings: bool,
    /// The freedoms that every floating-point operation gets.
    pub fast_math: Flags,
    /// For the optimiser.
    pub optimizer: xebec_opt::Options,
    /// For the code generator. Its `check` also has the IR verified after each pass.
    pub codegen: xebec_codegen::Options,
    /// Whether the binary gets line tables.
    pub debug_info: bool,
    /// Whether the binary must go without the program's SPIR-V.
    pub exclude_ir: bool,
    /// Whether the log gets the time of each stage and pass.
    pub time_passes: bool,
    /// The `-cl-` and `-ze-` options with their values, for the binary to record. They have no paths.
    pub recorded: Vec<String>,
    /// The options that were not known, and are taken to tune another compiler.
    pub ignored: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            target: TARGETS[0],
            spirv: Default::default(),
            clang: Vec::new(),
            headers: Vec::new(),
            extensions: Vec::new(),
            hides_llvm_text: false,
            hides_warnings: false,
            fast_math: Flags::empty(),
            optimizer: Default::default(),
            codegen: Default::default(),
            debug_info: false,
            exclude_ir: false,
            time_passes: false,
            recorded: Vec::new(),
            ignored: Vec::new(),
        }
    }
}

impl Options {
    /// Chooses the target by the name that `--target` takes.
    pub fn set_target(&mut self, name: &str) -> Result<(), Error> {
        self.target = Target::named(name).ok_or_else(|| {
            let known: Vec<&str> = TARGETS.iter().map(|target| target.name).collect();
            Error::options(format!("the target `{name}` is not supported: choose {}", known.join(" or ")))
        })?;
        Ok(())
    }

    /// Sets the SIMD width of the kernels that do not require one. The target must be chosen first.
    pub fn set_simd(&mut self, width: u32) -> Result<(), Error> {
        let Target { name, simd_widths, .. } = self.target;
        let known = simd_widths.iter().copied().find(|&known| u32::from(known) == width);
        let refuse = || Error::options(format!("{name} has no SIMD width {width}: it has {simd_widths:?}"));
        self.codegen.simd = Some(known.ok_or_else(refuse)?);
        Ok(())
    }

    /// Whether a buffer may be too large for 32-bit offsets.
    pub(crate) fn has_large_buffers(&self) -> bool {
        self.optimizer.large_buffers || self.target.has_large_buffers
    }

    /// The extensions and features that OpenCL C is told of.
    pub(crate) fn features(&self) -> Vec<&str> {
        let mut present: Vec<&str> = features(self.target).collect();
        for (name, is_on) in &self.extensions {
            match (name.as_str(), is_on) {
                ("all", true) => present.extend(features(self.target).map(|name| -> &str { name })),
                ("all", false) => present.clear(),
                (name, true) => present.push(name),
                (name, false) => present.retain(|other| *other != name),
            }
        }
        present
    }

    /// Chooses whether arithmetic on `float` takes denormals for zero.
    pub fn set_flush_denormals(&mut self, flush: bool) {
        (self.optimizer.flush_denormals, self.codegen.flush_denormals) = (flush, flush);
    }

    /// Chooses what becomes of calls, by the word that `--calls` takes.
    pub fn set_calls(&mut self, word: &str) -> Result<(), Error> {
        self.optimizer.calls = match word {
            "auto" => CallPolicy::Automatic,
            "inline" => CallPolicy::Inline,
            "subroutine" => CallPolicy::Subroutine,
            "stack" => CallPolicy::Stack,
            _ => {
                return Err(Error::options(format!(
                    "`{word}` is no way to call: choose auto, inline, subroutine or stack"
                )));
            }
        };
        Ok(())
    }

    /// Applies OpenCL build options, which may be quoted.
    pub fn add_build_options(&mut self, text: impl AsRef<OsStr>) -> Result<(), Error> {
        let words = words::split(text.as_ref().as_encoded_bytes());
        self.add_words(&words.ok_or_else(|| Error::options("the build options have an unclosed quote"))?)
    }

    /// Paths and macros keep their bytes, which need not be UTF-8.
    #[inline(never)]
    fn add_words(&mut self, all: &[OsString]) -> Result<(), Error> {
        let text = |word: &OsString| word.to_string_lossy().into_owned();
        let mut words = all.iter();
        while let Some(exact) = words.next() {
            let (word, start) = (text(exact), all.len() - words.len() - 1);
            let mut argument = || words.next().ok_or_else(|| Error::options(format!("`{word}` needs an argument")));
            match word.as_str() {
                "-D" | "-U" | "-I" => self.clang.extend([exact, argument()?].map(OsString::clone)),
                "-igc_opts" | "-Xfinalizer" | "-s" => _ = argument()?,
                _ if self.add_intel_option(&word, &mut || argument().map(text))? => {}
                _ if matches!(word.get(..2), Some("-D" | "-U" | "-I")) => self.clang.push(exact.clone()),
                _ => self.add_build_option(&word)?,
            }
            if word.starts_with("-cl-") || word.starts_with("-ze-") {
                self.recorded.extend(all[start..all.len() - words.len()].iter().map(text));
            }
        }
        Ok(())
    }

    /// A line for each option that was not known.
    pub fn warnings(&self) -> String {
        let warning = |option| format!("warning: the build option `{option}` is not known, and is ignored\n");
        self.ignored.iter().map(warning).collect()
    }

    fn add_build_option(&mut self, word: &str) -> Result<(), Error> {
        let starts = |starts: &[&str]| starts.iter().any(|start| word.starts_with(start));
        if let Some(flags) = fast_math(word) {
            self.fast_math |= flags;
            self.clang.push(word.replace("zeroes", "zeros").into());
        } else if starts(&["-W", "-cl-std="]) || matches!(word, "-w" | "-cl-single-precision-constant") {
            self.hides_warnings |= word == "-w";
            self.clang.push(word.into());
        } else if matches!(word, "-g" | "-gline-tables-only" | "-cl-intel-debug-info") {
            self.debug_info = true;
        } else if word == "-cl-denorms-are-zero" {
            self.set_flush_denormals(true);
        } else if let Some(list) = word.strip_prefix("-cl-ext=") {
            list.split(',').filter(|each| !each.is_empty()).try_for_each(|each| self.switch_extension(each))?;
        } else if let Some(version) = word.strip_prefix("-ocl-version=") {
            self.clang.extend(["-U__OPENCL_VERSION__".into(), format!("-D__OPENCL_VERSION__={version}").into()]);
        } else if let Some(switch) = word.strip_prefix("-xebec-") {
            self.add_developer_switch(switch)?;
        } else if !HARMLESS.contains(&word) && !starts(&["-O", "-ze-opt-level", "-igc_opts"]) {
            if !starts(&["-cl-", "-ze-", "-g"]) {
                return Err(unsupported(word));
            }
            self.ignored.push(word.to_owned());
        }
        Ok(())
    }

    fn switch_extension(&mut self, switch: &str) -> Result<(), Error> {
        let name = switch.strip_prefix(['+', '-']).unwrap_or(switch);
        if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            return Err(Error::options(format!("`{switch}` in `-cl-ext=` is not an extension's name")));
        }
        self.extensions.push((name.to_owned(), !switch.starts_with('-')));
        Ok(())
    }

    /// Switches one of the optimiser's passes off.
    pub fn skip_pass(&mut self, name: &str) -> Result<(), Error> {
        self.optimizer.skipped.insert(name).map_err(|error| Error::options(error.to_string()))
    }

    fn add_developer_switch(&mut self, switch: &str) -> Result<(), Error> {
        let (name, value) = switch.split_once('=').map_or((switch, None), |(name, value)| (name, Some(value)));
        match (name, value) {
            ("simd", Some(width)) if let Ok(width) = width.parse() => self.set_simd(width)?,
            ("registers", Some(count)) if let Ok(count) = count.parse() => self.codegen.register_limit = Some(count),
            ("skip", Some(passes)) => passes.split(',').try_for_each(|pass| self.skip_pass(pass))?,
            ("calls", Some(policy)) => self.set_calls(policy)?,
            ("stack-size", Some(bytes)) if let Ok(bytes @ 1..) = bytes.parse() => self.codegen.stack_size = Some(bytes),
            ("check-stack", None) => self.codegen.check_stack = true,
            ("check", None) => self.codegen.check = true,
            ("plain-scoreboard", None) => self.codegen.plain_scoreboard = true,
            ("time-passes", None) => self.time_passes = true,
            ("list-changes", None) => self.optimizer.list_changes = true,
            _ => return Err(Error::options(format!("the build option `-xebec-{switch}` is not known"))),
        }
        Ok(())
    }
}

fn unsupported(option: &str) -> Error {
    Error::options(format!("the build option `{option}` is not supported"))
}

/// What an option of section 5.8.6.3 of the OpenCL specification allows.
fn fast_math(word: &str) -> Option<Flags> {
    let finite = Flags::NO_NANS | Flags::NO_INFINITIES;
    match word {
        "-cl-mad-enable" => Some(Flags::CONTRACT),
        // The specification's list of options for linking has had the second spelling.
        "-cl-no-signed-zeros" | "-cl-no-signed-zeroes" => Some(Flags::NO_SIGNED_ZEROS),
        "-cl-finite-math-only" => Some(finite),
        "-cl-unsafe-math-optimizations" => Some(Flags::FAST - finite),
        "-cl-fast-relaxed-math" => Some(Flags::FAST),
        _ => None,
    }
}
