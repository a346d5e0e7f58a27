//! The simulator's sampler and conversions, running IGC's code, against PoCL's.

use xebec_sim::{
    ChannelOrder, ChannelType, Image, ImageFormat, ImageType, Launch, Memory, SamplerAddressing, SamplerFilter,
};
use xebec_witness::opencl::{Addressing, Argument, Call, Host, ImageShape, Sampler};
use xebec_witness::{Ocloc, require};

const SOURCE: &str = "
    kernel void k(read_only image2d_t from, sampler_t sampler, write_only image2d_t to, global float4 *data) {
        int i = get_global_id(0);
        write_imagef(to, (int2)(i % 8, i / 8), data[i]);
        data[i] = read_imagef(from, sampler, data[i].xy);
    }";

#[test]
fn sampling_and_conversions_agree_with_pocl() {
    require!(Ocloc, Pocl);
    let host = Host::new(env!("CARGO_BIN_EXE_xebec-bench"), "opencl-host").unwrap();
    let binary = xebec_zebin::Program::read(&Ocloc::default().compile_source(SOURCE).unwrap()).unwrap();
    let mut memory = Memory::new();
    let program = xebec_sim::Program::load(&binary, &mut memory).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let modes = [
        (Addressing::Clamp, SamplerAddressing::ClampBorder),
        (Addressing::ClampToEdge, SamplerAddressing::ClampEdge),
        (Addressing::Repeat, SamplerAddressing::Repeat),
        (Addressing::MirroredRepeat, SamplerAddressing::Mirror),
    ];
    let types =
        [ChannelType::Unorm8, ChannelType::Snorm8, ChannelType::Unorm16, ChannelType::Snorm16, ChannelType::Float];
    let samplers = modes.into_iter().flat_map(|mode| [(mode, false), (mode, true)]);
    for (((addressing, simulated), linear), data_type) in samplers.zip(types.into_iter().cycle()) {
        let format = ImageFormat { order: ChannelOrder::Rgba, data_type };
        let mut color = |least: f32, most: f32| [(); 4].map(|()| (least + (most - least) * random.f32()).to_bits());
        let texels: Vec<u8> = (0..64).flat_map(|_| format.encode(color(-1.0, 1.0))).collect();
        let data: Vec<u8> = (0..64).flat_map(|_| color(-0.6, 1.6)).flat_map(u32::to_le_bytes).collect();

        let image = Argument::Image(ImageShape { size: [8, 8], data_type: format.codes().1 }, texels.clone());
        let sampler = Argument::Sampler(Sampler { normalized: true, addressing, linear });
        let call = Call::new("k", &[64], &[8], vec![image.clone(), sampler, image, Argument::Buffer(data.clone())]);
        let expected = host.run_on_pocl(SOURCE, "", &call).unwrap();

        let [from, to, data] = [&texels, &texels, &data].map(|bytes| memory.create_from(bytes).unwrap());
        let image = |buffer| xebec_sim::Argument::Image(Image::packed(ImageType::Image2d, format, [8, 8, 1], buffer));
        let filter = if linear { SamplerFilter::Linear } else { SamplerFilter::Nearest };
        let sampler =
            xebec_sim::Argument::Sampler(xebec_sim::Sampler { normalized: true, addressing: simulated, filter });
        let arguments = vec![image(from), sampler, image(to), xebec_sim::Argument::Buffer(data)];
        program.run(&memory, &Launch::new("k", &[64], arguments)).unwrap();

        assert_eq!(memory.read(to), expected[2], "{data_type:?}");
        for (actual, expected) in memory.read(data).as_chunks().0.iter().zip(expected[3].as_chunks().0) {
            let [actual, expected] = [actual, expected].map(|bytes| f32::from_le_bytes(*bytes));
            assert!(
                (actual - expected).abs() < 1e-5,
                "{actual} is not {expected}: {addressing:?}, {filter}, {data_type:?}"
            );
        }
    }
}
