//! OpenCL platforms as witnesses: PoCL runs a kernel, and Intel's driver shows how it would dispatch one.
//!
//! The loader picks its platforms once for each process, and a platform may crash or hang. So each call is made by a
//! child process that sees one platform only and has a time limit. The child is any program that calls [`serve`].

mod child;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

pub use child::serve;

use crate::process::Workspace;
use crate::{Failure, Result, Tool};

const REQUEST_FILE: &str = "request.json";
const RESPONSE_FILE: &str = "response.json";
const TIME_LIMIT: &str = "300s";

/// Makes the driver write what it would submit to a file. Other values of `SetCommandStreamReceiver` make it look for a
/// GPU or connect to a server, so this one is not a parameter.
const CAPTURE_SETTINGS: [(&str, &str); 2] = [("NEOReadDebugKeys", "1"), ("SetCommandStreamReceiver", "1")];

/// For each name, the product that the driver poses as, its slices, subslices and EUs, and its PCI id. We have
/// no code for the last, Skylake.
const PRODUCTS: [(&str, &str, &str, &str); 5] = [
    ("dg2", "acm-g10", "8x4x16", "56a0"),
    ("tgl", "tgllp", "1x6x16", "9a49"),
    ("pvc", "pvc", "8x8x8", "0bd5"),
    ("adl-s", "adls", "1x2x16", "4680"),
    ("skl", "skl", "1x3x8", "1912"),
];

/// One run of a kernel, with all the memory that it is given.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    /// The kernel's name.
    pub kernel: String,
    /// Work-items in each of one to three dimensions.
    pub global_size: Vec<u32>,
    /// Work-items in a group, or `None` to let the device choose.
    pub local_size: Option<Vec<u32>>,
    /// The first global id.
    pub global_offset: [u32; 3],
    /// One for each parameter.
    pub arguments: Vec<Argument>,
}

impl Call {
    /// A call with no global offset.
    pub fn new(kernel: &str, global_size: &[u32], local_size: &[u32], arguments: Vec<Argument>) -> Call {
        let (global_size, local_size) = (global_size.to_vec(), Some(local_size.to_vec()));
        Call { kernel: kernel.into(), global_size, local_size, global_offset: [0; 3], arguments }
    }
}

/// The value of a kernel's parameter.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Argument {
    /// A buffer of its own, with these contents.
    Buffer(Vec<u8>),
    /// This many bytes of local memory.
    Local(u32),
    /// A scalar, vector or struct.
    Value(Vec<u8>),
    /// A 2D image of its own, with these texels.
    Image(ImageShape, Vec<u8>),
    /// A sampler.
    Sampler(Sampler),
}

impl Argument {
    /// The bytes of a buffer or an image.
    pub fn memory(&self) -> Option<&Vec<u8>> {
        match self {
            Argument::Buffer(bytes) | Argument::Image(_, bytes) => Some(bytes),
            _ => None,
        }
    }
}

/// A 2D image of red, green, blue and alpha, with no gaps between its rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImageShape {
    /// Its width and height.
    pub size: [u32; 2],
    /// Its `cl_channel_type`.
    pub data_type: u32,
}

/// How an image is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sampler {
    /// Whether coordinates run from 0 to 1.
    pub normalized: bool,
    /// What happens outside the image.
    pub addressing: Addressing,
    /// Whether neighbouring texels are blended.
    pub linear: bool,
}

/// A `cl_addressing_mode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Addressing {
    /// Coordinates must lie inside.
    None = 0x1130,
    /// The nearest texel is read.
    ClampToEdge,
    /// The border colour is read.
    Clamp,
    /// The image repeats.
    Repeat,
    /// The image and its mirror image alternate.
    MirroredRepeat,
}

/// What each argument's buffer or image holds after a call; empty for the other arguments.
pub type Buffers = Vec<Vec<u8>>;

/// What Intel's driver did with a binary and a call. No kernel runs.
#[derive(Clone, Debug)]
pub struct Capture {
    /// `CL_PROGRAM_BINARIES`, which differs from the binary given if the driver rebuilt the program.
    pub binary: Vec<u8>,
    /// The build log.
    pub log: String,
    /// The capture (AUB) file.
    pub file: Vec<u8>,
}

/// What a program is made from.
#[derive(Clone, Serialize, Deserialize)]
pub enum Code {
    /// OpenCL C.
    Source {
        /// The source.
        text: String,
        /// Its build options.
        options: String,
    },
    /// SPIR-V.
    Il(Vec<u8>),
    /// A zebin.
    Binary(Vec<u8>),
}

#[derive(Serialize, Deserialize)]
struct Request {
    code: Code,
    /// Without one, the build is timed.
    call: Option<Call>,
}

#[derive(Serialize, Deserialize)]
struct Response {
    buffers: Buffers,
    /// From the kernel's enqueueing to its end, or the build's if there is no call.
    time: Duration,
    binary: Vec<u8>,
    log: String,
}

/// Starts the child processes.
#[derive(Debug)]
pub struct Host {
    program: PathBuf,
    argument: String,
    /// Saves PoCL from compiling a program again for each call.
    cache: TempDir,
}

impl Host {
    /// A host whose children are `program argument`, which must call [`serve`].
    pub fn new(program: impl Into<PathBuf>, argument: &str) -> Result<Host> {
        Ok(Host { program: program.into(), argument: argument.into(), cache: tempfile::tempdir()? })
    }

    /// Builds OpenCL C with PoCL and makes the call on the CPU.
    pub fn run_on_pocl(&self, source: &str, options: &str, call: &Call) -> Result<Buffers> {
        let code = Code::Source { text: source.into(), options: options.into() };
        let (response, _) = ask(self.child(Tool::Pocl)?.env("POCL_CACHE_DIR", self.cache.path()), code, Some(call))?;
        Ok(response.buffers)
    }

    /// Builds OpenCL C with Oclgrind and makes the call there. Also gives how long the kernel ran.
    pub fn run_on_oclgrind(&self, source: &str, call: &Call) -> Result<(Buffers, Duration)> {
        let code = Code::Source { text: source.into(), options: String::new() };
        let (response, _) = ask(&mut self.child(Tool::Oclgrind)?, code, Some(call))?;
        Ok((response.buffers, response.time))
    }

    /// Has Intel's driver load a binary for the named target and enqueue the call into a capture file.
    pub fn capture(&self, target: &str, zebin: &[u8], call: &Call) -> Result<Capture> {
        let (Response { binary, log, .. }, workspace) =
            ask(posing_driver(target, &self.program)?.arg(&self.argument), Code::Binary(zebin.into()), Some(call))?;
        Ok(Capture { binary, log, file: capture_file(workspace.0.path())? })
    }

    /// Has Intel's driver make and build a program for the named target, perhaps under a layer. Gives the binary, and
    /// the time that it took in a process that has built another program before.
    pub fn time_build(&self, target: &str, layer: Option<&Path>, code: Code) -> Result<(Vec<u8>, Duration)> {
        let mut child = posing_driver(target, &self.program)?;
        child.arg(&self.argument).envs(layer.map(|layer| ("OPENCL_LAYERS", layer)));
        ask(&mut child, code, None).map(|(response, _)| (response.binary, response.time))
    }

    fn child(&self, platform: Tool) -> Result<Command> {
        let mut command = client(&platform.path()?, &self.program);
        command.arg(&self.argument);
        Ok(command)
    }
}

/// A program with a time limit that sees one platform, named by its `.icd` file or its library. For Intel's driver, use
/// [`posing_driver`].
pub fn client(platform: &Path, program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new("timeout");
    command.args(["--verbose", "--signal=KILL", TIME_LIMIT]).arg(program);
    // The platforms take settings from the environment, and none of the user's may reach them.
    let kept = ["PATH", "LD_LIBRARY_PATH"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
    command.env_clear().envs(kept).env("OCL_ICD_VENDORS", platform);
    command
}

/// A [`client`] of Intel's driver, which poses as the named target and writes a capture file in the current folder.
pub fn posing_driver(target: &str, program: impl AsRef<OsStr>) -> Result<Command> {
    let known = PRODUCTS.iter().find(|product| product.0 == target);
    let &(_, product, size, id) = known.ok_or_else(|| Failure(format!("the driver cannot pose as `{target}`")))?;
    let mut command = client(&Tool::Driver.path()?, program);
    let pose = [("ProductFamilyOverride", product), ("HardwareInfoOverride", size), ("ForceDeviceId", id)];
    // Later drivers would keep binaries from one run to the next.
    command.envs(CAPTURE_SETTINGS).envs(pose).env("NEO_CACHE_PERSISTENT", "0");
    Ok(command)
}

/// The capture (AUB) file that the driver has left in a folder.
pub fn capture_file(folder: &Path) -> Result<Vec<u8>> {
    for entry in std::fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "aub") {
            return Ok(std::fs::read(path)?);
        }
    }
    Err(Failure("the driver wrote no capture file".into()))
}

fn ask(child: &mut Command, code: Code, call: Option<&Call>) -> Result<(Response, Workspace)> {
    let workspace = Workspace::with(REQUEST_FILE, serde_json::to_vec(&Request { code, call: call.cloned() })?)?;
    workspace.run(child)?;
    Ok((serde_json::from_slice(&workspace.read(RESPONSE_FILE)?)?, workspace))
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        Failure(error.to_string())
    }
}
