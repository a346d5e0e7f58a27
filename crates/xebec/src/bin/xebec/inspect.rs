//! `xebec inspect`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use serde_json::json;
use xebec_isa::Target;
use xebec_zebin::{ArgumentInfo, BufferType, BufferUsage, Kernel, LineTable, Program};

use crate::files::{self, Source};
use crate::functions::{Function, Functions};
use crate::interleave::Interleaver;

#[derive(Args)]
pub struct Inspect {
    /// A binary from Xebec or from Intel's compiler; - is standard input
    zebin: PathBuf,
    /// Show the instructions too, with their source lines if the binary was built with -g
    #[arg(long)]
    asm: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Inspect {
    pub fn execute(self) -> Result<()> {
        let source = Source::read(&self.zebin)?;
        let program = source.with(|input| Program::read(input.bytes))?;
        let target = source.with(|_| target_of(&program))?;
        let functions = Functions::new(&program, target);
        let (lines, inputs) = (self.lines(&source, &program), [source.input()]);
        let lines = Interleaver::new(&lines, &inputs);
        let asm = |index| self.asm.then(|| listing(index, &program.kernels[index], &functions, &lines, target));
        if self.json {
            let object = |(index, kernel)| object(index, kernel, &functions, asm(index), target);
            let kernels: Vec<_> = program.kernels.iter().enumerate().map(object).collect();
            let whole = json!({
                "target": target.name,
                "constant_bytes": program.constants.bytes.len(),
                "global_bytes": program.globals.bytes.len(),
                "kernels": kernels,
            });
            return files::print(format!("{whole:#}\n"));
        }
        let (constants, globals) = (program.constants.bytes.len(), program.globals.bytes.len());
        let mut text =
            format!("target {}, {constants} bytes of constants, {globals} bytes of variables\n", target.name);
        for (index, kernel) in program.kernels.iter().enumerate() {
            text += &format!("\nkernel {}\n", signature(kernel));
            text.extend(
                figures(kernel, target).map(|(name, value)| format!("  {:14}{value}\n", name.replace('_', " "))),
            );
            if let Some([x, y, z]) = kernel.execution_env.required_work_group_size {
                text += &format!("  {:14}{x},{y},{z}\n", "group size");
            }
            for Function { name, call, symbol } in functions.of_kernel(index) {
                text += &format!("  {:14}{} ({call}, {} bytes)\n", "function", name.escape_debug(), symbol.size);
            }
            text.extend(asm(index).map(|listing| format!("\n{listing}")));
        }
        files::print(text)
    }

    /// The instructions are still worth showing if their lines cannot be read.
    fn lines(&self, source: &Source, program: &Program) -> LineTable {
        let table = self.asm.then(|| source.with(|input| LineTable::read(input.bytes, program))).transpose();
        table.inspect_err(|error| files::report(&format!("warning: {error:#}\n"))).ok().flatten().unwrap_or_default()
    }
}

fn object(
    index: usize,
    kernel: &Kernel,
    functions: &Functions,
    asm: Option<String>,
    target: &Target,
) -> serde_json::Value {
    let parameter = |info: &ArgumentInfo| json!({ "name": info.name, "type": info.type_and_size().0, "address_space": address_space(info) });
    let function = |each: &Function| json!({ "name": each.name, "call": each.call, "code_bytes": each.symbol.size });
    let mut object = json!({
        "name": kernel.name,
        "parameters": kernel.argument_info.iter().map(parameter).collect::<Vec<_>>(),
        "required_group_size": kernel.execution_env.required_work_group_size,
        "functions": functions.of_kernel(index).map(function).collect::<Vec<_>>(),
    });
    for (name, value) in figures(kernel, target) {
        object[name] = value.into();
    }
    if let Some(listing) = asm {
        object["asm"] = listing.into();
    }
    object
}

pub fn target_of(program: &Program) -> Result<&'static Target> {
    let (product, core) = (program.target.product_family, program.target.core_family);
    Target::of_families(product, core)
        .with_context(|| format!("the GPU of product family {product} and core family {core} is not supported"))
}

/// Every kernel's instructions, with their source lines if the program has them.
pub fn assembly(program: &Program, target: &Target) -> String {
    let (functions, lines) = (Functions::new(program, target), Interleaver::new(&program.lines, &[]));
    let section = |(index, kernel): (usize, &Kernel)| {
        let (simd, code) = (kernel.execution_env.simd_size, listing(index, kernel, &functions, &lines, target));
        format!("// kernel {}, SIMD{simd}\n{code}", signature(kernel).replace(['\n', '\r'], " "))
    };
    program.kernels.iter().enumerate().map(section).collect::<Vec<_>>().join("\n")
}

fn listing(index: usize, kernel: &Kernel, functions: &Functions, lines: &Interleaver, target: &Target) -> String {
    let mut headings = functions.headings(index);
    lines.add_comments(index, &mut headings);
    xebec_isa::disassemble_with_headings(&kernel.code, target, &headings)
}

fn address_space(info: &ArgumentInfo) -> &str {
    info.address_qualifier.trim_start_matches('_')
}

/// A parameter as OpenCL C declares it.
pub fn declaration(info: &ArgumentInfo) -> String {
    let space = Some(address_space(info)).filter(|&space| space != "private");
    let words = [space.unwrap_or_default(), info.type_and_size().0, &info.name];
    words.join(" ").trim().to_owned()
}

pub fn signature(kernel: &Kernel) -> String {
    format!("{}({})", kernel.name, kernel.argument_info.iter().map(declaration).collect::<Vec<_>>().join(", "))
}

fn figures(kernel: &Kernel, target: &Target) -> impl Iterator<Item = (&'static str, u64)> {
    let environment = &kernel.execution_env;
    // The zeros that pad the code are no instructions.
    let used = kernel.code.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    let instructions = xebec_isa::decode_all(&kernel.code, target).take_while(|&(offset, _)| (offset as usize) < used);
    let bytes = |spills: bool| {
        let buffers = kernel.per_thread_memory_buffers.iter().filter(|buffer| buffer.kind != BufferType::SharedLocal);
        let chosen = buffers.filter(|buffer| (buffer.usage != BufferUsage::Private) == spills);
        let lanes = |each_lane| if each_lane { u64::from(environment.simd_size) } else { 1 };
        chosen.map(|buffer| u64::from(buffer.size) * lanes(buffer.is_simt_thread)).fold(0, u64::saturating_add)
    };
    let in_buffer = kernel.per_thread_memory_buffers.iter().filter(|buffer| buffer.kind == BufferType::Global);
    let stack = in_buffer.filter(|_| environment.has_stack_calls).map(|buffer| match buffer.is_simt_thread {
        true => buffer.size,
        false => buffer.size / environment.simd_size.max(1),
    });
    [
        ("simd", environment.simd_size.into()),
        ("registers", environment.grf_count.into()),
        ("instructions", instructions.count() as u64),
        ("code_bytes", kernel.code.len() as u64),
        ("spill_bytes", bytes(true)),
        ("private_bytes", bytes(false)),
        ("stack_bytes", stack.max().unwrap_or(0).into()),
        ("local_bytes", environment.slm_size.into()),
        ("barriers", environment.barrier_count.into()),
    ]
    .into_iter()
}
