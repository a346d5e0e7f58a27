//! The options of Intel's compiler that go beyond OpenCL's, as `IGC/Options/include/igc/Options/*.td` lists them.
//!
//! One that only tunes that compiler is accepted. One that changes what the program means, or what the binary holds, is
//! honoured or refused.

use xebec_codegen::RegisterMode;

use super::{Options, unsupported};
use crate::{DOUBLE_FEATURES, Error};

/// Each option may be spelt with any of these.
const PREFIXES: [&str; 6] = ["-cl-intel-", "-ze-intel-", "-ze-opt-", "-cl-", "-ze-", "-"];

/// These leave our code as right as it was.
const ACCEPTED: &[&str] = &[
    // They steer IGC's passes, or switch its workarounds off.
    "compile-one-at-time",
    "disable-a64WA",
    "disable-compaction",
    "disable-noMaskWA",
    "disable-recompilation",
    "disable-sendwarwa",
    "disableEUFusion",
    "emit-lib-compile-errors",
    "force-emu-int32divrem",
    "force-emu-sp-int32divrem",
    "force-global-mem-allocation",
    "match-sincospi",
    "no-fusedCallWA",
    "no-prera-scheduling",
    "opt-disable",
    "skip-fde",
    "skip-reloc-add",
    "static-profile-guided-trimming",
    // They promise or allow something that we make no use of.
    "buffer-offset-arg-required",
    "force-disable-4GB-buffer",
    "has-buffer-offset-arg",
    "has-positive-pointer-offset",
    "ignoreBFRounding",
    "no-local-to-generic",
    "no-subgroup-ifp",
    "replace-global-offsets-by-zero",
    "uniform-work-group-size",
    // They ask for what is done anyway: a zebin, and `double` on every target.
    "allow-zebin",
    "enable-zebin",
    "fp64-gen-conv-emu",
    "poison-unsupported-fp64-kernels",
];

/// More that tune, each with a value after a space or `=`. Their names are spelt as IGC spells them.
const ACCEPTED_WITH_VALUE: &[&str] = &[
    "functonControl",
    "ldstcombine",
    "ldstcombine-max-loadbytes",
    "ldstcombine-max-storebytes",
    "ldstcombine_max-loadbytes",
    "ldstcombine_max_storebytes",
    "library-compile-simd",
    "load-cache-default",
    "store-cache-default",
    "vector-coalesing",
];

/// The starts of the names of those that are not supported.
const REFUSED: &[&str] = &[
    "512-GRF-per-thread",
    "64bit-addressing",
    "buffer-bounds-checking",
    "collect-cost-info",
    "disable-zebin",
    "emit-zebin-visa-sections",
    "enable-divergent-barrier-handling",
    "enable-ieee-float-exception-trap",
    "fail-on-spill",
    "force-enable-a64WA",
    "gtpin-",
    "high-accuracy-nolut-math",
    "include-sip-",
    "kernel-debug-enable",
    "library-compilation",
    "minimum-valid-address-checking",
    "no-spill",
    "private-memory-minimal-size-per-thread",
    "scratch-space-private-memory-minimal-size-per-thread",
    "take-global-address",
    "use-bindless-",
];

impl Options {
    /// Applies the word if it is one of these options, and says whether it was. `next` gives the word after it.
    pub(super) fn add_intel_option(
        &mut self,
        word: &str,
        next: &mut dyn FnMut() -> Result<String, Error>,
    ) -> Result<bool, Error> {
        let (spelling, mut joined) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
        let mut value = || joined.take().map_or_else(&mut *next, |value| Ok(value.to_owned()));
        for name in PREFIXES.iter().filter_map(|prefix| spelling.strip_prefix(prefix)) {
            match name {
                "128-GRF-per-thread" => self.codegen.registers = RegisterMode::Usual,
                "256-GRF-per-thread" | "large-register-file" => self.codegen.registers = RegisterMode::Large,
                "enable-auto-large-GRF-mode" => self.codegen.registers = RegisterMode::Automatic,
                "regular-grf-kernel" => self.codegen.kernel_registers.push((value()?, RegisterMode::Usual)),
                "large-grf-kernel" => self.codegen.kernel_registers.push((value()?, RegisterMode::Large)),
                "exp-register-file-size" => self.codegen.registers = by_registers(spelling, &value()?)?,
                "reqd-eu-thread-count" | "num-thread-per-eu" => {
                    self.codegen.registers = by_threads(spelling, &value()?)?
                }
                "greater-than-4GB-buffer-required" => self.optimizer.large_buffers = true,
                "use-32bit-ptr-arith" => self.optimizer.small_buffers = true,
                "fp64-gen-emu" => self.extensions.extend(DOUBLE_FEATURES.map(|name| (name.into(), true))),
                "exclude-ir-from-zebin" => self.exclude_ir = true,
                "fp32-correctly-rounded-divide-sqrt" => {
                    self.optimizer.correctly_rounded_divide_sqrt = true;
                    self.clang.push("-cl-fp32-correctly-rounded-divide-sqrt".into());
                }
                _ if ACCEPTED.contains(&name) => {}
                _ if ACCEPTED_WITH_VALUE.contains(&name) => drop(value()?),
                _ if REFUSED.iter().any(|start| name.starts_with(start)) => return Err(unsupported(word)),
                _ => continue,
            }
            return if joined.is_some() {
                Err(Error::options(format!("`{spelling}` takes no value")))
            } else {
                Ok(true)
            };
        }
        Ok(false)
    }

    /// Takes back each request for the large register file if the target has none, as IGC does. Says whether there was one.
    pub fn drop_absent_register_file(&mut self) -> bool {
        if self.target.large_register_count.is_some() {
            return false;
        }
        let modes =
            self.codegen.kernel_registers.iter_mut().map(|named| &mut named.1).chain([&mut self.codegen.registers]);
        modes.fold(false, |found, mode| (std::mem::replace(mode, RegisterMode::Usual) == RegisterMode::Large) | found)
    }
}

fn by_registers(option: &str, count: &str) -> Result<RegisterMode, Error> {
    match count {
        "128" => Ok(RegisterMode::Usual),
        "256" => Ok(RegisterMode::Large),
        _ => Err(Error::options(format!("`{option} {count}` is not supported: a thread has 128 or 256 registers"))),
    }
}

/// The threads of an EU share its registers. Zero leaves the choice to the compiler.
fn by_threads(option: &str, count: &str) -> Result<RegisterMode, Error> {
    match count {
        "8" => Ok(RegisterMode::Usual),
        "4" => Ok(RegisterMode::Large),
        "0" => Ok(RegisterMode::Automatic),
        _ => {
            Err(Error::options(format!("`{option} {count}` is not supported: choose 8 or 4 threads, or 0 for either")))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Options, String> {
        let mut options = Options::default();
        options.add_build_options(text).map_err(|error| error.message)?;
        assert!(options.ignored.is_empty(), "{text}");
        Ok(Options { recorded: Vec::new(), ..options })
    }

    #[test]
    fn every_spelling_has_the_same_effect() {
        let untouched = format!("{:?}", Options::default());
        for prefix in PREFIXES {
            let parse = |option: &str| parse(&format!("{prefix}{option}"));
            for option in ["256-GRF-per-thread", "exp-register-file-size 256", "reqd-eu-thread-count=4"] {
                assert_eq!(parse(option).unwrap().codegen.registers, RegisterMode::Large, "{prefix}{option}");
            }
            assert!(parse("fp32-correctly-rounded-divide-sqrt").unwrap().optimizer.correctly_rounded_divide_sqrt);
            assert!(parse("greater-than-4GB-buffer-required").unwrap().optimizer.large_buffers);
            let valued = ACCEPTED_WITH_VALUE.iter().flat_map(|name| [format!("{name} 2"), format!("{name}=2")]);
            for option in valued.chain(ACCEPTED.iter().map(|&name| name.into())) {
                assert_eq!(format!("{:?}", parse(&option).unwrap()), untouched, "{prefix}{option}");
            }
            for option in REFUSED.iter().chain(&["exp-register-file-size 192", "num-thread-per-eu 6"]) {
                assert!(parse(option).unwrap_err().contains(&format!("`{prefix}{option}` is not supported")));
            }
            assert!(parse("fp64-gen-emu=0").unwrap_err().contains("takes no value"));
        }
    }
}
