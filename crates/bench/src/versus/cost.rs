//! Measures what a whole process costs.
//!
//! Linux never reports a child's peak memory as less than its parent's at the fork. So the command is started by a
//! fresh copy of this program, which has done nothing else.

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Cost {
    /// User and system time, over all threads.
    pub cpu_seconds: f64,
    pub wall_seconds: f64,
    pub peak_mib: f64,
}

/// Runs a command, which must succeed.
pub fn measure(command: &[OsString]) -> Result<Cost> {
    measure_with(&[], command)
}

/// The same with more variables in its environment.
pub fn measure_with(variables: &[(&str, &str)], command: &[OsString]) -> Result<Cost> {
    let (cost, status, said) = attempt(variables, command)?;
    ensure!(status.success(), "the build failed ({status}): {said:.600}");
    Ok(cost)
}

/// Runs a command, and also gives how it ended and all that it printed.
pub fn attempt(variables: &[(&str, &str)], command: &[OsString]) -> Result<(Cost, ExitStatus, String)> {
    let mut measurer = Command::new(std::env::current_exe()?);
    let output = measurer.envs(variables.iter().copied()).args(["measure", "--"]).args(command).output()?;
    let said = String::from_utf8_lossy(&output.stderr).trim().to_owned();
    ensure!(output.status.success(), "{said:.600}");
    let (cost, status) = serde_json::from_slice(&output.stdout)?;
    Ok((cost, ExitStatus::from_raw(status), said))
}

/// The other side of [`attempt`].
pub fn report(command: &[OsString]) -> Result<()> {
    let started = Instant::now();
    let status = Command::new(&command[0]).args(&command[1..]).stdout(Stdio::from(std::io::stderr())).status();
    let wall_seconds = started.elapsed().as_secs_f64();
    let status = status.with_context(|| format!("starting {}", command[0].display()))?;

    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    let cpu_seconds = (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6;
    let cost = Cost { cpu_seconds, wall_seconds, peak_mib: usage.max_rss() as f64 / 1024.0 };
    println!("{}", serde_json::to_string(&(cost, status.into_raw()))?);
    Ok(())
}
