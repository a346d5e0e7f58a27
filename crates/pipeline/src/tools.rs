//! Finds and runs the installed programs that convert one file into another, such as LLVM's.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::Command;

use crate::Error;
use crate::temporary::Folder;

/// Names the clang to run.
pub(crate) const CLANG_VARIABLE: &str = "XEBEC_CLANG";

/// The releases of LLVM whose programs are looked for as `NAME-N`.
const RELEASES: std::ops::RangeInclusive<u32> = 14..=22;

/// What has clang print bitcode as it is. It would silently change the target to the one that it is given, which is last.
const CLANG_PRINTS: [&[&str]; 2] = [&clang_prints("spir64"), &clang_prints("spir64-unknown-unknown")];

const fn clang_prints(target: &str) -> [&str; 8] {
    ["-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-xir", "-Werror=override-module", "-target", target]
}

const OUTPUT: &str = "output";

/// The clang that the user has named.
pub(crate) fn chosen_clang() -> Option<OsString> {
    std::env::var_os(CLANG_VARIABLE).filter(|name| !name.is_empty())
}

/// The names under which clang is looked for otherwise, in order.
pub(crate) fn clangs() -> impl Iterator<Item = OsString> {
    std::iter::once("clang".into()).chain(RELEASES.rev().map(|release| format!("clang-{release}").into()))
}

/// LLVM's text, by `llvm-dis` or else by clang.
pub fn bitcode_to_text(bitcode: &[u8]) -> Result<Vec<u8>, Error> {
    let clangs: Vec<OsString> = chosen_clang().map_or_else(|| clangs().collect(), |name| vec![name]);
    let by_clang = clangs.into_iter().flat_map(|name| CLANG_PRINTS.map(|flags| (name.clone(), flags)));
    let commands = releases_of("llvm-dis", &[bitcode]).map(|name| (name, &[][..])).chain(by_clang);
    first_success(commands, &[bitcode]).unwrap_or_else(|| {
        Err(Error::input(
            "the input is LLVM bitcode, which needs llvm-dis or clang: install one (`apt install llvm` on Debian and \
             Ubuntu), or give LLVM text or SPIR-V",
        ))
    })
}

/// Runs one of LLVM's programs as `NAME FLAGS INPUTS -o OUTPUT`, and gives the output. `package` is Debian's.
pub fn run_llvm(name: &str, package: &str, flags: &[&str], inputs: &[&[u8]]) -> Result<Vec<u8>, Error> {
    let commands = releases_of(name, inputs).map(|name| (name, flags));
    first_success(commands, inputs).unwrap_or_else(|| Err(missing(name, package)))
}

/// The same for a program that has only one name.
pub fn run(name: &str, package: &str, flags: &[&str], inputs: &[&[u8]]) -> Result<Vec<u8>, Error> {
    first_success([(name.into(), flags)].into_iter(), inputs).unwrap_or_else(|| Err(missing(name, package)))
}

/// Debian installs releases side by side. The one that made the input suits it best, and after that the newest.
fn releases_of<'a>(name: &'a str, inputs: &[&[u8]]) -> impl Iterator<Item = OsString> + use<'a> {
    let maker = inputs.iter().filter_map(|input| release_of_clang(input)).max();
    let releases = maker.into_iter().chain(RELEASES.rev().filter(move |&release| Some(release) != maker));
    releases.map(move |release| format!("{name}-{release}").into()).chain([name.into()])
}

/// Clang signs a module, and its words stand as they are in bitcode too.
fn release_of_clang(module: &[u8]) -> Option<u32> {
    String::from_utf8_lossy(module).split_once("clang version ")?.1.split_once('.')?.0.parse().ok()
}

/// The output of the first command that succeeds, or else the first failure. `None` if no program is installed.
#[cold]
fn first_success<'a>(
    commands: impl Iterator<Item = (OsString, &'a [&'a str])>,
    inputs: &[&[u8]],
) -> Option<Result<Vec<u8>, Error>> {
    let (folder, files) = match copy(inputs) {
        Ok(copies) => copies,
        Err(error) => return Some(Err(Error::input(format!("cannot write a temporary file: {error}")))),
    };
    let mut first_failure = None;
    for (name, flags) in commands {
        let failure = match attempt(Path::new(&name), flags, &files, folder.path()) {
            Ok(output) => return Some(Ok(output)),
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            Err(error) => Error::input(format!("{} failed: {error}", name.display())),
        };
        first_failure.get_or_insert(failure);
    }
    first_failure.map(Err)
}

/// A folder with the inputs in it, and their names.
fn copy(inputs: &[&[u8]]) -> io::Result<(Folder, Vec<String>)> {
    let (mut folder, names) = (Folder::new()?, Vec::from_iter((1..=inputs.len()).map(|it| format!("input{it}"))));
    names.iter().zip(inputs).try_for_each(|(name, input)| folder.write(name, input).map(drop))?;
    folder.write(OUTPUT, &[])?;
    Ok((folder, names))
}

/// The program runs in the folder, so that neither its result nor its messages name that.
fn attempt(program: &Path, flags: &[&str], files: &[String], folder: &Path) -> io::Result<Vec<u8>> {
    let program = if program.components().count() > 1 { std::path::absolute(program)? } else { program.into() };
    let output = Command::new(program).args(flags).args(files).args(["-o", OUTPUT]).current_dir(folder).output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    // A crash goes on to list the program's own stack.
    let said = said.split("PLEASE submit").next().unwrap_or_default().trim_end();
    let made = std::fs::read(folder.join(OUTPUT)).ok().filter(|_| output.status.success());
    made.ok_or_else(|| io::Error::other(format!("{}\n{said}", output.status)))
}

fn missing(name: &str, package: &str) -> Error {
    Error::input(format!("this needs {name}, which is not installed (`apt install {package}` on Debian 12)"))
}
