//! `csmith`: runs csmith's random C programs as kernels, and compares each lane with the same program on the host.

mod host;
mod route;
mod wrap;

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use fastrand::Rng;
use rayon::prelude::*;
use xebec_isa::{DG2, Target};
use xebec_sim::Options;
use xebec_witness::Tool;
use xebec_witness::opencl::{Argument, Call};

use self::host::{Answer, Host};
use self::route::Route;
use self::wrap::{Kernel, LANES};
use crate::compiler::{Choice, Compiler};
use crate::device::Simulator;
use crate::progress::Progress;

/// A shorter program does next to nothing, and a longer one takes the time of many. Another is made in its place.
const PROGRAM_BYTES: Range<usize> = 4_000..50_000;
/// Far more instructions than a program needs that ends soon on the host.
const STEP_LIMIT: u64 = 200_000_000;

#[derive(Args)]
pub struct Arguments {
    /// The first seed
    #[arg(long, default_value_t = 0, value_name = "SEED")]
    first: u32,
    /// How many seeds
    #[arg(long, default_value_t = 100, value_name = "N")]
    count: u32,
    /// Keep the files of each program that fails, with the command that runs it, in FOLDER/SEED
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
    #[command(flatten)]
    compiler: Choice,
}

/// Why a program is not compared. None of these involves the compiler under test.
#[derive(Clone, Copy)]
enum LeftOut {
    Long,
    Undefined,
    FrontEnd,
}

enum Verdict {
    Agrees { route: String, diverges: bool },
    LeftOut(LeftOut),
    Fails,
}

/// What all seeds share.
struct Campaign<'a> {
    compiler: Compiler,
    target: Option<&'static Target>,
    host: Host,
    arithmetic: String,
    keep: Option<&'a Path>,
}

/// Without a `target`, each seed chooses one.
pub fn run(arguments: &Arguments, target: Option<&'static Target>) -> Result<()> {
    let campaign = Campaign {
        compiler: arguments.compiler.resolve(&DG2)?,
        target,
        host: Host::new()?,
        arithmetic: fs::read_to_string(Tool::CsmithArithmetic.path()?)?,
        keep: arguments.keep.as_deref(),
    };
    let progress = Progress::new("comparing", arguments.count as usize);
    let judge = |index| {
        let seed = u64::from(arguments.first) + u64::from(index);
        progress.step(format!("seed {seed}"), || campaign.judge(seed)).unwrap_or_else(|error| {
            println!("FAILS    seed {seed}: {error:#}");
            Verdict::Fails
        })
    };
    let verdicts: Vec<Verdict> = (0..arguments.count).into_par_iter().map(judge).collect();
    drop(progress);
    report(&verdicts)
}

fn report(verdicts: &[Verdict]) -> Result<()> {
    let (mut routes, mut left_out) = (BTreeMap::<&str, u32>::new(), BTreeMap::<&str, u32>::new());
    let (mut diverging, mut failures) = (0, 0);
    for verdict in verdicts {
        match verdict {
            Verdict::Agrees { route, diverges } => {
                *routes.entry(route).or_default() += 1;
                diverging += u32::from(*diverges);
            }
            Verdict::LeftOut(reason) => {
                let reason = match reason {
                    LeftOut::Long => "they do not end soon on the host",
                    LeftOut::Undefined => "the host finds undefined behaviour",
                    LeftOut::FrontEnd => "the front end fails",
                };
                *left_out.entry(reason).or_default() += 1;
            }
            Verdict::Fails => failures += 1,
        }
    }
    let agreeing: u32 = routes.values().sum();
    println!("{agreeing} programs agree with the host, and in {diverging} of them the lanes take different paths");
    routes.iter().for_each(|(route, count)| println!("{count:8} from {route}"));
    left_out.iter().for_each(|(reason, count)| println!("{count} are left out: {reason}"));
    ensure!(failures == 0, "{failures} programs fail");
    ensure!(agreeing > 0, "no program was compared");
    Ok(())
}

impl Campaign<'_> {
    fn judge(&self, seed: u64) -> Result<Verdict> {
        let mut random = Rng::with_seed(seed);
        let route = Route::choose(self.target, &mut random);
        let kernel = wrap::wrap(&generate(&route, &mut random)?, &self.arithmetic, route.generic, &mut random)?;
        let answer = match self.host.run(&kernel)? {
            Ok(answer) => answer,
            Err(reason) => return Ok(Verdict::LeftOut(reason)),
        };
        let (input, extension) = match route.input(&kernel.source) {
            Ok(input) => input,
            Err(error) => {
                println!("left out seed {seed}: {route}: {:.200}", error.to_string().replace('\n', " "));
                return Ok(Verdict::LeftOut(LeftOut::FrontEnd));
            }
        };
        let (folder, name) = (tempfile::tempdir()?, format!("kernel.{extension}"));
        fs::write(folder.path().join(&name), &input)?;
        let compiler = self.compiler.with_options(&route.options).for_target(route.target);
        let compared =
            compiler.build_file(&folder.path().join(&name)).and_then(|it| compare(&it, &kernel, &answer, seed));
        if let (Err(_), Some(keep)) = (&compared, self.keep) {
            save(&keep.join(seed.to_string()), &name, &input, &route, &kernel, &answer)?;
        }
        compared.with_context(|| format!("{route}, {}, {}", route.target.name, route.options))?;
        Ok(Verdict::Agrees { route: route.to_string(), diverges: answer.diverges })
    }
}

/// A program with a random part of csmith's features. The fewer pointers and volatiles, the more is optimised.
fn generate(route: &Route, random: &mut Rng) -> Result<String> {
    // csmith leaves a file in its current folder.
    let folder = tempfile::tempdir()?;
    loop {
        let mut command = Tool::Csmith.command()?;
        command.args(["--concise", "--no-hash-value-printf"]).current_dir(&folder);
        let numbers = [
            ("--seed", 0..u32::MAX),
            ("--max-funcs", 1..6),
            ("--max-block-depth", 2..6),
            ("--max-expr-complexity", 3..9),
            ("--max-array-dim", 1..4),
            ("--max-array-len-per-dim", 2..6),
            ("--max-struct-fields", 2..9),
        ];
        for (flag, range) in numbers {
            command.arg(flag).arg(random.u32(range).to_string());
        }
        let odds = [("--no-volatiles", 2), ("--no-pointers", 4), ("--no-arrays", 6), ("--no-structs", 6)];
        command.args(odds.into_iter().filter(|&(_, odds)| random.u8(..odds) == 0).map(|(flag, _)| flag));
        command.args((!route.takes_bit_fields()).then_some("--no-bitfields"));
        let program = output_of(&mut command)?;
        if PROGRAM_BYTES.contains(&program.len()) {
            return Ok(program);
        }
    }
}

fn compare(binary: &[u8], kernel: &Kernel, answer: &Answer, seed: u64) -> Result<()> {
    let buffers = [vec![0; LANES * size_of::<u64>()], kernel.input_bytes(), vec![0; answer.far_bytes]];
    let call = Call::new("run", &[LANES as u32], &[LANES as u32], buffers.map(Argument::Buffer).into());
    let options = Options { step_limit: STEP_LIMIT, seed, serial: true, ..Options::default() };
    let run = Simulator::load(&xebec_zebin::Program::read(binary)?)?.run(&call, options)?;
    let checksums = run.buffers[0].as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes));
    let mut wrong = checksums.zip(&answer.checksums).enumerate().filter(|(_, (ours, hosts))| ours != *hosts);
    if let Some((lane, (ours, hosts))) = wrong.next() {
        bail!("lane {lane} has the checksum {ours}, not {hosts}, and {} more lanes differ", wrong.count());
    }
    Ok(())
}

/// Writes the source, the compiler's input, the arrays, and the arguments for `xebec run`.
fn save(folder: &Path, name: &str, input: &[u8], route: &Route, kernel: &Kernel, answer: &Answer) -> Result<()> {
    fs::create_dir_all(folder)?;
    fs::write(folder.join("kernel.cl"), &kernel.source)?;
    fs::write(folder.join(name), input)?;
    npyz::to_file_1d(folder.join("inputs.npy"), kernel.inputs.iter().copied())?;
    npyz::to_file_1d(folder.join("expected.npy"), answer.checksums.iter().copied())?;
    let (target, options, far_bytes) = (route.target.name, &route.options, answer.far_bytes);
    let launch = format!("--kernel run --global {LANES} --local {LANES}");
    let arguments = format!("--arg zeros:u64:{LANES} --arg inputs.npy --arg zeros:u8:{far_bytes}");
    let command = format!("xebec run {name} --target {target} --options '{options}' {launch} {arguments}\n");
    Ok(fs::write(folder.join("command"), command)?)
}

/// What a tool prints, if it succeeds.
fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    let (name, said) = (command.get_program().display(), String::from_utf8_lossy(&output.stderr));
    ensure!(output.status.success(), "{name} failed ({}): {said:.600}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}
