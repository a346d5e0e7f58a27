//! The ways to compile a case.

use xebec_isa::{DG2, TARGETS, Target};
use xebec_pipeline::{Build, Error, Input, Options};

use crate::choices::{Choose, keyed};
use crate::{Case, Kind};

/// Bytes for each work-item, which is more than any generated kernel needs even if all its values are spilled.
const STACK_SIZE: u32 = 1 << 15;

const LARGE_REGISTERS: &str = "-cl-intel-256-GRF-per-thread";
const AUTOMATIC_REGISTERS: &str = "-cl-intel-enable-auto-large-GRF-mode";

/// Without one of these passes, the later ones meet code that they otherwise seldom see.
const SKIPPED: [&str; 12] = [
    "-xebec-skip=simplify",
    "-xebec-skip=simplify-cfg",
    "-xebec-skip=promote-private",
    "-xebec-skip=thread-jumps",
    "-xebec-skip=rotate-loops",
    "-xebec-skip=unroll",
    "-xebec-skip=select-elements",
    "-xebec-skip=infer-address-spaces",
    "-xebec-skip=rebase-addresses",
    "-xebec-skip=lower-addresses",
    "-xebec-skip=hoist-invariants",
    "-xebec-skip=rematerialize",
];

/// One way of compiling a case.
#[derive(Clone, Copy, Debug)]
pub struct Variant {
    /// The GPU.
    pub target: &'static Target,
    /// The SIMD width, unless the compiler chooses. On fused EUs, a kernel that calls through a pointer gets at most 16.
    pub simd: Option<u32>,
    /// The size of a shrunk register file.
    pub registers: Option<u32>,
    /// What `-xebec-calls` is given.
    pub calls: &'static str,
    /// More build options, some of them empty: for the register file, for addresses, and one for developers.
    pub switches: [&'static str; 3],
    /// A fault to plant in the named pass, to prove that the check can fail.
    pub planted: Option<xebec_opt::AppendedStep>,
}

impl Variant {
    /// A width, and nothing unusual.
    pub fn plain(simd: u32) -> Self {
        Self { target: &DG2, simd: Some(simd), registers: None, calls: "auto", switches: [""; 3], planted: None }
    }

    /// One of a seed's random ways, for any target unless one is given.
    pub fn random(seed: u64, way: u32, target: Option<&'static Target>) -> Self {
        let mut rng = keyed(seed, ("variant", way));
        let any_target = rng.pick(TARGETS);
        let target = target.unwrap_or(any_target);
        let large = u32::from(target.large_register_count.is_some());
        let (width, skipped) = (rng.pick(target.simd_widths), rng.pick(&SKIPPED));
        Self {
            target,
            simd: (!rng.one_in(4)).then_some(width.into()),
            registers: rng.one_in(3).then(|| rng.pick(&[1, 24, 40, 64])),
            calls: rng.weighted(&[(3, "auto"), (1, "inline"), (3, "subroutine"), (3, "stack")]),
            switches: [
                rng.weighted(&[(5, ""), (2 * large, LARGE_REGISTERS), (large, AUTOMATIC_REGISTERS)]),
                rng.weighted(&[
                    (5, ""),
                    (2, "-cl-intel-greater-than-4GB-buffer-required"),
                    (1, "-cl-intel-use-32bit-ptr-arith"),
                ]),
                rng.weighted(&[(25, ""), (4, skipped), (2, "-xebec-check-stack"), (1, "-xebec-plain-scoreboard")]),
            ],
            planted: None,
        }
    }

    /// The options that `xebec build --options` takes for it.
    pub fn build_options(self, case: &Case) -> String {
        let is_limited = self.target.has_fused_eus && case.kinds.contains(&Kind::ThroughPointer);
        // The compiler works out how much stack any other kernel needs.
        let unbounded = [Kind::DirectRecursion, Kind::MutualRecursion, Kind::ThroughPointer, Kind::VariableArray];
        let is_unbounded = unbounded.iter().any(|kind| case.kinds.contains(kind));
        let mut words = vec![format!("-xebec-check -xebec-calls={}", self.calls)];
        words.extend(self.simd.map(|simd| format!("-xebec-simd={}", if is_limited { simd.min(16) } else { simd })));
        words.extend(self.registers.map(|count| format!("-xebec-registers={count}")));
        words.extend(is_unbounded.then(|| format!("-xebec-stack-size={STACK_SIZE}")));
        let others = self.switches.into_iter().chain([case.build_options]);
        words.extend(others.filter(|word| !word.is_empty()).map(String::from));
        words.join(" ")
    }

    pub(crate) fn options(self, case: &Case) -> Result<Options, Error> {
        let mut options = Options { target: self.target, ..Options::default() };
        options.add_build_options(self.build_options(case))?;
        options.optimizer.appended = self.planted;
        Ok(options)
    }

    /// Compiles the case's text, as a user would.
    pub fn build(self, case: &Case) -> Result<Build, Error> {
        let text = xebec_llvm::print(&case.module);
        xebec_pipeline::build(Input { bytes: text.as_bytes(), path: None }, &self.options(case)?)
    }
}
