//! Where each suite's programs come from, and the options that their applications build them with.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::{Program, Suite, read, write_whole};

/// A spread of hash families, attack modes and kernel styles.
const HASHCAT_MODES: [&str; 10] = [
    "m00000_a3-optimized",
    "m00100_a0-optimized",
    "m00600_a3-optimized",
    "m01400_a3-pure",
    "m01700_a3-optimized",
    "m01800-optimized",
    "m03200-pure",
    "m06000_a1-optimized",
    "m17400_a3-optimized",
    "m22000-pure",
];
/// Other vendors' instructions.
const HASHCAT_ABSENT: &str =
    "ADD ADDC SUB SUBC VADD VADDC VADD_CO VADDC_CO VSUB VSUBB VSUB_CO VSUBB_CO VPERM VADD3 VBFE BFE LOP3 MOV64 PRMT";
const HASHCAT_DEFINES: &str = "KERNEL_STATIC XM2S(x)=#x M2S(x)=XM2S(x) LOCAL_MEM_TYPE=1 VENDOR_ID=8 CUDA_ARCH=0 \
    VECT_SIZE=1 DEVICE_TYPE=4 DGST_R0=0 DGST_R1=3 DGST_R2=2 DGST_R3=1 DGST_ELEM=4 KERN_TYPE=0 ATTACK_EXEC=11 \
    ATTACK_KERN=3 ATTACK_MODE=3 FIXED_LOCAL_SIZE=8";

/// Each program, then the files of silx and the files of pyFAI that are concatenated to make it.
const PYFAI_PROGRAMS: [(&str, &[&str], &[&str]); 7] = [
    ("azim_csr", &["doubleword"], &["preprocess", "memset", "ocl_azim_CSR"]),
    ("azim_lut", &["doubleword"], &["preprocess", "memset", "ocl_azim_LUT"]),
    ("separate", &["doubleword"], &["bitonic", "separate", "sigma_clip"]),
    ("byte_offset", &["codec/byte_offset"], &[]),
    ("medfilt", &["bitonic", "medfilt"], &[]),
    ("linalg", &["linalg"], &[]),
    ("sparse", &["sparse"], &[]),
];
const PYFAI_DEFINES: &str = "NBINS=1000 NIMAGE=1048576 BINS=1000 NLUT=16 ON_CPU=0 WORKGROUP_SIZE=128 IMAGE_WIDTH=1024 \
    MAX_SIZE=1024 DTYPE=float IDX_DTYPE=int";

/// Unpacks the packages and lists their programs, whose SPIR-V is still to be made.
pub fn gather(root: &Path) -> Result<Vec<Program>> {
    Ok([darktable(root)?, hashcat(root)?, pyfai(root)?, piglit(root)?].concat())
}

fn darktable(root: &Path) -> Result<Vec<Program>> {
    let folder = unpack(root, "darktable")?.join("usr/share/darktable/kernels");
    let options = format!("-w -DINTEL=1 -I {}", folder.display());
    Ok(sources_in(&folder)?.into_iter().map(|source| program(root, Suite::Darktable, source, &options)).collect())
}

fn hashcat(root: &Path) -> Result<Vec<Program>> {
    let folder = unpack(root, "hashcat-data")?.join("usr/share/hashcat/OpenCL");
    let absent: String = HASHCAT_ABSENT.split_whitespace().map(|feature| format!(" -D HAS_{feature}=0")).collect();
    let options = format!("-w -I {0} -D INCLUDE_PATH={0}{absent}{1}", folder.display(), defines(HASHCAT_DEFINES));
    Ok(HASHCAT_MODES.map(|mode| program(root, Suite::Hashcat, folder.join(format!("{mode}.cl")), &options)).into())
}

fn pyfai(root: &Path) -> Result<Vec<Program>> {
    let silx = unpack(root, "python3-silx")?.join("usr/lib/python3/dist-packages/silx/resources/opencl");
    let pyfai = unpack(root, "python3-pyfai")?.join("usr/lib/python3/dist-packages/pyFAI/resources/openCL");
    let options = format!("-w{}", defines(PYFAI_DEFINES));
    let mut programs = Vec::new();
    for (name, silx_parts, pyfai_parts) in PYFAI_PROGRAMS {
        let parts =
            silx_parts.iter().map(|part| silx.join(part)).chain(pyfai_parts.iter().map(|part| pyfai.join(part)));
        let mut joined = String::new();
        for part in parts {
            let text = String::from_utf8(read(&part.with_extension("cl"))?)?;
            // The applications drop this include too: it is only there for an editor.
            joined.extend(text.lines().filter(|line| !line.contains("for_eclipse.h")).flat_map(|line| [line, "\n"]));
        }
        let source = root.join(format!("joined/{name}.cl"));
        write_whole(&source, joined.as_bytes())?;
        programs.push(program(root, Suite::Pyfai, source, &options));
    }
    Ok(programs)
}

fn piglit(root: &Path) -> Result<Vec<Program>> {
    let folder = unpack(root, "piglit")?.join("usr/lib/x86_64-linux-gnu/piglit/tests/cl/program/execute");
    let mut programs = Vec::new();
    for source in sources_in(&folder)? {
        let mut program = program(root, Suite::Piglit, source, "-w");
        let text = program.source_text()?;
        if text.contains("clc_version_min: 20") {
            program.options += " -cl-std=CL2.0";
        }
        if !program.name.contains("amdgcn") && !text.contains("build_options") && !text.contains("cl_khr_fp64") {
            programs.push(program);
        }
    }
    Ok(programs)
}

pub fn program(root: &Path, suite: Suite, source: PathBuf, options: &str) -> Program {
    let name = source.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    Program { spirv: root.join(format!("spv/{suite}/{name}.spv")), suite, name, source, options: options.into() }
}

/// Build options from a list such as `A=1 B=2`.
pub fn defines(list: &str) -> String {
    list.split_whitespace().map(|define| format!(" -D {define}")).collect()
}

fn sources_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).with_context(|| format!("listing {}", folder.display()))?;
    let mut sources = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    sources.retain(|path| path.extension().is_some_and(|extension| extension == "cl"));
    sources.sort();
    Ok(sources)
}

/// Downloads a package and unpacks it, without installing it.
pub fn unpack(root: &Path, package: &str) -> Result<PathBuf> {
    let folder = root.join("debs").join(package);
    if folder.join("usr").exists() {
        return Ok(folder);
    }
    eprintln!("downloading {package}");
    fs::create_dir_all(&folder).with_context(|| format!("creating {}", folder.display()))?;
    let partial = tempfile::tempdir_in(&folder)?;
    run(Command::new("apt-get").args(["-qq", "download", package]).current_dir(&partial))
        .with_context(|| format!("cannot download Debian's {package}; `apt-get update` may help"))?;
    let archive = fs::read_dir(&partial)?.next().context("apt-get left no file")??.path();
    run(Command::new("dpkg").arg("--extract").arg(archive).arg(partial.path()))?;
    fs::rename(partial.path().join("usr"), folder.join("usr"))?;
    Ok(folder)
}

fn run(command: &mut Command) -> Result<()> {
    let output = command.output().with_context(|| format!("starting {}", command.get_program().display()))?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(())
}
