//! A scratch folder with the examples in it, in which commands run.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use npyz::{AutoSerialize, Deserialize, WriterBuilder};

pub fn examples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples")
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.copy_files(&examples(), "");
        folder
    }

    pub fn copy_files(&self, from: &Path, to: &str) {
        fs::create_dir_all(self.path(to)).unwrap();
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_file()) {
            fs::copy(entry.path(), self.path(to).join(entry.file_name())).unwrap();
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn write_array<T: AutoSerialize + Copy>(&self, name: &str, shape: &[u64], values: &[T]) {
        let file = fs::File::create(self.path(name)).unwrap();
        let mut writer = npyz::WriteOptions::new().default_dtype().shape(shape).writer(file).begin_nd().unwrap();
        writer.extend(values.iter().copied()).unwrap();
        writer.finish().unwrap();
    }

    pub fn read_array<T: Deserialize>(&self, name: &str) -> (Vec<u64>, Vec<T>) {
        let file = npyz::NpyFile::new(fs::File::open(self.path(name)).unwrap()).unwrap();
        (file.shape().to_vec(), file.into_vec().unwrap())
    }

    /// The words of `line` are split at spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_xebec"));
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command
    }

    /// Standard output of a command that must succeed, and warn of nothing but spills.
    #[track_caller]
    pub fn succeed(&self, line: &str) -> String {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        let said = String::from_utf8_lossy(&stderr);
        let is_of_spill = |warning: &str| warning.starts_with("warning: ") && warning.contains("` spilled ");
        assert!(status.success() && said.lines().all(is_of_spill), "{line}: {status}\n{said}");
        String::from_utf8_lossy(&stdout).into()
    }

    /// Checks the status and the message of a command, and that it leaves every file as it was.
    #[track_caller]
    pub fn fail(&self, line: &str, status: i32, words: &str) {
        let before = self.contents();
        let output = self.command(line).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(status) && said.contains(words), "{line}: {}\n{said}", output.status);
        assert!(!said.contains("internal error"), "{line}: {said}");
        assert!(self.contents() == before, "{line} changed a file");
    }

    pub fn contents(&self) -> std::collections::BTreeMap<PathBuf, Option<Vec<u8>>> {
        let paths = fs::read_dir(self.0.path()).unwrap().map(|entry| entry.unwrap().path());
        paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
    }
}
