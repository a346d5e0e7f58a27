//! `simulator`: the simulator's speed, with its checks on, beside Oclgrind's on the same programs.
//!
//! Both use every core. Neither is charged for compiling; the simulator is for decoding, and for copying the buffers.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Args;
use xebec_witness::opencl::{Argument, Call};

use crate::device::Simulator;

const SOURCE: &str = include_str!("programs.cl");
const KERNELS: [&str; 3] = ["matrix_product", "mixing", "walks"];

/// Work-items along each side of a launch, and of a group.
const SIDE: u32 = 128;
const GROUP_SIDE: u32 = 16;

/// How many times faster the simulator must be on each program.
const GOAL: f64 = 10.0;

#[derive(Args)]
pub struct Arguments {
    /// Runs of each program on each side, of which the fastest counts
    #[arg(long, default_value_t = 3, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (host, mut rng, mut slow) = (crate::opencl_host()?, fastrand::Rng::with_seed(1), Vec::new());
    println!("| Program | Oclgrind, ms | Simulator, ms | Ratio |\n|---|--:|--:|--:|");
    for kernel in KERNELS {
        let bytes = (4 * SIDE * SIDE) as usize;
        let mut random = || (0..bytes).map(|_| rng.u8(..)).collect();
        let buffers = [vec![0; bytes], random(), random()].map(Argument::Buffer);
        let call = Call::new(kernel, &[SIDE; 2], &[GROUP_SIDE; 2], buffers.into());
        let (mut theirs, mut ours) = (Duration::MAX, Duration::MAX);
        for _ in 0..arguments.runs {
            let (expected, time) = host.run_on_oclgrind(SOURCE, &call)?;
            let mut simulator = Simulator::compile(SOURCE, "", &xebec_isa::DG2)?;
            let start = Instant::now();
            let run = simulator.run(&call, Default::default())?;
            (theirs, ours) = (theirs.min(time), ours.min(start.elapsed()));
            ensure!(run.buffers == expected, "the simulator and Oclgrind give different results for `{kernel}`");
            ensure!(expected[0].iter().any(|&byte| byte != 0), "`{kernel}` wrote nothing");
        }
        let (ratio, [theirs, ours]) =
            (theirs.div_duration_f64(ours), [theirs, ours].map(|time| time.as_secs_f64() * 1e3));
        println!("| `{kernel}` | {theirs:.0} | {ours:.1} | {ratio:.0} |");
        slow.extend((ratio < GOAL).then_some(kernel));
    }
    ensure!(slow.is_empty(), "the simulator is not {GOAL} times faster on {}", slow.join(", "));
    Ok(())
}
