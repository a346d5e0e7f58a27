//! `workloads`: real work, driven as its application drives it, against answers worked out on the host.
//!
//! Each runs three ways. PoCL shows that the answer is right, IGC's binary that the simulator is, and ours the rest.

mod byte_offset;
mod integration;
mod median;

use anyhow::{Result, ensure};
use clap::Args;
use xebec_sim::Options;
use xebec_witness::opencl::{Argument, Buffers, Call};

use crate::compiler::Choice;
use crate::corpus::{Corpus, Program, Suite, Variant, passes};
use crate::device::Simulator;
use crate::element::{word_bytes, words};
use crate::piglit;

/// Makes a call on some device.
type Device<'a> = dyn FnMut(&Call) -> Result<Buffers> + 'a;
type Workload = fn(&Program, &mut Device) -> Result<()>;

const WORKLOADS: [(&str, Suite, &str, Workload); 4] = [
    ("silx's median filter", Suite::Pyfai, "medfilt", median::filter),
    ("silx's byte-offset decoder", Suite::Pyfai, "byte_offset", byte_offset::decode),
    ("pyFAI's CSR integration", Suite::Pyfai, "azim_csr", integration::integrate),
    ("Pyrit's WPA key derivation", Suite::Piglit, "pyrit-wpa-psk", derive_wpa_key),
];

#[derive(Args)]
pub struct Arguments {
    /// Only programs with this text in their name; may be repeated
    #[arg(long = "program", value_name = "TEXT")]
    programs: Vec<String>,
    #[command(flatten)]
    compiler: Choice,
}

pub fn run(corpus: &Corpus, arguments: &Arguments) -> Result<()> {
    let compiler = arguments.compiler.resolve()?;
    let host = crate::opencl_host()?;
    let chosen: Vec<_> = WORKLOADS.iter().filter(|(_, _, name, _)| passes(&arguments.programs, name)).collect();
    ensure!(!chosen.is_empty(), "no workload matches; their programs are {:?}", WORKLOADS.map(|workload| workload.2));
    let mut failures = 0;
    for &(title, suite, name, workload) in chosen {
        let program = corpus.program(suite, name)?;
        let source = program.source_text()?;
        let mut report = |device: &str, result: Result<String>| {
            failures += usize::from(result.is_err());
            println!("{title:<28}{device:<6}{}", result.unwrap_or_else(|error| format!("FAILS: {error:#}")));
        };
        let mut pocl = |call: &Call| Ok(host.run_on_pocl(&source, &program.options, call)?);
        report("PoCL", workload(program, &mut pocl).map(|()| "right".into()));
        report(
            "IGC",
            corpus.igc_binary(program, Variant::Plain).and_then(|binary| simulate(workload, program, &binary)),
        );
        report("ours", compiler.binary(program).and_then(|binary| simulate(workload, program, &binary)));
    }
    ensure!(failures == 0, "{failures} runs fail");
    Ok(())
}

fn simulate(workload: Workload, program: &Program, binary: &xebec_zebin::Program) -> Result<String> {
    let mut simulator = Simulator::load(binary)?;
    let mut instructions = 0;
    workload(program, &mut |call| {
        let run = simulator.run(call, Options::default())?;
        instructions += run.instructions;
        Ok(run.buffers)
    })?;
    Ok(format!("right, in {instructions} instructions"))
}

/// PBKDF2 with 4096 rounds of HMAC-SHA1. The program's header has the test vector of IEEE 802.11-2012, M.4.3.
fn derive_wpa_key(program: &Program, device: &mut Device) -> Result<()> {
    let tests = piglit::tests(program)?;
    ensure!(!tests.is_empty(), "the program has no test vector");
    tests.iter().try_for_each(|test| test.check(&device(&test.call)?))
}

/// A diffraction image: rings around the centre, counting noise, and a few pixels that are very hot.
fn detector_image(width: usize, height: usize) -> Vec<i32> {
    let mut random = fastrand::Rng::with_seed(1);
    let pixel = |index: usize| {
        let rings = 400.0 * (radius(index, width, height) / 2.0).sin().powi(8);
        let hot = if random.u8(..50) == 0 { random.i32(0..1 << 20) } else { 0 };
        rings as i32 + random.i32(20..60) + hot
    };
    (0..width * height).map(pixel).collect()
}

/// A pixel's distance from the centre of the image.
fn radius(index: usize, width: usize, height: usize) -> f32 {
    ((index % width) as f32 - width as f32 / 2.0).hypot((index / width) as f32 - height as f32 / 2.0)
}

fn int(value: usize) -> Argument {
    Argument::Value(word_bytes([value as u32]))
}

fn float_buffer(values: &[f32]) -> Argument {
    Argument::Buffer(word_bytes(values.iter().map(|value| value.to_bits())))
}

fn int_buffer(values: &[i32]) -> Argument {
    Argument::Buffer(word_bytes(values.iter().map(|&value| value as u32)))
}

/// A buffer of `count` words that the kernel is to fill.
fn output(count: usize) -> Argument {
    Argument::Buffer(vec![0xa5; 4 * count])
}

fn floats(bytes: &[u8]) -> Vec<f32> {
    words(bytes).map(f32::from_bits).collect()
}

fn ints(bytes: &[u8]) -> Vec<i32> {
    words(bytes).map(|word| word as i32).collect()
}

/// Checks that each value is within a relative `tolerance` of the answer.
fn expect<T: Copy + Into<f64>>(what: &str, actual: &[T], answer: &[T], tolerance: f64) -> Result<()> {
    ensure!(actual.len() == answer.len(), "{what} has {} values, not {}", actual.len(), answer.len());
    for (index, (&actual, &answer)) in actual.iter().zip(answer).enumerate() {
        let (actual, answer): (f64, f64) = (actual.into(), answer.into());
        ensure!((actual - answer).abs() <= tolerance * answer.abs(), "{what}: [{index}] is {actual}, not {answer}");
    }
    Ok(())
}
