//! Runs each `.ll` file under `cases/`.
//!
//! A case's first line is `; passes: NAME,NAME` or `; print: ANALYSIS`. The comment at its end, after [`MARKER`], is
//! the expected text. `XEBEC_BLESS=1 cargo test -p xebec-opt --test cases` writes that comment afresh. Lines
//! `; registers: N`, `; simd: N` and `; calls: POLICY` do what the command's options of those names do.
//!
//! Unless the case is in `cases/lower`, its kernels are also run on the interpreter, before and after.

use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Failed, Trial};
use xebec_ir::interpreter::{self, Argument, Launch};
use xebec_ir::{AddressSpace, Function, Module};
use xebec_opt::{CallPolicy, Capabilities, Settings};

const MARKER: &str = "; ---- expected ----\n";

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let trial = |path: PathBuf| {
        let name = path.strip_prefix(&root).unwrap().with_extension("").display().to_string();
        Trial::test(name, move || check(&path))
    };
    let trials = entries(&root).iter().flat_map(|folder| entries(folder)).map(trial).collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn check(path: &Path) -> Result<(), Failed> {
    let text = std::fs::read_to_string(path)?;
    let (source, expected) = text.split_once(MARKER).unwrap_or((&text, ""));
    let before = xebec_llvm::parse(source)?;
    xebec_ir::verify(&before)?;
    let output = match source.lines().next().and_then(|line| line.split_once(": ")) {
        Some(("; passes", names)) => {
            run(&before, names, settings(source)?, !path.parent().unwrap().ends_with("lower"))?
        }
        Some(("; print", name)) => xebec_opt::print_analysis(&before, name, &settings(source)?)?,
        _ => return Err("the first line must be `; passes: NAME,NAME` or `; print: ANALYSIS`".into()),
    };
    let found: String =
        output.trim_end().lines().map(|line| format!("; {line}").trim_end().to_owned() + "\n").collect();
    if std::env::var_os("XEBEC_BLESS").is_some() {
        std::fs::write(path, format!("{}\n\n{MARKER}{found}", source.trim_end()))?;
    } else if found != expected {
        return Err(format!("expected:\n{expected}\nfound:\n{found}").into());
    }
    Ok(())
}

fn settings(source: &str) -> Result<Settings, Failed> {
    let mut settings = Settings {
        verify: true,
        ..Settings::new(Capabilities {
            local_memory: 65536,
            buffer_surfaces: 64,
            fused_calls: true,
            has_doubles: false,
            adds_floats_atomically: true,
        })
    };
    for line in source.lines() {
        match line.split_once(": ") {
            Some(("; registers", count)) => settings.registers.count = count.parse()?,
            Some(("; simd", width)) => settings.registers.simd = Some(width.parse()?),
            Some(("; calls", "inline")) => settings.options.calls = CallPolicy::Inline,
            Some(("; calls", "subroutine")) => settings.options.calls = CallPolicy::Subroutine,
            Some(("; calls", "stack")) => settings.options.calls = CallPolicy::Stack,
            _ => {}
        }
    }
    Ok(settings)
}

/// The functions after the passes, or the refusal.
fn run(before: &Module, names: &str, settings: Settings, interpret: bool) -> Result<String, Failed> {
    let names: Vec<&str> = names.split(',').map(str::trim).collect();
    let after = match xebec_opt::run_passes(before.clone(), &names, settings) {
        Ok(after) => after,
        Err(xebec_opt::Error::Refused(refusal)) if !refusal.reason.starts_with("internal error") => {
            return Ok(format!("refused {refusal}"));
        }
        Err(error) => return Err(error.into()),
    };
    if interpret {
        compare_runs(before, &after)?;
    }
    let defined = after.functions.values().filter(|function| !function.layout.is_empty());
    Ok(defined.map(|function| xebec_llvm::print_function(&after, function)).collect::<Vec<_>>().join("\n"))
}

/// Gives each kernel buffers of random bytes, and each small number in turn for its other parameters.
fn compare_runs(before: &Module, after: &Module) -> Result<(), Failed> {
    for (_, kernel) in before.kernels() {
        let same = after.functions.values().find(|function| function.name == kernel.name).ok_or("a kernel is gone")?;
        for number in 0..8 {
            let expected = interpret(before, kernel, number)?;
            if interpret(after, same, number)? != expected {
                return Err(format!("`{}` computes something else for {number}", kernel.name).into());
            }
        }
    }
    Ok(())
}

fn interpret(module: &Module, kernel: &Function, number: u64) -> Result<Vec<Argument>, Failed> {
    let mut rng = fastrand::Rng::with_seed(number);
    let argument = |parameter: &xebec_ir::Parameter| match parameter.ty.address_space() {
        Some(AddressSpace::Local) => Argument::Local(256),
        Some(_) => Argument::Buffer((0..256).map(|_| rng.u8(..)).collect()),
        None => Argument::Value(number.to_le_bytes()[..module.aggregates.layout(parameter.ty).size as usize].to_vec()),
    };
    let mut arguments: Vec<Argument> = kernel.parameters.iter().map(argument).collect();
    let mut launch = Launch::new(&[1], &[1]);
    launch.lowered.local_size = kernel.kernel.as_ref().map_or(0, |kernel| kernel.local_size);
    interpreter::run(module, kernel, &launch, &mut arguments)?;
    Ok(arguments)
}
