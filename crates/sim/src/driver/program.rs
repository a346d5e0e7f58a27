//! Loading: the data sections go into device memory, and relocations are applied.

use std::sync::OnceLock;

use xebec_isa::Target;
use xebec_zebin::Kernel;

use super::Dispatch;
use super::linker::Linker;
use crate::code::Code;
use crate::fault::{Fault, FaultKind, invalid_launch};
use crate::launch::{Launch, Outcome};
use crate::memory::{Buffer, Memory};
use crate::registers::Layout;

/// A binary that is ready to run.
pub struct Program {
    target: &'static Target,
    kernels: Vec<LoadedKernel>,
    /// The code of the functions that kernels call by symbol, relocated.
    shared: Vec<u8>,
    constants: Buffer,
    globals: Buffer,
    strings: Buffer,
}

struct LoadedKernel {
    /// With its relocations applied.
    kernel: Kernel,
    /// Why they could not be, which matters only if the kernel is launched.
    unlinked: Option<Fault>,
    /// Decoded at the first launch.
    code: OnceLock<Code>,
}

impl Program {
    /// Puts the binary's data in `memory`, which every launch must then use.
    pub fn load(binary: &xebec_zebin::Program, memory: &mut Memory) -> Result<Program, Fault> {
        let mut program = Program {
            target: target_of(binary)?,
            kernels: Vec::new(),
            shared: Vec::new(),
            constants: memory.create(binary.constants.bytes.len())?,
            globals: memory.create(binary.globals.bytes.len())?,
            strings: memory.create(binary.strings.bytes.len())?,
        };
        let [constants, globals, strings] = program.data();
        let linker = Linker::new(binary, program.data())?;
        for (data, buffer) in [(&binary.constants, constants), (&binary.globals, globals), (&binary.strings, strings)] {
            let mut bytes = data.bytes.clone();
            linker.link_data(&mut bytes, &data.relocations)?;
            memory.write(buffer, &bytes);
        }
        memory.protect(constants);
        memory.protect(strings);
        if let Some(functions) = linker.exporter {
            program.shared = linker.link_code(functions)?;
        }
        for original in binary.entry_points() {
            let mut kernel = original.clone();
            let unlinked = linker.link_code(original).map(|code| kernel.code = code).err();
            kernel.execution_env.barrier_count = linker.barrier_count(original);
            program.kernels.push(LoadedKernel { kernel, unlinked, code: OnceLock::new() });
        }
        Ok(program)
    }

    /// The GPU that the binary is for.
    pub fn target(&self) -> &'static Target {
        self.target
    }

    /// The buffers that hold the program's constants, its variables and its `printf` strings.
    pub fn data(&self) -> [Buffer; 3] {
        [self.constants, self.globals, self.strings]
    }

    /// What the driver would give the hardware for this launch. If groups differ in size, this is for the first.
    pub fn dispatch(&self, launch: &Launch) -> Result<Dispatch, Fault> {
        Ok(self.dispatches(launch)?.swap_remove(0))
    }

    /// Runs a launch to its end. After a fault, buffers hold whatever had been written by then.
    pub fn run(&self, memory: &Memory, launch: &Launch) -> Result<Outcome, Fault> {
        let LoadedKernel { kernel, unlinked, code } = self.find(&launch.kernel)?;
        let dispatches = self.dispatches(launch)?;
        let outcome = match unlinked {
            Some(fault) => Err(fault.clone()),
            None => {
                let layout = Layout::new(self.target, kernel.execution_env.grf_count);
                let code = code.get_or_init(|| Code::new(layout, &kernel.code, &self.shared));
                dispatches.iter().try_fold(Outcome::default(), |mut all, dispatch| {
                    let part = crate::device::run(code, dispatch, memory, launch, self.strings)
                        .map_err(|fault| Fault { printed: [&all.printed[..], &fault.printed].concat(), ..fault })?;
                    all.statistics += part.statistics;
                    all.printed.extend(part.printed);
                    if let Some(estimate) = part.estimate {
                        all.estimate.get_or_insert_default().add(estimate);
                    }
                    all.overread = all.overread.or(part.overread.map(|fault| fault.in_kernel(&kernel.name)));
                    Ok(all)
                })
            }
        };
        outcome.map_err(|fault| fault.in_kernel(&kernel.name))
    }

    fn dispatches(&self, launch: &Launch) -> Result<Vec<Dispatch>, Fault> {
        let kernel = &self.find(&launch.kernel)?.kernel;
        Dispatch::all(self.target, kernel, launch).map_err(|fault| fault.in_kernel(&kernel.name))
    }

    fn find(&self, name: &str) -> Result<&LoadedKernel, Fault> {
        self.kernels.iter().find(|loaded| loaded.kernel.name == name).ok_or_else(|| {
            let names: Vec<&str> = self.kernels.iter().map(|loaded| loaded.kernel.name.as_str()).collect();
            let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            invalid_launch(format!("there is no kernel `{name}`; the program has {known}"))
        })
    }
}

fn target_of(binary: &xebec_zebin::Program) -> Result<&'static Target, Fault> {
    let (product, core) = (binary.target.product_family, binary.target.core_family);
    Target::of_families(product, core).ok_or_else(|| {
        Fault::new(FaultKind::Unsupported, format!("the GPU of product family {product} and core family {core}"))
    })
}
