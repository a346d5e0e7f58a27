//! Images and samplers, against known answers.

use xebec_sim::{
    Argument, ChannelOrder, ChannelType, Image, ImageFormat, ImageType, Launch, Memory, Program, Sampler,
    SamplerAddressing, SamplerFilter,
};
use xebec_witness::require;

use crate::folder::Folder;

const ANSWERS: [(&str, [i32; 8]); 5] = [
    ("constants", [1700, 1700, 1717, 2121, 2525, 2929, 2900, 2900]),
    ("choices", [117, 21, 125, 29, 129, 0, 129, 0]),
    ("normalized", [0, 0, 3, 7, 11, 15, 0, 0]),
    ("queries", [4, 2, 0x10b5, 0x10d9, 102, 106, 110, 114]),
    ("rewritten", [159, 151, 143, 135, 127, 119, 111, 103]),
];

/// The channels of the first image count from 0, and those of the second from 100.
fn run(binary: &[u8], kernel: &str) -> Vec<i32> {
    let mut memory = Memory::new();
    let program = Program::load(&xebec_zebin::Program::read(binary).unwrap(), &mut memory).unwrap();
    let format = ImageFormat { order: ChannelOrder::Rgba, data_type: ChannelType::Signed32 };
    let [a, b] = [0_i32, 100].map(|first| {
        let bytes: Vec<u8> = (first..first + 32).flat_map(i32::to_le_bytes).collect();
        Argument::Image(Image::packed(ImageType::Image2d, format, [4, 2, 1], memory.create_from(&bytes).unwrap()))
    });
    let given =
        Sampler { normalized: false, addressing: SamplerAddressing::ClampBorder, filter: SamplerFilter::Nearest };
    let out = memory.create(32).unwrap();
    let mut launch = Launch::new(kernel, &[8], vec![a, b, Argument::Sampler(given), Argument::Buffer(out)]);
    launch.local_size = Some([8, 1, 1]);
    program.run(&memory, &launch).unwrap();
    memory.read(out).chunks(4).map(|bytes| i32::from_le_bytes(bytes.try_into().unwrap())).collect()
}

#[test]
fn images_give_known_answers() {
    require!(Clang);
    let folder = Folder::new();
    folder.write("images.cl", include_str!("images.cl"));
    for simd in [8, 16, 32] {
        folder.succeed(&format!("build images.cl --options=-cl-std=CL2.0 --simd {simd}"));
        for (kernel, answer) in ANSWERS {
            assert_eq!(run(&folder.read("images.zebin"), kernel), answer, "{kernel} at SIMD{simd}");
        }
    }
}
