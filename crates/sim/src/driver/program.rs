//! Loading: the data sections go into device memory, and relocations are applied.

use std::sync::OnceLock;

use xebec_isa::Target;
use xebec_zebin::{Kernel, Relocation, RelocationKind, SHARED_FUNCTIONS_KERNEL, Section};

use super::Dispatch;
use crate::code::{Code, SHARED_CODE};
use crate::fault::{Fault, FaultKind};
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
        for (data, buffer) in [(&binary.constants, constants), (&binary.globals, globals), (&binary.strings, strings)] {
            let mut bytes = data.bytes.clone();
            program.relocate(binary, &mut bytes, &data.relocations, true)?;
            memory.write(buffer, &bytes);
        }
        memory.protect(constants);
        memory.protect(strings);
        if let Some(functions) = binary.kernels.iter().find(|kernel| kernel.name == SHARED_FUNCTIONS_KERNEL) {
            let mut code = functions.code.clone();
            program.relocate(binary, &mut code, &functions.relocations, false)?;
            program.shared = code;
        }
        for kernel in binary.entry_points() {
            let mut kernel = kernel.clone();
            let unlinked = program.relocate(binary, &mut kernel.code, &kernel.relocations, false).err();
            // A kernel is given the barriers of the functions that it may call (NEO, `resolveBarrierCount`).
            if kernel
                .relocations
                .iter()
                .any(|relocation| binary.functions.iter().any(|function| function.name == relocation.symbol))
            {
                let counts = binary.functions.iter().map(|function| function.execution_env.barrier_count);
                kernel.execution_env.barrier_count = counts.fold(kernel.execution_env.barrier_count, u32::max);
            }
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

    /// What the driver would give the hardware for this launch.
    pub fn dispatch(&self, launch: &Launch) -> Result<Dispatch, Fault> {
        let kernel = &self.find(&launch.kernel)?.kernel;
        Dispatch::new(self.target, kernel, launch).map_err(|fault| fault.in_kernel(&kernel.name))
    }

    /// Runs a launch to its end. After a fault, buffers hold whatever had been written by then.
    pub fn run(&self, memory: &Memory, launch: &Launch) -> Result<Outcome, Fault> {
        let LoadedKernel { kernel, unlinked, code } = self.find(&launch.kernel)?;
        let dispatch = self.dispatch(launch)?;
        let outcome = match unlinked {
            Some(fault) => Err(fault.clone()),
            None => {
                let layout = Layout::new(self.target, kernel.execution_env.grf_count);
                crate::device::run(
                    code.get_or_init(|| Code::new(layout, &kernel.code, &self.shared)),
                    &dispatch,
                    memory,
                    launch,
                )
            }
        };
        outcome.map_err(|fault| fault.in_kernel(&kernel.name))
    }

    fn find(&self, name: &str) -> Result<&LoadedKernel, Fault> {
        self.kernels.iter().find(|loaded| loaded.kernel.name == name).ok_or_else(|| {
            let names: Vec<&str> = self.kernels.iter().map(|loaded| loaded.kernel.name.as_str()).collect();
            let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            Fault::new(FaultKind::InvalidLaunch, format!("there is no kernel `{name}`; the program has {known}"))
        })
    }

    /// Patches `bytes`. In data the driver adds to what is there, and in code it overwrites it (NEO, `linker.cpp`).
    fn relocate(
        &self,
        binary: &xebec_zebin::Program,
        bytes: &mut [u8],
        relocations: &[Relocation],
        adds: bool,
    ) -> Result<(), Fault> {
        for relocation in relocations {
            let address = self.address_of(binary, &relocation.symbol)?.wrapping_add_signed(relocation.addend);
            let value = match relocation.kind {
                RelocationKind::Address | RelocationKind::AddressLow => address,
                RelocationKind::AddressHigh => address >> 32,
                RelocationKind::PerThreadPayloadOffset => {
                    return Err(Fault::new(FaultKind::Unsupported, "a relocation for the per-thread payload's offset"));
                }
            };
            let size = relocation.kind.size() as usize;
            let Some(field) = bytes.get_mut(relocation.offset as usize..).and_then(|rest| rest.get_mut(..size)) else {
                let detail = format!("a relocation for `{}` lies outside its section", relocation.symbol);
                return Err(Fault::new(FaultKind::InvalidBinary, detail));
            };
            let mut old = [0; 8];
            if adds {
                old[..size].copy_from_slice(field);
            }
            field.copy_from_slice(&u64::from_le_bytes(old).wrapping_add(value).to_le_bytes()[..size]);
        }
        Ok(())
    }

    fn address_of(&self, binary: &xebec_zebin::Program, name: &str) -> Result<u64, Fault> {
        let Some(symbol) = binary.symbol(name) else {
            return Err(Fault::new(FaultKind::InvalidBinary, format!("the symbol `{name}` is not defined")));
        };
        let buffer = match symbol.section {
            Section::Constants => self.constants,
            Section::Globals => self.globals,
            Section::Strings => self.strings,
            Section::Text(index)
                if binary.kernels.get(index).is_some_and(|kernel| kernel.name == SHARED_FUNCTIONS_KERNEL) =>
            {
                return Ok(symbol.offset.wrapping_add(SHARED_CODE.into()));
            }
            Section::Text(_) => {
                return Err(Fault::new(
                    FaultKind::Unsupported,
                    format!("the address of `{name}`, which is inside a kernel"),
                ));
            }
        };
        Ok(buffer.address().wrapping_add(symbol.offset))
    }
}

fn target_of(binary: &xebec_zebin::Program) -> Result<&'static Target, Fault> {
    let (product, core) = (binary.target.product_family, binary.target.core_family);
    Target::of_families(product, core).ok_or_else(|| {
        Fault::new(FaultKind::Unsupported, format!("the GPU of product family {product} and core family {core}"))
    })
}
