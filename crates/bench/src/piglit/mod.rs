//! `piglit`: runs piglit's programs against the results that their own headers state, with either compiler.

mod header;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use rayon::prelude::*;
use xebec_sim::Options;
use xebec_witness::opencl::{Argument, Buffers};

use self::header::{Expectation, Test};
use crate::compiler::{Choice, Compiler};
use crate::corpus::{Corpus, Program, Selection, Suite, Variant};
use crate::device::Simulator;
use crate::element::Kind;
use crate::progress::Progress;

#[derive(Args)]
pub struct Arguments {
    /// Only programs with this text in their name; may be repeated
    #[arg(long = "program", value_name = "TEXT")]
    programs: Vec<String>,
    #[command(flatten)]
    compiler: Choice,
    /// Run IGC's cached binaries instead, which checks the simulator
    #[arg(long, conflicts_with = "Choice")]
    igc: bool,
}

#[derive(Default)]
struct Tally {
    passed: usize,
    skipped: Vec<String>,
    failed: Vec<String>,
}

pub fn run(corpus: &Corpus, arguments: &Arguments) -> Result<()> {
    let compiler = (!arguments.igc).then(|| arguments.compiler.resolve(corpus.target)).transpose()?;
    let selection = Selection { programs: arguments.programs.clone(), ..Selection::default() };
    let mut programs = corpus.select(&selection, &[Suite::Piglit])?;
    if let Some(compiler) = &compiler {
        programs = compiler.without_images(programs);
    }
    let progress = Progress::new("running", programs.len());
    let run_one = |program: &&Program| {
        let tally = progress.step(program, || run_program(corpus, compiler.as_ref(), program));
        tally.unwrap_or_else(|error| Tally { failed: vec![format!("{program}: {error:#}")], ..Tally::default() })
    };
    let tallies: Vec<Tally> = programs.par_iter().map(run_one).collect();
    drop(progress);

    tallies.iter().flat_map(|tally| &tally.skipped).for_each(|line| println!("skipped {line}"));
    let failed = tallies.iter().flat_map(|tally| &tally.failed).inspect(|line| println!("FAILS   {line}")).count();
    println!("{} tests pass", tallies.iter().map(|tally| tally.passed).sum::<usize>());
    ensure!(failed == 0, "{failed} fail");
    Ok(())
}

fn run_program(corpus: &Corpus, compiler: Option<&Compiler>, program: &Program) -> Result<Tally> {
    let mut tally = Tally::default();
    let binary = compiler.map_or_else(|| corpus.igc_binary(program, Variant::Plain), |ours| ours.binary(program))?;
    let mut simulator = Simulator::load(&binary)?;
    for test in tests(program)? {
        let name = format!("{program} {} ({})", test.call.kernel, test.name);
        // piglit skips a test that asks for more than the device has.
        if test.call.local_size.iter().flatten().map(|&size| u64::from(size)).product::<u64>()
            > corpus.target.max_work_group_size.into()
        {
            tally.skipped.push(format!("{name}: its work-group is too large, as it intends"));
            continue;
        }
        if !corpus.target.has_sampler && test.call.arguments.iter().any(|each| matches!(each, Argument::Image(..))) {
            tally.skipped.push(format!("{name}: the GPU has no images"));
            continue;
        }
        let run = simulator.run(&test.call, Options { serial: true, ..Options::default() });
        match run.map_err(Into::into).and_then(|run| test.check(&run.buffers)) {
            Ok(()) => tally.passed += 1,
            Err(error) => tally.failed.push(format!("{name}: {error:#}")),
        }
    }
    Ok(tally)
}

/// The tests in a program's header.
pub fn tests(program: &Program) -> Result<Vec<Test>> {
    header::parse(&program.source_text()?).with_context(|| format!("in the header of {}", program.source.display()))
}

impl Test {
    /// Checks what a run of [`Test::call`] left.
    pub fn check(&self, buffers: &Buffers) -> Result<()> {
        for Expectation { argument, element, bytes, tolerance } in &self.expectations {
            for ((index, expected), (_, actual)) in element.scalars(bytes).zip(element.scalars(&buffers[*argument])) {
                let [wanted, got] = [expected, actual].map(|bits| f32::from_bits(bits as u32));
                let is_close = (wanted - got).abs() <= *tolerance || wanted.is_nan() && got.is_nan();
                if expected != actual && !(element.kind == Kind::Float && is_close) {
                    let (expected, actual) = (element.show(expected), element.show(actual));
                    bail!("scalar {index} of argument {argument} is {actual}, not {expected}");
                }
            }
        }
        Ok(())
    }
}
