//! Decides whether two binaries of one kernel agree.
//!
//! Every input on which IGC's binary runs to its end is also given to ours. A difference fails the kernel, unless the
//! input is shown to have no one right result, or a second opinion has our result and not IGC's.

use std::fmt;

use anyhow::{Result, bail};
use xebec_isa::{DG2, Operand, decode_all};
use xebec_sim::{Fault, FaultKind, Options};
use xebec_witness::opencl::{Argument, Buffers, Call};
use xebec_zebin::Kernel;

use super::reference::Reference;
use super::{hashcat, images, ladder, memory};
use crate::corpus::Suite;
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
    /// Further inputs, on which the kernel has a race or undefined behaviour.
    pub undefined: usize,
    /// Further inputs, on which a second opinion has our result and not IGC's.
    pub overruled: usize,
}

impl fmt::Display for Agreement {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Agreement { inputs, wrote, inexact, undefined, overruled } = self;
        write!(
            formatter,
            "{inputs} inputs ({wrote} wrote memory, {inexact} inexact), {undefined} undefined, {overruled} with IGC overruled"
        )
    }
}

pub fn judge(reference: &Reference, ours: &xebec_zebin::Program, kernel: &Kernel, seed: u64) -> Verdict {
    try_judge(reference, ours, kernel, seed).unwrap_or_else(|error| Verdict::Fails(format!("{error:#}")))
}

fn try_judge(reference: &Reference, ours: &xebec_zebin::Program, kernel: &Kernel, seed: u64) -> Result<Verdict> {
    if let Some(kind) = images::unsupplied(kernel) {
        return Ok(Verdict::LeftOut(format!("it takes an {kind}, and only 2D images are generated")));
    }
    let types = images::element_types(kernel, &reference.source()?);
    let mut judge = Judge {
        reference,
        kernel,
        types: types.clone(),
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
        for call in ladder::calls(kernel, &types, seed) {
            judge.try_input(&call, GENERATED_STEP_LIMIT)?;
        }
    }
    if let (0, Some(program)) = (judge.agreement.wrote, reference.program_of(Suite::Piglit)) {
        for test in piglit::tests(program)?.iter().filter(|test| test.call.kernel == kernel.name) {
            judge.try_input(&test.call, STEP_LIMIT)?;
        }
    }
    Ok(match (&judge.agreement, judge.unfit) {
        (Agreement { inputs: 0, overruled: 1.., .. }, _) => {
            Verdict::LeftOut("IGC's binary is wrong: PoCL or IGC's unoptimised build has our result".into())
        }
        (Agreement { inputs: 0, undefined: 0, .. }, Some(fault)) => {
            Verdict::LeftOut(format!("IGC's binary stops on every input, the last time with {}", fault.kind))
        }
        (Agreement { inputs: 0, .. }, _) => {
            Verdict::LeftOut("on every input, IGC's own result varies or the source is undefined".into())
        }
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
            Err(fault) => bail!("in IGC's binary: {fault}\n  on {}", self.describe(call)),
        };
        let (complaint, actual) = match self.ours.run(call, options(0, generous_limit(&expected))) {
            Ok(Run { buffers, .. }) => match self.difference(call, &expected, &buffers) {
                Some(difference) => (difference, Some(buffers)),
                None => {
                    self.agreement.inputs += 1;
                    self.agreement.wrote += usize::from(wrote_memory(call, &expected.buffers));
                    self.agreement.inexact += usize::from(!memory::identical(&self.types, &expected.buffers, &buffers));
                    return Ok(());
                }
            },
            Err(fault) if blames_the_input(&fault, self.our_binary) => (fault.to_string(), None),
            Err(fault) => bail!("{fault}\n  on {}", self.describe(call)),
        };
        if self.is_undefined(call, &expected) {
            self.agreement.undefined += 1;
        } else if actual.is_some_and(|actual| self.is_confirmed(call, &expected, &actual)) {
            self.agreement.overruled += 1;
        } else {
            bail!("{complaint}\n  on {}", self.describe(call));
        }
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

    /// Whether IGC's result changes with the junk in registers, the order of threads or the SIMD width, or the
    /// source does what the language leaves undefined.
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
        }) || reference.breaks_the_language(call)
            || reference.at_each_width().any(|binary| {
                let Ok(mut variant) = Simulator::load(binary) else { return false };
                (0..=RERUNS).any(|seed| differs(self, binary, variant.run(call, options(seed, limit))))
            })
    }

    /// Whether PoCL, or IGC with its optimiser off, has our result.
    fn is_confirmed(&self, call: &Call, expected: &Run, actual: &Buffers) -> bool {
        let is_ours = |theirs: Buffers| memory::difference(&self.types, &theirs, actual, &[]).is_none();
        let run = |binary| Simulator::load(binary).ok()?.run(call, options(0, generous_limit(expected))).ok();
        self.reference.unoptimised().and_then(run).is_some_and(|run| is_ours(run.buffers))
            || self.reference.on_pocl(call).is_some_and(is_ours)
    }

    fn describe(&self, call: &Call) -> String {
        let mut text = format!("global {:?} from {:?}", call.global_size, call.global_offset);
        text.extend(call.local_size.iter().map(|local_size| format!(", local {local_size:?}")));
        for ((argument, info), element) in call.arguments.iter().zip(&self.kernel.argument_info).zip(&self.types) {
            if let Argument::Value(bytes) = argument {
                let lanes: Vec<_> = element.scalars(bytes).map(|(_, bits)| element.show(bits)).collect();
                text += &format!(", {}={}", info.name, lanes.join(","));
            } else if let Argument::Sampler(sampler) = argument {
                text += &format!(", {}={sampler:?}", info.name);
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
        FaultKind::OutOfBounds
        | FaultKind::StackOverflow
        | FaultKind::Misaligned
        | FaultKind::Barrier
        | FaultKind::StepLimit => true,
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
    call.arguments.iter().zip(after).any(|(argument, after)| argument.memory().is_some_and(|before| before != after))
}

#[cfg(test)]
mod tests {
    use xebec_witness::{Ocloc, require};

    use super::*;

    /// Judges two builds of `source` by IGC, the second at SIMD8 and with `change` defined.
    fn verdict(source: &str, change: &str) -> Verdict {
        let build = |ocloc: Ocloc| xebec_zebin::Program::read(&ocloc.compile_source(source).unwrap()).unwrap();
        let reference = Reference::alone(build(Ocloc::default()));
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
    fn images_are_compared_too() {
        require!(Ocloc);
        let source = "
            kernel void k(read_only image2d_t in, sampler_t sampler, write_only image2d_t out, float2 shift) {
                int2 at = (int2)(get_global_id(0), get_global_id(1));
                float4 color = read_imagef(in, sampler, convert_float2(at) + shift);
            #ifdef SWAPS
                if (at.y == 2) color = color.xywz;
            #endif
                write_imagef(out, at, color);
            }";
        let (same, swapped) = (verdict(source, "NOTHING"), verdict(source, "SWAPS"));
        assert!(matches!(same, Verdict::Agrees(Agreement { wrote: 40.., undefined: 0, .. })), "{same:?}");
        assert!(matches!(&swapped, Verdict::Fails(how) if how.contains("`out` differs")), "{swapped:?}");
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
        assert!(matches!(&verdict, Verdict::LeftOut(why) if why.contains("undefined")), "{verdict:?}");
    }
}
