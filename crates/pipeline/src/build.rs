//! The stages, in order.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use xebec_codegen::Text;
use xebec_codegen::explain::Explanation;
use xebec_ir::{Function, FunctionId, Module, Refusal};
use xebec_opt::{Capabilities, Optimizer, Settings};

use crate::batches::{BATCH_INSTRUCTIONS, compile_kernels};
use crate::lines::{Positions, line_table};
use crate::{Error, ErrorKind, Input, Options, binary, guard, read_linked, spills};

/// A program with fewer instructions than this is compiled sooner than threads would repay their start.
const PARALLEL_INSTRUCTIONS: usize = 2500;

/// The binding table has 256 entries, of which the hardware gives the last 16 special meanings.
const BUFFER_SURFACES: u32 = 240;

/// A compiled program.
#[derive(Debug)]
pub struct Build {
    /// Every kernel of the input, in its order.
    pub program: xebec_zebin::Program,
    /// Warnings, and the times if they were asked for.
    pub log: String,
    /// The passes that changed each function, by its name, if they were asked for.
    pub changes: BTreeMap<String, Vec<&'static str>>,
    /// For each kernel, the offset of each function in its code and how that was compiled, if it was asked for.
    pub explanations: Vec<Vec<(u32, Explanation)>>,
    /// A module that holds only the source positions.
    pub sources: Module,
    /// Those of each kernel's code.
    positions: Vec<Positions>,
}

impl Build {
    /// The zebin.
    pub fn bytes(&self) -> Result<Vec<u8>, Error> {
        self.program.write().map_err(Error::input)
    }

    /// Where the instruction at a byte of a kernel's code came from, as `file:line:column`.
    pub fn source_of(&self, kernel: &str, offset: u32) -> Option<String> {
        let runs = &self.positions[self.program.kernels.iter().position(|other| other.name == kernel)?].runs;
        self.sources.describe(runs.iter().rfind(|&&(start, _)| start <= offset)?.1)
    }
}

/// What the optimiser is told.
pub fn optimizer_settings(options: &Options) -> Settings {
    let capabilities = Capabilities {
        local_memory: options.target.local_memory_bytes,
        buffer_surfaces: BUFFER_SURFACES,
        fused_calls: options.target.has_fused_eus,
        has_doubles: options.target.has_float64,
        adds_floats_atomically: options.target.has_lsc,
    };
    Settings {
        registers: options.codegen.register_file(options.target),
        options: xebec_opt::Options { large_buffers: options.has_large_buffers(), ..options.optimizer },
        verify: options.codegen.check,
        time: options.time_passes,
        ..Settings::new(capabilities)
    }
}

/// Compiles every kernel, or none. The result does not depend on the number of threads, and nor does the error.
pub fn build(input: Input, options: &Options) -> Result<Build, Error> {
    build_linked(&[input], options)
}

/// Like [`build`], for a program whose parts import from each other.
pub fn build_linked(inputs: &[Input], options: &Options) -> Result<Build, Error> {
    build_in_batches(inputs, options, BATCH_INSTRUCTIONS).map_err(|error| match error.kind {
        ErrorKind::Internal => first_error(inputs, options).unwrap_or(error),
        _ => error,
    })
}

/// A panic takes its whole batch with it, and so may hide the refusal of an earlier kernel. Without batches it cannot.
#[cold]
fn first_error(inputs: &[Input], options: &Options) -> Option<Error> {
    build_in_batches(inputs, options, 0).err()
}

fn build_in_batches(inputs: &[Input], options: &Options, batch_instructions: usize) -> Result<Build, Error> {
    guard(|| {
        let mut log = options.warnings();
        let start = Instant::now();
        let mut module = read_linked(inputs, options, &mut log)?;
        // Nothing prints names from here on, and the passes would keep them up to date.
        module.functions.values_mut().for_each(|function| function.names = Default::default());
        let mut times = vec![("read", start.elapsed())];
        if options.codegen.check || cfg!(debug_assertions) {
            xebec_ir::verify(&module).map_err(Error::internal)?;
        }
        // Text that has been grouped holds the indirect group's placeholder, which the binary gets anyway.
        let own = module.kernels().filter(|(_, kernel)| kernel.name != xebec_opt::SYMBOL_TABLE_KERNEL);
        let kernels: Vec<FunctionId> = own.map(|(id, _)| id).collect();
        if kernels.is_empty() {
            log.push_str("warning: the program has no kernel\n");
        }
        let size: usize = module.functions.values().map(Function::instruction_count).sum();
        let sources = module.positions_only();
        let refused = |refusal| Error::refused(&refusal, &sources);
        let mut optimizer = Optimizer::new(module, optimizer_settings(options)).map_err(refused)?;
        let pointer_callers = optimizer.pointer_callers();
        let bodies: Vec<Function> = kernels.iter().map(|&id| optimizer.take(id)).collect();

        let mut compiler =
            xebec_codegen::Compiler::new(optimizer.module(), &pointer_callers, options.target, &options.codegen);
        let indirect = optimizer.lower_indirect().and_then(|lowered| compiler.compile_indirect(&lowered));
        let indirect = indirect.map_err(refused)?;
        let is_large = size >= PARALLEL_INSTRUCTIONS;
        let in_kernel =
            |place: usize, refusal| refused(called_by(&optimizer.module().functions[kernels[place]], refusal));
        let compiled = compile_kernels(bodies, &optimizer, &compiler, batch_instructions, is_large, in_kernel)?;

        times.extend(optimizer.times());
        times.extend(compiler.times());
        let mut program = binary::program(options.target, optimizer.module(), optimizer.segments());
        program.build_options = options.recorded.join(" ");
        let (mut positions, mut explanations) = (Vec::new(), Vec::new());
        // Takes what does not go into the binary.
        let mut note = |kernel: &str, text: &mut Text, log: &mut String| {
            positions.push(Positions { runs: std::mem::take(&mut text.positions), length: text.length });
            if options.codegen.explain {
                explanations.push(std::mem::take(&mut text.explanations));
            }
            if !text.spills.is_empty() && !options.hides_warnings {
                log.push_str(&spills::warning(kernel, &text.spills, &sources));
            }
        };
        for (&id, mut kernel) in kernels.iter().zip(compiled) {
            note(&optimizer.module().functions[id].name, &mut kernel.text, &mut log);
            let warning = compiler.check_registers(&optimizer.module().functions[id], &kernel).map_err(refused)?;
            log.extend(warning.map(|warning| format!("warning: {warning}\n")));
            binary::add_kernel(&mut program, optimizer.module(), id, kernel, options);
        }
        if let Some(mut indirect) = indirect {
            note(xebec_zebin::SHARED_FUNCTIONS_KERNEL, &mut indirect.text, &mut log);
            binary::add_indirect(&mut program, optimizer.module(), indirect);
        }
        if options.debug_info {
            program.lines = line_table(&program, &positions, &sources);
        }
        let changes = optimizer.changes();
        for (function, passes) in &changes {
            log.push_str(&format!("`{function}` was changed by: {}\n", passes.join(" ")));
        }
        if options.time_passes {
            log.push_str(&time_table(&times));
        }
        Ok(Build { program, log, changes, explanations, sources, positions })
    })
}

/// Adds the kernel's name to a refusal of one of its callees.
#[cold]
fn called_by(kernel: &Function, mut refusal: Refusal) -> Refusal {
    if refusal.function != kernel.name {
        refusal.reason += &format!(" (reached from kernel `{}`)", kernel.name);
    }
    refusal
}

/// Each stage once, in the order of its first run, with its time over all kernels and threads.
fn time_table(times: &[(&'static str, Duration)]) -> String {
    let mut rows: Vec<(&str, Duration)> = Vec::new();
    for &(name, time) in times {
        match rows.iter_mut().find(|row| row.0 == name) {
            Some(row) => row.1 += time,
            None => rows.push((name, time)),
        }
    }
    let total = rows.iter().map(|row| row.1).sum();
    rows.push(("total", total));
    let line = |&(name, time): &(&str, Duration)| {
        format!("{:10.3} ms {:5.1}%  {name}\n", time.as_secs_f64() * 1e3, time.div_duration_f64(total) * 100.0)
    };
    rows.iter().map(line).collect()
}
