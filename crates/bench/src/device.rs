//! Makes calls on the simulator.

use xebec_sim::{Fault, Launch, Memory, Options};
use xebec_witness::opencl::{Argument, Buffers, Call};
use xebec_zebin::{AddressSpace, Kernel};

/// A simulated GPU with one program loaded.
pub struct Simulator {
    memory: Memory,
    program: xebec_sim::Program,
}

/// What a call left behind.
pub struct Run {
    pub buffers: Buffers,
    /// Instructions executed by all threads.
    pub instructions: u64,
}

impl Simulator {
    pub fn load(binary: &xebec_zebin::Program) -> Result<Simulator, Fault> {
        let mut memory = Memory::new();
        let program = xebec_sim::Program::load(binary, &mut memory)?;
        Ok(Simulator { memory, program })
    }

    pub fn run(&mut self, call: &Call, options: Options) -> Result<Run, Fault> {
        let place = |argument: &Argument| match argument {
            Argument::Buffer(bytes) => self.memory.create_from(bytes).map(xebec_sim::Argument::Buffer),
            Argument::Local(size) => Ok(xebec_sim::Argument::Local(*size)),
            Argument::Value(bytes) => Ok(xebec_sim::Argument::Value(bytes.clone())),
        };
        let arguments = call.arguments.iter().map(place).collect::<Result<_, _>>()?;
        let mut launch = Launch::new(&call.kernel, &call.global_size, arguments);
        (launch.global_offset, launch.options) = (call.global_offset, options);
        if let Some(local_size) = &call.local_size {
            launch = launch.with_local_size(local_size);
        }
        let outcome = self.program.run(&self.memory, &launch);

        let mut buffers = vec![Vec::new(); call.arguments.len()];
        for (contents, argument) in buffers.iter_mut().zip(launch.arguments) {
            if let xebec_sim::Argument::Buffer(buffer) = argument {
                *contents = self.memory.read(buffer);
                self.memory.release(buffer);
            }
        }
        Ok(Run { buffers, instructions: outcome?.statistics.instructions })
    }
}

/// Whether a kernel takes an image or a sampler, which a [`Call`] cannot supply.
pub fn takes_images(kernel: &Kernel) -> bool {
    let mut spaces = kernel.payload_arguments.iter().filter_map(|argument| argument.addrspace);
    spaces.any(|space| matches!(space, AddressSpace::Image | AddressSpace::Sampler))
}
