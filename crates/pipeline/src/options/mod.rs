//! The user's choices, and OpenCL's build options among them.

mod words;

use std::ffi::OsString;

use xebec_codegen::RegisterMode;
use xebec_ir::Flags;
use xebec_isa::{TARGETS, Target};
use xebec_opt::CallPolicy;

use crate::Error;

/// Options that leave the meaning alone: they tune Intel's compiler, or allow what we do not do.
const HARMLESS: &[&str] = &[
    "-cl-intel-has-buffer-offset-arg",
    "-cl-intel-no-prera-scheduling",
    "-cl-kernel-arg-info",
    "-cl-no-subgroup-ifp",
    "-cl-opt-disable",
    "-cl-strict-aliasing",
    "-cl-uniform-work-group-size",
    "-ze-opt-disable",
];

/// The starts of options that change the meaning, or the kind of output, in a way that is not supported.
const REFUSED: &[&str] = &[
    "-cl-ext=",
    "-cl-fp64-gen",
    "-cl-intel-use-bindless",
    "-cl-replace-global-offsets-by-zero",
    "-cl-take-global-address",
    "-cmc",
    "-create-library",
    "-enable-link-options",
    "-library-compilation",
    "-m32",
    "-vc-codegen",
    "-ze-fp64-gen",
    "-ze-take-global-address",
];

/// Everything that decides a build besides its input.
#[derive(Clone, Debug)]
pub struct Options {
    /// The GPU.
    pub target: &'static Target,
    /// For the SPIR-V reader.
    pub spirv: xebec_spirv::Options,
    /// What clang is told, if the input is OpenCL C.
    pub clang: Vec<OsString>,
    /// Whether inputs of LLVM's text are what clang made of the user's source, so that errors should not quote them.
    pub hides_llvm_text: bool,
    /// The freedoms that every floating-point operation gets.
    pub fast_math: Flags,
    /// For the optimiser.
    pub optimizer: xebec_opt::Options,
    /// For the code generator. Its `check` also has the IR verified after each pass.
    pub codegen: xebec_codegen::Options,
    /// Whether the binary gets line tables.
    pub debug_info: bool,
    /// Whether the log gets the time of each stage and pass.
    pub time_passes: bool,
    /// The options that were not known, and are taken to tune another compiler.
    pub ignored: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            target: TARGETS[0],
            spirv: Default::default(),
            clang: Vec::new(),
            hides_llvm_text: false,
            fast_math: Flags::empty(),
            optimizer: Default::default(),
            codegen: Default::default(),
            debug_info: false,
            time_passes: false,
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
    #[inline(never)]
    pub fn add_build_options(&mut self, text: &str) -> Result<(), Error> {
        let words = words::split(text).ok_or_else(|| Error::options("the build options have an unclosed quote"))?;
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            let mut argument = || words.next().ok_or_else(|| Error::options(format!("`{word}` needs an argument")));
            match word.as_str() {
                "-D" | "-U" | "-I" => self.clang.extend([word.as_str().into(), argument()?.into()]),
                "-igc_opts" | "-s" => drop(argument()?),
                _ if let Some(mode) = kernel_register_mode(&word) => {
                    self.codegen.kernel_registers.push((argument()?, mode))
                }
                _ if let Some(mode) = register_mode(&word) => self.codegen.registers = mode,
                _ => self.add_build_option(&word)?,
            }
        }
        Ok(())
    }

    fn add_build_option(&mut self, word: &str) -> Result<(), Error> {
        let starts = |starts: &[&str]| starts.iter().any(|start| word.starts_with(start));
        if let Some(flags) = fast_math(word) {
            self.fast_math |= flags;
            self.clang.push(word.replace("zeroes", "zeros").into());
        } else if starts(&["-D", "-U", "-I", "-W", "-cl-std="])
            || matches!(word, "-w" | "-cl-single-precision-constant")
        {
            self.clang.push(word.into());
        } else if word == "-cl-fp32-correctly-rounded-divide-sqrt" {
            self.optimizer.correctly_rounded_divide_sqrt = true;
            self.clang.push(word.into());
        } else if matches!(word, "-g" | "-gline-tables-only") {
            self.debug_info = true;
        } else if word == "-cl-denorms-are-zero" {
            self.set_flush_denormals(true);
        } else if word.ends_with("-greater-than-4GB-buffer-required") {
            self.optimizer.large_buffers = true;
        } else if word.ends_with("-use-32bit-ptr-arith") {
            self.optimizer.small_buffers = true;
        } else if let Some(switch) = word.strip_prefix("-xebec-") {
            self.add_developer_switch(switch)?;
        } else if starts(REFUSED) || !starts(&["-cl-", "-ze-", "-O", "-g"]) {
            return Err(Error::options(format!("the build option `{word}` is not supported")));
        } else if !HARMLESS.contains(&word) && !starts(&["-O", "-ze-opt-level"]) {
            self.ignored.push(word.to_owned());
        }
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

/// One of Intel's own options, without whichever of its prefixes it has (IGC, `IGC/Options/include/igc/Options`).
fn intel_option(word: &str) -> Option<&str> {
    ["-cl-intel-", "-ze-intel-", "-ze-opt-", "-cl-", "-ze-"].into_iter().find_map(|prefix| word.strip_prefix(prefix))
}

fn register_mode(word: &str) -> Option<RegisterMode> {
    match intel_option(word)? {
        "128-GRF-per-thread" => Some(RegisterMode::Usual),
        "256-GRF-per-thread" | "large-register-file" => Some(RegisterMode::Large),
        "enable-auto-large-GRF-mode" => Some(RegisterMode::Automatic),
        _ => None,
    }
}

/// The same for an option that is followed by a part of a kernel's name.
fn kernel_register_mode(word: &str) -> Option<RegisterMode> {
    match intel_option(word)? {
        "regular-grf-kernel" => Some(RegisterMode::Usual),
        "large-grf-kernel" => Some(RegisterMode::Large),
        _ => None,
    }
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
