//! Asks the user's command whether a candidate still fails. In a process of its own, it may crash or hang.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use xebec_pipeline::Folder;

/// A candidate may take so many times as long as the last that failed, and [`GRACE`] more.
const PATIENCE: u32 = 4;
const GRACE: Duration = Duration::from_secs(2);
/// How often a running command is looked at.
const POLL: Duration = Duration::from_millis(1);

/// A command line that judges modules.
pub struct TestCommand {
    line: Vec<OsString>,
    message: Option<String>,
    _folder: Folder,
    candidate: PathBuf,
    log: PathBuf,
    time_limit: Option<Duration>,
    said: String,
}

impl TestCommand {
    /// A candidate's path takes the place of each argument that names `input`, or else comes last. The candidate
    /// fails if the command fails and prints `message`, or without one if the command succeeds.
    pub fn new(mut line: Vec<OsString>, input: &Path, message: Option<String>) -> io::Result<Self> {
        let mut folder = Folder::new()?;
        let (candidate, log) = (folder.write("candidate.ll", &[])?, folder.write("log", &[])?);
        let mut is_named = false;
        for argument in line.iter_mut().skip(1).filter(|it| xebec_pipeline::is_same_file(input, Path::new(it))) {
            (*argument, is_named) = (candidate.clone().into(), true);
        }
        line.extend((!is_named).then(|| candidate.clone().into()));
        Ok(Self { line, message, _folder: folder, candidate, log, time_limit: None, said: String::new() })
    }

    /// Whether a module, in LLVM's text, fails. Once one has, another that takes far longer is taken not to.
    pub fn fails(&mut self, text: &str) -> io::Result<bool> {
        fs::write(&self.candidate, text)?;
        let (log, start) = (File::create(&self.log)?, Instant::now());
        let mut command = Command::new(&self.line[0]);
        command.args(&self.line[1..]).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        let Some(status) = wait(command.spawn()?, self.time_limit)? else { return Ok(false) };
        self.said = format!("{}({status})", String::from_utf8_lossy(&fs::read(&self.log)?));
        let fails =
            self.message.as_ref().map_or(status.success(), |text| !status.success() && self.said.contains(text));
        if fails {
            self.time_limit = Some(start.elapsed() * PATIENCE + GRACE);
        }
        Ok(fails)
    }

    /// What the command printed last, and how it ended.
    pub fn said(&self) -> &str {
        &self.said
    }
}

/// Ends a process that passes the limit.
fn wait(mut child: Child, limit: Option<Duration>) -> io::Result<Option<ExitStatus>> {
    let start = Instant::now();
    while limit.is_none_or(|limit| start.elapsed() < limit) {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        std::thread::sleep(POLL);
    }
    child.kill()?;
    child.wait().map(|_| None)
}
