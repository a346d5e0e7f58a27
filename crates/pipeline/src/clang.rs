//! OpenCL C to LLVM's text, by the installed clang.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStringExt;
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Output};

use crate::temporary::Folder;
use crate::tools::{self, CLANG_VARIABLE};
use crate::{Error, Input, Options, features, foreign};

/// The functions of Intel's extensions.
const INTEL_DECLARATIONS: &str =
    concat!(include_str!("intel_subgroups.h"), include_str!("intel_matrices.h"), include_str!("intel_blocks.h"));

/// The macros that older releases of clang define in a header from OpenCL C 2.0 on, whichever features they are told of.
const PRESUMED: &[&str] = &[
    "__opencl_c_device_enqueue",
    "__opencl_c_ext_fp16_global_atomic_add",
    "__opencl_c_ext_fp16_global_atomic_load_store",
    "__opencl_c_ext_fp16_global_atomic_min_max",
    "__opencl_c_ext_fp16_local_atomic_add",
    "__opencl_c_ext_fp16_local_atomic_load_store",
    "__opencl_c_ext_fp16_local_atomic_min_max",
    "__opencl_c_ext_fp32_global_atomic_add",
    "__opencl_c_ext_fp32_global_atomic_min_max",
    "__opencl_c_ext_fp32_local_atomic_add",
    "__opencl_c_ext_fp32_local_atomic_min_max",
    "__opencl_c_ext_fp64_global_atomic_add",
    "__opencl_c_ext_fp64_global_atomic_load_store",
    "__opencl_c_ext_fp64_global_atomic_min_max",
    "__opencl_c_ext_fp64_local_atomic_add",
    "__opencl_c_ext_fp64_local_atomic_load_store",
    "__opencl_c_ext_fp64_local_atomic_min_max",
    "__opencl_c_ext_image_raw10_raw12",
    "__opencl_c_images",
    "__opencl_c_integer_dot_product_input_4x8bit",
    "__opencl_c_integer_dot_product_input_4x8bit_packed",
    "__opencl_c_kernel_clock_scope_device",
    "__opencl_c_kernel_clock_scope_sub_group",
    "__opencl_c_kernel_clock_scope_work_group",
    "__opencl_c_pipes",
    "__opencl_c_read_write_images",
    "__opencl_c_work_group_collective_functions",
    "cl_ext_float_atomics",
    "cl_khr_extended_bit_ops",
    "cl_khr_integer_dot_product",
    "cl_khr_kernel_clock",
    "cl_khr_subgroup_ballot",
    "cl_khr_subgroup_clustered_reduce",
    "cl_khr_subgroup_extended_types",
    "cl_khr_subgroup_non_uniform_arithmetic",
    "cl_khr_subgroup_non_uniform_vote",
    "cl_khr_subgroup_rotate",
    "cl_khr_subgroup_shuffle",
    "cl_khr_subgroup_shuffle_relative",
];

/// Whether the user's options define or undefine a macro.
fn is_named(name: &str, options: &Options) -> bool {
    let mut words = options.clang.iter().map(|word| word.to_string_lossy());
    words.any(|word| word.trim_start_matches("-D").trim_start_matches("-U").split('=').next() == Some(name))
}

/// Lines that make the macros those of the target under any release, except where the user's options name one.
fn feature_macros(present: &[&str], options: &Options) -> String {
    let is_ours = |name: &&&str| !is_named(name, options);
    let known: Vec<&str> = features(options.target).chain(PRESUMED.iter().copied()).collect();
    let absent = known.iter().filter(|name| !present.contains(name)).filter(is_ours);
    let mut lines = String::from("#if __OPENCL_C_VERSION__ >= 200\n");
    lines.extend(absent.map(|name| format!("#undef {name}\n")));
    lines.extend(present.iter().filter(is_ours).map(|name| format!("#ifndef {name}\n#define {name} 1\n#endif\n")));
    lines + "#endif\n"
}

/// Clang's warnings are added to `log`.
pub fn to_llvm(input: Input, options: &Options, log: &mut String) -> Result<Vec<u8>, Error> {
    Ok(invoke(input, options, &["-emit-llvm", "-S"], log)?.stdout)
}

/// The same as bitcode.
pub fn to_bitcode(input: Input, options: &Options, log: &mut String) -> Result<Vec<u8>, Error> {
    let lines = if options.debug_info { "-gline-tables-only" } else { "-g0" };
    Ok(invoke(input, options, &["-emit-llvm", "-c", lines], log)?.stdout)
}

/// The headers that the source includes, directly or not, each once and by the path under which clang found it.
pub fn headers(input: Input, options: &Options) -> Result<Vec<PathBuf>, Error> {
    let listing = invoke(input, options, &["-E", "-H", "-w"], &mut String::new())?.stderr;
    // Each line has a dot for each level of inclusion, and then the path as in a string of C.
    let path = |line: &[u8]| {
        let mut escaped =
            line[line.iter().position(|&byte| byte != b'.').filter(|&dots| dots > 0)?..].strip_prefix(b" ")?.iter();
        let bytes =
            std::iter::from_fn(|| escaped.next().and_then(|it| if *it == b'\\' { escaped.next() } else { Some(it) }));
        Some(OsString::from_vec(bytes.copied().collect()).into())
    };
    let paths: BTreeSet<PathBuf> = listing.split(|&byte| byte == b'\n').filter_map(path).collect();
    Ok(paths.into_iter().collect())
}

/// Runs clang on the source as the target and the options have it, to do what `action` says.
fn invoke(input: Input, options: &Options, action: &[&str], log: &mut String) -> Result<Output, Error> {
    // The source is copied to a folder of its own, where no header can hide one that lies beside the original.
    let cannot_copy = |error| Error::input(format!("cannot write a temporary file for clang: {error}"));
    let mut folder = Folder::new().map_err(cannot_copy)?;
    let name = input.path.map_or("<input>".into(), Path::to_string_lossy);
    let name = name.replace('\\', "\\\\").replace('"', "\\\"").replace(['\n', '\r'], " ");
    let present: Vec<&str> = options.features();
    let start = format!("{}#line 1 \"{name}\"\n", feature_macros(&present, options));
    let copy = folder.write("input.cl", &[start.as_bytes(), input.text()].concat()).map_err(cannot_copy)?;

    let features = present.iter().fold(String::from("-cl-ext=-all"), |list, name| list + ",+" + name);
    let mut arguments: Vec<OsString> = Vec::new();
    arguments.extend(["-target", "spir64", "-cl-std=CL1.2", "-D__OPENCL_VERSION__=300"].map(OsString::from));
    arguments.extend(["-Xclang", &features, "-cl-kernel-arg-info", "-gline-tables-only"].map(OsString::from));
    // Otherwise a file's name would lose the part that it shares with the current folder's.
    arguments.push("-fdebug-compilation-dir=.".into());
    // Intel's compiler has sub-groups and its own extensions before OpenCL C 2.0 too. The headers must see their macros.
    let early = present.iter().filter(|name| name.starts_with("cl_intel_") || name.starts_with("cl_khr_subgroup"));
    arguments.extend(early.filter(|name| !is_named(name, options)).map(|name| format!("-D{name}").into()));
    arguments.push("-DFP_FAST_FMAF".into());
    arguments.extend(options.target.has_float64.then(|| "-DFP_FAST_FMA".into()));
    arguments.extend((!options.target.has_sampler).then(|| "-U__IMAGE_SUPPORT__".into()));
    // At -O0 clang would forbid inlining. Its own passes are switched off instead.
    arguments.extend(["-O2", "-Xclang", "-disable-llvm-passes", "-o", "-"].map(OsString::from));
    arguments.extend(action.iter().map(OsString::from));
    arguments.extend(["-Xclang", "-disable-lifetime-markers", "-fno-strict-aliasing"].map(OsString::from));
    // Later releases made errors of these warnings. A source should build whichever one is installed.
    if !options.clang.iter().any(|option| option == "-Werror") {
        arguments.extend(["-Wno-error=incompatible-pointer-types", "-Wno-error=int-conversion"].map(OsString::from));
    }
    let declarations = folder.write("xebec_intel_subgroups.h", INTEL_DECLARATIONS.as_bytes()).map_err(cannot_copy)?;
    arguments.extend(["-include".into(), declarations.into()]);
    if !options.headers.is_empty() {
        let place = folder.path().join("headers");
        write_headers(&place, &options.headers)?;
        arguments.extend(["-iquote".into(), place.clone().into(), "-I".into(), place.into()]);
    }
    let beside = input.path.and_then(Path::parent).filter(|folder| !folder.as_os_str().is_empty());
    arguments.extend(["-iquote".into(), beside.unwrap_or(Path::new(".")).into()]);
    arguments.extend(options.clang.iter().cloned());
    // Neither the result nor the messages should name a folder that differs with every run.
    let prefix = format!("{}/", folder.path().display());
    arguments.extend(["", "headers/"].map(|inner| format!("-ffile-prefix-map={prefix}{inner}=").into()));
    arguments.push(copy.into());

    let refuse = |error| foreign::note_shader(input.text(), error);
    let mut output = run(&arguments).map_err(refuse)?;
    let said = String::from_utf8_lossy(&output.stderr).replace(&format!("{prefix}headers/"), "");
    if action.contains(&"-S") {
        output.stdout = String::from_utf8_lossy(&output.stdout).replacen(&prefix, "", 2).into_bytes();
    }
    if !output.status.success() {
        return Err(refuse(Error::input(format!("clang cannot compile the OpenCL C:\n{}", said.trim_end()))));
    }
    log.push_str(&said);
    Ok(output)
}

/// Puts the headers that were given in memory into a folder, for a compiler to find.
pub fn write_headers(folder: &Path, headers: &[(String, Vec<u8>)]) -> Result<(), Error> {
    // Of two with one name, the first counts.
    for (name, bytes) in headers.iter().rev() {
        if !Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return Err(Error::input(format!("the header name `{name}` must be relative, and without `..`")));
        }
        let (path, text) = (folder.join(name), Input { bytes, path: None }.text());
        let written = std::fs::create_dir_all(path.with_file_name("")).and_then(|()| std::fs::write(&path, text));
        written.map_err(|error| Error::input(format!("cannot write a copy of the header `{name}`: {error}")))?;
    }
    Ok(())
}

fn run(arguments: &[OsString]) -> Result<Output, Error> {
    let cannot_run = |name: &OsString, error| Error::input(format!("cannot run {}: {error}", name.display()));
    if let Some(name) = tools::chosen_clang() {
        let failed =
            |error| Error::input(format!("cannot run {}, which {CLANG_VARIABLE} names: {error}", name.display()));
        return Command::new(&name).args(arguments).output().map_err(failed);
    }
    for name in tools::clangs() {
        match Command::new(&name).args(arguments).output() {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            result => return result.map_err(|error| cannot_run(&name, error)),
        }
    }
    Err(Error::input(format!(
        "the input is taken for OpenCL C, which needs clang 14 or later: install it (`apt install clang` on Debian and \
         Ubuntu), or name it in {CLANG_VARIABLE}"
    )))
}
