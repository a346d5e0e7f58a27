//! Decides whether two binaries of one kernel agree.
//!
//! Every input on which IGC's binary runs to its end is also given to ours. A difference fails the kernel, unless the
//! input is shown to have no one right result, or a second opinion has our result and not IGC's. Single values
//! that are shown to be undefined are left out, and the rest must still agree.

use std::fmt;

use anyhow::{Result, bail, ensure};
use xebec_isa::{DG2, Target, decode_all};
use xebec_sim::{Fault, FaultKind, Options};
use xebec_witness::opencl::{Argument, Buffers, Call};
use xebec_zebin::Kernel;

use super::memory::Difference;
use super::reference::Reference;
use super::{hashcat, images, ladder, memory};
use crate::corpus::Suite;
use crate::device::{Run, Simulator};
use crate::element::{Element, Kind};
use crate::piglit;

/// Instructions for one work-group on a generated input, where a random word may be a loop's count.
const GENERATED_STEP_LIMIT: u64 = 400_000;
/// Instructions for one work-group on an input that was made for the kernel.
const STEP_LIMIT: u64 = 200_000_000;
/// Our binary may take this many times the instructions of IGC's before it is taken to hang.
const SLOWDOWN_LIMIT: u64 = 100;
/// Runs of IGC's binary with other junk and thread orders.
const RERUNS: u64 = 4;
/// The most runs of IGC's binary with nudged floats and random rounding. One rounding that matters goes the same way in
/// all of them once in 2^24 times.
const NUDGES: u64 = 24;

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
    /// Of those, the ones on which some values are undefined, and only the rest are compared.
    pub in_part: usize,
    /// Further inputs, on which the kernel has a race or undefined behaviour.
    pub undefined: usize,
    /// Further inputs, on which a second opinion has our result and not IGC's.
    pub overruled: usize,
}

impl fmt::Display for Agreement {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Agreement { inputs, wrote, inexact, in_part, undefined, overruled } = self;
        write!(
            formatter,
            "{inputs} inputs ({wrote} wrote memory, {inexact} inexact, {in_part} in part), {undefined} undefined, \
             {overruled} with IGC overruled"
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

/// What IGC's binary does with one input.
struct Expected<'a> {
    call: &'a Call,
    buffers: Buffers,
    /// For any other run of this input.
    step_limit: u64,
    /// Its results with nudged floats and random rounding, as far as they have been needed.
    nearby: Vec<Buffers>,
    nudges: u64,
}

impl Expected<'_> {
    fn run(&self, binary: &xebec_zebin::Program) -> Option<Buffers> {
        Some(Simulator::load(binary).ok()?.run(self.call, options(0, self.step_limit)).ok()?.buffers)
    }
}

impl Judge<'_> {
    fn try_input(&mut self, call: &Call, step_limit: u64) -> Result<()> {
        let Run { buffers, statistics: xebec_sim::Statistics { instructions, .. }, .. } =
            match self.theirs.run(call, options(0, step_limit)) {
                Ok(run) => run,
                Err(fault) if blames_the_input(&fault, &self.reference.binary) => {
                    self.unfit = Some(fault);
                    return Ok(());
                }
                Err(fault) => bail!("in IGC's binary: {fault}\n  on {}", self.describe(call)),
            };
        let step_limit = GENERATED_STEP_LIMIT + SLOWDOWN_LIMIT * instructions;
        let expected = &mut Expected { call, buffers, step_limit, nearby: Vec::new(), nudges: 0 };
        let mut actual = match self.ours.run(call, options(0, step_limit)) {
            Ok(run) => run.buffers,
            Err(fault) if blames_the_input(&fault, self.our_binary) && self.is_undefined(expected) => {
                self.agreement.undefined += 1;
                return Ok(());
            }
            Err(fault) => bail!("{fault}\n  on {}", self.describe(call)),
        };
        if self.difference(expected, &actual).is_some() {
            if self.is_undefined(expected) {
                self.agreement.undefined += 1;
                return Ok(());
            }
            if let Some(difference) = self.difference_in_defined_values(expected, &mut actual) {
                let name = &self.kernel.argument_info[difference.argument].name;
                ensure!(self.is_confirmed(expected, &actual), "`{name}` {difference}\n  on {}", self.describe(call));
                self.agreement.overruled += 1;
                return Ok(());
            }
            self.agreement.in_part += 1;
        }
        self.agreement.inputs += 1;
        self.agreement.wrote += usize::from(wrote_memory(call, &expected.buffers));
        self.agreement.inexact += usize::from(!memory::identical(&self.types, &expected.buffers, &actual));
        Ok(())
    }

    /// Where `actual` differs from IGC's result by more than rounding explains.
    fn difference(&mut self, expected: &mut Expected, actual: &Buffers) -> Option<Difference> {
        loop {
            let difference = memory::difference(&self.types, &expected.buffers, actual, &expected.nearby)?;
            if expected.nudges == NUDGES || self.types[difference.argument].kind != Kind::Float {
                return Some(difference);
            }
            let nudged = memory::nudge_floats(&self.types, expected.call, expected.nudges);
            let options = Options { random_rounding: Some(expected.nudges), ..options(0, expected.step_limit) };
            expected.nearby.extend(self.theirs.run(&nudged, options).map(|run| run.buffers));
            expected.nudges += 1;
        }
    }

    /// Whether IGC's result changes with the junk in registers, the order of threads or the SIMD width, or the
    /// source does what the language leaves undefined.
    fn is_undefined(&mut self, expected: &mut Expected) -> bool {
        let (reference, call, limit) = (self.reference, expected.call, expected.step_limit);
        let mut varies = |binary: &xebec_zebin::Program| {
            let Ok(mut simulator) = Simulator::load(binary) else { return false };
            let with_zeros = Options { zeros_for_junk: true, ..options(0, limit) };
            let mut settings = (0..=RERUNS).map(|seed| options(seed, limit)).chain([with_zeros]);
            settings.any(|options| match simulator.run(call, options) {
                Ok(run) => self.difference(expected, &run.buffers).is_some(),
                Err(fault) => fault.kind != FaultKind::StepLimit && blames_the_input(&fault, binary),
            })
        };
        varies(&reference.binary) || reference.breaks_the_language(call) || reference.at_each_width().any(varies)
    }

    /// What still differs once `actual` has IGC's word for each value that changes with uninitialised variables.
    fn difference_in_defined_values(&mut self, expected: &mut Expected, actual: &mut Buffers) -> Option<Difference> {
        for other in self.reference.filled().filter_map(|binary| expected.run(binary)) {
            memory::differing(&self.types, &expected.buffers, &other, &expected.nearby)
                .for_each(|undefined| undefined.undo(actual));
        }
        self.difference(expected, actual)
    }

    /// Whether PoCL, or IGC with its optimiser off, has each of our values that differs.
    fn is_confirmed(&self, expected: &Expected, actual: &Buffers) -> bool {
        let is_ours = |theirs: Buffers| {
            memory::differing(&self.types, &expected.buffers, actual, &expected.nearby)
                .all(|difference| difference.is_settled_by(&theirs, &expected.nearby))
        };
        self.reference.unoptimised().and_then(|binary| expected.run(binary)).is_some_and(is_ours)
            || self.reference.on_pocl(expected.call).is_some_and(is_ours)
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
            let target = Target::of_families(binary.target.product_family, binary.target.core_family).unwrap_or(&DG2);
            fault
                .kernel
                .as_ref()
                .and_then(|name| binary.kernel(name))
                .is_some_and(|kernel| indexes_registers(kernel, target))
        }
        _ => false,
    }
}

fn indexes_registers(kernel: &Kernel, target: &Target) -> bool {
    decode_all(&kernel.code, target)
        .any(|(_, instruction)| instruction.is_ok_and(|instruction| instruction.is_indirect()))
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

    /// Judges a build by IGC with `change` defined, and asks its other builds of the source as it stands.
    fn verdict_with_opinions(source: &str, change: &str) -> Verdict {
        let reference = Reference::of_spirv(&Ocloc::default().source_to_spirv(source).unwrap());
        let other = Ocloc::default().options(&format!("-D {change}")).compile_source(source).unwrap();
        judge(&reference, &xebec_zebin::Program::read(&other).unwrap(), reference.binary.kernel("k").unwrap(), 0)
    }

    #[test]
    fn an_uninitialised_channel_is_left_out_and_the_others_are_compared() {
        require!(Ocloc);
        let source = "
            kernel void k(global float4 *out, global const float4 *in) {
                size_t i = get_global_id(0);
                float4 color;
                color.xyz = in[i].zyx;
            #if CHANGE >= 1
                color.w = 5;
            #endif
            #if CHANGE == 2
                if (i == 5) color.z *= 1.001f;
            #endif
                out[i] = color;
            }";
        let [filled, wrong] = ["CHANGE=1", "CHANGE=2"].map(|change| verdict_with_opinions(source, change));
        assert!(matches!(filled, Verdict::Agrees(Agreement { in_part: 40.., undefined: 0, .. })), "{filled:?}");
        assert!(matches!(&wrong, Verdict::Fails(how) if how.contains("`out` differs at [5].s2")), "{wrong:?}");
    }

    #[test]
    fn an_uninitialised_element_of_an_array_is_left_out_too() {
        require!(Ocloc);
        let source = "
            kernel void k(global int2 *out, global const int *in) {
                int some[4];
            #if CHANGE >= 1
                some[3] = 5;
            #endif
                some[in[0] & 1] = 7;
            #if CHANGE == 2
                some[in[0] & 1] = 8;
            #endif
                *out = (int2)(some[in[0] & 1], some[3]);
            }";
        let [filled, wrong] = ["CHANGE=1", "CHANGE=2"].map(|change| verdict_with_opinions(source, change));
        assert!(!matches!(filled, Verdict::Fails(_)), "{filled:?}");
        assert!(!matches!(wrong, Verdict::Agrees(_)), "{wrong:?}");
    }

    #[test]
    fn cancellation_excuses_rounding_and_nothing_more() {
        require!(Ocloc);
        let source = "
            kernel void k(global float *out, global const float *in) {
                size_t i = get_global_id(0);
                // The first sum absorbs a nudge of the input, and the difference magnifies the roundings after it.
                float x = 64 + fabs(in[i]), y = 64 + fabs(in[i + 1]);
            #ifdef CHANGE
                out[i] = fma(x, 0.3f * CHANGE, -(y * 0.3f));
            #else
                out[i] = fma(y, -0.3f, x * 0.3f);
            #endif
            }";
        let [reordered, wrong] = ["CHANGE=1", "CHANGE=1.00002f"].map(|change| verdict_with_opinions(source, change));
        assert!(matches!(reordered, Verdict::Agrees(Agreement { inexact: 8.., in_part: 0, .. })), "{reordered:?}");
        assert!(matches!(&wrong, Verdict::Fails(how) if how.contains("`out` differs")), "{wrong:?}");
    }

    #[test]
    fn random_rounding_does_not_hide_an_error_in_a_math_function() {
        require!(Ocloc);
        for call in ["exp(x)", "sin(9 * x)", "log(x + 2)", "pow(x, 2.4f)", "atan2(x, 0.3f)"] {
            let source = format!(
                "#ifndef FACTOR
                #define FACTOR 1
                #endif
                kernel void k(global float *out, global const float *in) {{
                    float x = in[get_global_id(0)];
                    out[get_global_id(0)] = {call} * (get_global_id(0) == 5 ? FACTOR : 1);
                }}"
            );
            let verdict = verdict(&source, "FACTOR=1.00005f");
            assert!(matches!(&verdict, Verdict::Fails(how) if how.contains("differs at [5]")), "{call}: {verdict:?}");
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
        assert!(matches!(&verdict, Verdict::LeftOut(why) if why.contains("undefined")), "{verdict:?}");
    }
}
