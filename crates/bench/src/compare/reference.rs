//! IGC's binary of a program, and the second opinions that are asked when ours differs from it.

use std::sync::OnceLock;

use anyhow::Result;
use xebec_ir::{Module, interpreter};
use xebec_witness::opencl::{Argument, Buffers, Call, Host};

use super::texels;
use crate::corpus::{Corpus, Program, Suite, Variant};

const WIDTHS: [u32; 3] = [8, 16, 32];
/// What undefined values are made: zero, and a float that is ordinary as a factor, an angle and a colour.
const FILLS: [u32; 2] = [0, 0.7_f32.to_bits()];
const INTERPRETER_STEP_LIMIT: u64 = 20_000_000;
/// How the interpreter's faults begin when they show what OpenCL leaves undefined, and not a limit of its own.
const UNDEFINED: [&str; 3] = ["it reads", "it writes", "it divides"];

/// A further build by IGC, made when first needed.
type Build = OnceLock<Option<xebec_zebin::Program>>;

/// What a program's results are held to.
pub struct Reference<'a> {
    pub binary: xebec_zebin::Program,
    origin: Option<Origin<'a>>,
    widths: [Build; WIDTHS.len()],
    unoptimised: Build,
    filled: [Build; FILLS.len()],
    module: OnceLock<Option<Module>>,
}

#[derive(Clone, Copy)]
struct Origin<'a> {
    corpus: &'a Corpus,
    program: &'a Program,
    host: &'a Host,
}

impl<'a> Reference<'a> {
    pub fn new(corpus: &'a Corpus, program: &'a Program, host: &'a Host) -> Result<Self> {
        let binary = corpus.igc_binary(program, Variant::Plain)?;
        Ok(Reference { origin: Some(Origin { corpus, program, host }), ..Reference::alone(binary) })
    }

    /// A binary with no second opinions.
    pub fn alone(binary: xebec_zebin::Program) -> Self {
        Reference {
            binary,
            origin: None,
            widths: Default::default(),
            unoptimised: Build::new(),
            filled: Default::default(),
            module: OnceLock::new(),
        }
    }

    /// IGC's build of `spirv`, with those that [`Self::filled`] gives.
    #[cfg(test)]
    pub fn of_spirv(spirv: &[u8]) -> Self {
        let build =
            |variant: Variant| xebec_zebin::Program::read(&variant.build(spirv, &xebec_isa::DG2).unwrap()).unwrap();
        Reference {
            filled: FILLS.map(|fill| Some(build(Variant::Filled(fill))).into()),
            ..Reference::alone(build(Variant::Plain))
        }
    }

    pub fn program_of(&self, suite: Suite) -> Option<&Program> {
        self.origin.map(|origin| origin.program).filter(|program| program.suite == suite)
    }

    /// The program's source, or nothing if it is not consulted.
    pub fn source(&self) -> Result<String> {
        self.consultable().map_or(Ok(String::new()), |origin| origin.program.source_text())
    }

    /// hashcat gets no second opinions: building them would take many minutes, and its inputs are valid by design.
    fn consultable(&self) -> Option<Origin<'a>> {
        self.origin.filter(|origin| origin.program.suite != Suite::Hashcat)
    }

    fn build<'s>(&'s self, build: &'s Build, variant: Variant) -> Option<&'s xebec_zebin::Program> {
        let make = |Origin { corpus, program, .. }| corpus.igc_binary(program, variant).ok();
        build.get_or_init(|| self.consultable().and_then(make)).as_ref()
    }

    /// IGC's builds at each SIMD width.
    pub fn at_each_width(&self) -> impl Iterator<Item = &xebec_zebin::Program> {
        self.widths.iter().zip(WIDTHS).filter_map(|(build, width)| self.build(build, Variant::Simd(width)))
    }

    /// IGC's build with its optimiser off.
    pub fn unoptimised(&self) -> Option<&xebec_zebin::Program> {
        self.build(&self.unoptimised, Variant::Unoptimised)
    }

    /// IGC's builds in which uninitialised variables have chosen values.
    pub fn filled(&self) -> impl Iterator<Item = &xebec_zebin::Program> {
        self.filled.iter().zip(FILLS).filter_map(|(build, fill)| self.build(build, Variant::Filled(fill)))
    }

    /// PoCL's result, from the program's source.
    pub fn on_pocl(&self, call: &Call) -> Option<Buffers> {
        let Origin { program, host, .. } = self.consultable()?;
        host.run_on_pocl(&program.source_text().ok()?, &program.options, call).ok()
    }

    /// Whether the program as written, with no optimisation, divides by zero or leaves an array on this input.
    ///
    /// IGC's builds may all give one result for those, so running them again does not show it.
    pub fn breaks_the_language(&self, call: &Call) -> bool {
        let read = || interpretable(&std::fs::read(&self.consultable()?.program.spirv).ok()?);
        self.module.get_or_init(read).as_ref().is_some_and(|module| breaks_the_language(module, call))
    }
}

fn interpretable(spirv: &[u8]) -> Option<Module> {
    let mut module = xebec_spirv::read(spirv, &Default::default()).ok()?;
    xebec_opt::make_interpretable(&mut module).ok()?;
    module.functions.values_mut().filter(|function| !function.layout.is_empty()).for_each(texels::replace_images);
    Some(module)
}

fn breaks_the_language(module: &Module, call: &Call) -> bool {
    let Some((_, kernel)) = module.kernels().find(|(_, kernel)| kernel.name == call.kernel) else { return false };
    let launch = interpreter::Launch {
        global_offset: call.global_offset,
        step_limit: INTERPRETER_STEP_LIMIT,
        stop_at_division_by_zero: true,
        ..interpreter::Launch::new(&call.global_size, call.local_size.as_ref().unwrap_or(&call.global_size))
    };
    let convert = |argument: Argument| match argument {
        Argument::Buffer(bytes) => Some(interpreter::Argument::Buffer(bytes)),
        Argument::Local(size) => Some(interpreter::Argument::Local(size)),
        Argument::Value(bytes) => Some(interpreter::Argument::Value(bytes)),
        Argument::Image(shape, texels) if !texels::reads_its_writes(kernel) => {
            Some(interpreter::Argument::Buffer(texels::buffer(shape, &texels)))
        }
        Argument::Image(..) | Argument::Sampler(_) => None,
    };
    let Some(mut arguments) = call.arguments.iter().cloned().map(convert).collect::<Option<Vec<_>>>() else {
        return false;
    };
    interpreter::run(module, kernel, &launch, &mut arguments)
        .is_err_and(|fault| UNDEFINED.iter().any(|beginning| fault.reason.starts_with(beginning)))
}

#[cfg(test)]
mod tests {
    use xebec_sim::ChannelType;
    use xebec_witness::opencl::ImageShape;
    use xebec_witness::{Ocloc, require};

    use super::*;
    use crate::element::word_bytes;

    #[test]
    fn only_undefined_inputs_break_the_language() {
        require!(Ocloc);
        let source = "
            constant int table[2] = {6, 8};
            kernel void k(global float *out, int read, int written, int divisor) {
                int own[2] = {0, 0};
                own[written] = table[read] / divisor;
                out[get_global_id(0)] = sqrt((float)own[0]);
            }";
        let module = interpretable(&Ocloc::default().source_to_spirv(source).unwrap()).unwrap();
        let breaks = |values: [u32; 3]| {
            let values = values.map(|value| Argument::Value(word_bytes([value])));
            let arguments = [&[Argument::Buffer(vec![0; 4])][..], &values].concat();
            breaks_the_language(&module, &Call::new("k", &[1], &[1], arguments))
        };
        assert_eq!([[1, 1, 1], [2, 1, 1], [1, 2, 1], [1, 1, 0]].map(breaks), [false, true, true, true]);
    }

    #[test]
    fn an_index_that_comes_from_an_image_is_followed() {
        require!(Ocloc);
        let source = "
            constant int table[2] = {6, 8};
            kernel void k(read_only image2d_t in, write_only image2d_t out, int x, int y, int mode) {
                const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
                const sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
                const sampler_t smooth = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
                float4 texel;
                if (mode == 0) texel = read_imagef(in, edge, (int2)(x, y));
                else if (mode == 1) texel = read_imagef(in, border, (float2)(x + 0.5f, y));
                else texel = read_imagef(in, smooth, (float2)(x, y));
                write_imagef(out, (int2)(0), table[(int)texel.y]);
            }";
        let module = interpretable(&Ocloc::default().source_to_spirv(source).unwrap()).unwrap();
        // Only the last of 3 by 2 texels leads outside the table.
        let texels = word_bytes((0..24).map(|at| if at == 21 { 2.0_f32 } else { 1.0 }.to_bits()));
        let image = Argument::Image(ImageShape { size: [3, 2], data_type: ChannelType::Float as u32 }, texels);
        let breaks = |values: [u32; 3]| {
            let values = values.map(|value| Argument::Value(word_bytes([value])));
            breaks_the_language(
                &module,
                &Call::new("k", &[1], &[1], [&[image.clone(), image.clone()], &values[..]].concat()),
            )
        };
        let inputs = [[1, 1, 0], [2, 1, 0], [9, 9, 0], [2, 1, 1], [9, 9, 1], [9, 9, 2]];
        assert_eq!(inputs.map(breaks), [false, true, true, true, false, false]);
    }
}
