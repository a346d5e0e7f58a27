//! Decides whether two binaries of one kernel agree.
//!
//! Every input on which IGC's binary runs to its end is also given to ours. Where the results differ, the input is set
//! aside only if IGC is shown to disagree with *itself* on it: with other junk in the registers, another order of
//! threads, another SIMD width, or its optimiser off. Then the kernel has a race or undefined behaviour on that input.

use std::fmt;
use std::sync::OnceLock;

use anyhow::Result;
use xebec_isa::{DG2, Operand, decode_all};
use xebec_sim::{Fault, FaultKind, Options};
use xebec_witness::opencl::{Argument, Buffers, Call};
use xebec_zebin::Kernel;

use super::{hashcat, ladder, memory};
use crate::corpus::{Corpus, Program, Suite, Variant};
use crate::device::{Run, Simulator};
use crate::element::Element;
use crate::piglit;

/// Instructions for one work-group on a generated input, where a random word may be a loop's count.
const GENERATED_STEP_LIMIT: u64 = 400_000;
/// Instructions for one work-group on an input that was made for the kernel.
const STEP_LIMIT: u64 = 200_000_000;
/// Our binary may take this many times the instructions of IGC's before it is taken to hang.
const SLOWDOWN_LIMIT: u64 = 100;
/// Runs of IGC's binary with other junk and thread orders, and with nudged floats.
const RERUNS: u64 = 4;
const VARIANTS: [Variant; 4] = [Variant::Simd(8), Variant::Simd(16), Variant::Simd(32), Variant::Unoptimised];

/// What `compare` found out about a kernel.
#[derive(Debug)]
pub enum Verdict {
    Agrees(Agreement),
    /// Nothing could be compared, for this reason.
    LeftOut(String),
    /// The compiler refused the whole program, with this message.
    NotBuilt(String),
    Fails(String),
}

/// The evidence that a kernel agrees, in numbers of inputs.
#[derive(Debug, Default)]
pub struct Agreement {
    pub inputs: usize,
    /// Of those, the ones on which memory changed.
    pub wrote: usize,
    /// Of those, the ones on which some float is only within tolerance.
    pub inexact: usize,
    /// Further inputs, set aside.
    pub undefined: usize,
}

impl fmt::Display for Agreement {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Agreement { inputs, wrote, inexact, undefined } = self;
        write!(formatter, "{inputs} inputs ({wrote} wrote memory, {inexact} inexact), {undefined} undefined")
    }
}

/// IGC's binaries of one program.
pub struct Reference<'a> {
    pub binary: xebec_zebin::Program,
    /// Where it came from, which gives further inputs and further builds.
    origin: Option<(&'a Corpus, &'a Program)>,
    variants: [OnceLock<Option<xebec_zebin::Program>>; VARIANTS.len()],
}

impl<'a> Reference<'a> {
    pub fn new(corpus: &'a Corpus, program: &'a Program) -> Result<Self> {
        let binary = corpus.igc_binary(program, Variant::Plain)?;
        Ok(Reference { binary, origin: Some((corpus, program)), variants: Default::default() })
    }

    fn program_of(&self, suite: Suite) -> Option<&Program> {
        self.origin.map(|(_, program)| program).filter(|program| program.suite == suite)
    }

    /// IGC's other builds. hashcat has none: they would take many minutes, and its inputs are valid by design.
    fn variants(&self) -> impl Iterator<Item = &xebec_zebin::Program> {
        let origin = self.origin.filter(|(_, program)| program.suite != Suite::Hashcat);
        self.variants.iter().zip(VARIANTS).filter_map(move |(cell, variant)| {
            let (corpus, program) = origin?;
            cell.get_or_init(|| corpus.igc_binary(program, variant).ok()).as_ref()
        })
    }
}

pub fn judge(reference: &Reference, ours: &xebec_zebin::Program, kernel: &Kernel, seed: u64) -> Verdict {
    try_judge(reference, ours, kernel, seed).unwrap_or_else(|error| {
        let passes = |binary| reference.program_of(Suite::Piglit).map(|program| passes_piglit(program, binary, kernel));
        if let (Some(Ok(false)), Some(Ok(true))) = (passes(&reference.binary), passes(ours)) {
            return Verdict::LeftOut("IGC's binary misses the result that piglit states, and ours has it".into());
        }
        Verdict::Fails(format!("{error:#}"))
    })
}

fn passes_piglit(program: &Program, binary: &xebec_zebin::Program, kernel: &Kernel) -> Result<bool> {
    let mut simulator = Simulator::load(binary)?;
    for test in piglit::tests(program)?.iter().filter(|test| test.call.kernel == kernel.name) {
        if test.check(&simulator.run(&test.call, options(0, STEP_LIMIT))?.buffers).is_err() {
            return Ok(false);
        }
    }
    Ok(true)
}

fn try_judge(reference: &Reference, ours: &xebec_zebin::Program, kernel: &Kernel, seed: u64) -> Result<Verdict> {
    let mut judge = Judge {
        reference,
        kernel,
        types: kernel.argument_info.iter().map(Element::of).collect(),
        theirs: Simulator::load(&reference.binary)?,
        ours: Simulator::load(ours)?,
        our_binary: ours,
        agreement: Agreement::default(),
        unfit: None,
    };
    if reference.program_of(Suite::Hashcat).is_some() {
        for call in hashcat::calls(&mut judge.theirs, kernel, seed)? {
            judge.try_input(&call, STEP_LIMIT)?;
        }
    } else {
        for call in ladder::calls(kernel, seed) {
            judge.try_input(&call, GENERATED_STEP_LIMIT)?;
        }
    }
    if let (0, Some(program)) = (judge.agreement.wrote, reference.program_of(Suite::Piglit)) {
        for test in piglit::tests(program)?.iter().filter(|test| test.call.kernel == kernel.name) {
            judge.try_input(&test.call, STEP_LIMIT)?;
        }
    }
    Ok(match (&judge.agreement, judge.unfit) {
        (Agreement { inputs: 0, undefined: 0, .. }, Some(fault)) => {
            Verdict::LeftOut(format!("IGC's binary stops on every input, the last time with {}", fault.kind))
        }
        (Agreement { inputs: 0, .. }, _) => Verdict::LeftOut("IGC disagrees with itself on every input".into()),
        _ => Verdict::Agrees(judge.agreement),
    })
}

struct Judge<'a> {
    reference: &'a Reference<'a>,
    kernel: &'a Kernel,
    types: Vec<Element>,
    theirs: Simulator,
    ours: Simulator,
    our_binary: &'a xebec_zebin::Program,
    agreement: Agreement,
    /// Why the last input that did not suit the kernel did not.
    unfit: Option<Fault>,
}

impl Judge<'_> {
    fn try_input(&mut self, call: &Call, step_limit: u64) -> Result<()> {
        let expected = match self.theirs.run(call, options(0, step_limit)) {
            Ok(run) => run,
            Err(fault) if blames_the_input(&fault, &self.reference.binary) => {
                self.unfit = Some(fault);
                return Ok(());
            }
            Err(fault) => anyhow::bail!("in IGC's binary: {fault}\n  on {}", self.describe(call)),
        };
        let complaint = match self.ours.run(call, options(0, generous_limit(&expected))) {
            Ok(actual) => match self.difference(call, &expected, &actual.buffers) {
                Some(difference) => difference,
                None => {
                    self.agreement.inputs += 1;
                    self.agreement.wrote += usize::from(wrote_memory(call, &expected.buffers));
                    self.agreement.inexact +=
                        usize::from(!memory::identical(&self.types, &expected.buffers, &actual.buffers));
                    return Ok(());
                }
            },
            Err(fault) if blames_the_input(&fault, self.our_binary) => fault.to_string(),
            Err(fault) => anyhow::bail!("{fault}\n  on {}", self.describe(call)),
        };
        anyhow::ensure!(self.is_undefined(call, &expected), "{complaint}\n  on {}", self.describe(call));
        self.agreement.undefined += 1;
        Ok(())
    }

    /// Describes how `actual` differs from IGC's result, if it does by more than rounding explains.
    fn difference(&mut self, call: &Call, expected: &Run, actual: &Buffers) -> Option<String> {
        memory::difference(&self.types, &expected.buffers, actual, &[])?;
        let nudged =
            (0..RERUNS).map(|seed| memory::nudge_floats(&self.types, call, seed)).filter(|other| other != call);
        let nearby: Vec<Buffers> = nudged
            .filter_map(|call| Some(self.theirs.run(&call, options(0, generous_limit(expected))).ok()?.buffers))
            .collect();
        let difference = memory::difference(&self.types, &expected.buffers, actual, &nearby)?;
        Some(format!("`{}` {difference}", self.kernel.argument_info[difference.argument].name))
    }

    fn is_undefined(&mut self, call: &Call, expected: &Run) -> bool {
        let limit = generous_limit(expected);
        let differs = |judge: &mut Self, binary: &xebec_zebin::Program, run: Result<Run, Fault>| match run {
            Ok(run) => judge.difference(call, expected, &run.buffers).is_some(),
            Err(fault) => fault.kind != FaultKind::StepLimit && blames_the_input(&fault, binary),
        };
        let reference = self.reference;
        (1..=RERUNS).any(|seed| {
            let run = self.theirs.run(call, options(seed, limit));
            differs(self, &reference.binary, run)
        }) || reference.variants().any(|binary| {
            let Ok(mut variant) = Simulator::load(binary) else { return false };
            (0..=RERUNS).any(|seed| differs(self, binary, variant.run(call, options(seed, limit))))
        })
    }

    fn describe(&self, call: &Call) -> String {
        let mut text = format!("global {:?} from {:?}", call.global_size, call.global_offset);
        text.extend(call.local_size.iter().map(|local_size| format!(", local {local_size:?}")));
        for ((argument, info), element) in call.arguments.iter().zip(&self.kernel.argument_info).zip(&self.types) {
            if let Argument::Value(bytes) = argument {
                let lanes: Vec<_> = element.scalars(bytes).map(|(_, bits)| element.show(bits)).collect();
                text += &format!(", {}={}", info.name, lanes.join(","));
            }
        }
        text
    }
}

fn options(seed: u64, step_limit: u64) -> Options {
    Options { seed, step_limit, serial: true, ..Options::default() }
}

fn generous_limit(expected: &Run) -> u64 {
    GENERATED_STEP_LIMIT + SLOWDOWN_LIMIT * expected.instructions
}

/// Whether a correct binary can fault like this, given an input that the kernel was not written for.
fn blames_the_input(fault: &Fault, binary: &xebec_zebin::Program) -> bool {
    match fault.kind {
        FaultKind::OutOfBounds | FaultKind::Misaligned | FaultKind::Barrier | FaultKind::StepLimit => true,
        // A private array may live in registers. An index beyond its end then reaches any other register, unguarded.
        FaultKind::Hazard | FaultKind::InvalidInstruction => {
            fault.kernel.as_ref().and_then(|name| binary.kernel(name)).is_some_and(indexes_registers)
        }
        _ => false,
    }
}

fn indexes_registers(kernel: &Kernel) -> bool {
    decode_all(&kernel.code, &DG2).filter_map(|(_, instruction)| instruction.ok()).any(|instruction| {
        let mut operands =
            instruction.used_sources().iter().map(|source| source.operand).chain([instruction.destination.operand]);
        operands.any(|operand| matches!(operand, Operand::Indirect(_)))
    })
}

fn wrote_memory(call: &Call, after: &Buffers) -> bool {
    call.arguments.iter().zip(after).any(|pair| matches!(pair, (Argument::Buffer(before), after) if before != after))
}

#[cfg(test)]
mod tests {
    use xebec_witness::{Ocloc, require};

    use super::*;

    /// Judges two builds of `source` by IGC, the second at SIMD8 and with `change` defined.
    fn verdict(source: &str, change: &str) -> Verdict {
        let build = |ocloc: Ocloc| xebec_zebin::Program::read(&ocloc.compile_source(source).unwrap()).unwrap();
        let reference = Reference { binary: build(Ocloc::default()), origin: None, variants: Default::default() };
        let other = build(Ocloc::default().simd(8).options(&format!("-D {change}")));
        judge(&reference, &other, reference.binary.kernel("k").unwrap(), 0)
    }

    const GATHER: &str = "
        kernel void k(global float *out, global const float *in, global const int *index, int count) {
            size_t i = get_global_id(0);
            if (i >= count) return;
            float value = in[index[i]] * in[i];
        #ifdef SLIGHTLY_WRONG
            if (i == 5) value *= 1.001f;
        #endif
        #ifdef STRAYS
            i += 1 << 24;
        #endif
            out[i] = value;
        }";

    #[test]
    fn equal_kernels_agree_and_are_seen_to_write() {
        require!(Ocloc);
        let verdict = verdict(GATHER, "NOTHING");
        assert!(matches!(verdict, Verdict::Agrees(Agreement { wrote: 8.., undefined: 0, .. })), "{verdict:?}");
    }

    #[test]
    fn one_wrong_value_or_a_stray_store_fails() {
        require!(Ocloc);
        for (change, complaint) in [("SLIGHTLY_WRONG", "`out` differs at [5]"), ("STRAYS", "out of bounds")] {
            let verdict = verdict(GATHER, change);
            assert!(matches!(&verdict, Verdict::Fails(how) if how.contains(complaint)), "{verdict:?}");
        }
    }

    #[test]
    fn a_result_made_of_junk_is_left_out() {
        require!(Ocloc);
        let source = "
            kernel void k(global int *out, local volatile int *never_written) {
            #ifdef OTHER
                never_written += 1;
            #endif
                out[0] = never_written[0];
            }";
        let verdict = verdict(source, "OTHER");
        assert!(matches!(&verdict, Verdict::LeftOut(why) if why.contains("with itself")), "{verdict:?}");
    }
}
