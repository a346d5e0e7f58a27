//! A folder with some inputs, in which either program runs.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use xebec_zebin::Program;

pub const OURS: &str = env!("CARGO_BIN_EXE_xebec-ocloc");
pub const SAXPY: &[u8] = include_bytes!("../../../../examples/saxpy.spv");

const INPUTS: [(&str, &[u8]); 9] = [
    ("a.b.spv", SAXPY),
    ("cut.spv", SAXPY.split_at(400).0),
    ("collatz.spv", include_bytes!("../../../../examples/collatz.spv")),
    ("k.cl", b"kernel void k(global int *p) { p[get_global_id(0)] = 7; }\n"),
    ("bad.cl", b"oops"),
    ("empty.spv", b""),
    ("values.txt", b"0: 5\n1: 6\n"),
    ("gap.txt", b"0: 5\n2: 6\n"),
    (
        "lines.txt",
        b"-file a.b.spv -spirv_input -device dg2\n-file absent.cl -device dg2\n\
          -file a.b.spv -spirv_input -device pvc -output named -options \"-cl-mad-enable -w\"\n",
    ),
];

pub struct Folder {
    root: TempDir,
    pub program: PathBuf,
    pub variables: Vec<(&'static str, PathBuf)>,
}

#[derive(Debug)]
pub struct Outcome {
    /// As a shell sees it, or `None` after a crash.
    pub status: Option<u8>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn new() -> Self {
        let folder = Folder { root: tempfile::tempdir().unwrap(), program: OURS.into(), variables: Vec::new() };
        INPUTS.iter().for_each(|(name, bytes)| folder.write(name, bytes));
        // ocloc 22.43 does not make it.
        fs::create_dir(folder.path("dump")).unwrap();
        folder
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn zebin(&self, name: &str) -> Program {
        Program::read(&self.read(name)).unwrap()
    }

    pub fn run(&self, line: &str) -> Outcome {
        let mut command = Command::new(&self.program);
        command.args(xebec_pipeline::split_words(line.as_bytes()).unwrap()).envs(self.variables.clone());
        let output = command.current_dir(&self.root).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into());
        Outcome { status: output.status.code().map(|code| code as u8), stdout, stderr }
    }

    /// Gives what was printed.
    pub fn succeed(&self, line: &str) -> String {
        let outcome = self.run(line);
        assert_eq!(outcome.status, Some(0), "{line}: {}", outcome.stdout);
        outcome.stdout
    }

    /// The line must fail with these words on both streams, and write nothing.
    pub fn fail(&self, line: &str, status: i32, words: &str) {
        let (before, outcome) = (self.outputs(), self.run(line));
        assert_eq!((outcome.status, self.outputs()), (Some(status as u8), before), "{line}: {}", outcome.stdout);
        assert!(outcome.stdout.contains(words) && outcome.stderr.contains(words), "{line}: {outcome:?}");
    }

    /// The paths of all files but the inputs, which must be as they were.
    pub fn outputs(&self) -> BTreeSet<String> {
        let (mut pending, mut files) = (vec![self.root.path().to_owned()], BTreeSet::new());
        while let Some(path) = pending.pop() {
            match fs::read_dir(&path) {
                Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
                Err(_) => drop(files.insert(path.strip_prefix(&self.root).unwrap().display().to_string())),
            }
        }
        assert!(INPUTS.iter().all(|(name, bytes)| files.remove(*name) && self.read(name) == *bytes));
        files
    }

    /// The names of a fat binary's members as `ar` lists them, without those that only fill gaps.
    pub fn members(&self, name: &str) -> Vec<String> {
        let listing = Command::new("ar").arg("t").arg(self.path(name)).output().unwrap();
        assert!(listing.status.success());
        let names = String::from_utf8(listing.stdout).unwrap();
        names.lines().filter(|name| !name.starts_with("pad_")).map(Into::into).collect()
    }
}
