//! Kernels with images, samplers and `printf`: the driver fills the tables that the code's messages name.

use xebec_sim::{Buffer, ChannelOrder, ChannelType, Image, ImageFormat, ImageType, SamplerAddressing, SamplerFilter};
use xebec_witness::opencl::{Addressing, Argument, Call, Host, ImageShape, Sampler};
use xebec_witness::{Ocloc, require};
use xebec_zebin::Program;

use super::{capture, check, simulators_dispatch};

const SOURCE: &str = r#"
    constant sampler_t mirrored = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_LINEAR;
    constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

    kernel void images(global int *out, read_only image2d_t a, sampler_t given, write_only image2d_t b,
                       read_only image2d_t c) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        float2 place = convert_float2(at) / 8;
        write_imagef(b, at, read_imagef(a, mirrored, place) + read_imagef(a, given, place) + read_imagef(a, edge, at));
        out[at.x] = read_imagei(c, given, place).x + get_image_width(a) * get_image_height(b)
            + get_image_channel_order(c) * get_image_channel_data_type(a);
    }

    kernel void prints(global int *out, int value) { printf("%s has %d\n", "the value", value + out[0]); }"#;

pub fn simulated_image(
    ImageShape { size: [width, height], data_type }: ImageShape,
    buffer: Buffer,
) -> xebec_sim::Argument {
    let format = ImageFormat::from_codes(ChannelOrder::Rgba as u32, data_type).unwrap();
    xebec_sim::Argument::Image(Image::packed(ImageType::Image2d, format, [width, height, 1], buffer))
}

pub fn simulated_sampler(Sampler { normalized, addressing, linear }: Sampler) -> xebec_sim::Argument {
    let addressing =
        if addressing == Addressing::Clamp { SamplerAddressing::ClampBorder } else { SamplerAddressing::Repeat };
    let filter = if linear { SamplerFilter::Linear } else { SamplerFilter::Nearest };
    xebec_sim::Argument::Sampler(xebec_sim::Sampler { normalized, addressing, filter })
}

/// Whether one page has all that each search is for.
fn in_one_page(searches: impl Iterator<Item = Vec<bool>>) -> bool {
    searches
        .reduce(|all, found| all.iter().zip(found).map(|(all, found)| *all && found).collect())
        .unwrap()
        .contains(&true)
}

fn check_binary(binary: &[u8]) {
    let host = Host::new(env!("CARGO_BIN_EXE_xebec-bench"), "opencl-host").unwrap();
    let image = |size: [u32; 2], data_type: ChannelType| {
        Argument::Image(ImageShape { size, data_type: data_type as u32 }, vec![0; 16 * (size[0] * size[1]) as usize])
    };
    for given in [
        Sampler { normalized: false, addressing: Addressing::Clamp, linear: false },
        Sampler { normalized: true, addressing: Addressing::Repeat, linear: true },
    ] {
        let arguments = vec![
            Argument::Buffer(vec![0; 4096]),
            image([13, 7], ChannelType::Float),
            Argument::Sampler(given),
            image([21, 9], ChannelType::Float),
            image([5, 11], ChannelType::Signed32),
        ];
        let call = Call::new("images", &[16, 8], &[8, 4], arguments);
        let memory = check(&host, binary, &call).1;
        let dispatch = simulators_dispatch(&Program::read(binary).unwrap(), &call);
        assert_eq!((dispatch.images.len(), dispatch.samplers.len()), (3, 3));

        let surfaces = dispatch.images.iter().map(|&(index, Image { size: [width, height, _], .. })| {
            capture::surface_sizes(&memory, index).map(|size| size == Some([width, height])).collect()
        });
        assert!(in_one_page(surfaces), "no binding table has {:?}", dispatch.images);
        let samplers = dispatch.samplers.iter().map(|&(index, sampler)| {
            let mode = match sampler.addressing {
                SamplerAddressing::Repeat => 0,
                SamplerAddressing::Mirror => 1,
                SamplerAddressing::ClampEdge => 2,
                SamplerAddressing::None | SamplerAddressing::ClampBorder => 4,
            };
            let wanted = (u32::from(sampler.filter == SamplerFilter::Linear), mode, sampler.normalized);
            capture::sampler_states(&memory, index).map(|state| state == wanted).collect()
        });
        assert!(in_one_page(samplers), "no table of samplers has {:?}", dispatch.samplers);
    }

    // The strings stay on the host, and the driver writes their addresses into the code.
    let (call, program) = (super::call("prints", &[8, 4]), Program::read(binary).unwrap());
    check(&host, binary, &call);
    assert!(
        simulators_dispatch(&program, &call).has_printf && !program.kernel("prints").unwrap().relocations.is_empty()
    );
}

#[test]
fn the_simulator_binds_igcs_images_and_samplers_as_the_driver_does() {
    require!(Ocloc, Driver);
    check_binary(&Ocloc::default().compile_source(SOURCE).unwrap());
}

#[test]
fn the_driver_binds_our_images_samplers_and_printf_buffer() {
    require!(Ocloc, Driver);
    let spirv = Ocloc::default().source_to_spirv(SOURCE).unwrap();
    for simd in [8, 16, 32] {
        let mut options = xebec::Options::default();
        options.simd = Some(simd);
        check_binary(&xebec::compile(&spirv, &options).unwrap().binary);
    }
}
