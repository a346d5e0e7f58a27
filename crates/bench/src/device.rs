//! Makes calls on the simulator.

use xebec_isa::Target;
use xebec_sim::{
    ChannelOrder, Estimate, Fault, Image, ImageFormat, ImageType, Launch, Memory, Options, SamplerAddressing,
    SamplerFilter, Statistics,
};
use xebec_witness::opencl::{Addressing, Argument, Buffers, Call, ImageShape, Sampler};

/// A simulated GPU with one program loaded.
pub struct Simulator {
    memory: Memory,
    program: xebec_sim::Program,
}

/// What a call left behind.
pub struct Run {
    pub buffers: Buffers,
    pub statistics: Statistics,
    pub estimate: Option<Estimate>,
}

impl Simulator {
    pub fn load(binary: &xebec_zebin::Program) -> Result<Simulator, Fault> {
        let mut memory = Memory::new();
        let program = xebec_sim::Program::load(binary, &mut memory)?;
        Ok(Simulator { memory, program })
    }

    /// Builds OpenCL C with Xebec, and loads it.
    pub fn compile(source: &str, build_options: &str, target: &'static Target) -> anyhow::Result<Simulator> {
        let mut options = xebec_pipeline::Options { target, ..Default::default() };
        options.add_build_options(build_options)?;
        let build = xebec_pipeline::build(xebec_pipeline::Input { bytes: source.as_bytes(), path: None }, &options)?;
        Ok(Simulator::load(&build.program)?)
    }

    pub fn run(&mut self, call: &Call, options: Options) -> Result<Run, Fault> {
        let place = |argument: &Argument| match argument {
            Argument::Buffer(bytes) => self.memory.create_from(bytes).map(xebec_sim::Argument::Buffer),
            Argument::Local(size) => Ok(xebec_sim::Argument::Local(*size)),
            Argument::Value(bytes) => Ok(xebec_sim::Argument::Value(bytes.clone())),
            Argument::Image(shape, texels) => self.memory.create_from(texels).map(|buffer| image(*shape, buffer)),
            Argument::Sampler(state) => Ok(sampler(*state)),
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
            if let xebec_sim::Argument::Buffer(buffer) | xebec_sim::Argument::Image(Image { buffer, .. }) = argument {
                *contents = self.memory.read(buffer);
                self.memory.release(buffer);
            }
        }
        outcome.map(|outcome| Run { buffers, statistics: outcome.statistics, estimate: outcome.estimate })
    }
}

fn image(
    ImageShape { size: [width, height], data_type }: ImageShape,
    buffer: xebec_sim::Buffer,
) -> xebec_sim::Argument {
    let format = ImageFormat::from_codes(ChannelOrder::Rgba as u32, data_type).expect("RGBA has every channel type");
    xebec_sim::Argument::Image(Image::packed(ImageType::Image2d, format, [width, height, 1], buffer))
}

fn sampler(Sampler { normalized, addressing, linear }: Sampler) -> xebec_sim::Argument {
    let addressing = match addressing {
        Addressing::None => SamplerAddressing::None,
        Addressing::ClampToEdge => SamplerAddressing::ClampEdge,
        Addressing::Clamp => SamplerAddressing::ClampBorder,
        Addressing::Repeat => SamplerAddressing::Repeat,
        Addressing::MirroredRepeat => SamplerAddressing::Mirror,
    };
    let filter = if linear { SamplerFilter::Linear } else { SamplerFilter::Nearest };
    xebec_sim::Argument::Sampler(xebec_sim::Sampler { normalized, addressing, filter })
}
